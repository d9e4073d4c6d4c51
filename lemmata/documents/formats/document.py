"""A document as the checker gets it, and how it is put together from a reader's pieces."""

from __future__ import annotations

import re
from collections.abc import Set
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import takewhile
from pathlib import Path
from typing import cast

from lemmata.documents.checks import CODES
from lemmata.documents.findings import Problem
from lemmata.documents.formats.formula import Block, BlockKind, Formula
from lemmata.documents.formats.pieces import Piece
from lemmata.documents.formats.settings import Settings, about_unknown_code
from lemmata.documents.formats.text import Excerpt, Source

_DIRECTIVE = re.compile(r"\s*%*\s*lemmata\s*[:：]\s*(\S+)\s*(.*)", re.DOTALL)
_ALL = "*"  # in place of a code
_LABEL = re.compile(r"\\(?:label|tag\*?)\s*\{([^{}]*)\}")
_RELATION = re.compile(r"[=<>]|\\(?:sim|propto|[lg]eq?)\b")
_PROSE_KEPT = 600  # characters at each end of a long stretch of prose
_DEEPEST = 50  # blocks within blocks
# What the prose says where a block opens
_OPENINGS = {
    "theorem": "\n\nTheorem: ",
    "proof": "\n\nProof: ",
    "item": "",
    "row": "",
    "aside": " ",
    "solution": " ",
}


@dataclass(frozen=True)
class Placed:
    """A formula, which stands with its delimiters from `start` to `end`. The settings are no source."""

    formula: Formula
    source: Source | None
    excerpt: Excerpt
    is_reported: bool = True
    start: int = 0
    end: int = 0


@dataclass
class Document:
    """A file with all that it includes."""

    settings: Settings
    placed: list[Placed] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    files: set[Path] = field(default_factory=set)
    checked: set[Path] = field(default_factory=set)  # the files that are not there for their macros alone

    def within(self, files: set[Path]) -> Document:
        """The same, with only what stands in these files to be checked."""
        paths = {each.source.path for each in self.placed if each.source} | {
            each.path for each in self.problems
        }
        kept = {each for each in paths if Path(each).resolve() in files}
        placed = [
            each
            if not each.source or each.source.path in kept
            else replace(each, formula=replace(each.formula, silenced=True), is_reported=False)
            for each in self.placed
        ]
        problems = [each for each in self.problems if each.path in kept]
        return replace(self, placed=placed, problems=problems, checked=self.checked & files)


@dataclass
class _Open:
    block: Block
    key: int | None  # that of the piece that will close it; a heading's section has none
    level: int = 0
    is_silenced: bool = False


