"""Failures at a lone value of a whole number, which no slope leads to and random draws seldom hit."""

from __future__ import annotations

import math
from collections.abc import Iterator

import sympy as sp
from flint import fmpq

from numeric.evidence.points.drawing import Cell
from numeric.evidence.search.crossings import signed_gap
from numeric.evidence.search.tally import Tally
from numeric.evidence.search.trials import Bench, Trial
from numeric.evidence.values.work import RIGOROUS, work

_DRAWN_ANYWAY, _IN_A_ROW = 4, 32
_GRID = [*range(_IN_A_ROW), *(round(_IN_A_ROW * 1.3**k) for k in range(23))]  # up to 10,000


def along_whole_numbers(bench: Bench, tally: Tally) -> Iterator[Trial]:
    """Each small value of a whole number, larger ones ever more thinly, and each dip of the slack."""
    start = next((each for each in tally.held if each.is_typical), tally.held[0])
    cells = [cell for cell in start.numbers if start.point.is_whole(cell) and not cell.indices]
    for cell in cells[:3]:
        if start.methods <= RIGOROUS:
            yield from _Line(bench, start, cell).failures()
        elif "simulation" not in start.methods:
            yield from _at_written_numbers(bench, start, cell)
    if bench.question.claim.relation == "!=" and len(cells) > 1 and _changes_sign(tally.held):
        tally.doubt = tally.doubt or "the sides cross, and may meet at whole numbers that were not tried"


def _at_written_numbers(bench: Bench, start: Trial, cell: Cell) -> Iterator[Trial]:
    """Where each trial is costly, the likeliest exception is a value that the claim itself shows."""
    claim, stop = bench.question.claim, work.spent + bench.plan.patient // 2
    written = {int(number) for side in (claim.lhs, claim.rhs) for number in side.atoms(sp.Integer)}
    for value in map(fmpq, sorted(each for each in written if each > _DRAWN_ANYWAY)):
        if work.spent < stop and start.point.interval(cell).holds(value):
            yield bench.run(start.point.copy({cell: value}), repair=False)


def _changes_sign(held: list[Trial]) -> bool:
    gaps = [gap for gap in map(signed_gap, held) if gap is not None]
    return any(gap > 0 for gap in gaps) and any(gap < 0 for gap in gaps)


class _Line:
    """The trials that differ from `start` in one whole number."""

    def __init__(self, bench: Bench, start: Trial, cell: Cell) -> None:
        self.bench, self.point, self.cell = bench, start.point, cell
        self.trials: dict[int, Trial] = {}
        self.stop = work.spent + bench.plan.cheap

    def failures(self) -> Iterator[Trial]:
        interval = self.point.interval(self.cell)
        for value in (sign * size for size in _GRID for sign in (1, -1)):
            if interval.holds(fmpq(value)):
                self._slack(value)
        line = sorted(self.trials)
        self.stop = work.spent + self.bench.plan.cheap // 2
        for low, middle, high in zip(line, line[1:], line[2:], strict=False):
            if self._slack(middle) < self._slack(low) and self._slack(middle) <= self._slack(high):
                self._descend(low, middle, high)
        return (trial for trial in self.trials.values() if trial.fails)

    def _descend(self, low: int, middle: int, high: int) -> None:
        """Narrow a bracket whose middle is lowest, until its three values are neighbours."""
        while high - low > 2:
            probe = (low + middle) // 2 if middle - low > high - middle else (middle + high) // 2
            if self._slack(probe) < self._slack(middle):
                middle, probe = probe, middle
            low, high = (probe, high) if probe < middle else (low, probe)

    def _slack(self, value: int) -> float:
        if value not in self.trials and work.spent < self.stop:
            with work.allowance(self.bench.plan.cheap // 2):
                self.trials[value] = self.bench.run(self.point.copy({self.cell: fmpq(value)}), repair=False)
        gap = signed_gap(self.trials[value]) if value in self.trials else None
        return math.inf if gap is None else float(abs(gap))
