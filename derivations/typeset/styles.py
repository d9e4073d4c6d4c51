"""Passages written out in LaTeX, in Markdown and for a terminal."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING

from derivations.typeset.breaking import broken, width
from derivations.typeset.lines import Line
from derivations.typeset.markup import split_prose
from derivations.typeset.names import upright
from derivations.typeset.passage import Block, passage
from derivations.typeset.unicode import plain_math, plain_prose
from derivations.typeset.vetting import is_known_math

if TYPE_CHECKING:
    from derivations.rules import Derivation

_TEX_TEXT = (
    {sign: "\\" + sign for sign in "#%&_{}"}
    | {
        "\\": r"$\backslash$",
        "^": r"\^{}",
        "~": r"\~{}",
        "<": "$<$",
        ">": "$>$",
        "|": "$|$",
        # In text, these two come from a bitmap font on a small TeX, and microtype then stops.
        "$": r"$\$$",
        "§": r"$\S$",
        "–": "--",
        "—": "---",
        "−": "$-$",
        "×": r"$\times$",
        "’": "'",
        "“": "``",
        "”": "''",
        '"': "''",
        "\u00a0": "~",
        "\n": " ",
        "\t": " ",
        "‘": "`",
        "…": r"\dots{}",
    }
    | {
        letter: rf"{{\{name}}}"
        for letter, name in zip(
            "ßøØæÆœŒåÅłŁ", re.findall(r"\w+", "ss o O ae AE oe OE aa AA l L"), strict=True
        )
    }
)
_TEX_ACCENTS = {
    "\u0301": "'",
    "\u0300": "`",
    "\u0308": '"',
    "\u0302": "^",
    "\u0303": "~",
    "\u030b": "H",
    "\u0327": "c",
    "\u030c": "v",
}
_UNBROKEN = "\u00a0"


def derivation_latex(derivation: Derivation) -> str:
    """A fragment to paste into a document that loads amsmath and amssymb."""
    return Latex().passage(passage(derivation))


def derivation_markdown(derivation: Derivation) -> str:
    return Markdown().passage(passage(derivation))


def derivation_text(derivation: Derivation, width: int = 100) -> str:
    return Terminal(width).passage(passage(derivation))


class Style:
    """How one format writes prose and displays."""

    def passage(self, blocks: Iterable[Block]) -> str:
        return "\n\n".join(self.paragraph(b) if isinstance(b, str) else self.display(b) for b in blocks)

    def prose(self, prose: str) -> str:
        """A text with `$math$`. Mathematics with a command that we do not know is kept as text."""
        return "".join(
            self.math(part) if is_math and is_known_math(part) else self.words(part)
            for part, is_math in split_prose(prose)
        )

    def paragraph(self, prose: str) -> str:
        return self.prose(prose)

    def math(self, tex: str) -> str:
        return f"${tex.strip()}$"

    def words(self, text: str) -> str:
        raise NotImplementedError

    def heading(self, prose: str) -> str:
        raise NotImplementedError

    def display(self, chain: list[Line]) -> str:
        raise NotImplementedError


def _rows(chain: list[Line], limit: float) -> list[tuple[str, Line | None]]:
    """The rows of an alignment no wider than `limit`. The last row of each line comes with the line."""
    left = chain[0].left
    room = limit - width(left) - 1.5
    extra_rows = [
        sum(len(broken(line.right, each)) + (width(line.right) + _note_width(line) > each) for line in chain)
        for each in (room, limit - 2.5)
    ]
    beside = width(left) <= 3 or extra_rows[0] <= extra_rows[1] + 1 and (len(chain) == 1 or room > limit / 2)
    rows: list[tuple[str, Line | None]] = []
    if not beside:
        first, *rest = broken(left, limit - 2)
        rows += [(f"&{{{first}}}", None), *((rf"&\qquad {piece}", None) for piece in rest)]
        left, room = "", limit - 2.5
    indent = "" if beside else r"\quad "
    for line in chain:
        pieces = broken(line.right, room if width(line.right) <= room else room - 1)
        for at, piece in enumerate(pieces):
            opening = rf"&{indent}\qquad " if at else f"{left} &{indent}{line.relation} ".lstrip()
            rows.append((opening + piece, line if at == len(pieces) - 1 else None))
            left = ""
    return rows


def _note_width(line: Line) -> float:
    return 0.39 * len(_note(line)) + 1


def _note(line: Line) -> str:
    return f"{line.reason}{_UNBROKEN * 3}{line.label}".strip(_UNBROKEN)


class Latex(Style):
    def __init__(self, limit: float = 33) -> None:
        self.limit = limit  # in ems; a plain article's text is 34.5 wide

    def passage(self, blocks: Iterable[Block]) -> str:
        return super().passage(blocks).replace("\n\n\\begin{align*}", "\n\\begin{align*}")

    def words(self, text: str) -> str:
        return "".join(map(_tex_character, re.sub(r'(^|[\s(])"(?=\w)', r"\1“", text)))

    def heading(self, prose: str) -> str:
        return rf"\subsection*{{{self.prose(prose)}}}"

    def conclusions(self, formulas: list[str]) -> str:
        """Formulas one under another, as inline mathematics that can go in a box."""
        rows = [
            r"&\qquad " + piece if at else "&" + piece
            for formula in formulas
            for at, piece in enumerate(broken(formula, self.limit - 1))
        ]
        return r"$\begin{aligned}" + " \\\\\n".join(rows) + r"\end{aligned}$"

    def display(self, chain: list[Line]) -> str:
        rows = []
        for row, line in _rows(chain, self.limit):
            notes = [rf"\textit{{{self.prose(line.reason)}}}" * bool(line.reason), line.label] if line else []
            note = r"\quad ".join(filter(None, notes))
            keep = "*" if line is None or len(chain) <= 3 else ""  # no page break after this row
            rows.append(row + (rf" \tag*{{\footnotesize {note}}}" if note else "") + rf" \\{keep}")
        return "\\begin{align*}\n" + "\n".join(rows).rpartition(r" \\")[0] + "\n\\end{align*}"


def _tex_character(character: str) -> str:
    if character in _TEX_TEXT or character.isascii() and character.isprintable():
        return _TEX_TEXT.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    if parts[0].isascii() and parts[1:] in _TEX_ACCENTS:
        return rf"\{_TEX_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return f"${upright(character)}$"


class Markdown(Style):
    def words(self, text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>#$|&])", r"\\\1", text)

    def heading(self, prose: str) -> str:
        return f"### {self.prose(prose)}"

    def display(self, chain: list[Line]) -> str:
        rows = []
        for row, line in _rows(chain, 36):
            parts = split_prose(_note(line).replace(_UNBROKEN, " ")) if line else []
            note = "".join(part if is_math else rf"\text{{{part}}}" for part, is_math in parts)
            rows.append(f"{row} && {note}" if note else row)
        return "$$\n\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}\n$$"


class Terminal(Style):
    def __init__(self, columns: int = 100) -> None:
        self.columns = max(columns, 40)

    def prose(self, prose: str) -> str:
        return plain_prose(prose)

    def paragraph(self, prose: str) -> str:
        return textwrap.fill(self.prose(prose), self.columns, break_on_hyphens=False)

    def heading(self, prose: str) -> str:
        title = self.paragraph(prose)
        return f"{title}\n{'─' * min(_columns(title), self.columns)}"

    def display(self, chain: list[Line]) -> str:
        left = plain_math(chain[0].left)
        beside = _columns(left) <= self.columns // 4
        rows = [(row, "") for row in ([] if beside else self.wrapped(left, "  ", "      "))]
        opening = f"  {left} " if beside else "    "
        indent = " " * _columns(opening)
        for line in chain:
            formula = f"{plain_math(line.relation)} {plain_math(line.right)}".strip()
            *first, last = self.wrapped(formula, opening, indent + "    ")
            rows += [*((row, "") for row in first), (last, self.prose(_note(line)).replace(_UNBROKEN, " "))]
            opening = indent
        widest_note = max(_columns(note) for _, note in rows)
        fitting = [_columns(row) for row, _ in rows if _columns(row) + 4 + widest_note <= self.columns]
        column = max(fitting, default=max(self.columns - widest_note - 4, 0)) + 4
        return "\n".join(self.noted(row, note, column) for row, note in rows)

    def wrapped(self, formula: str, opening: str, indent: str) -> list[str]:
        """Lines that break before a sign and outside short brackets."""
        held = re.sub(r"\([^()]{,30}\)|[-+=] ", lambda found: found.group().replace(" ", _UNBROKEN), formula)
        rows = textwrap.wrap(
            held, self.columns, initial_indent=opening, subsequent_indent=indent, break_on_hyphens=False
        )
        return [row.replace(_UNBROKEN, " ") for row in rows] or [opening]

    def noted(self, row: str, note: str, column: int) -> str:
        gap = max(column - _columns(row), 2)
        if not note or _columns(row) + gap + _columns(note) <= self.columns:
            return (row + " " * gap + note).rstrip()
        return (
            row
            + "\n"
            + textwrap.fill(note, self.columns, initial_indent=" " * column, subsequent_indent=" " * column)
        )


def _columns(text: str) -> int:
    return sum(not unicodedata.combining(character) for character in text)
