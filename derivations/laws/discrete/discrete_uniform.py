"""DUnif(a, b): 1 / (b - a + 1) on a, ..., b."""

from __future__ import annotations

from typing import Any

from sympy import Basic, Expr

from derivations.laws.law import Law, Rival
from derivations.terms import Domain, integers, ordered


class DiscreteUniform(Law):
    title = "discrete uniform"
    latex = r"\mathrm{DUnif}"
    spellings = ("dunif", "discreteuniform", "discunif")
    abbreviations = ("du",)
    names = ("discrete uniform", "离散均匀")
    parameters = {"a": Domain(integer=True), "b": Domain(integer=True)}
    rivals = (
        Rival(
            "exclusive",
            "the upper end is left out",
            lambda a, stop: DiscreteUniform(a, stop - 1),
            unlabelled=False,
        ),
    )

    @property
    def support(self) -> Domain:
        a, b = self.args
        return integers(a, b)

    def conditions(self) -> list[Basic]:
        a, b = self.args
        return [*super().conditions(), ordered(a, b)]

    def density(self, x: Expr) -> Expr:
        a, b = self.args
        return 1 / (b - a + 1)

    def cdf(self, x: Expr) -> Expr:
        a, b = self.args
        return (x - a + 1) / (b - a + 1)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        a, b = parameters
        return rng.integers(a, b, size, endpoint=True)
