"""Call a formula on scalars or broadcast arrays, at the least cost for each call."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from operator import attrgetter, itemgetter
from typing import Any, TypeAlias

import numpy as np

from numeric.runtime import native, threads
from numeric.runtime.arrays import READ_IN_PLACE, as_real_array
from numeric.runtime.layouts import Formula, Layout, arrange
from numeric.runtime.program import MOST_PARTIAL_SUMS, Pass

Call: TypeAlias = Callable[[tuple[Any, ...]], Any]

_SCALARS = (float, int, np.floating, np.integer)
_SHARE = 2**15  # terms of a long sum that are added up apart
_TIMED_FROM = 2**13  # numbers read; below this no formula is worth a thread
_FIRST_GUESS = 5e-10  # seconds for each number
_MOST_PLANS = 256
_geometry = attrgetter("dtype", "shape", "strides")


class Kernel(dict[Any, Call]):
    """A compiled formula. `kernel[types of the arguments](arguments)` calls it.

    Looking up by types is the cheapest dispatch that Python has, and generated code spells it out.
    """

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self._code: dict[tuple[Layout, Pass], Call] = {}

    def __call__(self, *args: Any) -> Any:
        return self[tuple(map(type, args))](args)

    def __missing__(self, kinds: tuple[type, ...]) -> Call:
        arrays = [position for position, kind in enumerate(kinds) if kind is np.ndarray]
        if not all(kind is np.ndarray or issubclass(kind, _SCALARS) for kind in kinds):
            call: Call = self._converted
        elif arrays:
            call = self._by_geometry(arrays)
        else:
            call = self._plan([0.0] * len(kinds))
        self[kinds] = call
        return call

    def _converted(self, args: tuple[Any, ...]) -> Any:
        return self(
            *[
                arg if isinstance(arg, _SCALARS) else as_real_array(arg, name)
                for arg, name in zip(args, self.formula.names, strict=True)
            ]
        )

    def _by_geometry(self, arrays: list[int]) -> Call:
        plans: dict[Any, Call] = {}
        first, alone, pick = arrays[0], len(arrays) == 1, itemgetter(*arrays)

        def call(args: tuple[Any, ...]) -> Any:
            key = _geometry(args[first]) if alone else tuple(map(_geometry, pick(args)))
            plan = plans.get(key)
            if plan is None:
                if len(plans) >= _MOST_PLANS:
                    plans.clear()
                plan = plans[key] = self._plan(args)
            return plan(args)

        return call

    def _compiled(self, layout: Layout, kind: Pass = Pass.FAST) -> Call:
        if (code := self._code.get((layout, kind))) is None:
            code = self._code[layout, kind] = native.compiled(self.formula, layout, kind)
        return code

    def _plan(self, args: Sequence[Any]) -> Call:
        """How to run on any arguments with the types, shapes and strides of these."""
        if any(isinstance(arg, np.ndarray) and arg.dtype not in READ_IN_PLACE for arg in args):
            return self._converted
        layout, extents, shape, reshapes, item_size = arrange(self.formula, args)
        run = self._batched(layout, extents, item_size) if extents else self._single(layout, item_size)
        if not reshapes and extents == shape:
            return run

        def reshaping(args: tuple[Any, ...]) -> Any:
            result = run(
                tuple([arg.reshape(reshapes[n]) if n in reshapes else arg for n, arg in enumerate(args)])
            )
            if isinstance(result, tuple):
                return tuple(np.asarray(part).reshape(shape) for part in result)
            return np.asarray(result).reshape(shape)

        return reshaping

    def _in_shares(self, layout: Layout, size: int) -> Call:
        """Long sums, on several threads. The shares depend on the size alone, and so does the result."""
        partial, merged = self._compiled(layout, Pass.PARTIAL), self._compiled(layout, Pass.MERGED)
        shares = min(size // _SHARE, 256)
        sharer = threads.Sharer(_FIRST_GUESS * size / shares)

        def run(args: tuple[Any, ...]) -> Any:
            args += (np.empty((shares, MOST_PARTIAL_SUMS)),)
            sharer.run(lambda start, stop: partial((*args, start, stop)), shares)
            return merged(args)

        return run

    def _single(self, layout: Layout, size: int) -> Call:
        fast = self._in_shares(layout, size) if size >= 8 * _SHARE else self._compiled(layout)

        def one(args: tuple[Any, ...]) -> Any:
            result = fast(args)
            return result if result == result else self._compiled(layout, Pass.CAREFUL)(args)

        def several(args: tuple[Any, ...]) -> Any:
            results = fast(args)
            return results if results[0] == results[0] else self._compiled(layout, Pass.CAREFUL)(args)

        return one if self.formula.outputs == 1 else several

    def _batched(self, layout: Layout, extents: tuple[int, ...], item_size: int) -> Call:
        fast, count, empty = self._compiled(layout), self.formula.outputs, np.empty
        rows, row_size = float(extents[0]), math.prod(extents[1:]) * item_size
        sharer = threads.Sharer(_FIRST_GUESS * row_size)

        def fill(args: tuple[Any, ...]) -> None:
            if fast(args):
                self._compiled(layout, Pass.CAREFUL)(args)

        def small(args: tuple[Any, ...]) -> Any:
            out = empty(extents)
            args += (out, 0.0, rows)
            if fast(args):
                self._compiled(layout, Pass.CAREFUL)(args)
            return out

        def several(args: tuple[Any, ...]) -> Any:
            outs = tuple([empty(extents) for _ in range(count)])
            fill((*args, *outs, 0.0, rows))
            return outs

        def large(args: tuple[Any, ...]) -> Any:
            outs = tuple([empty(extents) for _ in range(count)])
            sharer.run(lambda start, stop: fill((*args, *outs, start, stop)), extents[0])
            return outs if count > 1 else outs[0]

        return large if rows * row_size >= _TIMED_FROM else several if count > 1 else small


def kernel(signature: str, *, floor: float = 0.0) -> Callable[[Callable[..., Any]], Kernel]:
    """Declare a formula, with the axes of its arguments and results as for a NumPy gufunc: "(K),()->()".

    If the results have axes, the formula takes an index into each after its arguments.
    Results are accurate to 1e-11 of max(floor, |value|).
    """
    sizes, results = (
        tuple(tuple(re.findall(r"\w+", axes)) for axes in re.findall(r"\((.*?)\)", side))
        for side in signature.split("->")
    )

    def declare(function: Callable[..., Any]) -> Kernel:
        names = function.__code__.co_varnames[: len(sizes)]
        return Kernel(Formula(function, names, sizes, len(results), results[0], floor))

    return declare
