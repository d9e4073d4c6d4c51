"""Sums and integrals over several variables, taken apart into as few dimensions as possible."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations

from flint import fmpq

from numeric.evidence.integration.axis import Axis
from numeric.evidence.integration.convolution import by_convolution
from numeric.evidence.integration.gaussian import gaussian_integral, gaussian_variables
from numeric.evidence.integration.one_variable import Crossings, Integral, summed
from numeric.evidence.integration.quadratic_forms import by_quadratic_form
from numeric.evidence.integration.roots import solutions
from numeric.evidence.integration.saddlepoint import by_saddlepoint
from numeric.evidence.values import graph as g
from numeric.evidence.values.derivatives import derivative
from numeric.evidence.values.graph import Node, Value, add, apply, mask_of, mul, sub
from numeric.evidence.values.polynomials import (
    Monomial,
    Polynomial,
    assembled,
    collected,
    degree,
    degrees,
    expanded,
    factors_of,
    is_indicator,
    with_logs_split,
)
from numeric.evidence.values.scalars import ONE, ZERO, rounded, whole
from numeric.evidence.values.work import Divergent, OutOfWork, Undefined, Unevaluable, work


def _mask(axes: Iterable[Axis]) -> int:
    return g.joint_mask(axis.variable for axis in axes)


def _has_several(mask: int) -> bool:
    return bool(mask & (mask - 1))


def _is_radical(node: Node) -> bool:
    """Whether it is a negative or fractional power."""
    exponent = node.args[1] if node.op == "pow" else ZERO
    return type(exponent) is not Node and (exponent < 0 or type(exponent) is fmpq and exponent.q > 1)


class Measure:
    """Axes, with the densities that weight them. An axis that nothing depends on has total weight one."""

    def __init__(self, axes: Sequence[Axis], densities: Sequence[tuple[int, Value]] = ()) -> None:
        """Each density comes with the mask of the axes that it is a density of, parents first."""
        self.axes, self.mask = axes, _mask(axes)
        self.densities = densities
        self.unweighted = self.mask & ~sum(own for own, _ in densities)
        self._reaches: dict[int, int] = {}
        self._groups: dict[tuple[Node, ...], Value] = {}

    def _reach(self, mask: int) -> int:
        """The axes in `mask`, with their ancestors."""
        if mask not in self._reaches:
            reach = mask & self.mask
            for own, density in reversed(self.densities):
                if own & reach:
                    reach |= own | (mask_of(density) & self.mask)
            self._reaches[mask] = reach
        return self._reaches[mask]

    def total(self, body: Value, weights: Sequence[Value] = ()) -> Value:
        """The integral of `body` times the weights. Only the body is multiplied out."""
        shared = [factor for weight in weights for factor in factors_of(weight, self.mask)]
        body = with_logs_split(body, self.mask)
        terms = self._regrouped(expanded(body, self.mask, self._stays_whole))
        result = add(*(g.weighted(self._term([*monomial, *shared]), c) for monomial, c in terms.items()))
        if g.failed(result) and isinstance(result.data, Undefined) and len(terms) > 1:
            with suppress(Unevaluable, OutOfWork), work.allowance(100_000):
                whole = self._term([body, *shared])  # the terms may diverge where their sum does not
                return whole if not g.failed(whole) or isinstance(whole.data, Undefined) else result
        return result

    def _regrouped(self, terms: Polynomial) -> Polynomial:
        """On lines, terms that share a root or a divisor are added up, so as to share one quadrature."""
        if len(terms) < 3 or not all(axis.is_line for axis in self.axes):
            return terms
        groups: dict[Monomial, list[Value]] = {}
        for monomial, coefficient in terms.items():
            shared = tuple(f for f in monomial if _is_radical(f) and _has_several(f.mask & self.mask))
            key = (
                shared
                if shared and all(f in shared or degree(f, self.mask) < 99 for f in monomial)
                else monomial
            )
            groups.setdefault(key, []).append(mul(coefficient, *(f for f in monomial if f not in key)))
        sums = [(key, add(*parts)) for key, parts in groups.items()]
        return dict(((*key, x), ONE) if mask_of(x) & self.mask else (key, x) for key, x in sums)

    def _stays_whole(self, node: Node) -> bool:
        """A sum in one axis does, unless it holds exponentials, each of which may have a peak of its own."""
        if node.op not in ("add", "pow") or _has_several(node.mask):
            return False
        return not any(each.op == "exp" for each in g.walk([node], self.mask))

    def _term(self, factors: Sequence[Value]) -> Value:
        moving = [factor for factor in factors if mask_of(factor) & self.mask]
        results = [factor for factor in factors if not mask_of(factor) & self.mask]
        if any(map(g.is_zero, results)):  # an observation outside its support, where no density is needed
            return ZERO
        parts = [part for factor in moving for part in self._parts(factor)]
        results += [part for part in parts if not mask_of(part) & self.mask]
        parts = [part for part in parts if mask_of(part) & self.mask]
        work.spend(4 + 2 * len(parts))
        groups = _connected(parts, [self._reach(part.mask) for part in parts], self.unweighted)
        for reach, group in groups:
            key = tuple(group)
            if key not in self._groups or not key:
                densities = [density for own, density in self.densities if own & reach]
                axes = [axis for axis in self.axes if axis.variable.mask & reach]
                self._groups[key] = eliminate([*group, *densities], axes)
            results.append(self._groups[key])
        return next(filter(g.failed, results), None) or g.weighted(*results)

    def _parts(self, factor: Node) -> list[Value]:
        return [factor] if factor.op == "variable" else factors_of(factor, self.mask)


def _connected(factors: Sequence[Node], masks: Sequence[int], lone: int = 0) -> list[tuple[int, list[Node]]]:
    """Groups of factors that share no axis, with an empty group for each axis in `lone` that none has."""
    groups: list[tuple[int, list[Node]]] = []
    for factor, mask in zip(factors, masks, strict=True):
        joined = [group for group in groups if group[0] & mask]
        groups = [group for group in groups if not group[0] & mask]
        members = [member for _, each in joined for member in each]
        groups.append((mask | sum(each for each, _ in joined), [*members, factor]))
    lone &= ~sum(mask for mask, _ in groups)
    return groups + [(1 << bit, []) for bit in range(lone.bit_length()) if lone >> bit & 1]


def eliminate(product: Sequence[Value], axes: Sequence[Axis]) -> Value:
    """The product of some values, integrated over all the axes."""
    mask = _mask(axes)
    parts = [part for value in product for part in factors_of(value, mask)]
    results = [part for part in parts if not mask_of(part) & mask]
    if any(map(g.is_zero, results)):
        return ZERO
    if broken := next(filter(g.failed, results), None):
        return broken
    factors = [part for part in parts if mask_of(part) & mask]
    work.spend(10 + 3 * len(parts))
    totals = [
        _eliminate_connected(group, [axis for axis in axes if axis.variable.mask & reach])
        for reach, group in _connected(factors, [factor.mask & mask for factor in factors], mask)
    ]
    if any(g.failed(total) for total in totals) and not any(map(g.is_zero, totals)):
        return _signed_failure([*results, *totals])
    return g.weighted(assembled(results), *totals)


def _signed_failure(factors: Sequence[Value]) -> Value:
    broken, *more = filter(g.failed, factors)
    if getattr(broken.data, "sign", 0) and (
        more or not all(f is broken or g.is_positive(f) for f in factors)
    ):
        return g.failure(Divergent(str(broken.data)))  # which way it runs off is no longer known
    return broken


def _eliminate_connected(factors: list[Node], axes: list[Axis]) -> Value:
    methods = (
        by_convolution,
        partial(by_saddlepoint, eliminate=eliminate),
        _by_extreme,
        _by_rank,
        _by_steps,
        _by_cancelling,
        _by_delta,
        _by_equation,
        by_quadratic_form,
        _by_gaussian,
        _by_linear_form,
        _by_sign,
        _by_rate,
    )
    for method in methods[bool(work.sample_size) :]:  # a convolution would be of the draws written out
        if (result := method(factors, axes)) is not None:
            return result
    mask = _mask(axes)

    def cost(axis: Axis) -> tuple[float, ...]:
        neighbours = g.joint_mask(f for f in factors if f.mask & axis.variable.mask) & mask
        finite = axis.whole and type(axis.lower) is not float and type(axis.upper) is not float
        return not finite, neighbours.bit_count(), -axis.variable.serial

    axis = min(axes, key=cost)
    inside = [factor for factor in factors if factor.mask & axis.variable.mask]
    outside = [factor for factor in factors if not factor.mask & axis.variable.mask]
    others = [other for other in axes if other is not axis]
    return eliminate([*_along(axis, inside, others), *outside], others)


def _along(axis: Axis, factors: Sequence[Node], others: Sequence[Axis]) -> list[Value]:
    """Over one axis, whose range shrinks to what the linear conditions among the factors allow.

    With the total come the conditions for that range not to be empty, which may shrink the next range.
    """
    x = axis.variable
    if axis.whole and type(axis.lower) is type(axis.upper) is fmpq and axis.upper - axis.lower <= 12:
        return [summed(assembled(factors), x, axis.lower, axis.upper)]
    lowers, uppers, kept = _linear_bounds(axis, factors)
    for other in others:  # an end that another axis can never pass adds nothing
        if any(each is other.variable for each in lowers) and g.less(axis.lower, other.lower, False) is True:
            axis = replace(axis, lower=-math.inf)
        if any(each is other.variable for each in uppers) and g.less(other.upper, axis.upper, False) is True:
            axis = replace(axis, upper=math.inf)
    lowers += [] if type(axis.lower) is float else [axis.lower]
    uppers += [] if type(axis.upper) is float else [axis.upper]
    gate = g.choose(g.every(*(_at_most(a, b) for a in lowers for b in uppers)), ONE)
    lower, upper = g.largest(*lowers) if lowers else -math.inf, g.smallest(*uppers) if uppers else math.inf
    body = assembled(kept)
    if g.is_zero(gate):
        return [gate]
    if axis.whole:
        return [gate, summed(body, x, lower, upper)]
    if lowers and uppers and degree(body, x.mask) <= 16:
        powers = [(fmpq(len(monomial) + 1), c) for monomial, c in expanded(body, x.mask).items()]
        return [gate, add(*(mul(c, 1 / n, sub(g.power(upper, n), g.power(lower, n))) for n, c in powers))]
    return [gate, Integral.over(x, lower, upper, body)]


def _at_most(a: Value, b: Value) -> Value:
    """With terms collected, for balls cannot tell that x + y - x is no more than y."""
    gap = sub(a, b)
    return apply("nonpositive", collected(gap, mask_of(gap)))


def _line(factor: Node, x: Node) -> tuple[Value, Value] | None:
    """The slope and the root, if `factor` is the indicator of a condition that is linear in `x`."""
    condition = factor.args[0]
    if not is_indicator(factor) or condition.op not in g.CONDITIONS or degree(condition.args[0], x.mask) != 1:
        return None
    line = expanded(condition.args[0], x.mask)
    slope = line.get((x,), ZERO)
    if not (g.is_positive(slope) or g.is_positive(g.neg(slope))):
        return None
    return slope, g.neg(g.div(line.get((), ZERO), slope))


def _linear_bounds(axis: Axis, factors: Sequence[Node]) -> tuple[list[Value], list[Value], list[Node]]:
    lowers, uppers, kept = [], [], []
    for factor in factors:
        if not factor.args or (line := _line(factor, axis.variable)) is None:
            kept.append(factor)
            continue
        rising, root, op = g.is_positive(line[0]), line[1], factor.args[0].op
        if axis.whole and op == "negative":
            root = _next_whole(root, -1 if rising else 1)
        if op == "zero" or not rising:
            lowers.append(root)
        if op == "zero" or rising:
            uppers.append(root)
    return lowers, uppers, kept


def _by_equation(factors: list[Node], axes: list[Axis]) -> Value | None:
    """An equation among whole axes fixes one of them."""
    continuous = _mask(axis for axis in axes if not axis.whole)
    for factor in factors:
        if is_indicator(factor) and factor.args[0].op == "zero" and not factor.mask & continuous:
            for axis in reversed(axes):
                if line := _line(factor, axis.variable):
                    rest = g.replaced_all(
                        [each for each in factors if each is not factor], {axis.variable: line[1]}
                    )
                    gate = g.choose(axis.contains(line[1]), ONE)
                    return eliminate([gate, *rest], [other for other in axes if other is not axis])
    return None


def _next_whole(x: Value, step: int) -> Value:
    """The first integer strictly above `x`, or strictly below."""
    return mul(fmpq(step), add(apply("floor", mul(fmpq(step), x)), ONE))


def _by_extreme(factors: list[Node], axes: list[Axis]) -> Value | None:
    """A maximum lies below a bound just if all of its arguments do, and likewise a minimum above one."""
    mask = _mask(axes)
    for factor in filter(is_indicator, factors):
        test, rest = factor.args[0], [each for each in factors if each is not factor]
        if test.op not in ("negative", "nonpositive"):
            continue
        terms = expanded(test.args[0], mask)
        (node, *others), *more = [monomial for monomial in terms if monomial] or [(test,)]
        if others or more or node.op != "order" or type(slope := terms[node,]) is Node:
            continue
        if len(node.args) > 2 and whole(node.args[0]) in (1, len(node.args) - 1):
            tests = [g.replaced(test, {node: value}) for value in node.args[1:]]
            if (slope > 0) == (node.args[0] != 1):
                return eliminate([g.choose(g.every(*tests), ONE), *rest], axes)
    return None


def _by_rank(factors: list[Node], axes: list[Axis]) -> Value | None:
    """Split by which argument a maximum, minimum or order statistic picks, and which lie below it."""
    mask = _mask(axes)
    for node in g.walk(factors, mask):
        if node.op != "order" or type(node.args[0]) is not fmpq:
            continue
        in_delta = any(f.op == "delta" and node in g.walk([f], node.mask) for f in factors)
        if not in_delta and (sum(bool(mask_of(a) & mask) for a in node.args) < 2 or len(axes) < 2):
            continue
        rank, values, cases = g.integer(node.args[0]), node.args[1:], []
        if not 1 <= rank <= len(values):
            return g.failure(Undefined("an order statistic has a rank outside its sample"))
        for i, value in enumerate(values):
            picked = g.replaced_all(factors, {node: value})
            others = [j for j in range(len(values)) if j != i]
            for below in combinations(others, rank - 1):
                # Ties go to the earlier argument.
                tests = [(g.less(values[j], value, strict=j > i), j in below) for j in others]
                gates = [g.choose(test if wanted else g.negation(test), ONE) for test, wanted in tests]
                cases.append(eliminate([*picked, *gates], axes))
        return add(*cases)
    return None


def _by_sign(factors: list[Node], axes: list[Axis]) -> Value | None:
    """Split at a corner that moves with another variable, so that the corner becomes a bound."""
    mask = _mask(axis for axis in axes if not axis.whole)
    for node in g.walk(factors, mask):
        if node.op == "abs":
            gap, above, below = node.args[0], node.args[0], g.neg(node.args[0])
        elif node.op == "order" and len(node.args) == 3:
            above, below = node.args[1:] if node.args[0] == 2 else node.args[:0:-1]
            gap = sub(*node.args[1:])
        else:
            continue
        is_shared = _has_several(mask_of(gap)) or (g.is_op(gap, "variable") and len(axes) > 1)
        if is_shared and degree(gap, mask) == 1:
            test = apply("negative", gap)
            cases = [(test, below), (g.negation(test), above)]
            return add(
                *(eliminate([g.choose(c, ONE), *g.replaced_all(factors, {node: x})], axes) for c, x in cases)
            )
    return None


def _by_steps(factors: list[Node], axes: list[Axis]) -> Value | None:
    """Make the floor of a continuous quantity an axis of its own."""
    continuous = _mask(axis for axis in axes if not axis.whole)
    node = next((node for node in g.walk(factors, continuous) if node.op == "floor"), None)
    if node is None:
        return None
    step = Axis(g.variable(), whole=True)
    k, x = step.variable, node.args[0]
    within = g.choose(g.every(g.less(k, x, strict=False), g.less(x, add(k, ONE))), ONE)
    inner = eliminate([*g.replaced_all(factors, {node: k}), within], axes)
    return eliminate([inner], [step])


def _by_cancelling(factors: list[Node], axes: list[Axis]) -> Value | None:
    """Drop from linear conditions and equations the axes that cancel, as x does from x + r < x."""
    tests = [f.args[0] if is_indicator(f) else f for f in factors]
    forms = [test.args[0] for test in tests if test.op in (*g.CONDITIONS, "delta")]
    shorter = _shortened(forms, _mask(axes))
    return eliminate(g.replaced_all(factors, shorter), axes) if shorter else None


def _shortened(forms: list[Node], mask: int) -> dict[Node, Value]:
    sums = (each for each in forms if each.op != "variable")
    return {each: plain for each in sums if mask_of(plain := collected(each, mask)) != each.mask}


def _by_delta(factors: list[Node], axes: list[Axis]) -> Value | None:
    mask = _mask(axes)
    deltas = [factor for factor in factors if factor.op == "delta"]
    if not deltas:
        return None
    chosen = min(deltas, key=lambda factor: (factor.mask & mask).bit_count())
    equation, rest = chosen.args[0], [factor for factor in factors if factor is not chosen]
    options = [axis for axis in reversed(axes) if not axis.whole and axis.variable.mask & chosen.mask]
    if not options or len(rest) < len(factors) - 1:
        raise Unevaluable("the variables have no joint density")
    options.sort(key=lambda axis: degree(equation, axis.variable.mask) != 1)
    for axis in options:
        x, others = axis.variable, [other for other in axes if other is not axis]
        if roots := solutions(equation, x):
            stretch = g.power(apply("abs", derivative(equation, x)), -1)
            cases = []
            for root in roots:
                is_polynomial = mask_of(root) and degree(root, root.mask) < math.inf
                exists = True if is_polynomial else g.defined(root)
                gate = g.choose(g.every(exists, axis.contains(root)), ONE)
                if not g.is_zero(gate):
                    cases.append(eliminate([gate, *g.replaced_all([stretch, *rest], {x: root})], others))
            return add(*cases)
    axis = options[0]
    inside = assembled([factor for factor in rest if factor.mask & axis.variable.mask])
    outside = [factor for factor in rest if not factor.mask & axis.variable.mask]
    total = Crossings.over(axis.variable, axis.lower, axis.upper, inside, equation)
    return eliminate([total, *outside], [other for other in axes if other is not axis])


def _by_gaussian(factors: list[Node], axes: list[Axis]) -> Value | None:
    variables = gaussian_variables(factors, [axis.variable for axis in axes if axis.is_line])
    if not variables:
        return None
    mask = g.joint_mask(variables)
    total = gaussian_integral([factor for factor in factors if factor.mask & mask], variables)
    outside = [factor for factor in factors if not factor.mask & mask]
    return eliminate([total, *outside], [axis for axis in axes if not axis.variable.mask & mask])


def _by_linear_form(factors: list[Node], axes: list[Axis]) -> Value | None:
    """Where Gaussian axes are awkward only through a few linear forms, make one of those an axis."""
    lines = [axis.variable for axis in axes if axis.is_line]
    if len(lines) < 2:
        return None
    found = degrees(factors, g.joint_mask(lines))
    awkward = [f for f in factors if found.get(f.args[0] if f.op == "exp" else f, 0) == math.inf]
    mask = g.joint_mask(gaussian_variables([factor for factor in factors if factor not in awkward], lines))
    found = degrees(awkward, mask)
    inner = (arg for node, order in found.items() if order > 1 for arg in node.args if type(arg) is Node)
    forms = list(dict.fromkeys(arg for arg in inner if found.get(arg) == 1))
    if shorter := _shortened(forms, mask):
        return eliminate(g.replaced_all(factors, shorter), axes)
    form = next((each for each in forms if _has_several(each.mask & mask)), None)
    if form is None or len(forms) >= (g.joint_mask(forms) & mask).bit_count():
        return None
    new = Axis(g.variable())
    kept = [factor for factor in factors if factor not in awkward]
    changed = g.replaced_all(awkward, {form: new.variable})
    return eliminate([*kept, *changed, g.delta(sub(form, new.variable))], [new, *axes])


def _by_rate(factors: list[Node], axes: list[Axis]) -> Value | None:
    """Γ(s) / T^s is the integral of u^(s-1) exp(-uT) over u > 0, in which a sum T comes apart.

    Were T negative anywhere, that integral would diverge, so its sign need only be looked up at one place.
    """
    mask = _mask(axes)
    powers = list(filter(_is_radical, factors))
    least = 2 if all(axis.is_line for axis in axes) else 3
    bases = {f.args[0] for f in powers if (f.mask & mask).bit_count() >= least and f.args[0].op == "add"}
    ends = [end for axis in axes for end in (axis.lower, axis.upper)]
    if len(bases) != 1 or g.joint_mask([*factors, *ends]) != mask or any(f.op == "choose" for f in factors):
        return None
    (base,) = bases
    own = [f for f in powers if f.args[0] is base]
    exponent = add(*(f.args[1] for f in own))
    sample = g.replaced(base, {axis.variable: _inside(axis, k) for k, axis in enumerate(axes)})
    if g.failed(sample) or not (sample > 0 or all(whole(f.args[1]) for f in own) and sample < 0):
        return None
    count = 0 if exponent < 0 else g.integer(apply("floor", exponent)) + 1  # a root is T^k / T^s
    order, unit, u = count - exponent, rounded(sample), g.variable(positive=True)
    rest = [f for f in factors if f not in own]
    coupled = [f for f in rest if g.is_op(f, "add", "pow") and _has_several(f.mask & mask)]
    weights = [apply("exp", mul(-1 / unit, u, base)), *(f for f in rest if f not in coupled)]
    with suppress(Unevaluable):
        inner = Measure(axes).total(mul(g.power(base, count), *coupled), weights)
        result = Integral.over(u, ZERO, math.inf, mul(g.power(u, order - 1), inner))
        if not g.failed(result):
            return g.div(mul(result, g.power(unit, -order)), apply("gamma", order))
    return None


def _inside(axis: Axis, k: int) -> Value:
    if type(axis.lower) is float:
        return fmpq(k * k + 1, 3) if type(axis.upper) is float else axis.upper - k - 1
    return axis.lower + (k + 1 if type(axis.upper) is float else (axis.upper - axis.lower) / (k + 2))
