"""Experiments on normal vectors. Where there are two blocks, the first is the first component."""

from __future__ import annotations

from typing import Any

import numpy as np

from derivations.terms import REALS, integers
from numeric.evidence.experiments.bounds import REACH, Unsuitable
from numeric.evidence.experiments.formulas import Formulas
from numeric.evidence.experiments.lab import COVARIANCE, MEANS, Lab, Rows, experiment, narrow, written
from numeric.evidence.experiments.models import FIT_ERROR, most_likely

VECTOR = {"mu": (MEANS, [1, -1, 2]), "Sigma": (COVARIANCE, [[2, 0.8, -0.6], [0.8, 1, 0.2], [-0.6, 0.2, 1.5]])}


def blocks(mu: Any, Sigma: Any) -> dict[str, Any]:
    spread = {"Sigma_11": Sigma[:1, :1], "Sigma_12": Sigma[:1, 1:], "Sigma_22": Sigma[1:, 1:]}
    return {"mu_1": mu[:1], "mu_2": mu[1:], "n": 1, "m": len(mu) - 1, **spread}


def _generating(lab: Lab, x: Any, mu: Any, Sigma: Any) -> tuple[Any, Any]:
    """A t, and the mean of exp(t·X). The t is short, so that the tail is light enough to cut off."""
    deviation = 0.4
    t = np.full(len(mu), deviation / Sigma.sum() ** 0.5)
    return t, lab.mean(np.exp(x @ t), 0, np.exp(t @ mu + REACH * deviation))


@experiment("mvn-density", **VECTOR)
def density(lab: Lab, f: Formulas, mu: Any, Sigma: Any) -> Rows:
    x, law = lab.rng.multivariate_normal(mu, Sigma, lab.draws), f.result["mass"].start.body.law
    yield lab.cell("density", lambda at: f("mass") * f.density(law, at), x, mu, narrow(Sigma))
    t, estimate = _generating(lab, x, mu, Sigma)
    quantity = rf"$\mathbb{{E}}[e^{{t^\top X}}]$, each $t_k = {written(t[0])}$"
    yield lab.row(quantity, f("generating function", t=t), estimate)
    yield lab.row("mean of $X_1$", f("mean")[0], lab.normal(x[:, 0])[0])
    yield lab.row("covariance of $X_1$ and $X_2$", f("covariance")[0, 1], lab.covariance(x[:, 0], x[:, 1]))


@experiment("mvn-linear-map", A=(REALS, [[1, 2, 0], [-1, 1, 3]]), b=(MEANS, [2, 1]), **VECTOR)
def linear_map(lab: Lab, f: Formulas, A: Any, b: Any, mu: Any, Sigma: Any) -> Rows:
    if np.linalg.svd(A, compute_uv=False)[-1] < 0.01:
        raise Unsuitable("the rows of A are dependent, or nearly")
    y, (mean, covariance) = lab.rng.multivariate_normal(mu, Sigma, lab.draws) @ A.T + b, f("law")
    first, spread = lab.normal(y[:, 0])
    yield lab.row("mean of $Y_1$, where $Y = AX + b$", mean[0], first)
    yield lab.row("variance of $Y_1$", covariance[0, 0], spread)
    yield lab.row("covariance of $Y_1$ and $Y_2$", covariance[0, 1], lab.covariance(y[:, 0], y[:, 1]))
    yield lab.normal_cell("density of $Y$", lambda at: f.density(f.term("law"), at), y)


@experiment("mvn-projection", a=(MEANS, [1, 2, -1]), **VECTOR)
def projection(lab: Lab, f: Formulas, a: Any, mu: Any, Sigma: Any) -> Rows:
    if not a.any():
        raise Unsuitable("the direction is zero")
    x = lab.rng.multivariate_normal(mu, Sigma, lab.draws)
    yield from lab.normal_law(f, "combination", r"a^\top X", x @ a)
    t, estimate = _generating(lab, x, mu, Sigma)
    yield lab.row(rf"$\mathbb{{E}}[e^Z]$, each $t_k = {written(t[0])}$", f("converse", t=t), estimate)


