"""Failures of an inequality, sought by making it ever tighter."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, zip_longest
from random import Random

from flint import arb, fmpq

from numeric.evidence.evaluation.optima import Climber
from numeric.evidence.integration.axis import Axis
from numeric.evidence.points.drawing import Cell
from numeric.evidence.points.point import Point, Scope
from numeric.evidence.search.crossings import root_between
from numeric.evidence.search.satisfying import holds
from numeric.evidence.search.tally import TIE, Tally
from numeric.evidence.search.trials import Bench, Trial
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Value
from numeric.evidence.values.matrices import Matrix, as_matrix, as_scalar, entries_of, shaped_like
from numeric.evidence.values.scalars import ZERO, blurred, rational, rounded, simple_fraction
from numeric.evidence.values.work import MAX_LENGTH, RIGOROUS, NoValue, OutOfWork, ShapeClash, work

_FAR = [fmpq(10) ** 2**k for k in range(9)]
GOOD_AT_ANY_SCALE = RIGOROUS | {"special functions", "Gregory's formula"}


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
        moved = best.point.copy({cell: nudged(best.point, cell, cells) for cell in chosen})
        with work.allowance(bench.plan.cheap * 2):
            trial = bench.run(moved)
        if trial.fails:
            yield trial
            return
        best = min(trial, best, key=_slack)  # a tie moves on, so as to cross a plateau


def nudged(point: Point, cell: Cell, others: list[Cell]) -> Value:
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


def tamest(tally: Tally) -> list[Trial]:
    """Those with tame numbers and small sizes, tightest first."""
    loose = (each for each in tally.held if 1e-9 < _slack(each) < math.inf)
    tame = (each for each in loose if each.point.style.numbers == "tame")
    return sorted((each for each in tame if max(each.sizes.values(), default=0) < 8), key=_slack)


def outwards(bench: Bench, tally: Tally) -> Iterator[Trial]:
    """Failures far out or close to the end of a range, while moving one number there tightens it."""
    stop = work.spent + bench.plan.patient
    for start in tamest(tally)[:1]:
        for cell in sorted(start.numbers, key=lambda cell: bool(cell.indices))[:6]:
            if start.point.is_whole(cell):
                yield from _ever_larger(bench, tally, start, cell, stop)
            elif start.methods <= GOOD_AT_ANY_SCALE:
                lower, upper = start.point.interval(cell)[:2]
                ways = [(upper, -1), (lower, 1)] + [(ZERO, 1), (ZERO, -1)] * (lower is upper is None)
                for end, side in ways:
                    places = (-side * far if end is None else end + side / far for far in _FAR)
                    yield from (each for each in _followed(bench, start, cell, places, stop) if each.fails)


def _followed(bench: Bench, best: Trial, cell: Cell, values: Iterable[Value], stop: int) -> Iterator[Trial]:
    """The trials at these values, up to the first costly one that is no tighter than the one before."""
    slack, cost = math.inf, 0
    for value in values:
        if work.spent + 3 * cost > stop or not best.point.interval(cell).holds(value):
            return
        point = best.point.copy({cell: value})
        is_far = not point.is_whole(cell) or value > MAX_LENGTH
        if is_far:
            point.style = replace(point.style, numbers="huge")
        trial = bench.run(point)
        if not trial.comparison or is_far and not trial.methods <= GOOD_AT_ANY_SCALE:
            return
        yield trial
        if trial.fails or not (_slack(trial) < slack or trial.cost < 500):
            return
        best, slack, cost = trial, _slack(trial), trial.cost


def _ever_larger(bench: Bench, tally: Tally, start: Trial, cell: Cell, stop: int) -> Iterator[Trial]:
    """A count is doubled, and then squared if sums of that length need not be written out."""
    is_cheap = start.cost < bench.plan.cheap // 8 and not start.point.style.level
    first = start.point.cells[cell] if is_cheap else fmpq(1)
    sizes = (first * 2**k for k in range(1, 15))
    doubled = [size for size in sizes if 0 < size < MAX_LENGTH and start.point.interval(cell).holds(size)]
    path = list(_followed(bench, start, cell, doubled[:5], stop))
    if not path:
        return
    shapes = [
        [as_matrix(trial.point.cells.get(x)).shape for x in path[0].cells] for trial in (path[0], path[-1])
    ]
    has_data = shapes[0] != shapes[1] or any(x.indices and x not in path[0].cells for x in path[-1].cells)
    if len(path) == 5 and not path[-1].fails:
        far = [] if has_data else list(_followed(bench, path[-1], cell, [fmpq(10**5), *_FAR[3:]], stop))
        path += far or _followed(bench, path[-1], cell, doubled[5:], stop)
        if far and not far[-1].fails and not _is_bound_to_cross(far):
            return
    if path[-1].fails:
        yield path[-1]
    elif has_data and not start.point.style.level:  # random data would hide a trend
        level = start.point.copy()
        level.cells = {
            each: x for each, x in level.cells.items() if not each.indices and type(x) is not Matrix
        }
        level.style = replace(level.style, level=True)
        if (trial := bench.run(level)).comparison and not trial.methods & {"made-up laws", "simulation"}:
            yield from _ever_larger(bench, tally, trial, cell, stop + bench.plan.patient // 2)
    elif _is_bound_to_cross(path):
        size = path[-1].point.cells[cell]
        tally.doubt = (
            f"the sides are still closing at {cell.name.name} = {float(size):g}, and look set to cross"
        )


def _is_bound_to_cross(path: list[Trial]) -> bool:
    """By Aitken's estimates of where the gap tends, from its last values."""
    sides = [(each.comparison.lhs, each.comparison.rhs) for each in path[-4:] if each.comparison]
    if len(sides) < 4 or not all(type(side) in (fmpq, arb) for pair in sides for side in pair):
        return False
    if all(lhs > 0 and rhs > 0 for lhs, rhs in sides):
        rises = [b - a for a, b in pairwise(arb(x).min(y) / arb(x).max(y) for x, y in sides)]
        if 0 < rises[0] < rises[1] < rises[2] and rises[2] * rises[0] > 0.95 * rises[1] ** 2:
            return True  # their ratio grows like a power of the size
    gaps = [abs(arb(lhs - rhs)) for lhs, rhs in sides]
    falls = [a - b for a, b in pairwise(gaps)]
    if not all(fall > 0 for fall in falls):
        return False
    if not falls[2] < falls[1]:
        return True
    early, late = (gaps[k + 1] - falls[k] ** 2 / (falls[k - 1] - falls[k]) for k in (1, 2))
    return bool(late < -gaps[3] / 1000 and late < 0.7 * early)


