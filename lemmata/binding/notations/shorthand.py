"""Shorthand inside a formula, spelled out in notation that the later stages know."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import partial

from lemmata.binding import notation
from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates, shorthand
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.double_signs import with_each_sign
from lemmata.syntax.naming import bound_names, spelling
from lemmata.syntax.templates import filled, replaced
from lemmata.syntax.tree import (
    EMPTY,
    ONE,
    Apply,
    Big,
    Binary,
    Dots,
    Group,
    Integral,
    Label,
    Listing,
    Name,
    Node,
    Number,
    Product,
    Relation,
    Sub,
    Sup,
    Unary,
    Word,
    gathered,
    is_a,
    items,
    joined,
    label,
    stem,
    walk,
)
from lemmata.syntax.vocabulary import EXTREMA, words

_LISTING_OPERATORS = customs.DENSITY | words("E Ebb Var Vbb Cov f pi H h I Ibb 1 1bold")
_OPERATIONS = {
    "mod": r"(a - b \cdot \lfloor \frac{a}{b} \rfloor)",
    "oplus": r"(a + b - 2 \cdot \lfloor \frac{a + b}{2} \rfloor)",
    "triangle": r"((a \setminus b) \cup (b \setminus a))",
}


@dataclass(frozen=True)
class Place:
    """What is known where a node stands."""

    events: frozenset[str]  # letters of which some formula takes the probability
    stated: frozenset[Node]  # the left sides of all relations
    bound: frozenset[str] = frozenset()


@restates(Stage.SHORTHAND)
def spell_out(draft: Draft) -> None:
    nodes = [each for tree in draft.statements for each in walk(tree)]
    asked = [each.argument for each in nodes if isinstance(each, Apply) and each.head.text in customs.DENSITY]
    events = {name for each in asked if not _has_relation(each) for name in c.names(each) if name.isupper()}
    stated = frozenset(each.left for each in nodes if isinstance(each, Relation))
    draft.change_all(partial(_spelled_out, place=Place(frozenset(events), stated)))
    draft.change_claims(with_each_sign)


def _has_relation(node: Node) -> bool:
    return any(isinstance(each, Relation) for each in walk(node))


def _spelled_out(node: Node, place: Place) -> Node:
    if not node.args:
        return node
    if isinstance(node, Big):
        place = replace(place, bound=place.bound | {each.text for each in bound_names(node.below)})
    parts = [_spelled_out(each, place) for each in node.args]
    if any(new is not old for new, old in zip(parts, node.args, strict=True)):
        node = node.with_args(*parts)
    for rule in notation.SHORTHANDS.get(type(node), ()):
        if (changed := rule(node, place)) is not None:
            return changed
    return node


@shorthand(Sub, Sup)
def _family(node: Sub | Sup, place: Place) -> Node | None:
    r"""\{x_i\}_{i=1}^n and (x_i)_{i \ge 1}."""
    inner, last = node.args if isinstance(node, Sup) else (node, EMPTY)
    if not isinstance(inner, Sub) or not is_a(inner.base, Group, "{}", "()"):
        return None
    (member,), start = inner.base.args, inner.script
    if c.signs(start) != (["="] if last else [">="]) or not _is_index_of(start.args[0], member):
        return None
    index, _, first = start.args
    is_endless = not last or is_a(last, Name, "infty")
    second = filled("a + 1", node, a=first) if not isinstance(first, Number) else _next_number(first)
    ends = [replaced(member, {index: each}) for each in (first, second if is_endless else last)]
    return filled(r"\{a, b, \dots\}" if is_endless else r"\{a, \dots, b\}", node, a=ends[0], b=ends[1])


def _next_number(number: Node) -> Node:
    return number.with_text(str(int(number.text[:9].partition(".")[0] or 0) + 1))


def _is_index_of(letter: Node, tree: Node) -> bool:
    indices = (index for each in c.variables(tree) for index in spelling(each).indices)
    return isinstance(letter, Name) and any(letter.text in c.names(each) for each in indices)


@shorthand(Sub)
def _earlier_members(node: Sub, place: Place) -> Node | None:
    r"""x_{<t} and x_{\le t}."""
    base, script = node.base, node.script
    found = re.fullmatch("(<=?)([a-zA-Z])", script.text) if isinstance(script, Label) else None
    if not found or base.text.endswith("bb") or node in place.stated:
        return None
    end = Name(found[2]).at(script)
    return filled("x_{1:t}" if found[1] == "<=" else "x_{1:t-1}", node, x=base, t=end)


@shorthand(Sub)
def _indicator_of_event(node: Sub, place: Place) -> Node | None:
    """1_A, where A is an event and no size."""
    base, script = node.base, node.script
    if base.text not in ("1", "1bold", "I", "Ibb", "chi") or _has_relation(script) or node in place.stated:
        return None
    letters = {each for each in c.names(script) if each.isupper()}
    is_combined = is_a(script, Binary, "cap", "cup", "setminus")
    if not is_combined and not (letters and (letters <= place.events or "A" in letters and base.text != "I")):
        return None
    return filled(r"\mathbb{I}(a)", node, a=c.relation(EMPTY, "event", script))


@shorthand(Apply)
def _indicator_at_outcome(node: Apply, place: Place) -> Node | None:
    """1_A(x) is about a set, of which nothing is known."""
    head = node.head
    if isinstance(head, Apply) and c.is_link(head.inner, "event"):
        if label(node.argument) != "(omega)" and c.is_variable(node.inner):
            raise head.unreadable("an interval or an event under the indicator")
        return head if label(node.argument) == "(omega)" else joined(Product, node.args)
    return None


@shorthand(Binary)
def _operation(node: Binary, place: Place) -> Node | None:
    is_of_matrices = node.text == "oplus" and any(
        each[0] in "ABCDM" or "bold" in each for each in c.names(node)
    )
    template = None if is_of_matrices else _OPERATIONS.get(node.text)
    return filled(template, node, a=node.left, b=node.right) if template else None


@shorthand(Product, Apply)
def _laplacian(node: Product | Apply, place: Place) -> Node | None:
    *_, at = [-1] + [at for at, each in enumerate(node.args[:-1]) if _is_delta(each, place)]
    if at < 0 or node.args[at].args[1] not in c.variables(body := gathered(Product, node.args[at + 1 :])):
        return None
    whole = filled(r"\operatorname{tr}(\nabla_x^2 f)", node, x=node.args[at].args[1], f=body)
    return gathered(Product, [*node.args[:at], whole])


def _is_delta(node: Node, place: Place) -> bool:
    is_marked = isinstance(node, Sub) and is_a(node.base, Name, "Delta") and node not in place.stated
    return is_marked and is_a(node.args[1], Name, "x", "xbold", "w", "wbold", "theta", "thetabold")


@shorthand(Apply)
def _partial_mean(node: Apply, place: Place) -> Node | None:
    """E[X; A] is the mean of X on A."""
    head, group = node.head, node.argument
    inner = group.body
    if head.text not in ("E", "Ebb") or not is_a(inner, Listing, ";") or len(inner.args) != 2:
        return None
    value, event = inner.items[0], inner.items[1]
    if not _has_relation(event) or c.is_link(event, "=") and not stem(event.left).text.isupper():
        return None
    return node.with_args(head, group.with_args(filled(r"(a) \cdot \mathbb{I}(b)", inner, a=value, b=event)))


def _running_event(node: Node, place: Place) -> Node | None:
    """The list X_i > t, i = 1, ..., n is the event that this is so for every i."""
    if node.text != "," or not _has_relation(node):
        return None
    *events, running = c.conditions(node)
    signs = c.signs(running)
    index = running.args[2 * (len(signs) == 2)] if signs else EMPTY
    is_free = index.text in customs.INDEX - place.bound - set("n")
    is_span = c.is_range(running) or signs == ["in"] or set(signs) <= set(c.ORDERS)
    if not (is_free and is_span and events and all(_is_index_of(index, x) and c.signs(x) for x in events)):
        return None
    return joined(Big, [running, EMPTY, gathered(Listing, events, ",")], "bigcap")


def _unbraced(node: Node) -> Node:
    members = [member for each in items(node) for member in (_members(each) or [each])]
    return gathered(Listing, members, ",") if members else node


def _members(node: Node) -> tuple[Node, ...]:
    return items(node.body) if is_a(node, Group, "{}") and is_a(node.body, Listing, ",") else ()


@shorthand(Group)
def _both_signs(node: Group, place: Place) -> Node | None:
    if node.text != "{}" or not is_a(node.body, Unary, "pm"):
        return None
    return filled(r"\{-a, a\}", node, a=node.body.operand)


@shorthand(Relation)
def _either_sign(node: Relation, place: Place) -> Node | None:
    if (
        not c.is_link(node, "=")
        or not is_a(node.right, Unary, "pm")
        or not isinstance(node.right.operand, Number)
    ):
        return None
    return filled(r"x \in \{-a, a\}", node, x=node.left, a=node.right.operand)


@shorthand(Apply)
def _located_student(node: Apply, place: Place) -> Node | None:
    """t_k(m, s^2) is m + s t_k."""
    head, parameters = node.head, items(node.inner)
    if not isinstance(head, Sub) or not is_a(head.base, Name, "t") or len(parameters) != 2:
        return None
    if not any(each != c.unsquared(each) for each in walk(parameters[1])) or "bold" in label(parameters[0]):
        return None
    return filled(r"m + \sqrt{v} \cdot t", node, m=parameters[0], v=parameters[1], t=head)


@shorthand(Big)
def _over_components(node: Big, place: Place) -> Node | None:
    """An extremum over p_1, ..., p_K is one over the vector of which they are the components."""
    below, above, body = node.below, node.above, node.body
    listed, *rest = items(below, ":") or [below]
    members = items(listed)
    if node.text not in EXTREMA or len(members) < 3 or not isinstance(members[-2], Dots):
        return None
    first, last = members[0], members[-1]
    if (
        not isinstance(first, Sub)
        or not isinstance(last, Sub)
        or first.args != (last.base, ONE)
        or not isinstance(first.base, Name)
    ):
        return None
    vector = first.base.with_text(first.base.text + "bold")
    space = filled(r"x \in \mathbb{R}^n", listed, x=vector, n=last.script)
    return node.with_args(gathered(Listing, [space, *rest], ":"), above, body)


@shorthand(Integral)
def _over_region(node: Integral, place: Place) -> Node | None:
    below, above, body, names = node.below, node.above, node.body, node.variables
    signs = {sign for each in items(below) for sign in c.signs(each)}
    if above or not signs or not signs <= {"<", "<=", ">", ">="}:
        return None
    whole = filled(r"\mathbb{I}(a) \cdot (b)", node, a=below, b=body)
    for name in names:
        whole = filled(r"\int_{-\infty}^{\infty} f \, dx", node, f=whole, x=name)
    return whole


@shorthand(Apply)
def _adjugate(node: Apply, place: Place) -> Node | None:
    head, group = node.head, node.argument
    return filled(r"(\det(a) \cdot a^{-1})", node, a=group) if is_a(head, Word, "adj") else None


@shorthand(Apply)
def _within_call(node: Apply, place: Place) -> Node | None:
    """The arguments of a call, where braces around a list mean the list, and an index may run."""
    head, group = node.head, node.argument
    if stem(head).text in _LISTING_OPERATORS:
        inner = group.body
        parts = [_unbraced(each) for each in items(inner, "|")]
        parts = [isinstance(each, Listing) and _running_event(each, place) or each for each in parts]
        if parts != list(items(inner, "|")):
            return node.with_args(head, group.with_args(gathered(Listing, parts, "|")))
    return None
