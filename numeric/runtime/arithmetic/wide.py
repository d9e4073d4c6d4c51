"""Numbers with 106 bits and an exponent that does not overflow, for points that `fast` doubts.

A formula evaluated as written in this arithmetic survives the cancellation of twenty digits, and
Γ(10⁹) or exp(-10⁶) are ordinary values. It is branch-free too, so it runs in the same SIMD loops.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from numeric.runtime import graph
from numeric.runtime.arithmetic import elementary, pairs
from numeric.runtime.arithmetic.elementary import HALF_PI, LN2, power_of_two
from numeric.runtime.arithmetic.number import Number, select_parts
from numeric.runtime.arithmetic.pairs import Pair
from numeric.runtime.graph import FALSE, ONE, TRUE, ZERO, Monoid, Node, Nodes, real, select

_NEGLIGIBLE = -1020  # a term this many binary places below another does not reach its low part
_EXACT_REDUCTION = 2.0**50  # beyond it, counting periods in a double is no longer exact

# fmt: off
# The fit of `elementary.erfcx` with more terms, in units of 1e-28
_ERFCX = [Fraction(coefficient, 10**28) for coefficient in (
    10959956610004911191155613711, -9765487290808819868426806717, 7732087022652371399312597360,
    -5408538313132363898277208650, 3308515878780057538034517791, -1740109372398748396417583534,
    763815149095591599205261929, -263700533415254886846122285, 61120556512702464649737334,
    -2809588525087755178133075, -4550526414741890855438777, 1768127348706438103329627,
    -36354195782258688302048, -188605478744496666429593, 46953521764966839405789, 14233084835042259424182,
    -8485433453169358460803, -740512431014863743471, 1279658159601442272297, -6246602940884508123,
    -192702162211424266345, 9262160845178107347, 30691683877978694047, -1539440410845670816,
    -5219783811733935822, 63855835558996013, 929606739273133640, 58227140073003633, -166972318853283248,
    -28891340105268540, 28760546934342229, 9364169050570754, -4447702317022844, -2400750214239888,
    562742755746531, 479371864710645, -50147543234467, -66350047117439, 2277933018954, 4701425087190,
)]
# fmt: on


@dataclass(frozen=True, eq=False)
class Wide(Number):
    """(high + low)·2**exponent, with `high` near 1. The exponent of 0 is -inf, and that of ±inf is inf."""

    DIGITS = 27

    high: Node
    low: Node
    exponent: Node
    source: Node | None = None  # the double that it equals, if it came from one

    @classmethod
    def exact(cls, node: Node) -> Wide:
        if node.known is not None:
            mantissa, exponent = math.frexp(node.known)
            place = math.inf if math.isinf(mantissa) else exponent - 1 if mantissa else -math.inf
            return cls(real(2 * mantissa), ZERO, real(place), node)
        return cls(*_normalised(Pair(node)).parts, node)

    @classmethod
    def fraction(cls, value: Fraction) -> Wide:
        exponent = value.numerator.bit_length() - value.denominator.bit_length()
        return cls(*pairs.constant(value / Fraction(2) ** exponent), real(exponent))

    @property
    def parts(self) -> tuple[Node, Node, Node]:
        return self.high, self.low, self.exponent

    @property
    def _mantissa(self) -> Pair:
        return Pair(self.high, self.low)

    @property
    def _pair(self) -> Pair:
        """The value itself, as far as doubles reach."""
        if self.source is not None:
            return Pair(self.source)
        exponent = graph.clamp(self.exponent, -2000, 2000)
        return Pair(elementary.ldexp(self.high, exponent), elementary.ldexp(self.low, exponent))

    @property
    def double(self) -> Node:
        return self._pair.high

    def _aligned(self, other: Wide) -> tuple[Pair, Pair, Node]:
        """Both mantissas on the scale of the larger number, and that scale."""
        top = select(self.exponent > other.exponent, self.exponent, other.exponent)

        def shifted(number: Wide) -> Pair:
            gap = number.exponent - top  # NaN between two zeros or two infinities
            factor = select(gap < _NEGLIGIBLE, 0, power_of_two(select(gap < 0, gap, 0)))
            return pairs.scale(number._mantissa, factor)

        return shifted(self), shifted(other), top

    def plus(self, other: Wide) -> Wide:
        return _called(_plus, self, other)

    def times(self, other: Wide) -> Wide:
        return _called(_times, self, other)

    def over(self, other: Wide) -> Wide:
        return _called(_over, self, other)

    def __neg__(self) -> Wide:
        return Wide(-self.high, -self.low, self.exponent, None if self.source is None else -self.source)

    def magnitude(self) -> Wide:
        return Wide(abs(self.high), select(self.high < 0, -self.low, self.low), self.exponent)

    def sqrt(self) -> Wide:
        even = pairs.scale(self._mantissa, select(elementary.is_odd(self.exponent), 2, 1))
        return _normalised(pairs.sqrt(even), Node("floor", self.exponent * 0.5), Node("sqrt", even.high))

    def exp(self) -> Wide:
        return self.outlined(_exp)

    def expm1(self) -> Wide:
        small = self * self.series([Fraction(1, math.factorial(n + 1)) for n in range(13)], 0.02)
        return Wide.select(abs(self.double) < 0.02, small, self.exp() - 1)

    def log(self) -> Wide:
        return self.outlined(_log)

    def log1p(self) -> Wide:
        # Adding 1 would cost a tiny number the bits of its low part.
        small = self * self.series([Fraction((-1) ** n, n + 1) for n in range(4)], 2.0**-27)
        return (self + 1).log().unless(self.exponent < -27, lambda: small)

    def erfcx(self) -> Wide:
        inverse = 1 / (self + 4)
        return (1 - inverse * 8).series(_ERFCX, 1) * inverse

    def floor(self) -> Wide:
        underflowed = (self.exponent < _NEGLIGIBLE) & (self.high < 0)
        return Wide.exact(select(underflowed, -1, Node("floor", self.double)))

    def quarter_turns(self) -> tuple[Node, Wide]:
        turns, rest = pairs.reduce(self._pair, HALF_PI)
        # The C library reduces huge arguments exactly; atan2 brings its result back to an angle.
        sine, cosine = (Node("foreign", self.double, tag=(name, 0)) for name in ("sin", "cos"))
        angle = Node("foreign", sine, cosine, tag=("atan2", 0))
        far_turns, far_rest = pairs.reduce(Pair(angle), HALF_PI)
        huge = abs(self.double) > _EXACT_REDUCTION
        turns, *parts = graph.select_lazily(huge, (far_turns, *far_rest), (turns, *rest))
        return turns, Wide.select(self.exponent < -2, self, _normalised(Pair(*parts)))

    def series(self, coefficients: Sequence[Fraction], reach: float) -> Wide:
        return _normalised(pairs.polynomial(self._pair, coefficients, reach, self.DIGITS))

    def conditioned(self, function: Callable[[Wide], Wide], error: float, condition: float) -> Wide:
        return function(self)

    def unless(self, mask: Node, exceptional: Callable[[], Wide]) -> Wide:
        return Wide.select(mask, exceptional(), self, lazily=True)

    @classmethod
    def through(cls, function: Callable[..., Node], args: Sequence[Wide]) -> Wide:
        return cls.exact(function(*(arg.double for arg in args)))

    def comparable(self, other: Wide) -> tuple[Node, Node, Node]:
        """Compares after rounding to 53 bits, so that the double 0.1 equals the constant 1/10."""
        if self.source is not None and other.source is not None:
            return self.source, other.source, FALSE
        if ZERO in (self.high, other.high):
            return self.high, other.high, FALSE
        a, b, _ = self._aligned(other)
        return a.high, b.high, FALSE

    @classmethod
    def select(cls, mask: Node, yes: Wide, no: Wide, *, lazily: bool = False) -> Wide:
        if mask in (TRUE, FALSE):
            return yes if mask is TRUE else no
        high, low, exponent = select_parts(mask, yes.parts, no.parts, lazily)
        return Wide(high, low, exponent)

    def doubted(self, mask: Node) -> Wide:
        return self

    def total(self, counter: Node) -> Wide:
        return _from_parts(graph.fold(counter, self.parts, _SUM))

    def product(self, counter: Node) -> Wide:
        return _from_parts(graph.fold(counter, self.parts, _PRODUCT))

    def outlined(self, function: Callable[[Wide], Wide]) -> Wide:
        return _called(function, self)


def _from_parts(parts: Nodes) -> Wide:
    high, low, exponent = parts
    return Wide(high, low, exponent)


def _called(function: Callable[..., Wide], *args: Wide) -> Wide:
    """Each operation is dozens of instructions, so inlining them all would make compiling slow."""
    return _from_parts(graph.call(_on_parts(function), [part for arg in args for part in arg.parts], 3))


@cache
def _on_parts(function: Callable[..., Wide]) -> Callable[..., Nodes]:
    return lambda *parts: function(*(_from_parts(parts[n : n + 3]) for n in range(0, len(parts), 3))).parts


def _normalised(pair: Pair, exponent: Node = ZERO, plain: Node | None = None) -> Wide:
    """`plain` is the result in doubles, which stands in where an infinity has made the pair NaN."""
    if plain is not None:
        sound = pair.low.equals(pair.low)
        pair = Pair(select(sound, pair.high, plain), select(sound, pair.low, 0))
    size = abs(pair.high)
    shift = elementary.binary_exponent(size)
    shift = select(shift > 1022, 1022, shift)
    exponent = select(size.equals(0), -math.inf, select(size < math.inf, exponent + shift, math.inf))
    return Wide(*pairs.scale(pair, power_of_two(-shift)), exponent)


def _plus(x: Wide, y: Wide) -> Wide:
    a, b, exponent = x._aligned(y)
    return _normalised(pairs.add(a, b), exponent, a.high + b.high)


def _times(x: Wide, y: Wide) -> Wide:
    return _normalised(pairs.multiply(x._mantissa, y._mantissa), x.exponent + y.exponent, x.high * y.high)


def _over(x: Wide, y: Wide) -> Wide:
    return _normalised(pairs.divide(x._mantissa, y._mantissa), x.exponent - y.exponent, x.high / y.high)


def _exp(x: Wide) -> Wide:
    value = x.double
    doublings, rest = pairs.reduce(x._pair, LN2)
    mantissa = pairs.add(Pair(ONE), pairs.expm1(rest, x.DIGITS))
    far = select(graph.is_finite(doublings), 1, select(value < 0, 0, value * math.inf))
    near = abs(value) < _EXACT_REDUCTION
    return _normalised(Pair(select(near, mantissa.high, far), select(near, mantissa.low, 0)), doublings)


def _log(x: Wide) -> Wide:
    value = pairs.log(x._mantissa, x.DIGITS, x.exponent)
    ordinary = (x.high > 0) & (x.high < math.inf)
    edge = select(x.high >= 0, x.exponent, math.nan)
    return _normalised(Pair(select(ordinary, value.high, edge), select(ordinary, value.low, 0)))


_SUM = Monoid(Wide.of(0).parts, lambda a, b: (_from_parts(a) + _from_parts(b)).parts)
_PRODUCT = Monoid(Wide.of(1).parts, lambda a, b: (_from_parts(a) * _from_parts(b)).parts)
