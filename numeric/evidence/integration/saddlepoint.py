"""Tails of a total of many like draws, by the formula of Lugannani and Rice."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import comb

from flint import arb, fmpq

from numeric.evidence.integration.axis import Axis
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value, add, apply, mul
from numeric.evidence.values.polynomials import expanded, is_indicator
from numeric.evidence.values.scalars import ONE, ZERO, blurred, rounded
from numeric.evidence.values.work import Unevaluable, work

Eliminate = Callable[[Sequence[Value], Sequence[Axis]], Value]
METHOD = "the saddlepoint approximation"
_FEWEST = 100
_MOST_STEPS = 30
_SMOOTH = ("variable", "add", "mul", "product", "pow", "exp", "log", "abs")  # no total of these has atoms


def by_saddlepoint(factors: list[Node], axes: list[Axis], eliminate: Eliminate) -> Value | None:
    if len(axes) < 2 or (work.sample_size or len(axes)) < _FEWEST:
        return None
    mask = g.joint_mask(axis.variable for axis in axes)
    shared = [factor for factor in factors if factor.mask.bit_count() > 1]
    if g.joint_mask(factors) != mask or not all(map(is_indicator, shared)):
        return None
    tests = [each.args[0] for each in shared]
    if not tests or any(test.op not in ("negative", "nonpositive") for test in tests):
        return None
    weight = _common([each for each in factors if each.mask.bit_count() == 1], axes, mul)
    cuts = [_cut(test, axes, mask) for test in tests]
    if weight is None or None in cuts or len({cut[0] for cut in cuts if cut}) > 1:
        return None
    if axes[0].whole and any(node.op in ("choose", "select") for node in g.walk([weight])):
        return None  # some counts may be impossible
    lowers = [cut[2] for cut in cuts if cut and cut[1] < 0]
    uppers = [cut[2] for cut in cuts if cut and cut[1] > 0]
    if lowers and uppers and not max(lowers) < min(uppers):
        return ZERO
    assert cuts[0]
    total = _Total(cuts[0][0], weight, axes, eliminate)
    ends = [total.beyond(max(lowers))] if lowers else [(1, ZERO)]
    ends += [total.beyond(min(uppers))] if uppers else [(0, ZERO)]
    (a, tail_a), (b, tail_b) = ends
    return (a - b + (tail_a - tail_b)) * total.moment(ZERO, 0) ** len(axes)


def _common(parts: list[Value], axes: list[Axis], join: Callable[..., Value]) -> Value | None:
    """What the parts in each axis come to, in terms of the first, if that is the same for all."""
    own: dict[int, list[Value]] = {axis.variable.mask: [] for axis in axes}
    for part in parts:
        own[part.mask].append(part)
    first, found = axes[0].variable, set()
    for axis in axes:
        renamed = g.replaced_all(own[axis.variable.mask], {axis.variable: first})
        found.add(tuple(map(g.identity, (joined := join(*renamed), axis.lower, axis.upper, axis.whole))))
    return joined if len(found) == 1 else None


def _cut(test: Node, axes: list[Axis], mask: int) -> tuple[Node, Value, Value] | None:
    """The h, c and s for which the test is Σ h(x) < s, or if c is negative, its opposite."""
    terms = expanded(test.args[0], mask, lambda node: node.op == "pow" and node.mask.bit_count() == 1)
    constant = terms.pop((), ZERO)
    if not terms or any(g.joint_mask(monomial).bit_count() > 1 for monomial in terms):
        return None
    slope = next(iter(terms.values()))
    parts = [mul(ONE if g.identity(c) == g.identity(slope) else c / slope, *x) for x, c in terms.items()]
    summand = _common(parts, axes, add)
    if summand is None or any(node.op not in _SMOOTH for node in g.walk([summand])):
        return None
    end = -constant / slope
    if not axes[0].whole:
        return summand, slope, end
    if summand.op != "variable" or type(end) is not fmpq:
        return None
    scale = fmpq(work.sample_size or len(axes), len(axes))
    end *= scale
    return (
        summand,
        slope,
        fmpq(end.ceil() if (test.op == "negative") == (slope > 0) else end.floor() + 1) / scale,
    )


class _Total:
    def __init__(self, summand: Node, weight: Value, axes: list[Axis], eliminate: Eliminate) -> None:
        self.summand, self.weight, self.axis, self.count = (
            summand,
            weight,
            axes[0],
            work.sample_size or len(axes),
        )
        self.written = len(axes)
        self.eliminate = eliminate

    def moment(self, tilt: Value, order: int) -> Value:
        tilted = apply("exp", mul(tilt, self.summand))
        return self.eliminate([self.weight, tilted, g.power(self.summand, order)], [self.axis])

    def _means(self, tilt: fmpq, highest: int) -> list[arb] | None:
        """Of the powers of one summand under the tilted law, or None if there is no such law."""
        moments = []
        for order in range(highest + 1):
            if g.failed(moment := self.moment(tilt, order)):
                return None
            moments.append(arb(moment))
        return [each / moments[0] for each in moments]

    def _tilt_to(self, level: arb) -> fmpq:
        """By Newton's method, halving the way back whenever a step leaves the bracket or the domain."""
        tilt, lower, upper = ZERO, None, None
        for _ in range(_MOST_STEPS):
            means = self._means(tilt, 2)
            if means is None and tilt == 0:
                break
            is_past = tilt > 0 if means is None else means[1] > level
            lower, upper = (lower, tilt) if is_past else (tilt, upper)
            if means is not None:
                gap, spread = level - means[1], means[2] - means[1] * means[1]
                if not spread > 0 or abs(tilt) * spread.sqrt() > 50:
                    break
                if gap * gap * self.count < spread / 10**4:
                    return tilt
                tilt += rounded((gap / spread).mid())
            if lower is not None and upper is not None and not lower < tilt < upper:
                tilt = (lower + upper) / 2
        raise Unevaluable("the tail of a long sum is out of reach")

    def beyond(self, end: Value) -> tuple[int, arb]:
        """The chance of reaching `end`, as 0 or 1 and a small correction, so that a far tail is kept."""
        n, level = self.count, arb(end) / self.written
        means = self._means(tilt := self._tilt_to(level), 4)
        if means is None:
            raise Unevaluable("the tail of a long sum is out of reach")
        second, third, fourth = (
            add(*(comb(order, k) * means[k] * g.power(-means[1], order - k) for k in range(order + 1)))
            for order in (2, 3, 4)
        )
        growth = (arb(self.moment(tilt, 0)) / self.moment(ZERO, 0)).log()
        w = (2 * n * (tilt * level - growth)).sqrt()
        u = abs(arb(-tilt).expm1() if self.axis.whole else tilt) * (n * second).sqrt()
        # Several times the next term of the expansion, and what is left of Newton's error.
        error = (third * third / second**3 + abs(fourth / second**2 - 3) + 1) / n + arb(1) / 50
        if not (error < 0.25 and u > 1):
            raise Unevaluable("a long sum is too far from normal, or the cut too close to its mean")
        work.methods.add(METHOD)
        tail = (w / arb(2).sqrt()).erfc() / 2 + (-(w**2) / 2).exp() / (2 * arb.pi()).sqrt() * (1 / u - 1 / w)
        tail = blurred(tail, tail * error)
        return (0, tail) if tilt > 0 else (1, -tail)
