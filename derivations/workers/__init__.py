"""Running a task under hard limits, in a process that can be killed and is otherwise used again.

A worker is a fresh interpreter: it inherits no threads, never runs the caller's script, and has a fixed
hash seed, so that its searches go the same way every time.
"""

from __future__ import annotations

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

from derivations.workers import wire

Item = TypeVar("Item")
Value = TypeVar("Value")
Limit = Literal["time", "memory", "crash", "cancelled"]
Listener = Callable[[Any], None]

DEFAULT_SECONDS = 10.0
DEFAULT_MEGABYTES = 2048
_SECONDS_TO_START = 60.0  # importing is not charged to the task
_SECONDS_TO_STOP = 2.0  # for a cancelled task to reach its next value, which spares starting a new worker
_START = "import sys; sys.path[:] = sys.argv[2:]; from derivations.workers.serving import serve; serve()"
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Limits:
    seconds: float = DEFAULT_SECONDS
    megabytes: int = DEFAULT_MEGABYTES

    def __post_init__(self) -> None:
        if not self.seconds > 0:
            raise ValueError(f"the time limit must be a positive number of seconds, not {self.seconds}")
        if not 256 <= self.megabytes < 2**40:
            raise ValueError(f"the memory limit must be 256 megabytes or more, not {self.megabytes}")


@dataclass(frozen=True)
class Outcome:
    """The last value that a task yielded, and what stopped it if it did not finish."""

    value: Any = None
    limit: Limit | None = None
    problem: str = ""


_CANCELLED = Outcome(None, "cancelled", "the work was cancelled")


class Cancellation:
    """Lets any thread stop the tasks that run under it: at their next value, or else by killing them."""

    def __init__(self) -> None:
        self.is_set = False
        self._workers: set[_Worker] = set()
        self._lock = threading.Lock()

    def cancel(self) -> None:
        with self._lock:
            self.is_set = True
            while self._workers:
                self._workers.pop().ask_to_stop()

    def _watch(self, worker: _Worker) -> None:
        with self._lock:
            if self.is_set:
                worker.ask_to_stop()
            else:
                self._workers.add(worker)

    def _release(self, worker: _Worker) -> None:
        with self._lock:
            self._workers.discard(worker)


class _Worker:
    def __init__(self) -> None:
        theirs, ours = os.pipe()
        self.lifeline = open(ours, "wb", buffering=0)  # noqa: SIM115  (open as long as the worker lives)
        try:
            self.process: Any = subprocess.Popen(
                [sys.executable, "-c", _START, str(theirs), *map(str, sys.path)],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | _ENVIRONMENT,
                pass_fds=[theirs] if os.name == "posix" else [],
                # Ctrl-C is for the parent, which then kills a busy worker. The second is for Windows.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        finally:
            os.close(theirs)
        self.is_late = False
        self.caller: threading.Thread | None = None
        self.grace: threading.Timer | None = None

    def perform(
        self, request: bytes, limits: Limits, on_value: Listener | None, cancellation: Cancellation
    ) -> Outcome:
        self.grace = None
        timer, latest = self._timer(_SECONDS_TO_START), wire.encoded(None)
        try:
            wire.send(self.process.stdin.fileno(), request)
            while True:
                kind, _, payload = wire.receive(self.process.stdout.fileno()).partition(b" ")
                if kind == b"started":
                    timer.cancel()
                    timer = self._timer(limits.seconds)
                    cancellation._watch(self)
                elif kind == b"value":
                    latest = payload
                    if on_value:
                        on_value(pickle.loads(payload))
                else:
                    break
        except (EOFError, BrokenPipeError):
            code = self.process.wait()
            kind = b"time" if self.is_late else b"memory" if code == -signal.SIGABRT else b"crash"
            payload = wire.encoded(f"the worker ended with status {code}")
        finally:
            timer.cancel()
            cancellation._release(self)
            if self.grace:
                self.grace.cancel()
        value = pickle.loads(latest)
        if self.grace and kind in (b"stopped", b"time"):
            return replace(_CANCELLED, value=value)
        if kind == b"time":
            return Outcome(value, "time", f"the time limit of {limits.seconds:g} s was reached")
        if kind == b"memory":
            return Outcome(value, "memory", f"the memory limit of {limits.megabytes} MB was reached")
        if kind == b"crash":
            return Outcome(value, "crash", f"internal error ({pickle.loads(payload)})")
        return Outcome(value)

    def ask_to_stop(self) -> None:
        self.grace = self._timer(_SECONDS_TO_STOP)
        with suppress(OSError):  # it has just died
            wire.send(self.process.stdin.fileno(), wire.STOP)

    def _timer(self, seconds: float) -> threading.Timer:
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self._expire)
        timer.daemon = True
        timer.start()
        return timer

    def _expire(self) -> None:
        self.is_late = True
        self.process.kill()

    def close_pipes(self) -> None:
        for pipe in (self.lifeline, self.process.stdin, self.process.stdout):
            pipe.close()


