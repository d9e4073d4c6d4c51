"""Bin(n, p): C(n, x) p^x (1 - p)^(n - x) on 0, ..., n."""

from __future__ import annotations

from typing import Any

from sympy import Expr, Piecewise, S, betainc_regularized, binomial, exp

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import COUNTS, PROBABILITY, Domain, integers


class Binomial(Law):
    title = "binomial"
    latex = r"\mathrm{Bin}"
    spellings = ("bin", "binom", "binomial", "b")
    names = ("binomial", "二项")
    is_usual = True
    parameters = {"n": COUNTS, "p": PROBABILITY}
    rivals = (
        Rival(
            "probability",
            "p is written out",
            lambda n, probability: Binomial(n, probability),
            unlabelled=False,
        ),
        Rival(
            "logit",
            "the second parameter is the log odds",
            lambda n, logit: Binomial(n, 1 / (1 + exp(-logit))),
            unlabelled=False,
        ),
    )

    @property
    def support(self) -> Domain:
        n, _ = self.args
        return integers(S.Zero, n)

    def density(self, x: Expr) -> Expr:
        n, p = self.args
        return binomial(n, x) * p**x * (1 - p) ** (n - x)

    def cdf(self, x: Expr) -> Expr:
        n, p = self.args
        return Piecewise((betainc_regularized(x + 1, n - x, p, 1), x < n), (1, True))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        n, p = parameters
        return rng.binomial(n, p, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(weight.support.upper, 1 / (1 + exp(-weight(x))))

    @classmethod
    def with_moments(cls, mean: Expr, variance: Expr) -> Law | None:
        return cls(mean**2 / (mean - variance), 1 - variance / mean)
