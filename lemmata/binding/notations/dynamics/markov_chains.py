"""A finite Markov chain. A chance of its states at any times is a product of entries of matrices."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from derivations.algebra import Context
from lemmata.binding.draft import Draft
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import conditions, variables
from lemmata.binding.givens.assumptions import unfolded
from lemmata.binding.notation import Stage, reads, restates
from lemmata.binding.notes import Guess
from lemmata.binding.phrases import Said, phrase
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs, trees
from lemmata.syntax.templates import filled, replaced, rewritten
from lemmata.syntax.tree import (
    EMPTY,
    ZERO,
    Apply,
    Group,
    Listing,
    Name,
    Node,
    Number,
    Sub,
    gathered,
    is_a,
    items,
    joined,
    stem,
    walk,
)

_PARTS = {
    "states": "on( state space| states)?|state space|states",
    "matrix": "(one step )?transition (probability )?matrix",
    "generator": "(infinitesimal )?generator( matrix)?|rate matrix",
    "start": "initial distribution",
}
_KINDS = "((time|homogeneous|discrete|continuous|finite|state|two|three|irreducible) )*"
_MEANS = ("E", "Ebb")


class _Stated(Node):
    """A chain's letter, and its states, matrix, generator and initial distribution, or EMPTY for each."""


class _Chance(Node):
    """The chain as stated, and then lists of times and states: those asked about, and those given."""


class _Passage(Node):
    """The chain as stated, a first state, the states that stop it, and those that count or else EMPTY."""


@phrase(f"{_KINDS}markov chain( (with |and )*({'|'.join(_PARTS.values())}) $)+")
def _markov_chain(said: Said) -> list[Node] | None:
    letter = next((each for each in walk(said.subject) if isinstance(each, Name)), None)
    found: dict[str, Node] = {}
    for words, formula in zip(said.words.split("$"), said.formulas, strict=False):
        found[next(name for name, pattern in _PARTS.items() if re.search(f"({pattern}) $", words))] = formula
    if letter is None or said.statement or not found.keys() & {"matrix", "generator"}:
        return None
    parts = [found.get(name, EMPTY) for name in _PARTS]
    named = [c.value_of(parts[0]) or parts[0], *(c.left_of(each) or each for each in parts[1:])]
    return [_Stated("", (letter, *named)).at(said.sentence), *(each for each in parts[1:] if c.signs(each))]


@restates(Stage.NAMES)
def read_chains(draft: Draft) -> None:
    for stated in [each for each in draft.givens if isinstance(each, _Stated)]:
        letter, states, matrix, generator, start = stated.args
        draft.givens.remove(stated)
        chain = _Chain(stated, {})
        if not states and any(
            chain.time_of(c.left_of(x)) and c.value_of(x) == ZERO for y in draft.statements for x in walk(y)
        ):
            chain = replace(chain, stated=stated.with_args(letter, ZERO, matrix, generator, start))
        if not states:
            draft.notes.append(
                Guess(f"the states of {letter.text} are numbered from {int(not chain.stated.args[1])}")
            )
        for given in list(draft.givens):
            if c.classify(given) == "definition" and (targets := chain.targets(c.value_of(given))):
                chain.stops[c.left_of(given)] = targets
                draft.givens.remove(given)
        draft.change_all(partial(rewritten, change=chain.change))
        if stray := next(
            (x for y in draft.statements for x in walk(y) if chain.time_of(x) or x in chain.stops), None
        ):
            raise stray.unreadable(
                "chances of the chain's states, or the mean or the end of a passage from a state"
            )
        if isinstance(matrix, Name) and not any(
            c.left_of(x) == matrix and c.signs(x) == ["="] for x in draft.givens
        ):
            draft.givens += [
                filled(x, stated, P=matrix) for x in (r"P_{ij} \ge 0", r"P \mathbf{1} = \mathbf{1}")
            ]


