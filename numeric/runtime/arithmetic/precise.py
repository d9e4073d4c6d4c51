"""The last resort, for a point that `wide` cannot settle: the formula itself, run on mpmath's numbers.

Arithmetic has more bits than doubles can cancel. Functions have as few as will do, and each is put off in
its last bits by an amount that its arguments decide. So a result stands once two precisions agree on it,
while equal terms still cancel exactly.
"""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, reduce
from itertools import pairwise
from operator import mul
from types import FunctionType
from typing import Any

import mpmath
import numpy as np

_ARITHMETIC, _PRECISIONS, _COMPARED = 4400, (128, 192, 384, 1280, 1400, 2560), 100  # bits
_FOR_SUMS = (4000, 8000, 16000)  # further precisions, since each term of a long sum can cancel a bit or two
_MOST_TERMS = 10**6  # of all the sums for one point
_LARGEST_ARGUMENT = 2200  # in bits; reducing a larger one could take for ever

_mp = mpmath.mp.clone()
_mp.prec = _ARITHMETIC


class TooLong(ValueError):
    """A point needs more terms in mpmath than anyone would wait for."""


def _start_afresh() -> None:
    global _lock
    _lock = threading.RLock()  # a context changes its own precision as it works


def _modified_bessels() -> dict[str, Callable[..., Any]]:
    def i(order: Any, x: Any) -> Any:
        return _mp.besseli(order, x) * _mp.exp(-abs(x))

    def k(order: Any, x: Any) -> Any:
        return _mp.besselk(order, x) * _mp.exp(x)

    return {
        "ive": i,
        "kve": k,
        "i0e": lambda x: i(0, x),
        "i1e": lambda x: i(1, x),
        "k0e": lambda x: k(0, x),
        "k1e": lambda x: k(1, x),
    }


_LOGARITHMS = _mp.log, _mp.log1p
_SAME = "exp expm1 log log1p sin cos tanh atan atan2 asinh erf erfc gamma binomial lambertw power polygamma"
_SAME_AS_SCIPY = "erfinv erfi ellipk ellipe hyp0f1 hyp1f1 hyp2f1"
_POLYNOMIALS = "legendre chebyt chebyu gegenbauer jacobi"
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(_mp, name) for name in f"{_SAME} {_SAME_AS_SCIPY}".split()},
    **{f"eval_{name}": getattr(_mp, name) for name in _POLYNOMIALS.split()},
    **_modified_bessels(),
    "loggamma": lambda x: _mp.loggamma(x).real,
    "jv": _mp.besselj,
    "yv": _mp.bessely,
    "expi": _mp.ei,
    "expn": _mp.expint,
    "erfcinv": lambda x: _mp.erfinv(_mp.fsub(1, x, exact=True)),
    "zetac": lambda s: _mp.zeta(s, 2),
    "eval_laguerre": lambda n, x: _mp.laguerre(n, 0, x),
    "eval_genlaguerre": _mp.laguerre,
    "gammainc": lambda a, x: _mp.gammainc(a, 0, x, regularized=True),
    "gammaincc": lambda a, x: _mp.gammainc(a, x, regularized=True),
    "betainc": lambda a, b, x: _mp.betainc(a, b, 0, x, regularized=True),
    "betaincc": lambda a, b, x: _mp.betainc(b, a, 0, _mp.fsub(1, x, exact=True), regularized=True),
}


def _real(value: Any) -> Any:
    return value.real if value.imag == 0 else _mp.nan


def _rounded(x: Any) -> Any:
    return _mp.fadd(x, 0, prec=_COMPARED)


def _blurred(function: Callable[..., Any], bits: int) -> Callable[..., Any]:
    def blurred(*args: Any) -> Any:
        if any(_LARGEST_ARGUMENT < _mp.mag(x) < math.inf for x in args) and function not in _LOGARITHMS:
            raise OverflowError
        try:
            with _mp.workprec(bits):
                value = _real(function(*args))
        except ValueError:  # a pole, perhaps in a branch that is not taken
            return _mp.nan
        blur = 1 + hash((bits, *map(float, args), *map(hash, args))) % 2**20 if any(args) else 0
        return value + _mp.ldexp(value * blur, -bits)

    return blurred


