"""Share a large loop among threads. Compiled loops release the GIL, so plain Python threads do."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache

THREADED_FROM = 2**17  # numbers read; waking a thread costs about as much as the lightest such loop
_LONGEST_PIECE = 2**20  # short enough to be in cache still if it must be computed again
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


def share(task: Callable[[int, int], object], length: int, row_size: int) -> None:
    """Call task(start, stop) on pieces that cover range(length); a row holds `row_size` numbers."""
    if length * row_size < THREADED_FROM:
        task(0, length)
        return
    threads = get_num_threads()
    step = max(1, min(-(-length // threads), _LONGEST_PIECE // max(row_size, 1)))
    starts = iter(range(0, length, step))

    def work() -> None:
        for start in starts:
            task(start, min(start + step, length))

    helpers: list[Future[None]] = []
    with suppress(RuntimeError):  # no thread can start while the interpreter shuts down
        helpers.extend(_pool().submit(work) for _ in range(threads - 1))
    try:
        work()
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()
