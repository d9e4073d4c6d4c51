"""Inequalities: take multiples of known ones from the gap between the sides, until its sign is plain."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain as joined
from typing import Any

import sympy as sp

from derivations.algebra import Context, Form, NoForm
from derivations.algebra.forms import ONE, Logarithm, Radical, base_expr, from_powers, total
from derivations.algebra.signs import ANY, NONNEGATIVE, POSITIVE, SignSet
from derivations.kernel.algebraic import comparison, simplify
from derivations.rules import Derivation
from derivations.rules.inequalities import by_cases, by_rising, every_term, from_bounds, termwise_bound
from derivations.tactics.chain import Chain
from derivations.tactics.inequalities.theorems import Theorems
from derivations.tactics.inequalities.totals import switches
from derivations.tactics.presentation.tidy import speller
from derivations.terms import (
    SENSES,
    Entry,
    Formula,
    MaxOver,
    MinOver,
    NormalCdf,
    Probability,
    SumOver,
    instance,
    is_data_sum,
    subterms,
)

Support = list[tuple[Form, Derivation]]  # lemmas, each with the multiple of its own gap that is taken away
MOST_CASES = 5
DEEPEST = 3  # totals, cases and changes of scale within one another
_LONGEST_FACTOR = 4
_PATIENCE = 250  # rules tried for one inequality


def compare(chain: Chain, other: sp.Expr, relation: str) -> bool:
    """Carry the chain's term across to `other`."""
    if chain.apply(comparison[relation], other, assume=False):
        return True
    if relation not in SENSES or chain.term.is_Matrix or other.is_Matrix:
        return False
    sums = (each for each in subterms(sp.Tuple(chain.term, other)) if isinstance(each, SumOver))
    if any(each.has(sp.Piecewise) and not is_data_sum(each) for each in sums):
        return False  # a probability that has no closed form: the theorems fit it only as it was written
    return chain.attempt(_Search(chain, other, relation, DEEPEST, chain.search.attempts + _PATIENCE).run)


def in_each_case(chain: Chain, other: sp.Expr, relation: str) -> bool:
    tests = switches(chain.context.model.unfold(sp.Tuple(chain.term, other)))
    is_fit = relation in by_cases and 0 < len(tests) <= MOST_CASES
    # x ≤ 0 and x ≥ 0 overlap in a point, which is seen to be one only if it is a case of its own.
    gaps = [each.gts - each.lts for each in tests if isinstance(each, sp.Le | sp.Ge)]
    points = [sp.Eq(gap, 0, evaluate=False) for at, gap in enumerate(gaps) if -gap in gaps[:at]]
    return is_fit and chain.apply(by_cases[relation], other, points + tests, assume=False)


def equal_by_cases(left: Chain, right: Chain) -> bool:
    """Settle the cases of an equation. Inside a sum, write an extreme of two with an absolute value."""
    if in_each_case(left, right.term, "="):
        return True
    if not sp.Tuple(left.term, right.term).has(sp.Abs):
        return False
    for side in (left, right):
        for each in (each for each in side.term.atoms(sp.Max, sp.Min) if len(each.args) == 2):
            a, b = each.args
            half = (a + b + abs(a - b) * (1 if isinstance(each, sp.Max) else -1)) / 2
            side.apply(by_cases["="], half, switches(each), at=each)
    return left.apply(simplify, right.term)


def _slack(lemma: Derivation, context: Context) -> Form:
    return (context.form(lemma.start) - context.form(lemma.result)) * SENSES[lemma.relation]


def _pivots(form: Form) -> list[tuple[Any, Any]]:
    """The powers in a form that are more than powers of plain variables."""
    powers = {pair for monomial in form.terms for pair in monomial}
    found = [(b, n) for b, n in powers if isinstance(n, Form) or not isinstance(b, sp.Symbol | Entry | int)]
    return sorted(found, key=lambda pair: from_powers(dict([pair])).expr.sort_key())


def _added(form: Form) -> Form:
    return total(Form({each: c}, form.below) for each, c in form.terms.items() if c > 0)


def _coefficient(form: Form, pivot: tuple[Any, Any]) -> Form:
    return total(Form({each - {pivot}: c}, form.below) for each, c in form.terms.items() if pivot in each)


