"""Limits: work the body out, assuming what will be true in the end, and find the moments that are needed."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import sympy as sp

from derivations import laws
from derivations.algebra import Context, NoForm
from derivations.rules import Derivation
from derivations.rules.theorems import asymptotics as rules
from derivations.tactics.chain import Chain
from derivations.tactics.engine import open_parts, rewrites, solved, solved_assuming, solves
from derivations.terms import Conditional, Density, LimitOf, contains
from derivations.terms.asymptotics import AlmostSureLimit, Asymptotic, LimitLaw
from derivations.theories.dependence import is_discrete
from derivations.theories.large_samples import LargeSample


def closed_body(chain: Chain, term: Any, context: Context) -> Derivation | None:
    inside = context.inside(term, 0)
    if not open_parts(term.body, inside):
        return chain.lemma(term.body, inside).derivation()
    free = {*inside.variables, *inside.model.mentions(term.body), *inside.model.random}
    return solved_assuming(chain, term.body, inside, free)


def _by_expansion(chain: Chain, term: Any, context: Context) -> bool:
    lemma = None if term.body.is_Matrix else closed_body(chain, term, context)
    return lemma is not None and chain.apply(rules.leading_term, lemma, at=term)


@rewrites(LimitOf)
def of_moving_model(chain: Chain, term: Any, context: Context) -> bool:
    """A mean or a chance may have a closed form only once the size is large."""
    is_of_model = contains(context.model.unfold(term.body), Conditional)
    return is_of_model and _by_expansion(chain, term, context)


@solves(LimitOf)
def by_expansion(chain: Chain) -> bool:
    return _by_expansion(chain, chain.term, chain.context)


@rewrites(Asymptotic)
def by_large_sample(chain: Chain, term: Any, context: Context) -> bool:
    if (body := closed_body(chain, term, context)) is None:
        return False
    lemmas: dict[sp.Basic, Derivation] = {}

    def ask(question: sp.Basic, here: Context) -> sp.Expr:
        is_open = open_parts(question, here)
        lemma = solved(chain, question, here) if is_open else chain.lemma(question, here).derivation()
        if lemma is None:
            raise NoForm("a moment was not found")
        return here.normal(lemmas.setdefault(question, lemma).result)

    sample = LargeSample(body.result, term.size, body.hypotheses, context.inside(term, 0), ask)
    if isinstance(term, LimitLaw):
        sample.law()
        return chain.apply(rules.limit_in_law, body, *lemmas.values(), at=term)
    sample.by_large_numbers() if isinstance(term, AlmostSureLimit) else sample.leading()
    return chain.apply(rules.constant_limit, body, *lemmas.values(), at=term)


@solves(LimitLaw)
def by_densities(chain: Chain) -> bool:
    term, context = chain.term, chain.context
    x = context.fresh("x", term, *chain.search.wanted, spare="k y")
    candidates = list(chain.search.wanted)
    if is_discrete(term.body, context):
        with suppress(NoForm):
            zero = solved(chain, LimitOf(Density(term.body, 0), term.size, sp.oo, 0))
            candidates += [laws.Poisson(context.normal(-sp.log(zero.result)))] if zero else []
    for law in (each for each in candidates if not each.shape):
        inside = context.assuming(*law.support.interior.conditions(x))
        lemma = solved(chain, LimitOf(Density(term.body, x), term.size, sp.oo, 0), inside)
        if lemma is not None and chain.apply(rules.limit_of_densities, x, law, lemma):
            return True
    return False
