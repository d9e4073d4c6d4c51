"""The meaning of a law's distribution function and of its quantiles."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from typing import Any

import sympy as sp
from flint import arb, ctx

from derivations import terms as t
from derivations.laws import Law, Normal, Written
from derivations.terms.quantiles import Cdf, Quantile
from numeric.evidence.evaluation.distributions import Distribution
from numeric.evidence.evaluation.probability import law_behind
from numeric.evidence.points.point import Scope, meaning
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Value
from numeric.evidence.values.scalars import ONE, ZERO, blurred
from numeric.evidence.values.work import NeedsNumber, OutsideDomain, Unevaluable, work

_POINT, _DRAW = t.symbol("#mark"), t.symbol("#draw")
_MOST_STEPS = 200


def _distribution_function(law: Any, scope: Scope) -> Callable[[Value], Value]:
    """For points inside the support."""
    is_named = isinstance(law, Law) and not isinstance(law, Written) and not law.support.integer
    formula = law.cdf(_POINT) if is_named else None
    if formula is None:
        formula = t.ExpectUnder(t.indicator(sp.Le(_DRAW, _POINT, evaluate=False)), _DRAW, law)
    return lambda x: scope.bind({_POINT: x}).scalar(formula)


def _of_numbers(term: Cdf | Quantile, scope: Scope) -> tuple[Any, Distribution]:
    law = law_behind(term.law, scope)
    if not isinstance(law, Law) or law.shape:
        raise Unevaluable("a quantile or a distribution function needs a named law of numbers")
    return law, Distribution(law, scope)


@meaning(Cdf, remember=True)
def _chance(term: Cdf, scope: Scope) -> Value:
    (law, found), x = _of_numbers(term, scope), scope.scalar(term.point)
    inside = _distribution_function(law, scope)(x)
    inside = g.choose(g.less(x, found.upper), inside, ONE)
    return g.mul(found.valid, g.choose(g.less(found.lower, x, strict=not found.whole), inside))


@meaning(Quantile, remember=True)
def _quantile(term: Quantile, scope: Scope) -> Value:
    (law, found), level = _of_numbers(term, scope), scope.scalar(term.level)
    if (is_level := g.every(g.less(ZERO, level), g.less(level, ONE))) is False:
        return g.failure(OutsideDomain("a quantile is taken at a level outside (0, 1)"))
    if isinstance(law, Normal):
        mean, variance = found.parameters
        deviation = g.mul(g.power(g.mul(2 * ONE, variance), ONE / 2), g.apply("erfinv", _centred(level)))
        return g.mul(found.valid, g.add(mean, deviation))
    if g.joint_mask([level, *found.parameters]):
        raise NeedsNumber("a quantile depends on a variable that has no value yet")
    if broken := next(filter(g.failed, (is_level, found.valid)), None):
        return broken
    below = _distribution_function(law, scope)
    return (_by_counting if found.whole else _by_newton)(below, found, g.number(level))


def _centred(level: Value) -> Value:
    return g.sub(g.mul(2 * ONE, level), ONE)


def _by_counting(below: Callable[[Value], Value], law: Distribution, level: Any) -> Value:
    if type(law.lower) is float:
        raise Unevaluable("the law has no least value to count from")
    values = (g.add(law.lower, k * ONE) for k in count())
    return next(k for k in values if g.number(g.less(level, below(k), strict=False)))


def _by_newton(below: Callable[[Value], Value], law: Distribution, level: Any) -> Value:
    """Newton's steps, on the log odds or else the chance. If both would leave the bracket, it is halved."""
    low, high = (None if type(end) is float else arb(g.number(end)).mid() for end in (law.lower, law.upper))
    x = _within(low, high)
    for _ in range(_MOST_STEPS):
        work.spend(50)
        chance, slope = arb(g.number(below(x))), arb(g.number(law.density(x)))
        miss, spread = chance - level, chance * (1 - chance)
        step = (chance * (1 - level) / ((1 - chance) * level)).log() * spread / slope
        if step.is_finite() and (miss.contains(0) or abs(step) < abs(x) * arb(2) ** (20 - ctx.prec)):
            return blurred(x, 2 * step)
        low, high = (low, x) if miss > 0 else (x, high)
        near = ((x - each).mid() for each in (step, miss / slope) if abs(each) < 4 * (abs(x) + 1))
        inside = (each for each in near if (low is None or each > low) and (high is None or each < high))
        x = next(inside, _within(low, high))
    raise Unevaluable("a quantile is too far out in a tail")


def _within(low: arb | None, high: arb | None) -> arb:
    if low is not None and high is not None:
        return (high / 16 if low == 0 else (low + high) / 2).mid()
    if low is not None:
        return (low + 3 * abs(low) + 1).mid()
    return arb(1) / 4 if high is None else (high - 3 * abs(high) - 1).mid()
