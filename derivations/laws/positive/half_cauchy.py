"""HalfCauchy(scale): the law of |Z| when Z is Cauchy(0, scale)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, atan, pi, sqrt

from derivations.laws.law import Law, Weights
from derivations.terms import NONNEGATIVE, POSITIVE


class HalfCauchy(Law):
    title = "half-Cauchy"
    latex = r"\mathrm{HalfCauchy}"
    spellings = ("halfcauchy",)
    abbreviations = ("hc",)
    names = ("half cauchy", "半柯西")
    parameters = {"scale": POSITIVE}
    support = NONNEGATIVE

    def density(self, x: Expr) -> Expr:
        (scale,) = self.args
        return 2 / (pi * scale * (1 + (x / scale) ** 2))

    def cdf(self, x: Expr) -> Expr:
        (scale,) = self.args
        return 2 * atan(x / scale) / pi

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (scale,) = parameters
        return scale * abs(rng.standard_cauchy(size))

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(sqrt(weight.offset(x**2)))
