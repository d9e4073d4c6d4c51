"""Putting a page's earlier equations into a claim, and setting aside what both of its sides share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from lemmata.documents.page import Given
from lemmata.reading import Node
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.double_signs import has_double_sign, signed
from lemmata.syntax.templates import rewritten
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Big,
    Binary,
    Derivative,
    Evaluated,
    Group,
    Integral,
    Listing,
    Name,
    Number,
    Postfix,
    Prefix,
    Product,
    Relation,
    Sub,
    Sum,
    Unary,
    Word,
    gathered,
    is_a,
    joined,
    stem,
    walk,
)
from lemmata.syntax.trees import Pair

_DENSITIES = ("p", "P", "Pr", "Pbb", "q", "E", "Ebb", "Var", "Cov", "H", "h", "I", "KL")
_LARGEST = 3000  # nodes, after substitution


def substituted(pair: Pair, equations: Sequence[Given], everywhere: bool) -> tuple[Pair, list[Given]]:
    """The sides with the equations applied: `everywhere`, or to what stands on one side only."""
    used: list[Given] = []
    for _ in range(3):
        fresh = [each for each in equations if each not in used]
        parts = [set(walk(side)) for side in pair]
        shared = set() if everywhere else parts[0] & parts[1]

        def change(node: Node, fresh: list[Given] = fresh, shared: set[Node] = shared) -> Node | None:
            for equation in fresh if node.args and node not in shared else ():
                if (value := _applied(equation, node)) is not None:
                    used.append(equation)
                    return value
            return None

        changed = rewritten(pair[0], change), rewritten(pair[1], change)
        if changed == pair or sum(map(trees.size, changed)) > _LARGEST:
            break
        pair = changed
    return pair, list(dict.fromkeys(used))


def _applied(equation: Given, node: Node) -> Node | None:
    subject, value = equation.subject, equation.value
    if isinstance(subject, Apply) and _differentiand(node) == subject.head:
        is_open = trees.is_call(subject) and stem(subject.head).text not in _DENSITIES
        return rewritten(node, {subject.head: trees.grouped(value)}.get) if is_open else None
    if type(node) is not type(subject):
        return None
    if node == subject or isinstance(node, Apply) and _unbracketed(node) == _unbracketed(subject):
        return trees.grouped(value)
    if isinstance(node, Apply):
        return _called(subject, value, node)
    if isinstance(node, Product):
        count = len(subject.args)
        for at in range(len(node.args) - count + 1):
            if node.args[at : at + count] == subject.args:
                return node.with_args(*node.args[:at], trees.grouped(value), *node.args[at + count :])
    return None


def _differentiand(node: Node) -> Node | None:
    """A function is often named without its arguments when it is differentiated."""
    return node.body if isinstance(node, Derivative) else node.body if is_a(node, Big, "nabla") else None


def _unbracketed(call: Node) -> Pair:
    return call.args[0], call.args[1].args[0]


def _called(subject: Node, value: Node, call: Node) -> Node | None:
    """The value of f(a), f'(a) or f''(a), from f(x) = value."""
    head, order = _unprimed(call.args[0])
    own, own_order = _unprimed(subject.args[0])
    if head != own or own_order > order or head.text in _DENSITIES or not trees.is_call(subject):
        return None
    parameters, arguments = c.parameters_of(subject), c.parameters_of(call)
    if len(parameters) != len(arguments) or not all(map(trees.is_name, parameters)):
        return None
    changes = {old: trees.grouped(new) for old, new in zip(parameters, arguments, strict=True) if old != new}
    bound = {trees.key(name) for part in walk(value) for name in trees.bound_by(part)}
    if bound & trees.keys(*changes, *changes.values()) or any(
        isinstance(each, Relation) for each in arguments
    ):
        return None
    if changes and not trees.keys(*changes) <= trees.keys(value) and order == own_order:
        return None  # f(x) = 0 is a condition on x, and no definition of f
    for _ in range(order - own_order):
        value = joined(Derivative, [trees.grouped(value), parameters[0], trees.made(Number, "1", call)])
    if order > own_order and changes:
        point = c.relation(parameters[0], "=", arguments[0])
        return trees.grouped(joined(Evaluated, [value, point, EMPTY])) if len(parameters) == 1 else None
    return trees.grouped(_with_values(value, changes))


