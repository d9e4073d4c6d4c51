"""The meaning of sup, inf and arg max: what they range over, and what the givens confine that to."""

from __future__ import annotations

import math
from collections.abc import Iterator

import sympy as sp
from flint import arb, fmpq

from derivations import terms as t
from derivations.laws import Law
from numeric.evidence.evaluation.arithmetic import difference
from numeric.evidence.evaluation.calculus import deferrable, unknown_like
from numeric.evidence.evaluation.optima import maximum, maximum_over_integers
from numeric.evidence.integration.axis import Axis
from numeric.evidence.integration.roots import solutions
from numeric.evidence.points.instances import instances
from numeric.evidence.points.point import Scope, meaning
from numeric.evidence.points.setting import Setting, clauses, free_in, name_of, valued
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value
from numeric.evidence.values.matrices import Matrix, as_scalar, entries_of, shaped_like
from numeric.evidence.values.polynomials import degree
from numeric.evidence.values.scalars import ONE, ZERO, Number
from numeric.evidence.values.work import Divergent, Undefined, Unevaluable

Found = tuple[Value, list[Value | Matrix] | None]


def _peeled(body: sp.Basic) -> tuple[sp.Basic, list[sp.Basic]]:
    """A body with one case and no other is defined only under that case's conditions."""
    if isinstance(body, sp.Piecewise) and len(body.args) == 1:
        return body.args[0].expr, clauses(body.args[0].cond)
    return body, []


def _is_equation(fact: sp.Basic) -> bool:
    return isinstance(fact.subject if isinstance(fact, t.Every) else fact, sp.Eq)


def _conditions(term: t.Optimum, setting: Setting) -> Iterator[sp.Basic]:
    """What the givens and the laws in the body say about the variables.

    An inequality on a letter that is also used outside the optimum is about that other use.
    """
    stand_ins = {name: t.value_of(name) for name in setting.random if not isinstance(name, t.Family)}
    stand_ins = {name: value for name, value in stand_ins.items() if value in term.bound}
    bound = set(term.bound)
    loose = bound - set().union(*map(free_in, setting.subjects))
    stated = [part for fact in setting.model.facts for part in clauses(fact)]
    yield from (fact for fact in stated if (bound if _is_equation(fact) else loose) & free_in(fact))
    implied = [t.substitute(fact, stand_ins) for fact in setting.model.implied_facts]
    for node in t.subterms(setting.model.unfold(term.body)):
        if isinstance(node, t.DensityOf) and isinstance(node.law, Law):
            own = [*node.law.conditions(), *node.law.support.conditions(node.point)]
            implied += [fact for fact in own if free_in(fact) <= free_in(term) | bound]
    implied = [fact for fact in implied if bound & free_in(fact)]
    if any(map(_is_equation, implied)):  # a simplex; any other domain shows in where the density has a value
        yield from implied


def _counts(term: t.Optimum, setting: Setting) -> bool:
    """Whether a variable is a size, or a value of a law on the whole numbers."""
    if any(setting.traits[name].whole for name in term.bound):
        return True
    for node in t.subterms(setting.model.unfold(term.body)):
        is_own = isinstance(node, t.DensityOf) and node.point in term.bound and isinstance(node.law, Law)
        if is_own and node.law.support.integer:
            return True
        is_mass = isinstance(node, t.Density) or isinstance(node, t.Probability) and node.body.is_Equality
        for subject, value in valued(node) if is_mass else ():
            draws = setting.draws.get(name_of(subject), ())
            if value in term.bound and any(draw.law.support.integer for draw in draws):
                return True
    return False


