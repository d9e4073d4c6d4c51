"""Writing a page's definitions and equations into the sides of a step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from lemmata.diagnosis.formal.survey import is_average, is_density
from lemmata.diagnosis.scope import bound_variables, free_letters, primed
from lemmata.documents.page import Given
from lemmata.syntax import clauses as c
from lemmata.syntax import customs, trees
from lemmata.syntax import tree as t
from lemmata.syntax.templates import rewritten
from lemmata.syntax.tree import Node, is_a, stem, walk
from lemmata.syntax.trees import Pair

_LARGEST = 1500  # nodes, after substitution


def written_in(pair: Pair, givens: Sequence[Given]) -> Pair:
    recurrent = [x for x in givens if _written(x.value, x.subject, x.value) != x.value]
    # A later value may bring back a name that an earlier given has replaced.
    for given in (*givens, *(each for each in givens[:-1] if each not in recurrent)):
        left, right = (_written(side, given.subject, given.value) for side in pair)
        # A recurrence would bring back what it replaces, so it goes into the left side only.
        pair = left, pair[1] if given in recurrent and left != pair[0] else right
    return pair


def applicable(pair: Pair, givens: Sequence[Given]) -> Iterator[tuple[Given, bool]]:
    """Each given that can be written in, and whether that changes one side only."""
    letters = [c.names(side) for side in pair]
    for given in givens if sum(map(trees.size, pair)) < _LARGEST else ():
        changed = [
            given.stem in names and _written(side, given.subject, given.value) != side
            for side, names in zip(pair, letters, strict=True)
        ]
        if any(changed):
            yield given, not all(changed)


@lru_cache(maxsize=1 << 15)
def _written(node: Node, subject: Node, value: Node) -> Node:
    if (new := _applied(subject, value, node)) is not None:
        return new
    if c.is_variable(node) or not node.args or subject in bound_variables(node):
        return node
    if (
        isinstance(node, t.Derivative)
        and subject in node.variables
        or node.text == "nabla"
        and subject == node.args[0]
    ):
        return node
    # A constraint holds at a point, and not along a derivative.
    is_slope = isinstance(node, t.Derivative) or node.text == "nabla"
    if is_slope and not (trees.is_name(subject) or trees.is_call(subject)):
        return node
    if is_density(node) and c.is_variable(subject):  # its arguments name variables, and are no values
        return node
    parts = [
        part if _is_fixed(node, at) else _written(part, subject, value) for at, part in enumerate(node.args)
    ]
    if parts == list(node.args):
        return node
    is_factor = isinstance(node, t.Apply) and parts[0] != node.head
    return t.Product("", tuple(parts)).at(node) if is_factor else node.with_args(*parts)


def _is_fixed(node: Node, at: int) -> bool:
    """Whether a child is a name or a range, and no value."""
    if isinstance(node, t.Derivative | t.Integral):
        return at > (0 if isinstance(node, t.Derivative) else 2)
    return at == 0 and (isinstance(node, t.Big | t.Prefix) or trees.is_call(node))


def _applied(subject: Node, value: Node, node: Node) -> Node | None:
    if isinstance(subject, t.Apply) and isinstance(node, t.Derivative | t.Big) and node.body == subject.head:
        # A function is often named without its arguments when it is differentiated.
        return rewritten(node, lambda part: trees.grouped(value) if part is node.body else None)
    if isinstance(subject, t.Sup) and c.unsquared(subject) == node != subject and trees.is_name(subject):
        return t.Root("", (value, t.EMPTY)).at(node)
    if type(node) is not type(subject):
        return None
    if isinstance(node, t.Product):
        count = len(subject.args)
        for at in range(len(node.args) - count + 1):
            if (found := _matched(subject, node.with_args(*node.args[at : at + count]), value)) is not None:
                return node.with_args(*node.args[:at], _instance(value, found), *node.args[at + count :])
        return None
    if (
        isinstance(node, t.Apply)
        and isinstance(subject, t.Apply)
        and (called := _called(subject, value, node))
    ):
        return called
    found = _matched(subject, node, value)
    return None if found is None else _instance(value, found)


def _matched(pattern: Node, node: Node, value: Node) -> dict[Node, Node] | None:
    """What the indices of a pattern stand for in a part, if the part has its form."""
    found: dict[Node, Node] = {}
    own = {each for part in walk(pattern) for each in bound_variables(part)}

    def fits(old: Node, new: Node, in_script: bool) -> bool:
        # A density is given at x, and used at x_i or at a number.
        if (
            is_density(pattern)
            and not in_script
            and isinstance(old, t.Name)
            and old in trees.variables(value)
        ):
            is_member = (
                isinstance(new, t.Sub)
                and new.base == old
                or isinstance(new, t.Number)
                and old is not pattern.args[0]
            )
            if is_member:
                return found.setdefault(old, new) == new
        # In m_n = n y / k the letter is no index: m_0 is another thing.
        if (
            in_script
            and old.text in customs.INDEX
            and (old in own or old not in trees.variables(value) or old.text in "ijk")
        ):
            is_number_for_size = isinstance(new, t.Number) and old.text not in free_letters(value)
            return (
                found.setdefault(old, new) == new
                and not is_number_for_size
                and not isinstance(new, t.Word | t.Label)
            )
        if (
            (type(old), len(old.args)) != (type(new), len(new.args))
            or old.text != new.text
            and not isinstance(old, t.Group)
        ):
            return False
        if (
            isinstance(old, t.Group)
            and old.text != new.text
            and not {old.text, new.text} <= {"()", "[]", "{}"}
        ):
            return False
        is_scripted = isinstance(old, t.Sub) or isinstance(old, t.Sup) and c.is_mark(old.script)
        return all(
            fits(a, b, in_script or is_scripted and at == 1 or isinstance(old, t.Big) and at == 0)
            for at, (a, b) in enumerate(zip(old.args, new.args, strict=True))
        )

    return {a: b for a, b in found.items() if a != b and a not in own} if fits(pattern, node, False) else None


def _called(subject: t.Apply, value: Node, call: t.Apply) -> Node | None:
    """The value of f(a), f'(a) or f''(a), from f(x) = value."""
    (head, order), (own, own_order) = _unprimed(call.head), _unprimed(subject.head)
    parameters, arguments = c.parameters_of(subject), c.parameters_of(call)
    if own_order > order or len(parameters) != len(arguments) or not all(map(trees.is_name, parameters)):
        return None
    indices = _matched(own, head, value)
    if (
        indices is None
        or is_density(subject)
        or is_average(subject)
        or stem(own).text in trees.ELEMENTARY - {"B", "Phi", "psi"}
    ):
        return None
    changes = {old: new for old, new in zip(parameters, arguments, strict=True) if old != new}
    # f(x) = 0 is a condition on x, and no definition of f.
    if any(isinstance(each, t.Relation) for each in arguments) or not trees.keys(*changes) <= trees.keys(
        value
    ):
        return None
    for _ in range(order - own_order):
        value = t.joined(t.Derivative, [trees.grouped(value), parameters[0], trees.made(t.Number, "1", call)])
    if order > own_order and changes:
        point = c.relation(parameters[0], "=", arguments[0])
        return trees.grouped(t.joined(t.Evaluated, [value, point, t.EMPTY])) if len(parameters) == 1 else None
    return _instance(value, indices | {old: trees.grouped(new) for old, new in changes.items()})


