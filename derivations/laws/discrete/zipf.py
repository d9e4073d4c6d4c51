"""Zipf(s), the zeta law: x^(-s) / ζ(s) on 1, 2, ...."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, zeta

from derivations.laws.law import Law
from derivations.terms import SIZES, Domain


class Zipf(Law):
    title = "Zipf"
    latex = r"\mathrm{Zipf}"
    spellings = ("zipf",)
    abbreviations = ("zeta",)
    names = ("zipf", "zeta", "齐普夫")
    parameters = {"s": Domain(S.One)}
    support = SIZES

    def density(self, x: Expr) -> Expr:
        (s,) = self.args
        return x**-s / zeta(s)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (s,) = parameters
        return rng.zipf(s, size)
