"""The unit of work: a stretch of a document, with all that is needed to check it and no file positions."""

from __future__ import annotations

from dataclasses import dataclass, replace

from lemmata.documents.formats.formula import Formula

OWN = 150  # formulas that a passage checks
BEFORE, AFTER = 100, 30  # and those around them that it only reads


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
        chosen = _renumbered([formulas[k] for k in numbers])
        pieces.append(
            (numbers, Passage(chosen, first, first + end - start, tuple(sorted(conventions.items()))))
        )
    return pieces


def _renumbered(formulas: list[Formula]) -> tuple[Formula, ...]:
    """With blocks counted within the passage, so that an edit far above it leaves its cache key alone."""
    numbers = sorted({block.number for each in formulas for block in each.blocks})
    new = {number: k for k, number in enumerate(numbers)}
    return tuple(
        replace(each, blocks=tuple(replace(block, number=new[block.number]) for block in each.blocks))
        for each in formulas
    )
