"""Pareto(minimum, shape): shape minimum^shape / x^(shape + 1) for x ≥ minimum."""

from __future__ import annotations

from typing import Any

from sympy import Expr, log

from derivations import laws
from derivations.laws.law import Law, Rival, Weights
from derivations.terms import POSITIVE, Domain


class Pareto(Law):
    title = "Pareto"
    latex = r"\mathrm{Pareto}"
    spellings = ("pareto", "par")
    names = ("pareto", "帕累托")
    is_usual = True
    parameters = {"minimum": POSITIVE, "shape": POSITIVE}
    rivals = (
        Rival(
            "lomax", "it starts at 0, with a shape and a scale", lambda shape, scale: laws.Lomax(shape, scale)
        ),
        Rival("swapped", "the shape comes first", lambda shape, minimum: Pareto(minimum, shape)),
    )

    @property
    def support(self) -> Domain:
        minimum, _ = self.args
        return Domain(minimum, includes_lower=True)

    def density(self, x: Expr) -> Expr:
        minimum, shape = self.args
        return shape * minimum**shape / x ** (shape + 1)

    def cdf(self, x: Expr) -> Expr:
        minimum, shape = self.args
        return 1 - (minimum / x) ** shape

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        minimum, shape = parameters
        return minimum * (1 + rng.pareto(shape, size))

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(weight.support.lower, -weight(log(x)) - 1)
