"""reStructuredText, with Sphinx's directives and roles.

docutils settles the blocks. No directive is run, so it opens no file and needs none of Sphinx's extensions.
It keeps no columns, so the words of each block are found again in the page.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from docutils import frontend, nodes, statemachine, utils
from docutils.parsers.rst import Parser, states

from lemmata.documents.formats import directives, scanning
from lemmata.documents.formats.formula import BlockKind
from lemmata.documents.formats.pieces import Dialect, Piece, block, reference
from lemmata.documents.formats.scanning import Mark, Rule, Scanner
from lemmata.documents.formats.text import DocumentError, Excerpt

MAX_NESTING = 20  # of directives
_DIRECTIVE = re.compile(r"\.\. +(?:\|[^|]*\| *)?(\w[\w.:+-]*?) ?::(?: +|(?=\n)|$)|\.\. +\|")
_OPTION = re.compile(r"(?m)^[ \t]*:([\w-]+):(?:[ \t]+(.*))?$\n?")
_BLOCKS: dict[str, BlockKind] = {
    **dict.fromkeys(("list_item", "field"), "item"),
    **dict.fromkeys(("footnote", "citation"), "aside"),
    "row": "row",
}


class _Directive(nodes.Element):
    pass


class _AsTyped:
    """For each of docutils' states: directives and inline markup are kept as they were typed."""

    state_machine: Any
    nested_sm_cache: list[Any] = []  # docutils' own list holds machines with its own states

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.nested_sm_kwargs = {"state_classes": _STATES, "initial_state": "Body"}

    def explicit_construct(self, match: re.Match[str]) -> Any:
        if not _DIRECTIVE.match(match.string):
            return super().explicit_construct(match)  # type: ignore[misc]
        lines, _, _, is_finished = self.state_machine.get_first_known_indented(0, strip_indent=False)
        return [_Directive("\n".join(lines))], is_finished

    def inline_text(self, text: str, lineno: int) -> Any:
        return [nodes.Text(text)], []


_STATES = [type(each.__name__, (_AsTyped, each), {}) for each in states.state_classes]


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5  # a fault in the markup stops nothing
    settings.file_insertion_enabled = settings.raw_enabled = False
    return settings


def _parsed(text: str) -> nodes.document:
    document = utils.new_document("", _settings())
    machine = states.RSTStateMachine(state_classes=_STATES, initial_state="Body")
    try:
        machine.run(statemachine.string2lines(text, convert_whitespace=True), document)
    except RecursionError:
        raise DocumentError("its blocks are nested too deeply") from None
    return document


def read_rst(page: Excerpt, dialect: Dialect) -> Iterator[Piece]:
    return _Page(page, dialect, 0).read()


