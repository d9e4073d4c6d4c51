"""DirMult(n, alpha): the law of Mult(n, p) when p is Dir(alpha)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, factorial, gamma

from derivations.laws.law import Law
from derivations.terms import COUNTS, POSITIVE, Domain, product_of, total_of


class DirichletMultinomial(Law):
    title = "Dirichlet-multinomial"
    latex = r"\mathrm{DirMult}"
    spellings = ("dirmult", "dirichletmultinomial")
    abbreviations = ("dm", "dcm")
    names = ("dirichlet multinomial", "multivariate polya")
    parameters = {"n": COUNTS, "alpha": POSITIVE.vectors()}

    @property
    def support(self) -> Domain:
        n, _ = self.args
        return COUNTS.vectors(total=n)

    def density(self, x: Expr) -> Expr:
        n, alpha = self.args
        terms = product_of(lambda x_k, a_k: gamma(x_k + a_k) / (gamma(a_k) * factorial(x_k)), x, alpha)
        return factorial(n) * gamma(total_of(alpha)) / gamma(n + total_of(alpha)) * terms

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        n, alpha = parameters
        return rng.multinomial(n, rng.dirichlet(alpha, size))
