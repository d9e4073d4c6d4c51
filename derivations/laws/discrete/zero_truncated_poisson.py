"""ZTP(rate): Poisson(rate) given that it is not 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, Piecewise, exp, factorial, gamma, lowergamma, uppergamma

from derivations.laws.law import Law
from derivations.terms import POSITIVE, SIZES


class ZeroTruncatedPoisson(Law):
    title = "zero-truncated Poisson"
    latex = r"\mathrm{ZTP}"
    spellings = ("zerotruncatedpoisson", "ztpoisson")
    abbreviations = ("ztp",)
    names = ("zero truncated poisson", "positive poisson", "零截断泊松")
    parameters = {"rate": POSITIVE}
    support = SIZES

    def density(self, x: Expr) -> Expr:
        (rate,) = self.args
        return rate**x / (factorial(x) * (exp(rate) - 1))

    def cdf(self, x: Expr) -> Expr:
        """In two equal forms, of which the first loses digits at a large rate, and the second at a small."""
        (rate,) = self.args
        above, below = (each(x + 1, rate) / gamma(x + 1) for each in (lowergamma, uppergamma))
        kept = 1 - exp(-rate)
        return Piecewise((1 - above / kept, rate < 1), ((below - exp(-rate)) / kept, True))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (rate,) = parameters
        first = rng.exponential(1, size) % rate  # the first arrival, given that one comes by the time `rate`
        return 1 + rng.poisson(rate - first)
