"""Maxwell(scale): the length of three independent draws from N(0, scale²)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, exp, gamma, lowergamma, pi, sqrt

from derivations.laws.law import Law
from derivations.terms import POSITIVE


class Maxwell(Law):
    title = "Maxwell"
    latex = r"\mathrm{Maxwell}"
    spellings = ("maxwell", "maxwellboltzmann")
    names = ("maxwell", "maxwell boltzmann", "麦克斯韦")
    parameters = {"scale": POSITIVE}
    support = POSITIVE

    def density(self, x: Expr) -> Expr:
        (scale,) = self.args
        return sqrt(2 / pi) * x**2 * exp(-(x**2) / (2 * scale**2)) / scale**3

    def cdf(self, x: Expr) -> Expr:
        (scale,) = self.args
        return lowergamma(3 * S.Half, x**2 / (2 * scale**2), evaluate=False) / gamma(3 * S.Half)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (scale,) = parameters
        return scale * rng.chisquare(3, size) ** 0.5
