"""EMG(mean, variance, rate): the sum of independent draws from N(mean, variance) and Exp(rate)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, sqrt

from derivations.laws.law import Law, Rival
from derivations.terms import POSITIVE, REALS, NormalCdf


class ExGaussian(Law):
    title = "ex-Gaussian"
    latex = r"\mathrm{ExGaussian}"
    spellings = ("exgaussian", "exponnorm", "expmodnormal")
    abbreviations = ("emg",)
    names = ("ex gaussian", "exponentially modified gaussian", "exponentially modified normal")
    parameters = {"mean": REALS, "variance": POSITIVE, "rate": POSITIVE}
    support = REALS
    rivals = (
        Rival(
            "sd",
            "the second parameter is the standard deviation",
            lambda mean, sd, rate: ExGaussian(mean, sd**2, rate),
        ),
        Rival(
            "scale",
            "the parameters are the normal's mean and standard deviation, and the exponential's mean",
            lambda mean, sd, scale: ExGaussian(mean, sd**2, 1 / scale),
        ),
    )

    def density(self, x: Expr) -> Expr:
        mean, variance, rate = self.args
        tilt = exp(rate * (mean - x) + rate**2 * variance / 2)
        return rate * tilt * NormalCdf((x - mean - rate * variance) / sqrt(variance))

    def cdf(self, x: Expr) -> Expr:
        mean, variance, rate = self.args
        return NormalCdf((x - mean) / sqrt(variance)) - self.density(x) / rate

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        mean, variance, rate = parameters
        return rng.normal(mean, variance**0.5, size) + rng.exponential(1 / rate, size)