def to_zero(bench: Bench, tally: Tally) -> Iterator[Trial]:
    """Failures on a thin set, at or close to a local minimum of the gap."""
    others = sorted((each for each in tally.held if 1e-9 < _slack(each) < math.inf), key=_slack)
    starts = [each for each in dict.fromkeys(tamest(tally)[:3] + others) if each.methods <= RIGOROUS]
    stop = work.spent + 4 * bench.plan.cheap
    for start in starts[:12]:
        found = None
        with (
            suppress(NoValue, ShapeClash, OutOfWork),
            work.allowance(min(stop - work.spent, 2 * bench.plan.cheap)),
        ):
            work.start_afresh()
            found = _where_gap_closes(bench, start)
        if found is None:
            continue
        snapped = bench.run(_mapped(start.point, found, lambda x: simple_fraction(x, 1000)), repair=False)
        near = bench.run(_mapped(start.point, found, rational), repair=False)
        yield from (trial for trial in (snapped, near) if trial.fails)
        if bench.question.claim.relation == "!=" and (root := root_between(bench, start, snapped)):
            yield root
        if bench.question.claim.relation in ("<", ">", "!=") and snapped.comparison and near.comparison:
            with suppress(NoValue, ShapeClash):
                if holds(
                    _mapped(start.point, found, lambda x: blurred(x, 1e-3))
                ):  # no given is close to failing
                    tally.doubt = TIE


def _mapped(point: Point, values: dict[Cell, Value], change: Callable[[Value], Value]) -> Point:
    return point.copy({cell: shaped_like(x, list(map(change, entries_of(x)))) for cell, x in values.items()})


def _where_gap_closes(bench: Bench, start: Trial) -> dict[Cell, Value] | None:
    point, claim = start.point, bench.question.claim
    traced, origin = point.traced(start.cells)
    if not 0 < len(origin) <= 12:
        return None
    assert start.comparison
    is_rising = "<" in claim.relation
    if claim.relation == "!=":
        is_rising = as_scalar(start.comparison.lhs) < as_scalar(start.comparison.rhs)
    low, high = map(Scope(point.copy(traced)).scalar, (claim.lhs, claim.rhs)[:: 1 if is_rising else -1])
    excess = g.sub(low, high)
    if not g.mask_of(excess) or any(node.op == "call" for node in g.walk([excess])):
        return None
    climber = Climber(excess, [Axis(x, *point.interval(cell).ends) for x, (cell, _) in origin.items()])
    place, is_top = climber.climb([value for _, value in origin.values()], enough=0)
    height = climber.height([x.mid() for x in place])
    if not (height > 0 or is_top and height > -1e-45) or any(abs(x) > 1e6 for x in place):
        return None
    found = dict(zip(origin, place, strict=True))
    return {cell: shaped_like(each, [found[x] for x in entries_of(each)]) for cell, each in traced.items()}
