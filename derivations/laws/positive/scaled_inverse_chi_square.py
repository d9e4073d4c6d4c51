"""Inv-χ²(nu, variance): the law of nu variance / V when V is χ²(nu)."""

from __future__ import annotations

from typing import Any

from sympy import Expr

from derivations.laws.law import Law, Rival
from derivations.laws.positive.inverse_gamma import InverseGamma
from derivations.terms import POSITIVE


class ScaledInverseChiSquare(Law):
    title = "scaled inverse chi-square"
    latex = r"\mathrm{ScaledInvChiSq}"
    spellings = ("scaledinvchi2", "scaleinvchi2", "scaledinvchisq", "scaledinversechisquare")
    names = ("scaled inverse chi square", "scaled inverse chi squared")
    parameters = {"nu": POSITIVE, "variance": POSITIVE}
    support = POSITIVE
    rivals = (
        Rival(
            "scale",
            "the second parameter is the scale, not its square",
            lambda nu, scale: ScaledInverseChiSquare(nu, scale**2),
        ),
    )

    def density(self, x: Expr) -> Expr:
        nu, variance = self.args
        return InverseGamma(nu / 2, nu * variance / 2).density(x)

    def cdf(self, x: Expr) -> Expr:
        nu, variance = self.args
        return InverseGamma(nu / 2, nu * variance / 2).cdf(x)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        nu, variance = parameters
        return nu * variance / rng.chisquare(nu, size)
