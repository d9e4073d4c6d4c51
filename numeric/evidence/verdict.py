"""What the judge reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal


class Effort(Enum):
    QUICK = "quick"  # a cross-check of a proved claim: trust its refutations, but its support is thin
    FULL = "full"


@dataclass(frozen=True)
class Counterexample:
    """SymPy values, or None where shapes clash. The note says if the two stand for something else."""

    point: dict[Any, Any]
    lhs: Any
    rhs: Any
    note: str = ""


@dataclass(frozen=True)
class Evidence:
    status: Literal["supported", "refuted", "undecided"]
    reason: str
    obstacle: Literal["unsatisfiable", "undefined", "unevaluable"] | None = None
    counterexample: Counterexample | None = None
    points: int = 0  # at which the claim was seen to hold
    sizes: dict[str, tuple[int, ...]] = field(default_factory=dict)
    digits: int = 0  # the worst agreement at a point that was not simulated
    resolution: float | None = None  # the smallest relative error that a simulation would have seen
    methods: tuple[str, ...] = ()

    @property
    def vetoes_proof(self) -> bool:
        return self.status == "refuted" or self.obstacle in ("unsatisfiable", "undefined")
