"""Trace a formula into the program for one layout of its arguments."""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import Enum
from functools import cache, reduce
from itertools import compress, count
from typing import Any, NamedTuple

from numeric.runtime import graph
from numeric.runtime.arithmetic.fast import Fast
from numeric.runtime.arithmetic.number import Number
from numeric.runtime.arithmetic.paired import Paired
from numeric.runtime.arithmetic.screened import Screened
from numeric.runtime.arithmetic.wide import Wide
from numeric.runtime.graph import FALSE, TRUE, ZERO, Loop, Node
from numeric.runtime.loops import last_resort, stacks
from numeric.runtime.loops.flatten import flattened
from numeric.runtime.loops.layouts import Formula, Layout
from numeric.runtime.vocabulary import Array, Trace, tracing

MOST_PARTIAL_SUMS = 64
_MANY_RESULTS = 8


class Pass(Enum):
    """The programs that a formula has. Each takes the formula's arguments, and then what is said here.

    With a batch, FAST and the two REPAIRS take the output arrays and a range of their first axis, and return
    whether a point is in doubt. Without, they return the results. A point in doubt is NaN, and
    a repair computes only those. Results that fill one array are stored as a batch's are, even without one.

    Threads share long sums: PARTIAL takes a table and a range of its rows, and stores in each the sums
    over that row's share of the terms. MERGED takes the full table, and returns what FAST would.
    """

    FAST, PAIRED, WIDE, PARTIAL, MERGED = range(5)


REPAIRS: dict[Pass, type[Number]] = {Pass.PAIRED: Paired, Pass.WIDE: Wide}
# Pairs of doubles would make the code for many results too long.
_FOR_MANY_RESULTS: dict[Pass, type[Number]] = {Pass.FAST: Screened, Pass.PAIRED: Fast, Pass.WIDE: Wide}


class Program(NamedTuple):
    checks: Sequence[Node]  # and all else that must come first
    results: Sequence[Node]
    tables: int = 0  # of scratch, which a flattened program takes as its last argument
    batch: Sequence[Node] = ()  # the indices of its loops over the results


def program(formula: Formula, layout: Layout, kind: Pass) -> Program:
    first_extra = len(layout.arguments)
    many = math.prod(formula.stack) >= _MANY_RESULTS
    lanes = "gathered" if formula.stack and kind in REPAIRS else "narrow" if many else "lanes"
    batch = _batch(formula, layout, lanes)
    trace = Trace((_FOR_MANY_RESULTS if many else REPAIRS).get(kind, Fast), len(batch))
    with tracing(trace):
        returned = formula.function(*(arguments := _arguments(formula, layout, batch, trace)))
    results = list(map(cache(trace.arithmetic.of), returned if isinstance(returned, tuple) else [returned]))
    # Checks of what the whole batch shares come first, and are made even if it is empty.
    shared_checks = [check for check in trace.checks if not check.free]
    first_entry = [ZERO] * bool(formula.stack)
    in_doubt = graph.is_nan(Node("load", TRUE, *first_entry, *batch, tag=first_extra))
    wanted = in_doubt if batch and kind in REPAIRS else TRUE
    if formula.stack:
        sound = stacks.filled(formula, results, trace.checks, arguments, batch, wanted)
        (sound,) = graph.select_lazily(wanted, [sound], [TRUE])
        return Program(shared_checks, [_any_in_doubt(sound, batch)], batch=batch)
    results = [result.finished() if isinstance(result, Fast) else result for result in results]

    doubts = [result.untrusted(formula.floor) for result in results if isinstance(result, Fast)]
    doubt = reduce(Node.__or__, [*trace.checks, *doubts], FALSE)
    # Adding 0 turns the -0.0 of a negated sum of zeros, such as the entropy of a certainty, into 0.0.
    values = [Node("fadd", r.double, ZERO) if r.double.looped else r.double for r in results]
    if kind is Pass.WIDE and not any(formula.sizes):
        doubles = [argument.double for argument in arguments]
        for n, result in enumerate(results):
            values[n] = last_resort.mended(formula, doubles, n, values[n], result.untrusted(formula.floor))
    values[0] = graph.select(doubt, math.nan, values[0])
    whole = Program(shared_checks, values)
    if kind in (Pass.PARTIAL, Pass.MERGED):
        return _shared(whole, first_extra, kind)
    if not batch:
        return whole

    stores = [
        Node("store", value, wanted, *batch, tag=first_extra + n, kind="mask")
        for n, value in enumerate(values)
    ]
    (sound,) = graph.select_lazily(wanted, [Node("sequence", *stores, ~doubt, kind="mask")], [TRUE])
    fills: list[Node] = []
    if layout.flat and kind is Pass.FAST:
        sound, batch, fills = flattened(sound, batch[0], batch[1], first_extra + formula.outputs + 2)
    return Program([*whole.checks, *fills], [_any_in_doubt(sound, batch)], len(fills), batch)