def _unprimed(head: Node) -> tuple[Node, int]:
    if is_a(head, Postfix, "'"):
        inner, order = _unprimed(head.base)
        return inner, order + 1
    if isinstance(head, Sub):
        inner, order = _unprimed(head.base)
        return head.with_args(inner, head.script), order
    return head, 0


def _with_values(node: Node, values: dict[Node, Node]) -> Node:
    def change(part: Node) -> Node | None:
        if isinstance(part, Apply) and part.head in values:
            return joined(Product, [values[part.head], _with_values(part.argument, values)])
        return values.get(part, part if c.is_variable(part) else None)

    return rewritten(node, change)


def differences(left: Node, right: Node) -> list[Pair]:
    """Where two trees differ, as far down as they have one shape. If these parts agree, so do the trees."""
    left, right = trees.bare(left), trees.bare(right)
    if left == right:
        return []
    is_alike = (type(left), left.text, len(left.args)) == (type(right), right.text, len(right.args))
    if not is_alike or not left.args or c.is_variable(left) or isinstance(left, Relation):
        return [(left, right)]
    unequal = [k for k, (a, b) in enumerate(zip(left.args, right.args, strict=True)) if a != b]
    if isinstance(left, Apply) and unequal == [1] and trees.is_call(left):
        return differences(left.inner, right.args[1].args[0])
    body = {Big: 2, Integral: 2, Derivative: 0, Prefix: 1, Sub: 0, Evaluated: 0}.get(type(left))
    is_single = len(unequal) == 1 and not isinstance(left, Apply) and body in (None, unequal[0])
    if isinstance(left, Listing) or is_single:
        return [each for k in unequal for each in differences(left.args[k], right.args[k])]
    return [(left, right)]


def changed_letters(pair: Pair) -> tuple[set[str], set[str]]:
    """The letters of the terms or factors that a step takes away, and of those that it puts in."""
    taken, put = set[str](), set[str]()
    for left, right in differences(*pair):
        old, new = trees.operands(left), trees.operands(right)
        taken |= trees.keys(*(each for each in old if each not in new))
        put |= trees.keys(*(each for each in new if each not in old))
    return taken, put


def pointwise(pair: Pair) -> Pair | None:
    """Each like integral or sum as its body times a weight. If these sides agree, so did the first two."""
    found = [each for side in pair for each in _linear_parts(side)]
    shapes = {(type(each), each.text, each.args[:2], each.args[3:]) for each in found}
    if len(found) < 2 or len(shapes) > 1:
        return None
    if trees.keys(*trees.bound_by(found[0])) & trees.keys(*pair):
        return None
    weight = trees.made(Name, "weight", found[0])

    def change(node: Node) -> Node | None:
        is_found = any(node is each for each in found)
        return trees.grouped(joined(Product, [weight, trees.grouped(node.args[2])])) if is_found else None

    return rewritten(pair[0], change), rewritten(pair[1], change)


def differentiated(pair: Pair) -> Pair | None:
    """An antiderivative is checked by its derivative."""
    integral, primitive = pair
    if not isinstance(integral, Integral) or integral.below or len(integral.args) != 4:
        return None
    variable = integral.args[3]
    if variable not in trees.variables(primitive) or any(
        isinstance(each, Integral) for each in walk(primitive)
    ):
        return None
    terms = primitive.args if isinstance(primitive, Sum) else [primitive]
    varying = gathered(Sum, [each for each in terms if variable in trees.variables(each)])
    return integral.body, joined(
        Derivative, [trees.grouped(varying), variable, trees.made(Number, "1", variable)]
    )


