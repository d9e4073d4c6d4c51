"""A hard limit on time, behind the judge's and the prover's own deadlines."""

from __future__ import annotations

import ctypes
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType

_TICK = 0.05  # seconds between a watchdog's looks at the clock
_thread = threading.local()


class OutOfTime(BaseException):
    """No `except Exception` in a library may swallow it."""


def time_limit(seconds: float) -> AbstractContextManager[None]:
    """Raises `OutOfTime` after so much processor time. An outer limit stands still meanwhile."""
    # A signal also ends long arithmetic in C, but only a main thread gets one, and not on Windows.
    has_signals = threading.current_thread() is threading.main_thread() and hasattr(signal, "setitimer")
    return _by_signal(seconds) if has_signals else _by_watchdog(seconds)


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise OutOfTime


@contextmanager
def _by_signal(seconds: float) -> Iterator[None]:
    before = signal.signal(signal.SIGVTALRM, _interrupt)
    outer, _ = signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, outer)
        signal.signal(signal.SIGVTALRM, before)


class _Watchdog(threading.Thread):
    """Raises `OutOfTime` in the thread that made it, between two of that thread's instructions."""

    def __init__(self, seconds: float) -> None:
        super().__init__(daemon=True)
        self.watched, self.now = threading.get_ident(), _own_clock()
        self.deadline = self.now() + seconds
        self.is_over, self.lock = threading.Event(), threading.Lock()

    def run(self) -> None:
        while not self.is_over.wait(_TICK):
            with self.lock:
                if not self.is_over.is_set() and self.now() > self.deadline:
                    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                    interrupt(ctypes.c_ulong(self.watched), ctypes.py_object(OutOfTime))
                    return


def _own_clock() -> Callable[[], float]:
    """This thread's processor time as another can read it, or the process's where there is no such clock."""
    if not hasattr(time, "pthread_getcpuclockid"):
        return time.process_time
    clock = time.pthread_getcpuclockid(threading.get_ident())
    return lambda: time.clock_gettime(clock)


@contextmanager
def _by_watchdog(seconds: float) -> Iterator[None]:
    outer, own = getattr(_thread, "watchdog", None), _Watchdog(seconds)
    left = outer.deadline - outer.now() if outer else 0.0
    try:
        if outer:
            outer.deadline = float("inf")
        _thread.watchdog = own
        own.start()
        yield
    finally:
        try:
            with own.lock:
                own.is_over.set()
        finally:  # the interruption may come just as the block ends
            _thread.watchdog = outer
            if outer:
                outer.deadline = outer.now() + left
