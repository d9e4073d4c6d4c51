"""Geom(p): (1 - p)^(x - 1) p on 1, 2, ..., the number of trials up to the first success."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, exp

from derivations.laws.discrete.negative_binomial import NegativeBinomial
from derivations.laws.law import Law, Rival, Weights
from derivations.terms import SIZES, Domain


class Geometric(Law):
    title = "geometric"
    latex = r"\mathrm{Geom}"
    spellings = ("geom", "geo", "geometric")
    names = ("geometric", "几何")
    is_usual = True
    parameters = {"p": Domain(S.Zero, S.One, includes_upper=True)}
    support = SIZES
    rivals = (
        Rival(
            "probability", "p is written out", lambda probability: Geometric(probability), unlabelled=False
        ),
        Rival("failures", "it counts failures, from 0", lambda p: NegativeBinomial(1, p)),
    )

    def density(self, x: Expr) -> Expr:
        (p,) = self.args
        return (1 - p) ** (x - 1) * p

    def cdf(self, x: Expr) -> Expr:
        (p,) = self.args
        return 1 - (1 - p) ** x

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (p,) = parameters
        return rng.geometric(p, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(1 - exp(weight(x)))
