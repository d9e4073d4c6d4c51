"""Signs that the author meant more by a name than the givens say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import sympy as sp

from derivations import terms as t
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import calls
from lemmata.binding.givens.assumptions import unfolded
from lemmata.binding.scope import Scope
from lemmata.syntax.naming import unmarked
from lemmata.syntax.tree import Apply, Group, Name, Node, Product, is_a, stem, walk

_SPECIAL_MATRICES = ("J", "O", "E")  # of ones, of zeros, and the identity


def doubts(scope: Scope, model: t.Model, trees: Sequence[Node], terms: Sequence[Any]) -> list[str]:
    nodes = [each for tree in trees for each in walk(tree)]
    return [
        *_copies(scope, model),
        *_strangers(scope, model, terms),
        *_unused_densities(model, terms),
        *_constant_slopes(scope, model, terms),
        *_pointwise_givens(model, terms),
        *_names(scope),
        *_products(scope, nodes),
    ]


def _copies(scope: Scope, model: t.Model) -> Iterator[str]:
    letters = {unmarked(key).lower() for key in scope.survey.drawn}
    for each in model.arbitrary:
        if (
            unmarked(each.name).removesuffix("bar").lower() in letters
            and each.name not in scope.survey.in_givens
        ):
            yield f"{each} has no stated law, and may be a copy or a function of a variable that has one"
        for fact in (x for x in model.facts if isinstance(x, sp.Eq) and x.lhs.is_Pow and x.lhs.base == each):
            yield f"only {fact.lhs} is given, and {each} may be meant as its positive root"


def _strangers(scope: Scope, model: t.Model, terms: Sequence[Any]) -> Iterator[str]:
    used = set().union(*(unfolded(model, each).free_symbols for each in terms))
    drawn = {name for draw in model.draws for name in draw.names}
    if drawn and drawn.isdisjoint(used):
        for each in (x for x in model.arbitrary if x.name not in scope.survey.in_givens):
            yield f"no given mentions {each}, which may be meant as a function of a variable that has a law"
    roots = (x.variable for x in model.draws if drawn.isdisjoint(x.law.free_symbols))
    alone = {each.name for each in roots if each in used}
    for letter in "BWN":
        if {letter + "_s", letter + "_t"} <= alone:
            yield f"{letter}_s and {letter}_t are read as independent, and may be meant as one process"


def _unused_densities(model: t.Model, terms: Sequence[Any]) -> Iterator[str]:
    called = {x.name for term in (*terms, *model.facts) for x in t.subterms(term) if isinstance(x, t.Call)}
    lawless = {unmarked(each.name).lower(): each for each in model.arbitrary}
    for function in (each.name for each in model.definitions if isinstance(each.name, t.Call)):
        points = (unmarked(a.key_of_term(each)).lower() for each in function.arguments)
        for name in (lawless[each] for each in points if each in lawless and function.name not in called):
            yield f"{name} has no stated law, and {function.name} may be meant to give it one"


def _constant_slopes(scope: Scope, model: t.Model, terms: Sequence[Any]) -> Iterator[str]:
    for slope in (each for term in terms for each in t.subterms(term) if isinstance(each, t.Deriv)):
        body = unfolded(model, slope.body)
        if body.free_symbols.isdisjoint(slope.variable.free_symbols) and not t.contains(body, t.Conditional):
            for name in sorted(body.free_symbols, key=str)[:1]:
                yield f"{name} may be meant to depend on {slope.variable}"


def _pointwise_givens(model: t.Model, terms: Sequence[Any]) -> Iterator[str]:
    used = set().union(model.random, *(unfolded(model, each).free_symbols for each in terms))
    for fact in (each for each in model.facts if not isinstance(each, t.Every)):
        events = (each.body for each in t.subterms(fact) if isinstance(each, t.Probability))
        for name in sorted(set().union(*(each.free_symbols for each in events)) - used, key=str):
            if model.meaning(name) is None:
                yield f"a given may be meant for every value of {name}"


def _names(scope: Scope) -> Iterator[str]:
    survey, shapes = scope.survey, scope.shapes
    for key in sorted(survey.bare - survey.in_givens):
        if key.endswith("cal") and key.removesuffix("cal") in survey.bare:
            yield f"{key} may be the set of the values of {key.removesuffix('cal')}"
    for key in sorted(shapes.guessed - survey.in_givens):
        letter = unmarked(key)
        if letter.removesuffix("bold") in _SPECIAL_MATRICES:
            yield f"{key} may be a particular matrix, such as that of ones"
        elif letter != key and letter[0].islower() and shapes.get(whole := letter[0].upper() + letter[1:]):
            yield f"{key.removesuffix('[]')} may be a row or a column of {whole}"


def _products(scope: Scope, nodes: Sequence[Node]) -> Iterator[str]:
    runs = [calls.factors_of(scope, each) for each in nodes if isinstance(each, Product | Apply)]
    pairs = {(left.start, left.source): (left, right) for run in runs for left, right in pairwise(run)}
    for left, right in pairs.values():
        if (
            is_a(stem(right), Group, "()")
            and isinstance(stem(right).args[0], Name)
            and isinstance(left, Name | Group)
        ):
            yield f"{left.written} before {stem(right).written} may be a function, not a factor"
    leading = [left for left, _ in pairs.values() if is_a(left, Name, "d")]
    is_open = "d" not in scope.survey.in_givens | scope.survey.sizes
    if is_open and 1 < len(leading) == sum(is_a(each, Name, "d") for each in nodes):
        raise leading[0].unreadable("a derivative: a differential has no value by itself")


def possible_matrices(scope: Scope, terms: Sequence[Any]) -> list[str]:
    """A note on undeclared capitals that are multiplied or inverted, and so may be meant as matrices."""
    found = set()
    for each in (part for term in terms for part in t.subterms(term)):
        parts = each.args if isinstance(each, sp.Mul) else ()
        keys = [a.key_of_term(part.base if part.is_Pow and part.exp == -1 else part) for part in parts]
        capitals = [
            key for key in keys if a.is_capital(key) and a.is_open(scope, key) and key[0] not in "XYZN"
        ]
        capitals = [key for key in capitals if key not in scope.survey.drawn]
        found |= set(capitals if len(capitals) > 1 else ())
    return [f"undeclared {key.removesuffix('[]')} is read as a scalar" for key in sorted(found)]
