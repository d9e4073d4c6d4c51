"""Recognising the law of one member of a chain of normal steps, given an earlier one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.laws import MultivariateNormal, Normal
from derivations.terms import distributions as d


@dataclass(frozen=True)
class NormalChain:
    """Each step multiplies by a number, the `slope`, and adds noise of one `variance` in every component."""

    run: Any
    slope: t.Formula
    variance: t.Formula
    earlier: Any  # as a setting
    later: Any

    @property
    def start(self) -> Any:
        return self.earlier.slot.indices[0]

    @property
    def end(self) -> Any:
        return self.later.slot.indices[0]

    def reaches(self, time: Any) -> list[Any]:
        return t.integers(*self.run.outer).conditions(time)

    def density(self, scale: Any, variance: Any) -> Any:
        mean, point = scale * self.earlier.value, self.later.value
        law = (
            MultivariateNormal(mean, variance * sp.Identity(point.rows))
            if t.is_matrix(point)
            else Normal(mean, variance)
        )
        return t.DensityOf(law, point)


def steps_of(mass: Any) -> tuple[Any, t.Formula, t.Formula] | None:
    """The run, the slope and the variance, if the distribution is nothing but such a chain."""
    run, *others = mass.factors
    factor = run.body if isinstance(run, t.Each) and not others else None
    if not isinstance(factor, d.Factor) or len(factor.subjects) != 1 or len(factor.parents) != 1:
        return None
    (now,), (before,), formula, time = (
        factor.subjects,
        factor.parents,
        t.evaluated(factor.formula),
        run.variable,
    )
    if not isinstance(formula, t.DensityOf) or type(formula.law) not in (Normal, MultivariateNormal):
        return None
    if (
        formula.point != now
        or now.indices != (time,)
        or t.evaluated(before) != t.substitute(now, {time: time - 1})
    ):
        return None
    slope = _multiple(formula.law.args[0], t.evaluated(before))
    variance = _multiple(formula.law.args[1], sp.Identity(now.rows) if t.is_matrix(now) else sp.S.One)
    return (
        None
        if slope is None or variance is None
        else (run, t.Formula(slope, time), t.Formula(variance, time))
    )


def normal_chain(mass: Any) -> NormalChain | None:
    settings = [*mass.given, *mass.subjects]
    if len(mass.subjects) != 1 or len(settings) != 2 or not (steps := steps_of(mass)):
        return None
    name = d.member(steps[0]).subjects[0].label
    is_plain = all(
        isinstance(x, d.Takes) and x.slot.label == name and len(x.slot.indices) == 1 for x in settings
    )
    return NormalChain(*steps, *settings) if is_plain else None


def _multiple(term: Any, unit: Any) -> Any:
    """The number that the unit is multiplied by to give the term, or None."""
    factors = list(term.args if isinstance(term, sp.Mul) else [term])
    if unit != 1 and factors.count(unit) != 1:
        return None
    others = [each for each in factors if each != unit]
    return None if any(t.is_matrix(x) or t.contains(x, d.Slot) for x in others) else sp.Mul(*others)
