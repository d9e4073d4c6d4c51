"""Matrix operations for generated code: factors and solves, and no inverse unless one is the result.

A row or column is a 1-D array and a 1×1 matrix is a scalar. Leading axes are a batch.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from scipy.linalg import blas, lapack

from numeric.runtime import loops, threads
from numeric.runtime.arrays import as_real_array
from numeric.runtime.kernel import kernel
from numeric.runtime.vocabulary import Array, Real, total

_SMALL = 40  # up to this order, plain loops beat a call to LAPACK
_MODERATE = 128  # and up to this, they beat BLAS at solving for many vectors
_THIN = 16  # and up to this many columns, they beat BLAS at XᵀX
_AS_TYPED = 1e-6  # the asymmetry that storing a covariance in single precision can leave
_AS_ROUNDED = 2.0**-50
_CACHED_NUMBERS = 2**18  # rows go to BLAS in blocks of this size, so that no large copy is made
# NumPy and SciPy each bring a BLAS whose idle threads spin and slow the other's. Work that is large
# enough for threads therefore goes to SciPy's, which does the factorising.
_THREADED_BLAS = 4096
_FLOAT = np.dtype(float)


def argument(value: Any, name: str, shape: tuple[Any, ...], batch: bool = True) -> Any:
    """`value` as contiguous doubles whose last axes have this shape, in which None is any length."""
    if type(value) is not np.ndarray:
        if not shape and type(value) in (float, int):
            return value
        value = as_real_array(value, name)
    elif value.dtype is not _FLOAT:
        value = as_real_array(value, name)
    value = np.asarray(value, _FLOAT, "C")
    if value.shape == shape or (value.ndim == len(shape) == shape.count(None)):
        return value
    own = value.shape[value.ndim - len(shape) :] if batch else value.shape
    if own == shape or (
        len(own) == len(shape) and all(n in (None, m) for n, m in zip(shape, own, strict=True))
    ):
        return value
    wanted = ", ".join(["..."] * batch + ["any" if n is None else f"{n:.15g}" for n in shape])
    raise ValueError(f"{name} must have shape ({wanted}), not {value.shape}")


def flattened(*arguments: tuple[Any, str, int, tuple[int, ...]]) -> list[Any]:
    """Whether any row or column came as a matrix, and then each without its axes of length 1.

    Each argument is a value, its name, its number of axes when flat, and the axes to drop.
    """
    arrays, as_matrices = [], False
    for value, name, rank, axes in arguments:
        array = as_real_array(value, name)
        if array.ndim >= rank + len(axes) and all(array.shape[axis] == 1 for axis in axes):
            array, as_matrices = array.squeeze(axes), True
        arrays.append(array)
    return [as_matrices, *arrays]


def size(value: Any) -> int:
    if value != int(value) or value < 0:
        raise ValueError(f"a size must be a whole number, not {value}")
    return int(value)


class Cholesky:
    """A symmetric positive definite matrix, as L Lᵀ."""

    __slots__ = ("log_determinant", "lower")
    sign = 1.0

    def __init__(self, lower: Any, log_determinant: float) -> None:
        self.lower, self.log_determinant = lower, log_determinant

    def solve(self, b: Any) -> Any:
        if b.ndim > 2:
            return self.solve_vector(b.mT).mT
        return lapack.dpotrs(self.lower.T, b)[0] if b.size else b

    def solve_vector(self, b: Any) -> Any:
        return self.solve(b) if b.ndim == 1 else self.solve(_rows(b).T).T.reshape(b.shape)

    def sandwich(self, b: Any) -> Any:
        """Bᵀ A⁻¹ B, exactly symmetric."""
        if b.ndim > 2 or not b.size:
            return b.mT @ self.solve(b)
        whitened = blas.dtrsm(1.0, self.lower.T, b, trans_a=1)
        if whitened.size < _THREADED_BLAS:
            return whitened.T @ whitened
        upper = blas.dsyrk(1.0, whitened, trans=1)
        both = upper + upper.T
        both.flat[:: len(both) + 1] /= 2
        return both

    def distance(self, x: Any, centre: Any = None) -> Any:
        """(x - centre)ᵀ A⁻¹ (x - centre)."""
        lower, n = self.lower, len(self.lower)
        if centre is None or centre.ndim > 1:
            x, centre = x if centre is None else x - centre, np.zeros(n)
        x, centre = np.ascontiguousarray(x), np.ascontiguousarray(centre)
        if x.ndim == 1:
            value = loops.distance()(lower, x, centre, np.empty(n))
            return value if value == value or np.isnan(x).any() else math.inf
        rows = _rows(x)
        out = np.empty(len(rows))

        def fill(start: int, stop: int) -> None:
            part, result = rows[start:stop], out[start:stop]
            if n <= _MODERATE:
                missing = loops.distances()(lower, part, centre, np.zeros((n + 1) * loops.BLOCK), result)
            else:
                whitened = blas.dtrsm(1.0, lower.T, (part - centre).T, trans_a=1, overwrite_b=1).T
                missing = np.isnan(np.einsum("ij,ij->i", whitened, whitened, out=result)).any()
            if missing:  # infinities cancel on the way, though the form is positive definite
                result[np.isnan(result) & ~np.isnan(part).any(axis=1)] = math.inf

        if n <= _MODERATE:
            _sharer(n).run(fill, len(rows))
        else:
            step = max(_CACHED_NUMBERS // n, 2 * n)
            for start in range(0, len(rows), step):
                fill(start, start + step)
        return out if x.ndim == 2 else out.reshape(x.shape[:-1])


class Square:
    """Any square matrix, or a batch of them, solved by LU."""

    def __init__(self, matrix: Any, name: str) -> None:
        self.matrix, self.name = matrix, name

    @property
    def sign(self) -> Any:
        return np.linalg.slogdet(self.matrix).sign

    @property
    def log_determinant(self) -> Any:
        return np.linalg.slogdet(self.matrix).logabsdet

    def solve(self, b: Any) -> Any:
        try:
            return np.linalg.solve(self.matrix, b)
        except np.linalg.LinAlgError:
            raise np.linalg.LinAlgError(f"{self.name} is singular") from None

    def solve_vector(self, b: Any) -> Any:
        if self.matrix.ndim == 2:
            return self.solve(_rows(b).T).T.reshape(b.shape)
        return self.solve(b[..., None])[..., 0]

    def sandwich(self, b: Any) -> Any:
        return b.mT @ self.solve(b)

    def distance(self, x: Any, centre: Any = None) -> Any:
        gap = x if centre is None else x - centre
        return np.vecdot(gap, self.solve_vector(gap))


def _sharer(n: int, rows: int = 1) -> threads.Sharer:
    """For a loop that takes each row of length n through a triangle."""
    return threads.Sharer(rows * (n + n * n / 16) * 4e-10)


def _rows(vectors: Any) -> Any:
    return vectors if vectors.ndim == 2 else vectors.reshape(math.prod(vectors.shape[:-1]), vectors.shape[-1])


def _cholesky(a: Any, tolerance: float) -> Cholesky:
    """Its log-determinant is infinite if there is no such factor."""
    n, a = len(a), np.ascontiguousarray(a)
    lower = np.empty((n if n <= _SMALL else 1, n))
    outcome = loops.cholesky()(a, lower, tolerance, n <= _SMALL)
    if n > _SMALL and outcome == 0:
        upper, failed = lapack.dpotrf(a.T, clean=0)
        lower, pivots = upper.T, upper.diagonal()
        sound = not failed and (pivots * pivots > a.diagonal() * (n * 2.0**-52)).all()
        outcome = 2 * float(np.log(pivots).sum()) if sound else loops.INDEFINITE
    return Cholesky(lower, outcome)


def factor(a: Any, name: str) -> Cholesky | Square:
    if a.ndim == 2 and math.isfinite((result := _cholesky(a, _AS_ROUNDED)).log_determinant):
        return result
    return Square(a, name)


def positive_definite(a: Any, name: str) -> Cholesky | Square:
    """The factor of a matrix that must be a covariance."""
    if a.ndim > 2:
        for index in np.ndindex(a.shape[:-2]):
            positive_definite(a[index], name)
        return Square(a, name)
    result = _cholesky(a, _AS_TYPED)
    if not math.isfinite(result.log_determinant):
        _refuse(a, name, result.log_determinant)
    return result


def require_symmetric(a: Any, name: str) -> None:
    if outcome := loops.cholesky()(a, np.empty((1, len(a))), _AS_TYPED, False):
        _refuse(a, name, outcome)


def _refuse(a: Any, name: str, outcome: float) -> NoReturn:
    fault = "not symmetric" if outcome == loops.ASYMMETRIC else "singular or indefinite"
    fault = fault if np.isfinite(a).all() else "not finite"
    raise ValueError(f"{name} must be symmetric and positive definite, and it is {fault}")


def apply(a: Any, v: Any) -> Any:
    """A v. A batch of vectors makes one matrix product."""
    if a.size >= _THREADED_BLAS and a.ndim == 2 and v.ndim == 1:
        return blas.dgemv(1.0, a, v) if a.flags.f_contiguous else blas.dgemv(1.0, a.T, v, trans=1)
    return v @ a.T if a.ndim == 2 else (a @ v[..., None])[..., 0]


def dot(u: Any, v: Any) -> Any:
    return apply(u, v) if u.ndim == 2 and v.ndim == 1 else np.vecdot(u, v)


def outer(u: Any, v: Any) -> Any:
    return u[..., :, None] * v[..., None, :]


def scaled(coefficient: Any, value: Any, rank: int) -> Any:
    if isinstance(coefficient, np.ndarray):
        coefficient = coefficient.reshape(coefficient.shape + (1,) * rank)
    return coefficient * value


def plus_diagonal(a: Any, amount: Any) -> Any:
    n = a.shape[-1]
    if a.ndim > 2 or isinstance(amount, np.ndarray):
        return a + scaled(amount, np.eye(n), 2)
    result = a.copy()
    result.ravel()[:: n + 1] += amount
    return result


def apply_power(a: Any, exponent: Any, v: Any) -> Any:
    """Aⁿ v, squaring A only while that is cheaper than applying it again and again."""
    if not isinstance(exponent, int) and np.ndim(exponent) or exponent < 0 or exponent != int(exponent):
        return apply(power(a, exponent), v)
    steps, worthwhile = int(exponent), max(2, a.shape[-1] ** 2 // (4 * v.size + 1))
    if a.ndim == 2 and v.ndim == 1 and len(v) <= _THIN and steps < 2**63:
        result = v.copy()
        loops.apply_power()(a.copy(), steps, result, np.empty(a.shape))
        return result
    if steps == 0:
        return v * np.ones(a.shape[:-1])
    while steps > worthwhile:
        v = apply(a, v) if steps % 2 else v
        a, steps = a @ a, steps // 2
    for _ in range(steps):
        v = apply(a, v)
    return v


def power(a: Any, exponent: Any) -> Any:
    if np.ndim(exponent):
        return np.vectorize(power, signature="(n,n),()->(n,n)", otypes=[float])(a, exponent)
    if exponent == int(exponent):
        return np.linalg.matrix_power(a, int(exponent))
    return function("fractional_matrix_power", a, float(exponent))


def function(name: str, a: Any, *args: float) -> Any:
    """One of SciPy's matrix functions. The result is NaN if it is not real."""
    import scipy.linalg

    result = np.real_if_close(getattr(scipy.linalg, name)(a, *args))
    return np.full(result.shape, math.nan) if np.iscomplexobj(result) else result


