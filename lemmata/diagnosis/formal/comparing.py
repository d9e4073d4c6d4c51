"""Whether two sides agree: exactly, up to a factor, up to a constant, or in where they are largest."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from lemmata.diagnosis.formal import calls  # noqa: F401  (it registers its rules)
from lemmata.diagnosis.formal.arithmetic import is_array
from lemmata.diagnosis.formal.choices import Choice, Choices, Kind
from lemmata.diagnosis.formal.explicit import Explicit, total
from lemmata.diagnosis.formal.point import Cell, Clash, Irregular, NoValue, Point, Scope, Value
from lemmata.diagnosis.formal.survey import Facts, Survey, family, plain, variables
from lemmata.diagnosis.scope import bound_variables, free_letters
from lemmata.syntax import clauses as c
from lemmata.syntax import tree as t
from lemmata.syntax import trees
from lemmata.syntax.tree import Node, is_a
from lemmata.syntax.trees import Pair

_SEEDS = range(8)
_ENOUGH = 4  # points with values, to say that two sides agree
_UNDEFINED = (ArithmeticError, ValueError, TypeError, np.linalg.LinAlgError)
_HOLDS = {"<": -1, "<=": -1, ">": 1, ">=": 1}


class Result(Enum):
    HOLDS = auto()
    FAILS = auto()  # at every point
    MIXED = auto()
    EMPTY = auto()  # both sides are zero everywhere
    CLASH = auto()  # shapes do not fit
    UNDEFINED = auto()  # at every point, a side is outside its domain
    NO_VALUE = auto()


@dataclass
class Witness:
    """A point at which two sides differ."""

    values: dict[Node, Value] = field(default_factory=dict)
    left: Value = None
    right: Value = None


def is_constant(term: Node) -> bool:
    """Whether it is the word for an unstated constant."""
    term = term.operand if isinstance(term, t.Unary) else term
    return isinstance(term, t.Word) and term.text.lower().startswith("const")


class Bench:
    """A pair under one set of choices. Edited pairs are compared at its points, and share its values.

    The points are made to satisfy the equation in `premises`, if there is one.
    """

    def __init__(
        self,
        pair: Pair,
        sign: str = "=",
        facts: Facts | None = None,
        choices: frozenset[Choice] = frozenset(),
        premises: Sequence[Pair] = (),
    ) -> None:
        self.pair, self.sign, self.facts = pair, sign, facts or Facts()
        self.choices = Choices(choices)
        said = [*pair, *(side for each in premises for side in each)]
        self.explicit = Explicit(said, self.choices, self.facts.functions)
        self.survey = Survey([self.explicit(each) for each in said], self.facts)
        self.premises = [(self.explicit(a), self.explicit(b)) for a, b in premises]
        primes = sum(is_a(x.head, t.Postfix, "'") for x in self.survey.parts if isinstance(x, t.Apply))
        self.tolerance = 2e-5 if self.survey.has_slope or primes else 1e-6 if premises else 1e-10
        self.scopes: dict[tuple[int, bool], Scope | None] = {}
        self.effort = 0  # nodes evaluated: counted and not timed, so that no verdict depends on the machine
        self.reason = ""  # why there was no value

    def glance(self, pair: Pair | None = None) -> Result:
        """At the first point where both sides have values."""
        return self.compare(pair, enough=1)

    def compare(self, pair: Pair | None = None, enough: int = _ENOUGH, is_signed: bool = False) -> Result:
        seen: list[Result] = []
        for seed in _SEEDS:
            try:
                if (result := self._at(pair or self.pair, seed, is_signed)) is not None:
                    seen.append(result)
            except NoValue as error:
                self.reason = str(error)
                if isinstance(error, Irregular):
                    return Result.UNDEFINED
                if not seen and (seed or not self.premises) or isinstance(error, Clash):
                    return Result.CLASH if isinstance(error, Clash) else Result.NO_VALUE
                enough = 2  # a point of more dimensions may be too much work
            if len(seen) - seen.count(Result.EMPTY) >= enough:
                break
        if len(seen) < min(enough, 2):
            self.reason = "a side has no value at the points tried"
            return Result.NO_VALUE if seen or self.premises else Result.UNDEFINED
        kinds = set(seen) - {Result.EMPTY} or {Result.EMPTY}
        return kinds.pop() if len(kinds) == 1 else Result.MIXED

    def values(self, side: Node) -> list[Value]:
        """A side's value at each point, or None."""
        found = []
        for seed in _SEEDS[:_ENOUGH]:
            try:
                scope = self._scope(seed, False)
                found.append(scope and scope.value(self.explicit(side)))
            except (NoValue, *_UNDEFINED):
                found.append(None)
        return found

    def value_at(self, side: Node, values: Mapping[Node, float]) -> float | None:
        """A side's value where its letters have these values."""
        scope = self._scope(0, False)
        assert scope
        try:
            scope.point.work = 0
            found = scope.within({scope.cells(name)[0]: x for name, x in values.items()}).scalar(
                self.explicit(side)
            )
        except (NoValue, *_UNDEFINED):
            return None
        return found if isinstance(found, float | int) else None

    def witness(self) -> Witness:
        for seed in _SEEDS:
            if self._at(self.pair, seed, False) is Result.FAILS and (scope := self._scope(seed, False)):
                left, right = (self.explicit(each) for each in self.pair)
                free = free_letters(left) | free_letters(right)
                names = (
                    x for x in self.survey.variables if free_letters(x) <= free and x.text not in ("e", "pi")
                )
                try:
                    return Witness({x: scope.value(x) for x in names}, scope.value(left), scope.value(right))
                except (NoValue, *_UNDEFINED):
                    break
        return Witness()

    def _scope(self, seed: int, is_signed: bool) -> Scope | None:
        if (seed, is_signed) not in self.scopes:
            self.scopes[seed, is_signed] = None
            scope = Scope(Point(self.survey, self.choices, seed, is_signed), {})
            try:
                self.scopes[seed, is_signed] = (
                    _satisfying(scope, self.premises[0]) if self.premises else scope
                )
            finally:
                self.effort, scope.point.work = self.effort + scope.point.work, 0
        return self.scopes[seed, is_signed]

    def _at(self, pair: Pair, seed: int, is_signed: bool) -> Result | None:
        scope = None
        try:
            with np.errstate(all="raise"):
                scope = self._scope(seed, is_signed)
                return self._related(scope, self.explicit(pair[0]), self.explicit(pair[1])) if scope else None
        except _UNDEFINED:
            return None
        except RecursionError:
            raise NoValue("it is nested too deeply") from None
        finally:
            if scope:
                self.effort, scope.point.work = self.effort + scope.point.work, 0

    def _related(self, scope: Scope, left: Node, right: Node) -> Result:
        kinds = [each.text if isinstance(each, t.Big) and each.below else "" for each in (left, right)]
        if (
            set(kinds) <= {"argmax", "argmin"}
            or set(kinds) <= {"max", "min"}
            and self.choices.take(Kind.SAME_OPTIMUM)
        ):
            return self._same_optimum(scope, left, right)
        terms = [each.terms if isinstance(each, t.Sum) else (each,) for each in (left, right)]
        if self.sign == "const" or any(map(is_constant, terms[0] + terms[1])):
            left, right = (total([x for x in each if not is_constant(x)] or [t.ZERO]) for each in terms)
            (a, b), (x, y) = self._varied(scope, left, right, self._varying(left, right), 2)
            return self._same(a - b, x - y)
        if self.sign == "propto":
            (a, b), (x, y) = self._varied(scope, left, right, self._varying(left, right), 2)
            return Result.EMPTY if a == b and x == y else self._same(a / b, x / y)
        if self.sign in _HOLDS:
            gap = _HOLDS[self.sign] * (scope.scalar(left) - scope.scalar(right))
            return Result.HOLDS if gap > -self.tolerance else Result.FAILS
        return self._same(scope.value(left), scope.value(right))

    def _varying(self, left: Node, right: Node) -> frozenset[str]:
        """A letter that one side has dropped is part of the constant."""
        names = [{family(each)[0] for each in variables(side)} for side in (left, right)]
        return self.facts.varying & (names[0] | names[1]) or frozenset(names[0] & names[1])

    def _varied(
        self, scope: Scope, left: Node, right: Node, names: frozenset[str], count: int
    ) -> list[list[float]]:
        # A prior's m_0 is no entry of the number m.
        own = (x for x in self.survey.variables if isinstance(x, t.Sub) and x.base in self.survey.variables)
        scope = scope.within(
            {
                cell: scope.cell(cell)
                for x in own
                if not scope.rank(x.base) or scope.rank(x)
                for cell in scope.cells(x)
            }
        )
        which = _among(names)
        scopes = [scope.redrawing(which, 10 + k) for k in range(count)]
        return [[each.scalar(side) for each in scopes] for side in (left, right)]

    def _same_optimum(self, scope: Scope, left: Node, right: Node) -> Result:
        """Whether one objective is a rising function of the other: affine, a logarithm or a square."""
        names = frozenset(family(c.unsquared(x))[0] for side in (left, right) for x in bound_variables(side))
        first, second = self._varied(scope, left.args[2], right.args[2], names, 4)
        if len(set(first)) == 1 and len(set(second)) == 1:
            raise NoValue("its objectives do not vary")
        direction = 1 if left.text == right.text else -1
        changes: list[Callable[[float], float]] = [lambda x: x, math.log]
        # Made-up functions are positive, so a square would always seem to rise.
        bodies = (trees.bare(each.args[2]) for each in (left, right))
        is_size = any(isinstance(x, t.Root) or t.is_a(t.stem(x), t.Group, "||", "‖‖") for x in bodies)
        if is_size or self.choices.take(Kind.NOT_NEGATIVE):
            changes.append(lambda x: x * abs(x))
        for change in changes:
            for one, other in ((first, second), (second, first)):
                if change is not math.log or min(one) > 0:
                    a, b = np.diff([change(x) for x in one]), direction * np.diff(other)
                    if (
                        a.any()
                        and b.any()
                        and np.allclose(a / np.linalg.norm(a), b / np.linalg.norm(b), atol=1e-7)
                    ):
                        return Result.HOLDS
        return Result.FAILS

    def _same(self, left: Value, right: Value) -> Result:
        if np.shape(left) != np.shape(right):
            is_zero = not is_array(left) and left == 0 or not is_array(right) and right == 0
            if not is_zero and not (self.survey.has_slope and np.shape(left) == np.shape(right)[::-1]):
                raise Clash("the sides have different shapes")
            right = np.transpose(right)
        if isinstance(left, complex) or isinstance(right, complex):
            raise ValueError("a side is not real")
        size = max(_size(left), _size(right))
        if not math.isfinite(size):
            raise OverflowError
        is_exact = not _size(left) or not _size(right) or self.tolerance > 1e-10
        if size <= self.tolerance / 100 * is_exact:
            return Result.EMPTY
        gap = _size(left - right)
        if self.survey.has_slope and is_array(left) and np.shape(left) == np.shape(right)[::-1]:
            gap = min(gap, _size(left - right.T))
        return Result.HOLDS if gap <= self.tolerance * size + 1e-14 * (size > 1e-9) else Result.FAILS


