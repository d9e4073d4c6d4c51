"""Figures of estimates and posteriors."""

from __future__ import annotations

from typing import Any

import numpy as np

from numeric.evidence.experiments.conjugate import matching
from numeric.evidence.experiments.formulas import Formulas
from numeric.evidence.experiments.lab import Lab
from reports.figures.canvas import DOTS, GREY, GUIDE, INK, RUST, along, histogram, plot


@plot(
    "normal-variance-bias",
    r"The mean of $\hat\sigma^2$ as a share of $\sigma^2$. Each circle is the average of 50,000 simulated"
    " samples of size $N$.",
    height=2.2,
)
def bias(axes: Any, f: Formulas, lab: Lab) -> None:
    sizes, smooth = np.arange(1, 21), np.geomspace(1, 20, 80)
    x = lab.rng.standard_normal((sizes[-1], 50_000))
    axes.axhline(1, **GUIDE)
    axes.annotate("no bias", (1, 1), (0, 3), textcoords="offset points", color=GREY)
    axes.plot(smooth, along(lambda N: f("variance", N=N, sigma=1), smooth), color=INK, label="formula")
    axes.plot(
        sizes, [x[:N].var(axis=0).mean() for N in sizes], **DOTS, label="simulation", clip_on=False, zorder=3
    )
    axes.set(xticks=[1, 2, 3, 4, 5, 10, 15, 20], xlim=(0.5, 20.5), ylim=(0, 1.12), xlabel="sample size $N$")
    axes.set_ylabel(r"$\mathrm{E}[\hat\sigma^2] \,/\, \sigma^2$")
    axes.legend(loc="lower right")


@plot(
    "beta-sequential",
    "Each count moves the law of the share of good apples and sharpens it. The firm prior of the example"
    " moves little, and a weak one follows the same counts much further. The histogram is of the simulated"
    " runs that gave both counts.",
    panels=2,
)
def sharpening(panels: Any, f: Formulas, lab: Lab) -> None:
    law = f.term("at once")
    stages = (
        ("prior", (0, 0, 0, 0), ":", "black"),
        ("after 8 of 10", (8, 10, 0, 0), "--", RUST),
        ("then 9 of 10", (8, 10, 9, 10), "-", INK),
    )
    for axes, weight, ends, runs in zip(
        panels, (50, 2), ((0.3, 0.75), (0, 1)), (2_500_000, 400_000), strict=True
    ):
        kept = matching(lab, matching(lab, lab.rng.beta(weight, weight, runs), 8, 10), 9, 10)
        histogram(axes, kept, np.linspace(*ends, 25))
        theta = np.linspace(*ends, 100).clip(1e-3, 1 - 1e-3)
        for label, counts, style, colour in stages:
            at = dict(zip(("k_1", "N_1", "k_2", "N_2"), counts, strict=True), alpha=weight, beta=weight)
            heights = [f.density(law, share, **at) for share in theta]
            axes.plot(theta, heights, style, color=colour, label=label)
        axes.set(xlim=ends, ylim=(0, 9.6), xlabel=r"share $\theta$", title=f"prior Beta({weight}, {weight})")
    panels[0].set_ylabel("density")
    panels[1].legend(loc="upper left")
