"""U(a, b): 1 / (b - a) on [a, b]."""

from __future__ import annotations

from typing import Any

from sympy import Basic, Expr, Lt

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import REALS, Domain


class Uniform(Law):
    title = "uniform"
    latex = r"\mathrm{U}"
    spellings = ("u", "unif", "uniform")
    names = ("uniform", "rectangular", "均匀")
    is_usual = True
    parameters = {"a": REALS, "b": REALS}
    rivals = (
        Rival(
            "width",
            "the second parameter is the width, not the upper end",
            lambda a, width: Uniform(a, a + width),
            unlabelled=False,
        ),
    )

    @property
    def support(self) -> Domain:
        a, b = self.args
        return Domain(a, b, includes_lower=True, includes_upper=True)

    def density(self, x: Expr) -> Expr:
        a, b = self.args
        return 1 / (b - a)

    def cdf(self, x: Expr) -> Expr:
        a, b = self.args
        return (x - a) / (b - a)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        a, b = parameters
        return rng.uniform(a, b, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(weight.support.lower, weight.support.upper)

    def conditions(self) -> list[Basic]:
        return [Lt(*self.args, evaluate=False)]
