"""Laplace(location, scale): exp(-|x - location| / scale) / (2 scale)."""

from __future__ import annotations

from typing import Any

from sympy import Abs, Expr, Piecewise, exp, sqrt

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import POSITIVE, REALS


class Laplace(Law):
    title = "Laplace"
    latex = r"\mathrm{Laplace}"
    spellings = ("laplace", "lap")
    names = ("laplace", "double exponential", "拉普拉斯")
    is_usual = True
    parameters = {"location": REALS, "scale": POSITIVE}
    support = REALS
    rivals = (
        Rival(
            "rate",
            "the second parameter is a rate, not a scale",
            lambda location, rate: Laplace(location, 1 / rate),
        ),
        Rival(
            "sd",
            "the second parameter is the standard deviation",
            lambda mean, sd: Laplace(mean, sd / sqrt(2)),
            unlabelled=False,
        ),
    )

    def density(self, x: Expr) -> Expr:
        location, scale = self.args
        return exp(-Abs(x - location) / scale) / (2 * scale)

    def cdf(self, x: Expr) -> Expr:
        location, scale = self.args
        tail = exp(-Abs(x - location) / scale) / 2
        return Piecewise((tail, x < location), (1 - tail, True))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        location, scale = parameters
        return rng.laplace(location, scale, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(weight.centre, -1 / weight(Abs(x - weight.centre)))
