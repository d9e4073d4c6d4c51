"""`fast` for formulas with many results, which are mostly products of a few shared factors.

Each factor is screened once: it must be of moderate size, or exactly 0, and its error is made relative.
A product of such factors can neither overflow nor underflow, and is accurate if each of them is, so it
costs one multiplication and no check of its own. A point that fails a screen is left to `fast`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

from numeric.runtime import graph
from numeric.runtime.arithmetic.fast import TOLERANCE, Fast, together
from numeric.runtime.graph import FALSE, ONE, TRUE, ZERO, Node

_MODERATE, _WIDEST = 120, 1000  # binary exponents: of a screened factor, and of any product
_LAST_BIT = 107  # places below the first, in a product that is fused into a sum
_READ = ("argument", "load", "integer", "constant")
_FIRST_ORDER = 2.0**43  # the largest relative error, in roundings, whose square may be neglected
_MOST_PARTS, _CONSTANT_SHARE = 16, 0.02  # of an error that is checked part by part


@dataclass(frozen=True, eq=False)
class Screened(Fast):
    reach: float = math.inf  # unless it is 0, its size lies between 2**-reach and 2**reach
    is_sum: bool = False  # whether its reach goes down to its last bit
    multiple: tuple[float, Screened] | None = None  # the constant and the factor whose product it is

    @property
    def _error(self) -> Node:
        if self.multiple is None:
            return super()._error
        constant, factor = self.multiple  # whose own error other multiples share
        return (factor.relative + 2) * factor._size * abs(constant)

    @cached_property
    def _ranged(self) -> Screened:
        """The same number, with a reach."""
        if (constant := self.value.known) and 2.0**-_MODERATE < abs(constant) < 2.0**_MODERATE:
            return replace(self, reach=abs(math.log2(abs(constant))))
        return self if self.reach < math.inf else self._screened

    @cached_property
    def _screened(self) -> Screened:
        large_enough = (self._size >= 2.0**-_MODERATE) | (FALSE if self.fragile else self.value.equals(0))
        doubt = self.doubt | ~(large_enough & (self._size <= 2.0**_MODERATE))
        return Screened(
            self.value, self.relative, self.absolute, doubt, False, self.nonnegative, reach=_MODERATE
        )

    @cached_property
    def _factor(self) -> Screened:
        """The same number, with a reach and with all its error relative."""
        if (ranged := self._ranged).absolute is ZERO:
            return ranged
        magnified = ranged.absolute / (ranged._size + self.TINY)
        doubt = ranged.doubt | ~(magnified <= _FIRST_ORDER)
        return replace(ranged, relative=together(ranged.relative, magnified), absolute=ZERO, doubt=doubt)

    def _by_factors(self, other: Fast, plain: Callable[..., Fast], on_exponents: Callable[..., Fast]) -> Fast:
        """Exponentials are shared among the results, so merging them would only make more."""
        return plain(self, other)

    def _times(self, other: Any) -> Fast:
        for constant, rest in ((self, other), (other, self)):
            if constant._is_moderate and (constant.value is ONE or rest.absolute is not ZERO):
                return Fast._times(self, other)
        a, b = self._factor, other._factor
        if a.reach + b.reach > _WIDEST:
            a, b = (side._screened if side.reach > _WIDEST / 2 else side for side in (a, b))
        return Screened(
            a.value * b.value,
            together(a.relative, b.relative, 1),
            doubt=a.doubt | b.doubt,
            nonnegative=self is other or (a.nonnegative and b.nonnegative),
            reach=a.reach + b.reach,
            multiple=(a.value.known, b) if a.value.known and a.relative in (ZERO, ONE) else None,
        )

    def _reciprocal(self) -> Fast:
        return self._inverse

    @cached_property
    def _inverse(self) -> Fast:
        return super()._reciprocal()

    def _plus(self, other: Any, doubt: Node) -> Fast:
        # Arguments and constants are factors somewhere too, so their screens cost nothing more.
        a, b = (x._ranged if x._is_exact and x.value.op in _READ else x for x in (self, other))
        total: Any = Fast._plus(a, b, doubt | a.doubt | b.doubt)
        relative, mine, theirs = total.relative, a.relative, b.relative
        if total.nonnegative and None in (mine.known, theirs.known):  # its worst term's, however long it is
            relative = graph.select(mine < theirs, theirs, mine) + 1
        # Unless it is 0, a sum is no smaller than the last bit of a term.
        reach = max(x.reach + (1 if x.is_sum or total.nonnegative else _LAST_BIT) for x in (a, b))
        reach = reach if reach < _WIDEST else math.inf
        return replace(total, relative=relative, reach=reach, is_sum=not total.nonnegative)

    def finished(self) -> Fast:
        """Only a short quotient is worth a division of its own, to come out whole."""
        return super().finished() if self.relative.known in range(5) else self

    def _accurate(self, floor: float) -> Node:
        limit = TOLERANCE / self.UNIT
        if self.branches or floor or self.reach == math.inf:
            return super()._accurate(floor)
        if self.absolute is not ZERO:
            if self.relative.known is not None and self.relative.known < limit * _CONSTANT_SHARE:
                return self.absolute <= self._size * (limit * (1 - _CONSTANT_SHARE))
            return self._error <= self._size * limit
        constant, parts = _parts(self.relative)
        if len(parts) > _MOST_PARTS or constant > limit * _CONSTANT_SHARE:
            return self.relative <= limit
        share = limit * (1 - _CONSTANT_SHARE) / 2 ** (len(parts) - 1).bit_length()
        return reduce(Node.__and__, (part <= share for part in parts), TRUE)

    def outlined(self, function: Callable[[Any], Any]) -> Any:
        """The steps of a special function are not shared."""
        return _as(Screened, function(_as(Fast, self)))


def _as(kind: type[Fast], x: Fast) -> Fast:
    return kind(x.value, x.relative, x.absolute, x.doubt, x.fragile, x.nonnegative)


def _parts(error: Node) -> tuple[float, list[Node]]:
    """The constant in a sum and its other terms, of which it stops listing once they are too many."""
    constant, parts, pending = 0.0, list[Node](), [error]
    while pending and len(parts) <= _MOST_PARTS:
        if (term := pending.pop()).op == "fadd":
            pending += term.args
        elif term.known is None:
            parts.append(term)
        else:
            constant += term.known
    return constant, parts
