"""Experiments that push draws through a map, and count where they land."""

from __future__ import annotations

from typing import Any

import numpy as np
import sympy as sp

from derivations.laws import Exponential, Normal
from derivations.terms import REALS, Call, Definition, Draw, Model, symbols
from numeric.evidence.experiments.bounds import Unsuitable
from numeric.evidence.experiments.formulas import Formulas
from numeric.evidence.experiments.lab import MEAN, MEANS, SCALE, Lab, Rows, described, experiment, narrow

X, Y, u = symbols("X Y u")


@experiment(
    "change-of-variables", mu=(MEAN, 0.5), sigma=(SCALE, 0.8), rate=(Exponential.parameters["rate"], 2)
)
def one_dimension(lab: Lab, f: Formulas, mu: float, sigma: float, rate: float) -> Rows:
    z, shown = lab.rng.standard_normal(lab.draws), described({"mu": mu, "sigma": sigma})
    cubic = Model.of(Draw(X, Normal(0, 1)), Definition(Call("h", u), u**3))
    general = f.result["inverse"].result
    yield lab.cell(
        r"density of $\sqrt[3]{X}$",
        lambda at: f.of(general, cubic, y=at),
        np.cbrt(z),
        0.9,
        0.2,
        "$X$ is standard normal",
    )
    falling = Model.of(Draw(Y, Normal(0, 1)), Definition(Call("g", u), -sp.sinh(u)))
    yield lab.cell(
        "density of $X$",
        lambda at: f.of(f.result["falling"].result, falling, x=at),
        np.arcsinh(-z),
        0.8,
        0.3,
        r"$Y = -\sinh X$ is standard normal",
    )
    median = float(np.exp(mu))
    y, half = np.exp(mu + sigma * z), median * min(sigma, 1) / 3
    yield lab.cell("density of $e^X$", lambda at: f("lognormal", y=at), y, median, half, shown)
    y, named = -np.log(lab.rng.uniform(size=lab.draws)) / rate, {"lambda": rate}
    name = r"density of $-\log(X)/\lambda$"
    yield lab.cell(
        name, lambda at: f("exponential", y=at, **named), y, 1 / rate, 0.5 / rate, described(named)
    )


@experiment("change-of-variables-nd", A=(REALS, [[2, 1], [-1, 1]]), b=(MEANS, [1, -2]))
def several_dimensions(lab: Lab, f: Formulas, A: Any, b: Any) -> Rows:
    if np.linalg.svd(A, compute_uv=False)[-1] < 0.01:
        raise Unsuitable("A is singular, or nearly")
    z = lab.rng.standard_normal((lab.draws, len(b)))
    centre = b + A[:, 0] / 2
    yield lab.cell("density of $AZ + b$", lambda at: f("affine", y=at), z @ A.T + b, centre, narrow(A @ A.T))
    polar = np.column_stack([np.hypot(z[:, 0], z[:, 1]), np.arctan2(z[:, 1], z[:, 0])])
    centre, half = np.array([1.5, 1]), np.array([0.4, 1])
    yield lab.cell(
        r"density of $(R, \Theta)$",
        lambda at: f("polar", r=at[0], theta=at[1]),
        polar,
        centre,
        half,
        "the standard normal law in the plane",
    )
