"""AL(location, scale, kappa): location + scale (U / kappa - kappa V) for independent U, V ~ Exp(1)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, Piecewise, exp, sqrt

from derivations.laws.law import Law, Rival
from derivations.terms import POSITIVE, REALS


class AsymmetricLaplace(Law):
    title = "asymmetric Laplace"
    latex = r"\mathrm{AsymLaplace}"
    spellings = ("asymlaplace", "asymmetriclaplace")
    abbreviations = ("al", "ald")
    names = ("asymmetric laplace", "非对称拉普拉斯")
    parameters = {"location": REALS, "scale": POSITIVE, "kappa": POSITIVE}
    support = REALS
    rivals = (
        Rival(
            "rate",
            "the second parameter is a rate, not a scale",
            lambda location, rate, kappa: AsymmetricLaplace(location, 1 / rate, kappa),
        ),
        Rival(
            "quantile",
            "the third parameter is the probability below the location, as in quantile regression",
            lambda location, scale, p: AsymmetricLaplace(
                location, scale / sqrt(p * (1 - p)), sqrt(p / (1 - p))
            ),
        ),
    )

    def density(self, x: Expr) -> Expr:
        location, scale, kappa = self.args
        z = (x - location) / scale
        decay = Piecewise((z / kappa, x < location), (-z * kappa, True))
        return kappa * exp(decay) / (scale * (1 + kappa**2))

    def cdf(self, x: Expr) -> Expr:
        location, scale, kappa = self.args
        z = (x - location) / scale
        below, above = kappa**2 * exp(z / kappa), kappa**2 + 1 - exp(-z * kappa)
        return Piecewise((below, x < location), (above, True)) / (1 + kappa**2)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        location, scale, kappa = parameters
        return location + scale * (rng.exponential(1, size) / kappa - kappa * rng.exponential(1, size))
