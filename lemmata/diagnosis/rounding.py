"""A decimal that is given as an answer is rounded to the digits shown."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal

import sympy as sp

from derivations import terms as t
from lemmata.diagnosis.conditions import Assessment, assess
from numeric.evidence import Counterexample, Evidence, judge

_NUMBER = re.compile(r"(\d*\.\d+|\d+)(\s*\\?%)?")
_DIGITS_OF_A_FACTOR = 3  # 0.3989 exp(-x²/2) is rounded, but 0.5 x is exact
_DRIFT, _LEAST_BITS = sp.Rational(1, 10**6), 26  # a move of the ratio, and the accuracy that can show it
_TOO_ROUGH = "a simulation is too rough to check the digits shown"


def as_rounded(exact: Assessment, text: str, sign: int, deadline: float | None) -> Assessment | None:
    """What is found of an equation that fails exactly, if one side is a decimal and rounding may explain it.

    `sign` is the position of the equals sign in `text`. Any other decimal, as in Φ(1.96), is exact.
    """
    claim, model, failure = exact.claim, exact.model, exact.evidence.counterexample
    if claim.relation != "=" or not failure:
        return None
    after, before = _NUMBER.search(text, sign), [None, *_NUMBER.finditer(text, 0, sign)][-1]
    for side, other, number in ((claim.rhs, claim.lhs, after), (claim.lhs, claim.rhs, before)):
        if number and (slack := _half_a_unit(side, number)) is not None:
            near = _within(other, side, slack)
            found = assess(near, model, judge(near, model, deadline=deadline), deadline, is_formula=True)
            evidence = found.evidence
            if evidence.status == "refuted" or _varies(claim, found.model, failure, deadline):
                return None
            if "simulation" in evidence.methods:
                evidence = Evidence("undecided", _TOO_ROUGH, "unevaluable")
            elif evidence.status == "supported":
                reason = f"it holds when rounded to the digits of {number[1]}, though not exactly"
                evidence = replace(evidence, reason=reason)
            gap = found.gap and replace(found.gap, side=int(other is claim.rhs))
            return replace(found, claim=claim, evidence=evidence, gap=gap)
    return None


def _within(first: sp.Basic, second: sp.Basic, slack: sp.Basic) -> t.Claim:
    return t.Claim(sp.Abs(sp.Add(first, -second, evaluate=False), evaluate=False), "<=", slack)


def _varies(claim: t.Claim, model: t.Model, failure: Counterexample, deadline: float | None) -> bool:
    """A decimal stands for one number, so the ratio of the sides may not move: a/(2a + 1) is never 0.5."""
    values = (failure.lhs, failure.rhs)
    if not failure.point or not all(map(_is_accurate, values)):
        return False
    lhs, rhs = map(sp.Rational, values)
    if not lhs * rhs:  # 0.000 stands for anything small enough
        return False
    scaled = sp.Mul(lhs / rhs, claim.rhs, evaluate=False)
    same_ratio = _within(claim.lhs, scaled, sp.Abs(scaled, evaluate=False) * _DRIFT)
    return judge(same_ratio, model, deadline=deadline).status == "refuted"


def _is_accurate(value: object) -> bool:
    return isinstance(value, sp.Rational) or isinstance(value, sp.Float) and value._prec >= _LEAST_BITS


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
