"""Gaussian processes.

Written by `python -m numeric.codegen` from the laws and the catalogue. Do not edit.
"""

from __future__ import annotations

from numpy.typing import ArrayLike

from numeric.runtime import linalg as la
from numeric.runtime.arrays import Floats, Values
from numeric.runtime.kernel import kernel
from numeric.runtime.vocabulary import Array, Real, exp, finite, require, total


@kernel("(n,d),(m,d),()->(n,m)")
def _gram(x1: Array, x2: Array, length: Real, i: Real, j: Real) -> Real:
    d = x1.size(1)
    require((length > 0) & finite(length), "length must be finite and greater than 0")
    summed = total(0, d, lambda k: (x1[i, k] - x2[j, k]) ** 2)
    return exp(-summed / (2 * length**2))


@_gram.shortcut
def gram(x1: ArrayLike, x2: ArrayLike, length: ArrayLike) -> Floats:
    """The squared-exponential kernel between each row of x1 and each row of x2.

        entry [i, j] = exp(-Norm([x1[i, k] for k = 1..d] - [x2[j, k] for k = 1..d], 2)**2/(2*length**2))

    Raises ValueError if one of these fails:
        length must be finite and greater than 0
    """
    return _gram(x1, x2, length)


@kernel("()->()")
def _gp_moments(noise_var: Real) -> Real:
    require((noise_var >= 0) & finite(noise_var), "noise_var must be finite and at least 0")
    return 0


@kernel("(),(),(),()->(),(),()")
def _gp_moments_2(k_star_star: Real, noise_var: Real, scalar: Real, scalar_2: Real) -> Real:
    return scalar, k_star_star - scalar_2, noise_var - scalar_2 + k_star_star


def gp_moments(
    K: ArrayLike, k_star: ArrayLike, y: ArrayLike, k_star_star: ArrayLike, noise_var: ArrayLike
) -> tuple[Values, Values, Values]:
    """A zero-mean process at a new point: its posterior mean and variance, and that of an observation.

        (k_*.T*(noise_var*I + K)**(-1)*y)
        k_** - (k_*.T*(noise_var*I + K)**(-1)*k_*)
        k_** + noise_var - (k_*.T*(noise_var*I + K)**(-1)*k_*)

    Raises ValueError if one of these fails:
        noise_var must be finite and at least 0
        the kernel matrix of x_train plus noise_var must be symmetric and positive definite
    """
    k_star_star = la.argument(k_star_star, "k_star_star", ())
    noise_var = la.argument(noise_var, "noise_var", ())
    k_star = la.argument(k_star, "k_star", (None,))
    N = k_star.shape[-1]
    y = la.argument(y, "y", (N,))
    K = la.argument(K, "K", (N, N))
    _gp_moments(noise_var)
    matrix = la.plus_diagonal(K, noise_var)
    factor = la.positive_definite(matrix, "the kernel matrix of x_train plus noise_var")
    vector = factor.solve_vector(y)
    scalar = la.dot(k_star, vector)
    scalar_2 = factor.distance(k_star)
    return _gp_moments_2(k_star_star, noise_var, scalar, scalar_2)
