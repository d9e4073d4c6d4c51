"""A statistic at a size such as 10⁴⁸, where a few standard normal or exponential numbers decide its value."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import sympy as sp
from flint import arb, fmpq

from derivations import laws
from derivations import terms as t
from derivations.terms.quantiles import Quantile
from numeric.evidence.points.point import Scope
from numeric.evidence.values import graph as g
from numeric.evidence.values.scalars import blurred
from numeric.evidence.values.work import Divergent, Undefined, Unevaluable, work

METHOD = "large samples"
_SLACK = t.symbol("#slack")  # any number between -1000 and 1000, for what a theorem leaves out
_DIGITS_OF_SIZE = 48


class Outline:
    """Terms with a letter for each total, extreme, order statistic and draw in them."""

    def __init__(self, terms: Sequence[Any], size: sp.Symbol, model: t.Model) -> None:
        self.size, self.model = size, model
        self.totals: dict[sp.Symbol, tuple[sp.Expr, sp.Expr]] = {}  # one term of it, and their number
        self.normals: dict[Any, sp.Symbol] = {}  # standard normal numbers that are independent of all else
        self.exponentials: dict[Any, sp.Symbol] = {}
        self.spreads: list[sp.Expr] = []  # variances that must be huge for a count to be near normal
        self._sources: dict[Any, set[Any]] = {}
        tied = (
            x for x in map(model.unfold, model.facts) if isinstance(x, sp.Eq | sp.Lt | sp.Le | sp.Gt | sp.Ge)
        )
        if any(
            isinstance(x, sp.Eq) and x.has(size) or not x.is_Equality and x.gts != size and x.lts.has(size)
            for x in tied
        ):
            raise Unevaluable("a given ties the size to something else")
        self.terms = [self._outlined(model.unfold(each)) for each in terms]
        if len({count for _, count in self.totals.values()}) > 1:
            raise Unevaluable("the samples have different sizes")
        self.is_joint_law_known = all(len(kinds) == 1 for kinds in self._sources.values())

    @property
    def has_kinks(self) -> bool:
        kinds = (sp.Abs, sp.sign, sp.Max, sp.Min, sp.Piecewise, sp.floor, sp.ceiling)
        return any(each.atoms(sp.Dummy) for each in sp.Tuple(*self.terms).atoms(*kinds))

    def _outlined(self, term: Any) -> Any:
        if not self.model.is_random(term):
            return term
        if isinstance(term, t.ProductOver):
            return sp.exp(self._outlined(t.SumOver(sp.log(term.body), *term.args[1:])))
        if isinstance(term, t.SumOver):
            return self._total(term)
        if isinstance(term, t.ArgMax | t.Select):
            return self._outlined(self._most_likely(term))
        if isinstance(term, t.OrderStatistic):
            return self._ranked(term.sample, term.rank)
        if isinstance(term, t.MaxOver | t.MinOver):
            return self._ranked(t.Each(*term.args), term.upper if isinstance(term, t.MaxOver) else sp.S.One)
        if isinstance(term, sp.Symbol):
            return self._draw(term)
        if isinstance(term, t.Deriv) and self._is_of_members(term.args[0]):
            return term  # a score, which is just another function of one draw
        if isinstance(term, t.Operator) and not isinstance(term, t.Call | t.Entry):
            raise Unevaluable("the judge does not know this statistic in large samples")
        return (
            term
            if isinstance(term, t.Entry)
            else t.with_children(term, list(map(self._outlined, t.children(term))))
        )

    def _is_of_members(self, term: Any) -> bool:
        """Whether all that is random in it is single members of samples."""
        random = (each for each in t.subterms(term) if self.model.is_random(each))
        return not any(isinstance(x, sp.Symbol | t.Operator) and not isinstance(x, t.Entry) for x in random)

    def _note(self, term: Any, kind: Any) -> None:
        for name in self.model.mentions(term) & self.model.random:
            self._sources.setdefault(name, set()).add(kind)

    def _total(self, term: t.SumOver) -> sp.Expr:
        i, inner = term.variable, self._outlined(term.body)
        letters = {*self.totals, *self.normals.values(), *self.exponentials.values(), self.size}
        found = sp.S.Zero
        for part in sp.Add.make_args(
            sp.expand(inner, power_exp=False, force=True) if inner.has(*letters) else inner
        ):
            c, summand = part.as_independent(i, as_Add=False)
            bare = summand.xreplace(
                {x: sp.Dummy() for x in summand.atoms(t.Entry) if self._is_drawn_at(x, i)}
            )
            if bare.has(i, t.Entry, *letters) or term.lower != 1:
                raise Unevaluable("the terms of a sum may not be independent with one law")
            key = t.substitute(summand, {i: sp.S.One}), term.upper
            letter = next((x for x, each in self.totals.items() if each == key), sp.Dummy(real=True))
            self.totals |= {letter: key} if summand.has(i) else {}
            self._note(summand, "total")
            found += c * (letter if summand.has(i) else term.upper * summand)
        return found

    def _is_drawn_at(self, member: t.Entry, i: sp.Symbol) -> bool:
        """Whether it is the ith of a sample whose law is fixed, but for the ith of another."""
        if member.indices != (i,) or member.family not in self.model.random:
            return False
        if member.family in self.model.arbitrary:
            laws_ = (x for x in self.model.facts if isinstance(x, t.Every) and x.has(member.family))
            kinds = {type(x.subject) for x in laws_ if x.has(t.LawOf) or isinstance(x.subject, t.Independent)}
            return kinds >= {sp.Eq, t.Independent}
        draw = self.model.draw_of(member)
        if draw is None or not draw.ranges:
            return False
        law = self.model.unfold(draw.law_at(member))
        rest = law.xreplace(
            {x: sp.Dummy() for x in law.atoms(t.Entry) if x != member and self._is_drawn_at(x, i)}
        )
        return not self.model.is_random(rest) and not rest.has(i, self.size)

    def _law_in(self, sample: Any) -> Any:
        is_sample = isinstance(sample, t.Each) and isinstance(sample.body, t.Entry) and sample.lower == 1
        draw = (
            is_sample and self._is_drawn_at(sample.body, sample.variable) and self.model.draw_of(sample.body)
        )
        if not draw or self.model.is_random(draw.law) or draw.law.shape:
            raise Unevaluable("a sample has no one stated law")
        return self.model.unfold(draw.law)

    def _most_likely(self, term: Any) -> sp.Expr:
        """The truth, and one step of Fisher's scoring from it."""
        best, place = (term.optimum, int(term.position)) if isinstance(term, t.Select) else (term, 0)
        likelihood = best.body if isinstance(best, t.ArgMax) else None
        if (
            not isinstance(likelihood, t.Density)
            or likelihood.variables != likelihood.values
            or likelihood.given
        ):
            raise Unevaluable("the judge knows no optimum in large samples but that of the likelihood")
        sample, x = likelihood.variables[0], sp.Dummy(real=True)
        law, parameters = self._law_in(sample), best.bound
        ends, log = sp.Tuple(law.support.lower, law.support.upper), sp.log(law.density(x))
        if (
            len(likelihood.variables) > 1
            or ends.has(*parameters)
            or log.has(sp.Abs, sp.Piecewise, t.Operator)
        ):
            raise Unevaluable("the likelihood is not a regular one")
        scores = sp.Matrix([t.Deriv(log, each) for each in parameters])
        information = sp.Matrix(
            [[t.ExpectUnder((a * b).xreplace({x: _DRAW}), _DRAW, law) for a in scores] for b in scores]
        )
        weights = information.adjugate()[place, :] / information.det()
        totals = sp.Matrix([t.SumOver(each.xreplace({x: sample.body}), *sample.args[1:]) for each in scores])
        return parameters[place] + ((weights * totals)[0] + _SLACK) / sample.upper

    def _ranked(self, sample: Any, rank: sp.Expr) -> sp.Expr:
        law, count = self._law_in(sample), sample.upper
        if law.support.integer:
            raise Unevaluable("an order statistic of counts")
        if rank in (1, count):
            noise = self.exponentials.setdefault((sample.body.family, rank), sp.Dummy(real=True))
            self._note(sample, noise)
            return Quantile(law, 1 - sp.exp(-noise / count) if rank == 1 else sp.exp(-noise / count))
        share = (rank / count).xreplace({self.size: sp.Integer(10**60)})
        if not share.is_Number or not 0.001 < share < 0.999:
            raise Unevaluable("an order statistic whose place in the sample is not known")
        noise = self.normals.setdefault((sample.body.family, round(float(share), 12)), sp.Dummy(real=True))
        self._note(sample, noise)
        return Quantile(
            law, rank / count + noise * sp.sqrt(rank * (count - rank) / count**3) + _SLACK / count
        )

    def _draw(self, name: sp.Symbol) -> sp.Expr:
        draw = self.model.draw_of(name)
        law = self.model.unfold(draw.law) if draw else None
        if law is None or self.model.is_random(law) or type(law) not in _MOMENTS:
            raise Unevaluable("the judge does not know this law in large samples")
        mean, variance, spread = _MOMENTS[type(law)](*law.args)
        self.spreads.append(spread)
        return mean + sp.sqrt(variance) * self.normals.setdefault(name, sp.Dummy(real=True))


