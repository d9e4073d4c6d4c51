"""Variables: scalars, matrices, indexed families and arbitrary functions.

Every scalar is a real symbol and nothing more, so a name always means one symbol. That it is positive
or whole is a fact of the model. Names follow SymPy's habit: `mu_0`, `xbar`, `sigmahat`, `Xbold`.
"""

from __future__ import annotations

from typing import Any

from sympy import Basic, Expr, MatrixSymbol, Symbol, Tuple
from sympy.core.symbol import Str

from derivations.terms.operator import Operator, Shape, argument

Variable = Symbol | MatrixSymbol


def symbol(name: str) -> Symbol:
    return Symbol(name, real=True)


def symbols(names: str) -> tuple[Symbol, ...]:
    return tuple(symbol(name) for name in names.split())


def vector(name: str, length: Expr | int) -> MatrixSymbol:
    return MatrixSymbol(name, length, 1)


class Family(Basic):
    """An indexed variable. `x[i]` counts from 1, as books do; a shape makes each member a matrix."""

    def __new__(cls, name: str | Str, shape: Any = ()) -> Any:
        return Basic.__new__(cls, Str(name) if isinstance(name, str) else name, Tuple(*shape))

    @property
    def name(self) -> str:
        return str(self.args[0].name)

    @property
    def member_shape(self) -> Shape | None:
        return tuple(self.args[1]) or None

    @property
    def free_symbols(self) -> set[Basic]:
        return {self}

    def __getitem__(self, index: Any) -> Entry:
        return Entry(self, *index) if isinstance(index, tuple) else Entry(self, index)

    def _eval_conjugate(self) -> Family:  # SymPy's Abs asks this of every free symbol
        return self

    _iterable = False  # or SymPy would loop over `__getitem__` for ever
    __iter__ = None

    def _sympystr(self, printer: Any) -> str:
        return self.name


class Entry(Operator):
    """One member of a family: `Entry(x, i)` is x_i."""

    family = argument(0)

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        return args[0].member_shape

    @property
    def indices(self) -> tuple[Expr, ...]:
        return self.args[1:]

    def _sympystr(self, printer: Any) -> str:
        return f"{self.family.name}[{', '.join(map(printer._print, self.indices))}]"


class Call(Operator):
    """A scalar function that the model defines or leaves arbitrary: `Call("f", x)` is f(x)."""

    def __new__(cls, name: str | Str, *arguments: Any) -> Any:
        return super().__new__(cls, Str(name) if isinstance(name, str) else name, *arguments)

    @property
    def name(self) -> str:
        return str(self.args[0].name)

    @property
    def arguments(self) -> tuple[Expr, ...]:
        return self.args[1:]

    def _sympystr(self, printer: Any) -> str:
        return f"{self.name}({', '.join(map(printer._print, self.arguments))})"


def fresh(like: Basic, *avoid: Basic, spare: str = "") -> Any:
    """A variable of the same kind as `like` whose name occurs nowhere in `avoid`."""
    taken = {each.name for term in avoid for each in term.atoms(Symbol, Str)}
    first = like.name
    names = [first, *spare.split(), *(f"{first}_{n}" for n in range(1, len(taken) + 2))]
    name = next(name for name in names if name not in taken)
    if isinstance(like, Family):
        return Family(name, like.args[1])
    return MatrixSymbol(name, *like.shape) if isinstance(like, MatrixSymbol) else symbol(name)


def fresh_index(*avoid: Basic) -> Symbol:
    return fresh(symbol("i"), *avoid, spare="j k l m r s")


def value_of(variable: Basic) -> Any:
    """A variable to bind in place of a random one, which is never bound itself. It prints the same."""
    name = f"{variable.name}@"
    return MatrixSymbol(name, *variable.shape) if isinstance(variable, MatrixSymbol) else symbol(name)
