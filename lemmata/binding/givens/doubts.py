"""Signs that the author meant more by a name than the givens say."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import sympy as sp

from derivations import terms as t
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import calls
from lemmata.binding.givens.assumptions import unfolded
from lemmata.binding.notes import Cause, Doubt, Guess, doubt
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs, trees
from lemmata.syntax.naming import spelling, unmarked
from lemmata.syntax.tree import Apply, Group, Name, Node, Product, Sub, Sup, is_a, stem, walk


def doubts(scope: Scope, model: t.Model, trees: Sequence[Node], terms: Sequence[Any]) -> list[Doubt]:
    nodes = [each for tree in trees for each in walk(tree)]
    return [
        *_copies(scope, model),
        *_strangers(scope, model, terms),
        *_unused_densities(model, terms),
        *_constant_slopes(scope, model, terms),
        *_moving_subscripts(scope, model, terms),
        *_pointwise_givens(model, terms),
        *_transforms(model, terms),
        *_names(scope),
        *_statistics(scope),
        *(each for tree in trees for each in _undefined(scope, tree, terms)),
        *_products(scope, nodes),
    ]


def _copies(scope: Scope, model: t.Model) -> Iterator[Doubt]:
    letters = {unmarked(key).lower() for key in scope.symbols.drawn}
    for each in model.arbitrary:
        if (
            unmarked(each.name).removesuffix("bar").lower() in letters
            and each.name not in scope.symbols.in_givens
        ):
            yield doubt(Cause.COPY, each)
        for fact in (x for x in model.facts if isinstance(x, sp.Eq) and x.lhs.is_Pow and x.lhs.base == each):
            yield doubt(Cause.ROOT, fact.lhs, each)


def _strangers(scope: Scope, model: t.Model, terms: Sequence[Any]) -> Iterator[Doubt]:
    used = set().union(*(unfolded(model, each).free_symbols for each in terms))
    drawn = {name for draw in model.draws for name in draw.names}
    if drawn and drawn.isdisjoint(used):
        for each in (x for x in model.arbitrary if x.name not in scope.symbols.in_givens):
            yield doubt(Cause.STRANGER, each)


def _unused_densities(model: t.Model, terms: Sequence[Any]) -> Iterator[Doubt]:
    called = {x.name for term in (*terms, *model.facts) for x in t.subterms(term) if isinstance(x, t.Call)}
    lawless = {unmarked(each.name).lower(): each for each in model.arbitrary}
    for function in (each.name for each in model.definitions if isinstance(each.name, t.Call)):
        points = (unmarked(a.key_of_term(each)).lower() for each in function.arguments)
        for name in (lawless[each] for each in points if each in lawless and function.name not in called):
            yield doubt(Cause.UNUSED_DENSITY, name, function.name)


def _constant_slopes(scope: Scope, model: t.Model, terms: Sequence[Any]) -> Iterator[Doubt]:
    for slope in (each for term in terms for each in t.subterms(term) if isinstance(each, t.Deriv)):
        body = unfolded(model, slope.body)
        if body.free_symbols.isdisjoint(slope.variable.free_symbols) and not t.contains(body, t.Conditional):
            for name in sorted(body.free_symbols, key=str)[:1]:
                yield doubt(Cause.HIDDEN_FUNCTION, name, slope.variable)


def _moving_subscripts(scope: Scope, model: t.Model, terms: Sequence[Any]) -> Iterator[Doubt]:
    """The a_n of a limit in n, and the E_θ of a derivative in θ, vary in a way that the model lacks."""
    for each in (x for term in terms for x in t.subterms(term) if isinstance(x, t.LimitOf | t.Deriv)):
        body, letter = unfolded(model, each.body), a.key_of_term(each.variable)
        if isinstance(each, t.LimitOf):
            for name in sorted(body.free_symbols - model.random, key=str):
                family, _, script = name.name.partition("_")
                indices = (x for each in scope.symbols.subscripts.get(family, ()) for x in each)
                if letter in script and any(letter in c.names(x) for x in indices):
                    yield doubt(Cause.UNSTATED_DEPENDENCE, name, letter)
        elif any(letter in labels for labels in scope.reminders):
            if any(each.variable in unfolded(model, draw.law).free_symbols for draw in model.draws):
                continue
            for name in sorted(body.free_symbols.intersection(model.arbitrary), key=str):
                yield doubt(Cause.UNSTATED_DEPENDENCE, f"the law of {name}", letter)


def _pointwise_givens(model: t.Model, terms: Sequence[Any]) -> Iterator[Doubt]:
    used = set().union(model.random, *(unfolded(model, each).free_symbols for each in terms))
    for fact in (each for each in model.facts if not isinstance(each, t.Every)):
        events = (each.body for each in t.subterms(fact) if isinstance(each, t.Probability))
        for name in sorted(set().union(*(each.free_symbols for each in events)) - used, key=str):
            if model.meaning(name) is None:
                yield doubt(Cause.EVERY_VALUE, name)


def _transforms(model: t.Model, terms: Sequence[Any]) -> Iterator[Doubt]:
    """The F of F(X) is by custom the distribution function of X, though it is read as any function."""
    for call in (x for term in terms for x in t.subterms(unfolded(model, term)) if isinstance(x, t.Call)):
        if call.name == "F" and any(map(model.is_random, call.arguments)):
            yield doubt(Cause.UNDEFINED, call.name)


def _names(scope: Scope) -> Iterator[Doubt]:
    symbols, shapes = scope.symbols, scope.shapes
    for key in sorted(symbols.bare - symbols.in_givens):
        if key.endswith("cal") and key.removesuffix("cal") in symbols.bare:
            yield doubt(Cause.SET_OF_VALUES, key, key.removesuffix("cal"))
    for key in sorted(shapes.guessed - symbols.in_givens):
        letter = unmarked(key)
        if letter.removesuffix("bold") in customs.SPECIAL_MATRIX:
            yield doubt(Cause.SPECIAL_MATRIX, key)
        elif letter != key and letter[0].islower() and shapes.get(whole := letter[0].upper() + letter[1:]):
            yield doubt(Cause.PART_OF_MATRIX, key.removesuffix("[]"), whole)


def _undefined(scope: Scope, claim: Node, terms: Sequence[Any]) -> Iterator[Doubt]:
    """A name with scripts that no given and only one side has: all of that side, or labelled as S_{xx} is."""
    symbols = scope.symbols
    free = {x.name for term in terms for x in term.free_symbols if scope.model.meaning(x) is None}
    for link in c.pairs(claim):
        for side, other in ((link.left, link.right), (link.right, link.left)):
            for name in (each for each in trees.variables(side) if isinstance(each, Sub | Sup)):
                key = symbols.key(name)
                if key.removesuffix("[]") not in free or key in symbols.in_givens or name in walk(other):
                    continue
                labels = c.names(name) - {stem(name).text} - customs.INDEX - symbols.indices - symbols.sizes
                alike = (len(spelling(x).indices) for x in c.variables(other) if symbols.key(x) == key)
                is_alone = c.unsquared(side) == name and len(spelling(name).indices) not in alike
                if is_alone or labels & (symbols.families | symbols.bare):
                    yield doubt(Cause.UNDEFINED, trees.shown(name))


def _statistics(scope: Scope) -> Iterator[Doubt]:
    """A bar or a hat, which no given explains, over the letter of a variable that has a law."""
    symbols = scope.symbols
    letters = {unmarked(key).removesuffix("bold") for key in symbols.drawn}
    explained = symbols.in_givens | {a.key_of_term(each.name) for each in scope.definitions}
    for key in sorted(symbols.bare - explained):
        base, accent = re.subn("bar|hat|tilde", "", key.partition("_")[0])
        if accent and not letters.isdisjoint(base if base[0] == "(" else [base.removesuffix("bold")]):
            yield doubt(Cause.COPY, key)


def _products(scope: Scope, nodes: Sequence[Node]) -> Iterator[Doubt]:
    symbols = scope.symbols
    runs = [calls.factors_of(scope, each) for each in nodes if isinstance(each, Product | Apply)]
    pairs = {(left.start, left.source): (left, right) for run in runs for left, right in pairwise(run)}
    for left, right in pairs.values():
        if (
            is_a(stem(right), Group, "()")
            and isinstance(stem(right).args[0], Name)
            and isinstance(left, Name | Group)
        ):
            yield doubt(Cause.CALL, left.written, stem(right).written)
        is_unexplained = (
            isinstance(left, Name) and a.is_capital(left.text) and left.text not in symbols.in_givens
        )
        is_once = (
            is_unexplained and nodes.count(left) == 1 and left.text not in symbols.averaged | {"E", "Ebb"}
        )
        if is_once and symbols.is_random(symbols.key(stem(right))):
            yield doubt(Cause.OPERATOR, left.written, right.written)
    leading = [left for left, _ in pairs.values() if is_a(left, Name, "d")]
    is_open = "d" not in scope.symbols.in_givens | scope.symbols.sizes
    if is_open and 1 < len(leading) == sum(is_a(each, Name, "d") for each in nodes):
        raise leading[0].unreadable("a derivative: a differential has no value by itself")


def possible_matrices(scope: Scope, terms: Sequence[Any]) -> list[Guess]:
    """A note on undeclared capitals that are multiplied or inverted, and so may be meant as matrices."""
    found = set()
    for each in (part for term in terms for part in t.subterms(term)):
        parts = each.args if isinstance(each, sp.Mul) else ()
        keys = [a.key_of_term(part.base if part.is_Pow and part.exp == -1 else part) for part in parts]
        capitals = [
            key for key in keys if a.is_capital(key) and a.is_open(scope, key) and key[0] not in "XYZN"
        ]
        capitals = [key for key in capitals if key not in scope.symbols.drawn]
        found |= set(capitals if len(capitals) > 1 else ())
    return [Guess(f"undeclared {key.removesuffix('[]')} is read as a scalar") for key in sorted(found)]
