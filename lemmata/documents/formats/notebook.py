"""Jupyter notebooks: the cells that are typeset."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lemmata.documents.formats.text import DocumentError, with_plain_newlines

_MAGIC = re.compile(r"\s*%%(latex|markdown|html)\b.*")
_MAGICS = {"latex": "plain", "markdown": "cell", "html": "html"}  # MathJax, and not TeX, renders %%latex
_RAW = {"latex": "latex", "restructuredtext": "rst", "x-rst": "rst", "markdown": "cell", "html": "html"}


class Cell(NamedTuple):
    number: int  # from 1
    text: str
    start: int  # of what is typeset
    syntax: str


def cells(text: str) -> list[Cell]:
    try:
        return [
            cell for number, each in enumerate(json.loads(text)["cells"], 1) for cell in _read(number, each)
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise DocumentError(f"it is not a Jupyter notebook of version 4 ({error})") from None


def _read(number: int, cell: Any) -> Iterator[Cell]:
    text = with_plain_newlines("".join(cell.get("source", "")))
    if cell["cell_type"] == "markdown":
        yield Cell(number, text, 0, "cell")
    elif cell["cell_type"] == "code" and (magic := _MAGIC.match(text)):
        yield Cell(number, text, magic.end(), _MAGICS[magic[1]])
    elif cell["cell_type"] == "raw":
        metadata = cell.get("metadata", {})
        kind = (metadata.get("raw_mimetype") or metadata.get("format") or "").rpartition("/")[2]
        if syntax := _RAW.get(kind, "cell" if text.startswith("---") else ""):  # Quarto's front matter
            yield Cell(number, text, 0, syntax)
