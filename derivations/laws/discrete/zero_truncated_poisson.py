"""ZTP(rate): Poisson(rate) given that it is not 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, factorial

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

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (rate,) = parameters
        first = rng.exponential(1, size) % rate  # the first arrival, given that one comes by the time `rate`
        return 1 + rng.poisson(rate - first)
