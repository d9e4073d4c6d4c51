"""A plan as words, for compiled code.

A task finds each argument and output in `cells`, as a double or as the address of its data, and their
shapes and strides in `geometry`. The word before the cells is set on Ctrl-C.
`dispatch` reads a plan as these words:

    the header
    for each argument   its type and kind, and for an array its type number, byte order, ndim, shape, strides
    for each output     its ndim and shape
    for each stage      the words that `threads` names
    the geometry
"""

from __future__ import annotations

import ctypes
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from numeric.runtime.calls import threads
from numeric.runtime.calls.plans import Plan, Repairs, c_api

HEADER = 11  # words
ARGUMENTS, RESULTS, OUTPUTS, STAGES, GEOMETRY, BRIEF, HOOK, BOARD, NEW_ARRAY, ZEROS, NDARRAY = range(HEADER)
FLOAT, INTEGER, NUMBER, ARRAY, LONE_ENTRY = range(5)
HIRE = -1  # what compiled code asks of the hook, besides to deal with a task's status
_LONGEST_RUN = 50_000_000  # nanoseconds between looks for Ctrl-C
_ERRORS = {"V": ValueError, "I": IndexError}  # by the first letter of a complaint
_PY_ARRAY_NEW, _PY_ARRAY_ZEROS = (c_api("_ARRAY_API")[place] for place in (93, 183))


class Encoded(np.ndarray):
    """A plan as words, and the objects whose addresses are among them."""

    kept: Any


def encoded(plan: Plan, args: Sequence[Any]) -> Encoded:
    outputs, hook = [*plan.results, *plan.scratch], partial(_answer, plan.repairs)
    body = list(_words(plan, args))
    # A scalar call has no time for more than its task.
    brief = plan.stages[0].task if outputs == [()] and plan.stages[0].work < threads.LEAST_SHARE else 0
    header = [len(args), len(plan.results), len(outputs), len(plan.stages), HEADER + len(body), brief]
    header += [id(hook), threads.BOARD, _PY_ARRAY_NEW, _PY_ARRAY_ZEROS * plan.zeroed, id(np.ndarray)]
    code = np.array([*header, *body, *_geometry(plan)], np.int64).view(Encoded)
    code.kept = hook, list(map(type, args))
    return code


def _words(plan: Plan, args: Sequence[Any]) -> Iterator[int]:
    for arg, view in zip(args, plan.views, strict=True):
        yield id(type(arg))
        if type(arg) is np.ndarray:
            yield LONE_ENTRY if view is None else ARRAY
            yield from (arg.dtype.num, ord(arg.dtype.byteorder), arg.ndim, *arg.shape, *arg.strides)
        else:
            yield FLOAT if isinstance(arg, float) else INTEGER if isinstance(arg, int) else NUMBER
    for shape in (*plan.results, *plan.scratch):
        yield from (len(shape), *shape)
    repairs = ctypes.addressof(plan.repairs.addresses) if plan.repairs else 0
    for task, rows, work, grain in plan.stages:
        runs = max(1, min(int(work // _LONGEST_RUN), rows // (16 * grain)))
        yield from (task, repairs, rows, -(-rows // runs), int(min(work / runs, 2**60)), grain)


def _geometry(plan: Plan) -> Iterator[int]:
    yield from plan.extra
    for view in plan.views:
        yield from () if view is None else (*view.shape, *view.strides)
    for shape in (*(own if plan.loops is None else plan.loops for own in plan.results), *plan.scratch):
        yield from (*shape, *(8 * math.prod(shape[axis + 1 :]) for axis in range(len(shape))))


def _answer(repairs: Repairs | None, request: int) -> int:
    if request == HIRE:
        return threads.hire()
    if request == threads.NO_MEMORY:
        raise MemoryError
    if request == threads.DOUBT and repairs:
        repairs.add()
        return 0
    complaint = ctypes.string_at(request).decode()
    raise _ERRORS[complaint[0]](complaint[1:])
