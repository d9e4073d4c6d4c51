"""What a model can assume, besides SymPy's relations and their And and Or."""

from __future__ import annotations

from typing import Any

from sympy import Basic, Expr, Ge, Gt, Le, Lt, Rel, S
from sympy.core.sympify import _sympify as strict_sympify
from sympy.logic.boolalg import Boolean

from derivations.terms.binders import is_infinite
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


class Defined(Fact):
    """The subject has a value: a mean or an optimum exists, an integral converges, Γ is at no pole."""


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


Order = Lt | Le | Gt | Ge
SENSES = {">=": 1, ">": 1, "<=": -1, "<": -1}


def compared(left: Any, relation: str, right: Any) -> Basic:
    """A relation as it is written, which SymPy does not try to decide."""
    return Rel(left, right, "==" if relation == "=" else relation, evaluate=False)


def ordered(lower: Expr, upper: Expr) -> Basic:
    """The fact `lower <= upper`, where either may be infinite."""
    if is_infinite(lower) or is_infinite(upper):
        return S(lower is S.NegativeInfinity or upper is S.Infinity)
    return Le(lower, upper, evaluate=False)
