"""Means, variances and probabilities of the random variables of a model."""

from __future__ import annotations

from collections.abc import Sequence
from math import factorial
from typing import Any

import sympy as sp
from sympy.utilities.iterables import multiset_partitions

from derivations.algebra import Context
from derivations.algebra.dependence import are_independent, are_independent_across, unknowns, with_observed
from derivations.algebra.generic import is_event
from derivations.laws import Law
from derivations.rules.derivation import Derivation
from derivations.rules.lemmas import conclusion
from derivations.rules.rule import rule
from derivations.terms import (
    Conditional,
    Covariance,
    Expect,
    ExpectUnder,
    IntegralOver,
    LawOf,
    Probability,
    ProductOver,
    SumOver,
    Variance,
    contains,
    indicator,
    instance,
    is_infinite,
    is_matrix,
    substitute,
    subterms,
)

MOST_FACTORS = 6


def _is_scalar_mean(term: Any) -> bool:
    return isinstance(term, Expect) and not is_matrix(term)


@rule("variance from moments", r"\operatorname{Cov}(X, Y) = \mathbb{E}[XY] - \mathbb{E}[X]\,\mathbb{E}[Y]")
def from_moments(term: Any, context: Context) -> Any:
    if not isinstance(term, Variance | Covariance) or is_matrix(term):
        return None
    first, second, given = term.args[0], term.args[-2], term.given
    return Expect(first * second, given) - Expect(first, given) * Expect(second, given)


@rule("a probability is the mean of an indicator", r"P(A) = \mathbb{E}[\mathbf{1}_A]", minor=True)
def as_mean(term: Any, context: Context) -> Any:
    return Expect(indicator(term.body), term.given) if isinstance(term, Probability) else None


@rule("linearity of expectation", r"\mathbb{E}[aX + bY] = a\,\mathbb{E}[X] + b\,\mathbb{E}[Y]")
def linearity(term: Any, context: Context) -> Any:
    if not _is_scalar_mean(term):
        return None
    given = term.given

    def mean(body: Any, here: Context) -> sp.Expr:
        if not unknowns(body, given, here):
            return body
        if body.is_Add:
            return sp.Add(*(mean(each, here) for each in body.args))
        constants = [each for each in sp.Mul.make_args(body) if not unknowns(each, given, here)]
        if constants:
            return sp.Mul(*constants) * mean(
                sp.Mul(*(each for each in body.args if each not in constants)), here
            )
        if isinstance(body, SumOver) and _is_fixed_range(body, given, here):
            return body.with_body(mean(body.body, here.inside(body, 0)))
        return Expect(body, given)

    result = mean(term.body, context.inside(term, 0))
    return None if result == term else result


def _is_fixed_range(binder: Any, given: sp.Tuple, context: Context) -> bool:
    """Whether a sum or product has a known, finite range, and its index can pass out of a mean."""
    is_finite = not any(is_infinite(end) or unknowns(end, given, context) for end in binder.outer)
    return is_finite and not context.conceals(binder) and binder.variable not in given.free_symbols


@rule(
    "put in the observed value",
    r"\mathbb{E}[f(X, Y) \mid Y = y] = \mathbb{E}[f(X, y) \mid Y = y]",
    minor=True,
)
def use_condition(term: Any, context: Context) -> Any:
    if not isinstance(term, Expect | LawOf):
        return None
    body = with_observed(term.body, term.given, context)
    return None if body == context.model.unfold(term.body) else term.func(body, term.given)


@rule("independence", r"X \perp Y \implies \mathbb{E}[f(X)\, g(Y)] = \mathbb{E}[f(X)]\,\mathbb{E}[g(Y)]")
def independence(term: Any, context: Context, first: sp.Expr, second: sp.Expr) -> Any:
    if not _is_scalar_mean(term) or not (inside := context.inside(term, 0)).equal(term.body, first * second):
        return None
    given = term.given
    return (
        Expect(first, given) * Expect(second, given)
        if are_independent(first, second, given, inside)
        else None
    )


