"""A claim written with ± and ∓ stands for two."""

from __future__ import annotations

from lemmata.syntax import clauses as c
from lemmata.syntax.templates import rewritten
from lemmata.syntax.tree import Name, Node, Relation, Unary, is_a, stem, walk


def with_each_sign(statement: Node) -> list[Node]:
    """With all the upper signs, and with all the lower. `x = a ± b` offers a choice, so is left alone."""
    chain = c.core(statement)
    if not isinstance(chain, Relation) or not has_double_sign(chain.left):
        return [statement]
    inner = (each for each in walk(statement) if isinstance(each, Relation) and each is not chain)
    is_lone = (isinstance(stem(side), Name) and not has_double_sign(side) for side in chain.sides)
    if any(is_lone) or any(map(has_double_sign, inner)):
        return [statement]
    return [signed(statement), signed(statement, "-")]


def has_double_sign(node: Node) -> bool:
    return any(is_a(each, Unary, "pm") for each in walk(node))


def signed(node: Node, *signs: str) -> Node:
    """The tree with these signs, innermost first, for each double sign."""

    def change(part: Node) -> Node | None:
        if not is_a(part, Unary, "pm"):
            return None
        operand = signed(part.operand, *signs)
        for sign in signs:
            cancels = sign == "-" and is_a(operand, Unary, "-")
            operand = operand.args[0] if cancels else part.with_text(sign).with_args(operand)
        return operand

    return rewritten(node, change)
