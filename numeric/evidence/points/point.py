"""A point, and the scope in which a term is evaluated at it. Each needs the other: a range may be a term."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

from flint import arb, ctx, fmpq
from sympy import Basic, Mul, S, Symbol

from derivations.terms import Entry
from numeric.evidence.points.drawing import Cell, Drawing, Interval, Shape, Style
from numeric.evidence.points.setting import Bound, Setting
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value
from numeric.evidence.values.matrices import MAX_ROWS, Matrix, as_matrix, as_scalar, entries_of, shaped_like
from numeric.evidence.values.scalars import ONE, ZERO, Number
from numeric.evidence.values.work import MAX_LENGTH, NoValue, Undefined, Unevaluable, work

Meaning = Callable[[Any, "Scope"], Any]
_MEANINGS: dict[type, Meaning] = {}


class _Resolved(dict[type, Meaning]):
    def __missing__(self, kind: type) -> Meaning:
        self[kind] = next((_MEANINGS[base] for base in kind.__mro__ if base in _MEANINGS), _unknown)
        return self[kind]


_RESOLVED = _Resolved()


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


class Point(Drawing):
    """A value for each free variable, drawn when it is first asked for."""

    def __init__(self, setting: Setting, style: Style, seed: int, rng: random.Random | None = None) -> None:
        super().__init__(setting, style, seed, rng)
        self.cells: dict[Cell, Value] = {}  # or a matrix of values
        self.members: dict[Any, dict[tuple[int, ...], None]] = {}  # the indices at which each family is used
        self.read: dict[Cell, None] = {}
        self.parents: dict[Cell, list[Cell]] = {}  # the graph of the made-up joint law
        self.parity: tuple[Cell, ...] = ()  # two fair bits and their noisy sum, if the law has them
        self.state_counts: dict[Cell, int] = {}
        self.fixed = False  # whether every value was supplied, so that none may be drawn

    def copy(self, changes: dict[Cell, Value | Matrix] | None = None) -> Point:
        twin = Point(self.setting, self.style, self.seed, self.rng)
        twin.cells, twin.parents = self.cells | (changes or {}), dict(self.parents)
        twin.members = {family: dict(indices) for family, indices in self.members.items()}
        twin.parity = self.parity
        return twin

    def value(self, cell: Cell, shape: Shape = None) -> Value | Matrix:
        self.read[cell] = None
        value = self.cells.get(cell)
        if value is None or (value.shape if type(value) is Matrix else None) != shape:
            if self.fixed:
                raise Undefined(f"no value of the right shape is given for {cell.name.name}")
            value = self.cells[cell] = self.draw(cell, shape)
        return value

    def traced(self, cells: Iterable[Cell]) -> tuple[dict[Cell, Value], dict[Node, tuple[Cell, arb]]]:
        """Variables in place of the real numbers in `cells`, and the cell and number that each is for."""
        traced: dict[Cell, Value] = {}
        origin: dict[Node, tuple[Cell, arb]] = {}
        for cell in dict.fromkeys(cells):
            if cell in self.cells and cell.part != ("state",) and not self.is_whole(cell):
                value = self.cells[cell]
                unknown = shaped_like(value, [g.variable() for _ in entries_of(value)])
                if type(unknown) is Matrix and self.setting.traits[cell.name].symmetric:
                    unknown = unknown.mirrored()
                traced[cell] = unknown
                pairs = zip(entries_of(unknown), entries_of(value), strict=True)
                origin |= {x: (cell, arb(number).mid()) for x, number in pairs}
        return traced, origin

    @property
    def copies(self) -> int:
        """How many independent copies of its made-up law each arbitrary variable is a list of."""
        return 10_000 if self.style.numbers == "huge" and self.setting.has_only_entropies else 1

    @property
    def member_count(self) -> int:
        """How many members are in use that a fact stated for every index may be about."""
        return sum(len(self.members.get(family, ())) for family in self.setting.constrained)

    def interval(self, cell: Cell) -> Interval:
        if cell.part[:1] == ("weight",):
            return Interval(ZERO, open_below=False)
        interval = Interval()
        for bound in self.setting.traits[cell.name].bounds if cell.part[:1] in ((), ("value",)) else ():
            limit = self._limit(bound, cell)
            if limit is None:
                continue
            if bound.above and (interval.lower is None or limit > interval.lower):
                interval = interval._replace(lower=limit, open_below=bound.strict)
            elif not bound.above and (interval.upper is None or limit < interval.upper):
                interval = interval._replace(upper=limit, open_above=bound.strict)
            elif bound.strict and limit == (interval.lower if bound.above else interval.upper):
                interval = interval._replace(**{"open_below" if bound.above else "open_above": True})
        return interval

    def _limit(self, bound: Bound, cell: Cell) -> Number | None:
        scope = Scope(self)
        if isinstance(bound.subject, Entry):
            for pattern, index in zip(bound.subject.indices, cell.indices, strict=False):
                if pattern in bound.indices:
                    scope = scope.bind({pattern: fmpq(index)})
                elif pattern != index:
                    return None
        elif not isinstance(bound.subject, Symbol) and not bound.indices:
            return None  # it bounds a single element of a matrix
        if any(index in bound.limit.free_symbols and index not in scope.names for index in bound.indices):
            return None
        try:
            limit = scope.bound(bound.limit)
        except NoValue:
            return None
        return limit if type(limit) in (fmpq, arb) else None

    def draw(self, cell: Cell, shape: Shape = None) -> Value | Matrix:
        if cell.part and cell.part[0] != "value":
            return self.detail(*cell.part)
        if self.style.level and (first := cell._replace(indices=(1,) * len(cell.indices))) != cell:
            return self.value(first, shape)
        interval = self.interval(cell)
        if self.style.level and shape:
            unit = ONE if interval.holds(ONE) else self.scalar(cell, interval)
            return Matrix.of(*shape, lambda i, j: unit if i == j or shape[0] != shape[1] else ZERO)
        return self.scalar(cell, interval) if shape is None else self.matrix(cell, interval, shape)

    def state(self, cell: Cell, count: int) -> int:
        """Which of its values a made-up variable is observed to take."""
        key = cell._replace(part=("state",))
        self.state_counts[key], self.read[key] = count, None
        if key not in self.cells or self.cells[key] >= count:
            self.cells[key] = fmpq(self.rng.randrange(count))
        return g.integer(self.cells[key])


class RandomVariables(Protocol):
    """Those under one expectation, probability or density."""

    def value(self, cell: Cell, shape: Shape) -> Value | Matrix: ...

    def by_cases(self, index: Value, member: Callable[[int], Value | Matrix]) -> Value | Matrix: ...


class Scope:
    """A point, the bound variables, and the random variables in play."""

    __slots__ = ("point", "setting", "names", "space", "memory")

    def __init__(self, point: Point) -> None:
        self.point, self.setting = point, point.setting
        self.names: Mapping[Any, Any] = {}
        self.space: RandomVariables | None = None  # if None, a random variable stands for its observed value
        self.memory: dict[Any, Any] = {}

    def changed(self, names: Mapping[Any, Any], space: RandomVariables | None) -> Scope:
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
