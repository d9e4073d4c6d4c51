"""A marginal or conditional mass, by summing the other variables out of the factors, one at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from derivations.terms import distributions as d
from numeric.evidence.evaluation.calculus import deferrable
from numeric.evidence.evaluation.factorised import spaces
from numeric.evidence.evaluation.factorised.factors import Instance, Network, Values, cases
from numeric.evidence.evaluation.factorised.spaces import Site, key_of, remembered, site_of, spread
from numeric.evidence.integration.elimination import Measure
from numeric.evidence.points.point import Scope, meaning
from numeric.evidence.values.graph import Value, add, div, mul
from numeric.evidence.values.scalars import ONE, ZERO
from numeric.evidence.values.work import Undefined, Unevaluable, work


@dataclass(frozen=True)
class _Table:
    """A function of some slots that are yet to be summed out."""

    sites: frozenset[Site]
    value: Callable[[Values], Value]


def _settings(listed: Sequence[Any], scope: Scope) -> list[tuple[Site, Any]]:
    found = []
    for takes, inner in spread(listed, scope):
        site = site_of(takes.slot, inner)
        found.append((site, spaces.settled(site, inner.value(takes.value), inner)))
    return found


@meaning(d.Mass)
@deferrable
def _mass(mass: d.Mass, scope: Scope) -> Value:
    subjects, given = _settings(mass.subjects, scope), dict(_settings(mass.given, scope))
    work.spend(40 * (len(subjects) + len(given)))
    key = tuple((site, key_of(value)) for site, value in (*subjects, *given.items()))
    return remembered(
        scope, (len(subjects), key), mass.factors, lambda: _conditional(mass, subjects, given, scope)
    )


def _conditional(mass: d.Mass, subjects: list[tuple[Site, Any]], given: Values, scope: Scope) -> Value:
    both = dict(given)
    for site, value in subjects:
        if site in both and not spaces.is_discrete(site):
            raise Undefined("a density is given its own variable")
        if key_of(both.setdefault(site, value)) != key_of(value):
            return ZERO
    indices = [index for site in both for index in site.indices[:1]] or [0]
    reach = range(min(indices), max(indices) + 1)
    network = remembered(scope, (reach,), mass.factors, lambda: Network(mass.factors, scope, reach))
    if any(network.owner(site) is None for site, _ in subjects):
        raise Undefined("a density is asked of a variable that lies outside its distribution")
    above, below = network.ancestry(list(both)), network.ancestry(list(given))
    # Whatever is not joined to the subjects through hidden slots is the same above and below.
    shared = set(above) - _joined(above, {site for site, _ in subjects}, set(given))
    above, below = ([each for each in side if each not in shared] for side in (above, below))
    return div(_marginal(above, both, scope), _marginal(below, given, scope))


def _joined(factors: Sequence[Instance], reached: set[Site], known: set[Site]) -> set[Instance]:
    found: set[Instance] = set()
    while more := {each for each in factors if each not in found and not reached.isdisjoint(each.sites)}:
        found |= more
        reached = reached.union(*(each.sites for each in more)) - known
    return found


def _marginal(factors: Sequence[Instance], known: Values, scope: Scope) -> Value:
    hidden = list(dict.fromkeys(site for each in factors for site in each.sites if site not in known))
    if not set(hidden) <= {site for each in factors for site in each.subjects}:
        raise Unevaluable("a density depends on a variable that has no law, and no value")
    endless = {each: spaces.unknown(each, scope) for each in hidden if not spaces.is_finite(each)}
    known = {**known, **{site: value for site, (value, _) in endless.items()}}
    tables = [_Table(frozenset(each.sites).difference(known), each.value) for each in factors]
    hidden = [each for each in hidden if each not in endless]
    while hidden:
        site = min(hidden, key=lambda x: len(set().union(*(y.sites for y in tables if x in y.sites))))
        hidden.remove(site)
        summed = _summed_out(site, [each for each in tables if site in each.sites], known, scope)
        tables = [*(each for each in tables if site not in each.sites), summed]
    value = mul(ONE, *(each.value(known) for each in tables))
    axes = [axis for _, own in endless.values() for axis in own]
    return Measure(axes).total(value) if axes else value


def _summed_out(site: Site, tables: Sequence[_Table], known: Values, scope: Scope) -> _Table:
    others = sorted(set().union(*(x.sites for x in tables)) - {site}, key=lambda x: (x.name, x.indices))
    terms: dict[Any, list[Value]] = {}

    def row(values: Values) -> Any:
        return tuple(key_of(values[each]) for each in others)

    weights = {key_of(value): weight for value, weight in spaces.atoms(site, scope)}
    for case, _ in cases([site, *others], scope):
        values = {**known, **case}
        term = mul(weights[key_of(case[site])], *(each.value(values) for each in tables))
        terms.setdefault(row(case), []).append(term)
    totals = {key: add(*each) for key, each in terms.items()}
    return _Table(frozenset(others), lambda values: totals[row(values)])
