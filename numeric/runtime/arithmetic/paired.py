"""Pairs of doubles under the error bounds of `fast`, for points at which doubles only cancel too much.

Its unit of error is 2**25 times smaller, which is enough for shapes and counts of 10⁹. It has no exponent
of its own, and so is several times quicker than `wide`, to which it leaves overflow and underflow.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from numeric.runtime import graph
from numeric.runtime.arithmetic import pairs
from numeric.runtime.arithmetic.fast import Fast
from numeric.runtime.arithmetic.pairs import Pair
from numeric.runtime.graph import ONE, ZERO, Monoid, Node

_GAIN = 2.0**25
_SUM = Monoid((ZERO, ZERO), lambda a, b: pairs.add(Pair(*a), Pair(*b)))


def _joined(bounds: Fast, pair: Pair) -> Paired:
    return replace(Paired(**vars(bounds)), value=pair.high, low=pair.low)


def _pair(x: Fast) -> Pair:
    return Pair(x.value, x.low)


def _plain(x: Fast) -> Fast:
    relative = x.relative * (1 / _GAIN) + (x.low is not ZERO)
    return Fast(x.value, relative, x.absolute * (1 / _GAIN), x.doubt, x.fragile, x.nonnegative, x.counting)


def _promoted(x: Fast) -> Paired:
    """The result of an operation that is done in doubles, with its error in the smaller unit."""
    return Paired(x.value, x.relative * _GAIN, x.absolute * _GAIN, x.doubt, x.fragile, x.nonnegative)


class Paired(Fast):
    DIGITS = 23
    UNIT = Fast.UNIT / _GAIN
    TINY = Fast.TINY * 2.0**53  # or the low part underflows

    @classmethod
    def fraction(cls, value: Fraction) -> Any:
        bounds = super().fraction(value)
        return _joined(bounds, pairs.constant(value)) if bounds.relative is ONE else bounds

    @property
    def _is_moderate(self) -> bool:
        return False

    def plus(self, other: Fast) -> Any:
        bounds = super().plus(other)
        if bounds is self or bounds is other:
            return bounds
        return _joined(bounds, _pair(bounds) if bounds.counting else pairs.add(_pair(self), _pair(other)))

    def _times(self, other: Fast) -> Any:
        bounds = super()._times(other)
        if bounds is self or bounds is other:
            return bounds
        return _joined(bounds, pairs.multiply(_pair(self), _pair(other)))

    def _reciprocal(self) -> Any:
        inverse = _joined(super()._reciprocal(), pairs.divide(Pair(ONE), _pair(self)))
        return inverse.doubted(~(self._size < 1 / self.TINY))

    def sqrt(self) -> Any:
        return _joined(super().sqrt(), pairs.sqrt(_pair(self))).doubted(~(self.value >= self.TINY))

    def _log(self) -> Any:
        value = _joined(super()._log(), pairs.log(_pair(self), self.DIGITS))
        return value.doubted(~(self.value < 1 / self.TINY))

    def log1p(self) -> Any:
        return (self + 1).log()

    def series(self, coefficients: Sequence[Fraction], reach: float) -> Any:
        value = pairs.polynomial(_pair(self), coefficients, reach, self.DIGITS)
        return _joined(super().series(coefficients, reach), value)

    def total(self, counter: Node) -> Any:
        bounds = Fast.total(replace(self, relative=self.relative + 1), counter)
        return _joined(bounds, Pair(*graph.fold(counter, _pair(self), _SUM)))

    def exp(self) -> Any:
        return replace(_promoted(_plain(self).exp()), factored=(self.of(1), self))

    def expm1(self) -> Any:
        return _promoted(_plain(self).expm1())

    def erfcx(self) -> Any:
        return _promoted(_plain(self).erfcx())

    def floor(self) -> Any:
        return _promoted(_plain(self).floor())

    def quarter_turns(self) -> tuple[Node, Any]:
        turns, rest = _plain(self).quarter_turns()
        return turns, _promoted(rest)

    def product(self, counter: Node) -> Any:
        return super().product(counter) if self.factored else _promoted(_plain(self).product(counter))

    @classmethod
    def through(cls, function: Callable[..., Node], args: Sequence[Fast]) -> Any:
        return _promoted(Fast.through(function, list(map(_plain, args))))

    def comparable(self, other: Fast) -> tuple[Node, Node, Node]:
        return _plain(self).comparable(_plain(other))
