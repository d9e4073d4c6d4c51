"""A call from Python to machine code and back, with no Python run in between.

A plan says which types, shapes and strides it is for, what to allocate and which tasks to run. Python
makes it once, and `dispatch`, which is compiled, follows it on each later call. A task finds each
argument and output in `cells`, as a double or as the address of its data, and their shapes and strides
in `geometry`.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import types

from numeric.runtime import threads
from numeric.runtime.machine import (
    WORD,
    c_function,
    call_at,
    call_task,
    doubles,
    inlined,
    instruction,
    on_stack,
    subroutine,
    words,
)
from numeric.runtime.threads import DONE, DOUBT, LEAST_SHARE, NO_MEMORY, SHARE, perform

_HIRE = -1  # what compiled code asks of Python, besides to deal with a task's status
_LONGEST_RUN = 50_000_000  # nanoseconds between looks for Ctrl-C
_FLOAT, _INTEGER, _NUMBER, _ARRAY, _LONE_ENTRY = range(5)
_ARGUMENTS, _RESULTS, _OUTPUTS, _STAGES, _GEOMETRY, _HOOK, _BOARD, _NEW_ARRAY, _NDARRAY, _BRIEF, _HEADER = (
    range(11)
)
_ERRORS = {"V": ValueError, "I": IndexError}

# Offsets in bytes into CPython's and NumPy's objects, from their public headers.
_BODY = object.__basicsize__
_TYPE, _LENGTH, _ITEMS, _BASIC_SIZE = (_BODY + 8 * n for n in (-1, 0, 1, 2))
_DATA, _NDIM, _SHAPE, _STRIDES, _DTYPE = (_BODY + 8 * n for n in (0, 1, 2, 3, 5))
_BYTE_ORDER, _TYPE_NUMBER = _BODY + 10, _BODY + 12
_DOUBLE = np.dtype(float).num


def _numpy_function(number: int) -> int:
    opened = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_int64), ctypes.py_object, ctypes.c_char_p)
    table = opened(("PyCapsule_GetPointer", ctypes.pythonapi))(np._core._multiarray_umath._ARRAY_API, None)  # type: ignore[attr-defined]
    return int(table[number])


_PY_ARRAY_NEW = _numpy_function(93)


class Stage(NamedTuple):
    """A task, to be run over range(rows) in pieces that threads may share."""

    task: int
    rows: int = 1
    work: float = 0  # about how many nanoseconds it takes in all
    grain: int = 1  # pieces are multiples of this


class Repairs:
    """Two tasks that mend in turn what a stage left in doubt. Each is compiled when it is first needed."""

    def __init__(self, compiled: Callable[[int], int]) -> None:
        self._compiled, self.addresses = compiled, (ctypes.c_int64 * 2)()

    def add(self) -> None:
        missing = int(self.addresses[0] != 0)
        self.addresses[missing] = self._compiled(missing)


class Plan(NamedTuple):
    views: Sequence[Any]  # of the arguments, as the tasks see them: None for one that is passed as a double
    results: Sequence[tuple[int, ...]]  # their shapes; () makes a float
    stages: Sequence[Stage]
    scratch: Sequence[tuple[int, ...]] = ()  # the shapes of further outputs, which are not returned
    extra: Sequence[int] = ()  # words that come first in the geometry
    loops: tuple[int, ...] | None = None  # the shape that the tasks see in each result, if not its own
    repairs: Repairs | None = None


class Encoded(np.ndarray):
    """A plan as words, and the objects whose addresses are among them."""

    kept: Any


def encoded(plan: Plan, args: Sequence[Any]) -> Encoded:
    def hook(request: int) -> int:
        if request == _HIRE:
            return threads.hire()
        if request == NO_MEMORY:
            raise MemoryError
        if request == DOUBT and repairs:
            repairs.add()
            return 0
        complaint = ctypes.string_at(request).decode()
        raise _ERRORS[complaint[0]](complaint[1:])

    repairs, outputs = plan.repairs, [*plan.results, *plan.scratch]
    body: list[int] = []
    geometry = list(plan.extra)
    for arg, view in zip(args, plan.views, strict=True):
        if type(arg) is np.ndarray:
            body += [id(np.ndarray), _LONE_ENTRY if view is None else _ARRAY]
            body += [arg.dtype.num, ord(arg.dtype.byteorder), arg.ndim, *arg.shape, *arg.strides]
            geometry += () if view is None else (*view.shape, *view.strides)
        else:
            body += [
                id(type(arg)),
                _FLOAT if isinstance(arg, float) else _INTEGER if isinstance(arg, int) else _NUMBER,
            ]
    for place, shape in enumerate(outputs):
        body += [len(shape), *shape]
        seen = shape if plan.loops is None or place >= len(plan.results) else plan.loops
        geometry += [*seen, *_dense_strides(seen)]
    for stage in plan.stages:
        runs = max(1, min(int(stage.work // _LONGEST_RUN), stage.rows // (64 * stage.grain)))
        body += [
            stage.task,
            ctypes.addressof(repairs.addresses) if repairs else 0,
            stage.rows,
            int(min(stage.work / runs, 2**60)),
            stage.grain,
            -(-stage.rows // runs),
        ]
    header = [len(args), len(plan.results), len(outputs), len(plan.stages), _HEADER + len(body), id(hook)]
    brief = outputs == [()] and stage.work < LEAST_SHARE  # a scalar call has no time for more than the task
    header += [threads.BOARD, _PY_ARRAY_NEW, id(np.ndarray), stage.task if brief else 0]
    code = np.array(header + body + geometry, np.int64).view(Encoded)
    code.kept = hook, list(map(type, args))
    return code


def _dense_strides(shape: tuple[int, ...]) -> list[int]:
    strides = [8] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * shape[axis]
    return strides


def _read(kind: Any) -> Any:
    def emit(builder: Any, address: Any) -> Any:
        small = type(address.type)(kind.bitwidth)
        return builder.sext(builder.load(builder.inttoptr(address, small.as_pointer())), address.type)

    return instruction(WORD(WORD), emit)


_read_char, _read_int = _read(types.int8), _read(types.int32)
_new_array, _call_share = (instruction(WORD(*[WORD] * count), call_at) for count in (10, 8))
_hold, _drop = (c_function(name, types.void, WORD) for name in ("Py_IncRef", "Py_DecRef"))
_from_integer, _from_number = (c_function(f"Py{t}_AsDouble", types.float64, WORD) for t in ("Long", "Float"))
_new_float = c_function("PyFloat_FromDouble", WORD, types.float64)
_new_integer = c_function("PyLong_FromLongLong", WORD, WORD)
_integer_value = c_function("PyLong_AsLongLong", WORD, WORD)
_new_tuple = c_function("PyTuple_New", WORD, WORD)
_call_with = c_function("PyObject_CallOneArg", WORD, WORD, WORD)
_forward = c_function("PyObject_Vectorcall", WORD, WORD, WORD, WORD, WORD)
_failed = c_function("PyErr_Occurred", WORD)
_interrupted = c_function("PyErr_CheckSignals", types.int32)
_release_gil = c_function("PyEval_SaveThread", WORD)
_take_gil = c_function("PyEval_RestoreThread", types.void, WORD)


@inlined
def _match(code: int, args: int, cells: int) -> int:
    """Fill the arguments' cells. Returns where the plan goes on, or 0 if it is not for these arguments."""
    plan, at = words(code), _HEADER
    for n in range(plan[_ARGUMENTS]):
        arg, kind = words(args)[n], plan[at + 1]
        if words(arg + _TYPE)[0] != plan[at]:
            return 0
        at += 2
        if kind == _FLOAT:
            words(cells)[n] = words(arg + _BODY)[0]
        elif kind < _ARRAY:
            doubles(cells)[n] = value = _from_integer(arg) if kind == _INTEGER else _from_number(arg)
            if value == -1 and _failed():
                return -1
        else:
            dtype, ndim = words(arg + _DTYPE)[0], _read_int(arg + _NDIM)
            differs = (_read_int(dtype + _TYPE_NUMBER) ^ plan[at]) | (ndim ^ plan[at + 2])
            if differs | (_read_char(dtype + _BYTE_ORDER) ^ plan[at + 1]):
                return 0
            shape, strides = words(words(arg + _SHAPE)[0]), words(words(arg + _STRIDES)[0])
            for axis in range(ndim):
                if (shape[axis] ^ plan[at + 3 + axis]) | (strides[axis] ^ plan[at + 3 + ndim + axis]):
                    return 0
            at += 3 + 2 * ndim
            data = words(arg + _DATA)[0]
            words(cells)[n] = data if kind == _ARRAY else words(data)[0]
    return at


