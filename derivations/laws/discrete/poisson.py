"""Poisson(rate): rate^x exp(-rate) / x! on 0, 1, ...."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, factorial, gamma, uppergamma

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import COUNTS, POSITIVE


class Poisson(Law):
    title = "Poisson"
    latex = r"\mathrm{Poisson}"
    spellings = ("poisson", "pois", "poiss", "poi", "po")
    names = ("poisson", "泊松")
    is_usual = True
    parameters = {"rate": POSITIVE}
    support = COUNTS
    rivals = (Rival("mean", "the parameter is the mean", lambda mean: Poisson(mean), unlabelled=False),)

    def density(self, x: Expr) -> Expr:
        (rate,) = self.args
        return rate**x * exp(-rate) / factorial(x)

    def cdf(self, x: Expr) -> Expr:
        (rate,) = self.args
        return uppergamma(x + 1, rate) / gamma(x + 1)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (rate,) = parameters
        return rng.poisson(rate, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(exp(weight(x)))

    @classmethod
    def with_moments(cls, mean: Expr, variance: Expr) -> Law | None:
        return cls(mean)
