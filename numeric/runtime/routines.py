"""Loops over arrays that Numba compiles, called and shared among threads as kernels are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from numeric.runtime.callables import Function, planned
from numeric.runtime.machine import WORD, address_of, subroutine
from numeric.runtime.plans import Plan, Stage
from numeric.runtime.simd import DOUBLE, words_from

_KINDS: dict[str, Any] = {"d": types.float64, np.dtype(np.int64).char: types.int64}


class Job(NamedTuple):
    results: Sequence[tuple[int, ...]]  # their shapes; () makes a float
    work: float = 0  # about how many nanoseconds it takes
    parts: int = 1  # into which threads may divide it


def routine(job: Callable[..., Job]) -> Callable[[Callable[..., int]], Function]:
    """Declare a loop, with a function that says from the shapes of its arguments what it makes.

    The loop takes the arguments as doubles and contiguous arrays, then an array to fill for each result,
    then the range of parts to do. It returns a status. A float result is an array of one entry.
    """

    def declare(loop: Callable[..., int]) -> Function:
        body = subroutine(loop)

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
            results, work, parts = job(*map(np.shape, args))
            kinds = [("d", None) if view is None else (view.dtype.char, view.ndim) for view in views]
            task = compiled(*kinds, *(("d", len(shape)) for shape in results))
            return Plan(views, results, [Stage(task, parts, work)])

        return planned(loop.__code__.co_varnames, plan)

    return declare


def _is_ready(view: Any) -> bool:
    if view is None:
        return True
    return bool(view.dtype.char in _KINDS and view.dtype.isnative and view.flags.c_contiguous)


def _unpacker(kinds: Sequence[tuple[str, int | None]]) -> Any:
    members = [_KINDS[char] if n is None else types.Array(_KINDS[char], n or 1, "C") for char, n in kinds]
    signature = types.Tuple([*members, WORD, WORD])(*[WORD] * 4)

    def lower(context: Any, builder: Any, _: Any, args: Sequence[Any]) -> Any:
        cells, sizes, values = words_from(builder, args[0]), words_from(builder, args[1]), []
        for member, (_, ndim) in zip(members, kinds, strict=True):
            if ndim is None:
                values.append(builder.bitcast(next(cells), DOUBLE))
                continue
            array, one = context.make_array(member)(context, builder), cgutils.intp_t(1)
            shape, strides = ([next(sizes) for _ in range(ndim)] or [one] for _ in range(2))
            data = builder.inttoptr(next(cells), array.data.type)
            context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=8, meminfo=None)
            values.append(array._getvalue())
        return context.make_tuple(builder, signature.return_type, [*values, *args[2:]])

    return intrinsic(lambda _, cells, geometry, start, stop: (signature, lower))


_loop: Any = None  # each copy of `_task` has its own of both
_unpacked: Any = None


def _task(cells: int, geometry: int, start: int, stop: int) -> Any:
    return _loop(*_unpacked(cells, geometry, start, stop))