@experiment("mvn-marginals", **VECTOR)
def marginals(lab: Lab, f: Formulas, mu: Any, Sigma: Any) -> Rows:
    x, parts = lab.rng.multivariate_normal(mu, Sigma, lab.draws), blocks(mu, Sigma)
    mean, variance = lab.normal(x[:, 1])
    law = f("component", k=2, n=len(mu))
    yield lab.row("mean of the second component", law[0], mean)
    yield lab.row("variance of the second component", law[1], variance)
    yield lab.row("variance of the first block", f("block", **parts)[1].item(), lab.variance(x[:, 0]))
    x[:, 0] = lab.rng.normal(mu[0], Sigma[0, 0] ** 0.5, lab.draws)
    joint = f.term("joint")
    yield lab.cell("independent blocks", lambda at: f.density(joint, at, **parts), x, mu, narrow(Sigma))


@experiment("mvn-independence", **VECTOR)
def independence(lab: Lab, f: Formulas, mu: Any, Sigma: Any) -> Rows:
    x, parts = lab.rng.multivariate_normal(mu, Sigma, lab.draws), blocks(mu, Sigma)
    cross = np.ravel(f("covariance", **parts))[0]
    yield lab.row(r"first entry of $\operatorname{Cov}(X_1, X_2)$", cross, lab.covariance(x[:, 0], x[:, 1]))
    apart = Sigma.copy()
    apart[0, 1:] = apart[1:, 0] = 0
    x = lab.rng.multivariate_normal(mu, apart, lab.draws) - mu
    first, second = x[:, 0] > 0, x[:, 1:].sum(axis=1) > 0
    ratio = lab.chance(first & second) / (lab.chance(first) * lab.chance(second))
    shown = r"$\Sigma_{12} = 0$, and an event about each block"
    formula = f("ratio", x_1=mu[:1], x_2=mu[1:], **parts)
    yield lab.row(r"$P(A \cap B) / (P(A)\, P(B))$", formula, ratio, shown)


@experiment("gaussian-conditioning", **VECTOR)
def conditioning(lab: Lab, f: Formulas, mu: Any, Sigma: Any) -> Rows:
    x, seen = lab.rng.multivariate_normal(mu, Sigma, lab.draws), mu[1:] + np.arange(1, len(mu)) / 2
    law, estimates = f("law", x_2=seen, **blocks(mu, Sigma)), lab.normal(x[:, 0], x[:, 1:], seen)
    for name, formula, estimate in zip(("mean", "variance"), law, estimates, strict=True):
        yield lab.row(f"{name} of $X_1$ at $x_2 = {written(seen)}$", formula.item(), estimate)


@experiment("mvn-mle", N=(integers(8), 8), **VECTOR)
def fitted(lab: Lab, f: Formulas, N: int, mu: Any, Sigma: Any) -> Rows:
    data = lab.rng.multivariate_normal(mu, Sigma, N)
    (mean, covariance), error = most_likely(data), FIT_ERROR * Sigma.max()
    at = {"x": data, "p": len(mu)}
    yield lab.row(r"best $\mu_1$, by numerical search", f("mean", **at)[0], lab.computed(mean[0], error, N))
    found = lab.computed(covariance[0, 1], error, N)
    yield lab.row(r"best $\Sigma_{12}$, by numerical search", f("covariance", **at)[0, 1], found)
    x, y = lab.rng.multivariate_normal(mu[:2], Sigma[:2, :2], (N, lab.draws // 4)).transpose(2, 0, 1)
    bias = f("bias")
    yield lab.row(r"$\mathbb{E}[\hat\Sigma_{11}]$", bias[0, 0], lab.mean_square(x.var(axis=0)))
    cross = (lab.mean_square((x + y).var(axis=0)) - lab.mean_square((x - y).var(axis=0))) / 4
    yield lab.row(r"$\mathbb{E}[\hat\Sigma_{12}]$", bias[0, 1], cross)
