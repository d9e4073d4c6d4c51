"""Between offsets in a text and an editor's lines and columns."""

from __future__ import annotations

import re
from bisect import bisect_right

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec


class Positions:
    """For a text with plain newlines. pygls's own lines also end at a form feed, and an editor's do not."""

    def __init__(self, text: str, codec: PositionCodec, has_mark: bool = False) -> None:
        self.text, self.units = text, codec.client_num_units
        self.starts = [0, *(each.end() for each in re.finditer("\n", text))]
        self.indent = self.units("\ufeff") * has_mark  # a byte-order mark that the text has lost

    def position(self, offset: int) -> lsp.Position:
        line = bisect_right(self.starts, offset) - 1
        return lsp.Position(
            line, self.units(self.text[self.starts[line] : offset]) + self.indent * (not line)
        )

    def range(self, start: int, end: int) -> lsp.Range:
        return lsp.Range(self.position(start), self.position(end))

    def offset(self, position: lsp.Position) -> int:
        if position.line >= len(self.starts):
            return len(self.text)
        at, left = self.starts[position.line], position.character - self.indent * (not position.line)
        while left > 0 and self.text[at : at + 1] not in ("", "\n"):
            left -= self.units(self.text[at])
            at += 1
        return at
