"""Maximum likelihood for the normal, and the bias of its variance."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from derivations.laws import Normal
from derivations.results.catalogue import Part, Topic
from derivations.tactics import iid, likelihood, mle, sample_mean, solve, solve_for
from derivations.terms import POSITIVE, REALS, Definition, Expect, Family, Model, SumOver, symbols

topic = Topic("Maximum likelihood")

mu, sigma, N, i, c, xbar, sigmahat, muhat, s = symbols("mu sigma N i c xbar sigmahat muhat s")
x = Family("x")
sample = iid(x, Normal(mu, sigma**2), N)
model = Model.of(sample, sigma > 0, Definition(xbar, sample_mean(sample)))


@topic.result("normal-loglik", "The log-likelihood of a normal sample")
def log_likelihood() -> Iterator[Part]:
    """Independent draws have a product for their density, so the log-likelihood is a sum."""
    yield Part(
        "loglik",
        "Write out each factor, then take the logarithm:",
        solve(sp.log(likelihood(sample)), Model.of(sample, sigma > 0)),
    )


@topic.result("normal-mle-mean", "The most likely mean is the sample mean")
def mle_mean() -> Iterator[Part]:
    r"""Whatever $\sigma$ is, the likelihood is largest where its derivative in $\mu$ vanishes."""
    yield Part(
        "mean",
        r"Hold $\sigma$ fixed, and find where the slope of the log-likelihood changes sign:",
        solve(mle(sample, {mu: REALS})[mu], model),
    )


@topic.result("normal-mle-variance", "The most likely variance")
def mle_variance() -> Iterator[Part]:
    r"""With the best $\mu$ put in, the log-likelihood rises up to one value of $\sigma$ and falls after it,
    so that stationary point is the maximum.
    """
    best = mle(sample, {mu: REALS, sigma: POSITIVE})
    yield Part("variance", "Maximise over both parameters, one at a time:", solve(best[sigma] ** 2, model))


def fitted() -> Model:
    """The model, with names for the two estimators that were derived above."""
    variance = mle_variance["variance"].result
    return model + Model.of(
        Definition(muhat, mle_mean["mean"].result), Definition(sigmahat, sp.sqrt(variance))
    )


@topic.result("normal-variance-bias", "The most likely variance is biased")
def variance_bias() -> Iterator[Part]:
    r"""On average $\hat\mu$ is right and $\hat\sigma^2$ is too small, because the deviations are
    measured from $\bar{x}$, which is drawn towards the data.
    """
    yield Part("mean", "The estimate of the mean is unbiased:", solve(Expect(muhat), fitted()))
    yield Part(
        "variance",
        r"The estimate of the variance is too small, because $\bar{x}$ has a variance of its own:",
        solve(Expect(sigmahat**2), fitted()),
    )


@topic.result("normal-variance-unbiased", "The divisor that removes the bias")
def unbiased_variance() -> Iterator[Part]:
    r"""Divide the sum of squares by an unknown $c$, and ask that the mean of the quotient be $\sigma^2$."""
    squares = SumOver((x[i] - xbar) ** 2, i, 1, N)
    unbiased = sp.Eq(Expect(squares / c), sigma**2, evaluate=False)
    yield Part(
        "divisor",
        "Work out the mean, and solve for the divisor:",
        solve_for(c, unbiased, model + Model.of(N >= 2, c > 0)),
    )
