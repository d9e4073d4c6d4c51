"""Dir(alpha): Γ(Σ alpha_k) / ∏ Γ(alpha_k) ∏ x_k^(alpha_k - 1) on the simplex."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, gamma, log

from derivations.laws.law import Law, Weights
from derivations.terms import POSITIVE, product_of, total_of, vector_of


class Dirichlet(Law):
    title = "Dirichlet"
    latex = r"\mathrm{Dir}"
    spellings = ("dir", "dirichlet")
    names = ("dirichlet", "狄利克雷")
    is_usual = True
    parameters = {"alpha": POSITIVE.vectors()}
    support = POSITIVE.vectors(total=S.One)

    def density(self, x: Expr) -> Expr:
        (alpha,) = self.args
        constant = gamma(total_of(alpha)) / product_of(gamma, alpha)
        return constant * product_of(lambda x_k, alpha_k: x_k ** (alpha_k - 1), x, alpha)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (alpha,) = parameters
        return rng.dirichlet(alpha, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        return cls(vector_of(lambda x_k: weight(log(x_k)) + 1, x))
