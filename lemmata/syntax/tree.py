"""The syntax tree. It records how a formula is written, and leaves open what depends on the givens."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Generic, Self, TypeGuard, TypeVar

from lemmata.syntax.errors import Unreadable

N = TypeVar("N", bound="Node")
T = TypeVar("T")


class Node:
    """A part of a formula, from `start` to `end` in its `source`. It never changes once it is built.

    Two nodes are equal if they are written alike, wherever they stand. `args` holds all the children, for
    code that treats every class alike. Each class also has a name for each of them.
    """

    __slots__ = ("_hash", "args", "end", "source", "spelled", "start", "text")

    def __init__(
        self, text: str = "", args: tuple[Node, ...] = (), start: int = 0, end: int = 0, source: str = ""
    ) -> None:
        self.text, self.args, self.start, self.end, self.source = text, args, start, end, source
        self.spelled: Any = None
        self._hash: int | None = None

    def __eq__(self, other: Any) -> bool:
        return (
            self is other or type(self) is type(other) and (self.text, self.args) == (other.text, other.args)
        )

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash((type(self).__name__, self.text, self.args))
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        # A hash is not carried over, since each process hashes text in its own way.
        return type(self), (self.text, self.args, self.start, self.end, self.source)

    def __repr__(self) -> str:
        return f"{type(self).__name__}{(self.text, *self.args)}"

    @property
    def written(self) -> str:
        return self.source[self.start : self.end]

    def with_args(self, *args: Node) -> Self:
        return type(self)(self.text, args, self.start, self.end, self.source)

    def with_text(self, text: str) -> Self:
        return type(self)(text, self.args, self.start, self.end, self.source)

    def spanning(self, start: int, end: int) -> Self:
        return type(self)(self.text, self.args, start, end, self.source)

    def at(self, place: Node) -> Self:
        """This node, answering for the place of another."""
        return type(self)(self.text, self.args, place.start, place.end, place.source)

    def unreadable(self, expected: str) -> Unreadable:
        return Unreadable(self.source, self.start, expected)


class _Child(Generic[T]):
    """A name for a child, or for a run of them."""

    def __init__(self, place: int | slice) -> None:
        self.place = place

    def __get__(self, node: Node, owner: Any = None) -> T:
        return node.args[self.place]  # type: ignore[return-value]


Nodes = tuple[Node, ...]
_ALL = slice(None)


class Empty(Node):
    """A part that is left out, such as the upper bound of a sum. It is the only node that is false."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return False


class Hole(Node):
    """Text that could not be parsed. Its `text` is what was expected there."""

    __slots__ = ()


class Number(Node):
    __slots__ = ()


class Name(Node):
    """One letter. Its `text` ends in its font and accents, as `xbold` and `muhat` do."""

    __slots__ = ()


class Word(Node):
    """A name of several letters, such as Var or SSR."""

    __slots__ = ()


class Label(Node):
    """Marks in a script that make no formula, as in x^* and y_{i.}."""

    __slots__ = ()


class Prose(Node):
    """Words that say something of the formulas beside them. They are never a factor."""

    __slots__ = ()


class Dots(Node):
    __slots__ = ()


class Sub(Node):
    __slots__ = ()
    base = _Child[Node](0)
    script = _Child[Node](1)


class Sup(Node):
    __slots__ = ()
    base = _Child[Node](0)
    script = _Child[Node](1)


class Postfix(Node):
    """Its `text` is a prime, !, !! or %."""

    __slots__ = ()
    base = _Child[Node](0)


class Group(Node):
    """Its `text` is its two brackets."""

    __slots__ = ()
    body = _Child[Node](0)


class Apply(Node):
    """A name before a bracket, which is a call or a product."""

    __slots__ = ()
    head = _Child[Node](0)
    argument = _Child[Group](1)

    @property
    def inner(self) -> Node:
        """What the brackets hold."""
        return self.argument.args[0]


class Prefix(Node):
    """A function with no brackets, as in log x."""

    __slots__ = ()
    head = _Child[Node](0)
    argument = _Child[Node](1)


class Product(Node):
    """Factors side by side."""

    __slots__ = ()
    factors = _Child[Nodes](_ALL)


class Binary(Node):
    """Its `text` is the sign: cdot, times, /, odot, cap and so on."""

    __slots__ = ()
    left = _Child[Node](0)
    right = _Child[Node](1)


class Sum(Node):
    """A term that is subtracted is a `Unary`."""

    __slots__ = ()
    terms = _Child[Nodes](_ALL)


class Unary(Node):
    """Its `text` is -, pm, not, or an accent over several letters."""

    __slots__ = ()
    operand = _Child[Node](0)


class Frac(Node):
    __slots__ = ()
    above = _Child[Node](0)
    below = _Child[Node](1)


