"""The slips that people make, as small edits of a syntax tree that would undo them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain

from lemmata.reading import Node
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.naming import is_transposition
from lemmata.syntax.templates import rewritten
from lemmata.syntax.tree import (
    Apply,
    Big,
    Binary,
    Derivative,
    Dots,
    Frac,
    Group,
    Integral,
    Listing,
    Name,
    Number,
    Prefix,
    Product,
    Relation,
    Root,
    Row,
    Sign,
    Sub,
    Sum,
    Sup,
    Table,
    Unary,
    gathered,
    is_a,
    joined,
    stem,
    walk,
)
from lemmata.syntax.trees import Pair

Path = tuple[int, ...]
Change = tuple[Node, str]  # a new part, and the advice to write it

_TURN = 15  # edits of one side before the other has its turn
WRAPPERS = ("exp", "log", "ln")
_DENSITIES = ("p", "q", "P", "Pr", "Pbb")
_SHIFTED = ("Gamma", "psi")
_COUNTS = ("n", "N")
_FRAMES = (Listing, Relation, Table, Row, Dots)


@dataclass(frozen=True)
class Edit:
    """A `new` part at `path` in side number `at` of a `pair`."""

    pair: Pair
    at: int
    path: Path
    new: Node
    advice: str

    @property
    def part(self) -> Node:
        return at_path(self.pair[self.at], self.path)

    @property
    def mended(self) -> Pair:
        side = _with(self.pair[self.at], self.path, self.new)
        return (self.pair[0], side) if self.at else (side, self.pair[1])

    @property
    def control(self) -> Pair:
        """The mended pair, spoilt at the same place. If this holds too, the place does not matter."""
        return replace(self, new=trees.grouped(_times(_number(7, self.new), self.new))).mended


def edits(pair: Pair, models: Mapping[int, Node], unlikely: bool = False) -> list[Edit]:
    """Edits to the sides numbered in `models`, the likeliest first: those in parts that a side's model lacks.

    Where givens may be missing, an `unlikely` edit too often mends a step by chance.
    """
    each_side = (enumerate(_of_side(pair, at, model, unlikely)) for at, model in models.items())
    return [edit for _, edit in sorted(chain(*each_side), key=lambda each: each[0] // _TURN)]


def _of_side(pair: Pair, at: int, other: Node, unlikely: bool) -> list[Edit]:
    side, shared = pair[at], set(walk(other))
    found: list[tuple[int, Path, Change]] = []
    for path, part, is_term in places(side):
        parent = at_path(side, path[:-1])
        rank = 0 if part not in shared else 1 if path and parent not in shared else 4
        if not isinstance(part, _FRAMES) and (rank < 4 or unlikely):
            found += [(rank, path, each) for each in _common(part, is_term, side, other)]
            found += [(rank + 2, path, each) for each in _rarer(part, is_term, parent, other)]
            found += [(rank + 3, path, each) for each in _unlikely(part, is_term, other) if unlikely]
    distinct: dict[Node, Edit] = {}
    for _, path, change in sorted(found, key=lambda each: each[0]):
        distinct.setdefault(_with(side, path, change[0]), Edit(pair, at, path, *change))
    return [edit for mended, edit in distinct.items() if not any(map(_is_first_power, walk(mended)))]


def _is_first_power(node: Node) -> bool:
    is_raised = isinstance(node, Sup) and is_a(trees.bare(node.script), Number, "1")
    return is_raised and not c.is_variable(node) and not isinstance(node.args[0], Sub)


def places(node: Node, path: Path = (), is_term: bool = True) -> Iterator[tuple[Path, Node, bool]]:
    """Each part that may be edited, and whether it is a whole term."""
    yield path, node, is_term
    if c.is_variable(node) or trees.is_call(node) and stem(node.head).text in _DENSITIES:
        return
    for at, part in enumerate(node.args):
        is_name = at == 0 and (isinstance(node, Prefix) or trees.is_call(node))
        is_order = isinstance(node, Derivative) and at > 0 or isinstance(node, Integral) and at > 2
        is_mark = (
            isinstance(node, Sup | Sub) and at == 1 and (is_transposition(part) or isinstance(node, Sub))
        )
        is_bound = isinstance(node, Big) and at < 2
        if part and not (is_bound or is_name or is_order or is_mark or isinstance(part, Sign)):
            is_whole = (
                isinstance(node, Sum) or isinstance(node, Group | Row | Listing) and not isinstance(part, Sum)
            )
            yield from places(part, (*path, at), is_whole or isinstance(node, Sup) and at == 1)


def at_path(node: Node, path: Path) -> Node:
    return at_path(node.args[path[0]], path[1:]) if path else node


def _with(node: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    at = path[0]
    if isinstance(node, Apply) and (
        at == 0 and not c.is_variable(new) or path == (1,) and not isinstance(new, Group)
    ):
        node = Product("", node.args).at(node)
    return node.with_args(*node.args[:at], _with(node.args[at], path[1:], new), *node.args[at + 1 :])


def _number(value: int, like: Node) -> Node:
    number = trees.made(Number, str(abs(value)), like)
    return number if value >= 0 else trees.made(Unary, "-", like, number)


def _times(factor: Node, part: Node) -> Node:
    return joined(Product, [factor, trees.grouped(part)])


def _root(part: Node) -> Node:
    return joined(Sup, [trees.grouped(part), joined(Frac, [_number(1, part), _number(2, part)])])


def _shifted(part: Node) -> Iterator[Change]:
    yield joined(Sum, [part, _number(1, part)]), "add 1"
    yield joined(Sum, [part, _number(-1, part)]), "subtract 1"


def _may_be_matrix(name: str) -> bool:
    return name[0].isupper() or "bold" in name


def _common(part: Node, is_term: bool, side: Node, other: Node) -> Iterator[Change]:
    if is_a(part, Unary, "-"):
        yield part.operand, "change the sign"
    elif is_term:
        yield trees.made(Unary, "-", part, trees.grouped(part)), "change the sign"
    if isinstance(part, Number) and part.text.isdigit() and len(part.text) < 6:
        value = int(part.text)
        others = (new for new in (value + 1, value - 1, 2 * value) if 0 < new != value)
        yield from ((_number(new, part), f"write {new} for {value}") for new in others)
    yield from _of_powers(part)
    if isinstance(part, Frac) or is_a(part, Binary, "/"):
        yield part.with_args(*part.args[::-1]), "turn the fraction over"
    if isinstance(part, Prefix | Apply) and part.head.text in WRAPPERS:
        yield trees.grouped(part.argument), f"drop the {part.head.text}"
    if is_a(part, Big, "sum", "prod"):
        yield from _of_ranges(part, side, other)
    if isinstance(part, Product) or is_a(part, Binary, "cdot"):
        yield from _of_products(part, side, other)
    for at in range(len(part.args) - 1) if isinstance(part, Sum) and len(part.args) > 2 else ():
        if not isinstance(part.args[at + 1], Unary):
            merged = _times(trees.grouped(part.args[at]), part.args[at + 1])
            yield part.with_args(*part.args[:at], merged, *part.args[at + 2 :]), "multiply where it adds"
    if isinstance(part, Apply) and part.head.text in _SHIFTED:
        head, brackets = part.args
        for argument, advice in _shifted(brackets.args[0]):
            yield part.with_args(head, brackets.with_args(argument)), f"{advice} in the argument"


def _rarer(part: Node, is_term: bool, parent: Node, other: Node) -> Iterator[Change]:
    if Frac in (type(part), type(parent)) and any(is_a(each, Name, "pi") for each in walk(part)):
        yield _root(part), "take its root"  # a normalising constant
    is_base = c.is_variable(part) or is_a(part, Group, "()", "[]")
    for count in _counts(other) if is_base and not isinstance(parent, Sup) else ():
        yield joined(Sup, [part, count]), f"raise it to the power {trees.shown(count)}"
    if is_a(part, Name, "pi") and not is_term:
        yield trees.grouped(_times(_number(2, part), part)), "double it"
    if is_a(part, Group, "()", "[]", "||", "{}") or isinstance(part, Frac):
        yield from _wrapped(part, other)
    if is_a(part, Group, "{}"):
        return
    theirs = trees.variables(other)
    if is_term and not isinstance(part, Number):
        yield _times(_number(2, part), part), "double it"
        yield joined(Frac, [part, _number(2, part)]), "halve it"
        yield from ((_times(n, part), f"multiply it by {n.text}") for n in theirs if n.text in _COUNTS)
    if is_a(part, Group, "()", "[]") and any(
        is_transposition(each.script) for each in walk(part) if isinstance(each, Sup)
    ):
        yield joined(Sup, [part, _number(-1, part)]), "invert it"
    is_exponent = isinstance(parent, Sup) and parent.base is not part or is_a(parent, Group, "{}")
    if is_exponent and isinstance(part, Name | Sum) or part.text in _COUNTS and isinstance(parent, Frac):
        yield from ((trees.grouped(new), advice) for new, advice in _shifted(part))
    # Both letters must be in the other side, or the step may be using that they are equal.
    for twin in theirs if part in theirs else ():
        is_scalar = isinstance(part, Name) and (twin.text + part.text).islower() and "bold" not in part.text
        is_alike = stem(twin) == stem(part) or is_scalar and len(theirs) <= 4
        if twin != part and is_alike and type(twin) is type(part):
            yield twin, f"write {trees.shown(twin)} for it"


def _counts(side: Node) -> list[Node]:
    """The lengths of its products."""
    return list(dict.fromkeys(each.above for each in walk(side) if is_a(each, Big, "prod") and each.above))


def _wrapped(part: Node, other: Node) -> Iterator[Change]:
    """The part under each function that the other side uses."""
    heads = (each.head for each in walk(other) if isinstance(each, Prefix | Apply))
    for head in dict.fromkeys(each for each in heads if each.text in WRAPPERS):
        yield joined(Apply, [head, joined(Group, [part], "()")]), f"take its {head.text}"
    if any(isinstance(each, Root) for each in walk(other)):
        yield _root(part), "take its root"


def _unlikely(part: Node, is_term: bool, other: Node) -> Iterator[Change]:
    if is_term:
        counts = dict.fromkeys(each for each in walk(other) if is_a(each, Name, *_COUNTS))
        yield from ((joined(Frac, [part, n]), f"divide it by {n.text}") for n in counts)
        yield from ((_times(n, part), f"multiply it by {n.text}") for n in counts)
        yield joined(Frac, [_number(1, part), part]), "take its reciprocal"
        yield joined(Sup, [trees.grouped(part), _number(2, part)]), "square it"
    if c.is_variable(part):
        yield from ((trees.grouped(new), advice) for new, advice in _shifted(part))
        yield joined(Frac, [_number(1, part), part]), "take its reciprocal"
    if c.is_variable(part) or is_a(part, Group, "()", "[]"):
        yield joined(Sup, [part, trees.made(Name, "top", part)]), "transpose it"
        yield joined(Sup, [part, _number(-1, part)]), "invert it"
    if is_term or isinstance(part, Prefix | Name) or is_a(part, Group, "||"):
        yield _root(part), "take its root"
    if isinstance(part, Product):
        yield part.with_args(*part.args[::-1]), "reverse the product"
    if isinstance(part, Group) and is_a(part.body, Listing, ",", "||") and len(part.body.args) == 2:
        yield part.with_args(part.body.with_args(*part.body.args[::-1])), "swap the arguments"


def _of_powers(part: Node) -> Iterator[Change]:
    if isinstance(part, Sup) and not c.is_variable(part) and part.base.text != "e":
        yield part.base, f"drop the {'transposition' if is_transposition(part.script) else 'power'}"
    if isinstance(part, Root):
        yield trees.grouped(max(part.args, key=trees.size)), "drop the root"
    if c.is_variable(part) or isinstance(part, Sub) or is_a(part, Group, "()", "[]", "‖‖", "||"):
        yield joined(Sup, [part, _number(2, part)]), "square it"
    elif trees.is_operator(part):
        yield joined(Sup, [trees.grouped(part), _number(2, part)]), "square it"
    if c.is_variable(trees.bare(part)) and _may_be_matrix(stem(trees.bare(part)).text):
        yield joined(Sup, [part, trees.made(Name, "top", part)]), "transpose it"
        yield joined(Sup, [part, _number(-1, part)]), "invert it"


def _of_ranges(part: Node, side: Node, other: Node) -> Iterator[Change]:
    if part.text == "sum":
        yield part.with_text("prod"), "write a product for the sum"
    else:
        yield part.with_text("sum"), "write a sum for the product"
    below, bound = part.args[0], trees.bound_by(part)
    if c.is_link(below, "=") and is_a(below.right, Number, "0", "1"):
        start = _number(1 - int(below.right.text), below.right)
        yield _with(part, (0, 2), start), f"start at {start.text}"
    indices = {name for each in (*walk(side), *walk(other)) for name in trees.bound_by(each)}
    for name in sorted(indices & set(c.variables(part.args[2])) - set(bound), key=trees.key):
        renamed = rewritten(below, dict.fromkeys(bound, name).get)
        yield _with(part, (0,), renamed), f"let it run over {name.text}"


def _of_products(part: Node, side: Node, other: Node) -> Iterator[Change]:
    factors = part.args
    for at, factor in enumerate(factors):
        is_scalar = isinstance(factor, Name) and (factor.text == "N" or not _may_be_matrix(factor.text))
        is_plain = (
            is_scalar or isinstance(factor, Number) or isinstance(factor, Frac) and trees.size(factor) < 6
        )
        # A factor with a letter of its own may be 1 for a reason that the page does not give.
        if is_plain and trees.keys(factor) <= trees.keys(other):
            yield gathered(Product, [*factors[:at], *factors[at + 1 :]]), "drop a factor"
    for at in range(len(factors) - 1):
        if all(any(map(_may_be_matrix, trees.keys(each))) for each in factors[at : at + 2]):
            exchanged = (*factors[:at], factors[at + 1], factors[at], *factors[at + 2 :])
            yield part.with_args(*exchanged), f"exchange factors {at + 1} and {at + 2}"
    powers = (
        each for each in (*walk(other), *walk(side)) if isinstance(each, Sup) and isinstance(part, Product)
    )
    for inverse in dict.fromkeys(each for each in powers if each.script.written.strip("{}") == "-1"):
        for at in range(1, len(factors) + 1) if c.is_variable(inverse.base) else ():
            restored = part.with_args(*factors[:at], inverse, *factors[at:])
            yield restored, f"restore a factor {trees.shown(inverse)}"