class _Search:
    def __init__(self, chain: Chain, other: sp.Expr, relation: str, depth: int, limit: int) -> None:
        self.chain, self.other, self.relation, self.depth, self.limit = chain, other, relation, depth, limit
        self.context, self.sense, self.weak = chain.context, SENSES[relation], relation[0] + "="
        self.theorems = Theorems(chain, other, relation, limit)

    def run(self) -> bool:
        chain, context = self.chain, self.context
        if in_each_case(chain, self.other, self.relation):
            return True
        if self._for_every_term():
            return True
        gap = (context.form(chain.term) - context.form(self.other)) * self.sense
        return any(self._conclude(support, gap) for support in self._supports(gap)) or self._each_case_alone()

    def _for_every_term(self) -> bool:
        """A largest value is at most a bound if each value is. The extreme may stand on either side."""
        flipped = "<=" if self.sense > 0 else ">="
        for extreme, bound, relation in (
            (self.chain.term, self.other, self.weak),
            (self.other, self.chain.term, flipped),
        ):
            if (
                self.depth
                and self.relation == self.weak
                and isinstance(extreme, MinOver if relation == ">=" else MaxOver)
            ):
                k = self.context.fresh(extreme.variable, extreme.body, bound, spare="j k l")
                renamed = extreme.func(instance(extreme, k), k, *extreme.outer)
                each = self._inner(renamed.body, bound, relation, self.context.inside(renamed, 0))
                for lemma in self.theorems.lemma(renamed, every_term[relation], each) if each else ():
                    return self.chain.apply(from_bounds[self.relation], self.other, [1], lemma)
        return False

    def _conclude(self, support: Support, gap: Form) -> bool:
        chain = self.chain
        support = [(weight, self._tidied(lemma)) for weight, lemma in support]
        (_, first), *others = support
        is_whole_story = (
            not others and first.relation == self.relation and not _slack(first, self.context) - gap
        )
        if is_whole_story and self.context.equal(chain.term, first.start):
            chain.apply(simplify, first.start)
            chain.steps += first.steps
            return chain.apply(simplify, self.other)
        weights, lemmas = zip(*support, strict=True)
        return chain.apply(from_bounds[self.relation], self.other, [each.expr for each in weights], *lemmas)

    def _tidied(self, lemma: Derivation) -> Derivation:
        side = self.chain.lemma(lemma.start)
        side.steps += lemma.steps
        side.tidy()
        return side.derivation()

    def _supports(self, gap: Form) -> Iterator[Support]:
        """One lemma, then one for each factor, then two lemmas in turn."""
        rests = []
        for weight, lemma, rest in self._reductions(gap, self._lemmas(gap)):
            if self._is_enough(rest, lemma, weight):
                yield [(weight, lemma)]
            rests.append((weight, lemma, rest))
        yield from self._by_factors(gap)
        for weight, lemma, rest in sorted(rests, key=lambda each: len(_pivots(each[2])))[:4]:
            for more, second, last in self._reductions(rest, self.theorems.about(rest)):
                if self._is_enough(last, second, more):
                    yield [(weight, lemma), (more, second)]

    def _signs(self, form: Form) -> SignSet:
        """The search for a sign is slow where it is hopeless, so only a product of short factors gets one."""
        factors = [base for base, n in form.factored()[1].items() if isinstance(base, Form) and n != 2]
        is_short = all(len(each.terms) <= _LONGEST_FACTOR for each in factors)
        return self.context.signs.of_form(form) if is_short else ANY

    def _is_enough(self, rest: Form, lemma: Derivation, weight: Form) -> bool:
        signs = self._signs(rest)
        if self.relation == self.weak:
            return signs <= NONNEGATIVE
        return signs <= (POSITIVE if "=" in lemma.relation else NONNEGATIVE)

    def _lemmas(self, gap: Form) -> Iterator[Derivation]:
        if not self.depth:
            return self.theorems.about(gap)
        termwise = self._termwise(gap) if self.relation == self.weak else ()
        if gap.expr.has(Probability, NormalCdf):  # no change of scale brings a theorem nearer to one
            return joined(self.theorems.about(gap), termwise)
        return joined(self._squared(gap), self.theorems.about(gap), termwise, self._rescaled(gap))

    def _reductions(self, gap: Form, lemmas: Iterator[Derivation]) -> Iterator[tuple[Form, Derivation, Form]]:
        for lemma in lemmas:
            if self.chain.search.attempts > self.limit:
                return
            try:
                slack = _slack(lemma, self.context)
                weights = [_coefficient(gap, each) / _coefficient(slack, each) for each in _pivots(slack)]
                weights.append(gap / slack if slack else ONE)
            except NoForm:
                continue
            for weight in dict.fromkeys(
                [*weights[:-1], ONE] if len(weights[-1].terms) > 1 else weights[::-1] + [ONE]
            ):
                if weight and self._signs(weight) <= NONNEGATIVE:
                    yield weight, lemma, gap - weight * slack

    def _inner(self, start: sp.Expr, other: sp.Expr, relation: str, context: Context) -> Chain | None:
        side = self.chain.lemma(start, context)
        if side.apply(comparison[relation], other, assume=False):
            return side
        return side if side.attempt(_Search(side, other, relation, self.depth - 1, self.limit).run) else None

    def _termwise(self, gap: Form) -> Iterator[Derivation]:
        """Bound a total by bounding its body, with the constant of the gap spread over a known total."""
        for frame, body in self.theorems.totals.gathered(gap).items():
            inside, level = frame.inside(self.context), gap - self.context.form(frame.of(body))
            floors = [sp.S.Zero] if not level else []
            for each in self.theorems.weights(frame) if level else ():
                if mass := self.context.form(frame.of(each)):
                    floors.append((-level / mass).expr * each)
            # If the left side is such a total, its body stays as written and the rest goes to the right.
            spell = speller(frame.of(body), inside).term
            own, theirs = (
                self.theorems.totals.body_of(each, frame) for each in (self.chain.term, self.other)
            )
            facing = [theirs] if frame.is_mean and None not in (own, theirs) else []
            own = spell(self.sense * body) if own is None else own
            for bound in joined(facing, (spell(own + self.sense * (floor - body)) for floor in floors)):
                if pointwise := self._inner(own, bound, self.weak, inside):
                    yield from self.theorems.lemma(frame.of(own), termwise_bound[self.weak], pointwise)

    def _squared(self, gap: Form) -> Iterator[Derivation]:
        def is_root(monomial: Any) -> bool:
            roots = (base for base, n in monomial if isinstance(n, Fraction) or isinstance(base, Radical))
            return any(not isinstance(base, int) for base in roots)

        if any(isinstance(base, Logarithm) for base, _ in _pivots(gap)):
            return
        roots = total(Form({each: c}, gap.below) for each, c in gap.terms.items() if is_root(each))
        for larger in () if not roots else (roots, gap - roots) if gap - roots else (_added(gap),):
            if self.context.signs.of_form(larger) <= NONNEGATIVE:
                yield from self._through(self.theorems.t**2, larger.expr, self._spelled(gap))

    def _rescaled(self, gap: Form) -> Iterator[Derivation]:
        """Take logarithms of powers, or exponentials of the logarithm of a sum."""
        (larger, smaller), pivots = self.theorems.written[:: self.sense], _pivots(gap)
        if any(isinstance(base, Logarithm) and base_expr(base).has(sp.exp) for base, _ in pivots):
            yield from self._through(sp.exp(self.theorems.t), larger, larger - smaller)
        elif any(isinstance(n, Form) for _, n in pivots):
            added = _added(gap)
            for large, small in ((larger, smaller), (added.expr, (added - gap).expr)):
                if self.context.sign(large) == self.context.sign(small) == POSITIVE:
                    yield from self._through(sp.log(self.theorems.t), large, large - small)
                    return

    def _through(self, curve: sp.Expr, larger: sp.Expr, gap: sp.Expr) -> Iterator[Derivation]:
        g, relation = Formula(curve, self.theorems.t), ">" + self.relation[1:]
        changed = self._spelled(self.context.form(instance(g, larger) - instance(g, larger - gap)))
        if side := self._inner(changed, sp.S.Zero, relation, self.context):
            yield from self.theorems.lemma(gap, by_rising[relation], g, larger, side)

    def _each_case_alone(self) -> bool:
        """A bound on a largest value, or on an absolute one, is two bounds that hold in every case."""
        tests, lemmas = switches(self.theorems.written), []
        if len(tests) != 1 or not self.depth or self.relation != self.weak:
            return False
        for case in (tests[0], sp.Not(tests[0])):
            there = self.context.assuming(case).form(self.sense * (self.chain.term - self.other))
            if (side := self._inner(self._spelled(there), sp.S.Zero, ">=", self.context)) is None:
                return False
            lemmas.append(side)
        return self.chain.apply(by_cases[self.relation], self.other, tests, *lemmas)

    def _spelled(self, form: Form) -> sp.Expr:
        return speller(self.chain.term, self.context).form(form)

    def _by_factors(self, gap: Form) -> Iterator[Support]:
        bases = [base for base, n in gap.factored()[1].items() if isinstance(n, int) and n % 2]
        doubtful = [each for each in bases if self.context.signs.of_base(each) >= {-1, 1}]
        support = []
        for base in (
            doubtful if self.depth and len(bases) > 1 and len(gap.terms) <= 2 * _LONGEST_FACTOR else ()
        ):
            sides = (self._inner(base_expr(base), sp.S.Zero, each, self.context) for each in (">=", "<="))
            if (side := next(filter(None, sides), None)) is None:
                return
            support.append((total([]), side.derivation()))
        if support:
            yield support
