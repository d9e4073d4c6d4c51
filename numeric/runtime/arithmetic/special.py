"""Special functions, written once for both arithmetics."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cache
from typing import TypeVar

from numeric.runtime import graph
from numeric.runtime.arithmetic import elementary
from numeric.runtime.arithmetic.number import Number
from numeric.runtime.graph import Node

N = TypeVar("N", bound=Number)

PI = Fraction("3.14159265358979323846264338327950288419716939937510")
_LOG_SQRT_TWO_PI = Fraction("0.91893853320467274178032973640561763986139747363778")
_TWO_E = Fraction("5.43656365691809047072057494270532499551449418739992")
_TWO_OVER_SQRT_PI = Fraction("1.12837916709551257389615890312154517168810125865800")


@cache
def _bernoulli(n: int) -> Fraction:
    return (
        Fraction(1)
        if n == 0
        else -Fraction(sum(math.comb(n + 1, k) * _bernoulli(k) for k in range(n)), n + 1)
    )


def _asymptotic_from(x: Number) -> int:
    """From this argument on, as many terms of Stirling's series reach the arithmetic's precision."""
    return 8 if x.DIGITS < 20 else 16


def _turned_sine(turns: Node, r: N) -> N:
    """sin(turns·π/2 + r)."""
    sine, cosine = (
        (r * r).series([Fraction((-1) ** n, math.factorial(2 * n + odd)) for n in range(16)], 0.62)
        for odd in (1, 0)
    )
    value = r.select(elementary.is_odd(turns), cosine, r * sine)
    return r.select(elementary.is_odd(Node("floor", turns * 0.5)), -value, value)


def sin(x: N) -> N:
    return _turned_sine(*x.quarter_turns())


def cos(x: N) -> N:
    turns, rest = x.quarter_turns()
    return _turned_sine(turns + 1, rest)


def _past_nearest_whole(x: N) -> N:
    """πx, less a multiple of π. Subtracting first keeps the poles of Γ exact."""
    return (x - x.exact(Node("rint", x.double))) * PI


def _raised(x: N, mask: Node, step: int) -> N:
    """x >= 0, plus the step under the mask. Knowing both signs keeps the error bound out of the loop."""
    return x.magnitude() + x.exact(graph.select(mask, step, 0)).magnitude()


def _stirling(y: N) -> N:
    """log Γ(y), for y from `_asymptotic_from` on."""
    start, inverse = _asymptotic_from(y), 1 / y
    tail = (inverse * inverse).series(
        [_bernoulli(2 * n) / (2 * n * (2 * n - 1)) for n in range(1, start)], start**-2
    )
    return (tail * inverse + (_LOG_SQRT_TWO_PI - Fraction(1, 2))) + (y - 0.5) * (y.log() - 1)


def _rising(x: N) -> N:
    """x (x + 1) (x + 2) ..., up to where Stirling's series takes over."""
    coefficients = [1]
    for k in range(1, _asymptotic_from(x)):
        coefficients = [k * a + b for a, b in zip([*coefficients, 0], [0, *coefficients], strict=True)]
    return x * x.series(list(map(Fraction, coefficients)), _asymptotic_from(x))


def _loggamma_of_positive(x: N) -> N:
    start = _asymptotic_from(x)
    small = x.double < start
    large = _raised(x, small, start).conditioned(_stirling, 6, 2)
    shifted = large - x.conditioned(_rising, 2 * start, start).log()
    # At the roots 1 and 2, an exact 0 that keeps the error of x.
    root = (x - 1).double.equals(0) | (x - 2).double.equals(0)
    value = x.select(small, x.select(root, x - x.exact(x.double), shifted), large, lazily=True)
    return value.unless(x.double.equals(math.inf), lambda: x)


def _loggamma(x: N) -> N:
    def reflected() -> N:
        return (PI / _past_nearest_whole(x).outlined(sin).magnitude()).log() - (1 - x).outlined(
            _loggamma_of_positive
        )

    return x.outlined(_loggamma_of_positive).unless(x.double < 0, reflected)


