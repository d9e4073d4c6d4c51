"""t(nu): Γ((nu + 1)/2) / (sqrt(nu π) Γ(nu/2)) (1 + x²/nu)^(-(nu + 1)/2)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, Piecewise, S, betainc_regularized, gamma, pi, sqrt

from derivations.laws.law import Law, Weights
from derivations.terms import POSITIVE, REALS


class StudentT(Law):
    title = "Student t"
    latex = r"t"
    spellings = ("t", "student", "studentt", "st")
    names = ("student", "student t", "student's t", "t")
    is_usual = True
    parameters = {"nu": POSITIVE}
    support = REALS

    def density(self, x: Expr) -> Expr:
        (nu,) = self.args
        return gamma((nu + 1) / 2) / (sqrt(nu * pi) * gamma(nu / 2)) * (1 + x**2 / nu) ** (-(nu + 1) / 2)

    def cdf(self, x: Expr) -> Expr:
        (nu,) = self.args
        tail = betainc_regularized(nu / 2, S.Half, 0, nu / (nu + x**2)) / 2
        return Piecewise((tail, x < 0), (1 - tail, True))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (nu,) = parameters
        return rng.standard_t(nu, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(weight.offset(x**2))
