"""Spellings to which a given lends a meaning, replaced wherever they stand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from lemmata.reading import clauses as c
from lemmata.reading.naming import INDEX_LETTERS
from lemmata.reading.syntax import Node, gathered, items, stem, walk
from lemmata.reading.templates import replaced, rewritten


def unaliased(givens: Sequence[Node], claims: Sequence[Node]) -> tuple[list[Node], list[Node]]:
    aliases = _Aliases(givens, claims)
    stated = [each for each in givens if not _names_sample(each)]
    return list(map(aliases.replaced, stated)), list(map(aliases.replaced, claims))


class _Aliases:
    def __init__(self, givens: Sequence[Node], claims: Sequence[Node]) -> None:
        self.samples = {each.args[0]: each.args[2].args[0] for each in givens if _names_sample(each)}
        heads = {x.args[0] for tree in (*givens, *claims) for x in walk(tree) if x.kind == "apply"}
        self.functions = {head.args[0] for each in givens if (head := _parametrised(each, givens, heads))}
        stating = (each for each in map(c.core, givens) if c.signs(each) != ["to"])
        sides = (side for each in stating for side in each.args[: 1 if "in" in c.signs(each) else None])
        self.signed = {(stem(each), each.args[1]) for each in sides if _is_signed(each)}
        self.minimum = _minimum(givens)

    def replaced(self, tree: Node) -> Node:
        is_needed = self.samples or self.functions or self.signed or self.minimum
        return rewritten(tree, self.change) if is_needed else tree

    def change(self, node: Node) -> Node | None:
        if node.has("list", ","):
            return node.with_args(*(member for each in node.args for member in items(self.replaced(each))))
        if node.kind == "apply" and (call := self.with_parameter_inside(node)):
            return call.with_args(call.args[0], self.replaced(call.args[1]))
        if _is_signed(node) and (stem(node), node.args[1]) in self.signed:
            return node.with_args(node.args[0], replace(node.args[1], text=f"({node.args[1].text})"))
        if node == self.minimum:
            return node.with_args(node.args[0], replace(node.args[1], kind="label"))
        return self.samples.get(node)

    def with_parameter_inside(self, call: Node) -> Node | None:
        head, group = call.args
        marked = next((each for each in walk(head) if each.kind == "sub"), None)
        if marked is None or marked.args[0] not in self.functions:
            return None
        arguments = gathered("list", [*c.parameters_of(call), *items(marked.args[1])], ",")
        return call.with_args(replaced(head, {marked: marked.args[0]}), group.with_args(arguments))


def _names_sample(given: Node) -> bool:
    r"""Whether it reads D = \{x_1, ..., x_n\}."""
    return c.signs(given) in (["="], [":="]) and c.is_variable(given.args[0]) and is_sample(given.args[2])


def is_sample(node: Node) -> bool:
    members = items(node.args[0]) if node.has("group", "{}") else ()
    return len(members) > 1 and all(each.kind in ("sub", "sup", "dots") for each in members)


def _parametrised(given: Node, givens: Sequence[Node], called: set[Node]) -> Node | None:
    """The f_a of a definition f_a(x) = ..., if f is used with other subscripts, which are values of a."""
    side = c.defined_side(given)
    if side is None or side.kind != "apply" or (head := side.args[0]).kind != "sub":
        return None
    letter, script = head.args
    names = c.variables(c.core(given).args[2])
    is_parameter = all(
        c.unsquared(each) in names and each.text not in INDEX_LETTERS for each in items(script)
    )
    heads = {each for each in called if stem(each) == letter}
    defined = [each for other in givens for each in c.introduced_variables(other) if stem(each) == letter]
    return head if is_parameter and len(heads) > 1 and letter not in heads and len(defined) == 1 else None


def _minimum(givens: Sequence[Node]) -> Node | None:
    """The x_m of a Pareto law, which is no member of the sample x."""
    for law in (c.core(each).args[2] for each in givens if c.signs(c.core(each)) == ["~"]):
        if law.kind == "apply" and law.args[0].text.lower().startswith("par"):
            return next((x for x in c.parameters_of(law) if x.kind == "sub" and x.args[1].text == "m"), None)
    return None


def _is_signed(node: Node) -> bool:
    """Whether it is like the P^- of a Kalman filter, which is a name if a given states it."""
    return node.kind == "sup" and node.args[1].has("label", "+", "-") and c.is_variable(node.args[0])
