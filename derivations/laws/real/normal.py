"""N(mean, variance): exp(-(x - mean)² / (2 variance)) / sqrt(2π variance)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, pi, sqrt

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import POSITIVE, REALS, NormalCdf


class Normal(Law):
    title = "normal"
    latex = r"\mathcal{N}"
    spellings = ("n", "normal", "norm", "gaussian", "gauss")
    names = ("normal", "gaussian", "正态", "高斯")
    is_usual = True
    parameters = {"mean": REALS, "variance": POSITIVE}
    support = REALS
    rivals = (
        Rival("sd", "the second parameter is the standard deviation", lambda mean, sd: Normal(mean, sd**2)),
        Rival(
            "precision",
            "the second parameter is the precision",
            lambda mean, precision: Normal(mean, 1 / precision),
        ),
    )

    def density(self, x: Expr) -> Expr:
        mean, variance = self.args
        return exp(-((x - mean) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)

    def cdf(self, x: Expr) -> Expr:
        mean, variance = self.args
        return NormalCdf((x - mean) / sqrt(variance))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        mean, variance = parameters
        return rng.normal(mean, variance**0.5, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(-weight(x) / (2 * weight(x**2)), -1 / (2 * weight(x**2)))

    @classmethod
    def with_moments(cls, mean: Expr, variance: Expr) -> Law | None:
        return cls(mean, variance)
