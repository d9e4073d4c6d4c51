"""The values that a slot can take. Where they are not stated, there are two or three, with made-up weights.

A value that a claim leaves free is then most likely none of them. For a discrete slot it stands for one of
them. For any other it is a point that carries no weight, at which a density still has a value.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from flint import ctx, fmpq
from sympy import Basic

from derivations import terms as t
from derivations.terms import distributions as d
from numeric.evidence.integration.axis import Axis
from numeric.evidence.points.drawing import Cell, Shape
from numeric.evidence.points.point import Scope
from numeric.evidence.points.setting import Setting
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Value
from numeric.evidence.values.matrices import Matrix, as_scalar, entries_of
from numeric.evidence.values.scalars import ONE
from numeric.evidence.values.work import Undefined, Unevaluable

FACTOR = "factor"  # marks the cells that hold what is made up here
OUTER_MEMORY = object()  # a formula is evaluated with a memory of its own, which holds the usual one
MOST_CASES = 1100  # of several slots together


@dataclass(frozen=True)
class Site:
    """A slot whose indices are known."""

    name: str
    indices: tuple[int, ...]
    space: d.Space = field(compare=False)
    shape: Shape = field(compare=False)


def remembered(scope: Scope, key: tuple[Any, ...], term: Any, compute: Callable[[], Any]) -> Any:
    """`compute()`, once for each key and each value of the bound variables that the term mentions."""
    memory = scope.memory.get(OUTER_MEMORY, scope.memory)
    bound = scope.names.keys() & scope.setting.mentions(term)
    key = (*key, term, ctx.prec, frozenset((name, g.identity(scope.names[name])) for name in bound))
    if key not in memory:
        memory[key] = compute()
    return memory[key]


def site_of(slot: Any, scope: Scope) -> Site:
    return Site(slot.label.name, tuple(map(scope.integer, slot.indices)), slot.space, scope.shape(slot))


def spread(listed: Any, scope: Scope) -> Iterator[tuple[Any, Scope]]:
    """Each item of a list with its scope, and each member of a run."""
    for item in listed:
        if isinstance(item, t.Each):
            for k in scope.run(item.lower, item.upper):
                yield from spread([item.body], scope.bind({item.variable: fmpq(k)}))
        else:
            yield item, scope


def detail(scope: Scope, name: Basic, *labels: Any) -> Value:
    """A made-up number of size 0.4 to 1.8. Only a search on an inequality gains by moving it."""
    point, cell = scope.point, Cell(name, (), (FACTOR, repr(labels)))
    if scope.setting.is_bound or point.fixed:
        return point.value(cell)
    if cell not in point.cells:
        point.cells[cell] = point.draw(cell)
    return point.cells[cell]


def key_of(value: Any) -> Any:
    return tuple(map(g.identity, entries_of(value)))


def is_discrete(site: Site) -> bool:
    space = site.space
    return isinstance(space, d.Span | d.Listed) or isinstance(space, d.Unlisted) and bool(space.is_discrete)


def is_finite(site: Site) -> bool:
    if isinstance(site.space, d.Span):
        return site.shape is None and not any(map(t.is_infinite, site.space.args))
    return isinstance(site.space, d.Listed | d.Unlisted)


def atoms(site: Site, scope: Scope) -> list[tuple[Any, Value]]:
    """The values of a finite slot, each with its weight."""
    return remembered(scope, ("atoms", site.shape), site.space, lambda: _atoms(site, scope))


def _atoms(site: Site, scope: Scope) -> list[tuple[Any, Value]]:
    space = site.space
    if isinstance(space, d.Span):
        if not (values := scope.run(space.lower, space.upper)):
            raise Undefined(f"{site.name} has no values")
        return [(fmpq(k), ONE) for k in values]
    if isinstance(space, d.Listed):
        return [(scope.scalar(each), ONE) for each in space.args]
    ends, found = (scope.bound(space.lower), scope.bound(space.upper)), []
    for state in range(2 if scope.point.seed % 4 == 3 or _sums_over_runs(scope.setting) else 3):
        count = site.shape[0] * site.shape[1] if site.shape else 1
        shift = 4 * (state - 1)  # which keeps the values apart
        entries = [
            _within(g.add(detail(scope, space.name, state, k), fmpq(shift * (k == 0))), *ends)
            for k in range(count)
        ]
        weight = ONE if space.is_discrete else g.power(detail(scope, space.name, state), 2)
        found.append((Matrix(*site.shape, entries) if site.shape else entries[0], weight))
    return found


@lru_cache(maxsize=8)
def _sums_over_runs(setting: Setting) -> bool:
    """The terms of such a sum grow in number with a high power of the number of values."""
    if any(isinstance(each, d.Discounted) for each in setting.nodes):
        return True
    totals = (each for each in setting.nodes if isinstance(each, d.OverValues))
    return any(isinstance(place, t.Each) for each in totals for place in t.children(each.places))


def _within(x: Value, lower: Any, upper: Any) -> Value:
    """A rising map from the numbers between -6 and 6 into an interval."""
    share = g.div(g.add(x, fmpq(6)), fmpq(12))
    if type(lower) is float:
        return x if type(upper) is float else g.sub(upper, g.div(g.sub(ONE, share), share))
    if type(upper) is float:
        return g.add(lower, g.div(share, g.sub(ONE, share)))
    return g.add(lower, g.mul(share, g.sub(upper, lower)))


def settled(site: Site, value: Any, scope: Scope) -> Any:
    """The value that a slot takes, when a claim gives it this one."""
    if not is_discrete(site) or not is_finite(site):
        return value
    value = value if site.shape else as_scalar(value)
    numbers = [g.number(each) for each in entries_of(value)]
    values = [each for each, _ in atoms(site, scope)]
    if key_of(value) in map(key_of, values):
        return value
    if not isinstance(site.space, d.Unlisted):
        raise Undefined(f"{site.name} is given a value that it cannot take")
    return values[zlib.crc32(repr([float(each) for each in numbers]).encode()) % len(values)]


def unknown(site: Site, scope: Scope) -> tuple[Any, list[Axis]]:
    """A value that runs over an endless slot, and its axes."""
    lower, upper, is_whole = scope.bound(site.space.lower), scope.bound(site.space.upper), is_discrete(site)
    is_positive = type(lower) is fmpq and lower >= 0 and not is_whole
    entries = [g.variable(is_positive) for _ in range(site.shape[0] * site.shape[1] if site.shape else 1)]
    if len(entries) > 12 or not isinstance(site.space, d.Line | d.Span):
        raise Unevaluable("an integral has too many dimensions, or is over a simplex or a cone")
    value = Matrix(*site.shape, entries) if site.shape else entries[0]
    return value, [Axis(each, lower, upper, is_whole) for each in entries]
