"""FoldedNormal(mean, variance): the law of |Z| when Z is N(mean, variance)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, erf, sqrt

from derivations.laws.law import Law, Rival
from derivations.laws.real.normal import Normal
from derivations.terms import NONNEGATIVE, POSITIVE, REALS


class FoldedNormal(Law):
    title = "folded normal"
    latex = r"\mathrm{FoldedNormal}"
    spellings = ("foldednormal", "foldnorm")
    names = ("folded normal", "折叠正态")
    parameters = {"mean": REALS, "variance": POSITIVE}
    support = NONNEGATIVE
    rivals = (
        Rival(
            "sd", "the second parameter is the standard deviation", lambda mean, sd: FoldedNormal(mean, sd**2)
        ),
    )

    def density(self, x: Expr) -> Expr:
        mean, variance = self.args
        return Normal(mean, variance).density(x) + Normal(mean, variance).density(-x)

    def cdf(self, x: Expr) -> Expr:
        mean, variance = self.args
        return (erf((x + mean) / sqrt(2 * variance)) + erf((x - mean) / sqrt(2 * variance))) / 2

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        mean, variance = parameters
        return abs(rng.normal(mean, variance**0.5, size))
