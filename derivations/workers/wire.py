"""Messages between a worker and the process that started it."""

from __future__ import annotations

import io
import os
import pickle
import sys
from typing import Any

STOP = b""  # in place of a request: end the task in hand at its next value
_HEADER = 8


def encoded(message: Any) -> bytes:
    buffer = io.BytesIO()
    _Faithful(buffer, pickle.HIGHEST_PROTOCOL).dump(message)
    return buffer.getvalue()


def send(pipe: int, payload: bytes) -> None:
    rest = memoryview(len(payload).to_bytes(_HEADER) + payload)
    while rest:
        rest = rest[os.write(pipe, rest) :]


def receive(pipe: int) -> bytes:
    """The next payload. Raises `EOFError` if the other side has gone."""
    return _exactly(pipe, int.from_bytes(_exactly(pipe, _HEADER)))


def _exactly(pipe: int, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        if not (part := os.read(pipe, min(size - len(data), 1 << 20))):
            raise EOFError
        data += part
    return bytes(data)


class _Faithful(pickle.Pickler):
    """SymPy's own pickles redo the arithmetic, which would turn x/x into 1 and work out 9^9^9."""

    def reducer_override(self, item: Any) -> Any:
        if (sp := sys.modules.get("sympy")) is None or not hasattr(item, "args") or isinstance(item, type):
            return NotImplemented
        is_arithmetic = isinstance(item, sp.Add | sp.Mul | sp.Pow | sp.Function | sp.Rel)
        return (
            (_as_written, (item.func, item.args)) if is_arithmetic and not item.is_Matrix else NotImplemented
        )


def _as_written(head: Any, args: tuple[Any, ...]) -> Any:
    return head(*args, evaluate=False)
