"""Where a formula vanishes, and where it stops being smooth."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import combinations, pairwise

from flint import arb, ctx, fmpq

from numeric.evidence.integration.quadrature import Chart
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value, add, apply, div, mask_of, mul, neg, power, sqrt, sub
from numeric.evidence.values.polynomials import degree, expanded, fraction
from numeric.evidence.values.scalars import HALF, ONE, ZERO, blurred, whole
from numeric.evidence.values.work import Unevaluable, work

MAX_ROOTS = 24
_INVERSES = {"exp": "log", "log": "exp", "tanh": "atanh", "atanh": "tanh", "sinh": "asinh", "erf": "erfinv"}
_INVERSES |= {"erfinv": "erf", "erfc": "erfcinv", "asinh": "sinh"}


def solutions(value: Value, x: Node, target: Value = ZERO) -> list[Value] | None:
    """Formulas for all the x at which `value` is `target`, or None. Where one has no value it is no root."""
    if value is x:
        return [target]
    if not mask_of(value) & x.mask:
        return []
    moving = [arg for arg in value.args if mask_of(arg) & x.mask]
    if value.op in ("mul", "product") and g.is_zero(target):
        return _union([solutions(arg, x) for arg in moving])
    if len(moving) == 1:
        targets = _undone(value, moving[0], target)
        return None if targets is None else _union([solutions(moving[0], x, each) for each in targets])
    top, _ = fraction(sub(value, target), x.mask)
    unknowns = {node for monomial in top for node in monomial}
    if len(unknowns) != 1 or value in unknowns or max(map(len, top)) > 2:
        return None if unknowns else []
    (unknown,) = unknowns
    c, b, a = (top.get((unknown,) * n, ZERO) for n in range(3))
    return _union([solutions(unknown, x, root) for root in _quadratic(a, b, c)])


def _union(lists: list[list[Value] | None]) -> list[Value] | None:
    if any(each is None for each in lists):
        return None
    return list({g.identity(root): root for each in lists for root in each or ()}.values())


def _quadratic(a: Value, b: Value, c: Value) -> list[Value]:
    if g.is_zero(a):
        return [neg(div(c, b))]
    root = sqrt(sub(power(b, 2), mul(fmpq(4), a, c)))
    roots = [div(mul(-HALF, add(b, side)), a) for side in (root, neg(root))]
    if type(a) is Node:
        roots[0] = g.choose(apply("zero", a), neg(div(c, b)), roots[0])
    return roots


def _undone(node: Node, arg: Node, target: Value) -> list[Value] | None:
    """The values of one argument at which `node` is `target`."""
    others = [each for each in node.args if each is not arg]
    if node.op == "add":
        return [sub(target, add(*others))]
    if node.op in ("mul", "product"):
        return [div(target, mul(*others))]
    if node.op in _INVERSES:
        return [apply(_INVERSES[node.op], target)]
    if node.op == "pow" and arg is node.args[1]:
        return [div(apply("log", target), apply("log", node.args[0]))]
    if node.op not in ("abs", "pow"):
        return None
    count = 2 if node.op == "abs" else whole(others[0])
    inverse = ONE if node.op == "abs" else power(others[0], -1)
    if count == -1:
        return [power(target, -1)]
    if count is not None and count % 2:
        return [mul(apply("sign", target), power(apply("abs", target), inverse))]
    root = mul(g.require(g.less(ZERO, target, strict=False)), power(target, inverse))
    return [root] if count is None else [root, neg(root)]


def switches(value: Value, mask: int) -> list[Node]:
    """Formulas at whose zeros `value` may jump, bend or blow up."""
    found: list[Value] = []
    for node in g.walk([value], mask):
        if (
            node.op in (*g.CONDITIONS, "abs", "sign", "log")
            or node.op == "pow"
            and (whole(node.args[1]) or -1) < 0
        ):
            found.append(node.args[0])
        elif node.op == "order":
            found += [sub(a, b) for a, b in combinations(node.args[1:], 2)]
        elif node.op == "call":
            found += node.data.kinks(node.args)
    return list(dict.fromkeys(each for each in found if mask_of(each) & mask))


def peaks(value: Value, x: Node) -> list[Value]:
    """Where a bump may hide: the zero of a square, and the vertex of a quadratic exponent."""
    found: list[Value] = []
    for node in g.walk([value], x.mask):
        if node.op == "exp" and degree(node.args[0], x.mask) == 2:
            terms = expanded(node.args[0], x.mask)
            found.append(div(mul(-HALF, terms.get((x,), ZERO)), terms.get((x, x), ZERO)))
        elif node.op in ("pow", "cosh", "sech") and degree(node.args[0], x.mask) == 1:
            found += solutions(node.args[0], x) or []
    return found


def scan(function: Callable[[arb], tuple[arb, arb]], lower: arb | float, upper: arb | float) -> list[arb]:
    """Sign changes of a function that gives its value and slope. Turning points expose close pairs."""
    chart = Chart(lower, upper)
    step = 0.11 if work.careful else 0.37
    places = [3 * math.sinh((k + 0.3) * step / 3) for k in range(-int(10 / step), int(10 / step))]
    samples = [(x, function(x)) for x in sorted(chart.at(place)[0].mid() for place in places)]
    turns = [
        _bisected(lambda x: function(x)[1], a, b, 24)
        for (a, left), (b, right) in pairwise(samples)
        if left[1] * right[1] < 0 and left[0] * right[0] > 0 and left[0] * left[1] < 0
    ]
    samples = sorted(samples + [(x.mid(), function(x.mid())) for x in turns], key=lambda pair: pair[0])
    signed = [(x, value) for x, (value, _) in samples if value > 0 or value < 0]
    brackets = [(a, b) for (a, left), (b, right) in pairwise(signed) if left * right < 0]
    if len(brackets) > MAX_ROOTS:
        raise Unevaluable("an equation has too many roots")
    return [_polished(function, a, b) for a, b in brackets]


def _bisected(function: Callable[[arb], arb], a: arb, b: arb, steps: int) -> arb:
    rising = function(b) > 0
    for _ in range(steps):
        middle = ((a + b) / 2).mid()
        a, b = (a, middle) if (function(middle) > 0) == rising else (middle, b)
    return a.union(b)


def _polished(function: Callable[[arb], tuple[arb, arb]], a: arb, b: arb) -> arb:
    """Newton's method inside a bracket. At a jump or a pole it ends as bisection."""
    rising, x = function(b)[0] > 0, ((a + b) / 2).mid()
    tolerance = arb(2) ** (-ctx.prec // 2)
    for _ in range(130):
        value, slope = function(x)
        step = value / slope
        if step.is_finite() and (value.contains(0) or abs(step) < tolerance * abs(x)):
            return blurred(x, 2 * abs(step))
        a, b = (a, x) if (value > 0) == rising else (x, b)
        x = (x - step).mid()
        if not a < x < b:
            x = ((a + b) / 2).mid()
    return a.union(b)
