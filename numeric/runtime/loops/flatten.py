"""Run many short rows as a few long ones, so that they fill the lanes.

What depends on the column alone, such as log σ[k], is then read from a table that repeats it for each row
of a block, and so is computed once, not once a row.
"""

from __future__ import annotations

from functools import cache

from numeric.runtime import graph
from numeric.runtime.graph import FALSE, TRUE, ZERO, Loop, Node, select
from numeric.runtime.processor import LANES

LONGEST_ROW = 128
TABLE_LENGTH = LONGEST_ROW * LANES


def flattened(root: Node, row: Node, column: Node, scratch: int) -> tuple[Node, list[Node], list[Node]]:
    """The root in terms of two new indices, those indices, and a loop that fills each table beforehand.

    `scratch` is the position of the array that holds the tables. Arrays with both axes must be contiguous.
    """
    (start, stop), length = row.args, column.args[1]
    rows = Node("floor", 15 / length + 1) * LANES  # in a block
    block = graph.index(ZERO, Node("floor", (stop - start + rows - 0.5) / rows), Loop(0))
    first = start + block * rows
    place = graph.index(ZERO, select(stop - first < rows, stop - first, rows) * length, Loop(1, "lanes"))
    entry = graph.index(ZERO, rows * length, Loop(-1, "lanes"))
    its_row = Node("floor", (entry + 0.5) / length)
    fills: list[Node] = []

    def tabled(value: Node) -> Node:
        table = graph.real(len(fills))
        store = Node("store", graph.as_real(value), TRUE, table, entry, tag=scratch, kind="mask")
        fills.extend(graph.fold(entry, [store], graph.ANY))
        return graph.from_real(Node("load", TRUE, table, place, tag=scratch), value.kind)

    @cache
    def moved(node: Node) -> Node:
        if node.free.isdisjoint((row, column)):
            return node
        if node is row:
            return first + tabled(its_row)
        if node.free == {column}:
            read = tabled(*graph.substituted([node], {column: entry - its_row * length}))
            return _unchecked(node) if _unchecked(node) in (TRUE, FALSE) else read
        if node.op in ("load", "store") and node.args[1 + (node.op == "store") :] == (row, column):
            return node.with_args(*map(moved, node.args[:-2]), first, place)
        return node.with_args(*map(moved, node.args))

    return moved(root), [block, place], fills


def _unchecked(mask: Node) -> Node:
    """What it is once filling its table has raised no error."""
    if mask.op == "check":
        return mask.args[0]
    return mask.with_args(*map(_unchecked, mask.args)) if mask.kind == "mask" else mask
