"""Figures of densities."""

from __future__ import annotations

from typing import Any

import numpy as np

from derivations.results import CATALOGUE
from numeric.evidence.experiments.bivariate import pairs
from numeric.evidence.experiments.formulas import Formulas
from numeric.evidence.experiments.lab import Lab
from numeric.evidence.experiments.models import Mixture, log_bell
from reports.figures.canvas import DOTS, GREY, GUIDE, INK, PALE, RUST, along, histogram, plot


@plot(
    "normal-shape",
    r"The normal density over a histogram of draws. It peaks at $\mu$ and is steepest at $\mu \pm \sigma$.",
    height=2.2,
)
def bell(axes: Any, f: Formulas, lab: Lab) -> None:
    mu, sigma, curve = f.setting["mu"], f.setting["sigma"], f.result["mode"].start.body
    x = mu + sigma * np.linspace(-4, 4, 161)
    histogram(axes, lab.rng.normal(mu, sigma, lab.draws), x[::4])
    axes.plot(x, along(lambda at: f.of(curve, x=at), x), color=INK)
    for part, label, offset, side in (
        ("left inflection", "inflection", (-7, 0), "right"),
        ("mode", "mode", (0, 6), "center"),
        ("right inflection", "inflection", (7, 0), "left"),
    ):
        place = f(part), f.of(curve, x=f(part))
        axes.plot([place[0]] * 2, [0, place[1]], **GUIDE)
        axes.plot(*place, **DOTS)
        axes.annotate(label, place, offset, textcoords="offset points", ha=side)
    names = [
        r"\mu - 3\sigma",
        r"\mu - 2\sigma",
        r"\mu - \sigma",
        r"\mu",
        r"\mu + \sigma",
        r"\mu + 2\sigma",
        r"\mu + 3\sigma",
    ]
    axes.set_xticks(mu + sigma * np.arange(-3, 4), [f"${name}$" for name in names])
    heights = [0.1, 0.2, 0.3, 0.4]
    axes.set_yticks([0, *np.divide(heights, sigma)], ["0", *(rf"${each}/\sigma$" for each in heights)])
    axes.set(xlim=(x[0], x[-1]), ylim=(0, 0.46 / sigma), ylabel="density")


@plot(
    "bivariate-contours",
    r"Contours on which the quadratic form is 1, 4 and 9, over 400 draws, for $\sigma_1 = \sigma_2 = 1$."
    r" As $\rho$ grows, the ellipses lengthen along the rising diagonal and narrow across it.",
    panels=3,
    height=2.5,
)
def contours(panels: Any, f: Formulas, lab: Lab) -> None:
    angles = np.linspace(0, 2 * np.pi, 121)
    for axes, rho in zip(panels, (0, 0.5, 0.9), strict=True):
        long, short = (f("ellipse", sigma=1, rho=rho, u=u, v=1 - u) ** -0.5 for u in (1, 0))
        u, v = long * np.cos(angles), short * np.sin(angles)
        axes.plot(*pairs(lab, 1, 1, rho)[:, :400], ".", color=GREY, markersize=2, markeredgewidth=0)
        for radius in (1, 2, 3):
            axes.plot(radius * (u - v) / 2**0.5, radius * (u + v) / 2**0.5, color=INK, linewidth=1)
        ticks = [-2, 0, 2]
        axes.set(xlim=(-3.5, 3.5), ylim=(-3.5, 3.5), xticks=ticks, yticks=ticks, aspect="equal")
        axes.set(xlabel="$x$", title=rf"$\rho = {rho}$")
    panels[0].set_ylabel("$y$", rotation=0)


@plot(
    "change-of-variables",
    r"Draws of $Y = e^X$, with $\mu = 0.5$ and $\sigma = 0.8$, follow the density that has the Jacobian"
    " $1/y$. Without it the curve has the wrong shape, and its mass is not 1.",
)
def jacobian(axes: Any, f: Formulas, lab: Lab) -> None:
    y, bare = np.linspace(0.07, 8**0.5, 140) ** 2, f.result["mass"].start.body
    draws = np.exp(lab.rng.normal(f.setting["mu"], f.setting["sigma"], lab.draws))
    histogram(axes, draws, np.linspace(0, 8, 49), "draws of $Y$")
    axes.plot(y, along(lambda at: f("lognormal", y=at), y), color=INK, label="with the Jacobian")
    label = f"without it: mass {f('mass'):.2f}"
    axes.plot(y, along(lambda at: f.of(bare, y=at), y), "--", color=RUST, label=label)
    axes.set(xlim=(0, 8), ylim=(0, None), xlabel="$y$", ylabel="density")
    axes.legend()


def _bell(x: Any, mean: float, deviation: float) -> Any:
    return np.exp(log_bell(x, mean, deviation))


@plot(
    "kl-forward-fit",
    r"Normal laws $Q$ fitted to an even mixture $P$ of two unit normals. Minimising $\mathrm{KL}(P \,\|\,"
    r" Q)$ covers both modes. Minimising $\mathrm{KL}(Q \,\|\, P)$, done numerically, picks one if they are"
    " far apart.",
    panels=2,
)
def fits(panels: Any, f: Formulas, lab: Lab) -> None:
    reverse = Formulas(CATALOGUE["kl-reverse-fit"], {})
    for axes, mode, reach in zip(panels, (4, 1), (9, 5), strict=True):
        mixture, x = Mixture.even(mode), np.linspace(-reach, reach, 181)
        at = {"w": mixture.w, "m": mixture.m, "s": mixture.s, "K": 2}
        heights = [reverse("density", x=place, **at) for place in x]
        axes.fill_between(x, heights, facecolor=PALE, edgecolor=GREY, linewidth=0.6, label="the mixture $P$")
        covering = _bell(x, f("mean", **at), f("variance", **at) ** 0.5)
        axes.plot(x, covering, color=INK, label=r"least $\mathrm{KL}(P \,\Vert\, Q)$")
        mean, deviation = mixture.reverse_fit()  # either mode will do, so take the right one
        axes.plot(
            x, _bell(x, abs(mean), deviation), "--", color=RUST, label=r"least $\mathrm{KL}(Q \,\Vert\, P)$"
        )
        axes.set(xlim=(-reach, reach), ylim=(0, 0.42), xlabel="$x$", title=rf"components at $\pm {mode}$")
    panels[0].set(ylabel="density", xticks=[-8, -4, 0, 4, 8])
    panels[0].legend(loc="upper left")
