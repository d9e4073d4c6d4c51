"""Skellam(rate1, rate2): the difference of independent draws from Poisson(rate1) and Poisson(rate2)."""

from __future__ import annotations

from typing import Any

from sympy import Abs, Expr, besseli, exp, sqrt

from derivations.laws.law import Law
from derivations.terms import POSITIVE, Domain


class Skellam(Law):
    title = "Skellam"
    latex = r"\mathrm{Skellam}"
    spellings = ("skellam",)
    names = ("skellam",)
    parameters = {"rate1": POSITIVE, "rate2": POSITIVE}
    support = Domain(integer=True)

    def density(self, x: Expr) -> Expr:
        rate1, rate2 = self.args
        return exp(-rate1 - rate2) * (rate1 / rate2) ** (x / 2) * besseli(Abs(x), 2 * sqrt(rate1 * rate2))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        rate1, rate2 = parameters
        return rng.poisson(rate1, size) - rng.poisson(rate2, size)
