"""Sums, integrals and extrema over all the values of a variable, or of some of its members."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from flint import fmpq
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from derivations.terms import distributions as d
from numeric.evidence.evaluation.arithmetic import Members, product, total
from numeric.evidence.evaluation.calculus import deferrable
from numeric.evidence.evaluation.factorised import spaces
from numeric.evidence.evaluation.factorised.factors import Values, cases
from numeric.evidence.evaluation.factorised.spaces import Site, site_of, spread
from numeric.evidence.integration.elimination import Measure
from numeric.evidence.points.point import Scope, meaning
from numeric.evidence.points.setting import name_of
from numeric.evidence.values import graph as g
from numeric.evidence.values.matrices import Matrix, as_scalar, entries_of, shaped_like
from numeric.evidence.values.scalars import ONE
from numeric.evidence.values.work import Divergent, Unevaluable


def _positions(term: d.OverValues, scope: Scope) -> dict[Site, Any]:
    """For each slot that runs, its place in the variable: a member's indices, or a component's number."""
    if isinstance(term.places, d.Slot):
        return {site_of(term.places, scope): None}
    found: dict[Site, Any] = {}
    for takes, inner in spread(term.places, scope):
        value = takes.value
        if name_of(value) != term.variable or isinstance(getattr(value, "parent", None), t.Entry):
            raise Unevaluable("a sum runs over a part of a variable that has been replaced")
        place = inner.integer(value.i) if isinstance(value, MatrixElement) else inner.cell(value).indices
        site = site_of(takes.slot, inner)
        found[replace(site, indices=place if isinstance(place, tuple) else (place,))] = place
    return found


def _inside(term: d.OverValues, positions: dict[Site, Any], values: Values, scope: Scope) -> Scope:
    variable, changed = term.variable, {place: values[site] for site, place in positions.items()}
    if None in changed:
        return scope.bind({variable: changed[None]})
    if isinstance(variable, t.Family):
        return scope.bind({variable: Members({**scope.names.get(variable, {}), **changed})})
    rows = scope.size(variable)[0]
    outside = [] if len(changed) == rows else scope.matrix(variable).entries
    return scope.bind(
        {variable: Matrix.column([changed[k] if k in changed else outside[k] for k in range(rows)])}
    )


@meaning(d.OverValues, remember=True)
@deferrable
def _over_values(term: d.OverValues, scope: Scope) -> Any:
    positions = _positions(term, scope)
    endless = {each: spaces.unknown(each, scope) for each in positions if not spaces.is_finite(each)}
    moving = {site: value for site, (value, _) in endless.items()}
    terms = [
        (weight, _inside(term, positions, case | moving, scope).value(term.body))
        for case, weight in cases([each for each in positions if each not in endless], scope)
    ]
    if not isinstance(term, d.Total):
        if not all(spaces.is_discrete(each) and spaces.is_finite(each) for each in positions):
            raise Unevaluable("an extremum is over values that are not listed")
        return (g.largest if isinstance(term, d.Largest) else g.smallest)(*(as_scalar(x) for _, x in terms))
    whole = total([product(list(each)) for each in terms])
    axes = [axis for _, own in endless.values() for axis in own]
    return shaped_like(whole, [Measure(axes).total(x) for x in entries_of(whole)]) if axes else whole


@meaning(d.Discounted, remember=True)
@deferrable
def _discounted(term: d.Discounted, scope: Scope) -> Any:
    """With finitely many states the series is geometric, and its sum solves a linear system."""
    site, discount = site_of(term.slot, scope), scope.scalar(term.discount)
    if not spaces.is_finite(site):
        raise Unevaluable("a discounted sum is over a chain with endlessly many states")
    if g.number(g.less(g.apply("abs", discount), ONE)) is not True:
        raise Divergent("a sum of rewards is not discounted")
    states, (now, later), (reward, step) = spaces.atoms(site, scope), term.variable, term.body

    def row(state: Any) -> list[Any]:
        inner = (scope.bind({now: state, later: each}) for each, _ in states)
        return [g.mul(discount, weight, x.scalar(step)) for x, (_, weight) in zip(inner, states, strict=True)]

    def values() -> Matrix:
        rows = [row(state) for state, _ in states]
        system = Matrix.of(len(rows), len(rows), lambda i, j: g.sub(fmpq(i == j), rows[i][j]))
        return system.power(-ONE) @ Matrix.column([scope.bind({now: x}).scalar(reward) for x, _ in states])

    ahead = spaces.remembered(scope, (), term.func(term.body, term.variable, 0, *term.outer[1:]), values)
    start = scope.value(term.state)
    return g.add(scope.bind({now: start}).scalar(reward), *map(g.mul, row(start), ahead.entries))
