"""Variances, covariances and the means of products, of scalars and of vectors."""

from collections.abc import Sequence
from math import factorial

import sympy as sp
from sympy.utilities.iterables import multiset_partitions

from derivations.algebra import Context
from derivations.kernel.guard import require_existence
from derivations.kernel.rule import need, rule
from derivations.terms import (
    Covariance,
    Expect,
    SumOver,
    Variance,
    contains,
    indicator,
    is_matrix,
    substitute,
)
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
from derivations.theories.dependence import (
    are_independent,
    are_independent_across,
    has_known_range,
    with_observed,
)
from derivations.theories.normal_vectors import linear_image

MOST_FACTORS = 6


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
    "only equal indices are dependent",
    r"\mathbb{E}\Big[\sum_i X_i \sum_j Y_j\Big] = \sum_i \operatorname{Cov}(X_i, Y_i)"
    r" + \sum_i \mathbb{E}[X_i] \sum_j \mathbb{E}[Y_j]",
)
def coinciding_indices(term: Expect, context: Context, sums: sp.Tuple) -> sp.Expr:
    """The mean of a product of sums over independent draws, by which of their indices coincide.

    A moment is the sum, over partitions of its factors, of products of joint cumulants, and a joint
    cumulant of independent sums is the sum of the cumulants at each index that they share.
    """
    need(not is_matrix(term) and 1 < len(sums) <= MOST_FACTORS)
    inside, given, index = context.inside(term, 0), term.given, sums[0].variable
    for each in sums:
        need(isinstance(each, SumOver) and each.variable == index)
        need(has_known_range(each, given, inside) and are_independent_across(each, given, inside))
    need(inside.equal(term.body, sp.Mul(*sums)))

    def shared(block: Sequence[int]) -> sp.Expr:
        body = _cumulant([sums[at].body for at in block], given)
        points = list(dict.fromkeys(sums[at].lower for at in block if sums[at].lower == sums[at].upper))
        ranges = [sums[at].outer for at in block if sums[at].lower != sums[at].upper]
        if points:
            tests = [sp.Eq(points[0], each) for each in points[1:]]
            tests += [test for lower, upper in ranges for test in (lower <= points[0], points[0] <= upper)]
            return indicator(sp.And(*tests)) * substitute(body, {index: points[0]})
        lowers, uppers = zip(*ranges, strict=True)
        return SumOver(body, index, sp.Max(*lowers), sp.Min(*uppers))

    return sp.Add(*(sp.Mul(*map(shared, blocks)) for blocks in multiset_partitions(len(sums))))


def _cumulant(bodies: list[sp.Expr], given: sp.Tuple) -> sp.Expr:
    result = sp.S.Zero
    for blocks in multiset_partitions(len(bodies)):
        means = (Expect(sp.Mul(*(bodies[at] for at in block)), given) for block in blocks)
        result += (-1) ** (len(blocks) - 1) * factorial(len(blocks) - 1) * sp.Mul(*means)
    return result
