"""A repair, which is an edit of a syntax tree, as an edit of the formula's text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lemmata.diagnosis.repairs import Edit, at_path
from lemmata.documents.formats.text import closing_brace
from lemmata.documents.statements import Statement, expression_of, statements_of
from lemmata.syntax import tree as t
from lemmata.syntax import trees
from lemmata.syntax.tree import Node, is_a

_TAKES_AN_ARGUMENT = re.compile(r"(?:[\^_}]|frac|sqrt|binom)$")
_FONT = re.compile(r"\\(?:math\w+|boldsymbol|bm)\s*\{$")
_HALF = t.Frac("", (t.ONE, t.Number("2")))


def mended(formula: str, statement: Statement, edit: Edit) -> str | None:
    """The formula with the edit made, or None if no way of writing it reads back as the mended side."""
    at = next((k for k, side in enumerate(statement.sides) if side is edit.pair[edit.at]), None)
    if at is None:
        return None
    read = statements_of(statement.formula, formula)
    wanted = [
        edit.mended[edit.at] if (each.offsets, k) == (statement.offsets, at) else side
        for each in read
        for k, side in enumerate(each.sides)
    ]
    for text in _proposals(formula, statement, edit):
        sides = [side for each in statements_of(statement.formula, text) for side in each.sides]
        if len(sides) == len(wanted) and all(map(_are_alike, sides, wanted)):
            return text
    return None


def place(statement: Statement, part: Node) -> tuple[int, int] | None:
    """Where a part of a statement stands in its formula."""
    parsed = statement.parsed
    if parsed is None or part.source != parsed.text or not part.written:
        return None
    start, end = _balanced(part)
    return parsed.origin(start), parsed.origin(end - 1) + 1


def _are_alike(one: Node | None, other: Node | None) -> bool:
    return one == other or bool(one and other and trees.are_same(_plain(one), _plain(other)))


def _proposals(formula: str, statement: Statement, edit: Edit) -> Iterator[str]:
    """The least change comes first: the part alone, and then each larger part that holds it."""
    parsed = statement.parsed
    deepest = (*edit.path, *_difference(edit.part, edit.new))
    for path in (deepest[:depth] for depth in reversed(range(len(deepest) + 1))):
        part, new = at_path(edit.pair[edit.at], path), _spelled(at_path(edit.mended[edit.at], path))
        if parsed is None or new is None or part.source != parsed.text or not part.written:
            return
        start, end = _balanced(part)
        before, after = formula[: parsed.origin(start)], formula[parsed.origin(end - 1) + 1 :]
        if before + parsed.text[start:end] + after != formula:  # it holds a label or a remark
            return
        head = before.rstrip()
        if new.startswith("-") and head.endswith("+"):
            yield f"{head[:-1]}-{before[len(head) :]}{new[1:]}{after}"
        # The parser forgives x^-2 and takes braces for brackets. TeX does neither.
        if _TAKES_AN_ARGUMENT.search(head) and (part.written.startswith("{") or not head.endswith("}")):
            yield before + (new if len(new) == 1 == len(part.written) else f"{{{new}}}") + after
            continue
        lead, trail = (" " * (a[-1:].isalpha() and b[:1].isalpha()) for a, b in ((before, new), (new, after)))
        yield before + lead + new + trail + after
        if is_a(part, t.Unary, "-"):
            yield f"{before}+{' ' * part.written.startswith('- ')}{new}{after}"
        yield f"{before}({new}){after}"


def _difference(old: Node, new: Node) -> tuple[int, ...]:
    """The path to the smallest part that holds all that differs."""
    if (type(old), old.text, len(old.args)) != (type(new), new.text, len(new.args)):
        return ()
    changed = [k for k, each in enumerate(old.args) if each != new.args[k]]
    return (k := changed[0], *_difference(old.args[k], new.args[k])) if len(changed) == 1 else ()


def _balanced(node: Node) -> tuple[int, int]:
    """Its place, with a font's command and closing brace, which lie just outside its letter."""
    source, start, end = node.source, node.start, node.end
    depth = lowest = 0
    for character in node.written.replace(r"\{", "").replace(r"\}", ""):
        depth += (character == "{") - (character == "}")
        lowest = min(lowest, depth)
    if (font := _FONT.search(source, 0, start)) and depth == lowest == 0 and source[end : end + 1] == "}":
        return font.start(), end + 1
    for _ in range(-lowest):
        start = max(0, source.rfind("{", 0, start))
        before = source[:start].rstrip("abcdefghijklmnopqrstuvwxyz")
        start = len(before) - 1 if before.endswith("\\") else start
    for _ in range(depth - lowest):
        end = source.find("}", end) + 1 or len(source)
    return start, end


def _spelled(node: Node) -> str | None:
    """As the author wrote it if it is unchanged, and else put together from its parts."""
    written = node.source[slice(*_balanced(node))]
    if not isinstance(node, t.Group) and closing_brace(written, 0) == len(written) - 1 and written[0] == "{":
        written = written[1:-1]
    if not is_a(node, t.Group, "{}") and expression_of(written) == node:
        return written
    parts = [_spelled(each) if each else "" for each in node.args]
    if None in parts:
        return None
    texts = [each or "" for each in parts]
    match node:
        case t.Number():
            return node.text
        case t.Name(text="top"):
            return r"\top"
        case t.Unary(text="-"):
            inner = trees.bare(node.operand)
            return f"-{texts[0] if isinstance(inner, t.Sum | t.Unary) else _spelled(inner)}"
        case t.Group(text="()" | "[]"):
            return node.text[0] + texts[0] + node.text[1]
        case t.Group(text="{}") | t.Apply():
            return "".join(texts)
        case t.Sup() if node.script == _HALF:
            return rf"\sqrt{{{_spelled(trees.bare(node.base))}}}"
        case t.Sup() | t.Sub():
            script = texts[1] if len(texts[1]) == 1 else f"{{{texts[1]}}}"
            return texts[0] + ("^" if isinstance(node, t.Sup) else "_") + script
        case t.Frac():
            return rf"\frac{{{texts[0]}}}{{{texts[1]}}}"
        case t.Binary(text="/" | "cdot"):
            return ("/" if node.text == "/" else r" \cdot ").join(texts)
        case t.Listing(text=","):
            return ", ".join(texts)
        case t.Product() | t.Prefix():
            return " ".join(texts)
        case t.Sum():
            signed = (f"- {each[1:].lstrip()}" if each[0] == "-" else f"+ {each}" for each in texts[1:])
            return " ".join([texts[0], *signed])
        case t.Big(text="sum" | "prod") if old := re.match(r"\\(?:sum|prod)", written):
            return f"\\{node.text}{written[old.end() :]}"
    return None


def _plain(node: Node) -> Node:
    """One form for what a repair and the parser build differently: roots, and a name before a bracket."""
    parts = tuple(map(_plain, node.args))
    if isinstance(node, t.Root) and not node.degree:
        return t.Sup("", (parts[0], _HALF))
    is_product = isinstance(node, t.Apply) and not trees.is_call(node)
    return t.Product("", parts) if is_product else node.with_args(*parts)