def by_sign(pair: Pair) -> list[Pair]:
    """The pair with every upper sign and with every lower one, if both sides have a double sign."""
    if not all(map(has_double_sign, pair)):
        return [pair]
    return [(signed(pair[0], *each), signed(pair[1], *each)) for each in ((), ("-",))]


def with_short_products(node: Node) -> Node:
    """Each product sign reaching only as far as its index is used, as authors often mean it to."""
    if not node.args:
        return node
    node = node.with_args(*map(with_short_products, node.args))
    if not is_a(node, Big, "prod"):
        return node
    factors, index = trees.factors(node.body), trees.bound_by(node)
    used = [k for k, each in enumerate(factors) if {x.text for x in index} & trees.free_letters(each)]
    if not used or used[-1] == len(factors) - 1:
        return node
    inside = [trees.grouped(each) for each in factors[: used[-1] + 1]]
    short = trees.grouped(node.with_args(*node.args[:2], gathered(Product, inside)))
    return joined(Product, [short, *map(trees.grouped, factors[used[-1] + 1 :])])


def _linear_parts(node: Node) -> list[Node]:
    if isinstance(node, Integral) or is_a(node, Big, "sum"):
        return [node]
    if isinstance(node, Sum | Unary) or is_a(node, Group, "()", "[]", "{}"):
        return [each for part in node.args for each in _linear_parts(part)]
    if isinstance(node, Product) or is_a(node, Binary, "cdot", "times"):
        found = [parts for each in node.args if (parts := _linear_parts(each))]
        return found[0] if len(found) == 1 else []
    return []


@dataclass
class Masks:
    """Stand-ins for parts that are unknown or beside the point. What holds of these holds of anything."""

    names: dict[Node, str] = field(default_factory=dict)

    def cover(self, node: Node, hidden: set[Node], varying: frozenset[Node] = frozenset()) -> Node:
        if node in hidden:
            name = self.names.setdefault(node, "u" + chr(0x4E00 + len(self.names)))
            mask = trees.made(Name, name, node)
            arguments = [each for each in dict.fromkeys(c.variables(node)) if each in varying]
            inner = trees.made(Group, "()", node, gathered(Listing, arguments or [mask], ","))
            return trees.made(Apply, "", node, mask, inner) if arguments else mask
        if isinstance(node, Derivative):
            varying |= set(node.variables)
        elif trees.is_operator(node):
            varying |= set(trees.variables(node))
        varying |= set(trees.bound_by(node))
        return (
            node.with_args(*(self.cover(each, hidden, varying) for each in node.args)) if node.args else node
        )


def is_maskable(node: Node) -> bool:
    return trees.is_operator(node) or isinstance(node, (Integral | Derivative, Big))


def shared_parts(pair: Pair) -> set[Node]:
    """The integrals, sums and operators of both sides, if neither side has any other."""
    found = [_outermost(side) for side in pair]
    is_only_operators = all(map(trees.is_operator, found[0] ^ found[1])) and (
        found[0] < found[1] or found[1] < found[0]
    )
    return found[0] | found[1] if found[0] == found[1] or is_only_operators else set()


def _outermost(node: Node) -> set[Node]:
    return {node} if is_maskable(node) else {each for part in node.args for each in _outermost(part)}


def _is_acronym(node: Node) -> bool:
    return isinstance(node, Word) and sum(map(str.isupper, node.text)) > 1


def part_at(pair: Pair, text: str, position: int, hidden: set[Node]) -> Node | None:
    """The smallest part that can be masked around a place where reading stopped."""
    around = [
        each
        for side in pair
        for each in walk(side)
        if each.source == text and each.start <= position < each.end and each not in hidden
        if is_maskable(each) or trees.is_call(each) or isinstance(each, Sub) or _is_acronym(each)
    ]
    return min(around, key=trees.size, default=None)
