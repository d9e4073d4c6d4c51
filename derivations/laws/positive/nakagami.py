"""Nakagami(shape, spread): the law of sqrt(V) when V is Gamma with this shape and the mean `spread`."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, gamma, lowergamma

from derivations.laws.law import Law, Rival
from derivations.terms import POSITIVE


class Nakagami(Law):
    title = "Nakagami"
    latex = r"\mathrm{Nakagami}"
    spellings = ("nakagami",)
    names = ("nakagami",)
    parameters = {"shape": POSITIVE, "spread": POSITIVE}
    support = POSITIVE
    rivals = (
        Rival(
            "scale",
            "the second parameter is a scale, the root of the spread",
            lambda shape, scale: Nakagami(shape, scale**2),
            unlabelled=False,
        ),
    )

    def density(self, x: Expr) -> Expr:
        shape, spread = self.args
        return (
            2 * (shape / spread) ** shape / gamma(shape) * x ** (2 * shape - 1) * exp(-shape * x**2 / spread)
        )

    def cdf(self, x: Expr) -> Expr:
        shape, spread = self.args
        return lowergamma(shape, shape * x**2 / spread) / gamma(shape)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        shape, spread = parameters
        return rng.gamma(shape, spread / shape, size) ** 0.5
