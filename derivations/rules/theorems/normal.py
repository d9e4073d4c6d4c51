"""Functions of normal variables, and conditioning on some of them."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.guard import require_existence
from derivations.kernel.lemmas import conclusion
from derivations.kernel.rule import need, rule
from derivations.laws import Law, MultivariateNormal, Normal
from derivations.terms import (
    Covariance,
    Expect,
    ExpectUnder,
    LawOf,
    NormalCdf,
    Variable,
    Variance,
    is_matrix,
    substitute,
)
from derivations.terms.matrices import (
    covariance,
    extent,
    like,
    minus,
    pair_in,
    plus,
    stacked,
    times,
    transposed,
    zero,
)
from derivations.theories.dependence import are_independent, is_drawn, observed, stated_law, unknowns
from derivations.theories.derivatives import derivative, is_derivative, is_polynomial
from derivations.theories.normal_vectors import are_jointly_normal, have_joint_density


def normal_law(subject: sp.Expr, mean: sp.Expr, spread: sp.Expr) -> Law:
    return (MultivariateNormal if is_matrix(subject) else Normal)(like(mean, subject), like(spread, subject))


@rule(
    "integrate by parts",
    r"x \sim \mathcal{N}(m, C) \implies \operatorname{Cov}(g(x), x) = \mathbb{E}[g'(x)]\, C",
    theorem="Stein's lemma",
)
def stein(term: Variance | Covariance, context: Context, x: sp.MatrixSymbol, rate: sp.Expr) -> sp.Expr:
    need(x in (pair := need(pair_in(term))))
    given, inside, g = term.given, context.inside(term, 0), context.model.unfold(pair[pair[0] == x])
    need(isinstance(law := stated_law(x, given, inside), MultivariateNormal) and is_drawn(g, context.model))
    need(all(each == x or are_independent(each, x, given, inside) for each in unknowns(g, given, inside)))
    need(is_polynomial(g, x, inside) and is_derivative(rate, g, x, inside))
    require_existence(Expect(g, given), context)
    slope = Expect(rate, given) if is_matrix(g) else transposed(Expect(rate, given))
    result = times(slope, law.args[1])
    return like(transposed(result) if pair[0] == x else result, term)


@rule(
    "an affine function of normal variables is normal",
    r"z = Ax + b \implies z \sim \mathcal{N}\big(\mathbb{E}[z], \operatorname{Cov}(z)\big)",
    theorem="the uniqueness of moment generating functions",
    keeps_defined=True,
)
def affine_normal(term: LawOf, context: Context, spread: Derivation) -> Law:
    """`spread` works out the covariance, which must be definite for the law to have a density."""
    z, given, inside = term.body, term.given, context.inside(term, 0)
    need(are_jointly_normal([z], given, inside))
    law = normal_law(z, Expect(z, given), conclusion(spread, Variance(z, given), context))
    if not have_joint_density([z], given, inside):
        context.require(*law.conditions())
    return law


@rule(
    "its generating function is that of a normal",
    r"\mathbb{E}\big[e^{t^\top z}\big] = e^{t^\top m + t^\top C t / 2} \implies z \sim \mathcal{N}(m, C)",
    theorem="the uniqueness of moment generating functions",
    method=True,
)
def normal_generating_function(
    term: LawOf, context: Context, t: Variable, lemma: Derivation, law: Normal | MultivariateNormal
) -> Law:
    need(context.is_new(t, term, law))
    found = conclusion(lemma, Expect(sp.exp(times(transposed(t), term.body)), term.given), context)
    mean, spread = law.args
    need(context.equal(found, sp.exp(times(transposed(t), mean) + times(transposed(t), spread, t) / 2)))
    context.require(*law.conditions())
    return law


@rule(
    "uncorrelated normal variables are independent",
    r"\operatorname{Cov}(z - Ky, y) = 0"
    r" \implies z \mid y \sim \mathcal{N}\big(\mathbb{E}[z] + K(y - \mathbb{E}[y]),"
    r" \operatorname{Cov}(z) - K \operatorname{Cov}(y, z)\big)",
    theorem="the independence of uncorrelated jointly normal variables",
    keeps_defined=True,
)
def normal_conditioning(
    term: Expect | LawOf | Variance | Covariance,
    context: Context,
    data: sp.Tuple,
    gain: sp.Expr,
    residual: Derivation,
    *left: Derivation,
) -> sp.Basic:
    """`residual` shows that z - Ky is uncorrelated with y, so that observing y moves only Ky.

    A law needs a definite covariance. Where the model does not make that plain, `left` works it out.
    """
    need(data and set(data) <= set(term.given))
    z, other, rest = term.args[0], term.args[-2], sp.Tuple(*(each for each in term.given if each not in data))
    y, value = map(stacked, zip(*(need(observed(each, context.model)) for each in data), strict=True))
    inside = context.inside(term, 0)
    need(not unknowns(gain, rest, inside) and are_jointly_normal([z, other, y], rest, inside))
    found = conclusion(residual, covariance(minus(z, times(gain, y)), y, rest), context)
    need(context.equal(found, like(zero(*extent(found)), found)))
    mean = plus(Expect(z, rest), times(gain, minus(value, Expect(y, rest))))
    spread = minus(covariance(z, other, rest), times(gain, covariance(y, other, rest)))
    if not isinstance(term, LawOf):
        return like(mean if isinstance(term, Expect) else spread, term)
    if not have_joint_density([z, y], rest, inside):
        spread = conclusion(need(left)[0], Variance(z, term.given), context)
        context.require(*normal_law(z, mean, spread).conditions())
    return normal_law(z, mean, spread)


@rule(
    "the chance that another standard normal variable lies below",
    r"\mathbb{E}[\Phi(X)] = P(Z - X \le 0) = \Phi\big(\mathbb{E}[X] / \sqrt{1 + \operatorname{Var}(X)}\big)",
    theorem="the uniqueness of moment generating functions",
)
def normal_cdf_mean(term: ExpectUnder, context: Context) -> sp.Expr:
    """Of an affine function of the variable, which is normal or constant."""
    need(isinstance(term.body, NormalCdf) and isinstance(term.law, Normal))
    x, (z,), (mean, spread) = term.variable, term.body.args, term.law.args
    need(not context.depends(slope := derivative(z, x, context), x) and is_polynomial(z, x, context))
    context.require(*term.law.conditions())
    return NormalCdf(substitute(z, {x: mean}) / sp.sqrt(1 + slope**2 * spread))
