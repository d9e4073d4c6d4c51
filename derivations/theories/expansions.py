"""Expansions in powers of 1/t as t grows, with a bound on what is left out. Taylor's and Stirling's."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import count
from typing import Any, TypeVar

import sympy as sp

from derivations.algebra.context import Context, Unmet
from derivations.algebra.forms import ONE, ZERO, Form, NoForm, as_form
from derivations.algebra.normal import SPELLED_OUT
from derivations.algebra.sums import separated
from derivations.terms import (
    At,
    Binder,
    Call,
    Conditional,
    Deriv,
    NormalCdf,
    Order,
    compared,
    contains,
    rename,
    substitute,
)
from derivations.theories.derivatives import derivative, is_smooth

T = TypeVar("T")
Powers = dict[Fraction, Form]  # the coefficient of t⁻ᵏ, by k. It may hold log t
Scale = tuple[tuple[Fraction, Form], ...]  # the powers in the exponent of a factor that is no power of t
EXACT = math.inf
DEPTHS = (Fraction(1, 2), Fraction(1), Fraction(2), Fraction(3), Fraction(5), Fraction(8))
_LEVEL, _MOST_POWERS = Fraction(0), 40
_SPELLED_OUT: dict[type, Callable[..., sp.Expr]] = SPELLED_OUT | {
    sp.binomial: lambda n, k: sp.factorial(n) / sp.factorial(k) / sp.factorial(n - k),
    sp.harmonic: lambda n: sp.polygamma(0, n + 1) + sp.EulerGamma,
}


class TooShort(NoForm):
    """All the terms that were kept have cancelled."""


@dataclass(frozen=True)
class Series:
    """What is left out is at most t^-order times a power of log t."""

    powers: Powers
    order: Any = EXACT

    @property
    def start(self) -> Any:
        return min(self.powers, default=self.order)

    def cut(self, order: Any) -> Series:
        order = min(order, self.order)
        return Series({k: c for k, c in self.powers.items() if c and k < order}, order)

    def __add__(self, other: Series) -> Series:
        powers = self.powers | {k: self.powers.get(k, ZERO) + c for k, c in other.powers.items()}
        return Series(powers, self.order).cut(other.order)

    def __mul__(self, other: Series) -> Series:
        order = min(self.order + other.start, other.order + self.start)
        powers: Powers = {}
        for j, a in self.powers.items():
            for k, b in other.powers.items():
                if j + k < order:
                    powers[j + k] = powers.get(j + k, ZERO) + a * b
        if len(powers) > _MOST_POWERS:
            raise NoForm("too long an expansion")
        return Series(powers).cut(order)


Value = dict[Scale, Series]  # the sum of each series times the exponential of its scale


def _monomial(c: Form, power: Any = 0) -> Series:
    return Series({Fraction(power): c} if c else {})


def _plus(first: Value, second: Value) -> Value:
    both = first | {s: first[s] + each if s in first else each for s, each in second.items()}
    return {s: each for s, each in both.items() if each.start != EXACT}


def _scaled(scale: Scale, by: Any, plus: Scale = ()) -> Scale:
    return tuple(sorted((Series({k: c * by for k, c in scale}) + Series(dict(plus))).powers.items()))


def _times(first: Value, second: Value) -> Value:
    parts = ({_scaled(r, 1, s): a * b} for r, a in first.items() for s, b in second.items())
    return reduce(_plus, parts, {})


def deepening(attempt: Callable[[Fraction], T], deepest: int = len(DEPTHS)) -> T:
    """Keep more terms until what is asked for no longer cancels."""
    for depth in DEPTHS[: deepest - 1]:
        try:
            return attempt(depth)
        except TooShort:
            continue
    return attempt(DEPTHS[deepest - 1])


class Expansion:
    """Each operation is checked to have a value for all large t.

    A coefficient may hold `bounded` variables, which stay within fixed limits with a chance as near 1 as
    one likes, and `vanishing` ones, which tend to zero at no known rate.
    """

    def __init__(
        self,
        t: sp.Symbol,
        context: Context,
        depth: Fraction,
        bounded: Collection[sp.Symbol] = (),
        vanishing: Collection[sp.Symbol] = (),
    ) -> None:
        self.t, self.log_t, self.depth = t, sp.Symbol(f"log {t}", real=True), depth
        self.context, self.bounded, self.vanishing = context.assuming(self.log_t > 1), bounded, vanishing
        self._known: dict[sp.Basic, Value] = {}

    # Questions

    def limit(self, term: sp.Expr) -> sp.Expr:
        """It may be infinite, or hold bounded variables."""
        scale, series = self._dominant(self.of(term))
        if series.start == EXACT:
            return sp.S.Zero
        trend = self._trend(_scaled(scale, 1, ((_LEVEL, self._logarithm_of_t(-series.start)),)))
        if trend < 0:
            return sp.S.Zero
        c = self._at_rest(self._leading(series))
        if trend > 0:
            return self._strict_sign(c) * sp.oo
        if not self._leading(series).expr.has(self.log_t):
            return c.expr
        if self._leading(series) != c:
            raise NoForm("what vanishes slowly is multiplied by a logarithm")
        return self._in_log_t().limit(substitute(c.expr, {self.log_t: self.t}))

    def sign(self, term: sp.Expr) -> int:
        """For all large t."""
        _, series = self._dominant(self.of(term))
        return 0 if series.start == EXACT else self._strict_sign(self._at_rest(self._leading(series)))

    def eventually(self, fact: Any) -> bool:
        if isinstance(fact, sp.And | sp.Or):
            return (all if isinstance(fact, sp.And) else any)(map(self.eventually, fact.args))
        if fact is sp.true or not fact.has(self.t):
            return self.context.holds(fact)
        if not fact.is_Relational:
            raise NoForm("a condition that is no inequality")
        return bool(fact.func(self.sign(fact.lhs - fact.rhs), 0))

    # Leading terms

    def _in_log_t(self) -> Expansion:
        return Expansion(self.t, self.context, self.depth, self.bounded)

    def _logarithm_of_t(self, times: Any) -> Form:
        return self.context.form(self.log_t) * Fraction(times)

    def _at_rest(self, c: Form) -> Form:
        if not c.expr.has(*self.vanishing):
            return c
        return self.context.form(substitute(c.expr, dict.fromkeys(self.vanishing, sp.S.Zero)))

    @staticmethod
    def _leading(series: Series) -> Form:
        if not series.powers:
            raise NoForm("division by zero") if series.order == EXACT else TooShort("the terms cancel")
        return series.powers[series.start]

    def _strict_sign(self, c: Form) -> int:
        if c.expr.has(self.log_t):
            return self._in_log_t().sign(substitute(c.expr, {self.log_t: self.t}))
        if (signs := self.context.signs.of_form(c)) not in ({1}, {-1}):
            raise NoForm("a sign that decides a limit is not known")
        return min(signs)

    def _trend(self, scale: Scale) -> int:
        """Whether an exponent is zero, or tends to plus or minus infinity like log t or faster."""
        if any(c.expr.has(*self.bounded, *self.vanishing) for _, c in scale):
            raise NoForm("a random exponent that grows")
        return self._strict_sign(scale[0][1]) if scale else 0

    def _dominant(self, value: Value) -> tuple[Scale, Series]:
        """The part beside which the others are exponentially small."""
        scale, series = next(iter(value.items()), ((), Series({})))
        for other, rival in list(value.items())[1:]:
            gap = _scaled(scale, -1, other)
            if gap[0][0] == _LEVEL:
                raise NoForm("powers that differ by an unknown amount")
            scale, series = (other, rival) if self._trend(gap) > 0 else (scale, series)
            series = series.cut(series.start + self.depth + 1)
        return scale, series

    def _plain(self, value: Value) -> Series:
        """Of what grows no faster than a power."""
        scale, series = self._dominant(value)
        if scale and (scale[0][0] == _LEVEL or self._trend(scale) > 0):
            raise NoForm("an argument that is not expanded in powers")
        return Series({}, self.depth + 1) if scale else series

    def _split(self, value: Value) -> tuple[Scale, Fraction, Form, Series]:
        """The S, k, c and u of exp(S) t⁻ᵏ c (1 + u), where c is not zero and u tends to zero."""
        scale, series = self._dominant(value)
        c, k = self._leading(series), series.start
        if (rest := self._at_rest(c)).expr.has(self.log_t, *self.bounded):
            self._strict_sign(rest)
        else:
            self.context.require(compared(rest.expr, "!=", 0))
        if rest != c and c.expr.has(self.log_t):
            raise NoForm("what vanishes slowly is multiplied by a logarithm")
        return scale, k, c, series * _monomial(c**-1, -k) + _monomial(-ONE)

    def _require_positive(self, c: Form) -> None:
        if not (rest := self._at_rest(c)).expr.has(self.log_t, *self.bounded):
            self.context.require(compared(rest.expr, ">", 0))
        elif self._strict_sign(rest) < 0:
            raise NoForm("a root or a logarithm of a negative number")

    def _composed(self, coefficients: Iterable[Form], small: Series, reach: Any = None) -> Series:
        """A power series at something that tends to zero."""
        if small.start <= 0:
            raise TooShort("a part is not known to be small")
        reach = self.depth if reach is None else reach
        total, power = Series({}), _monomial(ONE)
        for k, c in enumerate(coefficients):
            total += power * _monomial(c)
            if small.start == EXACT or (k + 1) * small.start > reach:
                return total.cut((k + 1) * small.start)
            power = (power * small).cut(reach + small.start)
        raise NoForm("too few coefficients")

    # Operations

    def of(self, term: Any) -> Value:
        if term not in self._known:
            self._known[term] = self._of(term)
        return self._known[term]

    def _of(self, term: Any) -> Value:
        if self.t not in term.free_symbols:
            return _plus({}, {(): _monomial(self.context.form(term))})
        if term == self.t:
            return {(): _monomial(ONE, -1)}
        if term.is_Add or term.is_Mul:
            return reduce(_plus if term.is_Add else _times, map(self.of, term.args))
        if term.func in _SPELLED_OUT:
            return self.of(_SPELLED_OUT[term.func](*term.args))
        if term.is_Pow and term.exp.is_Rational:
            return self._power(self.of(term.base), Fraction(term.exp.p, term.exp.q))
        if term.is_Pow:
            return self._exponential(_times(self.of(term.exp), self._logarithm(self.of(term.base))))
        if isinstance(term, sp.Piecewise):
            return self.of(next(value for value, test in term.args if self._decides(test)))
        if isinstance(term, sp.Max | sp.Min):
            sense = 1 if isinstance(term, sp.Max) else -1
            return self.of(reduce(lambda a, b: a if self.sign(a - b) == sense else b, term.args))
        moving = [each for each in term.args if each.has(self.t)]
        if not isinstance(term, sp.Function | Call) or len(moving) != 1 or term.is_Matrix:
            raise NoForm(f"{term} is not expanded")
        return self._function(term, moving[0])

    def _decides(self, test: Any) -> bool:
        if (holds := self.eventually(test)) or self.eventually(sp.Not(test).to_nnf()):
            return holds
        raise NoForm("a case that is not decided")

    def _function(self, term: Any, z: sp.Expr) -> Value:
        inner = self.of(z)
        match term:
            case sp.exp():
                return self._exponential(inner)
            case sp.log() if len(term.args) == 1:
                return self._logarithm(inner)
            case sp.Abs():
                return self._size(inner)
            case sp.floor() | sp.ceiling():
                return _plus(inner, {(): Series({}, _LEVEL)})
        if (series := self._plain(inner)).start >= 0:
            return {(): self._taylor(term, z, series)}
        match term, self.sign(z):
            case sp.gamma(), 1:
                return self._exponential(self._stirling(z, -1))
            case sp.polygamma(), 1 if term.args[0].is_Integer and term.args[0] >= 0:
                return self._stirling(z, int(term.args[0]))
            case NormalCdf(), side:
                tail = self._normal_tail(side * z)
                return tail if side < 0 else _plus(self.of(sp.S.One), _times(self.of(-sp.S.One), tail))
            case sp.atan(), side:
                return self.of(side * sp.pi / 2 - sp.atan(1 / z))
        raise NoForm(f"{term} is not expanded at infinity")

    def _power(self, base: Value, p: Fraction) -> Value:
        if p.denominator == 1 and 0 <= p <= 8:
            return reduce(_times, [base] * int(p), self.of(sp.S.One))
        scale, k, c, small = self._split(base)
        if p.denominator != 1:
            self._require_positive(c)
        exponent = sp.Rational(p.numerator, p.denominator)
        lead = (
            c ** int(p) if p.denominator == 1 else self.context.form(sp.Pow(c.expr, exponent, evaluate=False))
        )
        binomials = (self.context.form(sp.binomial(exponent, j)) for j in count())
        return {_scaled(scale, p): self._composed(binomials, small) * _monomial(lead, k * p)}

    def _logarithm(self, value: Value) -> Value:
        scale, k, c, small = self._split(value)
        if c.expr.has(self.log_t):
            raise NoForm("the logarithm of a logarithm")
        self._require_positive(c)
        level = self.context.form(sp.log(c.expr, evaluate=False)) + self._logarithm_of_t(-k)
        rest = self._composed((as_form(Fraction(-((-1) ** j), j) if j else 0) for j in count()), small)
        return _plus({}, {(): Series(dict(scale)) + _monomial(level) + rest})

    def _exponential(self, value: Value) -> Value:
        series = self._plain(value)
        if series.order <= 0:
            raise TooShort("an exponent is not known closely enough")
        level, log_t = series.powers.get(_LEVEL, ZERO), self.context.form(self.log_t)
        parts = {each: c for c, each in separated(level, self.log_t)}
        if not parts.keys() <= {ONE, log_t}:
            raise NoForm("an exponent that is not linear in log t")
        degree = parts.get(log_t, ZERO)
        shift = Fraction(0 if degree.below else degree.offset)
        large = Series({k: c for k, c in series.powers.items() if k < 0}) + _monomial(
            (degree - shift) * log_t
        )
        small = Series({k: c for k, c in series.powers.items() if k > 0}, series.order)
        lead = self.context.form(sp.exp(parts.get(ONE, ZERO).expr, evaluate=False))
        rest = self._composed((as_form(Fraction(1, math.factorial(j))) for j in count()), small)
        return {tuple(sorted(large.powers.items())): rest * _monomial(lead, -shift)}

    def _size(self, value: Value) -> Value:
        scale, series = self._dominant(value)
        if not series.powers:
            return {scale: series} if value else {}
        c = self._leading(series)
        if (signs := self.context.signs.of_form(self._at_rest(c))) in ({1}, {-1}):
            return {scale: series * _monomial(as_form(min(signs)))}
        size = _monomial(self.context.form(sp.Abs(c.expr, evaluate=False)), series.start)
        return {scale: size.cut((series + _monomial(-c, series.start)).start)}

    def _taylor(self, term: Any, z: sp.Expr, series: Series) -> Series:
        centre = series.powers.get(_LEVEL, ZERO)
        if series.order <= 0 or centre.expr.has(self.log_t):
            raise TooShort("the centre of an expansion is not known")
        x = self.context.fresh("x", term, centre.expr)
        function = term.func(*(x if each == z else each for each in term.args))
        there = self.context.assuming(sp.Eq(x, self._at_rest(centre).expr, evaluate=False))
        if isinstance(term, sp.asin | sp.acos | sp.polygamma):
            there.require(*([x > 0] if isinstance(term, sp.polygamma) else [x > -1, x < 1]))
        elif not is_smooth(function, x, there):
            raise NoForm("a function that may not be smooth at the centre")
        slopes = self._slopes(function, x, centre.expr)
        return self._composed(slopes, series + _monomial(-centre))

    def _slopes(self, function: sp.Expr, x: sp.Symbol, centre: sp.Expr) -> Iterator[Form]:
        for k in count():
            if not function.has(Deriv):
                value = substitute(function, {x: centre})
            else:
                is_free = centre.is_Symbol and not function.has(centre)
                value = rename(function, {x: centre}) if is_free else At(function, x, centre)
            yield self.context.form(value) / math.factorial(k)
            function = derivative(function, x, self.context)

    def _stirling(self, z: sp.Expr, derivatives: int) -> Value:
        """log Γ(z) at -1, and from 0 on its derivatives."""
        self.context.cite("Stirling's series")
        x, growth = sp.Dummy(positive=True), -self._plain(self.of(z)).start
        terms = math.ceil(self.depth / growth / 2) + 1
        known = (x - sp.S.Half) * sp.log(x) - x + sp.log(2 * sp.pi) / 2
        known += sum(sp.bernoulli(2 * k) / (2 * k * (2 * k - 1) * x ** (2 * k - 1)) for k in range(1, terms))
        left_out = Series({}, growth * (2 * terms + derivatives))
        return _plus(self.of(known.diff(x, derivatives + 1).xreplace({x: z})), {(): left_out})

    def _normal_tail(self, z: sp.Expr) -> Value:
        """1 - Φ(z), by Mills' ratio."""
        signed = (as_form(int((-1) ** k * sp.factorial2(2 * k - 1))) for k in count())
        ratio = self._composed(signed, self._plain(self.of(1 / z**2)))
        return _times(self.of(sp.exp(-(z**2) / 2) / (z * sp.sqrt(2 * sp.pi))), {(): ratio})


