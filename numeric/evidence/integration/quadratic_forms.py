"""The chance that a statistic of normal draws lies below a mark, where one quadratic form decides it.

A sum of squares, a ratio of two as in F, and a linear form over the root of one as in t are all of this kind.
The chance is then a single integral of the form's moment generating function, however many draws there are.
"""

from __future__ import annotations

import math
from collections import Counter

from flint import acb, acb_mat, arb, arb_mat

from numeric.evidence.integration.axis import Axis
from numeric.evidence.integration.gaussian import Gaussian, gaussian_variables
from numeric.evidence.integration.quadrature import Chart, Quadrature
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value, add, mul
from numeric.evidence.values.matrices import MAX_ROWS
from numeric.evidence.values.polynomials import degree, expanded, factors_of, is_indicator, terms_of
from numeric.evidence.values.scalars import HALF, ONE, ZERO, blurred
from numeric.evidence.values.work import work

_NEGLIGIBLE = 1e-40


def by_quadratic_form(factors: list[Node], axes: list[Axis]) -> Value | None:
    if not 2 <= len(axes) <= 2 * MAX_ROWS or not all(axis.is_line for axis in axes):
        return None
    variables = [axis.variable for axis in axes]
    bells, others = [f for f in factors if f.op == "exp"], [f for f in factors if f.op != "exp"]
    if len(others) != 1 or not is_indicator(others[0]) or g.joint_mask(factors) != g.joint_mask(variables):
        return None
    test, mask = others[0].args[0], g.joint_mask(variables)
    if test.op not in ("negative", "nonpositive") or (parts := _parts(test.args[0], mask)) is None:
        return None
    if gaussian_variables(bells, variables) != variables:
        return None
    law = Gaussian(add(*(each.args[0] for each in bells)), variables)
    chance = None if g.failed(law.exists) else _Forms(law, variables).chance(*parts)
    return None if chance is None else mul(law.mass, chance)


def _parts(value: Value, mask: int) -> tuple[Value, Value, Value, Value] | None:
    """The a, b, p and c for which `value` is a / b^p + c, where b is quadratic or 1."""
    if (order := degree(value, mask)) <= 2:
        return (value, ONE, ONE, ZERO) if order == 2 else None
    terms = terms_of(value, mask)
    moving = [each for each in terms if g.mask_of(each)]
    factors = factors_of(moving[0], mask)
    divisors = [each for each in factors if degree(each, mask) > 2]
    if len(moving) != 1 or len(divisors) != 1 or divisors[0].op != "pow":
        return None
    (below, exponent), above = divisors[0].args, mul(*(x for x in factors if x is not divisors[0]))
    if degree(below, mask) != 2 or (exponent, degree(above, mask)) not in ((-ONE, 2), (-HALF, 1)):
        return None
    return above, below, -exponent, add(*(each for each in terms if not g.mask_of(each)))


class _Forms:
    def __init__(self, law: Gaussian, variables: list[Node]) -> None:
        self.place, self.mask, self.n = law.place, g.joint_mask(variables), len(variables)
        self.shift = {x: add(x, law.mean(k)) for k, x in enumerate(variables)}
        self.covariance = arb_mat([[law.covariance(i, j) for j in range(self.n)] for i in range(self.n)])

    def chance(self, above: Value, below: Value, power: Value, constant: Value) -> arb | None:
        """That above / below^power + constant is negative."""
        top, bottom = self._form(above if power == 1 else g.power(above, 2)), self._form(below)
        if top is None or bottom is None:
            return None
        if not g.mask_of(below):
            return _below(self._weights(top[0]), -top[1])
        if abs(top[1]) + abs(bottom[1]) > _NEGLIGIBLE or any(x < 0 for x in self._weights(bottom[0])):
            return None
        if power == 1:
            return _below(self._weights(top[0] + bottom[0] * arb(constant)), arb(0))
        # The statistic is symmetric about 0, so a tail of it is half a tail of its square.
        tail = _below(self._weights(bottom[0] * (arb(constant) * constant) - top[0]), arb(0)) / 2
        return tail if constant >= 0 else 1 - tail if constant < 0 else None

    def _form(self, value: Value) -> tuple[arb_mat, arb] | None:
        """The matrix and the constant of a quadratic about the mean, if it has no linear part there."""
        matrix, terms = arb_mat(self.n, self.n), expanded(g.replaced(value, self.shift), self.mask)
        for monomial, coefficient in terms.items():
            if len(monomial) == 1 and not abs(arb(coefficient)) < _NEGLIGIBLE:
                return None
            if len(monomial) == 2:
                i, j = (self.place[x] for x in monomial)
                matrix[i, j] += coefficient / 2
                matrix[j, i] += coefficient / 2
        return matrix, arb(terms.get((), ZERO))

    def _weights(self, matrix: arb_mat) -> Counter[arb]:
        """How often each weight occurs when the form is written as a weighted sum of squares of N(0, 1)."""
        work.spend(4 * self.n**3)
        values = [x.real.mid() for x in acb_mat((matrix * self.covariance).mid()).eig(algorithm="approx")]
        least, weights = max(map(abs, values)) * _NEGLIGIBLE, Counter[arb]()
        for value in (each for each in values if abs(each) > least):
            weights[next((each for each in weights if abs(each - value) < least), value)] += 1
        return weights


def _below(weights: Counter[arb], mark: arb) -> arb:
    """By inverting the Laplace transform along a ray that leans towards where its kernel decays."""
    if mark < -_NEGLIGIBLE:
        return 1 - _below(Counter({-weight: count for weight, count in weights.items()}), -mark)
    if not any(weight > 0 for weight in weights):
        return arb(1)
    if mark < _NEGLIGIBLE and not any(weight < 0 for weight in weights):
        return arb(0)
    start, way = 1 / (4 * max(map(abs, weights))), acb(3, 7)

    def height(distance: arb) -> arb:
        work.spend(6 + 4 * len(weights))
        s = start * (1 + way * distance)
        logs = sum((1 - 2 * weight * s).log() * count for weight, count in weights.items())
        return ((-logs / 2 - s * mark).exp() * way * start / s).imag

    work.methods.add("quadrature")
    above = Quadrature(height, Chart(arb(0), math.inf), 18, thorough=False).integral() / arb.pi()
    return blurred(1 - above, 1e-18)
