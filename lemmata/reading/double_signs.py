"""A claim written with ± and ∓ stands for two."""

from __future__ import annotations

from dataclasses import replace

from lemmata.reading import clauses as c
from lemmata.reading.syntax import Node, stem, walk
from lemmata.reading.templates import rewritten


def with_each_sign(statement: Node) -> list[Node]:
    """With all the upper signs, and with all the lower. `x = a ± b` offers a choice, so is left alone."""
    chain = c.core(statement)
    if chain.kind != "relation" or not has_double_sign(chain.args[0]):
        return [statement]
    inner = (each for each in walk(statement) if each.kind == "relation" and each is not chain)
    is_lone = (stem(side).kind == "name" and not has_double_sign(side) for side in chain.args[::2])
    if any(is_lone) or any(map(has_double_sign, inner)):
        return [statement]
    return [signed(statement), signed(statement, "-")]


def has_double_sign(node: Node) -> bool:
    return any(each.has("unary", "pm") for each in walk(node))


def signed(node: Node, *signs: str) -> Node:
    """The tree with these signs, innermost first, for each double sign."""

    def change(part: Node) -> Node | None:
        if not part.has("unary", "pm"):
            return None
        operand = signed(part.args[0], *signs)
        for sign in signs:
            cancels = sign == "-" and operand.has("unary", "-")
            operand = operand.args[0] if cancels else replace(part, text=sign, args=(operand,))
        return operand

    return rewritten(node, change)
