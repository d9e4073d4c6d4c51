"""One result, to read in a terminal or a notebook, or to paste."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from derivations.results.catalogue import Result
from derivations.typeset.styles import Latex, Markdown, Terminal
from reports.functions import import_line
from reports.writeup import write_up

_CODE = {"text": "    {}", "latex": "% {}", "markdown": "```python\n{}\n```"}


def render(result: Result, format: Literal["text", "latex", "markdown"] = "text", width: int = 100) -> str:
    """The statement and its derivations. `width` is the terminal's, in columns."""
    styles = {"text": Terminal(width), "latex": Latex(), "markdown": Markdown()}
    if format not in styles:
        raise ValueError(f"the format is one of {', '.join(styles)}, not {format!r}")
    style, writeup = styles[format], write_up(result)
    blocks = [result.statement, writeup.given, *writeup.blocks, writeup.trusted, *writeup.problems]
    code = import_line(result.id)
    sections = [
        style.heading(result.title),
        style.passage(filter(None, blocks)),
        code and _CODE[format].format(code),
    ]
    return "\n\n".join(filter(None, sections))


@dataclass(frozen=True, repr=False)
class Shown:
    result: Result

    def _repr_markdown_(self) -> str:
        return render(self.result, "markdown")

    def __repr__(self) -> str:
        return render(self.result)


def display(result: Result) -> Shown:
    """An object that a notebook shows as typeset mathematics, and a console as text."""
    return Shown(result)
