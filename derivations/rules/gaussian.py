"""Jointly normal variables: their moments, their laws, and conditioning on some of them."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.dependence import (
    are_independent,
    is_drawn,
    is_informed,
    observed,
    stated_law,
    unknowns,
    with_observed,
)
from derivations.algebra.matrices import where_defined
from derivations.algebra.matrix_derivatives import differential, is_polynomial
from derivations.algebra.matrix_linear import are_jointly_normal, have_joint_density, place_of
from derivations.algebra.matrix_terms import (
    extent,
    from_cells,
    like,
    minus,
    plus,
    times,
    traced,
    transposed,
    zero,
)
from derivations.laws import ChiSquare, Law, MultivariateNormal, Normal
from derivations.rules.algebraic import by_algebra
from derivations.rules.derivation import Derivation
from derivations.rules.lemmas import conclusion
from derivations.rules.matrix_calculus import is_derivative, step_in
from derivations.rules.matrix_moments import covariance, pair_in
from derivations.rules.rule import rule
from derivations.terms import Density, Expect, ExpectUnder, IntegralOver, LawOf, Variance, instance, is_matrix

woodbury = by_algebra(
    "woodbury",
    "the Woodbury identity",
    r"(A + UCV)^{-1} = A^{-1} - A^{-1} U (C^{-1} + V A^{-1} U)^{-1} V A^{-1}",
)
complete_the_square = by_algebra(
    "complete_the_square",
    "complete the square",
    r"x^\top A x - 2 b^\top x = (x - A^{-1} b)^\top A (x - A^{-1} b) - b^\top A^{-1} b",
)


def normal_law(subject: Any, mean: Any, spread: Any) -> Law:
    return (MultivariateNormal if is_matrix(subject) else Normal)(like(mean, subject), like(spread, subject))


def stacked(parts: Any) -> Any:
    return from_cells([[each] for each in parts])


def _averaged(value: Any, given: Any, context: Context) -> Any:
    value = with_observed(value, given, context)
    return Expect(value, given) if unknowns(value, given, context) else value


@rule("by the model", r"x \mid z \sim \mathcal{N}\big(m(z), C\big) \implies \mathbb{E}[x] = \mathbb{E}[m(z)]")
def normal_mean(term: Any, context: Context) -> Any:
    inside = context.inside(term, 0)
    if not isinstance(term, Expect) or (place := place_of(term.body, term.given, inside)) is None:
        return None
    return like(_averaged(place.mean, term.given, inside), term)


@rule(
    "by the model",
    r"x \mid z \sim \mathcal{N}\big(m(z), C\big)"
    r" \implies \operatorname{Cov}(x) = C + \operatorname{Cov}\big(m(z)\big)",
)
def normal_covariance(term: Any, context: Context) -> Any:
    """A normal draw is its mean plus noise, which is uncorrelated with all that does not descend from it."""
    if (pair := pair_in(term)) is None:
        return None
    given, inside = term.given, context.inside(term, 0)

    def between(first: Any, second: Any) -> Any:
        is_random = all(unknowns(each, given, inside) for each in (first, second))
        return covariance(first, second, given) if is_random else zero(*extent(term))

    (u, v), (first, second) = pair, (place_of(each, given, inside) for each in pair)
    if first and second and first.draw == second.draw:
        same = map(sp.KroneckerDelta, u.indices, v.indices) if first.draw.ranges else ()
        noise = times(*same, _averaged(first.covariance(second), given, inside))
        return like(plus(noise, between(first.mean, second.mean)), term)
    if not is_drawn(term, context.model):
        return None
    if first and not is_informed(unknowns(u, (), inside), [v], inside):
        return like(between(first.mean, v), term)
    if second and not is_informed(unknowns(v, (), inside), [u], inside):
        return like(between(u, second.mean), term)
    return None


@rule("by its law", r"x \sim \mathcal{N}(m, C) \implies \mathbb{E}[x] = m,\ \operatorname{Cov}(x) = C")
def normal_parameter(term: Any, context: Context, lemma: Derivation) -> Any:
    if not isinstance(term, Expect | Variance):
        return None
    law = conclusion(lemma, LawOf(term.body, term.given), context)
    return law.args[isinstance(term, Variance)] if isinstance(law, Normal | MultivariateNormal) else None


@rule(
    "a sum of squares of independent standard normals",
    r"x \sim \mathcal{N}(\mu, \Sigma),\ A \Sigma A = A = A^\top"
    r" \implies (x - \mu)^\top A (x - \mu) \sim \chi^2_{\operatorname{tr}(A \Sigma)}",
    theorem="Cochran's theorem",
)
def normal_quadratic_form(term: Any, context: Context, x: Any, matrix: Any, lemma: Derivation) -> Any:
    if not isinstance(term, LawOf) or unknowns(matrix, term.given, context):
        return None
    if not isinstance(law := conclusion(lemma, LawOf(x, term.given), context), MultivariateNormal):
        return None
    gap, spread, inside = minus(x, law.args[0]), law.args[1], context.inside(term, 0)
    projects = all(
        inside.equal(matrix, each) for each in (sp.Transpose(matrix), sp.MatMul(matrix, spread, matrix))
    )
    if not projects or not inside.equal(term.body, times(transposed(gap), matrix, gap)):
        return None
    result = ChiSquare(inside.normal(sp.Trace(sp.MatMul(matrix, spread))))
    context.require(*result.conditions())
    return result


@rule(
    "integrate by parts",
    r"x \sim \mathcal{N}(\mu, \Sigma)"
    r" \implies \operatorname{Cov}\big(g(x), x\big) = \mathbb{E}[\partial g / \partial x]\, \Sigma",
    theorem="Stein's lemma",
)
def stein(term: Any, context: Context, x: Any, rate: Any) -> Any:
    if (pair := pair_in(term)) is None or x not in pair or not isinstance(x, sp.MatrixSymbol):
        return None
    given, inside, g = term.given, context.inside(term, 0), context.model.unfold(pair[pair[0] == x])
    law = stated_law(x, given, inside)
    if not isinstance(law, MultivariateNormal) or not is_drawn(g, context.model):
        return None
    if not all(each == x or are_independent(each, x, given, inside) for each in unknowns(g, given, inside)):
        return None
    if not is_polynomial(g, x, inside) or not is_derivative(rate, g, x, inside):
        return None
    slope = Expect(rate, given) if is_matrix(g) else transposed(Expect(rate, given))
    result = times(slope, law.args[1])
    return like(transposed(result) if pair[0] == x else result, term)


@rule(
    "an affine function of normal variables is normal",
    r"x \sim \mathcal{N}(\mu, \Sigma),\ z = Ax + b"
    r" \implies z \sim \mathcal{N}\big(\mathbb{E}[z], \operatorname{Cov}(z)\big)",
    theorem="the uniqueness of moment generating functions",
)
def affine_normal(term: Any, context: Context, spread: Derivation) -> Any:
    """`spread` works out the covariance, which must be definite for the law to have a density."""
    inside = context.inside(term, 0)
    if not isinstance(term, LawOf) or not are_jointly_normal([z := term.body], term.given, inside):
        return None
    if (found := conclusion(spread, Variance(z, term.given), context)) is None:
        return None
    law = normal_law(z, Expect(z, term.given), found)
    if not have_joint_density([z], term.given, inside):
        context.require(*law.conditions())
    return law


@rule(
    "its generating function is that of a normal",
    r"\mathbb{E}\big[e^{t^\top z}\big] = e^{t^\top m + t^\top C t / 2} \implies z \sim \mathcal{N}(m, C)",
    theorem="the uniqueness of moment generating functions",
)
def normal_generating_function(term: Any, context: Context, t: Any, lemma: Derivation, law: Law) -> Any:
    if not isinstance(term, LawOf) or not isinstance(law, Normal | MultivariateNormal):
        return None
    if not isinstance(t, sp.Symbol | sp.MatrixSymbol) or sp.Tuple(term, law).has(t) or t in context.variables:
        return None
    found = conclusion(lemma, Expect(sp.exp(times(transposed(t), term.body)), term.given), context)
    mean, spread = law.args
    if found is None or not context.equal(
        found, sp.exp(times(transposed(t), mean) + times(transposed(t), spread, t) / 2)
    ):
        return None
    context.require(*law.conditions())
    return law


@rule(
    "uncorrelated normal variables are independent",
    r"\operatorname{Cov}(z - Ky, y) = 0"
    r" \implies z \mid y \sim \mathcal{N}\big(\mathbb{E}[z] + K(y - \mathbb{E}[y]),"
    r" \operatorname{Cov}(z) - K \operatorname{Cov}(y, z)\big)",
    theorem="the independence of uncorrelated jointly normal variables",
)
def normal_conditioning(
    term: Any, context: Context, data: sp.Tuple, gain: Any, residual: Derivation, *left: Derivation
) -> Any:
    """`residual` shows that z - Ky is uncorrelated with y, so that observing y moves only Ky.

    A law needs a definite covariance. Where the model does not make that plain, `left` works it out.
    """
    if (
        not (isinstance(term, Expect | LawOf) or pair_in(term))
        or not data
        or not set(data) <= set(term.given)
    ):
        return None
    pairs, inside = [observed(each, context.model) for each in data], context.inside(term, 0)
    z, other, rest = term.args[0], term.args[-2], sp.Tuple(*(each for each in term.given if each not in data))
    if None in pairs or unknowns(gain, rest, inside):
        return None
    y, value = map(stacked, zip(*pairs, strict=True))
    if not are_jointly_normal([z, other, y], rest, inside):
        return None
    found = conclusion(residual, covariance(minus(z, times(gain, y)), y, rest), context)
    if found is None or not context.equal(found, like(zero(*extent(found)), found)):
        return None
    context.require(*where_defined(gain))
    mean = plus(Expect(z, rest), times(gain, minus(value, Expect(y, rest))))
    spread = minus(covariance(z, other, rest), times(gain, covariance(y, other, rest)))
    if isinstance(term, LawOf):
        if not have_joint_density([z, y], rest, inside):
            if not left or (spread := conclusion(left[0], Variance(z, term.given), context)) is None:
                return None
            context.require(*normal_law(z, mean, spread).conditions())
        return normal_law(z, mean, spread)
    return like(mean if isinstance(term, Expect) else spread, term)


@rule("definition of the mean", r"\mathbb{E}_{x \sim q}[f(x)] = \int_{\mathbb{R}^n} f(x)\, q(x)\,dx")
def mean_over_space(term: Any, context: Context) -> Any:
    if not isinstance(term, ExpectUnder) or not isinstance(term.law, MultivariateNormal):
        return None
    if context.depends(term.law, x := term.variable):
        return None
    context.require(*term.law.conditions())
    return IntegralOver(like(times(term.body, term.law.density(x)), term), x, -sp.oo, sp.oo)


@rule("a multiple of a normal density", r"\int f(x)\, c\, q(x)\,dx = c\, \mathbb{E}_{x \sim q}[f(x)]")
def as_normal_mean(term: Any, context: Context, law: Law, constant: sp.Expr, body: Any) -> Any:
    if (
        not isinstance(term, IntegralOver)
        or term.outer != (-sp.oo, sp.oo)
        or not isinstance(law, MultivariateNormal)
    ):
        return None
    if law.shape != extent(x := term.variable) or context.depends(sp.Tuple(law, constant), x):
        return None
    context.require(*law.conditions())
    fits = context.inside(term, 0).equal(term.body, like(times(constant, law.density(x), body), term))
    return like(times(constant, ExpectUnder(body, x, law)), term) if fits else None


@rule(
    "the mean and the covariance of the law",
    r"\mathbb{E}_{x \sim \mathcal{N}(\mu, \Sigma)}\big[f(x) + U (x - \mu)(x - \mu)^\top"
    r" V\big] = f(\mu) + U \Sigma V"
    r" \text{ for affine } f",
)
def outer_mean(term: Any, context: Context, pairs: sp.Tuple) -> Any:
    if (
        not isinstance(term, ExpectUnder)
        or not isinstance(term.law, MultivariateNormal)
        or not is_matrix(term)
    ):
        return None
    x, (mean, spread), inside = term.variable, term.law.args, context.inside(term, 0)
    if context.depends(sp.Tuple(term.law, pairs), x) or not is_polynomial(term.body, x, inside):
        return None
    gap = minus(x, mean)
    affine = plus(term.body, *(times(-sp.S.One, u, gap, transposed(gap), v) for u, v in pairs))
    if inside.depends(inside.normal(differential(affine, x, step_in(x, inside, term, pairs), inside)), x):
        return None
    return like(plus(instance(term, mean), *(times(u, spread, v) for u, v in pairs)), term)


@rule(
    "the mean of a quadratic form",
    r"\mathbb{E}_{x \sim \mathcal{N}(\mu, \Sigma)}\big[f(\mu) + b^\top (x - \mu) + (x -"
    r" \mu)^\top A (x - \mu)\big]"
    r" = f(\mu) + \operatorname{tr}(A \Sigma)",
)
def quadratic_mean(term: Any, context: Context, slope: Any, curvature: Any) -> Any:
    if not isinstance(term, ExpectUnder) or is_matrix(term) or not isinstance(term.law, MultivariateNormal):
        return None
    x, (mean, spread) = term.variable, term.law.args
    if context.depends(sp.Tuple(term.law, slope, curvature), x):
        return None
    gap, centre = minus(x, mean), instance(term, mean)
    expansion = centre + times(transposed(slope), gap) + times(transposed(gap), curvature, gap)
    return (
        centre + traced(times(curvature, spread))
        if context.inside(term, 0).equal(term.body, expansion)
        else None
    )


@rule("stack the variables", r"p(x, y) = p\left(\begin{pmatrix} x \\ y \end{pmatrix}\right)", minor=True)
def stack_variables(term: Any, context: Context) -> Any:
    if not isinstance(term, Density) or len(term.variables) < 2:
        return None
    if not are_jointly_normal(term.variables, term.given, context.inside(term, 0)):
        return None
    return Density([stacked(term.variables)], [stacked(term.values)], term.given)
