"""Random values for a name: of some style, and within the range that its facts allow."""

from __future__ import annotations

import math
import random
from dataclasses import dataclass
from typing import Any, NamedTuple

from flint import fmpq
from sympy import Symbol

from numeric.evidence.points.setting import Setting
from numeric.evidence.values.matrices import Matrix
from numeric.evidence.values.scalars import ONE, ZERO, Number, rational

_TAME = [fmpq(n, d) for d in (3, 4, 5, 7) for n in range(2, 3 * d + 3) if n % d]
_POWERS = {"huge": (3, 4, 4, 6), "tiny": (-2, -3, -4, -6), "wide": (-2, -1, -1, 0, 1, 1, 2)}


Shape = tuple[int, int] | None


class Cell(NamedTuple):
    """A variable or a family's member. With a `part`, it is a detail of a made-up law or function."""

    name: Any
    indices: tuple[int, ...] = ()
    part: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Style:
    """The kind of values to draw."""

    sizes: tuple[int, ...]
    numbers: str = "tame"  # or "huge", "tiny", "wide", "mixed", "round" or "written"
    sign: int = 0  # 0 for either
    dominant: bool = False  # whether a square matrix has a heavy diagonal, and so a positive determinant
    level: bool = False  # whether the members of a family are all the same, and each square matrix a unit one
    many: tuple[Any, int] | None = None  # a made-up variable that has more values than usual, and how many
    written_out: tuple[Any, int] | None = None  # the size of a huge sample, and how many draws stand for it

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


class Drawing:
    def __init__(self, setting: Setting, style: Style, seed: int, rng: random.Random | None = None) -> None:
        self.setting, self.style, self.seed = setting, style, seed
        self.rng = rng or random.Random(seed)
        self._sizes_drawn = 0

    def is_whole(self, cell: Cell) -> bool:
        return self.setting.traits[cell.name].whole and cell.part[:1] in ((), ("value",))

    def matrix(self, cell: Cell, interval: Interval, shape: tuple[int, int]) -> Matrix:
        traits = self.setting.traits[cell.name]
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

    def detail(self, kind: str, *labels: Any) -> fmpq:
        if kind == "weight" and self.style.many and self.seed % 2 == 0:
            return ONE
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


def _tidy(end: Number, offset: fmpq) -> fmpq:
    """A short rational close to `end + offset`."""
    if type(end) is fmpq:
        return end + offset
    unit = fmpq(10) ** (math.floor(math.log10(abs(float(offset)) or 1)) - 2)
    return ((rational(end) + offset) / unit).round() * unit
