"""Entropies, divergences, and the normal law nearest to a mixture.

Written by `python -m numeric.codegen` from the laws and the catalogue. Do not edit.
"""

from __future__ import annotations

from numpy.typing import ArrayLike

from numeric.runtime.arrays import Values
from numeric.runtime.kernel import kernel
from numeric.runtime.vocabulary import (
    Array,
    Real,
    equal,
    every,
    exp,
    finite,
    log,
    pi,
    pivot,
    require,
    rough_total,
    sqrt,
    total,
    unless_missing,
    weighted,
)


@kernel("(K),()->()", floor=1)
def _entropy(p: Array, base: Real) -> Real:
    K = p.size()
    require(unless_missing(every(0, K, lambda i: p[i] >= 0)), "every entry of p must be at least 0")
    mass = rough_total(0, K, lambda i: p[i])
    require(unless_missing(abs(mass - 1) <= 1e-06), "p must sum to 1")
    require((base > 0) & finite(base), "base must be finite and greater than 0")
    require(~equal(base, 1), "base must not be 1")
    summed = total(0, K, lambda i: weighted(p[i], log(p[i])))
    return -summed / log(base)


@_entropy.shortcut
def entropy(p: ArrayLike, base: ArrayLike = 2.718281828459045) -> Values:
    """The entropy of p, in nats unless the logarithm has another base. 0 log 0 is 0.

        -sum(log(p[k])*p[k] for k = 1..K)/log(base)

    Raises ValueError if one of these fails:
        every entry of p must be at least 0
        p must sum to 1
        base must be finite and greater than 0
        base must not be 1
    """
    return _entropy(p, base)


@kernel("(K),(K),()->()", floor=1)
def _cross_entropy(p: Array, q: Array, base: Real) -> Real:
    K = p.size()
    require(unless_missing(every(0, K, lambda i: p[i] >= 0)), "every entry of p must be at least 0")
    mass = rough_total(0, K, lambda i: p[i])
    require(unless_missing(abs(mass - 1) <= 1e-06), "p must sum to 1")
    require(unless_missing(every(0, K, lambda i: q[i] >= 0)), "every entry of q must be at least 0")
    mass_2 = rough_total(0, K, lambda i: q[i])
    require(unless_missing(abs(mass_2 - 1) <= 1e-06), "q must sum to 1")
    require((base > 0) & finite(base), "base must be finite and greater than 0")
    require(~equal(base, 1), "base must not be 1")
    summed = total(0, K, lambda i: weighted(p[i], log(q[i]), q[i]))
    return -summed / log(base)


@_cross_entropy.shortcut
def cross_entropy(p: ArrayLike, q: ArrayLike, base: ArrayLike = 2.718281828459045) -> Values:
    """The cross-entropy H(p, q), in nats unless the logarithm has another base. 0 log 0 is 0.

        -sum(log(q[k])*p[k] for k = 1..K)/log(base)

    Raises ValueError if one of these fails:
        every entry of p must be at least 0
        p must sum to 1
        every entry of q must be at least 0
        q must sum to 1
        base must be finite and greater than 0
        base must not be 1
    """
    return _cross_entropy(p, q, base)


@kernel("(K),(K),()->()", floor=1)
def _kl_divergence(p: Array, q: Array, base: Real) -> Real:
    K = p.size()
    require(unless_missing(every(0, K, lambda i: p[i] >= 0)), "every entry of p must be at least 0")
    mass = rough_total(0, K, lambda i: p[i])
    require(unless_missing(abs(mass - 1) <= 1e-06), "p must sum to 1")
    require(unless_missing(every(0, K, lambda i: q[i] >= 0)), "every entry of q must be at least 0")
    mass_2 = rough_total(0, K, lambda i: q[i])
    require(unless_missing(abs(mass_2 - 1) <= 1e-06), "q must sum to 1")
    require((base > 0) & finite(base), "base must be finite and greater than 0")
    require(~equal(base, 1), "base must not be 1")
    summed = total(0, K, lambda i: weighted(p[i], log(p[i] / q[i]), q[i]))
    return summed / log(base)


