"""Gamma(shape, rate): rate^shape / Γ(shape) x^(shape - 1) exp(-rate x) for x > 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, gamma, log

from derivations.laws.law import Law, Weights
from derivations.terms import POSITIVE


class Gamma(Law):
    title = "Gamma"
    latex = r"\mathrm{Gamma}"
    spellings = ("gamma", "gam", "ga")
    parameters = {"shape": POSITIVE, "rate": POSITIVE}
    support = POSITIVE

    def density(self, x: Expr) -> Expr:
        shape, rate = self.args
        return rate**shape / gamma(shape) * x ** (shape - 1) * exp(-rate * x)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        shape, rate = parameters
        return rng.gamma(shape, 1 / rate, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(weight(log(x)) + 1, -weight(x))

    def conventions(self) -> dict[str, Law]:
        shape, rate = self.args
        return {"the second parameter is a scale, not a rate": Gamma(shape, 1 / rate)}

    @classmethod
    def with_moments(cls, mean: Expr, variance: Expr) -> Law | None:
        return cls(mean**2 / variance, mean / variance)
