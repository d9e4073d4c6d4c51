"""Loops for matrices too small or too thin for BLAS to be worth its overhead. Each compiles on first use."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from numba import types

from numeric.runtime.arrays import Floats
from numeric.runtime.native import jitted

BLOCK = 160  # rows handled together, one to a lane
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


@on_demand(MATRIX, MATRIX, VECTOR, OUT_VECTOR, OUT_VECTOR)
def distances(lower: Floats, x: Floats, centre: Floats, z: Floats, out: Floats) -> bool:
    """`distance` for each row of x, and whether any is NaN.

    `z` has BLOCK numbers for each component, and for a spare one. Two components are reduced by four
    earlier ones at a time, or loads would outnumber multiplications.
    """
    n, missing = len(lower), False
    for first in range(0, len(x), BLOCK):
        count = min(BLOCK, len(x) - first)
        rows, totals = x[first:], out[first:]
        for r in range(count):
            totals[r] = 0.0
        for j in range(n):
            mine, shift = z[j * BLOCK :], centre[j]
            for r in range(count):
                mine[r] = rows[r, j] - shift
        for j in range(n):
            mine, above, below = z[j * BLOCK :], lower[j], lower[min(j + 1, n - 1)]
            for k in range(0, 0 if j % 2 else j - 3, 4):
                a, b, c, d = above[k], above[k + 1], above[k + 2], above[k + 3]
                e, f, g, h = below[k], below[k + 1], below[k + 2], below[k + 3]
                known = z[k * BLOCK :]
                for r in range(count):
                    s, t, u, v = known[r], known[r + BLOCK], known[r + 2 * BLOCK], known[r + 3 * BLOCK]
                    mine[r] -= a * s + b * t + c * u + d * v
                    mine[r + BLOCK] -= e * s + f * t + g * u + h * v
            for k in range(j - j % 4, j):
                a, known = above[k], z[k * BLOCK :]
                for r in range(count):
                    mine[r] -= a * known[r]
            scale = 1 / above[j]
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
