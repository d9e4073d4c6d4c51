"""BetaNegBin(r, a, b): the law of NegBin(r, p) when p is Beta(a, b)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, factorial, gamma

from derivations.laws.law import Law
from derivations.terms import COUNTS, POSITIVE


class BetaNegativeBinomial(Law):
    title = "beta negative binomial"
    latex = r"\mathrm{BetaNegBin}"
    spellings = ("betanegbin", "betanbinom", "betanegativebinomial")
    abbreviations = ("bnb",)
    names = ("beta negative binomial",)
    parameters = {"r": POSITIVE, "a": POSITIVE, "b": POSITIVE}
    support = COUNTS

    def density(self, x: Expr) -> Expr:
        r, a, b = self.args
        constant = gamma(a + b) * gamma(a + r) / (gamma(a) * gamma(b) * gamma(r))
        return constant * gamma(x + r) * gamma(x + b) / (factorial(x) * gamma(x + r + a + b))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        r, a, b = parameters
        return rng.negative_binomial(r, rng.beta(a, b, size))
