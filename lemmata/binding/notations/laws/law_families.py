"""After P_θ = Bernoulli(θ) or q_μ(z) = N(z | μ, 1), the letter with any subscript names a law."""

from __future__ import annotations

from collections import Counter

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.binding.notations.distributions import calls
from lemmata.binding.probability.laws import has_point
from lemmata.syntax import clauses as c
from lemmata.syntax.templates import replaced, rewritten
from lemmata.syntax.tree import Apply, Listing, Name, Node, Sub, bracketed, is_a, stem


@restates(Stage.NAMES)
def write_out_members(draft: Draft) -> None:
    equations = [each for each in draft.givens if c.is_link(each, "=")]
    counts = Counter(stem(c.head_of(each.left)) for each in equations)
    families = {
        head.base: (head.script, law)
        for each in equations
        if isinstance(head := c.head_of(each.left), Sub) and counts[head.base] == 1
        if (law := _law_in(each.left, each.right)) and head.script in c.variables(law)
    }

    def member(node: Node) -> Node:
        if not isinstance(node, Sub) or node.base not in families:
            return node
        parameter, law = families[node.base]
        return replaced(law, {parameter: bracketed(node.script) if node.script.args else node.script})

    def change(node: Node) -> Node | None:
        if c.is_link(node, "~"):
            return node.with_args(node.left, node.sign, member(node.right))
        return node.with_args(*map(member, node.args)) if is_a(node, Listing, "||") else None

    if families:
        draft.change_all(lambda each: rewritten(each, change))


def _law_in(left: Node, right: Node) -> Node | None:
    """The named law on the right, without the point at which a density on the left takes it."""
    if not isinstance(right, Apply) or not calls.is_law(right):
        return None
    if not isinstance(left, Apply):
        return None if has_point(right) else right
    if not isinstance(left.inner, Name) or not has_point(right):
        return None
    point, *parameters = right.inner.args
    is_plain = point == left.inner and len(parameters) == 1
    return right.with_args(right.head, right.argument.with_args(*parameters)) if is_plain else None
