"""Double-double arithmetic: a number is the unevaluated sum of two doubles, good to 106 bits."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from numeric.runtime import elementary
from numeric.runtime.graph import ZERO, Node, fma, real
from numeric.runtime.number import significant

DIGITS = 27  # to which series are summed


class Pair(NamedTuple):
    high: Node
    low: Node = ZERO


def constant(value: Fraction) -> Pair:
    high = float(value)
    return Pair(real(high), real(float(value - Fraction(high))))


def _renormalised(high: Node, low: Node) -> Pair:
    total = high + low
    return Pair(total, low - (total - high))


def scale(a: Pair, power_of_two: Node) -> Pair:
    return Pair(a.high * power_of_two, ZERO if a.low is ZERO else a.low * power_of_two)


def add(a: Pair, b: Pair) -> Pair:
    high, lost = elementary.two_sum(a.high, b.high)
    return _renormalised(high, lost + (a.low + b.low))


def multiply(a: Pair, b: Pair) -> Pair:
    high = a.high * b.high
    low = fma(a.high, b.high, -high)
    for big, small in ((a.high, b.low), (b.high, a.low)):
        if small is not ZERO:
            low = fma(big, small, low)
    return _renormalised(high, low)


def divide(a: Pair, b: Pair) -> Pair:
    quotient = a.high / b.high
    remainder = fma(-quotient, b.low, fma(-quotient, b.high, a.high) + a.low)
    return _renormalised(quotient, remainder / b.high)


def sqrt(a: Pair) -> Pair:
    root = Node("sqrt", a.high)
    return _renormalised(root, (fma(-root, root, a.high) + a.low) / (root + root))


def polynomial(x: Pair, coefficients: Sequence[Fraction], reach: float) -> Pair:
    """Lowest degree first, for |x| <= reach. Terms that are small enough are summed in plain doubles."""
    terms = coefficients[: significant(coefficients, reach, DIGITS)]
    careful = significant(terms, reach, DIGITS - 16)
    high, low = elementary.polynomial(x.high, [*map(float, terms[careful:])] or [0]), ZERO
    # Compensated Horner: the losses of each step form a second polynomial, evaluated alongside.
    for degree in reversed(range(careful)):
        term, product = constant(terms[degree]), high * x.high
        lost = fma(high, x.high, -product)
        lost = lost if x.low is ZERO else fma(high, x.low, lost)
        leads = abs(terms[degree]) > sum(abs(c) * reach**n for n, c in enumerate(terms[degree + 1 :], 1))
        high, rounding = (
            _renormalised(term.high, product) if leads else elementary.two_sum(term.high, product)
        )
        low = fma(low, x.high, lost + (rounding + term.low))
    return _renormalised(high, low)


def reduce(x: Pair, period: Sequence[float]) -> tuple[Node, Pair]:
    """The nearest whole number of periods, and what is left. The period is a sum of three doubles."""
    count = Node("rint", x.high * (1 / period[0]))
    rest = Pair(*elementary.two_sum(fma(count, -period[0], x.high), x.low))
    return count, add(rest, multiply(Pair(-count), Pair(real(period[1]), real(period[2]))))


def expm1(r: Pair) -> Pair:
    """For |r| <= log(2) / 2."""
    return multiply(r, polynomial(r, [Fraction(1, math.factorial(n + 1)) for n in range(22)], reach=0.35))


def log(mantissa: Pair) -> Pair:
    """For a mantissa between √½ and √2, by the series of 2 atanh((m - 1) / (m + 1))."""
    total, lost = _renormalised(real(1), mantissa.high)
    s = divide(_renormalised(mantissa.high - 1, mantissa.low), Pair(total, lost + mantissa.low))
    return multiply(s, polynomial(multiply(s, s), [Fraction(2, 2 * n + 1) for n in range(20)], reach=0.03))
