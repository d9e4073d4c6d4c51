"""Each kind of claim as a comparison that can be made at a point."""

from __future__ import annotations

from functools import reduce
from typing import Any

import sympy as sp
from flint import arb

from derivations import terms as t
from derivations.laws import Law, MultivariateNormal, Normal
from numeric.evidence.evaluation.space import leaves
from numeric.evidence.points.drawing import Cell
from numeric.evidence.points.point import Point, Scope, meaning
from numeric.evidence.points.setting import Setting
from numeric.evidence.search.comparison import Comparison, compare
from numeric.evidence.search.satisfying import holds, settle
from numeric.evidence.values import graph as g
from numeric.evidence.values.matrices import Matrix, as_matrix, as_scalar, entries_of
from numeric.evidence.values.scalars import ONE
from numeric.evidence.values.work import Divergent, Unevaluable, work


def checked(value: Any) -> Any:
    """`value`, or the error of the first entry that has none."""
    for entry in entries_of(value):
        g.number(entry)
    return value


class Question:
    """`lhs relation rhs`."""

    def __init__(self, claim: t.Claim, model: t.Model, extra_facts: tuple[sp.Basic, ...] = ()) -> None:
        self.claim = claim
        self.setting = Setting(model, [claim.lhs, claim.rhs], extra_facts)

    def sides(self, scope: Scope) -> list[Any]:
        terms = self.claim.lhs, self.claim.rhs
        return [self._side(term, other, scope) for term, other in (terms, terms[::-1])]

    @staticmethod
    def _side(term: sp.Basic, other: sp.Basic, scope: Scope) -> Any:
        try:
            return checked(scope.bound(term))
        except Divergent as divergence:
            if not (other.is_infinite if other.is_Number else other.has(sp.oo) and other.is_Mul):
                raise
            # Only a bare sum, integral or limit is known to run off in the direction that it reported.
            while (named := scope.setting.model.meaning(term)) is not None:
                term = named
            is_bare = isinstance(term, t.Binder | t.Conditional) and not t.contains(
                term.body, t.Ranged, t.LimitOf
            )
            if divergence.sign and is_bare:
                return divergence.sign * float("inf")
            raise Unevaluable("it is not clear whether a side is infinite or has no value") from None

    def ask(self, point: Point) -> Comparison:
        lhs, rhs = self.sides(Scope(point))
        return compare(lhs, self.claim.relation, rhs)


class Proportionality(Question):
    """The ratio of the sides is the same at a second point, which differs only in the variables."""

    def ask(self, point: Point) -> Comparison:
        first = self._ratio(point)
        scope = Scope(point)
        varying = {cell for variable in self.claim.variables for cell, _ in leaves(variable, scope)}
        families = {each for each in self.claim.variables if isinstance(each, t.Family)}
        moving = [cell for cell in point.cells if cell._replace(part=()) in varying or cell.name in families]
        moving = [cell for cell in moving if cell.part in ((), ("state",))]
        if not moving:
            raise Unevaluable("it is not clear in which variable the sides are proportional")
        for _ in range(4):
            other = point.copy()
            for cell in moving:
                del other.cells[cell]
            frozen = set(other.cells)
            if not settle(other, frozen):
                continue
            second = self._ratio(other)
            before, after = ([entries_of(p.cells.get(cell)) for cell in moving] for p in (point, other))
            if str(before) != str(after) and holds(other):
                result = compare(first, "=", second)
                changes = ", ".join(f"{cell.name.name} = {_text(other.cells[cell])}" for cell in moving[:3])
                result.note = f"the values are the ratio of the sides, there and at {changes}"
                return result
        raise Unevaluable("the givens leave the variable no room to vary")

    def _ratio(self, point: Point) -> Any:
        lhs, rhs = map(as_matrix, self.sides(Scope(point)))
        if any(arb(x).contains(0) for x in (*lhs.entries, *rhs.entries)):
            raise Unevaluable("a side of a proportionality is zero")
        ratios = lhs.zip(rhs, g.div)
        return ratios.entries[0] if ratios.shape == (1, 1) else ratios


def _text(value: Any) -> str:
    return ", ".join(str(x)[:12] for x in entries_of(value))


