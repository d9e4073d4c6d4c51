"""Which signs a term can take, given inequalities. A sign is never ruled out without a proof."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import cache, reduce
from typing import TYPE_CHECKING, Any

import sympy as sp

from derivations.algebra.extensions import extensions
from derivations.algebra.forms import (
    Base,
    Exponent,
    Form,
    Indicator,
    Logarithm,
    Monomial,
    NoForm,
    Radical,
    as_form,
    from_base,
    from_powers,
    total,
)
from derivations.hints import bounds as hints
from derivations.terms import (
    Density,
    DensityOf,
    Expect,
    IntegralOver,
    MaxOver,
    MinOver,
    Norm,
    NormalCdf,
    OrderStatistic,
    Probability,
    ProductOver,
    SumOver,
    Variance,
    is_matrix,
)
from derivations.terms.distributions import Mass

if TYPE_CHECKING:
    from derivations.algebra.context import Context

SignSet = frozenset[int]
ANY, NONZERO = frozenset({-1, 0, 1}), frozenset({-1, 1})
POSITIVE, NONNEGATIVE = frozenset({1}), frozenset({0, 1})
NEGATIVE, NONPOSITIVE = frozenset({-1}), frozenset({-1, 0})


@cache
def _product(a: SignSet, b: SignSet) -> SignSet:
    return frozenset(x * y for x in a for y in b)


@cache
def _sum(a: SignSet, b: SignSet) -> SignSet:
    return frozenset().union(*(ANY if x * y < 0 else {x or y} for x in a for y in b))


def _times(sets: Iterable[SignSet]) -> SignSet:
    result = POSITIVE
    for each in sets:
        result = result if each is POSITIVE else _product(result, each)
    return result


def _plus(sets: Iterable[SignSet]) -> SignSet:
    return reduce(_sum, sets)


def _of_number(number: Any) -> SignSet:
    return POSITIVE if number > 0 else NEGATIVE if number < 0 else frozenset({0})


def _raised(signs: SignSet, power: Exponent) -> SignSet:
    if isinstance(power, Form):
        return (signs | POSITIVE) if signs <= NONNEGATIVE else (signs | NONZERO)
    if isinstance(power, Fraction) or power % 2 == 0:
        signs = frozenset(map(abs, signs))
    return (signs - {0} or ANY) if power < 0 else signs


class Signs:
    """The inequalities of one context, each stored as a sum that is at least zero."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.bounds: dict[Form, bool] = {}  # true if the sum is strictly above zero
        self.nonzero: set[Base] = set()
        self._known: dict[Base, SignSet] = {}
        self._added: set[tuple[Form, SignSet]] = set()
        self._learned: set[sp.Basic] = set()

    def inherit(self, outer: Signs) -> None:
        self.bounds, self.nonzero, self._known = dict(outer.bounds), set(outer.nonzero), outer._known
        self._added = set(outer._added)
        self._forget()

    def add(self, form: Form, signs: SignSet) -> None:
        """Record that `form` takes only these signs."""
        if (form, signs) in self._added:
            return
        self._added.add((form, signs))
        scale, powers = form.factored()
        if 0 not in signs:
            self.nonzero.update(base for base, power in powers.items() if not isinstance(power, Form))
            self._forget()
        if signs >= NONZERO:
            return
        # Keep only the factors whose sign is still open.
        rest = as_form(1 if (scale > 0) == (1 in signs) else -1)
        for base, power in powers.items():
            known = self.of_power(base, power)
            if known == NEGATIVE or (known == NONPOSITIVE and 0 not in signs):
                rest = -rest
            elif known != POSITIVE:
                rest *= from_powers({base: abs(power) if isinstance(power, int) else power})
        if rest.number is None and not rest.below:
            self.bounds[rest] = self.bounds.get(rest, False) or 0 not in signs
            if 0 not in signs and self.context.is_whole(rest):
                self.bounds.setdefault(rest - 1, False)
            self._forget()

    def _forget(self) -> None:
        self._known = {base: signs for base, signs in self._known.items() if len(signs) == 1}

    def learn(self, term: sp.Basic) -> None:
        """Keep a sign that is plain from how a sum is written and that expanding it would hide."""
        if term in self._learned or not (
            term.is_Add or term.is_Mul or term.is_Pow or isinstance(term, SumOver)
        ):
            return
        self._learned.add(term)
        for part in () if isinstance(term, SumOver) else term.args:
            self.learn(part)
        if (term.is_Add or isinstance(term, SumOver)) and not (signs := self._as_written(term)) >= NONZERO:
            form = self.context.form(term)
            is_new = len(form.terms) > 1 and signs != {0} and not self.evident(form) <= signs
            if is_new and self._is_total(term):
                self.add(form, signs)

    def _is_total(self, term: Any) -> bool:
        """Whether `term` is defined wherever the facts hold. If not, its sign is no fact about them."""
        if isinstance(term, SumOver):
            return self.context.inside(term, 0).signs._is_total(term.body)
        if term.is_Pow and not (term.exp.is_Integer and term.exp > 0):
            is_allowed = self.of(term.base) <= (NONZERO if term.exp.is_Integer else POSITIVE)
        elif isinstance(term, sp.log | sp.gamma):
            is_allowed = self.of(term.args[0]) <= POSITIVE
        else:
            is_allowed = not term.is_Function or isinstance(term, sp.exp | sp.Abs)
        return is_allowed and (is_matrix(term) or all(map(self._is_total, term.args)))

    def of(self, term: sp.Basic) -> SignSet:
        """The signs that `term` can take where it is defined."""
        if term.is_Rational:
            return _of_number(term.p)
        if term.is_Number:
            return ANY if term is sp.nan else _of_number(term)
        try:
            if len(signs := self._as_written(term)) == 1:
                return signs
            self.learn(term)
            return signs & self.of_form(self.context.form(term))
        except NoForm:
            return ANY

    def _as_written(self, term: Any) -> SignSet:
        if term.is_Add:
            return _plus(map(self.of, term.args))
        if term.is_Mul:
            return _times(map(self.of, term.args))
        if term.is_Pow:
            power = self.context.form(term.exp).exponent
            return _raised(self.of(term.base), power) | self._hidden_zero(term.base, power)
        return self._of_kind(term)

    def _of_kind(self, term: Any) -> SignSet:
        context = self.context
        if is_matrix(term):
            return ANY
        match term:
            case sp.exp():
                return NONNEGATIVE if self._may_sink(term.args[0]) else POSITIVE
            case sp.NumberSymbol() | NormalCdf():
                return POSITIVE
            case sp.Abs():
                return _raised(self.of(term.args[0]), 2)
            case sp.gamma() | sp.factorial() if (
                self.of(term.args[0] + int(isinstance(term, sp.factorial))) <= POSITIVE
            ):
                return POSITIVE
            case sp.polygamma() if term.args[0] == 1 and self.of(term.args[1]) <= POSITIVE:
                return POSITIVE
            case sp.sin() | sp.cos():
                angle = term.args[0] + (sp.pi / 2 if isinstance(term, sp.cos) else 0)
                return POSITIVE if self.of(angle) == self.of(sp.pi - angle) == POSITIVE else ANY
            case sp.Piecewise():
                cases = (self._of_case(*each) for each in term.args)
                return frozenset().union(*cases)
            case sp.atan() | sp.sign():
                return self.of(term.args[0])
            case sp.Max() | sp.Min():
                sets, pick = [self.of(each) for each in term.args], max if isinstance(term, sp.Max) else min
                return reduce(lambda a, b: frozenset(pick(x, y) for x in a for y in b), sets)
            case Variance() if not term.given and self._is_spread_out(term.body):
                return POSITIVE
            case Variance() | Probability() | Density() | DensityOf() | Norm():
                return NONNEGATIVE
            case Mass():
                return NONNEGATIVE
            case OrderStatistic():
                return context.inside(term.sample, 0).sign(term.sample.body)
            case Expect() | MaxOver() | MinOver():
                return _plus([context.inside(term, 0).sign(term.body)] * 2)
            case SumOver() | IntegralOver():
                signs = _plus([context.inside(term, 0).sign(term.body)] * 2)
                if signs == ANY:
                    return ANY
                span = self.of(term.upper - term.lower + int(isinstance(term, SumOver)))
                return _times(
                    [signs, span if isinstance(term, IntegralOver) or span <= POSITIVE else NONNEGATIVE]
                )
            case ProductOver():
                signs = context.inside(term, 0).sign(term.body)
                return _times([signs, signs]) | signs | POSITIVE if term.upper.is_finite else ANY
            case sp.Trace() | sp.Determinant():
                return extensions.scalar_signs(term, context)
        return ANY

    def _is_spread_out(self, term: Any) -> bool:
        """Whether this is a draw from a law with a density, and so is no constant."""
        draw = self.context.model.draw_of(term) if term.is_Symbol else None
        return draw is not None and draw.variable == term and not draw.law.support.integer

    def _of_case(self, value: sp.Basic, condition: sp.Basic) -> SignSet:
        signs = self.of(value)
        return signs if len(signs) == 1 else signs & self.context.assuming(condition).sign(value)

    def of_form(self, form: Form) -> SignSet:
        if len(signs := self.evident(form)) == 1:
            return signs
        scale, powers = form.factored()
        signs &= _times([_of_number(scale), self._of_monomial(frozenset(powers.items()))])
        if signs >= NONZERO and len(powers) > 1 and len(form.terms) > 1:
            below = _times(self.of_power(base, -power) for base, power in form.below.items())
            signs &= _times([self._by_search(Form(form.terms)), below])
        return signs

    def _of_monomial(self, monomial: Monomial) -> SignSet:
        return _times([self.of_power(base, power) for base, power in monomial])

    def of_power(self, base: Base, power: Exponent) -> SignSet:
        if type(power) is int and power == 1:
            return self.of_base(base)
        return _raised(self.of_base(base), power) | self._hidden_zero(base, power)

    def _hidden_zero(self, base: Base, power: Exponent) -> SignSet:
        """A binomial coefficient is written with 1/Γ, and a product as exp Σ log. Both can be zero."""
        if isinstance(power, Form):
            vanishes = base is sp.E and self._may_sink(power.expr)
        else:
            vanishes = power < 0 and self._may_have_pole(base.expr if isinstance(base, Form) else base)
        return frozenset({0} if vanishes else ())

    def _may_have_pole(self, term: Any) -> bool:
        if isinstance(term, sp.gamma | sp.factorial):
            return not self.of(term.args[0] + int(isinstance(term, sp.factorial))) <= POSITIVE
        if isinstance(term, sp.Pow):
            return not term.exp.is_negative and self._may_have_pole(term.base)
        return isinstance(term, sp.Add | sp.Mul | sp.Abs) and any(map(self._may_have_pole, term.args))

    def _may_sink(self, term: Any, is_summed: bool = False) -> bool:
        """Whether a sum in `term` may take the logarithm of zero."""
        if isinstance(term, SumOver):
            return term.has(sp.log) and self.context.inside(term, 0).signs._may_sink(term.body, True)
        if isinstance(term, sp.log):
            return is_summed and 0 in self.of(term.args[0])
        return (term.is_Add or term.is_Mul) and any(self._may_sink(each, is_summed) for each in term.args)

    def evident(self, form: Form) -> SignSet:
        """Signs that follow from those of the monomials alone."""
        if not form:
            return frozenset({0})
        top = _plus([_product(_of_number(c), self._of_monomial(each)) for each, c in form.terms.items()])
        if not form.below:
            return top
        return _times([top, *(self.of_power(base, -power) for base, power in form.below.items())])

    def is_known(self, base: Base) -> bool:
        return base in self._known

    def of_base(self, base: Base) -> SignSet:
        if isinstance(base, int):
            return _of_number(base)
        if (signs := self._known.get(base)) is None:
            self._known[base] = ANY  # what a question about itself, asked on the way, is told
            signs = self._intrinsic(base) - ({0} if base in self.nonzero else set())
            self._known[base] = signs
            if len(signs) > 1:
                signs &= self._by_search(from_base(base))
            self._known[base] = signs
        return signs

    def _intrinsic(self, base: Base) -> SignSet:
        match base:
            case Indicator():
                return NONNEGATIVE
            case Logarithm():
                return self.of_form(from_base(base.of) - 1)
            case Radical():
                return self._of_kind(base.expr) & self._of_constant(base.expr)
            case Form():
                return self.evident(base) & self._of_constant(base.expr) & self._by_logarithms(base)
        return self._of_kind(base) & self._of_constant(base)

    @staticmethod
    def _of_constant(expr: sp.Expr) -> SignSet:
        if not expr.is_number:
            return ANY
        return POSITIVE if expr.is_positive else NEGATIVE if expr.is_negative else ANY

    def _by_logarithms(self, form: Form) -> SignSet:
        """A difference of two positive monomials has the sign of the difference of their logarithms."""
        logs = sum([(type(b), n) for b, n in each] == [(Logarithm, 1)] for each in form.terms)
        if not form.below and logs and len(form.terms) in (logs, 2):
            return self.of(sp.exp(form.expr, evaluate=False) - 1)
        if len(form.terms) != 2 or form.below or self.evident(form) != ANY:
            return ANY
        plus, minus = sorted(form.summands(), key=lambda each: -min(each.terms.values()))
        is_power = any(
            not isinstance(n, int) or abs(n) > 1 or base is sp.E for each in form.terms for base, n in each
        )
        if not is_power or self.evident(plus) != POSITIVE or self.evident(minus) != NEGATIVE:
            return ANY
        return self.of(sp.log(plus.expr, evaluate=False) - sp.log((-minus).expr, evaluate=False))

    def _by_search(self, form: Form) -> SignSet:
        if form.below:
            return ANY
        for sense in (1, -1):
            if (strict := self._least(form * sense)) is not None:
                return frozenset({sense} if strict else {0, sense})
        return self._of_quadratic(form)

    def _least(self, goal: Form) -> bool | None:
        """Check a hint: nonnegative multiples of the bounds, without which `goal` is evidently at least zero.

        True if `goal` is positive, False if only nonnegative, None if neither is shown.
        """
        if (parts := hints.parts_of(goal, self)) is None:
            return None
        signs = [self.evident(goal - total(scale * bound for scale, bound in parts))]
        for scale, bound in parts:
            signs.append(_product(self.evident(scale), POSITIVE if self.bounds[bound] else NONNEGATIVE))
        return POSITIVE in signs if all(each <= NONNEGATIVE for each in signs) else None

    def _of_quadratic(self, form: Form) -> SignSet:
        """a x² + b x + c has the sign of a when the discriminant is not positive."""
        squared = {base for each in form.terms for base, n in each if n == 2 and isinstance(base, sp.Basic)}
        for x in sorted(squared, key=sp.default_sort_key):
            parts: dict[Exponent, Form] = dict.fromkeys(range(3), as_form(0))
            for monomial, c in form.terms.items():
                power = dict(monomial).get(x, 0)
                parts[power] = parts.get(power, as_form(0)) + Form({monomial - {(x, power)}: c})
            if len(parts) == 3 and parts[1] and len(lead := self.of_form(parts[2])) == 1:
                room = self.of_form(parts[2] * parts[0] * 4 - parts[1] ** 2)
                return _times([lead, room]) | lead if room <= NONNEGATIVE else ANY
        return ANY
