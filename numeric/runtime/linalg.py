"""Matrix operations for generated code: factors and solves, and no inverse unless one is the result.

A row or column is a 1-D array and a 1×1 matrix is a scalar. Leading axes are a batch.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from numeric.runtime.arrays import as_real_array
from numeric.runtime.kernel import kernel
from numeric.runtime.matrices import dense, plain
from numeric.runtime.vocabulary import Array, Real, equal, rough_total, total, where

AS_TYPED = 1e-6  # the asymmetry that storing a covariance in single precision can leave
_AS_ROUNDED = 2.0**-50
_LARGEST_SERIAL_FACTOR = 1200  # beyond this order, LAPACK's threads win
_LARGEST_LOOPED_POWER = 64
_BALANCINGS, _WORST_CONDITION = 6, 1e14
_FLOAT, _ORIGIN = np.dtype(float), np.empty(0)


def argument(value: Any, name: str, shape: tuple[Any, ...], batch: bool = True) -> Any:
    """`value` as doubles whose last axes have this shape, in which None is any length."""
    if type(value) is not np.ndarray or value.dtype is not _FLOAT:
        if not shape and type(value) in (float, int):
            return value
        value = np.asarray(as_real_array(value, name), _FLOAT)
    found = value.shape
    if found == shape or len(found) == len(shape) == shape.count(None):
        return value
    if len(found) == len(shape) or (batch and len(found) > len(shape)):
        for length in shape[::-1]:
            if length is not None and length != found[-1]:
                break
            found = found[:-1]
        else:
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
        from scipy.linalg import lapack  # slow to import, and seldom needed

        if b.ndim > 2:
            return self.solve_vector(b.mT).mT
        return lapack.dpotrs(self.lower.T, b)[0] if b.size else b

    def solve_vector(self, b: Any) -> Any:
        return dense.solved(self.lower, b) if b.ndim == 1 else self.solve(_rows(b).T).T.reshape(b.shape)

    def sandwich(self, b: Any) -> Any:
        """Bᵀ A⁻¹ B, exactly symmetric."""
        return b.mT @ self.solve(b) if b.ndim > 2 else scatter(dense.whitened(self.lower, b.T), _ORIGIN)

    def distance(self, x: Any, centre: Any = _ORIGIN) -> Any:
        """(x - centre)ᵀ A⁻¹ (x - centre)."""
        if centre.ndim > 1:
            x, centre = x - centre, _ORIGIN
        if x.ndim == 1:
            return dense.distances(self.lower, x[None], centre).item()
        distances = dense.distances(self.lower, _rows(x), centre)
        return distances if x.ndim == 2 else distances.reshape(x.shape[:-1])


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


def _rows(vectors: Any) -> Any:
    return vectors if vectors.ndim == 2 else vectors.reshape(math.prod(vectors.shape[:-1]), vectors.shape[-1])


def _cholesky(a: Any, tolerance: float) -> Cholesky:
    """Its log-determinant is infinite if there is no such factor."""
    small = len(a) <= _LARGEST_SERIAL_FACTOR
    lower, outcome = dense.cholesky(a, tolerance, small)
    if not small and outcome == 0:
        from scipy.linalg import lapack

        upper, failed = lapack.dpotrf(a.T, clean=0)
        lower, outcome = upper.T, plain.INDEFINITE if failed else plain.log_determinant(a, upper.diagonal())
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
    result = _cholesky(a, AS_TYPED)
    if not math.isfinite(result.log_determinant):
        refuse(a, name, result.log_determinant)
    return result


def semidefinite(a: Any, name: str) -> None:
    """Raise ValueError unless the matrix is symmetric and has no eigenvalue clearly below 0."""
    if a.size and np.isfinite(a).all():
        slack = AS_TYPED * abs(a).max(axis=(-2, -1))
        if (abs(a - a.mT).max(axis=(-2, -1)) > slack).any() or (np.linalg.eigvalsh(a)[..., 0] < -slack).any():
            raise ValueError(f"{name} must be symmetric and positive semidefinite")


def invertible(a: Any, name: str) -> None:
    """Raise LinAlgError, a ValueError, if rounding alone could make the matrix singular."""
    if a.size and np.isfinite(a).all():
        for _ in range(_BALANCINGS):  # the units of its rows and columns must not matter
            rows, columns = (np.sqrt(abs(a).max(axis=axis, keepdims=True)) for axis in (-1, -2))
            a = a / np.where(rows, rows, 1) / np.where(columns, columns, 1)
        if not (np.linalg.cond(a, 1) < _WORST_CONDITION).all():
            raise np.linalg.LinAlgError(f"{name} must be invertible, and it is singular to working precision")


def refuse(a: Any, name: str, outcome: float) -> NoReturn:
    fault = "not symmetric" if outcome == plain.ASYMMETRIC else "singular or indefinite"
    fault = fault if np.isfinite(a).all() else "not finite"
    raise ValueError(f"{name} must be symmetric and positive definite, and it is {fault}")


@kernel("(n),(n)->()")
def dot(u: Array, v: Array) -> Real:
    return rough_total(0, u.size(), lambda i: u[i] * v[i])


@kernel("(m,n),(n,m)->()")
def trace_of_product(a: Array, b: Array) -> Real:
    return rough_total(0, a.size(), lambda i: rough_total(0, b.size(), lambda j: a[i, j] * b[j, i]))


def apply(a: Any, v: Any) -> Any:
    """A v. A batch of vectors makes one matrix product."""
    return dot(a, v) if v.ndim == 1 else v @ a.T if a.ndim == 2 else dot(a, v[..., None, :])


def outer(u: Any, v: Any) -> Any:
    return u[..., :, None] * v[..., None, :]


def scaled(coefficient: Any, value: Any, rank: int) -> Any:
    if isinstance(coefficient, np.ndarray):
        coefficient = coefficient.reshape(coefficient.shape + (1,) * rank)
    return _times(coefficient, value)


@kernel("(),()->()")
def _times(a: Real, b: Real) -> Real:
    return a * b


@kernel("(n,n),()->(n,n)")
def plus_diagonal(a: Array, amount: Real, i: Real, j: Real) -> Real:
    return a[i, j] + where(equal(i, j), amount, 0)


def apply_power(a: Any, exponent: Any, v: Any) -> Any:
    """Aⁿ v, squaring A only while that is cheaper than applying it again and again."""
    if not isinstance(exponent, int) and np.ndim(exponent) or exponent < 0 or exponent != int(exponent):
        return apply(power(a, exponent), v)
    steps = int(exponent)
    if a.ndim == 2 and v.ndim == 1 and len(v) <= _LARGEST_LOOPED_POWER and steps < 2**53:
        return dense.power_applied(a.T, steps, v)
    worthwhile = max(2, a.shape[-1] ** 2 // (4 * v.size + 1))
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
    shape = getattr(terms, "shape", ())
    if len(shape) <= depth + rank:
        terms = np.broadcast_to(terms, (max(int(count), 0), *[1] * (depth + rank - len(shape)), *shape))
    return terms.T if terms.ndim <= 2 else np.moveaxis(terms, 0, -1)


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
    x = np.ascontiguousarray(x)
    return dense.merged(dense.products(x, centre), x, is_mean)
