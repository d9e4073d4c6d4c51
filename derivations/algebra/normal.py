"""From a term to its normal form. Whatever has no rule here becomes an atom with normal arguments."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy.core.relational import Relational
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import functions, sums
from derivations.algebra.extensions import extensions
from derivations.algebra.forms import ONE, ZERO, Form, Indicator, NoForm, as_form, from_base, product, total
from derivations.terms import (
    Binder,
    Call,
    Conditional,
    Each,
    IntegralOver,
    MaxOver,
    MinOver,
    Norm,
    NormalCdf,
    OrderStatistic,
    ProductOver,
    SumOver,
    Whole,
    children,
    is_infinite,
    is_matrix,
    with_children,
)
from derivations.terms.quantiles import OfLaw

if TYPE_CHECKING:
    from derivations.algebra.context import Context

# Functions that are defined by others.
SPELLED_OUT: dict[type, Any] = {
    sp.factorial: lambda n: sp.gamma(n + 1, evaluate=False),
    sp.beta: lambda a, b: sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b),
    sp.loggamma: lambda z: sp.log(sp.gamma(z)),
    sp.RisingFactorial: lambda a, n: sp.gamma(a + n) / sp.gamma(a),
    sp.erf: lambda z: 2 * NormalCdf(sp.sqrt(2) * z) - 1,
    sp.erfc: lambda z: 2 * NormalCdf(-sp.sqrt(2) * z),
    sp.sinh: lambda z: (sp.exp(z) - sp.exp(-z)) / 2,
    sp.cosh: lambda z: (sp.exp(z) + sp.exp(-z)) / 2,
    sp.tanh: lambda z: (sp.exp(2 * z) - 1) / (sp.exp(2 * z) + 1),
    sp.atanh: lambda z: sp.log((1 + z) / (1 - z)) / 2,
    sp.tan: lambda z: sp.sin(z) / sp.cos(z),
    sp.cot: lambda z: sp.cos(z) / sp.sin(z),
    sp.sec: lambda z: 1 / sp.cos(z),
}


def to_form(term: Any, context: Context) -> Form:
    form = context.form
    if term.is_Rational:
        return as_form(Fraction(int(term.p), int(term.q)))
    if term.is_Number or term in (sp.zoo, sp.I) or is_matrix(term) or not isinstance(term, sp.Expr):
        raise NoForm(f"{term} is not a real number")
    if (meaning := context.model.meaning(term)) is not None:
        return form(meaning)
    if term.is_Add:
        return total(map(form, term.args))
    if term.is_Mul:
        return product(map(form, term.args))
    if isinstance(term, sp.exp) or term is sp.E:
        return functions.exponential(form(term.args[0]) if term.args else ONE, context)
    if term.is_Pow:
        if term.exp.is_Integer and term.exp < 0:  # invert first, so that a power is never factored again
            return (form(term.base) ** -1) ** int(-term.exp)
        if not term.exp.is_Integer:
            context.signs.learn(term.base)
        return functions.power(form(term.base), form(term.exp), context)
    if isinstance(term, OfLaw) or isinstance(term, NormalCdf) and context.model.unfold(term).has(OfLaw):
        return extensions.law_form(term, context)
    is_ranked = isinstance(term, OrderStatistic) and isinstance(term.sample, Each)
    if is_ranked and term.rank in (1, term.sample.upper - term.sample.lower + 1):
        return form((MinOver if term.rank == 1 else MaxOver)(*term.sample.args))
    if isinstance(term, sp.Piecewise):
        return _cases(term, context)
    if isinstance(term, sp.Function | sp.Max | sp.Min) and (known := _function(term, context)) is not None:
        return known
    if isinstance(term, SumOver | ProductOver) and not any(map(is_infinite, term.outer)):
        term = context.model.unfold(term)
        if not context.conceals(term):
            return (sums.summed if isinstance(term, SumOver) else sums.multiplied)(term, context)
    if isinstance(term, sp.Trace | sp.Determinant | MatrixElement | Norm):
        return extensions.scalar_form(term, context)
    if isinstance(term, Conditional | SumOver | IntegralOver) and (context.model.arbitrary or term.has(Call)):
        known = extensions.lawless_form(term, context)
        if known is not None:
            return known
    rebuilt = with_normal_parts(term, context)
    if rebuilt.func is not term.func or (rebuilt != term and context.model.meaning(rebuilt) is not None):
        return form(rebuilt)
    return context.atom(rebuilt)


def _function(term: Any, context: Context) -> Form | None:
    if term.func in SPELLED_OUT:
        return context.form(SPELLED_OUT[term.func](*map(context.normal, term.args)))
    forms = [context.form(each) for each in term.args]
    z = forms[-1]
    match term:
        case sp.log() if len(forms) == 1:
            context.signs.learn(term.args[0])
            return functions.logarithm(z, context)
        case sp.log():
            return context.form(sp.log(term.args[0]) / sp.log(term.args[1]))
        case sp.Abs():
            context.signs.learn(term.args[0])
            return functions.absolute(z, context)
        case sp.gamma():
            return functions.gamma(z, context)
        case sp.binomial():
            return _choose(forms[0], z, context)
        case sp.polygamma() if isinstance(n := forms[0].exponent, int) and n >= 0:
            return functions.polygamma(n, z, context)
        case NormalCdf():
            return functions.normal_cdf(z, context)
        case sp.sin():
            return functions.sine(z, context)
        case sp.atan() | sp.atan2():
            return functions.angle(forms[0], forms[1] if len(forms) == 2 else ONE, context)
        case sp.asin() | sp.acos():
            return functions.arc(term, z, context)
        case sp.KroneckerDelta():
            return event(sp.Eq(*term.args[:2], evaluate=False), context)
        case sp.sign() if len(signs := context.signs.of_form(z)) == 1:
            return as_form(min(signs))
        case sp.floor() | sp.ceiling() if context.is_whole(z):
            return z
        case sp.Max() | sp.Min():
            sense = 1 if isinstance(term, sp.Max) else -1
            beats = (
                a
                for a in forms
                if all(min(context.signs.of_form((a - b) * sense), default=0) >= 0 for b in forms)
            )
            return next(beats, None)
    return None


def _choose(n: Form, k: Form, context: Context) -> Form:
    if isinstance(count := k.exponent, int) and count < 100:
        return product((n - j) / (j + 1) for j in range(count)) if count >= 0 else ZERO
    top, bottom, rest = (functions.gamma(each + 1, context) for each in (n, k, n - k))
    return top / bottom / rest


def _cases(term: sp.Piecewise, context: Context) -> Form:
    result, remaining = ZERO, ONE
    for value, condition in term.args:
        if chosen := remaining * event(condition, context):
            # On an equality the branch could lose a variable that the other branches keep.
            inside = context if chosen == ONE or condition.has(sp.Eq) else context.assuming(condition)
            result += chosen * inside.form(value)
            remaining -= chosen
    if remaining:
        raise NoForm("the cases do not cover every value")
    return result


def event(condition: Any, context: Context) -> Form:
    """The form of the indicator of a condition."""
    if isinstance(condition, sp.And):
        return product(event(each, context) for each in condition.args)
    if isinstance(condition, sp.Or):
        return 1 - product(1 - event(each, context) for each in condition.args)
    if isinstance(condition, sp.Not):
        return 1 - event(condition.args[0], context)
    if context.holds(condition):
        return ONE
    if context.holds(condition.negated if isinstance(condition, Relational) else sp.Not(condition)):
        return ZERO
    if isinstance(condition, Whole) and context.holds(Whole(twice := 2 * condition.subject)):
        return (1 + context.form(sp.Pow(-1, twice, evaluate=False))) / 2
    if isinstance(condition, sp.Ne | sp.Le | sp.Ge):
        return 1 - event(condition.negated, context)
    if (plainer := _by_parts(context.model.unfold(condition), context)) is not None:
        return event(plainer, context)
    if isinstance(condition, sp.Eq | sp.Lt | sp.Gt) and not is_matrix(condition.lhs):
        gap = context.form(condition.lhs) - context.form(condition.rhs)
        is_equality = isinstance(condition, sp.Eq)
        flip = functions.is_negated(gap) if is_equality else isinstance(condition, sp.Lt)
        condition = (sp.Eq if is_equality else sp.Gt)((-gap if flip else gap).expr, 0, evaluate=False)
    return from_base(Indicator(condition))


def _by_parts(condition: Any, context: Context) -> Any:
    """A condition on a largest, a smallest or a rounded value, as one on what that is taken of."""
    for each in (condition, condition.reversed) if isinstance(condition, sp.Eq | sp.Lt | sp.Gt) else ():
        subject, bound = each.args
        if isinstance(subject, sp.Max | sp.Min) and not isinstance(each, sp.Eq):
            join = sp.Or if isinstance(subject, sp.Max) == isinstance(each, sp.Gt) else sp.And
            return join(*(each.func(part, bound) for part in subject.args))
        if (
            isinstance(subject, sp.floor | sp.ceiling)
            and isinstance(each, sp.Eq)
            and context.holds(Whole(bound))
        ):
            gap = (subject.args[0] - bound) * (1 if isinstance(subject, sp.floor) else -1)
            return sp.And(gap >= 0, gap < 1)
    return None


def to_normal(term: Any, context: Context) -> Any:
    """One chosen spelling of any term: a scalar, a matrix, a law, an event or a tuple of them."""
    if is_matrix(term):
        return extensions.matrix_normal(term, context)
    if isinstance(term, sp.Expr):
        try:
            return context.form(term).expr
        except NoForm:
            return term
    return with_normal_parts(term, context)


def with_normal_parts(term: Any, context: Context) -> Any:
    """`term` with its arguments in normal form and its bound variable given a standard name."""
    term = context.model.unfold(term)
    if not children(term) or context.conceals(term):
        return term
    renamed = isinstance(term, Binder) and isinstance(term.variable, sp.Symbol)
    term = sums.opened(term, context) if renamed else term
    parts = [
        part if isinstance(term, Binder) and position == 1 else context.inside(term, position).normal(part)
        for position, part in enumerate(children(term))
    ]
    term = with_children(term, parts)
    return sums.closed(term) if renamed else term
