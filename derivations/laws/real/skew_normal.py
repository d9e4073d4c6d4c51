"""SN(location, scale, shape): 2 φ(z) Φ(shape z) / scale, where z = (x - location) / scale."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, pi, sqrt

from derivations.laws.law import Law, Rival
from derivations.terms import POSITIVE, REALS, NormalCdf


class SkewNormal(Law):
    title = "skew normal"
    latex = r"\mathrm{SkewNormal}"
    spellings = ("skewnormal", "skewnorm")
    abbreviations = ("sn",)
    names = ("skew normal", "偏正态")
    parameters = {"location": REALS, "scale": POSITIVE, "shape": REALS}
    support = REALS
    rivals = (
        Rival(
            "variance",
            "the second parameter is the square of the scale",
            lambda location, variance, shape: SkewNormal(location, sqrt(variance), shape),
        ),
    )

    def density(self, x: Expr) -> Expr:
        location, scale, shape = self.args
        z = (x - location) / scale
        return 2 * exp(-(z**2) / 2) / (sqrt(2 * pi) * scale) * NormalCdf(shape * z)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        location, scale, shape = parameters
        z = (shape * abs(rng.standard_normal(size)) + rng.standard_normal(size)) / (1 + shape**2) ** 0.5
        return location + scale * z
