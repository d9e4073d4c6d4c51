"""LogitNormal(mean, variance): the law of 1 / (1 + exp(-Z)) when Z is N(mean, variance)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, log

from derivations.laws.law import Law, Rival
from derivations.laws.real.normal import Normal
from derivations.terms import OPEN_UNIT, POSITIVE, REALS


class LogitNormal(Law):
    title = "logit-normal"
    latex = r"\mathrm{LogitNormal}"
    spellings = ("logitnormal",)
    names = ("logit normal", "logitnormal")
    parameters = {"mean": REALS, "variance": POSITIVE}
    support = OPEN_UNIT
    rivals = (
        Rival(
            "sd", "the second parameter is the standard deviation", lambda mean, sd: LogitNormal(mean, sd**2)
        ),
    )

    def density(self, x: Expr) -> Expr:
        mean, variance = self.args
        return Normal(mean, variance).density(log(x) - log(1 - x)) / (x * (1 - x))

    def cdf(self, x: Expr) -> Expr:
        mean, variance = self.args
        return Normal(mean, variance).cdf(log(x) - log(1 - x))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        import numpy as np  # the prover never loads it

        mean, variance = parameters
        return 1 / (1 + np.exp(-rng.normal(mean, variance**0.5, size)))
