"""A call such as q(z_{1:t}, y = k | x), taken apart."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lemmata.binding.notations.distributions.indices import Unfit, shifted, substituted
from lemmata.binding.probability.laws import has_point, spells_law
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import spelling
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Dots,
    Group,
    Label,
    Listing,
    Name,
    Node,
    Number,
    Prefix,
    Sub,
    Sup,
    Unary,
    Word,
    is_a,
    items,
    joined,
    label,
    stem,
    walk,
)

RUNNING = Name("#")  # the index of a run, until a letter is found for it
OPEN = Name("#end")  # in place of an end of a run that is the end of its family


@dataclass(frozen=True)
class Argument:
    variable: Node
    value: Node
    run: tuple[Node, Node] | None = None  # the ends, if the variable and the value hold `RUNNING`

    @property
    def indices(self) -> tuple[Node, ...]:
        return spelling(c.unsquared(self.variable)).indices


@dataclass(frozen=True)
class Call:
    name: str  # of the distribution, with whatever in its scripts is no parameter
    parameters: tuple[Argument, ...]  # in the subscript
    subjects: tuple[Argument, ...]
    conditions: tuple[Argument, ...]
    fixed: tuple[Argument, ...]  # those of the conditions that follow a semicolon

    @property
    def arguments(self) -> tuple[Argument, ...]:
        return *self.subjects, *self.conditions, *self.parameters


def letter_of(variable: Node) -> str:
    """What x, a bold x, x' and x_i have in common."""
    return re.sub("bold|vec", "", stem(variable).text)


def name_of(head: Node) -> str:
    """The letter of a distribution. All the spellings of a probability are one."""
    return "p" if stem(head).text in customs.DENSITY else stem(head).text


def is_law(node: Node) -> bool:
    """Whether it is a named law, with or without a point."""
    return isinstance(node, Apply) and (
        spells_law(node) or has_point(node) and stem(node.head).text == "Gamma"
    )


def with_point(law: Node, point: Node) -> Node:
    """N(m, v) as N(x | m, v)."""
    if not isinstance(law, Apply) or has_point(law):
        return law
    return law.with_args(law.head, law.argument.with_args(joined(Listing, [point, law.inner], "|")))


def called(head: Node, subjects: Sequence[Node], conditions: Sequence[Node] = ()) -> Apply:
    sides = [
        joined(Listing, each, ",") if len(each) > 1 else each[0] for each in (subjects, conditions) if each
    ]
    inner = joined(Listing, sides, "|") if conditions else sides[0]
    return joined(Apply, [head, joined(Group, [inner], "()")])


def sides(call: Apply) -> tuple[list[Node], list[Node], list[Node]]:
    """The subjects of a call, its conditions, and what follows a semicolon."""
    first, *after = items(call.inner, "|")
    if len(after) > 1:
        raise Unfit("one bar before the conditions")
    subjects, *fixed = items(first, ";") or [EMPTY]
    conditions, *later = items(after[0], ";") if after else [EMPTY]
    return list(items(subjects)), list(items(conditions)), [x for each in fixed + later for x in items(each)]


def parsed(call: Apply) -> Call:
    subjects, conditions, fixed = map(arguments, sides(call))
    if not subjects:
        raise Unfit("a variable, as in p(x)")
    name, parameters = _scripts(call.head, [*subjects, *conditions])
    return Call(name, tuple(parameters), tuple(subjects), (*conditions, *fixed), tuple(fixed))


def _scripts(head: Node, inside: Sequence[Argument]) -> tuple[str, list[Argument]]:
    if isinstance(head, Name | Word):
        return name_of(head), []
    if not isinstance(head, Sub | Sup) or not c.is_variable(head) and not isinstance(head.script, Name):
        raise Unfit("the name of a distribution")
    name, parameters = _scripts(head.base, inside)
    script = head.script
    if isinstance(head, Sup) or isinstance(script, Word | Number | Label):
        return name + "_^"[isinstance(head, Sup)] + label(script), parameters
    if any(script in each.indices for each in inside):
        return name, parameters  # q_j(z_j) says twice which factor it is
    own = {letter_of(each.variable).lower() for each in inside}
    if any(each.lower() in own for each in c.names(script)):
        raise Unfit("a parameter in the subscript")
    return name, arguments(items(script))


