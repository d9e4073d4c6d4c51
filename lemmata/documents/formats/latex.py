"""LaTeX. It is read as TeX reads it, since macros and conditionals decide what is typeset."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lemmata.documents.formats.formula import BlockKind
from lemmata.documents.formats.pieces import Kind, Piece, block_kind, reference
from lemmata.documents.formats.tex.expansion import Expander, Token
from lemmata.documents.formats.tex.formulas import collected
from lemmata.documents.formats.tex.macros import Macros
from lemmata.documents.formats.tex.packages import use_package
from lemmata.documents.formats.tex.standard import DISPLAYS
from lemmata.documents.formats.text import Excerpt

_HEADINGS = ("part", "chapter", "section", "subsection", "subsubsection")
_CODE = (
    "verbatim",
    "Verbatim",
    "lstlisting",
    "minted",
    "comment",
    "alltt",
    "filecontents",
    "Sinput",
    "Soutput",
)
_TABLES = ("tabular", "tabularx", "longtable", "tabulary")
_ASIDES = ("remark", "rem", "note", "quote", "quotation", "figure", "tikzpicture", "block", "alertblock")
_PROGRAMS = ("algorithm", "algorithmic")  # where = assigns, and claims nothing
# Classes define these anew for their looks, in TeX too deep to follow.
_KEPT = frozenset(
    {*_HEADINGS, "item", "footnote", "caption", "label", "verb", "url", "href", "input", "include"}
)
_VERBATIM = re.compile(r"\*?(?:\{(?:[^{}\n]|\{[^{}\n]*\}){0,999}\}|([^\w\s]).{0,999}?\1)")
_BARE_FILE_NAME = re.compile(r"[\w./-]+")
_R_CHUNK = re.compile(r"(?m)^[ \t]*<<.{0,500}>>=.*(?:\n(?![ \t]*@).*)*+(?:\n[ \t]*@)?")


class _Group(NamedTuple):
    """An open environment, or with the name "{" a pair of braces."""

    name: str
    depth: int  # of the macros' groups outside it
    key: int  # of its block, or 0


def read_latex(text: Excerpt, macros: Macros, has_local_formulas: bool = True) -> Iterator[Piece]:
    """The caller must follow each include before it takes the next piece, for that may define macros.

    Without `has_local_formulas`, what a formula defines outlasts it, as in a file written for MathJax.
    """
    return _Reader(text.sub(_R_CHUNK, " "), macros, has_local_formulas).pieces()


class _Reader:
    def __init__(self, text: Excerpt, macros: Macros, has_local_formulas: bool) -> None:
        self.tex, self.macros, self.has_local_formulas = Expander(text, macros), macros, has_local_formulas
        self.tex.kept = _KEPT
        self.stream = self.tex.stream
        self.groups: list[_Group] = []
        self.keys = 0

    def pieces(self) -> Iterator[Piece]:
        depth = self.macros.depth
        while token := self.tex.next():
            if token.kind in ("text", "paragraph"):
                yield Piece("prose", token.excerpt)
            elif token.kind == "command" and token.name not in _COMMANDS:
                yield Piece(
                    "prose", token.excerpt.inserted(0, token.excerpt.text + " " * bool(self.tex.depth))
                )
            else:
                yield from (_COMMANDS[token.name] if token.kind == "command" else _TOKENS[token.kind])(
                    self, token
                )
            if self.tex.fault and self.stream.current() is self.stream.frames[0]:
                yield Piece("warning", token.excerpt, self.tex.fault)
                self.tex.start(in_formula=False)
        yield from self.close_from(0, Excerpt.of(""))
        self.macros.close_groups(depth)

    def comment(self, token: Token) -> Iterator[Piece]:
        yield Piece("comment", token.excerpt[1:])

    def dollar(self, token: Token) -> Iterator[Piece]:
        if self.takes_dollar():
            return self.formula(
                token, "display", lambda end, braces: end.kind == "dollar" and self.takes_dollar()
            )
        return self.formula(token, "inline", lambda end, braces: end.kind == "dollar" and braces <= 0)

    def takes_dollar(self) -> bool:
        frame = self.stream.current()
        is_next = frame.excerpt.text.startswith("$", frame.at)
        frame.at += is_next
        return is_next

    def bracket(self, token: Token) -> Iterator[Piece]:
        closer = "]" if token.name == "[" else ")"
        return self.formula(
            token, "display" if closer == "]" else "inline", lambda end, braces: end.name == closer
        )

    def formula(self, opener: Token, kind: Kind, is_end: Callable[[Token, int], bool]) -> Iterator[Piece]:
        """TeX allows no blank line in a formula, so one that is left open ends there."""
        depth = self.macros.depth
        if self.has_local_formulas:
            self.macros.open_group()
        written = collected(
            self.tex,
            lambda end, braces: is_end(end, braces) or end.kind == "paragraph" and not self.tex.depth,
        )
        self.macros.close_groups(depth)
        yield from (Piece("inner comment", each) for each in written.comments)
        excerpt = written.excerpt
        frame = self.stream.current()
        last = frame.excerpt[max(0, frame.at - 1) : frame.at]
        if opener.kind == "begin":
            excerpt = Excerpt.joined([opener.excerpt, excerpt, last.inserted(0, rf"\end{{{opener.name}}}")])
        yield Piece(kind, excerpt, written.fault, extent=(opener.excerpt.origin(0), last.origin(0) + 1))

    def brace(self, token: Token) -> Iterator[Piece]:
        if token.excerpt.text == "{" or token.name == "begingroup":
            yield from self.open("{", token.excerpt)
        elif self.groups and self.groups[-1].name == "{":
            yield from self.close_from(len(self.groups) - 1, token.excerpt)
        if token.kind == "brace":
            yield Piece("prose", token.excerpt)

    def open(self, name: str, title: Excerpt, kind: BlockKind | None = None) -> Iterator[Piece]:
        self.keys += bool(kind)
        self.groups.append(_Group(name, self.macros.depth, self.keys if kind else 0))
        if name not in ("item", "row", "document"):  # these scope no definitions
            self.macros.open_group()
        if kind:
            yield Piece("open", title, kind, self.keys)

    def close_from(self, place: int, at: Excerpt) -> Iterator[Piece]:
        while len(self.groups) > place:
            group = self.groups.pop()
            self.macros.close_groups(group.depth)
            if group.key:
                yield Piece("close", at[:0], key=group.key)

    def begin(self, token: Token) -> Iterator[Piece]:
        name, at = token.name.rstrip("*"), token.excerpt
        if name in DISPLAYS:
            yield from self.formula(
                token, "display", lambda end, _: (end.kind, end.name) == ("end", token.name)
            )
            return
        if not token.is_own and name not in _CODE:
            self.stream.enclosed("<", ">")
        shown = self.macros.get(f"title@{token.name}")
        kind = block_kind(shown.body if shown else "", name)
        is_aside = shown or name in _ASIDES or name in _PROGRAMS
        kind = kind or ("section" if name == "frame" else "aside" if is_aside else None)
        yield from self.open(token.name, self.title("[]" if name != "frame" else "{}") if kind else at, kind)
        if name in _CODE and not token.is_own:
            yield from self.skip(token)
        elif name in _PROGRAMS:
            yield Piece("silence", at)
        elif name in _TABLES:
            yield from self.open("row", at[:0], "row")

    def title(self, brackets: str) -> Excerpt:
        """The title that comes next. It is put back, since it is typeset too."""
        if brackets == "{}":
            self.stream.enclosed()
        found = self.stream.enclosed(*brackets)
        if found:
            self.stream.push(Excerpt.joined([found, found.inserted(len(found.text), " ")]), self.tex.depth)
        return found or Excerpt.of("")

    def end(self, token: Token) -> Iterator[Piece]:
        if token.name == "document":
            self.stop()
        recent = range(len(self.groups) - 1, max(-1, len(self.groups) - 100), -1)
        if (place := next((k for k in recent if self.groups[k].name == token.name), None)) is not None:
            yield from self.close_from(place, token.excerpt)

    def stop(self) -> None:
        file = self.stream.frames[0]
        self.stream.move(file, len(file.excerpt.text))

    def end_input(self, token: Token) -> Iterator[Piece]:
        if all(self.tex.conditionals):  # else it may be in a branch that TeX does not take
            self.stop()
        yield from ()

    def skip(self, token: Token) -> Iterator[Piece]:
        """Pass over the rest of the innermost environment. An author's own may ask that with \\comment."""
        if self.groups and (token.kind == "begin" or self.tex.depth):
            for frame in reversed(self.stream.frames):
                if (end := frame.excerpt.text.find(rf"\end{{{self.groups[-1].name}}}", frame.at)) >= 0:
                    self.stream.move(frame, end)
                    return
                self.macros.spend(len(frame.excerpt.text) - frame.at)
            yield Piece("warning", token.excerpt, f"the environment {self.groups[-1].name} never ends")

    def heading(self, token: Token) -> Iterator[Piece]:
        self.stream.literal("*")
        yield Piece("heading", self.title("{}"), key=_HEADINGS.index(token.name))

    def item(self, token: Token) -> Iterator[Piece]:
        self.stream.enclosed("<", ">")
        if self.groups and self.groups[-1].name == "item":
            yield from self.close_from(len(self.groups) - 1, token.excerpt)
        yield from self.open("item", token.excerpt[:0], "item" if token.name == "item" else "exercise")

    def row(self, token: Token) -> Iterator[Piece]:
        yield Piece("prose", token.excerpt.inserted(0, "\n"))
        if self.groups and self.groups[-1].name == "row":
            yield from self.close_from(len(self.groups) - 1, token.excerpt)
            yield from self.open("row", token.excerpt[:0], "row")

    def aside(self, token: Token) -> Iterator[Piece]:
        self.stream.enclosed()
        if self.stream.literal("{"):
            yield from self.open("{", token.excerpt[:0], "aside")

    def label(self, token: Token) -> Iterator[Piece]:
        if name := self.stream.argument():
            yield Piece("anchor", name)

    def reference(self, token: Token) -> Iterator[Piece]:
        yield from (reference(token.excerpt, each.strip()) for each in self.stream.word().split(","))

    def verbatim(self, token: Token) -> Iterator[Piece]:
        if token.name in ("lstinline", "mintinline", "mint", "href"):
            self.stream.enclosed()
        if token.name.startswith("mint"):
            self.stream.argument()
        if not self.stream.take(_VERBATIM) and token.name == "Sexpr":
            self.stream.argument()
        yield Piece("prose", token.excerpt.inserted(0, " "))

    def include(self, token: Token) -> Iterator[Piece]:
        self.stream.literal("*")
        folder = self.tex.fully(self.stream.word()) if "import" in token.name or "from" in token.name else ""
        bare = self.stream.take(_BARE_FILE_NAME)
        name = bare[0] if bare else self.tex.fully(self.stream.word())
        yield Piece("include", token.excerpt.inserted(0, name.strip('"')), folder)

    def package(self, token: Token) -> Iterator[Piece]:
        self.stream.enclosed()
        suffix = ".cls" if "class" in token.name.lower() else ".sty"
        for name in map(str.strip, re.sub(r"%.*", "", self.stream.word()).split(",")):
            use_package(name, self.macros)
            yield Piece("macros", token.excerpt.inserted(0, name + suffix))


_Handler = Callable[[_Reader, Token], Iterator[Piece]]
_TOKENS: dict[str, _Handler] = {
    "comment": _Reader.comment,
    "dollar": _Reader.dollar,
    "brace": _Reader.brace,
    "begin": _Reader.begin,
    "end": _Reader.end,
}
_SPELLINGS: dict[str, _Handler] = {
    "( [": _Reader.bracket,
    "begingroup endgroup": _Reader.brace,
    " ".join(_HEADINGS): _Reader.heading,
    "item question": _Reader.item,
    "\\ tabularnewline": _Reader.row,
    "footnote caption marginpar": _Reader.aside,
    "label": _Reader.label,
    "eqref": _Reader.reference,
    "verb Verb lstinline mintinline mint url href nolinkurl Sexpr": _Reader.verbatim,
    "@skipped comment verbatim": _Reader.skip,
    "endinput": _Reader.end_input,
    "input include subfile import subimport": _Reader.include,
    "inputfrom subinputfrom includefrom subincludefrom": _Reader.include,
    "usepackage RequirePackage documentclass LoadClass LoadClassWithOptions": _Reader.package,
}
_COMMANDS = {name: handler for names, handler in _SPELLINGS.items() for name in names.split()}
