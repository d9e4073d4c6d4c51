"""Finding TeX's delimiters in the prose of another format.

A format's parser settles the blocks, but none keeps positions within a block. So a reader gives the blocks as
marks, and rules for what may stand between them. A formula wins over the marks that start inside it, where
indentation, `#` and `-` mean nothing.
"""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from lemmata.documents.formats.pieces import Dialect, Kind, Piece, block_kind, extent_of
from lemmata.documents.formats.tex.definitions import DEFINERS, DEFINITION
from lemmata.documents.formats.tex.expansion import Expander
from lemmata.documents.formats.tex.macros import Macros
from lemmata.documents.formats.tex.packages import PACKAGE_DISPLAYS
from lemmata.documents.formats.tex.standard import DISPLAYS
from lemmata.documents.formats.text import Excerpt

_REACH = 20_000  # of a formula or a definition whose end is in doubt
_BARE_ENVIRONMENTS = "|".join(
    [*sorted(DISPLAYS), *PACKAGE_DISPLAYS, "math", "array", "cases", "[pbBvV]?matrix"]
)
_INLINE = re.compile(
    r"(?:\\(?:text|mbox)\w*\{[^{}\n]*\}|\\.|`r [^`\n]*`|[^$\\\n]|\n(?![ \t>]*\n))++(?=\$(?!\d))", re.DOTALL
)
_MATHEMATICAL = re.compile(r"[\\=^_<>≤≥∼∝]|&[lg]t;|^\s*\S{1,3}\s*$")
_PRICE = re.compile(r"\d[^\\]*?(?:[A-Za-z]{2,},? [A-Za-z]{2,}|[\u4e00-\u9fff])[^\\]*")
_PROSE = re.compile(r"\n\n(?:#|[A-Za-z*]+,? [a-z]{2,} |[\u4e00-\u9fff]{2})")
_ENTITY = re.compile(r"&(?:lt|gt|amp|nbsp|quot|le|ge|ne|minus|times|#\d{1,7}|#x[\da-fA-F]{1,6});")
_QUOTE_MARKS = re.compile(r"(?m)(?<=\n)[ \t]*(?:>[ \t]?)+")


class Mark(NamedTuple):
    """A stretch of the text, and the pieces that it stands for. One that only notes a place is empty."""

    start: int
    end: int
    pieces: Iterable[Piece] = ()


Handler = Callable[["Scanner", re.Match[str]], Mark | None]
Rule = tuple[str, Handler]


class Scanner:
    def __init__(self, page: Excerpt, dialect: Dialect, rules: Sequence[Rule]) -> None:
        self.page, self.text, self.dialect = page, page.text, dialect
        self.rules = [*(between(*each) for each in dialect.delimiters), *rules, (r"\\.", _passed_over)]
        self._closers: dict[str, int] = {}  # where each was last found, which keeps the scan linear
        self._scratch = Macros({})
        self._scratch.allow_for(page.text)

    def pieces(self, marks: Iterable[Mark] = ()) -> Iterator[Piece]:
        waiting = sorted(marks, key=lambda each: each.start)[::-1]
        anything, patterns = _compiled(tuple(pattern for pattern, _ in self.rules))
        done, found = 0, anything.search(self.text)
        while found or waiting:
            mark: Mark | None
            if waiting and (not found or waiting[-1].start <= found.start()):
                mark = waiting.pop()
                if mark.start < done:
                    is_note = mark.start == mark.end
                    yield from (each for each in (mark.pieces if is_note else ()) if each.kind == "close")
                    continue
                at = mark.end
            elif found:
                number = int(str(found.lastgroup)[4:])
                mark = self.rules[number][1](self, patterns[number].match(self.text, found.start()) or found)
                at = mark.end if mark else found.end()
            if mark:
                yield from self.prose(done, mark.start)
                yield from mark.pieces
                done = mark.end
            if found and found.start() < at:
                found = anything.search(self.text, at)
        yield from self.prose(done, len(self.text))

    def prose(self, start: int, end: int) -> Iterator[Piece]:
        if start < end:
            yield Piece("prose", self.page[start:end])

    def find(self, closer: str, start: int) -> int:
        known = self._closers.get(closer)
        if known is None or 0 <= known < start:
            known = self._closers[closer] = self.text.find(closer, start)
        return known

    def enclosed(self, found: re.Match[str], closer: str, kind: Kind | None = None) -> Mark | None:
        """From an opener to its closer, as a piece of this kind, or else as code."""
        end = self.find(closer, found.end())
        if end < 0:
            return None
        if kind in ("inline", "display"):
            return self.formula(kind, found.start(), found.end(), end, end + len(closer))
        content = self.page[found.end() : end]
        return Mark(found.start(), end + len(closer), [Piece(kind, content) if kind else self.gap(end)])

    def gap(self, at: int) -> Piece:
        return Piece("prose", self.page.inserted(at, " "))

    def line_before(self, at: int) -> str:
        return self.text[max(0, at - 500) : at].rpartition("\n")[2]

    def formula(self, kind: Kind, start: int, first: int, last: int, end: int) -> Mark | None:
        content = self.page[first:last].sub(_ENTITY, lambda found: html.unescape(found[0]))
        if quoted := re.match(r"[ \t]*(?:>[ \t]?)+", self.line_before(start)):
            depth = quoted[0].count(">")
            content = content.sub(_QUOTE_MARKS, lambda found: " " + ">" * (found[0].count(">") - depth))
        return Mark(start, end, [Piece(kind, content, extent=extent_of(self.page[start:end]))])

    def definition(self, found: re.Match[str]) -> Mark:
        tex = Expander(self.page[found.end() : found.end() + _REACH], self._scratch, is_latex=False)
        DEFINERS[found[0][1:]](tex)
        end = found.end() + tex.stream.frames[0].at
        return Mark(found.start(), end, [Piece("tex", self.page[found.start() : end])])


