"""The name that a letter with its scripts spells, and what letters stand for by custom."""

from __future__ import annotations

import re
from dataclasses import dataclass

from lemmata.reading import clauses as c
from lemmata.reading.syntax import EMPTY, Node, factors, items, label, stem, ungrouped, walk
from lemmata.reading.vocabulary import words

INDEX_LETTERS = words("i j k l m n t s r ell")
DENSITY_LETTERS = words("p P Pr Pbb Prob pdf pmf")
SQUARED_LETTERS = ("sigma", "s", "S", "tau")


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
    while node.kind in ("sub", "sup", "postfix"):
        if node.kind == "sub":
            below = node.args[1]
        elif node.kind == "sup":
            raised.append(node.args[1])
        else:
            primes += "prime"
        node = node.args[0]
    base = node.text + primes
    counted = [each for each in raised if each.kind == "group" and each.args[0].kind != "unary"]
    indices = [each.args[0] for each in counted]
    marks = "".join(f"^{label(each)}" for each in raised if each not in counted)
    tags = []
    for part in _subscript_parts(below):
        is_index = part.kind != "group" and _is_arithmetic(part)
        indices.append(part) if is_index else tags.append(label(part))
    if below.kind == "label" and below.text[0] == "." and indices:
        tags, marks = [], marks + "^."
    plain = base + f"_{label(below)}" * bool(below) + "".join(f"^{label(each)}" for each in raised)
    return Spelling(plain, base + f"_{''.join(tags)}" * bool(tags) + marks, tuple(indices))


def _subscript_parts(script: Node) -> list[Node]:
    if script.kind == "label" and "." in script.text:
        kinds = (
            ("name" if each.isalpha() else "number" if each.isdigit() else "label") for each in script.text
        )
        return [Node(kind, each, source=script.source) for kind, each in zip(kinds, script.text, strict=True)]
    if script.has("list", ","):
        return list(script.args)
    return list(factors(script)) if script else []


def _is_arithmetic(node: Node) -> bool:
    kinds = ("name", "number", "sum", "product", "sub", "group", "unary", "postfix", "binary")
    return node.kind != "unary" and all(each.kind in kinds for each in walk(node))


def key_of(node: Node) -> str:
    """The name under which a variable, or the square that stands for one, is known."""
    return spelling(c.unsquared(node)).plain


def is_transposition(script: Node) -> bool:
    return (script.args[0] if script.has("unary", "-") else script).has("name", "T", "top")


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
        sides = condition.args[::2] if condition.kind == "relation" else (condition,)
        if sides[0].has("group", "‖‖") or sides[0].kind == "sub" and sides[0].args[0].has("group", "‖‖"):
            sides = stem(sides[0]).args
        is_constraint = not c.is_variable(c.unsquared(items(ungrouped(sides[0]))[0])) and bool(
            c.names(sides[0])
        )
        if (
            c.signs(condition) == ["in"]
            or is_constraint
            and len(sides) == 2
            and (found or c.signs(condition) == ["="])
        ):
            new = sides[:1] * (not is_constraint)
        elif len(sides) > 2 and c.signs(condition)[0] != "=":
            new = sides[1:-1]
        else:
            new = sides[:1] if c.is_variable(c.unsquared(items(ungrouped(sides[0]))[0])) else sides[1:]
        for side in new:
            found += [each for part in items(ungrouped(side)) for each in factors(part)]
    return list(dict.fromkeys(each for each in found if c.is_variable(c.unsquared(each))))
