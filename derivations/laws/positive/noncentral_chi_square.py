"""χ²(k, noncentrality): |Z|² when Z is N(m, I) in k dimensions, and the noncentrality is |m|²."""

from __future__ import annotations

from typing import Any

from sympy import Expr, Piecewise, S, besseli, exp, sqrt

from derivations.laws.law import Law, Rival
from derivations.laws.positive.chi_square import ChiSquare
from derivations.terms import NONNEGATIVE, POSITIVE


class NoncentralChiSquare(Law):
    title = "noncentral chi-square"
    latex = r"\chi'^2"
    spellings = (
        "ncchi2",
        "ncx2",
        "noncentralchi2",
        "noncentralchisq",
        "noncentralchisquare",
        "noncentralchisquared",
    )
    names = (
        "noncentral chi square",
        "noncentral chi squared",
        "non central chi square",
        "non central chi squared",
        "非中心卡方",
    )
    parameters = {"k": POSITIVE, "noncentrality": NONNEGATIVE}
    support = POSITIVE
    rivals = (
        Rival(
            "halved",
            "the noncentrality is half the sum of the squared means",
            lambda k, half: NoncentralChiSquare(k, 2 * half),
        ),
    )

    def density(self, x: Expr) -> Expr:
        k, noncentrality = self.args
        bessel = besseli(k / 2 - 1, sqrt(noncentrality * x))
        shifted = exp(-(x + noncentrality) / 2) * (x / noncentrality) ** (k / 4 - S.Half) * bessel / 2
        limit = exp(-noncentrality / 2) * ChiSquare(k).density(x)  # where the Bessel function's argument is 0
        return Piecewise((shifted, (noncentrality > 0) & (x > 0)), (limit, True))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        k, noncentrality = parameters
        return rng.noncentral_chisquare(k, noncentrality, size)
