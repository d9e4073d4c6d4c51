"""Normal forms of powers, logarithms and special functions, given the forms of their arguments."""

from __future__ import annotations

from fractions import Fraction
from math import ceil
from typing import TYPE_CHECKING

import sympy as sp

from derivations.algebra.forms import (
    LARGEST_POWER,
    ONE,
    ZERO,
    Base,
    Exponent,
    Form,
    Logarithm,
    NoForm,
    Radical,
    add,
    as_form,
    from_base,
    from_powers,
    multiply,
    order,
    product,
    total,
)
from derivations.algebra.signs import NONNEGATIVE, NONPOSITIVE, POSITIVE
from derivations.terms import NormalCdf

if TYPE_CHECKING:
    from derivations.algebra.context import Context


def positive_powers(form: Form, context: Context) -> tuple[dict[Base, Exponent], Form]:
    """Split a form into powers of nonnegative bases, and a rest whose sign is not known to be plus."""
    scale, powers = form.factored()
    if not scale:
        return {}, ZERO
    size = abs(Fraction(scale))
    found: list[tuple[Base, Exponent]] = [
        (int(p), int(n)) for p, n in sp.factorint(size.numerator, limit=10**4).items()
    ]
    found += [(int(p), -int(n)) for p, n in sp.factorint(size.denominator, limit=10**4).items()]
    rest = as_form(1 if scale > 0 else -1)
    for base, power in powers.items():
        signs = context.signs.of_base(base)
        if signs <= NONNEGATIVE or isinstance(power, Fraction):  # a root is taken of nothing negative
            found.append((base, power))
        elif isinstance(power, int) and signs <= NONPOSITIVE:
            found.append((-from_base(base), power))
            rest *= (-1) ** abs(power)
        elif isinstance(power, int) and power % 2 == 0:
            found.append((_magnitude(base), power))
        else:
            rest *= from_powers({base: power})
    merged: dict[Base, Exponent] = {}
    for base, power in found:
        merged[base] = add(merged.get(base, 0), power)
    return merged, rest


def _magnitude(base: Base) -> Radical:
    form = from_base(base)
    return Radical(sp.Abs(form.expr, evaluate=False), form**2)


def _as_base(form: Form) -> Base:
    scale, powers = form.factored()
    return next(iter(powers)) if scale == 1 and list(powers.values()) == [1] else form


def power(base: Form, exponent: Form, context: Context) -> Form:
    if isinstance(exponent.exponent, int):
        return base**exponent.exponent
    if not base:
        if context.signs.of_form(exponent) <= POSITIVE:
            return ZERO
        raise NoForm("a power of zero")
    powers, rest = positive_powers(base, context)
    euler = exponential(exponent * powers.pop(sp.E, 0), context)
    result = euler * from_powers({each: multiply(n, exponent) for each, n in powers.items()})
    if rest == ONE:
        return result
    if not context.is_whole(exponent):
        if rest.number is not None:
            raise NoForm("a root of a negative number")
        return result * from_powers({_as_base(rest): exponent.exponent})
    scale, unknown = rest.factored()
    result *= from_powers({each: multiply(n, exponent) for each, n in unknown.items()})
    parity = total(each for each in exponent.summands() if not context.is_whole(each / 2))
    return result if scale == 1 else result * from_powers({-1: parity.exponent})


def exponential(exponent: Form, context: Context) -> Form:
    """exp(c log b) is b^c, so that no logarithm is left bare in an exponent."""
    powers: dict[Base, list[Form]] = {}
    for monomial, c in exponent.terms.items():
        logs = [(base, n) for base, n in monomial if isinstance(base, Logarithm)]
        lone = len(logs) == 1 and logs[0][1] == 1
        base, rest = (logs[0][0].of, monomial - {logs[0]}) if lone else (sp.E, monomial)
        powers.setdefault(base, []).append(Form({rest: c}, exponent.below))
    return from_powers({base: total(parts).exponent for base, parts in powers.items()})


def logarithm(form: Form, context: Context) -> Form:
    powers, rest = positive_powers(form, context)
    if rest.number not in (None, 1):
        raise NoForm("the logarithm of a number that is not positive")
    if rest != ONE:
        powers[_as_base(rest)] = 1
    return total((ONE if base is sp.E else from_base(Logarithm(base))) * n for base, n in powers.items())


def absolute(form: Form, context: Context) -> Form:
    powers, rest = positive_powers(form, context)
    scale, unknown = rest.factored()
    return (
        from_powers(powers)
        * from_powers({_magnitude(base): n for base, n in unknown.items()})
        * abs(Fraction(scale))
    )


def _shifted(z: Form, context: Context) -> tuple[Form, list[Form], int]:
    """The point z - k whose constant part lies in [0, 1], the points between, and the sign of k."""
    k = ceil(z.offset) - 1
    if z.offset == k + 1 and context.signs.of_form(z - k - 1) == POSITIVE:  # no pole is in the way
        k += 1
    if abs(k) > LARGEST_POWER or (z.number is not None and k < 0 and z.number == k + 1):
        raise NoForm("a pole, or too large a factorial")
    return z - k, [min(z, z - k, key=lambda each: each.offset) + j for j in range(abs(k))], 1 if k > 0 else -1


def gamma(z: Form, context: Context) -> Form:
    anchor, between, side = _shifted(z, context)
    value = sp.gamma(anchor.expr)
    start = context.atom(value) if isinstance(value, sp.gamma) else context.form(value)
    return product([start, *(each**side for each in between)])


def polygamma(n: int, z: Form, context: Context) -> Form:
    anchor, between, side = _shifted(z, context)
    value = sp.polygamma(n, anchor.expr)
    start = context.atom(value) if isinstance(value, sp.polygamma) else context.form(value)
    return start + total(each ** (-n - 1) for each in between) * int(side * (-1) ** n * sp.factorial(n))


def is_negated(form: Form) -> bool:
    """True of exactly one of f and -f, so that an odd or even function has one normal form."""
    return bool(form) and form.terms[max(form.terms, key=order)] < 0


def normal_cdf(z: Form, context: Context) -> Form:
    if is_negated(z):
        return 1 - normal_cdf(-z, context)
    return context.atom(NormalCdf(z.expr)) if z else as_form(Fraction(1, 2))


def sine(angle: Form, context: Context) -> Form:
    value = sp.sin(angle.expr)
    if not isinstance(value, sp.sin) or value.args[0] != angle.expr:
        return context.form(value)
    return from_base(Radical(value, 1 - context.form(sp.cos(angle.expr)) ** 2))


def angle(rise: Form, run: Form, context: Context) -> Form | None:
    """The angle of the point (run, rise), if it is written as (r cos t, r sin t) with t in (-pi, pi)."""
    for each in rise.expr.atoms(sp.sin):
        turn = each.args[0]
        radius = rise / context.form(each)
        fits = not radius * context.form(sp.cos(turn)) - run and context.signs.of_form(radius) <= POSITIVE
        if fits and context.sign(sp.pi - turn) == context.sign(sp.pi + turn) == POSITIVE:
            return context.form(turn)
    return None


def arc(term: sp.asin | sp.acos, value: Form, context: Context) -> Form | None:
    """The t in arcsin(sin t) or arccos(cos t), if it lies in the principal range."""
    wave, middle = (sp.sin, 0) if isinstance(term, sp.asin) else (sp.cos, sp.pi / 2)
    if not isinstance(value.expr, wave):
        return None
    turn = value.expr.args[0]
    is_principal = all(context.sign(sp.pi / 2 + side * (turn - middle)) <= NONNEGATIVE for side in (1, -1))
    return context.form(turn) if is_principal else None
