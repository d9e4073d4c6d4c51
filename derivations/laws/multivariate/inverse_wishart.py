"""IW(nu, scale): the law of the inverse of a draw from W(nu, scale⁻¹)."""

from __future__ import annotations

from typing import Any

from sympy import Basic, Determinant, Expr, Inverse, Lt, MatMul, Trace, exp

from derivations.laws.law import Law, Rival
from derivations.laws.multivariate.wishart import Wishart, multivariate_gamma
from derivations.terms import COVARIANCES, POSITIVE


class InverseWishart(Law):
    title = "inverse Wishart"
    latex = r"\mathcal{IW}"
    abbreviations = ("invwishart", "inversewishart", "invwish", "iw")
    names = ("inverse wishart", "inverted wishart", "逆威沙特")
    parameters = {"nu": POSITIVE, "scale": COVARIANCES}
    support = COVARIANCES
    rivals = (
        Rival(
            "inverted",
            "the matrix is the scale of the Wishart law that is inverted",
            lambda nu, inverse: InverseWishart(nu, Inverse(inverse)),
        ),
    )

    def conditions(self) -> list[Basic]:
        nu, scale = self.args
        return [*super().conditions(), Lt(scale.shape[0] - 1, nu, evaluate=False)]

    def density(self, x: Expr) -> Expr:
        nu, scale = self.args
        n = scale.shape[0]
        kernel = Determinant(x) ** (-(nu + n + 1) / 2) * exp(-Trace(MatMul(scale, Inverse(x))) / 2)
        return kernel * Determinant(scale) ** (nu / 2) / (2 ** (nu * n / 2) * multivariate_gamma(nu / 2, n))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        import numpy as np  # the prover never loads it

        nu, scale = parameters
        return np.linalg.inv(Wishart.sample(rng, size, nu, np.linalg.inv(scale)))
