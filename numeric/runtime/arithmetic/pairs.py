"""Double-double arithmetic: a number is the unevaluated sum of two doubles, good to 106 bits."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import Context
from fractions import Fraction
from typing import NamedTuple

from numeric.runtime.arithmetic import elementary
from numeric.runtime.arithmetic.number import significant
from numeric.runtime.graph import ZERO, Node, fma, real


class Pair(NamedTuple):
    high: Node
    low: Node = ZERO


def constant(value: Fraction) -> Pair:
    high = float(value)
    return Pair(real(high), real(float(value - Fraction(high))))


def _renormalised(high: Node, low: Node) -> Pair:
    total = high + low
    return Pair(total, ZERO if low is ZERO else low - (total - high))


def scale(a: Pair, power_of_two: Node) -> Pair:
    return Pair(a.high * power_of_two, ZERO if a.low is ZERO else a.low * power_of_two)


def add(a: Pair, b: Pair) -> Pair:
    high, lost = elementary.two_sum(a.high, b.high)
    return Pair(high, lost) if a.low is b.low is ZERO else _renormalised(high, lost + (a.low + b.low))


def multiply(a: Pair, b: Pair) -> Pair:
    return _product(a, b) if a.low is b.low is ZERO else _renormalised(*_product(a, b))


def _product(a: Pair, b: Pair) -> Pair:
    """Its high part may be an ulp or two from the nearest double, as may that of `_quotient`."""
    high = a.high * b.high
    low = fma(a.high, b.high, -high)
    for big, small in ((a.high, b.low), (b.high, a.low)):
        if small is not ZERO:
            low = fma(big, small, low)
    return Pair(high, low)


def divide(a: Pair, b: Pair) -> Pair:
    return _renormalised(*_quotient(a, b))


def _quotient(a: Pair, b: Pair) -> Pair:
    quotient = a.high / b.high
    remainder = fma(-quotient, b.high, a.high) + a.low
    remainder = remainder if b.low is ZERO else fma(-quotient, b.low, remainder)
    return Pair(quotient, remainder / b.high)


def sqrt(a: Pair) -> Pair:
    root = Node("sqrt", a.high)
    return _renormalised(root, (fma(-root, root, a.high) + a.low) / (root + root))


def polynomial(x: Pair, coefficients: Sequence[Fraction], reach: float, digits: int) -> Pair:
    """Lowest degree first, for |x| <= reach. Terms that are small enough are summed in plain doubles."""
    terms = coefficients[: significant(coefficients, reach, digits)]
    careful = significant(terms, reach, digits - 16)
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


def expm1(r: Pair, digits: int) -> Pair:
    """For |r| <= log(2) / 2."""
    return multiply(r, polynomial(r, [Fraction(1, math.factorial(n + 1)) for n in range(22)], 0.35, digits))


def log(x: Pair, digits: int, doublings: Node = ZERO) -> Pair:
    """log(x·2**doublings), for TINY <= x < 1 / TINY.

    x is 2**k m, where m is near one of sixteen numbers c, and log(m / c) is 2 atanh((m - c) / (m + c)).
    """
    k, mantissa, factor, centre, index = elementary.sixteenths(x.high)
    low = ZERO if x.low is ZERO else x.low * factor
    total, lost = _renormalised(centre, mantissa)
    s = _quotient(_renormalised(mantissa - centre, low), Pair(total, lost + low))
    atanh = polynomial(_product(s, s), [Fraction(2, 2 * n + 1) for n in range(12)], 2.0**-12, digits)
    # The high parts are so short that k log(2) + log(c) is exact in them, for any k that a double has.
    high, rest = (
        elementary.look_up(table, index)
        for table in zip(*map(_split_log, elementary.SIXTEENTHS), strict=True)
    )
    two = _split_log(2)
    if doublings is ZERO:
        whole = Pair(fma(k, two[0], high), fma(k, two[1], rest))
    else:
        whole = add(multiply(Pair(k + doublings), Pair(*map(real, elementary.LN2[:2]))), Pair(high, rest))
    near = _product(s, atanh)
    total, lost = _renormalised(whole.high, near.high)  # the first is 0 or the larger
    return _renormalised(total, lost + (whole.low + near.low))


def _split_log(value: float) -> tuple[float, float]:
    exact = Fraction(Context(prec=40).ln(Context().create_decimal_from_float(value)))
    high = Fraction(round(exact * 2**42), 2**42)
    return float(high), float(exact - high)
