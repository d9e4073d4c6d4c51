"""Kumaraswamy(a, b): a b x^(a - 1) (1 - x^a)^(b - 1) on (0, 1)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, log

from derivations.laws.law import Law
from derivations.terms import OPEN_UNIT, POSITIVE


class Kumaraswamy(Law):
    title = "Kumaraswamy"
    latex = r"\mathrm{Kumaraswamy}"
    spellings = ("kumaraswamy",)
    abbreviations = ("kum", "kw")
    names = ("kumaraswamy",)
    parameters = {"a": POSITIVE, "b": POSITIVE}
    support = OPEN_UNIT

    def density(self, x: Expr) -> Expr:
        a, b = self.args
        return a * b * x ** (a - 1) * (1 - x**a) ** (b - 1)

    def cdf(self, x: Expr) -> Expr:
        a, b = self.args
        return 1 - exp(b * log(1 - x**a))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        a, b = parameters
        return rng.beta(1, b, size) ** (1 / a)
