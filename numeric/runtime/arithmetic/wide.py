"""Numbers with 106 bits and an exponent that does not overflow, for points that `fast` doubts.

A formula evaluated as written in this arithmetic survives the cancellation of twenty digits, and
Γ(10⁹) or exp(-10⁶) are ordinary values. It is branch-free too, so it runs in the same SIMD loops.
Each number carries the order of magnitude of its error, which tells where even this is not enough.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, reduce

from numeric.runtime import graph
from numeric.runtime.arithmetic import elementary, pairs
from numeric.runtime.arithmetic.elementary import HALF_PI, LN2, power_of_two
from numeric.runtime.arithmetic.number import Number, select_parts
from numeric.runtime.arithmetic.pairs import Pair
from numeric.runtime.graph import FALSE, ONE, TRUE, ZERO, Monoid, Node, Nodes, real, select

_NEGLIGIBLE = -1020  # a term this many binary places below another does not reach its low part
_EXACT_REDUCTION = 2.0**50  # beyond it, counting periods in a double is no longer exact
_NONE = real(-math.inf)  # the noise of an exact number
# In bits:
_SERIES = 88  # the precision of a series
_FOREIGN, _CONDITION = 49, 7  # that of another library's function, and what it may lose of its argument's
_WANTED = 38
_CLEAR = 10  # a value so far above its noise is not a rounded 0
_SWAMPED = -45  # a term so far below another may be lost in it
_LARGEST_NOISE = 1024  # that of a double; more is doubt of an exponent
_PARTS = 5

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
    noise: Node = _NONE  # about log2 of the absolute error; inf if nothing is known of the value
    swamped: Node = ZERO  # 1 if a term on the way was tiny beside another
    source: Node | None = None  # the double that it equals, if it came from one

    @classmethod
    def exact(cls, node: Node) -> Wide:
        if node.known is not None:
            mantissa, exponent = math.frexp(node.known)
            place = math.inf if math.isinf(mantissa) else exponent - 1 if mantissa else -math.inf
            return cls(real(2 * mantissa), ZERO, real(place), source=node)
        return replace(_normalised(Pair(node)), source=node)

    @classmethod
    def fraction(cls, value: Fraction) -> Wide:
        exponent = value.numerator.bit_length() - value.denominator.bit_length()
        high, low = pairs.constant(value / Fraction(2) ** exponent)
        return cls(high, low, real(exponent), real(exponent - 104))

    @property
    def parts(self) -> Nodes:
        return self.high, self.low, self.exponent, self.noise, self.swamped

    @property
    def _tail(self) -> Node:
        """log2 of what the nearest double leaves out."""
        return select(self.low.equals(0), _NONE, self.exponent + elementary.binary_exponent(abs(self.low)))

    @property
    def _is_clear(self) -> Node:
        return self.exponent > self.noise + _CLEAR

    @property
    def _is_lost(self) -> Node:
        """Whether it may be 0, or of either sign. The noise of exp(10²⁰) is only doubt of its exponent."""
        return self.noise - self.exponent > graph.clamp(abs(self.exponent), 0, 1e300) * 2.0**-44

    def _swamped_by(self, exponent: Node) -> Node:
        return (self.exponent < exponent + _SWAMPED) & self._is_clear

    def _made_from(
        self, operands: Sequence[Wide], *noises: Node, unknown: Node = FALSE, swamps: Node = FALSE
    ) -> Wide:
        """With the largest of these noises, and of its own rounding. An infinity or NaN has none."""
        noise = select(self.exponent < math.inf, _largest(self._tail - 51, *noises), _NONE)
        unknown = reduce(Node.__or__, (x.noise.equals(math.inf) for x in operands), unknown)
        swamped = select(swamps, 1, _largest(*(x.swamped for x in operands)))
        return Wide(self.high, self.low, self.exponent, select(unknown, math.inf, noise), swamped)

    def untrusted(self, floor: float) -> Node:
        """Where more digits would change the double.

        Nothing but noise is left of an identity, as in sin²x + cos²x - 1, and such points come by the
        million. So that counts as 0, unless a term was swamped that might have been the whole result.
        """
        least = math.log2(floor) - _WANTED if floor else -1073
        inexact = (self.noise > _largest(self.exponent - _WANTED, real(least))) | self.noise.equals(math.inf)
        overflows = (self.exponent > 1024) & (self.noise < math.inf) & ~self._is_lost
        return inexact & ~overflows & (self._is_clear | (self.swamped > 0))

    def ending(self, floor: float) -> tuple[Node, Node]:
        """`double` and `untrusted` by one call, for a formula with many results."""
        if self.source is not None:
            return self.source, FALSE
        value, doubt = graph.call(_ending(floor), self.parts, 2)
        return value, graph.from_real(doubt, "mask")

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

    @property
    def is_double(self) -> bool:
        return self.source is not None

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
        source = None if self.source is None else -self.source
        return replace(self, high=-self.high, low=-self.low, source=source)

    def magnitude(self) -> Wide:
        return replace(self, high=abs(self.high), low=select(self.high < 0, -self.low, self.low), source=None)

    def sqrt(self) -> Wide:
        return self.outlined(_sqrt)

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
        whole = Wide.exact(select(underflowed, -1, Node("floor", self.double)))
        if self.source is not None:
            return whole
        # A large number has units in its low part, where rounding must not cross a step.
        high, low = self._pair
        large = (abs(high) > _EXACT_REDUCTION) & graph.is_whole(high)
        units = select(large, Node("floor", low + 2.0**-30), 0)
        return (whole + Wide.exact(units)).unknown(large & (self.noise > -30))

    def quarter_turns(self) -> tuple[Node, Wide]:
        turns, rest = pairs.reduce(self._pair, HALF_PI)
        # The C library reduces huge arguments exactly; atan2 brings its result back to an angle.
        sine, cosine = (Node("foreign", self.double, tag=(name, 0)) for name in ("sin", "cos"))
        angle = Node("foreign", sine, cosine, tag=("atan2", 0))
        far_turns, far_rest = pairs.reduce(Pair(angle), HALF_PI)
        huge = abs(self.double) > _EXACT_REDUCTION
        turns, *parts = graph.select_lazily(huge, (far_turns, *far_rest), (turns, *rest))
        noise = select(huge, _largest(self._tail, real(-_FOREIGN)), self.exponent - 140)
        reduced = _normalised(Pair(*parts))._made_from([self], self.noise, noise, swamps=huge)
        return turns, Wide.select(self.exponent < -2, self, reduced)

    def series(self, coefficients: Sequence[Fraction], reach: float) -> Wide:
        value = _normalised(pairs.polynomial(self._pair, coefficients, reach, self.DIGITS))
        relative = _largest(self.noise + 2, self.exponent - (math.log2(reach) + _SERIES))
        return value._made_from([self], value.exponent + relative, swamps=self._swamped_by(ZERO))

    def conditioned(self, function: Callable[[Wide], Wide], error: float, condition: float) -> Wide:
        return function(self)

    def unless(self, mask: Node, exceptional: Callable[[], Wide]) -> Wide:
        return Wide.select(mask, exceptional(), self, lazily=True)

    @classmethod
    def through(cls, function: Callable[..., Node], args: Sequence[Wide]) -> Wide:
        value = cls.exact(double := function(*(arg.double for arg in args)))
        relative = _largest(real(-_FOREIGN), *(arg.noise - arg.exponent + _CONDITION for arg in args))
        underflowed, size = abs(double) < elementary.TINY, _largest(*(abs(arg.double) for arg in args))
        # NaN is mostly the edge of a domain, but SciPy also gives up on huge arguments.
        unknown = (abs(double).equals(math.inf) | graph.is_nan(double) & (size > 1e8)) & (size < math.inf)
        unknown = reduce(Node.__or__, (arg._beyond_doubles for arg in args), unknown)
        return value._made_from(
            args,
            value.exponent + relative,
            select(underflowed, -1074, _NONE),
            unknown=unknown,
            swamps=unknown | underflowed | (abs(abs(double) - 1) < 2.0 ** (_CLEAR - _FOREIGN)),
        )

    @property
    def _beyond_doubles(self) -> Node:
        """Where `double` has underflowed or overflowed. A function such as x**0.001 would show that."""
        if self.source is not None:
            return FALSE
        return (abs(self.exponent) > 1024) & (abs(self.high) > 0) & (self.exponent < math.inf)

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
        return Wide(*select_parts(mask, yes.parts, no.parts, lazily))

    def doubted(self, mask: Node) -> Wide:
        return self

    def unknown(self, mask: Node) -> Wide:
        return Wide(
            self.high,
            self.low,
            self.exponent,
            select(mask, math.inf, self.noise),
            select(mask, 1, self.swamped),
        )

    def denoised(self) -> Wide:
        lost = (self.exponent <= self.noise + _CLEAR) & (self.noise < _LARGEST_NOISE)
        return Wide.select(lost, replace(Wide.of(0), noise=self.noise, swamped=self.swamped), self)

    def total(self, counter: Node) -> Wide:
        return Wide(*graph.fold(counter, self.parts, _SUM))

    def product(self, counter: Node) -> Wide:
        return Wide(*graph.fold(counter, self.parts, _PRODUCT))

    def outlined(self, function: Callable[[Wide], Wide]) -> Wide:
        return _called(function, self)


def _largest(*nodes: Node) -> Node:
    """NaN, which is what comes of the noise of an exact 0 or infinity, is passed over."""
    return reduce(lambda most, node: select(node > most, node, most), nodes, _NONE)


def _called(function: Callable[..., Wide], *args: Wide) -> Wide:
    """Each operation is dozens of instructions, so inlining them all would make compiling slow."""
    return Wide(*graph.call(_on_parts(function), [part for arg in args for part in arg.parts], _PARTS))


@cache
def _on_parts(function: Callable[..., Wide]) -> Callable[..., Nodes]:
    return lambda *parts: (
        function(*(Wide(*parts[n : n + _PARTS]) for n in range(0, len(parts), _PARTS))).parts
    )


@cache
def _ending(floor: float) -> Callable[..., Nodes]:
    return lambda *parts: (Wide(*parts).double, graph.as_real(Wide(*parts).untrusted(floor)))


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
    dropped = (select(z.exponent < exponent + _NEGLIGIBLE, z.exponent, _NONE) for z in (x, y))
    return _normalised(pairs.add(a, b), exponent, a.high + b.high)._made_from(
        [x, y], x.noise, y.noise, *dropped, swamps=x._swamped_by(exponent) | y._swamped_by(exponent)
    )


def _times(x: Wide, y: Wide) -> Wide:
    value = _normalised(pairs.multiply(x._mantissa, y._mantissa), x.exponent + y.exponent, x.high * y.high)
    return value._made_from([x, y], x.noise + _largest(y.exponent, y.noise), y.noise + x.exponent)


def _over(x: Wide, y: Wide) -> Wide:
    value = _normalised(pairs.divide(x._mantissa, y._mantissa), x.exponent - y.exponent, x.high / y.high)
    noises = x.noise - y.exponent, value.exponent + (y.noise - y.exponent)
    return value._made_from([x, y], *noises, unknown=y._is_lost | y.high.equals(0) & x._is_lost)


def _sqrt(x: Wide) -> Wide:
    even = pairs.scale(x._mantissa, select(elementary.is_odd(x.exponent), 2, 1))
    value = _normalised(pairs.sqrt(even), Node("floor", x.exponent * 0.5), Node("sqrt", even.high))
    noise = x.noise - _largest(value.exponent, x.noise * 0.5)
    return value._made_from([x], noise, unknown=x._is_lost & (x.high < 0))


def _exp(x: Wide) -> Wide:
    value = x.double
    doublings, rest = pairs.reduce(x._pair, LN2)
    mantissa = pairs.add(Pair(ONE), pairs.expm1(rest, x.DIGITS))
    far = select(graph.is_finite(doublings), 1, select(value < 0, 0, value * math.inf))
    near = abs(value) < _EXACT_REDUCTION
    power = _normalised(Pair(select(near, mantissa.high, far), select(near, mantissa.low, 0)), doublings)
    # An error of more than 1 in x is one in the result's exponent.
    error = _largest(x.noise, select(near, graph.clamp(x.exponent, -math.inf, 0) - _SERIES, x.exponent - 48))
    relative = select(error < 0, error, power_of_two(graph.clamp(Node("floor", error), 0, 1020) + 2))
    return power._made_from([x], power.exponent + relative, swamps=~near | x._swamped_by(ZERO))


def _log(x: Wide) -> Wide:
    value = pairs.log(x._mantissa, x.DIGITS, x.exponent)
    ordinary = (x.high > 0) & (x.high < math.inf)
    edge = select(x.high >= 0, x.exponent, math.nan)
    logarithm = _normalised(Pair(select(ordinary, value.high, edge), select(ordinary, value.low, 0)))
    relative = x.noise - x.exponent
    noise = select(relative > 1, elementary.binary_exponent(relative) + 1, relative)
    return logarithm._made_from([x], noise, logarithm.exponent - _SERIES, unknown=x._is_lost)


_SUM = Monoid(Wide.of(0).parts, lambda a, b: (Wide(*a) + Wide(*b)).parts)
_PRODUCT = Monoid(Wide.of(1).parts, lambda a, b: (Wide(*a) * Wide(*b)).parts)
