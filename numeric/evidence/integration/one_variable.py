"""Integrals and sums over one variable, as nodes that can be nested, differentiated and evaluated."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

from flint import arb, fmpq

from numeric.evidence.integration.antiderivatives import special_integral
from numeric.evidence.integration.quadrature import Chart, Hole, Quadrature, summits
from numeric.evidence.integration.roots import peaks, scan, solutions, switches
from numeric.evidence.integration.series import long_sum, oscillating, series
from numeric.evidence.values import graph as g
from numeric.evidence.values.derivatives import derivative
from numeric.evidence.values.graph import Node, Routine, Value, mask_of
from numeric.evidence.values.polynomials import degree
from numeric.evidence.values.scalars import ZERO, Number, whole
from numeric.evidence.values.tape import Tape
from numeric.evidence.values.work import MAX_LENGTH, Divergent, Unevaluable, work

MAX_DEPTH = 2.55


class TooManyDimensions(Unevaluable):
    pass


def _slot(position: int) -> Node:
    key = ("slot", position)
    if key not in work.known:
        work.known[key] = g.variable()
    return work.known[key]


def depth_of(value: Value) -> float:
    return max((node.data.depth for node in g.walk([value]) if node.op == "call"), default=0.0)


class Kernel(Routine):
    """Its arguments are two bounds, of which an infinite one is a float, and then the body's parameters.

    Bodies are written in shared slots, so that the same integral in another variable is computed once.
    """

    weight = 1.0

    def __init__(self, bodies: Sequence[Value], slots: Sequence[Node]) -> None:
        self.bodies, self.slots = bodies, slots
        self.body, self.x = bodies[0], slots[0]
        self.inner_depth = depth_of(self.body)
        self.depth = self.inner_depth + self.weight
        if self.depth > MAX_DEPTH:
            raise TooManyDimensions("an integral has too many dimensions")

    @classmethod
    def over(cls, x: Node, lower: Value, upper: Value, *bodies: Value) -> Value:
        written, slots = _in_slots(bodies, x)
        key = (cls, *map(g.identity, written))
        if key not in work.known:
            work.known[key] = cls(written, list(slots.values()))
        return g.call(work.known[key], lower, upper, *list(slots)[1:])

    def opened(self, arguments: Sequence[Value], x: Value, formulas: Sequence[Value]) -> list[Value]:
        return g.replaced_all(formulas, dict(zip(self.slots, [x, *arguments[2:]], strict=True)))

    @cached_property
    def tape(self) -> Tape:
        return Tape([self.body], self.slots)

    @cached_property
    def _switches(self) -> list[tuple[Node, list[Value] | None]]:
        return [(each, solutions(each, self.x)) for each in switches(self.body, self.x.mask)]

    @cached_property
    def _solved(self) -> Tape:
        return Tape([root for _, roots in self._switches for root in roots or ()], self.slots[1:])

    @cached_property
    def _unsolved(self) -> list[Tape]:
        return [self._with_slope(each) for each, roots in self._switches if roots is None]

    def _with_slope(self, formula: Value) -> Tape:
        return Tape([formula, derivative(formula, self.x)], self.slots)

    @staticmethod
    def _bound(tape: Tape, parameters: Sequence[arb]) -> Callable[[arb], Any]:
        run, steps, spend = tape.run, tape.steps + 2, work.spend

        def function(x: arb) -> Any:
            spend(steps)
            return run(x, *parameters)

        return function

    def breaks(self, lower: Any, upper: Any, parameters: Sequence[arb]) -> list[arb]:
        found = list(self._solved.run(*parameters))
        for tape in self._unsolved:
            found += scan(self._bound(tape, parameters), lower, upper)
        return [x for x in found if x.is_finite() and lower < x and x < upper]

    def evaluate(self, arguments: Sequence[Number]) -> Number:
        lower, upper, *parameters = (x if type(x) is float else arb(x) for x in arguments)

        def function(x: arb) -> arb:
            tape = self.tape
            work.spend(tape.steps + 2)
            return tape.run(x, *parameters)[0]

        work.nesting += 1
        try:
            return self.total(function, lower, upper, parameters)
        except Hole as hole:
            if work.nesting == 1 and abs(hole.place) < 1e6:  # evaluating there raises the true reason
                g.number(self.opened(arguments, hole.place, [self.body])[0])
            raise Unevaluable("an integrand or summand could not be evaluated") from None
        finally:
            work.nesting -= 1

    def total(self, function: Callable[[arb], arb], lower: Any, upper: Any, parameters: list[arb]) -> arb:
        raise NotImplementedError

    @property
    def digits(self) -> int:
        if work.nesting == 1 and self.inner_depth < 0.5:
            return 30 if work.careful else 26
        return 11 if work.careful else 10

    def kinks(self, arguments: Sequence[Value]) -> list[Value]:
        others = g.joint_mask(self.slots[1:])
        inner = [each for each in switches(self.body, others) if not each.mask & self.x.mask]
        for k, (_, roots) in enumerate(self._switches):
            later = [each for each, _ in self._switches[:k] + self._switches[k + 1 :]]
            for root in roots or ():  # where it appears or vanishes, and where it meets another
                inner += switches(root, others) + g.replaced_all(later, {self.x: root})
        found = self.opened(arguments, ZERO, inner)
        for end in arguments[:2]:
            if type(end) is not float:
                found += self.opened(arguments, end, [each for each, _ in self._switches])
        return found

    def partial(self, arguments: Sequence[Value], position: int) -> Value | None:
        if position < 2:
            return None
        slot = self.slots[position - 1]
        for node in g.walk([self.body], slot.mask):
            jumps = node.args[0] if node.op == "choose" else node if node.op in ("sign", "floor") else None
            if mask_of(jumps) & slot.mask and mask_of(jumps) & self.x.mask:
                return None
        x = g.variable()
        return self.over(x, *arguments[:2], *self.opened(arguments, x, [derivative(self.body, slot)]))


def _in_slots(bodies: Sequence[Value], x: Node) -> tuple[list[Value], dict[Node, Node]]:
    """The bodies with a slot for `x` and for each largest numeric part that does not depend on it."""
    slots = {x: _slot(0)}
    new: dict[Node, Value] = dict(slots)

    def moved(value: Value) -> Value:
        if not mask_of(value):
            return value
        if value not in new:
            if value.mask & x.mask or value.op in g.TRUTHS:
                new[value] = g.rebuilt(value, [moved(arg) for arg in value.args])
            else:
                new[value] = slots[value] = _slot(len(slots))
        return new[value]

    for node in g.walk(bodies, x.mask):  # from the leaves up, to keep the recursion shallow
        moved(node)
    return [moved(body) for body in bodies], slots


def _added(parts: Sequence[Callable[[], arb]]) -> arb:
    total, signs = arb(0), set()
    for part in parts:
        try:
            total += part()
        except Divergent as divergence:
            signs.add(divergence.sign)
            message = str(divergence)
    if signs:
        raise Divergent(message, signs.pop() if len(signs) == 1 else 0)
    return total


def _split(lower: Any, upper: Any, cuts: list[arb]) -> list[Chart]:
    ends = [lower]
    for cut in sorted(cuts, key=arb.mid):
        if ends[-1] < cut and cut < upper:
            ends.append(cut)
    return [Chart(a, b) for a, b in pairwise([*ends, upper])]


class Integral(Kernel):
    """Signed, and split wherever the integrand is not smooth or may hide a peak."""

    def __init__(self, bodies: Sequence[Value], slots: Sequence[Node]) -> None:
        self.special = special_integral(bodies[0], slots)
        self.weight = 0.1 if self.special else 1.0
        super().__init__(bodies, slots)

    @cached_property
    def _frequencies(self) -> Tape:
        waves = [node.args[0] for node in g.walk([self.body], self.x.mask) if node.op in ("sin", "cos")]
        return Tape([derivative(w, self.x) for w in waves if degree(w, self.x.mask) == 1], self.slots[1:])

    @cached_property
    def _peaks(self) -> Tape:
        return Tape(peaks(self.body, self.x), self.slots[1:])

    def total(self, function: Callable[[arb], arb], lower: Any, upper: Any, parameters: list[arb]) -> arb:
        if upper < lower:
            return -self.total(function, upper, lower, parameters)
        if not lower < upper:
            return arb(0) if upper == lower else arb(0, (function(lower) * (upper - lower)).abs_upper())
        if any(node.op == "floor" for node in g.walk([self.body], self.x.mask)):
            raise Unevaluable("an integrand has too many jumps")
        if self.special and not work.wants_second_method():
            value = self.special(lower, upper, parameters)
            if value.is_finite() and (value.rel_accuracy_bits() > 40 or work.nesting > 1):
                work.methods.add("special functions")
                return value
        work.methods.add("quadrature")
        thorough = work.nesting == 1 and self.inner_depth < 0.5
        cuts = self.breaks(lower, upper, parameters)
        bumps = [x.mid() for x in self._peaks.run(*parameters) if lower < x and x < upper]
        if thorough or work.careful or len(bumps) > 2:
            cuts += [x for x in bumps[:16] if not any(x.overlaps(cut) for cut in cuts)]
        pieces = _split(lower, upper, cuts)
        waves = [abs(x) for x in self._frequencies.run(*parameters) if x != 0]
        if work.careful and thorough and not waves:
            pieces = _split(lower, upper, cuts + [x for chart in pieces for x in summits(function, chart)])
        elif work.nesting > 1:
            work.methods.add("nested quadrature")

        def piece(chart: Chart) -> arb:
            is_tail = bool(waves) and chart.length is None and thorough
            try:
                value = Quadrature(function, chart, self.digits, thorough and not is_tail).integral()
                if not is_tail or value.rel_accuracy_bits() > 40:
                    return value
            except Unevaluable:
                if not is_tail:
                    raise
            return oscillating(function, chart, arb.pi() / min(waves, key=arb.mid))

        return _added([partial(piece, chart) for chart in pieces])

    def partial(self, arguments: Sequence[Value], position: int) -> Value | None:
        if position >= 2:
            return super().partial(arguments, position)
        (edge,) = self.opened(arguments, arguments[position], [self.body])
        return edge if position else g.neg(edge)


class Sum(Kernel):
    """Over the integers between two whole bounds."""

    weight = 0.25

    def total(self, function: Callable[[arb], arb], lower: Any, upper: Any, parameters: list[arb]) -> arb:
        first = None if type(lower) is float else whole(lower)
        last = None if type(upper) is float else whole(upper)
        if (first is None and lower != -math.inf) or (last is None and upper != math.inf):
            raise Unevaluable("a bound of a sum is too close to a whole number")
        if first is not None and last is not None:
            if last - first > MAX_LENGTH:
                if self.inner_depth or self.breaks(lower, upper, parameters):
                    raise Unevaluable("a sum has too many terms")
                return long_sum(function, first, last)
            total = arb(0)
            for k in range(first, last + 1):
                total += function(arb(k))
                if not total.is_finite():
                    raise Hole(arb(k))
            return total
        work.methods.add("series")
        marks = [float(x) for x in self.breaks(lower, upper, parameters)]

        def tail(start: int, step: int) -> arb:
            regular = max([0.0, *((mark - start) * step + 1 for mark in marks)])
            try:
                return series(
                    lambda k: function(arb(start + step * k)),
                    int(min(regular, 1e9)),
                    self.digits,
                    cheap=not self.inner_depth,
                )
            except Hole as hole:
                raise Hole(start + step * hole.place) from None

        if first is not None:
            return tail(first, 1)
        return tail(last, -1) if last is not None else _added([lambda: tail(0, 1), lambda: tail(-1, -1)])


class Series(Sum):
    """A sum with an infinite bound, which costs more when nested."""

    weight = 0.8


class Crossings(Kernel):
    """The first body summed over the zeros of the second, each divided by the slope there."""

    weight = 0.75

    @cached_property
    def _equation(self) -> Tape:
        return self._with_slope(self.bodies[1])

    def total(self, function: Callable[[arb], arb], lower: Any, upper: Any, parameters: list[arb]) -> arb:
        equation, total = self._bound(self._equation, parameters), arb(0)
        for root in scan(equation, lower, upper):
            value, slope = equation(root)
            if value.is_finite() and abs(value) < fmpq(1, 10**9):  # else a pole or a jump
                total += function(root) / abs(slope)
        if not total.is_finite() or total == 0:  # finding no root does not show that there is none
            raise Unevaluable("an equation could not be solved")
        return total

    def partial(self, arguments: Sequence[Value], position: int) -> Value | None:
        return None


def summed(body: Value, x: Node, lower: Value, upper: Value) -> Value:
    """A sum, written out term by term if it is short so that it stays exact."""
    lower = lower if type(lower) is float else g.neg(g.apply("floor", g.neg(lower)))
    upper = upper if type(upper) is float else g.apply("floor", upper)
    if type(lower) is float or type(upper) is float:
        return Series.over(x, lower, upper, body)
    if type(lower) is fmpq and type(upper) is fmpq and upper - lower <= 40:
        values = range(int(lower), int(upper) + 1)
        return g.add(*(g.replaced(body, {x: fmpq(k)}) for k in values))
    return Sum.over(x, lower, upper, body)
