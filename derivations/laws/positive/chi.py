"""Chi(k): the law of sqrt(V) when V is χ²(k)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, gamma, lowergamma

from derivations.laws.law import Law
from derivations.terms import POSITIVE


class Chi(Law):
    title = "chi"
    latex = r"\mathrm{Chi}"
    abbreviations = ("chi",)
    names = ("chi",)
    parameters = {"k": POSITIVE}
    support = POSITIVE

    def density(self, x: Expr) -> Expr:
        (k,) = self.args
        return x ** (k - 1) * exp(-(x**2) / 2) / (2 ** (k / 2 - 1) * gamma(k / 2))

    def cdf(self, x: Expr) -> Expr:
        (k,) = self.args
        return lowergamma(k / 2, x**2 / 2) / gamma(k / 2)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (k,) = parameters
        return rng.chisquare(k, size) ** 0.5
