"""Failures of a tail bound whose rate is too good, which may first show in a sample of millions.

A few draws are written out, and the saddlepoint formula takes them to stand for the whole sample. That is
right if the event asks the same of the sample's mean at every size, which is checked by writing out more.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from flint import arb, fmpq

from derivations.terms import Probability
from numeric.evidence.points.drawing import Cell
from numeric.evidence.points.point import Point
from numeric.evidence.search.tally import Tally
from numeric.evidence.search.tightening import nudged, tamest
from numeric.evidence.search.trials import Bench, Trial
from numeric.evidence.values.scalars import ONE
from numeric.evidence.values.work import work

_HUGE = fmpq(10**7)
_WRITTEN_OUT = 4, 5
_MOST_STEPS = 60


def large_deviations(bench: Bench, tally: Tally) -> Iterator[Trial]:
    """Climb on the ratio of the bound's rate to the tail's. Above 1, the bound fails in large samples."""
    claim = bench.question.claim
    starts = [x for x in tamest(tally) if len(x.sizes) == 1 and not any(cell.indices for cell in x.cells)]
    if not starts or sum(isinstance(side, Probability) for side in (claim.lhs, claim.rhs)) != 1:
        return
    size = next(cell for cell in starts[0].numbers if cell.name.name in starts[0].sizes)
    cells = [cell for cell in starts[0].numbers if not starts[0].point.is_whole(cell)]
    stop, best = work.spent + 2 * bench.plan.patient, None
    for start, share in product(starts[:: 1 + len(starts) // 3], (fmpq(1, 8), ONE)):
        if work.spent < stop - bench.plan.patient * bool(best):
            changes = {cell: start.numbers[cell] * share for cell in cells if cell in start.numbers}
            trial = _run(bench, start.point.copy(changes | {size: _HUGE}), size)
            if _rate_ratio(trial) and not best and not _scales(bench, trial, size):
                return
            best = trial if _rate_ratio(trial) > (_rate_ratio(best) if best else 0) else best
    for _ in range(_MOST_STEPS if cells else 0):
        if not best or best.fails or work.spent > stop:
            break
        cell = best.point.rng.choice(cells)
        best = max(
            best, _run(bench, best.point.copy({cell: nudged(best.point, cell, cells)}), size), key=_rate_ratio
        )
    tally.reached_large_samples = best is not None
    if best and best.fails and _scales(bench, best, size):
        smaller = (_run(bench, best.point.copy({size: fmpq(10**k)}), size) for k in range(2, 7))
        yield next((each for each in smaller if each.fails), best)


def _run(bench: Bench, point: Point, size: Cell, count: int = _WRITTEN_OUT[0]) -> Trial:
    point.style = replace(point.style, numbers="huge", written_out=(size.name, count))
    with work.allowance(bench.plan.patient // 2):
        return bench.run(point, repair=False)


def _scales(bench: Bench, trial: Trial, size: Cell) -> bool:
    first, second = trial.comparison, _run(bench, trial.point.copy(), size, _WRITTEN_OUT[1]).comparison
    return bool(
        first
        and second
        and all(arb(a).overlaps(arb(b)) for a, b in ((first.lhs, second.lhs), (first.rhs, second.rhs)))
    )


def _rate_ratio(trial: Trial) -> float:
    """Of the logarithms of the larger side and the smaller, as the claim has them."""
    sides = (trial.comparison.lhs, trial.comparison.rhs) if trial.comparison else ()
    if not sides or not all(type(side) in (fmpq, arb) and 0 < 2 * side < 1 for side in sides):
        return 0.0
    lower, higher = sorted(-float(arb(side).log()) for side in sides)
    return higher / lower if trial.fails else lower / higher
