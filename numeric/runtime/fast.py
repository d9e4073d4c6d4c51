"""Doubles that carry a first-order bound on their own rounding error.

The error is at most `relative`·|value| + `absolute`, in units of 2**-53. Most of that bookkeeping is
done while tracing, or depends on parameters alone and is hoisted, so the loop pays a few additions.
Whatever this arithmetic cannot vouch for (cancellation, overflow, underflow, the edge of a domain)
it reports as doubt, and `wide` computes that point again.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from numeric.runtime import elementary, graph
from numeric.runtime.elementary import HALF_PI, TINY
from numeric.runtime.graph import FALSE, ONE, TRUE, ZERO, Monoid, Node, Nodes, fma, real
from numeric.runtime.number import Number, select_parts

TOLERANCE = 2.0**16  # in units of 2**-53, which makes 7.3e-12
_UNIT = 2.0**-53
_HARMLESS_FACTOR = 2.0**8  # an underflow scaled by this much is still far inside the tolerance


def _scaled(error: Node, factor: Node, plus: Node = ZERO) -> Node:
    if error is ZERO:
        return plus
    if plus is ZERO or error is ONE or factor.known is not None:
        return error * abs(factor) + plus
    return fma(error, abs(factor), plus)


def _is_power_of_two(node: Node) -> bool:
    return node.known is not None and abs(math.frexp(node.known)[0]) == 0.5


@dataclass(frozen=True, eq=False)
class Fast(Number):
    DIGITS = 17

    value: Node
    relative: Node = ZERO
    absolute: Node = ZERO
    doubt: Node = FALSE
    given: Node = FALSE  # where the value was given and not computed, so that infinity is no overflow
    fragile: bool = False  # whether it may have underflowed
    nonnegative: bool = False
    counting: bool = False  # whether it is a small whole number, such as an index, and so adds exactly
    # The same number as c·exp(u). Products then take one exp in all, and logarithms none.
    factored: tuple[Fast, Fast] | None = None

    @classmethod
    def exact(cls, node: Node) -> Fast:
        positive = node.op == "length" or (node.known is not None and node.known >= 0)
        counting = node.op in ("length", "index") or node.known in range(-1000, 1000)
        return cls(node, given=TRUE, nonnegative=positive, counting=counting)

    @classmethod
    def fraction(cls, value: Fraction) -> Fast:
        if not TINY < abs(value) < 1 / TINY:
            return cls(real(math.nan), doubt=TRUE)
        return cls(real(float(value)), ONE, nonnegative=value > 0)

    @property
    def double(self) -> Node:
        return self.value

    @property
    def error(self) -> Node:
        return _scaled(self.relative, self.value, self.absolute)

    @property
    def _relative_error(self) -> Node:
        return _scaled(self.absolute, 1 / self.value, self.relative)

    @property
    def _underflowed(self) -> Node:
        return abs(self.value) < TINY if self.fragile else FALSE

    def untrusted(self, floor: float) -> Node:
        """Where the error may exceed the tolerance of max(floor, |value|)."""
        size = abs(self.value)
        if floor:
            size = graph.select(size < floor, floor, size)
        within = fma(self.relative - TOLERANCE, size, self.absolute) <= 0
        return self.doubt | ~(self.given | (within & graph.is_finite(self.value))) | self._missing

    @property
    def _missing(self) -> Node:
        return FALSE if self.given is FALSE else graph.is_nan(self.value)

    def plus(self, other: Fast) -> Fast:
        if ZERO in (self.value, other.value):
            return other if self.value is ZERO else self
        same_sign = self.nonnegative and other.nonnegative
        if self.counting and other.counting:
            return Fast(self.value + other.value, doubt=self.doubt | other.doubt, counting=True)
        mine, theirs = self.relative.known, other.relative.known
        if same_sign and mine is not None and theirs is not None:
            relative, absolute = real(max(mine, theirs) + 1), self.absolute + other.absolute
        else:
            relative = ONE
            absolute = _scaled(other.relative, other.value, self.error + other.absolute)
        anchored = bool(self.value.known or other.value.known)
        return Fast(
            self.value + other.value,
            relative,
            absolute,
            self.doubt | other.doubt,
            fragile=(self.fragile or other.fragile) and not anchored,
            nonnegative=same_sign,
        )

    def times(self, other: Fast) -> Fast:
        if self.factored is None and other.factored is None:
            return self._times(other)
        (a, u), (b, v) = self._as_factored, other._as_factored
        return _exponential(a._times(b), u + v)

    def over(self, other: Fast) -> Fast:
        if self.factored is None and other.factored is None:
            return self._over(other)
        (a, u), (b, v) = self._as_factored, other._as_factored
        return _exponential(a._over(b), u - v)

    @property
    def _as_factored(self) -> tuple[Fast, Fast]:
        return self.factored or (self, Fast.of(0))

    def _magnified(self, factor: Node) -> Node:
        """Where multiplying by `factor` would bring bits lost in underflow back into view."""
        return self._underflowed & (abs(factor) > _HARMLESS_FACTOR)

    def _times(self, other: Fast) -> Fast:
        if self.value is ONE and self.given is TRUE:
            return other
        if other.value is ONE and other.given is TRUE:
            return self
        rounding = 0 if _is_power_of_two(self.value) or _is_power_of_two(other.value) else 1
        # The second-order term matters when both factors have cancelled to nothing.
        reach = other.value if other.absolute is ZERO else fma(other.absolute, _UNIT, abs(other.value))
        doubt = self.doubt | other.doubt
        if self is not other:
            doubt |= self._magnified(other.value) | other._magnified(self.value)
        return Fast(
            self.value * other.value,
            self.relative + other.relative + rounding,
            _scaled(self.absolute, reach, _scaled(other.absolute, self.value)),
            doubt,
            fragile=self.fragile or other.fragile or not (rounding == 0 or self._is_large or other._is_large),
            nonnegative=self is other or (self.nonnegative and other.nonnegative),
        )

    @property
    def _is_large(self) -> bool:
        return self.value.known is not None and abs(self.value.known) >= 1

    def _over(self, other: Fast) -> Fast:
        if _is_power_of_two(other.value) and other.given is TRUE:
            return self._times(Fast.of(1 / (other.value.known or 1)))
        inverse = 1 / other.value
        if other.value.free < self.value.free:
            # The reciprocal is hoisted, and one Newton step gives the correctly rounded quotient.
            estimate = self.value * inverse
            quotient = fma(fma(-estimate, other.value, self.value), inverse, estimate)
        else:
            quotient = self.value / other.value
        doubt = self.doubt | other.doubt | other._underflowed
        if self.fragile:
            doubt |= self._underflowed & (abs(other.value) < 1 / _HARMLESS_FACTOR)
        if other.given is not TRUE:
            doubt |= ~graph.is_finite(other.value)
        return Fast(
            quotient,
            self.relative + other._relative_error + 1,
            _scaled(self.absolute, inverse),
            doubt,
            fragile=self.fragile or not self._is_large,
            nonnegative=self.nonnegative and other.nonnegative,
        )

    def __neg__(self) -> Fast:
        factored = self.factored and (-self.factored[0], self.factored[1])
        return replace(self, value=-self.value, nonnegative=self.value is ZERO, factored=factored)

    def __abs__(self) -> Fast:
        factored = self.factored and (abs(self.factored[0]), self.factored[1])
        return replace(self, value=abs(self.value), nonnegative=True, factored=factored)

    def sqrt(self) -> Fast:
        relative = self._relative_error * 0.5 + 1
        return Fast(
            Node("sqrt", self.value), relative, doubt=self.doubt | self._underflowed, nonnegative=True
        )

    def exp(self) -> Fast:
        return Fast(
            elementary.exp(self.value),
            self.error + 2,
            doubt=self.doubt,
            fragile=True,
            nonnegative=True,
            factored=(Fast.of(1), self),
        )

    def expm1(self) -> Fast:
        value = elementary.expm1(self.value)
        return Fast(value, real(4), _scaled(self.error, value + 1), self.doubt, fragile=self.fragile)

    def log(self) -> Fast:
        if self.factored:
            return self.factored[0].log() + self.factored[1]
        if self.value is ONE and self.given is TRUE:
            return Fast.of(0)
        ordinary = (self.value >= TINY) & (self.value < math.inf)
        return Fast(elementary.log(self.value), real(2), self._relative_error, self.doubt | ~ordinary)

    def log1p(self) -> Fast:
        ordinary = (self.value > -1) & (self.value < 1 / TINY)
        if self.nonnegative:  # log1p of a positive number does not magnify a relative error
            relative, absolute = self.relative + 3, self.absolute
        else:
            relative, absolute = real(3), _scaled(self.error, 1 / (self.value + 1))
        doubt = self.doubt | ~ordinary
        return Fast(
            elementary.log1p(self.value), relative, absolute, doubt, FALSE, self.fragile, self.nonnegative
        )

    def floor(self) -> Fast:
        *_, near_a_step = self.comparable(Fast.exact(Node("rint", self.value)))
        return Fast(Node("floor", self.value), doubt=near_a_step)

    def quarter_turns(self) -> tuple[Node, Fast]:
        turns, rest = Node("rint", self.value * (1 / HALF_PI[0])), self.value
        for part in HALF_PI:
            rest = fma(turns, -part, rest)
        doubt = self.doubt | (abs(self.value) > 2.0**40)
        return turns, Fast(rest, real(2), self.error, doubt, fragile=self.fragile)

    def series(self, coefficients: Sequence[Fraction]) -> Fast:
        value = elementary.polynomial(self.value, list(map(float, coefficients)))
        return Fast(value, self.error * 4 + len(coefficients), doubt=self.doubt)

    @classmethod
    def through(cls, function: Callable[..., Node], args: Sequence[Fast], condition: float) -> Fast:
        relative, doubt = real(16), FALSE
        for arg in args:
            relative += arg._relative_error * condition
            doubt |= arg.doubt | (arg._underflowed if condition > 1 else FALSE)
        return Fast(function(*(arg.value for arg in args)), relative, doubt=doubt, fragile=condition > 1)

    def comparable(self, other: Fast) -> tuple[Node, Node, Node]:
        doubt = self.doubt | other.doubt
        if ZERO in (self.value, other.value):  # a relative error cannot change a sign
            error = self.absolute + other.absolute
            doubt |= self._underflowed | other._underflowed
        else:
            error = self.error + other.error
        if error is not ZERO:
            doubt |= ~(abs(self.value - other.value) >= error * _UNIT)
        return self.value, other.value, doubt

    @classmethod
    def select(cls, mask: Node, yes: Fast, no: Fast, *, lazily: bool = False) -> Fast:
        if mask in (TRUE, FALSE):
            return yes if mask is TRUE else no
        mine, theirs = yes.relative.known, no.relative.known
        if mine is not None and theirs is not None:
            yes, no = (replace(side, relative=real(max(mine, theirs))) for side in (yes, no))
        a, b = ((side.value, side.relative, side.absolute, side.doubt, side.given) for side in (yes, no))
        value, relative, absolute, doubt, given = select_parts(mask, a, b, lazily)
        fragile, nonnegative = yes.fragile or no.fragile, yes.nonnegative and no.nonnegative
        return Fast(value, relative, absolute, doubt, given, fragile, nonnegative)

    def doubted(self, mask: Node) -> Fast:
        return self if mask is FALSE else replace(self, doubt=self.doubt | mask, factored=None)

    def total(self, counter: Node) -> Fast:
        shared = self.relative if self.nonnegative and self.relative.known is not None else ZERO
        error = self.absolute if shared is self.relative else self.error
        high, low, absolute, doubt = graph.fold(counter, (self.value, ZERO, error, self.doubt), _SUM)
        absolute, doubt = ZERO if error is ZERO else absolute, FALSE if self.doubt is FALSE else doubt
        return Fast(high + low, shared + 1, absolute, doubt, FALSE, self.fragile, self.nonnegative)

    def product(self, counter: Node) -> Fast:
        if self.factored:
            return _exponential(self.factored[0].product(counter), self.factored[1].total(counter))
        terms = (self.value, self._relative_error + 1, self.doubt | self._underflowed)
        value, relative, doubt = graph.fold(counter, terms, _PRODUCT)
        return Fast(value, relative, doubt=doubt, nonnegative=self.nonnegative)

    def outlined(self, function: Callable[[Fast], Fast]) -> Fast:
        return function(self)


def _exponential(coefficient: Fast, exponent: Fast) -> Fast:
    return replace(coefficient._times(exponent.exp()), factored=(coefficient, exponent))


def _compensated_sum(a: Nodes, b: Nodes) -> Nodes:
    high, lost = elementary.two_sum(a[0], b[0])
    return high, a[1] + (b[1] + lost), a[2] + b[2], a[3] | b[3]


def _guarded_product(a: Nodes, b: Nodes) -> Nodes:
    value = a[0] * b[0]
    return value, a[1] + b[1], a[2] | b[2] | (abs(value) < TINY)


_SUM = Monoid((ZERO, ZERO, ZERO, FALSE), _compensated_sum)
_PRODUCT = Monoid((ONE, ZERO, FALSE), _guarded_product)
