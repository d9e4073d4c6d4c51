"""Reading mathematics as probability books write it: text to a syntax tree, and the tree to terms.

Parsing needs no SymPy, so the calls that resolve a tree are imported when they are first used.
"""

from typing import TYPE_CHECKING, Any

from lemmata.reading.clauses import classify, links, names, relation, statements, subjects
from lemmata.reading.errors import MAX_DEPTH, MAX_LENGTH, ReadingError, ShapeMismatch, Unreadable
from lemmata.reading.parser import parse
from lemmata.reading.syntax import Node

if TYPE_CHECKING:
    from lemmata.reading.resolve import Link, Reading, read_claim, read_givens, read_query

__all__ = [
    "MAX_DEPTH",
    "MAX_LENGTH",
    "Link",
    "Node",
    "Reading",
    "ReadingError",
    "ShapeMismatch",
    "Unreadable",
    "classify",
    "links",
    "names",
    "parse",
    "read_claim",
    "read_givens",
    "read_query",
    "relation",
    "statements",
    "subjects",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from lemmata.reading import resolve

    return getattr(resolve, name)
