"""Laws, conditionals and integrals of jointly normal variables."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.dependence import is_informed, observed, roots, unknowns
from derivations.algebra.matrix_linear import are_jointly_normal
from derivations.algebra.matrix_terms import inverted, minus, times, transposed
from derivations.laws import MultivariateNormal
from derivations.rules import Derivation, densities
from derivations.rules import gaussian as rules
from derivations.rules.algebraic import logarithms
from derivations.rules.matrix_moments import covariance
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites, solved, solves, work_out
from derivations.tactics.matrix_calculus import split_logarithms
from derivations.tactics.matrix_gradients import quadratic_parts, rate_of
from derivations.tactics.matrix_moments import is_vectorial
from derivations.tactics.questions import NoClosedForm
from derivations.tactics.tidy import tidy
from derivations.terms import (
    Covariance,
    Density,
    Expect,
    ExpectUnder,
    LawOf,
    Model,
    Variance,
    is_matrix,
    substitute,
    symbol,
)


def _data(term: Any, context: Context) -> tuple[list[sp.Basic], sp.Tuple] | None:
    """The conditions that are jointly normal with the subject and bear on it, and the other conditions."""
    inside, subjects = context.inside(term, 0), term.args[:-1]
    line = roots(unknowns(sp.Tuple(*subjects), (), inside), (), inside) or []
    bearing = [each for each in term.given if is_informed(line, [each], inside)]
    for data in (bearing, list(term.given)):
        pairs = [observed(each, context.model) for each in data]
        rest = sp.Tuple(*(each for each in term.given if each not in data))
        if (
            data
            and None not in pairs
            and are_jointly_normal([*subjects, *(y for y, _ in pairs)], rest, inside)
        ):
            return data, rest
    return None


def condition(chain: Chain, term: Any, context: Context) -> bool:
    """Find the gain K that leaves z - Ky uncorrelated with y."""
    if not term.given or are_jointly_normal(term.args[:-1], term.given, context.inside(term, 0)):
        return False
    if (found := _data(term, context)) is None:
        return False
    (data, rest), z = found, term.args[0]
    y = rules.stacked(observed(each, context.model)[0] for each in data)
    cross, own = (solved(chain, covariance(each, y, rest), context) for each in (z, y))
    if cross is None or own is None:
        return False
    gain = tidy(times(cross.result, inverted(own.result)), context)
    residual = solved(chain, covariance(minus(z, times(gain, y)), y, rest), context)
    return residual is not None and chain.apply(rules.normal_conditioning, data, gain, residual, at=term)


@rewrites(Expect | Variance | Covariance)
def conditional_moment(chain: Chain, term: Any, context: Context) -> bool:
    return bool(term.given) and is_vectorial(term, context) and condition(chain, term, context)


def by_moments(chain: Chain) -> bool:
    term, context = chain.term, chain.context
    if not are_jointly_normal([term.body], term.given, context.inside(term, 0)):
        return condition(chain, term, context)
    spread = solved(chain, Variance(term.body, term.given))
    return spread is not None and chain.apply(rules.affine_normal, spread)


@solves(LawOf)
def law_of_vectors(chain: Chain) -> bool:
    """A draw seen through a few others is better conditioned by its kernel, which gives the precision."""
    term, context = chain.term, chain.context
    return is_vectorial(term, context) and not _is_regression(term, context) and by_moments(chain)


def _is_regression(term: Any, context: Context) -> bool:
    """Whether the subject is a whole draw, and the conditions are draws with spherical noise around it."""
    draws = [
        context.model.draw_of(observed(each, context.model)[0])
        for each in term.given
        if observed(each, context.model)
    ]
    own = context.model.draw_of(term.body)
    if own is None or own.variable != term.body or not draws or None in draws:
        return False
    return all(
        isinstance(draw.law, MultivariateNormal)
        and draw.law.args[1].has(sp.Identity)
        and draw.law.has(term.body)
        and isinstance(draw.law.args[0], sp.MatMul | sp.MatAdd)
        for draw in draws
    )


@solves(Density)
def density_of_vectors(chain: Chain) -> bool:
    term = chain.term
    if not is_vectorial(term, chain.context):
        return False
    if len(term.variables) > 1:
        return chain.apply(rules.stack_variables)
    law = solved(chain, LawOf(term.variables[0], term.given))
    return law is not None and chain.apply(densities.density_by_law, law)


@solves(ExpectUnder)
def mean_of_quadratic(chain: Chain) -> bool:
    if not isinstance(chain.term.law, MultivariateNormal) or is_matrix(chain.term):
        return False
    chain.apply(logarithms, chain.term.with_body(split_logarithms(chain.term.body)))
    term = chain.term
    x, inside = term.variable, chain.context.inside(term, 0)
    _, curvature = quadratic_parts(term.body, x, inside)
    slope = substitute(rate_of(term.body, x, inside), {x: term.law.args[0]})
    return chain.apply(rules.quadratic_mean, slope, tidy(times(sp.S.Half, curvature), inside))


def through_generating_function(term: LawOf, model: Model) -> Derivation:
    """The law of an affine function of a normal vector, from its generating function alone."""
    chain, z = Chain.begin(term, model), term.body
    t = chain.context.fresh(
        sp.MatrixSymbol("t", *z.shape) if is_matrix(z) else symbol("t"), term, spare="s u"
    )
    lemma = solved(chain, Expect(sp.exp(times(transposed(t), z)), term.given))
    moments = [solved(chain, kind(z, term.given)) for kind in (Expect, Variance)]
    if lemma and all(moments):
        law = rules.normal_law(z, *(each.result for each in moments if each))
        if chain.apply(rules.normal_generating_function, t, lemma, law):
            return chain.derivation()
    raise NoClosedForm(chain.derivation(), [term])


def through_affine_map(term: Density, model: Model) -> Derivation:
    """The density of an affine function of one drawn vector, by the change of variables."""
    chain = Chain.begin(term, model)
    context, (image,) = chain.context, model.unfold(term.variables)
    for x in unknowns(image, term.given, context):
        shift = tidy(substitute(image, {x: sp.ZeroMatrix(*x.shape)}), context)
        if chain.apply(rules.affine_change, x, tidy(rate_of(image, x, context), context), shift) and work_out(
            chain
        ):
            chain.tidy()
            return chain.derivation()
    raise NoClosedForm(chain.derivation(), [term])
