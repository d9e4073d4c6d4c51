"""Failures of an inequality, sought by making it ever tighter."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, zip_longest
from random import Random

from flint import arb, fmpq

from numeric.evidence import graph as g
from numeric.evidence.derivatives import gradients
from numeric.evidence.givens import holds
from numeric.evidence.graph import Value
from numeric.evidence.matrices import Matrix, as_scalar, entries_of, shaped_like
from numeric.evidence.points import Interval, Point
from numeric.evidence.scalars import ZERO, blurred, rational, rounded, simple_fraction
from numeric.evidence.scope import MAX_LENGTH, Cell, Scope
from numeric.evidence.tally import Tally
from numeric.evidence.tape import Tape
from numeric.evidence.trials import Bench, Trial
from numeric.evidence.work import RIGOROUS, NoValue, OutOfWork, ShapeClash, work

_FAR = [fmpq(10) ** 2**k for k in range(9)]
_GOOD_AT_ANY_SCALE = RIGOROUS | {"special functions", "Gregory's formula"}


def downhill(bench: Bench, tally: Tally) -> Iterator[Trial]:
    """Failures of an inequality, sought by walking downhill on its slack from several points.

    The tightest points are often tight in a degenerate limit, so the largest sizes get their walks too.
    """
    loose = [
        each for each in tally.held if 1e-9 < _slack(each) < math.inf and "simulation" not in each.methods
    ]
    ordinary = [each for each in loose if each.point.style.is_ordinary]
    largest = sorted(ordinary, key=lambda each: (-min(max(each.point.style.sizes), 25), _slack(each)))
    turns = zip_longest(sorted(ordinary, key=_slack)[:3], largest[:6:2], sorted(loose, key=_slack)[:2])
    for start in dict.fromkeys(each for turn in turns for each in turn if each):
        yield from _walk(bench, start)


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
    """Times `factor`, or with one row scaled or added to another. A definite matrix stays so."""
    if type(value) is not Matrix or rng.random() < 0.2:
        return shaped_like(value, [x * factor for x in entries_of(value)])
    place, step = (rng.randrange(value.rows), rng.randrange(value.rows)), factor - 1
    if value.rows != value.columns:
        source = place[rng.random() < 0.3]
        return Matrix.of(*value.shape, lambda i, j: value[i, j] + step * value[source, j] * (i == place[0]))
    move = Matrix.of(*value.shape, lambda i, j: (i == j) + step * ((i, j) == place))
    return move @ value @ move.transposed() if value.is_symmetric() else move @ value


def _ordinary(tally: Tally) -> list[Trial]:
    """Those with tame numbers and small sizes, tightest first."""
    loose = (each for each in tally.held if 1e-9 < _slack(each) < math.inf)
    tame = (each for each in loose if each.point.style.numbers == "tame")
    return sorted((each for each in tame if max(each.sizes.values(), default=0) < 8), key=_slack)


def outwards(bench: Bench, tally: Tally) -> Iterator[Trial]:
    """Failures far out or close to the end of a range, while moving one number there tightens it."""
    stop = work.spent + bench.plan.patient
    for start in _ordinary(tally)[:1]:
        cells = [cell for cell in start.cells if not cell.part and type(start.point.cells.get(cell)) is fmpq]
        for cell in sorted(cells, key=lambda cell: bool(cell.indices))[:6]:
            if start.point.is_whole(cell):
                yield from _ever_larger(bench, tally, start, cell, stop)
            elif start.methods <= _GOOD_AT_ANY_SCALE:
                lower, upper = start.point.interval(cell)[:2]
                ways = [(upper, -1), (lower, 1)] + [(ZERO, 1), (ZERO, -1)] * (lower is upper is None)
                for end, side in ways:
                    places = (-side * far if end is None else end + side / far for far in _FAR)
                    yield from (each for each in _followed(bench, start, cell, places, stop) if each.fails)


def _followed(bench: Bench, best: Trial, cell: Cell, values: Iterable[Value], stop: int) -> Iterator[Trial]:
    """The trials at these values, up to the first that is no tighter than the one before."""
    slack, cost = math.inf, 0
    for value in values:
        if work.spent + 4 * cost > stop or not best.point.interval(cell).holds(value):
            return
        before, point = work.spent, best.point.copy({cell: value})
        is_far = not point.is_whole(cell) or value > MAX_LENGTH
        if is_far:
            point.style = replace(point.style, numbers="huge")
        trial = bench.run(point)
        if not trial.comparison or is_far and not trial.methods <= _GOOD_AT_ANY_SCALE:
            return
        yield trial
        if trial.fails or not _slack(trial) < slack:
            return
        best, slack, cost = trial, _slack(trial), work.spent - before


def _ever_larger(bench: Bench, tally: Tally, start: Trial, cell: Cell, stop: int) -> Iterator[Trial]:
    """A count is tripled, and then squared if sums of that length need not be written out."""
    tripled = [size for k in range(1, 10) if 0 < (size := start.point.cells[cell] * 3**k) < MAX_LENGTH]
    path = [start]

    def follow(sizes: list[fmpq]) -> list[Trial]:
        return list(_followed(bench, path[-1], cell, sizes, stop))

    path += follow(tripled[:3])
    has_data = len(path[-1].cells) > len(start.cells)
    if len(path) == 4 and not path[-1].fails:
        far = [] if has_data else follow([fmpq(10**5), *_FAR[3:]])
        path += far or follow(tripled[3:])
        if far and not far[-1].fails:
            return
    if path[-1].fails:
        yield path[-1]
    elif has_data and not start.point.style.level:  # random data would hide a trend
        level = start.point.copy()
        level.cells = {each: x for each, x in level.cells.items() if not each.indices}
        level.style = replace(level.style, level=True)
        if (trial := bench.run(level)).comparison and not trial.methods & {"made-up laws", "simulation"}:
            yield from _ever_larger(bench, tally, trial, cell, stop + bench.plan.patient // 2)
    elif _is_bound_to_cross(path):
        size = path[-1].point.cells[cell]
        tally.doubt = f"the sides are still closing at {cell.name.name} = {size}, and look set to cross"


def _is_bound_to_cross(path: list[Trial]) -> bool:
    """By Aitken's estimates of where the gap tends, from its last values."""
    sides = [(each.comparison.lhs, each.comparison.rhs) for each in path[-4:] if each.comparison]
    if len(sides) < 4 or not all(type(side) in (fmpq, arb) for pair in sides for side in pair):
        return False
    gaps = [abs(arb(lhs - rhs)) for lhs, rhs in sides]
    falls = [a - b for a, b in pairwise(gaps)]
    if not all(fall > 0 for fall in falls):
        return False
    if not falls[2] < falls[1]:
        return True
    early, late = (gaps[k + 1] - falls[k] ** 2 / (falls[k - 1] - falls[k]) for k in (1, 2))
    return bool(late < -gaps[3] / 1000 and late < 0.7 * early)


