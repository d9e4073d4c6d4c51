"""Derivatives of scalars, and the test that a term is smooth."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy.core.function import ArgumentIndexError
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra.context import Context
from derivations.algebra.signs import NONZERO, POSITIVE
from derivations.terms import (
    At,
    Call,
    Deriv,
    Entry,
    IntegralOver,
    NormalCdf,
    ProductOver,
    SumOver,
    Whole,
    children,
    instance,
    is_infinite,
    is_matrix,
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


def derivative(term: Any, x: Any, context: Context) -> sp.Expr:
    """The derivative by a symbol or an entry. What has no rule here stays a `Deriv`."""

    def d(part: sp.Expr) -> sp.Expr:
        return derivative(part, x, context)

    if not context.depends(term, x.parent if isinstance(x, MatrixElement) else x):
        return sp.S.Zero
    if term == x:
        return sp.S.One
    if (meaning := context.model.meaning(term)) is not None:
        return d(meaning)
    if isinstance(term, Entry | MatrixElement) and type(term) is type(x) and term.args[0] == x.args[0]:
        return sp.Mul(*map(sp.KroneckerDelta, term.args[1:], x.args[1:]))
    if any(map(is_matrix, (term, *children(term)))):
        return Deriv(term, x)
    if term.is_Add:
        return sp.Add(*map(d, term.args))
    if term.is_Mul:
        return sp.Add(
            *(sp.Mul(*term.args[:at], d(each), *term.args[at + 1 :]) for at, each in enumerate(term.args))
        )
    if term.is_Pow:
        base, power = term.args
        by_power = term * sp.log(base) * rate if (rate := d(power)) != 0 else 0
        return power * base ** (power - 1) * d(base) + by_power
    if isinstance(term, SumOver | ProductOver | IntegralOver):
        return _of_binder(term, x, context)
    if isinstance(term, Call) and [each for each in term.arguments if context.depends(each, x)] != [x]:
        return sp.Add(*(_partial(term, at, context) * d(each) for at, each in enumerate(term.arguments)))
    if isinstance(term, sp.Abs):
        return term / term.args[0] * d(term.args[0])
    if isinstance(term, sp.Piecewise):
        if not any(context.depends(condition, x) for _, condition in term.args):
            return sp.Piecewise(*((d(value), condition) for value, condition in term.args))
    elif isinstance(
        term, (*_ENTIRE, *_ON_POSITIVES, sp.polygamma, sp.factorial, sp.binomial, sp.tan, sp.asin, sp.acos)
    ):
        try:
            return sp.Add(
                *(term.fdiff(at) * rate for at, each in enumerate(term.args, 1) if (rate := d(each)) != 0)
            )
        except ArgumentIndexError:
            pass
    return Deriv(term, x)


def _partial(call: Call, position: int, context: Context) -> sp.Expr:
    u = context.fresh("u", call, spare="v w")
    arguments = [u if at == position else each for at, each in enumerate(call.arguments)]
    return At(Deriv(Call(call.name, *arguments), u), u, call.arguments[position])


def _of_binder(term: Any, x: Any, context: Context) -> sp.Expr:
    if context.conceals(term) or is_matrix(term.variable):
        return Deriv(term, x)
    if term.variable in x.free_symbols:
        index = context.fresh(term.variable, term, x, spare="j k l")
        term = term.func(instance(term, index), index, *term.outer)
    inside, inner = context.inside(term, 0), derivative(term.body, x, context.inside(term, 0))
    if isinstance(term, IntegralOver):  # only the limits may move: nothing here dominates an integrand
        ends = [end for end in ((term.upper, 1), (term.lower, -1)) if not is_infinite(end[0])]
        moved = (
            side * instance(term, end) * rate
            for end, side in ends
            if (rate := derivative(end, x, context)) != 0
        )
        return sp.Add(*moved) if inner == 0 else Deriv(term, x)
    if any(is_infinite(end) or context.depends(end, x) for end in term.outer):
        return Deriv(term, x)
    if isinstance(term, SumOver):
        content, primitive = inner.as_content_primitive(clear=False)
        return content * term.with_body(primitive)
    is_nonzero = inside.sign(term.body) <= NONZERO
    return term * SumOver(inner / term.body, *term.args[1:]) if is_nonzero else Deriv(term, x)


def is_smooth(term: Any, x: sp.Basic, context: Context) -> bool:
    """Whether `term` is continuously differentiable in x wherever the facts hold."""
    if term == x or not context.depends(term, x):
        return True
    if (meaning := context.model.meaning(term)) is not None:
        return is_smooth(meaning, x, context)
    if isinstance(term, SumOver | ProductOver):
        is_fixed = not any(is_infinite(end) or context.depends(end, x) for end in term.outer)
        return is_fixed and is_smooth(term.body, x, context.inside(term, 0))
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