def arguments(nodes: Sequence[Node]) -> list[Argument]:
    found: list[Argument] = []
    later = list(nodes)
    while later:
        if not isinstance(node := later.pop(0), Dots):
            found += _single(node)
            continue
        count = next((at for at, each in enumerate(later) if isinstance(each, Dots)), len(later))
        after, later = [x for each in later[:count] for x in _single(each)], later[count:]
        found = _across_dots(found, after)
    return found


def _single(node: Node) -> Iterator[Argument]:
    variable, value = node.sides if c.is_link(node, "=") else (node, node)
    if not c.is_variable(c.unsquared(variable)) or isinstance(stem(variable), Word):
        raise Unfit("a variable, or a variable and its value")
    script = variable.script if isinstance(variable, Sub) else EMPTY
    if is_a(script, Listing, ":") and len(script.items) == 2:
        runs = [(script.items[0], script.items[1])]
    elif left_out := _left_out(script):
        runs = [(OPEN, shifted(left_out, -1)), (shifted(left_out, 1), OPEN)]
    else:
        yield Argument(variable, value)
        return
    if not isinstance(value, Sub) or value.script != script:
        raise Unfit("as many values as variables")
    members = [each.with_args(each.args[0], RUNNING) for each in (variable, value)]
    yield from (Argument(members[0], members[1], each) for each in runs)


def _left_out(script: Node) -> Node:
    """The i of x_{-i}."""
    if is_a(script, Unary, "-", "not"):
        return script.operand
    found = (
        re.fullmatch("(?:setminus|backslash|!=|-)([a-z])", script.text) if isinstance(script, Label) else None
    )
    return Name(found[1]).at(script) if found else EMPTY


def _across_dots(before: list[Argument], after: list[Argument]) -> list[Argument]:
    """A family on both sides of the dots runs from its last member before them to its first after."""
    before, after, is_joined = list(before), list(after), False
    for letter in dict.fromkeys(stem(each.variable) for each in after):
        earlier = [at for at, each in enumerate(before) if stem(each.variable) == letter]
        last = next(each for each in after if stem(each.variable) == letter)
        if (
            earlier
            and len(last.indices) == len((first := before[earlier[-1]]).indices) == 1
            and not first.run
        ):
            running = [_running(each) for each in (first, last)]
            if running[0] != running[1]:
                raise Unfit("members around the dots that show one pattern")
            before[earlier[-1]] = replace(running[0], run=(first.indices[0], last.indices[0]))
            after.remove(last)
            is_joined = True
    if not is_joined:
        raise Unfit("members around the dots that show one pattern")
    return before + after


def _running(argument: Argument) -> Argument:
    index = {argument.indices[0]: RUNNING}
    value = substituted(argument.value, index) if c.is_variable(argument.value) else argument.value
    return Argument(substituted(argument.variable, index), value)


def logged(node: Node) -> Node:
    """What a logarithm is taken of, or EMPTY."""
    if isinstance(node, Prefix | Apply) and is_a(node.head, Word, "log", "ln"):
        return node.inner if isinstance(node, Apply) else node.argument
    return EMPTY


def calls_in(tree: Node, names: set[str]) -> list[Apply]:
    return [each for each in walk(tree) if is_call(each, names)]  # type: ignore[misc]


def is_call(node: Node, names: set[str]) -> bool:
    """Whether it is a call of one of these distributions."""
    return isinstance(node, Apply) and name_of(node.head) in names and node.argument.text in ("()", "[]")
