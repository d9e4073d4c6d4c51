"""Finding the formulas, sections, comments and includes of a LaTeX file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream

from lemmata.documents.formats.spans import DISPLAYS, Kind, Span
from lemmata.documents.formats.text import closing_brace

_CODE = ("verbatim", "Verbatim", "lstlisting", "minted", "comment", "tikzpicture", "algorithmic", "alltt")
_HEADINGS = ("part", "chapter", "section", "subsection", "subsubsection")
_EXAMPLES = ("example", "exercise", "problem", "question", "definition", "remark", "frame")
_THEOREMS = ("theorem", "lemma", "proposition", "corollary", "claim", "thm", "lem", "prop", "cor")
_MATH: dict[str, tuple[Kind, str]] = {
    "$": ("inline", "$"),
    r"\(": ("inline", r"\)"),
    "$$": ("display", "$$"),
    r"\[": ("display", r"\]"),
}
_INCLUDES: dict[str, Kind] = {
    **dict.fromkeys(("input", "include", "subfile"), "include"),
    **dict.fromkeys(("usepackage", "RequirePackage"), "package"),
}
_SPECIAL = re.compile(r"[\\$%{}]|^<<(?=.{0,500}>>=)", re.MULTILINE)  # the last opens a chunk of R code
_FILE_NAME = re.compile(r"\s*(?:\[[^\]]{0,500}\])?\s*\{([^{}]{1,500})\}|\s+([\w./-]+)")
_VERB = re.compile(r"\*?(?:\{[^}\n]*\}|([^\w\s]).*?\1)")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")


def scan_latex(text: str) -> list[Span]:
    return list(_Scanner(text).spans())


class _Scanner:
    """It walks pylatexenc's tokens, and not its tree, so that an unbalanced brace costs one formula only."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.walker = LatexWalker(text, tolerant_parsing=True)

    def token(self, limit: int | None = None) -> Any:
        found = _SPECIAL.search(self.text, self.at, len(self.text) if limit is None else limit)
        if not found:
            return None
        try:
            token = self.walker.get_token(found.start(), environments=False)
        except (LatexWalkerEndOfStream, IndexError):
            return None
        self.at = token.pos + max(1, token.len - len(getattr(token, "post_space", "")))
        return token

    def spans(self) -> Iterator[Span]:
        while token := self.token():
            if span := self.span(token):
                self.at = max(self.at, span.end)
                yield span

    def span(self, token: Any) -> Span | None:
        start = token.pos
        if self.text.startswith("<<", start):
            return self.up_to("code", start, "\n@")
        if token.tok == "comment":
            return Span("comment", start, self.at, start + 1, self.at)
        if token.tok.startswith("mathmode") and token.arg in _MATH:
            return self.formula(start, *_MATH[token.arg])
        if token.tok != "macro":
            return None
        if token.arg in _HEADINGS:
            return Span("heading", start, self.at, start, start)
        if token.arg in ("verb", "lstinline", "url") and (
            code := _VERB.match(self.text, self.at, start + 999)
        ):
            return Span("code", start, code.end(), start, start)
        if token.arg == "Sexpr" and (end := closing_brace(self.text, self.at)):
            return Span("code", start, end + 1, start, start)
        if token.arg == "iffalse":
            return self.up_to("code", start, r"\fi")
        name = _FILE_NAME.match(self.text, self.at)
        if name and token.arg in _INCLUDES:
            return Span(_INCLUDES[token.arg], start, name.end(), *name.span(1 if name[1] else 2))
        if name and token.arg == "end" and name[1] == "document":
            return Span("code", start, len(self.text), start, start)
        return self.environment(start, name) if name and name[1] and token.arg == "begin" else None

    def environment(self, start: int, found: re.Match[str]) -> Span | None:
        name, closer = found[1].rstrip("*"), rf"\end{{{found[1]}}}"
        if name in _CODE:
            return self.up_to("code", start, closer)
        if name in DISPLAYS:
            span = self.formula(start, "display", closer)
            return span and span._replace(first=span.start, last=span.end)
        if name in _EXAMPLES:
            return Span("heading", start, found.end(), start, start)
        if name == "proof" or name in _THEOREMS:
            return Span("proof" if name == "proof" else "theorem", start, found.end(), start, start)
        return None

    def up_to(self, kind: Kind, start: int, closer: str) -> Span:
        end = self.text.find(closer, self.at)
        return Span(kind, start, len(self.text) if end < 0 else end + len(closer), start, start)

    def formula(self, start: int, kind: Kind, closer: str) -> Span | None:
        """TeX allows no blank line in a formula, so one that is left open ends there."""
        first, depth = self.at, 0
        while True:
            before, token = self.at, self.token()
            if not token or _BLANK_LINE.search(self.text, before, token.pos):
                self.at = before
                return Span(kind, start, before, first, before)
            if self.text.startswith(closer, token.pos) and (depth <= 0 or closer != "$"):
                self.at = token.pos + len(closer)
                return Span(kind, start, self.at, first, token.pos)
            depth += (token.tok == "brace_open") - (token.tok == "brace_close")
