"""Laws of functions of a variable, and functions of laws, brought to a variable with a named law."""

from __future__ import annotations

from lemmata.binding.draft import Draft
from lemmata.binding.notation import restates_claim, restates_given
from lemmata.binding.probability.laws import spells_law
from lemmata.syntax import clauses as c
from lemmata.syntax.naming import spelling
from lemmata.syntax.templates import filled, replaced, spare_letter
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Binary,
    Frac,
    Listing,
    Node,
    Prefix,
    Product,
    Qualified,
    Root,
    Sub,
    Sum,
    Sup,
    Unary,
    Word,
    gathered,
    is_a,
    items,
    label,
    stem,
    ungrouped,
    walk,
)


@restates_given
def _given_of_function(draft: Draft, given: Node) -> list[Node] | None:
    """log X ~ N(m, v) and W ~ c chi^2_k: a new name gets the law, and the old one is defined by it."""
    statement = c.core(given)
    if c.signs(statement) not in (["~"], ["=", "~"]):
        return None
    *named, left, sign, right = statement.args
    subject, *condition = items(left, "|")
    law = _law_inside(right)
    if named or isinstance(subject, Frac | Sum | Product | Prefix | Apply | Binary | Root | Sup):
        unknown = _unknown_in(subject, right, draft.known)
    else:
        unknown = subject if c.is_variable(subject) else None
    if law is None or unknown is None or law is right and unknown == subject and not named:
        return None
    if named and (law is not right or not c.is_variable(named[0])):
        return None
    letter = named[0] if named else spare_letter(given, draft.taken, "Z U V W xi eta zeta")
    is_member = not named and isinstance(unknown, Sub) and spelling(unknown).indices
    name = unknown.with_args(letter, unknown.args[1]) if is_member else letter
    if (value := _solved(subject, unknown, replaced(right, {law: name}))) is None:
        return None
    parts = (
        c.relation(gathered(Listing, [name, *condition], "|"), sign, law),
        c.relation(unknown, "=", value),
    )
    return [gathered(Qualified, [each, *c.qualifiers(given)]) for each in parts]


def _unknown_in(side: Node, law: Node, known: set[Node]) -> Node | None:
    """The variable that a law of this expression is about: its only one, or its only capital."""
    names = [each for each in dict.fromkeys(_outer_variables(side)) if not isinstance(each, Word)]
    if any(c.unsquared(each) in known for each in names if each != side):
        return None
    names = [each for each in names if c.unsquared(each) not in c.variables(law) and each.text != "e"]
    if len(names) > 1 and not any(stem(each).text.removesuffix("bold") in tuple("xyz") for each in names):
        names = [each for each in names if stem(each).text[0] in "STUVWXYZ"]
    return names[0] if len(names) == 1 else None


@restates_claim
def claim_of_function(draft: Draft, claim: Node) -> list[Node] | None:
    """X ~ c chi^2_k says that X/c ~ chi^2_k."""
    if not c.is_link(claim, "~") or (law := _law_inside(claim.right)) in (None, claim.right):
        return None
    subject, *condition = items(claim.left, "|")
    if law is None or (value := _solved(claim.right, law, subject)) is None:
        return None
    return [claim.with_args(gathered(Listing, [value, *condition], "|"), claim.sign, law)]


def _outer_variables(node: Node) -> list[Node]:
    if c.is_variable(c.unsquared(node)):
        return [node]
    return [each for part in node.args for each in _outer_variables(part)]


def _law_inside(node: Node) -> Node | None:
    """The one law in an expression such as m + s t_k."""
    if spells_law(node, surely=False):
        return node
    found = list(_laws_in(node))
    is_alone = len(found) == 1 and all(not isinstance(x, Word) or x in walk(found[0]) for x in walk(node))
    return found[0] if is_alone else None


def _laws_in(node: Node) -> list[Node]:
    return [node] if spells_law(node) else [each for part in node.args for each in _laws_in(part)]


def _solved(side: Node, unknown: Node, value: Node) -> Node | None:
    """The unknown, if `side` has this value and is built around it by steps that can be undone."""
    side = ungrouped(side)
    if side == unknown:
        return value
    holders = [at for at, part in enumerate(side.args) if unknown in walk(part)]
    if len(holders) != 1:
        return None
    (at,), kind = holders, Frac if is_a(side, Binary, "/") else type(side)
    others = [*side.args[:at], *side.args[at + 1 :]]
    if kind in (Prefix, Apply) and is_a(others[0], Word, "log", "ln"):
        undo = "e^{v}"
    elif kind is Frac:
        undo = r"\frac{a}{v}" if at else r"(a) \cdot (v)"
    elif kind is Product or is_a(side, Binary, "cdot"):
        undo = r"\frac{v}{a}"
    elif kind is Sup and not at and label(others[0]) == "-1":
        undo = r"\frac{1}{v}"
    elif kind is Sum or is_a(side, Unary, "-"):
        undo = "v - (a)" if others else "-(v)"
    else:
        return None
    other = gathered(Sum if kind is Sum else Product, others) if others else EMPTY
    return _solved(side.args[at], unknown, filled(undo, side, v=value, a=other))
