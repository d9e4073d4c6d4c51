"""The syntax tree. It records how a formula is written and leaves open what depends on the givens.

| kind | text | args |
|---|---|---|
| number, name, word, label | itself | |
| dots | | |
| sub, sup | | base, script |
| postfix | `'`, `!`, `!!` or `%` | base |
| group | its two brackets | what they hold |
| apply | | a name and the group after it: a call or a product |
| prefix | | a function's name, its argument |
| product | | factors side by side |
| binary | `cdot`, `times`, `/`, `odot`, `cap`, `and`, ... | two operands |
| sum | | terms, of which a subtracted one is a `unary` |
| unary | `-`, `pm`, `not` or `bar` | operand |
| frac, binom, root | | two parts |
| big | `sum`, `prod`, `max`, `argmax`, `lim`, `nabla`, ... | below, above, body |
| integral | | below, above, body, variables... |
| derivative | | body, then a variable and its order for each differential |
| at | | body, below, above |
| table | its environment | rows, each a `row` of cells |
| relation | | side, sign, side, ...; a `sign` holds what is written over it |
| list | `,`, `;`, `:`, `|` or `||` | items |
| clauses | | clause, sign, clause, ... |
| empty | | |
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from lemmata.reading.errors import Unreadable


@dataclass(frozen=True, slots=True)
class Node:
    """Two nodes are equal if they are written alike, wherever they stand."""

    kind: str
    text: str = ""
    args: tuple[Node, ...] = ()
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)
    source: str = field(default="", compare=False, repr=False)
    spelled: Any = field(default=None, init=False, compare=False, repr=False)

    def __bool__(self) -> bool:
        return self.kind != "empty"

    @property
    def written(self) -> str:
        return self.source[self.start : self.end]

    def has(self, kind: str, *texts: str) -> bool:
        return self.kind == kind and (not texts or self.text in texts)

    def with_args(self, *args: Node) -> Node:
        return replace(self, args=args)

    def unreadable(self, expected: str) -> Unreadable:
        return Unreadable(self.source, self.start, expected)


EMPTY = Node("empty")
ZERO, ONE = Node("number", "0"), Node("number", "1")


def joined(kind: str, parts: Sequence[Node], text: str = "") -> Node:
    """A node that spans its parts."""
    placed = [part for part in parts if part.source] or [EMPTY]
    return Node(kind, text, tuple(parts), placed[0].start, max(part.end for part in placed), placed[0].source)


def gathered(kind: str, parts: Sequence[Node], text: str = "") -> Node:
    """As `joined`, but a lone part stands for itself."""
    return parts[0] if len(parts) == 1 else joined(kind, parts, text)


def bracketed(node: Node) -> Node:
    return joined("group", [node], "()")


def walk(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (top := stack.pop())
        stack.extend(reversed(top.args))


def items(node: Node, separator: str = ",") -> tuple[Node, ...]:
    """The items of a list, or the node alone."""
    if not node:
        return ()
    return node.args if node.has("list", separator) else (node,)


def factors(node: Node) -> tuple[Node, ...]:
    return node.args if node.kind == "product" else (node,)


def ungrouped(node: Node) -> Node:
    while node.has("group", "()", "[]", "{}"):
        node = node.args[0]
    return node


def stem(node: Node) -> Node:
    """What is left when scripts and primes are taken off."""
    while node.kind in ("sub", "sup", "postfix"):
        node = node.args[0]
    return node


def label(node: Node) -> str:
    """A subscript as the text that it adds to a name."""
    parts = [label(part) for part in node.args]
    match node.kind:
        case "list":
            return node.text.join(parts)
        case "sum":
            return "+".join(parts).replace("+-", "-")
        case "group":
            return node.text[0] + parts[0] + node.text[-1]
        case "sub" | "sup":
            return ("_" if node.kind == "sub" else "^").join(parts)
        case "postfix":
            return parts[0] + ("prime" if node.text == "'" else node.text)
        case "binary" | "frac":
            return (node.text or "/").join(parts)
    return node.text + "".join(parts)
