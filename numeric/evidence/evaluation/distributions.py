"""A named law with values for its parameters. All that is used of it is its density, support and sampler."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

from flint import arb
from sympy import Basic, Eq, Ge, Gt, Lt, MatrixSymbol

from derivations.laws import Law, Written
from derivations.terms import Domain, Every, evaluated, is_infinite, symbol
from numeric.evidence.integration.axis import Axis
from numeric.evidence.points.point import Scope
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Value
from numeric.evidence.values.matrices import Matrix, as_matrix, as_scalar, entries_of
from numeric.evidence.values.scalars import ONE, ZERO
from numeric.evidence.values.work import ShapeClash, Unevaluable, work

_LENGTH = symbol("#length")


@dataclass(frozen=True)
class _Template:
    law: Law
    point: Basic
    density: Basic
    support: Domain
    conditions: list[Basic]


@cache
def _template(kind: Any, infinite: tuple[Basic | None, ...]) -> _Template:
    """An infinite parameter, such as the end of a one-sided truncation, stands in the formulas as itself."""

    def placeholder(name: str, rank: int) -> Basic:
        return MatrixSymbol(f"#{name}", _LENGTH, _LENGTH if rank == 2 else 1) if rank else symbol(f"#{name}")

    pairs = zip(kind.parameters.items(), infinite, strict=True)
    law = kind(*(value or placeholder(name, domain.rank) for (name, domain), value in pairs))
    point = placeholder("point", law.support.rank)
    conditions = [
        x for x in law.conditions() if not isinstance(x, Every | Eq) and not any(map(is_infinite, x.args))
    ]
    return _Template(law, point, law.density(point), law.support, conditions)


def _with_its_end(fact: Basic) -> Basic:
    return Ge(fact.gts, fact.lts, evaluate=False) if isinstance(fact, Gt | Lt) else fact


@dataclass
class Site:
    """One draw, as a value made from axes that have a joint density."""

    value: Value | Matrix
    axes: list[Axis]
    density: Value
    source: Distribution | None = None

    @property
    def mask(self) -> int:
        return g.joint_mask(axis.variable for axis in self.axes)


class Distribution:
    def __init__(self, law: Law, scope: Scope) -> None:
        self.kind: Any = law.func
        self.length, self.parameters = 0, []
        if isinstance(law, Written):
            formula = law.args[0]
            self.scope, self.formula, self.point, support = scope, formula.body, formula.variable, law.support
            self.valid = ONE
        else:
            template = _template(
                self.kind, tuple(evaluated(arg) if is_infinite(arg) else None for arg in law.args)
            )
            for domain, arg in zip(self.kind.parameters.values(), law.args, strict=True):
                self.parameters.append(self._parameter(scope.bound(arg), domain.rank))
            names = dict(zip(template.law.args, self.parameters, strict=True))
            self.scope = scope.changed({**names, _LENGTH: ONE * self.length}, None)
            self.formula, self.point, support = template.density, template.point, template.support
            conditions = template.conditions
            if support.integer and any(g.joint_mask(entries_of(each)) for each in self.parameters):
                conditions = list(map(_with_its_end, conditions))  # a rate that is itself a count may be 0
            self.valid = g.require(g.every(*map(self.scope.truth, conditions)))
        self.support, self.whole = support, support.integer
        self.dimension = self.length if support.rank else 0  # of a draw
        self.lower, self.upper = self.scope.bound(support.lower), self.scope.bound(support.upper)
        self.total = None if support.total is None else self.scope.scalar(support.total)

    def _parameter(self, value: Value | Matrix, rank: int) -> Value | Matrix:
        if not rank:
            return as_scalar(value)
        matrix = as_matrix(value)
        matrix = matrix.transposed() if matrix.rows == 1 else matrix
        self.length = self.length or matrix.rows
        if matrix.shape != (self.length, self.length if rank == 2 else 1):
            raise ShapeClash(f"a law in {self.length} dimensions has a {matrix.described} parameter")
        return matrix

    def _formula_at(self, x: Value | Matrix) -> Value:
        return self.scope.bind({self.point: x}).scalar(self.formula)

    def _inside(self, x: Value) -> Value:
        above = g.less(self.lower, x, strict=not (self.support.includes_lower or self.whole))
        below = g.less(x, self.upper, strict=not (self.support.includes_upper or self.whole))
        return g.every(above, below, g.is_whole(x) if self.whole else True)

    def density(self, point: Value | Matrix, inside: bool = False) -> Value:
        """Zero outside the support, which need not be tested if the point is known to be `inside`."""
        if not self.whole:
            work.methods.add("densities")
        x = self._parameter(point, self.support.rank)
        if self.support.rank == 2:
            test = as_matrix(x).is_definite()
            return g.mul(self.valid, ZERO if test is False else g.choose(test, self._formula_at(x)))
        entries = x.entries if self.dimension else [x]
        tests = [] if inside else list(map(self._inside, entries))
        if self.total is not None and not inside and not g.joint_mask([*entries, self.total]):
            tests.append(arb(g.add(*entries)).overlaps(arb(self.total)))
        test = g.every(*tests)
        return g.mul(self.valid, ZERO if test is False else g.choose(test, self._formula_at(x)))

    def site(self, others: int) -> Site:
        """A fresh draw. `others` is the mask of the axes on which an axis's bounds must not depend."""
        if self.support.rank == 2:
            raise Unevaluable("the judge cannot average over a random matrix")
        if self.total is not None:
            return self._counts() if self.whole else self._shares()
        lower, upper = self.lower, self.upper
        moving = [bool(g.mask_of(end) & others) for end in (lower, upper)]
        lower, upper = -math.inf if moving[0] else lower, math.inf if moving[1] else upper
        positive = not self.whole and (
            g.is_zero(lower) or (type(lower) is not float and g.is_positive(lower))
        )
        axes = [Axis(g.variable(positive), lower, upper, self.whole) for _ in range(self.dimension or 1)]
        entries = [axis.variable for axis in axes]
        value = Matrix.column(entries) if self.dimension else entries[0]
        tests = [g.less(self.lower, x, strict=False) for x in entries if moving[0]]
        tests += [g.less(x, self.upper, strict=False) for x in entries if moving[1]]
        return Site(value, axes, g.mul(self.valid, g.choose(g.every(*tests), self._formula_at(value))), self)

    def _counts(self) -> Site:
        """Whole numbers with a fixed total, of which the last is what the others leave."""
        upper = math.inf if g.mask_of(self.total) else self.total
        axes = [Axis(g.variable(), ZERO, upper, whole=True) for _ in range(self.dimension - 1)]
        entries = [axis.variable for axis in axes]
        last = g.sub(self.total, g.add(*entries))
        value = Matrix.column([*entries, last])
        density = g.choose(g.less(ZERO, last, strict=False), self._formula_at(value))
        return Site(value, axes, g.mul(self.valid, density), self)

    def _shares(self) -> Site:
        """A point of the simplex, by breaking a stick, which turns the simplex into a cube."""
        axes = [Axis(g.variable(positive=True), ZERO, ONE) for _ in range(self.dimension - 1)]
        entries, lengths = [], [self.total]
        for axis in axes:
            entries.append(g.mul(lengths[-1], axis.variable))
            lengths.append(g.mul(lengths[-1], g.apply("abs", g.sub(ONE, axis.variable))))
        value = Matrix.column([*entries, lengths.pop()])
        return Site(value, axes, g.mul(self.valid, self._formula_at(value), *lengths), self)

    def axis_values(self, draws: Any) -> list[Any]:
        """The values of a site's axes, from an array with a draw in each row."""
        if not self.dimension:
            return [draws]
        if self.total is None or self.whole:
            return list(draws.T[: self.dimension - (self.total is not None)])
        return list((draws / draws[:, ::-1].cumsum(axis=1)[:, ::-1]).T[:-1])
