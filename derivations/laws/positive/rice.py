"""Rice(distance, scale): the length of (distance + scale U, scale V) for independent U, V ~ N(0, 1)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, besseli, exp, sqrt

from derivations.laws.law import Law, Rival
from derivations.terms import NONNEGATIVE, POSITIVE


class Rice(Law):
    title = "Rice"
    latex = r"\mathrm{Rice}"
    spellings = ("rician",)
    abbreviations = ("rice",)
    names = ("rice", "rician", "莱斯")
    parameters = {"distance": NONNEGATIVE, "scale": POSITIVE}
    support = POSITIVE
    rivals = (
        Rival(
            "variance",
            "the second parameter is the square of the scale",
            lambda distance, variance: Rice(distance, sqrt(variance)),
        ),
        Rival(
            "ratio",
            "the first parameter is the distance divided by the scale",
            lambda ratio, scale: Rice(ratio * scale, scale),
            unlabelled=False,
        ),
    )

    def density(self, x: Expr) -> Expr:
        distance, scale = self.args
        bessel = besseli(0, x * distance / scale**2)
        return x / scale**2 * exp(-(x**2 + distance**2) / (2 * scale**2)) * bessel

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        distance, scale = parameters
        return (rng.normal(distance, scale, size) ** 2 + rng.normal(0, scale, size) ** 2) ** 0.5
