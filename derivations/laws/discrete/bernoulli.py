"""Bernoulli(p): p^x (1 - p)^(1 - x) on 0 and 1."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, exp

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import PROBABILITY, integers


class Bernoulli(Law):
    title = "Bernoulli"
    latex = r"\mathrm{Bernoulli}"
    spellings = ("bernoulli", "bern", "ber")
    names = ("bernoulli", "伯努利", "两点")
    is_usual = True
    parameters = {"p": PROBABILITY}
    support = integers(S.Zero, S.One)
    rivals = (
        Rival(
            "probability", "p is written out", lambda probability: Bernoulli(probability), unlabelled=False
        ),
        Rival(
            "logit",
            "the parameter is the log odds",
            lambda logit: Bernoulli(1 / (1 + exp(-logit))),
            unlabelled=False,
        ),
    )

    def density(self, x: Expr) -> Expr:
        (p,) = self.args
        return p**x * (1 - p) ** (1 - x)

    def cdf(self, x: Expr) -> Expr:
        (p,) = self.args
        return 1 - p * (1 - x)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (p,) = parameters
        return rng.binomial(1, p, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(1 / (1 + exp(-weight(x))))
