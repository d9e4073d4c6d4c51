"""NegHypergeom(N, K, r): how many of K marked items among N are drawn before the r-th unmarked one."""

from __future__ import annotations

from typing import Any

from sympy import Basic, Expr, S, binomial

from derivations.laws.law import Law, Rival
from derivations.terms import COUNTS, SIZES, Domain, integers, ordered


class NegativeHypergeometric(Law):
    title = "negative hypergeometric"
    latex = r"\mathrm{NegHypergeom}"
    spellings = ("neghypergeom", "nhypergeom", "negativehypergeometric")
    abbreviations = ("nhg", "nhgeom")
    names = ("negative hypergeometric", "负超几何")
    parameters = {"population": SIZES, "marked": COUNTS, "r": SIZES}
    rivals = (
        Rival(
            "unmarked",
            "the first two parameters count the marked and the unmarked",
            lambda marked, unmarked, r: NegativeHypergeometric(marked + unmarked, marked, r),
        ),
    )

    @property
    def support(self) -> Domain:
        _, marked, _ = self.args
        return integers(S.Zero, marked)

    def conditions(self) -> list[Basic]:
        population, marked, r = self.args
        return [*super().conditions(), ordered(marked + r, population)]

    def density(self, x: Expr) -> Expr:
        population, marked, r = self.args
        return (
            binomial(x + r - 1, x) * binomial(population - r - x, marked - x) / binomial(population, marked)
        )

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        population, marked, r = parameters
        return rng.binomial(marked, rng.beta(r, population - marked - r + 1, size))
