"""Rayleigh(scale): (x / scale²) exp(-x² / (2 scale²)) for x > 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp

from derivations.laws.law import Law
from derivations.terms import POSITIVE


class Rayleigh(Law):
    title = "Rayleigh"
    latex = r"\mathrm{Rayleigh}"
    spellings = ("rayleigh",)
    names = ("rayleigh", "瑞利")
    is_usual = True
    parameters = {"scale": POSITIVE}
    support = POSITIVE

    def density(self, x: Expr) -> Expr:
        (scale,) = self.args
        return x / scale**2 * exp(-(x**2) / (2 * scale**2))

    def cdf(self, x: Expr) -> Expr:
        (scale,) = self.args
        return 1 - exp(-(x**2) / (2 * scale**2))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        return rng.rayleigh(*parameters, size)
