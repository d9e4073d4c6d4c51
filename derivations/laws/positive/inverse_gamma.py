"""InvGamma(shape, scale): scale^shape / Γ(shape) x^(-shape - 1) exp(-scale / x) for x > 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, gamma, log, uppergamma

from derivations import laws
from derivations.laws.law import Law, Rival, Weights
from derivations.terms import POSITIVE


class InverseGamma(Law):
    title = "inverse Gamma"
    latex = r"\mathrm{InvGamma}"
    spellings = ("invgamma", "inversegamma", "invgam", "ig")
    names = ("inverse gamma", "inverted gamma", "逆伽马", "逆伽玛")
    is_usual = True
    parameters = {"shape": POSITIVE, "scale": POSITIVE}
    support = POSITIVE
    rivals = (
        Rival(
            "gaussian",
            "IG is the inverse Gaussian law",
            lambda mean, shape: laws.InverseGaussian(mean, shape),
        ),
        Rival(
            "rate",
            "the second parameter is the inverse of the scale",
            lambda shape, rate: InverseGamma(shape, 1 / rate),
        ),
    )

    def density(self, x: Expr) -> Expr:
        shape, scale = self.args
        return scale**shape / gamma(shape) * x ** (-shape - 1) * exp(-scale / x)

    def cdf(self, x: Expr) -> Expr:
        shape, scale = self.args
        return uppergamma(shape, scale / x) / gamma(shape)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        shape, scale = parameters
        return scale / rng.gamma(shape, 1, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(-weight(log(x)) - 1, -weight(1 / x))
