"""Sums over many independent counts that matter only through their total."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from flint import arb, arb_poly, fmpq

from numeric.evidence.integration.axis import Axis
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value, add, mask_of, mul
from numeric.evidence.values.polynomials import degrees, expanded
from numeric.evidence.values.scalars import ZERO
from numeric.evidence.values.work import work

_FEWEST = 9  # fewer are summed one at a time, which keeps the result exact
_MOST_TOTALS = 5000


def by_convolution(factors: list[Node], axes: list[Axis]) -> Value | None:
    is_finite = all(axis.whole and type(axis.lower) is type(axis.upper) is fmpq for axis in axes)
    if len(axes) < _FEWEST or not is_finite or sum(x.upper - x.lower for x in axes) > _MOST_TOTALS:
        return None
    mask, total = g.joint_mask(axis.variable for axis in axes), g.variable()
    if g.joint_mask(factors) != mask:
        return None
    shared = [factor for factor in factors if factor.mask.bit_count() > 1]
    body = _in_total(mul(*shared), mask, total)
    weights = [_weights(axis, [x for x in factors if x.mask == axis.variable.mask]) for axis in axes]
    if mask_of(body) & mask or any(g.failed(x) for each in weights for x in each):
        return None
    chances = prod((arb_poly([arb(x) for x in each]) for each in weights), start=arb_poly([1])).coeffs()
    work.spend(len(axes) * len(chances) // 16)
    least = sum(axis.lower for axis in axes)
    return add(*(g.weighted(x, g.replaced(body, {total: least + k})) for k, x in enumerate(chances)))


def _in_total(body: Value, mask: int, total: Node) -> Value:
    """With each linear form that weighs all the counts alike written in terms of their total."""
    orders = degrees([body], mask)
    curved = (node for node, order in orders.items() if order > 1)
    forms = {arg for node in curved for arg in node.args if type(arg) is Node and orders.get(arg) == 1}
    changes = {}
    for form in (each for each in forms if each.mask == mask):
        terms = expanded(form, mask)
        first, *others = (slope for monomial, slope in terms.items() if monomial)
        if len(others) + 1 == mask.bit_count() and all(g.identity(x) == g.identity(first) for x in others):
            changes[form] = add(mul(first, total), terms.get((), ZERO))
    return g.replaced(body, changes) if changes else body


def _weights(axis: Axis, factors: Sequence[Node]) -> list[Value]:
    counts = range(g.integer(axis.lower), g.integer(axis.upper) + 1)
    return [g.weighted(*g.replaced_all(factors, {axis.variable: fmpq(k)})) for k in counts]
