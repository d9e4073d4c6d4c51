"""Which of a user's formulas may be handed to TeX. The others are printed as text."""

from __future__ import annotations

import re
from itertools import accumulate

from derivations.typeset.markup import Node, cells, parse
from derivations.typeset.unicode import OPERATORS, SIGNS

_MOST_COLUMNS = {r"\begin{cases}": 2} | {rf"\begin{{{kind}matrix}}": 10 for kind in ("p", "b", "small")}
_MOST_NESTED = 60
# A character by its code, a blank line, a control character, and options that `parse` does not follow.
_REFUSED = re.compile(r"\^\^|\n\s*\n|[\0-\x08\x0b-\x1f\x7f]|\\sqrt\s*\[(?!\w+\]\s*[{\w])|\\operatorname\s+\*")
_FENCES = {*"()[]|./<>", r"\{", r"\}", r"\|", r"\vert", r"\Vert"} | {
    rf"\{side}{name}" for side in "lr" for name in ("floor", "ceil", "angle", "vert", "Vert")
}
_SIZERS = {rf"\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r")}
_BIG_OPERATORS = {rf"\{name}" for name in f"sum prod int iint operatorname operatorname* {OPERATORS}".split()}
_IN_WORDS = {rf"\{sign}" for sign in "%_&#${},;:! "} | {r"\quad", r"\qquad"}
# These expand to several tokens, so as a script or an argument they need braces.
_COMPOUND = _SIZERS | _BIG_OPERATORS | {rf"\{sign}" for sign in ",;:! "} | {"~", "'"}
_MACROS = """middle limits displaystyle quad qquad dots ldots cdots vdots ddots ne neq notin mapsto iff
implies colon"""
_COMPOUND |= {rf"\{name}" for name in _MACROS.split()}
_BARE_SCRIPTS = {rf"\{name}" for name in ("frac", "text", "mathrm", "mathbf", "mathcal", "mathbb", "mathsf")}


def is_known_math(tex: str) -> bool:
    """Whether a formula is only mathematics, and so can be handed to TeX whoever wrote it."""
    return tex.isascii() and not _REFUSED.search(tex) and _is_nested(tex) and _known(parse(tex))


def _is_nested(tex: str) -> bool:
    """Whether each brace and environment is closed by its own kind. `parse` stops at a stray end."""
    awaited: list[str] = []
    for token in re.findall(r"\\(?:begin|end)\{[A-Za-z*]+\}|\\.|[{}]", tex, re.DOTALL):
        if token == "{" or token.startswith(r"\begin{"):
            awaited.append("}" if token == "{" else token.replace("begin", "end", 1))
        elif (token == "}" or token.startswith(r"\end{")) and (not awaited or awaited.pop() != token):
            return False
        if len(awaited) > _MOST_NESTED:
            return False
    return not awaited


def _known(nodes: list[Node]) -> bool:
    nodes = [node for node in nodes if node.head != " "]
    return _has_fences(nodes) and _has_single_scripts(nodes) and all(map(_is_known_node, nodes))


def _is_known_node(node: Node) -> bool:
    if node.head.startswith(r"\begin"):
        rows, most = cells(node.arguments[0]) if node.arguments else [], _MOST_COLUMNS.get(node.head, 0)
        return bool(most) and all(
            len(row) <= most and all(map(_known, row)) and _opens_well(row) for row in rows
        )
    if not node.arguments:
        return node.head in SIGNS or len(node.head) == 1 and node.head not in "%#&$\\}"
    if node.head == "{":
        return _known(node.arguments[0])
    is_words = node.head in (r"\text", r"\textrm")
    return _has_arguments(node) and all(map(_are_words if is_words else _known, node.arguments))


def _opens_well(row: list[list[Node]]) -> bool:
    """A bracket or a star straight after a line break would be taken as its option."""
    return not row[0] or row[0][0].head not in ("[", "*")


def _has_arguments(node: Node) -> bool:
    """Whether each argument is there, and has braces if it needs them."""
    bare = (each for argument in node.arguments for each in argument if each.is_bare)
    fitting = _BARE_SCRIPTS if node.head in ("^", "_") else ()
    return all(x.head in fitting if x.arguments else x.head and x.head not in _COMPOUND for x in bare)


def _are_words(nodes: list[Node]) -> bool:
    return all(
        _are_words(node.arguments[0])
        if node.head == "{"
        else node.head in _IN_WORDS or len(node.head) == 1 and node.head not in "^_%#&$\\"
        for node in nodes
    )


def _has_fences(nodes: list[Node]) -> bool:
    """Whether \\left and \\right pair off, and whatever sizes a bracket has one to size."""
    heads = [node.head for node in nodes]
    depths = list(accumulate((head == r"\left") - (head == r"\right") for head in heads)) or [0]
    for at, node in enumerate(nodes):
        is_paired = node.head in (r"\left", r"\right")
        fence = [x.head for x in node.arguments[0]] if is_paired else heads[at + 1 : at + 2]
        if is_paired and len(fence) == 1 and not node.arguments[0][0].is_bare:
            return False
        needs_one = is_paired or node.head in _SIZERS or node.head == r"\middle"
        if needs_one and (len(fence) != 1 or fence[0] not in _FENCES):
            return False
        if node.head == r"\middle" and not depths[at]:
            return False
    return min(depths) >= 0 == depths[-1]


def _has_single_scripts(nodes: list[Node]) -> bool:
    """TeX stops at a second superscript, and at \\limits after anything but an operator."""
    heads = [node.head for node in nodes]
    if any(
        head == r"\limits" and (not at or heads[at - 1] not in _BIG_OPERATORS)
        for at, head in enumerate(heads)
    ):
        return False
    scripts = "".join(head if head in ("^", "_", "'") else "." for head in heads)
    return not re.search(r"\^_?[\^']|_['^]*_|'_['^]", scripts)
