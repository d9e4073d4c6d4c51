"""Answer a function's first few calls without compiling it, by evaluating the same programs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np

from numeric.runtime import graph
from numeric.runtime.calls import tracing
from numeric.runtime.loops.evaluate import Evaluator, Unsuited
from numeric.runtime.loops.layouts import Arrangement, Formula
from numeric.runtime.loops.program import REPAIRS, Pass, program

CALLS = 4  # a function that is called more often is likely to be called very often
_MOST_NUMBERS = 2**15  # read in one call; beyond it, compiling is about as quick
_MOST_HELD = 2**22  # values at a time


class EarlyCalls:
    def __init__(self, formula: Formula) -> None:
        self.formula, self.made = formula, 0
        self._program = cache(partial(program, formula))

    def answer(self, args: Sequence[Any], arrangement: Arrangement) -> Any:
        """The results, or None if it is time to compile."""
        self.made += 1
        if self.made <= CALLS and math.prod(arrangement.extents) * arrangement.item_size <= _MOST_NUMBERS:
            with suppress(Unsuited), np.errstate(all="ignore"):
                return self._evaluated(args, arrangement)
        self._program.cache_clear()
        return None

    def _evaluated(self, args: Sequence[Any], arrangement: Arrangement) -> Any:
        layout, extents, shape, views, item_size = arrangement
        formula, count = self.formula, math.prod(extents)
        entries = (math.prod(formula.stack),) * bool(formula.stack)
        outputs = [np.zeros((*entries, *extents)) for _ in range(formula.outputs)]
        arguments = [
            np.float64(arg.item() if isinstance(arg, np.ndarray) else arg) if view is None else view
            for arg, view in zip(args, views, strict=True)
        ]
        points = np.arange(count)
        for kind in (Pass.FAST, *REPAIRS):
            with tracing.lock:
                traced = self._program(layout._replace(flat=False), kind)
            roots = [*traced.checks, *traced.results]
            step = max(1, _MOST_HELD // (len(graph.reachable(roots)) * item_size)) if extents else 1
            for start in range(0, max(len(points), 1), step):
                places = np.unravel_index(points[start : start + step], extents) if extents else ()
                batch = dict(zip(traced.batch, places, strict=True))
                evaluator = Evaluator([*arguments, *outputs], batch, _MOST_NUMBERS // max(count, 1))
                values = [evaluator.value(root) for root in roots][len(traced.checks) :]
                for output, value in zip(outputs, values, strict=True) if not (extents or entries) else ():
                    output[()] = value
            points = np.flatnonzero(np.isnan(outputs[0][0] if entries else outputs[0]))
            if not len(points):
                break
        shape = (*formula.stack, *shape)
        results = tuple(output.reshape(shape) if shape else float(output) for output in outputs)
        return results if len(results) > 1 else results[0]
