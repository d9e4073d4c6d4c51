"""YuleSimon(shape): shape B(x, shape + 1) on 1, 2, ...."""

from __future__ import annotations

from typing import Any

from sympy import Expr, gamma

from derivations.laws.law import Law
from derivations.terms import POSITIVE, SIZES


class YuleSimon(Law):
    title = "Yule-Simon"
    latex = r"\mathrm{YuleSimon}"
    spellings = ("yulesimon",)
    abbreviations = ("yule",)
    names = ("yule simon", "yule")
    parameters = {"shape": POSITIVE}
    support = SIZES

    def density(self, x: Expr) -> Expr:
        (shape,) = self.args
        return shape * gamma(x) * gamma(shape + 1) / gamma(x + shape + 1)

    def cdf(self, x: Expr) -> Expr:
        (shape,) = self.args
        return 1 - gamma(x + 1) * gamma(shape + 1) / gamma(x + shape + 1)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (shape,) = parameters
        return rng.geometric(rng.beta(shape, 1, size))