@_kl_divergence.shortcut
def kl_divergence(p: ArrayLike, q: ArrayLike, base: ArrayLike = 2.718281828459045) -> Values:
    """The divergence KL(p ‖ q), in nats unless the logarithm has another base. 0 log 0 is 0.

        sum(log(p[k]/q[k])*p[k] for k = 1..K)/log(base)

    Raises ValueError if one of these fails:
        every entry of p must be at least 0
        p must sum to 1
        every entry of q must be at least 0
        q must sum to 1
        base must be finite and greater than 0
        base must not be 1
    """
    return _kl_divergence(p, q, base)


@kernel("(m,n),()->()", floor=1)
def _conditional_entropy(joint: Array, base: Real) -> Real:
    m = joint.size()
    n = joint.size(1)
    require(
        unless_missing(every(0, m, lambda i: every(0, n, lambda j: joint[i, j] >= 0))),
        "every entry of joint must be at least 0",
    )
    mass = rough_total(0, m, lambda i: rough_total(0, n, lambda j: joint[i, j]))
    require(unless_missing(abs(mass - 1) <= 1e-06), "joint must sum to 1")
    require((base > 0) & finite(base), "base must be finite and greater than 0")
    require(~equal(base, 1), "base must not be 1")
    summed = total(
        0,
        m,
        lambda i: total(
            0,
            n,
            lambda j: weighted(
                joint[i, j],
                log(joint[i, j] / total(0, n, lambda k: joint[i, k])),
                total(0, n, lambda k: joint[i, k]),
            ),
        ),
    )
    return -summed / log(base)


@_conditional_entropy.shortcut
def conditional_entropy(joint: ArrayLike, base: ArrayLike = 2.718281828459045) -> Values:
    """H(Y | X) where joint[i, j] = P(X = i, Y = j), in nats unless the logarithm has another base. 0 log 0
    is 0.

        -sum(sum(log(joint[i, k]/sum(joint[i, j] for j = 1..n))*joint[i, k] for k = 1..n) for i =
            1..m)/log(base)

    Raises ValueError if one of these fails:
        every entry of joint must be at least 0
        joint must sum to 1
        base must be finite and greater than 0
        base must not be 1
    """
    return _conditional_entropy(joint, base)


@kernel("()->()", floor=1)
def _normal_entropy(sigma: Real) -> Real:
    require((sigma > 0) & finite(sigma), "sigma must be finite and greater than 0")
    return 0.5 + log(2) / 2 + log(pi()) / 2 + log(sigma)


@_normal_entropy.shortcut
def normal_entropy(sigma: ArrayLike) -> Values:
    """The differential entropy, in nats, of a normal law with standard deviation sigma.

        log(sigma) + 1/2 + log(2*pi)/2

    Raises ValueError if one of these fails:
        sigma must be finite and greater than 0
    """
    return _normal_entropy(sigma)


@kernel("(),(),(),()->()", floor=1)
def _normal_kl(mu1: Real, sigma1: Real, mu2: Real, sigma2: Real) -> Real:
    require(finite(mu1), "mu1 must be finite")
    require((sigma1 > 0) & finite(sigma1), "sigma1 must be finite and greater than 0")
    require(finite(mu2), "mu2 must be finite")
    require((sigma2 > 0) & finite(sigma2), "sigma2 must be finite and greater than 0")
    return log(sigma2 / sigma1) + (sigma1**2 - sigma2**2 + (mu1 - mu2) ** 2) / (2 * sigma2**2)


@_normal_kl.shortcut
def normal_kl(mu1: ArrayLike, sigma1: ArrayLike, mu2: ArrayLike, sigma2: ArrayLike) -> Values:
    """KL(N(mu1, sigma1²) ‖ N(mu2, sigma2²)), in nats.

        log(sigma2/sigma1) + (sigma1**2 - sigma2**2 + (mu1 - mu2)**2)/(2*sigma2**2)

    Raises ValueError if one of these fails:
        mu1 must be finite
        sigma1 must be finite and greater than 0
        mu2 must be finite
        sigma2 must be finite and greater than 0
    """
    return _normal_kl(mu1, sigma1, mu2, sigma2)


