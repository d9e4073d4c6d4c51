"""Functions of matrices."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy import S
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.scope import Scope
from lemmata.syntax.tree import Apply, Dots, Node, items
from lemmata.syntax.vocabulary import words

FUNCTIONS = words("det tr Tr trace diag vec")


def function_of(scope: Scope, node: Apply, name: str) -> Any:
    parts = items(node.inner)
    if name == "diag" and len(parts) > 1 and all(not isinstance(each, Dots) for each in parts):
        blocks = list(map(scope.read, parts))
        return a.assembled(
            scope, node, [[x if i == j else S.Zero for j in range(len(blocks))] for i, x in enumerate(blocks)]
        )
    matrix = scope.read(node.argument)
    if name == "vec" and t.is_matrix(matrix):
        (rows, columns), k = matrix.shape, t.fresh_index(matrix)
        column = sp.floor((k - 1) / rows)
        return t.Column(MatrixElement(matrix, k - 1 - rows * column, column), k, 1, rows * columns)
    if name == "diag":
        return _diagonal(scope, node, matrix)
    if not t.is_matrix(matrix):
        return matrix
    if name == "det":
        return sp.Determinant(a.square(scope, node, matrix, "take the determinant of"))
    return sp.Trace(a.square(scope, node, matrix, "take the trace of"))


def _diagonal(scope: Scope, node: Apply, matrix: Any) -> Any:
    if not t.is_matrix(matrix) or isinstance(matrix, sp.BlockMatrix):
        raise node.unreadable("a vector or a list of numbers for the diagonal")
    if 1 in matrix.shape:
        return (
            sp.ImmutableMatrix(sp.diag(*matrix))
            if isinstance(matrix, sp.MatrixBase)
            else sp.DiagMatrix(matrix)
        )
    k, length = t.fresh_index(matrix), a.square(scope, node, matrix, "take the diagonal of").shape[0]
    entries = t.Column(MatrixElement(matrix, k - 1, k - 1), k, 1, length)
    return entries if scope.prefers(node, "a vector", "a diagonal matrix") else sp.DiagMatrix(entries)


def extreme_eigenvalue(scope: Scope, node: Node, matrix: Any, which: str) -> Any:
    """Of a symmetric matrix, by Rayleigh's principle."""
    u = sp.MatrixSymbol("u@", a.square(scope, node, matrix, "take an eigenvalue of").shape[0], 1)
    unit = sp.Eq(a.multiplied(scope, node, [u.T, u]), 1, evaluate=False)
    body = sp.Piecewise(
        (a.multiplied(scope, node, [u.T, matrix, u]), unit & symmetric(matrix)), evaluate=False
    )
    return (t.Supremum if which == "max" else t.Infimum)(body, u, -S.Infinity, S.Infinity)


def spectral_norm(scope: Scope, node: Node, matrix: Any) -> Any:
    return a.raised(extreme_eigenvalue(scope, node, gram(matrix), "max"), S.Half)


def pseudo_inverse(matrix: Any) -> Any:
    ridge = t.fresh(t.symbol("delta"), matrix, spare="epsilon eta")
    damped = sp.MatAdd(gram(matrix), sp.MatMul(ridge, sp.Identity(matrix.shape[1])))
    return t.LimitOf(sp.MatMul(sp.Inverse(damped), sp.Transpose(matrix)), ridge, S.Zero, 1)


def side_by_side(run: t.Each) -> Any:
    """The matrix whose columns are the members of a run: the sum of each times a unit row."""
    j = t.fresh_index(run)
    unit = sp.Transpose(t.Column(sp.KroneckerDelta(j, run.variable), j, run.lower, run.upper))
    return t.SumOver(sp.MatMul(run.body, unit), *run.args[1:])


def gram(matrix: Any) -> Any:
    return sp.MatMul(
        sp.Transpose(matrix).doit(deep=False) if isinstance(matrix, sp.Transpose) else sp.Transpose(matrix),
        matrix,
    )


def equal(left: Any, right: Any) -> Any:
    return sp.Eq(left, right, evaluate=False)


def symmetric(matrix: Any) -> Any:
    return equal(matrix, sp.Transpose(matrix))
