"""TruncExp(rate, upper): Exp(rate) given that it is at most `upper`."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, exp

from derivations.laws.law import Law, Rival
from derivations.terms import POSITIVE, Domain


class TruncatedExponential(Law):
    title = "truncated exponential"
    latex = r"\mathrm{TruncExp}"
    spellings = ("truncexp", "truncexpon", "truncatedexponential")
    names = ("truncated exponential", "截断指数")
    parameters = {"rate": POSITIVE, "upper": POSITIVE}
    rivals = (
        Rival(
            "scale",
            "the first parameter is a scale, not a rate",
            lambda scale, upper: TruncatedExponential(1 / scale, upper),
        ),
    )

    @property
    def support(self) -> Domain:
        _, upper = self.args
        return Domain(S.Zero, upper, includes_lower=True, includes_upper=True)

    def density(self, x: Expr) -> Expr:
        rate, upper = self.args
        return rate * exp(-rate * x) / (1 - exp(-rate * upper))

    def cdf(self, x: Expr) -> Expr:
        rate, upper = self.args
        return (1 - exp(-rate * x)) / (1 - exp(-rate * upper))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        rate, upper = parameters
        return rng.exponential(1 / rate, size) % upper  # an exponential draw has no memory
