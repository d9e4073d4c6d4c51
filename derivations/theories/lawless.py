"""Normal forms of means, probabilities, densities and entropies of variables that have no stated law.

Each becomes arithmetic on a few kinds of atom: the mean of a monomial, the probability that some events
all occur, a joint density, a joint entropy. As in a textbook, every moment that is written exists.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import sympy as sp

from derivations.algebra.context import Context
from derivations.algebra.forms import (
    ONE,
    ZERO,
    Base,
    Form,
    Indicator,
    Logarithm,
    Monomial,
    as_form,
    from_base,
    from_powers,
    product,
    total,
)
from derivations.algebra.functions import is_negated
from derivations.algebra.normal import event
from derivations.algebra.signs import NONNEGATIVE
from derivations.algebra.sums import closed, opened, separated
from derivations.terms import (
    Call,
    Covariance,
    Density,
    Each,
    Entropy,
    Entry,
    Every,
    Expect,
    Independent,
    IntegralOver,
    MutualInformation,
    Probability,
    SumOver,
    Variance,
    instance,
    is_infinite,
    substitute,
    subterms,
)
from derivations.theories.dependence import is_drawn, is_event, observed, unknowns

Given = tuple[sp.Basic, ...]


def generic_form(term: Any, context: Context) -> Form | None:
    """None unless the term is about an arbitrary variable, event or function."""
    term = context.model.unfold(term)
    if isinstance(term, SumOver | IntegralOver):
        return _linear(term, context) if term.has(Call) or not is_drawn(term, context.model) else None
    if is_drawn(term, context.model):
        return None
    given, form = _ordered(term.given), context.form
    match term:
        case Variance() | Covariance():
            first, second = term.args[0], term.args[-2]
            means = form(Expect(first, given)) * form(Expect(second, given))
            return form(Expect(first * second, given)) - means
        case Expect() | Probability():
            return _conditional_mean(term, given, context)
        case Density():
            return _density(term, context)
        case Entropy() if not any(is_event(each, context) for each in term.body):
            return _entropy({*term.body, *given}, context) - _entropy(set(given), context)
        case MutualInformation():
            first, second = term.args[:2]
            return form(Entropy(first, given)) - form(Entropy(first, (*second, *given)))
    return None


def _linear(term: Any, context: Context) -> Form | None:
    """A series or an integral of something arbitrary, with its constants outside."""
    if not term.variable.is_Symbol or context.conceals(term):
        return None
    term, ends = opened(term, context), map(context.normal, term.outer)
    parts = separated(context.inside(term, 0).form(term.body), term.variable)
    bare = term.func(0, term.variable, *ends)
    return total(c * context.atom(closed(bare.with_body(each.expr))) for c, each in parts)


def _ordered(items: Any) -> Given:
    return tuple(sorted(set(items), key=sp.default_sort_key))


def _statements(context: Context) -> Iterator[list[set[sp.Basic]]]:
    return ([set(group) for group in fact.args] for fact in context.facts if isinstance(fact, Independent))


def _factorised(variables: set[sp.Basic], context: Context) -> list[set[sp.Basic]] | None:
    """Groups a, b and c for which independence gives p(variables) = p(a) p(b) / p(c)."""
    for first, second, shared in _statements(context):
        rest = variables - shared
        if shared <= variables and rest <= first ^ second and rest & first and rest & second:
            return [variables - (second - shared), variables - (first - shared), shared]
    return None


def _entropy(items: set[sp.Basic], context: Context) -> Form:
    events = {each for each in items if is_event(each, context)}
    if items == events:
        return ZERO
    if not events and (groups := _factorised(items, context)):
        first, second, shared = (_entropy(each, context) for each in groups)
        return first + second - shared
    return context.atom(Entropy(_ordered(items - events), _ordered(events)))


def _density(term: Density, context: Context) -> Form | None:
    fixed: list[Any] = [observed(each, context.model) for each in term.given]
    if None in fixed or len(values := dict([*zip(*term.args[:2], strict=True), *fixed])) < len(
        term.variables
    ) + len(fixed):
        return None

    def joint(variables: set[sp.Basic]) -> Form:
        if groups := _factorised(variables, context):
            first, second, shared = map(joint, groups)
            return first * second / shared
        listed = _ordered(variables)
        return context.atom(Density(listed, [context.normal(values[x]) for x in listed])) if listed else ONE

    return joint(set(values)) / joint({variable for variable, _ in fixed})


def _conditional_mean(term: Any, given: Given, context: Context) -> Form:
    """The mean given an event B is E[X 1_B] / P(B). The value of a variable counts only in a probability."""
    inside, is_chance = context.inside(term, 0), isinstance(term, Probability)
    events = [
        each
        for each in given
        if is_event(each, context)
        and not isinstance(each, Each)
        and (not isinstance(each, sp.Eq) or is_chance and not is_drawn(each, context.model))
    ]
    means = _Means(tuple(each for each in given if each not in events), context, inside)
    weight = product(event(each, inside) for each in events)
    body = event(term.body, inside) if is_chance else inside.form(term.body)
    return means.of(body * weight) / means.of(weight)


def _base(factor: Form) -> tuple[Base, Any]:
    """The base and the power of a factor, unless it is a denominator."""
    powers = [pair for monomial in factor.terms for pair in monomial]
    return powers[0] if len(powers) == 1 and not factor.below else (None, 0)


class _Means:
    """Means under the same conditions. `inside` is the context of their bodies."""

    def __init__(self, given: Given, context: Context, inside: Context) -> None:
        self.given, self.context, self.inside = given, context, inside

    def open_in(self, factor: Form, *known: sp.Basic) -> set[sp.Basic]:
        return set(unknowns(factor.expr, (*self.given, *known), self.inside))

    def of(self, body: Form) -> Form:
        below = [factor**-power for factor, power in body.below.items()]
        means = []
        for monomial, c in body.terms.items():
            powers = (from_powers({b: each.exponent}) for b, n in monomial for each in as_form(n).summands())
            factors = sorted([*powers, *below], key=lambda each: each.expr.sort_key())
            moving = [each for each in factors if self.open_in(each)]
            fixed = product(each for each in factors if each not in moving)
            means.append(fixed * c * (self._of_product(moving) if moving else ONE))
        return total(means)

    def _of_product(self, factors: list[Form]) -> Form:
        ways = self._over_sum, self._of_events, self._split, self._by_tower, self._by_givens, self._by_indices
        for way in ways:
            if (found := way(factors)) is not None:
                return found
        bases = [_base(each) for each in factors]
        if all(isinstance(base, Indicator) and power == 1 for base, power in bases):
            return self.context.atom(Probability(sp.And(*(base.condition for base, _ in bases)), self.given))
        match bases:
            case [(Logarithm(of=Density() as joint), 1)] if joint.variables == joint.values:
                if not self.given and not joint.given:
                    return -self.context.form(Entropy(joint.variables))
        mean = self.context.atom(Expect(product(factors).expr, self.given))
        if len(bases) == 1 and bases[0][1] == 2:  # a variance is not negative, however it is written
            self.context.signs.add(mean - self.of(from_base(bases[0][0])) ** 2, NONNEGATIVE)
        return mean

    def _over_sum(self, factors: list[Form]) -> Form | None:
        for at, (base, power) in enumerate(map(_base, factors)):
            if isinstance(base, SumOver) and isinstance(power, int) and power > 0:
                if any(is_infinite(end) or self.context.model.is_random(end) for end in base.outer):
                    continue
                rest = product(factors[:at] + factors[at + 1 :]).expr * base ** (power - 1)
                k = self.context.fresh("k", rest, base, *self.given)
                mean = Expect(rest * instance(base, k), self.given)
                return self.context.form(SumOver(mean, k, *base.outer))
        return None

    def _of_events(self, factors: list[Form]) -> Form | None:
        """Of g < 0, g = 0 and g > 0 keep the last two, and drop an event that the others settle."""
        tests = {
            at: base.condition
            for at, (base, power) in enumerate(map(_base, factors))
            if isinstance(base, Indicator) and power == 1 and base.condition.is_Relational
        }
        for at, test in tests.items():
            others = self.inside.assuming(*(each for each in tests.values() if each != test))
            chance = as_form(1) if others.holds(test) else ZERO if others.holds(test.negated) else None
            if chance is None and isinstance(test, sp.Gt) and is_negated(self.inside.form(test.lhs)):
                rivals = (kind(*test.args, evaluate=False) for kind in (sp.Lt, sp.Eq))
                chance = 1 - total(event(each, self.inside) for each in rivals)
            if chance is not None:
                return self.of(chance * product(factors[:at] + factors[at + 1 :]))
        return None

    def _fixes(self, factor: Form, condition: sp.Basic) -> bool:
        """Whether a factor is the indicator of this event, or of one value of this variable."""
        if is_event(condition, self.context):
            return factor == event(condition, self.inside)
        base, power = _base(factor)
        if not (isinstance(base, Indicator) and power == 1 and isinstance(test := base.condition, sp.Eq)):
            return False
        rests = (self.inside.form(test.lhs + sense * condition) for sense in (1, -1))
        return not all(map(self.open_in, rests))

    def _split(self, factors: list[Form]) -> Form | None:
        """With X and Y independent given C, E[f(X) g(Y) 1_C] = E[f(X) 1_C] E[g(Y) 1_C] / P(C)."""
        for first, second, shared in _statements(self.context) if len(factors) > 1 else ():
            conditions = shared - set(self.given)
            masks = [next((each for each in factors if self._fixes(each, c)), ZERO) for c in conditions]
            rest = [each for each in factors if each not in masks]
            left = [each for each in rest if self.open_in(each) <= first]
            right = [each for each in rest if each not in left and self.open_in(each) <= second]
            if set(self.given) <= shared and all(masks) and left and right and len(left + right) == len(rest):
                joint = product(self.of(product(each + masks)) for each in (left, right))
                return joint / self.of(product(masks))
        return None

    def _by_tower(self, factors: list[Form]) -> Form | None:
        """A lone inner mean is undone. Beside another, all that it does not fix becomes one too."""
        inner = {
            at: base
            for at, (base, power) in enumerate(map(_base, factors))
            if isinstance(base, Expect | Probability) and isinstance(power, int) and power > 0
        }
        finer = {base.given for base in inner.values()}
        if len(finer) != 1 or not set(self.given) < set(known := finer.pop()):
            return None
        if any(is_event(each, self.context) for each in set(known) - set(self.given)):
            return None
        if loose := [each for each in factors if self.open_in(each, *known)]:
            fixed = product(each for each in factors if each not in loose)
            return self.of(fixed * self.inside.form(Expect(product(loose).expr, known)))
        (at, mean), *others = inner.items()
        if others or _base(factors[at])[1] > 1:
            return None
        body = event(mean.body, self.inside) if isinstance(mean, Probability) else self.inside.form(mean.body)
        return self.of(body * product(factors[:at] + factors[at + 1 :]))

    def _by_givens(self, factors: list[Form]) -> Form | None:
        """Take the mean given Z first, if the facts say something about means or independence given Z."""
        for known in _conditioned_on(self.context):
            loose = [each for each in factors if self.open_in(each, *known)]
            if loose and set(self.given) < set(known):
                inner = self.inside.form(Expect(product(loose).expr, known))
                if not any(map(_has_lone_mean, inner.terms)):  # which the tower would only undo
                    return self.of(inner * product(each for each in factors if each not in loose))
        return None

    def _by_indices(self, factors: list[Form]) -> Form | None:
        """What is given of X_i and X_j for i ≠ j, with the case i = j set apart."""
        body = product(factors)
        entries = _ordered(self.open_in(body))
        if len(entries) != 2 or not all(isinstance(x, Entry) and len(x.indices) == 1 for x in entries):
            return None
        (i,), (j,) = (each.indices for each in entries)
        same, differ = sp.Eq(i, j, evaluate=False), sp.Ne(i, j, evaluate=False)
        facts = [each for each in _when_distinct(i, j, self.context) if each not in self.context.facts]
        if not facts or (chance := event(same, self.context)) == ONE:
            return None
        mean = Expect(body.expr, self.given)
        apart = self.context.assuming(differ, *facts).form(mean)
        merged = substitute(mean, {entries[1]: entries[1].family[i]})
        return chance * self.context.form(merged) + (1 - chance) * apart if chance else apart


def _has_lone_mean(monomial: Monomial) -> bool:
    return sum(n for base, n in monomial if isinstance(base, Expect | Probability) and base.given) == 1


def _conditioned_on(context: Context) -> list[Given]:
    parts = (part for fact in context.facts for part in subterms(fact))
    groups = (
        each.args[-1] for each in parts if isinstance(each, Expect | Variance | Covariance | Independent)
    )
    found = (_ordered(each) for each in groups if each and not any(is_event(x, context) for x in each))
    return list(dict.fromkeys(found))


def _when_distinct(i: sp.Expr, j: sp.Expr, context: Context) -> Iterator[sp.Basic]:
    for fact in context.facts:
        if isinstance(fact, Every) and len(fact.indices) == 2 and isinstance(fact.subject, sp.Or):
            exceptions = {sp.Eq(*pair) for pair in permutations(fact.indices)}
            rest = sp.Or(*(each for each in fact.subject.args if each not in exceptions))
            for pair in ((i, j), (j, i)) if rest != fact.subject else ():
                yield substitute(rest, dict(zip(fact.indices, pair, strict=True)))
