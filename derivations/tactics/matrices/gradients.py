"""Proposals for gradients, found by carrying a differential to the end of each product."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import Context, NoForm
from derivations.tactics.presentation.tidy import tidy
from derivations.terms import Column, SumOver, is_matrix, substitute, subterms
from derivations.terms.matrices import (
    as_matrix,
    cells,
    extent,
    factors_of,
    from_cells,
    plus,
    times,
    traced,
    transposed,
    zero,
)
from derivations.theories.derivatives import differential, step_in


def has_matrices(term: sp.Basic, context: Context) -> bool:
    return any(map(is_matrix, subterms(context.model.unfold(term))))


def _unit(size: Any, position: Any, context: Context) -> Any:
    if size == 1:
        return sp.S.One
    if size.is_Integer and position.is_Integer:
        return sp.ImmutableMatrix(size, 1, lambda i, _: int(i == position))
    k = context.fresh("k", position, size, spare="j l")
    return Column(sp.KroneckerDelta(k, position + 1), k, 1, size)


def _pulled_back(change: Any, weight: Any, dx: Any, context: Context) -> Any:
    """The G for which tr(weightᵀ change) is tr(Gᵀ dx), where `change` is linear in dx."""

    def back(part: Any, by: Any) -> Any:
        return _pulled_back(part, by, dx, context)

    if not change.has(dx):
        return zero(*dx.shape)
    match change:
        case sp.MatrixSymbol():
            return weight
        case sp.Add():
            return plus(*(back(each, weight) for each in change.args))
        case sp.Transpose():
            return back(change.arg, transposed(weight))
        case sp.Trace():
            return back(change.arg, times(weight, sp.Identity(change.arg.rows)))
        case SumOver() if change.variable not in weight.free_symbols:
            return change.with_body(back(change.body, weight))
        case MatrixElement():
            row, column = (
                _unit(*each, context) for each in zip(change.parent.shape, change.args[1:], strict=True)
            )
            return back(change.parent, times(weight, row, transposed(column)))
        case sp.Mul():
            c, matrices = factors_of(change)
            if c.has(dx):
                fixed, moving = _parted(c, dx)
                return back(moving, traced(times(transposed(weight), fixed, *matrices)))
            at = next(at for at, each in enumerate(matrices) if each.has(dx))
            before, after = (map(transposed, reversed(each)) for each in (matrices[:at], matrices[at + 1 :]))
            return back(matrices[at], times(c, *before, weight, *after))
    raise NoForm("the differential is not of a known shape")


def _parted(product: sp.Expr, dx: Any) -> tuple[sp.Expr, sp.Expr]:
    factors = sp.Mul.make_args(product)
    return sp.Mul(*(each for each in factors if not each.has(dx))), next(
        each for each in factors if each.has(dx)
    )


def _jacobian(change: Any, dx: Any, context: Context) -> Any:
    """The J for which a column in normal form is J dx."""
    if not change.has(dx):
        return zero(extent(change)[0], dx.rows)
    if not is_matrix(change):
        return transposed(_pulled_back(change, sp.S.One, dx, context))
    if (rows := cells(change)) is not None:
        return from_cells([[_jacobian(each, dx, context)] for (each,) in rows])
    if isinstance(change, sp.MatAdd):
        return plus(*(_jacobian(each, dx, context) for each in change.args))
    if isinstance(change, SumOver):
        return change.with_body(_jacobian(change.body, dx, context.inside(change, 0)))
    c, matrices = factors_of(change)
    if c.has(dx):
        return times(*matrices, _jacobian(c, dx, context))
    if matrices == [change] != [dx]:
        raise NoForm("the differential is not of a known shape")
    return (
        sp.Identity(dx.rows)
        if change == dx
        else times(c, *matrices[:-1], _jacobian(matrices[-1], dx, context))
    )


def rate_of(body: Any, x: Any, context: Context) -> Any:
    """A proposal for the gradient of a scalar, or the Jacobian of a vector. Raises `NoForm`."""
    dx = step_in(x, context, body)
    change = differential(body, x, dx, context)
    if is_matrix(body):
        if (body.cols, x.cols) != (1, 1):
            raise NoForm("a matrix has no Jacobian")
        return as_matrix(_jacobian(context.normal(change), dx, context))
    if any(each.has(dx) for each in subterms(change) if cells(each)):
        change = context.normal(change)
    return as_matrix(_pulled_back(change, sp.S.One, dx, context))


def quadratic_parts(body: sp.Expr, x: Any, context: Context, sign: int = 1) -> tuple[Any, Any]:
    """The gradient at 0 of a quadratic in a vector, and `sign` times its Hessian. Raises `NoForm`."""
    slope = rate_of(body, x, context)
    curvature = tidy(times(sp.S(sign), rate_of(slope, x, context)), context)
    if context.depends(curvature, x):
        raise NoForm("not a quadratic")
    return tidy(substitute(slope, {x: sp.ZeroMatrix(*x.shape)}), context), curvature
