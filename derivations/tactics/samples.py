"""Statistics of several draws: sums by their generating functions, and extremes by counting."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import sympy as sp

from derivations.algebra import Context, NoForm, ancestry
from derivations.algebra.sums import separated
from derivations.laws import LAWS, Law
from derivations.rules import samples as rules
from derivations.rules.densities import density_by_law
from derivations.rules.extrema import all_at_once
from derivations.rules.integrals import split_range
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites, solved_assuming, solves, work_out
from derivations.tactics.expectation import value_for
from derivations.tactics.tidy import tidy
from derivations.terms import (
    Density,
    Each,
    Expect,
    ExpectUnder,
    LawOf,
    Model,
    ProductOver,
    SumOver,
    instance,
    is_infinite,
    is_matrix,
    substitute,
    subterms,
    symbols,
)
from derivations.theories.dependence import is_discrete, is_drawn, stated_law, unknowns
from derivations.theories.derivatives import derivative


@rewrites(ProductOver)
def join_supports(chain: Chain, term: Any, context: Context) -> bool:
    return chain.apply(all_at_once, at=term)


@rewrites(Density)
def of_extreme(chain: Chain, term: Any, context: Context) -> bool:
    return chain.apply(rules.order_statistic, at=term) or chain.apply(rules.extreme_of_two, at=term)


@solves(Expect)
def over_extreme(chain: Chain) -> bool:
    term, context = chain.term, chain.context
    statistic = next(filter(rules.ranked, subterms(context.model.unfold(term.body))), None)
    if (found := rules.ranked(statistic)) is None:
        return False
    y = value_for(statistic, context, term)
    if not chain.apply(rules.mean_by_density, statistic, y):
        return False
    sample, _ = found
    support = stated_law(instance(sample, sample.lower), term.given, context).support
    return _cut_at(chain, [end for end in (support.lower, support.upper) if not is_infinite(end)])


def _cut_at(chain: Chain, points: list[sp.Expr]) -> bool:
    """Cut an integral at rising points before its integrand is worked out, which settles its cases."""
    if not points:
        return work_out(chain)
    if not chain.apply(split_range, points[0]):
        return False
    rest = chain.lemma(next(each for each in chain.term.args if each.lower == points[0]))
    return _cut_at(rest, points[1:]) and chain.cite(rest.derivation()) and work_out(chain)


def _is_sum(term: Any, context: Context) -> bool:
    """Whether a statistic adds up functions of separate draws, or counts from one vector."""
    if is_matrix(term.body) or not is_drawn(term, context.model):
        return False
    found = unknowns(term.body, term.given, context)
    names = {name for each in found for name in each.free_symbols & context.model.random}
    parts = [each.expr for _, each in separated(context.form(term.body), *names)]
    is_single = (isinstance(each, SumOver) or len(unknowns(each, term.given, context)) <= 1 for each in parts)
    is_count = any(draw.law.support.integer and draw.law.shape for draw in ancestry(term.body, context.model))
    return (is_count or len(found) > 1 or any(isinstance(each, Each) for each in found)) and all(is_single)


def _candidates(term: Any, generating: sp.Expr, t: sp.Symbol, context: Context) -> Iterator[Law]:
    slope = derivative(context.normal(sp.log(generating)), t, context)
    mean, variance = (
        context.normal(substitute(each, {t: 0})) for each in (slope, derivative(slope, t, context))
    )
    used = {type(draw.law) for draw in ancestry(term.body, context.model)}
    for family in sorted(LAWS, key=lambda each: (each not in used, len(each.parameters))):
        with suppress(NoForm):
            law = family.with_moments(mean, variance)
            if (
                law is None
                or law.has(sp.nan, sp.zoo)
                or law.support.integer != is_discrete(term.body, context)
            ):
                continue
            known, variables = _generating_function(law.func)
            values = dict(zip(variables, (t, *context.normal(law).args), strict=True))
            if context.assuming(*law.conditions()).equal(generating, substitute(known, values)):
                yield tidy(law, context)


@cache
def _generating_function(family: Any) -> tuple[sp.Expr, tuple[sp.Symbol, ...]]:
    """Derived once for a family, to sift guesses before a lemma is spent on one."""
    x, t, *parameters = symbols(" ".join(["x", "t", *family.parameters]))
    law = family(*parameters)
    chain = Chain.begin(ExpectUnder(sp.exp(t * x), x, law), Model.of(*law.conditions()))
    work_out(chain)
    return chain.term, (t, *parameters)


@solves(LawOf)
def by_generating_function(chain: Chain) -> bool:
    term, context = chain.term, chain.context
    if not _is_sum(term, context):
        return False
    t, x = context.fresh("t", term, spare="s u"), value_for(term.body, context, term)
    # The lemmas may assume what they need of t. The rule checks that it holds near zero.
    free = {*context.variables, *term.free_symbols, t}
    if (own := solved_assuming(chain, Expect(sp.exp(t * term.body), term.given), context, free)) is None:
        return False
    inside = context.assuming(*own.hypotheses)
    for law in itertools.chain(chain.search.wanted, _candidates(term, own.result, t, inside)):
        is_refuted = any(each.is_Relational and context.holds(each.negated) for each in law.conditions())
        if law.shape or is_refuted:
            continue
        named = solved_assuming(chain, ExpectUnder(sp.exp(t * x), x, law), context, free)
        if named is not None and chain.apply(rules.same_generating_function, t, own, named):
            return True
    return False


@solves(Density)
def of_sum(chain: Chain) -> bool:
    term = chain.term
    law = chain.lemma(LawOf(term.variables[0], term.given))
    is_named = (
        len(term.variables) == 1
        and not isinstance(term.variables[0], Each)
        and law.attempt(by_generating_function, law)
    )
    return is_named and chain.apply(density_by_law, law)
