"""From a term to the facts that make it defined. The kernel asks for these, and for no others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.scope import Facts, is_about_averages
from derivations.laws import Law
from derivations.terms import (
    At,
    Binder,
    Conditional,
    CrossEntropy,
    Defined,
    Density,
    Deriv,
    Divergence,
    Entropy,
    Expect,
    ExpectUnder,
    Fact,
    Formula,
    IntegralOver,
    LawOf,
    LimitOf,
    MaxOver,
    MinOver,
    Moment,
    MutualInformation,
    Norm,
    NormalCdf,
    Optimum,
    OverIndex,
    PositiveDefinite,
    PositiveSemidefinite,
    Probability,
    Skewness,
    SumOver,
    Supremum,
    Variance,
    Whole,
    children,
    compared,
    evaluated,
    fresh,
    is_infinite,
    is_matrix,
    rename,
    substitute,
    subterms,
)
from derivations.terms.asymptotics import Asymptotic
from derivations.terms.distributions import Discounted, Listed, Mass, OverValues, Span, member
from derivations.terms.matrices import invertible
from derivations.terms.operator import argument
from derivations.terms.quantiles import Quantile

# Each is found by a passage to the limit, which may fail though every part of the term has a value.
LIMITS = (
    *(IntegralOver, LimitOf, Optimum, ExpectUnder, Moment),
    *(Entropy, MutualInformation, Divergence, CrossEntropy),
)
_EVERYWHERE = (
    *(sp.exp, sp.sin, sp.cos, sp.atan, sp.sinh, sp.cosh, sp.tanh, sp.asinh, sp.erf, sp.erfc, NormalCdf),
    *(sp.Abs, sp.sign, sp.floor, sp.ceiling, sp.KroneckerDelta),
)
_KINKED = (sp.Abs, sp.sign, sp.floor, sp.ceiling, sp.Max, sp.Min, Norm)
_NOT_REAL = (sp.nan, sp.zoo, sp.I)


class Throughout(Fact):
    """The subject holds all through a place, apart from a part that carries no weight.

    A place is a binder or a mean with the body 0, the condition of a case, or a `Tuple` of weights, which
    stands for where none of them is zero.
    """

    place = argument(1)

    @property
    def free_symbols(self) -> set[sp.Basic]:
        return (self.subject.free_symbols - set(getattr(self.place, "bound", ()))) | self.place.free_symbols


def core(fact: sp.Basic) -> Any:
    """A fact without the places in which it holds."""
    return core(fact.subject) if isinstance(fact, Throughout) else fact


def is_limit(term: sp.Basic) -> bool:
    if isinstance(term, OverValues):
        return not term.is_finite_sum
    return isinstance(term, LIMITS) or isinstance(term, OverIndex) and any(map(is_infinite, term.outer))


def is_existence(fact: sp.Basic) -> bool:
    """Whether a fact says that an integral, a series, a mean, a limit or an optimum exists."""
    return isinstance(inner := core(fact), Defined) and is_limit(inner.subject)


def needs(term: sp.Basic, context: Context) -> Facts:
    """The facts which together say that `term` has a value. They depend on the model alone."""
    return _needs(context.model.unfold(term, evaluate=False), (), context)


def _needs(term: Any, moving: Facts, context: Context) -> Facts:
    """`moving` holds the variables of the derivatives that the term stands under."""
    if not children(term):
        return (sp.false,) if term in _NOT_REAL else ()
    key = (needs, term, moving)
    if key not in context.shared:
        facts = (*_of_parts(term, moving, context), *_own(term, moving, context))
        context.shared[key] = tuple(dict.fromkeys(each for each in facts if each is not sp.true))
    return context.shared[key]


def _of_parts(term: Any, moving: Facts, context: Context) -> Iterator[sp.Basic]:
    def of(*parts: sp.Basic) -> list[sp.Basic]:
        return [fact for part in parts for fact in _needs(part, moving, context)]

    match term:
        case Deriv():
            yield from _needs(term.body, (*moving, term.variable), context)
        case At():
            yield from of(term.value)
            yield from (put(fact, term.variable, term.value) for fact in of(term.body))
        case Mass():  # a given says that its factors are densities
            yield from of(term.values)
            yield from (sp.false for each in (*term.subjects, *term.given) if _is_outside(each, context))
        case Discounted():
            yield from (*of(term.state, term.discount), _sign(1 - term.discount**2, ">"))
        case OverValues():
            yield from within(term, of(term.body), context)
        case Binder():
            yield from of(*term.outer)
            yield from within(term, of(term.body), context)
        case Asymptotic():
            # Its rules check that what is random, or moves with the size, comes to have a value.
            fixed = (x for x in of(term.body) if x.is_Relational and not context.model.is_random(x))
            yield from (each for each in fixed if not each.has(term.size))
        case Conditional():
            subjects = term.args[: 1 if isinstance(term, Density) else -1]
            # A variable has a law if it has a value almost surely, whatever is then observed.
            yield from within(
                Expect(0) if isinstance(term, Density | LawOf) else term, of(*subjects), context
            )
            yield from within(Expect(0), of(*term.given), context)
            yield from of(*term.values) if isinstance(term, Density) else ()
        case sp.Piecewise():
            earlier: list[sp.Basic] = []
            for value, condition in term.args:
                yield from _where(earlier, of(condition))
                yield from _where([*earlier, condition], of(value))
                earlier.append(sp.Not(condition))
        case sp.Mul() if not is_matrix(term):
            for at, factor in enumerate(term.args):
                yield from _weighted(factor, term.args[:at] + term.args[at + 1 :], moving, context)
        case sp.Pow(base=sp.Abs() | Norm(order=2)) if term.exp.is_Rational and term.exp > 1:
            yield from of(term.base.args[0])  # such a power has no kink
        case sp.Pow() if term.exp.is_negative and term.exp.is_Integer:
            # 1/Γ is zero at the poles of Γ, which lets a series begin before its first term.
            for factor in _factors(term.base):
                yield from of(*factor.args) if isinstance(factor, sp.gamma | sp.factorial) else of(factor)
        case _:
            yield from of(*children(term))


def _is_outside(setting: Any, context: Context) -> bool:
    """Whether a slot is given a value that it plainly cannot take."""
    slot, value = member(setting).args
    if isinstance(slot.space, Listed):
        return all(context.holds(compared(value, "!=", each)) for each in slot.space.args)
    if not isinstance(slot.space, Span) or is_matrix(value):
        return False
    ends = ((sign, end) for sign, end in zip("<>", slot.space.args, strict=True) if not is_infinite(end))
    return value.is_integer is False or any(context.holds(compared(value, *each)) for each in ends)


def _factors(term: sp.Expr) -> list[sp.Expr]:
    """The bases of a product of positive whole powers."""
    if term.is_Pow and term.exp.is_Integer and term.exp > 0:
        return _factors(term.base)
    return [each for part in term.args for each in _factors(part)] if term.is_Mul else [term]


def _weighted(factor: Any, others: Facts, moving: Facts, context: Context) -> Iterator[sp.Basic]:
    """0 log 0 is 0: a logarithm is needed only where the weights that vary with it are not zero."""
    if factor.is_Add and factor.has(sp.log):
        for part in factor.args:
            yield from _weighted(part, others, moving, context)
    elif factor.is_Mul and factor.has(sp.log) and not is_matrix(factor):
        for at, part in enumerate(factor.args):
            yield from _weighted(part, others + factor.args[:at] + factor.args[at + 1 :], moving, context)
    else:
        is_log = isinstance(factor, sp.log) and not moving
        weights = [x for x in others if is_log and x.free_symbols & factor.free_symbols and not x.has(sp.log)]
        place = sp.Tuple(*map(evaluated, weights))
        yield from (Throughout(x, place) if weights else x for x in _needs(factor, moving, context))
        if weights:  # an exponent comes out of a logarithm, and there 1/x would cancel the weight x
            powers = (
                each for each in factor.atoms(sp.Pow, sp.exp) if each.free_symbols <= factor.free_symbols
            )
            for power in sorted(powers, key=sp.default_sort_key):
                yield from _needs(power.exp, moving, context)


def _where(conditions: list[sp.Basic], facts: list[sp.Basic]) -> Iterator[sp.Basic]:
    place = sp.And(*conditions) if facts else sp.true
    return (fact if place is sp.true else Throughout(fact, place) for fact in facts)


def put(fact: Any, variable: sp.Basic, value: sp.Basic) -> sp.Basic:
    """Substitution in a fact, which respects the variables of its places."""
    if not isinstance(fact, Throughout):
        return substitute(fact, {variable: value}, evaluate=False)
    if not isinstance(place := fact.place, Binder):
        return Throughout(put(fact.subject, variable, value), put(place, variable, value))
    names = {
        each: fresh(each, fact, value, variable)
        for each in place.bound
        if value.has(each) or each == variable
    }
    subject, outer = (
        rename(fact.subject, names),
        (substitute(each, {variable: value}) for each in place.outer),
    )
    return Throughout(put(subject, variable, value), place.func(0, rename(place.variable, names), *outer))


def within(term: Any, facts: Iterable[sp.Basic], context: Context) -> Iterator[sp.Basic]:
    """Facts about the body of a binder or a mean, as facts about the whole.

    One that is the same all through the body is needed outright, even if the range should be empty.
    """
    for fact in (each for each in facts if not _goes_without_saying(each, term)):
        if isinstance(term, Conditional):
            varies = not is_about_averages(fact, context.model)
            yield Throughout(fact, Expect(0, term.given)) if varies else fact
        elif not context.depends(fact, *term.bound):
            yield fact
        elif not isinstance(term, Formula):  # a function needs nothing until it is applied
            head = (
                SumOver
                if isinstance(term, OverIndex)
                else Supremum
                if isinstance(term, Optimum)
                else term.head
            )
            yield Throughout(fact, head(0, term.variable, *map(evaluated, term.outer)))


def _goes_without_saying(fact: Any, term: sp.Basic) -> bool:
    """p(X) > 0 holds almost surely, and the power of a matrix grows through whole numbers."""
    if isinstance(term, Conditional) and isinstance(fact, sp.Gt | sp.Ne) and fact.rhs == 0:
        bases = (each.as_base_exp()[0] for each in sp.Mul.make_args(fact.lhs))
        return all(
            isinstance(x, Density)
            and x.variables == x.values
            and all(isinstance(y, sp.Expr) or y in term.given for y in x.given)
            for x in bases
        )
    is_power = isinstance(fact, Defined) and isinstance(fact.subject, sp.MatPow)
    return (
        is_power and isinstance(term, LimitOf) and term.point is sp.oo and fact.subject.exp == term.variable
    )


def _own(term: Any, moving: Facts, context: Context) -> Iterator[sp.Basic]:
    """What the outermost operation needs of the values of its parts. Under a derivative it must be smooth."""

    def moves(part: sp.Basic) -> bool:
        return any(context.depends(part, getattr(each, "parent", each)) for each in moving)

    if is_limit(term):
        yield Defined(evaluated(term))
    if isinstance(term, OverIndex):
        yield from (fact for end in term.outer for fact in _whole(evaluated(end)))
    if isinstance(term, Conditional):
        yield from _of_conditions(term, context)
        yield from nonzero(Variance(*term.args)) if isinstance(term, Skewness) else ()
    elif isinstance(term, Law):
        yield from evaluated(term).conditions()
    elif isinstance(term, Quantile):
        yield from (_sign(term.level, ">"), _sign(1 - term.level, ">"))
    elif isinstance(term, Optimum):
        yield from _of_search(term, context)
    elif isinstance(term, MaxOver | MinOver):
        yield _sign(term.upper - term.lower, ">=") if not is_limit(term) else sp.true
    elif isinstance(term, sp.MatPow):
        yield from _of_matrix_power(evaluated(term.base), evaluated(term.exp))
    elif term.is_Pow:
        yield from _of_power(evaluated(term.base), evaluated(term.exp), moves(term.base), moves(term.exp))
    elif isinstance(term, _KINKED) and moves(term):
        yield from (fact for gap in _kinks(term) if moves(gap) for fact in nonzero(evaluated(gap)))
    elif isinstance(term, sp.Piecewise):
        yield sp.Or(*(condition for _, condition in term.args))
        yield from (fact for gap in _kinks(term) if moves(gap) for fact in nonzero(gap)) if moving else ()
    elif isinstance(term, sp.Function) and not isinstance(term, _EVERYWHERE):
        yield from _of_function(term, moves(term))


def _kinks(term: Any) -> list[sp.Expr]:
    """Terms that are zero wherever a function has a corner or a jump."""
    if isinstance(term, sp.Max | sp.Min):
        return [a - b for a, b in combinations(term.args, 2)]
    if isinstance(term, sp.Piecewise):
        tests = (each for case in term.args[:-1] for each in subterms(case.cond) if each.is_Relational)
        return [each.lhs - each.rhs for each in tests if not any(map(is_matrix, each.args))]
    if isinstance(term, sp.floor | sp.ceiling):
        return [sp.sin(sp.pi * term.args[0])]
    return [term if isinstance(term, Norm) else term.args[0]]


def _whole(end: sp.Expr) -> Iterator[sp.Basic]:
    """That an end of a sum is a whole number, a part at a time where the parts plainly keep it so."""
    is_polynomial = (end.is_Add or end.is_Mul) and not end.has(sp.Pow)
    if isinstance(end, sp.Max | sp.Min) or is_polynomial and all(x.is_Integer for x in end.atoms(sp.Number)):
        yield from (fact for part in end.args for fact in _whole(part))
    elif not (end.is_Integer or is_infinite(end)):
        yield Whole(end)


def _of_search(term: Optimum, context: Context) -> Iterator[sp.Basic]:
    """The range is not empty, and says all that the givens do of the variable.

    No rule would heed a given such as k ∈ ℤ or x² ≥ 4, so a search that one restricts has no value here.
    """
    model, is_constrained = context.model, isinstance(term.body, sp.Piecewise) and len(term.body.args) == 1
    for x, lower, upper in term.ranges:
        stated = [fact for fact in model.facts if x.is_Symbol and x in fact.free_symbols]
        stated = [fact for fact in stated if isinstance(fact, Whole) or not is_constrained]
        if stated and not all(map(Context.of(model).inside(term, 0).holds, stated)):
            yield sp.false
        if not (is_infinite(lower) or is_infinite(upper)):
            yield _sign(upper - lower, ">=")


def _of_conditions(term: Conditional, context: Context) -> Iterator[sp.Basic]:
    """What is conditioned on can happen. A value of a drawn variable is taken to be one that was observed."""
    model = context.model
    events = [x for x in term.given if not isinstance(x, sp.Expr) or x in model.events]
    values = [x for x in events if isinstance(x, sp.Eq)]
    lawless = [x for x in term.given if not x.free_symbols.isdisjoint(model.arbitrary)]
    if isinstance(term, Density) and lawless:
        pairs = [x.args if x in values else (x, x) for x in lawless if x in values or x.is_Symbol]
        yield from nonzero(Density(*zip(*pairs, strict=True))) if pairs else ()
    events = [x for x in events if x not in values or isinstance(term, Probability) and x in lawless]
    yield from nonzero(Probability(sp.And(*events))) if events else ()


def _of_matrix_power(base: sp.Expr, power: sp.Expr) -> Iterator[sp.Basic]:
    if power.is_Integer:
        yield invertible(base) if power < 0 else sp.true
    elif power.is_Rational:
        yield (PositiveDefinite if power < 0 else PositiveSemidefinite)(base)
    else:
        yield Defined(sp.MatPow(base, power))


def _of_power(base: sp.Expr, power: sp.Expr, base_moves: bool, power_moves: bool) -> Iterator[sp.Basic]:
    if power.is_Integer:
        yield from nonzero(base) if power < 0 else ()
    elif power.is_Rational:
        yield _sign(base, ">" if power < 0 or base_moves else ">=")
    elif power_moves:
        yield _sign(base, ">")
    elif not (base.is_number and base.is_positive):
        yield Defined(sp.Pow(base, power - int(base_moves), evaluate=False))


def _of_function(term: Any, moves: bool) -> list[sp.Basic]:
    args = [evaluated(each) for each in term.args]
    z, within_one = args[-1], ">" if moves or isinstance(term, sp.atanh | sp.erfinv) else ">="
    match term:
        case sp.log():
            return [_sign(each, ">") for each in args] + [_sign(each - 1, "!=") for each in args[1:]]
        case sp.loggamma():
            return [_sign(z, ">")]
        case sp.asin() | sp.acos() | sp.atanh() | sp.erfinv():
            return [_sign(1 - z, within_one), _sign(1 + z, within_one)]
        case sp.tan() | sp.sec():
            return [_sign(sp.cos(z), "!=")]
        case sp.cot() | sp.csc():
            return [_sign(sp.sin(z), "!=")]
        case sp.atan2():
            return [_sign(args[0] ** 2 + z**2, "!=")]
        case sp.gamma() | sp.polygamma():
            return [_off_poles(z)]
        case sp.factorial():
            return [_off_poles(z + 1)]
        case sp.beta():
            return [_off_poles(each) for each in args]
        case sp.RisingFactorial():
            return [_off_poles(args[0]), _off_poles(args[0] + z)]
        case sp.binomial():  # at a pole the value would depend on the way in, as C(-1, -1) does
            return [] if z.is_Integer and z >= 0 else [_off_poles(args[0] + 1)]
    return [Defined(term.func(*args, evaluate=False))]


def _off_poles(z: sp.Expr) -> sp.Basic:
    return sp.S(z > 0 or not z.is_Integer) if z.is_Rational else Defined(sp.gamma(z, evaluate=False))


def _sign(term: sp.Expr, relation: str) -> sp.Basic:
    term = evaluated(term)
    return sp.Rel(term, 0, relation) if term.is_Rational else compared(term, relation, 0)


def nonzero(term: sp.Expr) -> Iterator[sp.Basic]:
    """That a term which has a value is not zero, a factor at a time."""
    if term.is_Mul:
        yield from (fact for factor in term.args for fact in nonzero(factor))
    elif isinstance(term, sp.Abs) or term.is_Pow and term.exp.is_Rational:
        if term.is_Pow and term.exp < 0:  # only at a pole of Γ is a reciprocal zero
            poles = (each for each in _factors(term.base) if isinstance(each, sp.gamma | sp.factorial))
            yield from (fact for each in poles for fact in _of_function(each, False))
        else:
            yield from nonzero(term.args[0])
    elif not isinstance(term, sp.exp | sp.gamma | sp.factorial | sp.NumberSymbol):
        yield _sign(term, "!=")
