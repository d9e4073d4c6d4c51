"""What every figure shares. Line styles tell curves apart, so that colour is never needed."""

from __future__ import annotations

import io
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from derivations.results.catalogue import Result
from derivations.typeset import plain_prose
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
        setting = EXPERIMENTS[result.id].setting
        formulas, lab = Formulas(result, setting), Lab(result.id, setting)
        return painted(lambda axes: self.paint(axes, formulas, lab), (6, self.height), self.panels)


@dataclass(frozen=True, repr=False)
class Picture:
    """A finished figure. A notebook shows it."""

    caption: str  # prose with `$math$`
    pdf: bytes
    svg: bytes
    inches: float  # its width

    def _repr_html_(self) -> str:
        source, caption = b64encode(self.svg).decode(), escape(plain_prose(self.caption))
        image = f'<img alt="{caption}" src="data:image/svg+xml;base64,{source}">'
        return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"

    def __repr__(self) -> str:
        return f"<Picture: {plain_prose(self.caption)}>"


def painted(paint: Callable[[Any], None], size: tuple[float, float], panels: int = 1) -> Figure:
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _STYLE]):
        figure = Figure(figsize=size, layout="constrained")
        paint(figure.subplots(1, panels, sharey=True))
        for each in figure.axes:  # ticks are made when first asked for, in the style of that moment
            each.get_xticklabels(), each.get_yticklabels()
    return figure


def pictured(caption: str, figure: Figure, name: str) -> Picture:
    from matplotlib import rc_context

    pdf, svg = io.BytesIO(), io.BytesIO()
    with rc_context({"svg.hashsalt": name, "pdf.fonttype": 42}):  # the same bytes on every run
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        figure.set_layout_engine("none")  # it is laid out now
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return Picture(caption, pdf.getvalue(), svg.getvalue(), figure.get_figwidth())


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
