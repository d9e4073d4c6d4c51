"""A point: a pseudo-random value for each name and unknown function, made when it is first asked for."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from itertools import product
from typing import Any

import numpy as np

from lemmata.diagnosis.formal.choices import Choices, Kind
from lemmata.diagnosis.formal.survey import Survey, family, is_average, is_capital, is_density, plain
from lemmata.diagnosis.scope import free_letters
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax import tree as t
from lemmata.syntax.naming import spelling
from lemmata.syntax.tree import Node

Value = Any  # a float, or an array with two axes
Cell = tuple[str, tuple[Any, ...]]  # one number: a name, and the values of its indices
Rule = Callable[["Scope", Any], Value]

RULES: dict[type[Node], Rule] = {}
_LENGTHS = customs.SIZE | {"d", "D", "k", "p"}
_MOST_WORK = 12_000  # nodes evaluated for one comparison at one point


class NoValue(Exception):
    """The formula has no value at any point."""


class Irregular(NoValue):
    """Its dots follow no pattern."""


class Clash(NoValue):
    """Its shapes do not fit."""


def rule(*kinds: type[Node]) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(kinds, function))
        return function

    return register


@lru_cache(maxsize=1 << 16)
def uniform(*key: Hashable) -> float:
    """A number between 0 and 1 that depends on the key alone, in every process."""
    return int.from_bytes(blake2b(repr(key).encode(), digest_size=6).digest()) / 2**48


@lru_cache(maxsize=1 << 14)
def _wave(seed: int, key: Hashable) -> tuple[float, float]:
    return 7 * uniform(seed, key), uniform(key, seed)


_key = lru_cache(maxsize=4096)(repr)


def _initial(name: str) -> str:
    """What a variable, its entries, its matrix and its mean have in common."""
    return name[:1].lower()


@lru_cache(maxsize=1 << 16)
def _about(node: Node) -> tuple[frozenset[str] | None, Rule]:
    """The initials of the names that its value may depend on, or None for any, and the rule for its value."""
    is_variable = c.is_variable(node)
    parts = [_about(each)[0] for each in node.args]
    is_open = None in parts or is_density(node) or is_average(node) or t.is_a(node, t.Listing, "||")
    own = (
        {_initial(node.text)}
        if isinstance(node, t.Name | t.Word)
        else set(node.text.lower() * isinstance(node, t.Label))
    )
    letters = None if is_open else frozenset(own.union(*filter(None, parts)))
    return letters, Scope.variable if is_variable else RULES.get(type(node), Scope.opaque)


@dataclass
class Point:
    survey: Survey
    choices: Choices
    seed: int
    is_signed: bool = False  # otherwise the first points lie between 0 and 1, where most formulas have values
    work: int = 0
    is_random: Callable[[str], bool] | None = None
    whole: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.dimension = 2 + self.seed % 2
        self.binary = {name for kind, name in self.choices.made if kind is Kind.BINARY}
        sizes, indices = self.survey.sizes, self.survey.indices
        # Different letters get different values, at this point or at the next.
        self.whole = {name: 1 + (k + self.seed // 2) % self.dimension for k, name in enumerate(indices)}
        is_one = len(sizes) > 1 and self.choices.take(
            Kind.EQUAL_LIMITS if self.survey.changes_size else Kind.ONE_SIZE
        )
        for k, name in enumerate(sizes):
            self.whole[name] = self.dimension + (0 if is_one else k * (1 + self.seed % 2) % 3)

        for name in (
            each.text for each in self.survey.variables if self.survey.ranks and each.text in _LENGTHS
        ):
            if (
                name not in self.whole
                and (name, 0) not in self.survey.ranks
                and self.choices.take(Kind.DIMENSION, name)
            ):
                self.whole[name] = self.dimension

    def number(self, *key: Hashable) -> float:
        share = uniform(self.seed, *key)
        if self.is_signed:
            return 5 * share - 2.5
        return 0.1 + 0.8 * share if self.seed < 4 else 0.1 + 4 * share**2

    def smooth(self, key: Hashable, arguments: Iterable[Value]) -> float:
        """An unknown function's value. It is smooth, and has no symmetry."""
        self.choices.has_made_up = True
        phase, weight = _wave(self.seed, key)
        for argument in arguments:
            for entry in argument.ravel().tolist() if type(argument) is np.ndarray else (argument,):
                weight = 0.5 + (weight * 7.31 + 0.17) % 1
                phase += weight * math.asinh(entry) + 0.3 * math.sin(phase + weight)
        return 0.5 + 0.25 * math.sin(phase) + 0.1 * math.cos(2.3 * phase)


