"""The laws of sums, extremes and order statistics of several draws."""

from itertools import combinations

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.lemmas import conclusion
from derivations.kernel.rule import need, rule
from derivations.laws import ChiSquare, Gamma, Law, Normal, Written
from derivations.terms import (
    Conditional,
    Density,
    Each,
    Entry,
    Expect,
    ExpectUnder,
    IntegralOver,
    LawOf,
    MaxOver,
    MinOver,
    OrderStatistic,
    Probability,
    SumOver,
    compared,
    contains,
    instance,
    integers,
    is_matrix,
    substitute,
)
from derivations.theories.dependence import (
    are_independent,
    are_independent_across,
    continuous_law,
    observed,
    stated_law,
    unknowns,
)
from derivations.theories.derivatives import is_smooth
from derivations.theories.normal_samples import common_law, scatter_of


@rule(
    "the generating function names the law",
    r"\mathbb{E}[e^{tX}] = \mathbb{E}[e^{tY}] \text{ near } t = 0 \implies X \sim Y",
    theorem="the uniqueness of moment generating functions",
    method=True,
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
    need(inside.equal(first, second))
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


@rule(
    "one of them is the extreme",
    r"p_{\max(X, Y)}(x) = p_X(x)\, P(Y \le x) + P(X \le x)\, p_Y(x)",
    theorem="the density of an order statistic",
)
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


@rule(
    "average over its density",
    r"\mathbb{E}[f(Y)] = \int f(y)\, p_Y(y)\,dy",
    theorem="the density of an order statistic",
    method=True,
)
def mean_by_density(term: Expect, context: Context, statistic: sp.Expr, y: sp.Symbol) -> sp.Expr:
    """For an extreme or an order statistic of continuous draws, which has a density too."""
    need(context.is_new(y, term) and not contains(term.body, Conditional))
    order_statistic.apply(density := Density(statistic, y, term.given), context)
    body = substitute(context.model.unfold(term.body), {statistic: y})
    need(not unknowns(body, term.given, context))
    return IntegralOver(body * density, y, -sp.oo, sp.oo)


@rule(
    "the deviations span one dimension less than the draws",
    r"X_i \sim \mathcal{N}(\mu, \sigma^2) \implies \sum_{i=1}^n (X_i - \bar{X})^2 / \sigma^2"
    r" \sim \chi^2_{n-1}",
    theorem="Cochran's theorem",
)
def normal_scatter(term: LawOf, context: Context, sample: Each, c: sp.Expr) -> Law:
    """The subject is c times the sum of the squared deviations from the sample mean."""
    need(isinstance(law := common_law(sample, term.given, context), Normal))
    n = sample.upper - sample.lower + 1
    need(not unknowns(c, term.given, context))
    need(context.inside(term, 0).equal(term.body, c * scatter_of(sample)))
    context.require(compared(n, ">", 1), compared(c, ">", 0))
    scale = context.normal(c * law.args[1])
    return ChiSquare(n - 1) if scale == 1 else Gamma((n - 1) / 2, 1 / (2 * scale))


@rule(
    "by symmetry, each has the same share of the total",
    r"X_i \text{ iid} \implies \mathbb{E}\Big[X_j \,\Big|\, \sum_{i=1}^n X_i\Big]"
    r" = \frac1n \sum_{i=1}^n X_i",
    theorem="the exchangeability of independent draws from one law",
)
def equal_shares(
    term: Expect, context: Context, draws: Each | sp.Tuple, c: sp.Expr, mean: Derivation
) -> sp.Expr:
    """The condition fixes c times the total of the draws, whose `mean` exists."""
    need(len(term.given) == 1 and not is_matrix(term) and not context.model.is_random(c))
    statistic, value = need(observed(term.given[0], context.model))
    inside = context.inside(term, 0)
    if isinstance(draws, Each):
        need(common_law(draws, sp.Tuple(), inside))
        need(isinstance(term.body, Entry) and instance(draws, term.body.indices[0]) == term.body)
        need(not context.model.is_random(term.body.indices[0]))
        context.require(*integers(*draws.outer).conditions(term.body.indices[0]))
        count, total = draws.upper - draws.lower + 1, SumOver(*draws.args)
    else:
        need(term.body in draws and len({need(stated_law(each, (), inside)) for each in draws}) == 1)
        need(all(are_independent(*pair, (), inside) for pair in combinations(draws, 2)))
        count, total = len(draws), sp.Add(*draws)
    need(inside.equal(statistic, c * total))
    conclusion(mean, Expect(term.body), context)
    context.require(compared(c, "!=", 0))
    return value / (c * count)
