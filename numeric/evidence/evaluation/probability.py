"""The meaning of expectations, probabilities, densities and measures of information."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from derivations import terms as t
from derivations.laws import Law
from numeric.evidence.evaluation.calculus import deferrable
from numeric.evidence.evaluation.distributions import Distribution
from numeric.evidence.evaluation.space import Space
from numeric.evidence.points.point import Meaning, Scope, meaning
from numeric.evidence.points.setting import name_of
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Value
from numeric.evidence.values.matrices import Matrix, as_matrix, entries_of, shaped_like
from numeric.evidence.values.scalars import ONE, ZERO
from numeric.evidence.values.work import NeedsNumber, ShapeClash, Undefined, Unevaluable

Pairs = list[tuple[Value, Value]]


def _paired(quantity: Value | Matrix, value: Value | Matrix) -> Pairs:
    left, right = entries_of(quantity), entries_of(value)
    if len(left) != len(right):
        raise ShapeClash(f"{len(left)} variables are given {len(right)} values")
    return list(zip(left, right, strict=True))


def _is_event(term: sp.Basic, scope: Scope) -> bool:
    if isinstance(term, t.Each):
        return _is_event(term.body, scope)
    if isinstance(term, sp.Symbol | t.Entry):
        return name_of(term) in scope.setting.events
    return isinstance(term, Boolean)


def _conditions(given: Iterable[sp.Basic], scope: Scope) -> Iterator[sp.Basic]:
    """One by one, even where they are joined or listed by an index."""
    for item in given:
        if isinstance(item, sp.And):
            yield from _conditions(item.args, scope)
        elif isinstance(item, t.Each) and _is_event(item, scope):
            places = map(sp.Integer, scope.run(item.lower, item.upper))
            cases = (t.substitute(item.body, {item.variable: k}, evaluate=False) for k in places)
            yield from _conditions(cases, scope)
        else:
            yield item


def _conditioned(given: Iterable[sp.Basic], outer: Scope) -> Space:
    space = Space(outer)
    pairs: Pairs = []
    counts = {}
    for item in _conditions(given, outer):
        name, written = item.args if isinstance(item, sp.Eq) else (item, item)
        if name in outer.setting.random_sizes:
            counts[name] = outer.value(written)
        if isinstance(item, sp.Eq):
            left, right = space.scope.value(item.lhs), space.scope.value(item.rhs)
            for a, b in _paired(left, right):
                a, b = (a, b) if g.mask_of(a) & space.mask else (b, a)
                pairs.append((g.sub(a, b), ZERO) if g.mask_of(b) & space.mask else (a, b))
        elif _is_event(item, outer):
            space.restrict(space.scope.truth(item))
        else:
            pairs += _paired(space.scope.value(item), outer.value(item))
    space.observe([(quantity, value) for quantity, value in pairs if g.mask_of(quantity) & space.mask])
    space.scope = space.scope.bind(counts)  # a random length, once observed, is a number
    return space


def _by_random_size(function: Meaning) -> Meaning:
    """If a sum's length is random, average over that length."""

    def evaluate(term: t.Conditional, scope: Scope) -> Any:
        observed = {each.lhs if isinstance(each, sp.Eq) else each for each in term.given}
        sizes = (scope.setting.random_sizes & scope.setting.mentions(term)) - observed
        if not sizes:
            return function(term, scope)
        try:
            return function(term, scope)
        except NeedsNumber:
            size, given = min(sizes, key=str), term.given
        if isinstance(term, t.Variance | t.Covariance):
            x, y = term.args[0], term.args[-2]
            both, first, second = (scope.scalar(t.Expect(each, given=given)) for each in (x * y, x, y))
            return g.sub(both, g.mul(first, second))
        k = t.value_of(size)
        inner = term.func(*term.args[:-1], given=(*given, sp.Eq(size, k, evaluate=False)))
        return scope.value(t.SumOver(t.Density(size, k, given=given) * inner, k, 0, sp.oo))

    return evaluate


def _mean(space: Space, value: Value | Matrix) -> Value | Matrix:
    return shaped_like(value, [space.mean(x) for x in entries_of(value)])


@meaning(t.Expect, remember=True)
@deferrable
@_by_random_size
def _expectation(term: t.Expect, scope: Scope) -> Value | Matrix:
    space = _conditioned(term.given, scope)
    return _mean(space, space.scope.value(term.body))


@meaning(t.Variance, t.Covariance, remember=True)
@deferrable
@_by_random_size
def _covariance(term: t.Conditional, scope: Scope) -> Value | Matrix:
    space = _conditioned(term.given, scope)
    sides = [space.scope.value(arg) for arg in term.args[:-1]]
    centred = [[g.sub(x, space.mean(x)) for x in entries_of(side)] for side in sides]
    left, right = centred[0], centred[-1]
    result = Matrix.of(len(left), len(right), lambda i, j: space.mean(g.mul(left[i], right[j])))
    return result if Matrix in map(type, sides) else result.entries[0]


