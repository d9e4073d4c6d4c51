"""Figures of random processes."""

from __future__ import annotations

from typing import Any

import numpy as np

from derivations.results import CATALOGUE
from numeric.evidence.experiments.formulas import Formulas
from numeric.evidence.experiments.lab import Lab
from numeric.evidence.experiments.models import occupancy, two_states
from reports.figures.canvas import DOTS, GUIDE, INK, PALE, RUST, along, plot


@plot(
    "markov-convergence",
    "The chance of being in the first state, from either start. Lines join the formula's values, and"
    " circles are shares of 10,000 simulated chains. The approach is steady if $1 - a - b$ is positive,"
    " and alternates if it is negative.",
    panels=2,
)
def settling(panels: Any, f: Formulas, lab: Lab) -> None:
    steps, walkers = np.arange(13), 10_000
    for axes, (a, b) in zip(panels, ((0.1, 0.2), (0.9, 0.8)), strict=True):
        powers = np.array([f("power", a=a, b=b, n=n) for n in steps])
        for start, name, style, colour in ((0, "first", "-", INK), (1, "second", "--", RUST)):
            axes.plot(
                steps, powers[:, start, 0], style, color=colour, linewidth=1.1, label=f"from the {name} state"
            )
            counts = occupancy(lab.rng, walkers * np.eye(2, dtype=int)[start], two_states(a, b), steps[-1])
            axes.plot(steps, counts[:, 0] / walkers, **DOTS)
        axes.axhline(f("limit", a=a, b=b)[0, 0], **GUIDE, label="the limit")
        axes.set(xlabel="steps $n$", xticks=steps[::2], title=f"$a = {a}$, $b = {b}$")
    panels[0].set_ylabel("chance of the first state")
    panels[0].legend(loc="lower right")


@plot(
    "gp-posterior",
    r"Regression on seven noisy values of a function drawn from the process, with $\ell = 1$, $\sigma ="
    " 0.25$ and mean zero. The bands reach two standard deviations to each side of the mean, and widen"
    " away from the data.",
    height=2.7,
)
def band(axes: Any, f: Formulas, lab: Lab) -> None:
    kernel, sigma = Formulas(CATALOGUE["gp-kernel"], {"ell": 1, "xprime": 0}), 0.25
    # The inputs lie on a grid, so the kernel is needed only once for each distance.
    grid, seen = np.linspace(-5, 5, 101), np.array([10, 17, 25, 31, 58, 66, 73])
    falling = along(lambda gap: kernel("kernel", x=gap), grid - grid[0])
    K = falling[abs(np.subtract.outer(range(len(grid)), range(len(grid))))]
    truth = np.linalg.cholesky(K + 1e-9 * np.eye(len(grid))) @ lab.rng.standard_normal(len(grid))
    y = lab.rng.normal(truth[seen], sigma)
    data = {
        "K": K[np.ix_(seen, seen)],
        "y": y,
        "sigma": sigma,
        "m": np.zeros(len(seen)),
        "m_*": 0,
        "k_**": K[0, 0],
    }
    priors = [{**data, "k_*": column} for column in K[:, seen]]
    mean, variance = along(lambda prior: f("function", **prior), priors).T
    noisy = along(lambda prior: f.of(f.term("observation").args[1], **prior), priors)
    axes.plot(grid[seen], y, **DOTS | {"markerfacecolor": "black"}, label="data", zorder=4)
    axes.plot(grid, mean, color=INK, label="mean", zorder=3)
    axes.plot(grid, truth, "--", color=RUST, linewidth=1, label="the function")
    axes.fill_between(
        grid,
        mean - 2 * variance**0.5,
        mean + 2 * variance**0.5,
        color=PALE,
        linewidth=0,
        label="band of $f_*$",
    )
    for side, label in ((2, "band of $y_*$"), (-2, None)):
        axes.plot(grid, mean + side * noisy**0.5, **GUIDE | {"color": "black"}, label=label)
    axes.set(xlim=(grid[0], grid[-1]), xlabel="input", ylabel="value")
    axes.figure.legend(loc="outside upper center", ncols=5, columnspacing=1.4)
