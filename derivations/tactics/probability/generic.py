"""Arbitrary variables and events: sums over all values become means, and the rest is spelled out by name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.sums import separated
from derivations.kernel.lemmas import backwards
from derivations.rules import generic as rules
from derivations.rules.information import entropy_as_mean
from derivations.rules.integrals import termwise
from derivations.rules.theorems.integration import total_of_chances
from derivations.tactics import reasons
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites, sites, solves
from derivations.terms import (
    Density,
    Entropy,
    Independent,
    IntegralOver,
    MutualInformation,
    Order,
    Probability,
    SumOver,
    is_infinite,
    is_matrix,
    subterms,
)
from derivations.theories.dependence import as_condition, is_drawn, is_event, observed


def _valued(part: Any, context: Context) -> list[tuple[Any, Any]]:
    """The variables that a density or a probability gives values to, with those values."""
    tests = [*part.given, *(sp.And.make_args(part.body) if isinstance(part, Probability) else ())]
    pairs = list(zip(*part.args[:2], strict=True)) if isinstance(part, Density) else []
    return pairs + list(
        filter(None, (observed(each, context.model) for each in tests if each not in context.model.events))
    )


def _foldings(term: Any, context: Context) -> Iterator[tuple[sp.Expr, sp.Expr, sp.Basic, list[sp.Basic]]]:
    """Ways to read the body as c f(y) p(y | given): c, f, the variable and the conditions."""
    y, factors = term.variable, sp.Mul.make_args(term.body)
    weights = [each for each in factors if isinstance(each, Density | Probability) and each.has(y)]
    pairs = dict(pair for each in weights for pair in _valued(each, context))
    for variable in (each for each, value in pairs.items() if value == y):
        test = sp.Eq(variable, y, evaluate=False)
        for weight in weights:
            rest = term.body / weight
            if test in weight.given:
                continue
            if isinstance(weight, Probability):
                others = sp.And(*(each for each in sp.And.make_args(weight.body) if each != test))
                chance = 1 if others is sp.true else Probability(others, (test, *weight.given))
                yield sp.S.One, rest * chance, variable, list(weight.given)
            else:
                held = [pair for pair in zip(*weight.args[:2], strict=True) if pair[0] != variable]
                scale = Density(*zip(*held, strict=True), weight.given) if held else sp.S.One
                yield scale, rest, variable, [*(as_condition(*pair) for pair in held), *weight.given]
        given = [as_condition(*pair) for pair in pairs.items() if pair[0] != variable]
        parts = separated(context.inside(term, 0).form(term.body / Density(variable, y, given)), y)
        if len(parts) == 1:
            yield parts[0][0].expr, parts[0][1].expr, variable, given


@rewrites(SumOver | IntegralOver)
def sum_over_values(chain: Chain, term: Any, context: Context) -> bool:
    if is_matrix(term) or is_drawn(term, context.model):
        return False

    def fold(scale: sp.Expr, f: sp.Expr, variable: sp.Basic, given: list[sp.Basic]) -> bool:
        constant, f = f.as_independent(term.variable, as_Add=False) if f.has(term.variable) else (f, sp.S.One)
        total = term
        if (scale := scale * constant) != 1:
            weight = Density(variable, term.variable, given)
            total = term.with_body(f * weight if term.body.has(Density) else term.body / scale)
            chain.apply(termwise, [(scale, total.body)], at=term)
        if not chain.apply(rules.total_as_mean, f, variable, given, at=total):
            return False
        if f == sp.log(Density(variable, term.variable, given)):
            entropy = Entropy(variable, given)
            side = chain.lemma(-entropy, context)
            side.apply(entropy_as_mean, at=entropy)
            chain.apply(backwards, side, at=side.term)
        return True

    return any(chain.attempt(fold, *each) for each in _foldings(term, context))


@solves(SumOver | IntegralOver)
def over_the_tail(chain: Chain) -> bool:
    term = chain.term
    chances = [
        x for x in sp.Mul.make_args(term.body) if isinstance(x, Probability) and isinstance(x.body, Order)
    ]
    return len(chances) == 1 and is_infinite(term.upper) and chain.apply(total_of_chances, *chances)


def _spelling(term: Any, context: Context) -> tuple[Any, sp.Expr] | None:
    """The next step towards the normal form that a book would name, and where it leads."""
    if isinstance(term, MutualInformation):
        first, second, given = term.args
        return reasons.chain_rule, Entropy(first, given) + Entropy(second, given) - Entropy(
            (*first, *second), given
        )
    if isinstance(term, Entropy) and (known := [x for x in term.given if not is_event(x, context)]):
        events = [each for each in term.given if each not in known]
        return reasons.chain_rule, Entropy((*known, *term.body), events) - Entropy(known, events)
    if (
        isinstance(term, Density)
        and term.given
        and len(pairs := _valued(term, context)) == len(term.variables) + len(term.given)
    ):
        joint, held = (Density(*zip(*each, strict=True)) for each in (pairs, pairs[len(term.variables) :]))
        return reasons.conditional_probability, joint / held
    if not isinstance(term, Probability):
        return None
    if term.given and all(is_event(each, context) for each in term.given):
        return reasons.conditional_probability, Probability(sp.And(term.body, *term.given)) / Probability(
            sp.And(*term.given)
        )
    parts = sp.And.make_args(term.body)
    for part in (each for each in parts if isinstance(each, sp.Or | sp.Not)):

        def chance(*events: sp.Basic, part: sp.Basic = part) -> sp.Expr:
            event = sp.And(*events, *(each for each in parts if each != part))
            return sp.S.One if event is sp.true else Probability(event, term.given)

        first, rest = part.args[0], sp.Or(*part.args[1:])
        if isinstance(part, sp.Not):
            return reasons.complement, chance() - chance(first)
        return reasons.inclusion_exclusion, chance(first) + chance(rest) - chance(first, rest)
    return None


def _spell_out(chain: Chain, other: sp.Basic) -> None:
    """Take the steps that the normal form would take in silence, until the term is `other`."""

    def step() -> bool:
        for term, context in sites(chain.term, chain.context):
            is_shared = is_drawn(term, context.model) or term in subterms(other)
            if not is_shared and (found := _spelling(term, context)) and chain.apply(*found, at=term):
                return True
        return False

    for _ in range(24):
        if chain.term == other or not step():
            break


def by_name(left: Chain, right: Chain) -> bool:
    """Join two sides that the normal form shows equal, with a named reason for each step."""
    context = left.context
    if not context.model.arbitrary or not context.equal(left.term, right.term):
        return False
    _spell_out(left, right.term)
    _spell_out(right, left.term)
    rest = tuple(each for each in context.facts if not each.has(Independent))
    is_needed = rest != context.facts and not context.with_facts(rest).equal(left.term, right.term)
    return is_needed and left.apply(reasons.by_independence, right.term)
