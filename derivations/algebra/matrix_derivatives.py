"""Differentials: the first-order change in a term when a scalar, vector or matrix x moves by dx.

They follow the term as it is written, so the entries of a symmetric x move independently.
"""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra.context import Context
from derivations.algebra.derivatives import derivative
from derivations.algebra.forms import NoForm
from derivations.algebra.matrix_terms import (
    as_matrix,
    cells,
    extent,
    from_cells,
    invertible,
    is_zero,
    plus,
    times,
    traced,
    transposed,
    zero,
)
from derivations.laws import MultivariateNormal
from derivations.terms import (
    Column,
    DensityOf,
    Deriv,
    Entry,
    Norm,
    ProductOver,
    SumOver,
    children,
    contains,
    instance,
    is_infinite,
    is_matrix,
    substitute,
    with_children,
)


def differential(term: Any, x: Any, dx: Any, context: Context) -> Any:
    """Raises `NoForm` where there is no rule."""

    def d(part: Any) -> Any:
        return differential(part, x, dx, context)

    if not context.depends(term, x):
        return zero(*extent(term))
    if term == x:
        return dx
    if (meaning := context.model.meaning(term)) is not None:
        return d(meaning)
    if (rows := cells(term)) is not None:
        return from_cells([list(map(d, row)) for row in rows])
    match term:
        case Entry() if isinstance(x, Entry) and term.family == x.family:
            return times(*map(sp.KroneckerDelta, term.indices, x.indices), dx)
        case sp.Add():
            return plus(*map(d, term.args))
        case sp.Mul():
            args = term.args
            return plus(
                *(_with(args, at, d(each)) for at, each in enumerate(args) if context.depends(each, x))
            )
        case sp.Transpose():
            return transposed(d(term.arg))
        case sp.Inverse():
            return times(sp.S.NegativeOne, term, d(term.arg), term)
        case sp.MatPow() if term.exp.is_Integer and 0 < abs(term.exp) <= 16:
            return d(sp.MatMul(*[term.base if term.exp > 0 else sp.Inverse(term.base)] * abs(term.exp)))
        case sp.Trace():
            return traced(d(term.arg))
        case sp.Determinant():
            context.require(invertible(term.arg))
            return term * _of_logarithm(term, x, dx, context)
        case sp.log() if len(term.args) == 1:
            return _of_logarithm(term.args[0], x, dx, context)
        case DensityOf():
            return term * _of_logarithm(term, x, dx, context)
        case Norm() if term.order == 2:
            return traced(times(transposed(term.body), d(term.body))) / term
        case MatrixElement() if not context.depends(sp.Tuple(term.i, term.j), x):
            return MatrixElement(as_matrix(d(term.parent)), term.i, term.j)
        case SumOver() | Column():
            term = _clear_of(term, x, context)
            return term.with_body(differential(term.body, x, dx, context.inside(term, 0)))
        case sp.Pow() | sp.Function() if not any(is_matrix(each) for each in term.args) and all(
            isinstance(each, sp.Expr) for each in term.args
        ):
            return sp.Add(
                *(
                    _partial(term, at, context) * rate
                    for at, each in enumerate(term.args)
                    if not is_zero(rate := d(each))
                )
            )
    raise NoForm(f"no rule gives the differential of {term}")


def _with(factors: tuple[Any, ...], at: int, factor: Any) -> Any:
    """A product with one factor changed. A 1 x 1 matrix may come back as a scalar, which fits as well."""
    return times(*factors[:at], factor, *factors[at + 1 :])


def _clear_of(binder: Any, x: Any, context: Context) -> Any:
    """A finite sum or product whose range is fixed, with an index that x does not mention."""
    if context.conceals(binder) or any(is_infinite(end) or context.depends(end, x) for end in binder.outer):
        raise NoForm("the range is not fixed")
    if binder.variable not in x.free_symbols:
        return binder
    index = context.fresh(binder.variable, binder, x, spare="j k l")
    return binder.func(instance(binder, index), index, *binder.outer)


def _partial(term: Any, position: int, context: Context) -> sp.Expr:
    u = context.fresh("u", term)
    changed = with_children(term, [u if at == position else each for at, each in enumerate(term.args)])
    if contains(rate := derivative(changed, u, context), Deriv):
        raise NoForm(f"no rule gives the derivative of {term}")
    return substitute(rate, {u: term.args[position]})


def _of_logarithm(term: Any, x: Any, dx: Any, context: Context) -> sp.Expr:
    """The differential of log |term|. That is defined, so no factor of the term is zero."""
    if not context.depends(term, x):
        return sp.S.Zero
    match term:
        case sp.Mul() | sp.Abs():
            return sp.Add(*(_of_logarithm(each, x, dx, context) for each in term.args))
        case sp.Pow() if not context.depends(term.exp, x):
            return term.exp * _of_logarithm(term.base, x, dx, context)
        case sp.exp():
            return differential(term.args[0], x, dx, context)
        case sp.Determinant():
            return traced(times(sp.Inverse(term.arg), differential(term.arg, x, dx, context)))
        case DensityOf() if isinstance(term.law, MultivariateNormal):
            context.require(*term.law.conditions())
            return _of_logarithm(term.law.density(term.point), x, dx, context)
        case DensityOf():
            raise NoForm("the density may have an edge")
        case ProductOver():
            term = _clear_of(term, x, context)
            return SumOver(_of_logarithm(term.body, x, dx, context.inside(term, 0)), *term.args[1:])
    return differential(term, x, dx, context) / term


def is_polynomial(term: Any, x: Any, context: Context) -> bool:
    """Whether a term is written as a polynomial in the entries of x."""
    if term == x or not context.depends(term, x) or (isinstance(term, Entry) and term.family == x):
        return True
    if (meaning := context.model.meaning(term)) is not None:
        return is_polynomial(meaning, x, context)
    if isinstance(term, sp.Pow | sp.MatPow):
        is_square = isinstance(term.base, Norm) and term.base.order == 2 and term.exp.is_even
        return bool(term.exp.is_Integer and term.exp > 0) and is_polynomial(
            term.base.body if is_square else term.base, x, context
        )
    if isinstance(term, SumOver):
        return not any(is_infinite(end) or context.depends(end, x) for end in term.outer) and is_polynomial(
            term.body, x, context
        )
    kinds = (sp.Add, sp.Mul, sp.Trace, sp.Transpose, MatrixElement, sp.MatrixBase, sp.BlockMatrix)
    return isinstance(term, kinds) and all(is_polynomial(each, x, context) for each in children(term))