def to_zero(bench: Bench, tally: Tally) -> Iterator[Trial]:
    """Failures on a thin set. Twice Newton's step lands on a double root of the gap, or past a simple one."""
    starts = [each for each in _ordinary(tally) if each.methods <= RIGOROUS and len(each.cells) < 40]
    for start in starts[:3]:
        found = None
        with suppress(NoValue, ShapeClash, OutOfWork), work.allowance(bench.plan.cheap):
            work.start_afresh()
            found = _where_gap_closes(bench, start)
        if found is None:
            continue
        snapped = bench.run(_mapped(start.point, found, lambda x: simple_fraction(x, 1000)), repair=False)
        near = bench.run(_mapped(start.point, found, rational), repair=False)
        yield from (trial for trial in (snapped, near) if trial.fails)
        if "=" not in bench.question.claim.relation and snapped.comparison and near.comparison:
            around = _mapped(start.point, found, lambda x: blurred(x, 1e-3))
            with suppress(NoValue, ShapeClash):
                if holds(around):  # so they do not meet just where a given forbids it
                    tally.doubt = "the relation is strict, but at some points the sides cannot be told apart"


def _mapped(point: Point, values: dict[Cell, Value], change: Callable[[Value], Value]) -> Point:
    return point.copy({cell: shaped_like(x, list(map(change, entries_of(x)))) for cell, x in values.items()})


def _where_gap_closes(bench: Bench, start: Trial) -> dict[Cell, Value] | None:
    point = start.point
    traced, origin = point.traced(start.cells)
    claim, scope = bench.question.claim, Scope(point.copy(traced))
    gap = g.sub(*(as_scalar(scope.value(side)) for side in (claim.lhs, claim.rhs)))
    if not g.mask_of(gap) or any(node.op == "call" for node in g.walk([gap])):
        return None
    unknowns = list(origin)
    ranges: list[Interval] = [point.interval(origin[x][0]) for x in unknowns]
    tape = Tape([gap, *gradients([gap], unknowns)[0]], unknowns)
    place, sign = [origin[x][1] for x in unknowns], 1 if ">" in claim.relation else -1
    for _ in range(80):
        work.spend(tape.steps + 4 * len(place))
        value, *slopes = tape.run(*place)
        if not value.is_finite():
            return None
        if not sign * value > 0:
            break
        rate = 2 * value / sum((slope * slope for slope in slopes), arb(0))
        if not rate.is_finite():
            return None
        steps = [(rate * slope).mid() for slope in slopes]
        if all(abs(step) < 1e-12 for step in steps):
            break
        place = [_inside(x, step, span) for x, step, span in zip(place, steps, ranges, strict=True)]
    else:
        return None
    found = dict(zip(unknowns, place, strict=True))
    if any(abs(x) > 1e6 for x in place):
        return None
    return {cell: shaped_like(each, [found[x] for x in entries_of(each)]) for cell, each in traced.items()}


def _inside(x: arb, step: arb, span: Interval) -> arb:
    """A step back from x, or most of the way to the end of its range."""
    moved = (x - step).mid()
    end = span.lower if step > 0 else span.upper
    return moved if end is None or span.holds(moved) else ((x + 7 * end) / 8).mid()