@rule("the factors are independent", r"\mathbb{E}\Big[\prod_i f(X_i)\Big] = \prod_i \mathbb{E}[f(X_i)]")
def independent_factors(term: Any, context: Context, factors: ProductOver) -> Any:
    if not _is_scalar_mean(term) or not isinstance(factors, ProductOver):
        return None
    inside, given = context.inside(term, 0), term.given
    fits = inside.equal(term.body, factors) and _is_fixed_range(factors, given, inside)
    return (
        factors.with_body(Expect(factors.body, given))
        if fits and are_independent_across(factors, given, inside)
        else None
    )


@rule(
    "only equal indices are dependent",
    r"\mathbb{E}\Big[\sum_i X_i \sum_j Y_j\Big] = \sum_i \operatorname{Cov}(X_i, Y_i)"
    r" + \sum_i \mathbb{E}[X_i] \sum_j \mathbb{E}[Y_j]",
)
def coinciding_indices(term: Any, context: Context, sums: sp.Tuple) -> Any:
    """The mean of a product of sums over independent draws, by which of their indices coincide.

    A moment is the sum, over partitions of its factors, of products of joint cumulants, and a joint
    cumulant of independent sums is the sum of the cumulants at each index that they share.
    """
    if not _is_scalar_mean(term) or not 1 < len(sums) <= MOST_FACTORS:
        return None
    inside, given, index = context.inside(term, 0), term.given, sums[0].variable
    for each in sums:
        if not (
            isinstance(each, SumOver) and each.variable == index and _is_fixed_range(each, given, inside)
        ):
            return None
        if not are_independent_across(each, given, inside):
            return None
    if not inside.equal(term.body, sp.Mul(*sums)):
        return None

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
    return sp.Add(
        *(
            (-1) ** (len(blocks) - 1)
            * factorial(len(blocks) - 1)
            * sp.Mul(*(Expect(sp.Mul(*(bodies[at] for at in block)), given) for block in blocks))
            for blocks in multiset_partitions(len(bodies))
        )
    )


@rule(
    "total expectation",
    r"\mathbb{E}[X] = \mathbb{E}\big[\mathbb{E}[X \mid Y]\big]",
    theorem="Fubini's theorem",
)
def tower(term: Any, context: Context, variables: sp.Tuple) -> Any:
    if not isinstance(term, Expect) or not all(isinstance(each, sp.Expr) for each in variables):
        return None
    return Expect(Expect(term.body, (*term.given, *variables)), term.given)


@rule("total expectation", r"\mathbb{E}\big[Y\,\mathbb{E}[X \mid Y]\big] = \mathbb{E}[XY]")
def collapse_tower(term: Any, context: Context) -> Any:
    if not _is_scalar_mean(term):
        return None
    for inner in sp.Mul.make_args(term.body):
        is_finer = isinstance(inner, Expect) and set(term.given) < set(inner.given)
        if is_finer and not any(is_event(each, context) for each in set(inner.given) - set(term.given)):
            rest = term.body / inner
            if not unknowns(rest, inner.given, context.inside(term, 0)):
                return Expect(rest * inner.body, term.given)
    return None


@rule("average over the law", r"X \sim q \implies \mathbb{E}[f(X)] = \mathbb{E}_{x \sim q}[f(x)]", minor=True)
def average(term: Any, context: Context, mean: ExpectUnder, variable: sp.Basic, law: Derivation) -> Any:
    """`mean` is the same average over a bound variable, and the lemma `law` finds the law of `variable`."""
    if not isinstance(term, Expect) or not isinstance(mean, ExpectUnder) or context.conceals(mean):
        return None
    inside = context.inside(term, 0)
    if unknowns(mean.body, term.given, inside) or mean.variable in context.model.random:
        return None
    if any(isinstance(each, Conditional) and each.has(mean.variable) for each in subterms(mean.body)):
        return None
    if conclusion(law, LawOf(variable, term.given), context) != mean.law:
        return None
    return mean if inside.equal(term.body, instance(mean, variable)) else None


@rule("definition of the mean", r"\mathbb{E}_{x \sim q}[f(x)] = \int f(x)\, q(x)\,dx")
def mean_as_integral(term: Any, context: Context) -> Any:
    if (
        not isinstance(term, ExpectUnder)
        or not isinstance(law := term.law, Law)
        or contains(law, Conditional)
    ):
        return None
    support = law.support
    if support.rank or term.variable in law.free_symbols:
        return None
    total = SumOver if support.integer else IntegralOver
    return total(term.body * law.density(term.variable), term.variable, support.lower, support.upper)
