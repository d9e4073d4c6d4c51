"""Integrals and sums: linearity, telescoping, and moving or cutting the range."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.guard import require_defined
from derivations.kernel.rule import need, rule
from derivations.kernel.totals import Total, is_scalar
from derivations.terms import (
    IntegralOver,
    ProductOver,
    SumOver,
    Whole,
    instance,
    is_infinite,
    is_matrix,
    ordered,
    substitute,
)
from derivations.theories.limits import limit


@rule("linearity", r"\int \big(a f(x) + b g(x)\big)\,dx = a \int f(x)\,dx + b \int g(x)\,dx")
def termwise(term: Total, context: Context, pieces: sp.Tuple) -> sp.Expr:
    need(not is_matrix(term) and not any(context.depends(c, term.variable) for c, _ in pieces))
    need(context.inside(term, 0).equal(term.body, sp.Add(*(c * body for c, body in pieces))))
    return sp.Add(*(c * term.with_body(body) for c, body in pieces))


@rule("the sum telescopes", r"\sum_{k=a}^{b} \big(G(k + 1) - G(k)\big) = G(b + 1) - G(a)")
def telescope(term: SumOver, context: Context, primitive: sp.Expr) -> sp.Expr:
    k, inside = term.variable, context.inside(term, 0)
    following = substitute(primitive, {k: k + 1})
    need(is_scalar(term) and not is_infinite(term.lower) and inside.equal(following - primitive, term.body))
    need(not context.conceals(term.with_body(primitive)))
    require_defined(term.with_body(following), context)
    context.require(ordered(term.lower, term.upper + 1))
    is_series = is_infinite(term.upper)
    last = limit(primitive, k, sp.oo, 0, context) if is_series else substitute(following, {k: term.upper})
    need(not is_infinite(last))
    return last - substitute(primitive, {k: term.lower})


@rule("the product telescopes", r"\prod_{k=a}^{b} \frac{G(k + 1)}{G(k)} = \frac{G(b + 1)}{G(a)}")
def telescope_product(term: ProductOver, context: Context, running: sp.Expr) -> sp.Expr:
    k, inside = term.variable, context.inside(term, 0)
    need(not is_matrix(term) and not any(map(is_infinite, term.outer)))
    need(not context.conceals(term.with_body(running)))
    need(inside.equal(following := substitute(running, {k: k + 1}), term.body * running))
    need(inside.sign(running) == inside.sign(following) == {1})
    context.require(ordered(term.lower, term.upper + 1))
    return substitute(following, {k: term.upper}) / substitute(running, {k: term.lower})


@rule("shift the index", r"\sum_{k=a}^{b} f(k) = \sum_{k=a-s}^{b-s} f(k + s)", keeps_defined=True)
def shift_index(term: SumOver, context: Context, shift: sp.Expr) -> sp.Expr:
    need(not context.depends(shift, k := term.variable))
    context.require(Whole(shift))
    return SumOver(instance(term, k + shift), k, term.lower - shift, term.upper - shift)


@rule("split the range", r"\int_a^c f = \int_a^b f + \int_b^c f")
def split_range(term: IntegralOver | SumOver, context: Context, point: sp.Expr) -> sp.Expr:
    """A sum is cut after `point`."""
    need(is_scalar(term))
    body, x, lower, upper = term.args
    if is_sum := isinstance(term, SumOver):
        context.require(Whole(point))
    after = point + int(is_sum)
    context.require(ordered(lower, after), ordered(point, upper))
    return term.func(body, x, lower, point) + term.func(body, x, after, upper)


@rule("add and take away the first terms", r"\sum_{k=a}^{b} f(k) = \sum_{k=a-1}^{b} f(k) - f(a - 1)")
def extend_range(term: SumOver, context: Context) -> sp.Expr:
    need(is_scalar(term) and not is_infinite(term.lower))
    context.require(ordered(term.lower - 1, term.upper))
    extra = instance(term, term.lower - 1)
    return SumOver(term.body, term.variable, term.lower - 1, term.upper) - extra


@rule("exchange with the finite sum", r"\int \sum_{i=1}^N f_i(x)\,dx = \sum_{i=1}^N \int f_i(x)\,dx")
def exchange(term: Total, context: Context, inner: SumOver) -> sp.Expr:
    need(context.has_fixed_range(inner, term.variable) and not context.conceals(inner))
    need(term.variable != inner.variable and not context.depends(sp.Tuple(*term.outer), inner.variable))
    need(context.inside(term, 0).equal(term.body, inner))
    return inner.with_body(term.with_body(inner.body))