def _any_in_doubt(sound: Node, batch: Sequence[Node]) -> Node:
    for counter in reversed(batch):
        (sound,) = graph.fold(counter, [sound], graph.ALL)
    return ~sound


def _batch(formula: Formula, layout: Layout, lanes: Any) -> list[Node]:
    """An index for each axis of the results. The first runs over the range that the caller passes."""
    output, indices = len(layout.arguments), []
    for axis in range(layout.batch_axes):
        start, stop = ZERO, Node("length", tag=(output, axis + bool(formula.stack)))
        if axis == 0:
            start, stop = (Node("argument", tag=output + formula.outputs + n) for n in (0, 1))
        in_lanes = layout.across and axis == layout.batch_axes - 1
        indices.append(graph.index(start, stop, Loop(axis, lanes if in_lanes else "plain")))
    return indices


def _shared(whole: Program, table: int, kind: Pass) -> Program:
    """One of the two halves of a program whose first passes over the data are split among threads."""
    folds = [
        node
        for node in graph.reachable([*whole.checks, *whole.results])
        if node.op == "fold" and not (node.free or node.args[0].tag.role == "sample" or node.passes)
    ]
    folds = folds[: MOST_PARTIAL_SUMS // 3]  # no fold has more than three parts
    rows, columns = Node("length", tag=(table, 0)), map(graph.real, count())
    if kind is Pass.MERGED:
        row, merged = graph.index(ZERO, rows, Loop(-1)), {}
        for fold in folds:
            cells = [Node("load", TRUE, row, next(columns), tag=table) for _ in fold.tag.neutral]
            parts = [graph.from_real(c, n.kind) for c, n in zip(cells, fold.tag.neutral, strict=True)]
            merged[fold] = graph.fold(row, parts, fold.tag)[0].args[0]
        return Program(graph.substituted(whole.checks, merged), graph.substituted(whole.results, merged))

    row = graph.index(Node("argument", tag=table + 1), Node("argument", tag=table + 2), Loop(-1))
    stores, shares = [], {}
    for fold in folds:
        start, stop = fold.args[0].args
        first, last = (start + Node("floor", (stop - start) * n / rows) for n in (row, row + 1))
        shares[fold.args[0]] = graph.index(first, last, fold.args[0].tag)
    for fold in graph.substituted(folds, shares):
        for part in graph.items(fold, fold.tag.neutral):
            stores.append(
                Node("store", graph.as_real(part), TRUE, row, next(columns), tag=table, kind="mask")
            )
    return Program([], graph.fold(row, [reduce(Node.__or__, stores, FALSE)], graph.ANY))


def _arguments(formula: Formula, layout: Layout, batch: Sequence[Node], trace: Trace) -> list[Any]:
    lengths: dict[str, Node] = {}  # axes of one name share a node, so that their loops fuse
    arguments: list[Any] = []
    for position, (name, sizes, storage) in enumerate(
        zip(formula.names, formula.sizes, layout.arguments, strict=True)
    ):
        if storage is None:
            arguments.append(trace.arithmetic.exact(Node("argument", tag=position)))
            continue
        outer = tuple(compress(batch, storage.varies))
        own = tuple(
            lengths.setdefault(size, Node("length", tag=(position, axis)))
            for axis, size in enumerate(sizes, len(outer))
        )
        if layout.short:
            trace.short.update(
                length for size, length in zip(sizes, own, strict=True) if size not in formula.output_sizes
            )
        array = Array(name, position, outer, own, storage.dtype not in "df")
        arguments.append(array if sizes else array[()])
    own_indices = batch[len(batch) - len(formula.output_sizes) :]
    trace.spans.update(zip(own_indices, map(lengths.__getitem__, formula.output_sizes), strict=True))
    return arguments + list(map(trace.arithmetic.exact, own_indices))