class _Pool:
    """At most one worker a core, so that a time limit means the same however many threads call."""

    def __init__(self) -> None:
        self.workers: set[_Worker] = set()
        self.idle: list[_Worker] = []
        self.lock = threading.Lock()
        self.seats = threading.Semaphore(cores())

    def run(
        self, request: bytes, limits: Limits, on_value: Listener | None, cancellation: Cancellation
    ) -> Outcome:
        with self.seats:
            if cancellation.is_set:
                return _CANCELLED
            worker, is_sound = self._take(), False
            try:
                outcome = worker.perform(request, limits, on_value, cancellation)
                is_sound = outcome.limit in (None, "cancelled") and not worker.is_late
                return outcome
            finally:
                worker.caller = None
                if is_sound:
                    self.idle.append(worker)
                else:
                    self._discard(worker)

    def start(self) -> _Worker:
        self.workers.add(worker := _Worker())
        return worker

    def _take(self) -> _Worker:
        with self.lock:
            while self.idle and (self.idle[-1].is_late or self.idle[-1].process.poll() is not None):
                self._discard(self.idle.pop())
            worker = self.idle.pop() if self.idle else self.start()
            worker.caller = threading.current_thread()
            return worker

    def _discard(self, worker: _Worker) -> None:
        worker.process.kill()
        worker.process.wait()
        worker.close_pipes()
        self.workers.discard(worker)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


_pool = _Pool()
_thread = threading.local()


def run(
    task: Callable[..., Iterable[Any]] | str,
    *arguments: Any,
    limits: Limits | None = None,
    on_value: Listener | None = None,
    cancellation: Cancellation | None = None,
) -> Outcome:
    """Run a generator function in a worker. Name it as "module:function" to spare importing it here.

    `on_value` is told each value as it is yielded.
    """
    limits = limits or Limits()
    if getattr(_thread, "cancelled", None) and _thread.cancelled.is_set():
        return _CANCELLED
    name = task if isinstance(task, str) else f"{task.__module__}:{task.__name__}"
    try:
        request = wire.encoded((name, wire.encoded(arguments), limits.megabytes))
    except RecursionError:
        return Outcome(None, "memory", "the input is nested too deeply")
    return _pool.run(request, limits, on_value, cancellation or Cancellation())


def in_parallel(
    function: Callable[[Item], Value], items: Iterable[Item], jobs: int | None = None
) -> Generator[Value, None, None]:
    """`map`, for a function that calls `run`. Each value comes as soon as those before it have.

    It reads only a little ahead. Closing the generator kills the work in hand.
    """
    from concurrent.futures import ThreadPoolExecutor

    jobs, cancelled, threads = jobs or cores(), threading.Event(), set()

    def enlist() -> None:
        _thread.cancelled = cancelled
        threads.add(threading.current_thread())

    executor = ThreadPoolExecutor(jobs, initializer=enlist)
    pending: deque[Any] = deque()
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            while pending and (pending[0].done() or len(pending) >= 64 * jobs):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        cancelled.set()
        executor.shutdown(wait=False, cancel_futures=True)
        while busy := [thread for thread in list(threads) if thread.is_alive()]:
            for worker in list(_pool.workers):
                if worker.caller in busy:
                    worker.process.kill()
            busy[0].join(0.02)


@atexit.register
def _stop_all() -> None:
    for worker in list(_pool.workers):
        worker.process.kill()
        worker.process.wait()


def _disown() -> None:
    """A forked child must neither talk to its parent's workers nor keep them alive."""
    global _pool
    for worker in _pool.workers:
        worker.close_pipes()
        worker.process.returncode = 0
    _pool = _Pool()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
