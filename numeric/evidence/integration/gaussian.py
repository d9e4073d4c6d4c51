"""A polynomial times the exponential of a quadratic, integrated over all of space in closed form."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flint import arb, fmpq

from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value, add, apply, mul
from numeric.evidence.values.polynomials import Monomial, degrees, expanded
from numeric.evidence.values.scalars import HALF, ONE, ZERO
from numeric.evidence.values.work import Divergent, work


def gaussian_variables(factors: Sequence[Node], candidates: Sequence[Node]) -> list[Node]:
    """As many of the candidates as enter only through polynomials and quadratic exponents, jointly."""

    def fit(mask: int, curved: bool) -> bool:
        parts = [(f.op == "exp", f.args[0] if f.op == "exp" else f) for f in factors if f.mask & mask]
        found = degrees([part for _, part in parts], mask)
        exponents = [found[part] for is_exponent, part in parts if is_exponent]
        return max(exponents, default=0) in ((2,) if curved else (1, 2)) and max(found.values()) < 99

    singles = [x for x in candidates if fit(x.mask, curved=True)]
    if len(singles) < 2 or fit(g.joint_mask(singles), curved=True):
        return singles
    chosen: list[Node] = []
    for x in reversed(singles):
        if fit(g.joint_mask([x, *chosen]), curved=False):
            chosen.insert(0, x)
    return chosen


def _triangular(rows: list[list[Value]]) -> list[list[Value]]:
    """The upper triangle that elimination leaves of a symmetric matrix. No definite one needs a swap."""
    n = len(rows)
    for k, pivot in enumerate(rows):
        scale = g.neg(g.power(pivot[k], -1))
        for i in range(k + 1, n):
            if not g.is_zero(pivot[i]):
                work.spend(n - i)
                factor = mul(scale, pivot[i])
                rows[i][i:] = [add(a, mul(factor, b)) for a, b in zip(rows[i][i:], pivot[i:], strict=True)]
    return rows


class Gaussian:
    """exp(-xᵀAx/2 + bᵀx + c): its total mass, and the moments of the law that it is a multiple of."""

    def __init__(self, exponent: Value, variables: Sequence[Node]) -> None:
        self.place = {x: k for k, x in enumerate(variables)}
        terms, n = expanded(exponent, g.joint_mask(variables)), len(variables)

        def curvature(i: int, j: int) -> Value:
            pair = tuple(sorted((variables[i], variables[j]), key=lambda x: x.serial))
            return mul(fmpq(-2 if i == j else -1), terms.get(pair, ZERO))

        rows = [
            [*(curvature(i, j) for j in range(n)), terms.get((x,), ZERO)] for i, x in enumerate(variables)
        ]
        self.rows = _triangular(rows)
        pivots, shifts = [row[k] for k, row in enumerate(self.rows)], [row[n] for row in self.rows]
        self.exists = g.require(
            g.every(*(g.less(ZERO, each) for each in pivots)), "an integral diverges", Divergent
        )
        gains = (
            mul(HALF, g.div(g.power(shift, 2), pivot)) for shift, pivot in zip(shifts, pivots, strict=True)
        )
        volume = mul((2 * arb.pi()).sqrt() ** n, g.power(mul(*pivots), -HALF))
        self.mass = mul(volume, apply("exp", add(terms.get((), ZERO), *gains)))
        self.moments: dict[Monomial, Value] = {(): ONE}
        self.known: dict[int | tuple[int, int], Value] = {}  # means and covariances

    def _solved(self, i: int, target: Value, later: Callable[[int], Value]) -> Value:
        """One step of back substitution."""
        row, rest = self.rows[i], range(i + 1, len(self.rows))
        work.spend(len(rest))
        return g.div(
            g.sub(target, add(*(mul(row[k], later(k)) for k in rest if not g.is_zero(row[k])))), row[i]
        )

    def mean(self, i: int) -> Value:
        if i not in self.known:
            self.known[i] = self._solved(i, self.rows[i][-1], self.mean)
        return self.known[i]

    def covariance(self, i: int, j: int) -> Value:
        i, j = min(i, j), max(i, j)
        if (i, j) not in self.known:
            self.known[i, j] = self._solved(i, fmpq(i == j), lambda k: self.covariance(k, j))
        return self.known[i, j]

    def moment(self, monomial: Monomial) -> Value:
        """By Stein's identity, one factor at a time."""
        if monomial not in self.moments:
            i, rest = self.place[monomial[0]], monomial[1:]
            work.spend(3 * len(monomial))
            pairings = (
                mul(self.covariance(i, self.place[x]), self.moment(rest[:k] + rest[k + 1 :]))
                for k, x in enumerate(rest)
            )
            self.moments[monomial] = add(mul(self.mean(i), self.moment(rest)), *pairings)
        return self.moments[monomial]


def gaussian_integral(factors: Sequence[Node], variables: Sequence[Node]) -> Value:
    exponent = add(*(factor.args[0] for factor in factors if factor.op == "exp"))
    key = ("gaussian", exponent, *variables)
    if key not in work.known:
        work.known[key] = Gaussian(exponent, variables)
    law = work.known[key]
    if g.failed(law.exists):
        return law.exists
    work.methods.add("Gaussian algebra")
    terms = expanded(mul(*(factor for factor in factors if factor.op != "exp")), g.joint_mask(variables))
    return mul(law.exists, law.mass, add(*(mul(c, law.moment(monomial)) for monomial, c in terms.items())))
