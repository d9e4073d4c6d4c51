"""Points made from one that has been tried: simpler ones, and ones more likely to fail."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice, pairwise, zip_longest
from random import Random

from flint import fmpq
from sympy import Abs, KroneckerDelta, Max, Min, Piecewise, sign

from numeric.evidence import graph as g
from numeric.evidence.graph import Node, Value
from numeric.evidence.matrices import Matrix, entries_of, shaped_like
from numeric.evidence.points import Point
from numeric.evidence.roots import solutions, switches
from numeric.evidence.scalars import ZERO, rational, rounded
from numeric.evidence.scope import MAX_LENGTH, Cell, Scope
from numeric.evidence.trials import Bench, Trial
from numeric.evidence.work import NoValue, OutOfWork, ShapeClash, work

_CORNERS = (Piecewise, Abs, Max, Min, sign, KroneckerDelta)


def simplified(bench: Bench, trial: Trial) -> Trial:
    """Put small whole numbers in place of the others, many at a time, while the claim still fails."""
    if "simulation" in trial.methods:
        return trial
    stop, traits = work.spent + bench.plan.cheap // 2, bench.setting.traits

    def simplify(cells: list[Cell]) -> None:
        nonlocal trial
        options = {cell: found for cell in cells if (found := _simpler(trial.point, cell))}
        cells = list(options)
        for values in islice(zip(*options.values(), strict=False), 1 if len(cells) > 1 else None):
            if work.spent > stop:
                return
            other = bench.run(
                trial.point.copy(dict(zip(cells, values, strict=True))), traits[cells[0].name].size
            )
            if other.fails and "simulation" not in other.methods:
                trial = other
                return
        if len(cells) > 1:
            simplify(cells[: len(cells) // 2])
            simplify(cells[len(cells) // 2 :])

    with work.allowance(bench.plan.cheap):
        for are_sizes in (True, False):
            simplify([cell for cell in trial.cells if traits[cell.name].size == are_sizes])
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
    """Failures of an inequality, sought by walking downhill on its slack from several points.

    The tightest points are often tight in a degenerate limit, so the largest sizes get their walks too.
    """
    loose = [each for each in held if 1e-9 < _slack(each) < math.inf and "simulation" not in each.methods]
    ordinary = [each for each in loose if each.point.style.numbers in ("tame", "round")]
    largest = sorted(ordinary, key=lambda each: (-min(max(each.point.style.sizes), 25), _slack(each)))
    turns = zip_longest(sorted(ordinary, key=_slack)[:3], largest[:6:2], sorted(loose, key=_slack)[:2])
    for start in dict.fromkeys(each for turn in turns for each in turn if each):
        yield from _walk(bench, start)


def outwards(bench: Bench, held: list[Trial]) -> Iterator[Trial]:
    """Failures of an inequality at ever larger sizes, for as long as growing one of them tightens it."""
    ordinary = [
        each for each in held if 1e-9 < _slack(each) < math.inf and each.point.style.numbers == "tame"
    ]
    if not ordinary:
        return
    start, stop = min(ordinary, key=_slack), work.spent + bench.plan.patient
    for cell in (cell for cell in start.cells if cell.name.name in start.sizes and not cell.indices):
        best, cost = start, 0
        while (size := 3 * best.point.cells[cell]) < MAX_LENGTH and work.spent + 4 * cost < stop:
            before, trial = work.spent, bench.run(best.point.copy({cell: size}))
            if trial.fails:
                yield trial
            if trial.fails or not _slack(trial) < _slack(best):
                break
            best, cost = trial, work.spent - before


def _slack(trial: Trial) -> float:
    return trial.comparison.margin if trial.comparison else math.inf


def _walk(bench: Bench, best: Trial) -> Iterator[Trial]:
    stop, rng = work.spent + bench.plan.cheap * 2, best.point.rng
    for _ in range(bench.plan.most_points * 2):
        cells = [cell for cell in best.cells if cell in best.point.cells and cell.part != ("state",)]
        if bench.setting.sampled_facts:  # a function tuned to pass at the samples might fail between them
            cells = [cell for cell in cells if cell.name not in bench.setting.calls]
        if not cells or work.spent > stop or work.late or _slack(best) < 1e-9:
            return
        chosen = rng.sample(cells, min(rng.choice((1, 1, 2, len(cells))), len(cells)))
        moved = best.point.copy({cell: _moved(best.point, cell, cells) for cell in chosen})
        with work.allowance(bench.plan.cheap * 2):
            trial = bench.run(moved)
        if trial.fails:
            yield trial
            return
        best = min(trial, best, key=_slack)  # a tie moves on, so as to cross a plateau


def _moved(point: Point, cell: Cell, others: list[Cell]) -> Value:
    rng, value, interval = point.rng, point.cells[cell], point.interval(cell)
    if type(value) is fmpq and point.is_whole(cell):
        options = [value + 1, value - 1, value * 2, fmpq((value * 3 / 2).ceil()), fmpq((value / 2).floor())]
        return rng.choice([x for x in options if interval.holds(x) and abs(x) <= 400] or [value])
    spread = rng.choice((8, 32, 64, 128))
    factor = fmpq(128 + rng.randint(1, 2 * spread), 128) ** rng.choice((1, -1))
    if type(value) is not fmpq:
        return _jiggled(value, factor * rng.choice((1,) * 9 + (-1,)), rng)
    draw = rng.random()
    if draw < 0.2:
        return point.scalar(cell, interval, rng.choice(("tame", "wide")))
    anchors = [ZERO, *(end for end in interval[:2] if type(end) is fmpq)]
    if draw < 0.35:  # towards or away from another variable
        anchors = [x for each in others if each != cell and type(x := point.cells[each]) is fmpq] or anchors
    anchor = rng.choice(anchors)
    moved = anchor + rounded((value - anchor) * factor * (-1 if draw > 0.93 else 1))
    return moved if interval.holds(moved) else value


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

    def numbers(trial: Trial) -> list[Cell]:
        cells = (c for c in trial.cells if type(trial.point.cells.get(c)) is fmpq and not c.part)
        return [cell for cell in cells if not bench.setting.traits[cell.name].size]

    first, stop = numbers(held[0]), work.spent + 2 * bench.plan.cheap
    moves = [(held[0].point, group) for group in (first, *combinations(first, 1), *combinations(first, 2))]
    # The sides may meet only at some sizes or counts, so the real numbers of other points are levelled too.
    moves[1:1] = [(x.point, [cell for cell in numbers(x) if not x.point.is_whole(cell)]) for x in held[:6]]
    for point, group in moves:
        for value in map(fmpq, (0, 1, 2, -1)):
            if work.spent < stop and all(point.interval(cell).holds(value) for cell in group):
                trial = bench.run(point.copy(dict.fromkeys(group, value)))
                if trial.fails:
                    yield trial


def at_extremes(bench: Bench, held: list[Trial]) -> Iterator[Trial]:
    """Failures at a size that is stated to be allowed 0, or, if strict, with no dependence or all of it."""
    if not held:
        return
    point, cells = held[0].point, held[0].cells
    sizes = (cell for cell in cells if not cell.part and bench.setting.traits[cell.name].size)
    changes: list[dict[Cell, Value | Matrix]] = [
        {cell: ZERO} for cell in sizes if (span := point.interval(cell)).lower == 0 and span.holds(ZERO)
    ]
    weights = [cell for cell in cells if cell.part[:1] == ("weight",)]
    if weights and bench.question.claim.relation in ("<", ">", "!="):
        changes.append(dict.fromkeys(weights, fmpq(1)))
        changes.append({cell: fmpq(len(cell.part) < 3 or cell.part[-1] == cell.part[-2]) for cell in weights})
    trials = (bench.run(point.copy(each)) for each in changes if not work.late)
    yield from (trial for trial in trials if trial.fails)


def _simpler(point: Point, cell: Cell) -> list[object]:
    value = point.cells.get(cell)
    if value is None or cell.part:
        return []
    if type(value) is Matrix:
        nearest = value.map(lambda x: g.apply("floor", x + fmpq(1, 2)))
        small = Matrix.of(*value.shape, lambda i, j: fmpq(2 if i == j else int(i < j or i == j + 1)))
        options = [Matrix.of(*value.shape, lambda i, j: fmpq(i == j)), small, nearest]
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
