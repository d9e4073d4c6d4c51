"""Functions whose values are vectors: features that are given to lie in R^d, and the indicator of x > 0."""

from __future__ import annotations

from functools import partial
from typing import Any

from derivations import terms as t
from lemmata.binding.draft import Draft
from lemmata.binding.expressions import variables
from lemmata.binding.expressions.calls import INDICATORS
from lemmata.binding.notation import Stage, reads, restates
from lemmata.binding.notes import Guess
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.templates import rewritten
from lemmata.syntax.tree import ZERO, Apply, Listing, Name, Node, Sub, Sup, gathered, items, label, stem


class _Features(Node):
    """A call, and the length of its value."""


@restates(Stage.NAMES)
def read_features(draft: Draft) -> None:
    defined = {stem(c.head_of(c.left_of(each))) for each in draft.givens if c.classify(each) == "definition"}
    lengths: dict[Node, Node] = {}

    def declared(given: Node) -> list[Node] | None:
        if (
            not c.is_link(given, "in")
            or not isinstance(space := given.right, Sup)
            or space.base.text != "Rbb"
        ):
            return None
        own = [x for x in items(given.left) if isinstance(x, Apply) and stem(x.head) not in defined]
        if not own or not c.is_variable(space.script):
            return None
        lengths.update({stem(each.head): space.script for each in own})
        others = [each for each in items(given.left) if each not in own]
        return [given.with_args(gathered(Listing, others, ","), *given.args[1:])] if others else []

    def change(node: Node) -> Node | None:
        if (
            not isinstance(node, Apply)
            or (name := stem(node.head)) not in lengths
            or not c.is_variable(node.head)
        ):
            return None
        parameters = items(node.head.script) if isinstance(node.head, Sub) else ()
        is_label = not all(isinstance(stem(each), Name) for each in parameters)
        arguments = [rewritten(x, change) for x in (*c.parameters_of(node), *parameters * (not is_label))]
        text = label(node.head) if is_label else name.text
        return _Features(text, (lengths[name], *arguments)).at(node)

    draft.change_givens(declared)
    if lengths:
        draft.change_all(partial(rewritten, change=change))
        draft.notes += [Guess(f"{each.text} is an arbitrary function") for each in lengths]


@reads(_Features)
def _features(scope: Scope, node: _Features) -> Any:
    length, arguments = variables.index(scope, node.args[0]), list(map(scope.read, node.args[1:]))
    k = t.fresh_index(length, *arguments)
    return t.Column(t.Call(node.text.replace("bold", ""), k, *arguments), k, 1, length)


@reads(Apply)
def _indicators(scope: Scope, node: Apply) -> Any:
    """1[a > 0] for a vector a, which is the derivative of a rectifier."""
    test = node.inner
    if stem(node.head).text not in INDICATORS or not c.is_link(test, ">", ">=", "<", "<="):
        return None
    if "bold" not in label(test.left) or test.right not in (ZERO, Name("0bold")):
        return None
    if not t.is_matrix(vector := scope.read(test.left)) or not scope.agree(vector.shape[1], 1):
        return None
    return t.vector_of(lambda each: t.indicator(t.compared(each, test.sign.text, 0)), vector)
