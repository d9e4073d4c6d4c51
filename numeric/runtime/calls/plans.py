"""What to do for arguments of certain types, shapes and strides: what to allocate and which tasks to run."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

LARGEST_WHOLE = 2.0**53  # a number that is no double is passed as one only below this


def c_api(name: str) -> Any:
    """One of NumPy's tables of C functions."""
    opened = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_int64), ctypes.py_object, ctypes.c_char_p)
    capsule = getattr(np._core._multiarray_umath, name)  # type: ignore[attr-defined]
    return opened(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, None)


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
    zeroed: bool = False  # whether the outputs must start as zeros


class Answer(NamedTuple):
    """What a planner gives in place of a plan if it has found the results itself."""

    results: Any
