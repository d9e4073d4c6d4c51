"""Arg max and arg min: set the derivative to zero, and show that it changes sign there."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import Any

import sympy as sp

from derivations.algebra import Context, Form
from derivations.algebra.forms import as_form, from_base
from derivations.algebra.sums import separated
from derivations.rules import extrema
from derivations.rules.calculus import differentiate
from derivations.rules.theorems.mean_value import at_the_edge, first_derivative_test
from derivations.tactics.calculus.equations import roots_of
from derivations.tactics.chain import Chain
from derivations.tactics.engine import open_parts, rewrites, solved, solves
from derivations.tactics.presentation.pretty import cost
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.reasons import collect, logarithms, over_one_line
from derivations.terms import (
    ArgMax,
    ArgMin,
    ArgOptimum,
    Deriv,
    Formula,
    Infimum,
    ProductOver,
    SumOver,
    Supremum,
)

_MOST_GROWTH = 1.15  # in ink, for a slope that shows its root


def split_logarithm(term: Any) -> sp.Expr:
    """log(term), taken apart as a person would. It is only a proposal: the factors may not be positive."""
    if term.is_number:
        return -sp.log(term**-2) / 2 if term.has(sp.pi) and term < 1 else sp.log(term)
    if term.is_Mul:
        number = sp.Mul(*(each for each in term.args if each.is_number))
        return sp.Add(*map(split_logarithm, [number, *(each for each in term.args if not each.is_number)]))
    if isinstance(term, ProductOver):
        return SumOver(split_logarithm(term.body), *term.args[1:])
    if term.is_Pow or isinstance(term, sp.exp):
        base, power = term.as_base_exp()
        return power * split_logarithm(base)
    return sp.log(term)


def spread_sums(term: Any) -> sp.Expr:
    """Each sum taken term by term, with its constants in front. It is only a proposal."""
    if term.is_Add:
        return sp.Add(*map(spread_sums, term.args))
    if not isinstance(term, SumOver):
        return term
    parts = [each.as_independent(term.variable, as_Add=False) for each in sp.Add.make_args(term.body)]
    return sp.Add(
        *(c * (term.upper - term.lower + 1 if each == 1 else term.with_body(each)) for c, each in parts)
    )


def _split_in_place(chain: Chain, factors: sp.Expr, around: Callable[[sp.Expr], Any]) -> Any:
    """Turn `around(log(factors))` into a sum, and give the subterm that stands there afterwards."""
    term = around(sp.log(factors, evaluate=False))
    for rule, body in (
        (logarithms, split_logarithm(factors)),
        (collect, spread_sums(split_logarithm(factors))),
    ):
        if chain.apply(rule, around(body), at=term):
            term = around(body)
            chain.keep_spelling()
    return term


def take_logarithms(chain: Chain, optimum: Any) -> Any:
    """Pass to the logarithm of a product, and give the new optimum."""
    factors = sp.Mul.make_args(optimum.body)
    is_power = (
        isinstance(each, ProductOver | sp.exp) or (each.is_Pow and not each.exp.is_number) for each in factors
    )
    if any(is_power) and chain.apply(extrema.take_logarithm, at=optimum, assume=False):
        return _split_in_place(chain, optimum.body, optimum.with_body)
    return optimum


@rewrites(sp.log)
def split_log_likelihood(chain: Chain, term: Any, context: Context) -> bool:
    is_product = any(isinstance(each, ProductOver) for each in sp.Mul.make_args(term.args[0]))
    return (
        is_product
        and not open_parts(term, context)
        and _split_in_place(chain, term.args[0], lambda body: body) != term
    )


@solves(ArgOptimum)
def by_narrowing(chain: Chain) -> bool:
    """Search only where the model allows the variable and the objective is defined and not zero."""
    term, context = chain.term, chain.context
    outside = context.inside(Formula(0, term.variable), 0)
    limits = extrema.needed(term.body) + extrema.masks(term.body)
    for position, x in enumerate(term.bound):
        single = term.only(position)
        gaps = (fact.lhs - fact.rhs for fact in limits if fact.has(x) and x.is_Symbol)
        for point in dict.fromkeys(root for gap in gaps for root in roots_of(gap, x, outside)):
            for ends in ((point, single.upper), (single.lower, point)):
                if point not in single.outer and chain.apply(extrema.narrow, position, *ends, assume=False):
                    return True
    return False


@solves(ArgOptimum)
def by_first_derivative(chain: Chain) -> bool:
    if not isinstance(chain.term.variable, sp.Symbol) or open_parts(chain.term.body, chain.context):
        return False
    term = take_logarithms(chain, chain.term)
    x, inside = term.variable, chain.context.inside(term, 0)
    slope = chain.lemma(Deriv(term.body, x), inside)
    if not slope.apply(differentiate):
        return False
    factors = _as_one_fraction(slope.term, x, inside) if chain.search.preferred else None
    if factors is None or not slope.apply(collect if factors.is_Add else over_one_line, factors):
        slope.tidy(collect)
    if len(inside.sign(slope.term)) == 1:
        edge = term.upper if inside.sign(slope.term) == {term.sense} else term.lower
        is_there = chain.apply(at_the_edge, slope)
        return is_there or (chain.assume(sp.Gt(edge, 0)) and chain.apply(at_the_edge, slope))
    roots = [tidy(each, chain.context) for each in roots_of(slope.term, x, inside)]
    for assume, scale, root in product((False, True), _scales(slope.term, x, inside), roots):
        if chain.apply(first_derivative_test, slope, root, scale, assume=assume):
            return True
    chain.search.slopes.append(slope.derivation())
    return False


def _as_one_fraction(slope: sp.Expr, x: sp.Symbol, context: Context) -> sp.Expr:
    """The slope in factors, each collected in x, so that a reader sees where it is 0."""
    form = context.form(slope)
    scale, powers = form.factored() if form else (0, {})
    if not all(isinstance(n, int) for n in powers.values()):
        return tidy(slope, context)
    factors = [as_form(scale).expr]
    for base, n in powers.items():
        sign = -1 if isinstance(base, Form) and 1 not in context.signs.of_base(base) else 1
        parts = separated(from_base(base) * sign, x)
        factors += [
            sp.Integer(sign) ** n,
            sp.Add(*(tidy(c.expr, context) * each.expr for c, each in parts)) ** n,
        ]
    if (whole := sp.Mul(*factors)).could_extract_minus_sign() and (
        sums := [x for x in whole.args if x.is_Add]
    ):
        whole = sp.Mul(-1, -sums[0], *(each for each in whole.args if each != sums[0]))
    return whole if whole.is_Add or cost(whole) <= _MOST_GROWTH * cost(slope) else slope


def _scales(slope: sp.Expr, x: sp.Symbol, context: Context) -> list[Formula]:
    """The variable itself, and each function of it that a factor of the derivative is linear in."""
    shapes = [x]
    for base in context.form(slope).factored()[1]:
        parts = [each.expr for _, each in separated(base, x)] if isinstance(base, Form) else []
        if len(parts) == 2:
            shapes += [parts[0] / parts[1], parts[1] / parts[0]]
    return [Formula(each, x) for each in sorted(dict.fromkeys(shapes), key=cost)]


@solves(ArgOptimum)
def one_at_a_time(chain: Chain) -> bool:
    if not isinstance(chain.term.variable, sp.Tuple):
        return False
    term = take_logarithms(chain, chain.term)
    for position in range(len(term.variable)):
        others = chain.context.inside(term.without(position), 0)
        best = solved(chain, term.only(position), others)
        if best is not None and chain.apply(extrema.profile, position, best):
            return True
    return False


@solves(Supremum | Infimum)
def by_best_point(chain: Chain) -> bool:
    term = chain.term
    best = solved(chain, (ArgMax if term.sense > 0 else ArgMin)(*term.args))
    return best is not None and chain.apply(extrema.optimal_value, best)
