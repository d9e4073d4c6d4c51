"""Lévy(location, scale): the law of location + scale / Z² when Z is N(0, 1)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, exp, pi, sqrt

from derivations.laws.law import Law
from derivations.terms import POSITIVE, REALS, Domain, NormalCdf


class Levy(Law):
    title = "Lévy"
    latex = r"\mathrm{Levy}"
    spellings = ("levy",)
    names = ("levy", "lévy", "莱维")
    parameters = {"location": REALS, "scale": POSITIVE}

    @property
    def support(self) -> Domain:
        location, _ = self.args
        return Domain(location)

    def density(self, x: Expr) -> Expr:
        location, scale = self.args
        gap = x - location
        return sqrt(scale / (2 * pi)) * gap ** (-3 * S.Half) * exp(-scale / (2 * gap))

    def cdf(self, x: Expr) -> Expr:
        location, scale = self.args
        return 2 * NormalCdf(-sqrt(scale / (x - location)))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        location, scale = parameters
        return location + scale / rng.standard_normal(size) ** 2
