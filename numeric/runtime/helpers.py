"""Threads that take a share of a loop. Compiled loops release the GIL, so plain Python threads do.

Waking a sleeping thread takes as long as a cheap formula on half a million points. So after a job a
helper stays awake for a moment, watching a counter outside the GIL, in case another call follows.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from queue import SimpleQueue
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from numeric.runtime.native import jitted

AWAKE = 3e-4  # about the seconds for which a helper watches for more work
_LOOKS = 2_500_000  # at the counter in that time
_SETTLING = 30_000  # further looks, while whoever changed the counter lets go of the GIL


@intrinsic
def _read_afresh(typing_context: Any, counter: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        return builder.load_atomic(array.data, "acquire", 8)

    return types.int64(counter), emit


def _watching(counter: Any, seen: int) -> int:
    looks = 0
    while looks < _LOOKS and _read_afresh(counter) == seen:
        looks += 1
    for _ in range(_SETTLING):
        looks += _read_afresh(counter)
    return looks


@cache
def _watcher() -> Any:
    return jitted(_watching, types.int64(types.int64[::1], types.int64), nogil=True)


class Job:
    """Work that a helper may take up. If none has by the time it is awaited, none will."""

    def __init__(self, work: Callable[[], None]) -> None:
        self._work, self._taken, self._ended = work, threading.Lock(), np.zeros(1, np.int64)
        self._error: BaseException | None = None

    def perform(self) -> None:
        if self._taken.acquire(blocking=False):
            try:
                self._work()
            except BaseException as error:
                self._error = error
            finally:
                self._work = _nothing  # an idle helper must not keep the caller's arrays alive
                self._taken.release()
                self._ended[0] = 1

    def finish(self) -> None:
        if not self._taken.acquire(blocking=False):
            _watcher()(self._ended, 0)
            self._taken.acquire()
        self._work = _nothing
        if self._error:
            raise self._error


def _nothing() -> None:
    pass


class _Crew:
    def __init__(self) -> None:
        self.jobs: SimpleQueue[Job] = SimpleQueue()
        self.posted = np.zeros(1, np.int64)
        self.size = 0

    def serve(self) -> None:
        while True:
            self.jobs.get().perform()
            seen = int(self.posted[0])
            if self.jobs.empty():
                _watcher()(self.posted, seen)


_crew = _Crew()


def post(work: Callable[[], None], count: int) -> list[Job]:
    """Offer the same work to `count` helpers. The caller must `finish` each job."""
    crew = _crew
    if crew.size < count:
        _watcher()  # compiled here, since a fork or an exit could catch a helper at it
        with suppress(RuntimeError):  # no thread can start while the interpreter shuts down
            for _ in range(count - crew.size):
                threading.Thread(target=crew.serve, name="numeric", daemon=True).start()
                crew.size += 1
    jobs = [Job(work) for _ in range(min(count, crew.size))]
    for job in jobs:
        crew.jobs.put(job)
    crew.posted[0] += 1
    return jobs


def _replace_crew() -> None:
    global _crew
    _crew = _Crew()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_replace_crew)  # a child inherits the queue but not its threads
