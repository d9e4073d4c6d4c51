"""The random variables under one expectation, probability or density."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import sympy as sp
from flint import fmpq

from derivations import terms as t
from numeric.evidence.evaluation.distributions import Distribution, Site
from numeric.evidence.evaluation.made_up import made_up_site
from numeric.evidence.integration.elimination import Measure
from numeric.evidence.integration.series import CONDITIONAL
from numeric.evidence.points.drawing import Cell, Shape
from numeric.evidence.points.point import Scope
from numeric.evidence.points.setting import free_in
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value
from numeric.evidence.values.matrices import Matrix, entries_of, shaped_like
from numeric.evidence.values.scalars import ONE
from numeric.evidence.values.work import (
    Divergent,
    NeedsNumber,
    OutOfWork,
    ShapeClash,
    Undefined,
    Unevaluable,
    work,
)


def leaves(variable: sp.Basic, scope: Scope) -> Iterator[tuple[Cell, Shape]]:
    """The variables in a list, a column or a block column of them."""
    if isinstance(variable, t.OverIndex):
        for k in scope.run(variable.lower, variable.upper):
            yield from leaves(variable.body, scope.bind({variable.variable: fmpq(k)}))
    elif isinstance(variable, sp.Symbol | sp.MatrixSymbol | t.Entry):
        yield scope.cell(variable), scope.shape(variable)
    else:
        for part in t.children(variable):
            yield from leaves(part, scope)


def _is_same(quantity: Value, value: Value, mask: int) -> Value:
    """Values of a made-up law may be balls, which cannot be compared, so their positions are."""
    if g.is_op(quantity, "select"):
        options = list(map(g.identity, quantity.args[1:]))
        if len(set(options)) == len(options) and not g.joint_mask(quantity.args[1:]) & mask:
            if g.is_op(value, "select") and options == list(map(g.identity, value.args[1:])):
                return g.equal(quantity.args[0], value.args[0])
            if g.identity(value) in options:
                return g.equal(quantity.args[0], fmpq(options.index(g.identity(value))))
    return g.equal(quantity, value)


class Space:
    def __init__(self, outer: Scope) -> None:
        names = {name: value for name, value in outer.names.items() if name not in outer.setting.random}
        self.scope = outer.changed(names, self)
        self.sites: list[Site] = []  # parents first
        self.site_of: dict[Cell, Site] = {}
        self.mask = 0
        self._values: dict[Cell, Value | Matrix] = {}
        self._observed: dict[Node, Value] = {}
        self._weights: list[Value] = []
        self._measure: tuple[int, Measure, list[Value]] | None = None

    def add(self, site: Site) -> Value | Matrix:
        self.sites.append(site)
        self.mask |= site.mask
        return site.value

    def value(self, cell: Cell, shape: Shape) -> Value | Matrix:
        if cell not in self._values:
            if cell.name in self.scope.setting.arbitrary:
                self.site_of[cell] = made_up_site(self.scope, cell, shape, self.site_of.__getitem__)
                self._values[cell] = self.add(self.site_of[cell])
            else:
                self._draw(cell, shape)
        return self._values[cell]

    def _draw(self, cell: Cell, shape: Shape) -> None:
        for draw in self.scope.setting.draws[cell.name]:
            scope = self._scope_for(draw, cell)
            members = dict(leaves(draw.variable, scope)) if scope else {}
            if scope and cell in members:
                site = Distribution(draw.law, scope).site(self.mask)
                entries = list(entries_of(self.add(site)))
                counts = [math.prod(each or ()) for each in members.values()]
                if sum(counts) != len(entries):
                    raise ShapeClash(f"{sum(counts)} variables follow a law in {len(entries)} dimensions")
                for (member, own), count in zip(members.items(), counts, strict=True):
                    taken, entries = entries[:count], entries[count:]
                    self._values[member] = Matrix(*own, taken) if own else taken[0]
                    self.site_of[member] = site
                return
        draws = self.scope.setting.draws[cell.name]
        if not any(cell.name in free_in(draw.law) for draw in draws):
            raise Unevaluable(f"no law is given for a member of {cell.name.name}")
        self._values[cell] = self.scope.point.value(cell, shape)  # the start of a chain

    def _scope_for(self, draw: t.Draw, cell: Cell) -> Scope | None:
        """With the indices of the draw that would give `cell`, if they are in range."""
        if not draw.ranges:
            return self.scope
        entry = next(e for e in t.subterms(draw.variable) if isinstance(e, t.Entry) and e.family == cell.name)
        draws = self.scope.setting.draws[cell.name]
        scope, running = self.scope, [index for index, _, _ in draw.ranges]
        for pattern, k in zip(entry.indices, cell.indices, strict=False):
            for index in pattern.free_symbols.intersection(running):
                offset = scope.bind({index: fmpq(0)}).scalar(pattern)
                scope = scope.bind({index: k - offset})
        for index, *ends in draw.ranges:
            lower, upper = (scope.bound(sp.S(end)) for end in ends)
            if isinstance(draw.variable, t.Entry) and sum(bool(x.ranges) for x in draws) == 1:
                upper = math.inf  # a lone sample goes on, for a claim about X_{n+1} or X_{t-q}
                lower = lower if cell.name in free_in(draw.law) else -math.inf
            k = scope.scalar(index)
            if g.every(g.less(lower, k, strict=False), g.less(k, upper, strict=False)) is False:
                return None
        return scope

    def by_cases(self, index: Value, member: Callable[[int], Value | Matrix]) -> Value | Matrix:
        """The member of a family that a random index picks, as in a mixture."""
        axis = next((axis for site in self.sites for axis in site.axes if axis.variable is index), None)
        if axis is None or not axis.whole or float in (type(axis.lower), type(axis.upper)):
            raise NeedsNumber("an index is random")
        first = g.integer(axis.lower)
        cases = [member(k) for k in range(first, g.integer(axis.upper) + 1)]
        columns = zip(*map(entries_of, cases), strict=True)
        return shaped_like(cases[0], [g.select(g.sub(index, fmpq(first)), *column) for column in columns])

    def is_discrete(self, value: Value) -> bool:
        smooth = {axis.variable for site in self.sites for axis in site.axes if not axis.whole}
        for node in g.walk([value], g.joint_mask(smooth)):
            moves = any(type(arg) is Node and arg in smooth for arg in node.args)
            if moves and node.op not in (*g.TRUTHS, "floor", "sign", "require"):
                smooth.add(node)
        return type(value) is not Node or value not in smooth

    def restrict(self, event: Value) -> None:
        self._weights.append(g.choose(event, ONE))
        self._measure = None

    def observe(self, pairs: Sequence[tuple[Value, Value]]) -> None:
        """Weight by the mass, or else the density, with which each quantity takes its value."""
        axes = {axis.variable: axis for site in self.sites for axis in site.axes}
        listed = {quantity for quantity, _ in pairs if type(quantity) is Node}
        shares = [s.value.entries for s in self.sites if s.source and s.source.total is not None]
        # A density on the simplex is in all the shares but the last.
        skipped = {
            e[-1] for e in shares if listed.issuperset(filter(g.mask_of, e)) and not self.is_discrete(e[-1])
        }
        for quantity, value in pairs:
            discrete = self.is_discrete(quantity)
            if not discrete:
                work.methods.add("densities")
            if type(quantity) is Node and quantity in axes and quantity not in self._observed:
                self._observed[quantity] = value
                self.restrict(axes[quantity].contains(value))
            elif discrete or quantity in self._observed:
                self.restrict(_is_same(quantity, value, self.mask))
            elif quantity not in skipped:
                self._weights.append(g.delta(g.sub(quantity, value)))
        self._measure = None

    def _prepared(self) -> tuple[Measure, list[Value]]:
        if self._measure is None or self._measure[0] != len(self.sites):
            seen = g.joint_mask(self._observed)
            formulas = g.replaced_all(
                [*(site.density for site in self.sites), *self._weights], self._observed
            )
            pairs, weights = list(zip(self.sites, formulas, strict=False)), formulas[len(self.sites) :]
            weights += [density for site, density in pairs if site.mask & seen]
            axes = [axis for site in self.sites for axis in site.axes if not axis.variable.mask & seen]
            densities = [(site.mask, density) for site, density in pairs if not site.mask & seen]
            self._measure = len(self.sites), Measure(axes, densities), weights
        return self._measure[1:]

    def total(self, body: Value) -> Value:
        """The expectation of `body` times the weight of all that has been observed."""
        measure, weights = self._prepared()
        body, methods = g.replaced(body, self._observed), set(work.methods)
        reason, before = "an expectation takes too long to evaluate exactly", work.spent
        with suppress(OutOfWork), work.allowance(work.exact_steps):
            try:
                result = measure.total(body, weights)
            except Unevaluable as error:
                result = g.failure(error)
            if not g.failed(result) and self._has_no_mean(body, methods):
                return g.failure(Divergent("an expectation does not converge absolutely"))
            if not g.failed(result) or isinstance(result.data, Undefined):
                return result
            reason = str(result.data)
        work.spend(0)
        if work.spent - before > work.exact_steps:
            work.exact_steps //= 8  # the next one is likely to be as hard
        if not work.may_simulate or not self._can_simulate([body, *weights]):
            return g.failure(Unevaluable(reason))
        from numeric.evidence.evaluation.simulation import simulated_mean

        sites = [site for site in self.sites if site.mask & measure.mask]
        return simulated_mean(g.weighted(body, *weights), sites, self._observed)

    def _has_no_mean(self, body: Value, earlier_methods: set[str]) -> bool:
        """Whether a value was found only because signs cancelled, in a series or in a scale mixture."""
        if CONDITIONAL in work.methods - earlier_methods:
            return True
        measure, weights = self._prepared()
        lines = [site.source for site in self.sites if site.mask & g.mask_of(body) and site.axes[0].is_line]
        scales = (x for law in lines if law for each in law.parameters[1:] for x in entries_of(each))
        if g.joint_mask(scales) & measure.mask and not g.is_op(body, "choose"):
            with suppress(Unevaluable, OutOfWork), work.allowance(600_000 if work.careful else 40_000):
                methods, size = set(work.methods), measure.total(g.apply("abs", body), weights)
                work.methods = methods
                return g.failed(size) and isinstance(size.data, Divergent)
        return False

    def _can_simulate(self, formulas: list[Any]) -> bool:
        seen = g.joint_mask(self._observed)
        if any(site.source is None or (site.mask & seen and site.mask & ~seen) for site in self.sites):
            return False
        everything = [*formulas, *(site.density for site in self.sites)]
        return not g.joint_mask(everything) & ~self.mask and not any(
            node.op in ("delta", "call") for node in g.walk(formulas)
        )

    def mean(self, body: Value) -> Value:
        if not self._weights:
            return self.total(body)
        return g.div(self.total(body), self.total(ONE))
