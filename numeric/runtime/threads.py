"""Deciding how many threads a loop deserves, and cutting it up for them."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from itertools import pairwise

from numeric.runtime import helpers

_WAKING = 5e-5  # seconds from calling a sleeping thread until it is at work
_HANDING_OVER = 1e-5  # the same for a helper that is still awake
_LONGEST_PIECE = 2e-3  # seconds, so that a thread which is held up leaves little undone
_limit: int | None = None

Task = Callable[[int, int], object]


def _processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def get_num_threads() -> int:
    """The most threads that one call uses."""
    if _limit is None:
        # Dask and joblib set OMP_NUM_THREADS in their workers, which should not each fill the machine.
        setting = os.environ.get("LEMMATA_NUM_THREADS") or os.environ.get("OMP_NUM_THREADS", "").split(",")[0]
        if setting and not (setting.isdigit() and int(setting) > 0):
            raise ValueError(
                f"LEMMATA_NUM_THREADS or OMP_NUM_THREADS must be a positive whole number, not {setting!r}"
            )
        set_num_threads(int(setting) if setting else _processors())
    assert _limit is not None
    return _limit


def set_num_threads(count: int) -> None:
    """Cap the threads that one call uses; 1 keeps all work on the calling thread."""
    global _limit
    if count < 1:
        raise ValueError(f"count must be at least 1, not {count}")
    _limit = min(int(count), _processors())


class Sharer:
    """Runs a task over a range of rows, on as many threads as the time it took before can justify."""

    def __init__(self, seconds_per_row: float) -> None:
        self.seconds_per_row = seconds_per_row
        self._setbacks = 0  # runs in a row that threads made slower, as they do when every core is busy
        self._last_ended = 0.0
        self._pause = 0  # runs to make alone before trying threads again

    def run(self, task: Task, length: int) -> None:
        """Call task(start, stop) on pieces that cover range(length)."""
        seconds, began = self.seconds_per_row * length, time.perf_counter()
        delay = _HANDING_OVER if began - self._last_ended < helpers.AWAKE else _WAKING
        threads = min(int(seconds / (delay + _WAKING / 2)), length)
        threads = min(threads, get_num_threads()) if threads > 1 else 1
        if threads == 1 or self._pause > 0:
            self._pause -= 1
            self._timed(task, 0, length)
        else:
            # This thread starts first, and should end last, or it would have to wait in its turn.
            self._shared(task, length, threads, seconds, lead=int(length * delay / seconds))
            slower = time.perf_counter() - began > 1.5 * seconds
            self._setbacks = min(self._setbacks + 1, 6) if slower else 0
            self._pause = 2**self._setbacks // 4
        self._last_ended = time.perf_counter()

    def _shared(self, task: Task, length: int, threads: int, seconds: float, lead: int) -> None:
        count = min(threads * int(1 + seconds / (threads * _LONGEST_PIECE)), length - lead)
        pieces = iter(list(pairwise([0, *(lead + (length - lead) * (n + 1) // count for n in range(count))])))
        first = next(pieces)

        def work() -> None:
            for start, stop in pieces:
                task(start, stop)

        jobs = helpers.post(work, threads - 1)
        try:
            self._timed(task, *first)
            work()
        finally:
            for job in jobs:
                job.finish()

    def _timed(self, task: Task, start: int, stop: int) -> None:
        began = time.perf_counter()
        task(start, stop)
        if stop > start:  # a slow run may only have been interrupted, or compiling
            self.seconds_per_row = min(
                (time.perf_counter() - began) / (stop - start), 4 * self.seconds_per_row
            )
