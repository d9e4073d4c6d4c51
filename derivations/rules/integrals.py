"""Integrals and sums: by recognising a density, by an antiderivative, and by moving the variable."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.guard import require_defined
from derivations.kernel.rule import need, rule
from derivations.laws import Law, Written
from derivations.terms import (
    Domain,
    Every,
    ExpectUnder,
    Formula,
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
from derivations.theories.derivatives import derivative, direction, is_smooth
from derivations.theories.limits import at_ends, limit

Total = IntegralOver | SumOver | ExpectUnder


def _is_scalar(term: Total) -> bool:
    return not is_matrix(term) and not is_matrix(term.variable)


def range_of(term: Total) -> Domain:
    """Where the variable of a sum, an integral or a mean runs."""
    if isinstance(term, ExpectUnder):
        return term.law.support
    return Domain(
        term.lower, term.upper, integer=isinstance(term, SumOver), rank=int(is_matrix(term.variable))
    )


def integrand(term: Total) -> sp.Expr:
    return term.body * term.law.density(term.variable) if isinstance(term, ExpectUnder) else term.body


def _is_multiple(term: Total, kernel: sp.Expr, law: Law, constant: sp.Expr, context: Context) -> bool:
    need(not isinstance(law, Written) and context.same_domain(range_of(term), law.support))
    need(not context.depends(sp.Tuple(law, constant), term.variable))
    inside = context.granting(*law.conditions()).inside(term, 0)
    return inside.equal(kernel, constant * law.density(term.variable))


@rule("linearity", r"\int \big(a f(x) + b g(x)\big)\,dx = a \int f(x)\,dx + b \int g(x)\,dx")
def termwise(term: Total, context: Context, pieces: sp.Tuple) -> sp.Expr:
    need(not is_matrix(term) and not any(context.depends(c, term.variable) for c, _ in pieces))
    need(context.inside(term, 0).equal(term.body, sp.Add(*(c * body for c, body in pieces))))
    return sp.Add(*(c * term.with_body(body) for c, body in pieces))


@rule("a density has total mass 1", r"\int c\, p(x)\,dx = c", theorem="the total mass of the @ law")
def total_mass(term: Total, context: Context, law: Law, constant: sp.Expr) -> sp.Expr:
    need(not is_matrix(term) and _is_multiple(term, integrand(term), law, constant, context))
    context.require(*law.conditions())
    return constant


@rule(
    "differentiate the normalising constant",
    r"\int T(x)^k g(x)\,dx = \frac{d^k}{dt^k} \int e^{t T(x)} g(x)\,dx\, \Big|_{t = 0}",
    theorem="differentiation under the integral sign, for exponential families",
    method=True,
    checks_witnesses=True,
)
def differentiate_normaliser(
    term: Total, context: Context, tilts: sp.Tuple, law: Law, constant: sp.Expr
) -> sp.Expr:
    """Each tilt is (t, T, k). The tilted kernel is `constant` times the density of `law`, near t = 0."""
    origin, statistics = {t: sp.S.Zero for t, _, _ in tilts}, [T for _, T, _ in tilts]
    need(not is_matrix(term) and len(origin) == len(tilts))
    need(all(context.is_new(t, term, *statistics) and k.is_Integer and k > 0 for t, _, k in tilts))
    kernel = integrand(term) * sp.Mul(*(sp.exp(t * T) / T**k for t, T, k in tilts))
    need(_is_multiple(term, kernel, law, constant, context))
    for fact in law.conditions():  # each must hold around the origin, not only at it
        is_open = isinstance(fact.subject if isinstance(fact, Every) else fact, sp.Gt | sp.Lt)
        context.require(substitute(fact, origin, evaluate=False) if is_open else fact)
    require_defined(substitute(sp.Tuple(law, constant), origin, evaluate=False), context)
    require_defined(term.with_body(sp.Tuple(*statistics)), context)
    for t, _, k in tilts:
        for _ in range(k):
            constant = derivative(constant, t, context)
    need(not (result := substitute(constant, origin)).has(sp.nan, sp.zoo))
    return result


@rule(
    "integrate",
    r"\int_a^b F'(x)\,dx = F(b) - F(a)",
    theorem="the fundamental theorem of calculus",
    method=True,
)
def antiderivative(term: IntegralOver, context: Context, primitive: sp.Expr) -> sp.Expr:
    x, inside = term.variable, context.inside(term, 0)
    need(_is_scalar(term) and is_smooth(primitive, x, inside))
    need(inside.equal(derivative(primitive, x, inside), term.body))
    first, last = at_ends(primitive, x, term.lower, term.upper, context)
    need(not is_infinite(first) and not is_infinite(last))
    return last - first


@rule("the sum telescopes", r"\sum_{k=a}^{b} \big(G(k + 1) - G(k)\big) = G(b + 1) - G(a)")
def telescope(term: SumOver, context: Context, primitive: sp.Expr) -> sp.Expr:
    k, inside = term.variable, context.inside(term, 0)
    following = substitute(primitive, {k: k + 1})
    need(_is_scalar(term) and not is_infinite(term.lower) and inside.equal(following - primitive, term.body))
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


@rule(
    "substitute",
    r"\int_{h(a)}^{h(b)} f(x)\,dx = \int_a^b f(h(u))\, h'(u)\,du",
    theorem="the substitution rule",
    method=True,
    keeps_defined=True,
    checks_witnesses=True,
)
def substitution(term: IntegralOver, context: Context, change: IntegralOver) -> sp.Expr:
    """`change` carries x = h(u) as its body, with the new variable and its limits in rising order."""
    h, u, lower, upper = change.args
    need(_is_scalar(term) and not context.depends(term, u))
    context.require(ordered(lower, upper))
    sense = need(direction(Formula(h, u), lower, upper, context))
    need(all(map(context.equal, at_ends(h, u, lower, upper, context)[::sense], term.outer)))
    require_defined(change, context)
    return change.with_body(instance(term, h) * sense * derivative(h, u, context.inside(change, 0)))


@rule("shift the index", r"\sum_{k=a}^{b} f(k) = \sum_{k=a-s}^{b-s} f(k + s)", keeps_defined=True)
def shift_index(term: SumOver, context: Context, shift: sp.Expr) -> sp.Expr:
    need(not context.depends(shift, k := term.variable))
    context.require(Whole(shift))
    return SumOver(instance(term, k + shift), k, term.lower - shift, term.upper - shift)


@rule("split the range", r"\int_a^c f = \int_a^b f + \int_b^c f")
def split_range(term: IntegralOver | SumOver, context: Context, point: sp.Expr) -> sp.Expr:
    """A sum is cut after `point`."""
    need(_is_scalar(term))
    body, x, lower, upper = term.args
    if is_sum := isinstance(term, SumOver):
        context.require(Whole(point))
    after = point + int(is_sum)
    context.require(ordered(lower, after), ordered(point, upper))
    return term.func(body, x, lower, point) + term.func(body, x, after, upper)


@rule("add and take away the first terms", r"\sum_{k=a}^{b} f(k) = \sum_{k=a-1}^{b} f(k) - f(a - 1)")
def extend_range(term: SumOver, context: Context) -> sp.Expr:
    need(_is_scalar(term) and not is_infinite(term.lower))
    context.require(ordered(term.lower - 1, term.upper))
    extra = instance(term, term.lower - 1)
    return SumOver(term.body, term.variable, term.lower - 1, term.upper) - extra


@rule("exchange with the finite sum", r"\int \sum_{i=1}^N f_i(x)\,dx = \sum_{i=1}^N \int f_i(x)\,dx")
def exchange(term: Total, context: Context, inner: SumOver) -> sp.Expr:
    need(context.has_fixed_range(inner, term.variable) and not context.conceals(inner))
    need(term.variable != inner.variable and not context.depends(sp.Tuple(*term.outer), inner.variable))
    need(context.inside(term, 0).equal(term.body, inner))
    return inner.with_body(term.with_body(inner.body))