@dataclass(frozen=True)
class _Chain:
    stated: Node
    stops: dict[Node, Node]  # each time of a first passage, with the set that it is to

    def time_of(self, node: Node) -> Node:
        if isinstance(node, Sub | Apply) and node.args[0] == self.stated.args[0]:
            return node.script if isinstance(node, Sub) else node.inner
        return EMPTY

    def targets(self, node: Node) -> Node:
        """The A of min{n >= 0 : X_n in A}. A first step that must be taken is noted by a second item."""
        if not isinstance(node, Apply) or node.head.text not in ("inf", "min") or len(node.inner.args) != 2:
            return EMPTY
        span, event = node.inner.args
        if not c.is_link(event, "=", "in") or self.time_of(event.left) != (c.left_of(span) or span):
            return EMPTY
        start = {(): "0", (">=", "0"): "0", (">=", "1"): "1", (">", "0"): "1"}.get(
            (*c.signs(span), c.value_of(span).text) if c.signs(span) else ()
        )
        states = event.right if event.sign.text == "in" else joined(Group, [event.right], "{}")
        return joined(Listing, [states, Number(start).at(span)], ";") if start else EMPTY

    def _pairs(self, events: Sequence[Node]) -> list[Node] | None:
        if not all(
            c.is_link(x, "=") and self.time_of(x.left) and self.time_of(x.left) not in self.stops
            for x in events
        ):
            return None
        return [joined(Listing, [self.time_of(c.left_of(x)), c.value_of(x)], ";") for x in events]

    def change(self, node: Node) -> Node | None:
        name = stem(c.head_of(node)).text
        if not isinstance(node, Apply) or name not in customs.DENSITY and name not in _MEANS:
            return None
        subject, *condition = items(node.inner, "|")
        held = c.leaves(condition[0]) if condition else []
        if isinstance(node.head, Sub):  # P_i starts the chain at i
            held.append(filled("X_0 = i", node, X=self.stated.args[0], i=node.head.script))
        if (given := self._pairs(held)) is None:
            return None
        if self.stops.keys() & set(walk(subject)):
            return self._passage(subject, name in _MEANS, given[0]) if len(given) == 1 else None
        if name in _MEANS:
            return self._mean(subject, given)
        return self._chance(asked, given) if (asked := self._pairs(c.leaves(subject))) else None

    def _chance(self, asked: Sequence[Node], given: Sequence[Node]) -> Node:
        return _Chance("", (self.stated, Listing(",", tuple(asked)), Listing(",", tuple(given)))).at(asked[0])

    def _mean(self, body: Node, given: Sequence[Node]) -> Node | None:
        states, members = self.stated.args[1], {each for each in walk(body) if self.time_of(each)}
        listed = items(states.args[0]) if isinstance(states, Group) else ()
        if len(members) != 1 or not listed or not all(isinstance(each, Number) for each in listed):
            return None
        (member,) = members
        chances = (
            self._chance([joined(Listing, [self.time_of(member), each], ";")], given) for each in listed
        )
        terms = [
            filled(r"(a) \cdot b", body, a=replaced(body, {member: x}), b=y)
            for x, y in zip(listed, chances, strict=True)
        ]
        return trees.grouped(gathered(trees.Sum, terms))

    def _passage(self, subject: Node, is_mean: bool, start: Node) -> Node | None:
        """E[T], P(X_T = j), and P(T < U) for two such times."""
        if start.args[0] != ZERO:
            return None
        if is_mean:
            stops, wins = [self.stops.get(subject, EMPTY)], EMPTY
        elif c.is_link(subject, "<") and {subject.left, subject.right} <= self.stops.keys():
            stops, wins = [self.stops[each] for each in subject.sides], self.stops[subject.left].args[0]
        elif c.is_link(subject, "=") and self.time_of(subject.left) in self.stops:
            stops, wins = [self.stops[self.time_of(subject.left)]], joined(Group, [subject.right], "{}")
        else:
            return None
        return (
            _Passage("", (self.stated, start.args[1], Listing(",", tuple(stops)), wins)).at(subject)
            if all(stops)
            else None
        )


