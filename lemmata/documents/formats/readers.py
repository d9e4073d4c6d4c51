"""Which reader a file gets. A parser is imported only if the cache has no answer."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lemmata.documents.cache import Cache
from lemmata.documents.formats.pieces import Dialect, Piece
from lemmata.documents.formats.text import Excerpt

LATEX = (".tex", ".ltx", ".latex", ".rnw")
SYNTAXES = {
    **dict.fromkeys(LATEX, "latex"),
    **dict.fromkeys((".md", ".markdown", ".myst"), "markdown"),
    **dict.fromkeys((".rmd", ".rmarkdown", ".qmd"), "pandoc"),
    **dict.fromkeys((".rst", ".rest"), "rst"),
    **dict.fromkeys((".html", ".htm"), "html"),
    ".mdx": "mdx",
    ".org": "org",
    ".py": "python",
    ".ipynb": "notebook",
    ".txt": "plain",
}
SUFFIXES = tuple(SYNTAXES)
_COMMENTS = {"latex": "% {}", "rst": ".. {}", "python": ".. {}", "org": "# {}", "mdx": "{{/* {} */}}"}


def syntax_of(path: Path, text: str = "") -> str:
    syntax = SYNTAXES.get(path.suffix.lower(), "plain")
    return "latex" if syntax == "plain" and r"\begin{document}" in text else syntax


def comment_for(path: Path, words: str) -> str:
    """A comment in the format of this file. In Python it is one for a docstring."""
    return _COMMENTS.get(syntax_of(path), "<!-- {} -->").format(words)


def markup_pieces(page: Excerpt, syntax: str, dialect: Dialect, cache: Cache) -> list[Piece]:
    """The pieces of any format but LaTeX, whose pieces depend on the macros in force."""
    key = cache.key("pieces", syntax, dialect, page.origin(0), page.text)
    if (known := cache.get(key)) is not None:
        return [_restored(*each) for each in known]
    pieces = list(_read(page, syntax, dialect))
    if cache.folder:
        cache.put(key, [_stored(each) for each in pieces])
    return pieces


def _read(page: Excerpt, syntax: str, dialect: Dialect) -> Iterable[Piece]:
    if syntax == "rst":
        from lemmata.documents.formats.rst import read_rst

        return read_rst(page, dialect)
    if syntax == "python":
        from lemmata.documents.formats.python import read_python

        return read_python(page, dialect)
    if syntax == "html":
        from lemmata.documents.formats.html import read_html

        return read_html(page, dialect)
    if syntax == "org":
        from lemmata.documents.formats.org import read_org

        return read_org(page, dialect)
    from lemmata.documents.formats.markdown import read_markdown

    return read_markdown(page, dialect, syntax)


def _stored(piece: Piece) -> list[Any]:
    origins = piece.content.origins
    places = origins.start if isinstance(origins, range) else list(origins)
    return [piece.kind, piece.content.text, places, piece.name, piece.key, piece.extent]


def _restored(kind: Any, text: str, places: Any, name: str, key: int, extent: list[int]) -> Piece:
    origins = range(places, places + len(text)) if isinstance(places, int) else places
    return Piece(kind, Excerpt(text, origins), name, key, (extent[0], extent[1]))
