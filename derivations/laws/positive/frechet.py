"""Fréchet(shape, scale): P(X ≤ x) = exp(-(x / scale)^(-shape)) for x > 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp

from derivations.laws.law import Law, Rival
from derivations.terms import POSITIVE


class Frechet(Law):
    title = "Fréchet"
    latex = r"\mathrm{Frechet}"
    spellings = ("frechet", "invweibull", "inverseweibull")
    names = ("frechet", "fréchet", "inverse weibull")
    parameters = {"shape": POSITIVE, "scale": POSITIVE}
    support = POSITIVE
    rivals = (Rival("swapped", "the scale comes first", lambda scale, shape: Frechet(shape, scale)),)

    def density(self, x: Expr) -> Expr:
        shape, scale = self.args
        return shape / scale * (x / scale) ** (-shape - 1) * exp(-((x / scale) ** -shape))

    def cdf(self, x: Expr) -> Expr:
        shape, scale = self.args
        return exp(-((x / scale) ** -shape))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        shape, scale = parameters
        return scale / rng.weibull(shape, size)
