"""Means and covariances of vectors: take them apart until only moments of the drawn variables are left."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.algebraic import definition, simplify
from derivations.laws import MultivariateNormal, Normal
from derivations.rules import gaussian
from derivations.rules import moments as rules
from derivations.rules.expectations import linearity, use_condition
from derivations.rules.theorems.normal import stein
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites, solved
from derivations.tactics.matrices.gradients import has_matrices, rate_of
from derivations.tactics.presentation.tidy import speller, tidy
from derivations.tactics.probability.expectation import undo_tower
from derivations.tactics.reasons import expand
from derivations.terms import (
    Covariance,
    Entry,
    Expect,
    Norm,
    SumOver,
    Variance,
    bottom_up,
    is_matrix,
    substitute,
    subterms,
)
from derivations.terms.matrices import (
    SCALAR,
    as_matrix,
    extent,
    factors_of,
    is_zero,
    pair_in,
    plus,
    times,
    transposed,
)
from derivations.theories.dependence import ancestry, is_drawn, unknowns
from derivations.theories.derivatives import is_polynomial
from derivations.theories.normal_vectors import are_jointly_normal


def is_vectorial(term: Any, context: Context) -> bool:
    """Whether a question is about vectors, other than the counts and shares that go a component at a time."""
    laws = [draw.law for draw in ancestry(term, context.model) if draw.law.support.rank]
    if laws:
        return all(isinstance(law, MultivariateNormal) for law in laws)
    return has_matrices(term, context)


def _is_polynomial(body: Any, context: Context) -> bool:
    names = context.model.unfold(body).free_symbols & context.model.random
    return all(is_polynomial(body, x, context) for x in names)


def _has_moments(chain: Chain, body: Any, given: Any, context: Context) -> bool:
    """A covariance may come out as zero without a look at one of its arguments, so look first."""
    is_normal = all(
        isinstance(draw.law, Normal | MultivariateNormal) for draw in ancestry(body, context.model)
    )
    if not is_drawn(body, context.model) or (is_normal and _is_polynomial(body, context)):
        return True
    return solved(chain, Variance(body, given), context) is not None


def _unfold_random(chain: Chain, term: Any, context: Context) -> bool:
    """Write out a name for something random, in this mean alone if it is also a condition."""
    model = context.model
    names = (each for each in subterms(term.body) if model.meaning(each) is not None)
    if (name := next((each for each in names if unknowns(each, term.given, context)), None)) is None:
        return False
    if term.given:
        return chain.apply(
            expand, Expect(substitute(term.body, {name: model.meaning(name)}), term.given), at=term
        )
    return chain.apply(definition, at=name)


def _halves(term: Any, context: Context) -> Iterator[tuple[Any, Any]]:
    """Ways to write what is averaged as u vᵀ, or as uᵀ v if it is a scalar, with u as plain as can be."""
    c, matrices = factors_of(term.body)
    scalars = []
    for each in sp.Mul.make_args(c):
        base, n = each.as_base_exp()
        if isinstance(base, Norm) and base.order == 2 and n.is_even and n > 0 and extent(base.body)[1] == 1:
            base, n = times(transposed(base.body), base.body), n // 2
        scalars += [base] * n if n.is_Integer and 0 < n <= 4 else [each]
    if matrices:
        if matrices[0].cols == 1:
            yield matrices[0], transposed(times(*scalars, *matrices[1:]))
        elif extent(term)[1] == 1:
            yield times(*matrices), sp.Mul(*scalars)
        return
    for at, each in enumerate(scalars):
        others = scalars[:at] + scalars[at + 1 :]
        if isinstance(each, sp.Trace) and each.arg.shape == SCALAR and isinstance(each.arg, sp.MatMul):
            scale, factors = factors_of(each.arg)
            if not unknowns(factors[0], term.given, context):
                factors = [transposed(part) for part in reversed(factors)]
            yield transposed(factors[0]), times(scale, *others, *factors[1:])
        elif others:
            yield each, sp.Mul(*others)


@rewrites(Expect)
def mean_of_vectors(chain: Chain, term: Any, context: Context) -> bool:
    if not is_vectorial(term, context):
        return False
    if chain.apply(use_condition, at=term) or chain.apply(gaussian.normal_mean, at=term):
        return True
    if _by_linearity(chain, term) or undo_tower(chain, term) or _unfold_random(chain, term, context):
        return True
    inside = context.inside(term, 0)
    if not _is_polynomial(term.body, inside) and is_drawn(term, context.model):
        return False
    for u, v in _halves(term, inside):
        # The covariance of two scalars that are not linear would only lead back to this mean.
        helps = (
            is_matrix(u)
            or is_matrix(v)
            or are_jointly_normal([u] if has_matrices(u, inside) else [u, v], term.given, inside)
        )
        is_product = helps and all(unknowns(each, term.given, inside) for each in (u, v))
        if is_product and chain.apply(rules.product_mean, u, v, at=term):
            drop_zero_mean(chain, Expect(u, term.given), context)
            return True
    return is_matrix(term) and _in_normal_form(chain, term, inside)


def _by_linearity(chain: Chain, mean: Expect) -> bool:
    """A mean of a mean is undone at once, before the inner one is taken apart."""
    if not chain.apply(linearity, at=mean):
        return False
    for each in [each for each in subterms(chain.term) if isinstance(each, Expect) and is_matrix(each)]:
        undo_tower(chain, each)
    return True


def drop_zero_mean(chain: Chain, mean: Any, context: Context) -> None:
    """A deviation has mean zero, and the product of the means then goes before it grows."""
    lemma = solved(chain, mean, context) if isinstance(mean.body, sp.MatAdd) else None
    if lemma and is_zero(lemma.result) and chain.cite(lemma):
        chain.apply(simplify, bottom_up(chain.term, _without_zeros))


def _without_zeros(term: Any) -> Any:
    if isinstance(term, sp.MatMul | sp.MatAdd):
        return as_matrix((times if isinstance(term, sp.MatMul) else plus)(*term.args))
    return sp.S.Zero if isinstance(term, sp.Trace) and is_zero(term.arg) else term


def _in_normal_form(chain: Chain, term: Any, inside: Context) -> bool:
    """Multiply out, if linearity can then go further."""
    body = (
        speller(term, inside).parts(inside.normal(term.body)) if is_matrix(term) else inside.normal(term.body)
    )
    expanded = Expect(body, term.given)
    return body != term.body and chain.apply(expand, expanded, at=term) and _by_linearity(chain, expanded)


@rewrites(Variance | Covariance)
def covariance_of_weighted_sums(chain: Chain, term: Any, context: Context) -> bool:
    """Of a normal sample: the weights come out whole, where squaring would multiply them all out."""
    pair, inside = context.model.unfold(sp.Tuple(term.args[0], term.args[-2])), context.inside(term, 0)
    if is_vectorial(term, context) or not all(each.has(Entry) for each in pair) or term.given:
        return False
    if not are_jointly_normal(pair, term.given, inside):
        return False
    if all(isinstance(each, Entry) for each in pair):
        return pair[0] != pair[1] and chain.apply(gaussian.normal_covariance, at=term)
    weighted = (x for x in subterms(pair) if isinstance(x, SumOver) and not isinstance(x.body, Entry))
    return any(map(context.model.is_random, weighted)) and chain.apply(rules.bilinearity, at=term)


@rewrites(Variance | Covariance)
def covariance_of_vectors(chain: Chain, term: Any, context: Context) -> bool:
    if not is_vectorial(term, context) or (pair := pair_in(term)) is None:
        return False
    if pair[0] != pair[1] and not all(_has_moments(chain, each, term.given, context) for each in pair):
        return False
    if any(
        chain.apply(each, at=term)
        for each in (gaussian.normal_covariance, rules.bilinearity, rules.uncorrelated)
    ):
        return True
    inside = context.inside(term, 0)
    for x, g in (pair, pair[::-1]):
        if isinstance(x, sp.MatrixSymbol) and x != g and g.has(x) and is_drawn(x, context.model):
            return chain.apply(stein, x, tidy(rate_of(g, x, inside), inside), at=term)
    return False
