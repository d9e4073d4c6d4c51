"""The normal law in any dimension.

Written by `python -m numeric.codegen` from the laws and the catalogue. Do not edit.
"""

from __future__ import annotations

from numpy.typing import ArrayLike

from numeric.runtime import linalg as la
from numeric.runtime.arrays import Floats, Values
from numeric.runtime.kernel import kernel
from numeric.runtime.vocabulary import Array, Real, every, finite, log, pi, require, whole


@kernel("(d),(),()->()", floor=1)
def _mvn_logpdf(mu: Array, scalar: Real, log_determinant: Real) -> Real:
    d = mu.size()
    require(every(0, d, lambda i: finite(mu[i])), "every entry of mu must be finite")
    return -(log(2) + log(pi())) * d / 2 - log_determinant / 2 - scalar / 2


def mvn_logpdf(x: ArrayLike, mu: ArrayLike, cov: ArrayLike) -> Values:
    """The log density of N(mu, cov) at x.

        -d*(log(2) + log(pi))/2 - log(Determinant(cov))/2 - ((-mu + x).T*cov**(-1)*(-mu + x))/2

    Raises ValueError if one of these fails:
        every entry of mu must be finite
        cov must be symmetric and positive definite
    """
    x = la.argument(x, "x", (None,))
    d = x.shape[-1]
    mu = la.argument(mu, "mu", (d,))
    cov = la.argument(cov, "cov", (d, d))
    factor = la.positive_definite(cov, "cov")
    scalar = factor.distance(x, mu)
    log_determinant = factor.log_determinant
    return _mvn_logpdf(mu, scalar, log_determinant)


@kernel("()->()")
def _mvn_mle(N: Real) -> Real:
    require(whole(N) & (N >= 1), "x must hold at least one observation")
    return 0


@kernel("()->()")
def _mvn_mle_2(N: Real) -> Real:
    return 1 / N


def mvn_mle(x: ArrayLike) -> tuple[Floats, Floats]:
    """The maximum-likelihood mean and covariance of a normal sample, with one observation to a row.

        1/N*sum(x[i] for i = 1..N)
        1/N*sum((x[i] + (-1)*1/N*sum(x[i] for i = 1..N))*(x[i] + (-1)*1/N*sum(x[i] for i = 1..N)).T for
            i = 1..N)

    Raises ValueError if one of these fails:
        x must hold at least one observation
    """
    x = la.argument(x, "x", (None, None), batch=False)
    N = x.shape[-2]
    _mvn_mle(N)
    terms = la.along(x, N, 0, 1)
    vector = la.summed(terms)
    scalar = _mvn_mle_2(N)
    vector_2 = la.scaled(scalar, vector, 1)
    matrix = la.scatter(terms.T, vector_2, is_mean=True)
    matrix_2 = la.scaled(scalar, matrix, 2)
    return (vector_2, matrix_2)


def conditional_normal(
    x_2: ArrayLike,
    mu_1: ArrayLike,
    mu_2: ArrayLike,
    Sigma_11: ArrayLike,
    Sigma_12: ArrayLike,
    Sigma_22: ArrayLike,
) -> tuple[Floats, Floats]:
    """The mean and covariance of the first block of a joint normal, given that the second is x_2.

        Sigma_12*Sigma_22**(-1)*(-mu_2 + x_2) + mu_1
        Sigma_11 - Sigma_12*Sigma_22**(-1)*Sigma_12.T

    Raises ValueError if one of these fails:
        cov must be symmetric and positive definite
    """
    x_2 = la.argument(x_2, "x_2", (None,))
    m = x_2.shape[-1]
    mu_1 = la.argument(mu_1, "mu_1", (None,))
    n = mu_1.shape[-1]
    mu_2 = la.argument(mu_2, "mu_2", (m,))
    Sigma_11 = la.argument(Sigma_11, "Sigma_11", (n, n))
    Sigma_12 = la.argument(Sigma_12, "Sigma_12", (n, m))
    Sigma_22 = la.argument(Sigma_22, "Sigma_22", (m, m))
    vector = x_2 - mu_2
    factor = la.positive_definite(Sigma_22, "cov")
    vector_2 = factor.solve_vector(vector)
    vector_3 = la.apply(Sigma_12, vector_2)
    vector_4 = mu_1 + vector_3
    matrix = Sigma_12.mT
    matrix_2 = factor.sandwich(matrix)
    matrix_3 = Sigma_11 - matrix_2
    return (vector_4, matrix_3)
