"""MVT(nu, location, scale): location + Z / sqrt(V / nu), for Z ~ N(0, scale) and V ~ χ²(nu)."""

from __future__ import annotations

from typing import Any

from sympy import Determinant, Expr, Inverse, MatAdd, MatMul, S, Trace, Transpose, gamma, pi, sqrt

from derivations.laws.law import Law, Rival
from derivations.terms import COVARIANCES, POSITIVE, REALS


class MultivariateT(Law):
    title = "multivariate t"
    latex = r"\mathrm{MVT}"
    spellings = ("multivariatet", "multistudentt", "mvstudentt")
    abbreviations = ("mvt",)
    names = ("multivariate t", "multivariate student", "multivariate student t", "多元t")
    parameters = {"nu": POSITIVE, "location": REALS.vectors(), "scale": COVARIANCES}
    support = REALS.vectors()
    rivals = (
        Rival(
            "precision",
            "the matrix is a precision, the inverse of the scale",
            lambda nu, location, precision: MultivariateT(nu, location, Inverse(precision)),
            unlabelled=False,
        ),
    )

    def density(self, x: Expr) -> Expr:
        nu, location, scale = self.args
        gap, n = MatAdd(x, *(-each for each in MatAdd.make_args(location))), scale.shape[0]
        distance = Trace(MatMul(Transpose(gap), Inverse(scale), gap))
        constant = gamma((nu + n) / 2) / (gamma(nu / 2) * (nu * pi) ** (n / S(2)) * sqrt(Determinant(scale)))
        return constant * (1 + distance / nu) ** (-(nu + n) / 2)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        nu, location, scale = parameters
        spread = (nu / rng.chisquare(nu, size)) ** 0.5
        return location + rng.multivariate_normal([0] * len(location), scale, size) * spread[..., None]
