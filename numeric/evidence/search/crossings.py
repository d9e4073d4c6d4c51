"""Failures of `≠`, which lie where the gap between the sides changes its sign."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from flint import arb, fmpq

from numeric.evidence.points.drawing import Cell
from numeric.evidence.points.point import Point
from numeric.evidence.search.trials import Bench, Trial
from numeric.evidence.values.matrices import entries_of, shaped_like
from numeric.evidence.values.scalars import ONE, ZERO, simple_fraction
from numeric.evidence.values.work import work

_STEPS = [fmpq(k, 7) for k in (-700, -70, -22, -9, -3, 0, 3, 9, 22, 70, 700)]
_HALVINGS = 70


def crossings(bench: Bench, held: list[Trial]) -> Iterator[Trial]:
    if bench.question.claim.relation != "!=":
        return
    stop = work.spent + bench.plan.patient
    for start in [each for each in held if each.point.style.is_ordinary and signed_gap(each) is not None][:4]:
        point = start.point
        cells = [x for x in start.cells if type(point.cells.get(x)) is fmpq and x.part != ("state",)]
        for cell in cells[:8]:
            line = [
                (value, signed_gap(_at(bench, point, cell, value))) for value in _spread(point, cell, stop)
            ]
            for (low, before), (high, after) in pairwise((x, gap) for x, gap in line if gap is not None):
                if before * after < 0 and (
                    root := _root(
                        partial(_at, bench, point, cell),
                        (low, high),
                        before,
                        point.is_whole(cell),
                        stop + bench.plan.patient,
                    )
                ):
                    yield root


def _spread(point: Point, cell: Cell, stop: int) -> Iterator[fmpq]:
    interval, value = point.interval(cell), point.cells[cell]
    values = {value + step for step in _STEPS}
    values |= {end + (value - end) / 50 for end in interval[:2] if type(end) is fmpq}
    if point.is_whole(cell):
        values = {fmpq(each.round()) for each in values}
    return (each for each in sorted(values) if interval.holds(each) and work.spent < stop)


def _at(bench: Bench, point: Point, cell: Cell, value: fmpq) -> Trial:
    return bench.run(point.copy({cell: value}), repair=False)


def signed_gap(trial: Trial) -> arb | None:
    found = trial.comparison
    is_plain = (
        found and {type(found.lhs), type(found.rhs)} <= {fmpq, arb} and "simulation" not in trial.methods
    )
    return arb(found.lhs - found.rhs) if found and is_plain else None


def root_between(bench: Bench, start: Trial, end: Trial) -> Trial | None:
    """A failure on the line between two points, if the gap has one sign at each."""
    before, after = signed_gap(start), signed_gap(end)
    if before is None or after is None or not before * after < 0:
        return None
    moved = [
        x for x in start.cells if x in end.point.cells and end.point.cells[x] is not start.point.cells.get(x)
    ]

    def at(share: fmpq) -> Trial:
        changes = {}
        for cell in moved:
            pairs = zip(entries_of(start.point.cells[cell]), entries_of(end.point.cells[cell]), strict=True)
            changes[cell] = shaped_like(end.point.cells[cell], [a + share * (b - a) for a, b in pairs])
        return bench.run(start.point.copy(changes), repair=False)

    return _root(at, (ZERO, ONE), before, False, work.spent + bench.plan.patient)


def _root(
    at: Callable[[fmpq], Trial], ends: tuple[fmpq, fmpq], first: arb, is_whole: bool, stop: int
) -> Trial | None:
    """By bisection. At a jump or a pole the gap does not shrink with the bracket."""
    (low, high), sizes = ends, []
    for _ in range(_HALVINGS):
        middle = fmpq(((low + high) / 2).floor()) if is_whole else (low + high) / 2
        if middle == low or work.spent > stop:
            return None
        trial = at(middle)
        if trial.fails or (gap := signed_gap(trial)) is None:
            return trial if trial.fails else None
        low, high = (middle, high) if gap * first > 0 else (low, middle)
        sizes.append(abs(gap).abs_upper())
        if trial.ties:
            break
    if (exact := at(simple_fraction(middle, 10**6))).fails:
        return exact
    assert trial.comparison
    if not trial.ties and not max(sizes[-8:]) < 1e-9 * max(sizes[:8]):
        return None
    trial.crosses, trial.comparison.note = True, "the sides cross there"
    return trial