@subroutine
def _ask(code: int, request: int) -> int:
    """The hook's answer, or -1 if it raised."""
    question = _new_integer(request)
    answer = _call_with(words(code)[_HOOK], question) if question else 0
    value = _integer_value(answer) if answer else -1
    _drop(question)
    _drop(answer)
    return value


@subroutine
def _run(code: int, at: int, cells: int) -> bool:
    """Run the stage that stands at this place in the plan, and say whether that raised."""
    plan = words(code)
    board, rows, work, geometry = plan[_BOARD], plan[at + 2], plan[at + 3], code + 8 * plan[_GEOMETRY]
    share = 0 if work < 2 * LEAST_SHARE else words(board + SHARE)[0] or _ask(code, _HIRE)
    if share < 0:
        return True
    start, step = 0, plan[at + 5]
    while True:
        stop = min(start + step, rows)
        if share:
            state = _release_gil()
            status = _call_share(share, board, code + 8 * at, cells, geometry, start, stop, work)
            _take_gil(state)
        else:
            status = perform(plan[at], plan[at + 1], cells, geometry, start, stop)
        if status != DONE:
            if _ask(code, status) < 0:
                return True
        elif stop == rows:
            return False
        elif _interrupted():
            return True
        else:
            start = stop


@subroutine
def _follow(code: int, at: int, cells: int) -> int:
    """Allocate the outputs, run the stages, and return the results, or 0 with an exception set."""
    plan = words(code)
    count, first, failed = plan[_OUTPUTS], cells + 8 * plan[_ARGUMENTS], False
    objects, floats = words(on_stack(count)), on_stack(count)
    for n in range(count):
        objects[n], words(first)[n] = 0, floats + 8 * n
        if plan[at] and not failed:
            shape = code + 8 * (at + 1)
            objects[n] = _new_array(plan[_NEW_ARRAY], plan[_NDARRAY], plan[at], shape, _DOUBLE, 0, 0, 0, 0, 0)
            failed = objects[n] == 0
            words(first)[n] = 0 if failed else words(objects[n] + _DATA)[0]
        at += 1 + plan[at]
    for stage in range(plan[_STAGES]):
        failed = failed or _run(code, at + 6 * stage, cells)
    for n in range(0 if failed else plan[_RESULTS]):
        objects[n] = objects[n] or _new_float(doubles(floats)[n])
        failed |= objects[n] == 0
    result, given = 0, 0
    if not failed and plan[_RESULTS] == 1:
        result, given = objects[0], 1
    elif not failed:
        result = _new_tuple(plan[_RESULTS])
        given = plan[_RESULTS] if result else 0
        for n in range(given):
            _set_item(result, n, objects[n])
    for n in range(given, count):
        _drop(objects[n])
    return result


_set_item = c_function("PyTuple_SetItem", types.int32, WORD, WORD, WORD)


def dispatch(function: int, args: int, flagged_count: int, keywords: int) -> int:
    """The vectorcall of a `callables.Function`."""
    end = function + words(words(function + _TYPE)[0] + _BASIC_SIZE)[0]
    plans, fallback, count = words(end)[-2], words(end)[-1], flagged_count & (2**63 - 1)
    for place in range(0 if keywords else words(plans + _LENGTH)[0]):
        entry = words(words(plans + _ITEMS)[0])[place]
        code = words(entry + _DATA)[0]
        plan = words(code)
        cells = on_stack(count + plan[_OUTPUTS] + 1)
        at = _match(code, args, cells) if plan[_ARGUMENTS] == count else 0
        if at > 0 and plan[_BRIEF]:
            words(cells)[count] = cells + 8 * (count + 1)
            if call_task(plan[_BRIEF], cells, code + 8 * plan[_GEOMETRY], 0, 1) == DONE:
                return _new_float(doubles(cells)[count + 1])
        if at:
            _hold(entry)  # another thread may take it off the list
            result = _follow(code, at, cells) if at > 0 else 0
            _drop(entry)
            return result
    return _forward(fallback, args, flagged_count, keywords)
