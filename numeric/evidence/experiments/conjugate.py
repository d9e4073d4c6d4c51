"""Experiments on posteriors: draw from the prior, draw data, and keep the runs whose data match."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from derivations.laws import Dirichlet
from derivations.terms import SIZES
from numeric.evidence.experiments.formulas import Formulas
from numeric.evidence.experiments.lab import SHAPE, TRIALS, Comparison, Lab, Rows, described, experiment

PRIOR = {"alpha": (SHAPE, 2), "beta": (SHAPE, 3)}
APPLES = {**PRIOR, "N": (SIZES, 5), "k": (TRIALS, 4)}
WEIGHTS = {"alpha": (Dirichlet.parameters["alpha"], [2, 3, 4])}
SIZED_APPLES = {**WEIGHTS, "m": (TRIALS.vectors(), [2, 0, 1])}


def matching(lab: Lab, shares: Any, k: int, N: int) -> Any:
    """The shares that, tried once each, give k good apples among N."""
    return shares[lab.rng.binomial(N, shares) == k]


def _beta_cell(
    lab: Lab, f: Formulas, name: str, part: str, kept: Any, centre: float, setting: str | None = None
) -> Comparison:
    law, half = f.term(part), min(centre, 1 - centre) / 4
    return lab.cell(name, lambda at: f.density(law, at), kept, centre, half, setting)


@experiment("beta-posterior", **APPLES)
def beta_posterior(lab: Lab, f: Formulas, alpha: float, beta: float, N: int, k: int) -> Rows:
    kept = matching(lab, lab.rng.beta(alpha, beta, lab.draws), k, N)
    for centre in (0.4, 0.7):
        yield _beta_cell(lab, f, "posterior density", "law", kept, centre)
    yield lab.row("evidence", f("evidence"), lab.share(len(kept), lab.draws))


@experiment("beta-posterior-mean", **APPLES)
def beta_posterior_mean(lab: Lab, f: Formulas, alpha: float, beta: float, N: int, k: int) -> Rows:
    shares = lab.rng.beta(alpha, beta, lab.draws)
    yield lab.row("prior mean", f("prior"), lab.mean(shares, 0, 1))
    after, weight = lab.mean(matching(lab, shares, k, N), 0, 1), f("weight")
    yield lab.row("posterior mean", f("posterior"), after)
    yield lab.row("the blend with weight $w$", weight * f("prior") + (1 - weight) * k / N, after)


@experiment("beta-sequential", **PRIOR, N_1=(SIZES, 3), k_1=(TRIALS, 1), N_2=(SIZES, 2), k_2=(TRIALS, 2))
def beta_sequential(
    lab: Lab, f: Formulas, alpha: float, beta: float, N_1: int, k_1: int, N_2: int, k_2: int
) -> Rows:
    kept = matching(lab, matching(lab, lab.rng.beta(alpha, beta, lab.draws), k_1, N_1), k_2, N_2)
    yield _beta_cell(lab, f, "both counts at once: density", "at once", kept, 0.4)
    yield _beta_cell(lab, f, "one after the other: density", "in turn", kept, 0.65)
    kept, shown = matching(lab, lab.rng.beta(50, 50, lab.draws), 8, 10), described({"alpha": 50, "beta": 50})
    yield _beta_cell(lab, f, "after 8 of 10: density", "first", kept, 0.65, shown)
    yield lab.row("after 8 of 10: mean", f("mean"), lab.mean(kept, 0, 1), shown)


def _sized(lab: Lab, alpha: Any, m: Any) -> tuple[Any, Any]:
    shares = lab.rng.dirichlet(alpha, lab.draws)
    return shares, shares[(lab.rng.multinomial(m.sum(), shares) == m).all(axis=1)]


def _simplex_cell(
    lab: Lab, name: str, density: Callable[[Any], float], shares: Any, towards: Any
) -> Comparison:
    """The last share is what the others leave, so the cell is in the others."""
    centre = towards / towards.sum()
    half = centre.min() / len(centre)
    return lab.cell(name, lambda at: density([*at, 1 - at.sum()]), shares[:, :-1], centre[:-1], half)


@experiment("dirichlet-posterior", **SIZED_APPLES)
def dirichlet_posterior(lab: Lab, f: Formulas, alpha: Any, m: Any) -> Rows:
    kept, sizes, law = _sized(lab, alpha, m)[1], {"K": len(m), "N": m.sum()}, f.term("law")
    yield _simplex_cell(lab, "density of the law", lambda at: f.density(law, at, **sizes), kept, m + 2)
    yield _simplex_cell(
        lab, "posterior density", lambda at: f("density", mu=at, **sizes), kept, np.ones(len(m))
    )


@experiment("dirichlet-posterior-mean", **SIZED_APPLES)
def dirichlet_posterior_mean(lab: Lab, f: Formulas, alpha: Any, m: Any) -> Rows:
    for part, shares in zip(("prior", "posterior"), _sized(lab, alpha, m), strict=True):
        for j in (1, 2):
            formula = f(part, j=j, K=len(m), N=m.sum())
            yield lab.row(rf"{part} mean of $\mu_{j}$", formula, lab.mean(shares[:, j - 1], 0, 1))


@experiment("slip-dirichlet-constant", **WEIGHTS)
def dirichlet_constant(lab: Lab, f: Formulas, alpha: Any) -> Rows:
    u, v = lab.rng.uniform(size=(2, lab.draws))
    kernel = np.where(u + v < 1, u * v**2 * (1 - u - v) ** 3, 0)  # at most 1/432
    yield lab.row("the integral", f("integral"), lab.mean(kernel, 0, 0.003), r"$\alpha = (2, 3, 4)$")
    shares = lab.rng.dirichlet(alpha, lab.draws)
    yield _simplex_cell(
        lab, "density", lambda at: f("right", mu=at, K=len(alpha)), shares, np.ones(len(alpha))
    )
