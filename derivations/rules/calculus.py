"""Derivatives and limits."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.derivatives import derivative
from derivations.algebra.limits import limit
from derivations.rules.rule import rule
from derivations.terms import At, Deriv, LimitOf, contains, instance, is_infinite, is_matrix


@rule("differentiate", r"(f g)' = f' g + f g', \quad f(g(x))' = f'(g(x))\, g'(x)")
def differentiate(term: Any, context: Context) -> Any:
    if not isinstance(term, Deriv) or is_matrix(term):
        return None
    result = derivative(term.body, term.variable, context.inside(term, 0))
    return None if result == term else result


@rule("substitute", r"f(x)\big|_{x = a} = f(a)", minor=True)
def evaluate_at(term: Any, context: Context) -> Any:
    if not isinstance(term, At) or contains(term.body, Deriv) or context.conceals(term):
        return None
    result = instance(term, term.value)
    return None if result.has(sp.nan, sp.zoo) else result


@rule("compare rates of growth", r"\lim_{x \to \infty} x^a e^{-x} = 0")
def take_limit(term: Any, context: Context, value: sp.Expr) -> Any:
    if not isinstance(term, LimitOf) or is_matrix(term):
        return None
    sides = [int(term.side)] if term.side or is_infinite(term.point) else [1, -1]
    found = (limit(term.body, term.variable, term.point, side, context) for side in sides)
    return value if all(context.equal(each, value) for each in found) else None
