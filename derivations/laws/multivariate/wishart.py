"""W(nu, scale): for a whole nu, the sum of z zᵀ over nu independent draws z from N(0, scale)."""

from __future__ import annotations

from typing import Any

from sympy import Basic, Determinant, Expr, Inverse, Lt, MatMul, S, Trace, exp, gamma, pi

from derivations.laws.law import Law, Rival
from derivations.terms import COVARIANCES, POSITIVE, ProductOver, fresh_index


class Wishart(Law):
    title = "Wishart"
    latex = r"\mathcal{W}"
    abbreviations = ("wishart", "wish")
    names = ("wishart", "威沙特")
    parameters = {"nu": POSITIVE, "scale": COVARIANCES}
    support = COVARIANCES
    rivals = (
        Rival("rate", "the matrix is the inverse of the scale", lambda nu, rate: Wishart(nu, Inverse(rate))),
    )

    def conditions(self) -> list[Basic]:
        nu, scale = self.args
        return [*super().conditions(), Lt(scale.shape[0] - 1, nu, evaluate=False)]

    def density(self, x: Expr) -> Expr:
        nu, scale = self.args
        n = scale.shape[0]
        kernel = Determinant(x) ** ((nu - n - 1) / 2) * exp(-Trace(MatMul(Inverse(scale), x)) / 2)
        return kernel / (2 ** (nu * n / 2) * Determinant(scale) ** (nu / 2) * multivariate_gamma(nu / 2, n))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        from scipy.stats import wishart  # the prover never loads it

        nu, scale = parameters
        return wishart.rvs(nu, scale, size, rng).reshape(-1, len(scale), len(scale))


def multivariate_gamma(a: Expr, n: Expr) -> Expr:
    j = fresh_index(a, S(n))
    return pi ** (n * (n - 1) / S(4)) * ProductOver(gamma(a + (1 - j) / 2), j, 1, n)
