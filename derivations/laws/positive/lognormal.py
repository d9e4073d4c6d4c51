"""LogNormal(mean, variance): the law of exp(Z) when Z is N(mean, variance)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, log, pi, sqrt

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import POSITIVE, REALS, NormalCdf


class LogNormal(Law):
    title = "lognormal"
    latex = r"\mathrm{LogNormal}"
    spellings = ("lognormal", "lognorm", "ln", "logn", "lnn")
    names = ("lognormal", "log normal", "对数正态")
    is_usual = True
    parameters = {"mean": REALS, "variance": POSITIVE}
    support = POSITIVE
    rivals = (
        Rival(
            "sd",
            "the second parameter is the standard deviation of the logarithm",
            lambda mean, sd: LogNormal(mean, sd**2),
        ),
        Rival(
            "precision",
            "the second parameter is the precision of the logarithm",
            lambda mean, precision: LogNormal(mean, 1 / precision),
            unlabelled=False,
        ),
        Rival(
            "median",
            "the parameters are the standard deviation of the logarithm, and the median",
            lambda sd, median: LogNormal(log(median), sd**2),
            unlabelled=False,
        ),
    )

    def density(self, x: Expr) -> Expr:
        mean, variance = self.args
        return exp(-((log(x) - mean) ** 2) / (2 * variance)) / (x * sqrt(2 * pi * variance))

    def cdf(self, x: Expr) -> Expr:
        mean, variance = self.args
        return NormalCdf((log(x) - mean) / sqrt(variance))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        mean, variance = parameters
        return rng.lognormal(mean, variance**0.5, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        variance = -1 / (2 * weight(log(x) ** 2))
        return cls((weight(log(x)) + 1) * variance, variance)
