"""Mathematics that stands in no delimiters that its format is known to use."""

from __future__ import annotations

import re

from lemmata.documents.formats.pieces import Piece

_RELATION = re.compile(r"=|\\(?:[lg]eq?|sim)\b")
_TEX = re.compile(
    r"\\(?:frac|sum|int|prod|sqrt|left|math[a-z]+|alpha|beta|theta|sigma|lambda|mu|pi)(?![A-Za-z])|\w[_^]\{"
)
_POWER = re.compile(r"[\w)]\^\d")  # also typed in plain prose, so it counts only beside a delimiter
_DELIMITER = re.compile(r"\$|\[/|\{[%{]|:\[|</")


def strays(piece: Piece) -> list[int]:
    """A place on each line of prose that has a relation and the look of TeX."""
    if piece.kind != "prose":
        return [piece.content.origin(0)] * (piece.kind == "unknown")
    return [
        piece.content.origin(line.start())
        for line in re.finditer(".+", piece.content.text)
        if _RELATION.search(line[0])
        and (_TEX.search(line[0]) or _POWER.search(line[0]) and _DELIMITER.search(line[0]))
    ]


def about_strays(count: int, cell: int | None) -> str:
    where = f"in cell {cell}, " * bool(cell) + (
        "this line has" if count == 1 else f"this line and {count - 1} more have"
    )
    return f"{where} mathematics in no delimiters that this format is known to use, which was not checked"
