"""HS(location, scale): 1 / (π scale cosh((x - location) / scale))."""

from __future__ import annotations

from typing import Any

from sympy import Expr, atan, cosh, exp, pi

from derivations.laws.law import Law, Rival
from derivations.terms import POSITIVE, REALS


class HyperbolicSecant(Law):
    title = "hyperbolic secant"
    latex = r"\mathrm{HypSecant}"
    spellings = ("hypsecant", "hyperbolicsecant")
    names = ("hyperbolic secant", "双曲正割")
    parameters = {"location": REALS, "scale": POSITIVE}
    support = REALS
    rivals = (
        Rival(
            "sd",
            "the second parameter is the standard deviation",
            lambda location, sd: HyperbolicSecant(location, 2 * sd / pi),
        ),
    )

    def density(self, x: Expr) -> Expr:
        location, scale = self.args
        return 1 / (pi * scale * cosh((x - location) / scale))

    def cdf(self, x: Expr) -> Expr:
        location, scale = self.args
        return 2 * atan(exp((x - location) / scale)) / pi

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        import numpy as np  # the prover never loads it

        location, scale = parameters
        return location + scale * np.log(abs(rng.standard_cauchy(size)))
