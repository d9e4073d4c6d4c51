"""Spellings to which a given lends a meaning, replaced wherever they stand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeGuard

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.templates import replaced, rewritten
from lemmata.syntax.tree import (
    Apply,
    Dots,
    Group,
    Label,
    Listing,
    Node,
    Relation,
    Sub,
    Sup,
    gathered,
    is_a,
    items,
    stem,
    ungrouped,
    walk,
)


@restates(Stage.ALIASES)
def replace_aliases(draft: Draft) -> None:
    aliases = _Aliases(draft.givens, draft.claims)
    draft.change_givens(lambda each: [] if _names_sample(each) else None)
    draft.change_all(aliases.replaced)


class _Aliases:
    def __init__(self, givens: Sequence[Node], claims: Sequence[Node]) -> None:
        self.samples = {each.left: ungrouped(each.right) for each in givens if _names_sample(each)}
        heads = {x.head for tree in (*givens, *claims) for x in walk(tree) if isinstance(x, Apply)}
        self.functions = {head.base for each in givens if (head := _parametrised(each, givens, heads))}
        stating = (each for each in map(c.core, givens) if not c.is_link(each, "to"))
        sides = (side for each in stating for side in each.args[: 1 if "in" in c.signs(each) else None])
        self.signed = {(stem(each), each.script) for each in sides if _is_signed(each)}
        self.minimum = _minimum(givens)

    def replaced(self, tree: Node) -> Node:
        is_needed = self.samples or self.functions or self.signed or self.minimum
        return rewritten(tree, self.change) if is_needed else tree

    def change(self, node: Node) -> Node | None:
        if is_a(node, Listing, ","):
            return node.with_args(*(member for each in node.args for member in items(self.replaced(each))))
        if isinstance(node, Apply) and (call := self.with_parameter_inside(node)):
            return call.with_args(call.head, self.replaced(call.argument))
        if _is_signed(node) and (stem(node), node.script) in self.signed:
            return node.with_args(node.base, node.script.with_text(f"({node.script.text})"))
        if node == self.minimum:
            return node.with_args(node.args[0], Label(node.args[1].text).at(node.args[1]))
        return self.samples.get(node)

    def with_parameter_inside(self, call: Apply) -> Apply | None:
        head, group = call.head, call.argument
        marked = next((each for each in walk(head) if isinstance(each, Sub)), None)
        if marked is None or marked.base not in self.functions:
            return None
        arguments = gathered(Listing, [*c.parameters_of(call), *items(marked.script)], ",")
        return call.with_args(replaced(head, {marked: marked.base}), group.with_args(arguments))


def _names_sample(given: Node) -> TypeGuard[Relation]:
    r"""Whether it reads D = \{x_1, ..., x_n\}."""
    return c.is_link(given, "=", ":=") and c.is_variable(given.left) and is_sample(given.right)


def is_sample(node: Node) -> bool:
    members = items(node.body) if is_a(node, Group, "{}") else ()
    return len(members) > 1 and all(isinstance(each, Sub | Sup | Dots) for each in members)


def _parametrised(given: Node, givens: Sequence[Node], called: set[Node]) -> Sub | None:
    """The f_a of a definition f_a(x) = ..., if f is used with other subscripts, which are values of a."""
    side = c.defined_side(given)
    if side is None or not isinstance(side, Apply) or not isinstance(head := side.head, Sub):
        return None
    letter, script = head.base, head.script
    names = c.variables(c.value_of(given))
    is_parameter = all(
        c.unsquared(each) in names and each.text not in customs.INDEX for each in items(script)
    )
    heads = {each for each in called if stem(each) == letter}
    defined = [each for other in givens for each in c.introduced_variables(other) if stem(each) == letter]
    return head if is_parameter and len(heads) > 1 and letter not in heads and len(defined) == 1 else None


def _minimum(givens: Sequence[Node]) -> Node | None:
    """The x_m of a Pareto law, which is no member of the sample x."""
    for law in (c.value_of(each) for each in givens if c.is_link(c.core(each), "~")):
        if isinstance(law, Apply) and law.head.text.lower().startswith("par"):
            return next(
                (x for x in c.parameters_of(law) if isinstance(x, Sub) and x.script.text == "m"), None
            )
    return None


def _is_signed(node: Node) -> TypeGuard[Sup]:
    """Whether it is like the P^- of a Kalman filter, which is a name if a given states it."""
    return isinstance(node, Sup) and is_a(node.script, Label, "+", "-") and c.is_variable(node.base)
