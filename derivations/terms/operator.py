"""The base of every term that SymPy must leave alone."""

from __future__ import annotations

import sys
from functools import cache
from typing import Any

from sympy import Basic, Expr, MatrixExpr, piecewise_fold
from sympy.core.sympify import _sympify as strict_sympify
from sympy.matrices.expressions.matexpr import MatrixElement

Shape = tuple[Expr, Expr]


def is_matrix(term: Basic) -> bool:
    return bool(getattr(term, "is_Matrix", False))


def shape_of(term: Basic) -> Shape | None:
    """Rows and columns, or None for a scalar."""
    return term.shape if is_matrix(term) else None


def argument(position: int) -> Any:
    """A named, read-only view of one of a term's arguments."""
    return property(lambda term: term.args[position])


class Operator(Expr):
    """An inert term: building it computes nothing, and only a rule changes it.

    One whose value is a matrix is also a `MatrixExpr`, so it takes part in matrix arithmetic.
    """

    is_commutative = True

    def __new__(cls, *arguments: Any) -> Any:
        args = [strict_sympify(each) for each in arguments]  # refuses text, which SymPy would run
        head = cls.__dict__.get("_scalar_twin", cls)
        return Basic.__new__(head if head.value_shape(*args) is None else _matrix_twin(head), *args)

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        return shape_of(args[0])

    @property
    def head(self) -> Any:
        """The public class of this term, the same for its scalar and matrix forms."""
        return type(self).__dict__.get("_scalar_twin", type(self))

    @property
    def is_number(self) -> bool:
        return False

    def has(self, *patterns: Any) -> bool:
        """SymPy lifts cases out of any term in a condition, even past the mean or the sum that owns them.

        It looks for them by this method, which is the only place where that can be stopped.
        """
        return sys._getframe(1).f_code is not piecewise_fold.__code__ and super().has(*patterns)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.head, self.args

    def _eval_is_real(self) -> bool | None:
        return None if is_matrix(self) else True

    def _eval_derivative(self, variable: Basic) -> None:
        return None

    def _eval_conjugate(self) -> Basic:
        return self


@cache
def _matrix_twin(head: Any) -> type:
    members = {
        "_scalar_twin": head,
        "is_commutative": False,
        "shape": property(lambda term: head.value_shape(*term.args)),
        "_entry": lambda term, i, j, **_: MatrixElement(term, i, j),
    }
    return type(head.__name__, (head, MatrixExpr), members)
