"""Markdown and plain text, with what GitHub, Pandoc, R Markdown, MyST, MkDocs and MDX add to it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from lemmata.documents.formats import directives, scanning
from lemmata.documents.formats.formula import BlockKind
from lemmata.documents.formats.pieces import Dialect, Kind, Piece, block, block_kind, reference
from lemmata.documents.formats.scanning import Mark, Rule, Scanner
from lemmata.documents.formats.text import DocumentError, Excerpt

MAX_NESTING = 20  # of directives
_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=[\w#\n\"'-]*+[^\n]*:)(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL
)
_TITLE = re.compile(r"""(?m)^title: *["']?([^\n"]*)""")
_VALUE = r"""(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(.*(?:\n+[ \t]+\S.*)*))"""
_SHOWN_METADATA = re.compile(rf"(?m)^(?:title|subtitle|abstract|description): *{_VALUE}")
_CAPTION = re.compile(rf"(?m)(?:^#\| *(?:fig|tbl)[-.]cap: *|\bfig\.cap *= *(?=[\"'])){_VALUE}")
_PANDOC_ITEM = re.compile(r"(?:\(?(?:[a-z]|[ivx]+|[A-Z]|\d+|#|@[\w-]*)\)|(?:[a-z]|[ivx]+|#)\.|[A-Z]\. ) ")
_FENCE_INFO = re.compile(r"[ \t]*\{([\w:=-]+)([^}]*)\}[ \t]*")
_OPTIONS = re.compile(r"(?:[ \t]*:[\w-]+:(?:[ \t].*)?(?:\n|\Z))+|---\n(?:.*\n){0,20}?---\n")
_OPTION = re.compile(r"([\w-]+)[ \t]*[:=][ \t]*[\"']?([^\n\"']*)")
# knitr's engines, and the other languages that Quarto runs
_ENGINES = """r python julia ojs bash sh zsh sql stan rcpp c cc js css sass scss asy awk gawk cat coffee
comment dot embed eviews exec fortran fortran95 go groovy haskell lein mysql node octave perl php psql
rscript ruby sas scala sed stata targets verbatim bslib glue latex tex matlab webr
webr-r pyodide"""
_CODE = frozenset(_ENGINES.split())
_BLOCKS: dict[str, BlockKind] = {"list_item": "item", "dd": "item", "tr": "row", "blockquote": "aside"}
_NUMBERED_HEADING = re.compile(
    r"(?m)^(?:\d+(?:\.\d+)*[ \t]+|[一二三四五六七八九十]+、)[^\n$\\=。.，,:：]{1,40}$"
)
_UNDERLINED_HEADING = re.compile(r"(?m)(?:\A|(?<=\n\n))([^\n$\\]{1,100})\n(={3,}|-{3,})[ \t]*$")
_TAB = re.compile(r'(?m)^([ \t]*)===(?=[+!]? +")')  # MkDocs indents a tab's content as an admonition's
_INDENTED_FORMULA = re.compile(r"\s*(?:\$\$\s|\$\$\\|\\\[|\\begin\{)")
_LABEL_AFTER = re.compile(
    r"[ \t]*(?:\(([\w:.-]+)\)[ \t]*$|\{#([\w:.-]+)[^{}\n]*\})|\s*:eqlabel:`([^`\n]+)`", re.M
)
# Authors escape what Markdown would take for its own, and the renderer gets the plain character.
_ESCAPE = re.compile(r"\\\\\\\\?(?![A-Za-z])|\\\\([,;!])|\\\\|\\([_*])|\(\\?#(eq:[\w:/.-]+)\)")
_ESCAPED_BRACE = re.compile(r"\\\\\\\\|\\(\\[{}])")
_ESCAPED_BACKSLASH = re.compile(r"\\(\\[A-Za-z{}|])")
_DOUBLED_BACKSLASH = re.compile(r"\\(\\)")


def read_markdown(page: Excerpt, dialect: Dialect, flavour: str = "markdown") -> Iterator[Piece]:
    """`flavour` is "markdown", "pandoc", "mdx", "cell" (of a notebook) or "plain".

    In plain text and MDX, indentation does not make code. In plain text a short numbered line is a heading.
    """
    if front := _FRONT_MATTER.match(page.text):
        yield Piece("metadata", page.group(front, 1))
        if title := _TITLE.search(page.text, *front.span(1)):
            yield Piece("heading", page.group(title, 1), key=0)
        yield from _in_values(page.group(front, 1), _SHOWN_METADATA, dialect)
        page = page[front.end() :]
    yield from _Page(page, dialect, flavour, 0).read()


def _in_values(options: Excerpt, pattern: re.Pattern[str], dialect: Dialect) -> Iterator[Piece]:
    """The formulas of a title, an abstract or a caption. Within double quotes a backslash is doubled."""
    for found in pattern.finditer(options.text):
        value = options.group(found, found.lastindex or 0)
        value = value.sub(_DOUBLED_BACKSLASH, r"\1") if found[1] else value
        if "$" in value.text or "\\" in value.text:
            yield from block("aside", value[:0], _Page(value, dialect, "plain", 0).read())


@cache
def _parser(has_indented_code: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("table").use(admon_plugin).use(deflist_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    return parser.disable(
        ["inline", "lheading", "reference", "html_block", *["code"] * (not has_indented_code)]
    )


class _Page(Scanner):
    def __init__(self, page: Excerpt, dialect: Dialect, flavour: str, depth: int) -> None:
        if depth > MAX_NESTING:
            raise DocumentError(f"its directives are nested more than {MAX_NESTING} deep")
        is_myst = dialect.builder == "sphinx" or flavour == "markdown" and not dialect.builder
        super().__init__(page, dialect, [*_RULES, *[_MYST_COMMENT] * is_myst, *_MDX * (flavour == "mdx")])
        self.flavour, self.depth = flavour, depth
        self.lines = [0, *(each.end() for each in re.finditer("\n", self.text)), len(self.text)]

    def read(self) -> Iterator[Piece]:
        tokens = _parser(self.flavour not in ("plain", "mdx")).parse(_TAB.sub(r"\1!!!", self.text))
        return self.pieces([*self.blocks(tokens), *self.headings()])

    def inner(self, part: Excerpt) -> Iterator[Piece]:
        return _Page(part, self.dialect, self.flavour, self.depth + 1).read()

    def blocks(self, tokens: Sequence[Token]) -> Iterator[Mark]:
        ends: list[Mark] = []
        is_in_item = False  # of a list that Pandoc knows and CommonMark does not, such as a) or (i)
        for number, token in enumerate(tokens, 1):
            name = token.type.rpartition("_")[0]
            is_block = name in _BLOCKS or name in ("admonition", "footnote_reference")
            if is_block and token.nesting < 0:
                yield ends.pop()
            if not token.map:
                continue
            start, end = (self.lines[min(each, len(self.lines) - 1)] for each in token.map)
            if not token.level and token.type != "code_block":
                is_in_item = self.flavour == "pandoc" and bool(_PANDOC_ITEM.match(self.text, start))
            if is_block:
                words = re.findall(r"\w+", token.info)[:2]
                kind = _BLOCKS.get(name) or block_kind(*words) or "aside"
                yield Mark(
                    start, start, [Piece("open", self.page.inserted(start, token.content), kind, number)]
                )
                ends.append(Mark(end, end, [Piece("close", self.page[:0], key=number)]))
            elif token.type == "heading_open":
                title = self.page.inserted(start, tokens[number].content)
                yield Mark(start, start, [Piece("heading", title, key=int(token.tag[1]))])
            elif token.type == "fence" and self.text.find(token.markup, start, end) >= 0:
                yield Mark(start, end, self.fence(token, start, end))
            elif token.type == "code_block" and not is_in_item and not _INDENTED_FORMULA.match(token.content):
                yield Mark(start, end, [self.gap(start)])

    def headings(self) -> Iterator[Mark]:
        """markdown-it's rule for underlined headings is off, since it takes a formula's lone = for one."""
        for found in _UNDERLINED_HEADING.finditer(self.text):
            level = 1 if found[2][0] == "=" else 2
            yield Mark(found.start(), found.start(), [Piece("heading", self.page.group(found, 1), key=level)])
        for found in _NUMBERED_HEADING.finditer(self.text) if self.flavour == "plain" else ():
            level = 1 + found[0].count(".")
            yield Mark(found.start(), found.start(), [Piece("heading", self.page.group(found), key=level)])

    def fence(self, token: Token, start: int, end: int) -> Iterator[Piece]:
        first = token.map[0] if token.map else 0
        info = self.page[self.text.find(token.markup, start) + len(token.markup) : self.lines[first + 1]]
        parts = []
        for number, line in enumerate(re.findall(r".*\n|.+", token.content), first + 1):
            # The parser has cut the marks of quotes and lists from the start of each line.
            line_end = self.lines[min(number + 1, len(self.lines) - 1)]
            kept = self.page[line_end - len(line.lstrip(" ")) : line_end]
            parts += [kept.inserted(0, " " * (len(line) - len(kept.text))), kept]
        return self.fenced(info, Excerpt.joined(parts), self.page[start:end].strip())

    def fenced(self, info: Excerpt, body: Excerpt, whole: Excerpt) -> Iterator[Piece]:
        found = _FENCE_INFO.match(info.text)
        name = found[1].lower() if found else ""
        written = _OPTIONS.match(body.text)
        options = {key: value.strip() for key, value in _OPTION.findall(written[0] if written else "")}
        content = body[written.end() :] if written else body
        yield Piece("prose", whole.inserted(0, "\n"))
        if info.text.split()[:1] in (["math"], ["katex"]):
            yield from directives.displays(content, whole, {})
        elif found and name.startswith("="):
            yield from directives.raw(name[1:], body)
        elif name == "eval-rst":
            from lemmata.documents.formats.rst import read_rst

            yield from read_rst(body, self.dialect)
        elif found and name in _CODE:
            child = re.search(r"""\bchild\s*=\s*["']([^"']+)""", info.text)
            yield from [Piece("include", info.group(child, 1))] if child else ()
            for part in (info, body):
                yield from _in_values(part, _CAPTION, self.dialect)
        elif found:
            options |= {key: value for key, value in _OPTION.findall(found[2]) if key == "label"}
            yield from directives.directive(
                name, info[found.end() :].strip(), options, content, whole, self.inner
            )

    def formula(self, kind: Kind, start: int, first: int, last: int, end: int) -> Mark | None:
        mark = super().formula(kind, start, first, last, end)
        if not mark:
            return None
        (piece,) = mark.pieces
        content = piece.content
        if self.text.startswith("\\\\", start):
            content = content.sub(_ESCAPED_BACKSLASH, r"\1")
        elif r"\\{" in content.text and r"\\}" in content.text:
            content = content.sub(_ESCAPED_BRACE, lambda found: found[1] or found[0])
        if self.line_before(start).lstrip().startswith("|") and content.text.count(r"\|") % 2:
            content = content.sub(re.compile(r"\\\|"), "|")  # a bar that must not end a table's cell
        pieces = [piece._replace(content=content.sub(_ESCAPE, _unescaped))]
        label = _LABEL_AFTER.match(self.text, end) if self.text.endswith("$$", start, end) else None
        if not label:
            return mark._replace(pieces=pieces)
        return Mark(
            start, label.end(), [Piece("label", self.page.group(label, label.lastindex or 0)), *pieces]
        )


def _unescaped(found: re.Match[str]) -> str:
    if found[3]:
        return rf"\label{{{found[3]}}}"
    return "\\" + found[1] if found[1] else found[2] or "\\\\"


def _code_span(scanner: Scanner, found: re.Match[str]) -> Mark | None:
    closer = re.compile(rf"(?<!`){found[0]}(?!`)|\n[ \t]*\n").search(
        scanner.text, found.end(), found.end() + 5000
    )
    if not closer or closer[0] != found[0]:
        return None
    if scanner.text.startswith(("{=latex}", "{=tex}"), closer.end()):
        return Mark(found.start(), closer.end(), [Piece("tex", scanner.page[found.end() : closer.start()])])
    return Mark(found.start(), closer.end(), [scanner.gap(found.start())])


def _division(scanner: Scanner, found: re.Match[str]) -> Mark | None:
    """A fence of colons: Pandoc's div, a MyST directive, or an admonition of Docusaurus or MkDocs."""
    page, info = scanner.page, scanner.page.group(found, 2)
    if not info.text.strip(": \t"):
        return Mark(*found.span(), [Piece("close", info, key=-3)])
    named = _FENCE_INFO.match(info.text)
    if named and isinstance(scanner, _Page):
        closer = re.compile(rf"^[ \t>]*{found[1]}:*[ \t]*$|\Z", re.M).search(scanner.text, found.end())
        last, end = closer.span() if closer else found.span()
        indent = re.compile(rf"(?m)^[ \t>]{{0,{found.start(1) - found.start()}}}")
        body = page[found.end() + 1 : last].sub(indent, "")
        return Mark(found.start(), end, scanner.fenced(info, body, page[found.start() : end]))
    label = re.search(r"#((\w+)[\w:.-]*)", info.text)
    kind = block_kind(*re.findall(r"\w+", re.sub(r'"[^"]*"', "", info.text)))
    opener = Piece("open", info[:0], kind or "aside", -3)
    return Mark(
        found.start(), found.start(2), [Piece("label", info.group(label, 1)), opener] if label else [opener]
    )


def _piece(kind: Kind) -> scanning.Handler:
    return lambda scanner, found: Mark(*found.span(), [Piece(kind, scanner.page.group(found, 1))])


def _up_to(closer: str, kind: Kind | None = None) -> scanning.Handler:
    return lambda scanner, found: scanner.enclosed(found, found.expand(closer), kind)


def _reference(scanner: Scanner, found: re.Match[str]) -> Mark:
    return Mark(*found.span(), [reference(scanner.page.group(found), found[found.lastindex or 0])])


_RULES: list[Rule] = [
    (r"<!--", _up_to("-->", "comment")),
    (r"\{%-? *comment *-?%\}", _up_to("endcomment", "comment")),
    (r"\{%-? *highlight\b", _up_to("endhighlight")),
    (r"^%( *lemmata:.*)", _piece("comment")),
    (r"^\[//\]: *# *\((.*)\)", _piece("comment")),
    (r"<(pre|code|style|textarea)\b", _up_to(r"</\1>")),
    (r"""<script type=["']math/tex[^>]{0,50}>""", _up_to("</script>", "display")),
    (r"<script\b", _up_to("</script>", "script")),
    (
        r"\]\([^()\s$\\]{0,500}\$[^()\s\\]{0,500}(?<=\w)\)(?!\$)",
        lambda scanner, found: None,
    ),  # a link with a $
    (r"\{math\}(`+)", _up_to(r"\1", "inline")),
    (r"\$`(?!r )", _up_to("`$", "inline")),
    (r"\{% *(math|katex|latex)\b[^%\n]{0,50}%\}", _up_to(r"{% end\1 %}", "display")),
    (r"\{% *m *%\}", _up_to("{% em %}", "inline")),
    (r"(?:\{eq\}|:eqref:)`([^`\n]{1,99})`|\\?@ref\(([\w:/.-]+)\)|@(eq-[\w-]+)", _reference),
    (r"`+", _code_span),
    (r"^[ \t>]*(:{3,}+|/{3,}+)(.*)", _division),
    (r"^\(([\w:. -]+)\)=[ \t]*$", _piece("label")),
    (r"""\{\{< *include +["']?([^\s"'>]+)["']? *>\}\}""", _piece("include")),
    (r"""\{%-? *include_relative +(\S+) *-?%\}""", _piece("include")),
    (r"""^[ \t]*-+8<-+ +["']([^"'\n:]+)["']""", _piece("include")),
    *scanning.DOLLARS,
    *scanning.BRACKETS,
    *scanning.RAW_TEX,
]
_MYST_COMMENT: Rule = (r"^ {0,3}%(.*)", _piece("comment"))
_MDX: list[Rule] = [
    (r"\{ */\*", _up_to("*/", "comment")),
    (r"(?:\A|(?<=\n\n))(?:import|export) (.*(?:\n.+)*)", _piece("script")),
    (r"\{`", _up_to("`}")),
]
