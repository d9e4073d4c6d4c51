"""Semicircle(radius): 2 sqrt(radius² - x²) / (π radius²) on [-radius, radius]."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, betainc_regularized, pi, sqrt

from derivations.laws.law import Law
from derivations.terms import POSITIVE, Domain


class Semicircle(Law):
    title = "semicircle"
    latex = r"\mathrm{Semicircle}"
    spellings = ("semicircle", "semicircular")
    abbreviations = ("wigner",)
    names = ("semicircle", "semicircular", "wigner semicircle", "半圆")
    parameters = {"radius": POSITIVE}

    @property
    def support(self) -> Domain:
        (radius,) = self.args
        return Domain(-radius, radius, includes_lower=True, includes_upper=True)

    def density(self, x: Expr) -> Expr:
        (radius,) = self.args
        return 2 * sqrt(radius - x) * sqrt(radius + x) / (pi * radius**2)

    def cdf(self, x: Expr) -> Expr:
        (radius,) = self.args
        return betainc_regularized(3 * S.Half, 3 * S.Half, 0, (radius + x) / (2 * radius))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (radius,) = parameters
        return radius * (2 * rng.beta(1.5, 1.5, size) - 1)
