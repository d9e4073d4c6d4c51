"""Arbitrary variables and events: sums over all values, and names for what their normal form knows."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.dependence import unknowns
from derivations.rules.algebraic import by_algebra
from derivations.rules.rule import rule
from derivations.terms import (
    Conditional,
    Density,
    Domain,
    Entropy,
    Expect,
    IntegralOver,
    MutualInformation,
    Probability,
    SumOver,
    Whole,
    children,
    contains,
    is_matrix,
    substitute,
    subterms,
)

conditional_probability = by_algebra(
    "conditional_probability", "conditional probability", r"P(A \mid B) = \frac{P(A \cap B)}{P(B)}"
)
inclusion_exclusion = by_algebra(
    "inclusion_exclusion", "inclusion and exclusion", r"P(A \cup B) = P(A) + P(B) - P(A \cap B)"
)
complement = by_algebra("complement", "the complement", r"P(A \cap B^c) = P(A) - P(A \cap B)")
chain_rule = by_algebra("chain_rule", "the chain rule", r"H(X, Y) = H(X) + H(Y \mid X)")
by_independence = by_algebra(
    "by_independence", "independence", r"A \perp B \implies P(A \cap B) = P(A)\,P(B)"
)


def _divides_by_chance(term: Any) -> bool:
    """A mass may be zero, so one in a denominator must not be cancelled against the weight."""
    if term.is_Pow and not term.exp.is_positive and contains(term.base, Density, Probability):
        return True
    return not isinstance(term, sp.log) and any(map(_divides_by_chance, children(term)))


def _can_be_random(term: Any, test: sp.Eq) -> bool:
    """Whether an average keeps its meaning when the variable itself is put for the value in `test`."""
    if not isinstance(term, Conditional) or test.rhs not in term.free_symbols:
        return True
    if isinstance(term, Density):
        return not sp.Tuple(term.variables, *(each for each in term.given if each != test)).has(test.rhs)
    return isinstance(term, Expect | Probability) and test in term.given


@rule("the sum over all values is a mean", r"\sum_y f(y)\, p(y) = \mathbb{E}[f(Y)]")
def total_as_mean(term: Any, context: Context, f: sp.Expr, variable: sp.Basic, given: sp.Tuple) -> Any:
    """To sum a mass or integrate a density over all values is to say that the variable has one."""
    if (
        not isinstance(term, SumOver | IntegralOver)
        or is_matrix(term)
        or not variable.is_Symbol | variable.is_Matrix
    ):
        return None
    y, is_sum = term.variable, isinstance(term, SumOver)
    if variable not in context.model.arbitrary or y in given.free_symbols or variable in given.free_symbols:
        return None
    test, outcomes = sp.Eq(variable, y, evaluate=False), context.inside(Expect(variable), 0)
    ranges = Domain(
        term.lower, term.upper, includes_lower=True, includes_upper=True, integer=is_sum
    ).conditions(variable)
    if term.outer != (-sp.oo, sp.oo) and not all(map(outcomes.holds, ranges)):
        return None
    if not is_sum and not is_matrix(variable) and outcomes.holds(Whole(variable)):
        return None
    weights = [Density(variable, y, given), *([Probability(test, given)] if is_sum else [])]
    if _divides_by_chance(f) or not any(
        context.inside(term, 0).equal(term.body, f * each) for each in weights
    ):
        return None
    if isinstance(f, Entropy | MutualInformation) and f.given == (test,) and not given:
        averaged = f.func(*f.args[:-1], variable)
        return None if averaged.has(y) else averaged
    if unknowns(f, given, context) or not all(_can_be_random(each, test) for each in subterms(f)):
        return None
    return Expect(substitute(f, {test: variable, y: variable}), given)
