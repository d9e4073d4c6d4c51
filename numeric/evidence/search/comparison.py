"""Whether two values stand in a relation, as far as their error bounds can tell."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, Literal

from flint import arb, fmpq

from numeric.evidence.evaluation.arithmetic import difference
from numeric.evidence.values import graph as g
from numeric.evidence.values.matrices import Matrix, entries_of
from numeric.evidence.values.work import Unevaluable

Finding = Literal["holds", "fails", "tie"]  # a tie: the relation is strict and the sides cannot be told apart


@dataclass
class Comparison:
    finding: Finding
    lhs: Any
    rhs: Any
    error: float = 0.0  # the relative gap that could have gone unseen
    margin: float = math.inf  # how comfortably an inequality holds
    trivial: bool = False  # both sides are zero
    note: str = ""


def _largest(values: list[Any]) -> arb:
    return max((abs(arb(x)).abs_upper() for x in values), default=arb(0))


def compare(lhs: Any, relation: str, rhs: Any) -> Comparison:
    """An infinite side is a float."""
    if float in (type(lhs), type(rhs)):
        a, b = (side if type(side) is float else 0.0 for side in (lhs, rhs))
        truths = {"=": a == b, "!=": a != b, "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b}
        return Comparison("holds" if truths[relation] else "fails", lhs, rhs)
    values = [g.number(x) for side in (lhs, rhs) for x in entries_of(side)]
    gap = difference(rhs, lhs) if "<" in relation else difference(lhs, rhs)
    if relation == "=" and all(type(x) is fmpq for x in gap.entries):
        return Comparison(
            "fails" if any(gap.entries) else "holds", lhs, rhs, trivial=all(x == 0 for x in values)
        )
    if not all(arb(x).is_finite() for x in gap.entries):
        raise Unevaluable("a number is too large")
    is_null = all(arb(x).contains(0) for x in values)
    scale = arb(1) if is_null else _largest(values)
    error = float(_largest([x.rad() for x in gap.entries if type(x) is arb]) / scale)
    result = Comparison("holds", lhs, rhs, error, trivial=all(x == 0 for x in values))
    differs, same = any(x != 0 for x in gap.entries), all(x == 0 for x in gap.entries)
    if relation == "=":
        result.finding = "fails" if differs else "holds"
    elif relation == "!=":
        result.finding, result.error = "holds" if differs else "fails" if same else "tie", 0.0
        result.margin = float(abs(arb(gap.entries[0])) / scale) if gap.shape == (1, 1) else math.inf
    else:
        _order(result, gap, scale, strict="=" not in relation)
    return result


def _far_apart(a: arb, b: arb) -> float:
    """A relative gap levels off at 1. This goes on growing, so that a search can tell which way is down."""
    if a * b > 0:
        return 0.5 + math.log(float(abs((a / b).log())) / math.log(2))
    return 1000 + math.atan(float(abs(a - b).log()) / 10)


def _order(result: Comparison, gap: Matrix, scale: arb, strict: bool) -> None:
    signs = gap.entries
    if gap.rows == gap.columns > 1:
        signs = gap.zip(gap.transposed(), g.add).map(lambda x: x / 2).eigenvalue_signs()
        result.margin = float(arb(signs[0]) / scale**gap.rows)
    else:
        result.margin = min(float(arb(x) / scale) for x in signs)
        if gap.shape == (1, 1) and result.margin > 0.5:
            result.margin = _far_apart(*(arb(entries_of(side)[0]) for side in (result.lhs, result.rhs)))
    if any(x <= 0 if strict else x < 0 for x in signs):
        result.finding = "fails"
    elif all(x > 0 for x in signs):
        result.error = 0.0
    elif strict:
        result.finding = "tie"
