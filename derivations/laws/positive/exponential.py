"""Exp(rate): rate exp(-rate x) for x ≥ 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import NONNEGATIVE, POSITIVE


class Exponential(Law):
    title = "exponential"
    latex = r"\mathrm{Exp}"
    spellings = ("exp", "expo", "expon", "exponential")
    names = ("exponential", "指数")
    is_usual = True
    parameters = {"rate": POSITIVE}
    support = NONNEGATIVE
    rivals = (
        Rival("scale", "the parameter is a scale, not a rate", lambda scale: Exponential(1 / scale)),
        Rival("mean", "the parameter is the mean", lambda mean: Exponential(1 / mean), unlabelled=False),
    )

    def density(self, x: Expr) -> Expr:
        (rate,) = self.args
        return rate * exp(-rate * x)

    def cdf(self, x: Expr) -> Expr:
        (rate,) = self.args
        return 1 - exp(-rate * x)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (rate,) = parameters
        return rng.exponential(1 / rate, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(-weight(x))

    @classmethod
    def with_moments(cls, mean: Expr, variance: Expr) -> Law | None:
        return cls(1 / mean)
