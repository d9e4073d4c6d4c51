"""Cauchy(location, scale): 1 / (π scale (1 + ((x - location) / scale)²))."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, atan, pi, sqrt

from derivations.laws.law import Law, Weights
from derivations.terms import POSITIVE, REALS


class Cauchy(Law):
    title = "Cauchy"
    latex = r"\mathrm{Cauchy}"
    spellings = ("cauchy",)
    names = ("cauchy", "lorentz", "柯西")
    is_usual = True
    parameters = {"location": REALS, "scale": POSITIVE}
    support = REALS

    def density(self, x: Expr) -> Expr:
        location, scale = self.args
        return 1 / (pi * scale * (1 + ((x - location) / scale) ** 2))

    def cdf(self, x: Expr) -> Expr:
        location, scale = self.args
        return S.Half + atan((x - location) / scale) / pi

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        location, scale = parameters
        return location + scale * rng.standard_cauchy(size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(weight.centre, sqrt(weight.offset((x - weight.centre) ** 2)))
