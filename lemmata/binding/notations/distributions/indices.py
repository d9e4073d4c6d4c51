"""Indices such as t - 1, and substitution in trees that keeps them in that form."""

from __future__ import annotations

from collections.abc import Mapping

from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.naming import spelling
from lemmata.syntax.tree import (
    EMPTY,
    Big,
    Group,
    Listing,
    Name,
    Node,
    Number,
    Product,
    Relation,
    Sub,
    Sum,
    Sup,
    Unary,
    is_a,
    joined,
    ungrouped,
    walk,
)


class Unfit(Exception):
    """A formula is not in this notation. The argument is what was expected."""


def offset(index: Node) -> tuple[Node, int]:
    """An index as a letter, which may be EMPTY, and a whole number that is added to it."""
    index = ungrouped(index)
    if isinstance(index, Number) and index.text.isdigit() and len(index.text) < 6:
        return EMPTY, int(index.text)
    if is_a(index, Unary, "-") and not (inner := offset(index.operand))[0]:
        return EMPTY, -inner[1]
    parts = [offset(each) for each in index.terms] if isinstance(index, Sum) else []
    letters = [letter for letter, _ in parts if letter]
    return ([*letters, EMPTY][0], sum(x for _, x in parts)) if parts and len(letters) < 2 else (index, 0)


def shifted(index: Node, steps: int) -> Node:
    letter, total = offset(index)
    number: Node = Number(str(abs(total + steps))).at(index)
    number = trees.made(Unary, "-", index, number) if total + steps < 0 else number
    return number if not letter else joined(Sum, [letter, number]) if total + steps else letter


def letters_of_indices(tree: Node) -> set[Node]:
    indices = (index for each in c.variables(tree) for index in spelling(each).indices)
    return {each for index in indices for each in walk(index) if isinstance(each, Name)}


def substituted(tree: Node, values: Mapping[Node, Node], in_script: bool = False) -> Node:
    """All at once. Raises `Unfit` where an operator would capture a letter of a value."""
    if tree in values:
        return values[tree] if in_script else trees.grouped(values[tree])
    if not values or not tree.args:
        return tree
    if isinstance(tree, Sub) or isinstance(tree, Sup) and is_a(tree.script, Group, "()"):
        script = _in_script(tree.script, values)
        is_name = isinstance(tree.base, Name) and isinstance(tree, Sub)  # x_i is untouched by a change of x
        return tree.with_args(tree.base if is_name else substituted(tree.base, values), script)
    if bound := trees.bound_by(tree) * (tree.text != "nabla"):
        return _under(tree, bound, values)
    return tree.with_args(*(substituted(each, values) for each in tree.args))


def _in_script(script: Node, values: Mapping[Node, Node]) -> Node:
    if isinstance(script, Product | Listing | Group):
        parts = [_in_script(each, values) for each in script.args]
        is_parted = isinstance(script, Product) and not all(isinstance(x, Name | Number) for x in parts)
        return joined(Listing, parts, ",") if is_parted else script.with_args(*parts)
    changed = substituted(script, values, in_script=True)
    return shifted(changed, 0) if isinstance(changed, Sum) and changed != script else changed


def _under(tree: Node, bound: list[Node], values: Mapping[Node, Node]) -> Node:
    inner = {old: new for old, new in values.items() if not set(bound) & set(walk(old))}
    used = [new for old, new in inner.items() if old in walk(tree.args[2])]
    if any(each in walk(new) for each in bound for new in used):
        raise Unfit("letters that are not bound where this is defined")
    below, above, body, *rest = tree.args
    if isinstance(tree, Big) and isinstance(below, Relation):
        below = below.with_args(*(x if x in bound else substituted(x, values, True) for x in below.args))
    return tree.with_args(below, substituted(above, values, True), substituted(body, inner), *rest)


def matched(pattern: Node, index: Node, found: dict[Node, Node]) -> bool:
    """Whether some value of the pattern's letter gives the index. It is entered in `found`."""
    letter, steps = offset(pattern)
    if not isinstance(letter, Name):
        return offset(index) == (letter, steps)
    value = shifted(index, -steps)
    return found.setdefault(letter, value) == value
