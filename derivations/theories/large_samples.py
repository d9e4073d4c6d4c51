"""A statistic of a large sample, as a function of a few variables whose limiting laws are known.

A total of N draws is N μ + √N Z, an extreme is a quantile at exp(-E/N), and so on. The statistic is then
expanded in powers of the size, which is the delta method and Slutsky's theorem at once.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any

import sympy as sp

from derivations import laws
from derivations import terms as t
from derivations.algebra import Context, NoForm, ancestry
from derivations.terms.quantiles import Quantile
from derivations.theories.dependence import are_independent, are_independent_across, stated_law, unknowns
from derivations.theories.expansions import Expansion, deepening, holds_for_large
from derivations.theories.normal_samples import common_law

Ask = Callable[[sp.Basic, Context], sp.Expr]  # works out a mean, a covariance or a quantile of one draw
_NOTHING = sp.Tuple()
_DEEPEST = 4


@dataclass(frozen=True)
class Statistic:
    """It is `centre + spread * noise`, or only `centre` if it is an extreme, which holds its own noise.

    Its `summand` is one term of a total. `unit` is the size beside which its deviation vanishes.
    """

    term: sp.Expr
    noise: sp.Symbol
    centre: sp.Expr
    spread: sp.Expr = sp.S.Zero
    unit: sp.Expr | None = None
    variance: sp.Expr = sp.S.One
    summand: sp.Expr | None = None
    is_exact: bool = True  # whether the noise is all that is left, and not only its leading part


def _check(condition: Any, reason: str) -> Any:
    if not condition:
        raise NoForm(reason)
    return condition


class LargeSample:
    def __init__(
        self, body: Any, size: sp.Symbol, facts: Collection[Any], context: Context, ask: Ask
    ) -> None:
        """`facts` are to be shown to hold with a chance that tends to 1."""
        _check(size.is_Symbol and holds_for_large(size, context), "the size is not free to grow")
        self.size, self.context, self.ask = size, context, ask
        self.t = sp.Symbol("the size", real=True)
        self.statistics: dict[sp.Basic, Statistic] = {}
        self.uses_spread = False  # whether a limit rests on how fast a total nears its mean
        self._ranks: dict[tuple[sp.Basic, sp.Expr], sp.Symbol] = {}
        entries = list(body) if isinstance(body, sp.MatrixBase) else [body]
        self.bodies = [self._outline(context.model.unfold(each)) for each in entries]
        self.facts = [self._outline(context.model.unfold(each)) for each in facts]

    # Finding the statistics

    def _outline(self, term: Any) -> Any:
        """The term with its sums in normal form, once each statistic in it has been noted."""
        if not self.context.model.is_random(term):
            _check(not t.contains(term, t.Conditional, t.OverIndex), "a sum that is not random")
            return term
        if isinstance(term, t.SumOver | t.ProductOver):
            if (plain := self.context.normal(term)) != term:
                return self._outline(plain)
        elif not isinstance(term, t.Operator | sp.Symbol) or isinstance(term, t.Call):
            parts = list(map(self._outline, t.children(term)))
            return t.with_children(term, parts, evaluate=False)
        if term not in self.statistics:
            self.statistics[term] = self._statistic(
                term, sp.Symbol(f"noise {len(self.statistics)}", real=True)
            )
        return term

    def _statistic(self, term: Any, noise: sp.Symbol) -> Statistic:
        if isinstance(term, t.SumOver):
            return self._total(term, noise)
        if isinstance(term, t.OrderStatistic):
            return self._ranked(term, term.sample, term.rank, noise)
        if isinstance(term, t.MaxOver | t.MinOver):
            rank = term.upper if isinstance(term, t.MaxOver) else sp.S.One
            return self._ranked(term, t.Each(*term.args), rank, noise)
        return self._draw(term, noise)

    def _limit_of(self, term: sp.Expr) -> sp.Expr:
        moving = t.substitute(self.context.model.unfold(term), {self.size: self.t})
        return deepening(lambda depth: Expansion(self.t, self.context, depth).limit(moving))

    def _count(self, run: Any) -> sp.Expr:
        _check(run.lower == 1 and self._limit_of(run.upper) is sp.oo, "a sample that does not grow")
        return run.upper

    def _total(self, term: t.SumOver, noise: sp.Symbol) -> Statistic:
        count, summand = self._count(term), t.instance(term, sp.S.One)
        _check(self._is_iid(term), "the terms of a sum may not be independent with one law")
        mean = self.ask(t.Expect(summand), self.context)
        return Statistic(term, noise, count * mean, sp.sqrt(count), count, summand=summand)

    def _is_iid(self, total: t.SumOver) -> bool:
        context, model, i = self.context, self.context.model, total.variable
        members = unknowns(total.body, (), context.inside(total, 0))
        if any(not isinstance(x, t.Entry) or x.indices != (i,) for x in members):
            return False
        if total.body.xreplace(dict.fromkeys(members, sp.Dummy())).has(i, self.size):
            return False
        if len(members) == 1 and (x := members[0].family) in model.arbitrary:
            j, k = t.symbols("j i")
            same = sp.Eq(t.LawOf(x[1]), t.LawOf(x[k]), evaluate=False)
            apart = t.Independent(sp.Tuple(x[k + 1]), sp.Tuple(t.Each(x[j], j, 1, k)), _NOTHING)
            return {t.Every(same, k), t.Every(apart, k)} <= set(context.facts)
        draws = ancestry(total.body, model)
        return (
            are_independent_across(total, _NOTHING, context)
            and len(draws) == len({name for each in draws for name in each.names})
            and all(self._is_alike(each) for each in draws)
        )

    def _is_alike(self, draw: t.Draw) -> bool:
        """Whether its law varies with the index only through other draws, and not with the size."""
        law, model = self.context.model.unfold(draw.law), self.context.model
        law = law.xreplace({x: sp.Dummy() for x in law.atoms(t.Entry) if x.family in model.random})
        return bool(draw.ranges) and law.free_symbols.isdisjoint([self.size, *(x[0] for x in draw.ranges)])

    def _ranked(self, term: Any, sample: t.Each, rank: sp.Expr, noise: sp.Symbol) -> Statistic:
        law, count = common_law(sample, _NOTHING, self.context), self._count(sample)
        _check(
            law and not law.support.integer and not self.context.depends(law, self.size), "no fixed density"
        )
        one = t.instance(sample, sp.S.One)
        if rank == 1 or self.context.equal(rank, count):
            u = self.context.fresh("u", term)
            level = 1 - sp.exp(-noise / count) if rank == 1 else sp.exp(-noise / count)
            inverse = self.ask(_quantile(one, u, self.context), self.context.assuming(u > 0, u < 1))
            return Statistic(term, noise, t.substitute(inverse, {u: level}))
        p = self._limit_of(rank / count)
        self.context.require(t.compared(p, ">", 0), t.compared(p, "<", 1))
        _check(self._limit_of((rank - p * count) / sp.sqrt(count)) == 0, "a rank that drifts")
        is_normal = isinstance(law, laws.Normal)
        centre = Quantile(law, p) if is_normal else self.ask(_quantile(one, p, self.context), self.context)
        _check(not (isinstance(law, laws.Written) and law.has(sp.Piecewise)), "a density that may jump")
        height, noise = law.density(centre), self._ranks.setdefault((sample, p), noise)
        self.context.require(t.compared(height, ">", 0))
        spread = 1 / (height * sp.sqrt(count))
        return Statistic(term, noise, centre, spread, variance=p * (1 - p), is_exact=False)

    def _draw(self, term: Any, noise: sp.Symbol) -> Statistic:
        """One draw, which is normal or is itself a total of ever more independent parts."""
        _check(isinstance(term, sp.Symbol), "a statistic that is not known")
        law = self.context.model.unfold(_check(stated_law(term, (), self.context), "no law is stated"))
        if isinstance(law, laws.Normal):
            return Statistic(term, noise, law.args[0], sp.sqrt(law.args[1]))
        count, *rest = law.args
        _check(not law.shape and self._limit_of(count) is sp.oo, "a law that does not spread")
        match law:
            case laws.StudentT():
                return Statistic(term, noise, sp.S.Zero, sp.S.One)
            case laws.Binomial() if not rest[0].has(self.size):
                mean, variance, scale = rest[0], rest[0] * (1 - rest[0]), sp.S.One
            case laws.Poisson() | laws.Gamma():
                mean, variance, scale = sp.S.One, sp.S.One, 1 / sp.Mul(*rest)
            case laws.ChiSquare():
                mean, variance, scale = sp.S.One, sp.S(2), sp.S.One
            case _:
                raise NoForm("a law that is not a total of equal parts")
        return Statistic(term, noise, scale * count * mean, scale * sp.sqrt(count), variance=variance)

    # Limits

    def limits(self, sharp: Collection[Statistic]) -> list[sp.Expr]:
        """In terms of the noises. Of a total that is not `sharp`, only the law of large numbers is used."""
        values: dict[sp.Expr, sp.Expr] = {}
        bounded: list[sp.Symbol] = []
        vanishing: list[sp.Symbol] = []
        for at, each in enumerate(self.statistics.values()):
            rest = sp.Symbol(f"rest {at}", real=True)
            if each.unit is not None and each not in sharp:
                value = each.centre + each.unit * rest
            else:
                value = each.centre + each.spread * (each.noise + (0 if each.is_exact else rest))
            values[each.term] = t.substitute(value, {self.size: self.t})
            bounded, vanishing = [*bounded, each.noise], [*vanishing, rest]
        extremes = (each.noise > 0 for each in self.statistics.values() if each.spread == 0)
        context = self.context.assuming(*extremes)

        def moving(term: Any) -> Any:
            return t.substitute(term, {**values, self.size: self.t}, evaluate=False)

        def attempt(depth: Fraction) -> list[sp.Expr]:
            expansion = Expansion(self.t, context, depth, bounded, vanishing)
            _check(all(expansion.eventually(moving(each)) for each in self.facts), "a condition may fail")
            return [expansion.limit(moving(each)) for each in self.bodies]

        found = deepening(attempt, _DEEPEST)
        _check(not sp.Tuple(*found).has(sp.oo, -sp.oo), "it grows without bound")
        return found

    def by_large_numbers(self) -> sp.Expr:
        """The limit of a function of totals, which holds almost surely."""
        _check(all(each.summand is not None for each in self.statistics.values()), "not only totals")
        return self.limits(())[0]

    def leading(self) -> list[sp.Expr]:
        """The limits, with as few totals as possible asked to have a variance."""
        totals = [each for each in self.statistics.values() if each.summand is not None]
        try:
            return self.limits(())
        except NoForm:
            found, self.uses_spread = self.limits(totals), True
        if len(sharp := [each for each in totals if sp.Tuple(*found).has(each.noise)]) < len(totals):
            with suppress(NoForm):
                found, totals = self.limits(sharp), sharp
        for each in totals:
            self._covariance(each, each)
        return found

    def noises_in(self, limits: list[sp.Expr]) -> list[Statistic]:
        found = {each.noise: each for each in self.statistics.values()}
        return [each for noise, each in found.items() if sp.Tuple(*limits).has(noise)]

    def _covariance(self, first: Statistic, second: Statistic) -> sp.Expr:
        if first is second:
            return (
                first.variance if first.summand is None else self.ask(t.Variance(first.summand), self.context)
            )
        if are_independent(first.term, second.term, _NOTHING, self.context):
            return sp.S.Zero
        is_paired = first.unit is not None and first.unit == second.unit
        _check(is_paired, "a joint law that is not known")
        return self.ask(t.Covariance(first.summand, second.summand), self.context)

    def law(self) -> laws.Law:
        found, form = self.leading(), self.context.form
        parts = _check(self.noises_in(found), "the limit is a constant")
        if any(each.spread == 0 for each in parts):
            _check(len(parts) == len(found) == 1, "an extreme beside something else")
            return _of_exponential(found[0], parts[0].noise, self.context)
        noises, spread = [each.noise for each in parts], sp.diag(*(self._covariance(x, x) for x in parts))
        for j, k in combinations(range(len(parts)), 2):
            spread[j, k] = spread[k, j] = self._covariance(parts[j], parts[k])
        origin = dict.fromkeys(noises, sp.S.Zero)
        _check(all(each.is_polynomial(*noises) for each in found), "not a polynomial in normal variables")
        centre, slopes = sp.Matrix(found).xreplace(origin), sp.Matrix(found).jacobian(noises)
        if not slopes.has(*noises):
            mean, variance = (x.applyfunc(self.context.normal) for x in (centre, slopes * spread * slopes.T))
            is_vector = len(found) > 1
            law = laws.MultivariateNormal(mean, variance) if is_vector else laws.Normal(mean[0], variance[0])
            written = (slopes * spread * slopes.T)[0]  # a sum of squares may show a sign that its form hides
            self.context.require(
                *(() if not is_vector and self.context.holds(written > 0) else law.conditions())
            )
            return law
        # The eigenvalues of a quadratic form times the covariance must all be 0 or one positive number.
        curved = slopes[0, :].jacobian(noises) * spread / 2
        is_form = not any(map(form, (*centre, *slopes.xreplace(origin)))) and not curved.has(*noises)
        _check(len(found) == 1 and is_form, "not a quadratic form")
        unit = (form((curved**2).trace()) / form(curved.trace())).expr
        _check(not any(map(form, curved**3 - unit * curved**2)), "unequal weights of squares")
        self.context.require(t.compared(unit, ">", 0))
        degrees = self.context.normal(curved.trace() / unit)
        return laws.ChiSquare(degrees) if unit == 1 else laws.Gamma(degrees / 2, 1 / (2 * unit))


def _quantile(variable: sp.Expr, level: sp.Expr, context: Context) -> t.Infimum:
    x = context.fresh("x", variable, level)
    reached = sp.Ge(t.Probability(sp.Le(variable, x, evaluate=False)), level, evaluate=False)
    return t.Infimum(sp.Piecewise((x, reached), evaluate=False), x, -sp.oo, sp.oo)


def _of_exponential(limit: sp.Expr, noise: sp.Symbol, context: Context) -> laws.Law:
    """The three laws of extremes, as functions of a standard exponential variable."""
    inside = context.assuming(noise > 0)
    slope, unit = inside.form(noise * limit.diff(noise)), inside.normal(limit.xreplace({noise: sp.S.One}))
    if not slope.expr.has(noise):
        context.require(t.compared(slope.expr, "<", 0))
        return laws.Gumbel(unit, (-slope).expr)
    power = (slope / inside.form(limit)).expr
    _check(not power.has(noise) and context.sign(power) in ({1}, {-1}), "not a law of extremes")
    context.require(t.compared(unit, ">", 0))
    if power == 1:
        return laws.Exponential(1 / unit)
    return laws.Weibull(1 / power, unit) if context.sign(power) == {1} else laws.Frechet(-1 / power, unit)
