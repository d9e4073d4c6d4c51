"""The meaning of a rank, and of the solution of equations."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from itertools import product
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from derivations.terms.estimates import Rank, Solution
from numeric.evidence.points.point import Scope, meaning
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Value
from numeric.evidence.values.scalars import blurred, rational
from numeric.evidence.values.work import NoValue, Unevaluable, work

_STEP, _CLOSE = arb(10) ** -12, 1e-20
_MOST_STEPS = 40


@meaning(Rank, remember=True)
def _rank(term: Rank, scope: Scope) -> Value:
    matrix = scope.matrix(term.matrix)
    values = [g.number(each) for each in matrix.entries]
    if any(type(each) is not fmpq for each in values):
        raise Unevaluable("the rank of a matrix that is not known exactly")
    return fmpq(fmpq_mat(matrix.rows, matrix.columns, values).rank())


@meaning(Solution, remember=True)
def _solution(term: Solution, scope: Scope) -> Value:
    """By Newton's method, on axes that stretch each range over the line. Two starts must agree."""
    work.methods.add("root finding")
    ends = [[g.number(scope.bound(end)) for end in each[1:]] for each in term.ranges]

    def placed(axes: list[arb]) -> dict[Any, Any]:
        return {x: _within(u, *span) for x, u, span in zip(term.bound, axes, ends, strict=True)}

    def gaps(axes: list[arb]) -> list[arb]:
        there = scope.bind({x: rational(value) for x, value in placed(axes).items()})
        sides = ([arb(g.number(there.scalar(side))) for side in each.args] for each in term.equations)
        return [a.asinh() - b.asinh() for a, b in sides]  # which grows gently

    found: list[arb] = []
    for start in product((0.3, 2.1, -1.7), repeat=len(ends)):
        with suppress(NoValue, ZeroDivisionError):
            found.append(placed(_newton(gaps, list(map(arb, start))))[term.wanted])
        if len(found) == 2:
            if not found[0].overlaps(found[1]):
                raise Unevaluable("the equations have several solutions")
            return found[0]
    raise Unevaluable("no solution of the equations was found")


def _within(u: arb, low: Any, high: Any) -> arb:
    if low == -math.inf:
        return u if high == math.inf else high - u.exp()
    return low + (u.exp() if high == math.inf else (high - low) / (1 + (-u).exp()))


def _newton(gaps: Callable[[list[arb]], list[arb]], place: list[arb]) -> list[arb]:
    for _ in range(_MOST_STEPS):
        work.spend(100)
        here = gaps(place)
        moved = (gaps([u + _STEP * (k == j) for k, u in enumerate(place)]) for j in range(len(place)))
        slopes = arb_mat([[(a - b) / _STEP for a, b in zip(each, here, strict=True)] for each in moved])
        step = slopes.transpose().solve(arb_mat([[each] for each in here])).entries()
        size = max(float(abs(each).abs_upper()) for each in step)
        if size < _CLOSE or all(each.contains(0) for each in here):
            return [blurred(u, 4 * size) for u in place]
        place = [
            (u - each / max(1, size / (1 + abs(float(u)) / 2))).mid()
            for u, each in zip(place, step, strict=True)
        ]
    raise Unevaluable("no solution of the equations was found")
