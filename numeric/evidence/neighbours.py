"""Points made from one that has been tried: simpler ones, and ones more likely to fail."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, pairwise
from random import Random

from flint import fmpq
from sympy import Abs, KroneckerDelta, Max, Min, Piecewise, sign

from numeric.evidence import graph as g
from numeric.evidence.graph import Node, Value
from numeric.evidence.matrices import Matrix, entries_of, shaped_like
from numeric.evidence.points import Point
from numeric.evidence.roots import solutions, switches
from numeric.evidence.scalars import rational
from numeric.evidence.scope import Cell, Scope
from numeric.evidence.trials import Bench, Trial
from numeric.evidence.work import NoValue, OutOfWork, ShapeClash, work

_CORNERS = (Piecewise, Abs, Max, Min, sign, KroneckerDelta)


def simplified(bench: Bench, trial: Trial) -> Trial:
    """Greedily put small whole numbers in place of the others, while the claim still fails."""
    if "simulation" in trial.methods:
        return trial
    start = work.spent
    with suppress(OutOfWork), work.allowance(bench.plan.cheap):
        for cell in sorted(trial.cells, key=lambda cell: not bench.setting.traits[cell.name].size):
            for value in _simpler(trial.point, cell):
                if work.spent > start + bench.plan.cheap:
                    return trial
                other = bench.run(trial.point.copy({cell: value}), bench.setting.traits[cell.name].size)
                if other.fails and "simulation" not in other.methods:
                    trial = other
                    break
    return trial


def across_corners(bench: Bench, held: list[Trial]) -> Iterator[Trial]:
    """Failures at or between the places where a case changes, as one variable moves and the rest stay."""
    if not held or not any(isinstance(node, _CORNERS) for node in bench.setting.nodes):
        return
    point, stop = held[0].point, work.spent + bench.plan.cheap
    for cell in held[0].cells:
        if cell.part or type(point.cells.get(cell)) is not fmpq or bench.setting.traits[cell.name].size:
            continue
        roots: list[fmpq] = []
        work.start_afresh()
        with suppress(NoValue, ShapeClash, OutOfWork), work.allowance(stop - work.spent):
            x, claim = g.variable(), bench.question.claim
            sides = map(Scope(point.copy({cell: x})).value, (claim.lhs, claim.rhs))
            found = [s for side in sides for each in entries_of(side) for s in switches(each, x.mask)]
            roots = sorted({rational(r) for s in found for r in solutions(s, x) or () if type(r) is not Node})
        for value in [
            *((a + b) / 2 for a, b in pairwise(roots)),
            *roots,
            *(r + d for r in roots for d in (-1, 1)),
        ]:
            if work.spent < stop and point.interval(cell).holds(value) and value.height_bits() < 64:
                trial = bench.run(point.copy({cell: value}), repair=False)
                if trial.fails:
                    yield trial


def downhill(bench: Bench, held: list[Trial]) -> Iterator[Trial]:
    """Failures of an inequality, sought by walking downhill from the points where it barely holds."""

    def margin(trial: Trial) -> float:
        return trial.comparison.margin if trial.comparison else math.inf

    starts = sorted((each for each in held if 1e-9 < margin(each) < math.inf), key=margin)[:3]
    for best in starts:
        stop, rng = work.spent + bench.plan.cheap // 2, best.point.rng
        cells = [cell for cell in best.cells if cell in best.point.cells and not best.point.is_whole(cell)]
        cells = [cell for cell in cells if cell.part != ("state",)]
        for _ in range(150 if cells else 0):
            if work.spent > stop or work.late:
                break
            changes = {}
            for cell in rng.sample(cells, rng.choice((1, 1, len(cells)))):
                value, spread = best.point.cells[cell], rng.choice((8, 32, 128))
                factor = fmpq(128 + rng.randint(-spread + 1, 2 * spread), 128) * rng.choice((1,) * 9 + (-1,))
                changes[cell] = _jiggled(value, factor, rng)
            trial = bench.run(best.point.copy(changes))
            if trial.fails:
                yield trial
                break
            best = min(best, trial, key=margin)


def _jiggled(value: Value, factor: fmpq, rng: Random) -> Value:
    """Times `factor`: all of it, or one row and column, which keeps a matrix definite."""
    if type(value) is not Matrix or rng.random() < 0.3:
        return shaped_like(value, [x * factor for x in entries_of(value)])
    k, both = rng.randrange(value.rows), value.rows == value.columns
    return Matrix.of(*value.shape, lambda i, j: value[i, j] * factor ** ((i == k) + (both and j == k)))


def where_equal(bench: Bench, held: list[Trial]) -> Iterator[Trial]:
    """Failures of a strict relation, which are apt to lie where numbers are 0, 1 or all the same."""
    if not held or bench.question.claim.relation not in ("<", ">", "!="):
        return
    point, stop = held[0].point, work.spent + bench.plan.cheap
    cells = [c for c in held[0].cells if type(point.cells.get(c)) is fmpq and not c.part]
    cells = [cell for cell in cells if not bench.setting.traits[cell.name].size]
    for group in [cells, *combinations(cells, 1), *combinations(cells, 2)]:
        for value in map(fmpq, (0, 1, 2, -1)):
            if work.spent < stop and all(point.interval(cell).holds(value) for cell in group):
                trial = bench.run(point.copy(dict.fromkeys(group, value)))
                if trial.fails:
                    yield trial


def _simpler(point: Point, cell: Cell) -> list[object]:
    value = point.cells.get(cell)
    if value is None or cell.part:
        return []
    if type(value) is Matrix:
        rounded = value.map(lambda x: g.apply("floor", x + fmpq(1, 2)))
        small = Matrix.of(*value.shape, lambda i, j: fmpq(2 if i == j else int(i < j or i == j + 1)))
        options = [Matrix.of(*value.shape, lambda i, j: fmpq(i == j)), small, rounded]
        return [each for each in options if not any(map(g.failed, each.entries))]
    order = (
        (2, 3, 4, 5, 6)
        if point.setting.traits[cell.name].size
        else (1, 0, 2, -1, fmpq(1, 2), 3, -2, fmpq(1, 4))
    )
    if point.setting.traits[cell.name].size:
        return [fmpq(size) for size in order if size < value]
    options = [fmpq(x) for x in order]
    interval = point.interval(cell)
    return [x for x in options[: options.index(value) if value in options else None] if interval.holds(x)]
