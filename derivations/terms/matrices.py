"""Building matrix terms as they are written. SymPy's operators would cancel factors that have no inverse.

Here a 1 x 1 product is a scalar, so one formula serves numbers, vectors and any mixture of them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy as sp

from derivations.terms import Covariance, Shape, SumOver, Variance, is_matrix, shape_of

SCALAR = (sp.S.One, sp.S.One)


def extent(term: Any) -> Shape:
    return shape_of(term) or SCALAR


def zero(rows: Any, cols: Any) -> Any:
    return sp.S.Zero if (rows, cols) == SCALAR else sp.ZeroMatrix(rows, cols)


def is_zero(term: Any) -> bool:
    if isinstance(term, sp.MatrixBase):
        return all(each == 0 for each in term)
    return isinstance(term, sp.ZeroMatrix) or term == 0


def as_matrix(term: Any) -> Any:
    if isinstance(term, sp.Trace) and term.arg.shape == SCALAR:
        return term.arg
    return term if is_matrix(term) else sp.ImmutableMatrix([[term]])


def as_value(term: Any) -> Any:
    if shape_of(term) != SCALAR:
        return term
    if isinstance(term, sp.MatrixBase | sp.Identity | sp.ZeroMatrix):
        return term[0, 0]
    return plus(*term.args) if isinstance(term, sp.MatAdd) else sp.Trace(term)


def like(value: Any, term: Any) -> Any:
    """`value` as a matrix if `term` is one, and otherwise as a scalar."""
    return as_matrix(value) if is_matrix(term) else as_value(value)


def factors_of(term: Any) -> tuple[sp.Expr, list[Any]]:
    """The scalar factor of a product, and its matrices in order."""
    if not isinstance(term, sp.MatMul):
        return (sp.S.One, [term]) if is_matrix(term) else (term, [])
    parts = [factors_of(each) for each in term.args]
    return sp.Mul(*(c for c, _ in parts)), [each for _, matrices in parts for each in matrices]


def times(*factors: Any) -> Any:
    parts = [factors_of(each) for each in factors]
    c, matrices = sp.Mul(*(c for c, _ in parts)), [each for _, matrices in parts for each in matrices]
    if not matrices:
        return c
    if c == 0 or any(map(is_zero, matrices)):
        return zero(matrices[0].rows, matrices[-1].cols)
    matrices = [each for each in matrices if not isinstance(each, sp.Identity)] or matrices[:1]
    is_scalar = (matrices[0].rows, matrices[-1].cols) == SCALAR
    args = [c] * (c != 1 and not is_scalar) + matrices
    product = args[0] if len(args) == 1 else sp.MatMul(*args)
    return c * as_value(product) if is_scalar else product


def plus(*terms: Any) -> Any:
    if extent(terms[0]) == SCALAR:
        return sp.Add(*map(as_value, terms))
    parts = [each for term in terms for each in summands(term) if not is_zero(each)] or [terms[0]]
    return parts[0] if len(parts) == 1 else sp.MatAdd(*parts)


def summands(term: Any) -> list[Any]:
    return [part for each in term.args for part in summands(each)] if isinstance(term, sp.Add) else [term]


def minus(left: Any, right: Any) -> Any:
    return plus(left, *(times(sp.S.NegativeOne, each) for each in summands(right)))


def transposed(term: Any) -> Any:
    match term:
        case sp.Transpose():
            return term.arg
        case sp.MatMul():
            return like(times(*map(transposed, reversed(term.args))), term)
        case sp.ZeroMatrix():
            return sp.ZeroMatrix(term.cols, term.rows)
        case sp.MatrixBase() | sp.BlockMatrix():
            return as_matrix(
                from_cells([list(map(transposed, each)) for each in zip(*cells(term) or (), strict=True)])
            )
        case Covariance():
            return Covariance(term.args[1], term.args[0], term.given)
        case sp.MatAdd() if term.has(Covariance, Variance):
            return sp.MatAdd(*map(transposed, term.args))
        case SumOver():
            return term.with_body(transposed(term.body))
    return sp.Transpose(term) if is_matrix(term) and not isinstance(term, sp.Identity | Variance) else term


def inverted(term: Any) -> Any:
    if isinstance(term, sp.Inverse | sp.Identity):
        return term.arg if isinstance(term, sp.Inverse) else term
    c, matrices = factors_of(as_value(term))
    if len(matrices) == 1 and c != 1:
        return times(1 / c, inverted(matrices[0]))
    return sp.Inverse(term) if matrices else 1 / c


def traced(term: Any) -> sp.Expr:
    c, matrices = factors_of(as_value(term))
    return c * sp.Trace(times(*matrices)) if matrices and not is_zero(term) else c * int(not matrices)


def cells(term: Any) -> list[list[Any]] | None:
    """The entries or the blocks of a matrix that is written out."""
    if isinstance(term, sp.BlockMatrix):
        return [[as_value(each) for each in row] for row in term.blocks.tolist()]
    return term.tolist() if isinstance(term, sp.MatrixBase) else None


def from_cells(rows: Sequence[Sequence[Any]]) -> Any:
    if len(rows) == len(rows[0]) == 1:
        return rows[0][0]
    inner: list[Any] = [line for row in rows for line in (len(row) == 1 and cells(row[0])) or [list(row)]]
    if len({tuple(extent(each)[1] for each in line) for line in inner}) == 1:
        rows = inner  # a column of rows of blocks is a grid
    if all(extent(each) == SCALAR for row in rows for each in row):
        return sp.ImmutableMatrix([[as_value(each) for each in row] for row in rows])
    return sp.BlockMatrix([[as_matrix(each) for each in row] for row in rows])


def invertible(matrix: Any) -> sp.Basic:
    """The fact that a square matrix, or a number, has an inverse."""
    return sp.Ne(sp.Determinant(matrix) if is_matrix(matrix) else matrix, 0, evaluate=False)


def stacked(parts: Any) -> Any:
    return from_cells([[each] for each in parts])


def covariance(first: Any, second: Any, given: Any) -> Any:
    first, second = as_value(first), as_value(second)
    return Variance(first, given) if first == second else Covariance(first, second, given)


def pair_in(term: Variance | Covariance) -> tuple[Any, Any] | None:
    """The two vectors or scalars that a variance or covariance is of."""
    return (term.args[0], term.args[-2]) if all(extent(each)[1] == 1 for each in term.args[:-1]) else None
