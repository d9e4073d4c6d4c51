"""The name that a letter with its scripts spells, and what letters stand for by custom."""

from __future__ import annotations

import re
from dataclasses import dataclass

from lemmata.syntax import clauses as c
from lemmata.syntax.tree import (
    EMPTY,
    Binary,
    Frac,
    Group,
    Label,
    Listing,
    Name,
    Node,
    Number,
    Postfix,
    Product,
    Relation,
    Sub,
    Sum,
    Sup,
    Unary,
    factors,
    is_a,
    items,
    label,
    stem,
    ungrouped,
    walk,
)


@dataclass(frozen=True)
class Spelling:
    """A variable's two readings: the symbol `plain`, or the member of `family` at `indices`."""

    plain: str
    family: str
    indices: tuple[Node, ...]


def spelling(node: Node) -> Spelling:
    """Kept on the node and not in a cache, since equal nodes may stand in different places."""
    if node.spelled is None:
        object.__setattr__(node, "spelled", _spelling(node))
    return node.spelled


def _spelling(node: Node) -> Spelling:
    if not node.args:
        return Spelling(node.text, node.text, ())
    below, raised, primes = EMPTY, [], ""
    while isinstance(node, Sub | Sup | Postfix):
        if isinstance(node, Sub):
            below = node.script
        elif isinstance(node, Sup):
            raised.append(node.script)
        else:
            primes += "prime"
        node = node.base
    base = node.text + primes
    counted = [each for each in raised if isinstance(each, Group) and not isinstance(each.body, Unary)]
    indices = [each.body for each in counted]
    marks = "".join(f"^{label(each)}" for each in raised if each not in counted)
    tags = []
    for part in _subscript_parts(below):
        is_index = not isinstance(part, Group) and _is_arithmetic(part)
        indices.append(part) if is_index else tags.append(label(part))
    if isinstance(below, Label) and below.text[0] == "." and indices:
        tags, marks = [], marks + "^."
    plain = base + f"_{label(below)}" * bool(below) + "".join(f"^{label(each)}" for each in raised)
    return Spelling(plain, base + f"_{''.join(tags)}" * bool(tags) + marks, tuple(indices))


def _subscript_parts(script: Node) -> list[Node]:
    if isinstance(script, Label) and "." in script.text:
        kinds = ((Name if each.isalpha() else Number if each.isdigit() else Label) for each in script.text)
        return [kind(each, source=script.source) for kind, each in zip(kinds, script.text, strict=True)]
    if is_a(script, Listing, ","):
        return list(script.args)
    return list(factors(script)) if script else []


def _is_arithmetic(node: Node) -> bool:
    kinds = (Name, Number, Sum, Product, Sub, Group, Unary, Postfix, Binary, Frac)
    return not isinstance(node, Unary) and all(isinstance(each, kinds) for each in walk(node))


def key_of(node: Node) -> str:
    """The name under which a variable, or the square that stands for one, is known."""
    return spelling(c.unsquared(node)).plain


def is_transposition(script: Node) -> bool:
    return is_a(script.operand if is_a(script, Unary, "-") else script, Name, "T", "top")


def twin(name: str) -> str:
    """The random variable of which a lower-case letter is by custom a value."""
    letter = name.partition("_")[0].removesuffix("bold")
    return name[0].upper() + name[1:] if len(letter) == 1 and letter.islower() else ""


def unmarked(name: str) -> str:
    """The letter of which a name such as theta_0, thetahat or xprime is by custom a value or a copy."""
    return re.sub(r"(hat|tilde|prime)+$", "", re.split(r"[_^\[]", name)[0])


def conditions_under(below: Node) -> list[Node]:
    """The statements under a big operator, on both sides of the colon in `x : x > 0`."""
    return [each for part in items(below, ":") for each in c.conditions(part)]


def bound_names(below: Node) -> list[Node]:
    """The variables that the text under a big operator introduces."""
    found: list[Node] = []
    for condition in c.conditions(items(below, ":")[0] if below else below):
        sides = condition.sides if isinstance(condition, Relation) else (condition,)
        if is_a(sides[0], Group, "‖‖") or isinstance(sides[0], Sub) and is_a(sides[0].args[0], Group, "‖‖"):
            sides = stem(sides[0]).args
        is_constraint = not c.is_variable(c.unsquared(items(ungrouped(sides[0]))[0])) and bool(
            c.names(sides[0])
        )
        if (
            c.is_link(condition, "in")
            or is_constraint
            and len(sides) == 2
            and (found or c.is_link(condition, "="))
        ):
            new = sides[:1] * (not is_constraint)
        elif len(sides) > 2 and c.signs(condition)[0] != "=":
            new = sides[1:-1]
        else:
            new = sides[:1] if c.is_variable(c.unsquared(items(ungrouped(sides[0]))[0])) else sides[1:]
        for side in new:
            found += [each for part in items(ungrouped(side)) for each in factors(part)]
    return list(dict.fromkeys(each for each in found if c.is_variable(c.unsquared(each))))
