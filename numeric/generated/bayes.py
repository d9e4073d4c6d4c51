"""Counts, their conjugate priors and their posteriors.

Written by `python -m numeric.codegen` from the laws and the catalogue. Do not edit.
"""

from __future__ import annotations

from numpy.typing import ArrayLike

from numeric.runtime.arrays import Floats, Values
from numeric.runtime.kernel import kernel
from numeric.runtime.vocabulary import (
    Array,
    Real,
    every,
    finite,
    inf,
    log,
    log1p,
    loggamma,
    require,
    rough_total,
    total,
    unless_missing,
    weighted,
    where,
    whole,
)


@kernel("(),(),()->()", floor=1)
def _beta_logpdf(x: Real, a: Real, b: Real) -> Real:
    require((a > 0) & finite(a), "a must be finite and greater than 0")
    require((b > 0) & finite(b), "b must be finite and greater than 0")
    inside = (x >= 0) & (x <= 1)
    value = (
        -loggamma(b)
        - loggamma(a)
        + loggamma(b + a)
        + weighted(b - 1, log1p(-x), x)
        + weighted(a - 1, log(x), x)
    )
    return where(inside, value, -inf)


@_beta_logpdf.shortcut
def beta_logpdf(x: ArrayLike, a: ArrayLike, b: ArrayLike) -> Values:
    """The log density of Beta(a, b) at x, and -inf outside its support.

        (a - 1)*log(x) + (b - 1)*log(1 - x) - loggamma(a) - loggamma(b) + loggamma(a + b)

    Raises ValueError if one of these fails:
        a must be finite and greater than 0
        b must be finite and greater than 0
    """
    return _beta_logpdf(x, a, b)


@kernel("(),(),()->()", floor=1)
def _binomial_logpmf(k: Real, n: Real, p: Real) -> Real:
    require(whole(n) & (n >= 0), "n must be a whole number and at least 0")
    require((p >= 0) & (p <= 1), "p must be in [0, 1]")
    inside = whole(k) & (k >= 0) & (k <= n)
    value = (
        loggamma(1 + n)
        - loggamma(1 + k)
        + weighted(k, log(p), p)
        - loggamma(1 + n - k)
        + weighted(n - k, log1p(-p), p)
    )
    return where(inside, value, -inf)


@_binomial_logpmf.shortcut
def binomial_logpmf(k: ArrayLike, n: ArrayLike, p: ArrayLike) -> Values:
    """The log probability of Bin(n, p) at k, and -inf outside its support.

        k*log(p) + (-k + n)*log(1 - p) - loggamma(k + 1) + loggamma(n + 1) - loggamma(-k + n + 1)

    Raises ValueError if one of these fails:
        n must be a whole number and at least 0
        p must be in [0, 1]
    """
    return _binomial_logpmf(k, n, p)


@kernel("(),(),(),()->(),()")
def _beta_posterior(a: Real, b: Real, k: Real, n: Real) -> Real:
    require((a > 0) & finite(a), "a must be finite and greater than 0")
    require((b > 0) & finite(b), "b must be finite and greater than 0")
    require(unless_missing(whole(k) & (k >= 0) & (k <= n)), "k must be a whole number in [0, n]")
    require(whole(n) & (n >= 0), "n must be a whole number and at least 0")
    return k + a, n - k + b


@_beta_posterior.shortcut
def beta_posterior(a: ArrayLike, b: ArrayLike, k: ArrayLike, n: ArrayLike) -> tuple[Values, Values]:
    """The parameters of the Beta posterior after k successes in n trials, from a Beta(a, b) prior.

        a + k
        b - k + n

    Raises ValueError if one of these fails:
        a must be finite and greater than 0
        b must be finite and greater than 0
        k must be a whole number in [0, n]
        n must be a whole number and at least 0
    """
    return _beta_posterior(a, b, k, n)


@kernel("(K),(K)->()", floor=1)
def _dirichlet_logpdf(x: Array, alpha: Array) -> Real:
    K = x.size()
    require(
        every(0, K, lambda i: (alpha[i] > 0) & finite(alpha[i])),
        "every entry of alpha must be finite and greater than 0",
    )
    summed = total(0, K, lambda i: alpha[i])
    summed_2 = total(0, K, lambda i: loggamma(alpha[i]))
    summed_3 = total(0, K, lambda i: weighted(alpha[i] - 1, log(x[i]), x[i]))
    mass = rough_total(0, K, lambda i: x[i])
    inside = every(0, K, lambda i: x[i] >= 0) & (abs(mass - 1) <= 1e-06)
    value = loggamma(summed) - summed_2 + summed_3
    return where(inside, value, -inf)


@_dirichlet_logpdf.shortcut
def dirichlet_logpdf(x: ArrayLike, alpha: ArrayLike) -> Values:
    """The log density of Dir(alpha) at x, and -inf outside its support.

        loggamma(sum(alpha[k] for k = 1..K)) + sum((alpha[k] - 1)*log(x[k]) for k = 1..K) -
            sum(loggamma(alpha[k]) for k = 1..K)

    Raises ValueError if one of these fails:
        every entry of alpha must be finite and greater than 0
    """
    return _dirichlet_logpdf(x, alpha)


@kernel("(K),(K)->()", floor=1)
def _multinomial_logpmf(m: Array, p: Array) -> Real:
    K = m.size()
    require(every(0, K, lambda i: p[i] >= 0), "every entry of p must be at least 0")
    mass = rough_total(0, K, lambda i: p[i])
    require(abs(mass - 1) <= 1e-06, "p must sum to 1")
    summed = total(0, K, lambda i: m[i])
    summed_2 = total(0, K, lambda i: loggamma(1 + m[i]))
    summed_3 = total(0, K, lambda i: weighted(m[i], log(p[i]), p[i]))
    inside = every(0, K, lambda i: whole(m[i]) & (m[i] >= 0))
    value = loggamma(1 + summed) - summed_2 + summed_3
    return where(inside, value, -inf)


@_multinomial_logpmf.shortcut
def multinomial_logpmf(m: ArrayLike, p: ArrayLike) -> Values:
    """The log probability of Mult(sum(m), p) at m, and -inf outside its support.

        loggamma(sum(m[k] for k = 1..K) + 1) + sum(log(p[k])*m[k] for k = 1..K) - sum(loggamma(m[k] + 1)
            for k = 1..K)

    Raises ValueError if one of these fails:
        every entry of p must be at least 0
        p must sum to 1
    """
    return _multinomial_logpmf(m, p)


@kernel("(K),(K)->(K)")
def _dirichlet_posterior(alpha: Array, m: Array, i: Real) -> Real:
    require((alpha[i] > 0) & finite(alpha[i]), "every entry of alpha must be finite and greater than 0")
    require(
        unless_missing(whole(m[i]) & (m[i] >= 0)), "every entry of m must be a whole number and at least 0"
    )
    return m[i] + alpha[i]


@_dirichlet_posterior.shortcut
def dirichlet_posterior(alpha: ArrayLike, m: ArrayLike) -> Floats:
    """The parameter of the Dirichlet posterior after the counts m, from a Dir(alpha) prior.

        [alpha[k] + m[k] for k = 1..K]

    Raises ValueError if one of these fails:
        every entry of alpha must be finite and greater than 0
        every entry of m must be a whole number and at least 0
    """
    return _dirichlet_posterior(alpha, m)
