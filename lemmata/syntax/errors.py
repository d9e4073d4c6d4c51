"""Why a formula could not be read, and the limits on what is tried."""

from __future__ import annotations

from typing import Any

MAX_LENGTH = 10_000  # characters in one formula
MAX_DEPTH = 50  # brackets, scripts and operators inside one another

_CONTEXT = 60


class ReadingError(ValueError):
    """A fault at `position` in `text`, which is the claim or one of the givens."""

    def __init__(self, text: str, position: int, reason: str) -> None:
        super().__init__(text, position, reason)
        self.text, self.position, self.reason = text, position, reason

    def caret(self) -> str:
        """The text around the fault, and a line under it that points there."""
        start = max(0, self.position - _CONTEXT)
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : self.position + _CONTEXT])
        return f"{shown}\n{' ' * (self.position - start)}^"

    def __str__(self) -> str:
        return f"{self.reason}\n{self.caret()}"


class Unreadable(ReadingError):
    def __init__(self, text: str, position: int, expected: str) -> None:
        super().__init__(text, position, f"expected {expected}")
        self.args, self.expected = (text, position, expected), expected


class ShapeMismatch(ReadingError):
    """Stated shapes that cannot be added, multiplied or compared. None is the shape of a scalar."""

    def __init__(self, text: str, position: int, reason: str, shapes: tuple[Any, ...] = ()) -> None:
        super().__init__(text, position, reason)
        self.shapes = shapes
