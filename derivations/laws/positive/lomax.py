"""Lomax(shape, scale): shape scale^shape / (x + scale)^(shape + 1) for x ≥ 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, log

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import NONNEGATIVE, POSITIVE


class Lomax(Law):
    title = "Lomax"
    latex = r"\mathrm{Lomax}"
    spellings = ("lomax", "paretoii")
    names = ("lomax", "pareto type ii", "type ii pareto")
    parameters = {"shape": POSITIVE, "scale": POSITIVE}
    support = NONNEGATIVE
    rivals = (Rival("swapped", "the scale comes first", lambda scale, shape: Lomax(shape, scale)),)

    def density(self, x: Expr) -> Expr:
        shape, scale = self.args
        return shape * scale**shape / (x + scale) ** (shape + 1)

    def cdf(self, x: Expr) -> Expr:
        shape, scale = self.args
        return 1 - exp(-shape * log(1 + x / scale))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        shape, scale = parameters
        return scale * rng.pareto(shape, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        scale = weight.offset(x)
        return cls(-weight(log(x + scale)) - 1, scale)