def _where(*cases: Any) -> Any:
    return _mp.mpf(
        next((v for holds, v in zip(cases[::2], cases[1::2], strict=False) if holds & 1), cases[-1])
    )


def _floor(x: Any) -> Any:
    """A number that is whole but for the last bits of its fraction counts as whole."""
    nearest = _mp.nint(x)
    return nearest if nearest and abs(x - nearest) < 2.0**-_COMPARED else _mp.floor(x)


def _whole(x: Any) -> Any:
    return np.bool_(_mp.isint(_rounded(x)))


@cache
def _vocabulary(bits: int) -> dict[str, Any]:
    """What `vocabulary` offers to a formula of scalars, but for loops."""
    functions = {name: _blurred(function, bits) for name, function in _FUNCTIONS.items()}
    return functions | {
        "number": _mp.mpf,
        "ratio": _mp.fdiv,
        "pi": lambda: +_mp.pi,
        "sqrt": lambda x: _real(_mp.sqrt(x)),
        "floor": _floor,
        "modulo": lambda a, b: a - b * _floor(a / b),
        "denoised": _mp.mpf,
        "erf_difference": lambda a, b: functions["erf"](a) - functions["erf"](b),
        "weighted": lambda weight, logarithm, *_: weight * logarithm if weight else _mp.zero,
        "counted": lambda value, *_: value,
        "maximum": lambda a, b: _where(a > b, a, b),
        "minimum": lambda a, b: _where(a < b, a, b),
        "where": _where,
        "whole": _whole,
        "equal": lambda a, b: np.bool_(_rounded(a) == _rounded(b)),
        "finite": lambda x: np.bool_(_mp.isfinite(x)),
        "require": lambda *_: None,
        "unless_missing": lambda condition: condition,
        "pivot": lambda *_: _mp.zero,
    }


@lru_cache(maxsize=len(_PRECISIONS + _FOR_SUMS))  # for the other results at the same point
def _evaluated(formula: Any, args: tuple[float, ...], bits: int) -> list[Any]:
    allowance = _MOST_TERMS

    def terms(start: Any, stop: Any, term: Callable[[Any], Any]) -> Any:
        nonlocal allowance
        indices = range(round(float(start)), round(float(stop)))
        if (allowance := allowance - len(indices)) < 0:
            raise TooLong(
                f"a sum cancels more than 27 digits here, which is mended up to {_MOST_TERMS:,} terms"
            )
        return map(term, map(_mp.mpf, indices))

    names = {
        name: _blurred(getattr(_mp, value.mpmath_name), bits) if hasattr(value, "mpmath_name") else value
        for name, value in formula.__globals__.items()
    }
    names |= _vocabulary(bits)
    names["total"] = lambda *loop: _mp.fsum(terms(*loop))
    names["product"] = lambda *loop: reduce(mul, terms(*loop), _mp.one)
    with _mp.workprec(max(_ARITHMETIC, bits + 400)):
        results = FunctionType(formula.__code__, names)(*map(_mp.mpf, args))
        return list(map(_mp.mpf, results if isinstance(results, tuple) else [results]))


def _agree(rough: Any, fine: Any) -> bool:
    vanishing = abs(fine) <= abs(rough) and float(rough) == 0
    return bool(rough == fine or vanishing or abs(rough - fine) * 1e13 < abs(fine))


def settled(formula: Callable[..., Any], place: int, args: Sequence[float]) -> float | None:
    """The formula's result at this place: NaN if no precision is enough, and None if mpmath has no value."""
    precisions = _PRECISIONS + _FOR_SUMS * ("total" in formula.__code__.co_names)
    try:
        with _lock:
            for rough, fine in pairwise(_evaluated(formula, tuple(args), bits)[place] for bits in precisions):
                if _agree(rough, fine):
                    return float(fine) + 0.0
                if _mp.isnan(rough) and _mp.isnan(fine):
                    return None
    except TooLong:
        raise
    except Exception:  # mpmath has many ways to give up
        return None
    return math.nan


_lock: Any
_start_afresh()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)
