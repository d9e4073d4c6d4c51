"""The laws of sums, extremes and order statistics of several draws."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.dependence import are_independent, are_independent_across, stated_law, unknowns
from derivations.algebra.derivatives import is_smooth
from derivations.laws import Law, Written
from derivations.rules.derivation import Derivation
from derivations.rules.lemmas import conclusion
from derivations.rules.rule import rule
from derivations.terms import (
    Conditional,
    Density,
    Each,
    Expect,
    ExpectUnder,
    IntegralOver,
    LawOf,
    MaxOver,
    MinOver,
    OrderStatistic,
    Probability,
    contains,
    instance,
    integers,
    substitute,
)


@rule(
    "the generating function names the law",
    r"\mathbb{E}[e^{tX}] = \mathbb{E}[e^{tY}] \text{ near } t = 0 \implies X \sim Y",
    theorem="the uniqueness of moment generating functions",
)
def same_generating_function(
    term: Any, context: Context, t: sp.Symbol, own: Derivation, named: Derivation
) -> Any:
    if (
        not isinstance(term, LawOf)
        or term.has(t)
        or t in context.variables
        or not isinstance(named.start, ExpectUnder)
    ):
        return None
    law, x = named.start.law, named.start.variable
    if (
        not isinstance(law, Law)
        or isinstance(law, Written)
        or law.has(t)
        or unknowns(law, term.given, context)
    ):
        return None
    context.require(*law.conditions())
    # Whatever the lemmas assume about t must hold on an interval around zero.
    near = [fact for lemma in (own, named) for fact in lemma.hypotheses if fact.has(t)]
    for fact in near:
        if not isinstance(fact, sp.Lt | sp.Gt) or not is_smooth(fact.lhs - fact.rhs, t, context):
            return None
        context.require(substitute(fact, {t: 0}, evaluate=False))
    inside = context.assuming(*near)
    first = conclusion(own, Expect(sp.exp(t * term.body), term.given), inside)
    second = conclusion(named, ExpectUnder(sp.exp(t * x), x, law), inside)
    if first is None or second is None or contains(second, ExpectUnder, IntegralOver):
        return None
    return law if inside.equal(first, second) else None


def ranked(statistic: Any) -> tuple[Each, sp.Expr] | None:
    """The sample behind an extreme or an order statistic, and the rank that it picks."""
    if isinstance(statistic, OrderStatistic):
        return statistic.sample, statistic.rank
    if isinstance(statistic, MaxOver | MinOver):
        rank = statistic.upper - statistic.lower + 1 if isinstance(statistic, MaxOver) else sp.S.One
        return Each(*statistic.args), rank
    return None


def _is_continuous(variable: sp.Basic, given: sp.Tuple, context: Context) -> bool:
    law = stated_law(variable, given, context)
    return law is not None and not law.support.integer and not law.support.rank


@rule(
    "count the draws below and above",
    r"p_{X_{(k)}}(x) = k \binom{n}{k} F(x)^{k - 1} \big(1 - F(x)\big)^{n - k} f(x)",
    theorem="the density of an order statistic",
)
def order_statistic(term: Any, context: Context) -> Any:
    if not isinstance(term, Density) or len(term.variables) != 1 or context.model.is_random(term.values):
        return None
    if (found := ranked(context.model.unfold(term.variables[0]))) is None:
        return None
    (sample, k), (x,), given = found, term.values, term.given
    inside, n = context.inside(sample, 0), sample.upper - sample.lower + 1
    if not _is_continuous(sample.body, given, inside) or not are_independent_across(sample, given, context):
        return None
    if context.depends(stated_law(sample.body, given, inside), sample.variable):
        return None
    context.require(*integers(1, n).conditions(k))
    one = instance(sample, sample.lower)
    below = Probability(one <= x, given)
    return k * sp.binomial(n, k) * below ** (k - 1) * (1 - below) ** (n - k) * Density(one, x, given)


@rule("one of them is the extreme", r"p_{\max(X, Y)}(x) = p_X(x)\, P(Y \le x) + P(X \le x)\, p_Y(x)")
def extreme_of_two(term: Any, context: Context) -> Any:
    if not isinstance(term, Density) or len(term.variables) != 1 or context.model.is_random(term.values):
        return None
    subject, (x,), given = context.model.unfold(term.variables[0]), term.values, term.given
    if not isinstance(subject, sp.Max | sp.Min):
        return None
    first, rest = subject.args[0], subject.func(*subject.args[1:])
    if not all(_is_continuous(each, given, context) for each in subject.args):
        return None
    if not are_independent(first, rest, given, context):
        return None
    beaten = sp.Le if isinstance(subject, sp.Max) else sp.Ge
    return sp.Add(
        *(Density(a, x, given) * Probability(beaten(b, x), given) for a, b in ((first, rest), (rest, first)))
    )


@rule("average over its density", r"\mathbb{E}[f(Y)] = \int f(y)\, p_Y(y)\,dy")
def mean_by_density(term: Any, context: Context, statistic: sp.Expr, y: sp.Symbol) -> Any:
    """For an extreme or an order statistic of continuous draws, which has a density too."""
    if (
        not isinstance(term, Expect)
        or term.has(y)
        or y in context.variables
        or contains(term.body, Conditional)
    ):
        return None
    density = Density(statistic, y, term.given)
    if order_statistic.apply(density, context) is None:
        return None
    body = substitute(context.model.unfold(term.body), {statistic: y})
    return None if unknowns(body, term.given, context) else IntegralOver(body * density, y, -sp.oo, sp.oo)
