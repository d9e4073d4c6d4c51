"""Matrices whose size is a small number, worked out entry by entry."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING, Any

import sympy as sp

from derivations.algebra.forms import ONE, ZERO, Form, NoForm, total

if TYPE_CHECKING:
    from derivations.algebra.context import Context

Rows = list[list[Form]]
LARGEST_SIZE = 6


def entries(matrix: Any, context: Context) -> Rows | None:
    """The forms of a matrix's entries, if it is built from written-out matrices alone."""
    if not all(sp.S(size).is_Integer and size <= LARGEST_SIZE for size in matrix.shape):
        return None
    height, width = map(int, matrix.shape)
    if isinstance(matrix, sp.MatrixBase | sp.Identity | sp.ZeroMatrix | sp.OneMatrix):
        return [[context.form(matrix[i, j]) for j in range(width)] for i in range(height)]
    if not isinstance(matrix, sp.MatAdd | sp.MatMul | sp.MatPow | sp.Transpose):
        return None
    parts: list[Any] = [entries(each, context) for each in matrix.args if each.is_Matrix]
    if None in parts:
        return None
    if isinstance(matrix, sp.Transpose):
        return _transposed(parts[0])
    if isinstance(matrix, sp.MatAdd):
        return [[total(cells) for cells in zip(*rows, strict=True)] for rows in zip(*parts, strict=True)]
    if isinstance(matrix, sp.MatMul):
        scale = context.form(sp.Mul(*(each for each in matrix.args if not each.is_Matrix)))
        return [[scale * cell for cell in row] for row in reduce(_product, parts)]
    if not matrix.exp.is_Integer or abs(matrix.exp) > 64:
        return None
    identity = [[ONE if i == j else ZERO for j in range(width)] for i in range(height)]
    return reduce(_product, [_inverse(parts[0]) if matrix.exp < 0 else parts[0]] * abs(matrix.exp), identity)


def _transposed(rows: Rows) -> Rows:
    return [list(column) for column in zip(*rows, strict=True)]


def _product(left: Rows, right: Rows) -> Rows:
    return [
        [total(a * b for a, b in zip(row, column, strict=True)) for column in _transposed(right)]
        for row in left
    ]


def _cofactor(rows: Rows, i: int, j: int) -> Form:
    return determinant([row[:j] + row[j + 1 :] for row in rows[:i] + rows[i + 1 :]]) * (-1) ** (i + j)


def determinant(rows: Rows) -> Form:
    return total(cell * _cofactor(rows, 0, j) for j, cell in enumerate(rows[0]) if cell) if rows else ONE


def _inverse(rows: Rows) -> Rows:
    if not (scale := determinant(rows)):
        raise NoForm("a singular matrix")
    return [[_cofactor(rows, j, i) / scale for j in range(len(rows))] for i in range(len(rows))]
