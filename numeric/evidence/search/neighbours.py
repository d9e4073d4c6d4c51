"""Points made from one that has been tried: simpler ones, and ones more likely to fail."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations, islice, pairwise
from typing import Any

from flint import fmpq
from sympy import Abs, Basic, Ge, KroneckerDelta, Le, Max, Min, Piecewise, sign

from derivations.terms import is_matrix
from numeric.evidence.integration.roots import solutions, switches
from numeric.evidence.points.drawing import Cell
from numeric.evidence.points.point import Point, Scope
from numeric.evidence.points.setting import clauses
from numeric.evidence.search.trials import Bench, Trial
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value
from numeric.evidence.values.matrices import Matrix, entries_of
from numeric.evidence.values.scalars import HALF, ONE, ZERO, Number, rounded
from numeric.evidence.values.work import NoValue, OutOfWork, ShapeClash, work

_CORNERS = (Piecewise, Abs, Max, Min, sign, KroneckerDelta)
_ROUND_SIZES = (5, 10, 50, 100, 1000, 10_000)


# Which states have weight, given those of the parents: all, only a parent's own, or only the first.
_EXTREME_LAWS: tuple[Callable[..., bool], ...] = (
    lambda state, *parents: True,
    lambda state, *parents: not parents or state == parents[0],
    lambda state, *parents: state == 0,
)


def simplified(bench: Bench, trial: Trial, is_kept: Callable[[Trial], bool]) -> Trial:
    """Put small whole numbers in place of the others, many at a time, while `is_kept` accepts the trial."""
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
            if is_kept(other) and "simulation" not in other.methods:
                trial = other
                return
        if len(cells) > 1:
            simplify(cells[: len(cells) // 2])
            simplify(cells[len(cells) // 2 :])

    with suppress(OutOfWork), work.allowance(bench.plan.cheap):
        simplify([cell for cell in trial.cells if traits[cell.name].size and not cell.part])
        for kind in ((), ("value",), ("weight",), ("detail",)):
            simplify([x for x in trial.cells if x.part[:1] == kind and (kind or not traits[x.name].size)])
    return trial


def across_corners(bench: Bench, held: list[Trial]) -> Iterator[Trial]:
    """Failures around the places where, as one variable moves, a case changes or a given only just holds."""
    claim, setting = bench.question.claim, bench.setting
    facts = (clause for fact in setting.model.facts for clause in clauses(fact))
    terms = [fact for fact in facts if isinstance(fact, Le | Ge) and not is_matrix(fact.lhs)]
    if any(isinstance(node, _CORNERS) for node in setting.nodes):
        terms += [claim.lhs, claim.rhs]
    if not terms:
        return
    starts = held[:1] if claim.relation == "=" else held[:4]
    stop = work.spent + bench.plan.cheap + 3 * sum(each.cost for each in starts[1:])
    for point, cell in ((each.point, cell) for each in starts for cell in each.cells):
        if cell.part or type(point.cells.get(cell)) is not fmpq or setting.traits[cell.name].size:
            continue
        roots = sorted({short(root) for term in terms for root in _roots(term, point, cell, stop, switches)})
        for value in [
            *((a + b) / 2 for a, b in pairwise(roots)),
            *roots,
            *(r + d for r in roots for d in (-1, 1)),
        ]:
            if work.spent < stop and point.interval(cell).holds(value):
                trial = bench.run(point.copy({cell: value}), repair=False)
                if trial.fails or trial.gap:
                    yield trial


def _roots(
    term: Basic, point: Point, cell: Cell, stop: int, parts: Callable[[Value, int], list[Value]]
) -> list[Number]:
    work.start_afresh()
    with suppress(NoValue, ShapeClash, OutOfWork), work.allowance(stop - work.spent):
        x = g.variable()
        entries = entries_of(Scope(point.copy({cell: x})).value(term))
        found = (switch for entry in entries for switch in parts(entry, x.mask))
        return [r for switch in found for r in solutions(switch, x) or () if type(r) is not Node]
    return []


def short(x: Number) -> fmpq:
    return x if type(x) is fmpq else rounded(x)


def zeros_along(term: Basic, point: Point, cell: Cell, stop: int) -> list[Number]:
    """The values of one number at which a term vanishes, as far as formulas give them."""
    return _roots(term, point, cell, stop, lambda value, _: [value])


def where_equal(bench: Bench, held: list[Trial]) -> Iterator[Trial]:
    """Failures of a strict relation, which are apt to lie where numbers are 0, 1 or all the same."""
    if bench.question.claim.relation not in ("<", ">", "!="):
        return

    def numbers(trial: Trial) -> list[Cell]:
        cells = (cell for cell in trial.cells if cell in trial.point.cells and not cell.part)
        return [cell for cell in cells if not bench.setting.traits[cell.name].size]

    held = [each for each in held if each.point.style.is_ordinary] or held
    first, stop = numbers(held[0]), work.spent + 2 * bench.plan.cheap + 8 * held[0].cost
    moves = [(held[0].point, group) for group in (first, *combinations(first, 1), *combinations(first, 2))]
    # The sides may meet only at some sizes or counts, so the real numbers of other points are levelled too.
    moves[1:1] = [(x.point, [cell for cell in numbers(x) if not x.point.is_whole(cell)]) for x in held[:6]]
    moves[:0] = [(x.point, numbers(x) + _weights(x)) for x in held[:8] if _weights(x)]
    for point, group in moves:
        for value in (ONE,) if any(cell.part for cell in group) else (ZERO, ONE, HALF, fmpq(2), -ONE):
            if work.spent < stop and all(point.interval(cell).holds(value) for cell in group):
                trial = bench.run(point.copy({cell: _level(point.cells[cell], value) for cell in group}))
                if trial.fails or trial.ties:
                    yield trial


def _level(like: Value, value: fmpq) -> Value:
    """A multiple of a vector of ones, or of an identity matrix."""
    if type(like) is not Matrix:
        return value
    return Matrix.of(*like.shape, lambda i, j: value if i == j or 1 in like.shape else ZERO)


def _weights(trial: Trial) -> list[Cell]:
    return [cell for cell in trial.cells if cell.part[:1] == ("weight",)]


def at_extremes(bench: Bench, held: list[Trial]) -> Iterator[Trial]:
    """Failures at the stated ends of ranges, or of an inequality with no dependence or all of it."""
    point, cells = held[0].point, held[0].cells
    sizes = (cell for cell in cells if not cell.part and bench.setting.traits[cell.name].size)
    changes: list[dict[Cell, Value | Matrix]] = [
        {cell: ZERO} for cell in sizes if (span := point.interval(cell)).lower == 0 and span.holds(ZERO)
    ]
    spans = {cell: point.interval(cell) for cell in held[0].numbers}
    for side in (0, 1):
        ends = {
            cell: span[side]
            for cell, span in spans.items()
            if type(span[side]) is fmpq and span.holds(span[side])
        }
        reals = {cell: end for cell, end in ends.items() if not point.is_whole(cell)}
        changes += [reals] if len(reals) > 1 else []
    points = [point.copy(each) for each in changes]
    for trial in held[:4] if bench.question.claim.relation != "=" else ():
        for keeps in _EXTREME_LAWS if (weights := _weights(trial)) else ():
            extreme = {cell: fmpq(keeps(*cell.part[1:][::-1])) for cell in weights}
            supports = [{}, *(_shared_values(trial, sign) for sign in (1, -1) if keeps is _EXTREME_LAWS[1])]
            points += [trial.point.copy(extreme | values) for values in supports]
        points += _on_the_ends(trial)
        if bench.setting.calls:  # a made-up bump is highest about 0
            places = (cell for cell in trial.numbers if not point.is_whole(cell))
            points.append(trial.point.copy({x: ZERO for x in places if trial.point.interval(x).holds(ZERO)}))
    yield from (trial for trial in map(bench.run, points) if trial.fails or trial.ties or trial.gap)


def _on_the_ends(trial: Trial) -> list[Point]:
    """A bounded variable spreads most as a coin toss between its bounds. Other numbers shrink in turn."""
    point, changes = trial.point, dict[Cell, Value | Matrix]()
    for cell in trial.cells:
        if (
            cell.part[:1] == ("value",)
            and cell.part[1] < 2
            and None not in (span := point.interval(cell))[:2]
        ):
            changes |= {cell: span[cell.part[1]]} if span.holds(span[cell.part[1]]) else {}
    bounded = {cell[:2] for cell in changes}
    changes |= {cell: fmpq(cell.part[-1] < 2) for cell in _weights(trial) if cell[:2] in bounded}
    smaller = [{cell: value / 20} for cell, value in trial.numbers.items() if not point.is_whole(cell)]
    return [point.copy(changes | each) for each in [{}, *smaller[:4]]] if changes else []


def _shared_values(trial: Trial, sign: int) -> dict[Cell, Value | Matrix]:
    """Changes that give every made-up variable the values of the first, or their opposites."""
    point = trial.point
    cells = [x for x in trial.cells if x.part[:1] == ("value",) and type(point.cells.get(x)) is fmpq]
    first = {x.part: point.cells[x] for x in cells if x[:2] == cells[0][:2]}
    moved = {x: sign * first[x.part] for x in cells if x[:2] != cells[0][:2] and x.part in first}
    return moved if all(point.interval(cell).holds(value) for cell, value in moved.items()) else {}


def _plainer(part: tuple[Any, ...], value: fmpq) -> list[fmpq]:
    """For a weight, a value or a coefficient of something made up."""
    if part[0] == "value":  # each must differ from the others
        options = [fmpq(part[1]), fmpq(value.round())]
    else:
        options = [ONE, ZERO] if part[0] == "weight" else [ZERO, ONE]
    return options[: options.index(value) if value in options else None]


def _simpler(point: Point, cell: Cell) -> list[object]:
    value = point.cells.get(cell)
    if value is None or cell.part == ("state",):
        return []
    if cell.part and type(value) is fmpq:
        return [x for x in _plainer(cell.part, value) if point.interval(cell).holds(x)]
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
    if type(value) is fmpq:
        options += [fmpq(size if value > 0 else -size) for size in _ROUND_SIZES if size < abs(value)]
        options += [fmpq((value * unit).round(), unit) for unit in (1, 10, 100) if unit < value.q]
    interval = point.interval(cell)
    return [x for x in options[: options.index(value) if value in options else None] if interval.holds(x)]
