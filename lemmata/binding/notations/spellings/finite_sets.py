"""Sums over a finite set of which nothing else is said, as in a cluster or a training set."""

from __future__ import annotations

from functools import partial

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.binding.notes import Guess
from lemmata.syntax import clauses as c
from lemmata.syntax import customs, trees
from lemmata.syntax.naming import spelling
from lemmata.syntax.templates import filled, replaced, rewritten, spare_letter
from lemmata.syntax.tree import (
    EMPTY,
    Big,
    Group,
    Name,
    Node,
    Sub,
    is_a,
    items,
    joined,
    label,
    stem,
    ungrouped,
    walk,
)


@restates(Stage.ALIASES)
def number_the_members(draft: Draft) -> None:
    bigs = [x for each in draft.statements for x in walk(each) if is_a(x, Big, "sum", "prod")]
    sets = {x.below.right for x in bigs if c.is_link(x.below, "in") and _is_unnamed(x.below.right)}
    if not sets or any(stem(x) in walk(_without_uses(each, sets)) for each in draft.statements for x in sets):
        return
    over = [x for x in bigs if c.value_of(x.below) in sets]
    by_index = [all(_indexes(x.body, name) for name in _names(x)) for x in over]
    if len(sets) == 1 and (len(over) == len(bigs) or not any(by_index)):
        size, index = (spare_letter(over[0], draft.taken, each) for each in ("n m N M L", "i j l r s"))
        draft.change_all(partial(_numbered, sets, size, index))
    elif all(by_index) and all(x.text == "sum" for x in over):
        flags = {each: spare_letter(each, draft.taken, "s z u v w b") for each in sorted(sets, key=label)}
        index = spare_letter(over[0], draft.taken, "l r j k t")
        draft.change_all(partial(_flagged, flags, index))
        draft.givens += [filled(r"s_i \in \{0, 1\}", each, s=flag, i=index) for each, flag in flags.items()]
    else:
        return
    draft.notes += [Guess(f"{trees.shown(each)} is any finite set") for each in sorted(sets, key=label)]


def _is_unnamed(node: Node) -> bool:
    letter = stem(node).text
    is_known = letter in customs.SPACE or letter.endswith("bb") or letter in ("R", "Z")
    return c.is_variable(node) and isinstance(stem(node), Name) and letter[0].isupper() and not is_known


def _names(big: Big) -> tuple[Node, ...]:
    return items(ungrouped(c.left_of(c.conditions(big.below)[0])))


def _indexes(body: Node, name: Node) -> bool:
    return name.text in customs.RUNNING or any(name in spelling(each).indices for each in c.variables(body))


def _without_uses(statement: Node, sets: set[Node]) -> Node:
    """Without the places where a set is summed over, counted, or is a label as in the mean of its members."""

    def change(node: Node) -> Node | None:
        if isinstance(node, Big) and c.value_of(node.below) in sets:
            return _without_uses(node.body, sets)
        is_counted = is_a(node, Group, "||") and node.body in sets
        return EMPTY if is_counted or isinstance(node, Sub) and node.script in sets else None

    return rewritten(statement, change)


def _numbered(sets: set[Node], size: Node, index: Node, statement: Node) -> Node:
    """With one set, nothing is lost if its members are the first so many."""

    def change(node: Node) -> Node | None:
        if is_a(node, Group, "||") and node.body in sets:
            return size
        if not isinstance(node, Big) or c.value_of(node.below) not in sets:
            return None
        names, body = _names(node), rewritten(node.body, change)
        if not all(_indexes(body, each) for each in names):
            own = filled("i'", node, i=index) if index in walk(body) else index
            body, names = replaced(body, {x: joined(Sub, [x, own]) for x in names}), (own,)
        for name in reversed(names):
            body = node.with_args(filled("i = 1", node, i=name), size, body)
        return body

    return rewritten(statement, change)


def _flagged(flags: dict[Node, Node], index: Node, statement: Node) -> Node:
    """Each set is a sequence of flags, which say whether an index is in it."""

    def change(node: Node) -> Node | None:
        if is_a(node, Group, "||") and node.body in flags:
            return filled(r"(\sum_i s_i)", node, i=index, s=flags[node.body])
        if not isinstance(node, Big) or (flag := flags.get(c.value_of(node.below))) is None:
            return None
        body = rewritten(node.body, change)
        for name in reversed(_names(node)):
            body = filled(r"\sum_i s_i \cdot (a)", node, i=name, s=flag, a=body)
        return body

    return rewritten(statement, change)
