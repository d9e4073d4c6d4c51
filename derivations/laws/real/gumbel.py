"""Gumbel(location, scale), for maxima: exp(-z - exp(-z)) / scale, where z = (x - location) / scale."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp

from derivations.laws.law import Law
from derivations.terms import POSITIVE, REALS


class Gumbel(Law):
    title = "Gumbel"
    latex = r"\mathrm{Gumbel}"
    spellings = ("gumbel",)
    names = ("gumbel", "耿贝尔")
    is_usual = True
    parameters = {"location": REALS, "scale": POSITIVE}
    support = REALS

    def density(self, x: Expr) -> Expr:
        location, scale = self.args
        z = (x - location) / scale
        return exp(-z - exp(-z)) / scale

    def cdf(self, x: Expr) -> Expr:
        location, scale = self.args
        return exp(-exp(-(x - location) / scale))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        return rng.gumbel(*parameters, size)