class _Page:
    def __init__(self, page: Excerpt, dialect: Dialect, depth: int) -> None:
        if depth > MAX_NESTING:
            raise DocumentError(f"its directives are nested more than {MAX_NESTING} deep")
        self.page, self.dialect, self.depth = page, dialect, depth
        self.at = 0  # the words before this place have been found

    def read(self) -> Iterator[Piece]:
        if self.page.text.strip():
            yield from self.children(_parsed(self.page.text), 0)

    def inner(self, part: Excerpt) -> Iterator[Piece]:
        return _Page(part, self.dialect, self.depth + 1).read()

    def children(self, node: nodes.Element, level: int) -> Iterator[Piece]:
        start = furthest = self.at
        for child in node.children:
            if isinstance(node, nodes.row):  # its cells lie side by side on the same lines
                self.at = self.next_cell(start, child)
                start = self.at + 1
            yield from self.pieces(child, level)
            furthest = self.at = max(furthest, self.at)

    def next_cell(self, start: int, cell: nodes.Node) -> int:
        words = cell.astext().split()
        return max(start, self.page.text.find(words[0], start, start + 2_000)) if words else start

    def pieces(self, node: Any, level: int) -> Iterator[Piece]:
        if isinstance(node, _Directive):
            yield from self.directive(self.located(node.rawsource))
        elif isinstance(node, nodes.system_message):
            # The parser sets aside, as code, the lines that it cannot place: a malformed table, say.
            for each in node.findall(nodes.literal_block) if node["level"] > 2 else ():
                yield from self.inlines(self.located(each.rawsource))
        elif isinstance(node, nodes.comment):
            yield Piece("comment", self.located(node.rawsource))
        elif isinstance(node, nodes.target):
            yield from [Piece("label", self.page.inserted(self.at, each)) for each in node["names"][:1]]
        elif isinstance(node, nodes.FixedTextElement):
            self.located(node.rawsource)
        elif isinstance(node, nodes.TextElement):
            text = self.located(node.astext())
            yield from [Piece("heading", text, key=level)] * isinstance(node, nodes.title)
            yield from self.inlines(text)
        elif kind := _BLOCKS.get(node.tagname):
            yield from block(kind, self.page[:0], self.children(node, level))
        elif isinstance(node, nodes.Element):
            yield from self.children(node, level + isinstance(node, nodes.section))

    def located(self, text: str) -> Excerpt:
        """A block's text, which has lost its indentation and tabs, with its places in the page."""
        parts, page = [], self.page
        for found in re.finditer(r"(\S+(?: \S+)*)|\s+", text):
            is_whole = found[1] and page.text.find(found[0], self.at, self.at + 2_000 + len(found[0])) >= 0
            for part in [found[0]] if is_whole else re.findall(r"\S+|\s+", found[0]):
                at = -1 if part.isspace() else page.text.find(part, self.at, self.at + 20_000)
                parts.append(page.inserted(self.at, part) if at < 0 else page[at : at + len(part)])
                self.at = self.at if at < 0 else at + len(part)
        return Excerpt.joined(parts)

    def inlines(self, text: Excerpt) -> Iterator[Piece]:
        yield from Scanner(text, self.dialect, [*_RULES, *_TEX * self.dialect.has_dollars]).pieces()
        yield Piece("prose", text.inserted(len(text.text), "\n\n"))

    def directive(self, whole: Excerpt) -> Iterator[Piece]:
        found = _DIRECTIVE.match(whole.text)
        if not found or not found[1]:
            return
        name, rest = found[1].lower(), whole[found.end() :]
        first, _, others = rest.text.partition("\n")
        argument, body = rest[: len(first)], _dedented(rest[len(rest.text) - len(others) :])
        head = len(
            re.split(r"(?:^|\n)[ \t]*(?:\n|$)", body.text, maxsplit=1)[0]
        )  # up to the first blank line
        listed = _OPTION.search(body.text, 0, head)
        options = dict(_OPTION.findall(body.text, listed.start(), head)) if listed else {}
        cut = listed.start() if listed else head
        if argument.text.strip() and cut:  # the argument runs on
            argument = Excerpt.joined([argument, body.inserted(0, "\n"), body[:cut]])
            body = body[head:]
        elif listed:
            body = Excerpt.joined([body[:cut], body[cut:head].sub(_OPTION, ""), body[head:]])
        if name == "default-role":
            self.dialect = self.dialect._replace(has_math_role=argument.text.strip() == "math")
        else:
            yield from directives.directive(
                name, argument, options, _dedented(body), whole.strip(), self.inner
            )


def _dedented(lines: Excerpt) -> Excerpt:
    margin = min(map(len, re.findall(r"(?m)^ *(?=\S)", lines.text)), default=0)
    return lines.sub(re.compile(rf"(?m)^ {{1,{margin}}}"), "") if margin else lines


def _interpreted(scanner: Scanner, found: re.Match[str]) -> Mark | None:
    role = found[1] or found[3] or ("math" if scanner.dialect.has_math_role and not found[4] else "")
    if role == "math":
        return scanner.formula("inline", found.start(), *found.span(2), found.end())
    if role in ("eq", "math:numref"):
        return Mark(*found.span(), [reference(scanner.page.group(found), found[2])])
    return Mark(*found.span(), [Piece("prose", scanner.page.group(found, 2))])


_RULES: list[Rule] = [
    (r"(```?)(?!`)", lambda scanner, found: scanner.enclosed(found, found[1])),
    (r"(?::(\w[\w.:+-]{0,50}):)?`([^`]+)`(?::(\w[\w.:+-]{0,50}):|(_))?", _interpreted),
]
_TEX: list[Rule] = [*scanning.DOLLARS, *scanning.BRACKETS]
