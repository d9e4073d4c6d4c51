"""F(d1, d2): the law of (U / d1) / (V / d2) for independent U ~ χ²(d1) and V ~ χ²(d2)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, betainc_regularized, gamma, log

from derivations.laws.law import Law, Weights
from derivations.terms import POSITIVE


class FisherF(Law):
    title = "F"
    latex = r"F"
    spellings = ("f",)
    names = ("f", "snedecor")
    is_usual = True
    parameters = {"d1": POSITIVE, "d2": POSITIVE}
    support = POSITIVE

    def density(self, x: Expr) -> Expr:
        d1, d2 = self.args
        scale = gamma((d1 + d2) / 2) / (gamma(d1 / 2) * gamma(d2 / 2)) * (d1 / d2) ** (d1 / 2)
        return scale * x ** (d1 / 2 - 1) * (1 + d1 * x / d2) ** (-(d1 + d2) / 2)

    def cdf(self, x: Expr) -> Expr:
        d1, d2 = self.args
        return betainc_regularized(d1 / 2, d2 / 2, 0, d1 * x / (d1 * x + d2))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        d1, d2 = parameters
        return rng.f(d1, d2, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        d1 = 2 * weight(log(x)) + 2
        return cls(d1, d1 * weight.offset(x))
