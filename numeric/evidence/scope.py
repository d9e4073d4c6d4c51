"""Where a term is evaluated: a point, the bound variables, and the random variables in play."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import ctx
from sympy import Basic, Mul, S

from derivations.terms import Entry
from numeric.evidence import graph as g
from numeric.evidence.graph import Value
from numeric.evidence.matrices import MAX_ROWS, Matrix, as_matrix, as_scalar
from numeric.evidence.work import Unevaluable, work

if TYPE_CHECKING:
    from numeric.evidence.points import Point
    from numeric.evidence.space import Space

Meaning = Callable[[Any, "Scope"], Any]
Shape = tuple[int, int] | None
MAX_LENGTH = 40_000
_MEANINGS: dict[type, Meaning] = {}


class _Resolved(dict[type, Meaning]):
    def __missing__(self, kind: type) -> Meaning:
        self[kind] = next((_MEANINGS[base] for base in kind.__mro__ if base in _MEANINGS), _unknown)
        return self[kind]


_RESOLVED = _Resolved()


class Cell(NamedTuple):
    """A variable or a family's member. With a `part`, it is a detail of a made-up law or function."""

    name: Any
    indices: tuple[int, ...] = ()
    part: tuple[Any, ...] = ()


def meaning(*kinds: type, remember: bool = False) -> Callable[[Meaning], Meaning]:
    """Register how terms of some kinds are evaluated. Costly ones are remembered within a point."""

    def register(function: Meaning) -> Meaning:
        def remembered(term: Basic, scope: Scope) -> Any:
            return scope.recall(term, function)

        _MEANINGS.update(dict.fromkeys(kinds, remembered if remember else function))
        return function

    return register


def _unknown(term: Basic, scope: Scope) -> Any:
    raise Unevaluable(f"the judge cannot evaluate {type(term).__name__}")


class Scope:
    __slots__ = ("point", "setting", "names", "space", "memory")

    def __init__(self, point: Point) -> None:
        self.point, self.setting = point, point.setting
        self.names: Mapping[Any, Any] = {}
        self.space: Space | None = None  # if None, a random variable stands for its observed value
        self.memory: dict[Any, Any] = {}

    def changed(self, names: Mapping[Any, Any], space: Space | None) -> Scope:
        work.spend(0)
        inner = Scope(self.point)
        inner.names, inner.space, inner.memory = names, space, self.memory
        return inner

    def bind(self, names: Mapping[Any, Any]) -> Scope:
        return self.changed({**self.names, **names}, self.space)

    def value(self, term: Basic) -> Any:
        work.spent += 2  # the limit is looked at by whatever is built or bound next
        return _RESOLVED[type(term)](term, self)

    def recall(self, term: Basic, function: Meaning) -> Any:
        """`function(term, self)`, computed once for each value of the bound variables that matter."""
        bound = self.names.keys() & self.setting.mentions(term) if self.names else ()
        key = (term, self.space, ctx.prec, frozenset((name, g.identity(self.names[name])) for name in bound))
        if (value := self.memory.get(key)) is None:
            value = self.memory[key] = function(term, self)
        return value

    def scalar(self, term: Basic) -> Value:
        value = self.value(term)
        return as_scalar(value) if type(value) is Matrix else value

    def matrix(self, term: Basic) -> Matrix:
        return as_matrix(self.value(term))

    def integer(self, term: Basic) -> int:
        return g.integer(self.scalar(term))

    def length(self, term: Basic, most: int = MAX_ROWS) -> int:
        """A number of rows or columns."""
        size = self.integer(term)
        if not 0 < size <= most:
            raise Unevaluable("a matrix is empty or too large")
        return size

    def shape(self, term: Basic) -> Shape:
        return self.size(term) if term.is_Matrix else None

    def size(self, term: Basic) -> tuple[int, int]:
        rows, columns = term.shape
        return (
            (self.length(rows, 10 * MAX_ROWS), 1)
            if columns is S.One
            else (self.length(rows), self.length(columns))
        )

    def cell(self, variable: Basic) -> Cell:
        if isinstance(variable, Entry):
            return Cell(variable.family, tuple(map(self.integer, variable.indices)))
        return Cell(variable)

    def bound(self, term: Basic) -> Any:
        """Like `value`, but it may be infinite, and is then a float."""
        if term is S.Infinity or term is S.NegativeInfinity:
            return math.inf if term is S.Infinity else -math.inf
        if type(term) is Mul and all(arg.is_Number for arg in term.args) and S.Infinity in term.args:
            return self.bound(Mul(*term.args))
        return self.value(term)

    def truth(self, term: Basic) -> Value:
        """An event that is a bare name is a variable with the values 0 and 1."""
        value = self.scalar(term)
        if type(value) is bool or g.failed(value) or g.is_op(value, *g.TRUTHS):
            return value
        return g.negation(g.apply("zero", value))

    def run(self, lower: Basic, upper: Basic) -> range:
        """The integers between two bounds."""
        ends = self.bound(lower), self.bound(upper)
        if float in map(type, ends):
            raise Unevaluable("a list has no end")
        first, last = -g.integer(g.apply("floor", g.neg(ends[0]))), g.integer(g.apply("floor", ends[1]))
        if last - first > MAX_LENGTH:
            raise Unevaluable("a sum, product or list has too many terms")
        return range(first, last + 1)