def stacked(entries: Sequence[Any], shape: tuple[int, ...]) -> Any:
    array = np.stack(np.broadcast_arrays(*entries), axis=-1, dtype=float)
    return array.reshape(array.shape[:-1] + shape)


# An index that runs over matrices is a leading axis: the outermost one is last, as broadcasting aligns them.


def counter(start: Any, stop: Any, depth: int) -> Any:
    return np.arange(size(stop - start) if stop > start else 0).reshape(-1, *[1] * depth) + start


def member(family: Any, name: str, *subscripts: Any) -> Any:
    places = [np.asarray(subscript) for subscript in subscripts]
    if not all(((p >= 0) & (p < n) & (p % 1 == 0)).all() for p, n in zip(places, family.shape, strict=False)):
        raise IndexError(f"a subscript of {name} is out of range")
    return family[tuple(place.astype(int) for place in places)]


def along(terms: Any, count: Any, depth: int, rank: int = 0) -> Any:
    """The terms for each value of the index at this depth, with that index as the last axis."""
    if np.ndim(terms) <= depth + rank:
        terms = np.broadcast_to(
            terms, (max(int(count), 0), *[1] * (depth + rank - np.ndim(terms)), *np.shape(terms))
        )
    return terms.transpose(*range(1, terms.ndim), 0)


