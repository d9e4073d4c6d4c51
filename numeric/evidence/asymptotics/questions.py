"""Claims about limits in law and in probability, as comparisons that can be made at a point."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise, product
from typing import Any

import sympy as sp
from flint import arb, arb_mat, fmpq

from derivations import terms as t
from derivations.laws import Law, MultivariateNormal
from derivations.terms.asymptotics import AlmostSureLimit, Asymptotic, LimitLaw, Tightness
from numeric.evidence.asymptotics.huge_sample import HugeSample, Outline, settled
from numeric.evidence.asymptotics.remainders import Remainder, is_about_a_remainder
from numeric.evidence.points.point import Point, Scope
from numeric.evidence.search.comparison import Comparison, compare
from numeric.evidence.search.questions import OneSided, Question, checked
from numeric.evidence.values import graph as g
from numeric.evidence.values.matrices import Matrix
from numeric.evidence.values.scalars import ONE, ZERO
from numeric.evidence.values.work import Divergent, OutsideDomain, Unevaluable
from numeric.evidence.verdict import Cause

_X, _MARK = t.symbol("#x"), t.symbol("#place")
_MOMENTS = ("means", "variances", "third central moments", "fourth central moments")


def _probes(sample: HugeSample) -> list[list[fmpq]]:
    """Two values of the noise with nothing special about them."""
    normal = [[fmpq(13 - 9 * k * side, 11) * side for k in range(sample.normals)] for side in (1, -1)]
    return [
        each + [fmpq(5 + 3 * k, 3 + 5 * j) for k in range(sample.exponentials)]
        for j, each in enumerate(normal)
    ]


def _unit(count: int, *places: int, sign: int = 1) -> list[fmpq]:
    return [ONE * sign * places.count(k) for k in range(count)]


def _worst(comparisons: Iterator[Comparison]) -> Comparison:
    """The first that fails, or else the least accurate."""
    held = []
    for each in comparisons:
        if each.finding == "fails":
            return each
        held.append(each)
    worst = max(held, key=lambda each: each.error)
    worst.trivial = False
    return worst


def _unless_kinked(result: Comparison, sample: HugeSample) -> Comparison:
    """|x̄| has another limit law where the mean is 0, which points drawn at random do not meet."""
    if result.finding != "fails" and sample.outline.has_kinks:
        raise Unevaluable("it holds away from the kinks of the statistic, but those were not tried")
    return result


def _noted(lhs: Any, rhs: Any, note: str) -> Comparison:
    result = compare(lhs, "=", rhs)
    result.note = note
    return result


class SameLimitLaw(Question):
    def __init__(self, claim: t.Claim, model: t.Model) -> None:
        super().__init__(claim, model)
        self.limit, self.law = claim.lhs, model.meaning(claim.rhs) or claim.rhs
        if not isinstance(self.law, Law | t.LawOf):
            raise Unevaluable("a law is compared with something that is not one")

    def ask(self, point: Point) -> Comparison:
        scope, (body, size, _) = Scope(point), self.limit.args
        if not body.is_Matrix:
            try:
                self._below(scope, ONE)
            except OutsideDomain as error:  # the claim needs a condition that makes its limit a law
                raise OneSided(1, Cause.DOMAIN, error) from None
        try:
            entries = list(body) if isinstance(body, sp.MatrixBase) else [body]
            sample = HugeSample(Outline(entries, size, self.setting.model), scope)
        except Unevaluable:
            if body.is_Matrix or any(each.ranges for each in self.setting.model.draws):
                raise
            return _worst(self._by_chances(scope))
        if not sample.outline.is_joint_law_known:
            raise Unevaluable("the joint law of the parts of the statistic is not known")
        try:
            route = (
                self._of_extreme
                if sample.exponentials
                else self._of_vector
                if body.is_Matrix
                else self._by_moments
            )
            return _unless_kinked(_worst(route(sample)), sample)
        except _Unbounded:
            return Comparison(
                "fails", math.inf, ZERO, note="the statistic grows without bound, so it has no limit law"
            )

    def _below(self, scope: Scope, mark: Any) -> Any:
        chance = t.ExpectUnder(t.indicator(sp.Le(_X, _MARK, evaluate=False)), _X, self.law)
        return checked(scope.bind({_MARK: mark}).scalar(chance))

    def _by_chances(self, scope: Scope) -> Iterator[Comparison]:
        event = sp.Le(self.limit.body, _MARK, evaluate=False)
        for mark in (fmpq(3, 8), fmpq(11, 8), fmpq(21, 8), fmpq(-5, 8)):
            chance = t.LimitOf(t.Probability(event), self.limit.size, sp.oo, 0)
            found = checked(scope.bind({_MARK: mark}).scalar(chance))
            yield _noted(
                found, self._below(scope, mark), f"the values are the chances of {float(mark)} or less"
            )

    def _by_moments(self, sample: HugeSample) -> Iterator[Comparison]:
        """The limit is at most a quadratic in normal variables, whose cumulants are traces."""
        c, a, Q = _quadratic(sample, sample.outline.terms[0])
        second = (a.transpose() * a)[0, 0] + 2 * (Q * Q).trace()
        third = 6 * (a.transpose() * Q * a)[0, 0] + 8 * (Q * Q * Q).trace()
        fourth = 48 * (a.transpose() * Q * Q * a)[0, 0] + 48 * (Q * Q * Q * Q).trace() + 3 * second * second
        mean = t.ExpectUnder(_X, _X, self.law)
        for k, (name, own) in enumerate(
            zip(_MOMENTS, (c + Q.trace(), second, third, fourth), strict=True), 1
        ):
            try:
                claimed = checked(
                    sample.scope.scalar(t.ExpectUnder((_X - mean) ** k, _X, self.law) if k > 1 else mean)
                )
            except Divergent:
                claimed = math.inf
            yield _noted(own, claimed, f"the values are the {name} of the limit and of the law")

    def _of_vector(self, sample: HugeSample) -> Iterator[Comparison]:
        parts = [_quadratic(sample, each) for each in sample.outline.terms]
        if not isinstance(self.law, MultivariateNormal) or any(
            x != 0 for *_, Q in parts for x in Q.entries()
        ):
            raise Unevaluable("the judge knows no limit of a vector but a normal one")
        mean, spread = (checked(sample.scope.matrix(each)) for each in self.law.args)
        products = [(a.transpose() * b)[0, 0] for (_, a, _), (_, b, _) in product(parts, parts)]
        yield _noted(Matrix.column([c for c, _, _ in parts]), mean, "the values are the means")
        yield _noted(Matrix(len(parts), len(parts), products), spread, "the values are the covariances")

    def _of_extreme(self, sample: HugeSample) -> Iterator[Comparison]:
        """The limit is a monotone function of one exponential variable."""
        places, term = [fmpq(1, 7), fmpq(2, 3), fmpq(9, 4)], sample.outline.terms[0]
        if sample.exponentials > 1:
            raise Unevaluable("the judge knows the limit of only one extreme at a time")
        values = [_limit(sample, term, [ZERO] * sample.normals + [each]) for each in places]
        if not _limit(sample, term, _probes(sample)[0][:-1] + places[:1]).overlaps(values[0]):
            raise Unevaluable("an extreme and a total both matter to the limit")
        rises, falls = (all(sign * a < sign * b for a, b in pairwise(values)) for sign in (1, -1))
        if not rises and not falls:
            yield from self._by_moments_of_constant(sample, values)
        for place, value in zip(places, values, strict=True):
            above = (-arb(place)).exp()
            claimed = self._below(sample.scope, value.mid().fmpq()) + arb(0, 1e4 * float(value.rad()))
            yield _noted(
                1 - above if rises else above,
                claimed,
                f"the values are the chances of {float(value):.6g} or less",
            )

    def _by_moments_of_constant(self, sample: HugeSample, values: list[arb]) -> Iterator[Comparison]:
        if not all(each.overlaps(values[0]) and each.rad() < 1e-9 for each in values):
            raise Unevaluable("the limit is no monotone function of the extreme")
        spread = t.ExpectUnder((_X - t.ExpectUnder(_X, _X, self.law)) ** 2, _X, self.law)
        yield _noted(
            ZERO,
            checked(sample.scope.scalar(spread)),
            "the values are the variances of the limit and of the law",
        )


class _Unbounded(Exception):
    pass


def _limit(sample: HugeSample, term: sp.Expr, noise: list[fmpq]) -> arb:
    try:
        return sample.limit(term, noise)
    except Divergent:
        raise _Unbounded from None


def _quadratic(sample: HugeSample, term: sp.Expr) -> tuple[arb, arb_mat, arb_mat]:
    """The c, a and Q of c + aᵀz + zᵀQz."""
    count, f = sample.normals, partial(_limit, sample, term)
    if not count:
        raise Unevaluable("nothing in the statistic is random")
    checks = [(each, f(each)) for each in _probes(sample)]
    c = f(_unit(count))
    ups, downs = ([f(_unit(count, k, sign=sign)) for k in range(count)] for sign in (1, -1))
    a, Q = arb_mat([[(up - down) / 2] for up, down in zip(ups, downs, strict=True)]), arb_mat(count, count)
    for j in range(count):
        Q[j, j] = (ups[j] + downs[j]) / 2 - c
        for k in range(j):
            Q[j, k] = Q[k, j] = (f(_unit(count, j, k)) - ups[j] - ups[k] + c) / 2
    for noise, value in checks:
        z = arb_mat([noise])
        if not value.overlaps(c + (z * a + z * Q * z.transpose())[0, 0]):
            raise Unevaluable("the limit is no quadratic in normal variables")
    return c, a, Q


class ConstantLimit(Question):
    """In probability, almost surely, or only within bounds. Functions of totals do the first two alike."""

    def __init__(self, claim: t.Claim, model: t.Model) -> None:
        super().__init__(claim, model)
        self.outline = Outline([claim.lhs.body], claim.lhs.size, model)

    def ask(self, point: Point) -> Comparison:
        scope = Scope(point)
        claimed, sample = checked(scope.scalar(self.claim.rhs)), HugeSample(self.outline, scope)
        try:
            values = [_limit(sample, self.outline.terms[0], each) for each in _probes(sample)]
        except _Unbounded:
            return Comparison("fails", math.inf, claimed, note="the statistic grows without bound")
        if isinstance(self.claim.lhs, Tightness):
            return compare(ONE, "=", claimed)
        result = _worst(
            _noted(each, claimed, "the left side is a typical value in a huge sample") for each in values
        )
        has_jumps = sp.Tuple(*self.outline.terms).has(sp.sign, sp.Piecewise) or self.claim.lhs.body.has(
            sp.floor, sp.ceiling
        )
        result = _unless_kinked(result, sample) if has_jumps else result
        is_of_totals = not self.outline.normals and not self.outline.exponentials
        if isinstance(self.claim.lhs, AlmostSureLimit) and result.finding != "fails" and not is_of_totals:
            raise Unevaluable("it converges in probability; whether it does so almost surely was not judged")
        return result


class LimitingChance(Question):
    """The limit of a probability, where each inequality comes to cut one normal variable at some place."""

    def __init__(self, claim: t.Claim, model: t.Model) -> None:
        super().__init__(claim, model)
        self.outline = Outline([claim.lhs.body.body], claim.lhs.variable, model)
        event = self.outline.terms[0]
        if self.outline.exponentials or not self.outline.is_joint_law_known or event.has(sp.Eq, sp.Ne):
            raise Unevaluable("not an event about one normal variable")
        gaps = [each.lhs - each.rhs for each in sorted(event.atoms(sp.Rel), key=sp.default_sort_key)]
        self.gaps = [
            gap.replace(sp.Abs, lambda x, s=sign: s * x)
            for gap in gaps
            for sign in (1, -1)[: 1 + gap.has(sp.Abs)]
        ]

    def ask(self, point: Point) -> Comparison:
        scope = Scope(point)
        claimed = checked(scope.scalar(self.claim.rhs))
        try:
            return compare(self._chance(HugeSample(self.outline, scope)), self.claim.relation, claimed)
        except Unevaluable:
            return super().ask(point)

    def _chance(self, sample: HugeSample) -> arb:
        direction = _unit(sample.normals)
        cuts: list[arb] = []
        for gap in self.gaps:
            with suppress(Divergent):  # then it holds, or fails, for all the noise
                level, *slopes = _standardised(sample, gap)
                direction = direction if cuts else slopes
                along = sum((a * b for a, b in zip(slopes, direction, strict=True)), arb(0))
                if not abs(along).overlaps(arb(1)):
                    raise Unevaluable("the event is about several normal variables")
                cuts.append(-level / along)
        cuts.sort(key=float)
        places = [cuts[0] - 1, *((a + b) / 2 for a, b in pairwise(cuts)), cuts[-1] + 1] if cuts else [arb(0)]
        below = [arb(0), *((-cut / arb(2).sqrt()).erfc() / 2 for cut in cuts), arb(1)]
        scopes = (sample.at(sample.sizes[-1], [(place * x).mid() for x in direction]) for place in places)
        holds = (g.number(each.truth(self.outline.terms[0])) for each in scopes)
        return sum((b - a for (a, b), is_in in zip(pairwise(below), holds, strict=True) if is_in), arb(0))


def _standardised(sample: HugeSample, gap: sp.Expr) -> list[arb]:
    """The level and the slopes of a gap that is linear in the noise, over its standard deviation."""
    rows, count, probe = [], sample.normals, _probes(sample)[0]
    for size in sample.sizes:
        level = sample.value(gap, size, _unit(count))
        slopes = [sample.value(gap, size, _unit(count, k)) - level for k in range(count)]
        bend = sample.value(gap, size, probe) - level - sum(a * z for a, z in zip(slopes, probe, strict=True))
        if not (spread := sum((x * x for x in slopes), arb(0)).sqrt()) > 0:
            raise Unevaluable("an inequality does not move with the sample")
        rows.append([each / spread for each in (level, *slopes, bend)])
    *found, bend = map(settled, zip(*rows, strict=True))
    if not bend.contains(0):
        raise Unevaluable("an inequality is not linear in the limit")
    return found


def asymptotic_question(claim: t.Claim, model: t.Model) -> Question | None:
    """None for a claim that is about no large sample."""
    left = claim.lhs
    if isinstance(left, Asymptotic) and claim.relation == "=":
        return (SameLimitLaw if isinstance(left, LimitLaw) else ConstantLimit)(claim, model)
    is_limit = isinstance(left, t.LimitOf) and left.point is sp.oo
    if is_limit and isinstance(left.body, t.Probability) and not left.body.given:
        with suppress(Unevaluable):
            return LimitingChance(claim, model)
    return Remainder(claim, model) if is_about_a_remainder(claim, model) else None
