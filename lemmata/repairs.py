"""The slips that people make, as small edits of a syntax tree that would undo them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain

from lemmata import trees
from lemmata.reading import Node
from lemmata.reading import clauses as c
from lemmata.reading.naming import is_transposition
from lemmata.reading.syntax import gathered, joined, stem, walk
from lemmata.reading.templates import rewritten
from lemmata.trees import Pair

Path = tuple[int, ...]
Change = tuple[Node, str]  # a new part, and the advice to write it

_TURN = 15  # edits of one side before the other has its turn
WRAPPERS = ("exp", "log", "ln")
_DENSITIES = ("p", "q", "P", "Pr", "Pbb")
_SHIFTED = ("Gamma", "psi")
_COUNTS = ("n", "N")
_FRAMES = ("list", "relation", "table", "row", "dots")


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
        if part.kind not in _FRAMES and (rank < 4 or unlikely):
            found += [(rank, path, each) for each in _common(part, is_term, side, other)]
            found += [(rank + 2, path, each) for each in _rarer(part, is_term, parent, other)]
            found += [(rank + 3, path, each) for each in _unlikely(part, is_term, other) if unlikely]
    distinct: dict[Node, Edit] = {}
    for _, path, change in sorted(found, key=lambda each: each[0]):
        distinct.setdefault(_with(side, path, change[0]), Edit(pair, at, path, *change))
    return [edit for mended, edit in distinct.items() if not any(map(_is_first_power, walk(mended)))]


def _is_first_power(node: Node) -> bool:
    is_raised = node.kind == "sup" and trees.bare(node.args[1]).has("number", "1")
    return is_raised and not c.is_variable(node) and node.args[0].kind != "sub"


def places(node: Node, path: Path = (), is_term: bool = True) -> Iterator[tuple[Path, Node, bool]]:
    """Each part that may be edited, and whether it is a whole term."""
    yield path, node, is_term
    if c.is_variable(node) or trees.is_call(node) and stem(node.args[0]).text in _DENSITIES:
        return
    for at, part in enumerate(node.args):
        is_name = at == 0 and (node.kind == "prefix" or trees.is_call(node))
        is_order = node.kind == "derivative" and at > 0 or node.kind == "integral" and at > 2
        is_mark = node.kind in ("sup", "sub") and at == 1 and (is_transposition(part) or node.kind == "sub")
        is_bound = node.kind == "big" and at < 2
        if part and not (is_bound or is_name or is_order or is_mark or part.kind == "sign"):
            is_whole = node.kind == "sum" or node.kind in ("group", "row", "list") and part.kind != "sum"
            yield from places(part, (*path, at), is_whole or node.kind == "sup" and at == 1)


def at_path(node: Node, path: Path) -> Node:
    return at_path(node.args[path[0]], path[1:]) if path else node


def _with(node: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    at = path[0]
    if node.kind == "apply" and (at == 0 and not c.is_variable(new) or path == (1,) and new.kind != "group"):
        node = replace(node, kind="product")
    return node.with_args(*node.args[:at], _with(node.args[at], path[1:], new), *node.args[at + 1 :])


def _number(value: int, like: Node) -> Node:
    number = trees.made("number", str(abs(value)), like)
    return number if value >= 0 else trees.made("unary", "-", like, number)


def _times(factor: Node, part: Node) -> Node:
    return joined("product", [factor, trees.grouped(part)])


def _root(part: Node) -> Node:
    return joined("sup", [trees.grouped(part), joined("frac", [_number(1, part), _number(2, part)])])


def _shifted(part: Node) -> Iterator[Change]:
    yield joined("sum", [part, _number(1, part)]), "add 1"
    yield joined("sum", [part, _number(-1, part)]), "subtract 1"


def _may_be_matrix(name: str) -> bool:
    return name[0].isupper() or "bold" in name


def _common(part: Node, is_term: bool, side: Node, other: Node) -> Iterator[Change]:
    if part.has("unary", "-"):
        yield part.args[0], "change the sign"
    elif is_term:
        yield trees.made("unary", "-", part, trees.grouped(part)), "change the sign"
    if part.kind == "number" and part.text.isdigit() and len(part.text) < 6:
        value = int(part.text)
        others = (new for new in (value + 1, value - 1, 2 * value) if 0 < new != value)
        yield from ((_number(new, part), f"write {new} for {value}") for new in others)
    yield from _of_powers(part)
    if part.kind == "frac" or part.has("binary", "/"):
        yield part.with_args(*part.args[::-1]), "turn the fraction over"
    if part.kind in ("prefix", "apply") and part.args[0].text in WRAPPERS:
        yield trees.grouped(part.args[1]), f"drop the {part.args[0].text}"
    if part.has("big", "sum", "prod"):
        yield from _of_ranges(part, side, other)
    if part.kind == "product" or part.has("binary", "cdot"):
        yield from _of_products(part, side, other)
    for at in range(len(part.args) - 1) if part.kind == "sum" and len(part.args) > 2 else ():
        if part.args[at + 1].kind != "unary":
            merged = _times(trees.grouped(part.args[at]), part.args[at + 1])
            yield part.with_args(*part.args[:at], merged, *part.args[at + 2 :]), "multiply where it adds"
    if part.kind == "apply" and part.args[0].text in _SHIFTED:
        head, brackets = part.args
        for argument, advice in _shifted(brackets.args[0]):
            yield part.with_args(head, brackets.with_args(argument)), f"{advice} in the argument"


def _rarer(part: Node, is_term: bool, parent: Node, other: Node) -> Iterator[Change]:
    if "frac" in (part.kind, parent.kind) and any(each.has("name", "pi") for each in walk(part)):
        yield _root(part), "take its root"  # a normalising constant
    is_base = c.is_variable(part) or part.has("group", "()", "[]")
    for count in _counts(other) if is_base and parent.kind != "sup" else ():
        yield joined("sup", [part, count]), f"raise it to the power {trees.shown(count)}"
    if part.has("name", "pi") and not is_term:
        yield trees.grouped(_times(_number(2, part), part)), "double it"
    if part.has("group", "()", "[]", "||", "{}") or part.kind == "frac":
        yield from _wrapped(part, other)
    if part.has("group", "{}"):
        return
    theirs = trees.variables(other)
    if is_term and part.kind != "number":
        yield _times(_number(2, part), part), "double it"
        yield joined("frac", [part, _number(2, part)]), "halve it"
        yield from ((_times(n, part), f"multiply it by {n.text}") for n in theirs if n.text in _COUNTS)
    if part.has("group", "()", "[]") and any(
        is_transposition(each.args[1]) for each in walk(part) if each.kind == "sup"
    ):
        yield joined("sup", [part, _number(-1, part)]), "invert it"
    is_exponent = parent.kind == "sup" and parent.args[0] is not part or parent.has("group", "{}")
    if is_exponent and part.kind in ("name", "sum") or part.text in _COUNTS and parent.kind == "frac":
        yield from ((trees.grouped(new), advice) for new, advice in _shifted(part))
    # Both letters must be in the other side, or the step may be using that they are equal.
    for twin in theirs if part in theirs else ():
        is_scalar = part.kind == "name" and (twin.text + part.text).islower() and "bold" not in part.text
        is_alike = stem(twin) == stem(part) or is_scalar and len(theirs) <= 4
        if twin != part and is_alike and twin.kind == part.kind:
            yield twin, f"write {trees.shown(twin)} for it"


def _counts(side: Node) -> list[Node]:
    """The lengths of its products."""
    return list(
        dict.fromkeys(each.args[1] for each in walk(side) if each.has("big", "prod") and each.args[1])
    )


def _wrapped(part: Node, other: Node) -> Iterator[Change]:
    """The part under each function that the other side uses."""
    heads = (each.args[0] for each in walk(other) if each.kind in ("prefix", "apply"))
    for head in dict.fromkeys(each for each in heads if each.text in WRAPPERS):
        yield joined("apply", [head, joined("group", [part], "()")]), f"take its {head.text}"
    if any(each.kind == "root" for each in walk(other)):
        yield _root(part), "take its root"


def _unlikely(part: Node, is_term: bool, other: Node) -> Iterator[Change]:
    if is_term:
        counts = dict.fromkeys(each for each in walk(other) if each.has("name", *_COUNTS))
        yield from ((joined("frac", [part, n]), f"divide it by {n.text}") for n in counts)
        yield from ((_times(n, part), f"multiply it by {n.text}") for n in counts)
        yield joined("frac", [_number(1, part), part]), "take its reciprocal"
        yield joined("sup", [trees.grouped(part), _number(2, part)]), "square it"
    if c.is_variable(part):
        yield from ((trees.grouped(new), advice) for new, advice in _shifted(part))
        yield joined("frac", [_number(1, part), part]), "take its reciprocal"
    if c.is_variable(part) or part.has("group", "()", "[]"):
        yield joined("sup", [part, trees.made("name", "top", part)]), "transpose it"
        yield joined("sup", [part, _number(-1, part)]), "invert it"
    if is_term or part.kind in ("prefix", "name") or part.has("group", "||"):
        yield _root(part), "take its root"
    if part.kind == "product":
        yield part.with_args(*part.args[::-1]), "reverse the product"
    if part.kind == "group" and part.args[0].has("list", ",", "||") and len(part.args[0].args) == 2:
        yield part.with_args(part.args[0].with_args(*part.args[0].args[::-1])), "swap the arguments"


def _of_powers(part: Node) -> Iterator[Change]:
    if part.kind == "sup" and not c.is_variable(part) and part.args[0].text != "e":
        yield part.args[0], f"drop the {'transposition' if is_transposition(part.args[1]) else 'power'}"
    if part.kind == "root":
        yield trees.grouped(max(part.args, key=trees.size)), "drop the root"
    if c.is_variable(part) or part.kind == "sub" or part.has("group", "()", "[]", "‖‖", "||"):
        yield joined("sup", [part, _number(2, part)]), "square it"
    elif trees.is_operator(part):
        yield joined("sup", [trees.grouped(part), _number(2, part)]), "square it"
    if c.is_variable(trees.bare(part)) and _may_be_matrix(stem(trees.bare(part)).text):
        yield joined("sup", [part, trees.made("name", "top", part)]), "transpose it"
        yield joined("sup", [part, _number(-1, part)]), "invert it"


def _of_ranges(part: Node, side: Node, other: Node) -> Iterator[Change]:
    if part.text == "sum":
        yield replace(part, text="prod"), "write a product for the sum"
    else:
        yield replace(part, text="sum"), "write a sum for the product"
    below, bound = part.args[0], trees.bound_by(part)
    if c.signs(below) == ["="] and below.args[2].has("number", "0", "1"):
        start = _number(1 - int(below.args[2].text), below.args[2])
        yield _with(part, (0, 2), start), f"start at {start.text}"
    indices = {name for each in (*walk(side), *walk(other)) for name in trees.bound_by(each)}
    for name in sorted(indices & set(c.variables(part.args[2])) - set(bound), key=trees.key):
        renamed = rewritten(below, dict.fromkeys(bound, name).get)
        yield _with(part, (0,), renamed), f"let it run over {name.text}"


def _of_products(part: Node, side: Node, other: Node) -> Iterator[Change]:
    factors = part.args
    for at, factor in enumerate(factors):
        is_scalar = factor.kind == "name" and (factor.text == "N" or not _may_be_matrix(factor.text))
        is_plain = is_scalar or factor.kind == "number" or factor.kind == "frac" and trees.size(factor) < 6
        # A factor with a letter of its own may be 1 for a reason that the page does not give.
        if is_plain and trees.keys(factor) <= trees.keys(other):
            yield gathered("product", [*factors[:at], *factors[at + 1 :]]), "drop a factor"
    for at in range(len(factors) - 1):
        if all(any(map(_may_be_matrix, trees.keys(each))) for each in factors[at : at + 2]):
            exchanged = (*factors[:at], factors[at + 1], factors[at], *factors[at + 2 :])
            yield part.with_args(*exchanged), f"exchange factors {at + 1} and {at + 2}"
    powers = (each for each in (*walk(other), *walk(side)) if each.kind == "sup" and part.kind == "product")
    for inverse in dict.fromkeys(each for each in powers if each.args[1].written.strip("{}") == "-1"):
        for at in range(1, len(factors) + 1) if c.is_variable(inverse.args[0]) else ():
            restored = part.with_args(*factors[:at], inverse, *factors[at:])
            yield restored, f"restore a factor {trees.shown(inverse)}"
