"""Probabilities as events about one variable, and never as means of indicators."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.kernel.algebraic import simplify
from derivations.laws import Law, Normal
from derivations.rules.theorems.samples import ranked
from derivations.rules.transforms import quantile_of
from derivations.tactics.calculus.cases import distinguish
from derivations.tactics.chain import Chain
from derivations.tactics.exposition.means import named_law
from derivations.tactics.exposition.writer import (
    affine,
    cite_as,
    is_ready,
    known,
    move,
    restate,
    tried,
    writer_of,
)
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.probability.expectation import value_for
from derivations.tactics.probability.samples import is_sum
from derivations.theories.dependence import are_independent, is_drawn, stated_law, unknowns
from derivations.theories.normal_vectors import are_jointly_normal
from derivations.typeset import latex

_MOST_LISTED = 4  # outcomes


@dataclass(frozen=True)
class _Interval:
    subject: Any
    within: t.Domain

    def chance(self, given: Any) -> Any:
        tests = [each.func(*each.args) for each in self.within.conditions(self.subject)]
        return t.Probability(sp.And(*tests), given)


def _interval(event: Any, given: Any, context: Context) -> _Interval | None:
    """The event, if it says that one statistic lies between two bounds."""
    subjects, within = set(), t.REALS
    for test in sp.And.make_args(event):
        if not isinstance(test, t.Order):
            return None
        c, subject, b = affine(test.gts - test.lts, given, context)
        if subject == 0 or len(signs := context.sign(c)) != 1:
            return None
        subjects.add(subject)
        end, is_closed = tidy(-b / c, context), "=" in test.rel_op
        if signs == {1} and _is_within(end, within.lower, 1, context):
            within = replace(within, lower=end, includes_lower=is_closed)
        elif signs == {-1} and _is_within(end, within.upper, -1, context):
            within = replace(within, upper=end, includes_upper=is_closed)
        elif not _is_within(within.lower if signs == {1} else within.upper, end, min(signs), context):
            return None
    return _Interval(subjects.pop(), within) if len(subjects) == 1 else None


def _is_within(end: Any, other: Any, side: int, context: Context) -> bool:
    """Whether a lower bound (side 1) or an upper one is at least as tight as another."""
    return t.is_infinite(other) or not t.is_infinite(end) and context.holds(t.ordered(*(other, end)[::side]))


@move(t.Probability)
def conditional(chain: Chain, term: Any, context: Context) -> bool:
    if len(term.given) != 1 or not is_drawn(term, context.model) or not is_ready(term, context):
        return False
    (condition,), event, reason = term.given, term.body, "conditional probability"
    if isinstance(condition, t.Order):
        both = _interval(sp.And(event, condition), (), context)
        joint = both.chance(()) if both else t.Probability(sp.And(event, condition))
        return restate(chain, term, context, joint / t.Probability(condition), reason)
    if not (isinstance(event, sp.Eq) and isinstance(condition, sp.Eq)):
        return False
    rest = context.model.unfold(condition.lhs) - event.lhs  # of a total, when one of its terms is known
    if not isinstance(rest, sp.Symbol | t.Entry) or not are_independent(rest, event.lhs, (), context):
        return False
    if (law := named_law(rest, (), context)) is not None and not t.is_infinite(law.support.lower):
        is_possible = t.ordered(event.rhs + law.support.lower, condition.rhs)
        if context.holds(is_possible.negated):
            return cite_as(chain, known(chain, term, context), "the total cannot be so small")
        if not context.holds(is_possible):
            return term == chain.term and distinguish(chain, is_possible)
    joint = t.Probability(event) * t.Probability(sp.Eq(rest, condition.rhs - event.rhs))
    return restate(chain, term, context, joint / t.Probability(condition), f"{reason}; independence")


@move(t.Probability)
def of_independent_parts(chain: Chain, term: Any, context: Context) -> bool:
    """An absolute value as two bounds, a maximum or a minimum as several events, and those as a product."""
    event, given, inside = term.body, term.given, context.inside(term, 0)
    if not is_drawn(term, context.model) or not is_ready(term, context):
        return False
    if isinstance(event, sp.And):
        chances = sp.Mul(*(t.Probability(each, given) for each in event.args))
        is_split = all(are_independent(*pair, given, inside) for pair in combinations(event.args, 2))
        return is_split and restate(chain, term, context, chances, "independence")
    if not isinstance(event, t.Order):
        return False
    small, large = (context.model.meaning(x) or x for x in (event.lts, event.gts))
    below = sp.Le if "=" in event.rel_op else sp.Lt
    if isinstance(large, sp.Abs | sp.Max) or isinstance(small, sp.Min):
        return restate(chain, term, context, 1 - t.Probability(event.negated, given), "the complement")
    if isinstance(small, sp.Abs):
        tests, reason = [below(-large, small.args[0]), below(small.args[0], large)], "take away the bars"
    elif isinstance(small, sp.Max):
        tests, reason = [below(x, large) for x in small.args], "the largest is below only if all are"
    elif isinstance(large, sp.Min):
        tests, reason = [below(small, x).reversed for x in large.args], "the least is above only if all are"
    else:
        return False
    return restate(chain, term, context, t.Probability(sp.And(*tests), given), reason)


@move(t.Probability)
def of_interval(chain: Chain, term: Any, context: Context) -> bool:
    inside, given = context.inside(term, 0), term.given
    if not is_drawn(term, context.model) or not is_ready(term, context):
        return False
    if (
        isinstance(term.body, sp.Eq)
        and term != chain.term
        and (law := named_law(term.body.lhs, given, inside))
    ):
        return cite_as(chain, known(chain, term, context), f"the {law.title} probabilities")
    if (found := _interval(term.body, given, inside)) is None:
        return False
    subject = context.model.unfold(found.subject)
    if are_jointly_normal([subject], given, inside):
        return _of_normal(chain, term, context, found)
    if ranked(subject):
        return _of_extreme(chain, term, context, found)
    if subject.is_Add and len(sources := unknowns(subject, given, inside)) == 2 and not given:
        return _given_one(chain, term, context, sources)
    law = stated_law(subject, given, inside) if isinstance(subject, sp.Symbol | t.Entry) else None
    if law is None and not given and is_sum(t.LawOf(subject), inside):
        if (lemma := known(chain, t.LawOf(found.subject), context)) is None:
            return False
        by_law = _of_count if lemma.result.support.integer else _of_density
        return by_law(chain, term, context, found, lemma.result, f", as ${latex(lemma.claim)}$")
    if law is None or law.shape:
        return False
    if (
        law.title
        and not law.support.integer
        and (term != chain.term or chain.start != writer_of(chain).question)
    ):
        return cite_as(chain, known(chain, term, context), f"the {law.title} distribution function")
    return (_of_count if law.support.integer else _of_density)(chain, term, context, found, law)


def _of_normal(chain: Chain, term: Any, context: Context, found: _Interval) -> bool:
    lemma = known(chain, t.LawOf(found.subject, term.given), context)
    if lemma is None or not isinstance(law := lemma.result, Normal):
        return False
    mean, scale = law.args[0], tidy(sp.sqrt(law.args[1]), context)
    ends = [
        x if t.is_infinite(x) else tidy((x - mean) / scale, context)
        for x in (found.within.lower, found.within.upper)
    ]
    below, above = (sp.Integer(side) if t.is_infinite(x) else t.NormalCdf(x) for side, x in enumerate(ends))
    score = sp.Mul(found.subject - mean, 1 / scale, evaluate=bool(scale == 1 or not scale.is_number))
    reason = f"standardise, as ${latex(lemma.claim)}$"
    direct = known(chain, term, context) if law != Normal(0, 1) else None

    def standardised(lower: Any, upper: Any) -> bool:
        standard = _Interval(score, replace(found.within, lower=lower, upper=upper)).chance(term.given)
        if not direct or not restate(chain, term, context, standard, reason):
            return False
        side = chain.lemma(standard, context)  # back to the event as it was, whose chance has been found
        is_found = restate(side, standard, context, term, reason) and side.cite(direct)
        is_found = is_found and side.apply(simplify, above - below)
        return is_found and cite_as(chain, side.derivation(), "the standard normal distribution function")

    spellings = dict.fromkeys([tuple(ends), tuple(map(sp.together, ends))])
    return any(tried(chain, standardised, *each) for each in spellings) or restate(
        chain, term, context, above - below, f"since ${latex(lemma.claim)}$"
    )


def _of_extreme(chain: Chain, term: Any, context: Context, found: _Interval) -> bool:
    """The largest is small only if all are, and the least is large only if all are."""
    sample, rank = ranked(context.model.unfold(found.subject))  # type: ignore[misc]
    count, one, within = sample.upper - sample.lower + 1, t.instance(sample, sample.lower), found.within
    if rank not in (1, count):
        return False
    if (solved_for := found.chance(term.given)) != term and isinstance(term.body, sp.And):
        reason = f"solve for ${latex(found.subject)}$"
        term = solved_for if restate(chain, term, context, solved_for, reason) else term

    def all_beyond(end: Any, otherwise: int) -> Any:
        test = one <= end if rank == count else one > end if not t.is_infinite(end) else None
        return sp.Integer(otherwise) if t.is_infinite(end) else t.Probability(test, term.given) ** count

    outer, inner = (within.upper, within.lower) if rank == count else (within.lower, within.upper)
    reason = f"all ${latex(count)}$ independent draws must lie {'below' if rank == count else 'above'}"
    return restate(chain, term, context, all_beyond(outer, 1) - all_beyond(inner, 0), reason)


def _given_one(chain: Chain, term: Any, context: Context, sources: list[Any]) -> bool:
    """A comparison of two independent variables, as an integral over the values of one."""
    held = max(sources, key=str)
    if (law := named_law(held, (), context)) is None or law.support.integer:
        return False
    y = value_for(held, context, term)
    chance = t.Probability(t.substitute(context.model.unfold(term.body), {held: y}))
    integral = t.IntegralOver(chance * t.DensityOf(law, y), y, law.support.lower, law.support.upper)
    reason = f"condition on ${latex(held)}$, and use independence"
    return are_independent(sources[0], sources[1], (), context) and restate(
        chain, term, context, integral, reason
    )


def _clipped(within: t.Domain, support: t.Domain, context: Context) -> list[Any] | None:
    ends = []
    for end, edge, side in ((within.lower, support.lower, 1), (within.upper, support.upper, -1)):
        if not (_is_within(end, edge, side, context) or _is_within(edge, end, side, context)):
            return None
        ends.append(end if _is_within(end, edge, side, context) else edge)
    return ends


def _of_density(chain: Chain, term: Any, context: Context, found: _Interval, law: Law, why: str = "") -> bool:
    if (ends := _clipped(found.within, law.support, context)) is None:
        return False
    x = value_for(found.subject, context, term)
    return restate(
        chain, term, context, t.IntegralOver(law.density(x), x, *ends), f"the area under the density{why}"
    )


def _of_count(chain: Chain, term: Any, context: Context, found: _Interval, law: Law, why: str = "") -> bool:
    within, support, subject = found.within, law.support, found.subject
    whole = t.Domain(
        within.lower + int(not within.includes_lower), within.upper - int(not within.includes_upper)
    )
    if (ends := _clipped(whole, support, context)) is None:
        return False

    def listed(first: Any, last: Any) -> Any:
        if (count := last - first + 1) not in range(1, _MOST_LISTED + 1):
            return None
        return sp.Add(*(t.Probability(sp.Eq(subject, first + k), term.given) for k in range(count)))

    if (outcomes := listed(*ends)) is not None:
        return restate(chain, term, context, outcomes, "list the outcomes")
    if ends[1] == support.upper and (others := listed(support.lower, ends[0] - 1)) is not None:
        return restate(chain, term, context, 1 - others, "the complement")
    x = value_for(subject, context, term)
    return restate(
        chain, term, context, t.SumOver(law.density(x), x, *ends), f"add up the probabilities{why}"
    )


@move(t.Infimum, whole=True)
def quantile(chain: Chain, term: Any, context: Context) -> bool:
    if (found := quantile_of(term)) is None or (law := stated_law(found[0], found[1], context)) is None:
        return False
    (variable, given, level), x = found, value_for(found[0], context, term)
    inside = context.assuming(*law.support.interior.conditions(x))
    if law.support.integer or (below := known(chain, t.Probability(variable <= x, given), inside)) is None:
        return False
    reason = f"solve ${latex(below.start)} = {latex(below.result)} = {latex(level)}$"
    return cite_as(chain, known(chain, term, context), reason)
