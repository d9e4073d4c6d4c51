"""Sets of allowed values. One object drives side conditions, argument checks and random draws."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from sympy import Basic, Eq, Ge, Gt, Le, Lt, MatrixBase, S

from derivations.terms.binders import SumOver, is_infinite
from derivations.terms.facts import Every, PositiveDefinite, Whole
from derivations.terms.symbols import fresh_index
from derivations.terms.traversal import component


@dataclass(frozen=True)
class Domain:
    """An interval of reals or integers; a vector of such numbers; or the covariance matrices."""

    lower: Any = S.NegativeInfinity
    upper: Any = S.Infinity
    includes_lower: bool = False
    includes_upper: bool = False
    integer: bool = False
    rank: int = 0  # 1: a vector with components in the interval; 2: a positive definite matrix
    total: Any = None  # what a vector's components sum to, if that is fixed

    def vectors(self, total: Any = None) -> Domain:
        return replace(self, rank=1, total=total)

    @property
    def interior(self) -> Domain:
        """Without the ends, where they carry no mass."""
        return self if self.integer else replace(self, includes_lower=False, includes_upper=False)

    def conditions(self, value: Basic) -> list[Basic]:
        """The facts which together say that `value` lies in the domain."""
        if self.rank == 2:
            return [PositiveDefinite(value)]
        if self.rank == 1:
            return self._vector_conditions(value)
        facts = [Whole(value)] if self.integer else []
        if not is_infinite(self.lower):
            facts.append((Ge if self.includes_lower else Gt)(value, self.lower, evaluate=False))
        if not is_infinite(self.upper):
            facts.append((Le if self.includes_upper else Lt)(value, self.upper, evaluate=False))
        return facts

    def consequences(self, value: Basic) -> list[Basic]:
        """What follows from the conditions and is hard to see: no component exceeds a fixed total."""
        if self.total is None or isinstance(value, MatrixBase):
            return []
        return Domain(upper=self.total, includes_upper=True, rank=1).conditions(value)

    def _vector_conditions(self, value: Basic) -> list[Basic]:
        scalars = replace(self, rank=0, total=None)
        if isinstance(value, MatrixBase):
            facts = [fact for entry in value for fact in scalars.conditions(entry)]
            total = sum(value)
        else:
            k = fresh_index(value, S(self.upper))
            facts = [Every(fact, k) for fact in scalars.conditions(component(value, k))]
            total = SumOver(component(value, k), k, 1, value.shape[0])
        return facts if self.total is None else [*facts, Eq(total, self.total, evaluate=False)]


def integers(lower: Any, upper: Any = S.Infinity) -> Domain:
    return Domain(lower, upper, includes_lower=True, includes_upper=True, integer=True)


REALS = Domain()
POSITIVE = Domain(S.Zero)
NONNEGATIVE = Domain(S.Zero, includes_lower=True)
OPEN_UNIT = Domain(S.Zero, S.One)
PROBABILITY = Domain(S.Zero, S.One, includes_lower=True, includes_upper=True)
CORRELATION = Domain(S.NegativeOne, S.One)
COUNTS = integers(S.Zero)
SIZES = integers(S.One)
COVARIANCES = Domain(rank=2)
