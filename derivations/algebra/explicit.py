"""Determinants and inverses of small matrices of scalars, by cofactors."""

from __future__ import annotations

from derivations.algebra.forms import ONE, Form, NoForm, total

Rows = list[list[Form]]
LARGEST_SIZE = 6


def _cofactor(rows: Rows, i: int, j: int) -> Form:
    return determinant([row[:j] + row[j + 1 :] for row in rows[:i] + rows[i + 1 :]]) * (-1) ** (i + j)


def determinant(rows: Rows) -> Form:
    if len(rows) > LARGEST_SIZE:
        raise NoForm("too large a determinant")
    return total(cell * _cofactor(rows, 0, j) for j, cell in enumerate(rows[0]) if cell) if rows else ONE


def inverse(rows: Rows) -> Rows:
    if not (scale := determinant(rows)):
        raise NoForm("a singular matrix")
    return [[_cofactor(rows, j, i) / scale for j in range(len(rows))] for i in range(len(rows))]
