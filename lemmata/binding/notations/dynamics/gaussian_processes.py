"""A Gaussian process, as the joint normal law of those of its values that are mentioned."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement

from lemmata.binding.declarations import Kind, Symbol
from lemmata.binding.draft import Draft
from lemmata.syntax import clauses as c
from lemmata.syntax.templates import filled, replaced, rewritten
from lemmata.syntax.tree import (
    Apply,
    Big,
    Derivative,
    Integral,
    Listing,
    Name,
    Node,
    Postfix,
    Row,
    Sub,
    Table,
    bracketed,
    factors,
    gathered,
    is_a,
    items,
    joined,
    label,
    stem,
    ungrouped,
    walk,
)

_MOST_VALUES = 6


@dataclass(frozen=True)
class _Process:
    letter: Node
    mean: Node
    kernel: Node
    places: tuple[Node, Node]  # what the mean and the kernel are written in

    def at(self, formula: Node, *points: Node) -> Node:
        kept = [each if c.is_variable(each) or _is_call(formula) else bracketed(each) for each in points]
        return replaced(formula, dict(zip(self.places, kept, strict=False)))


def with_joint_laws(draft: Draft) -> None:
    kernels: set[Node] = set()
    for given in draft.laws:
        if (process := _process(given, draft.statements)) is not None:
            draft.givens.remove(given)
            kernels |= _unknown_kernels(process, draft.givens)
            law, names = _joint_law(process, given, draft.givens, draft.claims)
            draft.givens.append(law)
            draft.symbols.append(Symbol(process.letter, Kind.PROCESS, given))
            draft.change_all(partial(replaced, parts=names))
    if kernels:
        draft.change_all(partial(rewritten, change=partial(_entry, kernels)))


def as_name(value: Node) -> Node:
    """A value such as f(x) or W_t, as one variable."""
    function, point = value.args
    letter, _, mark = label(function).partition("_")
    return Name(f"{letter}_{mark}({label(ungrouped(point))})").at(value)


def joint_normal(at: Node, names: list[Node], means: list[Node], covariances: list[list[Node]]) -> Node:
    if len(names) == 1:
        return filled(r"x \sim N(m, S)", at, x=names[0], m=means[0], S=covariances[0][0])
    subject = bracketed(joined(Listing, names, ","))
    return filled(r"x \sim N(m, S)", at, x=subject, m=_table([[x] for x in means]), S=_table(covariances))


def _table(rows: list[list[Node]]) -> Node:
    return joined(Table, [joined(Row, row) for row in rows], "pmatrix")


def _process(given: Node, formulas: list[Node]) -> _Process | None:
    if not c.is_link(given, "~") or not isinstance(call := factors(given.right)[-1], Apply):
        return None
    name = "".join(each.text for each in (*factors(given.right)[:-1], call.head))
    if name.replace("cal", "") != "GP" or len(parameters := items(call.inner)) != 2:
        return None
    places = _places(given.left.inner if isinstance(given.left, Apply) else filled("x", given))
    mean, kernel = parameters
    called = {node.head for each in formulas for node in walk(each) if isinstance(node, Apply)}
    if mean in called or is_a(mean, Name, "m"):  # any other lone mean is a constant
        mean = filled("m(x)", given, m=mean, x=places[0])
    if c.is_variable(kernel):
        kernel = filled("k(x, y)", given, k=kernel, x=places[0], y=places[1])
    if places[1] not in walk(kernel):
        raise kernel.unreadable("a kernel k, or one written in x and x'")
    return _Process(c.head_of(given.left), mean, kernel, places)


def _joint_law(
    process: _Process, given: Node, givens: list[Node], claims: list[Node]
) -> tuple[Node, dict[Node, Node]]:
    """The given that stands for the process, and a name for each of its values."""
    nodes = (node for each in givens + claims for node in walk(each))
    values: dict[Node, Node] = {
        x: x.inner for x in nodes if isinstance(x, Apply) and x.head == process.letter
    }
    named = {point: as_name(value) for value, point in values.items()}
    names = {value: named[point] for value, point in values.items()}
    is_left = any(process.letter in walk(replaced(each, names)) for each in givens + claims)
    is_many = any(isinstance(x, Listing) or stem(x).text[:1] == "X" for x in named)
    is_few = 0 < len(set(named.values())) == len(named) <= _MOST_VALUES
    if not _are_fixed(process, values, givens, claims) or is_left or is_many or not is_few:
        raise given.unreadable(f"a process that is used only at up to {_MOST_VALUES} fixed points")
    entries = {}
    for x, y in combinations_with_replacement(named, 2):
        entries[x, y] = entries[y, x] = process.at(process.kernel, x, y)
    means = [process.at(process.mean, each) for each in named]
    return joint_normal(
        given, list(named.values()), means, [[entries[x, y] for y in named] for x in named]
    ), names


def _places(point: Node) -> tuple[Node, Node]:
    return point, filled("x'", point, x=point)


def _is_call(node: Node) -> bool:
    return isinstance(node, Apply) and all(map(c.is_variable, c.parameters_of(node)))


def _are_fixed(process: _Process, values: dict[Node, Node], givens: list[Node], claims: list[Node]) -> bool:
    """Whether no point is random, or runs under a binder or over the members of a family."""
    binders = (
        node
        for each in givens + claims
        for node in walk(each)
        if isinstance(node, Big | Integral | Derivative)
    )
    if any(each in values for binder in binders for each in walk(binder)):
        return False
    moving = {x for each in givens if c.classify(each) == "law" for x in c.introduced_variables(each)}
    for given in (each for each in givens if any(node in values for node in walk(each))):
        sides = items(c.left_of(given), "|")[:1] if c.signs(c.core(given)) else ()
        places = (x.args[1] for side in sides for x in walk(side) if isinstance(x, Sub | Apply))
        moving |= {
            x for place in places for x in walk(place) if isinstance(x, Name) and sides[0] not in values
        }
    if _unknown_kernels(process, givens):  # its values would not show that two points are one
        moving |= {side for each in givens if "=" in c.signs(c.core(each)) for side in c.core(each).args}
    return not any(each in moving for point in values.values() for each in walk(point))


def _unknown_kernels(process: _Process, givens: list[Node]) -> set[Node]:
    defined = {side.head for each in givens if (side := c.defined_side(each)) and isinstance(side, Apply)}
    calls = [each for each in walk(process.kernel) if isinstance(each, Apply) and each.head not in defined]
    unknown = [
        x for x in calls if isinstance(stem(x.head), Name) and set(process.places) <= _parts(x.argument)
    ]
    for each in unknown:
        if tuple(c.parameters_of(each)) != process.places:
            raise each.unreadable("a kernel that is defined, or written k(x, x')")
    return {each.head for each in unknown}


def _parts(node: Node) -> set[Node]:
    """Those under a prime do not count."""
    return {node}.union(*map(_parts, () if isinstance(node, Postfix) else node.args))


def _entry(kernels: set[Node], node: Node) -> Node | None:
    """A kernel that is not defined is any symmetric one, so each of its values is a number of its own."""
    if not isinstance(node, Apply) or node.head not in kernels:
        return None
    head, group = node.head, node.argument
    points = gathered(Listing, sorted(c.parameters_of(node), key=label), ",")
    return as_name(node.with_args(head, group.with_args(points)))
