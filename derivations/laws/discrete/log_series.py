"""LogSeries(p): -p^x / (x log(1 - p)) on 1, 2, ...."""

from __future__ import annotations

from typing import Any

from sympy import Expr, log

from derivations.laws.law import Law
from derivations.terms import OPEN_UNIT, SIZES


class LogSeries(Law):
    title = "log-series"
    latex = r"\mathrm{LogSeries}"
    spellings = ("logseries", "logser")
    abbreviations = ("logarithmic",)
    names = ("log series", "logarithmic series", "logarithmic", "对数级数")
    parameters = {"p": OPEN_UNIT}
    support = SIZES

    def density(self, x: Expr) -> Expr:
        (p,) = self.args
        return p**x / (x * log(1 / (1 - p)))

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        (p,) = parameters
        return rng.logseries(p, size)
