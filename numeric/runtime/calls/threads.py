"""Helper threads that take pieces of a long loop. They run compiled code only, and never hold the GIL.

A task is a C function `(cells, geometry, start, stop)` that returns a status or the address of a
complaint. Waking a thread takes as long as a cheap formula on 10⁵ points, so after a job a helper
watches for the next for a moment, giving way to any thread that wants its processor.
"""

from __future__ import annotations

import ctypes
import math
import os
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from numba import types

from numeric.runtime.calls.machine import (
    WORD,
    address_of,
    atomic_add,
    atomic_read,
    atomic_swap,
    c_function,
    call_task,
    subroutine,
    words,
)

DONE, DOUBT, NO_MEMORY, RAISED = range(4)
# The words of a stage. It covers its rows in runs of RUN rows, each of which is about WORK long.
TASK, REPAIRS, ROWS, RUN, WORK, GRAIN, STAGE = range(7)

# Estimated nanoseconds of work.
LEAST_SHARE = 3_000  # for each thread that is awake
_WORTH_WAKING = 100_000  # in one call
_WORTH_WAKING_IN_ALL = 1_000_000  # in shorter calls that found the helpers asleep
_MOST_PIECES = 12  # for each thread
_LOOKS, _WATCHES = 400, 500  # a helper looks so often between giving way, for about 0.2 ms in all
_PATIENCE = 1_000_000  # looks, about 0.3 ms, before the caller gives way to a helper that is held up
_MOST_THREADS = 256

# The board is the memory that the threads share, and these are offsets into it. What different threads
# write lies on different cache lines. Each thread has a seat, and the caller takes the first.
SHARE, _THREADS, _OWNED, _MISSED, _ROUND, _OPEN, _INSIDE, _STATUS, _JOB, _SEATS = range(0, 1280, 128)
_NEXT, _END, _BELL, _ASLEEP, _SEAT = 0, 8, 64, 72, 128
_BOARD_SIZE = _SEATS + _SEAT * _MOST_THREADS

_give_way = c_function("SwitchToThread" if os.name == "nt" else "sched_yield", types.int32)
_new_lock = ctypes.PYFUNCTYPE(ctypes.c_int64)(("PyThread_allocate_lock", ctypes.pythonapi))
_acquire = c_function("PyThread_acquire_lock", types.int32, WORD, types.int32)
_release = c_function("PyThread_release_lock", types.void, WORD)


@subroutine
def perform(task: int, repairs: int, cells: int, geometry: int, start: int, stop: int) -> int:
    """DOUBT comes back only if a repair is needed that is not compiled yet."""
    status = call_task(task, cells, geometry, start, stop)
    for turn in range(2):
        if status != DOUBT or not words(repairs)[turn]:
            return status
        status = call_task(words(repairs)[turn], cells, geometry, start, stop)
    return DONE if status == DOUBT else status


@subroutine
def _work(board: int, seat: int) -> None:
    """A thread's own stretch comes first, since its cache may still hold that from the last call."""
    job = words(board + _JOB)
    threads, step = job[4], job[5]
    for turn in range(threads if seat < threads else 0):
        stretch = board + _SEATS + _SEAT * ((seat + turn) % threads)
        end = words(stretch + _END)[0]
        while atomic_read(board + _STATUS) == DONE:
            start = atomic_add(stretch + _NEXT, step)
            if start >= end:
                break
            status = perform(job[0], job[1], job[2], job[3], start, min(start + step, end))
            if status != DONE:
                atomic_swap(board + _STATUS, status)


def _serve(board: int, seat: int) -> int:
    mine, seen = board + _SEATS + _SEAT * seat, 0
    while _acquire(words(mine + _BELL)[0], types.int32(1)):  # at once the first time, and then when rung
        looks = 0
        while looks < _LOOKS * _WATCHES:
            looks += 1
            latest = atomic_read(board + _ROUND)
            if latest != seen:
                seen = latest
                atomic_add(board + _INSIDE, 1)
                if atomic_read(board + _OPEN):
                    _work(board, seat)
                atomic_add(board + _INSIDE, -1)
                looks = 0 if seat < words(board + _JOB)[4] else looks + _LOOKS * _WATCHES // 8
            elif looks % _LOOKS == 0:
                _give_way()
        atomic_swap(mine + _ASLEEP, 1)
    return 0


