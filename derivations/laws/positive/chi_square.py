"""χ²(k): x^(k/2 - 1) exp(-x/2) / (2^(k/2) Γ(k/2)) for x > 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, gamma, log, lowergamma

from derivations.laws.law import Law, Weights
from derivations.terms import POSITIVE


class ChiSquare(Law):
    title = "chi-square"
    latex = r"\chi^2"
    spellings = ("chi2", "chisq", "chisquare", "chisquared")
    names = ("chi square", "chi squared", "卡方")
    is_usual = True
    parameters = {"k": POSITIVE}
    support = POSITIVE

    def density(self, x: Expr) -> Expr:
        (k,) = self.args
        return x ** (k / 2 - 1) * exp(-x / 2) / (2 ** (k / 2) * gamma(k / 2))

    def cdf(self, x: Expr) -> Expr:
        (k,) = self.args
        return lowergamma(k / 2, x / 2) / gamma(k / 2)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (k,) = parameters
        return rng.chisquare(k, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(2 * weight(log(x)) + 2)

    @classmethod
    def with_moments(cls, mean: Expr, variance: Expr) -> Law | None:
        return cls(mean)
