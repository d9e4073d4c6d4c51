"""Rewrites that keep a formula's value and spare it overflow and cancellation.

Accuracy does not rest on them, since the runtime computes doubtful points again. They keep
ordinary points on the fast path.
"""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.terms import ProductOver, SumOver, bottom_up
from numeric.codegen.terms import Erfc, Expm1, Log1p


def stabilised(term: sp.Basic) -> Any:
    return bottom_up(term, lambda part: log_of(part.args[0]) if isinstance(part, sp.log) else part)


def _in_gammas(term: Any) -> Any:
    """Factorials and their kin as Γ functions, where their arguments are not negative."""
    gamma = sp.gamma
    match term:
        case sp.factorial(args=(n,)):
            return gamma(n + 1)
        case sp.binomial(args=(n, k)):
            return gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1))
        case sp.beta(args=(a, b)):
            return gamma(a) * gamma(b) / gamma(a + b)
        case sp.RisingFactorial(args=(x, k)):
            return gamma(x + k) / gamma(x)
        case sp.FallingFactorial(args=(x, k)):
            return gamma(x + 1) / gamma(x - k + 1)
    return term


def log_of(value: sp.Expr, *, positive: bool = False) -> sp.Expr:
    """log(value), with the logarithm of each factor that cannot be negative taken apart.

    `positive` vouches that no factor, base or argument of Γ is negative, as in a density on its support.
    """
    if all(
        factor.as_base_exp()[0].is_Symbol and factor.as_base_exp()[1] in (1, -1)
        for factor in sp.Mul.make_args(value)
    ):
        return sp.log(value)  # one logarithm is faster, and log(a / a) is exactly 0
    logarithm, rest = _split(value, positive)
    return logarithm + sp.log(rest)


def _split(value: sp.Expr, positive: bool) -> tuple[sp.Expr, sp.Expr]:
    """u and c such that the value is c·exp(u)."""
    if positive or all(arg.is_positive for arg in value.args):
        value = _in_gammas(value)
    if isinstance(value, sp.Mul):
        logarithms, rests = zip(*(_split(factor, positive) for factor in value.args), strict=True)
        return sp.Add(*logarithms), sp.Mul(*rests)
    if isinstance(value, sp.exp):
        return value.args[0], sp.S.One
    if isinstance(value, sp.gamma) and (positive or value.args[0].is_positive):
        return sp.loggamma(value.args[0]), sp.S.One
    if isinstance(value, ProductOver):
        logarithm, rest = _split(value.body, positive)
        count = sp.Max(value.upper - value.lower + 1, 0)
        total = SumOver(logarithm, *value.args[1:]) if logarithm != 0 else sp.S.Zero
        return total, value.with_body(rest) if value.variable in rest.free_symbols else rest**count
    if isinstance(value, sp.Pow):
        logarithm, rest = _split(value.base, positive)
        if rest == 1 or value.exp.is_integer is False:  # a fractional power is real only of a base >= 0
            return value.exp * (logarithm + sp.log(rest)), sp.S.One
        if value.exp.is_even:
            return value.exp * (logarithm + sp.log(abs(rest))), sp.S.One
        return value.exp * logarithm, rest**value.exp
    if value.is_nonnegative or (positive and not value.is_negative):
        return sp.log(value), sp.S.One
    return sp.S.Zero, value


def near_one(term: Any) -> Any:
    """log(1 + u), exp(u) - 1, 1 ± erf(u), 2 - erfc(u) or 1 - cos(u), as one function that cannot cancel."""
    if isinstance(term, sp.log):
        constant, rest = near_one(term.args[0]).as_coeff_Add()
        return Log1p(rest) if constant == 1 and rest != 0 else term
    if not isinstance(term, sp.Add):
        return term
    constant, rest = term.as_coeff_Add()
    for part in sp.Add.make_args(rest) if constant else ():
        weight, function = part.as_coeff_Mul()
        match function:
            case sp.exp(args=(u,)) if weight == -constant:
                return rest - part + weight * Expm1(u)
            case sp.cos(args=(u,)) if weight == -constant:
                return rest - part - 2 * weight * sp.sin(u / 2) ** 2
            case sp.erf(args=(u,)) if abs(weight) == abs(constant):
                return rest - part + constant * Erfc(-sp.sign(weight * constant) * u)
            case sp.erfc(args=(u,)) if 2 * weight == -constant:
                return rest - part - weight * Erfc(-u)
    return term
