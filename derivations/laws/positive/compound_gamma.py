"""CompoundGamma(a, b, scale): the law of Gamma(a, rate) when the rate is Gamma(b, scale)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, betainc_regularized, gamma, log

from derivations.laws.law import Law, Weights
from derivations.terms import POSITIVE


class CompoundGamma(Law):
    title = "compound Gamma"
    latex = r"\mathrm{CompoundGamma}"
    spellings = ("compoundgamma", "gammagamma")
    names = ("compound gamma", "gamma gamma")
    parameters = {"a": POSITIVE, "b": POSITIVE, "scale": POSITIVE}
    support = POSITIVE

    def density(self, x: Expr) -> Expr:
        a, b, scale = self.args
        return gamma(a + b) / (gamma(a) * gamma(b)) * scale**b * x ** (a - 1) * (scale + x) ** (-a - b)

    def cdf(self, x: Expr) -> Expr:
        a, b, scale = self.args
        return betainc_regularized(a, b, 0, x / (scale + x))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        a, b, scale = parameters
        return scale * rng.gamma(a, 1, size) / rng.gamma(b, 1, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        a, scale = weight(log(x)) + 1, weight.offset(x)
        return cls(a, -weight(log(scale + x)) - a, scale)
