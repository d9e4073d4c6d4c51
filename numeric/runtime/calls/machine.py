"""Machine code from Numba, cached on disk, and the raw memory operations that Numba's Python lacks.

Such code takes and returns 64-bit words, which hold integers and addresses alike.
"""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from llvmlite import ir
from numba.core import types
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic, register_jitable

from numeric.runtime.calls import tracing

WORD = types.int64
_TRACE_DEPTH = 20_000  # emitting recurses along the longest chain of operations
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cpython_wrapper": True}
_alive: list[Any] = []  # an address does not keep its code loaded

subroutine, inlined = (
    register_jitable(forceinline=always, no_cfunc_wrapper=True, fastmath={"reassoc", "contract"}, **_OPTIONS)
    for always in (False, True)
)

tracing.lock_across_forks(global_compiler_lock)  # a fork takes it before ours, as `address_of` does


def address_of(function: Any, source: Any = None, variant: Any = None, **names: Any) -> int:
    """Compile a C function of words, with `names` among its globals, or load an earlier process's code.

    `source` is the Python function that it is made from, and `variant` all else that it depends on.
    """
    if numba.config.DISABLE_JIT:
        raise RuntimeError(
            "numeric's functions exist only as compiled code, so NUMBA_DISABLE_JIT must be unset"
        )
    source = source or function
    key = repr((_runtime_digest(), tracing.fingerprint(source.__code__), variant))
    copy = FunctionType(function.__code__, function.__globals__ | names)
    # Numba names a cache file after the function. One name for each variant keeps processes that
    # compile different variants at once from writing to the same file.
    copy.__qualname__ = f"{source.__name__[:40]}_{hashlib.sha256(key.encode()).hexdigest()[:24]}"
    signature = WORD(*[WORD] * function.__code__.co_argcount)
    with global_compiler_lock, tracing.lock:
        dispatcher = numba.njit(**_OPTIONS)(copy)
        with suppress(RuntimeError):  # Numba found no directory to write in, so each process compiles anew
            dispatcher._cache = _SelfContained(copy)
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _TRACE_DEPTH))
        try:
            dispatcher.compile(signature)
        finally:
            sys.setrecursionlimit(limit)
        _alive.append(dispatcher)
        compiled = dispatcher.overloads[signature.args]
        return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_cfunc_wrapper_name))


class _SelfContained(FunctionCache):
    """The cache of code that calls nothing of Numba's, and so can load without Numba's whole library.

    Setting that library up is half of the time that a new process takes to its first result.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return self._load_overload(signature, context)
        except Exception:  # a crash can leave a file cut short, and unpickling that can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, data: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that cannot be replaced
            self._save_overload(signature, data)


@cache
def _runtime_digest() -> str:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def c_function(name: str, result: Any, *arguments: Any) -> Any:
    return types.ExternalFunction(name, result(*arguments))


def instruction(signature: Any, emit: Callable[..., Any]) -> Any:
    """A function for compiled code, whose body is `emit(builder, *arguments)`."""

    def typed(_: Any, *arguments: Any) -> Any:
        def lower(context: Any, builder: Any, __: Any, packed: Any) -> Any:
            return emit(builder, *(builder.extract_value(packed[0], n) for n in range(len(arguments))))

        return signature.return_type(types.StarArgTuple.from_types(signature.args)), lower

    return intrinsic(typed)


_I64 = ir.IntType(64)


def _at(builder: Any, address: Any, pointee: Any = _I64) -> Any:
    return builder.inttoptr(address, pointee.as_pointer())


def call_at(builder: Any, function: Any, *arguments: Any) -> Any:
    return builder.call(_at(builder, function, ir.FunctionType(_I64, [_I64] * len(arguments))), arguments)


def _atomic(operation: str) -> Any:
    return instruction(WORD(WORD, WORD), lambda b, at, n: b.atomic_rmw(operation, _at(b, at), n, "seq_cst"))


words = instruction(types.CPointer(WORD)(WORD), _at)
doubles = instruction(types.CPointer(types.float64)(WORD), lambda b, at: _at(b, at, ir.DoubleType()))
on_stack = instruction(WORD(WORD), lambda b, count: b.ptrtoint(b.alloca(_I64, count), _I64))
call_task = instruction(WORD(*[WORD] * 5), call_at)
atomic_read = instruction(WORD(WORD), lambda b, at: b.load_atomic(_at(b, at), "seq_cst", 8))
atomic_add, atomic_swap = _atomic("add"), _atomic("xchg")  # both return the old value
