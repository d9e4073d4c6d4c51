"""Means and covariances of vectors: take them apart until only moments of the drawn variables are left."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.dependence import ancestry, is_drawn, unknowns
from derivations.algebra.matrix_derivatives import is_polynomial
from derivations.algebra.matrix_terms import SCALAR, extent, factors_of, times, transposed
from derivations.laws import MultivariateNormal
from derivations.rules import gaussian
from derivations.rules import matrix_moments as rules
from derivations.rules.algebraic import definition, expand
from derivations.rules.expectations import use_condition
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites
from derivations.tactics.matrix_gradients import has_matrices, rate_of
from derivations.tactics.tidy import speller, tidy
from derivations.terms import Covariance, Expect, Norm, Variance, is_matrix, subterms


def is_vectorial(term: Any, context: Context) -> bool:
    """Whether a question is about vectors, other than the counts and shares that go a component at a time."""
    laws = [draw.law for draw in ancestry(term, context.model) if draw.law.support.rank]
    if laws:
        return all(isinstance(law, MultivariateNormal) for law in laws)
    return has_matrices(term, context)


def _unfold_random(chain: Chain, term: Any, context: Context) -> bool:
    model = context.model
    names = [each for part in term.args[:-1] for each in subterms(part) if model.meaning(each) is not None]
    if not any(unknowns(name, term.given, context) for name in names):
        return False
    name = next(name for name in names if unknowns(name, term.given, context))
    return (
        chain.apply(definition, at=name)
        if not chain.term.has(*term.given) or not term.given
        else chain.apply(
            expand, term.func(*(model.unfold(each) for each in term.args[:-1]), term.given), at=term
        )
    )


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
    if chain.apply(rules.matrix_linearity, at=term) or _unfold_random(chain, term, context):
        return True
    inside = context.inside(term, 0)
    variables = [each for each in context.model.random if each in term.body.free_symbols]
    if not is_drawn(term, context.model) or not all(
        is_polynomial(term.body, x, inside) or not is_matrix(x) for x in variables
    ):
        return _in_normal_form(chain, term, inside) if not is_drawn(term, context.model) else False
    if any(
        isinstance(each, sp.Function) and unknowns(each, term.given, inside) for each in subterms(term.body)
    ):
        return False
    for u, v in _halves(term, inside):
        if all(unknowns(each, term.given, inside) for each in (u, v)) and chain.apply(
            rules.product_mean, u, v, at=term
        ):
            return True
    return is_matrix(term) and _in_normal_form(chain, term, inside)


def _in_normal_form(chain: Chain, term: Any, inside: Context) -> bool:
    """Multiply out, if linearity can then go further."""
    body = (
        speller(term, inside).parts(inside.normal(term.body)) if is_matrix(term) else inside.normal(term.body)
    )
    expanded = Expect(body, term.given)
    return (
        body != term.body
        and chain.apply(expand, expanded, at=term)
        and chain.apply(rules.matrix_linearity, at=expanded)
    )


@rewrites(Variance | Covariance)
def covariance_of_vectors(chain: Chain, term: Any, context: Context) -> bool:
    if not is_vectorial(term, context) or (pair := rules.pair_in(term)) is None:
        return False
    if any(
        chain.apply(each, at=term)
        for each in (gaussian.normal_covariance, rules.bilinearity, rules.uncorrelated)
    ):
        return True
    inside = context.inside(term, 0)
    for x, g in (pair, pair[::-1]):
        if (
            isinstance(x, sp.MatrixSymbol)
            and x != g
            and unknowns(g, term.given, inside) == [x]
            and is_drawn(x, context.model)
        ):
            return chain.apply(gaussian.stein, x, tidy(rate_of(g, x, inside), inside), at=term)
    return not is_drawn(term, context.model) and chain.apply(rules.covariance_from_moments, at=term)