@kernel("(n)->()")
def summed(terms: Array) -> Real:
    return total(0, terms.size(), lambda i: terms[i])


def ranked(values: Any, rank: Any) -> Any:
    """The `rank`-th smallest along the last axis, counting from 1."""
    count = values.shape[-1]
    if not 1 <= size(rank) <= count:
        raise IndexError(f"there is no value of rank {rank} among {count}")
    if rank in (1, count):
        return values.min(axis=-1) if rank == 1 else values.max(axis=-1)
    chosen = np.partition(values, int(rank) - 1)[..., int(rank) - 1]
    return np.where(np.isnan(values).any(axis=-1), math.nan, chosen)[()]


def scatter(x: Any, centre: Any, is_mean: bool = False) -> Any:
    """Σ (row - centre)(row - centre)ᵀ. If the centre is the rows' mean, its rounding error is taken out."""
    x, centre, n = np.ascontiguousarray(x), np.ascontiguousarray(centre), len(centre)
    step = max(_CACHED_NUMBERS // max(n, 1), 2 * n)  # fixed, so that no result depends on the threads
    sums = np.zeros((max(1, -(-len(x) // step)), n + 1, n))

    def fill(start: int, stop: int) -> None:
        for block in range(start, stop):
            rows = x[block * step : (block + 1) * step]
            if n <= _THIN:
                loops.scatter()(rows, centre, np.empty((n, loops.BLOCK)), sums[block])
            else:
                rows = rows - centre
                sums[0, :n] += rows.T @ rows
                sums[0, n] += np.ones(len(rows)) @ rows

    if n <= _THIN and len(sums) > 1:
        _sharer(n, step).run(fill, len(sums))
    else:
        fill(0, len(sums))
    result = sums[0] if len(sums) == 1 or n > _THIN else sums.sum(axis=0)
    if is_mean and x.size:
        excess = result[n] * len(x) ** -0.5
        return blas.dger(-1.0, excess, excess, a=result[:n].T, overwrite_a=1).T
    return result[:n]
