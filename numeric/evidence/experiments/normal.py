"""Experiments on one normal variable, and on samples of it."""

from __future__ import annotations

from typing import Any

import numpy as np
from flint import arb

from derivations.terms import SIZES, integers
from numeric.evidence.experiments.bounds import Unsuitable
from numeric.evidence.experiments.formulas import Formulas
from numeric.evidence.experiments.lab import MEAN, MEANS, SCALE, Lab, Rows, experiment, written
from numeric.evidence.experiments.models import FIT_ERROR, most_likely

NORMAL = {"mu": (MEAN, 1), "sigma": (SCALE, 2)}
SMALL_SAMPLE = {"N": (integers(2), 4), **NORMAL}


@experiment("normal-density", **NORMAL)
def density(lab: Lab, f: Formulas, mu: float, sigma: float) -> Rows:
    x, t = lab.rng.normal(mu, sigma, lab.draws), mu + sigma / 2
    yield lab.row(r"$P(X > \mu)$", f("right half"), lab.chance(x > mu))
    yield lab.cell("density", lambda at: f("precision", x=at, beta=sigma**-2), x, t, sigma / 2)
    yield lab.row(rf"$P(X \le {written(t)})$", f("cdf", t=t), lab.chance(x <= t))
    z = lab.rng.standard_normal(lab.draws)
    yield lab.cell(r"$\varphi$", lambda at: f("standard", z=at), z, 1, 0.5, setting="the standard normal law")


@experiment("normal-shape", **NORMAL)
def shape(lab: Lab, f: Formulas, mu: float, sigma: float) -> Rows:
    x = lab.rng.normal(mu, sigma, 4 * lab.draws)
    right, left = (lab.counted(x, mu + side * sigma, sigma / 2) for side in (1, -1))
    yield lab.row(r"$p(\mu + \sigma) - p(\mu - \sigma)$", f("symmetry", t=sigma), right - left)
    # Three counts fix the parabola that is the logarithm of the density.
    centre, step, half = mu + sigma / 5, 1.5 * sigma, sigma / 10
    before, here, after = (lab.counted(x, centre + k * step, half).log() for k in (-1, 0, 1))
    bend = (2 * here - before - after) / step**2
    blur = arb(0, half**2 / sigma)  # a cell's width flattens the parabola, by less than this
    peak = centre + (after - before) / (2 * step * bend) + blur
    yield lab.row("peak of the counts", f("mode"), peak)
    yield lab.row("steepest on the right", f("right inflection"), peak + bend.rsqrt())
    yield lab.row("steepest on the left", f("left inflection"), peak - bend.rsqrt())


@experiment("normal-moments", **NORMAL)
def moments(lab: Lab, f: Formulas, mu: float, sigma: float) -> Rows:
    mean, variance = lab.normal(lab.rng.normal(mu, sigma, lab.draws))
    yield lab.row("mean", f("mean"), mean)
    yield lab.row("variance", f("variance"), variance)


@experiment("normal-standardise", **NORMAL)
def standardise(lab: Lab, f: Formulas, mu: float, sigma: float) -> Rows:
    yield from lab.normal_law(f, "law", "Z", (lab.rng.normal(mu, sigma, lab.draws) - mu) / sigma)


@experiment(
    "normal-linear-combination",
    C=(MEANS, [2, -1, 3]),
    mu=(MEANS, [1, 4, 1]),
    sigma=(SCALE.vectors(), [1, 2, 0.5]),
)
def linear_combination(lab: Lab, f: Formulas, C: Any, mu: Any, sigma: Any) -> Rows:
    if not C.any():
        raise Unsuitable("every weight is zero")
    total = lab.rng.normal(mu, sigma, (lab.draws, len(C))) @ C
    yield from lab.normal_law(f, "law", r"\sum_i C_i X_i", total, n=len(C))


@experiment("normal-loglik", x=(MEANS, [0, 2]), **NORMAL)
def log_likelihood(lab: Lab, f: Formulas, x: Any, mu: float, sigma: float) -> Rows:
    samples = lab.rng.normal(mu, sigma, (lab.draws, len(x)))
    yield lab.cell("likelihood", lambda at: np.exp(f("loglik", x=at, N=len(x))), samples, x, sigma / 2)


@experiment("normal-mle-mean", N=(integers(2), 10), **NORMAL)
def mle_mean(lab: Lab, f: Formulas, N: int, mu: float, sigma: float) -> Rows:
    x = lab.rng.normal(mu, sigma, N)
    found = lab.computed(most_likely(x[:, None])[0].item(), FIT_ERROR * sigma, N)
    yield lab.row(r"best $\mu$, by numerical search", f("mean", x=x), found)


@experiment("normal-mle-variance", N=(integers(2), 10), **NORMAL)
def mle_variance(lab: Lab, f: Formulas, N: int, mu: float, sigma: float) -> Rows:
    x = lab.rng.normal(mu, sigma, N)
    found = lab.computed(most_likely(x[:, None])[1].item(), FIT_ERROR * sigma**2, N)
    yield lab.row(r"best $\sigma^2$, by numerical search", f("variance", x=x), found)


@experiment("normal-variance-bias", **SMALL_SAMPLE)
def variance_bias(lab: Lab, f: Formulas, N: int, mu: float, sigma: float) -> Rows:
    x = lab.rng.normal(mu, sigma, (N, lab.draws))
    yield lab.row(r"$\mathbb{E}[\hat\mu]$", f("mean"), lab.normal(x.mean(axis=0))[0])
    yield lab.row(r"$\mathbb{E}[\hat\sigma^2]$", f("variance"), lab.mean_square(x.var(axis=0)))


@experiment("normal-variance-unbiased", **SMALL_SAMPLE)
def unbiased_variance(lab: Lab, f: Formulas, N: int, mu: float, sigma: float) -> Rows:
    squares = N * lab.rng.normal(mu, sigma, (N, lab.draws)).var(axis=0)
    yield lab.row(r"mean sum of squares, over $\sigma^2$", f("divisor"), lab.mean_square(squares) / sigma**2)


@experiment("slip-score-sign", N=(SIZES, 5), **NORMAL)
def score_sign(lab: Lab, f: Formulas, N: int, mu: float, sigma: float) -> Rows:
    x, step = lab.rng.normal(mu, sigma, N), 1e-3
    slope = (np.square(x - mu - step).sum() - np.square(x - mu + step).sum()) / (2 * step)
    yield lab.row("slope, by a central difference", f("right", x=x), lab.computed(slope, 1e-6, N))


@experiment("slip-known-mean-bias", **SMALL_SAMPLE)
def known_mean_bias(lab: Lab, f: Formulas, N: int, mu: float, sigma: float) -> Rows:
    squares = np.square(lab.rng.normal(mu, sigma, (N, lab.draws)) - mu)
    yield lab.row(r"mean square about $\mu$", f("right"), lab.mean_square(squares.mean(axis=0)))


@experiment("slip-sigma-hat", **SMALL_SAMPLE)
def sigma_hat(lab: Lab, f: Formulas, N: int, mu: float, sigma: float) -> Rows:
    estimates = lab.rng.normal(mu, sigma, (N, lab.draws)).var(axis=0, ddof=1)
    yield lab.row("mean of the estimate", f("right"), lab.mean_square(estimates))
