"""Experiments on Gaussian processes."""

from __future__ import annotations

from typing import Any

import numpy as np
from flint import arb

from numeric.evidence.experiments.bounds import REACH
from numeric.evidence.experiments.formulas import Formulas
from numeric.evidence.experiments.lab import MEANS, SCALE, Lab, Rows, experiment

REGRESSION = {"x": (MEANS, [-1, 0.5, 2]), "y": (MEANS, [1, 2, -1]), "ell": (SCALE, 1), "sigma": (SCALE, 0.5)}


@experiment("gp-kernel", x=(MEANS, [0, 1]), xprime=(MEANS, [1, 2]), ell=(SCALE, 1.5))
def kernel(lab: Lab, f: Formulas, x: Any, xprime: Any, ell: float) -> Rows:
    # A wave with a random phase and normal frequencies is a process that has this covariance.
    frequencies = lab.rng.normal(0, 1 / ell, (lab.draws, len(x)))
    phase = lab.rng.uniform(0, 2 * np.pi, lab.draws)
    covariance = lab.mean(2 * np.cos(frequencies @ x + phase) * np.cos(frequencies @ xprime + phase), -2, 2)
    yield lab.row("covariance of a random wave", f("kernel"), covariance)
    yield lab.row("the overlap, against the same", f("overlap"), covariance)
    along = frequencies[:, 0]
    slope = lab.mean(-along * np.sin(along * ell), -REACH / ell, REACH / ell)
    yield lab.row(r"slope of that covariance at $r = \ell$", f("slope", r=ell), slope)


def _predictions(
    lab: Lab, trend: float, x: Any, y: Any, ell: float, sigma: float
) -> tuple[dict[str, Any], tuple[arb, arb], tuple[arb, arb]]:
    """The prior, and the mean and variance of f and of y at 0, by regression over draws of the process."""
    inputs = np.append(x, 0)
    mean, K = trend * (inputs + 1), np.exp(-(np.subtract.outer(inputs, inputs) ** 2) / (2 * ell**2))
    values = lab.rng.multivariate_normal(mean, K, lab.draws)
    seen = lab.rng.normal(values, sigma)
    prior = {"m": mean[:-1], "m_*": mean[-1], "K": K[:-1, :-1], "k_*": K[:-1, -1], "k_**": K[-1, -1]}
    return prior, lab.normal(values[:, -1], seen[:, :-1], y), lab.normal(seen[:, -1], seen[:, :-1], y)


@experiment("gp-posterior", **REGRESSION)
def posterior(lab: Lab, f: Formulas, **data: Any) -> Rows:
    prior, function, observation = _predictions(lab, 0.5, **data)
    shown = f"{lab.setting}, mean function $(x + 1)/2$"
    for part, name, estimates in (("function", "f_*", function), ("observation", "y_*", observation)):
        for moment, formula, estimate in zip(("mean", "variance"), f(part, **prior), estimates, strict=True):
            yield lab.row(f"{moment} of ${name}$ at 0", formula, estimate, shown)


@experiment("gp-zero-mean", **REGRESSION)
def zero_mean(lab: Lab, f: Formulas, **data: Any) -> Rows:
    prior, (mean, _), _ = _predictions(lab, 0, **data)
    yield lab.row("mean of $f_*$ at 0", f("mean", **prior), mean)


@experiment("slip-gp-noise", **REGRESSION)
def noise(lab: Lab, f: Formulas, **data: Any) -> Rows:
    prior, _, (_, variance) = _predictions(lab, 0, **data)
    yield lab.row("variance of $y_*$ at 0", f("right", **prior), variance)
