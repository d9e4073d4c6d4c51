"""The graph of machine operations that tracing a formula builds.

Equal nodes are one object, so common subexpressions are computed once. Each node knows the loop
indices that it depends on, which is all that hoisting and vectorising need.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias
from weakref import WeakValueDictionary

Kind: TypeAlias = Literal["real", "mask", "bits"]
Operand: TypeAlias = "Node | float"
Nodes: TypeAlias = "tuple[Node, ...]"

_WHOLE = ("integer", "index", "length")  # the first marks what was read from an array of integers
_interned: WeakValueDictionary[Hashable, Node] = WeakValueDictionary()
_NO_INDICES: frozenset[Node] = frozenset()


class Node:
    """One operation on doubles (`real`), truth values (`mask`) or 64-bit integers (`bits`)."""

    __slots__ = ("__weakref__", "args", "free", "kind", "known", "looped", "op", "passes", "tag")
    op: str
    args: Nodes
    tag: Any
    kind: Kind
    known: float | None  # the value, if this is a constant
    free: frozenset[Node]  # the loop indices on which the value depends
    looped: bool  # whether a loop must finish before it is known
    passes: int  # of a fold: the longest chain of passes over the data that must end before it can begin

    def __new__(cls, op: str, *args: Node, tag: Any = None, kind: Kind = "real") -> Node:
        key = (op, args, tag, kind)
        if (self := _interned.get(key)) is None:
            self = super().__new__(cls)
            self.op, self.args, self.tag, self.kind = key
            self.known = float.fromhex(tag) if op == "constant" else None
            free, looped = _NO_INDICES, op == "fold"
            for arg in args:
                free = free if arg.free <= free else free | arg.free if free else arg.free
                looped |= arg.looped
            self.free, self.looped = free, looped
            if op == "index":
                self.free |= {self}
            elif op == "fold":
                self.free -= {args[0]}
                self.passes = _passes_before(self)
            _interned[key] = self
        return self

    def with_args(self, *args: Node) -> Node:
        """The same operation on others, with the logic that is then known worked out."""
        if self.op in _LOGIC:
            return _LOGIC[self.op](*args)
        return Node(self.op, *args, tag=self.tag, kind=self.kind)

    def __add__(self, other: Operand) -> Node:
        other = real(other)
        return other if self is ZERO else self if other is ZERO else _arithmetic("fadd", self, other)

    def __sub__(self, other: Operand) -> Node:
        other = real(other)
        return self if other is ZERO else _arithmetic("fsub", self, other)

    def __rsub__(self, other: Operand) -> Node:
        return real(other) - self

    def __mul__(self, other: Operand) -> Node:
        other = real(other)
        return other if self is ONE else self if other is ONE else _arithmetic("fmul", self, other)

    def __truediv__(self, other: Operand) -> Node:
        return Node("fdiv", self, real(other))

    def __rtruediv__(self, other: Operand) -> Node:
        return real(other) / self

    def __neg__(self) -> Node:
        if self.op == "fneg":
            return self.args[0]
        return Node("fneg", self) if self.known is None else real(-self.known + 0.0)

    def __abs__(self) -> Node:
        if self.op in ("fneg", "fabs"):
            return abs(self.args[0])
        return Node("fabs", self) if self.known is None else real(abs(self.known))

    def __lt__(self, other: Operand) -> Node:
        return _comparison("<", self, real(other))

    def __le__(self, other: Operand) -> Node:
        return _comparison("<=", self, real(other))

    def __gt__(self, other: Operand) -> Node:
        return real(other) < self

    def __ge__(self, other: Operand) -> Node:
        return real(other) <= self

    def equals(self, other: Operand) -> Node:
        if other is self and self.op in _WHOLE:
            return TRUE
        return _comparison("==", self, real(other))

    def __and__(self, other: Node) -> Node:
        if self is FALSE or other is TRUE or self is other:
            return self
        if self is TRUE or other is FALSE:
            return other
        match self, other:  # what is positive needs no absolute value to be found finite
            case Node(op="compare", args=(low, x)), Node(op="compare", args=(size, high)):
                if low is ZERO and size.op == "fabs" and size.args[0] is x:
                    other = _comparison(other.tag, x, high)
        return Node("and_", self, other, kind=self.kind)

    def __or__(self, other: Node) -> Node:
        if self is TRUE or other is FALSE or self is other:
            return self
        if self is FALSE or other is TRUE:
            return other
        if "not_" in (self.op, other.op):  # a masked comparison does its "and" for nothing
            return ~(~self & ~other)
        return Node("or_", self, other, kind=self.kind)

    def __invert__(self) -> Node:
        if self.op == "not_":
            return self.args[0]
        return FALSE if self is TRUE else TRUE if self is FALSE else Node("not_", self, kind="mask")

    def __bool__(self) -> bool:
        raise TypeError("a traced value has no truth value; use select")

    __radd__ = __add__
    __rmul__ = __mul__


def real(value: Operand) -> Node:
    return value if isinstance(value, Node) else Node("constant", tag=float(value).hex())


def integer(value: int) -> Node:
    return Node("literal", tag=value, kind="bits")


ZERO, ONE = real(0), real(1)
TRUE, FALSE = Node("literal", tag=1, kind="mask"), Node("literal", tag=0, kind="mask")
_FOLDED = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
}


def _arithmetic(op: str, a: Node, b: Node) -> Node:
    if a.known is None or b.known is None:
        return Node(op, a, b)
    return real(_FOLDED[op](a.known, b.known))


def _comparison(op: str, a: Node, b: Node) -> Node:
    if a.known is None or b.known is None:
        return Node("compare", a, b, tag=op, kind="mask")
    return TRUE if _FOLDED[op](a.known, b.known) else FALSE


def fma(a: Operand, b: Operand, c: Operand) -> Node:
    """a·b + c, rounded once."""
    return Node("fma", real(a), real(b), real(c))


def select(mask: Node, yes: Operand, no: Operand) -> Node:
    yes, no = real(yes), real(no)
    if mask is TRUE or yes is no:
        return yes
    return no if mask is FALSE else Node("select", mask, yes, no, kind=yes.kind)


_LOGIC: dict[str, Callable[..., Node]] = {
    "and_": operator.and_,
    "or_": operator.or_,
    "not_": operator.invert,
    "select": select,
}


def clamp(x: Node, low: float, high: float) -> Node:
    """NaN passes through."""
    x = select(x < low, low, x)
    return select(x > high, high, x)


def is_nan(x: Node) -> Node:
    return ~x.equals(x)


def is_finite(x: Node) -> Node:
    return abs(x) < math.inf


def is_whole(x: Node) -> Node:
    return TRUE if x.op in _WHOLE else (x - Node("floor", x)).equals(0)


def as_real(node: Node) -> Node:
    """A value of any kind as a double, to be stored."""
    return select(node, 1, 0) if node.kind == "mask" else Node("cast", node) if node.kind == "bits" else node


def from_real(node: Node, kind: Kind) -> Node:
    return node > 0 if kind == "mask" else Node("cast", node, kind=kind) if kind == "bits" else node


def items(node: Node, like: Sequence[Node]) -> Nodes:
    return tuple(Node("item", node, tag=place, kind=part.kind) for place, part in enumerate(like))


def select_lazily(mask: Node, yes: Sequence[Node], no: Sequence[Node]) -> Nodes:
    """Like `select`, but skips the work of `yes` unless some lane needs it."""
    computed = items(Node("branch", mask, *yes, *no), no)
    return tuple(
        select(mask, a, b) if a is b or mask in (TRUE, FALSE) else value
        for a, b, value in zip(yes, no, computed, strict=True)
    )


class Loop(NamedTuple):
    depth: int
    # "lanes" is vectorised even if loops run inside it; "short" has a few terms and runs inside such a
    # loop; "sample" looks at a few terms beforehand, and so does not count as a pass over the data.
    # A "narrow" one has a long body, which is emitted once, for one vector; a "gathered" one also
    # fills its lanes with the few places at which its body's branch is taken; a "serial" one has no lanes.
    role: Literal["plain", "lanes", "short", "sample", "narrow", "gathered", "serial"] = "plain"


def index(start: Node, stop: Node, loop: Loop) -> Node:
    return Node("index", start, stop, tag=loop)


class Monoid(NamedTuple):
    """How a loop accumulates. Lanes accumulate apart, so `combine` must not mind the order."""

    neutral: Nodes
    combine: Callable[[Nodes, Nodes], Nodes]
    pairwise: Callable[[Nodes, Nodes], Nodes] | None = None  # a cheaper way to join up to four terms first


def added(a: Nodes, b: Nodes) -> Nodes:
    return tuple(map(add_fused, a, b))


ANY = Monoid((FALSE,), lambda a, b: (a[0] | b[0],))
ALL = Monoid((TRUE,), lambda a, b: (a[0] & b[0],))
SUM = Monoid((ZERO,), added, added)


def fold(counter: Node, terms: Sequence[Node], monoid: Monoid) -> Nodes:
    if all(map(operator.is_, terms, monoid.neutral)):
        return monoid.neutral
    return items(Node("fold", counter, *terms, tag=monoid), terms)


def call(routine: Callable[..., Nodes], args: Sequence[Node], results: int) -> Nodes:
    """`routine(*args)` as a function of its own, so that a long routine is compiled only once."""
    return items(Node("call", *args, tag=routine), [ZERO] * results)


def checked(value: Node, fault: Node, error: type[Exception], message: str) -> Node:
    """`value`, after raising `error(message)` if `fault` holds."""
    return value if fault is FALSE else Node("check", value, fault, tag=(error, message), kind=value.kind)


def factors(term: Node) -> tuple[Node, Node] | None:
    """The two of which it is the product, if it is one."""
    if term.op == "fmul" or (term.op == "fma" and term.args[2] is ZERO):
        return term.args[0], term.args[1]
    if term.op == "fneg" and term.args[0].op == "fmul":
        return -term.args[0].args[0], term.args[0].args[1]
    return None


def add_fused(a: Node, b: Node) -> Node:
    """a + b, in one instruction if either is a product, and with b fused if both are."""
    for term, other in ((b, a), (a, b)):
        if pair := factors(term):
            return fma(*pair, other)
    return a + b


def reachable(roots: Iterable[Node]) -> list[Node]:
    seen = dict.fromkeys(roots)
    pending = list(seen)
    while pending:
        for arg in pending.pop().args:
            if arg not in seen:
                seen[arg] = None
                pending.append(arg)
    return list(seen)


def _passes_before(fold: Node) -> int:
    earlier = (node for node in reachable(fold.args) if node.op == "fold" and node.free <= fold.free)
    return max((node.passes + (node.args[0].tag.role != "sample") for node in earlier), default=0)


def substituted(roots: Sequence[Node], replacements: Mapping[Node, Node]) -> Nodes:
    done = dict(replacements)

    def rebuilt(node: Node) -> Node:
        if node not in done:
            done[node] = node.with_args(*map(rebuilt, node.args))
        return done[node]

    return tuple(map(rebuilt, roots))
