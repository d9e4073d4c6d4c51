"""A part that cannot be read, as an unknown function of the variables in it."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from derivations import terms as t
from lemmata.binding.notes import Cause, doubt
from lemmata.binding.scope import Scope
from lemmata.syntax import trees
from lemmata.syntax.errors import Unreadable
from lemmata.syntax.tree import Apply, Big, Derivative, Evaluated, Hole, Integral, Node, Sub, Sup


def hole_for(scope: Scope, node: Node) -> Any:
    """Equal parts get the same function. None if the part may be a matrix, or stands inside a mean."""
    is_quantity = isinstance(node, Apply | Big | Integral | Derivative | Evaluated | Sub | Sup | Hole)
    if not scope.allows_holes or scope.averaging or not is_quantity:
        return None
    arguments = []
    with scope.without_holes():
        for name in trees.variables(node):
            with suppress(Unreadable):
                arguments.append(scope.read(name))
    if any(t.is_matrix(each) or isinstance(each, t.Each) for each in arguments):
        return None
    if node not in scope.holes:
        scope.holes.append(node)
    scope.notes.append(doubt(Cause.HOLE, node.written))
    return t.Call(
        f"hole_{scope.holes.index(node) + 1}",
        *dict.fromkeys([*arguments, *scope.bound.values()] if isinstance(node, Hole) else arguments),
    )
