"""NegBin(r, p): Γ(x + r) / (Γ(r) x!) p^r (1 - p)^x, the number of failures before the r-th success."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, betainc_regularized, exp, factorial, gamma

from derivations import laws
from derivations.laws.law import Law, Rival, Weights
from derivations.terms import COUNTS, POSITIVE, Domain


class NegativeBinomial(Law):
    title = "negative binomial"
    latex = r"\mathrm{NegBin}"
    spellings = ("negbin", "nb", "nbin", "negbinom", "negbinomial", "negativebinomial")
    names = ("negative binomial", "负二项")
    is_usual = True
    parameters = {"r": POSITIVE, "p": Domain(S.Zero, S.One, includes_upper=True)}
    support = COUNTS
    rivals = (
        Rival("trials", "it counts trials, from r", lambda r, p: laws.Pascal(r, p)),
        Rival(
            "successes",
            "p is the chance of the outcome that is counted",
            lambda r, p: NegativeBinomial(r, 1 - p),
        ),
        Rival(
            "mean",
            "the parameters are the mean and r",
            lambda mean, r: NegativeBinomial(r, r / (r + mean)),
            unlabelled=False,
        ),
    )

    def density(self, x: Expr) -> Expr:
        r, p = self.args
        return gamma(x + r) / (gamma(r) * factorial(x)) * p**r * (1 - p) ** x

    def cdf(self, x: Expr) -> Expr:
        r, p = self.args
        return betainc_regularized(r, x + 1, 0, p)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        r, p = parameters
        return rng.negative_binomial(r, p, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(weight.rising, 1 - exp(weight(x)))

    @classmethod
    def with_moments(cls, mean: Expr, variance: Expr) -> Law | None:
        return cls(mean**2 / (variance - mean), mean / variance)
