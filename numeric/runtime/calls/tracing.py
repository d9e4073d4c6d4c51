"""What compiling shares with evaluating, which must not wait for Numba to be imported."""

from __future__ import annotations

import os
import threading
from types import CodeType
from typing import Any

lock = threading.RLock()  # equal nodes are one object only if one thread traces at a time


def lock_across_forks(held: Any) -> None:
    """Forking while another thread holds a lock would leave the child one that nobody releases."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=held.acquire, after_in_parent=held.release, after_in_child=held.release)


lock_across_forks(lock)


def fingerprint(code: CodeType) -> tuple[Any, ...]:
    constants = [fingerprint(value) if isinstance(value, CodeType) else value for value in code.co_consts]
    return code.co_code, code.co_argcount, code.co_names, constants
