"""NCF(d1, d2, noncentrality): (U / d1) / (V / d2) for U ~ χ²(d1, noncentrality) and V ~ χ²(d2)."""

from __future__ import annotations

from typing import Any

from sympy import Expr, exp, hyper

from derivations.laws.law import Law, Rival
from derivations.laws.positive.fisher import FisherF
from derivations.terms import NONNEGATIVE, POSITIVE


class NoncentralF(Law):
    title = "noncentral F"
    latex = r"\mathrm{NCF}"
    spellings = ("noncentralf",)
    abbreviations = ("ncf",)
    names = ("noncentral f", "non central f", "非中心f")
    parameters = {"d1": POSITIVE, "d2": POSITIVE, "noncentrality": NONNEGATIVE}
    support = POSITIVE
    rivals = (
        Rival(
            "halved",
            "the noncentrality is half the sum of the squared means",
            lambda d1, d2, half: NoncentralF(d1, d2, 2 * half),
        ),
    )

    def density(self, x: Expr) -> Expr:
        d1, d2, noncentrality = self.args
        series = hyper([(d1 + d2) / 2], [d1 / 2], noncentrality * d1 * x / (2 * (d1 * x + d2)))
        return FisherF(d1, d2).density(x) * exp(-noncentrality / 2) * series

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        d1, d2, noncentrality = parameters
        return rng.noncentral_f(d1, d2, noncentrality, size)
