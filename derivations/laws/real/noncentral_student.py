"""NCT(nu, delta): the law of (Z + delta) / sqrt(V / nu) for independent Z ~ N(0, 1) and V ~ χ²(nu)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, exp, gamma, hyper, sqrt

from derivations.laws.law import Law
from derivations.laws.real.student import StudentT
from derivations.terms import POSITIVE, REALS


class NoncentralT(Law):
    title = "noncentral t"
    latex = r"\mathrm{NCT}"
    spellings = ("noncentralt",)
    abbreviations = ("nct",)
    names = ("noncentral t", "non central t", "非中心t")
    parameters = {"nu": POSITIVE, "delta": REALS}
    support = REALS

    def density(self, x: Expr) -> Expr:
        nu, delta = self.args
        pull = delta * x / sqrt(nu + x**2)
        even = hyper([(nu + 1) / 2], [S.Half], pull**2 / 2)
        odd = hyper([nu / 2 + 1], [3 * S.Half], pull**2 / 2) * gamma(nu / 2 + 1) / gamma((nu + 1) / 2)
        return StudentT(nu).density(x) * exp(-(delta**2) / 2) * (even + sqrt(2) * pull * odd)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        nu, delta = parameters
        return rng.normal(delta, 1, size) / (rng.chisquare(nu, size) / nu) ** 0.5