@kernel("(K),(K),(K)->(),()")
def _forward_kl_fit(weights: Array, means: Array, sigmas: Array) -> Real:
    K = weights.size()
    require(every(0, K, lambda i: weights[i] >= 0), "every entry of weights must be at least 0")
    mass = rough_total(0, K, lambda i: weights[i])
    require(abs(mass - 1) <= 1e-06, "weights must sum to 1")
    require(every(0, K, lambda i: finite(means[i])), "every entry of means must be finite")
    require(
        every(0, K, lambda i: (sigmas[i] > 0) & finite(sigmas[i])),
        "every entry of sigmas must be finite and greater than 0",
    )
    summed = total(0, K, lambda i: means[i] * weights[i])
    summed_2 = total(0, K, lambda i: weights[i])
    summed_3 = total(0, K, lambda i: sigmas[i] ** 2 * weights[i])
    centre = pivot(0, K, lambda i: means[i])
    summed_4 = total(0, K, lambda i: (means[i] - centre) * weights[i])
    summed_5 = total(0, K, lambda i: (means[i] - centre) ** 2 * weights[i])
    return summed / summed_2, (summed_3 - summed_4**2 / summed_2 + summed_5) / summed_2


@_forward_kl_fit.shortcut
def forward_kl_fit(weights: ArrayLike, means: ArrayLike, sigmas: ArrayLike) -> tuple[Values, Values]:
    """The mean and variance of the normal Q that minimises KL(P ‖ Q), for a mixture P of normal laws. The
    weights are rescaled to sum to exactly 1, or an offset in the means would magnify a shortfall.

        sum(means[z]*weights[z] for z = 1..K)/sum(weights[j] for j = 1..K)
        -sum(means[z]*weights[z]/sum(weights[j] for j = 1..K) for z = 1..K)**2 +
            sum(means[z]**2*weights[z]/sum(weights[j] for j = 1..K) for z = 1..K) +
            sum(sigmas[z]**2*weights[z]/sum(weights[j] for j = 1..K) for z = 1..K)

    Raises ValueError if one of these fails:
        every entry of weights must be at least 0
        weights must sum to 1
        every entry of means must be finite
        every entry of sigmas must be finite and greater than 0
    """
    return _forward_kl_fit(weights, means, sigmas)


@kernel("(),(K),(K),(K)->()", floor=1)
def _mixture_logpdf(x: Real, weights: Array, means: Array, sigmas: Array) -> Real:
    K = weights.size()
    require(every(0, K, lambda i: weights[i] >= 0), "every entry of weights must be at least 0")
    mass = rough_total(0, K, lambda i: weights[i])
    require(abs(mass - 1) <= 1e-06, "weights must sum to 1")
    require(every(0, K, lambda i: finite(means[i])), "every entry of means must be finite")
    require(
        every(0, K, lambda i: (sigmas[i] > 0) & finite(sigmas[i])),
        "every entry of sigmas must be finite and greater than 0",
    )
    summed = total(
        0,
        K,
        lambda i: (
            sqrt(2)
            * weights[i]
            * exp(-(((x - means[i]) / sigmas[i]) ** 2) / 2)
            / (2 * sqrt(pi()) * abs(sigmas[i]))
        ),
    )
    return log(summed)


@_mixture_logpdf.shortcut
def mixture_logpdf(x: ArrayLike, weights: ArrayLike, means: ArrayLike, sigmas: ArrayLike) -> Values:
    """The log density at x of a mixture of normal laws.

        log(sum(sqrt(2)*exp(-(x -
            means[k])**2/(2*sigmas[k]**2))*weights[k]/(2*sqrt(pi)*sqrt(sigmas[k]**2)) for k = 1..K))

    Raises ValueError if one of these fails:
        every entry of weights must be at least 0
        weights must sum to 1
        every entry of means must be finite
        every entry of sigmas must be finite and greater than 0
    """
    return _mixture_logpdf(x, weights, means, sigmas)
