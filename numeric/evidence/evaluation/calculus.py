"""The meaning of sums, products, integrals, derivatives and limits."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import sympy as sp
from flint import fmpq
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from numeric.evidence.evaluation.arithmetic import Members, product, total
from numeric.evidence.evaluation.limits import limit
from numeric.evidence.evaluation.made_up import support_of
from numeric.evidence.integration.axis import Axis
from numeric.evidence.integration.elimination import Measure, eliminate
from numeric.evidence.integration.gaussian import gaussian_variables
from numeric.evidence.integration.one_variable import Integral, Series, summed
from numeric.evidence.points.point import Meaning, Scope, meaning
from numeric.evidence.points.setting import free_in, name_of, valued
from numeric.evidence.values import graph as g
from numeric.evidence.values.derivatives import gradients
from numeric.evidence.values.graph import Node, Routine, Value
from numeric.evidence.values.matrices import Matrix, as_scalar, entries_of, shaped_like
from numeric.evidence.values.polynomials import factors_of
from numeric.evidence.values.scalars import ZERO, Number, rational, whole
from numeric.evidence.values.work import MAX_LENGTH, NeedsNumber, Unevaluable, work

_COUNTING_LETTERS = set("ijkmnKMN")


class Deferred(Routine):
    """An entry of a term that can only be evaluated afresh for each value of some bound variables."""

    depth = 1.0

    def __init__(
        self, term: sp.Basic, function: Meaning, scope: Scope, names: Sequence[Any], entry: int
    ) -> None:
        self.term, self.function, self.scope, self.names, self.entry = term, function, scope, names, entry

    def evaluate(self, arguments: Sequence[Number]) -> Number:
        exact = [rational(x) if whole(x) is not None else x for x in arguments]
        scope = self.scope.bind(dict(zip(self.names, exact, strict=True)))
        value = scope.recall(self.term, self.function)
        return g.number(entries_of(value)[self.entry] if self.term.is_Matrix else as_scalar(value))


def deferrable(function: Meaning) -> Meaning:
    @wraps(function)
    def evaluate(term: sp.Basic, scope: Scope) -> Any:
        try:
            return function(term, scope)
        except NeedsNumber:
            mentioned = scope.setting.mentions(term)
            names = [name for name, x in scope.names.items() if g.mask_of(x) and name in mentioned]
            is_random = scope.space is not None and not scope.setting.random.isdisjoint(mentioned)
            if not names or (is_random and not isinstance(term, t.Conditional)):
                raise
        shape, values = scope.shape(term), [scope.names[name] for name in names]
        count = shape[0] * shape[1] if shape else 1
        entries = [g.call(Deferred(term, function, scope, names, k), *values) for k in range(count)]
        return Matrix(*shape, entries) if shape else entries[0]

    return evaluate


def _listed(term: t.OverIndex, scope: Scope) -> list[Any]:
    places = scope.run(term.lower, term.upper)
    work.lengths[term] = max(len(places), work.lengths.get(term, 0))
    return [scope.bind({term.variable: fmpq(k)}).value(term.body) for k in places]


def _mapped(value: Value | Matrix, function: Callable[[Value], Value]) -> Value | Matrix:
    return shaped_like(value, [function(x) for x in entries_of(value)])


def _symbolic(term: t.Binder, scope: Scope, x: Node) -> Value | Matrix:
    """The body as a formula in `x`."""
    return deferrable(lambda body, inner: inner.value(body))(term.body, scope.bind({term.variable: x}))


def _values_summed_over(term: t.SumOver, scope: Scope) -> list[Value]:
    """A sum over all x of a term in p(x) runs over the values of that arbitrary variable."""
    setting = scope.setting
    values: dict[Any, Value] = {}
    for node in t.subterms(term.body) if setting.arbitrary else ():
        for subject, value in valued(node):
            if term.variable in free_in(value) and not setting.random.isdisjoint(setting.mentions(subject)):
                if value != term.variable or name_of(subject) not in setting.arbitrary - setting.continuous:
                    return []
                values |= {g.identity(x): x for x in support_of(scope.point, scope.cell(subject), None)}
    return list(values.values())


@meaning(t.SumOver, remember=True)
@deferrable
def _sum(term: t.SumOver, scope: Scope) -> Value | Matrix:
    ends = scope.bound(term.lower), scope.bound(term.upper)
    is_finite = float not in map(type, ends) and not g.joint_mask(ends)
    if is_finite and not g.number(g.sub(*ends)) < -MAX_LENGTH:
        values = _listed(term, scope)
        if not values and term.is_Matrix:
            return Matrix.of(*scope.size(term), lambda i, j: ZERO)
        return total(values)
    if ends == (-math.inf, math.inf) and (support := _values_summed_over(term, scope)):
        return total([scope.bind({term.variable: k}).value(term.body) for k in support])
    k = g.variable()
    body = (
        scope.bind({term.variable: k}).value(term.body)
        if g.joint_mask(ends) or is_finite
        else _symbolic(term, scope, k)
    )
    return _mapped(body, lambda x: summed(x, k, *ends))


@meaning(t.ProductOver, remember=True)
@deferrable
def _product(term: t.ProductOver, scope: Scope) -> Value | Matrix:
    if type(upper := scope.bound(term.upper)) is not float:
        return product(_listed(term, scope))
    k = g.variable()
    logarithm = g.apply("log", as_scalar(_symbolic(term, scope, k)))
    result = g.apply("exp", Series.over(k, scope.bound(term.lower), upper, logarithm))
    return (
        g.failure(Unevaluable("an infinite product could not be evaluated")) if g.failed(result) else result
    )


@meaning(t.MaxOver, t.MinOver, remember=True)
@deferrable
def _extreme(term: t.OverIndex, scope: Scope) -> Value:
    values = list(map(as_scalar, _listed(term, scope)))
    return g.apply("order", fmpq(len(values) if isinstance(term, t.MaxOver) else 1), *values)


@meaning(t.Each, t.Column)
def _column(term: t.OverIndex, scope: Scope) -> Matrix:
    return Matrix.column([x for value in _listed(term, scope) for x in entries_of(value)])


@meaning(t.OrderStatistic)
def _order_statistic(term: t.OrderStatistic, scope: Scope) -> Value:
    return g.apply("order", scope.scalar(term.rank), *scope.matrix(term.sample).entries)


def unknown_like(variable: sp.Basic, scope: Scope) -> Value | Matrix:
    shape = scope.shape(variable)
    return Matrix.of(*shape, lambda i, j: g.variable()) if shape else g.variable()


@meaning(t.IntegralOver, remember=True)
@deferrable
def _integral(term: t.IntegralOver, scope: Scope) -> Value | Matrix:
    lower, upper = scope.bound(term.lower), scope.bound(term.upper)
    if term.variable.is_Matrix:
        x = unknown_like(term.variable, scope)
        measure = Measure([Axis(each, lower, upper) for each in x.entries])
        return _mapped(scope.bind({term.variable: x}).value(term.body), measure.total)
    x = g.variable(positive=type(lower) is fmpq and lower >= 0 and upper == math.inf)
    is_line = type(lower) is type(upper) is float and lower < upper

    def integrated(body: Value) -> Value:
        factors = [factor for factor in factors_of(body, x.mask) if g.mask_of(factor) & x.mask]
        has_steps = any(node.op == "floor" for node in g.walk([body], x.mask))
        if (is_line and gaussian_variables(factors, [x])) or (has_steps and g.less(lower, upper) is True):
            return eliminate([body], [Axis(x, lower, upper)])
        return Integral.over(x, lower, upper, body)

    return _mapped(_symbolic(term, scope, x), integrated)


def _with_value(variable: sp.Basic, value: Value | Matrix, scope: Scope) -> Scope:
    if not isinstance(variable, t.Entry):
        return scope.bind({variable: value})
    cell = scope.cell(variable)
    return scope.bind({cell.name: Members({**scope.names.get(cell.name, {}), cell.indices: value})})


def _jacobian(body: sp.Basic, variable: sp.Basic, scope: Scope) -> tuple[Any, Any, list[list[Value]]]:
    place = scope.value(variable)
    unknown = _mapped(place, lambda _: g.variable())
    at = dict(zip(entries_of(unknown), entries_of(place), strict=True))
    value = deferrable(lambda term, inner: inner.value(term))(body, _with_value(variable, unknown, scope))
    return value, place, gradients(entries_of(value), entries_of(unknown), at)


@meaning(t.Deriv, remember=True)
def _derivative(term: t.Deriv, scope: Scope) -> Value | Matrix:
    body, variable = term.args
    if isinstance(variable, MatrixElement):
        value, place, rows = _jacobian(body, variable.parent, scope)
        k = scope.integer(variable.i) * place.columns + scope.integer(variable.j)
        return shaped_like(value, [g.select(fmpq(k), *row) for row in rows])
    if not isinstance(variable, sp.Symbol | sp.MatrixSymbol | t.Entry):
        if len(free_in(variable)) != 1 or not isinstance(inner := min(free_in(variable)), sp.Symbol):
            raise Unevaluable("a derivative is taken by something that is not a variable")
        rate = scope.scalar(t.Deriv(variable, inner))  # as in a derivative by a variance, written σ²
        return _mapped(scope.value(t.Deriv(body, inner)), lambda x: g.div(x, rate))
    value, place, rows = _jacobian(body, variable, scope)
    if type(place) is not Matrix:
        return shaped_like(value, [row[0] for row in rows])
    if type(value) is not Matrix or (value.shape == (1, 1) and place.columns > 1):
        return shaped_like(place, rows[0])
    if 1 not in value.shape or 1 not in place.shape:
        raise Unevaluable("the derivative of a matrix by a matrix has no agreed layout")
    return Matrix(len(rows), len(rows[0]), [x for row in rows for x in row])


@meaning(t.At)
def _at(term: t.At, scope: Scope) -> Value | Matrix:
    value = scope.bound(term.value)
    if type(value) is float:
        return limit(lambda x: scope.bind({term.variable: x}).value(term.body), value, 0)
    return _with_value(term.variable, value, scope).value(term.body)


@meaning(t.LimitOf, remember=True)
@deferrable
def _limit(term: t.LimitOf, scope: Scope) -> Value | Matrix:
    point = scope.bound(term.point)
    if type(point) is Matrix:
        raise Unevaluable("a limit is taken in several variables")
    traits = scope.setting.traits[term.variable]
    counts = traits.whole or traits.size or term.variable.name in _COUNTING_LETTERS
    return limit(
        lambda x: scope.bind({term.variable: x}).value(term.body), g.number(point), int(term.side), counts
    )
