"""A simple random walk that is stopped at two barriers: where it ends, and how long it takes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

from derivations import terms as t
from derivations.terms.walks import Stopped
from lemmata.binding.draft import Draft
from lemmata.binding.expressions import calls
from lemmata.binding.notation import Stage, reads, restates
from lemmata.binding.phrases import Said, phrase
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.templates import filled, rewritten
from lemmata.syntax.tree import (
    EMPTY,
    ONE,
    ZERO,
    Apply,
    Big,
    Group,
    Label,
    Name,
    Node,
    Sign,
    Sub,
    Sum,
    is_a,
    items,
    label,
    stem,
    ungrouped,
    walk,
)


class _Stopped(Node):
    """As the term of that name."""


@dataclass(frozen=True)
class _Walk:
    letter: Node
    time: Node  # at which it is stopped
    barriers: tuple[Node, ...]
    start: Node
    chances: tuple[Node, Node]

    def change(self, node: Node) -> Node | None:
        name = stem(c.head_of(node)).text
        if not isinstance(node, Apply) or isinstance(node.head, Sub):
            return None
        subject, *condition = items(node.inner, "|")
        is_started = len(condition) == 1 and c.left_of(condition[0]) == filled("S_0", node, S=self.letter)
        start, end = (
            c.value_of(condition[0]) if is_started else self.start,
            filled("S_T", node, S=self.letter, T=self.time),
        )
        if condition and not is_started or not start:
            return None
        if name in ("E", "Ebb") and subject in (self.time, end):
            pay = (ONE, ZERO, ZERO) if subject == self.time else (ZERO, *self.barriers)
        elif (
            name in customs.DENSITY
            and c.is_link(subject, "=")
            and subject.left == end
            and subject.right in self.barriers
        ):
            pay = (ZERO, *(ONE if each == subject.right else ZERO for each in self.barriers))
        else:
            return None
        return _Stopped("", (start, *self.barriers, *self.chances, *pay)).at(node)


@phrase("(simple symmetric|symmetric simple|symmetric) random walk( (started|starting) (at|from) $)?")
def _symmetric_walk(said: Said) -> list[Node] | None:
    letter = next((each for each in walk(said.subject) if isinstance(each, Name)), None)
    if letter is None or said.statement:
        return None
    step = Name("Delta").at(letter)
    sample = c.relation(filled("X_k", letter, X=step), Sign("perp", (Label("iid"),)).at(letter), EMPTY)
    stated = [rf"P(X_k = {each}) = \frac{{1}}{{2}}" for each in (1, -1)]
    stated.append(rf"S_n = {'a + ' * bool(said.formulas)}\sum_{{k=1}}^n X_k")
    return [sample, *(x for each in stated for x in said.state(each, S=letter, X=step))]


@restates(Stage.NAMES)
def read_stopped_walk(draft: Draft) -> None:
    for stopping in (each for each in draft.givens if c.classify(each) == "definition"):
        if (found := _walk(draft, stopping)) is None:
            continue
        stopped, step = found
        own = {stopped.letter, stem(stopped.time), step}
        if any(own & set(walk(rewritten(each, stopped.change))) for each in draft.claims):
            continue
        draft.givens = [each for each in draft.givens if not own & set(walk(each))]
        draft.givens += [
            filled(x, stopping, p=stopped.chances[0], q=stopped.chances[1])
            for x in ("p > 0", "q > 0")
            if c.names(stopped.chances[x[0] == "q"])
        ]
        draft.change_all(partial(rewritten, change=stopped.change))
        return


def _walk(draft: Draft, stopping: Node) -> tuple[_Walk, Node] | None:
    """The walk that a given stops, and the letter of its steps."""
    value = c.value_of(stopping)
    if not isinstance(value, Apply) or value.head.text not in ("inf", "min") or len(value.inner.args) != 2:
        return None
    span, event = value.inner.args
    member, barriers = c.left_of(event), items(ungrouped(c.value_of(event)))
    if is_a(member, Group, "||") and c.is_link(event, "="):
        member, barriers = member.body, (filled("-a", event, a=event.right), event.right)
    elif not c.is_link(event, "in") or not is_a(event.right, Group, "{}"):
        return None
    if not isinstance(member, Sub) or member.script != (c.left_of(span) or span) or len(barriers) != 2:
        return None
    sums = [
        c.value_of(x)
        for x in draft.givens
        if stem(c.left_of(x)) == member.base
        and c.names(c.left_of(x).args[-1] if c.left_of(x).args else EMPTY)
    ]
    *offset, total = sums[0].terms if sums and isinstance(sums[0], Sum) else sums[:1] or [EMPTY]
    if (
        not is_a(total, Big, "sum")
        or c.value_of(total.below) != ONE
        or not isinstance(total.body, Sub)
        or len(offset) > 1
    ):
        return None
    step, start = total.body.base, offset[0] if offset else ZERO
    if stem(start) == member.base:
        start = next((c.value_of(x) for x in draft.givens if c.left_of(x) == start), EMPTY)
    is_sample = any(c.is_marked(each, "iid") and step in walk(each) for each in draft.givens)
    chances = _chances(draft, step)
    return (
        (_Walk(member.base, c.left_of(stopping), barriers, start, chances), step)
        if is_sample and chances
        else None
    )


def _chances(draft: Draft, step: Node) -> tuple[Node, Node] | None:
    """Those of a step up and of a step down. Nothing else may be given of a step but its chance of 0."""
    found: dict[str, Node] = {}
    for given in (
        c.core(x) for x in draft.givens if step in walk(c.left_of(x)) and not c.is_marked(x, "iid")
    ):
        sides = given.args[::2] if set(c.signs(given)) == {"="} else ()
        values = [each for each in sides if step not in walk(each)]
        if len(values) != 1:
            return None
        for side in (each for each in sides if each not in values):
            is_rest = (
                isinstance(side, Sum)
                and side.terms[0] == ONE
                and side.terms[-1].text == "-"
                and len(side.terms) == 2
            )
            chance = side.args[1].args[0] if is_rest else side
            if (
                not isinstance(chance, Apply)
                or chance.head.text not in customs.DENSITY
                or not c.is_link(chance.inner, "=")
            ):
                return None
            found[label(chance.inner.right)] = filled("(1 - p)", side, p=values[0]) if is_rest else values[0]
    return (found["1"], found["-1"]) if {"1", "-1"} <= found.keys() <= {"1", "-1", "0"} else None


@reads(_Stopped)
def _stopped(scope: Scope, node: _Stopped) -> Any:
    start, lower, upper, *rest = (t.evaluated(calls.number(scope, each)) for each in node.args)
    scope.facts += [t.Whole(x) for each in (start, lower, upper) for x in sorted(each.free_symbols, key=str)]
    scope.facts += [
        x for x in t.integers(lower, upper).conditions(start) if x.free_symbols and not isinstance(x, t.Whole)
    ]
    scope.facts += [x for x in [t.compared(rest[0] + rest[1], "<=", 1)] if x.free_symbols]
    return Stopped(start, lower, upper, *rest)
