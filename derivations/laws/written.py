"""A law given by its density, written out as a formula."""

from __future__ import annotations

from typing import Any

from sympy import Basic, Expr, S

from derivations.laws.law import Law
from derivations.terms import REALS, Domain, instance, integers


class Written(Law):
    """`Written(Formula(f, x), lower, upper, whole)`; `whole` is true for a mass on the integers.

    The model assumes that the formula is a density. Nothing samples it or recognises it in an integral.
    """

    parameters = {"formula": REALS, "lower": REALS, "upper": REALS, "whole": REALS}

    def __new__(
        cls, formula: Basic, lower: Any = -S.Infinity, upper: Any = S.Infinity, whole: Any = False
    ) -> Any:
        return super().__new__(cls, formula, lower, upper, whole)

    @property
    def support(self) -> Domain:
        _, lower, upper, whole = self.args
        return integers(lower, upper) if whole else Domain(lower, upper)

    def density(self, x: Expr) -> Expr:
        return instance(self.args[0], x)


class Improper(Written):
    """A prior that is written up to a factor, and may have no finite mass. Only posteriors mean anything."""