def _share(board: int, stage: int, cells: int, geometry: int, start: int, stop: int) -> int:
    """Make one run of a plan's stage."""
    task, repairs, work, grain = (
        words(stage)[TASK],
        words(stage)[REPAIRS],
        words(stage)[WORK],
        words(stage)[GRAIN],
    )
    rows = stop - start
    threads = min(words(board + _THREADS)[0], work // LEAST_SHARE, -(-rows // grain))
    if threads < 2 or atomic_swap(board + _OWNED, 1):
        return perform(task, repairs, cells, geometry, start, stop)
    step = -(-rows // (grain * threads * min(work // (LEAST_SHARE * threads), _MOST_PIECES))) * grain
    length = -(-rows // (step * threads)) * step
    job = words(board + _JOB)
    job[0], job[1], job[2], job[3], job[4], job[5] = task, repairs, cells, geometry, threads, step
    words(board + _STATUS)[0] = DONE
    for seat in range(threads):
        stretch = words(board + _SEATS + _SEAT * seat)
        stretch[0], stretch[1] = start + seat * length, min(start + (seat + 1) * length, stop)
    atomic_swap(board + _OPEN, 1)
    atomic_add(board + _ROUND, 1)

    missed = words(board + _MISSED)
    if work >= _WORTH_WAKING or missed[0] >= _WORTH_WAKING_IN_ALL:
        missed[0] = 0
        for seat in range(board + _SEATS + _SEAT, board + _SEATS + _SEAT * threads, _SEAT):
            if atomic_read(seat + _ASLEEP) and atomic_swap(seat + _ASLEEP, 0):
                _release(words(seat + _BELL)[0])
    else:
        missed[0] += work
    _work(board, 0)
    atomic_swap(board + _OPEN, 0)
    looks = 0
    while atomic_read(board + _INSIDE):
        looks += 1
        if looks > _PATIENCE:
            _give_way()
    status = atomic_read(board + _STATUS)
    atomic_swap(board + _OWNED, 0)
    return status


# Never freed, since helpers outlive the interpreter's objects.
BOARD: int = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_size_t)(("PyMem_RawMalloc", ctypes.pythonapi))(
    _BOARD_SIZE + 128
)
BOARD += -BOARD % 128
_limit: int | None = None
_compiled = cache(address_of)


def _set(offset: int, value: int) -> None:
    ctypes.c_int64.from_address(BOARD + offset).value = value


def _start_afresh() -> None:
    """At first, and in the child of a fork, which inherits the board but not the threads."""
    global _hired, _hiring
    _hired, _hiring = 1, threading.Lock()
    ctypes.memset(BOARD, 0, _BOARD_SIZE)


def hire() -> int:
    """Start the helpers that the cap allows, and post the address of the code that shares work with them."""
    global _hired
    with _hiring:
        wanted, share = get_num_threads(), _compiled(_share)
        with suppress(RuntimeError):  # no thread can start while the interpreter shuts down
            while _hired < wanted:
                serve = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 3)(_compiled(_serve))
                _set(_SEATS + _SEAT * _hired + _BELL, _new_lock())
                threading.Thread(target=serve, args=(BOARD, _hired), name="numeric", daemon=True).start()
                _hired += 1
        _set(_THREADS, min(wanted, _hired))
        _set(SHARE, share)
    return share


def processors(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """Those that this process may use, and no more than a container's quota pays for."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # no such file, or a quota of "max"
            quota, period = map(int, " ".join((cgroup / name).read_text() for name in files).split())
            count = min(count, max(1, math.floor(quota / period))) if quota > 0 else count
    return min(count, _MOST_THREADS)


def get_num_threads() -> int:
    """The most threads that one call uses."""
    if _limit is None:
        # Dask and joblib set OMP_NUM_THREADS in their workers, which should not each fill the machine.
        own, shared = os.environ.get("LEMMATA_NUM_THREADS"), os.environ.get("OMP_NUM_THREADS", "")
        if own and not _count(own):
            raise ValueError(f"LEMMATA_NUM_THREADS must be a positive whole number, not {own!r}")
        set_num_threads(_count(own or shared.split(",")[0]) or _MOST_THREADS)
    assert _limit is not None
    return _limit


def _count(setting: str) -> int:
    return int(setting) if setting.strip().isdecimal() else 0


def set_num_threads(count: int) -> None:
    """Cap the threads that one call uses; 1 keeps all work on the calling thread."""
    global _limit
    if count < 1:
        raise ValueError(f"count must be at least 1, not {count}")
    _limit = min(int(count), processors())
    _set(SHARE, 0)


_hired: int
_hiring: threading.Lock
_start_afresh()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)
