"""The cases of a fact that is stated for every index."""

from __future__ import annotations

from itertools import combinations, product
from typing import Any

from flint import fmpq
from sympy import And, Basic, Or
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.terms import Call, Entry, Every, subterms
from numeric.evidence.points.point import Scope, meaning
from numeric.evidence.points.setting import free_in
from numeric.evidence.values import graph as g
from numeric.evidence.values.scalars import ZERO
from numeric.evidence.values.work import NoValue, work

_REAL_SAMPLES = [fmpq(n, 7) for n in (2, -4, 9, -13, 19, -25, 40, -60, 300, -400, 9000, -8000)]


def _patterns(fact: Every, scope: Scope) -> list[Any]:
    known = scope.setting.patterns
    if fact not in known:
        nodes = subterms(scope.setting.model.unfold(fact.subject))
        indexed = (node for node in nodes if isinstance(node, Entry | MatrixElement | Call))
        known[fact] = list(dict.fromkeys(n for n in indexed if not free_in(n).isdisjoint(fact.indices)))
    return known[fact]


def _places(pattern: Any, scope: Scope) -> list[tuple[int, ...]]:
    if isinstance(pattern, Entry):
        return list(scope.point.members.get(pattern.family, ()))
    return list(product(*map(range, scope.shape(pattern.parent) or ())))


def _close_gaps(patterns: list[Any], scope: Scope) -> None:
    """A fact that links x_i to x_{i+1} links any two members, by way of those between them."""
    entries = [each for each in patterns if isinstance(each, Entry) and len(each.indices) == 1]
    for first, second in combinations(entries, 2):
        if first.family == second.family and (first.indices[0] - second.indices[0]).is_Integer:
            members = scope.point.members.get(first.family, {})
            named = (each.name.indices[0] for each in scope.setting.definitions.get(first.family, ()))
            used = [place[0] for place in members] + [int(k) for k in named if k.is_Integer]
            if members and max(used) - min(used) < 200:
                members.update(dict.fromkeys((k,) for k in range(min(used), max(used) + 1)))


def instances(fact: Basic, scope: Scope) -> list[tuple[Basic, Scope]]:
    """The fact at each index at which the entries that it mentions are in use."""
    if not isinstance(fact, Every):
        return [(fact, scope)]
    patterns = _patterns(fact, scope)
    indexed = [pattern for pattern in patterns if not isinstance(pattern, Call)]
    _close_gaps(indexed, scope)
    values: dict[Basic, dict[fmpq, None]] = {}
    at_zero = scope.bind(dict.fromkeys(fact.indices, ZERO))
    for pattern in indexed:
        for position, written in enumerate(pattern.args[1:]):
            if len(running := free_in(written).intersection(fact.indices)) == 1:
                offset = at_zero.scalar(written)
                places = (place for place in _places(pattern, scope) if len(place) > position)
                values.setdefault(min(running), {}).update(
                    {place[position] - offset: None for place in places}
                )
    anywhere = (
        _REAL_SAMPLES[: 24 // len(fact.indices)]
        if len(indexed) < len(patterns)
        else list(map(fmpq, (1, 2, 3)))
    )
    cases = []
    for chosen in product(*(values.get(index, anywhere) for index in fact.indices)):
        inner = scope.bind(dict(zip(fact.indices, chosen, strict=True)))
        work.spend(3)
        if len(indexed) < 2 or _stays_inside(indexed, inner):
            cases += [(case, inner) for case in unguarded(fact.subject, inner)]
    return cases


def unguarded(fact: Basic, scope: Scope) -> list[Basic]:
    """What is left of "i = j, or else ..." once the indices are known."""
    if isinstance(fact, Or):
        indices = set(scope.names) | {name for name in free_in(fact) if scope.setting.traits[name].size}
        guards = [part for part in fact.args if free_in(part) <= indices]
        if len(guards) == len(fact.args) - 1:
            if any(g.number(scope.truth(guard)) for guard in guards):
                return []
            (fact,) = set(fact.args) - set(guards)
    return list(fact.args) if isinstance(fact, And) else [fact]


def _stays_inside(patterns: list[Any], scope: Scope) -> bool:
    """Whether x_i < x_{i+1}, say, would not reach past the last member and so make up a new one."""
    found: dict[Basic, set[bool]] = {}
    for pattern in patterns:
        if free_in(pattern).isdisjoint(scope.setting.summed - set(scope.names)):
            try:
                place = tuple(g.integer(scope.scalar(index)) for index in pattern.args[1:])
            except NoValue:
                return False
            found.setdefault(pattern.args[0], set()).add(place in _places(pattern, scope))
    return all(len(each) == 1 for each in found.values())


@meaning(Every)
def _every(fact: Every, scope: Scope) -> Any:
    return g.every(*(inner.truth(subject) for subject, inner in instances(fact, scope)))
