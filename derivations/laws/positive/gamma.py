"""Gamma(shape, rate): rate^shape / Γ(shape) x^(shape - 1) exp(-rate x) for x > 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, gamma, log, lowergamma

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import POSITIVE


class Gamma(Law):
    title = "Gamma"
    latex = r"\mathrm{Gamma}"
    spellings = ("gamma", "gam", "ga")
    names = ("gamma", "erlang", "伽马", "伽玛")
    is_usual = True
    parameters = {"shape": POSITIVE, "rate": POSITIVE}
    support = POSITIVE
    rivals = (
        Rival(
            "scale",
            "the second parameter is a scale, not a rate",
            lambda shape, scale: Gamma(shape, 1 / scale),
        ),
        Rival(
            "mean",
            "the second parameter is the mean",
            lambda shape, mean: Gamma(shape, shape / mean),
            unlabelled=False,
        ),
        Rival(
            "sd",
            "the parameters are the mean and the standard deviation",
            lambda mean, sd: Gamma(mean**2 / sd**2, mean / sd**2),
            unlabelled=False,
        ),
    )

    def density(self, x: Expr) -> Expr:
        shape, rate = self.args
        return rate**shape / gamma(shape) * x ** (shape - 1) * exp(-rate * x)

    def cdf(self, x: Expr) -> Expr:
        shape, rate = self.args
        return lowergamma(shape, rate * x) / gamma(shape)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        shape, rate = parameters
        return rng.gamma(shape, 1 / rate, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(weight(log(x)) + 1, -weight(x))

    @classmethod
    def with_moments(cls, mean: Expr, variance: Expr) -> Law | None:
        return cls(mean**2 / variance, mean / variance)
