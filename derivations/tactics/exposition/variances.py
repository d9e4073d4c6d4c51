"""Variances by their own algebra, so that no square is multiplied out until it has to be."""

from __future__ import annotations

from itertools import combinations, product
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.kernel.algebraic import definition
from derivations.rules.moments import bilinearity, from_moments, uncorrelated
from derivations.tactics.chain import Chain
from derivations.tactics.exposition.means import to_hold
from derivations.tactics.exposition.writer import affine, is_ready, move, restate, writer_of
from derivations.theories.dependence import are_independent, are_independent_across, parents, unknowns


@move(t.Variance | t.Covariance)
def by_linearity(chain: Chain, term: Any, context: Context) -> bool:
    if not is_ready(term, context):
        return False
    inside, given, model = context.inside(term, 0), term.given, context.model
    if isinstance(term, t.Covariance):
        return _of_covariance(chain, term, context)
    c, body, shift = affine(term.body, given, inside)
    if body == 0:
        return restate(chain, term, context, sp.S.Zero, "a constant has no variance", bilinearity)
    if body != term.body:
        reason = "a shift leaves the variance as it is" if c == 1 else "a constant factor comes out squared"
        if c != 1 and shift != 0:
            reason = r"$\operatorname{Var}(aT + b) = a^2\operatorname{Var}(T)$"
        return restate(chain, term, context, c**2 * t.Variance(body, given), reason, bilinearity)
    if model.meaning(body) is not None:
        if term != chain.term:
            return False
        named = t.Variance(model.meaning(body), given)
        return restate(chain, term, context, named, definition.reason, definition)
    if isinstance(body, t.SumOver) and not unknowns(sp.Tuple(*body.outer), given, inside):
        if any(
            parents(x, given, inside) for x in unknowns(body, given, inside)
        ) or not are_independent_across(body, given, inside):
            return False
        apart = body.with_body(t.Variance(body.body, given))
        return restate(chain, term, context, apart, "the terms are independent")
    if not body.is_Add:
        return False
    pairs = [pair for pair in combinations(body.args, 2) if not are_independent(*pair, given, inside)]
    apart = sp.Add(*(t.Variance(x, given) for x in body.args), *(2 * t.Covariance(*x, given) for x in pairs))
    return restate(
        chain, term, context, apart, "the variance of a sum" if pairs else "the terms are independent"
    )


def _of_covariance(chain: Chain, term: Any, context: Context) -> bool:
    if term.args[0] == term.args[1]:
        reason = r"$\operatorname{Cov}(T, T) = \operatorname{Var}(T)$"
        return restate(chain, term, context, t.Variance(term.body, term.given), reason, from_moments)
    if chain.apply(uncorrelated, at=term):
        return True
    if not t.contains(context.model.unfold(term), t.SumOver) and context.model.unfold(term) == term:
        return chain.apply(bilinearity, at=term)
    given, inside, sides = term.given, context.inside(term, 0), term.args[:2]
    (a, u, _), (b, v, _) = (affine(each, given, inside) for each in sides)
    if (u, v) != sides or u.is_Add or v.is_Add:
        pairs = product(*((a * b * each for each in sp.Add.make_args(u)), sp.Add.make_args(v)))
        parts = ((affine(x, given, inside), affine(y, given, inside)) for x, y in pairs)
        apart = sp.Add(*(c * d * t.Covariance(x, y, given) for (c, x, _), (d, y, _) in parts))
        return restate(chain, term, context, apart, bilinearity.reason, bilinearity)
    if any(context.model.meaning(each) is not None for each in sides):
        named = (each if (meaning := context.model.meaning(each)) is None else meaning for each in sides)
        return restate(chain, term, context, t.Covariance(*named, given), definition.reason, definition)
    total, other = (u, v) if isinstance(u, t.SumOver) else (v, u)
    if isinstance(total, t.SumOver) and isinstance(other, t.SumOver):
        total, other = (
            (total, other) if context.holds(t.ordered(total.upper, other.upper)) else (other, total)
        )
        shared = total.with_body(t.Covariance(total.body, t.instance(other, total.variable), given))
    elif isinstance(total, t.SumOver) and isinstance(other, t.Entry):
        shared = t.Covariance(other, t.instance(total, other.indices[0]), given)
    else:
        return False
    return restate(chain, term, context, shared, "terms with different indices are independent")


@move(t.Variance)
def by_conditioning(chain: Chain, term: Any, context: Context) -> bool:
    """Total variance, for a draw with random parameters or a sum with a random number of terms."""
    body, given = term.body, term.given
    if not is_ready(term, context) or not (held := to_hold(body, given, context.inside(term, 0))):
        return False
    within, between = t.Variance(body, (*given, *held)), t.Expect(body, (*given, *held))
    return restate(
        chain, term, context, t.Expect(within, given) + t.Variance(between, given), "total variance"
    )


@move(t.Variance)
def from_second_moment(chain: Chain, term: Any, context: Context) -> bool:
    if not is_ready(term, context):
        return False
    writer_of(chain).by_moments.add(term.body)
    return chain.apply(from_moments, at=term)
