"""Gaussian conditioning and regression: index bookkeeping around the compiled formulas."""

from __future__ import annotations

from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated.multivariate import conditional_normal
from numeric.generated.processes import gp_moments, gram
from numeric.runtime import linalg as la
from numeric.runtime.arrays import Floats, Values, as_real_array
from numeric.runtime.calls.machine import doubles, words
from numeric.runtime.calls.routines import Job, Part, routine, start_of
from numeric.runtime.kernel import kernel
from numeric.runtime.matrices import plain
from numeric.runtime.matrices.dense import asymmetry
from numeric.runtime.vocabulary import Real, maximum

_BAD_PLACES = 1.0
_KERNEL_BLOCK = 2**21  # entries of the test points' kernel matrix that are held at once


def gaussian_condition(
    mu: ArrayLike, cov: ArrayLike, observed: ArrayLike, values: ArrayLike
) -> tuple[Floats, Floats]:
    """The mean and covariance of the rest of N(mu, cov), given that components `observed` have `values`.

        mu1 + S12 S22⁻¹ (values - mu2),    S11 - S12 S22⁻¹ S21

    `observed` lists positions from 0, or is a mask. Leading axes of `values` are a batch, and carry over
    to the mean. Raises ValueError unless cov is symmetric and positive definite.
    """
    mean = la.argument(mu, "mu", (None,), batch=False)
    matrix = la.argument(cov, "cov", (len(mean), len(mean)), batch=False)
    places = np.asarray(observed).ravel()
    if places.dtype == bool and len(places) == len(mean):
        places = places.nonzero()[0]
    if len(places) > len(mean) or (len(places) and places.dtype.kind not in "iu"):
        _refuse_places(len(mean))
    *blocks, fault = _partitioned(mean, matrix, places)
    if fault:
        _refuse_places(len(mean)) if fault == _BAD_PLACES else la.refuse(matrix, "cov", fault)
    if type(values) is not np.ndarray or values.shape != places.shape:
        values = la.argument(np.atleast_1d(as_real_array(values, "values")), "values", places.shape)
    result = conditional_normal(values, *blocks)
    la.positive_definite(result[1], "cov")  # the whole is definite exactly if S22 and this are
    return result


def _refuse_places(count: int) -> NoReturn:
    raise ValueError(
        f"observed must list distinct positions among the {count} components, or be a mask of them"
    )


def _partition(mean: tuple[int], cov: tuple[int, int], places: tuple[int]) -> Job:
    n, m = mean[0] - places[0], places[0]
    return Job([(n,), (m,), (n, n), (n, m), (m, m), ()], mean[0] ** 2, room=2 * mean[0])


def _partitioned_at_first(mean: Floats, cov: Floats, places: Any) -> tuple[Any, ...]:
    if len({p % len(mean) for p in places.tolist() if -len(mean) <= p < len(mean)}) < len(places):
        return (_BAD_PLACES,)
    seen = places.astype(int)
    rest = np.delete(np.arange(len(mean)), seen)
    blocks = (cov[np.ix_(rows, columns)] for rows, columns in ((rest, rest), (rest, seen), (seen, seen)))
    return mean[rest], mean[seen], *blocks, plain.asymmetry(cov, la.AS_TYPED)


@routine(_partition, _partitioned_at_first)
def _partitioned(
    mean: Floats,
    cov: Floats,
    places: Any,
    mu1: Floats,
    mu2: Floats,
    s11: Floats,
    s12: Floats,
    s22: Floats,
    fault: Floats,
    part: Part,
) -> None:
    """The blocks of a symmetric matrix and of a vector, where the second block is at `places`."""
    count, n, m = len(mean), len(mu1), len(mu2)
    fault[0] = asymmetry(cov, la.AS_TYPED, part.room)
    order, taken = words(part.room), words(part.room + 8 * count)
    for i in range(count):
        taken[i] = 0
    for j in range(m):
        order[n + j] = place = int(places[j] + count if places[j] < 0 else places[j])
        if not 0 <= place < count or taken[place]:
            fault[0] = _BAD_PLACES
            return
        taken[place] = 1
    free = 0
    for i in range(count):
        if not taken[i]:
            order[free], free = i, free + 1
    for i in range(n):
        mu1[i], row = mean[order[i]], doubles(start_of(cov) + 8 * count * order[i])
        for j in range(n):
            s11[i, j] = row[order[j]]
        for j in range(m):
            s12[i, j] = row[order[n + j]]
    for i in range(m):
        mu2[i], row = mean[order[n + i]], doubles(start_of(cov) + 8 * count * order[n + i])
        for j in range(m):
            s22[i, j] = row[order[n + j]]


