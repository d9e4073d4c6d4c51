"""The few terms that exist only inside the generator."""

from __future__ import annotations

from typing import Any, NamedTuple

from sympy import Basic, Expr, Symbol

from derivations.terms import Fact, Operator, Shape, SumOver
from derivations.terms.operator import argument


class Element(Operator):
    """A number in an array, with subscripts from 0. It has the sign that the array's symbol has."""

    array = argument(0)

    @property
    def subscripts(self) -> tuple[Expr, ...]:
        return self.args[1:]

    def _eval_is_positive(self) -> bool | None:
        return self.array.is_positive

    def _eval_is_nonnegative(self) -> bool | None:
        return self.array.is_nonnegative

    def _eval_is_integer(self) -> bool | None:
        return self.array.is_integer

    def _sympystr(self, printer: Any) -> str:
        return f"{self.array}[{', '.join(map(printer._print, self.subscripts))}]"


class Member(Operator):
    """A matrix in an array: `Member(array, rows, columns, *subscripts)`. With no subscripts, all of it."""

    array = argument(0)

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        return args[1], args[2]

    @property
    def subscripts(self) -> tuple[Expr, ...]:
        return self.args[3:]

    def _sympystr(self, printer: Any) -> str:
        return str(Element(self.array, *self.subscripts) if self.subscripts else self.array)


class MatrixFunction(Operator):
    """`MatrixFunction(A, Str("expm"))`, by its name in scipy.linalg."""


class Stacked(Operator):
    """A written-out matrix or array that is a result: `Stacked(Tuple(*lengths), *entries)`."""

    binds_nothing = True
    lengths = argument(0)

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        return None

    @property
    def entries(self) -> tuple[Expr, ...]:
        return self.args[1:]


class Infinity(Operator):
    """`Infinity(sign)` in a comparison, which SymPy would decide as if no argument could be infinite."""


class Log1p(Operator):
    pass


class ErfDifference(Operator):
    pass


class Expm1(Operator):
    pass


class Erfc(Operator):
    """SymPy would turn erfc(-u) back into 2 - erfc(u)."""


class RoughSum(SumOver):
    """A sum that is only compared within a tolerance, and so needs no compensation."""


class Pivot(Operator):
    """A value amid the terms of a `SumOver`. The formula around it holds whatever that value is."""


class Finite(Fact):
    pass


class UnlessMissing(Fact):
    """The subject holds, or compares a NaN."""


class Provided(Fact):
    """`Provided(fact, premise)`: the fact holds, or the premise does not."""


class Variable(NamedTuple):
    """An argument or an intermediate value, and the lengths of its own axes. None is any length."""

    symbol: Symbol
    sizes: tuple[Expr | None, ...] = ()
    flat_axes: tuple[int, ...] = ()  # the axes of length 1 that it would have as a matrix

    @property
    def name(self) -> str:
        return str(self.symbol.name)


class Requirement(NamedTuple):
    fact: Basic
    message: str


def own_axes(shape: Shape) -> tuple[Expr, ...]:
    """A row or column is held as a 1-D array, and a 1×1 matrix as a scalar."""
    return tuple(length for length in shape if length != 1)


def size_solved(size: Expr | None, unknown: set[Basic]) -> tuple[Symbol, Expr] | None:
    """The unknown n and the constant c, if the size is n + c."""
    if size is None:
        return None
    constant, rest = size.as_coeff_Add()
    return (rest, constant) if rest in unknown else None
