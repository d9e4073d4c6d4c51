"""Limits that say how small an error is. A mean in them is taken in a huge sample, from exact moments."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy as sp
from flint import arb, arb_mat, ctx, fmpq

from derivations import terms as t
from derivations.laws import Bernoulli, Binomial
from numeric.evidence.asymptotics.huge_sample import METHOD, Outline, settled
from numeric.evidence.points.point import Point, Scope
from numeric.evidence.search.comparison import Comparison, compare
from numeric.evidence.search.questions import OneSided, Question, checked
from numeric.evidence.values import graph as g
from numeric.evidence.values.scalars import blurred
from numeric.evidence.values.work import Divergent, NoValue, OutOfWork, Undefined, Unevaluable, work

_DEGREE = 10  # of the polynomial in the standardised total that stands for a statistic


class Remainder(Question):
    """The limit of an error over its rate is compared with 0 or ∞, so an infinite one is an answer."""

    def __init__(self, claim: t.Claim, model: t.Model) -> None:
        try:
            self.averages: _Averages | None = _Averages(
                claim.lhs, summed := _as_totals(model, claim.lhs.variable)
            )
            model = summed
        except Unevaluable:
            self.averages = None
        super().__init__(claim, model)

    def ask(self, point: Point) -> Comparison:
        scope = Scope(point)
        try:
            if self.averages is None:
                result = super().ask(point)
            else:
                claimed = checked(scope.bound(self.claim.rhs))
                result = compare(self.averages.limit(scope), self.claim.relation, claimed)
        except (OneSided, Divergent) as gap:
            error = gap.error if isinstance(gap, OneSided) else gap
            is_infinite = isinstance(error, Divergent) and error.sign and getattr(gap, "side", 0) == 0
            if not is_infinite or not isinstance(self.claim.lhs.body, sp.Abs):
                raise
            result = Comparison("fails", math.inf, checked(scope.bound(self.claim.rhs)))
        if isinstance(self.claim.lhs.body, sp.Abs):
            result.note = "the left side is the limit of the error over its rate"
        return result


def _as_totals(model: t.Model, size: sp.Symbol) -> t.Model:
    """A binomial count of a growing number of trials is the total of those trials."""
    for draw in model.draws:
        if isinstance(draw.law, Binomial) and draw.variable.is_Symbol and draw.law.args[0].has(size):
            (count, chance), trial, i = draw.law.args, t.Family(f"#trial of {draw.variable}"), t.symbol("#i")
            trials = t.Draw(trial[i], Bernoulli(chance), ((i, sp.S.One, count),))
            model = replace(model, draws=tuple(trials if each == draw else each for each in model.draws))
            model += t.Model.of(t.Definition(draw.variable, t.SumOver(trial[i], i, 1, count)))
    return model


class _Averages:
    """A limit in which each mean or variance is of a function of one total of independent draws."""

    def __init__(self, limit: t.LimitOf, model: t.Model) -> None:
        body, self.size = model.unfold(limit.body), limit.variable
        self.means = [each for each in t.subterms(body) if isinstance(each, t.Conditional)]
        is_plain = (
            isinstance(x, t.Expect | t.Variance) and not x.given and not x.is_Matrix for x in self.means
        )
        if limit.point is not sp.oo or not self.means or not all(is_plain):
            raise Unevaluable("no means to expand")
        self.outline = Outline([each.body for each in self.means], self.size, model)
        if len(self.outline.totals) != 1 or self.outline.normals or self.outline.exponentials:
            raise Unevaluable("not a function of one total")
        if self.outline.has_kinks or t.contains(sp.Tuple(*self.outline.terms), t.Entry):
            raise Unevaluable("not a smooth function of the total")
        # A mean may have an expansion and yet not exist, as that of 1/X does for a normal X.
        self.doubtful = [
            x
            for x, term in zip(self.means, self.outline.terms, strict=True)
            if _poles(term) or _exponents(term)
        ]
        self.letters = [sp.Dummy(real=True) for _ in self.means]
        self.body = body.xreplace(dict(zip(self.means, self.letters, strict=True)))
        ((self.total, (self.summand, self.count)),) = self.outline.totals.items()

    def limit(self, scope: Scope) -> arb:
        if not scope.point.style.is_ordinary:
            raise Unevaluable("no sample may be large enough for such parameters")
        work.methods.add(METHOD)
        work.may_simulate = False
        self.doubtful = [each for each in self.doubtful if not self._exists(each, scope)]
        if self.doubtful:
            raise Unevaluable("a mean could not be found in a small sample, so it may not exist")
        with ctx.workprec(3 * ctx.prec):
            try:
                moments = [
                    arb(g.number(scope.scalar(t.Expect(self.summand**k)))) for k in range(1, _DEGREE + 1)
                ]
            except Undefined:
                raise Unevaluable("a draw has too few moments") from None
            error = max(1e-300, *(float(each.rad() / (1 + abs(each))) for each in moments))
            digits, cumulants = max(2, min(8, int(-math.log10(error) / 12))), _cumulants(moments)
            sizes = (fmpq(10) ** (k * digits) for k in (2, 3, 4))
            return settled([self._at(scope.bind({self.size: size}), cumulants) for size in sizes])

    def _is_tame(self, exponent: sp.Expr, scope: Scope) -> bool:
        """Whether it rises no faster than the total, so that a small sample tells if the mean exists."""
        for total in (fmpq(10**9), fmpq(-(10**9))):
            with suppress(Undefined):
                if (
                    not g.number(scope.bind({self.size: fmpq(1000), self.total: total}).scalar(exponent))
                    < 10**8
                ):
                    return False
        return True

    def _exists(self, mean: sp.Expr, scope: Scope) -> bool:
        statistic = self.outline.terms[self.means.index(mean)]
        if not all(self._is_tame(each, scope) for each in _exponents(statistic)):
            return False
        if not _exponents(statistic) and all(
            not (each / self.total).has(self.total) for each in _poles(statistic)
        ):
            with suppress(NoValue):  # a total of many positive draws is seldom near zero
                if arb(g.number(scope.scalar(t.Probability(self.summand <= 0)))).is_zero():
                    return True
        for size in (2, 3, 4):
            with suppress(NoValue, OutOfWork), work.allowance(100_000):
                checked(scope.bind({self.size: fmpq(size)}).scalar(mean))
                return True
        return False

    def _at(self, scope: Scope, cumulants: list[arb]) -> arb:
        count = arb(g.number(scope.scalar(self.count)))
        spread = (count * cumulants[1]).sqrt()
        if not spread > 10:
            raise Unevaluable("a total does not spread")
        moments = _moments([arb(0), *(count * c / spread**k for k, c in enumerate(cumulants[1:], 2))])
        places = [arb(k - _DEGREE // 2) for k in range(_DEGREE + 1)]
        powers = arb_mat([[z**k for z in places] for k in range(_DEGREE + 1)])
        weights = powers.solve(arb_mat([[each] for each in moments])).entries()
        found = []
        for mean, statistic in zip(self.means, self.outline.terms, strict=True):
            scopes = (scope.bind({self.total: count * cumulants[0] + spread * z}) for z in places)
            values = [arb(g.number(each.scalar(statistic))) for each in scopes]
            if isinstance(mean, t.Variance):
                centre = _weighted(weights, values)
                values = [(each - centre) * (each - centre) for each in values]
            found.append(_weighted(weights, values))
        return arb(g.number(scope.bind(dict(zip(self.letters, found, strict=True))).scalar(self.body)))


def _exponents(term: sp.Expr) -> list[sp.Expr]:
    """The logarithms of the random parts that may outgrow the moments that are checked."""
    fast = (
        x
        for x in term.atoms(sp.Function)
        if not isinstance(x, sp.log | sp.sin | sp.cos | sp.atan | t.NormalCdf)
    )
    powers = (x for x in term.atoms(sp.Pow) if not (x.exp.is_number and x.exp < _DEGREE / 2))
    return [
        x.args[0] if isinstance(x, sp.exp) else sp.log(abs(x)) for x in (*fast, *powers) if x.atoms(sp.Dummy)
    ]


def _poles(term: sp.Expr) -> list[sp.Expr]:
    """The random arguments of functions that are not defined everywhere."""
    powers = (each for each in term.atoms(sp.Pow) if not (each.exp.is_Integer and each.exp > 0))
    others = (each for each in term.atoms(sp.Function) if not isinstance(each, sp.exp | sp.sin | sp.cos))
    return [each.args[0] for each in (*powers, *others) if each.args[0].atoms(sp.Dummy)]


def _weighted(weights: list[arb], values: list[arb]) -> arb:
    """The highest difference of the values bounds what a polynomial through them leaves out."""
    highest = sum((-1) ** k * math.comb(_DEGREE, k) * each for k, each in enumerate(values))
    return blurred(sum(w * each for w, each in zip(weights, values, strict=True)), highest)


def _cumulants(moments: list[arb]) -> list[arb]:
    found: list[Any] = []
    for n, moment in enumerate(moments):
        found.append(moment - sum(math.comb(n, k) * found[k] * moments[n - k - 1] for k in range(n)))
    return found


def _moments(cumulants: list[arb]) -> list[arb]:
    """From the zeroth on."""
    found = [arb(1)]
    for n in range(len(cumulants)):
        found.append(sum((math.comb(n, k) * cumulants[k] * found[n - k] for k in range(n + 1)), arb(0)))
    return found


def is_about_a_remainder(claim: t.Claim, model: t.Model) -> bool:
    limit = claim.lhs
    if not isinstance(limit, t.LimitOf) or limit.is_Matrix:
        return False
    is_error = isinstance(limit.body, sp.Abs) and claim.rhs in (0, sp.oo)
    return is_error or t.contains(model.unfold(limit.body), t.Expect, t.Variance)
