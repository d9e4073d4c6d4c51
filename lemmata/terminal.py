"""Colour, progress and errors on the command line."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

_STYLES = {
    "proved": "1;32",
    "supported": "32",
    "refuted": "1;31",
    "conditional": "36",
    "doubtful": "1;33",
    "undecided": "33",
    "unreadable": "35",
    "assumed": "2",
    "bold": "1",
    "dim": "2",
}
_CLEAR_LINE = "\r\x1b[K"


class UsageError(Exception):
    """A command cannot do what was asked. The message is for the user, and the exit status is 2."""


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def paint(text: str, style: str, stream: TextIO | None = None) -> str:
    """`text` in the colour of a status, or "bold" or "dim", if it is going to a terminal that wants it."""
    is_coloured = _is_terminal(stream or sys.stdout) and not os.environ.get("NO_COLOR")
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if is_coloured and style in _STYLES else text


def columns(stream: TextIO | None = None) -> int:
    stream = stream or sys.stdout
    return min(os.get_terminal_size(stream.fileno()).columns or 100, 120) if stream.isatty() else 100


def clear_progress() -> None:
    if _is_terminal(sys.stderr):
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)


@contextmanager
def progress(title: str) -> Iterator[Callable[..., None]]:
    """Gives `tell(done, total, label)`, which keeps one line on standard error if that is a terminal."""

    def tell(done: int, total: int | None, label: str = "") -> None:
        if _is_terminal(sys.stderr):
            line = f"{title} {done}{f'/{total}' if total else ''} {label}"[: columns(sys.stderr) - 1]
            print(_CLEAR_LINE + line, end="", file=sys.stderr, flush=True)

    try:
        yield tell
    finally:
        clear_progress()
