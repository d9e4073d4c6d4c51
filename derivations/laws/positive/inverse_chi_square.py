"""Inv-χ²(nu): the law of 1 / V when V is χ²(nu)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S

from derivations.laws.law import Law, Rival
from derivations.laws.positive.inverse_gamma import InverseGamma
from derivations.terms import POSITIVE


class InverseChiSquare(Law):
    title = "inverse chi-square"
    latex = r"\mathrm{InvChiSq}"
    spellings = ("invchi2", "invchisq", "inversechisquare", "inversechisquared")
    names = ("inverse chi square", "inverse chi squared", "逆卡方")
    parameters = {"nu": POSITIVE}
    support = POSITIVE
    rivals = (Rival("scaled", "it is the law of nu / V, not 1 / V", lambda nu: InverseGamma(nu / 2, nu / 2)),)

    def density(self, x: Expr) -> Expr:
        (nu,) = self.args
        return InverseGamma(nu / 2, S.Half).density(x)

    def cdf(self, x: Expr) -> Expr:
        (nu,) = self.args
        return InverseGamma(nu / 2, S.Half).cdf(x)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (nu,) = parameters
        return 1 / rng.chisquare(nu, size)
