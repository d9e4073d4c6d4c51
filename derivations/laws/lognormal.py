"""LogNormal(mean, variance): the law of exp(Z) when Z is N(mean, variance)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, log, pi, sqrt

from derivations.laws.law import Law, Weights
from derivations.terms import POSITIVE, REALS


class LogNormal(Law):
    title = "lognormal"
    latex = r"\mathrm{LogNormal}"
    spellings = ("lognormal", "lognorm", "ln", "logn", "lnn")
    parameters = {"mean": REALS, "variance": POSITIVE}
    support = POSITIVE

    def density(self, x: Expr) -> Expr:
        mean, variance = self.args
        return exp(-((log(x) - mean) ** 2) / (2 * variance)) / (x * sqrt(2 * pi * variance))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        mean, variance = parameters
        return rng.lognormal(mean, variance**0.5, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        variance = -1 / (2 * weight(log(x) ** 2))
        return cls((weight(log(x)) + 1) * variance, variance)

    def conventions(self) -> dict[str, Law]:
        mean, variance = self.args
        return {
            "the second parameter is the standard deviation of the logarithm": LogNormal(mean, variance**2)
        }
