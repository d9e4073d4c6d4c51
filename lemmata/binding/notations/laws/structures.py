"""Givens about several variables at once: samples of pairs, Markov chains and the signatures of functions."""

from __future__ import annotations

from lemmata.binding.draft import Draft
from lemmata.binding.notation import restates_given
from lemmata.binding.notes import Idle, Unused
from lemmata.syntax import clauses as c
from lemmata.syntax.naming import spelling
from lemmata.syntax.templates import filled, replaced
from lemmata.syntax.tree import (
    EMPTY,
    ONE,
    Dots,
    Group,
    Listing,
    Name,
    Node,
    Qualified,
    gathered,
    is_a,
    items,
    joined,
)


@restates_given
def _pairs(draft: Draft, given: Node) -> list[Node] | None:
    """(X_1, Y_1), ..., (X_n, Y_n) ~ law."""
    members = items(given.left) if c.is_link(given, "~") else ()
    if len(members) < 3 or not isinstance(members[-2], Dots) or not is_a(members[-1], Group, "()"):
        return None
    ends = {index for each in c.variables(members[-1]) for index in spelling(each).indices}
    if len(ends) != 1 or replaced(members[-1], dict.fromkeys(ends, ONE)) != members[0]:
        return None
    member = replaced(members[-1], dict.fromkeys(ends, filled("i", given)))
    span = c.conditions(filled(r"\{i = 1, \dots, n\}", given, n=ends.pop()).args[0])
    return [joined(Qualified, [given.with_args(member, *given.args[1:]), *span])]


@restates_given
def _markov_chain(draft: Draft, given: Node) -> list[Node] | None:
    signs, states = c.signs(given), given.args[::2]
    if len(signs) < 2 or set(signs) != {"to"} or not all(map(c.is_variable, states)):
        return None
    pasts = (gathered(Listing, states[:at], ",") for at in range(1, len(states) - 1))
    return [
        c.relation(past, "perp", joined(Listing, [future, present], "|"))
        for past, present, future in zip(pasts, states[1:], states[2:], strict=False)
    ]


@restates_given
def _signature(draft: Draft, given: Node) -> list[Node] | None:
    """g: R -> R says nothing that is not assumed."""
    arrow = given.items[-1] if is_a(given, Listing, ":") else EMPTY
    if not c.is_link(arrow, "to") or not is_a(arrow.right, Name, "Rbb"):
        return None
    draft.notes.append(Unused(given.written, Idle.ASSUMED))
    return []
