"""The values and increments of a process, such as N(t) and W_t - W_s, as variables that have laws."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.syntax import clauses as c
from lemmata.syntax.templates import replaced
from lemmata.syntax.tree import Apply, Name, Node, Sub, Sum, Unary, is_a, items, joined, label, ungrouped


def with_values_named(stated: Sequence[Node], asked: Sequence[Node]) -> tuple[list[Node], list[Node]]:
    """The givens and the claims. A law of an increment becomes a law and a definition."""
    subjects = [items(c.core(each).args[0], "|")[0] for each in stated if c.is_link(c.core(each), "~")]
    values: list[Node] = [each for each in subjects if isinstance(each, Apply) and _is_value(each)]
    values += [each for subject in subjects for each in _ends(subject)]
    if not values:
        return list(stated), list(asked)
    names = {each: as_name(each) for each in values}
    givens = [replaced(part, names) for each in stated for part in _by_increment(each, subjects)]
    return givens, [replaced(each, names) for each in asked]


def _is_value(node: Node) -> bool:
    letter = node.args[0].text if isinstance(node, Apply | Sub) and isinstance(node.args[0], Name) else ""
    return len(letter) == 1 and letter.isupper() and letter != "P"


def _ends(node: Node) -> tuple[Node, ...]:
    """The later and the earlier value, if it is an increment."""
    if not isinstance(node, Sum) or len(node.args) != 2 or not is_a(node.args[1], Unary, "-"):
        return ()
    later, earlier = node.args[0], node.args[1].operand
    is_increment = _is_value(later) and _is_value(earlier) and later.args[0] == earlier.args[0]
    return (later, earlier) if is_increment else ()


def _by_increment(given: Node, subjects: list[Node]) -> list[Node]:
    ends = _ends(given.left) if c.is_link(given, "~") else ()
    known = [*subjects, *(later for each in subjects for later in _ends(each)[:1])]
    if not ends or ends[1] not in known or ends[0] in subjects:
        return [given]
    later, earlier = ends
    step = Name(f"Delta_{label(later).replace('_', '')}Delta_{label(later).replace('_', '')}").at(later)
    return [given.with_args(step, *given.args[1:]), c.relation(later, "=", joined(Sum, [earlier, step]))]


def as_name(value: Node) -> Node:
    letter, _, mark = label(value.args[0]).partition("_")
    return Name(f"{letter}_{mark}({label(ungrouped(value.args[1]))})").at(value)
