"""BetaBin(n, a, b): the law of Bin(n, p) when p is Beta(a, b)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, binomial, cancel, gamma, numer

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import COUNTS, POSITIVE, Domain, integers, is_infinite


class BetaBinomial(Law):
    title = "beta-binomial"
    latex = r"\mathrm{BetaBin}"
    spellings = ("betabin", "betabinom", "betabinomial")
    abbreviations = ("bb",)
    names = ("beta binomial", "贝塔二项")
    parameters = {"n": COUNTS, "a": POSITIVE, "b": POSITIVE}
    rivals = (Rival("last", "the number of trials comes last", lambda a, b, n: BetaBinomial(n, a, b)),)

    @property
    def support(self) -> Domain:
        n, _, _ = self.args
        return integers(S.Zero, n)

    def density(self, x: Expr) -> Expr:
        n, a, b = self.args
        constant = gamma(a + b) / (gamma(a) * gamma(b) * gamma(n + a + b))
        return constant * binomial(n, x) * gamma(x + a) * gamma(n - x + b)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        n, a, b = parameters
        return rng.binomial(n, rng.beta(a, b, size))

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        n = weight.support.upper
        if is_infinite(n):
            return None
        ratio = weight.ratio((n - x) / (x + 1))  # (x + a) / (n + b - 1 - x)
        if not ratio.has(x) or numer(cancel(1 + ratio)).has(x):
            return None
        first, second = (ratio.xreplace({x: S(k)}) for k in (0, -1))
        pole = (1 + second) / (first - second)
        return cls(n, first * pole, pole - n + 1)
