"""Compile a formula for one layout of its arguments into a Numba function, cached on disk."""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import cgutils, types
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from numeric.runtime.emit import Emitter, Memory
from numeric.runtime.layouts import Formula, Layout
from numeric.runtime.program import Pass, program
from numeric.runtime.simd import INT64

_TRACE_DEPTH = 20_000  # emitting recurses along the longest chain of operations

if hasattr(os, "register_at_fork"):
    # Forking while another thread compiles would leave the child a lock that nobody releases.
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


def compiled(formula: Formula, layout: Layout, kind: Pass) -> Callable[[tuple[Any, ...]], Any]:
    """The machine code, which takes its arguments as one tuple and does not check their types."""
    inputs = [
        types.float64 if storage is None else _array(storage.dtype, sum(storage.varies) + len(sizes))
        for storage, sizes in zip(layout.arguments, formula.sizes, strict=True)
    ]
    dense = [storage and storage.dense for storage in layout.arguments]
    dense += [layout.batch_axes - 1 if layout.batch_axes else None] * (formula.outputs + 2)
    result = types.float64 if formula.outputs == 1 else types.UniTuple(types.float64, formula.outputs)
    if layout.batch_axes:
        inputs += [_array("d", layout.batch_axes)] * formula.outputs + [types.float64] * 2
        result = types.boolean
    elif kind is Pass.PARTIAL:
        inputs, result = [*inputs, _array("d", 2), types.float64, types.float64], types.boolean
    elif kind is Pass.MERGED:
        inputs.append(_array("d", 2))
    signature = result(types.Tuple(inputs))

    def lower(context: Any, builder: Any, _: Any, args: Sequence[Any]) -> Any:
        values = cgutils.unpack_tuple(builder, args[0])
        arguments = [
            _unpacked(context, builder, *entry) for entry in zip(inputs, values, dense, strict=False)
        ]
        traced = program(formula, layout, kind)
        emitter = Emitter(
            builder.block,
            arguments,
            [*traced.checks, *traced.results],
            context.call_conv.return_user_exc,
            kind is Pass.CAREFUL,
        )
        for check in traced.checks:
            emitter.value(check)
        results = list(map(emitter.value, traced.results))
        builder.position_at_end(emitter.builder.block)
        return results[0] if len(results) == 1 else context.make_tuple(builder, result, results)

    # Numba names a cache file after the function. One name for each variant keeps processes that
    # compile different variants at once from writing to the same file.
    key = repr((_runtime_digest(), _fingerprint(formula.function.__code__), formula[1:], layout, kind))
    entry = FunctionType(
        _entry.__code__, {"__name__": __name__, "_body": intrinsic(lambda _, args: (signature, lower))}
    )
    entry.__qualname__ = f"{formula.function.__name__[:40]}_{hashlib.sha256(key.encode()).hexdigest()[:24]}"
    with global_compiler_lock:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _TRACE_DEPTH))
        try:
            dispatcher = jitted(entry, signature, _SelfContained, nogil=any(layout.arguments), _nrt=False)
        finally:
            sys.setrecursionlimit(limit)
    _alive.append(dispatcher)
    return dispatcher.get_overload(signature)


class _SelfContained(FunctionCache):
    """The cache of code that calls nothing of Numba's, and so can load without Numba's whole library.

    Setting that library up is half of the time that a new process takes to its first result.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def jitted(function: Callable[..., Any], signature: Any, cache: Any = FunctionCache, **options: Any) -> Any:
    """Compile for one signature, or load what an earlier process compiled."""
    dispatcher = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    with suppress(RuntimeError):  # Numba found no directory to write in, so each process compiles anew
        dispatcher._cache = cache(function)
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher


_alive: list[Any] = []  # an entry point does not keep its own code loaded
_body: Any = None  # each copy of `_entry` has its own


def _entry(args: Any) -> Any:
    return _body(args)


def _array(dtype: str, ndim: int) -> Any:
    return types.Array(numba.from_dtype(np.dtype(dtype)), ndim, "A")


def _unpacked(context: Any, builder: Any, kind: Any, value: Any, dense: int | None) -> Any:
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
