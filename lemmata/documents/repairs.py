"""The slips that people make, as small edits that would undo them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from lemmata.documents import trees
from lemmata.reading import Node
from lemmata.reading import clauses as c
from lemmata.reading.naming import is_transposition
from lemmata.reading.syntax import gathered, joined, stem, walk

_WRAPPERS = ("exp", "log", "ln")
_DENSITIES = ("p", "q", "P", "Pr", "Pbb")
_SHIFTED = ("Gamma", "psi")


@dataclass(frozen=True)
class Edit:
    side: Node  # the whole side, mended
    advice: str
    part: Node
    control: Node  # the mended side, spoilt at the same place: if this holds too, the place does not matter
    rank: int = 0  # its place among the edits of its side


def edits(side: Node, other: Node) -> list[Edit]:
    """Edits to one side, with those in the parts that the other side lacks first."""
    shared = set(walk(other))
    found: list[tuple[int, Edit]] = []
    for path, part, is_term in _parts(side, (), True):
        rank = 0 if part not in shared else 1 if path and _at(side, path[:-1]) not in shared else 2
        if rank < 2:
            changes = _changes(part, is_term, side, other)
            found += [(rank, _edit(side, path, new, advice)) for new, advice in changes]
            rarer = _rarer_changes(part, is_term, _at(side, path[:-1]), other)
            found += [(rank + 2, _edit(side, path, new, advice)) for new, advice in rarer]
    ranked = (each for _, each in sorted(found, key=lambda each: each[0]))
    distinct = {each.side: each for each in ranked if not _has_first_power(each.side)}.values()
    return [replace(each, rank=k) for k, each in enumerate(distinct)]


def _edit(side: Node, path: tuple[int, ...], new: Node, advice: str) -> Edit:
    spoilt = trees.grouped(joined("product", [trees.made("number", "7", new), joined("group", [new], "()")]))
    return Edit(_with(side, path, new), advice, _at(side, path), _with(side, path, spoilt))


def _has_first_power(side: Node) -> bool:
    return any(
        each.kind == "sup"
        and trees.bare(each.args[1]).has("number", "1")
        and not c.is_variable(each)
        and each.args[0].kind != "sub"
        for each in walk(side)
    )


def _parts(node: Node, path: tuple[int, ...], is_term: bool) -> Iterator[tuple[tuple[int, ...], Node, bool]]:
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
            yield from _parts(part, (*path, at), is_whole or node.kind == "sup" and at == 1)


def _at(node: Node, path: tuple[int, ...]) -> Node:
    return _at(node.args[path[0]], path[1:]) if path else node


def _with(node: Node, path: tuple[int, ...], new: Node) -> Node:
    if not path:
        return new
    at = path[0]
    if node.kind == "apply" and (at == 0 and not c.is_variable(new) or path == (1,) and new.kind != "group"):
        node = replace(node, kind="product")
    return node.with_args(*node.args[:at], _with(node.args[at], path[1:], new), *node.args[at + 1 :])


def _changes(part: Node, is_term: bool, side: Node, other: Node) -> Iterator[tuple[Node, str]]:
    def number(value: int) -> Node:
        return trees.made("number", str(value), part)

    if part.kind in ("list", "relation", "table", "row", "dots"):
        return
    if part.has("unary", "-"):
        yield part.args[0], "change the sign"
    elif is_term:
        yield trees.made("unary", "-", part, trees.grouped(part)), "change the sign"
    if part.kind == "number" and part.text.isdigit() and len(part.text) < 6:
        value = int(part.text)
        for new in dict.fromkeys([value + 1, value - 1, 2 * value]):
            yield from [(number(new), f"write {new} for {value}")] * (new > 0 and new != value)
    yield from _of_powers(part, number(2))
    yield from _of_operators(part, side, other)
    if part.kind == "product" or part.has("binary", "cdot"):
        yield from _of_products(part, side, other)
    if part.kind == "sum":
        for at in range(len(part.args) - 1):
            if part.args[at + 1].kind != "unary" and len(part.args) > 2:
                merged = joined("product", [trees.grouped(each) for each in part.args[at : at + 2]])
                yield (
                    gathered("sum", [*part.args[:at], merged, *part.args[at + 2 :]]),
                    "multiply where it adds",
                )
    if part.kind == "apply" and part.args[0].text in _SHIFTED:
        for shift, advice in (
            (number(1), "add 1 to"),
            (trees.made("unary", "-", part, number(1)), "take 1 from"),
        ):
            argument = part.args[1].with_args(joined("sum", [part.args[1].args[0], shift]))
            yield part.with_args(part.args[0], argument), f"{advice} the argument"


def _rarer_changes(part: Node, is_term: bool, parent: Node, other: Node) -> Iterator[tuple[Node, str]]:
    one, two = (trees.made("number", text, part) for text in "12")
    if part.kind in ("list", "relation", "table", "row", "dots") or part.has("group", "{}"):
        return
    is_exponent = parent.kind == "sup" and parent.args[0] is not part or parent.has("group", "{}")
    theirs = trees.variables(other)
    if is_term and part.kind != "number":
        yield joined("product", [two, trees.grouped(part)]), "double it"
        yield joined("frac", [part, two]), "halve it"
        for count in (each for each in theirs if each.text in ("n", "N")):
            yield joined("product", [count, trees.grouped(part)]), f"multiply it by {count.text}"
    if is_exponent and part.kind in ("name", "sum") or part.text in ("n", "N") and parent.kind == "frac":
        yield trees.grouped(joined("sum", [part, one])), "add 1"
        yield trees.grouped(joined("sum", [part, trees.made("unary", "-", part, one)])), "subtract 1"
    # Both letters must be in the other side, or the step may be using that they are equal.
    for twin in theirs if part in theirs else ():
        is_scalar = part.kind == "name" and (twin.text + part.text).islower() and "bold" not in part.text
        is_alike = stem(twin) == stem(part) or is_scalar and len(theirs) <= 4
        if twin != part and is_alike and twin.kind == part.kind:
            yield twin, f"write {trees.shown(twin)} for it"


def _of_powers(part: Node, two: Node) -> Iterator[tuple[Node, str]]:
    if part.kind == "sup" and not c.is_variable(part) and part.args[0].text != "e":
        what = "transposition" if is_transposition(part.args[1]) else "power"
        yield part.args[0], f"drop the {what}"
    if part.kind == "root":
        yield trees.grouped(max(part.args, key=trees.size)), "drop the root"
    if c.is_variable(part) or part.kind == "sub" or part.has("group", "()", "[]"):
        yield joined("sup", [part, two]), "square it"
    if c.is_variable(part) and (stem(part).text[0].isupper() or "bold" in stem(part).text):
        yield joined("sup", [part, trees.made("name", "top", part)]), "transpose it"
        yield joined("sup", [part, trees.made("unary", "-", part, replace(two, text="1"))]), "invert it"


def _of_operators(part: Node, side: Node, other: Node) -> Iterator[tuple[Node, str]]:
    if part.kind == "frac" or part.has("binary", "/"):
        yield part.with_args(*part.args[::-1]), "turn the fraction over"
    if part.kind in ("prefix", "apply") and part.args[0].text in _WRAPPERS:
        yield trees.grouped(part.args[1]), f"drop the {part.args[0].text}"
    if part.has("big", "sum", "prod"):
        swapped, advice = (
            ("prod", "a product for the sum") if part.text == "sum" else ("sum", "a sum for the product")
        )
        yield replace(part, text=swapped), f"write {advice}"
        below = part.args[0]
        if c.signs(below) == ["="] and below.args[2].has("number", "0", "1"):
            start = replace(below.args[2], text=str(1 - int(below.args[2].text)))
            yield (
                part.with_args(below.with_args(*below.args[:2], start), *part.args[1:]),
                f"start at {start.text}",
            )
        bound = trees.bound_by(part)
        others = {name for each in (*walk(side), *walk(other)) for name in trees.bound_by(each)}
        for name in sorted(others & set(c.variables(part.args[2])) - set(bound), key=trees.key):
            below = trees.rewritten(part.args[0], lambda each, name=name: name if each in bound else None)  # type: ignore[misc]
            yield part.with_args(below, *part.args[1:]), f"let it run over {name.text}"


def _of_products(part: Node, side: Node, other: Node) -> Iterator[tuple[Node, str]]:
    factors = part.args
    for at, factor in enumerate(factors):
        rest = [*factors[:at], *factors[at + 1 :]]
        # A factor with a letter of its own may be 1 for a reason that the page does not give.
        is_plain = factor.kind in ("number", "name") or factor.kind == "frac" and trees.size(factor) < 6
        may_be_matrix = factor.kind == "name" and (
            factor.text[0].isupper() and factor.text != "N" or "bold" in factor.text
        )
        if is_plain and not may_be_matrix and trees.keys(factor) <= trees.keys(other):
            yield gathered("product", rest), "drop a factor"
    for at in range(len(factors) - 1):
        if all(
            any(name[0].isupper() or "bold" in name for name in trees.keys(each))
            for each in factors[at : at + 2]
        ):
            exchanged = (*factors[:at], factors[at + 1], factors[at], *factors[at + 2 :])
            yield part.with_args(*exchanged), f"exchange factors {at + 1} and {at + 2}"
    if part.kind == "product":
        inverses = [
            each
            for each in (*walk(other), *walk(side))
            if each.kind == "sup" and each.args[1].written.strip("{}") == "-1"
        ]
        for inverse in dict.fromkeys(each for each in inverses if c.is_variable(each.args[0])):
            for at in range(1, len(factors) + 1):
                yield (
                    part.with_args(*factors[:at], inverse, *factors[at:]),
                    f"restore a factor {trees.shown(inverse)}",
                )