def _size(value: Value) -> float:
    return float(np.abs(value).max()) if is_array(value) else abs(value)


def _among(names: frozenset[str]) -> Callable[[str], bool]:
    """Whether a cell belongs to one of these variables."""
    return frozenset(
        {*names, *map(plain, names), *(plain(x).lower() for x in names if x != plain(x))}
    ).__contains__


def _satisfying(scope: Scope, premise: Pair) -> Scope:
    """A point that differs from this one in one variable, and at which an equation holds."""
    read = list(dict.fromkeys(cell for side in premise for cell in scope.cells_read(side)))

    def gaps(at: Scope) -> np.ndarray:
        left, right = map(at.value, premise)
        if np.shape(left) != np.shape(right) and np.any(left) and np.any(right):
            raise Clash("the sides of an equation have different shapes")
        return np.ravel(left - right)

    start = gaps(scope)
    named = [
        x for x in scope.survey.variables if len(scope.cells(x)) == len(start) and scope.cells(x)[0] in read
    ]
    # A variable that stands once is the likeliest to enter linearly.
    named.sort(key=lambda x: (x not in premise, sum(x == part for side in premise for part in t.walk(side))))
    for cells in [scope.cells(each) for each in named[:2]] or [read[: len(start) ** 2]][: len(start) < 4]:
        with suppress(*_UNDEFINED):
            return _solved(scope, list(dict.fromkeys(cells)), gaps, start)
    raise NoValue("no values were found that meet an equation")


def _solved(scope: Scope, cells: list[Cell], gaps: Callable[[Scope], np.ndarray], now: np.ndarray) -> Scope:
    """By Broyden's method."""

    def at(values: np.ndarray) -> Scope:
        return scope.within(dict(zip(cells, values.real.tolist(), strict=True)))

    values = np.array([scope.cell(each) for each in cells])
    slopes = np.array([(gaps(at(values + 1e-4 * unit)) - now) / 1e-4 for unit in np.eye(len(cells))]).T
    for _ in range(14):
        step = -np.linalg.lstsq(slopes, now, rcond=1e-7)[0]
        values, before = values + step, now
        if np.abs(now := gaps(at(values))).max() < 1e-10:
            return at(values)
        slopes += np.outer(now - before - slopes @ step, step) / (step @ step)
    raise ArithmeticError("no solution was found")
