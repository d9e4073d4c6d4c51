"""Means by conditioning, and the means of products of sums."""

from collections.abc import Sequence
from math import factorial

import sympy as sp
from sympy.utilities.iterables import multiset_partitions

from derivations.algebra import Context
from derivations.kernel.guard import require_existence
from derivations.kernel.rule import need, rule
from derivations.terms import Expect, SumOver, indicator, is_matrix, substitute
from derivations.terms.matrices import like, times, traced, transposed
from derivations.theories.dependence import are_independent_across, has_known_range, is_event, unknowns


@rule(
    "total expectation",
    r"\mathbb{E}[X] = \mathbb{E}\big[\mathbb{E}[X \mid Y]\big]",
    theorem="Fubini's theorem",
    method=True,
    keeps_defined=True,
)
def tower(term: Expect, context: Context, variables: sp.Tuple) -> sp.Expr:
    """An inner mean can be zero though the whole does not exist, so a signed body needs a finite square."""
    need(not any(is_event(each, context) for each in variables))
    if is_matrix(term) or context.inside(term, 0).sign(term.body) >= {-1, 1}:
        square = traced(times(transposed(term.body), term.body))
        require_existence(Expect(square, term.given), context)
    return Expect(Expect(term.body, (*term.given, *variables)), term.given)


@rule(
    "total expectation",
    r"\mathbb{E}\big[Y\,\mathbb{E}[X \mid Y]\big] = \mathbb{E}[XY]",
    theorem="the law of total expectation",
)
def collapse_tower(term: Expect, context: Context, inner: Expect) -> sp.Expr:
    need(inner in ([term.body] if is_matrix(term) else sp.Mul.make_args(term.body)))
    need(set(term.given) < set(inner.given))
    need(not any(is_event(each, context) for each in set(inner.given) - set(term.given)))
    rest = sp.S.One if is_matrix(term) else term.body / inner
    need(not unknowns(rest, inner.given, context.inside(term, 0)))
    return Expect(like(times(rest, inner.body), term), term.given)


MOST_FACTORS = 6


@rule(
    "only equal indices are dependent",
    r"\mathbb{E}\Big[\sum_i X_i \sum_j Y_j\Big] = \sum_i \operatorname{Cov}(X_i, Y_i)"
    r" + \sum_i \mathbb{E}[X_i] \sum_j \mathbb{E}[Y_j]",
    theorem="the formula for moments in terms of cumulants",
    method=True,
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
