"""Each kind of claim as a comparison that can be made at a point."""

from __future__ import annotations

from copy import copy
from functools import cached_property, reduce
from typing import Any

import sympy as sp
from flint import arb

from derivations import terms as t
from derivations.laws import Law, MultivariateNormal, Normal
from numeric.evidence.evaluation.space import leaves
from numeric.evidence.integration import saddlepoint
from numeric.evidence.points.drawing import Cell
from numeric.evidence.points.point import Point, Scope, meaning
from numeric.evidence.points.setting import Setting, clauses, core_of, free_in
from numeric.evidence.search.comparison import Comparison, compare
from numeric.evidence.search.satisfying import holds, settle
from numeric.evidence.values import graph as g
from numeric.evidence.values.matrices import Matrix, as_matrix, as_scalar, entries_of
from numeric.evidence.values.scalars import ONE
from numeric.evidence.values.work import Divergent, OutsideDomain, Undefined, Unevaluable, work
from numeric.evidence.verdict import Cause


def checked(value: Any) -> Any:
    """`value`, or the error of the first entry that has none."""
    for entry in entries_of(value):
        g.number(entry)
    return value


class OneSided(Undefined):
    """One side has no value, or is a density outside its support, and the other has one."""

    def __init__(self, side: int, cause: Cause, error: Undefined | None = None) -> None:
        super().__init__(side, cause)
        self.side, self.cause, self.error = side, cause, error

    def __str__(self) -> str:
        return str(self.error or "a density is taken outside its support")


class Question:
    """`lhs relation rhs`."""

    def __init__(self, claim: t.Claim, model: t.Model, extra_facts: tuple[sp.Basic, ...] = ()) -> None:
        self.claim = claim
        self.setting = Setting(model, [claim.lhs, claim.rhs], extra_facts)
        self.setting.is_bound = claim.relation[0] in "<>"

    def sides(self, scope: Scope) -> list[Any]:
        terms = self.claim.lhs, self.claim.rhs
        values: list[Any] = []
        for term, other in (terms, terms[::-1]):
            try:
                values.append(self._side(term, other, scope))
            except (OutsideDomain, Divergent) as error:
                values.append(error)
            except Unevaluable:
                if not any(isinstance(each, Undefined) for each in values):
                    raise
                raise values[0] from None
        for side, (value, other) in enumerate((values, values[::-1])):
            # A divergence counts even beside a root with no value: ∫ exp(-ax²) = √(π/a) needs a > 0.
            if isinstance(value, Divergent) and not isinstance(other, Divergent):
                is_harmless = not isinstance(other, Undefined) and self._holds_as_infinite(side, value, scope)
                raise value if is_harmless else OneSided(side, Cause.DIVERGENCE, value)
            if isinstance(value, OutsideDomain) and not isinstance(other, Undefined):
                raise OneSided(side, Cause.DOMAIN, value)
        if isinstance(values[0], Undefined):
            raise values[0]
        for side, (value, other) in enumerate((values, values[::-1])):
            if side == self._density_side and g.is_zero(value) and type(other) is not Matrix and other != 0:
                raise OneSided(side, Cause.SUPPORT)
        return values

    def _holds_as_infinite(self, side: int, error: Undefined, scope: Scope) -> bool:
        """An infinite mean is above any number, so a lower bound for it needs no condition."""
        larger = {"<": 1, ">": 0}.get(self.claim.relation[0])
        sign = _direction((self.claim.lhs, self.claim.rhs)[side], error, scope)
        return larger is not None and sign == (1 if side == larger else -1)

    @cached_property
    def _density_side(self) -> int | None:
        """Which side is a density or a mass, if the other is a formula for it that has no cases."""
        if self.claim.relation not in ("=", "propto") or self.setting.arbitrary:
            return None
        sides = [self.setting.model.unfold(each) for each in (self.claim.lhs, self.claim.rhs)]
        for side, (term, other) in enumerate((sides, sides[::-1])):
            if any(map(free_in, _places(term))) and not t.contains(
                other, sp.Piecewise, t.Conditional, t.DensityOf
            ):
                return side
        return None

    def beyond_supports(self) -> Question | None:
        """The same, but a variable may pass an end of its support that depends on a parameter."""
        if self._density_side is None:
            return None
        model, moving = self.setting.model, []
        for draw in (each for each in model.draws if not each.law.support.integer):
            facts = draw.law.support.conditions(draw.variable)
            moving += [each for each in facts if each.is_Relational and each.rhs.free_symbols]
        if not moving:
            return None
        wider = copy(self)
        waived = [fact for fact in model.implied_facts if core_of(fact) in moving]
        wider.setting = Setting(model, self.setting.subjects, waived=waived)
        return wider

    @staticmethod
    def _side(term: sp.Basic, other: sp.Basic, scope: Scope) -> Any:
        try:
            if scope.point.style.written_out and isinstance(term, t.Probability):
                return _in_a_huge_sample(term, scope, *scope.point.style.written_out)
            return checked(scope.bound(term))
        except Divergent as divergence:
            if not (other.is_infinite if other.is_Number else other.has(sp.oo) and other.is_Mul):
                raise
            if sign := _direction(term, divergence, scope):
                return sign * float("inf")
            raise Unevaluable("it is not clear whether a side is infinite or has no value") from None

    def ask(self, point: Point) -> Comparison:
        lhs, rhs = self.sides(Scope(point))
        return compare(lhs, self.claim.relation, rhs)


