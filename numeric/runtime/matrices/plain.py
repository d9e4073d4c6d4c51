"""What the loops of `dense` compute, in NumPy, for the first few calls, before those loops are compiled."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from numeric.runtime.arrays import Floats

ASYMMETRIC, INDEFINITE = math.inf, -math.inf  # in place of a log-determinant


def asymmetry(a: Floats, tolerance: float) -> float:
    if not ((a.diagonal() > 0) & (a.diagonal() < math.inf)).all():
        return INDEFINITE
    roots = np.sqrt(a.diagonal())
    return 0.0 if (abs(a - a.T) <= tolerance * roots[:, None] * roots).all() else ASYMMETRIC


def cholesky(a: Floats, tolerance: float, _: float) -> tuple[Floats, float]:
    if fault := asymmetry(a, tolerance):
        return a, fault
    try:
        lower: Any = np.linalg.cholesky(a)
    except np.linalg.LinAlgError:
        return a, INDEFINITE
    return lower, log_determinant(a, lower.diagonal())


def log_determinant(a: Floats, pivots: Floats) -> float:
    """From the diagonal of the factor, unless an entry of that is only rounding error."""
    sound = (pivots * pivots > a.diagonal() * (len(a) * 2.0**-52)).all()
    return 2 * float(np.log(pivots).sum()) if sound else INDEFINITE


def whitened(lower: Floats, x: Floats) -> Floats:
    out = np.array(x.T, float)
    for i in range(len(out)):
        out[i] = (out[i] - lower[i, :i] @ out[:i]) / lower[i, i]
    return out


def distances(lower: Floats, x: Floats, centre: Floats) -> Any:
    squares = (whitened(lower, x - centre if len(centre) else x) ** 2).sum(axis=0)
    return np.where(np.isnan(squares) & ~np.isnan(x).any(axis=1), math.inf, squares)


def solved(lower: Floats, b: Floats) -> Floats:
    return whitened(lower.T[::-1, ::-1], whitened(lower, b)[::-1])[::-1].copy()


def products(x: Floats, centre: Floats) -> Any:
    rows = np.column_stack([x - centre if len(centre) else x, np.ones(len(x))])
    return -(rows.T @ rows)[None]


def merged(sums: Floats, x: Floats, recentre: float) -> Any:
    (count, n), total = x.shape, sums.sum(axis=0)
    excess = total[:n, n] / math.sqrt(count) if recentre and count else np.zeros(n)
    upper = np.triu(-total[:n, :n] - np.outer(excess, excess))
    return upper + np.triu(upper, 1).T


def power_applied(transposed: Floats, steps: float, v: Floats) -> Any:
    return v @ np.linalg.matrix_power(transposed, int(steps))
