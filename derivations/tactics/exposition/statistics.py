"""Moments of a statistic or a posterior, through the one law or density that it has."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context, ancestry
from derivations.kernel.algebraic import simplify
from derivations.laws import Normal, Written
from derivations.rules import expectations
from derivations.rules.gaussian import normal_parameter
from derivations.rules.moments import from_moments
from derivations.rules.theorems import samples
from derivations.tactics.chain import Chain
from derivations.tactics.engine import solved, work_out
from derivations.tactics.exposition.means import degree
from derivations.tactics.exposition.writer import (
    affine,
    cite_as,
    is_ready,
    joined,
    known,
    move,
    out_of_sight,
    restate,
    writer_of,
)
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.probability.density import data_about
from derivations.tactics.probability.expectation import value_for
from derivations.theories.dependence import parents, stated_law, unknowns
from derivations.typeset import latex


@move(t.Expect | t.Variance)
def of_statistic(chain: Chain, term: Any, context: Context) -> bool:
    """The moments of a sample mean are known. Those of another named statistic get lines of their own."""
    if term == chain.term or term.given or (meaning := context.model.meaning(term.body)) is None:
        return False
    c, total, _ = affine(t.evaluated(meaning), (), context)
    is_mean = isinstance(total, t.SumOver) and isinstance(total.body, t.Entry) and c * total.upper == 1
    if not is_mean or any(parents(x, (), context) for x in unknowns(total, (), context)):
        return (lemma := solved(chain, term, context)) is not None and chain.cite(lemma)
    if (draw := context.model.draw_of(total.body)) is None or context.depends(draw.law, total.variable):
        return (lemma := solved(chain, term, context)) is not None and chain.cite(lemma)
    one = t.instance(total, total.lower)
    kinds = {
        "mean": (t.Expect(term.body), t.Expect(one)),
        "variance": (t.Variance(term.body), c * t.Variance(one)),
    }
    present = {name: pair for name, pair in kinds.items() if chain.term.has(pair[0])}
    reason = f"the {' and '.join(present)} of a sample mean"
    return all(restate(chain, old, context, new, reason) for old, new in present.values())


@move(t.Variance)
def variance_of_posterior(chain: Chain, term: Any, context: Context) -> bool:
    if not term.body.is_Symbol or not data_about(term.body, term.given, context):
        return False
    if (law := solved(chain, t.LawOf(term.body, term.given), context)) is None:
        return False
    side = _variance_under(chain.lemma(term, context), term.body, value_for(term.body, context, term), law)
    return side is not None and cite_as(
        chain, side.derivation(), f"the variance of the {law.result.title} law"
    )


@move(t.Expect | t.Variance)
def of_named_order_statistic(chain: Chain, term: Any, context: Context) -> bool:
    """An order statistic whose law has a name, as the least of exponential draws does, has known moments."""
    if term.given or not samples.ranked(statistic := term.body):
        return False
    if getattr(writer_of(chain).question, "body", None) == statistic:
        return False  # these moments are what was asked for
    law = known(chain, t.LawOf(statistic), context)
    if law is None or not law.result.title or not (law := solved(chain, law.start, context)):
        return False
    x, side = value_for(statistic, context, term), chain.lemma(term, context)
    if isinstance(term, t.Variance):
        is_found = _variance_under(side, statistic, x, law) is not None
    else:
        with out_of_sight(side):
            mean = t.ExpectUnder(x, x, law.result)
            is_found = side.apply(expectations.average, mean, statistic, law) and work_out(side)
    kind = "variance" if isinstance(term, t.Variance) else "mean"
    return is_found and cite_as(chain, side.derivation(), f"the {kind} of the {law.result.title} law")


def scatter_in(term: Any, context: Context) -> Any:
    """The chi-square variable that a term depends on, if that is all it takes from a normal sample."""
    for part in t.subterms(term):
        if isinstance(part, t.SumOver) and part.body.is_Pow and part.body.exp == 2 and part.body.base.is_Add:
            found = unknowns(part, (), context)
            sample = found[0] if found and isinstance(found[0], t.Each) else None
            if sample and isinstance(law := stated_law(sample.body, (), context.inside(sample, 0)), Normal):
                return part, law.args[1]
    return None


@move(t.Expect | t.Variance, whole=True)
def through_known_law(chain: Chain, term: Any, context: Context) -> bool:
    """A function of an order statistic, or of a normal sample's scatter, is averaged over that one law."""
    if not is_ready(term, context) or term.given:
        return False
    model = context.model
    names = [x for x in t.subterms(term.body) if model.meaning(x) is not None and model.is_random(x)]
    body = t.substitute(term.body, {name: model.meaning(name) for name in names})
    if found := scatter_in(term.body, context) or scatter_in(body, context):
        return _over_scatter(chain, term, term.body if term.body.has(found[0]) else body, *found)
    statistic = next(filter(samples.ranked, t.subterms(body)), None)
    if statistic is None or isinstance(term, t.Variance) or affine(body, (), context)[1] != body:
        return False
    sample = samples.ranked(statistic)[0]  # type: ignore[index]
    law, y = stated_law(t.instance(sample, sample.lower), (), context), value_for(statistic, context, term)
    value = t.substitute(body, {statistic: y})
    if law is None or law.support.integer or model.is_random(value) or value.has(sp.Piecewise):
        return False
    if body.is_Pow and body.exp == 2 and body.base.is_Add:
        return False  # a mean squared error
    integral = t.IntegralOver(value * t.Density(statistic, y), y, law.support.lower, law.support.upper)
    return restate(chain, term, context, integral, "definition of the mean")


