"""Laplace(location, scale): exp(-|x - location| / scale) / (2 scale)."""

from __future__ import annotations

from typing import Any

from sympy import Abs, Expr, exp

from derivations.laws.law import Law, Weights
from derivations.terms import POSITIVE, REALS


class Laplace(Law):
    title = "Laplace"
    latex = r"\mathrm{Laplace}"
    spellings = ("laplace", "lap")
    parameters = {"location": REALS, "scale": POSITIVE}
    support = REALS

    def density(self, x: Expr) -> Expr:
        location, scale = self.args
        return exp(-Abs(x - location) / scale) / (2 * scale)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        location, scale = parameters
        return rng.laplace(location, scale, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(weight.centre, -1 / weight(Abs(x - weight.centre)))

    def conventions(self) -> dict[str, Law]:
        location, scale = self.args
        return {"the second parameter is a rate, not a scale": Laplace(location, 1 / scale)}