def _unprimed(head: Node) -> tuple[Node, int]:
    if is_a(head, t.Postfix, "'"):
        inner, order = _unprimed(head.base)
        return inner, order + 1
    return head, 0


def _instance(value: Node, changes: dict[Node, Node]) -> Node:
    taken = frozenset[str]().union(*map(free_letters, changes.values()))

    def change(part: Node, changes: dict[Node, Node]) -> Node:
        if part in changes:
            return changes[part]
        if names := bound_variables(part):
            spare = (t.Name(x).at(part) for x in "lhrsuv" if x not in taken | c.names(value))
            changes = {a: b for a, b in changes.items() if a not in names}
            changes |= {name: next(spare, name) for name in names if primed(name) in taken}
        if isinstance(part, t.Apply) and part.head in changes:
            return t.joined(t.Product, [changes[part.head], change(part.argument, changes)])
        parts = [change(each, changes) for each in part.args]
        # The argument x of f(x) is not the letter of x_i.
        return (
            part.with_args(part.args[0], *parts[1:])
            if isinstance(part, t.Sub) and part.base in changes
            else part.with_args(*parts)
        )

    return trees.grouped(change(value, changes) if changes else value)


def differentiated(pair: Pair) -> Pair:
    """An antiderivative is checked by its derivative. Any other pair stays as it is."""
    integral, primitive = pair
    if not isinstance(integral, t.Integral) or integral.below or len(integral.variables) != 1:
        return pair
    variable = integral.variables[0]
    if variable not in trees.variables(primitive) or any(
        isinstance(x, t.Integral) or trees.is_operator(x) for x in walk(primitive)
    ):
        return pair
    terms = primitive.args if isinstance(primitive, t.Sum) else [primitive]
    varying = t.gathered(t.Sum, [each for each in terms if variable in trees.variables(each)])
    return integral.body, t.joined(
        t.Derivative, [trees.grouped(varying), variable, trees.made(t.Number, "1", variable)]
    )
