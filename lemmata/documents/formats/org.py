"""Org, by the syntax that its manual gives. No Python parser of it reads more than the outline."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lemmata.documents.formats import directives, scanning
from lemmata.documents.formats.pieces import Dialect, Kind, Piece, block_kind, reference
from lemmata.documents.formats.scanning import Mark, Rule, Scanner
from lemmata.documents.formats.text import Excerpt

_KEYWORDS: dict[str, Kind] = {
    **dict.fromkeys(("latex_header", "latex_header_extra", "latex", "beamer_header"), "tex"),
    **dict.fromkeys(("html_head", "html_head_extra"), "script"),
    **dict.fromkeys(("name", "label"), "label"),
    "setupfile": "macros",
    "include": "include",
}
_ITEM = re.compile(r"(?m)^([ \t]*)(?:[-+]|(?<=[ \t])\*|\d+[.)])[ \t]")
_ROW = re.compile(r"(?m)^[ \t]*\|.*")
_HIDDEN_HEADING = re.compile(r"^(?:[A-Z]+ +)?COMMENT\b|:noexport:")


def read_org(page: Excerpt, dialect: Dialect) -> Iterator[Piece]:
    return Scanner(page, dialect, _RULES).pieces(_blocks(page))


def _blocks(page: Excerpt) -> Iterator[Mark]:
    """An item lasts until a line is indented no more than its bullet, or until two blank lines."""
    nothing, found = page[:0], []
    for item in _ITEM.finditer(page.text):
        after = re.compile(rf"\n[ \t]{{0,{len(item[1])}}}\S|\n[ \t]*\n[ \t]*\n|\Z").search(
            page.text, item.end()
        )
        found.append(("item", item.start(), after.start() if after else item.end()))
    found += [("row", *row.span()) for row in _ROW.finditer(page.text)]
    for kind, start, end in found:
        yield Mark(start, start, [Piece("open", nothing, kind, start + 1)])
        yield Mark(end, end, [Piece("close", nothing, key=start + 1)])


def _heading(scanner: Scanner, found: re.Match[str]) -> Mark:
    level = len(found[1])
    if not _HIDDEN_HEADING.search(found[2]):
        return Mark(
            found.start(), found.start(2), [Piece("heading", scanner.page.group(found, 2), key=level)]
        )
    following = re.compile(rf"^\*{{1,{level}}} ", re.MULTILINE).search(scanner.text, found.end())
    return Mark(found.start(), following.start() if following else len(scanner.text))


def _block(scanner: Scanner, found: re.Match[str]) -> Mark | None:
    name, page = found[2].lower(), scanner.page
    if name not in ("src", "example", "comment", "export", "latex"):
        kind: Kind = "open" if found[1].lower() == "begin" else "close"
        return Mark(*found.span(), [Piece(kind, page.group(found, 3), block_kind(name) or "aside", -3)])
    closer = re.compile(rf"(?im)^[ \t]*#\+end_{name}\b|^(?=\*+ )|\Z").search(scanner.text, found.end())
    if not closer or found[1].lower() == "end":
        return None
    language = "latex" if name == "latex" else found[3].strip().lower() if name == "export" else ""
    return Mark(found.start(), closer.end(), directives.raw(language, page[found.end() : closer.start()]))


def _keyword(scanner: Scanner, found: re.Match[str]) -> Mark:
    kind, value = _KEYWORDS.get(found[1].lower()), scanner.page.group(found, 2)
    if found[1].lower() in ("title", "subtitle", "caption"):
        return Mark(found.start(), found.start(2), [Piece("heading", value)] * (found[1].lower() == "title"))
    if kind in ("include", "macros"):
        file = re.match(r'"?([^":]+)\S*(\s+(?:src|example)\b)?', value.text)
        kind, value = (
            (kind, value.group(file, 1))
            if file and not file[2] and "://" not in value.text
            else (None, value)
        )
    return Mark(*found.span(), [Piece(kind, value.strip())] if kind else [])


def _dollar(scanner: Scanner, found: re.Match[str]) -> Mark | None:
    return scanner.formula("inline", found.start(), *found.span(1), found.end())


def _hidden(scanner: Scanner, found: re.Match[str]) -> Mark:
    return Mark(*found.span(), [scanner.gap(found.start())])


_RULES: list[Rule] = [
    (r"^(\*+) +(.*)", _heading),
    (r"^[ \t]*#\+(?i:(begin|end))_(\w+)(.*)", _block),
    (r"^[ \t]*#\+(\w+):[ \t]*(.*)", _keyword),
    (
        r"^[ \t]*#(?: (.*)|$)",
        lambda scanner, found: Mark(*found.span(), [Piece("comment", scanner.page.group(found, 1))]),
    ),
    (r"^[ \t]*:(?: .*|$)|^[ \t]*:[A-Z_]+:.*", _hidden),
    (
        r"""(?<![^\s({'"-])(?:=[^\s=](?:[^\n]{0,300}?\S)??=|~[^\s~](?:[^\n]{0,300}?\S)??~)(?![^\s.,;:!?')}\["-])""",
        _hidden,
    ),
    (
        r"\[\[(eq[\w:.-]*)\]\]",
        lambda scanner, found: Mark(*found.span(), [reference(scanner.page.group(found), found[1])]),
    ),
    scanning.DOLLARS[0],
    (r"(?<!\$)\$([^\s.,;$](?:[^$\n]*(?:\n[^$\n]+){0,2}?[^\s.,$])?)\$(?![\w$])", _dollar),
    *scanning.BRACKETS,
    *scanning.RAW_TEX,
]
