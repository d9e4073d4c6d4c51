"""Triangular(a, b, mode): a density that rises in a line from a to the mode, and falls to b."""

from __future__ import annotations

from typing import Any

from sympy import Basic, Expr, Lt, Piecewise

from derivations.laws.law import Law, Rival
from derivations.terms import REALS, Domain, ordered


class Triangular(Law):
    title = "triangular"
    latex = r"\mathrm{Triangular}"
    spellings = ("triangular", "triang")
    abbreviations = ("tri", "triangle")
    names = ("triangular", "三角")
    parameters = {"a": REALS, "b": REALS, "mode": REALS}
    rivals = (Rival("middle", "the mode comes second", lambda a, mode, b: Triangular(a, b, mode)),)

    @property
    def support(self) -> Domain:
        a, b, _ = self.args
        return Domain(a, b, includes_lower=True, includes_upper=True)

    def conditions(self) -> list[Basic]:
        a, b, mode = self.args
        return [*super().conditions(), Lt(a, b, evaluate=False), ordered(a, mode), ordered(mode, b)]

    def density(self, x: Expr) -> Expr:
        a, b, mode = self.args
        rising, falling = (x - a) / (mode - a), (b - x) / (b - mode)
        return 2 / (b - a) * Piecewise((rising, x < mode), (falling, x > mode), (1, True))

    def cdf(self, x: Expr) -> Expr:
        a, b, mode = self.args
        rising, falling = (x - a) ** 2 / (mode - a), b - a - (b - x) ** 2 / (b - mode)
        return Piecewise((rising, x < mode), (falling, x > mode), (mode - a, True)) / (b - a)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        a, b, mode = parameters
        return rng.triangular(a, mode, b, size)
