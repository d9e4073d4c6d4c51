"""Experiments that send many independent walkers along a chain."""

from __future__ import annotations

from typing import Any

import numpy as np
from flint import arb

from derivations.terms import COUNTS, OPEN_UNIT, SIZES
from numeric.evidence.experiments.bounds import Unsuitable
from numeric.evidence.experiments.formulas import Formulas
from numeric.evidence.experiments.lab import MASSES, PROBABILITY, Lab, Rows, experiment
from numeric.evidence.experiments.models import occupancy, two_states

RATES = {"a": (OPEN_UNIT, 0.1), "b": (OPEN_UNIT, 0.5)}
LONG_RUN = 500


def _share(lab: Lab, transition: Any, start: Any, steps: int, state: int) -> arb:
    counts = occupancy(lab.rng, lab.rng.multinomial(lab.draws, start), transition, steps)
    return lab.share(counts[-1, state], lab.draws)


def _settled(lab: Lab, a: float, b: float, start: Any, state: int) -> arb:
    if min(a + b, 2 - a - b) < 0.05:
        raise Unsuitable(f"the chain does not settle in {LONG_RUN} steps")
    return _share(lab, two_states(a, b), start, LONG_RUN, state)


@experiment(
    "markov-n-step",
    v=(MASSES, [0.6, 0.3, 0.1]),
    M=(MASSES, [[0.2, 0.7, 0.1], [0.1, 0.3, 0.6], [0.5, 0.1, 0.4]]),
    n=(SIZES, 3),
)
def n_step(lab: Lab, f: Formulas, v: Any, M: Any, n: int) -> Rows:
    path = np.arange(n + 1) % len(v)
    on_path = lab.rng.multinomial(lab.draws, v)[path[0]]
    for here, there in zip(path, path[1:], strict=False):
        on_path = lab.rng.multinomial(on_path, M[here])[there]
    states = (path + 1).tolist()
    quantity = f"chance of the path ${', '.join(map(str, states))}$"
    yield lab.row(quantity, f("path", X=dict(enumerate(states))), lab.share(on_path, lab.draws))
    for state, formula in enumerate(f("law")[:3]):
        yield lab.row(f"$P(X_n = {state + 1})$", formula, _share(lab, M, v, n, state))


@experiment("markov-stationary", **RATES)
def stationary(lab: Lab, f: Formulas, a: float, b: float) -> Rows:
    yield lab.row(f"share in state 0 after {LONG_RUN} steps", f("law")[0], _settled(lab, a, b, [0, 1], 0))
    yield lab.row(f"share in state 1 after {LONG_RUN} steps", f("share"), _settled(lab, a, b, [1, 0], 1))


@experiment("markov-convergence", **RATES, n=(COUNTS, 3), r=(PROBABILITY, 0.2))
def convergence(lab: Lab, f: Formulas, a: float, b: float, n: int, r: float) -> Rows:
    yield lab.row("$(M^n)_{21}$", f("power")[1, 0], _share(lab, two_states(a, b), [0, 1], n, 0))
    yield lab.row(
        f"first state, after {LONG_RUN} steps", f("limit")[0, 0], _settled(lab, a, b, [r, 1 - r], 0)
    )
    swapped = _share(lab, two_states(1, 1), [1, 0], n, 1)
    yield lab.row("$(M^n)_{12}$", f("periodic")[0, 1], swapped, f"the periodic chain, $n = {n}$")
    ruined = _share(lab, [[1, 0, 0], [0.25, 0.5, 0.25], [0, 0, 1]], [0, 1, 0], LONG_RUN, 0)
    yield lab.row(
        "from the middle to the first state",
        f("reducible")[1, 0],
        ruined,
        f"the reducible chain, after {LONG_RUN} steps",
    )


@experiment("random-walk", n=(SIZES, 7), m=(SIZES, 3), p=(PROBABILITY, 0.7))
def random_walk(lab: Lab, f: Formulas, n: int, m: int, p: float) -> Rows:
    if m > n:
        raise Unsuitable("m is the earlier time")
    successes = lab.rng.random((n, lab.draws)) < p
    for name, low in (("count", 0), ("walk", -1)):
        steps = np.where(successes, 1, low)
        early, late = steps[:m].sum(axis=0), steps.sum(axis=0)
        yield lab.row(f"mean of the {name}", f(f"{name} mean"), lab.mean(late, low * n, n))
        covariance = lab.bounded_covariance(early, late, (1 - low) ** 2 * m * n)
        yield lab.row(f"covariance of the {name}", f(f"{name} covariance"), covariance)


@experiment("slip-markov-orientation", **RATES)
def orientation(lab: Lab, f: Formulas, a: float, b: float) -> Rows:
    for state, formula in enumerate(f("right")):
        settled = _settled(lab, a, b, [0.5, 0.5], state)
        yield lab.row(f"share in state {state} after {LONG_RUN} steps", formula, settled)
