"""Compiled code that finds a plan for a call's arguments and follows it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import types

from numeric.runtime.calls import encoding
from numeric.runtime.calls.machine import (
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
from numeric.runtime.calls.plans import LARGEST_WHOLE
from numeric.runtime.calls.threads import (
    DONE,
    LEAST_SHARE,
    REPAIRS,
    ROWS,
    RUN,
    SHARE,
    STAGE,
    TASK,
    WORK,
    perform,
)

# Offsets in bytes into CPython's and NumPy's objects, from their public headers.
_BODY = object.__basicsize__
_TYPE, _LENGTH, _ITEMS, _BASIC_SIZE = (_BODY + 8 * n for n in (-1, 0, 1, 2))
_DATA, _NDIM, _SHAPE, _STRIDES, _DTYPE = (_BODY + 8 * n for n in (0, 1, 2, 3, 5))
_BYTE_ORDER, _TYPE_NUMBER = _BODY + 10, _BODY + 12
_DOUBLE = np.dtype(float).num


def _read(kind: Any) -> Any:
    def emit(builder: Any, address: Any) -> Any:
        small = type(address.type)(kind.bitwidth)
        return builder.sext(builder.load(builder.inttoptr(address, small.as_pointer())), address.type)

    return instruction(WORD(WORD), emit)


_read_char, _read_int = _read(types.int8), _read(types.int32)
_new_array, _new_zeros, _call_share = (instruction(WORD(*[WORD] * count), call_at) for count in (10, 5, 7))
_hold, _drop = (c_function(name, types.void, WORD) for name in ("Py_IncRef", "Py_DecRef"))
_from_integer, _from_number = (c_function(f"Py{t}_AsDouble", types.float64, WORD) for t in ("Long", "Float"))
_new_float = c_function("PyFloat_FromDouble", WORD, types.float64)
_new_integer = c_function("PyLong_FromLongLong", WORD, WORD)
_integer_value = c_function("PyLong_AsLongLong", WORD, WORD)
_new_tuple = c_function("PyTuple_New", WORD, WORD)
_set_item = c_function("PyTuple_SetItem", types.int32, WORD, WORD, WORD)
_call_with = c_function("PyObject_CallOneArg", WORD, WORD, WORD)
_forward = c_function("PyObject_Vectorcall", WORD, WORD, WORD, WORD, WORD)
_failed = c_function("PyErr_Occurred", WORD)
_interrupted = c_function("PyErr_CheckSignals", types.int32)
_release_gil = c_function("PyEval_SaveThread", WORD)
_take_gil = c_function("PyEval_RestoreThread", types.void, WORD)


@inlined
def _match(code: int, args: int, cells: int) -> int:
    """Fill the arguments' cells. Returns where the plan goes on, 0 if it does not fit, or -1 on an error."""
    plan, at = words(code), encoding.HEADER
    for n in range(plan[encoding.ARGUMENTS]):
        arg, kind = words(args)[n], plan[at + 1]
        if words(arg + _TYPE)[0] != plan[at]:
            return 0
        at += 2
        if kind == encoding.FLOAT:
            words(cells)[n] = words(arg + _BODY)[0]
        elif kind < encoding.ARRAY:
            doubles(cells)[n] = value = _from_integer(arg) if kind == encoding.INTEGER else _from_number(arg)
            if value == -1 and _failed():
                return -1
            if abs(value) >= LARGEST_WHOLE:
                return 0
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
            words(cells)[n] = data if kind == encoding.ARRAY else words(data)[0]
    return at


@subroutine
def _ask(code: int, request: int) -> int:
    """The hook's answer, or -1 if it raised."""
    question = _new_integer(request)
    answer = _call_with(words(code)[encoding.HOOK], question) if question else 0
    value = _integer_value(answer) if answer else -1
    _drop(question)
    _drop(answer)
    return value


