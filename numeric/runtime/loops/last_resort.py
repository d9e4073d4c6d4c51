"""The way from a compiled loop to `precise`, which formulas of scalars have."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from llvmlite.binding import add_symbol

from numeric.runtime import graph
from numeric.runtime.calls.tracing import fingerprint
from numeric.runtime.graph import Node, Operand
from numeric.runtime.loops.layouts import Formula

_REMEMBERED = 4096  # points, since counts repeat
_callbacks: dict[str, Callable[..., float]] = {}  # compiled code holds only their addresses


def linked(formula: Formula) -> str:
    """The symbol of the formula's callback, which must exist before its code is compiled or loaded."""
    symbol = f"precise_{hashlib.sha256(repr(fingerprint(formula.function.__code__)).encode()).hexdigest()}"

    @lru_cache(maxsize=_REMEMBERED)
    def result(place: float, *args: float) -> float | None:
        from numeric.runtime.arithmetic.precise import settled  # mpmath is slow to import

        return settled(formula.function, int(place), args)

    def callback(wanted: float, place: float, otherwise: float, *args: float) -> float:
        better = result(place, *args) if wanted else None
        return otherwise if better is None else better

    add_symbol(symbol, id(_callbacks.setdefault(symbol, callback)))
    return symbol


def at_integers(formula: Formula, args: Sequence[Any], results: Any) -> Any:
    """The results at one point, taken again if a double could not hold one of its integers."""
    from numeric.runtime.arithmetic.precise import settled

    point = [np.asarray(arg).item() for arg in args if not np.ndim(arg)]
    if len(point) < len(args) or all(x == float(x) or x != x for x in point):
        return results
    values: Any = [settled(formula.function, place, point) for place in range(np.size(results))]
    if None in values or np.isnan(results).any():
        return results
    return np.reshape(values, formula.stack) if formula.stack else tuple(values) if values[1:] else values[0]


def mended(formula: Formula, args: Sequence[Node], place: Operand, value: Node, doubt: Node) -> Node:
    """The formula's result at this place: `value`, unless that is in doubt and a better one is found."""
    better = Node("python", graph.as_real(doubt), graph.real(place), value, *args, tag=linked(formula))
    return graph.select_lazily(doubt, [better], [value])[0]
