"""The laws of sums, extremes and order statistics of several draws."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.lemmas import conclusion, is_closed
from derivations.kernel.rule import need, rule
from derivations.laws import Law, Written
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
from derivations.theories.dependence import are_independent, are_independent_across, continuous_law, unknowns
from derivations.theories.derivatives import is_smooth


@rule(
    "the generating function names the law",
    r"\mathbb{E}[e^{tX}] = \mathbb{E}[e^{tY}] \text{ near } t = 0 \implies X \sim Y",
    theorem="the uniqueness of moment generating functions",
)
def same_generating_function(
    term: LawOf, context: Context, t: sp.Symbol, own: Derivation, named: Derivation
) -> Law:
    need(isinstance(named.start, ExpectUnder))
    law, x = named.start.law, named.start.variable
    need(isinstance(law, Law) and not isinstance(law, Written) and not unknowns(law, term.given, context))
    need(context.is_new(t, term, law, x))
    context.require(*law.conditions())
    # Whatever the lemmas assume about t must hold on an interval around zero.
    near = [fact for lemma in (own, named) for fact in lemma.hypotheses if fact.has(t)]
    for fact in near:
        need(isinstance(fact, sp.Lt | sp.Gt | sp.Ne) and is_smooth(fact.lhs - fact.rhs, t, context))
        context.require(substitute(fact, {t: 0}, evaluate=False))
    inside = context.assuming(*near)
    first = conclusion(own, Expect(sp.exp(t * term.body), term.given), inside)
    second = conclusion(named, ExpectUnder(sp.exp(t * x), x, law), inside)
    need(is_closed(second) and inside.equal(first, second))
    return law


def ranked(statistic: sp.Basic) -> tuple[Each, sp.Expr] | None:
    """The sample behind an extreme or an order statistic, and the rank that it picks."""
    if isinstance(statistic, OrderStatistic):
        return statistic.sample, statistic.rank
    if isinstance(statistic, MaxOver | MinOver):
        rank = statistic.upper - statistic.lower + 1 if isinstance(statistic, MaxOver) else sp.S.One
        return Each(*statistic.args), rank
    return None


@rule(
    "count the draws below and above",
    r"p_{X_{(k)}}(x) = k \binom{n}{k} F(x)^{k - 1} \big(1 - F(x)\big)^{n - k} f(x)",
    theorem="the density of an order statistic",
)
def order_statistic(term: Density, context: Context) -> sp.Expr:
    (statistic, x), given = need(term.single), term.given
    sample, k = need(ranked(context.model.unfold(statistic)))
    need(not context.model.is_random(sp.Tuple(x, k, *sample.outer)))
    law = need(continuous_law(sample.body, given, context.inside(sample, 0)))
    need(are_independent_across(sample, given, context) and not context.depends(law, sample.variable))
    n, one = sample.upper - sample.lower + 1, instance(sample, sample.lower)
    context.require(*integers(1, n).conditions(k))
    below = Probability(one <= x, given)
    return k * sp.binomial(n, k) * below ** (k - 1) * (1 - below) ** (n - k) * Density(one, x, given)


@rule("one of them is the extreme", r"p_{\max(X, Y)}(x) = p_X(x)\, P(Y \le x) + P(X \le x)\, p_Y(x)")
def extreme_of_two(term: Density, context: Context) -> sp.Expr:
    (subject, x), given = need(term.single), term.given
    subject = context.model.unfold(subject)
    need(isinstance(subject, sp.Max | sp.Min) and not context.model.is_random(x))
    first, rest = subject.args[0], subject.func(*subject.args[1:])
    need(all(continuous_law(each, given, context) for each in subject.args))
    need(are_independent(first, rest, given, context))
    beaten = sp.Le if isinstance(subject, sp.Max) else sp.Ge
    pairs = (first, rest), (rest, first)
    return sp.Add(*(Density(a, x, given) * Probability(beaten(b, x), given) for a, b in pairs))


@rule("average over its density", r"\mathbb{E}[f(Y)] = \int f(y)\, p_Y(y)\,dy")
def mean_by_density(term: Expect, context: Context, statistic: sp.Expr, y: sp.Symbol) -> sp.Expr:
    """For an extreme or an order statistic of continuous draws, which has a density too."""
    need(context.is_new(y, term) and not contains(term.body, Conditional))
    order_statistic.apply(density := Density(statistic, y, term.given), context)
    body = substitute(context.model.unfold(term.body), {statistic: y})
    need(not unknowns(body, term.given, context))
    return IntegralOver(body * density, y, -sp.oo, sp.oo)