class _Region:
    """The entries of the variables as formulas in free axes, such that every equation holds."""

    def __init__(self, term: t.Optimum, scope: Scope) -> None:
        self.unknowns: list[Value | Matrix] = []
        self.axes: dict[Node, Axis] = {}
        self.start: dict[Node, Number] = {}
        self.tests: list[Value] = []
        self.penalty: Value = ZERO
        several = isinstance(term.variable, sp.Tuple)
        ends = zip(term.lower, term.upper, strict=True) if several else [(term.lower, term.upper)]
        for variable, (lower, upper) in zip(term.bound, ends, strict=True):
            self._add(variable, g.number(scope.bound(lower)), g.number(scope.bound(upper)), scope)
        self.formulas: dict[Node, Value] = {x: x for x in self.axes}

    def _add(self, variable: sp.Basic, low: Number, high: Number, scope: Scope) -> None:
        unknown = unknown_like(variable, scope)
        if type(unknown) is Matrix and variable.shape[0] == variable.shape[1]:
            traits = scope.setting.traits[variable]
            if g.is_zero(low) or traits.symmetric:
                unknown = unknown.mirrored()
            if g.is_zero(low) or traits.definite:  # a square matrix above 0 is positive definite
                low = -math.inf
                self.tests.append(unknown.is_definite())
        for k, x in enumerate(entries_of(unknown)):
            x.data = type(low) is fmpq and low >= 0  # positive
            self.axes[x] = Axis(x, low, high)
            self.start[x] = ZERO if type(unknown) is Matrix and k % (unknown.columns + 1) else ONE
        self.unknowns.append(unknown)

    def confine(self, residuals: list[Value]) -> None:
        self.start = dict.fromkeys(self.axes, fmpq(1, len(self.axes))) if residuals else self.start
        mask = g.joint_mask(self.axes)
        for residual in sorted(residuals, key=lambda each: degree(each, mask)):
            residual = g.replaced(residual, self.formulas)
            if degree(residual, mask) == 1:
                self._eliminate(residual)
            elif len(residuals) == 1:
                self._rescale(residual)
            elif not g.is_zero(residual):
                raise Unevaluable("an optimum is subject to equations that cannot be solved")
        if not self.axes:
            raise Unevaluable("an equation leaves the variable of an optimum no room to vary")

    def _eliminate(self, residual: Value) -> None:
        for x in reversed(self.axes):
            roots = [root for root in solutions(residual, x) or () if not g.failed(root)]
            if len(roots) == 1:
                axis = self.axes.pop(x)
                self.tests += [g.less(axis.lower, x, strict=False), g.less(x, axis.upper, strict=False)]
                self.formulas = {each: g.replaced(f, {x: roots[0]}) for each, f in self.formulas.items()}
                return
        if not g.is_zero(g.replaced(residual, self.start)):
            raise Unevaluable("an optimum is subject to equations that cannot be solved")

    def _rescale(self, residual: Value) -> None:
        """A sphere or an ellipsoid, as the directions from its centre. The penalty fixes their length."""
        place = {x: fmpq(2 * k + 3, k + 4) for k, x in enumerate(self.axes)}
        centre, once, twice = (
            arb(g.number(g.replaced(residual, {x: k * value for x, value in place.items()})))
            for k in range(3)
        )
        order = next((k for k in (1, 2) if (twice - centre).overlaps(2**k * (once - centre))), None)
        is_cone = all(
            type(end) is float or end == 0 for x in self.axes.values() for end in (x.lower, x.upper)
        )
        if order is None or not is_cone or not centre * (once - centre) < 0 or len(self.axes) < 2:
            raise Unevaluable("an optimum is subject to an equation that cannot be solved")
        scale = g.power(g.div(-centre, g.sub(residual, centre)), fmpq(1, order))
        self.formulas = {x: g.mul(scale, x) for x in self.axes}
        self.penalty = g.power(g.add(-ONE, *(g.power(x, 2) for x in self.axes)), 2)

    def at(self, place: list[Number]) -> list[Value | Matrix]:
        values = g.replaced_all(list(self.formulas.values()), dict(zip(self.axes, place, strict=True)))
        found = dict(zip(self.formulas, values, strict=True))
        return [shaped_like(each, [found[x] for x in entries_of(each)]) for each in self.unknowns]


def _search(term: t.Optimum, scope: Scope) -> Found:
    (objective, written), region = _peeled(term.body), _Region(term, scope)
    inner = scope.bind(dict(zip(term.bound, region.unknowns, strict=True)))
    mask, residuals, whole = g.joint_mask(region.axes), [], _counts(term, scope.setting)
    for fact in dict.fromkeys([*written, *_conditions(term, scope.setting)]):
        for case, place in instances(fact, inner):
            if isinstance(case, t.Whole) and case.subject in term.bound:
                whole = True
            elif isinstance(case, sp.Eq):
                gaps = difference(place.value(case.lhs), place.value(case.rhs)).entries
                residuals += [gap for gap in gaps if g.mask_of(gap) & mask]
                if case in written and any(g.number(gap) != 0 for gap in gaps if not g.mask_of(gap) & mask):
                    raise Undefined("an optimum is sought over an empty set")
            elif not isinstance(case, t.PositiveDefinite) or case in written:
                region.tests.append(place.truth(case))
    region.confine(list(dict.fromkeys(residuals)))

    def height(at: Scope) -> Value:
        value = as_scalar(deferrable(lambda body, each: each.value(body))(objective, at))
        return g.mul(fmpq(term.sense), value)

    inside, axes = g.require(g.every(*region.tests)), list(region.axes.values())
    try:
        if whole:
            if len(region.formulas) > 1 or term.variable.is_Matrix:
                raise Unevaluable("an optimum is sought over several whole numbers")
            x = axes[0].variable
            best = maximum_over_integers(
                lambda k: g.mul(g.replaced(inside, {x: k}), height(scope.bind({term.variable: k}))), axes[0]
            )
        else:
            body = g.sub(g.replaced(g.mul(height(inner), inside), region.formulas), region.penalty)
            if scope.setting.mentions(objective).isdisjoint(term.bound):
                raise Unevaluable("an objective does not mention its variable")
            best = maximum(body, axes, [region.start[x] for x in region.axes])
    except Divergent as error:
        raise Divergent(str(error), 0 if isinstance(term, t.ArgOptimum) else term.sense) from None
    if best.recedes and isinstance(term, t.ArgOptimum):
        raise Divergent("an optimum is approached only at infinity")
    return term.sense * best.value, region.at(best.place) if best.place else None


def _places(term: t.Optimum, scope: Scope) -> list[Value | Matrix]:
    places = scope.recall(sp.Tuple(term, term), lambda *_: _search(term, scope))[1]
    if not places:
        raise Unevaluable("an optimum is not attained at one single place")
    return places


@meaning(t.Optimum, remember=True)
@deferrable
def _optimum(term: t.Optimum, scope: Scope) -> Value | Matrix:
    if not isinstance(term, t.ArgOptimum):
        return _search(term, scope)[0]
    places = _places(term, scope)
    return places[0] if len(places) == 1 else Matrix.column([x for each in places for x in entries_of(each)])


@meaning(t.Select)
@deferrable
def _select(term: t.Select, scope: Scope) -> Value | Matrix:
    optimum, position = term.optimum, int(term.position)
    if isinstance(optimum, t.ArgOptimum):
        return _places(optimum, scope)[position]
    return scope.value(optimum[position])
