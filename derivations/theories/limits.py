"""Limits, by comparing rates of growth."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy import log, oo

from derivations.algebra.context import Context
from derivations.algebra.forms import ONE, NoForm
from derivations.algebra.signs import NEGATIVE, NONZERO, POSITIVE
from derivations.algebra.sums import separated
from derivations.terms import NormalCdf, is_infinite, substitute
from derivations.theories.derivatives import derivative, is_smooth

_AT_INFINITY = {sp.atan: (-sp.pi / 2, sp.pi / 2), NormalCdf: (sp.S.Zero, sp.S.One)}
MOST_SLOPES = 5
_CONTINUOUS = (sp.sin, sp.cos, sp.atan, sp.Abs, NormalCdf)


def limit(term: sp.Expr, x: sp.Symbol, point: sp.Expr, side: int, context: Context) -> sp.Expr:
    """The limit from above (`side` 1) or below (-1), perhaps infinite. Raises `NoForm` if not found."""
    term = context.model.unfold(term)
    if not context.depends(term, x):
        return term
    t = context.fresh("t", term, point)
    if point == -side * sp.pi / 2 and x not in (unwound := substitute(term, {sp.tan(x): t})).free_symbols:
        return limit(unwound, t, -side * oo, side, context)
    there = context.assuming(sp.Eq(t, point, evaluate=False))
    if not is_infinite(point) and is_smooth(substitute(term, {x: t}), t, there):
        return substitute(term, {x: point})
    if (
        not is_infinite(point)
        and (value := _by_slopes(substitute(term, {x: t}), t, point, context)) is not None
    ):
        return value
    near = t * sp.sign(point) if is_infinite(point) else point + side / t
    return _Growth(t, context.assuming(t > 3)).limit(substitute(term, {x: near}))


def at_ends(term: sp.Expr, x: sp.Symbol, lower: sp.Expr, upper: sp.Expr, context: Context) -> list[sp.Expr]:
    """The limits at the two ends of an interval, from within.

    An interval of no length has no inside. There the limits are taken from its two sides, and must agree.
    """
    ends = [limit(term, x, lower, 1, context), limit(term, x, upper, -1, context)]
    may_be_empty = not (is_infinite(lower) or is_infinite(upper)) and 0 in context.sign(upper - lower)
    if may_be_empty and not context.assuming(sp.Eq(lower, upper, evaluate=False)).equal(*ends):
        context.require(sp.Ne(upper, lower, evaluate=False))
    return ends


def _by_slopes(term: sp.Expr, t: sp.Symbol, point: sp.Expr, context: Context) -> sp.Expr | None:
    """L'Hôpital's rule, for a quotient of smooth functions."""
    pair, there = term.as_numer_denom(), context.assuming(sp.Eq(t, point, evaluate=False))
    for slopes in range(MOST_SLOPES):
        if not all(is_smooth(each, t, there) for each in pair):
            return None
        top, bottom = (substitute(each, {t: point}) for each in pair)
        if 0 not in context.sign(bottom):
            if slopes:
                context.cite("L'Hôpital's rule")
            return top / bottom
        if context.form(top) or context.form(bottom):
            return None
        pair = tuple(derivative(each, t, context) for each in pair)
    return None


def _is_bounded(term: sp.Expr) -> bool:
    base, power = term.as_base_exp()
    return isinstance(base, sp.sin | sp.cos) and power.is_Integer and power > 0


def _logarithms_over(term: sp.Expr, t: sp.Symbol) -> int | None:
    """The n for which a term is the n-fold logarithm of t."""
    if isinstance(term, log) and (inner := _logarithms_over(term.args[0], t)) is not None:
        return inner + 1
    return 0 if term == t else None


class _Growth:
    """Terms as t grows. `leading` gives (c, s) for a term that behaves as c exp(s), with c not zero."""

    def __init__(self, t: sp.Symbol, context: Context) -> None:
        self.t, self.context = t, context

    def limit(self, term: sp.Expr) -> sp.Expr:
        if any(each.base.has(self.t) and each.exp.has(self.t) for each in term.atoms(sp.Pow)):
            return self._of_product(term)  # its normal form would take such a power apart
        form = self.context.form(term)
        parts = [(c.expr, self._of_product(each.expr)) for c, each in separated(form, self.t)]
        if not any(is_infinite(value) for _, value in parts):
            return sp.Add(*(c * value for c, value in parts))
        return self._of_product(form.expr)

    def _of_product(self, term: sp.Expr) -> sp.Expr:
        if self.t not in term.free_symbols:
            return term
        if isinstance(term, sp.exp) and term.exp.has(sp.exp):  # which grows past every scale below
            return sp.exp(self.limit(term.exp))
        if isinstance(term, _CONTINUOUS):
            inner = self.limit(term.args[0])
            if not is_infinite(inner):
                return term.func(inner)
            if term.func in _AT_INFINITY:
                return _AT_INFINITY[term.func][inner is oo]
        for power in filter(self._is_signed_decay, sp.Mul.make_args(term)):
            size = (1 + power.base**2) / 2  # positive, below 1, and at least the size of the base
            if self._of_product(term / power * size**power.exp) == 0:
                return sp.S.Zero
        waves = [x for x in sp.Mul.make_args(term) if _is_bounded(x) and x.has(self.t)]
        if waves and self._of_product(term / sp.Mul(*waves)) == 0:
            return sp.S.Zero
        c, scale = self.leading(term)
        trend = self._trend(scale, wish=-1)
        return c if trend == 0 else sp.S.Zero if trend < 0 else self._sign(c) * oo

    def _is_signed_decay(self, term: Any) -> bool:
        """Whether this is a growing power of a constant between -1 and 1 that may be zero or negative."""
        if not term.is_Pow or term.base.has(self.t) or not term.exp.has(self.t):
            return False
        own, *room = (self.context.sign(each) for each in (term.base, 1 - term.base, 1 + term.base))
        return own != POSITIVE and room == [POSITIVE] * 2 and self.limit(term.exp) is oo

    def _sign(self, term: sp.Expr, wish: int = 0) -> int:
        signs = self.context.sign(term)
        if signs not in (POSITIVE, NEGATIVE):
            if not wish:
                raise NoForm("a sign that decides a limit is not known")
            self.context.require((sp.Gt if wish > 0 else sp.Lt)(term, 0, evaluate=False))
        return min(signs) if len(signs) == 1 else wish

    def _trend(self, scale: sp.Expr, wish: int = 0) -> int:
        """Whether a sum of powers and logarithms of t is zero, or tends to plus or minus infinity."""
        parts = [(c.expr, each.expr) for c, each in separated(self.context.form(scale), self.t)]
        if not parts:
            return 0
        slow = [each for _, each in parts if _logarithms_over(each, self.t)]
        powers = [part for part in parts if part[1] not in slow]
        if not powers:
            return self._sign(min(parts, key=lambda part: _logarithms_over(part[1], self.t) or 0)[0], wish)
        for c, growth in powers:
            others = [each for _, each in parts if each != growth and each not in slow]
            base, power = growth.as_base_exp()
            if base != self.t or self.context.sign(power) != POSITIVE:
                break
            if all(self._trend(self.leading(each / growth)[1]) < 0 for each in others):
                return self._sign(c, wish)
        raise NoForm("rates of growth that are not compared")

    def leading(self, term: Any) -> tuple[sp.Expr, sp.Expr]:
        t, zero = self.t, sp.S.Zero
        if t not in term.free_symbols:
            return term, zero
        if _logarithms_over(term, t) is not None:
            return sp.S.One, log(term)
        if term.is_Mul:
            parts = [self.leading(each) for each in term.args]
            return sp.Mul(*(c for c, _ in parts)), sp.Add(*(scale for _, scale in parts))
        if term.is_Add:
            return self._dominant([self.leading(each) for each in term.args])
        if term.is_Pow and t not in term.exp.free_symbols:
            c, scale = self.leading(term.base)
            return c**term.exp, scale * term.exp
        if term.is_Pow or isinstance(term, sp.exp):
            base, power = term.as_base_exp()
            if self.context.sign(self.leading(base)[0]) != POSITIVE:
                raise NoForm("a power whose base may not be positive")
            return self._of_exponential(power, base)
        if isinstance(term, sp.factorial | sp.binomial):
            return self.leading(self.context.form(term).expr)
        if isinstance(term, sp.gamma | sp.polygamma):
            return self._by_stirling(term)
        if isinstance(term, sp.log):
            c, scale = self.leading(term.args[0])
            if self._trend(scale):
                return self.leading(self.context.normal(scale))
            if self.context.equal(c, sp.S.One):
                return self.leading(self.context.normal(term.args[0] - 1))
            return self._nonzero(log(c)), zero
        if isinstance(term, _CONTINUOUS) and (
            term.func in _AT_INFINITY or not is_infinite(self.limit(term.args[0]))
        ):
            return self._nonzero(self._of_product(term)), zero
        raise NoForm(f"the growth of {term} is not known")

    def _by_stirling(self, term: Any) -> tuple[sp.Expr, sp.Expr]:
        """Γ(z) behaves as √(2π) (at)^(z - 1/2) e^(-at) for z = at + b, and so its logarithm's derivatives."""
        z, n = term.args[-1], term.args[0]
        slope = derivative(z, self.t, self.context)
        if slope.has(self.t) or self.context.sign(slope) != POSITIVE:
            raise NoForm("an argument that may not grow in step")
        self.context.cite("Stirling's formula")
        if isinstance(term, sp.gamma):
            c, scale = self._of_exponential(z - sp.S.Half, slope)
            return sp.sqrt(2 * sp.pi) * c, scale + (z - sp.S.Half) * log(self.t) - slope * self.t
        if not n.is_Integer or n < 0:
            raise NoForm("not a derivative of the digamma function")
        return self.leading((-1) ** (n + 1) * sp.factorial(n - 1) / z**n if n else log(z))

    def _nonzero(self, c: sp.Expr) -> sp.Expr:
        if not self.context.sign(c) <= NONZERO:
            raise NoForm("the leading terms may cancel")
        return c

    def _of_exponential(self, power: sp.Expr, base: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        ratio = base / self.t
        if not ratio.has(self.t) and self.context.sign(ratio) == POSITIVE:
            c, scale = self._of_exponential(power, ratio)
            return c, scale + power * log(self.t)
        if self.t in base.free_symbols:  # such as (1 + x/t)^t, whose logarithm must not be taken apart
            c, scale = self.leading(sp.Mul(power, log(base, evaluate=False), evaluate=False))
            if self._trend(scale) > 0:
                raise NoForm("a varying base under a growing power")
            return sp.exp(0 if self._trend(scale) else c), sp.S.Zero
        constant, scale = sp.S.Zero, sp.S.Zero
        for c, each in separated(self.context.form(power * log(base)), self.t):
            value = sp.S.One if each == ONE else self._of_product(each.expr)
            if is_infinite(value):
                scale += c.expr * each.expr
            else:
                constant += c.expr * value
        return sp.exp(constant), scale

    def _dominant(self, parts: list[tuple[sp.Expr, sp.Expr]]) -> tuple[sp.Expr, sp.Expr]:
        c, scale = parts[0]
        for other, other_scale in parts[1:]:
            trend = self._trend(other_scale - scale)
            c, scale = (other, other_scale) if trend > 0 else (c if trend else c + other, scale)
        return self._nonzero(c), scale