class Binom(Node):
    __slots__ = ()
    above = _Child[Node](0)
    below = _Child[Node](1)


class Root(Node):
    __slots__ = ()
    body = _Child[Node](0)
    degree = _Child[Node](1)


class Big(Node):
    """Its `text` is the operator: sum, prod, max, argmax, lim, nabla and so on."""

    __slots__ = ()
    below = _Child[Node](0)
    above = _Child[Node](1)
    body = _Child[Node](2)


class Integral(Node):
    __slots__ = ()
    below = _Child[Node](0)
    above = _Child[Node](1)
    body = _Child[Node](2)
    variables = _Child[Nodes](slice(3, None))


class Derivative(Node):
    """Each differential has a variable and an order."""

    __slots__ = ()
    body = _Child[Node](0)
    variables = _Child[Nodes](slice(1, None, 2))
    orders = _Child[Nodes](slice(2, None, 2))


class Evaluated(Node):
    """A formula with a bar after it, at a point or between limits."""

    __slots__ = ()
    body = _Child[Node](0)
    below = _Child[Node](1)
    above = _Child[Node](2)


class Row(Node):
    __slots__ = ()
    cells = _Child[Nodes](_ALL)


class Table(Node):
    """Its `text` is its environment, such as pmatrix or cases."""

    __slots__ = ()
    rows = _Child[tuple[Row, ...]](_ALL)


class Sign(Node):
    """Of a relation, or between clauses. `notes` are what is written over or under it."""

    __slots__ = ()
    notes = _Child[Nodes](_ALL)


class Relation(Node):
    """A chain of one or more links. `left`, `sign` and `right` are those of the first."""

    __slots__ = ()
    left = _Child[Node](0)
    sign = _Child[Sign](1)
    right = _Child[Node](2)
    last = _Child[Node](-1)
    sides = _Child[Nodes](slice(None, None, 2))
    signs = _Child[tuple[Sign, ...]](slice(1, None, 2))


class Listing(Node):
    """Its `text` is what separates the items: a comma, a semicolon, a colon, a bar or a double bar."""

    __slots__ = ()
    items = _Child[Nodes](_ALL)


class Clauses(Node):
    """A formula of several clauses, with the punctuation or the connective between each two."""

    __slots__ = ()
    clauses = _Child[Nodes](slice(None, None, 2))
    signs = _Child[tuple[Sign, ...]](slice(1, None, 2))


class Qualified(Node):
    """A statement with the ranges and conditions that follow it."""

    __slots__ = ()
    statement = _Child[Node](0)
    conditions = _Child[Nodes](slice(1, None))


class Sentence(Node):
    """Prose and formulas in turn."""

    __slots__ = ()
    parts = _Child[Nodes](_ALL)


EMPTY: Node = Empty()
ZERO: Node = Number("0")
ONE: Node = Number("1")


def is_a(node: Node, kind: type[N], *texts: str) -> TypeGuard[N]:
    """Whether a node is of this class and has one of these texts."""
    return type(node) is kind and node.text in texts


def joined(kind: type[N], parts: Sequence[Node], text: str = "") -> N:
    """A node that spans its parts."""
    placed = [part for part in parts if part.source] or [EMPTY]
    return kind(text, tuple(parts), placed[0].start, max(part.end for part in placed), placed[0].source)


def gathered(kind: type[Node], parts: Sequence[Node], text: str = "") -> Node:
    """As `joined`, but a lone part stands for itself."""
    return parts[0] if len(parts) == 1 else joined(kind, parts, text)


def bracketed(node: Node) -> Group:
    return joined(Group, [node], "()")


def walk(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (top := stack.pop())
        stack.extend(reversed(top.args))


def items(node: Node, separator: str = ",") -> Nodes:
    """The items of a list, or the node alone."""
    if not node:
        return ()
    return node.items if is_a(node, Listing, separator) else (node,)


def factors(node: Node) -> Nodes:
    return node.factors if isinstance(node, Product) else (node,)


def ungrouped(node: Node) -> Node:
    while is_a(node, Group, "()", "[]", "{}"):
        node = node.body
    return node


def stem(node: Node) -> Node:
    """What is left when scripts and primes are taken off."""
    while isinstance(node, Sub | Sup | Postfix):
        node = node.base
    return node


def label(node: Node) -> str:
    """A subscript as the text that it adds to a name."""
    parts = [label(part) for part in node.args]
    match node:
        case Listing():
            return node.text.join(parts)
        case Sum():
            return "+".join(parts).replace("+-", "-")
        case Group():
            return node.text[0] + parts[0] + node.text[-1]
        case Sub():
            return "_".join(parts)
        case Sup():
            return "^".join(parts)
        case Postfix():
            return parts[0] + ("prime" if node.text == "'" else node.text)
        case Binary() | Frac():
            return (node.text or "/").join(parts)
    return node.text + "".join(parts)
