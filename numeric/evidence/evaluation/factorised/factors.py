"""Which factor a slot belongs to, and the value of a factor."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from flint import arb, fmpq

from derivations import terms as t
from derivations.terms import distributions as d
from numeric.evidence.evaluation.factorised import spaces
from numeric.evidence.evaluation.factorised.spaces import (
    OUTER_MEMORY,
    Site,
    detail,
    key_of,
    remembered,
    site_of,
    spread,
)
from numeric.evidence.integration.elimination import Measure
from numeric.evidence.points.point import Scope, meaning
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Value, add, apply, div, mul, power
from numeric.evidence.values.matrices import entries_of
from numeric.evidence.values.scalars import HALF, ONE
from numeric.evidence.values.work import Undefined, Unevaluable, work

Values = Mapping[Site, Any]
_SLOTS = object()


@meaning(d.Slot)
def _slot(slot: d.Slot, scope: Scope) -> Any:
    if (value := scope.names.get(_SLOTS, {}).get(site_of(slot, scope))) is None:
        raise Unevaluable("the formula of a density uses a variable that is not among its arguments")
    return value


@dataclass(frozen=True, eq=False)
class Instance:
    """A factor whose indices are known."""

    factor: Any
    scope: Scope
    subjects: tuple[Site, ...]
    parents: tuple[Site, ...]

    @classmethod
    def of(cls, factor: Any, scope: Scope) -> Instance:
        subjects, parents = (
            tuple(dict.fromkeys(site_of(*each) for each in spread(listed, scope)))
            for listed in factor.args[:2]
        )
        return cls(factor, scope, subjects, tuple(each for each in parents if each not in subjects))

    @property
    def sites(self) -> tuple[Site, ...]:
        return self.subjects + self.parents

    def value(self, values: Values) -> Value:
        is_unstated = isinstance(self.factor.formula, d.Unstated)
        if is_unstated and not all(map(spaces.is_finite, self.subjects)):
            return self._smooth(values)
        weight = self._weight(values)
        if is_unstated or self.factor.is_proportional:
            return div(weight, self._total(values))
        site, *others = self.subjects
        if not others and spaces.is_finite(site) and not isinstance(site.space, d.Unlisted):
            gap = g.sub(self._total(values), ONE)
            if not g.mask_of(gap) and not abs(arb(g.number(gap))) < arb(1e-30):
                raise Undefined("the masses that a given states do not add up to 1")
        return weight

    def _once(self, what: str, sites: Sequence[Site], values: Values, compute: Callable[[], Value]) -> Value:
        key = what, self.sites, *(key_of(values[each]) for each in sites)
        return remembered(self.scope, key, self.factor, compute)

    def _weight(self, values: Values) -> Value:
        def by_formula() -> Value:
            inner = self.scope.bind({_SLOTS: {each: values[each] for each in self.sites}})
            inner.memory = {OUTER_MEMORY: inner.memory.get(OUTER_MEMORY, inner.memory)}
            return inner.scalar(self.factor.formula)

        def made_up() -> Value:
            u, v = (self._mixed(self.sites, values, label) for label in "uv")
            return div(add(fmpq(1, 20), power(u, 2)), add(fmpq(1, 20), power(v, 2)))

        work.spend(4)
        compute = made_up if isinstance(self.factor.formula, d.Unstated) else by_formula
        return self._once("weight", self.sites, values, compute)

    def _total(self, values: Values) -> Value:
        def compute() -> Value:
            finite = list(filter(spaces.is_finite, self.subjects))
            endless = {each: spaces.unknown(each, self.scope) for each in self.subjects if each not in finite}
            moving = {**values, **{site: value for site, (value, _) in endless.items()}}
            terms = (mul(weight, self._weight(moving | case)) for case, weight in cases(finite, self.scope))
            axes = [axis for _, own in endless.values() for axis in own]
            return Measure(axes).total(add(*terms)) if axes else add(*terms)

        return self._once("total", self.parents, values, compute)

    def _mixed(self, sites: Sequence[Site], values: Values, label: Any) -> Value:
        """A made-up function that is a table in the discrete slots, and affine in the others."""
        work.methods.add("made-up laws")
        formula, listed = (
            self.factor.formula,
            [x for x in sites if spaces.is_discrete(x) and spaces.is_finite(x)],
        )
        row = [*map(self.scope.integer, formula.indices), *(key_of(values[each]) for each in listed)]
        reals = [ONE, *(x for each in sites if each not in listed for x in entries_of(values[each]))]
        work.spend(5 * len(reals))
        return add(*(mul(x, detail(self.scope, formula.label, row, label, k)) for k, x in enumerate(reals)))

    def _smooth(self, values: Values) -> Value:
        """A made-up density on lines, in which each component leans on the parents and on those before it."""
        if any(not isinstance(each.space, d.Line) for each in self.subjects):
            raise Unevaluable("a law on endlessly many values, or on values of two kinds, cannot be made up")
        densities: list[Value] = []
        earlier: list[Value] = []
        for site in self.subjects:
            ends = self.scope.bound(site.space.lower), self.scope.bound(site.space.upper)
            for x in entries_of(values[site]):
                at, label = len(earlier), self.factor.formula.label
                leanings = (mul(y, detail(self.scope, label, at, k)) for k, y in enumerate(earlier))
                centre = add(self._mixed(self.parents, values, at), *leanings)
                densities.append(_density(x, centre, apply("abs", detail(self.scope, label, at)), *ends))
                earlier.append(x)
        return mul(*densities)


def _density(x: Value, centre: Value, rate: Value, lower: Any, upper: Any) -> Value:
    if type(lower) is type(upper) is float:
        z = mul(rate, g.sub(x, centre))  # skew, or whatever holds for normal laws would hold for all
        skew = mul(HALF, add(ONE, z, power(z, 2)))
        return mul(rate, skew, (2 * arb.pi()).rsqrt(), apply("exp", mul(-HALF, power(z, 2))))
    if float in (type(lower), type(upper)):
        rate, gap = add(rate, power(centre, 2)), g.sub(x, lower) if type(upper) is float else g.sub(upper, x)
        density = mul(HALF, rate, add(ONE, mul(rate, gap)), apply("exp", g.neg(mul(rate, gap))))
        return g.choose(g.less(g.neg(gap), fmpq(0)), density)
    width, tilt = g.sub(upper, lower), div(centre, add(ONE, power(centre, 2)))
    density = div(add(ONE, mul(tilt, div(add(x, x, g.neg(lower), g.neg(upper)), width))), width)
    return g.choose(g.every(g.less(lower, x), g.less(x, upper)), density)


def cases(sites: Sequence[Site], scope: Scope) -> list[tuple[dict[Site, Any], Value]]:
    """Every way to give values to some finite slots, with its weight."""
    atoms = [spaces.atoms(each, scope) for each in sites]
    if (count := math.prod(map(len, atoms))) > spaces.MOST_CASES:
        raise Unevaluable("a sum over all values has too many terms")
    work.spend(3 * count * len(sites))
    return [
        ({site: value for site, (value, _) in zip(sites, case, strict=True)}, mul(*(x for _, x in case)))
        for case in product(*atoms)
    ]


class Network:
    """The factors of one distribution. A run with no stated ends stays within `reach`."""

    def __init__(self, factors: Sequence[Any], scope: Scope, reach: range) -> None:
        self.factors, self.scope, self.reach = factors, scope, reach
        self.owners: dict[Site, Instance | None] = {}

    def owner(self, site: Site) -> Instance | None:
        if site not in self.owners:
            found = (self._fitted(each, site) for each in self.factors)
            self.owners[site] = next(filter(None, found), None)
        return self.owners[site]

    def _fitted(self, listed: Any, site: Site) -> Instance | None:
        factor = d.member(listed)
        slots = [each for each in map(d.member, factor.subjects) if each.label.name == site.name]
        for slot in slots:
            scope: Scope | None = self.scope
            for run in d.runs_of(listed):
                scope = scope and self._solved(run, slot, site, scope)
            if scope and site in (instance := Instance.of(factor, scope)).subjects:
                is_open = any(t.is_infinite(run.lower) for run in d.runs_of(listed))
                if not is_open or all(x in self.reach for each in instance.parents for x in each.indices[:1]):
                    return instance
        return None

    def _solved(self, run: Any, slot: Any, site: Site, scope: Scope) -> Scope | None:
        """The scope in which the index of a run makes this slot that site."""
        for written, index in zip(slot.indices, site.indices, strict=False):
            if written.has(run.variable):
                place = index - scope.bind({run.variable: fmpq(0)}).integer(written)
                lower, upper = (float(scope.bound(each)) for each in run.outer)
                return scope.bind({run.variable: fmpq(place)}) if lower <= place <= upper else None
        raise Unevaluable("a product of densities repeats a variable")

    def ancestry(self, sites: Sequence[Site]) -> list[Instance]:
        """The factors of these slots and of their ancestors. All others add up to 1."""
        found: list[Instance] = []
        seen, pending = set[Site](), list(sites)
        while pending:
            work.spend(30)
            if (site := pending.pop()) not in seen and (owner := self.owner(site)):
                seen.update(owner.subjects)
                found.append(owner)
                pending += owner.parents
        return found
