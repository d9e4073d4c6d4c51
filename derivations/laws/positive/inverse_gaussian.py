"""InvGaussian(mean, shape): sqrt(shape / (2π x³)) exp(-shape (x - mean)² / (2 mean² x)) for x > 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, exp, pi, sqrt

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import POSITIVE, NormalCdf


class InverseGaussian(Law):
    title = "inverse Gaussian"
    latex = r"\mathrm{InvGaussian}"
    spellings = ("invgaussian", "invgauss", "inversegaussian", "inversenormal")
    abbreviations = ("wald",)
    names = ("inverse gaussian", "inverse normal", "wald", "逆高斯")
    parameters = {"mean": POSITIVE, "shape": POSITIVE}
    support = POSITIVE
    rivals = (
        Rival(
            "dispersion",
            "the second parameter is a dispersion, the inverse of the shape",
            lambda mean, dispersion: InverseGaussian(mean, 1 / dispersion),
        ),
        Rival(
            "ratio",
            "the first parameter is the mean divided by the second",
            lambda ratio, scale: InverseGaussian(ratio * scale, scale),
            unlabelled=False,
        ),
    )

    def density(self, x: Expr) -> Expr:
        mean, shape = self.args
        return sqrt(shape / (2 * pi)) * x ** (-3 * S.Half) * exp(-shape * (x - mean) ** 2 / (2 * mean**2 * x))

    def cdf(self, x: Expr) -> Expr:
        mean, shape = self.args
        root = sqrt(shape / x)
        return NormalCdf(root * (x / mean - 1)) + exp(2 * shape / mean) * NormalCdf(-root * (x / mean + 1))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        mean, shape = parameters
        return rng.wald(mean, shape, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(sqrt(weight(1 / x) / weight(x)), -2 * weight(1 / x))
