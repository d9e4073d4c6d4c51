"""The steps of a formula whose results fill one array, as the entries of a Jacobian do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from numeric.runtime import graph
from numeric.runtime.arithmetic.fast import Fast
from numeric.runtime.arithmetic.number import Number
from numeric.runtime.arithmetic.wide import Wide
from numeric.runtime.graph import FALSE, TRUE, ZERO, Loop, Node
from numeric.runtime.loops import last_resort
from numeric.runtime.loops.layouts import Formula


def filled(
    formula: Formula,
    results: Sequence[Number],
    checks: Sequence[Node],
    arguments: Sequence[Number],
    batch: Sequence[Node],
    wanted: Node,
) -> Node:
    """Store the results where `wanted`, and say whether they are sound. If not, the first is NaN.

    Each is stored and checked as soon as it is known, so that few values need be kept at a time.
    """
    output, seen = len(formula.names), set[Node]()
    start = Node("address", *batch, tag=output)
    places: dict[int, list[int]] = {}
    for place, result in enumerate(results):
        places.setdefault(id(result), []).append(place)

    steps, sound, settled, first = list[Node](), TRUE, TRUE, ZERO
    for check in checks:
        sound &= ~check
    for shared in places.values():
        result = results[shared[0]]
        if isinstance(result, Wide):
            value, doubt = result.ending(formula.floor)
            settled &= ~doubt
        else:
            assert isinstance(result, Fast)
            result = result.finished()
            value = result.double
            for condition in _conjuncts(~result.untrusted(formula.floor), seen):
                sound &= condition
        value = Node("fadd", value, ZERO) if value.looped else value  # 0, never -0
        first = value if shared[0] == 0 else first
        if not (formula.sparse and value is ZERO):
            steps += [_put(value, wanted, start, place) for place in shared if place]
        steps += [sound, settled]
    steps.append(_put(graph.select(sound, first, float("nan")), wanted, start, 0))

    if settled is not TRUE and not any(formula.sizes):
        entry = graph.index(ZERO, graph.real(len(results)), Loop(len(batch), "serial"))
        doubles, old = [x.double for x in arguments], Node("load", TRUE, entry, *batch, tag=output)
        better = last_resort.mended(formula, doubles, entry, old, ~settled)
        store = Node("store", better, TRUE, entry, *batch, tag=output, kind="mask")
        steps += graph.select_lazily(~settled, graph.fold(entry, [store], graph.ANY), [FALSE])
    return Node("sequence", *steps, sound, kind="mask")


def _put(value: Node, mask: Node, start: Node, place: int) -> Node:
    return Node("put", value, mask, start, tag=place, kind="mask")


def _conjuncts(mask: Node, seen: set[Node]) -> Iterator[Node]:
    """The conditions that must all hold for the mask to, but for those that an earlier result needed."""
    pending = [mask]
    while pending:
        if (part := pending.pop()) in seen:
            continue
        seen.add(part)
        if part.op == "and_":
            pending += part.args[::-1]
        elif part.op == "not_" and part.args[0].op == "or_":
            pending += [~side for side in part.args[0].args[::-1]]
        else:
            yield part
