"""ZIP(p, rate): 0 with probability p, and otherwise a draw from Poisson(rate)."""

from __future__ import annotations

from typing import Any

from sympy import Eq, Expr, Piecewise, exp

from derivations.laws.discrete.poisson import Poisson
from derivations.laws.law import Law, Rival
from derivations.terms import COUNTS, POSITIVE, PROBABILITY


class ZeroInflatedPoisson(Law):
    title = "zero-inflated Poisson"
    latex = r"\mathrm{ZIP}"
    spellings = ("zeroinflatedpoisson", "zipoisson")
    abbreviations = ("zip",)
    names = ("zero inflated poisson", "零膨胀泊松")
    parameters = {"p": PROBABILITY, "rate": POSITIVE}
    support = COUNTS
    rivals = (
        Rival("swapped", "the rate comes first", lambda rate, p: ZeroInflatedPoisson(p, rate)),
        Rival(
            "complement",
            "the first parameter is the probability of a Poisson draw",
            lambda psi, rate: ZeroInflatedPoisson(1 - psi, rate),
        ),
    )

    def density(self, x: Expr) -> Expr:
        p, rate = self.args
        count = (1 - p) * Poisson(rate).density(x)
        return Piecewise((p + (1 - p) * exp(-rate), Eq(x, 0)), (count, True))

    def cdf(self, x: Expr) -> Expr:
        p, rate = self.args
        return p + (1 - p) * Poisson(rate).cdf(x)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        p, rate = parameters
        return rng.binomial(1, 1 - p, size) * rng.poisson(rate, size)
