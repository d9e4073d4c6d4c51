"""The normal law in one and two dimensions.

Written by `python -m numeric.codegen` from the laws and the catalogue. Do not edit.
"""

from __future__ import annotations

from numpy.typing import ArrayLike

from numeric.runtime.arrays import Values
from numeric.runtime.kernel import kernel
from numeric.runtime.vocabulary import (
    Array,
    Real,
    erfc,
    exp,
    finite,
    log,
    pi,
    pivot,
    require,
    sqrt,
    total,
    where,
    whole,
)


@kernel("(),(),()->()")
def _normal_pdf(x: Real, mu: Real, sigma: Real) -> Real:
    require(finite(mu), "mu must be finite")
    require((sigma > 0) & finite(sigma), "sigma must be finite and greater than 0")
    return sqrt(2) * exp(-(((x - mu) / sigma) ** 2) / 2) / (2 * sqrt(pi()) * sigma)


@_normal_pdf.shortcut
def normal_pdf(x: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Values:
    """The density of N(mu, sigma²) at x.

        sqrt(2)*exp(-(-mu + x)**2/(2*sigma**2))/(2*sqrt(pi)*sigma)

    Raises ValueError if one of these fails:
        mu must be finite
        sigma must be finite and greater than 0
    """
    return _normal_pdf(x, mu, sigma)


@kernel("(),(),()->()", floor=1)
def _normal_logpdf(x: Real, mu: Real, sigma: Real) -> Real:
    require(finite(mu), "mu must be finite")
    require((sigma > 0) & finite(sigma), "sigma must be finite and greater than 0")
    return -log(2) / 2 - log(pi()) / 2 - log(sigma) - ((x - mu) / sigma) ** 2 / 2


@_normal_logpdf.shortcut
def normal_logpdf(x: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Values:
    """The log density of N(mu, sigma²) at x.

        -log(sigma) - log(pi)/2 - log(2)/2 - (-mu + x)**2/(2*sigma**2)

    Raises ValueError if one of these fails:
        mu must be finite
        sigma must be finite and greater than 0
    """
    return _normal_logpdf(x, mu, sigma)


@kernel("(),(),()->()")
def _normal_cdf(x: Real, mu: Real, sigma: Real) -> Real:
    require(finite(mu), "mu must be finite")
    require((sigma > 0) & finite(sigma), "sigma must be finite and greater than 0")
    return erfc(-sqrt(2) * (x - mu) / (2 * sigma)) / 2


@_normal_cdf.shortcut
def normal_cdf(x: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Values:
    """The probability that a draw from N(mu, sigma²) is at most x.

        NormalCdf((-mu + x)/sigma)

    Raises ValueError if one of these fails:
        mu must be finite
        sigma must be finite and greater than 0
    """
    return _normal_cdf(x, mu, sigma)


@kernel("(N)->(),()")
def _normal_mle(x: Array) -> Real:
    N = x.size()
    require(whole(N) & (N >= 1), "x must hold at least one observation")
    summed = total(0, N, lambda i: x[i])
    centre = pivot(0, N, lambda i: x[i])
    summed_2 = total(0, N, lambda i: (x[i] - centre) ** 2)
    summed_3 = total(0, N, lambda i: x[i] - centre)
    return summed / N, (summed_2 - summed_3**2 / N) / N


@_normal_mle.shortcut
def normal_mle(x: ArrayLike) -> tuple[Values, Values]:
    """The maximum-likelihood mean and variance of a normal sample, which lies along the last axis.

        sum(x[i] for i = 1..N)/N
        sum((x[i] - sum(x[i] for i = 1..N)/N)**2 for i = 1..N)/N

    Raises ValueError if one of these fails:
        x must hold at least one observation
    """
    return _normal_mle(x)


@kernel("(),()->()")
def _normal_variance_bias(n: Real, variance: Real) -> Real:
    require(whole(n) & (n >= 1), "n must be a whole number and at least 1")
    require((variance > 0) & finite(variance), "variance must be finite and greater than 0")
    return -variance / n


@_normal_variance_bias.shortcut
def normal_variance_bias(n: ArrayLike, variance: ArrayLike) -> Values:
    """The mean of the maximum-likelihood variance of n normal draws, less their true variance.

        -variance/n

    Raises ValueError if one of these fails:
        n must be a whole number and at least 1
        variance must be finite and greater than 0
    """
    return _normal_variance_bias(n, variance)


@kernel("(),(),(),(),(),(),()->()")
def _bivariate_normal_pdf(
    x: Real, y: Real, mu1: Real, mu2: Real, sigma1: Real, sigma2: Real, rho: Real
) -> Real:
    require(finite(mu1), "mu1 must be finite")
    require(finite(mu2), "mu2 must be finite")
    require((sigma1 > 0) & finite(sigma1), "sigma1 must be finite and greater than 0")
    require((sigma2 > 0) & finite(sigma2), "sigma2 must be finite and greater than 0")
    require((rho > -1) & (rho < 1), "rho must be in (-1, 1)")
    t = exp(
        -(
            ((y - mu2) / sigma2) ** 2
            + ((x - mu1) / sigma1) ** 2
            - 2 * rho * ((y - mu2) / sigma2) * ((x - mu1) / sigma1)
        )
        / (2 * (1 - rho**2))
    )
    inside = finite(x) & finite(y)
    value = t / (2 * pi() * sqrt(1 - rho**2) * sigma2 * sigma1)
    return where(inside, value, 0)


@_bivariate_normal_pdf.shortcut
def bivariate_normal_pdf(
    x: ArrayLike,
    y: ArrayLike,
    mu1: ArrayLike,
    mu2: ArrayLike,
    sigma1: ArrayLike,
    sigma2: ArrayLike,
    rho: ArrayLike,
) -> Values:
    """The density at (x, y) of two normals with standard deviations sigma1, sigma2 and correlation rho.

        exp(-(-2*rho*(-mu1 + x)*(-mu2 + y)/(sigma1*sigma2) + (-mu2 + y)**2/sigma2**2 + (-mu1 +
            x)**2/sigma1**2)/(2*(1 - rho**2)))/(2*pi*sigma1*sigma2*sqrt(1 - rho**2))

    Raises ValueError if one of these fails:
        mu1 must be finite
        mu2 must be finite
        sigma1 must be finite and greater than 0
        sigma2 must be finite and greater than 0
        rho must be in (-1, 1)
    """
    return _bivariate_normal_pdf(x, y, mu1, mu2, sigma1, sigma2, rho)
