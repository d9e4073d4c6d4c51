"""A distribution as a finite network. A stretch of time between the indices in question is a single node."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context, NoForm
from derivations.terms import distributions as d


@dataclass(frozen=True)
class Node:
    """A slot, or the members of a family from `start` up to but not including `stop`. They may be none."""

    name: str
    start: Any = None
    stop: Any = None

    @property
    def is_single(self) -> bool:
        return self.start is None or self.stop - self.start == 1


@dataclass(frozen=True)
class Group:
    """The density of some nodes given others.

    It is one `factor` at the index `time`, or that factor at every index of its subjects if `time` is None
    and they are a stretch. If there is no factor, nothing is known of it but what it depends on.
    """

    subjects: tuple[Node, ...]
    parents: tuple[Node, ...]
    factor: Any = None  # in its run, if it has one
    time: Any = None


def span_of(listed: Any) -> tuple[Any, Any] | None:
    """The first index of a slot, a setting or a run of either, and the one after its last."""
    slot, runs = d.member(listed), list(d.runs_of(listed))
    slot = slot.slot if isinstance(slot, d.Takes) else slot
    if len(slot.indices) > 1 or runs and (len(runs) > 1 or slot.indices != (runs[0].variable,)):
        raise NoForm("a slot has several indices")
    ends = runs[0].outer if runs else slot.indices * 2
    return (sp.expand(ends[0]), sp.expand(ends[1] + 1)) if ends else None


class Network:
    def __init__(self, factors: Sequence[Any], cuts: set[Any], context: Context) -> None:
        self.factors, self.context = factors, context
        own = [d.member(each) for each in factors]
        self.slots = {x.label.name: x for each in own for x in map(d.member, (*each.parents, *each.subjects))}
        if any(len(list(d.runs_of(each))) > 1 for each in factors):
            raise NoForm("a product runs over several indices")
        ranges = [span for each in factors for x in d.member(each).subjects if (span := self._range(each, x))]
        # The stretches before and after the cuts reach as far as any factor does.
        self.stretches = list(pairwise([-sp.oo, *self._ordered(cuts), sp.oo]))
        self.stretches = [
            x for x in self.stretches if any(not self._are_apart(x, y) for y in ranges) or _is_finite(x)
        ]

    def _at_most(self, first: Any, second: Any) -> bool:
        if t.is_infinite(first) or t.is_infinite(second):
            return first == -sp.oo or second == sp.oo
        return self.context.holds(t.compared(sp.expand(second - first), ">=", 0))

    def _ordered(self, cuts: set[Any]) -> list[Any]:
        listed = sorted(cuts, key=sp.default_sort_key)
        found = sorted(listed, key=lambda x: sum(self._at_most(each, x) for each in listed))
        if not all(self._at_most(*each) for each in pairwise(found)):
            raise NoForm("the order of some indices is not known")
        return found

    def _are_apart(self, one: tuple[Any, Any], other: tuple[Any, Any]) -> bool:
        return self._at_most(one[1], other[0]) or self._at_most(other[1], one[0])

    def _covers(self, outer: tuple[Any, Any], inner: tuple[Any, Any]) -> bool:
        return self._at_most(outer[0], inner[0]) and self._at_most(inner[1], outer[1])

    def _range(self, listed: Any, slot: Any) -> tuple[Any, Any] | None:
        """The indices that a slot of a factor has, as the factor runs."""
        span = span_of(slot)
        if span is None or not isinstance(listed, t.Each) or not span[0].has(listed.variable):
            return span
        shift = self._shift(listed, slot)
        return listed.lower + shift, listed.upper + shift + 1

    def _shift(self, listed: Any, slot: Any) -> Any:
        if isinstance(slot, t.Each) or not (shift := sp.expand(slot.indices[0] - listed.variable)).is_Integer:
            raise NoForm("an index is not a fixed number of steps from that of its product")
        return shift

    def nodes(self, name: str, span: tuple[Any, Any] | None) -> list[Node]:
        """Those that may have a member in the span."""
        if span is None:
            return [Node(name)]
        return [Node(name, *each) for each in self.stretches if not self._are_apart(each, span)]

    def within(self, name: str, span: tuple[Any, Any] | None) -> list[Node]:
        """Those that make up a span whose ends are cuts."""
        if span is None:
            return [Node(name)]
        starts, stops = ([each[at] for each in self.stretches] for at in (0, 1))
        if span[0] == span[1] or self._at_most(span[1], span[0]):
            return []
        if span[0] not in starts or span[1] not in stops:
            raise NoForm("a run does not end at a cut")
        return [
            Node(name, *each) for each in self.stretches[starts.index(span[0]) : stops.index(span[1]) + 1]
        ]

    def _owners(self, node: Node) -> Iterator[tuple[Any, Any]]:
        """The factors that may have a member of the node as a subject, each with that subject."""
        for listed in self.factors:
            for slot in (x for x in d.member(listed).subjects if d.member(x).label.name == node.name):
                span = self._range(listed, slot)
                if span is None or not self._are_apart(span, (node.start, node.stop)):
                    yield listed, slot
                    if span is None or self._covers(span, (node.start, node.stop)):
                        return

    def group(self, node: Node) -> Group | None:
        """None if the node is only ever given."""
        if not (owners := list(self._owners(node))):
            return None
        (listed, slot), span = owners[0], (node.start, node.stop)
        factor, own = d.member(listed), self._range(listed, slot)
        if len(owners) == 1 and (own is None or self._covers(own, span)):
            if not isinstance(listed, t.Each):
                subjects = [x for each in factor.subjects for x in self.within(_name(each), span_of(each))]
                return Group(tuple(subjects), self._parents(owners, node, subjects), listed)
            if node.is_single:
                time = sp.expand(node.start - self._shift(listed, slot))
                placed = t.instance(listed, time)
                subjects = [x for each in placed.subjects for x in self.within(_name(each), span_of(each))]
                return Group(tuple(subjects), self._parents(owners, node, subjects), listed, time)
        if any(len(d.member(each).subjects) > 1 or isinstance(x, t.Each) for each, x in owners):
            raise NoForm("a factor has several subjects")
        parents = self._parents(owners, node, [node])
        # Members that lean on each other, or on another family that leans back, have no factor of their own.
        kin = self._entangled(node)
        if len(kin) > 1:
            every = [x for each in kin for x in self._parents(list(self._owners(each)), each, kin)]
            return Group(tuple(kin), tuple(dict.fromkeys(every)))
        is_plain = len(owners) == 1 and self._covers(own, span) and self._is_simultaneous(listed)  # type: ignore[arg-type]
        return Group((node,), parents, listed if is_plain else None)

    def _is_simultaneous(self, listed: Any) -> bool:
        factor = d.member(listed)
        spans = {span_of(each) for each in (*factor.subjects, *factor.parents)} - {None}
        return isinstance(listed, t.Each) and spans == {(listed.variable, listed.variable + 1)}

    def _entangled(self, node: Node) -> list[Node]:
        def reach(start: Node) -> set[Node]:
            found = {start}
            while (
                more := {
                    x
                    for y in found
                    for x in self._parents(list(self._owners(y)), y, ())
                    if x.start == y.start
                }
                - found
            ):
                found |= more
            return found

        return sorted((each for each in reach(node) if node in reach(each)), key=lambda each: each.name)

    def _parents(
        self, owners: Sequence[tuple[Any, Any]], node: Node, own: Sequence[Node]
    ) -> tuple[Node, ...]:
        found: list[Node] = []
        for listed, subject in owners:
            for parent in d.member(listed).parents:
                span = span_of(parent)
                if span and isinstance(listed, t.Each) and sp.Tuple(*span).has(listed.variable):
                    steps = self._shift(listed, parent) - self._shift(listed, subject)
                    span = node.start + steps, node.stop + steps
                found += self.nodes(_name(parent), span)
        return tuple(each for each in dict.fromkeys(found) if each not in own)

    def ancestry(self, nodes: Sequence[Node]) -> list[Group]:
        """The groups of these nodes and of their ancestors, parents first. All others add up to 1."""
        found: dict[Group, bool] = {}

        def visit(node: Node) -> None:
            if (group := self.group(node)) is None or found.get(group):
                return
            if group in found:
                raise NoForm("stretches of time depend on each other")
            found[group] = False
            for parent in group.parents:
                visit(parent)
            found[group] = True

        for each in nodes:
            visit(each)
        return list(found)


def _name(listed: Any) -> str:
    return str(d.member(listed).label.name)


def _is_finite(stretch: tuple[Any, Any]) -> bool:
    return not any(map(t.is_infinite, stretch))
