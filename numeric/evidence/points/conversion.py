"""Numbers on their way from SymPy and Python to the judge, and back."""

from __future__ import annotations

import math
from itertools import product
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


def describe(point: Point) -> list[str]:
    """What a reader needs to know of the made-up parts of a counterexample."""
    setting = point.setting
    names = list(dict.fromkeys(cell.name for cell in point.cells if cell.part))
    notes = [f"{name.name} is a made-up smooth function" for name in names if name not in setting.arbitrary]
    if point.copies > 1:
        notes.append(f"each variable is a list of {point.copies} independent copies")
    if point.parity:
        first, second, third = map(_label, point.parity)
        return [
            *notes,
            f"{first}, {second} and {third} take two values each and are independent only in pairs",
        ]
    if table := _joint_table(point):
        return [*notes, table]
    return notes + [f"{name.name} has a made-up law" for name in names if name in setting.arbitrary]


def _label(cell: Cell) -> str:
    return cell.name.name + (f"_{','.join(map(str, cell.indices))}" if cell.indices else "")


def _joint_table(point: Point) -> str:
    """A small made-up law in full. An event is 1 where it happens."""
    weights = {cell: value for cell, value in point.cells.items() if cell.part[:1] == ("weight",)}
    counts: dict[Cell, int] = {}
    for cell in weights:
        variable = cell._replace(part=())
        counts[variable] = max(counts.get(variable, 0), cell.part[-1] + 1)
    is_closed = all(parent in counts for variable in counts for parent in point.parents.get(variable, ()))
    if not counts or not is_closed or math.prod(counts.values()) > 9:
        return ""
    rows = []
    for chosen in product(*map(range, counts.values())):
        states, chance, values = dict(zip(counts, chosen, strict=True)), fmpq(1), []
        for variable, state in states.items():
            above = [states[parent] for parent in point.parents.get(variable, ())]
            row = [weights[variable._replace(part=("weight", *above, k))] for k in range(counts[variable])]
            chance *= row[state] / sum(row)
            value = point.cells.get(variable._replace(part=("value", state)), fmpq(state))
            values.append(str(to_sympy(value, 4)) if type(value) is not Matrix else f"vector {state + 1}")
        rows += [f"{_bracketed(values)} with chance {to_sympy(chance, 4)}"] * (chance != 0)
    return f"{_bracketed(list(map(_label, counts)))} is {', '.join(rows)}"


def _bracketed(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"
