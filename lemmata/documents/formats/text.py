"""Text that remembers where each of its characters stood in a file."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

MAX_FILE_BYTES = 20_000_000


class DocumentError(Exception):
    """A file or a setting that cannot be used. The message is for the user."""


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decoded(file.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        raise DocumentError(error.strerror or "it cannot be opened") from None


def decoded(data: bytes) -> str:
    from bs4 import UnicodeDammit  # It takes 40 ms to import, and `verify` seldom reads a file.

    if len(data) > MAX_FILE_BYTES:
        raise DocumentError(f"it is larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
    if data.startswith((b"%PDF-", b"PK\x03\x04")):
        raise DocumentError("it is a PDF, an office file or an archive; check its Markdown or LaTeX source")
    # A byte-order mark decides, and else the first that fits. Statistical detectors take formulas for noise.
    text = UnicodeDammit(data, user_encodings=["utf-8", "gb18030", "windows-1252"]).unicode_markup or ""
    if text.count("\0") * 10 > len(text):
        raise DocumentError("it is not text, or it is UTF-16 with no byte-order mark")
    return with_plain_newlines(text)


def with_plain_newlines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


@dataclass(frozen=True, eq=False)
class Source:
    """A file, or one cell of a notebook, counted from 1."""

    path: str
    text: str = field(repr=False)
    cell: int | None = None

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(each.end() for each in re.finditer("\n", self.text))]

    def place(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        start = self.line_starts[number - 1]
        return self.text[start : self.line_starts[number] - 1 if number < len(self.line_starts) else None]


@dataclass(slots=True)
class Excerpt:
    """`origins[k]` is the offset in the original of `text[k]`, or of whatever was replaced by it."""

    text: str
    origins: Sequence[int]

    @classmethod
    def of(cls, text: str) -> Excerpt:
        return cls(text, range(len(text)))

    @classmethod
    def joined(cls, parts: Iterable[Excerpt]) -> Excerpt:
        texts, origins = [], array("i")
        for part in parts:
            texts.append(part.text)
            origins.extend(part.origins)
        return cls("".join(texts), origins)

    def __getitem__(self, span: slice) -> Excerpt:
        return Excerpt(self.text[span], self.origins[span])

    def strip(self) -> Excerpt:
        return self[len(self.text) - len(self.text.lstrip()) : len(self.text.rstrip())]

    def group(self, found: re.Match[str], name: int | str = 0) -> Excerpt:
        """The part that a group of a match in this text covers."""
        return self[slice(*found.span(name))] if found[name] is not None else self[:0]

    def split(self, pattern: re.Pattern[str]) -> list[Excerpt]:
        cuts = [0, *(at for found in pattern.finditer(self.text) for at in found.span()), len(self.text)]
        return [self[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)]

    def origin(self, at: int) -> int:
        return self.origins[min(at, len(self.origins) - 1)] if self.origins else 0

    def inserted(self, at: int, text: str) -> Excerpt:
        """New text that answers for the place `at`."""
        return Excerpt(text, [self.origin(at)] * len(text))

    def replaced(self, start: int, end: int, text: str) -> Excerpt:
        return Excerpt.joined([self[:start], self.inserted(start, text), self[end:]])

    def sub(self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str]) -> Excerpt:
        parts, done = [], 0
        for found in pattern.finditer(self.text):
            text = found.expand(new) if isinstance(new, str) else new(found)
            if text == found[0]:
                continue
            parts += [self[done : found.start()], self.inserted(found.start(), text)]
            done = found.end()
        return Excerpt.joined([*parts, self[done:]]) if parts else self


_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)


def closing_brace(text: str, start: int, reach: int = 20_000) -> int | None:
    """The place of the brace that closes the one at `start`."""
    depth = 0
    for found in _BRACE.finditer(text, start, start + reach):
        depth += (found[0] == "{") - (found[0] == "}")
        if depth == 0:
            return found.start()
    return None
