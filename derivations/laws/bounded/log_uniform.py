"""LogUniform(a, b): 1 / (x log(b / a)) on [a, b]."""

from __future__ import annotations

from typing import Any

from sympy import Basic, Expr, Lt, exp, log

from derivations.laws.law import Law, Rival
from derivations.terms import POSITIVE, Domain


class LogUniform(Law):
    title = "log-uniform"
    latex = r"\mathrm{LogUniform}"
    spellings = ("loguniform", "logunif")
    names = ("log uniform", "loguniform", "对数均匀")
    parameters = {"a": POSITIVE, "b": POSITIVE}
    rivals = (
        Rival(
            "logarithm",
            "the parameters are the ends of the logarithm",
            lambda low, high: LogUniform(exp(low), exp(high)),
        ),
    )

    @property
    def support(self) -> Domain:
        a, b = self.args
        return Domain(a, b, includes_lower=True, includes_upper=True)

    def conditions(self) -> list[Basic]:
        a, b = self.args
        return [*super().conditions(), Lt(a, b, evaluate=False)]

    def density(self, x: Expr) -> Expr:
        a, b = self.args
        return 1 / (x * log(b / a))

    def cdf(self, x: Expr) -> Expr:
        a, b = self.args
        return log(x / a) / log(b / a)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        a, b = parameters
        return a * (b / a) ** rng.random(size)
