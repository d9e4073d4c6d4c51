"""The solution of equations, and the rank of a matrix."""

from __future__ import annotations

from typing import Any

from sympy import And, Basic

from derivations.terms.binders import Optimum
from derivations.terms.operator import Operator, Shape, argument


class Solution(Optimum):
    """An optimum over just one point: its body is one of its variables, where some equations hold."""

    @property
    def wanted(self) -> Basic:
        return self.body.args[0].expr

    @property
    def equations(self) -> list[Any]:
        return list(And.make_args(self.body.args[0].cond))


class Rank(Operator):
    matrix = argument(0)

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        return None
