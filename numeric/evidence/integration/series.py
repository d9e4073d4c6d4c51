"""Infinite sums: term by term while the terms fall fast, and by Levin's transform when they do not."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import Any

from flint import arb

from numeric.evidence.integration.quadrature import Chart, Hole, Quadrature
from numeric.evidence.values.scalars import blurred, log_size
from numeric.evidence.values.work import Divergent, NoValue, Unevaluable, work

MAX_TERMS = 60_000
CONDITIONAL = "conditional convergence"  # enough for a sum or an integral, but not for a mean
_GREGORY = ((1, 2), (-1, 12), (1, 24), (-19, 720), (3, 160), (-863, 60480), (275, 24192))
_PAUSES = (64, 256, 1024, 4096)  # where to ask whether the rest can be extrapolated


def series(term: Callable[[int], arb], regular_from: int, digits: int, cheap: bool) -> arb:
    """The sum of term(0), term(1), ..., which has no jump after `regular_from`. A `cheap` term may be
    asked for far out."""
    if regular_from > MAX_TERMS:
        raise Unevaluable("a sum has too many terms")
    tolerance = arb(10) ** -digits
    total, size, quiet = arb(0), arb(0), 0
    for k in range(MAX_TERMS):
        value = term(k)
        if not value.is_finite():
            raise Hole(arb(k))
        total, size = total + value, (size + abs(value)).abs_upper()
        quiet = quiet + 1 if value.abs_lower() * (k + 1) <= tolerance * size else 0
        if k < regular_from:
            continue
        if quiet >= (12 if work.careful or size == 0 else 5):
            if _stays_small(term, k, tolerance * size, far=cheap and work.nesting < 2):
                return blurred(total, 10 * tolerance * size)
            quiet = -k
        if k - regular_from in _PAUSES and cheap and (tail := _slow_tail(term, k + 1, size)) is not None:
            return total + tail
    raise Unevaluable("a sum converges too slowly")


def _stays_small(term: Callable[[int], arb], k: int, bound: arb, far: bool) -> bool:
    """A second opinion also makes sure that the terms never turn upwards again."""
    ratio, count = (1.2, 70) if far and work.careful else (2.0, 11 if far else 1)
    places = [int((k + 1) * ratio**n) + n for n in range(1, count + 1)]
    values = [term(n) for n in places]
    if any(value.abs_lower() * n > bound for n, value in zip(places, values, strict=True)):
        return False
    sizes = [size for size in map(log_size, values) if size > -math.inf]
    return not work.careful or all(later < earlier + 10 for earlier, later in pairwise(sizes))


def _slow_tail(term: Callable[[int], arb], start: int, size: arb) -> arb | None:
    """The sum from `start` on, unless it is better to go on adding."""
    places = [start * 4**n for n in (0, 1, 2, 3, 5, 8, 16, 28, 40)]
    pairs = [(term(k), term(k + 1)) for k in places]
    if not all(a.is_finite() and b.is_finite() for a, b in pairs):
        return None
    sizes = [max(log_size(a), log_size(b)) for a, b in pairs]
    signs = {bool(value > 0) for pair in pairs[-3:] for value in pair if not value.contains(0)}
    growth = sizes[-1] - sizes[-2]
    if len(signs) == 1 and growth + math.log(places[-1] / places[-2]) >= -1e-6:
        raise Divergent("a sum diverges", 1 if signs.pop() else -1)
    if growth >= -1e-9:
        raise Divergent("the terms of a sum do not tend to zero")
    if growth + math.log(places[-1] / places[-2]) >= -1e-6:
        work.methods.add(CONDITIONAL)
    if sizes[2] < log_size(size) - 70 or sizes != sorted(sizes, reverse=True):
        return None
    work.methods.add("extrapolation")
    order = 36 if work.careful else 26
    terms = [term(start + k) for k in range(2 * order + 16)]
    if any(value.contains(0) for value in terms):  # such as a sum over the odd numbers only
        terms = [a + b for a, b in zip(terms[::2], terms[1::2], strict=True)]
    estimates = []
    for count in (order, 6):  # a high order cancels too much if the terms change very slowly
        first, second = _levin(terms[:count], start), _levin(terms[: count + 5], start)
        estimates.append(blurred(second, 100 * abs(first - second)))
    if start > 200 and len(signs) == 1:
        with suppress(NoValue):
            estimates.append(_gregory(term, start))
    return min((x for x in estimates if x.is_finite() and x.rad() < 1e-12 * size), key=arb.rad, default=None)


def long_sum(term: Callable[[Any], arb], first: int, last: int) -> arb:
    """Of terms that, but for the first few, change slowly and in one direction."""
    start, span = first + (400 if work.careful else 250), last - first - 500
    offsets = {span >> (span.bit_length() * k // 12) for k in range(1, 13)} | {
        span * k // 7 for k in range(1, 7)
    }
    places = sorted({start + k for k in offsets} | {last - k for k in offsets})
    pairs = [(term(arb(k)), term(arb(k + 1))) for k in places]
    is_slow = all(abs(b - a) < 0.05 * abs(a) for a, b in pairs)
    if not is_slow or {-1, 1} <= {(b > a) - (b < a) for (a, _), (b, _) in pairwise(pairs)}:
        raise Unevaluable("a sum has too many terms")
    work.methods.add("Gregory's formula")
    head = sum((term(arb(k)) for k in range(first, start)), arb(0))
    return head + _gregory(term, start, last)


def _gregory(term: Callable[[Any], arb], start: int, last: int | None = None) -> arb:
    """A smooth sum as an integral, corrected by differences. It serves where logarithms defeat Levin."""
    between = term(start + arb(0.5)) - (term(arb(start)) + term(arb(start + 1))) / 2
    if not abs(between) < 1e-4 * abs(term(arb(start))):
        raise Unevaluable("the terms of a sum do not lie on a smooth curve")
    if last is None:
        total = Quadrature(term, Chart(arb(start), math.inf), 20, thorough=True).integral()
    else:
        logs = Chart(arb(0), (arb(last) / start).log())
        total = Quadrature(lambda u: term(x := start * u.exp()) * x, logs, 20, thorough=True).integral()
    for end, step in [(start, 1)] if last is None else [(start, 1), (last, -1)]:
        values = [term(arb(end + step * k)) for k in range(len(_GREGORY) + 1)]
        for top, bottom in _GREGORY:
            total += values[0] * top / bottom
            values = [b - a for a, b in pairwise(values)]
        total = blurred(total, values[0])
    return total


def oscillating(function: Callable[[arb], arb], chart: Chart, half_period: arb) -> arb:
    """An integral out to infinity, as an alternating sum over half periods, by repeated averaging."""
    if chart.open_below and chart.open_above:
        halves = Chart(-math.inf, arb(0)), Chart(arb(0), math.inf)
        return sum((oscillating(function, half, half_period) for half in halves), arb(0))
    start, step = (chart.upper, -half_period) if chart.open_below else (chart.lower, half_period)

    def lobe(k: int) -> arb:
        ends = sorted((start + k * step, start + (k + 1) * step), key=arb.mid)
        return Quadrature(function, Chart(*ends), 14, thorough=False).integral()

    def height(k: int) -> arb:
        return sum(abs(function(start + step * (k + j / 3))) for j in range(3))

    near, distant = height(10**4), height(10**8)
    if distant > 0.8 * near > 0.1 * height(8):
        raise Divergent("an integral swings ever on")
    lobes = [lobe(k) for k in range(36 if work.careful else 28)]
    size = max(abs(each).abs_upper() for each in lobes)
    far = [lobe(k) for k in (10**4, 10**4 + 1, 10**8)]
    if not (abs(far[2]) < 0.01 * size and abs(far[0] + far[1]) <= 0.01 * abs(far[0]) + 1e-14 * size):
        raise Unevaluable("an oscillating integral does not settle")
    if distant * 10**4 > near / 2:
        work.methods.add(CONDITIONAL)
    sums = list(accumulate(lobes))[8:]
    while len(sums) > 2:
        sums = [(a + b) / 2 for a, b in pairwise(sums)]
    work.methods.add("extrapolation")
    return blurred(sums[1], 20 * abs(sums[1] - sums[0]))


def _levin(terms: list[arb], start: int) -> arb:
    order = len(terms) - 1
    top, bottom, partial = arb(0), arb(0), arb(0)
    for k, value in enumerate(terms):
        partial += value
        weight = (-1) ** k * math.comb(order, k) * arb(start + k) ** (order - 2) / value
        top, bottom = top + weight * partial, bottom + weight
    return top / bottom
