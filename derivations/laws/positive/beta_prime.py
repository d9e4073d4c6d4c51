"""BetaPrime(a, b): the law of the odds U / (1 - U) when U is Beta(a, b)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, betainc_regularized, gamma, log

from derivations.laws.law import Law, Weights
from derivations.terms import POSITIVE


class BetaPrime(Law):
    title = "Beta prime"
    latex = r"\mathrm{BetaPrime}"
    spellings = ("betaprime", "invbeta", "invertedbeta")
    names = ("beta prime", "inverted beta")
    parameters = {"a": POSITIVE, "b": POSITIVE}
    support = POSITIVE

    def density(self, x: Expr) -> Expr:
        a, b = self.args
        return gamma(a + b) / (gamma(a) * gamma(b)) * x ** (a - 1) * (1 + x) ** (-a - b)

    def cdf(self, x: Expr) -> Expr:
        a, b = self.args
        return betainc_regularized(a, b, 0, x / (1 + x))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        a, b = parameters
        return rng.gamma(a, 1, size) / rng.gamma(b, 1, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        a = weight(log(x)) + 1
        return cls(a, -weight(log(1 + x)) - a)
