"""Gompertz(shape, rate): P(X > x) = exp(-shape (exp(rate x) - 1)) for x ≥ 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp

from derivations.laws.law import Law, Rival
from derivations.terms import NONNEGATIVE, POSITIVE


class Gompertz(Law):
    title = "Gompertz"
    latex = r"\mathrm{Gompertz}"
    spellings = ("gompertz",)
    names = ("gompertz",)
    parameters = {"shape": POSITIVE, "rate": POSITIVE}
    support = NONNEGATIVE
    rivals = (
        Rival(
            "hazard",
            "the first parameter is the hazard at 0",
            lambda hazard, rate: Gompertz(hazard / rate, rate),
        ),
        Rival(
            "scale",
            "the second parameter is a scale, not a rate",
            lambda shape, scale: Gompertz(shape, 1 / scale),
        ),
    )

    def density(self, x: Expr) -> Expr:
        shape, rate = self.args
        return shape * rate * exp(rate * x - shape * (exp(rate * x) - 1))

    def cdf(self, x: Expr) -> Expr:
        shape, rate = self.args
        return 1 - exp(-shape * (exp(rate * x) - 1))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        import numpy as np  # the prover never loads it

        shape, rate = parameters
        return np.log1p(rng.exponential(1 / shape, size)) / rate
