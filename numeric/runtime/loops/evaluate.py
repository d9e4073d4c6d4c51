"""Run a graph on NumPy's numbers and arrays, operation for operation as `emit` would have it run.

The points of a batch lie along the last axis, and each loop inside them has an axis before that.
"""

from __future__ import annotations

import ctypes
import math
import operator
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from llvmlite import binding

from numeric.runtime import graph
from numeric.runtime.arithmetic import folds
from numeric.runtime.calls import tracing
from numeric.runtime.graph import Monoid, Node
from numeric.runtime.loops.fused import fused_multiply_add

_TYPES = {"real": np.float64, "mask": np.bool_, "bits": np.int64}
_ORDERS = {"<": operator.lt, "<=": operator.le, "==": operator.eq}


def _select(mask: Any, yes: Any, no: Any) -> Any:
    return np.where(mask, yes, no) if mask.ndim else yes if mask else no


def _scale(value: Any, power: Any) -> Any:
    return np.ldexp(value, np.floor(np.fmin(np.fmax(power, -4000), 4000)).astype(np.intc))


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("fadd", "add"), operator.add),
    **dict.fromkeys(("fsub", "sub"), operator.sub),
    "fmul": operator.mul,
    "fdiv": operator.truediv,
    "fneg": operator.neg,
    "fabs": abs,
    "fma": lambda a, b, c: fused_multiply_add()(a, b, c),
    "and_": operator.and_,
    "or_": operator.or_,
    "xor": operator.xor,
    "not_": operator.invert,
    "shl": operator.lshift,
    "lshr": lambda bits, places: (bits.view(np.uint64) >> places.view(np.uint64)).view(np.int64),
    "sqrt": np.sqrt,
    "floor": np.floor,
    "rint": np.rint,
    "scale": _scale,
    "select": _select,
    "converted": lambda bits: bits.astype(float),
    "integer": lambda value: value,
    "sequence": lambda *steps: steps[-1],
}


class Unsuited(Exception):
    """The loops are too long for arrays, or their limits vary."""


