"""Reading mathematics as probability books write it: text to a syntax tree, and the tree to terms.

Parsing needs no SymPy, so the calls that resolve a tree are imported when they are first used.
"""

from typing import TYPE_CHECKING, Any

from lemmata.syntax.clauses import classify, links, names, relation, statements, subjects
from lemmata.syntax.errors import MAX_DEPTH, MAX_LENGTH, ReadingError, ShapeMismatch, Unreadable
from lemmata.syntax.parser import parse
from lemmata.syntax.tree import Node

if TYPE_CHECKING:
    from lemmata.binding.binder import read_claim, read_givens, read_query
    from lemmata.binding.reading import Link, Reading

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
    from lemmata.binding import binder, reading

    return getattr(reading if name[0].isupper() else binder, name)
