"""VonMises(mean, kappa): exp(kappa cos(x - mean)) / (2π I₀(kappa)), within π of the mean."""

from __future__ import annotations

from typing import Any

from sympy import Expr, besseli, cos, exp, pi

from derivations.laws.law import Law
from derivations.terms import NONNEGATIVE, REALS, Domain


class VonMises(Law):
    title = "von Mises"
    latex = r"\mathrm{VonMises}"
    spellings = ("vonmises",)
    abbreviations = ("vm",)
    names = ("von mises", "circular normal", "冯·米塞斯")
    parameters = {"mean": REALS, "kappa": NONNEGATIVE}

    @property
    def support(self) -> Domain:
        mean, _ = self.args
        return Domain(mean - pi, mean + pi, includes_lower=True, includes_upper=True)

    def density(self, x: Expr) -> Expr:
        mean, kappa = self.args
        return exp(kappa * cos(x - mean)) / (2 * pi * besseli(0, kappa))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        mean, kappa = parameters
        return mean + rng.vonmises(0, kappa, size)
