"""One result with all its checks done, as plain data that a worker process can send back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import floor, isfinite, log10
from typing import Any

from derivations.results.catalogue import NumericPart, Part, Result, Slip
from derivations.rules import ReplayError, replay
from derivations.typeset import plain_prose
from derivations.typeset.lines import Page
from numeric.evidence.experiments import Comparison, compare
from reports.figures import FIGURES
from reports.figures.canvas import Picture, pictured
from reports.functions import FUNCTIONS, import_line
from reports.writeup import Writeup, write_up


@dataclass(frozen=True)
class Entry:
    id: str
    title: str
    statement: str
    status: str  # proved, supported or refuted; failed if there are problems, and then it is never published
    writeup: Writeup = field(default_factory=Writeup)
    comparisons: tuple[Comparison, ...] = ()
    picture: Picture | None = None
    problems: tuple[str, ...] = ()
    # The rest is for a problem of a sheet, which may also be posed, unsolved or unreadable.
    notes: tuple[str, ...] = ()  # how it was read
    remark: str = ""  # why it has no proof, or what cut the work short
    faulty_given: int | None = None  # the place of the given that could not be read

    @property
    def plain_remark(self) -> str:
        return plain_prose(self.remark)

    @property
    def confirmed(self) -> bool:
        return bool(self.comparisons) and all(each.agrees for each in self.comparisons)

    @property
    def import_line(self) -> str:
        return import_line(self.id)

    @property
    def table(self) -> list[tuple[str, ...]]:
        """The quantity, setting, formula, simulation, tolerance and draws of each comparison, as prose."""
        return [_row(each) for each in self.comparisons]

    def record(self) -> dict[str, Any]:
        measured = ("quantity", "setting", "formula", "simulated", "tolerance", "draws")
        return {
            "id": self.id,
            "title": plain_prose(self.title),
            "status": self.status,
            "confirmed": self.confirmed,
            "theorems": list(self.writeup.theorems),
            "conditions": list(map(plain_prose, self.writeup.conditions)),
            "counterexamples": list(map(plain_prose, self.writeup.counterexamples)),
            "simulations": [{name: getattr(each, name) for name in measured} for each in self.comparisons],
            "functions": list(FUNCTIONS.get(self.id, ())),
            "conclusions": self.writeup.conclusions,
            "remark": self.plain_remark,
        }


def examine(result: Result, page: Page, sections: Mapping[str, str]) -> Entry:
    """Derive, replay, simulate and draw. Whatever goes wrong is listed in the entry's `problems`."""
    try:
        return _examine(result, page, sections)
    except Exception as error:  # one broken entry must not hide the state of the others
        return failed(result, f"{type(error).__name__}: {error}")


def failed(result: Result, problem: str) -> Entry:
    return Entry(result.id, result.title, result.statement, "failed", problems=(problem,))


def _examine(result: Result, page: Page, sections: Mapping[str, str]) -> Entry:
    kinds = {type(part) for part in result.parts}
    writeup = write_up(result, page, sections)
    comparisons = tuple(compare(result))
    problems = [
        *_replay_problems(result),
        *writeup.problems,
        *(disagreement(each) for each in comparisons if not each.agrees),
    ]
    if not kinds or NumericPart in kinds and not comparisons:
        problems.append("it has neither a proof nor a simulation")
    status = "refuted" if Slip in kinds else "supported" if NumericPart in kinds else "proved"
    return Entry(
        result.id,
        result.title,
        result.statement,
        "failed" if problems else status,
        writeup,
        comparisons,
        _picture(result),
        tuple(problems),
    )


def _replay_problems(result: Result) -> list[str]:
    problems = []
    for part in result.parts:
        try:
            if isinstance(part, Part):
                replay(part.derivation)
        except ReplayError as error:
            problems.append(f"the derivation '{part.name}' does not replay: {error}")
    return problems


def disagreement(comparison: Comparison) -> str:
    quantity, setting, formula, simulated, tolerance, _ = map(plain_prose, _row(comparison))
    return (
        f"simulation disagrees on {quantity} ({setting}): the formula gives {formula} "
        f"and the simulation {simulated}, with a tolerance of {tolerance}"
    )


def _picture(result: Result) -> Picture | None:
    plot = FIGURES.get(result.id)
    return pictured(plot.caption, plot.draw(result), result.id) if plot else None


def _row(comparison: Comparison) -> tuple[str, ...]:
    tolerance = comparison.tolerance
    places = min(1 - floor(log10(tolerance)), 6) if 0 < tolerance < 10 else 6 * (tolerance == 0)
    values = (_number(each, places) for each in (comparison.formula, comparison.simulated))
    draws = f"{comparison.draws:,}" if comparison.draws else "–"
    return comparison.quantity, comparison.setting, *values, _rounded(tolerance), draws


def _number(value: float, places: int) -> str:
    """To the two figures that the tolerance reaches."""
    if not isfinite(value) or abs(value) >= 1e7:
        return _rounded(value, 5)
    return f"${round(value, places) + 0.0:.{places}f}$"


def _rounded(value: float, figures: int = 2) -> str:
    digits, _, exponent = f"{value:.{figures}g}".partition("e")
    if not exponent:
        return f"${digits}$" if isfinite(value) else digits
    factor = "" if digits == "1" else rf"{digits} \times "
    return f"${factor}10^{{{int(exponent)}}}$"
