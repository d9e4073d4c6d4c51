"""Terms with masses, multiplied out into factors, totals of products of them, and logarithms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from derivations import terms as t
from derivations.algebra import Context, NoForm
from derivations.algebra.scope import may_jump
from derivations.terms import distributions as d
from derivations.theories.distributions.joints import whole_values
from derivations.theories.distributions.networks import Group, Network, Node, span_of
from derivations.theories.distributions.totals import (
    Entrywise,
    Kernel,
    Totals,
    is_everywhere,
    multiplied,
    opened,
)

_INDEX = t.symbol("#index")
Values = dict[Node, Any]


class Expansion:
    """The terms are all that will be compared: their masses share one division of time, where they can."""

    def __init__(self, terms: Sequence[Any], context: Context) -> None:
        self.context, self.totals = context, Totals(context)
        self.has_derivatives = False
        self.cuts: dict[Any, set[Any]] = defaultdict(set)
        self.names: dict[Any, Str] = {}
        self.networks: dict[Any, Network] = {}
        whole = context.model.unfold(sp.Tuple(*terms))
        for mass in (each for each in t.subterms(whole) if isinstance(each, d.Mass)):
            with suppress(NoForm):
                self.cuts[mass.factors] |= {x for x in _cuts(mass) if x.free_symbols <= whole.free_symbols}

    def are_equal(self, left: Any, right: Any) -> bool:
        if t.shape_of(left) != t.shape_of(right):
            return False
        first, second = self.of(left), self.of(right)
        return first == second or self.context.equal(first, second)

    def of(self, term: Any) -> Any:
        return self._expanded(t.evaluated(self.context.model.unfold(term)), self.context)

    def _expanded(self, term: Any, context: Context) -> Any:
        def inner(part: Any) -> Any:
            return self._expanded(part, context)

        self.context.spend(1)
        if isinstance(term, d.Mass):
            return self._mass(term, context)
        if isinstance(term, sp.Add | sp.MatAdd):
            return sp.Add(*map(inner, term.args))
        if isinstance(term, sp.Mul) and sum(map(t.is_matrix, term.args)) <= 1:
            return self._into_extreme(multiplied(*map(inner, term.args)))
        if isinstance(term, t.Deriv) and not t.is_matrix(term.body) and isinstance(term.variable, t.Variable):
            self.has_derivatives = True
            return self._slope(inner(term.body), term.variable)
        if opened(term) or isinstance(term, d.Total | t.ProductOver) and not t.is_matrix(term):
            return self._binder(term, context)
        if t.is_matrix(term):
            return sp.S.Zero if isinstance(term, sp.ZeroMatrix) else Entrywise(term)
        if term.is_Pow:
            base = inner(term.base)
            return multiplied(*[base] * term.exp) if term.exp in (2, 3) else base ** inner(term.exp)
        if isinstance(term, sp.log | sp.exp | sp.Min | sp.Max) and not any(map(t.is_matrix, term.args)):
            parts = list(map(inner, term.args))
            return (
                self._logarithm(*parts) if isinstance(term, sp.log) and len(parts) == 1 else term.func(*parts)
            )
        return term

    def _into_extreme(self, term: Any) -> Any:
        """c min(a, b) is min(ca, cb) if c is positive."""
        extremes = [each for each in sp.Mul.make_args(term) if isinstance(each, sp.Min | sp.Max)]
        if len(extremes) != 1 or not self.totals.is_positive(scale := term / extremes[0]):
            return term
        return extremes[0].func(*(multiplied(scale, each) for each in extremes[0].args))

    def _binder(self, term: Any, context: Context) -> Any:
        if found := opened(term):
            x = self.totals.fresh(t.shape_of(term.variable), found[1])
            moved = term.func(t.instance(term, x), x, *term.outer)
            return self.totals.total(self._expanded(moved.body, context.inside(moved, 0)), {x: found[1]})
        if isinstance(term, t.ProductOver):
            moved = term.func(t.instance(term, x := self.totals.fresh()), x, *term.outer)
            body = self._expanded(moved.body, context.inside(moved, 0))
            return _product(t.substitute(body, {x: _INDEX}), *term.outer)
        body = self._expanded(term.body, context.inside(term, 0))
        (takes, *others), family = term.places, term.variable
        if not others and isinstance(takes, d.Takes) and self._is_alone(takes.value, body, context):
            x = self.totals.fresh(t.shape_of(takes.value))
            return self.totals.total(t.substitute(body, {takes.value: x}), {x: takes.slot.space})
        split = (each.as_independent(family, as_Add=False) for each in sp.Add.make_args(body))
        return sp.Add(*(constant * term.with_body(moving) for constant, moving in split))

    def _is_alone(self, member: Any, term: Any, context: Context) -> bool:
        """Whether each member of its family in the term is plainly this one, or plainly another."""
        if not isinstance(member, t.Entry) or len(member.indices) != 1:
            return False
        if isinstance(term, t.Entry) and term.family == member.family:
            return term == member or context.holds(t.compared(term.indices[0], "!=", member.indices[0]))
        if isinstance(term, t.Binder) and not member.free_symbols.isdisjoint(term.bound):
            return not term.has(member.family)
        parts = enumerate(t.children(term))
        return all(
            self._is_alone(member, x, context.inside(term, at)) for at, x in parts if x.has(member.family)
        )

    def _logarithm(self, term: Any) -> Any:
        if is_everywhere(term):
            return self._logarithm(self._expanded(t.evaluated(term.law.density(term.point)), self.context))
        if term.is_Add:
            term = sp.factor_terms(sp.together(term))
        if term.is_Mul:
            positive, others = sp.sift(term.args, self.totals.is_positive, binary=True)
            return (
                sp.Add(*map(self._logarithm, positive), sp.log(sp.Mul(*others))) if positive else sp.log(term)
            )
        if isinstance(term, sp.exp) or term.is_Pow and self.totals.is_positive(term.base):
            base, power = term.as_base_exp()
            return multiplied(power, self._logarithm(base))
        if isinstance(term, t.ProductOver) and self.totals.is_positive(term.body):
            x = self.totals.fresh()
            return self.totals.total(self._logarithm(t.instance(term, x)), {x: d.Span(*term.outer)})
        return sp.log(term)

    def _slope(self, term: Any, x: Any) -> Any:
        """By a vector, one component of the gradient."""
        if not self.context.depends(term, x):
            return sp.S.Zero
        if term == x:
            return sp.S.One
        if term.is_Add:
            return sp.Add(*(self._slope(each, x) for each in term.args))
        if term.is_Mul:
            return sp.Add(*(multiplied(term / each, self._slope(each, x)) for each in term.args))
        if isinstance(term, sp.exp) or is_everywhere(term):
            return multiplied(term, self._slope(self._logarithm(term), x))
        if isinstance(term, sp.log) or term.is_Pow and term.exp.is_Rational:
            base = term.args[0]
            outer = 1 / base if isinstance(term, sp.log) else term.exp * base ** (term.exp - 1)
            return multiplied(outer, self._slope(base, x))
        if (
            isinstance(term, t.Binder)
            and not self.context.depends(sp.Tuple(*term.outer), x)
            and x not in term.bound
        ):
            densities = (each for each in t.subterms(term) if isinstance(each, t.DensityOf) and each.has(x))
            if may_jump(term.body, [x], self.context) or not all(map(is_everywhere, densities)):
                raise NoForm("a step moves under an integral")
            y = self.totals.fresh(t.shape_of(term.variable))
            if found := opened(term):
                return self.totals.total(self._slope(t.instance(term, y), x), {y: found[1]})
            if isinstance(term, t.ProductOver) and self.totals.is_positive(term.body):
                return multiplied(term, self._slope(self._logarithm(term), x))
            if isinstance(term, d.Total):
                split = (
                    z.as_independent(term.variable, as_Add=False)
                    for z in sp.Add.make_args(self._slope(term.body, x))
                )
                return sp.Add(*(constant * term.with_body(moving) for constant, moving in split))
        return Entrywise(t.Deriv(term, x)) if t.is_matrix(x) else t.Deriv(term, x)

    def _mass(self, mass: Any, context: Context) -> Any:
        if any(isinstance(each, t.Each) for each in mass.factors) and (values := whole_values(mass)):
            return multiplied(*(self._at_own_values(each, values, context) for each in mass.factors))
        network = self._network(mass, context)
        given, subjects = (self._values(each, network, context) for each in (mass.given, mass.subjects))
        if given.keys() & subjects.keys() or any(network.group(each) is None for each in subjects):
            raise NoForm("a density is of what it is given")
        above, below = network.ancestry([*given, *subjects]), network.ancestry(list(given))
        own = _joined(above, set(subjects), set(given))
        joint = self._marginal(own, given | subjects, network, context)
        return multiplied(joint, 1 / self._marginal([x for x in below if x in own], given, network, context))

    def _at_own_values(self, listed: Any, values: dict[str, Any], context: Context) -> Any:
        if isinstance(listed, t.Each):
            moved = listed.func(t.instance(listed, x := self.totals.fresh()), x, *listed.outer)
            body = self._at_own_values(moved.body, values, context.inside(moved, 0))
            return _product(t.substitute(body, {x: _INDEX}), *listed.outer)
        slots = [*listed.subjects, *listed.parents]
        members = [values[x.label.name][x.indices] if x.indices else values[x.label.name] for x in slots]
        return self._stated(listed, members, context)

    def _network(self, mass: Any, context: Context) -> Network:
        for cuts in (self.cuts[mass.factors] | _cuts(mass), _cuts(mass)):
            key = mass.factors, frozenset(cuts), context.facts
            with suppress(NoForm):
                if key not in self.networks:
                    self.networks[key] = Network(mass.factors, cuts, context)
                return self.networks[key]
        raise NoForm("the order of some indices is not known")

    def _values(self, settings: Sequence[Any], network: Network, context: Context) -> Values:
        found: Values = {}
        for listed in settings:
            slot, value = d.member(listed).args
            for node in network.within(slot.label.name, span_of(listed)):
                if isinstance(listed, t.Each):
                    member = t.substitute(value, {listed.variable: node.start if node.is_single else _INDEX})
                    own = member if node.is_single else t.Each(member, _INDEX, node.start, node.stop - 1)
                else:
                    own = value
                if found.setdefault(node, own) != own:
                    raise NoForm("a slot has two values")
        return found

    def _marginal(self, groups: Sequence[Group], known: Values, network: Network, context: Context) -> Any:
        hidden = [x for each in groups for x in each.subjects if x not in known]
        if not {x for each in groups for x in each.parents} <= {*known, *hidden}:
            raise NoForm("a density depends on a variable that has no law, and no value")
        slots = {each: network.slots[each.name] for each in hidden}
        variables = {
            x: self.totals.fresh(t.shape_of(slot) if x.is_single else None) for x, slot in slots.items()
        }
        factors = [self._factor(each, known | variables, network, context) for each in groups]
        return self.totals.total(
            multiplied(*factors), {y: self._space(x, network) for x, y in variables.items()}
        )

    def _space(self, node: Node, network: Network) -> d.Space:
        """That of a stretch is only named."""
        if node.is_single:
            return network.slots[node.name].space
        return d.Unlisted(-sp.oo, sp.oo, self._name(node, network.slots[node.name].space), False)

    def _name(self, *key: Any) -> Str:
        return self.names.setdefault(key, Str(f"#name{len(self.names)}"))

    def _factor(self, group: Group, values: Values, network: Network, context: Context) -> Any:
        nodes = group.subjects + group.parents
        if group.factor is not None and all(each.is_single for each in nodes):
            factor = t.instance(group.factor, group.time) if group.time is not None else group.factor
            places = [d.member(each) for each in (*factor.subjects, *factor.parents)]
            found = [network.nodes(x.label.name, span_of(x)) for x in places]
            if all(len(each) == 1 for each in found) and not t.contains(sp.Tuple(*factor.args[:2]), t.Each):
                return self._stated(factor, [values[each] for (each,) in found], context)
        is_stretch = isinstance(group.factor, t.Each) and group.time is None
        if is_stretch and all(isinstance(values[x], t.Each) or x.start is None for x in nodes):
            factor, (node,) = t.instance(group.factor, _INDEX), group.subjects
            by_name = {x.name: values[x] if x.start is None else values[x].body for x in nodes}
            members = [by_name[each.label.name] for each in (*factor.subjects, *factor.parents)]
            return _product(self._stated(factor, members, context), node.start, node.stop - 1)
        if not self._is_positive(network):
            raise NoForm("a density may be zero")
        # Its name stands for how it varies with all else, so what that is goes among its arguments.
        others = sorted(sp.Tuple(*network.factors, *_ends(nodes)).free_symbols, key=sp.default_sort_key)
        return Kernel(
            self._name(network.factors, group.subjects, group.parents),
            sp.Tuple(*(values[each] for each in group.subjects)),
            sp.Tuple(*(self._space(each, network) for each in group.subjects)),
            sp.Tuple(*(values[each] for each in group.parents), *others),
        )

    def _is_positive(self, network: Network) -> bool:
        """Whether every formula is, wherever its variables lie."""
        formulas = (each.formula for each in map(d.member, network.factors))
        return all(isinstance(x, d.Unstated) or self.totals.is_positive(x) for x in formulas)

    def _stated(self, factor: Any, values: Sequence[Any], context: Context) -> Any:
        """One factor at these values of its subjects and its parents."""
        slots, count = [*factor.subjects, *factor.parents], len(factor.subjects)
        spaces = [each.space for each in factor.subjects]
        if isinstance(formula := factor.formula, d.Unstated):
            name = self._name(formula.label, tuple((x.label, x.space) for x in slots))
            return Kernel(
                name,
                sp.Tuple(*values[:count]),
                sp.Tuple(*spaces),
                sp.Tuple(*values[count:], *formula.indices),
            )

        def at(own: Sequence[Any]) -> Any:
            return self._expanded(t.evaluated(_filled(formula, dict(zip(slots, own, strict=True)))), context)

        if not factor.is_proportional:
            return at(values)
        moving = [self.totals.fresh(t.shape_of(each)) for each in factor.subjects]
        return multiplied(
            at(values),
            1 / self.totals.total(at([*moving, *values[count:]]), dict(zip(moving, spaces, strict=True))),
        )


def _filled(term: Any, values: dict[Any, Any]) -> Any:
    """A formula with values in its slots. A mass within it has slots of its own."""
    inner = [each for each in t.subterms(term) if isinstance(each, d.Mass)]
    if not inner:
        found = t.substitute(term, values)
        if t.contains(found, d.Slot):
            raise NoForm("a formula has a slot that is not among its arguments")
        return found
    if not isinstance(term, d.Mass) or len(inner) > 1:
        raise NoForm("a mass stands within a formula")
    if t.contains(sp.Tuple(*term.args[1:5]), t.Each):
        raise NoForm("a mass of a run stands as a formula")
    groups = (sp.Tuple(*(d.Takes(x.slot, _filled(x.value, values)) for x in each)) for each in term.args[1:5])
    return d.Mass(term.label, *groups, term.factors)


def _joined(groups: Sequence[Group], reached: set[Node], given: set[Node]) -> list[Group]:
    """Those that hidden nodes join to the subjects. The others are the same above and below."""
    found: list[Group] = []
    while more := [x for x in groups if x not in found and not reached.isdisjoint(x.subjects + x.parents)]:
        found += more
        reached = reached.union(*(x.subjects + x.parents for x in more)) - given
    return found


def _cuts(mass: Any) -> set[Any]:
    return {cut for each in (*mass.subjects, *mass.given) for cut in span_of(each) or ()}


def _ends(nodes: Sequence[Node]) -> list[Any]:
    return [end for each in nodes if each.start is not None for end in (each.start, each.stop)]


def _product(body: Any, lower: Any, upper: Any) -> Any:
    """A product over `_INDEX`, a factor at a time."""
    if (
        any(isinstance(x, t.ProductOver) for x in t.subterms(body))
        or t.is_infinite(lower)
        or t.is_infinite(upper)
    ):
        raise NoForm("products are nested, or endless")
    powers = (
        each.as_base_exp() if each.is_Pow and each.exp.is_Integer else (each, 1)
        for each in sp.Mul.make_args(body)
    )
    return sp.Mul(
        *(t.ProductOver(base, _INDEX, sp.expand(lower), sp.expand(upper)) ** power for base, power in powers)
    )