def loggamma(x: N) -> N:
    """log |Γ(x)|."""
    return x.outlined(_loggamma)


def gamma(x: N) -> N:
    size = loggamma(x).exp()
    return size.unless((x.double < 0) & elementary.is_odd(Node("floor", x.double)), lambda: -size)


def _polygamma_of_positive(order: int, x: N) -> N:
    start, factorial = _asymptotic_from(x) + 2 * order, math.factorial(order)
    small = x.double < start
    y = _raised(x, small, start)
    inverse = 1 / y
    terms = [
        _bernoulli(2 * n) * Fraction(math.factorial(2 * n + order - 1), math.factorial(2 * n))
        for n in range(1, _asymptotic_from(x) + 1)
    ]
    tail = (inverse * inverse).series(terms, start**-2) * inverse + Fraction(factorial, 2)
    value = inverse ** (order + 1) * tail + (
        inverse**order * math.factorial(order - 1) if order else -y.log()
    )
    skipped = sum(((1 / (x.magnitude() + k)) ** (order + 1) for k in range(start)), x.of(0))
    return x.select(small, value + skipped * factorial, value, lazily=True) * (-1) ** (order + 1)


def polygamma(order: int, x: N) -> N:
    """The derivative of log Γ of order `order` + 1."""

    def reflected() -> N:
        powers = {1: 1}  # each derivative of the cotangent is a polynomial in it: cot' = -(1 + cot²)
        for _ in range(order):
            powers = {
                n: -(n + 1) * powers.get(n + 1, 0) - (n - 1) * powers.get(n - 1, 0)
                for n in range(max(powers) + 2)
            }
        angle = _past_nearest_whole(x)
        cotangent = angle.outlined(cos) / angle.outlined(sin)
        derivative = sum((cotangent**n * c for n, c in powers.items() if n and c), x.of(powers.get(0, 0)))
        return _polygamma_of_positive(order, 1 - x) * (-1) ** order - derivative * PI ** (order + 1)

    return _polygamma_of_positive(order, x).unless(x.double < 0, reflected)


def _upper_tail(x: N) -> N:
    """erfc(|x|)."""
    return (-(x * x)).exp() * x.magnitude().erfcx()


def erfc(x: N) -> N:
    return x.select(x.double < 0, 2 - _upper_tail(x), _upper_tail(x))


def erf(x: N) -> N:
    terms = [_TWO_OVER_SQRT_PI * Fraction((-1) ** n, math.factorial(n) * (2 * n + 1)) for n in range(24)]
    far = _signed(1 - _upper_tail(x), x)
    return x.select(abs(x.double) < 0.5, x * (x * x).series(terms, 0.25), far)


def erf_difference(a: N, b: N) -> N:
    """erf(a) - erf(b), which far out on one side is a difference of tails."""
    far = (a.double > 0.5) & (b.double > 0.5) | (a.double < -0.5) & (b.double < -0.5)
    return a.select(far, _signed(_upper_tail(b) - _upper_tail(a), a), erf(a) - erf(b))


def tanh(x: N) -> N:
    shortfall = (x.magnitude() * -2).expm1()
    return shortfall / (shortfall + 2) * x.exact(elementary.sign_if(x.double > 0))


def _signed(size: N, like: N) -> N:
    return size * size.exact(elementary.sign_if(like.double < 0))


def _arctangent(x: N) -> N:
    """For x >= 0. The angle is turned back by 0, π/4 or π/2, to within ±π/8."""
    middle, far, one = x.double > math.sqrt(2) - 1, x.double > math.sqrt(2) + 1, x.of(1)
    top = x.select(far, -one, x - x.exact(graph.select(middle, 1, 0)))
    t = top / x.select(far, x, x.select(middle, x + 1, one))
    turns = x.exact(graph.select(far, 2, graph.select(middle, 1, 0)))
    return turns * (PI / 4) + t * (t * t).series([Fraction((-1) ** n, 2 * n + 1) for n in range(36)], 0.172)


