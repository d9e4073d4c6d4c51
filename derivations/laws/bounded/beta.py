"""Beta(a, b): Γ(a + b) / (Γ(a) Γ(b)) x^(a - 1) (1 - x)^(b - 1) on (0, 1)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, betainc_regularized, gamma, log

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import OPEN_UNIT, POSITIVE


class Beta(Law):
    title = "Beta"
    latex = r"\mathrm{Beta}"
    spellings = ("beta", "bet", "be")
    names = ("beta", "贝塔")
    is_usual = True
    parameters = {"a": POSITIVE, "b": POSITIVE}
    support = OPEN_UNIT
    rivals = (
        Rival(
            "mean",
            "the parameters are the mean and the sum of the two shapes",
            lambda mean, concentration: Beta(mean * concentration, (1 - mean) * concentration),
            unlabelled=False,
        ),
    )

    def density(self, x: Expr) -> Expr:
        a, b = self.args
        return gamma(a + b) / (gamma(a) * gamma(b)) * x ** (a - 1) * (1 - x) ** (b - 1)

    def cdf(self, x: Expr) -> Expr:
        a, b = self.args
        return betainc_regularized(a, b, 0, x)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        a, b = parameters
        return rng.beta(a, b, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(weight(log(x)) + 1, weight(log(1 - x)) + 1)
