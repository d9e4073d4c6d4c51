"""Visits from a compiled loop to the interpreter, on whichever thread runs it.

An exception stays set on that thread, where `dispatch` finds it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from llvmlite import ir
from numba.core import cgutils

from numeric.runtime.simd import DOUBLE, INT32, INT64, POINTER, Builder

_VOID = ir.VoidType()
_STEPS = 2**22  # of any loop, between looks for Ctrl-C


@contextmanager
def _visit(builder: Builder) -> Iterator[None]:
    state = builder.external("PyGILState_Ensure", INT32, [])
    yield
    builder.external("PyGILState_Release", _VOID, [state])


def countdown(builder: Builder) -> ir.Value:
    return cgutils.alloca_once_value(builder, INT64(_STEPS))


@contextmanager
def if_interrupted(builder: Builder, steps: ir.Value, flag: ir.Value) -> Iterator[None]:
    """Count a step, and now and then let other threads and signal handlers run.

    Only the main thread sees a signal, and it tells the others through the word at `flag`.
    """
    builder.store(left := builder.sub(builder.load(steps), INT64(1)), steps)
    with builder.if_then(builder.icmp_signed("==", left, INT64(0)), likely=False):
        builder.store(INT64(_STEPS), steps)
        with _visit(builder):
            builder.external(
                "PyEval_RestoreThread", _VOID, [builder.external("PyEval_SaveThread", INT64, [])]
            )
            raised = builder.sext(builder.external("PyErr_CheckSignals", INT32, []), INT64)
            raised = builder.or_(builder.load(flag), raised)
            builder.store(raised, flag)
        with builder.if_then(builder.icmp_signed("!=", raised, INT64(0))):
            yield


def called(builder: Builder, symbol: str, flag: ir.Value, args: Sequence[ir.Value]) -> ir.Value:
    """What the Python function at this symbol makes of some doubles, or NaN once any thread has raised."""
    function = builder.module.globals.get(symbol) or ir.GlobalVariable(
        builder.module, POINTER.pointee, symbol
    )
    signature = ir.FunctionType(INT64, [POINTER, POINTER], var_arg=True)
    call = cgutils.get_or_insert_function(builder.module, signature, "PyObject_CallFunction")
    result = cgutils.alloca_once(builder, DOUBLE)
    builder.store(DOUBLE(math.nan), result)
    with builder.if_then(cgutils.is_null(builder, builder.load(flag))), _visit(builder):
        value = builder.call(call, [function, builder.text("d" * len(args)), *args])
        with builder.if_else(cgutils.is_null(builder, value)) as (raised, returned):
            with raised:
                builder.store(INT64(-1), flag)
            with returned:
                builder.store(builder.external("PyFloat_AsDouble", DOUBLE, [value]), result)
                builder.external("Py_DecRef", _VOID, [value])
    return builder.load(result)
