"""From a formula to a function of scalars and broadcast arrays."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from numeric.runtime.arrays import READ_IN_PLACE, as_real_array
from numeric.runtime.calls import tracing
from numeric.runtime.calls.callables import Function, planned
from numeric.runtime.calls.plans import Answer, Plan, Repairs, Stage
from numeric.runtime.loops import last_resort
from numeric.runtime.loops.early import EarlyCalls
from numeric.runtime.loops.layouts import Formula, Layout, arrange
from numeric.runtime.loops.program import MOST_PARTIAL_SUMS, REPAIRS, Pass
from numeric.runtime.processor import LANES

if TYPE_CHECKING:
    from numeric.runtime.loops.native import Task

_SHARE = 2**14  # terms of a long sum that are added up apart
_MOST_SHARES = 240
_PER_NUMBER, _PER_OPERATION = 0.1, 0.015  # nanoseconds


def kernel(
    signature: str, *, floor: float = 0.0, sparse: bool = False
) -> Callable[[Callable[..., Any]], Function]:
    """Declare a formula, with the axes of its arguments and results as for a NumPy gufunc: "(K),()->()".

    If the results have axes, the formula takes an index into each after its arguments.
    With "->[2,3]" its six results fill one array, whose batch comes last. That starts as zeros if `sparse`.
    Results are accurate to 1e-11 of max(floor, |value|).
    """
    sizes, results = (
        tuple(tuple(re.findall(r"\w+", axes)) for axes in re.findall(r"\((.*?)\)", side))
        for side in signature.split("->")
    )
    stack = tuple(map(int, re.findall(r"\d+", signature.partition("[")[2])))
    results = results or ((),)

    def declare(function: Callable[..., Any]) -> Function:
        names = function.__code__.co_varnames[: len(sizes)]
        formula = Formula(function, names, sizes, len(results), results[0], floor, stack, sparse)
        compiled = cache(partial(_compiled, formula))
        repairs = cache(lambda layout: Repairs(lambda n: compiled(layout, list(REPAIRS)[n]).address))
        return planned(
            names,
            partial(_plan, formula, EarlyCalls(formula), compiled, repairs),
            partial(last_resort.at_integers, formula),
        )

    return declare


def _compiled(formula: Formula, layout: Layout, kind: Pass) -> Task:
    # Importing Numba takes longer than the early calls do. A fork must not catch it half done.
    with tracing.lock:
        from numeric.runtime.loops import native
    return native.compiled(formula, layout, kind)


def _plan(
    formula: Formula,
    early: EarlyCalls,
    compiled: Callable[[Layout, Pass], Task],
    repairs: Callable[[Layout], Repairs],
    args: Sequence[Any],
) -> Any:
    for place, arg in enumerate(args):
        if isinstance(arg, np.ndarray) and arg.dtype not in READ_IN_PLACE:
            return [*args[:place], as_real_array(arg, formula.names[place]), *args[place + 1 :]]
    layout, extents, shape, views, item_size = arrangement = arrange(formula, args)
    for place, (arg, view) in enumerate(zip(args, views, strict=True)):
        if view is None and isinstance(arg, np.ndarray) and arg.dtype != float:
            return [*args[:place], arg.astype(float), *args[place + 1 :]]
    if (results := early.answer(args, arrangement)) is not None:
        return Answer(results)

    grain = 8 * LANES if layout.flat else LANES if layout.across and layout.batch_axes == 1 else 1

    if summed := set().union(*formula.sizes) - set(formula.output_sizes):
        # A sum over all pairs reads each number many times.
        axes = max(len([size for size in sizes if size in summed]) for sizes in formula.sizes)
        item_size = round(item_size ** max(1, compiled(layout, Pass.FAST).nesting / axes))

    def stage(kind: Pass, rows: int) -> Stage:
        task = compiled(layout, kind)
        numbers = math.prod(extents) * item_size
        return Stage(task.address, rows, numbers * (_PER_NUMBER + _PER_OPERATION * task.weight), grain)

    # Threads share long sums. The shares depend on the size alone, and so does the result.
    shares = (
        0 if extents or formula.stack or item_size < 4 * _SHARE else min(item_size // _SHARE, _MOST_SHARES)
    )
    return Plan(
        views,
        [(*formula.stack, *shape)] * formula.outputs,
        [stage(Pass.PARTIAL, shares), Stage(compiled(layout, Pass.MERGED).address)]
        if shares
        else [stage(Pass.FAST, extents[0] if extents else 1)],
        scratch=[(shares, MOST_PARTIAL_SUMS)] if shares else [],
        loops=(math.prod(formula.stack), *extents) if formula.stack else extents,
        repairs=repairs(layout),
        zeroed=formula.sparse,
    )