@subroutine
def _run(code: int, at: int, cells: int) -> bool:
    """Run the stage that stands at this place in the plan, and say whether that raised."""
    stage, board, geometry = (
        words(code + 8 * at),
        words(code)[encoding.BOARD],
        code + 8 * words(code)[encoding.GEOMETRY],
    )
    share = 0 if stage[WORK] < 2 * LEAST_SHARE else words(board + SHARE)[0] or _ask(code, encoding.HIRE)
    start, failed = 0, share < 0
    while not failed:
        stop = min(start + stage[RUN], stage[ROWS])
        if share:
            state = _release_gil()
            status = _call_share(share, board, code + 8 * at, cells, geometry, start, stop)
            _take_gil(state)
        else:
            status = perform(stage[TASK], stage[REPAIRS], cells, geometry, start, stop)
        if _failed():
            failed = True
        elif status != DONE:
            failed = _ask(code, status) < 0  # or else there is now a repair, and the run begins again
        elif stop == stage[ROWS]:
            break
        else:
            start, failed = stop, _interrupted() != 0
    return failed


@subroutine
def _follow(code: int, at: int, cells: int) -> int:
    """Allocate the outputs, run the stages, and return the results, or 0 with an exception set."""
    plan = words(code)
    count, first, failed = plan[encoding.OUTPUTS], cells + 8 * plan[encoding.ARGUMENTS], False
    objects, floats = words(on_stack(count)), on_stack(count)
    for n in range(count):
        objects[n], words(first)[n] = 0, floats + 8 * n
        if plan[at] and not failed:
            shape = code + 8 * (at + 1)
            if plan[encoding.ZEROS]:
                objects[n] = _new_zeros(plan[encoding.ZEROS], plan[at], shape, 0, 0)
            else:
                objects[n] = _new_array(
                    plan[encoding.NEW_ARRAY], plan[encoding.NDARRAY], plan[at], shape, _DOUBLE, 0, 0, 0, 0, 0
                )
            failed = objects[n] == 0
            words(first)[n] = 0 if failed else words(objects[n] + _DATA)[0]
        at += 1 + plan[at]
    for stage in range(plan[encoding.STAGES]):
        failed = failed or _run(code, at + STAGE * stage, cells)
    for n in range(0 if failed else plan[encoding.RESULTS]):
        objects[n] = objects[n] or _new_float(doubles(floats)[n])
        failed |= objects[n] == 0
    result, given = 0, 0
    if not failed and plan[encoding.RESULTS] == 1:
        result, given = objects[0], 1
    elif not failed:
        result = _new_tuple(plan[encoding.RESULTS])
        given = plan[encoding.RESULTS] if result else 0
        for n in range(given):
            _set_item(result, n, objects[n])
    for n in range(given, count):
        _drop(objects[n])
    return result


def dispatch(function: int, args: int, flagged_count: int, keywords: int) -> int:
    """The vectorcall of a `callables.Function`."""
    end = function + words(words(function + _TYPE)[0] + _BASIC_SIZE)[0]
    recent, fallback, count = words(end)[-2], words(end)[-1], flagged_count & (2**63 - 1)
    for place in range(0 if keywords else words(recent + _LENGTH)[0]):
        entry = words(words(recent + _ITEMS)[0])[place]
        code = words(entry + _DATA)[0]
        plan = words(code)
        cells = on_stack(count + plan[encoding.OUTPUTS] + 2) + 8
        at = _match(code, args, cells) if plan[encoding.ARGUMENTS] == count else 0
        if at:
            _hold(entry)  # another thread may take it off the list
            words(cells)[-1], words(cells)[count], done = 0, cells + 8 * (count + 1), False
            if at > 0 and plan[encoding.BRIEF]:
                geometry = code + 8 * plan[encoding.GEOMETRY]
                done = call_task(plan[encoding.BRIEF], cells, geometry, 0, 1) == DONE
            if _failed():
                result = 0
            else:
                result = _new_float(doubles(cells)[count + 1]) if done else _follow(code, at, cells)
            _drop(entry)
            return result
    return _forward(fallback, args, flagged_count, keywords)
