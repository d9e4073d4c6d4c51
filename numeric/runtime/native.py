"""Compile a formula for one layout of its arguments into a Numba function, cached on disk."""

from __future__ import annotations

import hashlib
import math
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, reduce
from itertools import compress
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.core import cgutils, types
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from numeric.runtime import graph
from numeric.runtime.emit import Emitter, Memory
from numeric.runtime.fast import Fast
from numeric.runtime.graph import FALSE, TRUE, ZERO, Node
from numeric.runtime.simd import INT64
from numeric.runtime.vocabulary import Array, Trace, tracing
from numeric.runtime.wide import Wide

_TRACE_DEPTH = 20_000  # emitting recurses along the longest chain of operations

if hasattr(os, "register_at_fork"):
    # Forking while another thread compiles would leave the child a lock that nobody releases.
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


class Formula(NamedTuple):
    function: Callable[..., Any]
    names: tuple[str, ...]
    sizes: tuple[tuple[str, ...], ...]  # the names of each argument's own axes
    outputs: int
    output_sizes: tuple[str, ...]  # the results' own axes; the function takes an index for each
    floor: float  # errors are measured against max(floor, |value|)


class Storage(NamedTuple):
    """How an array argument lies in memory."""

    dtype: str
    dense: bool
    varies: tuple[bool, ...]  # along which axes of the batch


class Layout(NamedTuple):
    """All that compiled code assumes of the arguments. None stands for a scalar."""

    arguments: tuple[Storage | None, ...]
    batch_axes: int = 0
    across: bool = True  # whether lanes run across the batch, not along each item's sums


def compiled(formula: Formula, layout: Layout, careful: bool) -> Callable[[tuple[Any, ...]], Any]:
    """The machine code, which takes one tuple and does not check its types.

    Without a batch it takes the arguments and returns the results. With one, the tuple goes on with
    the output arrays and a range of the first axis, and it returns whether a point is in doubt.
    Points in doubt are NaN, and careful code computes only those.
    """
    inputs = [
        types.float64 if storage is None else _array(storage.dtype, sum(storage.varies) + len(sizes))
        for storage, sizes in zip(layout.arguments, formula.sizes, strict=True)
    ]
    dense = [storage is None or storage.dense for storage in layout.arguments] + [True] * (
        formula.outputs + 2
    )
    result = types.float64 if formula.outputs == 1 else types.UniTuple(types.float64, formula.outputs)
    if layout.batch_axes:
        inputs += [_array("d", layout.batch_axes)] * formula.outputs + [types.float64] * 2
        result = types.boolean
    signature = result(types.Tuple(inputs))

    def lower(context: Any, builder: Any, _: Any, args: Sequence[Any]) -> Any:
        values = cgutils.unpack_tuple(builder, args[0])
        arguments = [
            _unpacked(context, builder, *entry) for entry in zip(inputs, values, dense, strict=False)
        ]
        checks, roots = _traced(formula, layout, careful)
        emitter = Emitter(builder.block, arguments, [*checks, *roots], context.call_conv.return_user_exc)
        for check in checks:
            emitter.value(check)
        results = list(map(emitter.value, roots))
        builder.position_at_end(emitter.builder.block)
        return results[0] if len(results) == 1 else context.make_tuple(builder, result, results)

    # Numba names a cache file after the function. One name for each variant keeps processes that
    # compile different variants at once from writing to the same file.
    key = repr((_runtime_digest(), _fingerprint(formula.function.__code__), formula[1:], layout, careful))
    entry = FunctionType(
        _entry.__code__, {"__name__": __name__, "_body": intrinsic(lambda _, args: (signature, lower))}
    )
    entry.__qualname__ = f"{formula.function.__name__[:40]}_{hashlib.sha256(key.encode()).hexdigest()[:24]}"
    with global_compiler_lock:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _TRACE_DEPTH))
        try:
            dispatcher = jitted(entry, signature, nogil=any(layout.arguments))
        finally:
            sys.setrecursionlimit(limit)
    _alive.append(dispatcher)
    return dispatcher.get_overload(signature)


def jitted(function: Callable[..., Any], signature: Any, **options: Any) -> Any:
    """Compile for one signature, or load what an earlier process compiled."""
    dispatcher = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    with suppress(RuntimeError):  # Numba found no directory to write in, so each process compiles anew
        dispatcher.enable_caching()
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher


_alive: list[Any] = []  # an entry point does not keep its own code loaded
_body: Any = None  # each copy of `_entry` has its own


def _entry(args: Any) -> Any:
    return _body(args)


def _array(dtype: str, ndim: int) -> Any:
    return types.Array(numba.from_dtype(np.dtype(dtype)), ndim, "A")


def _unpacked(context: Any, builder: Any, kind: Any, value: Any, dense: bool) -> Any:
    if not isinstance(kind, types.Array):
        return value
    array = context.make_array(kind)(context, builder, value)
    shape, strides = (cgutils.unpack_tuple(builder, part) for part in (array.shape, array.strides))
    return Memory(builder.ptrtoint(array.data, INT64), shape, strides, np.dtype(kind.dtype.name), dense)


@cache
def _runtime_digest() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _fingerprint(code: CodeType) -> tuple[Any, ...]:
    constants = [_fingerprint(value) if isinstance(value, CodeType) else value for value in code.co_consts]
    return code.co_code, code.co_names, constants


def _traced(formula: Formula, layout: Layout, careful: bool) -> tuple[list[Node], list[Node]]:
    """The checks that do not depend on the batch, and the values that the compiled function returns."""
    first_output = len(layout.arguments)
    limits = [(ZERO, Node("length", tag=(first_output, axis))) for axis in range(layout.batch_axes)]
    if limits:
        limits[0] = (
            Node("argument", tag=first_output + formula.outputs),
            Node("argument", tag=first_output + formula.outputs + 1),
        )
    batch = [
        graph.index(start, stop, depth, lanes=layout.across and depth == len(limits) - 1)
        for depth, (start, stop) in enumerate(limits)
    ]
    trace = Trace(Wide if careful else Fast, len(batch))
    with tracing(trace):
        returned = formula.function(*_arguments(formula, layout, batch, trace))
    results = [trace.arithmetic.of(value) for value in (returned if formula.outputs > 1 else [returned])]

    doubts = [result.untrusted(formula.floor) for result in results if isinstance(result, Fast)]
    doubt = reduce(Node.__or__, [*trace.checks, *doubts], FALSE)
    values = [graph.select(doubt, math.nan, results[0].double), *(result.double for result in results[1:])]
    checks = [check for check in trace.checks if not check.free]
    if not batch:
        return checks, values

    wanted = graph.is_nan(Node("load", TRUE, *batch, tag=first_output)) if careful else TRUE
    stores = [
        Node("store", value, wanted, *batch, tag=first_output + n, kind="mask")
        for n, value in enumerate(values)
    ]
    step = reduce(Node.__or__, stores, doubt)
    if careful:
        (step,) = graph.select_lazily(wanted, [step], [FALSE])
    for counter in reversed(batch):
        (step,) = graph.fold(counter, [step], graph.ANY)
    return checks, [step]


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
        load = Node("load", TRUE, *outer, tag=position)
        arguments.append(Array(name, position, outer, own) if sizes else trace.arithmetic.exact(load))
    own_indices = batch[len(batch) - len(formula.output_sizes) :]
    return arguments + list(map(trace.arithmetic.exact, own_indices))
