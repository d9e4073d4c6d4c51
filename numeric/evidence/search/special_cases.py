"""Points that random draws would seldom reach: singular matrices, long sums, variables with many values."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product
from typing import Any

from flint import fmpq
from sympy import Eq

from derivations import terms as t
from numeric.evidence.points.drawing import Cell, Style
from numeric.evidence.points.point import Point
from numeric.evidence.points.setting import core_of
from numeric.evidence.search.satisfying import settle
from numeric.evidence.search.tally import Tally
from numeric.evidence.search.trials import Bench, Trial, Unsatisfied
from numeric.evidence.values.matrices import Matrix
from numeric.evidence.values.scalars import ZERO
from numeric.evidence.values.work import NoValue, OutOfWork, ShapeClash, Undefined, work

_ENOUGH_TERMS = 3
_MANY_VALUES = 40


def singular_matrices(bench: Bench, tally: Tally) -> Iterator[Trial]:
    """Each matrix in each degenerate form, and then two at a time: a rank may drop only for a pair."""
    typical = [each for each in tally.held if each.is_typical] or tally.held[:1]
    yield from _degenerated(bench, typical[0], most=2)
    # A nilpotent matrix shows one more power for each of its rows.
    affordable = (each for each in typical if each.cost < bench.plan.cheap // 4)
    largest = max(affordable, key=lambda each: sorted(each.sizes.values()), default=typical[0])
    if largest is not typical[0]:
        yield from _degenerated(bench, largest, most=1)


def _degenerated(bench: Bench, start: Trial, most: int) -> Iterator[Trial]:
    point, stop = start.point, work.spent + most * bench.plan.cheap + 8 * start.cost
    cells = [x for x in start.cells if type(point.cells.get(x)) is Matrix and not x.part]
    sizes = [cell for cell in start.cells if bench.setting.traits[cell.name].size]
    forms = {cell: _degenerate(point, cell) for cell in cells}
    has_equations = any(isinstance(core_of(fact), Eq) for fact in bench.setting.facts)
    for group in (each for count in range(1, most + 1) for each in combinations(cells, count)):
        for values in product(*(forms[cell] for cell in group)):
            if work.spent > stop:
                return
            changed = point.copy(dict(zip(group, values, strict=True)))
            if has_equations and len(group) == 1:  # what depends on the matrix has to follow it
                with suppress(NoValue, ShapeClash, OutOfWork), work.allowance(bench.plan.cheap // 4):
                    settle(changed, frozen=[*group, *sizes])
            yield bench.run(changed, repair=False)


def _degenerate(point: Point, cell: Cell) -> list[Matrix]:
    """Special matrices of the cell's shape, as far as its traits and its range allow them."""
    value, traits, interval = point.cells[cell], point.setting.traits[cell.name], point.interval(cell)
    rows, columns = value.shape
    is_wide, is_tall = columns > 1, rows > 1
    patterns: list[Callable[[int, int], Any]] = [
        lambda i, j: ZERO if is_tall > i or is_wide > j else value[i, j],  # without the first row and column
        lambda i, j: ZERO,
        lambda i, j: fmpq(j == i + 1),  # nilpotent: the rank falls with each power
        lambda i, j: fmpq(i == 0),  # an oblique projection: its rows and columns span different spaces
        lambda i, j: fmpq(i == j == 0),
        lambda i, j: fmpq(j == (i + 1) % columns),  # a cycle: its powers never settle
    ]
    found = [Matrix.of(rows, columns, each) for each in patterns if not traits.definite]
    found.append(Matrix.of(rows, columns, lambda i, j: fmpq(i == j)))
    allowed = (each for each in found if not traits.symmetric or each.is_symmetric())
    return [each for each in allowed if all(map(interval.holds, each.entries))]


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
