"""GPD(location, scale, shape): P(X > x) = (1 + shape z)^(-1 / shape), z = (x - location) / scale ≥ 0."""

from __future__ import annotations

from typing import Any

from sympy import Eq, Expr, Piecewise, exp, log

from derivations.laws.law import Law, Rival
from derivations.terms import POSITIVE, REALS, Domain


class GeneralizedPareto(Law):
    title = "generalized Pareto"
    latex = r"\mathrm{GPD}"
    spellings = ("genpareto", "generalizedpareto", "generalisedpareto")
    abbreviations = ("gpd",)
    names = ("generalized pareto", "generalised pareto", "广义帕累托")
    parameters = {"location": REALS, "scale": POSITIVE, "shape": REALS}
    rivals = (
        Rival(
            "negated",
            "the shape has the opposite sign",
            lambda location, scale, k: GeneralizedPareto(location, scale, -k),
        ),
    )

    @property
    def support(self) -> Domain:
        """With a negative shape, the density is zero beyond location - scale / shape."""
        location, _, _ = self.args
        return Domain(location, includes_lower=True)

    def density(self, x: Expr) -> Expr:
        location, scale, shape = self.args
        z = (x - location) / scale
        usual = (1 + shape * z) ** (-1 / shape - 1) / scale
        return Piecewise((exp(-z) / scale, Eq(shape, 0)), (usual, shape * z > -1), (0, True))

    def cdf(self, x: Expr) -> Expr:
        location, scale, shape = self.args
        z = (x - location) / scale
        usual = 1 - exp(-log(1 + shape * z) / shape)
        return Piecewise((1 - exp(-z), Eq(shape, 0)), (usual, shape * z > -1), (1, True))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        from scipy.special import boxcox  # the prover never loads it

        location, scale, shape = parameters
        return location + scale * boxcox(1 / rng.random(size), shape)
