"""How `fast` accumulates sums and products over a loop, and their errors."""

from __future__ import annotations

from numeric.runtime import graph
from numeric.runtime.arithmetic import elementary
from numeric.runtime.graph import FALSE, ONE, ZERO, Monoid, Node, Nodes


def summed(error: Node, counter: Node) -> Node:
    """The sum of an error over a loop. Factors that the loop does not change are taken out of it."""
    if error is ZERO or counter not in error.free:
        return error if error is ZERO else error * abs(counter.args[1] - counter.args[0])
    if error.op == "fmul":
        for factor, rest in (error.args, error.args[::-1]):
            if counter not in factor.free:
                return factor * summed(rest, counter)
    return graph.fold(counter, [error], graph.SUM)[0]


def _exact_sum(a: Nodes, b: Nodes) -> Nodes:
    high, lost = elementary.two_sum(a[0], b[0])
    return high, a[1] + (b[1] + lost)


def _close_sum(a: Nodes, b: Nodes) -> Nodes:
    """Three operations cheaper, and wrong by at most a rounding of the second term."""
    high = a[0] + b[0]
    return high, a[1] + (b[1] + (b[0] - (high - a[0])))


def _guarded_product(a: Nodes, b: Nodes) -> Nodes:
    value = a[0] * b[0]
    return value, a[1] + b[1], a[2] | b[2] | (abs(value) < elementary.TINY)


EXACT_SUM = Monoid((ZERO, ZERO), _exact_sum)
CLOSE_SUM = Monoid((ZERO, ZERO), _close_sum, graph.added)  # three roundings of a term in all
PRODUCT = Monoid((ONE, ZERO, FALSE), _guarded_product)
