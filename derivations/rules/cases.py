"""Rules that tell cases apart."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.dependence import observed
from derivations.rules.densities import is_discrete, zero_unless
from derivations.rules.derivation import Derivation
from derivations.rules.lemmas import conclusion, may_diverge
from derivations.rules.rule import rule
from derivations.terms import Expect, Probability, SumOver, Whole, indicator, instance, integers, subterms


@rule("in each case", r"a = \begin{cases} a & \text{if } C \\ a & \text{otherwise} \end{cases}")
def by_cases(term: Any, context: Context, condition: sp.Rel, yes: Derivation, no: Derivation) -> Any:
    sides = ((yes, condition), (no, condition.negated))
    values = [conclusion(lemma, term, context.assuming(fact)) for lemma, fact in sides]
    if None in values or any(map(may_diverge, subterms(sp.Tuple(*values)))):
        return None
    first, second = (each.args if isinstance(each, sp.Piecewise) else [(each, True)] for each in values)
    if len(first) > len(second):
        first, second, condition = second, first, condition.negated
    return sp.Piecewise(*((value, sp.And(condition, test)) for value, test in first), *second)


@rule("condition on the event", r"\mathbb{E}[X \mid A] = \frac{\mathbb{E}[X\,\mathbf{1}_A]}{P(A)}")
def condition_on_event(term: Any, context: Context, event: sp.Basic) -> Any:
    """Where the event has probability zero, the quotient is undefined and says nothing."""
    if not isinstance(term, Expect) or event not in term.given or isinstance(event, sp.Expr):
        return None
    if (pair := observed(event, context.model)) is not None and not is_discrete(pair[0], context):
        return None
    rest = [each for each in term.given if each != event]
    return Expect(term.body * indicator(event), rest) / Probability(event, rest)


@rule("write out the sum", r"\sum_{k=0}^{1} f(k) = f(0) + f(1)", minor=True)
def write_out(term: Any, context: Context) -> Any:
    if not isinstance(term, SumOver) or not all(end.is_Integer for end in term.outer):
        return None
    return sp.Add(*(instance(term, k) for k in range(term.lower, term.upper + 1)))


@rule("only one term is not zero", r"\sum_k f(k)\,\mathbf{1}\{k = j\} = f(j)")
def single_term(term: Any, context: Context, point: sp.Expr) -> Any:
    if not isinstance(term, SumOver) or context.depends(point, term.variable):
        return None
    elsewhere = context.inside(term, 0).assuming(sp.Ne(term.variable, point, evaluate=False))
    if elsewhere.form(term.body):
        return None
    context.require(Whole(point))
    return zero_unless(instance(term, point), integers(term.lower, term.upper).conditions(point))
