"""What a model can assume, besides SymPy's relations and their And and Or."""

from __future__ import annotations

from typing import Any

from sympy import Basic
from sympy.core.sympify import _sympify as strict_sympify
from sympy.logic.boolalg import Boolean

from derivations.terms.operator import argument


class Fact(Boolean):
    subject = argument(0)

    def __new__(cls, *arguments: Any) -> Any:
        return Basic.__new__(cls, *map(strict_sympify, arguments))

    @property
    def binary_symbols(self) -> set[Basic]:
        return set()


class Whole(Fact):
    """The subject is an integer."""


class PositiveDefinite(Fact):
    """The subject is symmetric and positive definite."""


class PositiveSemidefinite(Fact):
    """The subject is symmetric and positive semidefinite."""


class Every(Fact):
    """`Every(p[k] > 0, k)` holds for all values of the indices at which its entries exist."""

    @property
    def indices(self) -> tuple[Basic, ...]:
        return self.args[1:]

    @property
    def free_symbols(self) -> set[Basic]:
        return self.subject.free_symbols - set(self.indices)


class Independent(Fact):
    """`Independent(Tuple(X), Tuple(Y, Z), Tuple(W))`: the first group is, of the second, given the third."""
