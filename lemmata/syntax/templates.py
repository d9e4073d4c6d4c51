"""Building syntax trees from LaTeX with placeholders, and replacing parts of trees."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from lemmata.syntax.parser import parse
from lemmata.syntax.tree import EMPTY, Name, Node


def filled(template: str, at: Node, /, **parts: Node) -> Node:
    """The template's tree, placed where `at` stands, with a part for each letter that names one."""

    def built(node: Node) -> Node:
        if isinstance(node, Name) and node.text in parts:
            return parts[node.text]
        return type(node)(node.text, tuple(map(built, node.args)), at.start, at.end, at.source)

    return built(parse(template))


def barred_formula(node: Node) -> Node:
    """What stands under a bar over several letters or a power. The parser makes one name of that."""
    if not (isinstance(node, Name) and node.text[0] == "(" and node.text.endswith(")bar")):
        return EMPTY
    return filled(node.written[node.written.index("{") :], node)


def rewritten(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """The tree after `change`, which sees the outermost nodes first and returns None to look inside."""
    if (changed := change(node)) is not None:
        return changed
    parts = [rewritten(each, change) for each in node.args]
    return (
        node if all(new is old for new, old in zip(parts, node.args, strict=True)) else node.with_args(*parts)
    )


def replaced(node: Node, parts: Mapping[Node, Node]) -> Node:
    return rewritten(node, parts.get)


def spare_letter(at: Node, taken: set[str], letters: str) -> Node:
    """The first of the letters that is not taken, which it then is."""
    letter = next((each for each in letters.split() if each not in taken), None)
    if letter is None:
        raise at.unreadable(f"a formula that leaves one of these letters free: {letters}")
    taken.add(letter)
    return Name(letter, (), at.start, at.end, at.source)
