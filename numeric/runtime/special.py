"""Special functions, written once for both arithmetics."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cache
from typing import TypeVar

from numeric.runtime import elementary, graph
from numeric.runtime.graph import Node
from numeric.runtime.number import Number

N = TypeVar("N", bound=Number)

PI = Fraction("3.14159265358979323846264338327950288419716939937510")
_LOG_SQRT_TWO_PI = Fraction("0.91893853320467274178032973640561763986139747363778")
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


def _taylor(x: N, coefficients: list[Fraction], reach: float) -> N:
    """A series, cut where its terms are negligible for |x| <= reach."""
    return x.series([c for n, c in enumerate(coefficients) if abs(c) * reach**n > 10.0**-x.DIGITS])


def _turned_sine(turns: Node, r: N) -> N:
    """sin(turns·π/2 + r)."""
    sine, cosine = (
        _taylor(r * r, [Fraction((-1) ** n, math.factorial(2 * n + odd)) for n in range(16)], 0.62)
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


def _stirling(x: N) -> N:
    """log Γ(x) for x >= 0. At the roots 1 and 2 it is an exact 0 that keeps the error of x."""
    start = _asymptotic_from(x)
    rising = [Fraction(1)]  # the coefficients of (x + 1)(x + 2)...(x + start - 1)
    for k in range(1, start):
        rising = [k * a + b for a, b in zip([*rising, Fraction(0)], [Fraction(0), *rising], strict=True)]
    x = abs(x)
    small = x.double < start
    y = x.select(small, x + start, x)
    tail = [_bernoulli(2 * n) / (2 * n * (2 * n - 1)) for n in range(1, start + 1)]
    inverse = 1 / y
    value = (y - 0.5) * (y.log() - 1) + (
        (inverse * inverse).series(tail) * inverse + (_LOG_SQRT_TWO_PI - Fraction(1, 2))
    )
    value = x.select(small, value - (x * x.series(rising)).log(), value, lazily=True)
    value = x.select(x.double.equals(math.inf), x, value)
    return x.select((x - 1).double.equals(0) | (x - 2).double.equals(0), x - x.exact(x.double), value)


def _loggamma(x: N) -> N:
    negative = x.double < 0
    value = x.select(negative, 1 - x, x).outlined(_stirling)
    reflected = (PI / abs(_past_nearest_whole(x).outlined(sin))).log() - value
    return x.select(negative, reflected, value, lazily=True)


def loggamma(x: N) -> N:
    """log |Γ(x)|."""
    return x.outlined(_loggamma)


def gamma(x: N) -> N:
    negative = (x.double < 0) & elementary.is_odd(Node("floor", x.double))
    return x.exact(elementary.sign_if(negative)) * loggamma(x).exp()


def polygamma(order: int, x: N) -> N:
    """The derivative of log Γ of order `order` + 1."""
    negative = x.double < 0
    z = x.select(negative, 1 - x, x)
    start = _asymptotic_from(x) + 2 * order
    small = z.double < start
    y = z.select(small, z + start, z)
    inverse, factorial = 1 / y, math.factorial(order)
    tail = [
        _bernoulli(2 * n) * Fraction(math.factorial(2 * n + order - 1), math.factorial(2 * n))
        for n in range(1, _asymptotic_from(x) + 1)
    ]
    leading = inverse**order * math.factorial(order - 1) if order else -y.log()
    value = leading + inverse ** (order + 1) * (
        (inverse * inverse).series(tail) * inverse + Fraction(factorial, 2)
    )
    skipped = sum(((1 / (z + k)) ** (order + 1) for k in range(start)), x.of(0))
    value = x.select(small, value + skipped * factorial, value, lazily=True)

    # Each derivative of the cotangent is a polynomial in it: cot' = -(1 + cot²).
    powers = {1: 1}
    for _ in range(order):
        powers = {
            n: -(n + 1) * powers.get(n + 1, 0) - (n - 1) * powers.get(n - 1, 0)
            for n in range(max(powers) + 2)
        }
    angle = _past_nearest_whole(x)
    cotangent = angle.outlined(cos) / angle.outlined(sin)
    derivative = sum((cotangent**n * c for n, c in powers.items() if n and c), x.of(powers.get(0, 0)))
    return x.select(
        negative, -value - derivative * PI ** (order + 1), value * (-1) ** (order + 1), lazily=True
    )


def _upper_tail(x: N) -> N:
    """erfc(|x|)."""
    return (-(x * x)).exp() * x.through(elementary.erfcx, [abs(x)], 1)


def erfc(x: N) -> N:
    return x.select(x.double < 0, 2 - _upper_tail(x), _upper_tail(x))


def erf(x: N) -> N:
    terms = [_TWO_OVER_SQRT_PI * Fraction((-1) ** n, math.factorial(n) * (2 * n + 1)) for n in range(24)]
    far = (1 - _upper_tail(x)) * x.exact(elementary.sign_if(x.double < 0))
    return x.select(abs(x.double) < 0.5, x * _taylor(x * x, terms, 0.25), far)


def tanh(x: N) -> N:
    shortfall = (abs(x) * -2).expm1()
    return shortfall / (shortfall + 2) * x.exact(elementary.sign_if(x.double > 0))


def power(base: N, exponent: N) -> N:
    whole = exponent.equals(exponent.exact(Node("rint", exponent.double)))
    parity = graph.select(whole.holds, elementary.sign_if(elementary.is_odd(exponent.double)), math.nan)
    sign = base.select((base < 0).holds, base.exact(parity).doubted(whole.doubt), base.of(1))
    return sign * weighted(exponent, abs(base).log()).exp()


def weighted(weight: N, logarithm: N, *inputs: N) -> N:
    """weight·logarithm, taken to be 0 where the weight is 0, unless one of `inputs` is NaN."""
    vanishes = weight.equals(0)
    mask = vanishes.holds
    for value in inputs:
        mask &= ~graph.is_nan(value.double)
    return weight.select(mask, weight.of(0).doubted(vanishes.doubt), weight * logarithm)
