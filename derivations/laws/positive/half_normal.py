"""HalfNormal(scale): the law of |Z| when Z is N(0, scale²)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, erf, exp, pi, sqrt

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import NONNEGATIVE, POSITIVE


class HalfNormal(Law):
    title = "half-normal"
    latex = r"\mathrm{HalfNormal}"
    spellings = ("halfnormal", "halfnorm", "halfgaussian")
    abbreviations = ("hn",)
    names = ("half normal", "half gaussian", "半正态")
    parameters = {"scale": POSITIVE}
    support = NONNEGATIVE
    rivals = (
        Rival(
            "variance",
            "the parameter is the variance of the whole normal law",
            lambda variance: HalfNormal(sqrt(variance)),
        ),
        Rival(
            "precision",
            "the parameter is the precision of the whole normal law",
            lambda precision: HalfNormal(1 / sqrt(precision)),
            unlabelled=False,
        ),
    )

    def density(self, x: Expr) -> Expr:
        (scale,) = self.args
        return sqrt(2 / pi) * exp(-(x**2) / (2 * scale**2)) / scale

    def cdf(self, x: Expr) -> Expr:
        (scale,) = self.args
        return erf(x / (sqrt(2) * scale))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (scale,) = parameters
        return scale * abs(rng.standard_normal(size))

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(sqrt(-1 / (2 * weight(x**2))))
