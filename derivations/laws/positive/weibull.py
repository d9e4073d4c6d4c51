"""Weibull(shape, scale): (shape / scale) (x / scale)^(shape - 1) exp(-(x / scale)^shape) for x > 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, log

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import POSITIVE


class Weibull(Law):
    title = "Weibull"
    latex = r"\mathrm{Weibull}"
    spellings = ("weibull", "wei", "weib")
    names = ("weibull", "威布尔", "韦布尔")
    is_usual = True
    parameters = {"shape": POSITIVE, "scale": POSITIVE}
    support = POSITIVE
    rivals = (
        Rival("swapped", "the scale comes first", lambda scale, shape: Weibull(shape, scale)),
        Rival(
            "rate",
            "the second parameter is a rate, not a scale",
            lambda shape, rate: Weibull(shape, 1 / rate),
        ),
        Rival(
            "hazard",
            "the second parameter multiplies x^shape in the exponent",
            lambda shape, hazard: Weibull(shape, hazard ** (-1 / shape)),
            unlabelled=False,
        ),
    )

    def density(self, x: Expr) -> Expr:
        shape, scale = self.args
        return shape / scale * (x / scale) ** (shape - 1) * exp(-((x / scale) ** shape))

    def cdf(self, x: Expr) -> Expr:
        shape, scale = self.args
        return 1 - exp(-((x / scale) ** shape))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        shape, scale = parameters
        return scale * rng.weibull(shape, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        shape = weight(log(x)) + 1
        return cls(shape, (-weight(x**shape)) ** (-1 / shape))
