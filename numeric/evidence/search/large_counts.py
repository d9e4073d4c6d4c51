"""Failures at large counts. A tail bound with too good a rate is at first ever looser, and then fails."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from flint import arb, fmpq
from sympy import exp

from derivations.terms import Probability
from numeric.evidence.integration import saddlepoint
from numeric.evidence.points.point import Point
from numeric.evidence.search.tally import Tally
from numeric.evidence.search.tightening import GOOD_AT_ANY_SCALE, nudged, tamest
from numeric.evidence.search.trials import Bench, Trial
from numeric.evidence.values.scalars import ONE
from numeric.evidence.values.work import work

_LARGE, _LARGER, _LARGEST = 200, 1000, 20_000
_MOST_STEPS = 80


def large_counts(bench: Bench, tally: Tally) -> Iterator[Trial]:
    if tally.reached_large_samples:
        return
    claim = bench.question.claim
    is_tail = any(side.has(Probability) for side in (claim.lhs, claim.rhs))
    fit = (x for x in tamest(tally) if x.methods <= GOOD_AT_ANY_SCALE or is_tail and x.sizes)
    starts = [x for x in fit if not any(cell.indices for cell in x.cells) and _largest_count(x) > 0]
    bench.smallest_simulated = math.inf  # large samples have methods of their own
    is_reached = False
    for trial in (_by_rate if is_tail else _at_once)(bench, starts[:: 1 + len(starts) // 4]):
        is_reached |= trial.comparison is not None
        if trial.fails and (trial.methods <= GOOD_AT_ANY_SCALE or saddlepoint.METHOD in trial.methods):
            yield trial
    is_exponential = is_tail and claim.relation[0] in "<>" and any(x.has(exp) for x in (claim.lhs, claim.rhs))
    if is_exponential and not is_reached and any("simulation" in each.methods for each in tally.held):
        tally.doubt = "a simulation cannot see the far tail, where an exponential bound would fail"


def _at_once(bench: Bench, starts: list[Trial]) -> Iterator[Trial]:
    stop = work.spent + bench.plan.patient // 2
    for size, start, share in product((_LARGE, _LARGER), starts, (ONE, fmpq(1, 3))):
        if work.spent < stop:
            yield _run(bench, _scaled(start, size, share))


def _by_rate(bench: Bench, starts: list[Trial]) -> Iterator[Trial]:
    """A level may have to shrink, or grow with the count. From the best try, climb on the ratio of rates."""
    stop, tried = work.spent + bench.plan.patient * 3 // 2, list[Trial]()
    for start, share in product(starts, (ONE, fmpq(1, 3), fmpq(30))):
        if work.spent < stop - bench.plan.patient * any(map(_rate_ratio, tried)):
            tried.append(_run(bench, _scaled(start, _LARGE, share)))
            yield tried[-1]
    best = max(tried, key=_rate_ratio, default=None)
    if best is None or not _rate_ratio(best):
        return
    cells = [cell for cell in best.numbers if not best.point.is_whole(cell)]
    for _ in range(_MOST_STEPS if cells else 0):
        if work.spent < stop:
            cell = best.point.rng.choice(cells)
            yield (trial := _run(bench, best.point.copy({cell: nudged(best.point, cell, cells)})))
            best = max(best, trial, key=_rate_ratio)
    for size, least in ((_LARGER, 0.5), (_LARGEST, 0.97)):
        if _rate_ratio(best) > least:
            yield _run(bench, _scaled(best, size, ONE), share=4)


def _rate_ratio(trial: Trial) -> float:
    """Of the logarithms of two small sides, less the factor in Mills' ratio. Above 1 they will cross."""
    sides = (trial.comparison.lhs, trial.comparison.rhs) if trial.comparison else ()
    if not sides or not all(type(side) in (fmpq, arb) and 0 < side < 1 for side in sides):
        return 0.0
    lower, higher = sorted(-float(arb(side).log()) for side in sides)
    return lower / max(higher - math.log(4 * math.pi * higher + 1) / 2 + 1 / higher, higher / 2, 1)


def _largest_count(trial: Trial) -> fmpq:
    return max((value for cell, value in trial.numbers.items() if trial.point.is_whole(cell)), default=0)


def _scaled(trial: Trial, size: int, share: fmpq) -> Point:
    """With the counts multiplied alike until one reaches `size`, and the other numbers by `share`."""
    point, factor = trial.point, (size / _largest_count(trial)).ceil()
    return point.copy(
        {x: value * (factor if point.is_whole(x) else share) for x, value in trial.numbers.items()}
    )


def _run(bench: Bench, point: Point, share: int = 1) -> Trial:
    point.style = replace(point.style, numbers="huge")  # so that it is not simulated
    with work.allowance(share * bench.plan.patient // 2):
        return bench.run(point, repair=False)
