"""Integrals by the mass of a density, by an antiderivative, by substitution and by exchange of order."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.guard import require_defined
from derivations.kernel.rule import need, rule
from derivations.kernel.totals import Total, integrand, is_scalar, range_of, vector_over_space
from derivations.laws import Law, Written
from derivations.terms import (
    Every,
    Expect,
    Formula,
    IntegralOver,
    Probability,
    SumOver,
    compared,
    indicator,
    instance,
    is_infinite,
    is_matrix,
    ordered,
    product_of,
    substitute,
)
from derivations.terms.matrices import invertible, plus, times
from derivations.theories.derivatives import derivative, direction, is_smooth
from derivations.theories.limits import at_ends


def _is_multiple(term: Total, kernel: sp.Expr, law: Law, constant: sp.Expr, context: Context) -> bool:
    need(not isinstance(law, Written) and context.same_domain(range_of(term), law.support))
    need(not context.depends(sp.Tuple(law, constant), term.variable))
    inside = context.granting(*law.conditions()).inside(term, 0)
    return inside.equal(kernel, constant * law.density(term.variable))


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
    need(is_scalar(term) and is_smooth(primitive, x, inside))
    need(inside.equal(derivative(primitive, x, inside), term.body))
    first, last = at_ends(primitive, x, term.lower, term.upper, context)
    need(not is_infinite(first) and not is_infinite(last))
    return last - first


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
    need(is_scalar(term) and not context.depends(term, u))
    context.require(ordered(lower, upper))
    sense = need(direction(Formula(h, u), lower, upper, context))
    need(all(map(context.equal, at_ends(h, u, lower, upper, context)[::sense], term.outer)))
    require_defined(change, context)
    return change.with_body(instance(term, h) * sense * derivative(h, u, context.inside(change, 0)))


@rule(
    "substitute",
    r"\int f(x)\,dx = \int f(Az + b)\, |\det A|\,dz",
    theorem="the substitution rule in several variables",
    method=True,
    keeps_defined=True,
)
def affine_substitution(
    term: IntegralOver, context: Context, z: sp.MatrixSymbol, A: sp.Expr, b: sp.Expr
) -> sp.Expr:
    x = vector_over_space(term)
    need(not is_matrix(term) and z.shape == x.shape and not context.depends(term, z))
    need(not context.depends(sp.Tuple(A, b), x, z))
    context.require(invertible(A))
    stretch = sp.Abs(sp.Determinant(A), evaluate=False)
    return IntegralOver(instance(term, plus(times(A, z), b)) * stretch, z, *term.outer)


@rule(
    "one coordinate at a time",
    r"\int \prod_{k=1}^n f(z_k)\,dz = \Big(\int f(u)\,du\Big)^n",
    theorem="Fubini's theorem",
    method=True,
)
def by_coordinates(term: IntegralOver, context: Context, factor: Formula) -> sp.Expr:
    need(not context.depends(factor, z := vector_over_space(term)))
    need(context.inside(term, 0).equal(term.body, product_of(lambda each: instance(factor, each), z)))
    return IntegralOver(factor.body, factor.variable, *term.outer) ** z.rows


@rule(
    "exchange the total with the mean",
    r"g \ge 0 \implies \int g(t)\, P(A_t)\,dt = \mathbb{E}\Big[\int g(t)\, \mathbf{1}_{A_t}\,dt\Big]",
    theorem="Tonelli's theorem",
    method=True,
)
def total_of_chances(term: SumOver | IntegralOver, context: Context, chance: Probability) -> sp.Expr:
    t, inside, weight = term.variable, context.inside(term, 0), term.body / chance
    need(not is_matrix(term) and t.is_Symbol and t not in chance.given.free_symbols | context.model.random)
    need(chance in sp.Mul.make_args(term.body))
    need(not context.model.is_random(sp.Tuple(weight, *term.outer)))
    inside.require(compared(weight, ">=", 0))
    return Expect(term.with_body(weight * indicator(chance.body)), chance.given)
