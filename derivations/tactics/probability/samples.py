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
from derivations.rules.densities import density_by_law, forget_condition, known_summand
from derivations.rules.extrema import all_at_once
from derivations.rules.integrals import split_range
from derivations.rules.theorems import samples as rules
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites, solved, solved_assuming, solves, work_out
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.probability.expectation import average_over, value_for
from derivations.terms import (
    Density,
    Each,
    Entry,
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
from derivations.theories.dependence import is_discrete, is_drawn, observed, parents, stated_law, unknowns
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


def _scatter(term: Any, context: Context, part: sp.Expr) -> tuple[Each, sp.Expr] | None:
    """The sample, and the c for which `part` is c times its sum of squared deviations."""
    found = [each for each in unknowns(part, term.given, context) if isinstance(each, Each)]
    if not found or is_matrix(part) or is_matrix(found[0].body) or not isinstance(found[0].body, Entry):
        return None
    total, n = SumOver(*found[0].args), found[0].upper - found[0].lower + 1
    c = (context.form(part) / context.form(total.with_body(total.body**2) - total**2 / n)).expr
    return None if context.model.is_random(c) else (found[0], tidy(c, context))


@solves(LawOf)
def of_scatter(chain: Chain) -> bool:
    found = _scatter(chain.term, chain.context, chain.term.body)
    return found is not None and chain.apply(rules.normal_scatter, *found)


@solves(Expect)
def over_scatter(chain: Chain) -> bool:
    term, context = chain.term, chain.context
    bases = (x.args[0] for x in subterms(context.model.unfold(term.body)) if x.is_Pow or x.is_Function)
    sums = (each for each in bases if isinstance(each, sp.Expr) and each.has(SumOver))
    return any(_scatter(term, context, each) and average_over(chain, each) for each in sums)


@rewrites(Expect)
def by_symmetry(chain: Chain, term: Any, context: Context) -> bool:
    pair = len(term.given) == 1 and is_drawn(term, context.model) and observed(term.given[0], context.model)
    if not pair or not isinstance(term.body, sp.Symbol | Entry) or is_matrix(term) or is_matrix(pair[0]):
        return False
    if isinstance(pair[0], Each) or not (found := unknowns(pair[0], (), context)) or found == [pair[0]]:
        return False
    draws = found[0] if isinstance(found[0], Each) else found
    total = SumOver(*draws.args) if isinstance(draws, Each) else sp.Add(*found)
    c = (context.form(pair[0]) / context.form(total)).expr
    mean = None if context.model.is_random(c) else solved(chain, Expect(term.body), context)
    return mean is not None and chain.apply(rules.equal_shares, draws, c, mean, at=term)


@solves(Density)
def given_one_member(chain: Chain) -> bool:
    """With its first or last member known, a sample's total is that value and the total of the others."""
    term, context = chain.term, chain.context
    if not term.single or not isinstance(total := context.model.unfold(term.single[0]), SumOver):
        return False
    for condition in term.given:
        member, _ = observed(condition, context.model) or (None, None)
        for end, others in (
            (total.lower, (total.lower + 1, total.upper)),
            (total.upper, (total.lower, total.upper - 1)),
        ):
            if member == instance(total, end):
                rest = SumOver(total.body, total.variable, *others)
                return chain.apply(known_summand, member, rest) and chain.apply(forget_condition, condition)
    return False


def _cut_at(chain: Chain, points: list[sp.Expr]) -> bool:
    """Cut an integral at rising points before its integrand is worked out, which settles its cases."""
    if not points:
        return work_out(chain)
    if not chain.apply(split_range, points[0]):
        return False
    rest = chain.lemma(next(each for each in chain.term.args if each.lower == points[0]))
    return _cut_at(rest, points[1:]) and chain.cite(rest.derivation()) and work_out(chain)


def is_sum(term: Any, context: Context) -> bool:
    """Whether a statistic adds up functions of separate draws, or counts from one vector."""
    if is_matrix(term.body) or not is_drawn(term, context.model):
        return False
    if rules.ranked(context.model.unfold(term.body)):
        return False
    found = unknowns(term.body, term.given, context)
    names = {name for each in found for name in each.free_symbols & context.model.random}
    parts = [each.expr for _, each in separated(context.form(term.body), *names)]
    is_single = (isinstance(each, SumOver) or len(unknowns(each, term.given, context)) <= 1 for each in parts)
    is_count = any(draw.law.support.integer and draw.law.shape for draw in ancestry(term.body, context.model))
    return (is_count or len(found) > 1 or any(isinstance(each, Each) for each in found)) and all(is_single)


def _is_mixture(chain: Chain) -> bool:
    """Whether a claim names the law of a draw whose parameter is drawn too. Its density is a harder sum."""
    term, context = chain.term, chain.context
    is_plain = isinstance(term.body, sp.Symbol) and not term.given and is_drawn(term, context.model)
    return is_plain and bool(chain.search.wanted and parents(term.body, (), context))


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
    if not (is_sum(term, context) or _is_mixture(chain)):
        return False
    taken = (term, *chain.search.may_assume)  # a later hypothesis may speak of these
    t, x = context.fresh("t", *taken, spare="s u"), value_for(term.body, context, *taken)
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
