"""The inside of a worker: it runs one task after another, and dies with the process that started it."""

from __future__ import annotations

import gc
import os
import pickle
import sys
from importlib import import_module
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any

from derivations.workers import wire

RECURSION_LIMIT = 4000  # SymPy spends several frames on each level of a term


def serve() -> None:
    requests, replies = os.dup(0), os.dup(1)
    os.dup2(2, 1)  # a stray print must not land among the replies
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # on Windows, loading a library waits for a read of stdin
    sys.setrecursionlimit(RECURSION_LIMIT)
    _die_with_parent(lifeline=int(sys.argv[1]))
    inbox, stop = SimpleQueue[bytes](), Event()
    Thread(target=_listen, args=(requests, inbox, stop), daemon=True).start()
    try:
        while True:
            _perform(inbox.get(), replies, stop)
    except BrokenPipeError:
        os._exit(0)


def _listen(requests: int, inbox: SimpleQueue[bytes], stop: Event) -> None:
    """It listens during a task too, so that on any system the worker ends when its parent does."""
    try:
        while True:
            if (message := wire.receive(requests)) == wire.STOP:
                stop.set()
            else:
                stop.clear()
                inbox.put(message)
    finally:
        os._exit(0)


def _perform(request: bytes, replies: int, stop: Event) -> None:
    def reply(kind: str, value: Any = None) -> None:
        wire.send(replies, kind.encode() + b" " + wire.encoded(value))

    try:
        name, arguments, megabytes = pickle.loads(request)
        task = _imported(name)
        _limit_memory(megabytes)
        reply("started")
        for value in task(*pickle.loads(arguments)):
            reply("value", value)
            if stop.is_set():
                reply("stopped")
                return
    except MemoryError:
        _limit_memory(None)
        reply("memory")
    except Exception as error:
        reply("crash", f"{type(error).__name__}: {error}"[:300])
    else:
        reply("done")


def _imported(name: str) -> Any:
    module, _, function = name.partition(":")
    if module not in sys.modules:
        gc.disable()  # modules last for good, and sweeping them is a fifth of the time that importing takes
        import_module(module)
        gc.freeze()
        gc.enable()
        gc.set_threshold(20_000)
    return getattr(sys.modules[module], function)


def _die_with_parent(lifeline: int) -> None:
    """When the parent's end of the pipe closes, Linux sends SIGIO, which ends even a loop in C."""
    if sys.platform == "linux":
        import fcntl
        import resource
        import signal

        signal.signal(signal.SIGIO, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGIO])
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # GMP aborts when it is refused memory


def _limit_memory(megabytes: int | None) -> None:
    if sys.platform == "linux":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        wanted = most if megabytes is None else int(megabytes * 2**20)
        resource.setrlimit(resource.RLIMIT_DATA, (wanted if most < 0 else min(wanted, most), most))
