"""Integrals and sums: by recognising a density, by an antiderivative, and by moving the variable."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.derivatives import derivative, is_smooth
from derivations.algebra.limits import limit
from derivations.laws import Law
from derivations.rules.rule import rule
from derivations.terms import (
    Domain,
    Every,
    ExpectUnder,
    IntegralOver,
    SumOver,
    Whole,
    instance,
    is_infinite,
    is_matrix,
    substitute,
    subterms,
)


def _is_scalar_total(term: Any, kind: Any = IntegralOver | SumOver) -> bool:
    return isinstance(term, kind) and not is_matrix(term) and not is_matrix(term.variable)


def ordered(lower: sp.Expr, upper: sp.Expr) -> sp.Basic:
    """The fact `lower <= upper`, where either may be infinite."""
    if is_infinite(lower) or is_infinite(upper):
        return sp.S(lower is -sp.oo or upper is sp.oo)
    return sp.Le(lower, upper, evaluate=False)


def range_of(term: Any) -> Domain:
    """Where the variable of a sum, an integral or a mean runs."""
    if isinstance(term, ExpectUnder):
        return term.law.support
    return Domain(
        term.lower, term.upper, integer=isinstance(term, SumOver), rank=int(is_matrix(term.variable))
    )


def _covers(term: Any, support: Domain, context: Context) -> bool:
    own = range_of(term)
    pairs = [(own.lower, support.lower), (own.upper, support.upper), (own.total or 0, support.total or 0)]
    same_kind = (own.integer, own.rank) == (support.integer, support.rank)
    return same_kind and all(context.equal(sp.S(a), sp.S(b)) for a, b in pairs)


def integrand(term: Any) -> sp.Expr:
    return term.body * term.law.density(term.variable) if isinstance(term, ExpectUnder) else term.body


def _nonzero_denominators(term: sp.Basic) -> list[sp.Basic]:
    """That nothing which `term` divides by is zero, save what varies with a variable that it binds."""
    bases = (each.base for each in subterms(term) if each.is_Pow and each.exp.is_negative)
    free = (each for each in bases if each.free_symbols and each.free_symbols <= term.free_symbols)
    return [sp.Ne(each, 0, evaluate=False) for each in dict.fromkeys(free) if not is_matrix(each)]


def _require_defined(witness: sp.Basic, term: Any, context: Context) -> None:
    """A sign holds where its term is defined, so 1/a > 0 allows a = 0. There ∫ a e^(-ax) is 0, not 1."""
    own = _nonzero_denominators(term.with_body(integrand(term)))
    for fact in _nonzero_denominators(witness):
        is_known = fact in own or context.holds(fact) or context.assuming(*own).holds(fact)
        if not is_known and fact.free_symbols <= term.free_symbols:
            context.require(fact)


def _is_multiple(term: Any, kernel: sp.Expr, law: Law, constant: sp.Expr, context: Context) -> bool:
    if not _covers(term, law.support, context) or context.depends(sp.Tuple(law, constant), term.variable):
        return False
    inside = context.granting(*law.conditions()).inside(term, 0)
    return inside.equal(kernel, constant * law.density(term.variable))


@rule("linearity", r"\int \big(a f(x) + b g(x)\big)\,dx = a \int f(x)\,dx + b \int g(x)\,dx")
def termwise(term: Any, context: Context, pieces: sp.Tuple) -> Any:
    if not isinstance(term, IntegralOver | SumOver | ExpectUnder) or is_matrix(term):
        return None
    if any(context.depends(c, term.variable) for c, _ in pieces):
        return None
    if not context.inside(term, 0).equal(term.body, sp.Add(*(c * body for c, body in pieces))):
        return None
    return sp.Add(*(c * term.with_body(body) for c, body in pieces))


@rule("a density has total mass 1", r"\int c\, p(x)\,dx = c")
def total_mass(term: Any, context: Context, law: Law, constant: sp.Expr) -> Any:
    if not isinstance(term, IntegralOver | SumOver | ExpectUnder) or is_matrix(term):
        return None
    if not _is_multiple(term, integrand(term), law, constant, context):
        return None
    context.require(*law.conditions())
    _require_defined(law, term, context)
    return constant


@rule(
    "differentiate the normalising constant",
    r"\int T(x)^k g(x)\,dx = \frac{d^k}{dt^k} \int e^{t T(x)} g(x)\,dx\, \Big|_{t = 0}",
    theorem="differentiation under the integral sign, for exponential families",
)
def differentiate_normaliser(
    term: Any, context: Context, tilts: sp.Tuple, law: Law, constant: sp.Expr
) -> Any:
    """Each tilt is (t, T, k). The tilted kernel is `constant` times the density of `law`, near t = 0."""
    parameters = [t for t, _, _ in tilts]
    if not isinstance(term, IntegralOver | SumOver | ExpectUnder) or is_matrix(term):
        return None
    if len(set(parameters)) < len(tilts) or any(term.has(t) or t in context.variables for t in parameters):
        return None
    if any(statistic.has(*parameters) or not (k.is_Integer and k > 0) for _, statistic, k in tilts):
        return None
    kernel = integrand(term) * sp.Mul(*(sp.exp(t * statistic) / statistic**k for t, statistic, k in tilts))
    if not _is_multiple(term, kernel, law, constant, context):
        return None
    origin = dict.fromkeys(parameters, sp.S.Zero)
    for fact in law.conditions():  # each must hold around the origin, not only at it
        is_open = isinstance(fact.subject if isinstance(fact, Every) else fact, sp.Gt | sp.Lt)
        context.require(substitute(fact, origin, evaluate=False) if is_open else fact)
    _require_defined(substitute(law, origin), term, context)
    for t, _, k in tilts:
        for _ in range(k):
            constant = derivative(constant, t, context)
    result = substitute(constant, origin)
    return None if result.has(sp.nan, sp.zoo) else result


def _between_ends(term: Any, primitive: sp.Expr, context: Context) -> list[sp.Expr]:
    ends = ((term.lower, 1), (term.upper, -1))
    return [limit(primitive, term.variable, end, side, context) for end, side in ends]


@rule("integrate", r"\int_a^b F'(x)\,dx = F(b) - F(a)", theorem="the fundamental theorem of calculus")
def antiderivative(term: Any, context: Context, primitive: sp.Expr) -> Any:
    if not _is_scalar_total(term, IntegralOver):
        return None
    x, inside = term.variable, context.inside(term, 0)
    if not is_smooth(primitive, x, inside) or not inside.equal(derivative(primitive, x, inside), term.body):
        return None
    if any(map(is_infinite, term.outer)):
        _require_defined(term.with_body(primitive), term, context)
    first, last = _between_ends(term, primitive, context)
    return None if is_infinite(first) or is_infinite(last) else last - first


@rule("the sum telescopes", r"\sum_{k=a}^{b} \big(G(k + 1) - G(k)\big) = G(b + 1) - G(a)")
def telescope(term: Any, context: Context, primitive: sp.Expr) -> Any:
    if not _is_scalar_total(term, SumOver) or is_infinite(term.lower):
        return None
    k, inside = term.variable, context.inside(term, 0)
    following = substitute(primitive, {k: k + 1})
    if not inside.equal(following - primitive, term.body):
        return None
    for each in (primitive, following):
        for power in each.atoms(sp.Pow):
            if power.exp.is_negative:
                (inside if power.has(k) else context).require(sp.Ne(power.base, 0, evaluate=False))
        inside.require(*(sp.Gt(part.args[0], 0, evaluate=False) for part in each.atoms(sp.gamma)))
    context.require(ordered(term.lower, term.upper + 1))
    last = (
        limit(primitive, k, sp.oo, 0, context)
        if is_infinite(term.upper)
        else substitute(following, {k: term.upper})
    )
    return None if is_infinite(last) else last - substitute(primitive, {k: term.lower})


@rule(
    "substitute",
    r"\int_{h(a)}^{h(b)} f(x)\,dx = \int_a^b f(h(u))\, h'(u)\,du",
    theorem="the substitution rule",
    alone=True,
)
def substitution(term: Any, context: Context, change: IntegralOver) -> Any:
    """`change` carries x = h(u) as its body, with the new variable and its limits in rising order."""
    if not _is_scalar_total(term, IntegralOver) or context.depends(term, change.variable):
        return None
    context.require(ordered(*change.outer))
    u, inside = change.variable, context.inside(change, 0)
    rate = derivative(change.body, u, inside)
    if not is_smooth(change.body, u, inside) or (signs := inside.sign(rate)) not in ({1}, {-1}):
        return None
    sense = min(signs)
    if not all(map(context.equal, _between_ends(change, change.body, context)[::sense], term.outer)):
        return None
    _require_defined(change, term, context)
    return change.with_body(instance(term, change.body) * sense * rate)


@rule("shift the index", r"\sum_{k=a}^{b} f(k) = \sum_{k=a-s}^{b-s} f(k + s)", alone=True)
def shift_index(term: Any, context: Context, shift: sp.Expr) -> Any:
    if not isinstance(term, SumOver) or context.depends(shift, term.variable):
        return None
    context.require(Whole(shift))
    return SumOver(
        instance(term, term.variable + shift), term.variable, term.lower - shift, term.upper - shift
    )


@rule("split the range", r"\int_a^c f = \int_a^b f + \int_b^c f", alone=True)
def split_range(term: Any, context: Context, point: sp.Expr) -> Any:
    """A sum is cut after `point`."""
    if not _is_scalar_total(term):
        return None
    after = point + 1 if isinstance(term, SumOver) else point
    context.require(*([Whole(point)] if isinstance(term, SumOver) else []))
    context.require(ordered(term.lower, after), ordered(point, term.upper))
    body, x = term.body, term.variable
    return term.func(body, x, term.lower, point) + term.func(body, x, after, term.upper)


@rule("add and take away the first terms", r"\sum_{k=a}^{b} f(k) = \sum_{k=a-1}^{b} f(k) - f(a - 1)")
def extend_range(term: Any, context: Context) -> Any:
    if not _is_scalar_total(term, SumOver) or is_infinite(term.lower):
        return None
    context.require(ordered(term.lower - 1, term.upper))
    extra = instance(term, term.lower - 1)
    context.form(extra)  # fails if the new term is undefined
    return SumOver(term.body, term.variable, term.lower - 1, term.upper) - extra


@rule("exchange with the finite sum", r"\int \sum_{i=1}^N f_i(x)\,dx = \sum_{i=1}^N \int f_i(x)\,dx")
def exchange(term: Any, context: Context, inner: SumOver) -> Any:
    if not isinstance(term, IntegralOver | SumOver | ExpectUnder) or not isinstance(inner, SumOver):
        return None
    if any(is_infinite(end) or context.depends(end, term.variable) for end in inner.outer):
        return None
    if term.variable == inner.variable or context.depends(sp.Tuple(*term.outer), inner.variable):
        return None
    is_same = not context.conceals(inner) and context.inside(term, 0).equal(term.body, inner)
    return inner.with_body(term.with_body(inner.body)) if is_same else None