def _points(value: ArrayLike, name: str) -> tuple[Any, int]:
    """One point to a row, and the number of axes that they came with."""
    array = as_real_array(value, name)
    if array.ndim > 2:
        raise ValueError(f"{name} must have shape (points,) or (points, features), not {array.shape}")
    return array if array.ndim == 2 else array.reshape(-1, 1), array.ndim


def squared_exponential_kernel(x1: ArrayLike, x2: ArrayLike, length: float) -> Values:
    """The kernel between each point of x1, along the rows, and each of x2.

        exp(-|x1[i] - x2[j]|² / (2 length²))

    Points are numbers, or the rows of a matrix. A lone number has no axis in the result.
    """
    (rows, row_axes), (columns, column_axes) = _points(x1, "x1"), _points(x2, "x2")
    matrix = gram(rows, columns, length)
    return (
        matrix
        if row_axes and column_axes
        else matrix[..., slice(None) if row_axes else 0, slice(None) if column_axes else 0][()]
    )


@kernel("()->()")
def _not_below_zero(variance: Real) -> Real:
    """Rounding can leave it just below."""
    return maximum(variance, 0)


def gp_predict(
    x_train: ArrayLike,
    y_train: ArrayLike,
    x_test: ArrayLike,
    length: float,
    noise_var: float,
    *,
    noisy: bool = False,
) -> tuple[Values, Values]:
    """The posterior mean and variance of f at x_test, for a zero-mean GP with squared-exponential kernel.

        k*ᵀ (K + noise_var I)⁻¹ y,    k(x*, x*) - k*ᵀ (K + noise_var I)⁻¹ k*

    With `noisy`, the variance is that of a new observation y*, which is larger by noise_var. Points are
    numbers, or the rows of a matrix. Raises ValueError if K + noise_var I is not positive definite.
    """
    (train, _), (test, test_axes) = _points(x_train, "x_train"), _points(x_test, "x_test")
    if test_axes == 1 and train.shape[1] > 1:
        test, test_axes = test.T, 0  # a single point with several features
    if test.shape[1] != train.shape[1]:
        raise ValueError(f"x_test has {test.shape[1]} features where x_train has {train.shape[1]}")
    if (targets := as_real_array(y_train, "y_train")).shape != (len(train),):
        targets = la.argument(_points(targets, "y_train")[0], "y_train", (len(train), 1), batch=False)[:, 0]
    la.argument(length, "length", (), batch=False)
    la.argument(noise_var, "noise_var", (), batch=False)
    among_train = gram(train, train, length)
    # The kernel is stationary, so k(x*, x*) is the same at every point.
    prior = (among_train if len(train) else gram([[0]], [[0]], length)).item(0)

    step = max(4 * len(train), _KERNEL_BLOCK // (len(train) + 1))  # each block pays for a factorisation
    if len(test) <= step:
        moments: Any = gp_moments(among_train, gram(test, train, length), targets, prior, noise_var)
    else:
        kernels = (gram(test[start : start + step], train, length) for start in range(0, len(test), step))
        blocks: Any = [gp_moments(among_train, k, targets, prior, noise_var) for k in kernels]
        moments = np.hstack(blocks)
    mean, variance = moments[0], _not_below_zero(moments[2 if noisy else 1])
    return (mean, variance) if test_axes else (mean.item(), variance.item())