def _over_scatter(chain: Chain, term: Any, body: Any, scatter: Any, variance: Any) -> bool:
    context, pivot = chain.context, scatter / variance
    x = context.fresh(t.value_of(t.symbol("q")), term, spare="u@ v@")
    value = t.substitute(body, {scatter: variance * x})
    is_known = any(start == t.LawOf(pivot) for start, *_ in chain.search.solved)
    if context.model.is_random(value):
        return False
    if isinstance(term, t.Expect) and degree(value, x) == 1 and not is_known:
        return False  # its mean needs no normality, so Cochran's theorem is not brought in for that alone
    if (law := solved(chain, t.LawOf(pivot))) is None:
        return False
    if isinstance(term, t.Expect):
        return chain.apply(expectations.average, t.ExpectUnder(value, x, law.result), pivot, law)
    if degree(value, x) != 1:
        return False
    spread, scale = t.Variance(pivot), tidy(sp.expand(value).coeff(x) ** 2, context)
    if term != spread:
        sides = [_variance_under(chain.lemma(each), pivot, x, law) for each in (term, scale * spread)]
        if not (
            all(sides) and joined(*sides) and cite_as(chain, sides[0].derivation(), "take out the constants")
        ):
            return False
    side = _variance_under(chain.lemma(spread), pivot, x, law)
    reason = f"by Cochran's theorem, this is the variance of ${latex(law.result)}$"
    return side is not None and cite_as(chain, side.derivation(), reason)


def _variance_under(side: Chain, pivot: Any, x: Any, law: Any) -> Any:
    """The chain, with its variance of a linear function of the pivot worked out by the pivot's law."""
    context = side.context
    spread = next(each for each in t.subterms(side.term) if isinstance(each, t.Variance))
    slope = context.normal(
        affine(context.model.unfold(spread.body), (), context)[0] / affine(pivot, (), context)[0]
    )
    side.apply(from_moments, at=spread)
    for power in (2, 1):
        mean = t.ExpectUnder((slope * x) ** power, x, law.result)
        if not side.apply(
            expectations.average, mean, pivot, law, at=t.Expect(spread.body**power, spread.given)
        ):
            return None
    with out_of_sight(side):
        return side if work_out(side) and side.tidy() else None


@move(t.Expect, whole=True)
def over_joint_density(chain: Chain, term: Any, context: Context) -> bool:
    """Two variables whose joint density is written out are averaged over by a double integral."""
    draws = ancestry(term.body, context.model)
    if (
        term.given
        or len(draws) != 2
        or not all(isinstance(x.law, Written) and x.variable.is_Symbol for x in draws)
    ):
        return False
    inner, outer = sorted(draws, key=lambda each: not context.model.is_random(each.law))
    if not context.model.is_random(inner.law) or any(each.law.support.integer for each in draws):
        return False
    values = {each.variable: value_for(each.variable, context, term) for each in draws}
    x, y = values[outer.variable], values[inner.variable]
    conditional = t.substitute(inner.law, values)
    body = (
        t.substitute(context.model.unfold(term.body), values) * conditional.density(y) * outer.law.density(x)
    )
    ends = [(law.support.lower, law.support.upper) for law in (conditional, outer.law)]
    double = t.IntegralOver(t.IntegralOver(_without_marginal(body), y, *ends[0]), x, *ends[1])
    return not double.body.body.has(t.IntegralOver) and restate(
        chain, term, context, double, "definition of the mean"
    )


def _without_marginal(body: Any) -> Any:
    """The marginal density divides the conditional one, and cancels whatever its variable is called."""
    return t.bottom_up(
        body, lambda x: t.rename(x, {x.variable: t.symbol("~")}) if isinstance(x, t.IntegralOver) else x
    )


@move(t.Expect | t.Variance)
def of_normal_posterior(chain: Chain, term: Any, context: Context) -> bool:
    """Both moments of a vector are read off one posterior."""
    if not isinstance(term.body, sp.MatrixSymbol) or not data_about(term.body, term.given, context):
        return False
    law = solved(chain, t.LawOf(term.body, term.given), context)
    return law is not None and chain.apply(normal_parameter, law, at=term)


@move(t.Expect | t.Variance)
def without_idle_mean(chain: Chain, term: Any, context: Context) -> bool:
    """Deviations sum to 0, so in Σ (xᵢ - x̄)(Yᵢ - Ȳ) the Ȳ does nothing."""
    model, inside = context.model, context.inside(term, 0)
    if not isinstance(term.body, t.SumOver) or t.is_matrix(term):
        return False
    for name in sorted(term.body.free_symbols, key=str):
        if model.meaning(name) is not None and model.is_random(name):
            shorter = t.substitute(term.body, {name: 0})
            if inside.equal(term.body, shorter):
                reason = f"the terms in ${latex(name)}$ add up to 0"
                return chain.apply(simplify.saying(reason), term.func(shorter, term.given), at=term)
    return False
