"""Loops for matrices too small or too thin for BLAS to be worth its overhead. Each compiles on first use."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from numba import types

from numeric.runtime.arrays import Floats
from numeric.runtime.native import jitted

BLOCK = 128  # rows handled together, one to a lane
ASYMMETRIC, INDEFINITE = math.inf, -math.inf  # in place of a log-determinant

VECTOR, MATRIX = (types.Array(types.float64, ndim, "C", readonly=True) for ndim in (1, 2))
OUT_VECTOR, OUT_MATRIX = types.float64[::1], types.float64[:, ::1]


def on_demand(*signature: Any) -> Callable[[Callable[..., Any]], Callable[[], Any]]:
    """The decorated name becomes a function of no arguments that returns the compiled loop."""
    return lambda loop: cache(lambda: jitted(loop, signature, nogil=True, fastmath={"reassoc", "contract"}))


@on_demand(MATRIX, OUT_MATRIX, types.float64, types.boolean)
def cholesky(a: Floats, lower: Floats, tolerance: float, factorise: bool) -> float:
    """Check that `a` is symmetric and, if asked, factorise it and return its log-determinant."""
    n = len(a)
    for i in range(n):
        if not 0 < a[i, i] < math.inf:
            return INDEFINITE
        lower[0, i] = math.sqrt(a[i, i])
    for first in range(0, n, 16):  # a strip at a time, or reading down the columns would miss the cache
        for j in range(first, n):
            for i in range(first, min(first + 16, n)):
                if not abs(a[i, j] - a[j, i]) <= tolerance * (lower[0, i] * lower[0, j]):
                    return ASYMMETRIC
    log_determinant = 0.0
    for j in range(n if factorise else 0):
        for i in range(j, n):
            known = 0.0
            for k in range(j):
                known += lower[i, k] * lower[j, k]
            rest = a[i, j] - known
            if i > j:
                lower[i, j], lower[j, i] = rest / lower[j, j], 0.0
            elif rest > a[j, j] * n * 2.0**-52:  # a smaller pivot is rounding error
                lower[j, j] = math.sqrt(rest)
                log_determinant += math.log(rest)
            else:
                return INDEFINITE
    return log_determinant


@on_demand(MATRIX, VECTOR, VECTOR, OUT_VECTOR)
def distance(lower: Floats, x: Floats, centre: Floats, z: Floats) -> float:
    """|L⁻¹(x - centre)|², with `z` as scratch."""
    total = 0.0
    for j in range(len(lower)):
        known = 0.0
        for k in range(j):
            known += lower[j, k] * z[k]
        z[j] = ((x[j] - centre[j]) - known) / lower[j, j]
        total += z[j] * z[j]
    return total


@on_demand(MATRIX, MATRIX, VECTOR, OUT_MATRIX, OUT_VECTOR)
def distances(lower: Floats, x: Floats, centre: Floats, z: Floats, out: Floats) -> bool:
    """`distance` for each row of x, and whether any is NaN. `z` has a row for each component."""
    missing = False
    for first in range(0, len(x), BLOCK):
        count = min(BLOCK, len(x) - first)
        rows, totals = x[first:], out[first:]
        for r in range(count):
            totals[r] = 0.0
        for j in range(len(lower)):
            mine, shift, scale = z[j], centre[j], 1 / lower[j, j]
            for r in range(count):
                mine[r] = rows[r, j] - shift
            for k in range(0, j - 3, 4):
                a, b, c, d = lower[j, k], lower[j, k + 1], lower[j, k + 2], lower[j, k + 3]
                za, zb, zc, zd = z[k], z[k + 1], z[k + 2], z[k + 3]
                for r in range(count):
                    mine[r] -= a * za[r] + b * zb[r] + c * zc[r] + d * zd[r]
            for k in range(j - j % 4, j):
                a, za = lower[j, k], z[k]
                for r in range(count):
                    mine[r] -= a * za[r]
            for r in range(count):
                mine[r] *= scale
                totals[r] += mine[r] * mine[r]
        for r in range(count):
            missing |= totals[r] != totals[r]
    return missing


@on_demand(MATRIX, VECTOR, OUT_MATRIX, OUT_MATRIX)
def scatter(x: Floats, centre: Floats, z: Floats, out: Floats) -> None:
    """Add Σ (row - centre)(row - centre)ᵀ to `out`, and Σ (row - centre) to its extra, last row."""
    for first in range(0, len(x), BLOCK):
        count = min(BLOCK, len(x) - first)
        rows = x[first:]
        for j in range(len(centre)):
            mine, shift, total = z[j], centre[j], 0.0
            for r in range(count):
                mine[r] = rows[r, j] - shift
            for r in range(count):
                total += mine[r]
            out[-1, j] += total
            for k in range(j + 1):
                other, total = z[k], 0.0
                for r in range(count):
                    total += mine[r] * other[r]
                out[j, k] += total
                out[k, j] = out[j, k]


@on_demand(OUT_MATRIX, types.int64, OUT_VECTOR, OUT_MATRIX)
def apply_power(a: Floats, steps: int, v: Floats, spare: Floats) -> None:
    """Replace v by Aⁿ v. Both matrices are overwritten."""
    n = len(v)
    while steps:
        if steps % 2:
            for i in range(n):
                spare[0, i] = 0.0
                for k in range(n):
                    spare[0, i] += a[i, k] * v[k]
            for i in range(n):
                v[i] = spare[0, i]
        steps //= 2
        for i in range(n if steps else 0):
            for j in range(n):
                total = 0.0
                for k in range(n):
                    total += a[i, k] * a[k, j]
                spare[i, j] = total
        a, spare = spare, a
