"""Integrals that are incomplete gamma, beta or error functions. They save a dimension of quadrature."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from flint import arb

from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value, add, mul
from numeric.evidence.values.polynomials import degree, expanded, factors_of
from numeric.evidence.values.scalars import MAX_ORDER, NAN, ONE, ZERO, incomplete_beta
from numeric.evidence.values.tape import Tape
from numeric.evidence.values.work import work

End = Any  # a ball, or an infinite float


def special_integral(body: Value, slots: Sequence[Node]) -> Callable[[End, End, Sequence[arb]], arb] | None:
    """For a polynomial times x^a (1 - x)^b exp(cx + dx²), with suitable ones of a, b, c and d absent.

    The function that is returned gives NaN where it does not apply, as when the integral diverges.
    """
    x = slots[0]
    rest, exponent = [], []
    powers: dict[Node, list[Value]] = {x: [], g.sub(ONE, x): []}
    rule: Callable[..., list[arb]]
    for factor in factors_of(body, x.mask):
        base, power = factor.args if g.is_op(factor, "pow") else (factor, ONE)
        if not g.mask_of(factor) & x.mask:
            rest.append(factor)
        elif g.is_op(factor, "exp") and degree(factor.args[0], x.mask) <= 2:
            exponent.append(factor.args[0])
        elif g.is_op(base, "abs") and base.args[0] in powers and base.args[0] is not x:
            powers[base.args[0]].append(power)
        elif base in powers and not g.mask_of(power) & x.mask and (base is x or degree(factor, x.mask) > 8):
            powers[base].append(power)
        elif degree(factor, x.mask) <= 12:
            rest.append(factor)
        else:
            return None
    a, b = (add(*parts) for parts in powers.values())
    curve = expanded(add(*exponent), x.mask)
    if g.mask_of(a) & x.mask or g.mask_of(b) & x.mask or (curve and not g.is_zero(b)):
        return None
    if (x, x) in curve:
        if degree(g.power(x, a), x.mask) > 24:
            return None
        rest, rule, shape = [*rest, g.power(x, a)], _gaussian, [curve.get((x,), ZERO), curve[x, x]]
    else:
        rule, shape = (_gamma, [a, curve.get((x,), ZERO)]) if g.is_zero(b) else (_beta, [a, b])
    terms = expanded(mul(*rest, g.apply("exp", curve.get((), ZERO))), x.mask)
    coefficients = [terms.get((x,) * k, ZERO) for k in range(max(map(len, terms), default=0) + 1)]
    tape = Tape([*shape, *coefficients], slots[1:])

    def integral(lower: End, upper: End, parameters: Sequence[arb]) -> arb:
        work.spend(tape.steps + 25 * len(coefficients))
        first, second, *weights = tape.run(*parameters)
        moments = rule(lower, upper, first, second, len(weights))
        return sum((w * m for w, m in zip(weights, moments, strict=True) if not w.is_zero()), arb(0))

    return integral


def _gamma(lower: End, upper: End, a: arb, slope: arb, count: int) -> list[arb]:
    """Of x^(a + k) exp(slope x), for each k below `count`."""
    if type(lower) is float:
        return [NAN] * count

    def moment(s: arb) -> arb:
        if not (lower > 0 or (s > 0 and (lower >= 0 or s.is_integer()))):
            return NAN
        if s > MAX_ORDER and not (lower == 0 and type(upper) is float):
            return NAN
        if slope == 0:
            return (
                (upper**s - lower**s) / s if type(upper) is not float else -(lower**s) / s if s < 0 else NAN
            )
        if type(upper) is float:
            return (-slope * lower).gamma_upper(s) * (-slope) ** -s if slope < 0 else NAN
        if -slope * lower > s:
            return ((-slope * lower).gamma_upper(s) - (-slope * upper).gamma_upper(s)) * (-slope) ** -s
        return (_from_zero(upper, s, slope) - _from_zero(lower, s, slope)) if s > 0 else NAN

    return [moment(a + k + 1) for k in range(count)]


def _from_zero(x: arb, s: arb, slope: arb) -> arb:
    if s > 50 and -slope * x > 20 and x > 0:  # where FLINT may spend seconds on the other form
        return (s.gamma() - (-slope * x).gamma_upper(s)) * (-slope) ** -s
    return x if x == 0 else x**s / s * (slope * x).hypgeom_1f1(s, s + 1)


def _beta(lower: End, upper: End, a: arb, b: arb, count: int) -> list[arb]:
    if not (lower >= 0 and upper <= 1 and a > -1 and b > -1):
        return [NAN] * count

    return [
        incomplete_beta(upper, a + k + 1, b + 1) - incomplete_beta(lower, a + k + 1, b + 1)
        for k in range(count)
    ]


def _gaussian(lower: End, upper: End, slope: arb, curvature: arb, count: int) -> list[arb]:
    if not curvature < 0:
        return [NAN] * count
    variance = -1 / (2 * curvature)
    mean, root = slope * variance, (-curvature).sqrt()
    side = 1 if lower > mean else -1  # measure from the nearer tail, so that nothing cancels

    def tail(x: End) -> arb:
        return arb(2 * (side * x < 0)) if type(x) is float else (side * (x - mean) * root).erfc()

    def edge(x: End, k: int) -> arb:
        return arb(0) if type(x) is float else x**k * (x * (slope + curvature * x)).exp()

    moments = [
        side * (tail(lower) - tail(upper)) * arb.const_sqrt_pi() / (2 * root) * (slope * mean / 2).exp()
    ]
    for k in range(count - 1):
        earlier = k * moments[k - 1] if k else 0
        moments.append(mean * moments[k] + variance * (earlier - edge(upper, k) + edge(lower, k)))
    return moments
