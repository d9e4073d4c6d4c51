"""Pascal(r, p): C(x - 1, r - 1) p^r (1 - p)^(x - r), the number of trials up to the r-th success."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, betainc_regularized, binomial

from derivations import laws
from derivations.laws.law import Law, Rival
from derivations.terms import SIZES, Domain, integers


class Pascal(Law):
    title = "Pascal"
    latex = r"\mathrm{Pascal}"
    spellings = ("pascal",)
    names = ("pascal", "帕斯卡")
    parameters = {"r": SIZES, "p": Domain(S.Zero, S.One, includes_upper=True)}
    rivals = (Rival("failures", "it counts failures, from 0", lambda r, p: laws.NegativeBinomial(r, p)),)

    @property
    def support(self) -> Domain:
        r, _ = self.args
        return integers(r)

    def density(self, x: Expr) -> Expr:
        r, p = self.args
        return binomial(x - 1, r - 1) * p**r * (1 - p) ** (x - r)

    def cdf(self, x: Expr) -> Expr:
        r, p = self.args
        return betainc_regularized(r, x - r + 1, 0, p)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        r, p = parameters
        return r + rng.negative_binomial(r, p, size)
