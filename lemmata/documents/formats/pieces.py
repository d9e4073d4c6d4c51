"""What a reader makes of a text: its pieces, in the order in which they are typeset."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from lemmata.documents.formats.formula import BlockKind
from lemmata.documents.formats.text import Excerpt

Kind = Literal[
    "prose",
    "inline",
    "display",
    "comment",
    "inner comment",  # one that stands in the formula that comes next
    "label",  # of the formula or block that comes next
    "anchor",  # a label of the block that has just been opened
    "silence",  # the formulas of the block that has just been opened claim nothing
    "heading",  # its content is the title, and `key` its level
    "open",  # a block of the kind `name`; its content is the title
    "close",  # the innermost open block with the same `key`
    "tex",  # LaTeX within another format
    "script",  # JavaScript, which may configure MathJax
    "metadata",  # YAML front matter
    "include",  # its content names a file; `name` is a folder that it lies in
    "macros",  # the same, for a file that is read for its macros alone
    "unknown",  # mathematics in a notation that is not TeX
    "warning",  # `name` is the message
]


class Piece(NamedTuple):
    """For a formula from LaTeX, whose macros are written out already, `name` is its fault, if it has one."""

    kind: Kind
    content: Excerpt
    name: str = ""
    key: int = 0
    extent: tuple[int, int] = (0, 0)  # of a formula with its delimiters, in the file


class Dialect(NamedTuple):
    """What a book's build changes in the way that its pages are read."""

    builder: str = ""  # "pandoc", "sphinx" or "site"
    has_dollars: bool = False  # $...$ is a formula in reStructuredText or HTML
    has_math_role: bool = False  # `...` with no role is a formula in reStructuredText
    delimiters: tuple[tuple[str, str, bool], ...] = ()  # more openers and closers, and whether each displays


_BLOCKS: dict[BlockKind, str] = {
    "theorem": "theorem thm theo lemma lem proposition prop prp corollary cor coro claim fact"
    " 定理 引理 命题 推论",
    "proof": "proof pf ieeeproof 证明",
    "definition": "definition def defn defi dfn assumption axiom 定义",
    "example": "example examples exm exmp ex exampleblock 例 例题",
    "exercise": "exercise exercises exr exer problem prob question 习题 练习",
    "solution": "solution sol soln answer 解",
}
_KINDS = {name: kind for kind, names in _BLOCKS.items() for name in names.split()}


def block_kind(*names: str) -> BlockKind | None:
    """The kind of block that an environment, directive or class stands for."""
    stems = (re.sub(r"^prf:|\*$", "", each.strip().lower()) for each in names)
    return next((_KINDS[each] for each in stems if each in _KINDS), None)


def block(kind: BlockKind, title: Excerpt, inner: Iterable[Piece]) -> Iterator[Piece]:
    """Pieces within a block. The key -1 is for blocks that are sure to nest."""
    yield Piece("open", title, kind, -1)
    yield from inner
    yield Piece("close", title[:0], key=-1)


def reference(at: Excerpt, label: str) -> Piece:
    return Piece("prose", at.inserted(0, rf"\eqref{{{label}}}"))


def extent_of(excerpt: Excerpt) -> tuple[int, int]:
    return excerpt.origin(0), excerpt.origin(len(excerpt.text)) + 1
