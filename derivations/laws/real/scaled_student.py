"""LST(nu, location, scale): the law of location + scale T when T is t(nu)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, log, sqrt

from derivations.laws.law import Law, Rival, Weights
from derivations.laws.real.student import StudentT
from derivations.terms import POSITIVE, REALS


class ScaledT(Law):
    title = "location-scale t"
    latex = r"\mathrm{LST}"
    spellings = ("locationscalet", "scaledt")
    abbreviations = ("lst",)
    names = ("location scale t", "scaled t", "generalized t", "generalised t")
    parameters = {"nu": POSITIVE, "location": REALS, "scale": POSITIVE}
    support = REALS
    rivals = (
        Rival(
            "variance",
            "the third parameter is the square of the scale",
            lambda nu, location, variance: ScaledT(nu, location, sqrt(variance)),
        ),
        Rival(
            "last",
            "the degrees of freedom come last",
            lambda location, scale, nu: ScaledT(nu, location, scale),
        ),
        Rival(
            "precision",
            "the third parameter is a precision",
            lambda nu, location, precision: ScaledT(nu, location, 1 / sqrt(precision)),
            unlabelled=False,
        ),
    )

    def density(self, x: Expr) -> Expr:
        nu, location, scale = self.args
        return StudentT(nu).density((x - location) / scale) / scale

    def cdf(self, x: Expr) -> Expr:
        nu, location, scale = self.args
        return StudentT(nu).cdf((x - location) / scale)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        nu, location, scale = parameters
        return location + scale * rng.standard_t(nu, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        square = (x - weight.centre) ** 2
        offset = weight.offset(square)
        nu = -2 * weight(log(offset + square)) - 1
        return cls(nu, weight.centre, sqrt(offset / nu))
