"""HalfT(nu, scale): the law of scale |T| when T is t(nu)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, betainc_regularized, sqrt

from derivations.laws.law import Law, Rival
from derivations.laws.real.student import StudentT
from derivations.terms import NONNEGATIVE, POSITIVE


class HalfT(Law):
    title = "half-t"
    latex = r"\mathrm{HalfT}"
    spellings = ("halft", "halfstudent", "halfstudentt")
    names = ("half t", "half student", "half student t")
    parameters = {"nu": POSITIVE, "scale": POSITIVE}
    support = NONNEGATIVE
    rivals = (
        Rival(
            "variance",
            "the second parameter is the square of the scale",
            lambda nu, variance: HalfT(nu, sqrt(variance)),
        ),
    )

    def density(self, x: Expr) -> Expr:
        nu, scale = self.args
        return 2 * StudentT(nu).density(x / scale) / scale

    def cdf(self, x: Expr) -> Expr:
        nu, scale = self.args
        return betainc_regularized(S.Half, nu / 2, 0, x**2 / (x**2 + nu * scale**2))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        nu, scale = parameters
        return scale * abs(rng.standard_t(nu, size))
