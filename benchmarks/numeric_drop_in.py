"""Run SymPy's own tests of `lambdify`, with `numeric.lambdify` called beside it on every numeric call.

python -m benchmarks.numeric_drop_in
"""

from __future__ import annotations

import copy
import re
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from sympy.utilities.tests import test_lambdify

import numeric


class Call(NamedTuple):
    test: str
    outcome: str  # "compiled" or "delegated" if the results agree, else "refused" or "differs"
    detail: str


def _numbers(result: Any) -> list[Any] | None:
    """The arrays in a result, or None if it holds anything but numbers."""
    if isinstance(result, tuple | list):
        parts = list(map(_numbers, result))
        return None if any(part is None for part in parts) else [x for part in parts for x in part or ()]
    with suppress(TypeError, ValueError):
        return [np.asarray(result, complex)]
    return None


def _agree(ours: Any, theirs: list[Any]) -> bool:
    mine = _numbers(ours)
    if mine is None or len(mine) != len(theirs):
        return False
    # Only ours gives a constant the shape of the arguments.
    return all(
        (a.shape == b.shape or not b.ndim) and np.allclose(a, b, rtol=1e-6, atol=1e-12, equal_nan=True)
        for a, b in zip(mine, theirs, strict=True)
    )


def calls(leave_out: str = "^$") -> list[Call]:
    """Those that the tests make, but for the tests whose names match `leave_out`."""
    found: list[Call] = []

    def both(*arguments: Any, **options: Any) -> Callable[..., Any]:
        theirs = sp.lambdify(*arguments, **options)

        @wraps(theirs)
        def compared(*values: Any, **keywords: Any) -> Any:
            kept = copy.deepcopy(values)
            result = theirs(*values, **keywords)
            if (expected := _numbers(result)) is not None:
                try:
                    with warnings.catch_warnings(action="ignore"):
                        ours = numeric.lambdify(*arguments, **options)
                        answer = ours(*kept, **keywords)
                except Exception as error:
                    outcome, answer = "refused", repr(error)
                else:
                    outcome = "compiled" if ours.backend == "numeric" else "delegated"
                    outcome = outcome if _agree(answer, expected) else "differs"
                found.append(Call(test, outcome, f"{arguments} at {values}: {answer} for {result}"))
            return result

        return compared

    test_lambdify.lambdify = both
    try:
        for test, run in list(vars(test_lambdify).items()):
            if test.startswith("test_") and not re.search(leave_out, test):
                try:
                    run()
                except KeyboardInterrupt:
                    raise
                except BaseException:  # a skip, or a test of SymPy's own source and docstrings
                    continue
    finally:
        test_lambdify.lambdify = sp.lambdify
    return found


def main() -> None:
    found = calls()
    for call in found:
        if call.outcome in ("refused", "differs"):
            print(f"{call.outcome}: {call.test}: {' '.join(call.detail.split())[:300]}")
    print(f"{len(found)} numeric calls:", dict(Counter(call.outcome for call in found)))


if __name__ == "__main__":
    main()
