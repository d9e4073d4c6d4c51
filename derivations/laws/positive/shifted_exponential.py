"""ShiftedExp(location, rate): rate exp(-rate (x - location)) for x ≥ location."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import POSITIVE, REALS, Domain


class ShiftedExponential(Law):
    title = "shifted exponential"
    latex = r"\mathrm{ShiftedExp}"
    spellings = ("shiftedexp", "shiftedexponential")
    names = ("shifted exponential", "two parameter exponential", "双参数指数")
    parameters = {"location": REALS, "rate": POSITIVE}
    rivals = (
        Rival(
            "scale",
            "the second parameter is a scale, not a rate",
            lambda location, scale: ShiftedExponential(location, 1 / scale),
        ),
        Rival("swapped", "the rate comes first", lambda rate, location: ShiftedExponential(location, rate)),
    )

    @property
    def support(self) -> Domain:
        location, _ = self.args
        return Domain(location, includes_lower=True)

    def density(self, x: Expr) -> Expr:
        location, rate = self.args
        return rate * exp(-rate * (x - location))

    def cdf(self, x: Expr) -> Expr:
        location, rate = self.args
        return 1 - exp(-rate * (x - location))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        location, rate = parameters
        return location + rng.exponential(1 / rate, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(weight.support.lower, -weight(x))
