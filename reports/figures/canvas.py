"""What every figure shares. Line styles tell curves apart, so that colour is never needed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from derivations.results.catalogue import Result
from numeric.evidence.experiments import EXPERIMENTS
from numeric.evidence.experiments.formulas import Formulas
from numeric.evidence.experiments.lab import Lab

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INK, RUST, GREY, PALE = "#1f4e79", "#b5541c", "#666666", "#d9dde3"
DOTS = {
    "linestyle": "none",
    "marker": "o",
    "markersize": 3.5,
    "markerfacecolor": "white",
    "color": "black",
    "markeredgewidth": 0.8,
}
GUIDE = {"color": GREY, "linewidth": 0.7, "linestyle": ":"}
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.family": "STIXGeneral",  # it comes with Matplotlib, and has the mathematics to match
    "mathtext.fontset": "stix",
    "axes.titlesize": 9,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "legend.handlelength": 2.4,
}

Painter = Callable[[Any, Formulas, Lab], None]


@dataclass(frozen=True)
class Plot:
    caption: str  # prose with `$math$`
    paint: Painter
    panels: int = 1
    height: float = 2.4

    def draw(self, result: Result) -> Figure:
        from matplotlib import style
        from matplotlib.figure import Figure

        setting = EXPERIMENTS[result.id].setting
        with style.context(["default", _STYLE]):
            figure = Figure(figsize=(6, self.height), layout="constrained")
            axes = figure.subplots(1, self.panels, sharey=True)
            self.paint(axes, Formulas(result, setting), Lab(result.id, setting))
            for each in figure.axes:  # ticks are made when first asked for, in the style of that moment
                each.get_xticklabels(), each.get_yticklabels()
        return figure


FIGURES: dict[str, Plot] = {}


def plot(id: str, caption: str, panels: int = 1, height: float = 2.4) -> Callable[[Painter], Plot]:
    def enter(paint: Painter) -> Plot:
        FIGURES[id] = Plot(caption, paint, panels, height)
        return FIGURES[id]

    return enter


def along(function: Callable[[Any], Any], places: Any) -> Any:
    return np.array([function(place) for place in places])


def histogram(axes: Any, draws: Any, edges: Any, label: str | None = None) -> None:
    """On the scale of a density. Draws that fall outside the edges still count in the total."""
    heights = np.histogram(draws, edges)[0] / (len(draws) * np.diff(edges))
    axes.stairs(heights, edges, fill=True, color=PALE, label=label)
