"""Givens that tie together variables whose separate laws are read as independent.

Beside X ~ N(0, 1) and Y ~ N(0, 1), Cov(X, Y) = c would silently say that c is 0.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from lemmata.binding.givens.assumptions import unfolded
from lemmata.binding.notes import Cause, Convention, doubt
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import spelling, unmarked
from lemmata.syntax.tree import EMPTY, Listing, Node, Relation, Sub, is_a, walk


def check(scope: Scope, model: t.Model, terms: Sequence[Any]) -> None:
    """Refuse, doubt or note each use that the terms make of the independence of separate laws."""
    if not model.draws:
        return
    stated = _Stated(scope.symbols.givens)
    if _is_asked_of_coupled(model, terms, stated):
        raise scope.statement.unreadable(
            r"a joint law such as (X, Y) \sim N(m, S), since a given couples variables "
            "whose separate laws are read as independent"
        )
    roots = [each for each in model.draws if not model.is_random(each.law)]
    operators = [
        x for term in terms for x in t.subterms(unfolded(model, term)) if isinstance(x, t.Conditional)
    ]
    for first, second in combinations(roots, 2):
        is_joint = any(x.free_symbols & first.names and x.free_symbols & second.names for x in operators)
        if not is_joint or stated.are_independent(both := first.names | second.names):
            continue
        if _may_be_statistic(first, second) or _may_be_statistic(second, first) or stated.are_linked(both):
            scope.notes.append(
                doubt(Cause.JOINT_LAW, *sorted(min(map(str, x.names)) for x in (first, second)))
            )
        elif first.names != second.names:
            scope.notes.append(Convention("variables with separate laws are independent"))
    for draw in (x for x in roots if _may_be_series(scope, x) and not stated.are_independent(x.names)):
        for operator in operators:
            parts = list(t.subterms(operator))
            members = {x for x in parts if isinstance(x, t.Entry) and x.family in draw.names}
            is_total = any(isinstance(x, t.OverIndex) and x.has(*draw.names) for x in parts)
            if len(members) > 1 or is_total and not isinstance(operator, t.Expect):
                scope.notes.append(doubt(Cause.JOINT_LAW, draw.variable, "the other members"))


class _Stated:
    """The letters of each independence that is given outright, and of each given that hints at a tie."""

    def __init__(self, givens: Sequence[Node]) -> None:
        self.outright: list[set[str]] = []
        self.linked: list[set[str]] = []
        # A name that is labelled with two variables, as r_{XY} and f_{X,Y} are, says how they vary together.
        labels = (c.head_of(c.subject_of(each)) for each in givens if c.classify(each) == "definition")
        self.linked += [c.names(each.script) for each in labels if isinstance(each, Sub)]
        for given in (each for each in givens if c.classify(each) == "independence"):
            has_bar = any(is_a(each, Listing, "|") for each in walk(given))
            names = {name for each in map(spelling, c.variables(given)) for name in (each.plain, each.family)}
            (self.linked if has_bar else self.outright).append(names)

    def are_independent(self, names: Iterable[Any]) -> bool:
        return any({each.name for each in names} <= stated for stated in self.outright)

    def are_linked(self, names: Iterable[Any]) -> bool:
        return any({each.name for each in names} <= stated for stated in self.linked)


def _may_be_statistic(draw: t.Draw, other: t.Draw) -> bool:
    """Whether a variable may be made from the other, as S_n ~ Bin(n, p) may from a sample of n trials."""
    if draw.ranges and other.ranges or len(draw.names) > 1 or draw.names == other.names:
        return False
    (name,), letters = (each.name for each in draw.names), {unmarked(each.name) for each in other.names}
    sizes = set().union(*(upper.free_symbols for _, _, upper in other.ranges))
    is_estimate = "hat" in name or "bar" in name
    is_kin = unmarked(name) in letters and name.partition("_")[2].strip("()") in customs.TIME
    return (
        is_kin
        or bool(other.ranges)
        and (is_estimate or bool(sizes & draw.law.free_symbols) and not draw.law.shape)
    )


def _may_be_series(scope: Scope, draw: t.Draw) -> bool:
    """Whether it is like X_t ~ N(0, 1) or S_n ~ Bin(n, p), which say nothing of two members."""
    if len(draw.ranges) != 1 or not isinstance(draw.variable, t.Entry):
        return False
    index, name = draw.ranges[0][0], draw.variable.family.name
    given = getattr(scope.symbols.entries.get(name + "[]"), "statement", EMPTY)
    if not name[0].isupper() or not isinstance(link := c.core(given), Relation) or link.sign.notes:
        return False
    grows = any(index in each.free_symbols and not each.has(t.Entry, MatrixElement) for each in draw.law.args)
    return c.is_variable(link.left) and (grows or index.name == "t" and not c.qualifiers(given))


def _is_asked_of_coupled(model: t.Model, terms: Sequence[Any], stated: _Stated) -> bool:
    """Whether the terms speak of the joint law of variables that the givens couple and leave without one."""
    alone = {name for draw in model.draws if stands_alone(draw, model) for name in draw.names}
    ties = [each for each in _ties(model, alone) if not stated.are_independent(each)] if alone else []
    asked = (each for term in terms if ties for each in t.subterms(model.unfold(term)))
    return any(
        len(tie & each.free_symbols) >= min(2, len(tie))
        for each in asked
        if isinstance(each, t.Conditional)
        for tie in ties
    )


def stands_alone(draw: t.Draw, model: t.Model) -> bool:
    """Whether a draw is of one variable and has no parents, and so is independent of the others."""
    is_single = isinstance(draw.variable, sp.Symbol | t.Entry) and not t.is_matrix(draw.variable)
    return is_single and not model.is_random(draw.law)


def _ties(model: t.Model, alone: set[Any]) -> Iterator[set[Any]]:
    """The names that each given couples. One name stands for the members of its family."""
    for fact in (each.subject if isinstance(each, t.Every) else each for each in model.facts):
        averages = [each for each in t.subterms(fact) if isinstance(each, t.Conditional)]
        for part in averages or [fact] * isinstance(fact, sp.Eq):
            if len(names := part.free_symbols & alone) > 1:
                yield names
        is_white_noise = fact.has(sp.KroneckerDelta, sp.Piecewise) or any(
            0 in x.args for x in fact.atoms(sp.Eq)
        )
        yield from () if is_white_noise else _correlated(fact, alone)
    for definition in model.definitions:
        yield from _correlated(definition.value, alone)


def _correlated(term: Any, alone: set[Any]) -> Iterator[set[Any]]:
    """The names in each covariance of two bare variables."""
    for pair in (set(each.args[:2]) for each in t.subterms(term) if isinstance(each, t.Covariance)):
        names = {each.family if isinstance(each, t.Entry) else each for each in pair}
        if len(pair) == 2 and names <= alone:
            yield names
