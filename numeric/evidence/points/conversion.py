"""Numbers on their way from SymPy and Python to the judge, and back."""

from __future__ import annotations

import math
from typing import Any

import sympy as sp
from flint import arb, fmpq

from numeric.evidence.points.drawing import Cell
from numeric.evidence.points.point import Point
from numeric.evidence.values.matrices import Matrix
from numeric.evidence.values.scalars import rational, simple_fraction


def to_sympy(value: Any, digits: int = 15) -> Any:
    """With no more digits than are known. A tight ball about a simple fraction is shown as that."""
    if type(value) is Matrix:
        return sp.ImmutableMatrix(*value.shape, [to_sympy(x, digits) for x in value.entries])
    if type(value) is float:
        return sp.oo if value > 0 else -sp.oo
    if type(value) is fmpq and value.height_bits() <= 4 * digits:
        return sp.Rational(int(value.p), int(value.q))
    ball = arb(value)
    if ball.rad() < 1e-18 and abs(ball) < 1e9 and (abs(ball) > 1e-9 or ball.contains(0)):
        simple = fmpq(0) if ball.contains(0) else simple_fraction(ball, 10_000)
        if ball.overlaps(arb(simple)):
            return sp.Rational(int(simple.p), int(simple.q))
    known = max(2, min(digits, int(min(ball.rel_accuracy_bits(), 10_000) * math.log10(2)) + 1))
    return sp.Float(tuple(map(int, ball.mid().man_exp())), known)


def from_python(value: Any) -> Any:
    if isinstance(value, sp.MatrixBase):
        return Matrix(value.rows, value.cols, [from_python(x) for x in value])
    if hasattr(value, "tolist"):
        return from_python(value.tolist())
    if isinstance(value, list | tuple):
        rows = [row if isinstance(row, list | tuple) else [row] for row in value]
        return Matrix(len(rows), len(rows[0]), [from_python(x) for row in rows for x in row])
    if isinstance(value, float | sp.Float):
        return rational(float(value))
    return fmpq(int(value.numerator), int(value.denominator))


def shown(point: Point, cells: list[Cell]) -> dict[Any, Any]:
    """The values of the variables among `cells`, sizes first."""
    values = {cell: point.cells[cell] for cell in cells if not cell.part and cell in point.cells}
    for cell in cells:
        if cell.part == ("state",):  # which of its values a made-up variable takes
            state = int(point.cells[cell])
            values[cell] = point.cells.get(cell._replace(part=("value", state)), point.cells[cell])
    ordered = sorted(values, key=lambda cell: (point.setting.rank(cell.name), cell.indices))
    return {
        cell.name[cell.indices] if cell.indices else cell.name: to_sympy(values[cell]) for cell in ordered
    }
