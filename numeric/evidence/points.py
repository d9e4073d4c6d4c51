"""A point: a value for each free variable, drawn when it is first asked for."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from flint import arb, fmpq
from sympy import Symbol

from derivations.terms import Entry
from numeric.evidence import graph as g
from numeric.evidence.graph import Node, Value
from numeric.evidence.matrices import Matrix, entries_of, shaped_like
from numeric.evidence.scalars import ONE, ZERO, Number, rational
from numeric.evidence.scope import Cell, Scope, Shape
from numeric.evidence.setting import Bound, Setting
from numeric.evidence.work import NoValue, Undefined

_TAME = [fmpq(n, d) for d in (3, 4, 5, 7) for n in range(2, 3 * d + 3) if n % d]
_POWERS = {"huge": (3, 4, 4, 6), "tiny": (-2, -3, -4, -6), "wide": (-2, -1, -1, 0, 1, 1, 2)}


@dataclass(frozen=True)
class Style:
    """The kind of values to draw."""

    sizes: tuple[int, ...]
    numbers: str = "tame"  # or "huge", "tiny", "wide", "mixed", "round" or "written"
    sign: int = 0  # 0 for either
    dominant: bool = False  # whether a square matrix has a heavy diagonal, and so a positive determinant
    level: bool = False  # whether the members of a family are all the same

    @property
    def is_ordinary(self) -> bool:
        return self.numbers in ("tame", "round")

    @property
    def is_extreme(self) -> bool:
        return not self.is_ordinary and self.numbers != "written"

    @property
    def is_plain(self) -> bool:
        """Whether a claim that cannot be evaluated here is unlikely to be anywhere."""
        return self.numbers == "tame" and max(self.sizes) <= 4


class Interval(NamedTuple):
    lower: Number | None = None
    upper: Number | None = None
    open_below: bool = True
    open_above: bool = True

    @property
    def ends(self) -> tuple[Number, Number]:
        return -math.inf if self.lower is None else self.lower, math.inf if self.upper is None else self.upper

    def holds(self, x: Number) -> bool:
        above = self.lower is None or x > self.lower or (not self.open_below and x == self.lower)
        return above and (self.upper is None or x < self.upper or (not self.open_above and x == self.upper))


class Point:
    def __init__(self, setting: Setting, style: Style, seed: int, rng: random.Random | None = None) -> None:
        self.setting, self.style, self.seed = setting, style, seed
        self.rng = rng or random.Random(seed)
        self.cells: dict[Cell, Value] = {}  # or a matrix of values
        self.members: dict[Any, dict[tuple[int, ...], None]] = {}  # the indices at which each family is used
        self.read: dict[Cell, None] = {}
        self.parents: dict[Cell, list[Cell]] = {}  # the graph of the made-up joint law
        self.parity: tuple[Cell, ...] = ()  # two fair bits and their noisy sum, if the law has them
        self.state_counts: dict[Cell, int] = {}
        self.fixed = False  # whether every value was supplied, so that none may be drawn
        self._sizes_drawn = 0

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

    def is_whole(self, cell: Cell) -> bool:
        return self.setting.traits[cell.name].whole and cell.part[:1] in ((), ("value",))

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
            return self._detail(*cell.part)
        if self.style.level and (first := cell._replace(indices=(1,) * len(cell.indices))) != cell:
            return self.value(first, shape)
        interval, traits = self.interval(cell), self.setting.traits[cell.name]
        if shape is None:
            return self.scalar(cell, interval)
        matrix = Matrix.of(*shape, lambda i, j: self.scalar(cell, interval))
        if self.style.numbers == "round" and not traits.definite and interval.holds(ZERO):
            chance = self.rng.random()
            if chance < 0.2:
                return matrix.map(lambda _: ZERO)
            if chance < 0.45 and min(shape) > 1 and interval == Interval():  # of rank one
                row = matrix.row(0) if traits.symmetric else matrix.entries[:: shape[1]]
                return Matrix.of(*shape, lambda i, j: row[i] * matrix[0, j])
        if self.style.dominant and shape[0] == shape[1] and interval.upper is None:
            matrix.entries[:: shape[0] + 1] = [x + 4 * shape[0] for x in matrix.entries[:: shape[0] + 1]]
        if traits.symmetric and shape[0] == shape[1]:
            if traits.definite or traits.semidefinite or (traits.in_definite and self.seed % 5 != 4):
                return self._covariance(
                    shape[0], singular=traits.semidefinite > traits.definite and self.seed % 3 == 2
                )
            return matrix.mirrored()
        return matrix

    def _detail(self, kind: str, *labels: Any) -> fmpq:
        if kind == "weight":
            *parents, state = labels
            weight = self.rng.choice((1, 2, 3, 4, 5, 7, 9) if self.seed % 2 else (1, 2, 3, 7, 20, 60))
            copies = self.seed % 2 and parents and state == parents[self.seed // 2 % len(parents)]
            return fmpq(weight * (60 if copies else 1))  # dependence must sometimes be strong
        return self.rng.choice((-1, 1)) * fmpq(self.rng.randint(2, 9), 5)

    def _covariance(self, n: int, singular: bool) -> Matrix:
        minor = fmpq(1, 30) if self.seed > 4 and self.style.numbers != "tame" else ONE  # nearly of rank one

        def entry(i: int, j: int) -> fmpq:
            if j > i or singular and j == n - 1:
                return ZERO
            thirds = self.rng.randint(2, 6) if i == j else self.rng.choice((-5, -3, -2, -1, 1, 2, 3, 5))
            return fmpq(thirds, 3) * (minor if j else ONE)

        factor, scale = Matrix.of(n, n, entry), self._magnitude(self.style.numbers)
        return (factor @ factor.transposed()).map(lambda x: scale * x)

    def scalar(self, cell: Cell, interval: Interval, numbers: str | None = None) -> Number:
        if self.is_whole(cell):
            return fmpq(self._whole(cell, interval))
        numbers = numbers or self.style.numbers
        if self.setting.arbitrary and self.seed % 2 == 0 and (cell.part or self.rng.random() < 0.7):
            numbers = "round"  # so that a free symbol can be a value of a made-up law
        lower, upper = interval[:2]
        from_an_end = numbers == "wide" and interval != Interval() and self.rng.random() < 0.5
        for _ in range(0 if from_an_end else 4):
            x = self._sign() * self._magnitude(numbers)
            if numbers == "round" and self.rng.random() < 0.25:
                x = self.rng.choice([ZERO, *(end for end in (lower, upper) if type(end) is fmpq)])
            if interval.holds(x) and (numbers in ("round", "written") or lower is None or upper is None):
                return x
        gap = self._magnitude(numbers)
        if lower is None or upper is None:
            return _tidy(lower, gap) if lower is not None else gap if upper is None else _tidy(upper, -gap)
        share = fmpq(self.rng.randint(1, 19), 20) if 0.1 < float(gap) < 10 else gap / (1 + gap)
        share = 1 - share if numbers in ("mixed", "wide") and self.rng.random() < 0.5 else share
        return _tidy(lower, rational(upper - lower) * share)

    def _sign(self) -> int:
        return self.style.sign or self.rng.choice((-1, 1))

    def _magnitude(self, numbers: str) -> fmpq:
        rng = self.rng
        if numbers == "mixed":
            numbers = rng.choice(("tame", "tame", "huge", "tiny", "wide", "wide"))
        if numbers == "round":
            return rng.choice((ONE, ONE, fmpq(2), fmpq(3), fmpq(1, 2)))
        if numbers == "written" and self.setting.literals and rng.random() < 0.7:
            literal = rng.choice(self.setting.literals)
            near = rng.choice((ZERO, fmpq(1, 1000), fmpq(-1, 1000), fmpq(1, 10), fmpq(-1, 10), ONE))
            return fmpq(literal.p, literal.q) * (1 + near)
        tame = rng.choice(_TAME)
        return tame * fmpq(10) ** rng.choice(_POWERS[numbers]) if numbers in _POWERS else tame

    def _whole(self, cell: Cell, interval: Interval) -> int:
        lower, upper, open_below, open_above = interval
        low = None if lower is None else int(math.floor(float(lower))) + 1
        high = None if upper is None else int(math.ceil(float(upper))) - 1
        if low is not None and not open_below and lower == low - 1:
            low -= 1
        if high is not None and not open_above and upper == high + 1:
            high += 1
        is_size, sizes = self.setting.traits[cell.name].size, self.style.sizes
        if is_size and low is None:
            low = 1
        if high is not None and not is_size and low is not None:
            return self.rng.randint(low, max(low, high))
        if isinstance(cell.name, Symbol) and cell.name not in self.setting.random:
            wanted = sizes[self._sizes_drawn % len(sizes)]
            self._sizes_drawn += 1
            if not is_size and self.style.numbers == "round":
                wanted = self.rng.randint(0, 2)
        else:
            wanted = self.rng.randint(0, min(max(sizes), 12) + 2)
        if low is None:
            wanted *= self._sign()
        elif wanted < low:
            wanted = low + self.rng.randint(0, max(min(wanted, 3) - 1, 0))
        return wanted if high is None or wanted <= high else high - self.rng.randint(0, high > (low or 0))

    def state(self, cell: Cell, count: int) -> int:
        """Which of its values a made-up variable is observed to take."""
        key = cell._replace(part=("state",))
        self.state_counts[key], self.read[key] = count, None
        if key not in self.cells or self.cells[key] >= count:
            self.cells[key] = fmpq(self.rng.randrange(count))
        return g.integer(self.cells[key])


def _tidy(end: Number, offset: fmpq) -> fmpq:
    """A short rational close to `end + offset`."""
    if type(end) is fmpq:
        return end + offset
    unit = fmpq(10) ** (math.floor(math.log10(abs(float(offset)) or 1)) - 2)
    return ((rational(end) + offset) / unit).round() * unit
