"""Limits, from values very close to the point or, failing that, by extrapolation from nearer ones."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import pairwise

from flint import arb, ctx, fmpq

from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Value
from numeric.evidence.values.matrices import Matrix, entries_of, shaped_like
from numeric.evidence.values.scalars import Number, blurred
from numeric.evidence.values.work import (
    Divergent,
    NoValue,
    OutOfWork,
    OutsideDomain,
    Undefined,
    Unevaluable,
    work,
)

Function = Callable[[Number], Value | Matrix]


def limit(function: Function, point: Number | float, side: int, whole: bool = False) -> Value | Matrix:
    """A `whole` variable goes to infinity by whole numbers of both parities."""
    work.methods.add("limits")
    work.may_simulate = False  # noise cannot be extrapolated
    if type(point) is float:
        return _as_n_grows(lambda n: function(n if point > 0 else -n), whole)
    if side:
        return _as_n_grows(lambda n: function(point + side / n), whole=False)
    sides: list[Value | Matrix | NoValue] = []
    for each in (1, -1):
        try:
            sides.append(limit(function, point, each))
        except Undefined as error:
            sides.append(error)
    found = [each for each in sides if not isinstance(each, NoValue)]
    signs = [each.sign for each in sides if isinstance(each, Divergent)]
    if signs:
        agree = not found and len(set(signs)) == 1
        raise Divergent("a limit is infinite" if agree else "a limit does not exist", signs[0] * agree)
    if not found:
        raise OutsideDomain("the body of a limit has no value near the point")
    if not all(a.overlaps(b) for a, b in zip(entries_of(found[0]), entries_of(found[-1]), strict=True)):
        raise Divergent("a limit differs from the two sides")
    return found[0]


def _as_n_grows(function: Function, whole: bool) -> Value | Matrix:
    whole = whole or not _has_value(function, fmpq(59, 7))

    def scattered(places: Iterable[int]) -> list[fmpq]:
        return [n + fmpq(0 if whole else (5 * k * k + 3) % 17, 17) for k, n in enumerate(places)]

    with suppress(Unevaluable, OutOfWork), work.allowance(60_000), ctx.workprec(12 * ctx.prec):
        powers = (90, 180, 360) if work.careful else (60, 120, 240)
        far = scattered(7 * 2**power + k for k, power in enumerate(powers))
        try:
            return _entrywise(lambda n: _far_out(function, n), far, _settled)
        except Divergent:
            if not _turns_back(function, far[-1]):
                raise
        except Unevaluable:
            if _keeps_swinging(function, far, whole):
                raise Divergent("a limit does not exist") from None
            raise
    near = scattered(n + (5 if work.careful else 0) for n in range(8, 30))
    work.methods.add("extrapolation")
    if all(map(g.is_zero, entries_of(function(near[-1])))) and all(
        map(g.is_zero, entries_of(function(near[-2])))
    ):
        raise Unevaluable("a sequence is zero for as far as it can be followed, and may only start later")
    with ctx.workprec(4 * ctx.prec):
        with suppress(Unevaluable):
            return _entrywise(function, near, lambda values: _extrapolated(near, values))
        with suppress(Unevaluable, OutOfWork), work.allowance(300_000):
            roots = [n - 4 for n in near]  # a central limit is approached in powers of 1/√n
            return _entrywise(lambda k: function(k * k), roots, lambda values: _extrapolated(roots, values))
        middling = scattered(int(near[0]) ** 2 + k for k in (0, 301, 1002))  # for an exponential approach
        return _entrywise(function, middling, lambda values: _settled(values, may_diverge=False))


def _keeps_swinging(function: Function, far: Sequence[fmpq], whole: bool) -> bool:
    """Whether, as for (-1)ⁿ or sin x, values rise and fall no less at the last place than at the first."""

    def swing(n: fmpq) -> arb:
        step = fmpq(1) if whole else fmpq(5, 7)
        values = [arb(g.number(entries_of(_far_out(function, n + k * step))[0])) for k in range(12)]
        changes = [b - a for a, b in pairwise(values)]
        turns = any(x > 0 for x in changes) and any(x < 0 for x in changes)
        return max(x.abs_lower() for x in changes) if turns else arb(0)

    return bool((first := swing(far[0])) > 0 and swing(far[-1]) > first * 0.7)


def _turns_back(function: Function, n: fmpq) -> bool:
    """Whether, like log x / x^0.001, what still grows at n is smaller at a number of a million digits."""
    with suppress(NoValue):
        pairs = zip(entries_of(function(n)), entries_of(function(arb(2) ** 2**22)), strict=True)
        return all(abs(g.number(later)) < abs(g.number(earlier)) for earlier, later in pairs)
    return False


def _has_value(function: Function, n: fmpq) -> bool:
    try:
        return not any(map(g.failed, entries_of(function(n))))
    except NoValue:
        return False


def _far_out(function: Function, n: fmpq) -> Value | Matrix:
    """A peak too far out for quadrature to reach looks like a divergence."""
    try:
        value = function(n)
        for entry in entries_of(value):
            g.number(entry)
    except Divergent:
        raise Unevaluable("a limit could not be approached") from None
    return value


def _entrywise(function: Function, places: Sequence[fmpq], finish: Callable[[list[arb]], arb]) -> Value:
    values = [function(n) for n in places]
    rows = [[arb(g.number(x)) for x in entries_of(value)] for value in values]
    if len(set(map(len, rows))) > 1:
        raise Unevaluable("a matrix changes its shape on the way to a limit")
    return shaped_like(values[0], [finish(list(column)) for column in zip(*rows, strict=True)])


def _settled(values: list[arb], may_diverge: bool = True) -> arb:
    first, second, third = values
    if not all(value.is_finite() for value in values):
        raise Unevaluable("a limit could not be approached")
    early, late = abs(second - first), abs(third - second)
    if late < 1e-6 * early or (late.contains(0) and late < 1e-20 * (1 + abs(third))):
        return blurred(third, 2 * late)
    if may_diverge and late > 1.5 * early and (0 < first < second < third or 0 > first > second > third):
        raise Divergent("a limit is infinite", 1 if third > 0 else -1)
    raise Unevaluable("a limit is approached too slowly, or not at all")


def _extrapolated(places: Sequence[fmpq], values: list[arb]) -> arb:
    """Richardson's, from polynomials in 1/n through different runs of the values."""

    def at_infinity(ns: Sequence[fmpq], ys: Sequence[arb]) -> arb:
        weights = (math.prod(n / (n - m) for m in ns if m != n) for n in ns)
        return sum((y * weight for y, weight in zip(ys, weights, strict=True)), arb(0))

    size = max(abs(value).abs_upper() for value in values)
    runs = [slice(-13, None), slice(-10, None), slice(0, 12), slice(0, None, 2)]
    best, *others = (at_infinity(places[run], values[run]) for run in runs)
    error = 10 * sum((abs(best - other) for other in others), arb(0))
    if not error <= 1e-6 * size:
        raise Unevaluable("a limit is approached too slowly, or not at all")
    return blurred(best, error)
