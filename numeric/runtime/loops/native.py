"""Compile a formula, for one layout of its arguments, into a task that a plan can run."""

from __future__ import annotations

import ctypes
from typing import Any, NamedTuple

import numpy as np
from numba.core import cgutils

from numeric.runtime.calls.machine import WORD, address_of, instruction
from numeric.runtime.calls.threads import RAISED
from numeric.runtime.loops import last_resort, visits
from numeric.runtime.loops.effort import effort_of
from numeric.runtime.loops.emit import Emitter, Memory
from numeric.runtime.loops.flatten import TABLE_LENGTH
from numeric.runtime.loops.layouts import Formula, Layout
from numeric.runtime.loops.program import REPAIRS, Pass, program
from numeric.runtime.simd import DOUBLE, INT64, Builder, words_from


class Task(NamedTuple):
    address: int
    weight: int  # as in `Effort`
    nesting: int


def compiled(formula: Formula, layout: Layout, kind: Pass) -> Task:
    def emit(outer: Any, cells: Any, geometry: Any, start: Any, stop: Any) -> Any:
        traced = program(formula, layout, kind)
        roots = [*traced.checks, *traced.results]
        builder = Builder(outer.block)
        builder.align_stack()
        ending = builder.append_basic_block()
        status = Builder(ending).phi(INT64)

        def leave(inner: Builder, value: Any) -> None:
            status.add_incoming(value, inner.block)
            inner.branch(ending)

        def throw(inner: Builder, error: type[Exception], message: str) -> None:
            leave(inner, inner.ptrtoint(inner.text(error.__name__[0] + message), INT64))

        def watch(inner: Builder) -> None:
            with visits.if_interrupted(inner, steps, flag):
                leave(inner, INT64(RAISED))

        flag = builder.inttoptr(builder.sub(cells, INT64(8)), INT64.as_pointer())
        effort, steps = effort_of(roots, layout.batch_axes), visits.countdown(builder)
        with builder.if_then(builder.icmp_signed("==", cells, INT64(0)), likely=False):
            leave(builder, INT64(effort.weight << 8 | effort.nesting))
        places, sizes = words_from(builder, cells), words_from(builder, geometry)

        def memory(dtype: str, ndim: int, dense: int | None) -> Memory:
            shape, strides = ([next(sizes) for _ in range(ndim)] for _ in range(2))
            return Memory(next(places), shape, strides, np.dtype(dtype), dense)

        arguments = [
            memory(storage.dtype, sum(storage.varies) + len(own), storage.dense)
            if storage
            else builder.bitcast(next(places), DOUBLE)
            for storage, own in zip(layout.arguments, formula.sizes, strict=True)
        ]
        axes = layout.batch_axes + bool(formula.stack)
        outputs = [memory("d", axes, axes - 1) for _ in range(formula.outputs)]
        table = [memory("d", 2, 1)] if kind in (Pass.PARTIAL, Pass.MERGED) else []
        arguments += [*(outputs if axes else table), *(builder.sitofp(n, DOUBLE) for n in (start, stop))]

        if traced.tables:
            tables = cgutils.alloca_once(builder, DOUBLE, traced.tables * TABLE_LENGTH)
            strides = INT64(8 * TABLE_LENGTH), INT64(8)
            arguments.append(Memory(builder.ptrtoint(tables, INT64), (), strides, np.dtype(float), 1))

        emitter = Emitter(
            builder.block,
            arguments,
            roots,
            throw,
            kind in REPAIRS,
            watch if effort.nesting > 1 or effort.open_ended else None,
            flag,
        )
        values = list(map(emitter.value, roots))[len(traced.checks) :]
        builder, doubt = emitter.builder, values[0]
        if not axes and kind is not Pass.PARTIAL:
            for value, output in zip(values, outputs, strict=True):
                builder.store(value, builder.inttoptr(output.address, DOUBLE.as_pointer()))
            doubt = builder.fcmp_unordered("uno", doubt, doubt)
        leave(builder, builder.zext(doubt, INT64))
        outer.position_at_end(ending)
        return status

    if kind is Pass.WIDE:
        last_resort.linked(formula)
    body = instruction(WORD(*[WORD] * 4), emit)
    address = address_of(_task, formula.function, (formula[1:], layout, kind), _body=body)
    return Task(address, *divmod(_TASK(address)(0, 0, 0, 0), 2**8))


_TASK = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 5)
_body: Any = None  # each copy of `_task` has its own


def _task(cells: int, geometry: int, start: int, stop: int) -> Any:
    """Without cells it returns its effort, which a process that loads it from the cache cannot work out."""
    return _body(cells, geometry, start, stop)
