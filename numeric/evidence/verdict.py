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
    formulas: dict[Any, Any] = field(default_factory=dict)  # of made-up functions and densities


class Cause(Enum):
    """Why a claim does not hold at a gap."""

    DOMAIN = "domain"  # a logarithm, a root, a derivative or a law is taken outside its domain
    DIVERGENCE = "divergence"  # a sum, integral, mean, limit or optimum has no finite value
    SUPPORT = "support"  # a density is zero, and the formula for it is not
    EDGE = "edge"  # the sides differ, but only on the border of a region where one diverges


@dataclass(frozen=True)
class Gap:
    """A point where the givens hold and only one side has a value. A zero denominator does not count."""

    point: dict[Any, Any]
    side: int  # the one at fault: 0 for the left
    cause: Cause
    note: str = ""
    formulas: dict[Any, Any] = field(default_factory=dict)  # of made-up functions and densities


@dataclass(frozen=True)
class Evidence:
    """`status` is about the points where both sides have values. Any `gaps` call for a condition."""

    status: Literal["supported", "refuted", "undecided"]
    reason: str
    obstacle: Literal["unsatisfiable", "undefined", "unevaluable"] | None = None
    counterexample: Counterexample | None = None
    points: int = 0  # at which the claim was seen to hold
    sizes: dict[str, tuple[int, ...]] = field(default_factory=dict)
    digits: int = 0  # the worst agreement at a point that was not simulated
    resolution: float | None = None  # the smallest relative error that a simulation would have seen
    methods: tuple[str, ...] = ()
    gaps: tuple[Gap, ...] = ()  # the first is confirmed, and is the one to show
    held: tuple[dict[Any, Any], ...] = ()  # if there are gaps, some points at which the claim holds

    @property
    def vetoes_proof(self) -> bool:
        return self.status == "refuted" or self.obstacle in ("unsatisfiable", "undefined")
