"""Logistic(location, scale): exp(-z) / (scale (1 + exp(-z))²), where z = (x - location) / scale."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp

from derivations.laws.law import Law
from derivations.terms import POSITIVE, REALS


class Logistic(Law):
    title = "logistic"
    latex = r"\mathrm{Logistic}"
    spellings = ("logistic",)
    names = ("logistic", "逻辑斯谛")
    is_usual = True
    parameters = {"location": REALS, "scale": POSITIVE}
    support = REALS

    def density(self, x: Expr) -> Expr:
        location, scale = self.args
        z = (x - location) / scale
        return exp(-z) / (scale * (1 + exp(-z)) ** 2)

    def cdf(self, x: Expr) -> Expr:
        location, scale = self.args
        return 1 / (1 + exp(-(x - location) / scale))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        return rng.logistic(*parameters, size)
