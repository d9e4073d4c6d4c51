"""Experiments on two correlated normal variables."""

from __future__ import annotations

from typing import Any

import numpy as np

from derivations.terms import CORRELATION, REALS
from numeric.evidence.experiments.formulas import Formulas
from numeric.evidence.experiments.lab import MEAN, SCALE, Lab, Rows, described, experiment

SPREAD = {"sigma_1": (SCALE, 1.5), "sigma_2": (SCALE, 2), "rho": (CORRELATION, 0.6)}
PAIR = {"mu_1": (MEAN, 1), "mu_2": (MEAN, -1), **SPREAD}


def pairs(lab: Lab, sigma_1: float, sigma_2: float, rho: float, mu_1: float = 0, mu_2: float = 0) -> Any:
    """A row for X and a row for Y."""
    cross = rho * sigma_1 * sigma_2
    return lab.rng.multivariate_normal([mu_1, mu_2], [[sigma_1**2, cross], [cross, sigma_2**2]], lab.draws).T


@experiment("bivariate-determinant", **SPREAD)
def determinant(lab: Lab, f: Formulas, **spread: float) -> Rows:
    x, y = pairs(lab, **spread)
    pivots = lab.variance(x) * lab.normal(y, x, 0)[1]  # of elimination on the sample covariance
    yield lab.row("determinant, from the sample", f("determinant"), pivots)


@experiment("bivariate-inverse", **SPREAD)
def inverse(lab: Lab, f: Formulas, **spread: float) -> Rows:
    (x, y), matrix = pairs(lab, **spread), f("inverse")
    # A row of the inverse of a sample covariance is the regression of one variable on the others.
    for row, (own, other) in enumerate([(x, y), (y, x)]):
        slope, unexplained = lab.normal(own, other, 1)
        for column, entry in sorted({row: 1 / unexplained, 1 - row: -slope / unexplained}.items()):
            yield lab.row(rf"$(\Sigma^{{-1}})_{{{row + 1}{column + 1}}}$", matrix[row, column], entry)


@experiment("bivariate-density", **PAIR)
def density(lab: Lab, f: Formulas, **pair: float) -> Rows:
    draws = pairs(lab, **pair).T
    centre, scales = np.array([pair["mu_1"], pair["mu_2"]]), np.array([pair["sigma_1"], pair["sigma_2"]])
    half = scales * (1 - abs(pair["rho"])) ** 0.5 / 2
    for offset in ([0, 0], [1, 1], [1, -0.5]):
        yield lab.cell(
            "density", lambda at: f("density", x=at[0], y=at[1]), draws, centre + scales * offset, half
        )


@experiment("bivariate-marginals", **PAIR)
def marginals(lab: Lab, f: Formulas, **pair: float) -> Rows:
    x, y = pairs(lab, **pair)
    first, second = pair["sigma_1"], pair["sigma_2"]
    yield lab.cell("density of $X$", lambda at: f("density", x=at), x, pair["mu_1"] + first / 2, first / 2)
    yield lab.cell(
        "density of $Y$", lambda at: f("other density", y=at), y, pair["mu_2"] - second / 2, second / 2
    )
    yield lab.row("mean of $X$", f("first")[0], lab.normal(x)[0])
    yield lab.row("variance of $Y$", f("second")[1], lab.variance(y))


@experiment("bivariate-covariance", **SPREAD)
def correlation(lab: Lab, f: Formulas, **spread: float) -> Rows:
    x, y = pairs(lab, **spread)
    yield lab.row("covariance", f("covariance"), lab.covariance(x, y))
    scaled = lab.covariance(x / spread["sigma_1"], y / spread["sigma_2"])
    yield lab.row("correlation", f("correlation"), scaled)


@experiment("bivariate-contours", theta=(REALS, 0.3), **SPREAD)
def contours(lab: Lab, f: Formulas, theta: float, **spread: float) -> Rows:
    (x, y), cos, sin = pairs(lab, **spread), np.cos(theta), np.sin(theta)
    yield lab.row(
        "covariance on the turned axes", f("axes"), lab.covariance(x * cos + y * sin, y * cos - x * sin)
    )
    sigma, rho, u, v = spread["sigma_1"], spread["rho"], 2, 1
    (x, y), (across, up) = pairs(lab, sigma, sigma, rho), np.array([u - v, u + v]) / 2**0.5
    expected, unexplained = lab.normal(y, x, across)
    gap = float(up) - expected
    form = float(across**2) / lab.variance(x) + gap * gap / unexplained
    at = {"sigma": sigma, "rho": rho, "u": u, "v": v}
    yield lab.row("quadratic form of the sample", f("ellipse", **at), form, described(at))
