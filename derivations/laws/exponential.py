"""Exp(rate): rate exp(-rate x) for x ≥ 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp

from derivations.laws.law import Law, Weights
from derivations.terms import NONNEGATIVE, POSITIVE


class Exponential(Law):
    title = "exponential"
    latex = r"\mathrm{Exp}"
    spellings = ("exp", "expo", "expon", "exponential")
    parameters = {"rate": POSITIVE}
    support = NONNEGATIVE

    def density(self, x: Expr) -> Expr:
        (rate,) = self.args
        return rate * exp(-rate * x)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (rate,) = parameters
        return rng.exponential(1 / rate, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(-weight(x))

    def conventions(self) -> dict[str, Law]:
        (rate,) = self.args
        return {"the parameter is a scale, not a rate": Exponential(1 / rate)}

    @classmethod
    def with_moments(cls, mean: Expr, variance: Expr) -> Law | None:
        return cls(1 / mean)
