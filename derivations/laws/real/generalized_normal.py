"""GenNormal(location, scale, shape): shape exp(-|(x - location) / scale|^shape) / (2 scale Γ(1 / shape))."""

from __future__ import annotations

from typing import Any

from sympy import Abs, Expr, Piecewise, exp, gamma, uppergamma

from derivations.laws.law import Law
from derivations.terms import POSITIVE, REALS


class GeneralizedNormal(Law):
    title = "generalized normal"
    latex = r"\mathrm{GenNormal}"
    spellings = ("gennormal", "gennorm", "generalizednormal", "generalisednormal", "exponentialpower")
    abbreviations = ("ggd", "ged")
    names = (
        "generalized normal",
        "generalised normal",
        "generalized gaussian",
        "generalised gaussian",
        "exponential power",
        "广义正态",
        "广义高斯",
    )
    parameters = {"location": REALS, "scale": POSITIVE, "shape": POSITIVE}
    support = REALS

    def density(self, x: Expr) -> Expr:
        location, scale, shape = self.args
        return shape * exp(-((Abs(x - location) / scale) ** shape)) / (2 * scale * gamma(1 / shape))

    def cdf(self, x: Expr) -> Expr:
        location, scale, shape = self.args
        tail = uppergamma(1 / shape, (Abs(x - location) / scale) ** shape) / (2 * gamma(1 / shape))
        return Piecewise((tail, x < location), (1 - tail, True))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        location, scale, shape = parameters
        return location + scale * rng.choice([-1, 1], size) * rng.gamma(1 / shape, 1, size) ** (1 / shape)
