"""Variances, covariances and the means of products, of scalars and of vectors."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.guard import require_existence
from derivations.kernel.rule import need, rule
from derivations.terms import Covariance, Expect, Skewness, Variance, contains, is_matrix
from derivations.terms.matrices import (
    covariance,
    extent,
    like,
    pair_in,
    plus,
    times,
    traced,
    transposed,
    zero,
)
from derivations.theories.dependence import are_independent, with_observed
from derivations.theories.normal_vectors import linear_image


@rule(
    "variance from moments",
    r"\operatorname{Cov}(X, Y) = \mathbb{E}[XY] - \mathbb{E}[X]\,\mathbb{E}[Y]",
    defines=True,
)
def from_moments(term: Variance | Covariance, context: Context) -> sp.Expr:
    need(not is_matrix(term))
    first, second, given = term.args[0], term.args[-2], term.given
    return Expect(first * second, given) - Expect(first, given) * Expect(second, given)


@rule("covariance is bilinear", r"\operatorname{Cov}(Ax + b, Cy + d) = A \operatorname{Cov}(x, y)\, C^\top")
def bilinearity(term: Variance | Covariance, context: Context) -> sp.Expr:
    given, inside = term.given, context.inside(term, 0)
    first, second = (with_observed(each, given, inside) for each in need(pair_in(term)))

    def against_second(u: sp.Expr, here: Context) -> sp.Expr:
        flipped = linear_image(second, lambda v, _: covariance(v, u, given), extent(u)[0], given, here, u)
        return transposed(flipped)

    result = like(linear_image(first, against_second, extent(second)[0], given, inside, second), term)
    need(result != term)
    if not contains(result, Variance, Covariance):
        _require_means(term, context)
    return result


@rule("independence", r"x \perp y \implies \operatorname{Cov}(x, y) = 0")
def uncorrelated(term: Variance | Covariance, context: Context) -> sp.Expr:
    first, second = need(pair_in(term))
    need(are_independent(first, second, term.given, context.inside(term, 0)))
    _require_means(term, context)
    return like(zero(*extent(term)), term)


def _require_means(term: Variance | Covariance, context: Context) -> None:
    """Two independent Cauchy variables have no covariance, and nor has one of them with a constant."""
    require_existence(sp.Tuple(*(Expect(each, term.given) for each in term.args[:-1])), context)


@rule(
    "the mean of a product",
    r"\mathbb{E}[u v^\top] = \operatorname{Cov}(u, v) + \mathbb{E}[u]\,\mathbb{E}[v]^\top",
)
def product_mean(term: Expect, context: Context, u: sp.Expr, v: sp.Expr) -> sp.Expr:
    """A scalar is uᵀv, which is the trace of v uᵀ."""
    need(extent(u)[1] == extent(v)[1] == 1)
    given = term.given
    if is_matrix(term):
        product, spread = (lambda a, b: times(a, transposed(b))), covariance(u, v, given)
    else:
        product, spread = (lambda a, b: times(transposed(a), b)), traced(covariance(v, u, given))
    need(context.inside(term, 0).equal(term.body, like(product(u, v), term)))
    return like(plus(spread, product(Expect(u, given), Expect(v, given))), term)


@rule(
    "the definition of skewness", r"\operatorname{Skew}(X) = \mathbb{E}[(X - \mu)^3]/\sigma^3", defines=True
)
def standardised(term: Skewness, context: Context) -> sp.Expr:
    x, given = term.body, term.given
    return Expect((x - Expect(x, given)) ** 3, given) / Variance(x, given) ** sp.Rational(3, 2)