class Assembler:
    """Between formulas it keeps the prose, the open blocks and the effect of `lemmata:` comments."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.prose: list[str] = []
        self.open: list[_Open] = []
        self.blocks = 0
        self.label = ""  # for what comes next
        self.has_just_opened = False
        self.off = self.off_once = frozenset[str]()  # codes, from here on and for the next relation

    def structure(self, piece: Piece) -> None:
        text = piece.content.text
        if piece.kind == "prose":
            self.prose.append(text)
            self.label = self.label if not text or text.isspace() else ""
        elif piece.kind == "label":
            self.label = text.strip()
        elif piece.kind == "anchor" and self.has_just_opened and self.open:
            self.open[-1].block = replace(
                self.open[-1].block, label=self.open[-1].block.label or text.strip()
            )
        elif piece.kind == "silence" and self.open:
            self.open[-1].is_silenced = True
        elif piece.kind == "heading":
            while self.open and self.open[-1].key is None and self.open[-1].level >= piece.key:
                self.open.pop()
            # Within a theorem or its like, a heading only gives the title.
            self.prose.append(
                "\f" if all(each.block.kind not in ("theorem", "proof") for each in self.open) else ""
            )
            self._open("section", text, None, piece.key)
        elif piece.kind == "open":
            self.prose.append(_OPENINGS.get(piece.name, "\f"))
            self._open(cast(BlockKind, piece.name), text, piece.key)
        elif piece.kind == "close":
            places = [k for k, each in enumerate(self.open) if each.key == piece.key]
            del self.open[places[-1] if places else len(self.open) :]
            self.has_just_opened = False

    def _open(self, kind: BlockKind, title: str, key: int | None, level: int = 0) -> None:
        self.blocks += 1
        block = Block(kind, self.blocks, " ".join(title[:200].split()), self.label)
        self.open[_DEEPEST:] = []
        self.open.append(_Open(block, key, level))
        self.label, self.has_just_opened = "", True

    def formula(self, source: Source | None, piece: Piece, is_given: bool = False) -> None:
        """The piece has its macros written out."""
        excerpt, text = piece.content, piece.content.text
        if not text.strip() and not piece.name:
            return
        formula = Formula(text, "given", fault=piece.name)
        if not is_given:
            labels = [(each.start(), each[1]) for each in _LABEL.finditer(text)]
            formula = replace(
                formula,
                kind=piece.kind,
                prose=self.taken_prose(),
                silenced=any(each.is_silenced for each in self.open),
                blocks=tuple(each.block for each in self.open),
                labels=(*[(0, self.label)] * bool(self.label), *labels),
            )
            formula = _ignoring(formula, {*self.document.settings.ignore, *self.off, *self.off_once})
            self.label, self.has_just_opened = "", False
            if piece.kind == "display" or _RELATION.search(text):
                self.off_once = frozenset()
        self.document.placed.append(Placed(formula, source, excerpt, True, *piece.extent))

    def comment(self, source: Source, piece: Piece) -> Excerpt | None:
        """Obey a comment. If it states a given, that is returned, since it may hold macros."""
        found = _DIRECTIVE.match(piece.content.text)
        if not found:
            return None
        if found[1] == "given":
            return piece.content[found.start(2) :]
        line, _ = source.place(piece.content.origin(0))
        # The words after the codes, or all of them if there is no code, give the author's reason.
        words = re.split(r"[\s,]+", found[2])
        named = list(takewhile(CODES.__contains__, words))
        codes = frozenset(named or [_ALL])
        for word in words[len(named) :][:1]:
            if get_close_matches(word[:50], CODES, cutoff=0.8):
                self.document.problems.append(
                    Problem(source.path, about_unknown_code(word), line, fatal=False)
                )
        if found[1] == "off":
            self.off |= codes
        elif found[1] == "on":
            self.off = frozenset() if _ALL in codes else self.off - codes
        elif found[1] != "ignore":
            message = f"unknown comment {found[1]!r}; there are given, ignore, off and on"
            self.document.problems.append(Problem(source.path, message, line, fatal=False))
        elif piece.kind == "inner comment" or not self._ignore_on_line(source, line, codes):
            self.off_once |= codes
        return None

    def _ignore_on_line(self, source: Source, line: int, codes: Set[str]) -> bool:
        """For the formulas that end on this line, if there are any."""
        placed, at = self.document.placed, len(self.document.placed)
        while at and placed[at - 1].source is source and source.place(placed[at - 1].end - 1)[0] == line:
            at -= 1
            placed[at] = replace(placed[at], formula=_ignoring(placed[at].formula, codes))
        return at < len(placed)

    def taken_prose(self) -> str:
        prose, self.prose = "".join(self.prose), []
        if len(prose) <= 2 * _PROSE_KEPT:
            return prose
        middle = "\f" if "\f" in prose[_PROSE_KEPT:-_PROSE_KEPT] else "\n\n"
        return prose[:_PROSE_KEPT] + middle + prose[-_PROSE_KEPT:]

    def finish(self) -> None:
        if placed := self.document.placed:
            placed[-1] = replace(placed[-1], formula=replace(placed[-1].formula, closing=self.taken_prose()))


def _ignoring(formula: Formula, codes: Set[str]) -> Formula:
    ignored = tuple(sorted({*formula.ignored, *codes} - {_ALL}))
    return replace(formula, silenced=formula.silenced or _ALL in codes, ignored=ignored) if codes else formula
