"""Finding the formulas of Markdown, its dialects, and plain text.

markdown-it settles the blocks. It keeps no positions within a block, so delimiters are matched here.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from lemmata.documents.formats.spans import DISPLAYS, Kind, Span
from lemmata.reading import MAX_LENGTH

_BLOCKS = MarkdownIt("commonmark").disable(["inline", "lheading", "reference", "html_block"])
_PLAIN_BLOCKS = MarkdownIt("commonmark").disable(["inline", "lheading", "reference", "html_block", "code"])
_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=[\w#\n\"'-]*[^\n]*:).*?\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL
)
_MATH_FENCE = re.compile(r"\{?math\}?(?:\s|$)")
_PROSE_FENCE = re.compile(
    r"\{(?:prf:\w+|note|tip|hint|important|admonition|warning|margin|sidebar|dropdown|exercise|solution"
    r"|theorem|lemma|proof|definition|example|corollary|proposition|=latex|=tex)\b"
)
_FENCE_OPTIONS = re.compile(r"(?:[ \t>]*:[\w-]+:.*\n|[ \t>]*---\n(?:.*\n){0,9}?[ \t>]*---\n)*")
_NUMBERED_HEADING = re.compile(
    r"(?m)^(?:\d+(?:\.\d+)*[ \t]+|[一二三四五六七八九十]+、)[^\n$\\=。.，,:：]{1,40}$"
)
_UNDERLINED_HEADING = re.compile(r"(?m)(?<=\n\n)[^\n$\\]{1,100}\n={3,}[ \t]*$")
_OPENER = re.compile(
    r"(?P<comment><!--|\{% *comment *%\}|^%(?= *lemmata:))"
    r"|(?P<tag><(?:pre|code|script|style)\b)|(?P<ticks>`+)"
    rf"|(?P<environment>\\begin\{{(?:{'|'.join(DISPLAYS)})\*?\}})"
    r"|(?P<math>\$\$|\$`|\$|\\\\?[\[(]|\{math\}`)|\\.",
    re.MULTILINE,
)
_CLOSERS = {"$$": "$$", "$`": "`$", "{math}`": "`", "<!--": "-->", "%": "\n"}
_INLINE = re.compile(
    r"(?:\\(?:text|mbox)\w*\{[^{}\n]*\}|\\.|[^$\\\n]|\n(?![ \t>]*\n))++(?=\$(?!\d))", re.DOTALL
)
_MATHEMATICAL = re.compile(r"[\\=^_<>]|^\s*\S{1,3}\s*$")


def scan_markdown(text: str, plain: bool = False) -> list[Span]:
    """In `plain` text, indentation does not make code, and a short numbered line is a heading."""
    spans, at = [], 0
    if front := _FRONT_MATTER.match(text):
        at = front.end()
        spans.append(Span("code", 0, at, 0, at))
    blocks = sorted(_blocks(text, plain, at), key=lambda each: -each.start)
    finder = _Finder(text)
    found = _OPENER.search(text, at)
    while found or blocks:
        span: Span | None
        if blocks and (not found or blocks[-1].start <= found.start()):
            span = blocks.pop()
            if span.start < at:  # inside a formula, where indentation and # mean nothing
                continue
        elif found:
            span, at = finder.span(found), found.end()
        if span:
            spans.append(span)
            at = span.end
        if found and found.start() < at:
            found = _OPENER.search(text, at)
    return spans


def _blocks(text: str, plain: bool, start: int) -> Iterator[Span]:
    body = text[start:]
    lines = [start, *(start + each.end() for each in re.finditer("\n", body)), len(text)]
    for token in (_PLAIN_BLOCKS if plain else _BLOCKS).parse(body):
        if not token.map:
            continue
        first, last = (lines[each] for each in token.map)
        if token.type == "heading_open":
            yield Span("heading", first, first, first, first)
        elif token.type == "fence" and _MATH_FENCE.match(token.info.strip()):
            options = _FENCE_OPTIONS.match(text, lines[token.map[0] + 1], last)
            yield Span("display", first, last, options.end() if options else first, lines[token.map[1] - 1])
        elif token.type == "fence" and _PROSE_FENCE.match(token.info.strip()):
            for line in (token.map[0], token.map[1] - 1):
                ticks = text.find(token.markup, lines[line], last)
                end = ticks + len(token.markup)
                yield from [Span("code", ticks, end, ticks, end)] * (ticks >= 0)
        elif token.type == "fence" or token.type == "code_block" and not _is_indented_math(token.content):
            yield Span("code", first, last, first, last)
    for found in (_NUMBERED_HEADING if plain else _UNDERLINED_HEADING).finditer(text, start):
        yield Span("heading", *[found.start()] * 4)


def _is_indented_math(block: str) -> bool:
    """Displays are often indented for looks, or under a list of another dialect."""
    return bool(re.match(r"\s*(?:\$\$\s|\$\$\\|\\\[|\\begin\{)", block))


class _Finder:
    def __init__(self, text: str) -> None:
        self.text = text
        self.absent: set[str] = set()  # closers known not to come again, which keeps the scan linear

    def span(self, found: re.Match[str]) -> Span | None:
        opener = found[0]
        if found["comment"]:
            return self.closed("comment", found, _CLOSERS.get(opener, "endcomment"))
        if found["tag"]:
            return self.closed("code", found, f"</{opener[1:]}>")
        if found["ticks"]:
            span = self.closed("code", found, opener)
            return span if span and "\n\n" not in self.text[span.start : span.end] else None
        if found["environment"]:
            span = self.closed("display", found, opener.replace("begin", "end"))
            return span and span._replace(first=span.start, last=span.end)
        return self.formula(found) if found["math"] else None

    def formula(self, found: re.Match[str]) -> Span | None:
        opener, text = found[0], self.text
        if opener == "$":
            body = _INLINE.match(text, found.end(), found.end() + MAX_LENGTH)
            is_money = body and body[0][-1].isspace() and not _MATHEMATICAL.search(body[0])
            return (
                Span("inline", found.start(), body.end() + 1, *body.span()) if body and not is_money else None
            )
        span = self.closed(
            "inline", found, _CLOSERS.get(opener) or opener.replace("[", "]").replace("(", ")")
        )
        if not span:
            return None
        content = text[span.first : span.last]
        if opener[0] == "\\" and not _MATHEMATICAL.search(content):
            return None
        if opener == "$$" and "\n\n" in content.strip() and _is_prose(content):
            return None  # a lone $$, which must not turn the rest of the page inside out
        before = text[max(0, span.start - 80) : span.start].rpartition("\n")[2]
        is_display = opener[-1] == "[" or opener == "$$" and ("\n" in content or not before.strip(" \t>"))
        return span._replace(kind="display") if is_display else span

    def closed(self, kind: Kind, found: re.Match[str], closer: str) -> Span | None:
        end = -1 if closer in self.absent else self.text.find(closer, found.end())
        if end < 0:
            self.absent.add(closer)
            return None
        return Span(kind, found.start(), end + len(closer), found.end(), end)


def _is_prose(content: str) -> bool:
    return bool(re.search(r"\n\n(?:#|[A-Za-z*]+,? [a-z]{2,} |[\u4e00-\u9fff]{2})", content))
