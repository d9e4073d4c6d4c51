"""GenGamma(shape, power, scale): the law of scale V^(1 / power) when V is Gamma(shape, 1)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, gamma, lowergamma

from derivations.laws.law import Law, Rival
from derivations.terms import POSITIVE


class GeneralizedGamma(Law):
    title = "generalized Gamma"
    latex = r"\mathrm{GenGamma}"
    spellings = ("gengamma", "generalizedgamma", "generalisedgamma")
    names = ("generalized gamma", "generalised gamma", "广义伽马")
    parameters = {"shape": POSITIVE, "power": POSITIVE, "scale": POSITIVE}
    support = POSITIVE
    rivals = (
        Rival(
            "stacy",
            "the parameters are Stacy's: the scale, shape times power, and the power",
            lambda scale, d, power: GeneralizedGamma(d / power, power, scale),
        ),
    )

    def density(self, x: Expr) -> Expr:
        shape, power, scale = self.args
        z = x / scale
        return power * z ** (shape * power - 1) * exp(-(z**power)) / (scale * gamma(shape))

    def cdf(self, x: Expr) -> Expr:
        shape, power, scale = self.args
        return lowergamma(shape, (x / scale) ** power) / gamma(shape)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        shape, power, scale = parameters
        return scale * rng.gamma(shape, 1, size) ** (1 / power)
