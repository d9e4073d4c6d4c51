"""A decimal that is given as an answer is rounded to the digits shown."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal

import sympy as sp

from derivations import terms as t
from numeric.evidence import Evidence, judge

_NUMBER = re.compile(r"(\d*\.\d+|\d+)(\s*\\?%)?")
_DIGITS_OF_A_FACTOR = 3  # 0.3989 exp(-x²/2) is rounded, but 0.5 x is exact


def as_rounded(
    claim: t.Claim, model: t.Model, text: str, sign: int, deadline: float | None
) -> Evidence | None:
    """The evidence for an equation that fails exactly, if one side is a decimal and rounding may explain it.

    `sign` is the position of the equals sign in `text`. Any other decimal, as in Φ(1.96), is exact.
    """
    after, before = _NUMBER.search(text, sign), [None, *_NUMBER.finditer(text, 0, sign)][-1]
    for side, other, number in ((claim.rhs, claim.lhs, after), (claim.lhs, claim.rhs, before)):
        if claim.relation == "=" and number and (slack := _half_a_unit(side, number)) is not None:
            gap = sp.Abs(sp.Add(other, -side, evaluate=False), evaluate=False)
            evidence = judge(t.Claim(gap, "<=", slack), model, deadline=deadline)
            if evidence.status == "refuted":
                return None
            if "simulation" in evidence.methods:
                return Evidence(
                    "undecided", "a simulation is too rough to check the digits shown", "unevaluable"
                )
            reason = f"it holds when rounded to the digits of {number[1]}, though not exactly"
            return replace(evidence, reason=reason) if evidence.status == "supported" else evidence
    return None


def _half_a_unit(side: sp.Basic, number: re.Match[str]) -> sp.Basic | None:
    """How far the side moves if the number changes by half of its last digit."""
    digits, is_percentage = number[1], bool(number[2])
    if t.is_matrix(side) or "." not in digits and not is_percentage:
        return None
    value, unit = (
        sp.Rational(*Decimal(digits).as_integer_ratio()),
        sp.Rational(1, 10 ** len(digits.partition(".")[2])),
    )
    if abs(whole := t.evaluated(side)) == value / (100 if is_percentage else 1):
        return unit / (200 if is_percentage else 2)
    factors = sp.Mul.make_args(side)
    is_scientific = all(each.is_Rational or each.is_Pow and each.base == 10 for each in factors)
    is_long = len(Decimal(digits).as_tuple().digits) >= _DIGITS_OF_A_FACTOR
    if value and {value, -value} & set(factors) and (is_scientific or is_long):
        return sp.Abs(whole / value, evaluate=False) * unit / 2
    return None
