"""Normal forms: quotients of sums of monomials, where an exponent may itself be a form.

Because x^a x^b = x^(a + b) is part of multiplication, exponentials, roots and symbolic powers merge
by themselves, and two terms are equal when their difference has no monomials left.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from math import floor
from typing import Any

import sympy as sp

from derivations.algebra.polynomials import Coder

MOST_TERMS = 20_000
LARGEST_POWER = 2_000

Number = int | Fraction
Base = Any  # a SymPy atom, an int (a prime or -1), a `Form`, or one of the three classes below
Exponent = Any  # a `Number`, or a `Form` that is not constant
Monomial = frozenset[tuple[Base, Exponent]]
Terms = dict[Monomial, Number]
UNIT: Monomial = frozenset()


class NoForm(Exception):
    """A term is undefined, infinite, or too large to expand."""


@dataclass(frozen=True)
class Logarithm:
    of: Base


@dataclass(frozen=True)
class Radical:
    """A quantity whose square is a form, such as |x| or sin x."""

    expr: sp.Expr
    square: Form = field(compare=False)


@dataclass(frozen=True)
class Indicator:
    condition: sp.Basic


class Form:
    """`terms` over the product of `below`, whose keys are irreducible sums."""

    def __init__(self, terms: Terms, below: dict[Form, int] | None = None) -> None:
        self.terms = terms
        self.below = below if below and terms else {}
        self._hash = 0

    def __hash__(self) -> int:
        self._hash = self._hash or hash((frozenset(self.terms.items()), frozenset(self.below.items())))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.terms == other.terms and self.below == other.below

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        return f"Form({self.expr})"

    @property
    def number(self) -> Number | None:
        if self.below or len(self.terms) > (UNIT in self.terms):
            return None
        return self.terms.get(UNIT, 0)

    @property
    def exponent(self) -> Exponent:
        """This form as an exponent is stored: a plain number if it is one."""
        number = self.number
        return self if number is None else _plain(number)

    @cached_property
    def bases(self) -> frozenset[Base]:
        return frozenset(base for monomial in self.terms for base, _ in monomial)

    @cached_property
    def denominator(self) -> Form:
        return product(factor**power for factor, power in self.below.items())

    @cached_property
    def offset(self) -> Number:
        """The constant part, defined so that adding 1 to the form adds 1 to it."""
        if not self.below:
            return self.terms.get(UNIT, 0)
        lead = max(self.denominator.terms, key=order)
        return Fraction(self.terms.get(lead, 0)) / self.denominator.terms[lead]

    @cached_property
    def expr(self) -> sp.Expr:
        return _form_expr(self)

    def summands(self) -> list[Form]:
        """One form for each monomial, in a fixed order."""
        return [_reduced({each: self.terms[each]}, self.below) for each in sorted(self.terms, key=order)]

    def __neg__(self) -> Form:
        return Form({monomial: -c for monomial, c in self.terms.items()}, self.below)

    def __add__(self, other: Form | Number) -> Form:
        return total([self, as_form(other)])

    def __sub__(self, other: Form | Number) -> Form:
        return self + -as_form(other)

    def __rsub__(self, other: Number) -> Form:
        return -self + other

    def __mul__(self, other: Form | Number) -> Form:
        if not isinstance(other, Form):
            return Form(_nonzero({monomial: c * other for monomial, c in self.terms.items()}), self.below)
        if self is ONE or other is ONE:
            return other if self is ONE else self
        if len(self.terms) * len(other.terms) > 10 * MOST_TERMS:
            raise NoForm("too many terms")
        terms: Terms = {}
        spilled = []
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                merged = _merge(left, right)
                if isinstance(merged, Form):
                    spilled.append(merged * (a * b))
                else:
                    terms[merged] = terms.get(merged, 0) + a * b
        top = total([Form(_nonzero(terms)), *spilled]) if spilled else Form(_nonzero(terms))
        if not (self.below or other.below or spilled):
            return top
        below = dict(top.below)
        for factor, power in (*self.below.items(), *other.below.items()):
            below[factor] = below.get(factor, 0) + power
        is_scaling = self.number is not None or other.number is not None
        return Form(top.terms, below) if is_scaling else _reduced(top.terms, below)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Form | Number) -> Form:
        return self * as_form(other) ** -1

    def __pow__(self, power: int) -> Form:
        if abs(power) > LARGEST_POWER:
            raise NoForm("too large a power")
        if power < 0:
            return self._inverse**-power
        if power <= 1:
            return self if power else ONE
        half = self ** (power // 2)
        return half * half * self if power % 2 else half * half

    @cached_property
    def _inverse(self) -> Form:
        if not self:
            raise NoForm("division by zero")
        scale, monomial, factors = _factor(Form(self.terms))
        top = from_powers({base: -power for base, power in monomial}) * self.denominator
        return top * Form({UNIT: _plain(1 / Fraction(scale))}, dict(factors))

    def factored(self) -> tuple[Number, dict[Base, Exponent]]:
        """A number and powers whose product is this form. Sums among the bases are irreducible."""
        scale, monomial, factors = _factor(Form(self.terms))
        powers = dict(monomial)
        for base, power in (*factors, *((base, -power) for base, power in self.below.items())):
            powers[base] = add(powers.get(base, 0), power)
        return scale, powers


ZERO, ONE = Form({}), Form({UNIT: 1})


def as_form(value: Form | Number) -> Form:
    return value if isinstance(value, Form) else Form({UNIT: _plain(value)} if value else {})


def add(a: Exponent, b: Exponent) -> Exponent:
    result = a + b
    return result.exponent if isinstance(result, Form) else _plain(result)


def multiply(a: Exponent, b: Exponent) -> Exponent:
    return (as_form(a) * b).exponent


def total(forms: Iterable[Form]) -> Form:
    parts = [form for form in forms if form]
    if len(parts) == 1:
        return parts[0]
    below: dict[Form, int] = {}
    for part in parts:
        for factor, power in part.below.items():
            below[factor] = max(below.get(factor, 0), power)
    terms: Terms = {}
    for part in parts:
        top = Form(part.terms)
        for factor, power in below.items():
            if missing := power - part.below.get(factor, 0):
                top *= factor**missing
        if top.below:
            raise NoForm("nested roots")
        for monomial, c in top.terms.items():
            terms[monomial] = terms.get(monomial, 0) + c
    if len(terms) > MOST_TERMS:
        raise NoForm("too many terms")
    return _reduced(_nonzero(terms), below)


def product(forms: Iterable[Form]) -> Form:
    result = ONE
    for form in forms:
        result *= form
    return result


def from_powers(powers: dict[Base, Exponent]) -> Form:
    """The product of powers, with whole powers of numbers, sums and radicals multiplied out."""
    kept, spilled = {}, []
    for base, power in powers.items():
        if isinstance(base, int | Form | Radical):
            period = 2 if isinstance(base, Radical) else 1
            if whole := floor(Fraction(power.offset if isinstance(power, Form) else power) / period):
                spilled.append((base.square if isinstance(base, Radical) else as_form(base)) ** whole)
                power = add(power, -whole * period)
        elif isinstance(base, Indicator) and not isinstance(power, Form) and power > 0:
            power = 1
        if power:
            kept[base] = power
    return product([Form({frozenset(kept.items()): 1}), *spilled])


def from_base(base: Base) -> Form:
    return from_powers({base: 1})


def _merge(left: Monomial, right: Monomial) -> Monomial | Form:
    if not left or not right:
        return left or right
    powers, special = dict(left), False
    for base, power in right:
        if base in powers:
            special = special or not isinstance(base, sp.Basic)
            power = add(powers.pop(base), power)
        if power:
            powers[base] = power
    return from_powers(powers) if special else frozenset(powers.items())


def _plain(number: Number) -> Number:
    return number.numerator if number.denominator == 1 else number


def _nonzero(terms: Terms) -> Terms:
    return {monomial: _plain(c) for monomial, c in terms.items() if c}


def _rational(number: Number) -> sp.Rational:
    return sp.Rational(number.numerator, number.denominator)


@lru_cache(maxsize=8192)
def _form_expr(form: Form) -> sp.Expr:
    top = sp.Add(*(_rational(c) * monomial_expr(monomial) for monomial, c in form.terms.items()))
    return sp.Mul(top, *(factor.expr**-power for factor, power in form.below.items()))


def exponent_expr(power: Exponent) -> sp.Expr:
    return power.expr if isinstance(power, Form) else _rational(power)


@lru_cache(maxsize=4096)
def base_expr(base: Base) -> sp.Expr:
    if isinstance(base, Logarithm):
        return sp.log(base_expr(base.of), evaluate=False)
    if isinstance(base, Indicator):
        return sp.Piecewise((1, base.condition), (0, True), evaluate=False)
    return base.expr if isinstance(base, Form | Radical) else sp.S(base)


@lru_cache(maxsize=8192)
def monomial_expr(monomial: Monomial) -> sp.Expr:
    return sp.Mul(*(base_expr(base) ** exponent_expr(power) for base, power in monomial))


@lru_cache(maxsize=8192)
def order(monomial: Monomial) -> Any:
    """A sort key that is the same in every process."""
    return monomial_expr(monomial).sort_key()


def _variables(monomial: Monomial) -> dict[Any, Number]:
    """A monomial over plain variables: b^(2n + 1) is (b^n)^2 b."""
    powers = {}
    for base, power in monomial:
        form = as_form(power)
        for part, c in form.terms.items():
            powers[base, Form({part: 1}, form.below)] = c
    return powers


def _monomial(variables: dict[Any, Number]) -> Monomial:
    powers: dict[Base, Exponent] = {}
    for (base, unit), c in variables.items():
        powers[base] = add(powers.get(base, 0), c if unit == ONE else unit * c)
    return frozenset((base, power) for base, power in powers.items() if power)


def _reduced(terms: Terms, below: dict[Form, int]) -> Form:
    """The quotient in lowest terms."""
    if not below or len(terms) < 2:
        return Form(terms, below)
    coder = Coder([terms, *(factor.terms for factor in below)], _variables, _monomial)
    top, shift = coder.encode(terms)
    left = dict(below)
    for factor in below:
        divisor, own_shift = coder.encode(factor.terms)
        while left[factor] and not (division := divmod(top, divisor))[1]:
            top, shift = division[0], [a - b for a, b in zip(shift, own_shift, strict=True)]
            left[factor] -= 1
    if left == below:
        return Form(terms, below)
    return Form(
        _nonzero(coder.decode(top, shift)), {factor: power for factor, power in left.items() if power}
    )


@lru_cache(maxsize=4096)
def _factor(form: Form) -> tuple[Number, Monomial, tuple[tuple[Form, int], ...]]:
    if len(form.terms) < 2:
        monomial, scale = next(iter(form.terms.items()), (UNIT, 0))
        return scale, monomial, ()
    coder = Coder([form.terms], _variables, _monomial)
    polynomial, shift = coder.encode(form.terms)
    content, parts = polynomial.factor()
    scale, factors = Fraction(int(content.p), int(content.q)), []
    for part, power in parts:
        factor = Form(_nonzero(coder.decode(part)))
        if factor.terms[max(factor.terms, key=order)] < 0:
            factor, scale = -factor, scale * (-1) ** int(power)
        factors.append((factor, int(power)))
    return _plain(scale), coder.monomial(shift), tuple(factors)
