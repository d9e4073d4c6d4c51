"""Recognising a classical series, or a product that telescopes, from its factors."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import sympy as sp

from derivations.algebra import Context, Form
from derivations.algebra.forms import base_expr
from derivations.kernel.rule import Rule
from derivations.rules.integrals import telescope_product, termwise
from derivations.rules.theorems import series as rules
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites
from derivations.tactics.presentation.tidy import tidy
from derivations.terms import Operator, ProductOver, SumOver, Whole, contains, is_matrix, substitute

Linear = tuple[sp.Expr, list[sp.Expr], list[sp.Expr]]  # z, each a and each b, of z ∏(k + a) / ∏(k + b)
HIGHEST_DEGREE = 4


def _linear_factors(form: Form, k: sp.Symbol) -> Linear | None:
    scale, powers = form.factored()
    tops: list[sp.Expr] = []
    bottoms: list[sp.Expr] = []
    z = sp.S(scale)
    for base, n in powers.items():
        factor, power = base_expr(base), n.expr if isinstance(n, Form) else sp.S(n)
        if not (factor**power).has(k):
            z *= factor**power
        elif (
            power.is_Integer
            and (slope := factor.coeff(k))
            and not (rest := substitute(factor, {k: 0})).has(k)
        ):
            if slope.has(k) or sp.expand(factor - slope * k - rest) != 0:
                return None
            z *= slope**power
            (tops if power > 0 else bottoms).extend([rest / slope] * abs(power))
        else:
            return None
    return z, tops, bottoms


def _matches(form: Form, term: SumOver, context: Context) -> Iterator[tuple[Rule, *tuple[Any, ...]]]:
    """Each rule, with its witnesses, whose successive terms are in the same ratio as these."""
    k = term.variable
    if (found := _linear_factors(context.form(substitute(form.expr, {k: k + 1})) / form, k)) is None:
        return
    z, tops, bottoms = found
    for (b, *others), shifts in ((x, y) for x in permutations(bottoms) for y in permutations(tops) if x):
        if not context.holds(Whole(start := 1 - b)):  # or it would be assumed, of a parameter
            continue
        match [each + start for each in shifts], [each + start for each in others]:
            case [], []:
                yield rules.exponential_series, start, tidy(z, context)
            case [], [half] if abs(half - 1) == sp.S.Half:
                root = sp.powdenest(sp.sqrt(sp.posify(4 * z)[0]), force=True)
                named = {each: x for each in root.free_symbols for x in z.free_symbols if x.name == each.name}
                yield rules.hyperbolic_series, start, root.xreplace(named), int(bool(half > 1))
            case [0], []:
                yield rules.logarithmic_series, tidy(z, context)
            case [a], []:
                x, y = (-z).as_numer_denom()
                x, y = (-x, -y) if 1 not in context.sign(y) else (x, y)
                yield rules.binomial_theorem, start, -a, tidy(x, context), y
                yield rules.binomial_series, start, a, tidy(z, context)
            case [m, r], [rest] if z == 1:
                yield rules.vandermonde, start, -m, rest - r - 1, -r


def by_known_series(chain: Chain, term: Any, inside: Context, form: Form) -> bool:
    if not form or is_matrix(term.variable) or form.expr.has(sp.Piecewise, SumOver):
        return False
    found = list(_matches(form, term, inside))
    is_known = any(chain.apply(*each, assume=assume) for assume in (False, True) for each in found)
    return is_known or _by_falling_powers(chain, term, inside, form)


def _by_falling_powers(chain: Chain, term: Any, inside: Context, form: Form) -> bool:
    """Write a polynomial factor in k, k(k - 1), ..., each of which only moves the start of the series."""
    k = term.variable
    factors = (base_expr(base) ** n for base, n in form.factored()[1].items() if isinstance(n, int) and n > 0)
    polynomial = sp.Mul(*(each for each in factors if each.has(k) and each.is_polynomial(k)))
    rest = form / inside.form(polynomial)
    if not 0 < (degree := sp.degree(polynomial, k)) <= HIGHEST_DEGREE or not any(
        _matches(rest, term, inside)
    ):
        return False
    pieces, falling, spelled = [], sp.S.One, tidy(rest.expr, inside)
    for j in range(degree + 1):
        polynomial, weight = sp.div(sp.expand(polynomial), k - j, k)
        pieces += [(weight, falling * spelled)] if weight != 0 else []
        falling *= k - j
    return len(pieces) > 1 and chain.apply(termwise, pieces)


@rewrites(ProductOver)
def by_gamma_functions(chain: Chain, term: Any, context: Context) -> bool:
    k, inside = term.variable, context.inside(term, 0)
    if is_matrix(term) or contains(term.body, Operator) or not term.body.is_rational_function(k):
        return False
    if not term.body.has(k) or (found := _linear_factors(inside.form(term.body), k)) is None:
        return False
    z, tops, bottoms = found
    running = sp.S.One
    for a, power in [(a, 1) for a in tops] + [(b, -1) for b in bottoms]:
        is_falling = inside.sign(k + a) == {-1}
        running *= (1 / sp.gamma(1 - a - k) if is_falling else sp.gamma(k + a)) ** power
        z *= -1 if is_falling else 1
    return chain.apply(telescope_product, z**k * running, at=term, assume=False)