_DRAW = t.symbol("#one")
# The mean, the variance, and what must be large for the law to be near normal.
_MOMENTS: dict[type, Callable[..., Any]] = {
    laws.Normal: lambda mean, variance: (mean, variance, sp.Integer(10**60)),
    laws.Binomial: lambda n, p: (n * p, n * p * (1 - p), n * p * (1 - p)),
    laws.Poisson: lambda rate: (rate, rate, rate),
    laws.ChiSquare: lambda k: (k, 2 * k, k),
    laws.Gamma: lambda shape, rate: (shape / rate, shape / rate**2, shape),
    laws.StudentT: lambda k: (sp.S.Zero, sp.S.One, k),
}


class HugeSample:
    """An outline at one point. `noise` lists standard normal numbers, and then exponential ones."""

    def __init__(self, outline: Outline, scope: Scope) -> None:
        if not scope.point.style.is_ordinary:
            raise Unevaluable("no sample may be large enough for such parameters")
        work.methods.add(METHOD)
        work.may_simulate = False
        self.outline, self.scope = outline, scope
        summands = [summand for summand, _ in outline.totals.values()]
        try:
            self.means = [g.number(scope.scalar(t.Expect(each))) for each in summands]
            self.root = _root(
                [[self._covariance(a, b) for b in summands[: j + 1]] for j, a in enumerate(summands)]
            )
        except Undefined:
            raise Unevaluable("a draw has no finite variance") from None
        self.normals = len(self.root[0]) + len(outline.normals) if summands else len(outline.normals)
        self.exponentials = len(outline.exponentials)
        error = max((float(arb(x).rad()) for x in self.means), default=0)
        digits = min(_DIGITS_OF_SIZE, -2 * math.log10(error) - 18 if error else math.inf)
        digits = max(8, int(min(digits, 32) if self.exponentials else digits)) // 8
        self.sizes = [fmpq(10) ** (k * digits) for k in (4, 6, 8)]
        largest = scope.bind({outline.size: self.sizes[-1]})
        if not all(g.number(largest.scalar(each)) > self.sizes[-1] / 10**4 for each in outline.spreads):
            raise Unevaluable("a law does not come near a normal one")

    def _covariance(self, first: sp.Expr, second: sp.Expr) -> arb:
        return arb(g.number(self.scope.scalar(t.Covariance(first, second))))

    def at(self, size: fmpq, noise: Sequence[Any]) -> Scope:
        outline, names = self.outline, {self.outline.size: size, _SLACK: arb(0, 1000)}
        for (letter, (_, upper)), mean, row in zip(
            outline.totals.items(), self.means, self.root, strict=True
        ):
            count = g.number(self.scope.bind(names).scalar(upper))
            if not count > size / 1000:
                raise Unevaluable("a sample does not grow")
            names[letter] = count * mean + arb(count).sqrt() * sum(
                x * z for x, z in zip(row, noise, strict=False)
            )
        others = [*outline.normals.values(), *outline.exponentials.values()]
        return self.scope.bind(names | dict(zip(others, noise[len(noise) - len(others) :], strict=True)))

    def limit(self, term: sp.Expr, noise: Sequence[Any]) -> arb:
        return settled([self.value(term, size, noise) for size in self.sizes])

    def value(self, term: sp.Expr, size: fmpq, noise: Sequence[Any]) -> arb:
        try:
            return arb(g.number(self.at(size, noise).scalar(term)))
        except Divergent:
            raise Unevaluable("a part of the statistic has no value") from None


