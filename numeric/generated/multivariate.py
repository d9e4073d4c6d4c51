"""The normal law in any dimension.

Written by `python -m numeric.codegen` from the laws and the catalogue. Do not edit.
"""

from numpy.typing import ArrayLike

from numeric.runtime import linalg as la
from numeric.runtime.arrays import Values
from numeric.runtime.kernel import kernel
from numeric.runtime.vocabulary import Array, Real, every, finite, log, pi, require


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
    return _mvn_logpdf[type(mu), type(scalar), type(log_determinant)]((mu, scalar, log_determinant))
