"""Which letters a formula binds and which it leaves free. It needs trees only, and no givens."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache

from lemmata.syntax import clauses as c
from lemmata.syntax import customs, trees
from lemmata.syntax import tree as t
from lemmata.syntax.naming import bound_names, is_transposition
from lemmata.syntax.templates import replaced
from lemmata.syntax.tree import Node, is_a, stem
from lemmata.syntax.trees import shown


def primed(variable: Node) -> str:
    """A variable's letter with its primes, since t' is not t."""
    primes = 0
    while isinstance(variable, t.Sub | t.Sup | t.Postfix):
        primes += is_a(variable, t.Postfix, "'")
        variable = variable.base
    return variable.text + "'" * primes


def bound_variables(node: Node) -> list[Node]:
    """The variables that a sum, product, extremum, limit or integral introduces."""
    if isinstance(node, t.Integral):
        return list(node.variables)
    return bound_names(node.below) if isinstance(node, t.Big) and node.text != "nabla" else []


def binds(node: Node) -> list[str]:
    return [primed(each) for each in bound_variables(node)]


@lru_cache(maxsize=8192)
def free_letters(node: Node) -> frozenset[str]:
    """The letters that nothing within a tree binds, with those of scripts and of the names of functions."""
    if isinstance(node, t.Name):
        return frozenset([node.text])
    if isinstance(node, t.Label):
        return frozenset(filter(str.isalpha, node.text))
    if isinstance(node, t.Sup) and is_transposition(node.script) and stem(node.script).text == "top":
        return free_letters(node.base)
    if is_a(node, t.Postfix, "'") and c.is_variable(node):
        return free_letters(node.base) - {primed(node.base)} | {primed(node)}
    found = frozenset[str]().union(*map(free_letters, node.args))
    # A sum over x_1 leaves x_2 free, so only a whole letter is taken out.
    return found - {primed(each) for each in bound_variables(node) if not isinstance(each, t.Sub)}


@dataclass(frozen=True)
class Fault:
    """A part of a formula that is wrong whatever the values of its letters."""

    part: Node
    message: str
    new: Node | None = None  # what should stand in its place, if that is plain


def script_letters(node: Node) -> Iterator[tuple[Node, Node]]:
    """Each index that is free in a tree, with the variable or function that carries it."""
    is_scripted = isinstance(node, t.Sub) or isinstance(node, t.Sup) and is_a(node.script, t.Group, "()")
    if is_scripted and isinstance(stem(node), t.Name):
        script = node.args[1]
        found = (x for x in c.variables(script) if not isinstance(x, t.Sub) and stem(x).text in customs.INDEX)
        yield from ((x, node) for x in dict.fromkeys(found) if primed(x) in free_letters(script))
    own = set(binds(node))
    for part in node.args[2:3] if isinstance(node, t.Big | t.Integral) else node.args:
        yield from (each for each in script_letters(part) if primed(each[0]) not in own)


def _with_ancestors(node: Node, above: tuple[Node, ...] = ()) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    yield node, above
    for part in node.args:
        yield from _with_ancestors(part, (*above, node))


def _loosely(letters: Iterable[str]) -> set[str]:
    """Without fonts, accents and case, under which authors mean one thing."""
    return {re.sub("bold|vec|hat|bar|tilde|cal", "", each).lower() for each in letters}


def unused_variables(side: Node, others: Sequence[Node]) -> Iterator[Fault]:
    """Each sum, product, integral or arg max whose variable is not in its body, while a stray one is."""
    elsewhere = frozenset[str]().union(*map(free_letters, others))
    for node, above in _with_ancestors(side):
        names = bound_variables(node)
        if len(names) != 1 or isinstance(names[0], t.Sub) or not c.is_variable(names[0]):
            continue
        assert isinstance(node, t.Big | t.Integral)
        name, body = names[0], node.body
        parts = list(t.walk(body))
        if any(
            isinstance(each, t.Dots | t.Label | t.Hole)
            or isinstance(each, t.Sub)
            and isinstance(each.script, t.Word)
            for each in parts
        ):
            continue
        if (
            primed(name) in free_letters(body)
            or primed(name) in free_letters(side) - elsewhere - set(binds(node)[1:])
            and not is_a(node, t.Big, "argmax", "argmin")
            and any(isinstance(x, t.Sum) for x in above)
        ):
            continue
        outer = {each for part in above for each in binds(part)}
        strays: Sequence[Node] = (
            _stray_counters(node, name, above, elsewhere | outer) if is_a(node, t.Big, "sum", "prod") else []
        )
        if strays or _loosely([primed(name)]) & _loosely(free_letters(body)):
            pass
        elif isinstance(node, t.Integral) or node.text == "sum" and not node.above and node.below == name:
            known = elsewhere | free_letters(node.below) | free_letters(node.above)
            arguments = (
                x.inner for x in parts if trees.is_call(x) and isinstance(x.inner, t.Name) and not outer
            )
            strays = [
                x
                for x in arguments
                if x.text in free_letters(body)
                and not {x.text, x.text + "bold"} & known
                and x.text.islower()
                and "bold" not in x.text
            ]
            # The variable of a sibling integral has been left free in this one.
            siblings = {
                x
                for tree in (side, *others)
                for part in t.walk(tree)
                if isinstance(part, t.Integral)
                for x in part.variables
            }
            # In "u dv" the u is a function of v.
            is_open = isinstance(node, t.Integral) and not isinstance(body, t.Name)
            loose = free_letters(body) - known - outer if is_open else ()
            strays = strays or [x for x in parts if x in siblings and x.text in loose]
        else:  # the optimum is named for its variable, as w* is
            named = _loosely(stem(each).text for each in others[:1] if c.is_variable(each))
            strays = [
                x for x in parts if isinstance(x, t.Name) and _loosely([x.text]) <= named
            ] * node.text.startswith("arg")
        if len({primed(each) for each in strays}) == 1:
            what = (
                "integral"
                if isinstance(node, t.Integral)
                else {"sum": "sum", "prod": "product"}.get(node.text, "optimum")
            )
            message = f"the {what} is over {shown(name)}, and its body has only {shown(strays[0])}"
            is_body_wrong = len(strays) == 1 or primed(strays[0]) in elsewhere | outer
            yield Fault(strays[0], message, name) if is_body_wrong else Fault(name, message, strays[0])


def _stray_counters(node: t.Big, name: Node, above: Sequence[Node], known: Set[str]) -> list[Node]:
    """The sum of a constant is no fault, so an index is stray only if nothing else accounts for it."""
    is_counter = stem(name).text in customs.INDEX or node.above or c.is_link(node.below, "!=")
    found = [
        (x, base)
        for x, base in script_letters(node.body)
        if is_counter and not ("bar" in stem(base).text and x == node.above)
    ]
    fraction = next((each for each in reversed(above) if isinstance(each, t.Frac)), None)
    # A sum under a copy of its own term is there to normalise that term.
    if (
        fraction
        and node in t.walk(fraction.below)
        and set(trees.factors(trees.bare(node.body))) <= set(t.walk(fraction.above))
    ):
        return [x for x, _ in found]
    return [x for x, _ in found if primed(x) not in known or primed(name) == primed(x) + "'"]


def stray_indices(side: Node, others: Sequence[Node]) -> Iterator[Fault]:
    """Each index that nothing binds and no other side has, on a letter that elsewhere has a bound one."""
    elsewhere = frozenset[str]().union(*map(free_letters, others))
    bound = {x for tree in (side, *others) for part in t.walk(tree) for x in binds(part)}
    limits = {
        x
        for tree in (side, *others)
        for part in t.walk(tree)
        if isinstance(part, t.Big)
        for x in free_letters(part.above) | free_letters(part.below) - set(binds(part))
    }
    if any(
        isinstance(each, t.Dots | t.Hole) or is_a(each, t.Big, "sum", "prod") and not each.below
        for tree in (side, *others)
        for each in t.walk(tree)
    ):
        return
    plain = {primed(each) for each in trees.variables(side) if not isinstance(each, t.Sub)}
    free = [
        (x, base) for x, base in script_letters(side) if primed(x) not in elsewhere | limits - bound | plain
    ]
    for index, carrier in free:
        above = next((up for node, up in _with_ancestors(side) if node is carrier), ())
        around = [x for part in above if is_a(part, t.Big, "sum", "prod") for x in bound_variables(part)]
        if sum(primed(x) == primed(index) for x, _ in free) > 1 or _trails_its_sum(index, carrier, above):
            continue
        everywhere = {part for tree in (side, *others) for part in t.walk(tree)}
        for name in around:
            if name not in t.walk(carrier) and replaced(carrier, {index: name}) in everywhere:
                yield Fault(index, f"nothing binds the index {shown(index)}, and no other side has it", name)
                break


def _trails_its_sum(index: Node, carrier: Node, above: Sequence[Node]) -> bool:
    """Whether it stands after a sum over it, which authors let reach to the end of the line."""
    return (
        any(primed(index) in binds(each) and each.start < carrier.start for each in t.walk(above[0]))
        if above
        else False
    )
