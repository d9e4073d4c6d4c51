"""Determinants and inverses of matrices of scalars. Those with symbols in them must be small."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mat

from derivations.algebra.forms import Form, NoForm, as_form, total

Rows = list[list[Form]]
LARGEST_SIZE = 6


def _cofactor(rows: Rows, i: int, j: int) -> Form:
    return determinant([row[:j] + row[j + 1 :] for row in rows[:i] + rows[i + 1 :]]) * (-1) ** (i + j)


def _numbers(rows: Rows) -> Any:
    """The matrix for FLINT, which takes any size, if it holds numbers alone."""
    cells = [cell.number for row in rows for cell in row]
    exact = [fmpq(each.numerator, each.denominator) for each in cells if each is not None]
    return fmpq_mat(len(rows), len(rows), exact) if len(exact) == len(cells) else None


def _form(number: Any) -> Form:
    return as_form(Fraction(int(number.p), int(number.q)))


def determinant(rows: Rows) -> Form:
    if (numbers := _numbers(rows)) is not None:
        return _form(numbers.det())
    if len(rows) > LARGEST_SIZE:
        raise NoForm("too large a determinant")
    return total(cell * _cofactor(rows, 0, j) for j, cell in enumerate(rows[0]) if cell)


def inverse(rows: Rows) -> Rows:
    if not (scale := determinant(rows)):
        raise NoForm("a singular matrix")
    if (numbers := _numbers(rows)) is not None:
        return [list(map(_form, row)) for row in numbers.inv().tolist()]
    return [[_cofactor(rows, j, i) / scale for j in range(len(rows))] for i in range(len(rows))]