def atan(x: N) -> N:
    return _signed(x.magnitude().conditioned(_arctangent, 16, 1), x)


def atan2(y: N, x: N) -> N:
    alike = abs(x.double).equals(abs(y.double)) & ~graph.is_finite(x.double / y.double)  # 0 / 0 or inf / inf
    slope = (y / x).magnitude().unless(alike, lambda: x.exact(graph.select(y.double.equals(0), 0, 1)))
    angle, leftward, downward = slope.conditioned(_arctangent, 16, 1), x < 0, y < 0
    return _signed(x.select(leftward.holds, PI - angle, angle), y).doubted(leftward.doubt | downward.doubt)


def asinh(x: N) -> N:
    size = (x.magnitude() + x * x / (1 + (1 + x * x).sqrt())).log1p()
    return _signed(size, x).unless(abs(x.double).equals(math.inf) & graph.is_nan(size.double), lambda: x)


def power(base: N, exponent: N) -> N:
    """Zero and negative bases are common in data, so they only change a factor of 0 or ±1."""
    zero, rising, negative = base.equals(0), exponent > 0, base < 0
    vanishes = zero.holds & rising.holds & (exponent.double < math.inf)
    whole = exponent.floor().equals(exponent)
    size = base.select(vanishes, base.of(1), base.magnitude())
    sign = graph.select(graph.is_whole(exponent.double), _parity(exponent), math.nan)
    factor = graph.select(vanishes, 0, graph.select(negative.holds, sign, 1))
    doubt = zero.doubt | zero.holds & rising.doubt | negative.holds & whole.doubt
    return (exponent.weighted(size.log(), [base]).exp() * base.exact(factor)).doubted(doubt)


def modulo(a: N, b: N) -> N:
    """With the sign of b, as in Python."""
    if a.is_double and b.is_double:
        x, y = a.double, b.double
        turns = Node("rint", x / y)
        is_quick = (abs(turns) < 2.0**50) & graph.is_finite(y)
        slow = Node("foreign", x, y, tag=("fmod", 0))
        rest = a.exact(graph.select_lazily(~is_quick, [slow], [graph.fma(-turns, y, x)])[0])
    else:
        ratio = a / b
        rest = (a - b * ratio.floor()).denoised().unknown(abs(ratio.double) > 2.0**45)
    opposed = (rest.double < 0) & (b.double > 0) | (rest.double > 0) & (b.double < 0)
    return a.select(opposed, rest + b, rest)


def _parity(k: Number) -> Node:
    return elementary.sign_if(elementary.is_odd(k.double))


def binomial(n: N, k: N) -> N:
    def ordinary(top: N) -> N:
        return gamma(top + 1) / (gamma(k + 1) * gamma(top - k + 1))

    def at_a_pole() -> N:
        """At a negative whole n the poles of Γ cancel, which negating the upper index makes plain."""
        return n.select(k.double < 0, n.of(0), power(n.of(-1), k) * ordinary(k - n - 1))

    return ordinary(n).unless((n.double < 0) & graph.is_whole(n.double), at_a_pole)


def lambertw(x: N) -> N:
    """The principal branch, by two of Fritsch's steps of fourth order from a guess within a few per cent."""
    p, logarithm = (x * _TWO_E + 2).sqrt(), x.log1p()
    near = p * (p * (p * Fraction(11, 72) - Fraction(1, 3)) + 1) - 1
    w = x.select(x.double < -0.25, near, logarithm * (1 - logarithm.log1p() / (logarithm + 2)))
    for _ in range(2):
        w = x.exact(w.double)  # each step starts afresh, so only the last one's rounding counts
        gap = (x / w).log() - w
        q = (w + 1) * (w + 1 + gap * Fraction(2, 3)) * 2
        w += w * (gap / (w + 1) * ((q - gap) / (q - gap * 2)))
    return w.unless((abs(x.double) < 1e-100) | logarithm.double.equals(math.inf), lambda: x)
