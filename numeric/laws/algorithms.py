"""The functions of laws that are not one formula. These are written by hand."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from derivations import laws
from numeric.runtime.arrays import as_real_array

MOST_TERMS = 10**8  # of the sums in one call
_BLOCK = 2**18  # masses that are held at once
_TOLERANCE = 1e-12
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(48)


def _stats() -> Any:
    from scipy import stats  # it takes longer to import than all the rest

    return stats


def _skellam(x: Any, first: Any, second: Any) -> Any:
    """A difference of Poisson counts is at most k just when a noncentral χ² draw lies beyond a bound."""
    k, ncx2 = np.floor(x), _stats().ncx2
    return np.where(k < 0, ncx2.cdf(2 * second, -2 * k, 2 * first), ncx2.sf(2 * first, 2 * k + 2, 2 * second))


def _noncentral_student(x: Any, nu: Any, delta: Any) -> Any:
    """SciPy gives NaN where a tail is lost in its rounding error."""
    value = _stats().nct.cdf(x, nu, delta)
    return np.where(np.isnan(value), x > delta, value)


def _von_mises(x: Any, mean: Any, kappa: Any) -> Any:
    """Gauss's rule on the nearer tail, cut off where the density has fallen by a factor of exp(-40)."""
    start = np.minimum(abs(x - mean), math.pi)
    stop = 2 * np.arcsin(np.sqrt(np.minimum(np.sin(start / 2) ** 2 + 20 / kappa, 1)))
    middle, half = (stop + start) / 2, np.maximum(stop - start, 0) / 2
    heights = (np.exp(-2 * kappa * np.sin((middle + half * node) / 2) ** 2) for node in _NODES)
    tail = half * sum(map(np.multiply, _WEIGHTS, heights)) / (2 * math.pi * special.i0e(kappa))
    return np.where(x < mean, tail, 1 - tail)


_DISTRIBUTION_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    laws.NoncentralChiSquare: lambda x, k, shift: _stats().ncx2.cdf(x, k, shift),
    laws.NoncentralF: lambda x, d1, d2, shift: _stats().ncf.cdf(x, d1, d2, shift),
    laws.NoncentralT: _noncentral_student,
    laws.Rice: lambda x, distance, scale: _stats().rice.cdf(x, distance / scale, scale=scale),
    laws.SkewNormal: lambda x, location, scale, shape: _stats().skewnorm.cdf(x, shape, location, scale),
    laws.Zipf: lambda x, s: 1 - special.zeta(s, np.floor(x).clip(0) + 1) / special.zeta(s, 1),
    laws.Skellam: _skellam,
    laws.VonMises: _von_mises,
}


def _summed(family: type[laws.Law], log_mass: Callable[..., Any], x: Any, *parameters: Any) -> Any:
    """Running totals of the masses, a block at a time, until every point is passed or no mass is left."""
    ranks = [domain.rank for domain in family.parameters.values()]
    rows = [np.expand_dims(each, -1 - rank) for each, rank in zip(parameters, ranks, strict=True)]
    start, length = int(family.general().support.lower), 64
    total = np.zeros_like(log_mass([start], *rows))
    shape = np.broadcast_shapes(x.shape, total.shape[:-1])
    x, found = np.broadcast_to(np.where(np.isfinite(x), np.floor(x), -math.inf), shape), np.zeros(shape)
    while np.any((x >= start) & (total[..., 0] < 1 - _TOLERANCE)):
        if start * total.size > MOST_TERMS:
            raise ValueError(f"x is too large: the masses of this law are summed, up to {MOST_TERMS:,} terms")
        masses = np.exp(log_mass(np.arange(start, start + length), *rows))
        running = total + np.cumsum(masses, axis=-1)
        running[(running > 1 - _TOLERANCE) | (running > 0.5) & (masses == 0)] = 1
        places = np.clip(x - start, 0, length - 1).astype(int)[..., None]
        reached = np.take_along_axis(np.broadcast_to(running, (*shape, length)), places, -1)[..., 0]
        found, total = np.where(x >= start, reached, found), running[..., -1:]
        start, length = start + length, min(2 * length, max(64, _BLOCK // total.size))
    return found


def distribution_function(name: str, family: type[laws.Law], log_density: Callable[..., Any]) -> Any:
    support = family.general().support
    if family not in _DISTRIBUTION_FUNCTIONS and not (support.integer and support.lower.is_Integer):
        raise NotImplementedError(f"{family.__name__} has no method `cdf`")
    algorithm = _DISTRIBUTION_FUNCTIONS.get(family) or partial(_summed, family, log_density)

    def cdf(x: Any, *parameters: Any) -> Any:
        log_density(math.nan, *parameters)  # for its checks of the parameters
        with np.errstate(all="ignore"):
            value = algorithm(x, *parameters)
        return np.where(np.isfinite(x), value, np.heaviside(x, 0))

    doc = f"The probability that a draw from the {family.title} law is at most x. Written by hand."
    return _Public(name, family, cdf, doc)


def on_matrices(name: str, family: type[laws.Law], formula: Callable[..., Any], kind: str) -> Any:
    """A density that is 0 where x is not a covariance matrix. The formula itself refuses such an x."""

    def density(x: Any, *parameters: Any) -> Any:
        if x.ndim < 2 or x.shape[-1] != x.shape[-2]:
            raise ValueError("x must be a square matrix")
        axes, identity = (-2, -1), np.eye(x.shape[-1])
        finite = np.where(np.isfinite(x).all(axes, keepdims=True), x, 0)
        sizes = np.sqrt(abs(np.diagonal(finite, axis1=-2, axis2=-1))) + np.finfo(float).tiny ** 0.5
        scaled = finite / sizes[..., None] / sizes[..., None, :]
        inside = (abs(scaled - scaled.mT) <= 1e-8).all(axes) & (np.linalg.eigvalsh(scaled)[..., 0] > 1e-14)
        value = formula(np.where(inside[..., None, None], x, identity), *parameters)
        outside = np.where(np.isnan(x).any(axes), math.nan, -math.inf if kind == "logpdf" else 0)
        return np.where(inside, value, outside)

    return _Public(name, family, density, formula.__doc__ or "")


class _Public:
    """An algorithm on arrays of doubles, called and pickled as the compiled functions are."""

    def __init__(self, name: str, family: type[laws.Law], algorithm: Callable[..., Any], doc: str) -> None:
        self.__name__, self.__module__, self.__doc__, self._algorithm = name, "numeric", doc, algorithm
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.__signature__ = inspect.Signature(
            [inspect.Parameter(n, kind) for n in ("x", *family.parameters)]
        )

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        given = self.__signature__.bind(*args, **keywords).arguments
        value = self._algorithm(*(np.asarray(as_real_array(v, n), dtype=float) for n, v in given.items()))
        return value if value.ndim else float(value)

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return f"<function numeric.{self.__name__}>"
