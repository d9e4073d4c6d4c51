"""Normal forms of matrices, and of the scalars made from them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra.explicit import determinant, entries
from derivations.algebra.forms import Form, total
from derivations.algebra.signs import ANY, POSITIVE, SignSet
from derivations.terms import Column, PositiveDefinite, component, fresh_index

if TYPE_CHECKING:
    from derivations.algebra.context import Context


def scalar_form(term: Any, context: Context) -> Form:
    """The form of a trace, a determinant, an element or a norm."""
    matrix = context.model.unfold(term.args[0])
    if isinstance(term, MatrixElement) and isinstance(matrix, Column):
        return context.form(component(matrix, term.i + 1))
    if (rows := entries(matrix, context)) is not None:
        if isinstance(term, sp.Trace):
            return total(row[at] for at, row in enumerate(rows))
        if isinstance(term, sp.Determinant):
            return determinant(rows)
        if isinstance(term, MatrixElement) and term.i.is_Integer and term.j.is_Integer:
            return rows[term.i][term.j]
    return context.atom(term.func(matrix, *map(context.normal, term.args[1:])))


def scalar_signs(term: Any, context: Context) -> SignSet:
    """The signs that a trace or a determinant can take."""
    return POSITIVE if context.holds(PositiveDefinite(term.args[0])) else ANY


def normal(matrix: Any, context: Context) -> Any:
    matrix = context.model.unfold(matrix)
    rows = entries(matrix, context)
    return matrix if rows is None else sp.ImmutableMatrix([[each.expr for each in row] for row in rows])


def equal(left: Any, right: Any, context: Context) -> bool:
    if not (left.is_Matrix and right.is_Matrix and all(map(context.equal, left.shape, right.shape))):
        return False
    left, right = context.model.unfold(left), context.model.unfold(right)
    if None not in (both := [entries(left, context), entries(right, context)]):
        return not any(a - b for rows in zip(*both, strict=True) for a, b in zip(*rows, strict=True))
    if left.shape[1] == 1:
        k = context.fresh(fresh_index(left, right))
        inside = context.inside(Column(k, k, 1, left.shape[0]), 0)
        return inside.equal(component(left, k), component(right, k))
    return left == right


def is_definite(matrix: Any, context: Context, strictly: bool) -> bool:
    """Sylvester's criterion, for a matrix that is written out."""
    rows = entries(context.model.unfold(matrix), context)
    if rows is None or any(rows[i][j] - rows[j][i] for i in range(len(rows)) for j in range(i)):
        return False
    minors = (determinant([row[:size] for row in rows[:size]]) for size in range(1, len(rows) + 1))
    return all(context.signs.of_form(minor) <= POSITIVE for minor in minors)
