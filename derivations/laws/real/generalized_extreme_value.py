"""GEV(location, scale, shape): P(X ≤ x) = exp(-(1 + shape z)^(-1 / shape)), z = (x - location) / scale."""

from __future__ import annotations

from typing import Any

from sympy import Eq, Expr, Piecewise, exp

from derivations.laws.law import Law, Rival
from derivations.terms import POSITIVE, REALS


class GeneralizedExtremeValue(Law):
    title = "generalized extreme value"
    latex = r"\mathrm{GEV}"
    spellings = ("genextreme", "generalizedextremevalue")
    abbreviations = ("gev",)
    names = ("generalized extreme value", "generalised extreme value", "gev", "广义极值")
    parameters = {"location": REALS, "scale": POSITIVE, "shape": REALS}
    support = REALS  # the density is zero where 1 + shape z ≤ 0, on a side that the shape's sign chooses
    rivals = (
        Rival(
            "negated",
            "the shape has the opposite sign",
            lambda location, scale, c: GeneralizedExtremeValue(location, scale, -c),
        ),
    )

    def density(self, x: Expr) -> Expr:
        location, scale, shape = self.args
        z = (x - location) / scale
        tail = (1 + shape * z) ** (-1 / shape)
        usual = (1 + shape * z) ** (-1 / shape - 1) * exp(-tail) / scale
        return Piecewise((exp(-z - exp(-z)) / scale, Eq(shape, 0)), (usual, shape * z > -1), (0, True))

    def cdf(self, x: Expr) -> Expr:
        location, scale, shape = self.args
        z = (x - location) / scale
        usual = exp(-((1 + shape * z) ** (-1 / shape)))
        return Piecewise((exp(-exp(-z)), Eq(shape, 0)), (usual, shape * z > -1), (0, shape > 0), (1, True))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        from scipy.special import boxcox  # the prover never loads it

        location, scale, shape = parameters
        return location + scale * boxcox(1 / rng.exponential(1, size), shape)
