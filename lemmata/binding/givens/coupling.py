"""Givens that tie together variables whose separate laws are read as independent.

Beside X ~ N(0, 1) and Y ~ N(0, 1), Cov(X, Y) = c would silently say that c is 0.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import sympy as sp

from derivations import terms as t
from lemmata.binding.givens.assumptions import unfolded
from lemmata.binding.givens.randomness import name_of
from lemmata.binding.notes import Cause, Convention, doubt
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import unmarked
from lemmata.syntax.tree import Relation


def check(scope: Scope, model: t.Model, terms: Sequence[Any]) -> None:
    """Refuse, doubt or note each use that the terms make of the independence of separate laws."""
    if any(c.classify(each) == "independence" for each in scope.symbols.givens):
        return
    if _is_asked_of_coupled(model, terms):
        raise scope.statement.unreadable(
            r"a joint law such as (X, Y) \sim N(m, S), since a given couples variables "
            "whose separate laws are read as independent"
        )
    roots = [each for each in model.draws if not model.is_random(each.law)]
    operators = [
        x
        for term in terms
        if roots
        for x in t.subterms(unfolded(model, term))
        if isinstance(x, t.Conditional)
    ]
    for first, second in combinations(roots, 2):
        if any(x.free_symbols & first.names and x.free_symbols & second.names for x in operators):
            names = sorted(min(map(str, each.names)) for each in (first, second))
            if _may_be_statistic(first, second) or _may_be_statistic(second, first):
                scope.notes.append(doubt(Cause.JOINT_LAW, *names))
            elif names[0] != names[1]:
                scope.notes.append(Convention("variables with separate laws are independent"))
    for draw in (each for each in roots if _may_be_series(scope, each)):
        for members in (
            {x for x in t.subterms(each) if name_of(x) in draw.names and isinstance(x, t.Entry)}
            for each in operators
        ):
            if len(members) > 1:
                scope.notes.append(doubt(Cause.JOINT_LAW, *sorted(members, key=str)[:2]))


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
    """Whether it is like X_t ~ N(0, 1), which gives each time a law and says nothing of two."""
    if not draw.ranges or draw.ranges[0][0].name != "t" or len(draw.names) > 1:
        return False
    (name,) = (each.name for each in draw.names)
    symbol = scope.symbols.entries.get(name + "[]")
    is_plain = symbol is not None and isinstance(link := symbol.statement, Relation) and not link.sign.notes
    return (
        is_plain
        and name in ("X", "Y")
        and symbol is not None
        and c.is_variable(c.subject_of(symbol.statement))
    )


def _is_asked_of_coupled(model: t.Model, terms: Sequence[Any]) -> bool:
    """Whether the terms speak of the joint law of variables that the givens couple and leave without one."""
    alone = {name for draw in model.draws if stands_alone(draw, model) for name in draw.names}
    ties = list(_ties(model, alone)) if alone else []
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
