"""Sums, products, integrals, extrema and derivatives."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from lemmata.diagnosis.formal.arithmetic import add, is_array, multiply, truth
from lemmata.diagnosis.formal.choices import Kind
from lemmata.diagnosis.formal.point import Cell, Clash, NoValue, Scope, Value, rule, uniform
from lemmata.diagnosis.formal.survey import plain, variables
from lemmata.diagnosis.scope import bound_variables, free_letters, primed
from lemmata.syntax import clauses as c
from lemmata.syntax import tree as t
from lemmata.syntax import trees
from lemmata.syntax.naming import conditions_under, is_transposition
from lemmata.syntax.tree import Node

STEP = 2e-4  # of a central difference
_MOST_TERMS = 200
_TERMS_OF_A_SERIES = 4  # enough for a step that treats each term alike
Weighted = Iterator[tuple[Scope, float]]


def node_of(scope: Scope, cell: Cell, k: int) -> float:
    """The k-th of the few values that a variable takes. X takes those of x, which are x_1, x_2 and so on."""
    name, indices = cell
    if name in scope.survey.facts.values or name in scope.point.binary:
        return scope.drawn((name, ()), k)
    if scope.survey.renames and scope.take(Kind.ONE_RANGE):
        name = ""
    is_sample = (Kind.INDEPENDENT, "") in scope.point.choices.made and not scope.survey.ranks
    return scope.drawn((name.lower().replace("prime", ""), (k,) if is_sample else (k, *indices)), 0)


def over(scope: Scope, names: Sequence[Node]) -> Iterator[Scope]:
    """A scope for each joint value of some variables that have no stated range."""
    if not names:
        yield scope
        return
    name, scope.point.choices.has_made_up = names[0], True
    is_counter = primed(name) in scope.survey.in_scripts and not isinstance(name, t.Sub)
    for k in range(1, scope.point.dimension + 1):
        if is_counter and primed(name) in (*scope.survey.indices, *scope.survey.sizes):
            cells: dict[Cell, float] = {scope.cells(name)[0]: k}
        else:
            cells = {cell: node_of(scope, cell, k) for cell in scope.cells(c.unsquared(name))}
        yield from over(scope.within(cells), names[1:])


def _terms(scope: Scope, node: t.Big) -> Weighted:
    names: Sequence[Node] = bound_variables(node)
    conditions = conditions_under(node.below)
    if not names:
        # With nothing under it, a sum runs over the first index of its terms.
        free = [each for each in scope.survey.indices if each in free_letters(node.body)]
        names = [
            t.Name(each)
            for each in free or free_letters(node.body) & set("ijk")
            if (each, ()) not in scope.bound
        ][:1]
        conditions = [node.below] * isinstance(node.below, t.Number)
        if not names:
            raise NoValue("a sum has no index")
    first = conditions[0] if conditions else t.EMPTY
    if isinstance(first, t.Number) or c.is_link(first, "="):
        start = first.right if isinstance(first, t.Relation) else first
        scopes, conditions = _counting(scope, names, start, node.above), conditions[1:]
    elif node.above:
        scopes = _counting(scope, names, t.ONE, node.above)
    elif len(c.signs(first)) > 1 and set(c.signs(first)) <= {"<", "<="}:
        scopes = _counting(scope, names, first.args[0], first.args[-1])
    else:
        scopes = over(scope, names)
    for inner in scopes:
        if weight := math.prod(_weight(inner, each) for each in conditions if isinstance(each, t.Relation)):
            yield inner, weight


def _counting(scope: Scope, names: Sequence[Node], start: Node, end: Node) -> Iterator[Scope]:
    if not names:
        yield scope
        return
    listed = t.items(start)
    start, end = (listed[0], listed[-1]) if len(listed) > 1 else (start, end)
    infinity = max(_TERMS_OF_A_SERIES, scope.survey.last_limit + 2)
    low = -infinity if "infty" in free_letters(start) else scope.whole(start)
    high = scope.whole(end) if end and end.text != "infty" else infinity if end else scope.point.dimension
    scope.point.choices.has_made_up |= not end or "infty" in free_letters(start) | free_letters(end)
    if high - low > _MOST_TERMS:
        raise NoValue("a sum has too many terms")
    for k in range(low, high + 1):
        yield from _counting(scope.within({scope.cells(names[0])[0]: k}), names[1:], start, end)


def _weight(scope: Scope, condition: t.Relation) -> float:
    """How far a term counts. A letter that runs over only one set is taken to run over all its values."""
    if c.is_link(condition, "in"):
        names = free_letters(condition.left)
        if c.is_variable(condition.right) and all(len(scope.survey.ranges[each]) < 2 for each in names):
            indices = [
                scope.value(t.Name(x))
                for x in sorted(free_letters(condition.right))
                if x in scope.point.whole
            ]
            if not indices:
                return 1.0
        members = [scope.value(each) for each in variables(condition.left)]
        return scope.point.smooth("member", [scope.opaque(condition.right), *members])
    is_counted = all(each in scope.point.whole for each in free_letters(condition))
    return truth(scope, condition) if is_counted else scope.opaque(condition)


def summed(scope: Scope, terms: Weighted, body: Node) -> Value:
    return reduce(lambda a, b: add(scope, a, b), (weight * inner.value(body) for inner, weight in terms), 0.0)


@rule(t.Big)
def _big(scope: Scope, node: t.Big) -> Value:
    if node.text == "nabla":
        return _slope(scope, node.body, [node.below] * (scope.whole(node.above) if node.above else 1))
    if node.text == "sum":
        return summed(scope, _terms(scope, node), node.body)
    if node.text == "prod":
        factors = ((inner.value(node.body), weight) for inner, weight in _terms(scope, node))
        return multiply([x if weight == 1 or is_array(x) else math.pow(x, weight) for x, weight in factors])
    names = bound_variables(node)
    if not names or node.text.startswith("big"):
        return scope.opaque(node)
    if node.text == "lim":  # like a value at a point, a limit goes through sums, products and functions
        if t.is_a(node.body, t.Big, "lim") and not scope.take(Kind.LIMITS_COMMUTE):
            return scope.opaque(node)
        place = scope.point.smooth(
            "limit", [scope.opaque(node.below.args[-1] if node.below.args else node.below)]
        )
        is_whole = primed(names[0]) in scope.point.whole
        return scope.within(
            {scope.cells(names[0])[0]: scope.point.dimension + 1 if is_whole else place}
        ).value(node.body)
    pick = max if node.text.endswith(("max", "sup")) else min
    scopes = list(over(scope, names))
    for condition in (each for each in c.conditions(node.below) if c.is_link(each, "in")):
        sets = sorted({repr(x) for each in free_letters(condition.left) for x in scope.survey.ranges[each]})
        if len(sets) > 1 and len(scopes) > 1 and repr(condition.right) in sets:
            del scopes[sets.index(repr(condition.right)) % len(scopes)]  # each set lacks a value of its own
    values = [inner.scalar(node.body) for inner in scopes]
    if node.text.startswith("arg"):  # only the same objective is known to have the same optimum
        return scope.point.smooth("optimum", [each if pick is max else -each for each in values])
    return pick(values)


@rule(t.Integral)
def _integral(scope: Scope, node: t.Integral) -> Value:
    ends = [
        each for each in (node.below, node.above) if each and c.names(each) | {"infty"} & free_letters(each)
    ]
    is_whole = not node.above or "infty" in free_letters(node.above) and not any(map(c.names, ends))
    names = list(node.variables)
    if not names:
        raise NoValue("an integral has no variable")
    if is_whole and all(len(scope.survey.ranges[primed(each)]) < 2 for each in names):
        return summed(scope, ((inner, 1.0) for inner in over(scope, names)), node.body)
    limits = [
        scope.scalar(each) if node.above else scope.opaque(each) for each in (node.below, node.above) if each
    ]
    weighted = ((x, scope.point.smooth(("node", k), limits)) for k, x in enumerate(over(scope, names)))
    return summed(scope, weighted, node.body)


@rule(t.Evaluated)
def _evaluated(scope: Scope, node: t.Evaluated) -> Value:
    if not c.is_link(node.below, "=") or not c.is_variable(name := node.below.left):
        return scope.opaque(node)

    def at(place: Node) -> Value:
        place = place.right if c.is_link(place, "=") else place
        return scope.within(scope.entries(name, scope.value(place))).value(node.body)

    return at(node.above) - at(node.below) if node.above else at(node.below)


@rule(t.Derivative)
def _derivative(scope: Scope, node: t.Derivative) -> Value:
    orders = zip(node.variables, node.orders, strict=True)
    return _slope(scope, node.body, [name for name, order in orders for _ in range(scope.whole(order))])


def _slope(scope: Scope, body: Node, by: Sequence[Node]) -> Value:
    if not by:
        return scope.value(body)
    if len(by) > 2:
        raise NoValue("a derivative of too high an order")
    name = trees.bare(by[0])
    name = name.base if isinstance(name, t.Sup) and is_transposition(name.script) else name
    dependents = scope.survey.dependents.get(name, set())
    letters = {plain(each).lower() for each in free_letters(body)}
    is_seen = plain(primed(name)).lower() in letters or bool(dependents & set(variables(body)))
    if not c.is_variable(c.unsquared(name)) or not is_seen and not scope.take(Kind.CONSTANT_BODY):
        if any(scope.rank(each) for each in variables(name)):
            raise Clash("the shape of a derivative is unknown")
        if len(by) == 1 and scope.take(Kind.CHAIN):
            return scope.opaque(body) / scope.opaque(name)
        return scope.opaque(t.Derivative("", (body, *by)))

    def moved(cell: Cell, step: float) -> Value:
        now = scope.cell(cell)
        cells = {cell: now + step if c.is_variable(name) else math.copysign(math.sqrt(now**2 + step), now)}
        for other in (each for dependent in dependents for each in scope.cells(dependent)):
            rate, scope.point.choices.has_made_up = 0.5 + uniform(other, cell), True
            if scope.take(Kind.CHAIN):
                rate = (0.5 + uniform(other)) / (0.5 + uniform(cell))
            cells[other] = scope.cell(other) + rate * step
        return _slope(scope.within(cells), body, by[1:])

    slopes = [(moved(x, STEP) - moved(x, -STEP)) / (2 * STEP) for x in scope.cells(c.unsquared(name))]
    if not is_array(slopes[0]):
        return scope.shaped(slopes)
    if len(slopes) == 1:
        return slopes[0]
    if len(slopes) != scope.point.dimension or min(slopes[0].shape) > 1:
        raise Clash("a derivative has more than two axes")
    return np.array([each.ravel() for each in slopes])
