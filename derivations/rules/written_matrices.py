"""Determinants, inverses and products of matrices that are written out."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.rules.algebraic import by_algebra
from derivations.rules.rule import rule

multiply_out = by_algebra("multiply_out", "multiply out", r"(AB)_{ij} = \sum_k A_{ik} B_{kj}")


def _written_determinant(matrix: Any) -> sp.Expr:
    if matrix.rows == 1:
        return matrix[0]
    return sp.Add(
        *(
            (-1) ** j * matrix[0, j] * _written_determinant(matrix.minor_submatrix(0, j))
            for j in range(matrix.cols)
        )
    )


@rule("expand along the first row", r"\det \begin{pmatrix} a & b \\ c & d \end{pmatrix} = ad - bc")
def cofactor_expansion(term: Any, context: Context) -> Any:
    is_written = isinstance(term, sp.Determinant) and isinstance(term.arg, sp.MatrixBase)
    return _written_determinant(term.arg) if is_written else None


@rule("the adjugate over the determinant", r"A^{-1} = \frac{1}{\det A} \operatorname{adj} A")
def adjugate(term: Any, context: Context) -> Any:
    if not isinstance(term, sp.Inverse):
        return None
    matrix = context.model.unfold(term.arg)
    if not isinstance(matrix, sp.MatrixBase) or matrix.rows < 2:
        return None
    context.require(sp.Ne(sp.Determinant(term.arg), 0, evaluate=False))
    size = matrix.rows
    cofactors = sp.ImmutableMatrix(
        size, size, lambda i, j: (-1) ** (i + j) * _written_determinant(matrix.minor_submatrix(j, i))
    )
    return sp.MatMul(1 / sp.Determinant(term.arg), cofactors)
