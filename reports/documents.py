"""The report as one LaTeX document and as one web page."""

from __future__ import annotations

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from derivations.typeset import plain_prose
from derivations.typeset.breaking import broken
from derivations.typeset.passage import THEN, Block, sentence
from derivations.typeset.styles import Latex
from reports.entry import Entry
from reports.folder import MARK
from reports.web import Html

_TEXT_WIDTH = 38  # ems: six inches at 11 pt, less the indent of a display
_NO_BREAK = r"\postdisplaypenalty=10000 \interdisplaylinepenalty=10000 "  # amsmath uses both after a display
_MOST_HELD = 12  # rows of source; a longer lemma may break, lest it run off the page
_MEANINGS = {
    "proved": "every displayed step is a rule that was applied by machine and then checked again",
    "supported": "some part has no closed form, and rests on a numerical computation",
    "refuted": "the formula, as it is often written, fails at the counterexample shown",
}
_ON_SIMULATION = (
    "Each simulation is a check made apart from the derivation. It confirms a formula when the two differ by "
    "no more than the tolerance, which is thus the smallest error that it can see. A row with no draws was "
    "computed by quadrature, exact arithmetic or a numerical search. A density near a point is its mean over "
    "a small cell there."
)
_TEX_SYNTAX: dict[str, Any] = {
    f"{kind}_{end}_string": sign
    for kind, pair in {"block": ("<%", "%>"), "variable": ("<<", ">>"), "comment": ("<!", "!>")}.items()
    for end, sign in zip(("start", "end"), pair, strict=True)
}
_COLUMNS = ("Quantity", "Formula", "Simulation", "Tolerance", "Draws")


@dataclass(frozen=True)
class Chapter:
    title: str
    entries: list[Entry]


class _Book(Latex):
    def math(self, tex: str) -> str:
        """TeX breaks a formula in a paragraph only outside its brackets, which may leave a piece too wide."""
        return r"\allowbreak".join(f"${piece}$" for piece in broken(tex.strip(), self.limit, flowing=True))

    def passage(self, blocks: Iterable[Block]) -> str:
        """No page opens with "Then", away from the lemma that it follows."""
        head, then, rest = r"\begin{align*}", f"\n\n{THEN}\n", super().passage(blocks)
        *before, last = rest.split(then)
        held = (text.rpartition(head) for text in before)
        kept = [
            f"{text}{{{_NO_BREAK * (len(lemma.splitlines()) <= _MOST_HELD)}{head}{lemma}}}"
            for text, _, lemma in held
        ]
        return f"%\n{THEN}\n".join([*kept, last])


def tex_document(chapters: Sequence[Chapter]) -> str:
    return _filled("report.tex", **_book(chapters))


def html_document(chapters: Sequence[Chapter]) -> str:
    return _filled("report.html", **_book(chapters))


def sheet_documents(title: str, text: str, entries: Sequence[Entry], questions_only: bool) -> tuple[str, str]:
    """The LaTeX and the HTML of a problem sheet."""
    values = {
        "title": title,
        "text": text,
        "entries": entries,
        "solutions": not questions_only,
        "alone": True,
    }
    return _filled("sheet.tex", **values), _filled("sheet.html", **values)


def _book(chapters: Sequence[Chapter]) -> dict[str, Any]:
    entries = [entry for chapter in chapters for entry in chapter.entries]
    counts = Counter(entry.status for entry in entries)
    alone = len(entries) == 1
    return {
        "title": entries[0].title if alone else "Formulas of probability, derived and checked",
        "alone": alone,
        "chapters": chapters,
        "tally": _tally(counts),
        "meanings": {status: meaning for status, meaning in _MEANINGS.items() if status in counts},
    }


def _filled(template: str, **values: Any) -> str:
    """Templates escape nothing themselves: all text goes through the `prose` or `passage` of a style."""
    is_tex = template.endswith(".tex")
    style = _Book(_TEXT_WIDTH) if is_tex else Html()
    environment = Environment(
        loader=PackageLoader("reports"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **(_TEX_SYNTAX if is_tex else {}),
    )
    environment.filters |= {
        "prose": style.prose,
        "passage": style.passage,
        "conclusions": style.conclusions,
        "plain": plain_prose,
        "paragraphs": lambda text: list(filter(None, re.split(r"\n\s*\n", text))),
        "base64": lambda data: b64encode(data).decode(),
    }
    page = environment.get_template(template)
    return page.render(mark=MARK, on_simulation=_ON_SIMULATION, columns=_COLUMNS, **values)


def _tally(counts: Counter[str]) -> str:
    if len(counts) == 1:
        return f"All {counts.total()} entries here are {next(iter(counts))}."
    phrases = (f"{n} {'is' if n == 1 else 'are'} {each}" for each in _MEANINGS if (n := counts[each]))
    return sentence(f"Of these {counts.total()} entries,", phrases)
