"""How long a program may run, as far as can be told without its arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from numeric.runtime import graph
from numeric.runtime.graph import Node

_COSTS = {"python": 2_000_000, "foreign": 8000, "fdiv": 10, "sqrt": 20}


class Effort(NamedTuple):
    weight: int  # about how many operations it makes for each number that it reads
    nesting: int  # how deep its long sums run inside one another
    open_ended: bool  # whether a sum runs to a limit that is passed as a number


def effort_of(roots: Sequence[Node], batch_axes: int) -> Effort:
    nodes = graph.reachable(roots)
    sums = {n for n in nodes if n.op == "index" and n.tag.role == "plain" and n.tag.depth >= batch_axes}
    open_ended = any(limit.op == "check" for counter in sums for limit in counter.args)
    weight = sum(_COSTS.get(node.op, 1) for node in nodes if node.free) * (100 if open_ended else 1)
    return Effort(weight, max(len(node.free & sums) for node in nodes), open_ended)
