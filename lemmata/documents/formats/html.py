"""HTML whose formulas MathJax or KaTeX typesets."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from html.parser import HTMLParser

from lemmata.documents.formats import scanning
from lemmata.documents.formats.builds import mathjax
from lemmata.documents.formats.formula import BlockKind
from lemmata.documents.formats.pieces import Dialect, Kind, Piece, block_kind, extent_of
from lemmata.documents.formats.scanning import Mark, Scanner
from lemmata.documents.formats.text import DocumentError, Excerpt

# MathJax's skipHtmlTags and ignoreHtmlClass, and what a browser does not show as text
_SKIPPED = (
    "script",
    "noscript",
    "style",
    "textarea",
    "pre",
    "code",
    "math",
    "select",
    "svg",
    "template",
    "title",
)
_IGNORED = {"tex2jax_ignore", "mathjax_ignore", "katex-html"}
_PROCESSED = {"tex2jax_process", "mathjax_process"}
_VOID = ("br", "wbr", "hr", "img", "input", "meta", "link", "col", "area", "base", "embed", "source", "track")
_BLOCKS: dict[str, BlockKind] = {
    **dict.fromkeys(("blockquote", "aside", "figure", "details"), "aside"),
    **dict.fromkeys(("li", "dd"), "item"),
    "tr": "row",
}
_PARAGRAPHS = ("p", "div", "section", "h1", "h2", "h3", "h4", "h5", "h6", *_BLOCKS)
_LISTS = ("ul", "ol", "dl", "table")
_ENTITY = re.compile(r"&#?\w{1,30};")
_BREAK = re.compile(r"<w?br\s*/?>|<!--.{0,999}?-->", re.DOTALL)
_RENDERER = re.compile(r"(?i)<script[^>]{0,500}(?:mathjax|katex)")
_ANNOTATION = re.compile(r"<annotation[^>]{0,99}x-tex[^>]{0,99}>([^<]*)")


def read_html(page: Excerpt, dialect: Dialect) -> Iterator[Piece]:
    """A single $ opens a formula if the page or its site says so, or if the page loads no renderer itself."""
    dialect = mathjax.configured(dialect, page.text)
    has_dollars = dialect.has_dollars or not _RENDERER.search(page.text)
    scanner = _Page(page, dialect, [*scanning.DOLLARS[: 1 + has_dollars], *scanning.BRACKETS])
    tags = _Tags(scanner)
    try:
        tags.feed(page.text)
        tags.close()
    except AssertionError as error:  # how the parser refuses a malformed declaration
        raise DocumentError(f"it is not HTML ({error})") from None
    return scanner.pieces(tags.marks)


def _unescaped(excerpt: Excerpt) -> Excerpt:
    return excerpt.sub(_ENTITY, lambda found: html.unescape(found[0]))


class _Page(Scanner):
    def formula(self, kind: Kind, start: int, first: int, last: int, end: int) -> Mark | None:
        """A formula does not run across elements."""
        if self.text.find("</", first, last) >= 0:
            return None
        content = _unescaped(self.page[first:last].sub(_BREAK, " "))
        kind = "display" if self.text.startswith("$$", start) else kind
        return Mark(start, end, [Piece(kind, content, extent=extent_of(self.page[start:end]))])

    def prose(self, start: int, end: int) -> Iterator[Piece]:
        yield Piece("prose", _unescaped(self.page[start:end]))


class _Tags(HTMLParser):
    def __init__(self, scanner: Scanner) -> None:
        super().__init__(convert_charrefs=False)
        self.scanner, self.page, self.text = scanner, scanner.page, scanner.text
        self.lines = [0, *(each.end() for each in re.finditer("\n", self.text))]
        self.marks: list[Mark] = []
        self.open: list[tuple[str, int, int, str]] = []  # tag, its start and end, and its attributes' values
        self.has_processed = any(each in self.text for each in _PROCESSED)  # then they lie in an ignored body

    @property
    def place(self) -> int:
        line, column = self.getpos()
        return self.lines[line - 1] + column

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        start, given = self.place, dict(attrs)
        end = start + len(self.get_starttag_text() or "")
        names = f"{given.get('class') or ''} {given.get('type') or ''} {given.get('display') or ''}"
        if tag in _BLOCKS and self.open:  # an item or a row may leave out its end tag
            outer = next((each[0] for each in self.open[:-20:-1] if each[0] in (tag, *_LISTS)), "")
            self.close_to(tag if outer == tag and _BLOCKS[tag] != "aside" else "", start, start)
        pieces = [
            Piece("prose", self.page.inserted(start, "\n\n" if tag in _PARAGRAPHS else " " * (tag == "br")))
        ]
        if re.fullmatch(r"h[1-6]", tag):
            title = re.sub(r"<[^>]*>", "", self.text[end : end + 300].partition("</h")[0])
            pieces.append(Piece("heading", self.page.inserted(start, html.unescape(title)), key=int(tag[1])))
        elif tag != "span" and (kind := block_kind(*names.split()) or _BLOCKS.get(tag)):
            pieces += [Piece("label", self.page.inserted(start, given.get("id") or ""))]
            pieces += [Piece("open", self.page[:0], kind, start + 1)]
        self.marks.append(Mark(start, end, pieces))
        if tag not in _VOID:
            self.open.append((tag, start, end, names))

    def handle_endtag(self, tag: str) -> None:
        start = self.place
        end = self.text.find(">", start) + 1 or len(self.text)
        self.marks.append(Mark(start, end))
        self.close_to(tag, start, end)

    def handle_comment(self, data: str) -> None:
        first = self.text.find(data, self.place + 2)
        end = self.text.find(">", first + len(data)) + 1 or len(self.text)
        self.marks.append(Mark(self.place, end, [Piece("comment", self.page[first : first + len(data)])]))

    def close_to(self, tag: str, last: int, end: int) -> None:
        if all(each[0] != tag for each in self.open[-100:]):
            return
        while self.open:
            name, start, first, names = self.open.pop()
            if (pieces := self.whole(name, names, start, first, last)) is not None:
                while self.marks and self.marks[-1].start >= start:
                    self.marks.pop()
                self.marks.append(Mark(start, end, pieces))
            elif name in _BLOCKS or block_kind(*names.split()):
                self.marks.append(Mark(last, last, [Piece("close", self.page[:0], key=start + 1)]))
            if name == tag:
                return

    def whole(self, tag: str, names: str, start: int, first: int, last: int) -> list[Piece] | None:
        """What an element stands for, if its content is not prose."""
        classes = set(names.split())
        is_ignored = classes & _IGNORED and not self.has_processed
        if (
            tag not in (*_SKIPPED, "d-math")
            and "math" not in classes
            and not is_ignored
            or classes & _PROCESSED
        ):
            return None
        content, extent = self.page[first:last], extent_of(self.page[start:last])
        kind: Kind = "display" if "display" in names or "block" in names or tag == "div" else "inline"
        if tag == "script":
            return [Piece(kind, content, extent=extent) if "math/tex" in names else Piece("script", content)]
        if tag == "math" and (tex := _ANNOTATION.search(content.text)):
            return [Piece(kind, _unescaped(content.group(tex, 1)), extent=extent)]
        if tag == "math":
            return [Piece("unknown", content)] * ("=<" in content.text)
        if tag in _SKIPPED or is_ignored:
            return [self.scanner.gap(start)]
        is_delimited = re.search(r"^\s*(?:\\[\[(]|\$)|</", content.text)
        return None if is_delimited else [Piece(kind, _unescaped(content), extent=extent)]
