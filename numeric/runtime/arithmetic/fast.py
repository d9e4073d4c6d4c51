"""Doubles that carry a first-order bound on their own rounding error.

The error is at most `relative`·|value| + `absolute`, in units of 2**-53. Most of that bookkeeping is
done while tracing, or depends on parameters alone and is hoisted, so the loop pays a few additions.
Whatever this arithmetic cannot vouch for (cancellation, overflow, underflow, the edge of a domain)
it reports as doubt, and `paired` or `wide` computes that point again.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar

from numeric.runtime import graph
from numeric.runtime.arithmetic import elementary, folds
from numeric.runtime.arithmetic.elementary import HALF_PI
from numeric.runtime.arithmetic.number import Condition, Number, select_parts, significant
from numeric.runtime.graph import FALSE, ONE, TRUE, ZERO, Node, fma, real

SHORT_SUM = 12  # the most terms that are added without compensation
TOLERANCE = 1e-11
_ASSUMED_CONDITION = 100  # of a function from another library
_MODEST_ERROR = 32
_HARMLESS_FACTOR = 2.0**8  # an underflow scaled by this much is still far inside the tolerance


def _scaled(error: Node, size: Node, plus: Node = ZERO) -> Node:
    return (
        plus if error is ZERO else graph.add_fused(plus, error * size) if plus is not ZERO else error * size
    )


def together(*errors: Node | float) -> Node:
    """Their sum, with all the constants gathered in a last term."""
    varying, constant = ZERO, ZERO
    for error in map(real, errors):
        if error.op == "fadd" and error.args[1].known is not None:
            error, constant = error.args[0], constant + error.args[1]
        varying, constant = (
            (varying + error, constant) if error.known is None else (varying, constant + error)
        )
    return varying + constant


def _at_most(error: Node, limit: float) -> Node:
    """error <= limit, with the constants in the error moved to the other side and so out of the loop."""
    if error.op in ("fadd", "fmul"):
        for constant, rest in (error.args, error.args[::-1]):
            if constant.known:
                return _at_most(
                    rest, limit - constant.known if error.op == "fadd" else limit / constant.known
                )
    return error <= limit


@dataclass(frozen=True, eq=False)
class Fast(Number):
    DIGITS = 17
    UNIT: ClassVar[float] = 2.0**-53  # of errors
    TINY: ClassVar[float] = elementary.TINY

    value: Node
    relative: Node = ZERO
    absolute: Node = ZERO
    doubt: Node = FALSE
    fragile: bool = False  # whether it may have underflowed
    nonnegative: bool = False
    counting: bool = False  # whether it is a small whole number, such as an index, and so adds exactly
    # The same number as c·exp(u). Products then take one exp in all, and logarithms none.
    factored: tuple[Fast, Fast] | None = None
    counted: bool = False  # whether the value is better than its factors, as 5! is
    branches: tuple[Node, Fast, Fast] | None = None  # of which it is a choice
    low: Node = ZERO  # the part of a `Paired` that the value leaves out

    @classmethod
    def exact(cls, node: Node) -> Fast:
        positive = node.op == "length" or (node.known is not None and node.known >= 0)
        counting = node.op in ("length", "index") or node.known in range(-1000, 1000)
        return cls(node, nonnegative=positive, counting=counting)

    @classmethod
    def fraction(cls, value: Fraction) -> Fast:
        if not cls.TINY < abs(value) < 1 / cls.TINY:
            return cls(real(math.nan), doubt=TRUE)
        return cls(real(float(value)), ONE, nonnegative=value > 0)

    @property
    def double(self) -> Node:
        return self.value

    @property
    def is_double(self) -> bool:
        return self._is_exact and self.low is ZERO

    @property
    def _is_exact(self) -> bool:
        return self.relative is ZERO and self.absolute is ZERO and self.doubt is FALSE

    @property
    def _size(self) -> Node:
        return self.value if self.nonnegative else abs(self.value)

    @property
    def _error(self) -> Node:
        return _scaled(self.relative, self._size, self.absolute)

    @property
    def _relative_error(self) -> Node:
        return _scaled(self.absolute, abs(1 / self.value), self.relative)

    @property
    def _underflowed(self) -> Node:
        return ~(self._size >= self.TINY) if self.fragile else FALSE

    @property
    def _overflowed(self) -> Node:
        return FALSE if self._is_exact else ~(self._size < math.inf)

    def finished(self) -> Fast:
        """With a last division done as one, so that 49 / 49 is 1 and its logarithm 0."""
        match self.value:
            case Node(op="fmul", args=(top, Node(op="fdiv", args=(one, bottom)))) if one is ONE:
                return replace(self, value=top / bottom)
        return self

    def untrusted(self, floor: float) -> Node:
        return self.doubt | ~self._accurate(floor)

    def _accurate(self, floor: float) -> Node:
        if self.branches:
            mask, yes, no = self.branches
            return graph.select(mask, yes._accurate(floor), no._accurate(floor))
        if self.relative is ZERO and self.absolute is ZERO:  # even an infinity, which is then no overflow
            return TRUE
        if self.relative is ONE and self.absolute is ZERO and not self.value.looped:
            return TRUE  # one correctly rounded operation
        finite, limit = self._size < math.inf, TOLERANCE / self.UNIT
        if self.absolute is ZERO:
            return finite & _at_most(self.relative, limit)
        if self.relative.known is None or self.relative.known >= limit:
            return finite & (self._error <= graph.select(self._size < floor, floor, self._size) * limit)
        least = self.absolute * (1 / (limit - self.relative.known))
        return finite & (self._size >= (graph.select(least <= floor, 0, least) if floor else least))

    def plus(self, other: Fast) -> Fast:
        if ZERO in (self.value, other.value):
            return other if self.value is ZERO else self
        doubt = self.doubt | other.doubt
        if self.counting and other.counting:
            return type(self)(self.value + other.value, doubt=doubt, counting=True)
        if graph.factors(other.value):
            return self._plus(other._unrounded, doubt)
        return (self._unrounded if graph.factors(self.value) else self)._plus(other, doubt)

    @property
    def _unrounded(self) -> Fast:
        """A product that is about to be fused into a sum. That of two exact numbers then has no error."""
        return replace(self, relative=ZERO) if self.relative is ONE else self

    def _plus(self, other: Fast, doubt: Node) -> Fast:
        first, last = (self, other) if other.relative is not ZERO else (other, self)
        same_sign = self.nonnegative and other.nonnegative
        absolute = self.absolute + other.absolute
        if same_sign:
            mine, theirs = self.relative.known, other.relative.known
            relative = (
                together(self.relative, other.relative)
                if mine is None or theirs is None
                else real(max(mine, theirs))
            )
        elif last.relative.known is not None and last.relative.known < _MODEST_ERROR:
            # |last| <= |first| + |sum|, and formulas are printed so that `first` is often hoisted.
            relative, absolute = last.relative, _scaled(first.relative + last.relative, first._size, absolute)
        else:
            relative, absolute = ZERO, graph.add_fused(self._error, other._error)
        anchored = bool(self.value.known or other.value.known)
        fragile = (self.fragile or other.fragile) and not anchored
        return type(self)(
            graph.add_fused(self.value, other.value),
            together(relative, 1),
            absolute,
            doubt,
            fragile,
            same_sign,
        )

    def times(self, other: Fast) -> Fast:
        return self._by_factors(other, lambda a, b: a._times(b), operator.add)

    def over(self, other: Fast) -> Fast:
        return self._by_factors(other, lambda a, b: a._over(b), operator.sub)

    def _by_factors(self, other: Fast, plain: Callable[..., Fast], on_exponents: Callable[..., Fast]) -> Fast:
        if self.factored is None and other.factored is None:
            return plain(self, other)
        (a, u), (b, v) = self._as_factored, other._as_factored
        factored = plain(a, b), on_exponents(u, v)
        if all(side.counted or side.factored is None for side in (self, other)):
            return replace(plain(self, other), factored=factored, counted=True)
        return _exponential(*factored)

    def rounded(self, mask: Node) -> Fast:
        return replace(super().rounded(mask), factored=self.factored, counted=True)

    @property
    def _as_factored(self) -> tuple[Fast, Fast]:
        return self.factored or (self, self.of(0))

    def _magnified(self, factor: Fast) -> Node:
        """Where multiplying by `factor` would bring bits lost in underflow back into view."""
        if not self.fragile or (
            factor.value.known is not None and abs(factor.value.known) <= _HARMLESS_FACTOR
        ):
            return FALSE
        # Whichever of the two changes more slowly sets the limit, outside the loop.
        if self.value.free < factor.value.free:
            return ~(factor._size <= graph.select(self._size >= self.TINY, math.inf, _HARMLESS_FACTOR))
        if factor.value.free < self.value.free:
            return ~(self._size >= graph.select(factor._size <= _HARMLESS_FACTOR, 0, self.TINY))
        return ~(factor._size <= fma(self._size, 1 / self.TINY, _HARMLESS_FACTOR))

    def _times(self, other: Fast) -> Fast:
        if ONE in (self.value, other.value) and (unit := self if self.value is ONE else other)._is_exact:
            return other if unit is self else self
        doubt = self.doubt | other.doubt
        if self is not other:
            doubt |= self._magnified(other) | other._magnified(self)
        # The second-order term matters when both factors have cancelled to nothing.
        reach = other._size if other.absolute is ZERO else fma(other.absolute, self.UNIT, other._size)
        return type(self)(
            self.value * other.value,
            together(self.relative, other.relative, 1),
            _scaled(self.absolute, reach, _scaled(other.absolute, self._size)),
            doubt,
            fragile=self.fragile or other.fragile or not (self._is_moderate or other._is_moderate),
            nonnegative=self is other or (self.nonnegative and other.nonnegative),
        )

    @property
    def _is_moderate(self) -> bool:
        return self.value.known is not None and abs(self.value.known) >= 1 / _HARMLESS_FACTOR

    def _over(self, other: Fast) -> Fast:
        """By the reciprocal, which is often hoisted."""
        if other._is_exact and other.value.known and abs(math.frexp(other.value.known)[0]) == 0.5:
            return self._times(self.of(1 / other.value.known))
        return self._times(other._reciprocal())

    def _reciprocal(self) -> Fast:
        doubt = self.doubt | self._underflowed | self._overflowed
        return type(self)(
            1 / self.value, together(self._relative_error, 1), ZERO, doubt, False, self.nonnegative
        )

    def __neg__(self) -> Fast:
        factored = self.factored and (-self.factored[0], self.factored[1])
        return replace(
            self, value=-self.value, low=-self.low, nonnegative=self.value is ZERO, factored=factored
        )

    def magnitude(self) -> Fast:
        factored = self.factored and (abs(self.factored[0]), self.factored[1])
        low = graph.select(FALSE if self.nonnegative else self.value < 0, -self.low, self.low)
        return replace(self, value=self._size, low=low, nonnegative=True, factored=factored)

    def sqrt(self) -> Fast:
        relative = self._relative_error * 0.5 + 1
        return type(self)(
            Node("sqrt", self.value), relative, doubt=self.doubt | self._underflowed, nonnegative=True
        )

    def exp(self) -> Fast:
        # Below the floor the result is 0, however far below, unless an overflow took it there.
        floored = replace(self, value=elementary.floored_for_exp(self.value))
        return type(self)(
            elementary.exp(floored.value),
            floored._error + 2,
            doubt=self.doubt if self._is_exact else self.doubt | ~(self.value > -math.inf),
            fragile=True,
            nonnegative=True,
            factored=(self.of(1), self),
        )

    def expm1(self) -> Fast:
        value = elementary.expm1(self.value)
        return type(self)(value, real(4), _scaled(self._error, value + 1), self.doubt, fragile=self.fragile)

    def log(self) -> Fast:
        if self.factored:
            return self.factored[0].log() + self.factored[1]
        return self.of(0) if self.value is ONE and self._is_exact else self._log()

    def _log(self) -> Fast:
        value = self.finished().value
        ordinary = (value >= self.TINY) & (value < math.inf)
        return type(self)(elementary.log(value), real(2), self._relative_error, self.doubt | ~ordinary)

    def log1p(self) -> Fast:
        ordinary = (self.value > -1) & (self.value < 1 / self.TINY)
        if self.nonnegative:  # log1p of a positive number does not magnify a relative error
            relative, absolute = self.relative + 3, self.absolute
        else:
            relative, absolute = real(3), _scaled(self._error, 1 / (self.value + 1))
        doubt = self.doubt | ~ordinary
        return type(self)(
            elementary.log1p(self.value), relative, absolute, doubt, self.fragile, self.nonnegative
        )

    def erfcx(self) -> Fast:
        relative = self.relative + 16 + self.absolute * 2  # its logarithm's slope is below 1 / x, and below 2
        return type(self)(elementary.erfcx(self.value), relative, doubt=self.doubt, nonnegative=True)

    def floor(self) -> Fast:
        *_, near_a_step = self.comparable(self.exact(Node("rint", self.value)))
        return type(self)(Node("floor", self.value), doubt=near_a_step)

    def quarter_turns(self) -> tuple[Node, Fast]:
        turns, rest = Node("rint", self.value * (1 / HALF_PI[0])), self.value
        for part in HALF_PI:
            rest = fma(turns, -part, rest)
        doubt = self.doubt | (abs(self.value) > 2.0**40)
        return turns, type(self)(rest, real(2), self._error, doubt, fragile=self.fragile)

    def series(self, coefficients: Sequence[Fraction], reach: float) -> Fast:
        terms = list(map(float, coefficients[: significant(coefficients, reach, self.DIGITS)]))
        return type(self)(
            elementary.polynomial(self.value, terms), self._error * 4 + len(terms), doubt=self.doubt
        )

    def conditioned(self, function: Callable[[Fast], Fast], error: float, condition: float) -> Fast:
        result = function(replace(self.exact(self.value), low=self.low))
        relative = self._relative_error * condition + error
        doubt = self.doubt | self._underflowed | self._overflowed
        return type(self)(result.value, relative, doubt=doubt, fragile=self.fragile, low=result.low)

    def unless(self, mask: Node, exceptional: Callable[[], Fast]) -> Fast:
        return self.doubted(mask)

    def weighted(self, logarithm: Fast, inputs: Sequence[Fast]) -> Fast:
        # Zeros that come together, as in p log p, are common enough to be kept on this path.
        if self.value.free and self.value.free >= logarithm.value.free:
            # Where the logarithm's stand-in is not finite, the product is NaN and so in doubt anyway.
            vanishes, product = self.vanishing(inputs), self * logarithm
            value = graph.add_fused(ZERO, product.value)  # 0, never -0
            return replace(product, value=value, doubt=(product.doubt & ~vanishes.holds) | vanishes.doubt)
        return self * logarithm

    @classmethod
    def through(cls, function: Callable[..., Node], args: Sequence[Fast]) -> Fast:
        relative, doubt = real(16), FALSE
        for arg in args:
            relative += arg._relative_error * _ASSUMED_CONDITION
            doubt |= arg.doubt | arg._underflowed | arg._overflowed
        return cls(function(*(arg.value for arg in args)), relative, doubt=doubt, fragile=True)

    def comparable(self, other: Fast) -> tuple[Node, Node, Node]:
        doubt = self.doubt | other.doubt
        if ZERO in (self.value, other.value):  # a relative error cannot change a sign
            error = self.absolute + other.absolute
            doubt |= self._underflowed | other._underflowed
        else:
            error = self._error + other._error
        if error is not ZERO:
            doubt |= ~(abs(self.value - other.value) > error * self.UNIT)
        return self.value, other.value, doubt

    @classmethod
    def select(cls, mask: Node, yes: Fast, no: Fast, *, lazily: bool = False) -> Fast:
        if mask in (TRUE, FALSE):
            return yes if mask is TRUE else no
        branches = None if lazily else (mask, yes, no)
        mine, theirs = yes.relative.known, no.relative.known
        if mine is not None and theirs is not None:
            yes, no = (replace(side, relative=real(max(mine, theirs))) for side in (yes, no))
        a, b = ((side.value, side.low, side.relative, side.absolute, ~side.doubt) for side in (yes, no))
        value, low, relative, absolute, sound = select_parts(mask, a, b, lazily)
        fragile, nonnegative = yes.fragile or no.fragile, yes.nonnegative and no.nonnegative
        return cls(value, relative, absolute, ~sound, fragile, nonnegative, branches=branches, low=low)

    @classmethod
    def branch(cls, condition: Condition, yes: Fast, no: Fast) -> Fast:
        return cls.select(condition.holds, yes, no).doubted(condition.doubt | ~condition.ordered)

    def doubted(self, mask: Node) -> Fast:
        factored = self.factored and (self.factored[0].doubted(mask), self.factored[1])
        return self if mask is FALSE else replace(self, doubt=self.doubt | mask, factored=factored)

    def total(self, counter: Node) -> Fast:
        term = self
        if counter.tag.role == "short":
            (value,) = graph.fold(counter, [self.value], graph.SUM)
            term = replace(self, relative=self.relative + SHORT_SUM)
        else:
            exact = self.relative is ZERO and self.absolute is ZERO
            high, low = graph.fold(counter, [self.value, ZERO], folds.EXACT_SUM if exact else folds.CLOSE_SUM)
            term = self if exact else replace(self, relative=self.relative + 4)
            value = high + low
        shared = term.relative if term.nonnegative and term.relative.known is not None else ZERO
        absolute = folds.summed(term.absolute if shared is term.relative else term._error, counter)
        (sound,) = graph.fold(counter, [~self.doubt], graph.ALL)
        return type(self)(value, shared + 1, absolute, ~sound, self.fragile, self.nonnegative)

    def product(self, counter: Node) -> Fast:
        if self.factored:
            return _exponential(self.factored[0].product(counter), self.factored[1].total(counter))
        terms = (self.value, self._relative_error + 1, self.doubt | self._underflowed)
        value, relative, doubt = graph.fold(counter, terms, folds.PRODUCT)
        return type(self)(value, relative, doubt=doubt, nonnegative=self.nonnegative)

    def outlined(self, function: Callable[[Fast], Fast]) -> Fast:
        return function(self)


def _exponential(coefficient: Fast, exponent: Fast) -> Fast:
    return replace(coefficient._times(exponent.exp()), factored=(coefficient, exponent), counted=False)
