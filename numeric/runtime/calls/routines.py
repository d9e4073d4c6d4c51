"""Loops over arrays that Numba compiles, called and shared among threads as kernels are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from numeric.runtime.calls.callables import Function, planned
from numeric.runtime.calls.machine import WORD, address_of, c_function, subroutine, words
from numeric.runtime.calls.plans import Answer, Plan, Stage
from numeric.runtime.calls.threads import DONE, NO_MEMORY
from numeric.runtime.loops import early
from numeric.runtime.simd import DOUBLE, words_from

_allocate, _free = c_function("malloc", WORD, WORD), c_function("free", types.void, WORD)
_MOST_AT_FIRST = 2**12  # numbers in an argument
_KINDS: dict[str, Any] = {"d": types.float64, np.dtype(np.int64).char: types.int64}


class Job(NamedTuple):
    results: Sequence[tuple[int, ...]]  # their shapes; () makes a float
    work: float = 0  # about how many nanoseconds it takes
    parts: int = 1  # into which threads may divide it
    room: int = 0  # doubles of scratch that each thread needs


class Part(NamedTuple):
    """The range of a job's parts that a loop is to do, and the address of its scratch."""

    start: int
    stop: int
    room: int


def routine(
    job: Callable[..., Job], at_first: Callable[..., Any] | None = None
) -> Callable[[Callable[..., None]], Function]:
    """Declare a loop, with a function that says from the shapes of its arguments what it makes.

    The loop takes the arguments as doubles and contiguous arrays, then an array to fill for each result,
    then a `Part`. A float result is an array of one entry.

    The first few small calls are not worth compiling for. They go to `at_first`, which returns the results,
    or else to the loop as plain Python.
    """

    def declare(loop: Callable[..., None]) -> Function:
        body, calls = subroutine(loop), count(1)

        @cache
        def compiled(*kinds: tuple[str, int | None]) -> int:
            return address_of(_task, loop, kinds, _loop=body, _unpacked=_unpacker(kinds))

        def plan(args: Sequence[Any]) -> Any:
            views = [arg if isinstance(arg, np.ndarray) else None for arg in args]
            if not all(map(_is_ready, views)):
                return [
                    a if _is_ready(v) else np.array(a, float, order="C")
                    for a, v in zip(args, views, strict=True)
                ]
            results, work, parts, room = job(*map(np.shape, args))
            if next(calls) <= early.CALLS and max(map(np.size, args)) <= _MOST_AT_FIRST:
                with np.errstate(all="ignore"):
                    return Answer(at_first(*args) if at_first else _uncompiled(loop, args, results, parts))
            kinds = [("d", None) if view is None else (view.dtype.char, view.ndim) for view in views]
            task = compiled(*kinds, *(("d", len(shape)) for shape in results))
            return Plan(views, results, [Stage(task, parts, work)], extra=[8 * room])

        return planned(loop.__code__.co_varnames, plan)

    return declare


def _uncompiled(loop: Callable[..., None], args: Sequence[Any], shapes: Sequence[Any], parts: int) -> Any:
    arrays = [np.empty(shape or 1) for shape in shapes]
    loop(*args, *arrays, Part(0, parts, 0))
    results = tuple(array if shape else array.item() for array, shape in zip(arrays, shapes, strict=True))
    return results if len(results) > 1 else results[0]


@intrinsic
def start_of(_: Any, array: Any) -> Any:
    """The address of an array's first entry."""

    def lower(context: Any, builder: Any, __: Any, args: Sequence[Any]) -> Any:
        return builder.ptrtoint(context.make_array(array)(context, builder, args[0]).data, cgutils.intp_t)

    return WORD(array), lower


def _is_ready(view: Any) -> bool:
    if view is None:
        return True
    return bool(view.dtype.char in _KINDS and view.dtype.isnative and view.flags.c_contiguous)


def _unpacker(kinds: Sequence[tuple[str, int | None]]) -> Any:
    members = [_KINDS[char] if n is None else types.Array(_KINDS[char], n or 1, "C") for char, n in kinds]
    signature = types.Tuple(members)(WORD, WORD)

    def lower(context: Any, builder: Any, _: Any, args: Sequence[Any]) -> Any:
        cells, sizes, values = words_from(builder, args[0]), words_from(builder, args[1]), []
        next(sizes)  # the room
        for member, (_, ndim) in zip(members, kinds, strict=True):
            if ndim is None:
                values.append(builder.bitcast(next(cells), DOUBLE))
                continue
            array, one = context.make_array(member)(context, builder), cgutils.intp_t(1)
            shape, strides = ([next(sizes) for _ in range(ndim)] or [one] for _ in range(2))
            data = builder.inttoptr(next(cells), array.data.type)
            context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=8, meminfo=None)
            values.append(array._getvalue())
        return context.make_tuple(builder, signature.return_type, values)

    return intrinsic(lambda _, cells, geometry: (signature, lower))


_loop: Any = None  # each copy of `_task` has its own of both
_unpacked: Any = None


def _task(cells: int, geometry: int, start: int, stop: int) -> Any:
    memory = _allocate(words(geometry)[0] + 64)
    if not memory:
        return NO_MEMORY
    _loop(*_unpacked(cells, geometry), Part(start, stop, memory + (-memory & 63)))
    _free(memory)
    return DONE