class SameLaw(Question):
    """Densities agree at a point of the support, or else distribution functions do.

    A normal vector is tested by a projection, which needs no density and so allows a singular covariance.
    """

    def __init__(self, model: t.Model, left: Any, right: Any) -> None:
        if isinstance(right, MultivariateNormal) and isinstance(left, t.LawOf):
            mean, covariance = right.args
            direction = sp.MatrixSymbol("direction", mean.shape[0], 1)
            left = t.LawOf(_Dot(direction, left.body), given=left.given)
            right = Normal(_Dot(direction, mean), _Dot(direction, covariance, direction))
        shape = right.shape if isinstance(right, Law) else t.shape_of(right.body)
        self.probe = probe = sp.MatrixSymbol("probe", *shape) if shape else t.symbol("probe")
        facts = tuple(right.support.conditions(probe)) if isinstance(right, Law) else ()
        self.left, self.right = left, right
        densities = t.Claim(t.DensityOf(left, probe), "=", t.DensityOf(right, probe))
        super().__init__(densities, model, facts)

    def ask(self, point: Point) -> Comparison:
        scope = Scope(point)
        if isinstance(self.right, Law) or self.probe.is_Matrix:
            try:
                result = super().ask(point)
                if "simulation" not in work.methods:
                    result.note = "the values are the two densities, or masses, at the probe"
                    return result
            except Unevaluable:
                if self.probe.is_Matrix:
                    raise
        return self._by_distribution_functions(scope)

    def _by_distribution_functions(self, scope: Scope) -> Comparison:
        x = t.symbol("probe@")
        event = t.indicator(sp.Le(x, self.probe, evaluate=False))
        below = [t.ExpectUnder(event, x, law) for law in (self.left, self.right)]
        for mark in self._quantiles(below[1], scope):
            lhs, rhs = (checked(scope.bind({self.probe: mark}).scalar(each)) for each in below)
            result = compare(lhs, "=", rhs)
            result.note = f"the values are the chances of {float(mark):.6g} or less"
            if result.finding == "fails":
                scope.point.read.pop(Cell(self.probe), None)  # it played no part
                break
        return result

    def _quantiles(self, below: sp.Basic, scope: Scope) -> list[Any]:
        """A few places in the middle and the tails. The last, whose error is reported, is the median."""
        if not isinstance(self.right, Law):
            return [scope.scalar(self.probe)]
        marks = []
        for level in (0.1, 0.01, 0.99, 0.9, 0.5):  # degrees of freedom show best in the tails
            low, high = -20 * ONE, 20 * ONE
            for _ in range(14):
                middle = (low + high) / 2
                mark = g.number(g.apply("sinh", middle))
                mark = round(float(mark) * 4096) * ONE / 4096
                chance = float(g.number(scope.bind({self.probe: mark}).scalar(below)))
                if abs(chance - level) < min(0.06, level / 2, (1 - level) / 2):
                    break
                low, high = (middle, high) if chance < level else (low, middle)
            marks.append(mark)
        return list(dict.fromkeys(reversed(marks)))[::-1]


class _Dot(t.Operator):
    """The product of a transposed vector with the rest, with no check of shapes until it is evaluated."""

    @classmethod
    def value_shape(cls, *args: Any) -> None:
        return None


@meaning(_Dot)
def _dot(term: _Dot, scope: Scope) -> Any:
    direction, *rest = map(scope.matrix, term.args)
    if len(rest) == 1 and rest[0].rows == 1:
        rest = [rest[0].transposed()]
    return as_scalar(reduce(Matrix.__matmul__, rest, direction.transposed()))


def question_for(claim: t.Claim, model: t.Model) -> Question:
    left, right = (model.meaning(side) or side for side in (claim.lhs, claim.rhs))
    if any(isinstance(side, Law | t.LawOf) for side in (left, right)):
        if claim.relation != "=" or not all(isinstance(side, Law | t.LawOf) for side in (left, right)):
            raise Unevaluable("a law is compared with something that is not one")
        return SameLaw(model, *((right, left) if isinstance(left, Law) else (left, right)))
    return Proportionality(claim, model) if claim.relation == "propto" else Question(claim, model)