class Evaluator:
    def __init__(self, arguments: Sequence[Any], batch: dict[Node, Any] | None = None, room: int = 0) -> None:
        """`batch` holds the points to visit. The loops at one point may have `room` terms in all."""
        self.arguments, self.batch, self.room = arguments, batch or {}, room
        self.values: dict[Node, Any] = {index: places.astype(float) for index, places in self.batch.items()}
        self.lengths: dict[int, int] = {}  # the longest loop at each depth

    def value(self, root: Node) -> Any:
        values, pending = self.values, [root]
        while pending:
            node = pending[-1]
            if node in values:
                pending.pop()
                continue
            needed = node.args[:1] if node.op == "branch" else node.args  # a branch may not be taken
            if missing := [arg for arg in needed if arg not in values]:
                pending += reversed(missing)
            elif operation := _OPERATIONS.get(node.op):
                values[node] = operation(*[values[arg] for arg in needed])
            else:
                values[node] = getattr(self, f"_{node.op}")(node, *[values[arg] for arg in needed])
        return values[root]

    # One method for each operation that needs its node.

    def _constant(self, node: Node) -> Any:
        return np.float64(node.known)

    def _literal(self, node: Node) -> Any:
        return _TYPES[node.kind](node.tag)

    def _argument(self, node: Node) -> Any:
        return self.arguments[node.tag]

    def _length(self, node: Node) -> Any:
        position, axis = node.tag
        return np.float64(self.arguments[position].shape[axis])

    def _item(self, node: Node, values: Sequence[Any]) -> Any:
        return values[node.tag]

    def _compare(self, node: Node, a: Any, b: Any) -> Any:
        return _ORDERS[node.tag](a, b)

    def _cast(self, node: Node, value: Any) -> Any:
        return value.view(_TYPES[node.kind])

    def _look_up(self, node: Node, index: Any) -> Any:
        return np.array(node.tag)[index & 15]

    def _foreign(self, node: Node, *args: Any) -> Any:
        symbol, flags = node.tag
        fused_multiply_add()  # whose engine makes the C library's symbols known
        kinds = [ctypes.c_double] * (1 + len(args)) + [ctypes.c_int] * flags
        return _each(ctypes.CFUNCTYPE(*kinds)(binding.address_of_symbol(symbol)), *args, *[0] * flags)

    def _python(self, node: Node, *args: Any) -> Any:
        return _each(ctypes.cast(binding.address_of_symbol(node.tag), ctypes.py_object).value, *args)

    def _check(self, node: Node, value: Any, fault: Any) -> Any:
        if fault.any():
            error, message = node.tag
            raise error(message)
        return value

    def _call(self, node: Node, *args: Any) -> list[Any]:
        return list(map(Evaluator(args).value, _routine(node.tag, len(args))))

    def _branch(self, node: Node, mask: Any) -> list[Any]:
        count = len(node.args) // 2
        no = [self.value(part) for part in node.args[1 + count :]]
        if not mask.any():
            return no
        return [_select(mask, self.value(yes), other) for yes, other in zip(node.args[1:], no, strict=False)]

    def _index(self, node: Node, start: Any, stop: Any) -> Any:
        if start.size != 1 or stop.size != 1:
            raise Unsuited
        depth = node.tag.depth - len(self.batch)
        self.lengths[depth] = max(self.lengths.get(depth, 1), int(stop.item() - start.item()))
        if math.prod(self.lengths.values()) > self.room:
            raise Unsuited
        return np.arange(start.item(), stop.item()).reshape(-1, *[1] * (depth + 1))

    def _fold(self, node: Node, counter: Any, *terms: Any) -> list[Any]:
        if node.args[0] in self.batch:
            return [term.all() for term in terms]
        # In halves, the terms that are added are as large as the sum, and so must be added exactly.
        monoid = folds.EXACT_SUM if node.tag is folds.CLOSE_SUM else node.tag
        _, *parts = np.broadcast_arrays(counter, *terms)
        parts, neutral = [part.swapaxes(0, -counter.ndim) for part in parts], map(self.value, monoid.neutral)
        spare = (1 << max(len(counter) - 1, 0).bit_length()) - len(counter)
        parts = [
            np.concatenate([x, np.full((spare, *x.shape[1:]), n)])
            for x, n in zip(parts, neutral, strict=True)
        ]
        while half := len(parts[0]) // 2:
            halves = Evaluator([part[:half] for part in parts] + [part[half:] for part in parts])
            parts = list(map(halves.value, _combined(monoid)))
        return [part.swapaxes(0, -counter.ndim) if part.size != 1 else part.flat[0] for part in parts]

    def _load(self, node: Node, inside: Any, *subscripts: Any) -> Any:
        array = self.arguments[node.tag]
        if not array.size:
            return np.zeros(np.broadcast(inside, *subscripts).shape)[()]
        places = tuple(_select(inside, place, np.float64(0)).astype(np.intp) for place in subscripts)
        return _select(inside, array[places].astype(float), np.float64(0))

    def _store(self, node: Node, value: Any, mask: Any, *subscripts: Any) -> Any:
        _write(self.arguments[node.tag], tuple(place.astype(np.intp) for place in subscripts), value, mask)
        return np.False_

    def _address(self, node: Node, *_: Any) -> Any:
        return self.arguments[node.tag], tuple(self.batch[index] for index in node.args)

    def _put(self, node: Node, value: Any, mask: Any, start: Any) -> Any:
        _write(start[0], (node.tag, *start[1]), value, mask)
        return np.False_


def _write(array: Any, places: tuple[Any, ...], value: Any, mask: Any) -> None:
    array[places] = value if mask is np.True_ else np.where(mask, value, array[places])


def _each(function: Callable[..., float], *args: Any) -> Any:
    return np.asarray(np.frompyfunc(function, len(args), 1)(*args), float)[()]


def _stand_ins(kinds: Sequence[graph.Kind], first: int = 0) -> graph.Nodes:
    return tuple(Node("argument", tag=place, kind=kind) for place, kind in enumerate(kinds, first))


@cache
def _routine(routine: Callable[..., graph.Nodes], arity: int) -> graph.Nodes:
    with tracing.lock:
        return routine(*_stand_ins(["real"] * arity))


@cache
def _combined(monoid: Monoid) -> graph.Nodes:
    kinds = [part.kind for part in monoid.neutral]
    with tracing.lock:
        return monoid.combine(_stand_ins(kinds), _stand_ins(kinds, len(kinds)))
