"""Sums and integrals over all the values of a variable that has no stated law."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.rule import need, rule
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
    Variable,
    Whole,
    children,
    contains,
    is_matrix,
    substitute,
    subterms,
)
from derivations.theories.dependence import unknowns


def _divides_by_chance(term: sp.Basic) -> bool:
    """A mass may be zero, so one in a denominator must not be cancelled against the weight."""
    if term.is_Pow and not term.exp.is_positive and contains(term.base, Density, Probability):
        return True
    return not isinstance(term, sp.log) and any(map(_divides_by_chance, children(term)))


def _can_be_random(term: sp.Basic, test: sp.Eq) -> bool:
    """Whether an average keeps its meaning when the variable itself is put for the value in `test`."""
    if not isinstance(term, Conditional) or test.rhs not in term.free_symbols:
        return True
    if isinstance(term, Density):
        return not sp.Tuple(term.variables, *(each for each in term.given if each != test)).has(test.rhs)
    return isinstance(term, Expect | Probability) and test in term.given


@rule("the sum over all values is a mean", r"\sum_y f(y)\, p(y) = \mathbb{E}[f(Y)]")
def total_as_mean(
    term: SumOver | IntegralOver, context: Context, f: sp.Expr, Y: Variable, given: sp.Tuple
) -> sp.Expr:
    """To sum a mass or integrate a density over all values is to say that the variable has one."""
    y, is_sum, outcomes = term.variable, isinstance(term, SumOver), context.inside(Expect(Y), 0)
    need(not is_matrix(term) and Y in context.model.arbitrary and given.free_symbols.isdisjoint((y, Y)))
    if term.outer != (-sp.oo, sp.oo):
        span = Domain(term.lower, term.upper, includes_lower=True, includes_upper=True, integer=is_sum)
        need(all(map(outcomes.holds, span.conditions(Y))))
    need(is_sum or is_matrix(Y) or not outcomes.holds(Whole(Y)))
    need(not _divides_by_chance(f))
    test = sp.Eq(Y, y, evaluate=False)
    weights = [Density(Y, y, given), *([Probability(test, given)] if is_sum else [])]
    need(any(context.inside(term, 0).equal(term.body, f * each) for each in weights))
    if isinstance(f, Entropy | MutualInformation) and f.given == (test,) and not given:
        need(not (averaged := f.func(*f.args[:-1], Y)).has(y))
        return averaged
    need(not unknowns(f, given, context) and all(_can_be_random(each, test) for each in subterms(f)))
    return Expect(substitute(f, {test: Y, y: Y}), given)
