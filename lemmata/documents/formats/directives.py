"""Directives, which reStructuredText and MyST share. One that is not known holds prose."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from lemmata.documents.formats.html import read_html
from lemmata.documents.formats.pieces import Dialect, Piece, block, block_kind, extent_of
from lemmata.documents.formats.tex.standard import DISPLAYS
from lemmata.documents.formats.text import Excerpt

Reader = Callable[[Excerpt], Iterable[Piece]]

_CODE = """code code-block code-cell sourcecode literalinclude parsed-literal highlight toctree
doctest testcode testoutput testsetup testcleanup productionlist graphviz graph digraph mermaid plot ipython
jupyter-execute tikz bibliography meta index image"""
CODE = frozenset(_CODE.split())


def directive(
    name: str, argument: Excerpt, options: Mapping[str, str], body: Excerpt, whole: Excerpt, read: Reader
) -> Iterator[Piece]:
    label = options.get("label") or options.get("name")
    if name in CODE:
        return
    if label:
        yield Piece("label", whole.inserted(0, label))
    if name == "math":
        yield from displays(Excerpt.joined([argument, argument.inserted(0, "\n\n"), body]), whole, options)
    elif name in ("include", "mdinclude"):
        is_shown_as_code = "literal" in options or "code" in options
        yield from [Piece("include", argument.strip())] * (not is_shown_as_code)
    elif name == "raw":
        yield from raw(argument.text.strip(), body)
    elif name in ("only", "ifconfig", "container", "class", "rst-class"):
        yield from read(body)
    else:
        kind = block_kind(name, *options.get("class", "").split(), *argument.text.split()[:1])
        inner = (piece for part in (argument, whole.inserted(0, "\n\n"), body) for piece in read(part))
        yield from block(kind or "aside", argument, inner)


def displays(content: Excerpt, whole: Excerpt, options: Mapping[str, str]) -> Iterator[Piece]:
    """A blank line separates two equations, unless it stands in an environment."""
    is_bare = "nowrap" in options or "no-wrap" in options
    opener = re.match(r"\s*\\begin\{(\w+)", content.text)
    if is_bare and opener and opener[1] not in DISPLAYS:  # it is LaTeX of any kind, and so may be prose
        yield Piece("tex", content)
        return
    start = depth = 0
    for found in re.finditer(r"\\(begin|end)\{[^{}]*\}|\n\s*\n|\Z", content.text):
        depth += (found[1] == "begin") - (found[1] == "end")
        if not found[0] or depth <= 0 and (not found[1] or is_bare):
            part, start = content[start : found.end()].strip(), found.end()
            yield from [Piece("display", part, extent=extent_of(whole))] * bool(part.text)


def raw(language: str, body: Excerpt) -> Iterator[Piece]:
    """Text that is passed to one kind of output as it stands."""
    if language in ("latex", "tex", "beamer"):
        yield Piece("tex", body)
    elif language == "html":
        yield from read_html(body, Dialect())
