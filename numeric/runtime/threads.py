"""Share a large loop among threads. Compiled loops release the GIL, so plain Python threads do."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import pairwise

_WAKING = 5e-5  # seconds from calling a sleeping thread until it is at work
_LONGEST_PIECE = 2e-3  # seconds, so that a thread which is held up leaves little undone
_limit: int | None = None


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


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_processors(), thread_name_prefix="numeric")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits the pool but not its threads


class Sharer:
    """Runs a task over a range of rows, on as many threads as the time it took before can justify."""

    def __init__(self, seconds_per_row: float) -> None:
        self.seconds_per_row = seconds_per_row
        self._setbacks = 0  # runs in a row that threads made slower, as they do when every core is busy
        self._pause = 0  # runs to make alone before trying threads again

    def run(self, task: Callable[[int, int], object], length: int) -> None:
        """Call task(start, stop) on pieces that cover range(length)."""
        seconds = self.seconds_per_row * length
        threads = min(int(seconds / (1.5 * _WAKING)), length)
        threads = min(threads, get_num_threads()) if threads > 1 else 1
        if threads == 1 or self._pause > 0:
            self._pause -= 1
            self._timed(task, 0, length)
            return
        began = time.perf_counter()
        self._shared(task, length, threads, seconds)
        slower = time.perf_counter() - began > 1.5 * seconds
        self._setbacks = min(self._setbacks + 1, 6) if slower else 0
        self._pause = 2**self._setbacks // 4

    def _shared(self, task: Callable[[int, int], object], length: int, threads: int, seconds: float) -> None:
        # This thread starts first, and should end last, or it would have to be woken in its turn.
        lead = int(length * _WAKING / seconds)
        count = min(threads * int(1 + seconds / (threads * _LONGEST_PIECE)), length - lead)
        pieces = iter(list(pairwise([0, *(lead + (length - lead) * (n + 1) // count for n in range(count))])))
        first = next(pieces)

        def work() -> None:
            for start, stop in pieces:
                task(start, stop)

        helpers: list[Future[None]] = []
        with suppress(RuntimeError):  # no thread can start while the interpreter shuts down
            helpers.extend(_pool().submit(work) for _ in range(threads - 1))
        try:
            self._timed(task, *first)
            work()
        finally:
            for helper in helpers:
                if not helper.cancel():
                    helper.result()

    def _timed(self, task: Callable[[int, int], object], start: int, stop: int) -> None:
        began = time.perf_counter()
        task(start, stop)
        if stop > start:  # a slow run may only have been interrupted, or compiling
            self.seconds_per_row = min(
                (time.perf_counter() - began) / (stop - start), 4 * self.seconds_per_row
            )