@lru_cache(64)
def _compiled(patterns: tuple[str, ...]) -> tuple[re.Pattern[str], list[re.Pattern[str]]]:
    """No rule starts at a letter or a space within a line, and testing that first makes the search quick."""
    named = "|".join(f"(?P<rule{k}>{each})" for k, each in enumerate(patterns))
    anything = re.compile(rf"(?:^|(?![\w ,.]))(?:{named})", re.MULTILINE)
    return anything, [re.compile(each, re.MULTILINE) for each in patterns]


def between(opener: str, closer: str, is_display: bool) -> Rule:
    kind: Kind = "display" if is_display else "inline"
    return re.escape(opener), lambda scanner, found: scanner.enclosed(found, closer, kind)


def _passed_over(scanner: Scanner, found: re.Match[str]) -> None:
    return None


def _dollar(scanner: Scanner, found: re.Match[str]) -> Mark | None:
    body = _INLINE.match(scanner.text, found.end(), found.end() + _REACH)
    if (
        not body
        or body[0][-1].isspace()
        and not _MATHEMATICAL.search(body[0])
        or _PRICE.fullmatch(body[0][:500])
    ):
        return None
    return scanner.formula("inline", found.start(), *body.span(), body.end() + 1)


def _paired(scanner: Scanner, found: re.Match[str]) -> Mark | None:
    """`$$`, `\\[` and `\\(`. One that was left open must not turn the rest of the page inside out."""
    opener, text, first = found[0], scanner.text, found.end()
    closer = opener.replace("[", "]").replace("(", ")")
    last = scanner.find(closer, first)
    content = text[first : min(last, first + _REACH)]
    if last < 0 or opener != "$$" and not _MATHEMATICAL.search(content) or _PROSE.search(content.strip()):
        return None
    if opener != "$$" and re.search(rf"(?<!\\){re.escape(opener)}(?![\d.]+ ?[a-z]{{2}}\])", content):
        return None
    is_alone = "\n" in content or not scanner.line_before(found.start()).strip(" \t>")
    is_display = opener[-1] == "[" or opener == "$$" and is_alone
    return scanner.formula(
        "display" if is_display else "inline", found.start(), first, last, last + len(closer)
    )


def _environment(scanner: Scanner, found: re.Match[str]) -> Mark | None:
    closer = found[0].replace("begin", "end", 1)
    end = scanner.find(closer, found.end()) + len(closer)
    if end < len(closer) or _PROSE.search(scanner.text, found.end(), min(end, found.end() + _REACH)):
        return None
    return scanner.formula("display", found.start(), found.start(), end, end)


def _raw_block(scanner: Scanner, found: re.Match[str]) -> Mark | None:
    """Pandoc passes LaTeX's environments through."""
    kind = block_kind(found[2])
    piece = Piece("open" if found[1] == "begin" else "close", scanner.page[:0], kind or "", -2)
    return Mark(*found.span(), [piece]) if kind else None


def _raw_command(scanner: Scanner, found: re.Match[str]) -> Mark:
    return Mark(*found.span(), [Piece("tex", scanner.page.group(found))])


DOLLARS: list[Rule] = [(r"\$\$", _paired), (r"\$", _dollar)]
BRACKETS: list[Rule] = [
    (r"\\\\?[\[(]", _paired),
    (rf"\\begin\{{(?:{_BARE_ENVIRONMENTS})\*?\}}", _environment),
]
RAW_TEX: list[Rule] = [
    (DEFINITION.pattern, Scanner.definition),
    (r"\\(begin|end)\{([\w*]+)\}", _raw_block),
    (r"\\(?:input|usepackage|(?:eq|c|C|auto)?ref)(?:\[[^\]\n]{0,200}\])?\{[^{}\n]{1,200}\}", _raw_command),
]