class _Read:
    """A chain's matrix, and the places of its states in it."""

    def __init__(self, scope: Scope, stated: Node) -> None:
        self.scope, self.at = scope, stated
        _, self.states, matrix, generator, self.start = stated.args
        self.is_timed, self.name = bool(generator), generator or matrix
        length = scope.shapes.unknown(stated.source, stated.start)
        self.matrix = a.widened(scope, scope.read(self.name), (length, length))
        if not t.is_matrix(self.matrix):
            raise self.name.unreadable("a square matrix")
        if isinstance(self.states, Group):
            values = conditions.values(scope, self.states)
            scope.agree(
                self.matrix.rows, len(values.members) or values.domain.upper - values.domain.lower + 1
            )

    def place(self, state: Node) -> Any:
        """Counted from 0."""
        listed = items(self.states.args[0]) if isinstance(self.states, Group) else ()
        if state in listed and not any(each.text == "dots" for each in listed):
            return sp.Integer(listed.index(state))
        domain = (
            conditions.values(self.scope, self.states).domain
            if listed
            else t.integers(int(not self.states), sp.oo)
        )
        if not domain.integer:
            raise state.unreadable("one of the chain's states")
        return sp.expand(variables.index(self.scope, state) - domain.lower)

    def after(self, time: Any) -> Any:
        if self.is_timed:
            return a.power(self.scope, self.at, sp.E, time * self.matrix)
        return self.matrix if time == 1 else sp.MatPow(self.matrix, time)

    def steps(self, path: Sequence[tuple[Any, Any]]) -> list[Any]:
        pairs = (((sp.expand(y[0] - x[0])), x[1], y[1]) for x, y in pairwise(path))
        return [
            MatrixElement(self.after(time), i, j) if time else sp.KroneckerDelta(i, j) for time, i, j in pairs
        ]

    def opening(self, time: Any, place: Any) -> Any:
        if not self.start:
            raise self.at.unreadable("an initial distribution, or a condition on the earliest state")
        law = self.scope.read(self.start)
        row = a.transposed(law) if law.shape[1] == 1 else law
        return MatrixElement(row * self.after(time) if time else row, 0, place)


@reads(_Chance)
def _chance(scope: Scope, node: _Chance) -> Any:
    chain = _Read(scope, node.args[0])
    asked, given = (
        [(variables.index(scope, x.args[0]), chain.place(x.args[1])) for x in y.args] for y in node.args[1:]
    )
    for letter in sorted(sp.Tuple(*(time for time, _ in asked + given)).free_symbols, key=str):
        scope.facts += [t.compared(letter, ">=", 0), *[t.Whole(letter)] * (not chain.is_timed)]
    context = Context.of(scope.model)

    def is_before(first: Any, second: Any) -> bool:
        return context.holds(t.compared(first[0], "<=", second[0]))

    path = sorted(asked + given, key=lambda x: (sum(is_before(y, x) for y in asked + given), x not in given))
    if not all(is_before(*each) for each in pairwise(path)):
        raise node.unreadable("givens that put the times in order, as in m < n")
    known = [each for each in path if each in given]
    above, below = chain.steps(path), chain.steps(known)
    if known[:1] != path[:1]:
        above, below = [chain.opening(*path[0]), *above], [*(chain.opening(*x) for x in known[:1]), *below]
    for each in [each for each in below if each in above]:
        above.remove(each)
        below.remove(each)
    return sp.Mul(*above) / sp.Mul(*below)


@reads(_Passage)
def _passage(scope: Scope, node: _Passage) -> Any:
    """The first-step equations, solved over the states that do not stop the chain."""
    stated, first, stops, wins = node.args
    chain = _Read(scope, stated)
    written = t.evaluated(unfolded(scope.model, chain.matrix))

    def places(states: Node) -> list[Any]:
        return [chain.place(each) for each in items(states.args[0])] if is_a(states, Group, "{}") else [None]

    start, ends = chain.place(first), [x for each in stops.args for x in places(each.args[0])]
    counted = places(wins) if wins else []
    is_plain = all(isinstance(each, sp.Integer) for each in (start, *ends, *counted)) and len(
        set(ends)
    ) == len(ends)
    if (
        chain.is_timed
        or not isinstance(written, sp.MatrixBase)
        or not is_plain
        or not set(counted) <= set(ends)
    ):
        raise node.unreadable("a matrix that is written out, and states that are numbers")
    delays = {each.args[1].text for each in stops.args if start in places(each.args[0])}
    if "0" in delays:
        return sp.Integer(start in counted)
    others = [k for k in range(written.rows) if k not in ends]
    gains = (
        written.extract(list(range(written.rows)), counted) * sp.ones(len(counted), 1)
        if wins
        else sp.ones(written.rows, 1)
    )
    if not others:
        return gains[start]
    system = sp.ImmutableMatrix(sp.eye(len(others)) - written.extract(others, others))
    later = sp.MatMul(sp.Inverse(system), sp.ImmutableMatrix(gains.extract(others, [0])))
    if start in others:
        return MatrixElement(later, others.index(start), 0)
    return gains[start] + MatrixElement(
        sp.MatMul(sp.ImmutableMatrix(written.extract([start], others)), later), 0, 0
    )
