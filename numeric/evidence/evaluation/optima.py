"""The largest value of a formula, and where it is taken."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from flint import arb, arb_mat, fmpq

from numeric.evidence.integration.axis import Axis
from numeric.evidence.integration.quadrature import Chart
from numeric.evidence.integration.roots import scan, solutions, switches
from numeric.evidence.values import graph as g
from numeric.evidence.values.derivatives import derivative, gradients
from numeric.evidence.values.graph import Node, Value
from numeric.evidence.values.matrices import Matrix, entries_of
from numeric.evidence.values.polynomials import degree, with_logs_split
from numeric.evidence.values.scalars import ZERO, Number, blurred
from numeric.evidence.values.tape import Tape
from numeric.evidence.values.work import (
    Divergent,
    NoValue,
    OutsideDomain,
    Undefined,
    Unevaluable,
    Unsettled,
    work,
)

_WINDOW = 120


@dataclass
class Best:
    value: Number
    place: list[Number] | None  # None if the value is taken in several places, or only approached
    recedes: bool = False  # whether it is approached only at infinity


def maximum(body: Value, axes: Sequence[Axis], start: Sequence[Number]) -> Best:
    variables = [axis.variable for axis in axes]
    mask = g.joint_mask(variables)
    if g.mask_of(body) & ~mask or not g.mask_of(body):
        return Best(g.number(body), None)
    work.methods.add("optimisation")
    if all(axis.is_line for axis in axes) and degree(body, mask) == 2:
        return _of_quadratic(body, variables)
    return _on_interval(body, axes[0]) if len(axes) == 1 else _by_newton(body, axes, start)


def maximum_over_integers(height: Callable[[fmpq], Value], axis: Axis) -> Best:
    """Every value in a window. Beyond it, ever farther values must all be lower, and falling."""
    first = axis.lower if type(axis.lower) is float else -g.integer(g.apply("floor", -axis.lower))
    last = axis.upper if type(axis.upper) is float else g.integer(g.apply("floor", axis.upper))
    low = first if type(first) is int else min(last - _WINDOW, -_WINDOW // 2)
    high = min(last, low + _WINDOW)
    work.methods.add("optimisation")

    def found(places: Iterable[int]) -> list[Best]:
        pairs = [(height(fmpq(k)), fmpq(k)) for k in places if first <= k <= last]
        pairs = [
            (value, k)
            for value, k in pairs
            if not (g.failed(value) and type(value.data) in (Undefined, OutsideDomain))
        ]
        return [Best(g.number(value), [k]) for value, k in pairs]

    best = _highest(found(range(int(low), int(high) + 1)))
    if best is None:
        raise Unsettled("an optimum could not be located")
    for end, way, limit in ((low, -1, first), (high, 1, last)):
        tail = (
            [each.value for each in found(end + way * (3**k - 1) for k in range(7))] if end != limit else []
        )
        if any(b > a for a, b in pairwise(tail)) or not all(value < best.value for value in tail):
            raise Unsettled("an optimum over whole numbers lies too far out")
    return best


def _of_quadratic(body: Value, variables: Sequence[Node]) -> Best:
    n, origin = len(variables), dict.fromkeys(variables, ZERO)
    (slopes,) = gradients([body], variables)
    curvature = Matrix(n, n, [g.neg(x) for row in gradients(slopes, variables, origin) for x in row])
    if g.number(curvature.is_definite()) is not True:
        if any(sign < 0 for sign in curvature.eigenvalue_signs()):
            raise Divergent("an objective is unbounded", 1)
        raise Unevaluable("an objective has no single optimum")
    place = (curvature.inverse() @ Matrix.column(g.replaced_all(slopes, origin))).entries
    return Best(g.number(g.replaced(body, dict(zip(variables, place, strict=True)))), place)


def _bumps(body: Value, variables: Sequence[Node]) -> list[list[Number]]:
    """The tops of the bells in a mixture, which a search from elsewhere may never notice."""
    mask, tops = g.joint_mask(variables), []
    exponents = [node.args[0] for node in g.walk([body], mask) if node.op == "exp"]
    for exponent in exponents if 1 < len(exponents) <= 6 else ():
        with suppress(NoValue):
            if degree(exponent, mask) == 2 and (place := _of_quadratic(exponent, variables).place):
                tops.append(place)
    return tops


def _runner(outputs: Sequence[Value], variables: Sequence[Node]) -> Any:
    tape = Tape(outputs, variables)

    def run(*place: arb) -> tuple[arb, ...]:
        work.spend(tape.steps)
        return tape.run(*place)

    return run


def _ball(end: Number | float) -> Any:
    return end if type(end) is float else arb(g.number(end))


def _on_interval(body: Value, axis: Axis) -> Best:
    """Compare the ends, the corners and every stationary point, then check the rest on a grid."""
    x, lower, upper = axis.variable, _ball(axis.lower), _ball(axis.upper)
    corners = [end for end in (axis.lower, axis.upper) if type(end) is not float]
    for switch in switches(body, x.mask):
        roots = solutions(switch, x)
        if roots is None:
            roots = scan(_runner([switch, derivative(switch, x)], [x]), lower, upper)
        corners += [root for root in roots if _is_within(root, lower, upper)]
    inner = sorted(
        {g.identity(c): arb(c) for c in corners if _is_within(c, lower, upper)}.values(), key=arb.mid
    )
    slope = derivative(body, x)
    height, turning = _runner([body], [x]), _runner([slope, derivative(slope, x)], [x])
    places, seen, edges = list(corners), [], []
    for a, b in pairwise([lower, *inner, upper]):
        chart = Chart(a, b)
        if not a < b or not height(chart.at(0.1)[0])[0].is_finite():
            continue
        places += scan(turning, a, b)
        seen += [height(chart.at(k / 2 + 0.1)[0])[0] for k in range(-16, 16)]
        for side in (-1, 1):
            way = [chart.at(side * far)[0] for far in (30, 60, 120)]
            end = b if way[-1] > chart.at(0.0)[0] else a
            edges.append((end, [height(each)[0] for each in way]))
    guesses = [*work.guesses, *(place[0] for place in _bumps(body, [x]))]
    seen += [height(arb(guess))[0] for guess in guesses if _is_within(guess, lower, upper)]
    found = [Best(g.replaced(body, {x: place}), [place]) for place in places]
    best = _highest([each for each in found if type(each.value) is not Node])
    for end, (first, second, third) in edges:
        is_far = type(end) is float
        if third.is_finite() and (best is None or third > best.value or (is_far and not third < best.value)):
            if third - second > 1.5 * (second - first) > 0:
                raise Divergent("an objective is unbounded", 1)
            value = blurred(third, 2 * abs(third - second))
            is_alone = best is None or value > best.value  # an optimum may lie on an end that is left out
            best = Best(value, [end] if is_alone and not is_far else None, is_far and is_alone)
        elif (
            best
            and best.place
            and not is_far
            and abs(third - second) < abs(second - first)
            and blurred(third, 2 * abs(third - second)).overlaps(arb(best.value))
            and abs(end - best.place[0]) > 1e-9
        ):
            best = Best(best.value, None)
    if best is None or any(value > best.value for value in seen):
        raise Unsettled("an optimum could not be located")
    return best


def _is_within(x: Value | Matrix, lower: Any, upper: Any) -> bool:
    return type(x) in (arb, fmpq) and lower < arb(x) and arb(x) < upper


def _highest(found: list[Best]) -> Best | None:
    if not found:
        return None
    best = max(found, key=lambda each: arb(each.value).mid())
    for other in found:
        pairs = zip(other.place or (), best.place or (), strict=True)
        if not other.value < best.value and any(abs(a - b) > 1e-12 * abs(arb(a)) for a, b in pairs):
            return Best(best.value, None)
    return best


def _by_newton(body: Value, axes: Sequence[Axis], start: Sequence[Number]) -> Best:
    """From several starts, and only if none that is left unfinished has climbed higher."""
    variables, rng = [axis.variable for axis in axes], random.Random(work.careful)
    objective = body
    if g.is_positive(body) or g.is_op(body, "product"):  # a likelihood, whose logarithm is better behaved
        objective = with_logs_split(g.apply("log", body), g.joint_mask(variables))
    climber = Climber(objective, axes)
    charts = [Chart(_ball(axis.lower), _ball(axis.upper)) for axis in axes]
    starts = [[arb(x) for x in start]]
    starts += [[chart.at(rng.gauss(0, 1.2))[0] for chart in charts] for _ in range(60)]
    starts = [each for each in starts if climber.height(each).is_finite()][: 12 if work.careful else 4]
    starts += [list(map(arb, entries_of(x))) for x in work.guesses if len(entries_of(x)) == len(axes)]
    starts += [list(map(arb, place)) for place in _bumps(body, variables)]
    ends = [climber.climb(each) for each in starts if climber.height(each).is_finite()]
    values = [g.replaced(body, dict(zip(variables, place, strict=True))) for place, _ in ends]
    found = [(Best(g.number(value), place), done) for value, (place, done) in zip(values, ends, strict=True)]
    best = _highest([each for each, done in found if done])
    if best is None or any(each.value > best.value for each, _ in found):
        raise Unsettled("an optimum could not be located")
    return Best(best.value, None) if climber.is_flat else best


class Climber:
    def __init__(self, objective: Value, axes: Sequence[Axis]) -> None:
        variables, self.n = [axis.variable for axis in axes], len(axes)
        (slopes,) = gradients([objective], variables)
        hessian = [x for row in gradients(slopes, variables) for x in row]
        self._height, self._shape = _runner([objective], variables), _runner([*slopes, *hessian], variables)
        self.is_flat = False  # whether a climb ended on a ridge, as that of a ratio of quadratic forms does
        self.bounds = [(_ball(axis.lower), _ball(axis.upper)) for axis in axes]

    def height(self, place: Sequence[arb]) -> arb:
        inside = all(low < x and x < high for x, (low, high) in zip(place, self.bounds, strict=True))
        return self._height(*place)[0] if inside else arb.nan()

    def climb(self, place: list[arb], enough: float = math.inf) -> tuple[list[arb], bool]:
        """Damped Newton steps. Says too whether they ended at a local maximum, short of being `enough`."""
        n, damping = self.n, 0.0
        place = [x.mid() for x in place]
        for _ in range(80):
            level, numbers = self.height(place), self._shape(*place)
            if level > enough or not all(x.is_finite() for x in numbers):
                break
            slope, curvature = arb_mat(n, 1, numbers[:n]), -arb_mat(n, n, numbers[n:])
            ridge = arb_mat(n, n, [int(i == j) for i in range(n) for j in range(n)])
            steepness = float(sum(map(abs, numbers[:n]), arb(0)))
            while damping < 1e30:
                work.spend(10 + n**3)
                damped = curvature + ridge * damping
                if Matrix(n, n, damped.entries()).is_definite() is True:
                    step = damped.solve(slope, nonstop=True).entries()
                    size = sum(map(abs, step), arb(0))
                    if not damping and size < 1e-40:
                        return [blurred(x, 10 * size + 1e-40) for x in place], True
                    if 0 < damping < 1e-25 and steepness < 1e-30:
                        self.is_flat = True
                        return [blurred(x, 1e-25) for x in place], True
                    moved = [(x + dx).mid() for x, dx in zip(place, step, strict=True)]
                    if (height := self.height(moved)).is_finite() and not height < level:
                        break
                damping = max(8 * damping, min(1e-3, steepness), 1e-60)
            else:
                break
            place, damping = moved, damping / 16 if damping > 1e-3 and math.isfinite(damping) else 0.0
        return place, False
