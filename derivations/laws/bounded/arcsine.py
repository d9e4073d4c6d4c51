"""Arcsine(a, b): 1 / (π sqrt((x - a) (b - x))) on (a, b)."""

from __future__ import annotations

from typing import Any

from sympy import Basic, Expr, Lt, asin, pi, sqrt

from derivations.laws.law import Law
from derivations.terms import REALS, Domain


class Arcsine(Law):
    title = "arcsine"
    latex = r"\mathrm{Arcsine}"
    abbreviations = ("arcsine",)
    names = ("arcsine", "arc sine", "反正弦")
    parameters = {"a": REALS, "b": REALS}

    @property
    def support(self) -> Domain:
        a, b = self.args
        return Domain(a, b)

    def conditions(self) -> list[Basic]:
        a, b = self.args
        return [*super().conditions(), Lt(a, b, evaluate=False)]

    def density(self, x: Expr) -> Expr:
        a, b = self.args
        return 1 / (pi * sqrt(x - a) * sqrt(b - x))

    def cdf(self, x: Expr) -> Expr:
        a, b = self.args
        return 2 * asin(sqrt((x - a) / (b - a))) / pi

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        a, b = parameters
        return a + (b - a) * rng.beta(0.5, 0.5, size)