@meaning(t.Skewness, remember=True)
def _skewness(term: t.Skewness, scope: Scope) -> Value:
    x, given = term.body, term.given
    third = t.Expect((x - t.Expect(x, given)) ** 3, given)
    return scope.scalar(third / t.Variance(x, given) ** sp.Rational(3, 2))


@meaning(t.Probability, remember=True)
@deferrable
@_by_random_size
def _probability(term: t.Probability, scope: Scope) -> Value:
    space = _conditioned(term.given, scope)
    return space.mean(g.choose(space.scope.truth(term.body), ONE))


def _density(
    variables: Iterable[sp.Basic], values: list[Any], given: Iterable[sp.Basic], scope: Scope
) -> Value:
    space = _conditioned(given, scope)
    quantities = Matrix.column([x for each in variables for x in entries_of(space.scope.value(each))])
    evidence = space.total(ONE)
    space.observe(_paired(quantities, Matrix.column([x for value in values for x in entries_of(value)])))
    return g.div(space.total(ONE), evidence)


@meaning(t.Density, remember=True)
@deferrable
def _density_term(term: t.Density, scope: Scope) -> Value:
    return _density(term.variables, [scope.value(value) for value in term.values], term.given, scope)


@meaning(t.DensityOf)
def _density_of(term: t.DensityOf, scope: Scope) -> Value:
    return _density_under(term.law, scope.value(term.point), scope)


def _density_under(law: sp.Basic, point: Value | Matrix, scope: Scope) -> Value:
    law = law_behind(law, scope)
    if isinstance(law, t.LawOf):
        return _density([law.body], [point], law.given, scope)
    return Distribution(law, scope).density(point)


def law_behind(term: sp.Basic, scope: Scope) -> Any:
    """A law or a `LawOf`, which `term` is or names."""
    while not isinstance(term, Law | t.LawOf):
        term = scope.setting.model.meaning(term)
        if term is None:
            raise Unevaluable("something that is not a law is used as one")
    return term


def _drawn(law: sp.Basic, scope: Scope) -> tuple[Space, Value | Matrix]:
    """A space in which a value follows the law."""
    law = law_behind(law, scope)
    if isinstance(law, t.LawOf):
        space = _conditioned(law.given, scope)
        return space, space.scope.value(law.body)
    space = Space(scope)
    return space, space.add(Distribution(law, scope).site(0))


@meaning(t.ExpectUnder, remember=True)
@deferrable
def _expectation_under(term: t.ExpectUnder, scope: Scope) -> Value | Matrix:
    space, value = _drawn(term.law, scope)
    value = as_matrix(value) if term.variable.is_Matrix else value
    return _mean(space, scope.bind({term.variable: value}).value(term.body))


def _log_ratio(p: sp.Basic, q: sp.Basic | None, scope: Scope, with_p: bool) -> Value:
    """The mean under p of log p - log q, with either term left out."""
    space, x = _drawn(p, scope)
    logs = []
    if with_p:
        own = law_behind(p, scope)
        density = (
            Distribution(own, scope).density(x, True) if isinstance(own, Law) else _density_under(p, x, scope)
        )
        logs.append(g.apply("log", density))
    if q is not None:
        logs.append(g.neg(g.apply("log", _density_under(q, x, scope))))
    return space.mean(g.add(*logs))


@meaning(t.Divergence, t.CrossEntropy, remember=True)
@deferrable
def _divergence(term: sp.Basic, scope: Scope) -> Value:
    return _log_ratio(term.p, term.q, scope, with_p=isinstance(term, t.Divergence))


def _joint_entropy(variables: list[sp.Basic], events: list[sp.Basic], scope: Scope) -> Value:
    if not variables:
        return ZERO
    space = _conditioned(events, scope)
    values = [space.scope.value(each) for each in variables]
    return g.neg(space.mean(g.apply("log", _density(variables, values, events, scope))))


def _entropy(variables: Iterable[sp.Basic], given: Iterable[sp.Basic], scope: Scope) -> Value:
    events = [each for each in given if _is_event(each, scope)]
    averaged = [each for each in given if each not in events]
    joint = list(dict.fromkeys([*variables, *averaged]))
    if len(joint) < len({*variables}) + len(averaged):
        space = Space(scope)
        if not all(space.is_discrete(x) for each in joint for x in entries_of(space.scope.value(each))):
            raise Undefined("a continuous variable has no finite entropy given itself")
    each = g.sub(_joint_entropy(joint, events, scope), _joint_entropy(averaged, events, scope))
    return g.mul(ONE * scope.point.copies, each)


@meaning(t.Entropy, remember=True)
@deferrable
def _entropy_term(term: t.Entropy, scope: Scope) -> Value:
    subject = term.body[0]
    if isinstance(scope.setting.model.meaning(subject) or subject, Law | t.LawOf):
        return g.neg(_log_ratio(subject, None, scope, with_p=True))
    return _entropy(term.body, term.given, scope)


@meaning(t.MutualInformation, remember=True)
@deferrable
def _information(term: t.MutualInformation, scope: Scope) -> Value:
    first, second, given = term.args
    return g.sub(_entropy(first, given, scope), _entropy(first, [*second, *given], scope))
