"""The unit of work: a stretch of a document, with all that is needed to check it and no file positions."""

from __future__ import annotations

from dataclasses import dataclass

OWN = 150  # formulas that a passage checks
BEFORE, AFTER = 100, 30  # and those around them that it only reads


@dataclass(frozen=True)
class Formula:
    """A formula with its macros expanded, and the prose since the one before it.

    In the prose, a form feed stands for a heading. A `given` comes from a comment or from the settings.
    """

    text: str
    kind: str  # "display", "inline" or "given"
    prose: str = ""
    silenced: bool = False
    fault: str = ""  # why it cannot be read, if that is known already
    closing: str = ""  # the prose after it, if it is the last of its document


@dataclass(frozen=True)
class Passage:
    formulas: tuple[Formula, ...]
    first: int
    last: int  # formulas[first:last] are checked
    conventions: tuple[tuple[str, str], ...] = ()


def passages(formulas: list[Formula], conventions: dict[str, str]) -> list[tuple[list[int], Passage]]:
    """A document in pieces of bounded size, each with the numbers of its formulas in the document."""
    pieces, stated = [], []
    for start in range(0, len(formulas), OWN):
        low, end = max(0, start - BEFORE), min(len(formulas), start + OWN)
        stated += [k for k in range(max(0, low - OWN), low) if formulas[k].kind == "given"]
        numbers = [*stated[-BEFORE:], *range(low, min(len(formulas), end + AFTER))]
        first = numbers.index(start)
        chosen = tuple(formulas[k] for k in numbers)
        pieces.append(
            (numbers, Passage(chosen, first, first + end - start, tuple(sorted(conventions.items()))))
        )
    return pieces
