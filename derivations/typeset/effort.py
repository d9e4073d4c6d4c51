"""The cost of reading a derivation, by which one proof is chosen over another."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.typeset.breaking import width
from derivations.typeset.lines import lines

if TYPE_CHECKING:
    from derivations.rules import Derivation

A_PAGE = 40.0  # twenty lines that each fill the measure
_MEASURE = 30  # ems
_A_FURTHER_REASON = 1.0


def cost_of_reading(derivation: Derivation) -> float:
    """A line costs 1, plus the square of the share of the measure that it fills, plus 1 a further reason.

    So two short lines cost less than one long one, and a line is not made cheap by hiding steps in it.
    """
    return sum(
        1 + (width(line.right) / _MEASURE) ** 2 + _A_FURTHER_REASON * line.reason.count(";")
        for line in lines(derivation)
    )
