"""Points that random draws would seldom reach: singular matrices, long sums, variables with many values."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from flint import fmpq

from derivations import terms as t
from numeric.evidence.points.drawing import Style
from numeric.evidence.points.point import Point
from numeric.evidence.search.tally import Tally
from numeric.evidence.search.trials import Bench, Trial, Unsatisfied
from numeric.evidence.values.matrices import Matrix
from numeric.evidence.values.scalars import ZERO
from numeric.evidence.values.work import Undefined, work

_ENOUGH_TERMS = 3
_MANY_VALUES = 40


def singular_matrices(bench: Bench, tally: Tally) -> Iterator[Trial]:
    """Each matrix that need not be definite, with a row and a column of zeros, and then as zero."""
    start = next((each for each in tally.held if each.is_typical), tally.held[0])
    point, stop = start.point, work.spent + bench.plan.cheap + 4 * start.cost
    cells = [x for x in start.cells if type(point.cells.get(x)) is Matrix and not x.part]
    for cell in (each for each in cells if not bench.setting.traits[each.name].definite):
        value = point.cells[cell]
        for changed in (_without_first(value), value.map(lambda _: ZERO)):
            if work.spent < stop and point.interval(cell).holds(ZERO):
                yield bench.run(point.copy({cell: changed}), repair=False)


def _without_first(matrix: Matrix) -> Matrix:
    is_wide, is_tall = matrix.columns > 1, matrix.rows > 1
    return Matrix.of(*matrix.shape, lambda i, j: ZERO if is_tall > i or is_wide > j else matrix[i, j])


def longer_sums(bench: Bench, tally: Tally) -> Iterator[Trial]:
    """Larger sizes, until each sum has had a few terms. Over one term or none, most slips do not show."""
    longest: dict[t.OverIndex, int] = {}
    for trial in tally.held:
        longest |= {term: max(count, longest.get(term, 0)) for term, count in trial.lengths.items()}
    start = max(tally.held, key=lambda each: (each.is_typical, -each.cost))
    sizes = [cell for cell in start.numbers if cell.name.name in start.sizes]
    stop = work.spent + bench.plan.patient
    for term in (each for each, count in longest.items() if count < _ENOUGH_TERMS):
        cells = [cell for cell in sizes if cell.name in bench.setting.mentions(term.upper)]
        for size in map(fmpq, (5, 9, 17, 40, 130, 1100) if cells else ()):
            if longest[term] >= _ENOUGH_TERMS or work.spent > stop:
                break
            if all(start.point.interval(cell).holds(size) for cell in cells):
                yield (trial := bench.run(start.point.copy(dict.fromkeys(cells, size))))
                if trial.comparison:
                    longest[term] = max(longest[term], trial.lengths.get(term, 0))
                elif not isinstance(trial.problem, Undefined | Unsatisfied):
                    if longest[term] < 2:
                        tally.doubt = "it could be tried only at sizes where a sum has one term or none"
                    break


def many_values(bench: Bench, tally: Tally) -> Iterator[Trial]:
    """A bound on a mass or an entropy may hold for every variable with only a few values."""
    setting = bench.setting
    if bench.question.claim.relation == "=" or not (setting.has_masses or setting.has_entropies):
        return
    stop = work.spent + bench.plan.patient // 2
    names = sorted(setting.arbitrary - setting.events - setting.continuous, key=str)
    for name in names[:3]:
        for seed in (1, 4):  # strongly dependent, and independent
            if work.spent < stop:
                style = replace(Style((2,), sign=1), many=(name, _MANY_VALUES))
                yield bench.run(Point(setting, style, seed))