class Scope:
    """A point with some cells bound. Values are kept, so that an edited formula costs only what changed."""

    def __init__(self, point: Point, bound: Mapping[Cell, float], redrawn: tuple[Any, ...] = ()) -> None:
        self.point, self.survey, self.take = point, point.survey, point.choices.take
        self.bound = bound
        self.redrawn = redrawn  # pairs of a test of a name, and the number of the draw that such names take
        self.outer: Scope | None = None  # it has the value of whatever uses none of `own`
        self.own: frozenset[str] = frozenset()
        self.known: dict[Node, Value] = {}
        self.inner: dict[Hashable, Scope] = {}
        self.read: dict[Cell, None] | None = None  # the free cells that are read, if someone asks

    def value(self, node: Node) -> Value:
        found = self.known.get(node)
        if found is not None:
            return found
        letters, rule = _about(node)
        if self.outer and letters is not None and letters.isdisjoint(self.own):
            found = self.outer.value(node)
        else:
            self.point.work += 1
            if self.point.work > _MOST_WORK:
                raise NoValue("it takes too long to evaluate")
            try:
                found = rule(self, node)
            except NoValue as error:
                # What both sides have is taken as it stands, if that is all that can be done with it.
                if isinstance(error, Clash) or self.point.work > _MOST_WORK or node not in self.survey.shared:
                    raise
                found = self.opaque(node)
        self.known[node] = found
        return found

    def scalar(self, node: Node) -> float:
        if isinstance(found := self.value(node), np.ndarray):
            raise Clash("a number is needed")
        return found

    def whole(self, node: Node) -> int:
        if abs((found := self.scalar(node)) - round(found)) > 1e-9:
            raise NoValue("a whole number is needed")
        return round(found)

    def opaque(self, node: Node) -> float:
        """A part with no meaning here is taken as it stands: some function of the variables in it."""
        arguments = [self.value(each) for each in c.variables(node) if isinstance(t.stem(each), t.Name)]
        return self.point.smooth(_key(node), arguments)

    def within(self, cells: Mapping[Cell, float]) -> Scope:
        key = tuple(cells.items())
        if key not in self.inner:
            inner = self.inner[key] = Scope(self.point, {**self.bound, **cells}, self.redrawn)
            inner.read, inner.outer, inner.own = (
                self.read,
                self,
                frozenset(_initial(name) for name, _ in cells),
            )
        return self.inner[key]

    def redrawing(self, which: Callable[[str], bool], draw: int) -> Scope:
        self.point.choices.has_made_up = True
        key = which, draw
        if key not in self.inner:
            self.inner[key] = Scope(self.point, self.bound, (key, *self.redrawn))
        return self.inner[key]

    def cells_read(self, node: Node) -> list[Cell]:
        fresh = Scope(self.point, self.bound, self.redrawn)
        fresh.read = {}
        fresh.value(node)
        return list(fresh.read)

    def rank(self, variable: Node) -> int:
        rank = self.survey.ranks.get(family(variable), 0)
        return 0 if rank and self.take(Kind.NUMBERS) else rank

    def index(self, node: Node) -> Any:
        """A whole number, or the text of a label."""
        if type(node) is t.Name:
            found = self.bound.get((node.text, ()))
            return found if type(found) is int else self.point.whole.get(node.text, node.text)
        if not all(each in self.point.whole or self._is_counter(each) for each in free_letters(node)):
            return t.label(node)
        found = self.scalar(node)
        return round(found) if found == round(found) else t.label(node)

    def _is_counter(self, letter: str) -> bool:
        return isinstance(self.bound.get((letter.replace("'", "prime"), ())), int)

    def cells(self, variable: Node) -> list[Cell]:
        """Row by row. A vector's cells are those of its entries, and a matrix's those of its rows."""
        spelled = spelling(variable)
        name, indices = spelled.family, tuple(map(self.index, spelled.indices))
        if not self.survey.ranks:
            return [(name, indices)]
        if not (rank := self.rank(variable)):
            is_entry = len(indices) == 2 and (self.survey.ranks.get((name, 0)) or plain(name) != name)
            return [(plain(name).lower() if is_entry and is_capital(name) else name, indices)]
        places = list(product(range(1, self.point.dimension + 1), repeat=rank))
        name = plain(name).lower() if rank == 2 else plain(name)
        if rank == len(indices) == 1 and self._has_matrix(name) and self.take(Kind.COLUMNS):
            return [(name, (*each, *indices)) for each in places]
        return [(name, (*indices, *each)) for each in places]

    def _has_matrix(self, name: str) -> bool:
        return name in self.survey.matrices

    def _is_symmetric(self, name: str) -> bool:
        facts = self.survey.facts
        return name in facts.symmetric or name not in facts.general and self.take(Kind.SYMMETRIC)

    def variable(self, node: Node) -> Value:
        cells = self.cells(node)
        name, indices = cells[0]
        if len(cells) == 1:
            if cells[0] in self.bound:
                return self.bound[cells[0]]
            if not indices and (whole := self.point.whole.get(name.replace("prime", "'"))):
                return whole
            if (name, len(indices)) in self.survey.indexed_sizes:
                return 2 + int(2 * uniform(self.point.seed, cells[0]))
            if node.text in self.survey.constants:
                return self.survey.constants[node.text]
        letter = plain(t.stem(node).text)
        if letter in ("0", "1") or letter == "I" and family(node)[1] < 2 and self.survey.ranks:
            if letter == "I":
                return 1.0 if self.take(Kind.NUMBERS) else np.eye(self.point.dimension)
            return self.shaped([float(letter)] * len(cells)) if letter == "1" else 0.0
        if "bar" in name and cells[0] not in self.bound and (mean := self._sample_mean(node)) is not None:
            return mean
        if (
            indices
            and len(cells) == 1
            and family(node) in self.survey.summed
            and self.take(Kind.WEIGHTS, letter)
        ):
            return self._share(node, cells[0])
        return self.shaped([self.cell(each) for each in cells])

    def shaped(self, entries: Sequence[float]) -> Value:
        return entries[0] if len(entries) == 1 else np.array(entries, float).reshape(self.point.dimension, -1)

    def cell(self, cell: Cell) -> float:
        if cell in self.bound:
            return self.bound[cell]
        name, indices = cell
        if (
            len(indices) > 1
            and name in self.survey.matrices
            and self._is_symmetric(self.survey.matrices[name])
        ):
            cell = name, (*indices[:-2], *sorted(indices[-2:], key=str))
        if self.read is not None:
            self.read[cell] = None
        return self.drawn(cell, next((draw for which, draw in self.redrawn if which(cell[0])), 0))

    def drawn(self, cell: Cell, draw: Hashable) -> float:
        name, indices = cell
        values = self.survey.facts.values.get(name)
        values = (0.0, 1.0) if name in self.point.binary else values
        if values:
            turn = draw if isinstance(draw, int) else 0
            return values[(int(uniform(cell) * 64) + self.point.seed + turn) % len(values)]
        # A heavy diagonal keeps a matrix far from singular, and its determinant positive.
        is_diagonal = len(indices) > 1 and indices[-1] == indices[-2] and self._has_matrix(name)
        return self.point.number(cell, draw) + 2 * is_diagonal

    def _size_of_sum(self, total: t.Big) -> int:
        return self.whole(total.above) if total.above else self.point.dimension

    def _sample_mean(self, node: Node) -> Value | None:
        name = t.stem(node).text.replace("bar", "")
        if (name, 1) not in self.survey.summed or not self.take(Kind.SAMPLE_MEAN):
            return None
        count = self._size_of_sum(self.survey.summed[name, 1][1])
        members = (t.Sub("", (t.Name(name), t.Number(str(k + 1)))) for k in range(count))
        return sum(map(self.value, members)) / count

    def _share(self, node: Node, cell: Cell) -> float:
        (at, total), (name, indices) = self.survey.summed[family(node)], cell
        others = ((name, (*indices[:at], k + 1, *indices[at + 1 :])) for k in range(self._size_of_sum(total)))
        return self.cell(cell) / sum(map(self.cell, others))

    def entries(self, variable: Node, value: Value) -> dict[Cell, float]:
        """The cells to bind so that a variable has a value."""
        cells = self.cells(variable)
        flat = list(value.flat) if isinstance(value, np.ndarray) else [value] * len(cells)
        if len(flat) != len(cells):
            raise Clash("a variable is given a value of another shape")
        return dict(zip(cells, flat, strict=True))
