"""A figure for any derived answer that one would help. Curves come from the answer, and marks from draws."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.laws import Law
from derivations.rules import Derivation
from derivations.theories.dependence import is_discrete
from derivations.typeset import latex, plain
from reports.figures.canvas import DOTS, GREY, INK, Picture, histogram, painted, pictured
from reports.figures.draws import NoFigure, Unsteady, Values, allows, drawn, setting_for, value

_DRAWS = 40_000
_MOST_BARS = 40
_SIZE = (4.4, 1.75)  # inches
_Painting = tuple[str, Callable[[Any], None]]  # a caption, and what draws on the axes


def figure_of(derivation: Derivation) -> Picture | None:
    """A density over a histogram, a prior and its posterior, or a formula as one of its parameters moves."""
    start = derivation.start
    if derivation.relation != "=":
        return None
    try:
        with np.errstate(all="ignore"):
            subject = _Subject.of(derivation)
            if isinstance(start, t.LawOf | t.Density):
                caption, paint = subject.posterior() if start.given else subject.density()
            else:
                caption, paint = subject.sweep()
    except (NoFigure, ValueError):  # NumPy's samplers refuse some parameters
        return None
    return pictured(caption, painted(paint, _SIZE), "answer")


@dataclass
class _Subject:
    model: t.Model
    start: Any
    result: Any
    facts: list[sp.Basic]
    setting: Values
    rng: np.random.Generator

    @classmethod
    def of(cls, derivation: Derivation) -> _Subject:
        model = derivation.model
        start, result = (t.evaluated(model.unfold(each)) for each in (derivation.start, derivation.result))
        stated = (*model.facts, *model.implied_facts, *derivation.hypotheses)
        facts = [model.unfold(each) for each in stated if not isinstance(each, t.Every)]
        drawing = model.unfold(sp.Tuple(*(part for draw in model.draws for part in (draw.whole, draw.law))))
        point = sp.Tuple(*start.values).free_symbols if isinstance(start, t.Density) else set()
        letters = ((start.free_symbols | result.free_symbols) - point | drawing.free_symbols) - model.random
        letters -= {index for draw in model.draws for index, _, _ in draw.ranges}
        setting = setting_for(sorted(letters, key=str), facts)
        return cls(model, derivation.start, result, facts, setting, np.random.default_rng(0))

    def at(self, *moving: sp.Basic) -> str:
        fixed = ", ".join(
            f"${latex(x)} = {number:g}$" for x, number in self.setting.items() if x not in moving
        )
        return f", at {fixed}" if fixed else ""

    def variable(self) -> Any:
        if isinstance(self.start, t.Density) and not self.start.single:
            raise NoFigure
        return self.start.body if isinstance(self.start, t.LawOf) else self.start.variables[0]

    def curve(self, law: Any, places: Any, values: Values) -> Any:
        """A law's density, or the formula that was derived for one."""
        point = sp.Dummy() if isinstance(law, Law) else self.start.values[0]
        if not point.is_Symbol:
            raise NoFigure
        formula = t.zero_unless(law.density(point), law.support.conditions(point)) if point.is_Dummy else law
        return np.nan_to_num(np.broadcast_to(value(formula, values | {point: places}), places.shape))

    def density(self) -> _Painting:
        variable = self.variable()
        draws = value(self.model.unfold(variable), drawn(self.model, self.setting, _DRAWS, self.rng))
        low, high = np.quantile(draws, [0.002, 0.99])
        is_whole = is_discrete(variable, Context.of(self.model))
        if is_whole and (high - low > _MOST_BARS or np.any(draws != np.rint(draws))):
            raise NoFigure
        edges = np.arange(low - 0.5, high + 1) if is_whole else np.linspace(low, high, _MOST_BARS + 1)
        places = edges[1:] - 0.5 if is_whole else np.linspace(low, high, 300)
        heights = self.curve(self.result, places, self.setting)

        def paint(axes: Any) -> None:
            histogram(axes, draws, edges, "draws")
            axes.set_ylim(0, 1.25 * axes.get_ylim()[1])
            axes.plot(places, heights, "o" if is_whole else "-", color=INK, markersize=3.5, label="formula")
            _label(axes, variable, "probability" if is_whole else "density")

        return f"The derived law of ${latex(variable)}$ over {_DRAWS:,} draws{self.at()}.", paint

    def posterior(self) -> _Painting:
        variable, draws = self.variable(), drawn(self.model, self.setting, _DRAWS, self.rng)
        draw = self.model.draw_of(variable)
        if (
            variable not in draws
            or draw is None
            or draw.law.support.integer
            or self.model.is_random(draw.law)
        ):
            raise NoFigure
        run = np.argsort(draws[variable])[_DRAWS * 7 // 10]  # a typical truth, off the prior's centre
        data = {name: x[run] if np.ndim(x) else x for name, x in draws.items()}
        low, high = np.quantile(draws[variable], [0.002, 0.995])
        places = np.linspace(low, high, 300)
        before, after = (self.curve(law, places, data) for law in (self.model.unfold(draw.law), self.result))

        def paint(axes: Any) -> None:
            axes.plot(places, before, "--", color=GREY, label="prior")
            axes.plot(places, after, color=INK, label="posterior")
            axes.set_ylim(0)
            _label(axes, variable, "density")

        name = latex(variable)
        return (
            f"Prior and posterior, for data simulated with ${name} = {data[variable]:.2g}${self.at()}.",
            paint,
        )

    def sweep(self) -> _Painting:
        asked = self.model.unfold(self.start)
        letters = [each for each in self.setting if each in self.result.free_symbols]
        if not letters or not t.contains(asked, t.Conditional) or self.model.is_random(self.result):
            raise NoFigure
        letter = min(letters, key=lambda each: t.Whole(each) not in self.facts)  # a sample size, if any
        is_whole, middle = t.Whole(letter) in self.facts, self.setting[letter]
        tried = np.arange(4, 21, 2) if is_whole else middle * np.linspace(0.4, 1.6, 9)
        places, marks = [], []
        for x in tried:
            with suppress(Unsteady):
                if allows(self.facts, setting := self.setting | {letter: x}):
                    marks.append(value(asked, drawn(self.model, setting, _DRAWS, self.rng)))
                    places.append(x)
        if len(places) < 4:
            raise NoFigure
        fine = np.arange(places[0], places[-1] + 1) if is_whole else np.linspace(places[0], places[-1], 60)
        curve = [float(value(self.result, self.setting | {letter: x})) for x in fine]
        if not np.isfinite([*marks, *curve]).all():
            raise NoFigure

        def paint(axes: Any) -> None:
            axes.plot(fine, curve, color=INK, label="formula")
            axes.plot(places, marks, **DOTS, label="simulation")
            axes.locator_params("x", integer=is_whole)
            _label(axes, letter, "")

        caption = (
            f"The answer as ${latex(letter)}$ varies{self.at(letter)}. Each circle is from {_DRAWS:,} draws."
        )
        return caption, paint


def _label(axes: Any, across: sp.Basic, up: str) -> None:
    """A letter is set as mathematics. Matplotlib knows too little LaTeX to be handed anything more."""
    is_letter = across.is_Symbol and r"\mathrm" not in latex(across)
    axes.set_xlabel(f"${latex(across)}$" if is_letter else plain(across), parse_math=is_letter)
    axes.set_ylabel(up)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
