"""ZINB(zero, r, p): 0 with probability `zero`, and otherwise a draw from NegBin(r, p)."""

from __future__ import annotations

from typing import Any

from sympy import Eq, Expr, Piecewise

from derivations.laws.discrete.negative_binomial import NegativeBinomial
from derivations.laws.law import Law, Rival
from derivations.terms import COUNTS, PROBABILITY


def _with_mean(zero: Expr, mean: Expr, r: Expr) -> Law:
    return ZeroInflatedNegativeBinomial(zero, r, r / (r + mean))


class ZeroInflatedNegativeBinomial(Law):
    title = "zero-inflated negative binomial"
    latex = r"\mathrm{ZINB}"
    spellings = ("zinegbin", "zeroinflatednegbin", "zeroinflatednegativebinomial")
    abbreviations = ("zinb",)
    names = ("zero inflated negative binomial", "零膨胀负二项")
    parameters = {"zero": PROBABILITY, **NegativeBinomial.parameters}
    support = COUNTS
    rivals = (
        Rival("mean", "the last two parameters are the mean and r of the count", _with_mean),
        Rival(
            "regression",
            "the parameters are the mean and r of the count, and then the chance of an extra zero",
            lambda mean, r, zero: _with_mean(zero, mean, r),
        ),
        Rival(
            "last",
            "the chance of an extra zero comes last",
            lambda r, p, zero: ZeroInflatedNegativeBinomial(zero, r, p),
        ),
        Rival(
            "successes",
            "p is the chance of the outcome that is counted",
            lambda zero, r, p: ZeroInflatedNegativeBinomial(zero, r, 1 - p),
        ),
        Rival(
            "complement",
            "the first parameter is the probability of a negative binomial draw",
            lambda psi, r, p: ZeroInflatedNegativeBinomial(1 - psi, r, p),
        ),
    )

    def density(self, x: Expr) -> Expr:
        zero, r, p = self.args
        count = (1 - zero) * NegativeBinomial(r, p).density(x)
        return Piecewise((zero + (1 - zero) * p**r, Eq(x, 0)), (count, True))

    def cdf(self, x: Expr) -> Expr:
        zero, r, p = self.args
        return zero + (1 - zero) * NegativeBinomial(r, p).cdf(x)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        zero, r, p = parameters
        return rng.binomial(1, 1 - zero, size) * rng.negative_binomial(r, p, size)
