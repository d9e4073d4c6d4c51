"""Rewrites that keep a formula's value and spare it overflow and cancellation.

Accuracy does not rest on them, since the runtime computes doubtful points again. They keep
ordinary points on the fast path.
"""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache
from itertools import permutations, product
from typing import Any

import sympy as sp

from derivations.terms import ProductOver, SumOver, children, with_children
from numeric.codegen.outlines import REMEMBERED, holds
from numeric.codegen.terms import Erfc, ErfDifference, Expm1, Log1p

_MOST_TERMS = 8  # of a sum that is searched for pairs
_MOST_PAIRS = 4  # that are tried for one coefficient of a longer sum


@lru_cache(maxsize=REMEMBERED)
def stabilised(term: sp.Basic) -> Any:
    if not holds(term, sp.log):
        return term
    if (parts := tuple(map(stabilised, children(term)))) != children(term):
        term = with_children(term, parts)
    return log_of(term.args[0]) if isinstance(term, sp.log) else term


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


def without_cancellation(term: Any) -> Any:
    """log(1 + u), or a sum in which two terms that can cancel have become one function that cannot."""
    if isinstance(term, sp.log):
        excess = term.args[0] - 1
        if isinstance(term.args[0], sp.cos | sp.cosh):
            return Log1p(without_cancellation(excess))
        return Log1p(excess) if without_cancellation(term.args[0]).as_coeff_Add()[0] == 1 else term
    if not isinstance(term, sp.Add):
        return term
    joined = _with_a_pair_joined(term) if len(term.args) <= _MOST_TERMS else _with_like_terms_joined(term)
    return term if joined == term else joined


@lru_cache(maxsize=REMEMBERED)
def _with_a_pair_joined(term: sp.Expr) -> sp.Expr:
    for first, second in permutations(sp.Add.make_args(term), 2):
        joined = _joined(first, second)
        if (joined := _less_its_square(first, second) if joined is None else joined) is not None:
            return sp.Add(*(part for part in term.args if part not in (first, second)), joined)
    return term


def _with_like_terms_joined(term: sp.Add) -> sp.Expr:
    """In a long sum, only terms with opposite coefficients are tried as pairs."""
    by_coefficient = defaultdict(list)
    for part in term.args:
        coefficient, rest = part.as_coeff_Mul()
        by_coefficient[coefficient].append(rest)
    parts, joins = dict.fromkeys(term.args), []
    for coefficient, added in by_coefficient.items():
        taken = by_coefficient.get(-coefficient, []) if coefficient.is_positive else []
        for a, b in product(added, taken) if len(added) * len(taken) <= _MOST_PAIRS else ():
            pair = coefficient * a, -coefficient * b
            if all(part in parts for part in pair) and (joined := _with_a_pair_joined(a - b)) != a - b:
                del parts[pair[0]], parts[pair[1]]
                joins.append(coefficient * joined)
    return sp.Add(*parts, *joins) if joins else term


def _less_its_square(first: sp.Expr, second: sp.Expr) -> sp.Expr | None:
    """s - s² for a share s = p / (p + q), which is how SymPy writes the slope of a logistic curve."""
    (weight, share), (opposite, square) = first.as_coeff_Mul(), second.as_coeff_Mul()
    for factor in sp.Mul.make_args(share) if weight == -opposite else ():
        is_divisor = factor.is_Pow and factor.exp == -1 and factor.base.is_Add
        if is_divisor and (part := share / factor) in factor.base.args and square == share**2:
            return first * factor * (factor.base - part)
    return None


def _joined(first: sp.Expr, second: sp.Expr) -> sp.Expr | None:
    """Their sum, if one is a weight times a function and the other is a value that this comes near."""
    unmatched = [x for x in sp.Mul.make_args(second) if x not in sp.Mul.make_args(first) and not x.is_number]
    for function in unmatched if len(unmatched) == 1 else ():  # the weight must be in both
        if not isinstance(function, sp.Function | sp.Pow):
            continue
        weight = second / function
        value = sp.S.One if weight == -first else -first / weight  # 0.5 / 0.5 is a Float, and not 1
        if (rest := _less(function, value)) is not None:
            return weight * rest
    return None


def _less(function: Any, value: sp.Expr) -> sp.Expr | None:
    match function:
        case sp.exp(args=(u,)) if value == 1:
            return Expm1(u)
        case sp.cos(args=(u,)) if value == 1:
            return -2 * sp.sin(u / 2) ** 2
        case sp.cosh(args=(u,)) if value == 1:
            return 2 * sp.sinh(u / 2) ** 2
        case sp.erf(args=(u,)) if value in (1, -1):
            return -value * Erfc(value * u)
        case sp.erf(args=(u,)) if isinstance(value, sp.erf):
            return ErfDifference(u, *value.args)
        case sp.erf(args=(u,)) if isinstance(-value, sp.erf):  # SymPy takes a sign out of the argument
            return ErfDifference(u, -(-value).args[0])
        case sp.erfc(args=(u,)) if value == 1:
            return -sp.erf(u)
        case sp.erfc(args=(u,)) if value == 2:
            return -Erfc(-u)
        case sp.erfc(args=(u,)) if isinstance(value, sp.erfc | Erfc):
            return ErfDifference(*value.args, u)
        case sp.lowergamma(args=(a, x)) if value == sp.gamma(a):
            return -sp.uppergamma(a, x, evaluate=False)
        case sp.uppergamma(args=(a, x)) if value == sp.gamma(a):
            return -sp.lowergamma(a, x, evaluate=False)
        case sp.betainc_regularized(args=(a, b, 0, x)) if value == 1:
            return -sp.betainc_regularized(a, b, x, 1)
        case sp.tanh(args=(u,)) if value in (1, -1):
            return -2 * value / (1 + sp.exp(2 * value * u))
        case sp.Pow(base=sp.tanh(args=(u,)), exp=2) if value == 1:
            tail = sp.exp(-2 * sp.Abs(u, evaluate=False), evaluate=False)
            return -4 * tail / (1 + tail) ** 2
        case sp.atan(args=(u,)) if (side := 2 * value / sp.pi) in (1, -1):
            return -side * sp.atan2(1, side * u, evaluate=False)
        case sp.Pow(base=sp.Add(args=parts), exp=-1) if 1 / value in parts:  # 1 less a logistic curve
            return -value / (1 + 1 / value / (function.base - 1 / value))
    return None
