"""LogLogistic(scale, shape): P(X ≤ x) = 1 / (1 + (x / scale)^(-shape)) for x > 0."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp

from derivations.laws.law import Law, Rival
from derivations.terms import POSITIVE


class LogLogistic(Law):
    title = "log-logistic"
    latex = r"\mathrm{LogLogistic}"
    spellings = ("loglogistic", "fisk")
    names = ("log logistic", "loglogistic", "fisk")
    parameters = {"scale": POSITIVE, "shape": POSITIVE}
    support = POSITIVE
    rivals = (
        Rival("swapped", "the shape comes first", lambda shape, scale: LogLogistic(scale, shape)),
        Rival(
            "logarithm",
            "the parameters are the location and scale of the logarithm",
            lambda location, spread: LogLogistic(exp(location), 1 / spread),
        ),
    )

    def density(self, x: Expr) -> Expr:
        scale, shape = self.args
        return shape / scale * (x / scale) ** (shape - 1) / (1 + (x / scale) ** shape) ** 2

    def cdf(self, x: Expr) -> Expr:
        scale, shape = self.args
        return 1 / (1 + (x / scale) ** -shape)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        import numpy as np  # the prover never loads it

        scale, shape = parameters
        return scale * np.exp(rng.logistic(0, 1 / shape, size))