def settled(values: Sequence[arb]) -> arb:
    """The limit of values at three sizes, each at least a hundred times the last."""
    first, second, third = values
    early, late = abs(second - first), abs(third - second)
    if late.contains(0) and late < 1e-3 * (1 + abs(third).lower()) or late < early / 8:
        return blurred(third, late)
    if abs(third) > 8 * abs(second) > 64 * abs(first) and abs(third) > 1000:
        raise Divergent("the statistic grows without bound", 1 if third > 0 else -1)
    raise Unevaluable("a limit is approached too slowly, or not at all")


def _root(lower: list[list[arb]]) -> list[list[arb]]:
    """The rows of a square root of a covariance matrix, with a column for each direction that it spans."""
    rows: list[list[arb]] = [[] for _ in lower]
    for j, own in enumerate(lower):
        if (pivot := own[j] - sum(x * x for x in rows[j])) > 0:
            known = list(rows[j])
            for k, row in enumerate(rows):
                shared = sum(a * b for a, b in zip(row, known, strict=True))
                row.append(arb(0) if k < j else (lower[k][j] - shared) / pivot.sqrt())
        elif not abs(pivot) <= 1e-12 * abs(own[j]).abs_upper():
            raise Unevaluable("a variance could not be computed accurately enough")
    return rows
