"""The normal law in one and two dimensions.

Written by `python -m numeric.codegen` from the laws and the catalogue. Do not edit.
"""

from numpy.typing import ArrayLike

from numeric.runtime.arrays import Values
from numeric.runtime.kernel import kernel
from numeric.runtime.vocabulary import Real, exp, finite, log, pi, require, sqrt


@kernel("(),(),()->()")
def _normal_pdf(x: Real, mu: Real, sigma: Real) -> Real:
    require(finite(mu), "mu must be finite")
    require((sigma > 0) & finite(sigma), "sigma must be finite and greater than 0")
    return sqrt(2) * exp(-(((x - mu) / sigma) ** 2) / 2) / (2 * sqrt(pi()) * sigma)


def normal_pdf(x: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Values:
    """The density of N(mu, sigma²) at x.

        sqrt(2)*exp(-(-mu + x)**2/(2*sigma**2))/(2*sqrt(pi)*sigma)

    Raises ValueError if one of these fails:
        mu must be finite
        sigma must be finite and greater than 0
    """
    return _normal_pdf[type(x), type(mu), type(sigma)]((x, mu, sigma))


@kernel("(),(),()->()", floor=1)
def _normal_logpdf(x: Real, mu: Real, sigma: Real) -> Real:
    require(finite(mu), "mu must be finite")
    require((sigma > 0) & finite(sigma), "sigma must be finite and greater than 0")
    return -log(2) / 2 - log(pi()) / 2 - log(sigma) - ((x - mu) / sigma) ** 2 / 2


def normal_logpdf(x: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Values:
    """The log density of N(mu, sigma²) at x.

        -log(sigma) - log(pi)/2 - log(2)/2 - (-mu + x)**2/(2*sigma**2)

    Raises ValueError if one of these fails:
        mu must be finite
        sigma must be finite and greater than 0
    """
    return _normal_logpdf[type(x), type(mu), type(sigma)]((x, mu, sigma))