def _in_a_huge_sample(term: t.Probability, scope: Scope, size: sp.Symbol, count: int) -> Any:
    tails, event, inner = [term], term.body, scope.bind({size: count * ONE})
    if (
        isinstance(event, t.Order)
        and isinstance(event.gts, sp.Abs)
        and g.is_positive(inner.scalar(event.lts))
    ):
        above = sp.Ge if "=" in event.rel_op else sp.Gt
        sides = (above(sign * event.gts.args[0], event.lts, evaluate=False) for sign in (1, -1))
        tails = [t.Probability(each, given=term.given) for each in sides]
    work.sample_size = scope.integer(size)
    try:
        value = checked(g.add(*map(inner.scalar, tails)))
    finally:
        work.sample_size = 0
    if saddlepoint.METHOD not in work.methods:
        raise Unevaluable("the sample is too large")
    return value


def _places(term: sp.Basic) -> list[sp.Basic]:
    """Where a density, a mass or a product of them is taken. Any other term has none."""
    if isinstance(term, t.ProductOver | sp.Mul):
        factors = [_places(each) for each in ([term.body] if isinstance(term, t.ProductOver) else term.args)]
        return [place for each in factors for place in each] if all(factors) else []
    if isinstance(term, t.Probability):
        events = clauses(term.body)
        return [each.rhs for each in events] if all(each.is_Equality for each in events) else []
    if isinstance(term, t.DensityOf):
        return [term.point]
    return list(term.values) if isinstance(term, t.Density) else []


def _direction(term: sp.Basic, error: Undefined, scope: Scope) -> int:
    """Only a bare sum, integral or limit is known to run off in the direction that it reported."""
    while (named := scope.setting.model.meaning(term)) is not None:
        term = named
    is_bare = isinstance(term, t.Binder | t.Conditional) and not t.contains(term.body, t.Ranged, t.LimitOf)
    return error.sign if isinstance(error, Divergent) and is_bare else 0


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
            try:
                second = self._ratio(other)
            except OneSided:  # it belongs to the other point, which no trial records
                continue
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
        self.is_projected = isinstance(right, MultivariateNormal) and isinstance(left, t.LawOf)
        if self.is_projected:
            mean, covariance = right.args
            direction = sp.MatrixSymbol("direction", mean.shape[0], 1)
            left = t.LawOf(_Dot(direction, left.body), given=left.given)
            right = Normal(_Dot(direction, mean), _Dot(direction, covariance, direction))
        shape = right.shape if isinstance(right, Law) else t.shape_of(right.body)
        self.probe = probe = sp.MatrixSymbol("probe", *shape) if shape else t.symbol("probe")
        facts = tuple(right.support.conditions(probe)) if isinstance(right, Law) else ()
        self.left, self.right = left, right
        self.has_density = True  # as far as is known, one that can be computed
        densities = t.Claim(t.DensityOf(left, probe), "=", t.DensityOf(right, probe))
        super().__init__(densities, model, facts)
        self._density_side = None  # two laws must have the same support

    def ask(self, point: Point) -> Comparison:
        scope = Scope(point)
        if isinstance(self.right, Law) and self.has_density or self.probe.is_Matrix:
            try:
                result = super().ask(point)
                if "simulation" not in work.methods:
                    result.note = "the values are the two densities, or masses, at the probe"
                    return result
            except OneSided as gap:
                point.read.pop(Cell(self.probe), None)  # it played no part
                if self.is_projected:  # along some directions a proper normal vector has no spread
                    raise Undefined(str(gap)) from None
                raise
            except Unevaluable:
                if self.probe.is_Matrix:
                    raise
                self.has_density = not point.style.is_plain  # or it would cost as much at every point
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
                break
        if isinstance(self.right, Law):
            scope.point.read.pop(Cell(self.probe), None)  # it played no part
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