def approaching(t: sp.Symbol, point: sp.Expr, side: int) -> sp.Expr:
    """What tends to the point, from that side, as t grows."""
    return t * sp.sign(point) if point.is_infinite else point + side / t


def sign_near(term: sp.Expr, x: sp.Symbol, point: sp.Expr, side: int, context: Context) -> int | None:
    """The sign that a closed form has near enough to the point, if that is found."""
    term, t = context.model.unfold(term), context.fresh("t", term, point)
    if contains(term, Binder, Conditional) or point.has(x):
        return None
    near = substitute(term, {x: approaching(t, point, side)}, evaluate=False)
    try:
        return deepening(lambda depth: Expansion(t, context, depth).sign(near), 4)
    except (NoForm, Unmet):
        return None


def holds_for_large(size: sp.Symbol, context: Context) -> bool:
    """Whether the facts let a whole number grow, and say nothing of the other variables as it does."""
    t = context.fresh("t", size)
    others = tuple(each for each in context.facts if size not in context.model.mentions(each))
    expansion = Expansion(t, context.with_facts(others), Fraction(1))
    stated = (context.model.unfold(each) for each in context.model.facts if each not in others)
    orders = (each for each in stated if isinstance(each, Order | sp.Eq | sp.Ne))
    return all(
        not isinstance(each, sp.Eq) and expansion.eventually(substitute(each, {size: t}, evaluate=False))
        for each in orders
    )
