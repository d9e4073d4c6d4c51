"""N(mean, cov) in n dimensions: exp(-(x - mean)ᵀ cov⁻¹ (x - mean) / 2) / sqrt((2π)ⁿ det cov)."""

from __future__ import annotations

from typing import Any

from sympy import Determinant, Expr, Inverse, MatAdd, MatMul, S, Trace, Transpose, exp, pi, sqrt

from derivations.laws.law import Law, Rival, Weights
from derivations.terms import COVARIANCES, REALS


class MultivariateNormal(Law):
    title = "multivariate normal"
    latex = r"\mathcal{N}"
    spellings = ("n", "normal", "norm", "gaussian", "gauss", "mvn")
    names = (
        "multivariate normal",
        "multivariate gaussian",
        "bivariate normal",
        "bivariate gaussian",
        "多元正态",
        "多维正态",
        "二维正态",
        "多元高斯",
    )
    is_usual = True
    parameters = {"mean": REALS.vectors(), "cov": COVARIANCES}
    support = REALS.vectors()
    rivals = (
        Rival(
            "precision",
            "the second parameter is the precision matrix",
            lambda mean, precision: MultivariateNormal(mean, Inverse(precision)),
            unlabelled=False,
        ),
    )

    def density(self, x: Expr) -> Expr:
        mean, cov = self.args
        gap = x if mean.is_ZeroMatrix else MatAdd(x, *(-each for each in MatAdd.make_args(mean)))
        scale, matrices = cov.as_coeff_matrices() if isinstance(cov, MatMul) else (S.One, [cov])
        if all(each.is_Identity for each in matrices):  # a spherical law needs no inverse
            return exp(-Trace(MatMul(Transpose(gap), gap)) / (2 * scale)) / (2 * pi * scale) ** (
                cov.shape[0] / S(2)
            )
        distance = Trace(MatMul(Transpose(gap), Inverse(cov), gap))
        return exp(-distance / 2) / ((2 * pi) ** (cov.shape[0] / S(2)) * sqrt(Determinant(cov)))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        mean, cov = parameters
        return rng.multivariate_normal(mean, cov, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        slope, precision = weight.quadratic
        return cls(MatMul(Inverse(precision), slope), Inverse(precision))
