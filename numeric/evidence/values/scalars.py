"""Functions of numbers. A number is an exact rational, or a ball that holds the true value."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import arb, fmpq, fmpz

from numeric.evidence.values.work import OutsideDomain, Undefined, Unevaluable

Number = Any  # fmpq or arb
ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
NAN = arb.nan()
MAX_ORDER = 1000
EXACT_BITS = 4000  # a rational that would grow past this becomes a ball


def whole(x: Any) -> int | None:
    """The integer that `x` certainly is."""
    if type(x) is fmpq:
        return int(x.p) if x.q == 1 else None
    if type(x) is arb and x.is_integer() and abs(x) < 1e300:
        return int(x.unique_fmpz())
    return None


def rational(x: Number | float) -> fmpq:
    """The exact value of a float, or of the middle of a ball."""
    if type(x) is fmpq:
        return x
    middle = arb(x).mid()
    if middle.is_finite() and abs(middle.man_exp()[1]) > 4 * EXACT_BITS:  # writing it out could take for ever
        raise Unevaluable("a number is too large or too small")
    return middle.fmpq()


def rounded(x: Number) -> fmpq:
    """A short rational: `x` itself, or its first five digits or so."""
    x = rational(x)
    if x.height_bits() < 24:
        return x
    unit = fmpq(10) ** (len(str(abs(x.p))) - len(str(x.q)) - 5)
    return (x / unit).round() * unit


def simple_fraction(x: Number, most: int) -> fmpq:
    """The closest fraction whose denominator is at most `most`."""
    x = rational(x)
    return fmpq(*Fraction(int(x.p), int(x.q)).limit_denominator(most).as_integer_ratio())


def blurred(x: Number, error: Number | float) -> arb:
    return arb(x) + arb(0, arb(error).abs_upper())


def log_size(x: arb) -> float:
    """log |x| as a float, which cannot underflow; -inf if `x` may be zero."""
    size = abs(x)
    return float(size.log()) if size > 0 else -math.inf


def _power(base: arb, exponent: arb) -> arb:
    value = base**exponent
    if not value.is_finite() and exponent > 0 and base.is_finite() and base.contains(0):
        return arb(0, (base.abs_upper() ** exponent).abs_upper()) if exponent.is_integer() else NAN
    return value


def _binomial(n: arb, k: arb) -> arb:
    count = whole(k)
    if count is not None and count < 0:
        return arb(0) if n >= 0 else NAN
    if count is not None and count < 200:
        return n.bin(count)
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


def _polygamma(order: arb, x: arb) -> arb:
    n = whole(order)
    if n is None or n < 0:
        return NAN
    return x.digamma() if n == 0 else (-1) ** (n + 1) * order.fac() * (order + 1).zeta(x)


def _order(rank: arb, *values: arb) -> arb:
    k = whole(rank)
    if k is None or not 1 <= k <= len(values) or not all(value.is_finite() for value in values):
        return NAN
    if k in (1, len(values)):
        return reduce(arb.min if k == 1 else arb.max, values)
    ends = (sorted(map(end, values))[k - 1] for end in (arb.lower, arb.upper))
    return arb.union(*ends)


def _product(*factors: arb) -> arb:
    value = math.prod(factors[1:], start=factors[0])
    return value if value.is_finite() or not any(factor.is_zero() for factor in factors) else arb(0)


def _select(index: arb, *values: arb) -> arb:
    k = whole(index)
    return values[k] if k is not None and 0 <= k < len(values) else NAN


def _moderate(function: Callable[..., arb]) -> Callable[..., arb]:
    """FLINT may take minutes over a large order, and cannot be interrupted. The order comes first."""
    return lambda order, *rest: function(order, *rest) if abs(order) < MAX_ORDER else NAN


def incomplete_beta(x: arb, a: arb, b: arb) -> arb:
    """FLINT may take seconds over large orders, or close to 1."""
    if x > 0.95 and a > 0 and b > 0:
        return a.gamma() * b.gamma() * (a + b).rgamma() - incomplete_beta(1 - x, b, a)
    return x if x == 0 else x.beta_lower(a, b) if abs(a) + abs(b) < 300 and not x.contains(0) else NAN


def _beta_between(a: arb, b: arb, x: arb, y: arb) -> arb:
    return incomplete_beta(y, a, b) - incomplete_beta(x, a, b)


# Each gives NaN, or None for a condition, where it cannot give an answer.
ON_BALLS: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(arb, name)
        for name in (
            *("exp", "log", "sin", "cos", "tan", "cot", "sec", "csc", "asin", "acos", "atan", "floor"),
            *("sinh", "cosh", "tanh", "coth", "sech", "csch", "asinh", "acosh", "atanh"),
            *("gamma", "erf", "erfc", "erfinv", "erfcinv", "zeta"),
        )
    },
    "pow": _power,
    "abs": abs,
    "sign": arb.sgn,
    "atan2": arb.atan2,
    "loggamma": arb.lgamma,
    "binomial": _binomial,
    "polygamma": _moderate(_polygamma),
    "lowergamma": _moderate(lambda s, x: x.gamma_lower(s)),
    "uppergamma": _moderate(lambda s, x: x.gamma_upper(s)),
    "betainc": _beta_between,
    "betainc_regularized": lambda a, b, x, y: _beta_between(a, b, x, y) / incomplete_beta(arb(1), a, b),
    "besseli": _moderate(lambda order, x: x.bessel_i(order)),
    "besselj": _moderate(lambda order, x: x.bessel_j(order)),
    "besselk": _moderate(lambda order, x: x.bessel_k(order)),
    "kummer": _moderate(lambda a, b, z: z.hypgeom_1f1(a, b)),
    "order": _order,
    "product": _product,
    "select": _select,
    "negative": lambda x: True if x < 0 else False if x >= 0 else None,
    "nonpositive": lambda x: True if x <= 0 else False if x > 0 else None,
    "zero": lambda x: True if x == 0 else False if x != 0 and x.is_finite() else None,
    "defined": arb.is_finite,
    "not": lambda c: None if c is None else not c,
    "and": lambda *cs: False if False in cs else None if None in cs else True,
    "choose": lambda c, yes, no: NAN if c is None else yes if c else no,
    "require": lambda c: NAN if c is False else arb(1),
}


def _exact_power(base: fmpq, exponent: fmpq) -> fmpq | None:
    top, bottom = int(exponent.p), int(exponent.q)
    if top < 0 and not base:
        raise Undefined("division by zero")
    if bottom == 1 and base.height_bits() * abs(top) <= EXACT_BITS:
        return base**top
    if bottom == 2 and base >= 0 and base.p.is_square() and base.q.is_square():
        return _exact_power(fmpq(base.p.isqrt(), base.q.isqrt()), fmpq(exponent.p))
    return None


def _exact_binomial(n: fmpq, k: fmpq) -> fmpq | None:
    if n.q == k.q == 1 and 0 <= n <= EXACT_BITS:
        return fmpq(math.comb(int(n.p), int(k.p))) if 0 <= k <= n else ZERO
    return None


# Each gives None where the answer is not a rational of modest size.
_ON_RATIONALS: dict[str, Callable[..., Any]] = {
    "pow": _exact_power,
    "abs": abs,
    "sign": lambda x: fmpq((x > 0) - (x < 0)),
    "floor": lambda x: fmpq(x.floor()),
    "exp": lambda x: ONE if x == 0 else None,
    "log": lambda x: ZERO if x == 1 else None,
    "gamma": lambda x: fmpq(fmpz.fac_ui(int(x.p) - 1)) if x.q == 1 and 0 < x < 400 else None,
    "binomial": _exact_binomial,
    "order": lambda k, *values: sorted(values)[int(k.p) - 1] if k.q == 1 and 0 < k <= len(values) else None,
    "negative": lambda x: x < 0,
    "nonpositive": lambda x: x <= 0,
    "zero": lambda x: x == 0,
}


def _is_pole(x: arb) -> bool:
    return x <= 0 and x.is_integer()


_OUTSIDE_DOMAIN: dict[str, Callable[..., bool]] = {
    "pow": lambda x, y: (x < 0 and not y.contains_integer()) or (x == 0 and y < 0),
    "log": lambda x: x <= 0,
    "loggamma": lambda x: x <= 0,
    "gamma": _is_pole,
    "polygamma": lambda _, x: _is_pole(x),
    "asin": lambda x: abs(x) > 1,
    "acos": lambda x: abs(x) > 1,
    "acosh": lambda x: x < 1,
    "atanh": lambda x: abs(x) >= 1,
    "erfinv": lambda x: abs(x) >= 1,
    "order": lambda k, *values: k < 1 or k > len(values),
}


_RATIONAL = {fmpq}


def compute(name: str, arguments: tuple[Number, ...]) -> Any:
    """A function's value, exact if it can be. Raises where there is none."""
    exact = _ON_RATIONALS.get(name)
    if exact and set(map(type, arguments)) == _RATIONAL and (value := exact(*arguments)) is not None:
        return value
    balls = [arb(x) for x in arguments]
    value = ON_BALLS[name](*balls)
    if value is None:
        raise Unevaluable("two numbers are too close to compare")
    if type(value) is bool or value.is_finite():
        return value
    if name in _OUTSIDE_DOMAIN and _OUTSIDE_DOMAIN[name](*balls):
        if name == "pow" and balls[0] == 0:
            raise Undefined("division by zero")
        raise OutsideDomain(f"{'a power' if name == 'pow' else name} is taken outside its domain")
    raise Unevaluable("a number is too large, or too close to a singular point")
