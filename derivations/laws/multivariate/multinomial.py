"""Mult(n, p): n! / ∏ x_k! ∏ p_k^x_k on the vectors of counts that sum to n."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, exp, factorial

from derivations.laws.law import Law, Weights
from derivations.terms import COUNTS, NONNEGATIVE, Domain, product_of, total_of, vector_of


class Multinomial(Law):
    title = "multinomial"
    latex = r"\mathrm{Mult}"
    spellings = ("mult", "multi", "multinomial", "multinom", "mu")
    names = ("multinomial", "多项")
    is_usual = True
    parameters = {"n": COUNTS, "p": NONNEGATIVE.vectors(total=S.One)}

    @property
    def support(self) -> Domain:
        n, _ = self.args
        return COUNTS.vectors(total=n)

    def density(self, x: Expr) -> Expr:
        n, p = self.args
        return factorial(n) / product_of(factorial, x) * product_of(lambda p_k, x_k: p_k**x_k, p, x)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        n, p = parameters
        return rng.multinomial(n, p, size)

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        odds = vector_of(lambda x_k: exp(weight(x_k)), x)
        return cls(weight.support.total, vector_of(lambda each: each / total_of(odds), odds))
