"""A polynomial times the exponential of a quadratic, integrated over all of space in closed form."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb, fmpq

from numeric.evidence import graph as g
from numeric.evidence.graph import Node, Value, add, apply, mul
from numeric.evidence.matrices import Matrix
from numeric.evidence.polynomials import Monomial, degrees, expanded
from numeric.evidence.scalars import HALF, ONE, ZERO
from numeric.evidence.work import work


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


class _Gaussian:
    """exp(-xᵀAx/2 + bᵀx + c): its total mass, and the moments of the law that it is a multiple of."""

    def __init__(self, exponent: Value, variables: Sequence[Node]) -> None:
        self.place = {x: k for k, x in enumerate(variables)}
        terms, n = expanded(exponent, g.joint_mask(variables)), len(variables)

        def curvature(i: int, j: int) -> Value:
            pair = tuple(sorted((variables[i], variables[j]), key=lambda x: x.serial))
            return mul(fmpq(-2 if i == j else -1), terms.get(pair, ZERO))

        precision = Matrix.of(n, n, curvature)
        self.exists = g.require(precision.is_definite(), "an integral diverges")
        if g.failed(self.exists):
            return
        slope = Matrix.column([terms.get((x,), ZERO) for x in variables])
        self.covariance = precision.inverse()
        self.mean = (self.covariance @ slope).entries
        peak = add(terms.get((), ZERO), mul(HALF, add(*map(mul, slope.entries, self.mean))))
        volume = mul((2 * arb.pi()).sqrt() ** n, g.power(precision.determinant(), -HALF))
        self.mass = mul(volume, apply("exp", peak))
        self.moments: dict[Monomial, Value] = {(): ONE}

    def moment(self, monomial: Monomial) -> Value:
        """By Stein's identity, one factor at a time."""
        if monomial not in self.moments:
            i, rest = self.place[monomial[0]], monomial[1:]
            work.spend(3 * len(monomial))
            pairings = (
                mul(self.covariance[i, self.place[x]], self.moment(rest[:k] + rest[k + 1 :]))
                for k, x in enumerate(rest)
            )
            self.moments[monomial] = add(mul(self.mean[i], self.moment(rest)), *pairings)
        return self.moments[monomial]


def gaussian_integral(factors: Sequence[Node], variables: Sequence[Node]) -> Value:
    exponent = add(*(factor.args[0] for factor in factors if factor.op == "exp"))
    key = ("gaussian", exponent, *variables)
    if key not in work.known:
        work.known[key] = _Gaussian(exponent, variables)
    law = work.known[key]
    if g.failed(law.exists):
        return law.exists
    work.methods.add("Gaussian algebra")
    terms = expanded(mul(*(factor for factor in factors if factor.op != "exp")), g.joint_mask(variables))
    return mul(law.exists, law.mass, add(*(mul(c, law.moment(monomial)) for monomial, c in terms.items())))
