"""Differentials of scalars, vectors and matrices, and the tests that a term is smooth."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import sympy as sp
from sympy.core.function import ArgumentIndexError
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra.context import Context
from derivations.algebra.forms import NoForm
from derivations.algebra.scope import may_jump
from derivations.algebra.signs import NONZERO, POSITIVE
from derivations.laws import MultivariateNormal
from derivations.terms import (
    At,
    Call,
    Column,
    DensityOf,
    Deriv,
    Entry,
    Every,
    Formula,
    IntegralOver,
    Norm,
    NormalCdf,
    ProductOver,
    SumOver,
    Whole,
    children,
    contains,
    instance,
    is_matrix,
    rename,
)
from derivations.terms.matrices import (
    as_matrix,
    as_value,
    cells,
    extent,
    from_cells,
    invertible,
    plus,
    times,
    traced,
    transposed,
    zero,
)

_ENTIRE = (
    sp.Add,
    sp.Mul,
    sp.exp,
    sp.sin,
    sp.cos,
    sp.atan,
    sp.sinh,
    sp.cosh,
    sp.tanh,
    sp.erf,
    sp.erfc,
    NormalCdf,
)
_ON_POSITIVES = (sp.log, sp.gamma, sp.loggamma, sp.beta)
_DIFFERENTIABLE = (
    *_ENTIRE,
    *_ON_POSITIVES,
    sp.polygamma,
    sp.factorial,
    sp.binomial,
    sp.tan,
    sp.asin,
    sp.acos,
)


def derivative(term: Any, x: Any, context: Context) -> Any:
    """The derivative by a symbol or an entry. What has no rule here stays a `Deriv`."""
    return differential(term, x, sp.S.One, context)


def differential(term: Any, x: Any, dx: Any, context: Context) -> Any:
    """The first-order change when x moves by dx. The entries of a symmetric x move independently."""

    def d(part: Any) -> Any:
        return differential(part, x, dx, context)

    if not context.depends(term, x.parent if isinstance(x, MatrixElement) else x):
        return zero(*extent(term))
    if term == x:
        return dx
    if (meaning := context.model.meaning(term)) is not None:
        return d(meaning)
    if (rows := cells(term)) is not None:
        return from_cells([list(map(d, row)) for row in rows])
    args = term.args
    match term:
        case Entry() | MatrixElement() if type(term) is type(x) and args[0] == x.args[0]:
            return times(*map(sp.KroneckerDelta, args[1:], x.args[1:]), dx)
        case _ if isinstance(x, MatrixElement) and any(map(is_matrix, args)):
            pass  # that is an entry of a gradient
        case sp.Add():
            return plus(*map(d, args))
        case sp.Mul():
            return plus(*(times(*args[:at], d(each), *args[at + 1 :]) for at, each in enumerate(args)))
        case sp.Pow():
            by_power = term * sp.log(term.base) * rate if (rate := d(term.exp)) != 0 else 0
            return term.exp * term.base ** (term.exp - 1) * d(term.base) + by_power
        case sp.Abs():
            return term / args[0] * d(args[0])
        case sp.Piecewise() if not any(context.depends(condition, x) for _, condition in args):
            return sp.Piecewise(*((d(value), condition) for value, condition in args))
        case sp.log() if len(args) == 1 and (is_matrix(x) or contains(term, sp.Determinant, DensityOf)):
            return _of_logarithm(args[0], x, dx, context)
        case sp.Function() if isinstance(term, _DIFFERENTIABLE):
            with suppress(ArgumentIndexError):
                return sp.Add(
                    *(term.fdiff(at) * rate for at, each in enumerate(args, 1) if (rate := d(each)) != 0)
                )
        case Call() if not any(map(is_matrix, args)) and [
            each for each in args[1:] if context.depends(each, x)
        ] != [x]:
            return sp.Add(*(_partial(term, at, context) * d(each) for at, each in enumerate(args[1:])))
        case SumOver() | Column() | ProductOver() | IntegralOver() if not context.conceals(term):
            if (found := _of_binder(_clear_of(term, x, context), x, dx, context)) is not None:
                return found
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
        case DensityOf(law=MultivariateNormal()):
            return term * _of_logarithm(term, x, dx, context)
        case Norm() if term.order == 2:
            return traced(times(transposed(term.body), d(term.body))) / term
        case MatrixElement() if not context.depends(sp.Tuple(term.i, term.j), x):
            return MatrixElement(as_matrix(d(term.parent)), term.i, term.j)
    if dx != 1:
        raise NoForm(f"no rule gives the differential of {term}")
    return Deriv(term, x)


def _partial(call: Call, position: int, context: Context) -> sp.Expr:
    u = context.fresh("u", call, spare="v w")
    arguments = [u if at == position else each for at, each in enumerate(call.arguments)]
    return At(Deriv(Call(call.name, *arguments), u), u, call.arguments[position])


def _clear_of(binder: Any, x: Any, context: Context) -> Any:
    """The binder with a variable that x does not mention."""
    if binder.variable not in x.free_symbols:
        return binder
    index = context.fresh(binder.variable, binder, x, spare="j k l")
    return binder.func(instance(binder, index), index, *binder.outer)


def _of_binder(term: Any, x: Any, dx: Any, context: Context) -> Any:
    inside = context.inside(term, 0)
    if isinstance(term, IntegralOver):  # only the limits may move: nothing here dominates an integrand
        if is_matrix(term) or is_matrix(term.variable) or context.depends(term.body, x):
            return None
        if may_jump(term.body, term.bound, context):
            return None  # the slope is the integrand only where that is continuous
        ends = (each for each in ((term.upper, 1), (term.lower, -1)) if context.depends(each[0], x))
        return sp.Add(*(side * instance(term, end) * differential(end, x, dx, context) for end, side in ends))
    if not context.has_fixed_range(term, x):
        return None
    inner = differential(term.body, x, dx, inside)
    if isinstance(term, ProductOver):
        return (
            term * SumOver(inner / term.body, *term.args[1:]) if inside.sign(term.body) <= NONZERO else None
        )
    if is_matrix(term):
        return term.with_body(inner)
    content, primitive = inner.as_content_primitive(clear=False)
    return content * term.with_body(primitive)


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
        case DensityOf(law=MultivariateNormal()):
            context.require(*term.law.conditions())
            return _of_logarithm(term.law.density(term.point), x, dx, context)
        case ProductOver() if context.has_fixed_range(term, x) and not context.conceals(term):
            term = _clear_of(term, x, context)
            return SumOver(_of_logarithm(term.body, x, dx, context.inside(term, 0)), *term.args[1:])
    return differential(term, x, dx, context) / term


def step_in(x: Any, context: Context, *avoid: sp.Basic) -> Any:
    """A new variable for a small change in x."""
    return context.fresh(sp.MatrixSymbol("dx", *x.shape), x, *avoid)


def is_derivative(rate: Any, body: Any, x: Any, context: Context) -> bool:
    """Whether `rate` is the gradient of a scalar, or the Jacobian of a vector, in a vector or matrix x."""
    dx = step_in(x, context, body, rate)
    if extent(rate) != extent(Deriv(body, x)) or (is_matrix(body) and (body.cols, x.cols) != (1, 1)):
        return False
    change = times(rate, dx) if is_matrix(body) else traced(times(transposed(rate), dx))
    return context.equal(as_value(differential(body, x, dx, context)), change)


def is_smooth(term: Any, x: sp.Basic, context: Context) -> bool:
    """Whether `term` is continuously differentiable in x wherever the facts hold."""
    if term == x or not context.depends(term, x):
        return True
    if (meaning := context.model.meaning(term)) is not None:
        return is_smooth(meaning, x, context)
    if isinstance(term, SumOver | ProductOver):
        return context.has_fixed_range(term, x) and is_smooth(term.body, x, context.inside(term, 0))
    if term.is_Pow:
        is_whole = not context.depends(term.exp, x) and context.holds(Whole(term.exp))
        is_polynomial = is_whole and min(context.sign(term.exp), default=0) >= 0
        is_regular = is_polynomial or context.sign(term.base) <= (NONZERO if is_whole else POSITIVE)
    elif isinstance(term, _ON_POSITIVES):
        is_regular = all(context.sign(each) <= POSITIVE for each in term.args)
    elif isinstance(term, sp.Abs | sp.tan):
        is_regular = (
            context.sign(term.args[0] if isinstance(term, sp.Abs) else sp.cos(term.args[0])) <= NONZERO
        )
    else:
        is_regular = isinstance(term, (*_ENTIRE, Call))
    return is_regular and all(is_smooth(each, x, context) for each in term.args)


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
        return context.has_fixed_range(term, x) and is_polynomial(term.body, x, context)
    kinds = (sp.Add, sp.Mul, sp.Trace, sp.Transpose, MatrixElement, sp.MatrixBase, sp.BlockMatrix)
    return isinstance(term, kinds) and all(is_polynomial(each, x, context) for each in children(term))


def direction(function: Formula, lower: sp.Expr, upper: sp.Expr, context: Context) -> int | None:
    """1 if a function rises smoothly between the bounds, -1 if it falls."""
    body, x = function.args
    inside = context.inside(IntegralOver(body, x, lower, upper), 0)
    if not is_smooth(body, x, inside):
        return None
    rate = derivative(body, x, inside)
    stated = (fact for fact in inside.facts if isinstance(fact, Every) and fact.has(Call))
    inside = inside.assuming(*(rename(each.subject, dict.fromkeys(each.indices, x)) for each in stated))
    return min(signs) if (signs := inside.sign(rate)) in ({1}, {-1}) else None
