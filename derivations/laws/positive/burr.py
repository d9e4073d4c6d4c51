"""Burr(c, k), of type XII: P(X > x) = (1 + x^c)^(-k) for x > 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, log

from derivations.laws.law import Law, Rival
from derivations.terms import POSITIVE


class Burr(Law):
    title = "Burr"
    latex = r"\mathrm{Burr}"
    spellings = ("burr", "burrxii", "singhmaddala")
    names = ("burr", "singh maddala")
    parameters = {"c": POSITIVE, "k": POSITIVE}
    support = POSITIVE
    rivals = (Rival("swapped", "the power of x comes second", lambda k, c: Burr(c, k)),)

    def density(self, x: Expr) -> Expr:
        c, k = self.args
        return c * k * x ** (c - 1) * (1 + x**c) ** (-k - 1)

    def cdf(self, x: Expr) -> Expr:
        c, k = self.args
        return 1 - exp(-k * log(1 + x**c))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        c, k = parameters
        return rng.pareto(k, size) ** (1 / c)
