"""Integrals over a whole space, and means under a normal law there."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.rule import need, rule
from derivations.kernel.totals import vector_over_space
from derivations.laws import MultivariateNormal
from derivations.terms import ExpectUnder, IntegralOver, instance, is_matrix
from derivations.terms.matrices import extent, like, minus, plus, times, traced, transposed
from derivations.theories.derivatives import differential, is_polynomial, step_in


@rule("a multiple of a normal density", r"\int f(x)\, c\, q(x)\,dx = c\, \mathbb{E}_{x \sim q}[f(x)]")
def as_normal_mean(
    term: IntegralOver, context: Context, law: MultivariateNormal, c: sp.Expr, f: sp.Expr
) -> sp.Expr:
    need(law.shape == extent(x := vector_over_space(term)) and not context.depends(sp.Tuple(law, c), x))
    context.require(*law.conditions())
    need(context.inside(term, 0).equal(term.body, like(times(c, law.density(x), f), term)))
    return like(times(c, ExpectUnder(f, x, law)), term)


@rule(
    "the mean and the covariance of the law",
    r"\mathbb{E}\big[f(x) + U (x - \mu)(x - \mu)^\top V\big] = f(\mu) + U \Sigma V \text{ for affine } f",
)
def outer_mean(term: ExpectUnder, context: Context, pairs: sp.Tuple) -> sp.Expr:
    need(isinstance(term.law, MultivariateNormal) and is_matrix(term))
    x, (mean, spread), inside = term.variable, term.law.args, context.inside(term, 0)
    need(not context.depends(sp.Tuple(term.law, pairs), x) and is_polynomial(term.body, x, inside))
    gap = minus(x, mean)
    affine = plus(term.body, *(times(-sp.S.One, u, gap, transposed(gap), v) for u, v in pairs))
    change = differential(affine, x, step_in(x, inside, term, pairs), inside)
    need(not inside.depends(inside.normal(change), x))
    return like(plus(instance(term, mean), *(times(u, spread, v) for u, v in pairs)), term)


@rule(
    "the mean of a quadratic form",
    r"\mathbb{E}\big[c + b^\top (x - \mu) + (x - \mu)^\top A (x - \mu)\big] = c + \operatorname{tr} A\Sigma",
)
def quadratic_mean(term: ExpectUnder, context: Context, b: sp.Expr, A: sp.Expr) -> sp.Expr:
    need(isinstance(term.law, MultivariateNormal) and not is_matrix(term))
    x, (mean, spread) = term.variable, term.law.args
    need(not context.depends(sp.Tuple(term.law, b, A), x))
    gap, centre = minus(x, mean), instance(term, mean)
    expansion = centre + times(transposed(b), gap) + times(transposed(gap), A, gap)
    need(context.inside(term, 0).equal(term.body, expansion))
    return centre + traced(times(A, spread))
