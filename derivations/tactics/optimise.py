"""Arg max and arg min: set the derivative to zero, and show that it changes sign there."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.rules import extrema
from derivations.rules.algebraic import collect, logarithms
from derivations.rules.calculus import differentiate
from derivations.tactics.chain import Chain
from derivations.tactics.engine import open_parts, rewrites, solved, solves
from derivations.tactics.equations import roots_of
from derivations.tactics.tidy import tidy
from derivations.terms import (
    ArgMax,
    ArgMin,
    ArgOptimum,
    Deriv,
    Infimum,
    ProductOver,
    SumOver,
    Supremum,
)


def split_logarithm(term: Any) -> sp.Expr:
    """log(term), taken apart as a person would. It is only a proposal: the factors may not be positive."""
    if term.is_number:
        return -sp.log(term**-2) / 2 if term.has(sp.pi) else sp.log(term)
    if term.is_Mul:
        number = sp.Mul(*(each for each in term.args if each.is_number))
        return sp.Add(*map(split_logarithm, [number, *(each for each in term.args if not each.is_number)]))
    if isinstance(term, ProductOver):
        return SumOver(split_logarithm(term.body), *term.args[1:])
    if term.is_Pow or isinstance(term, sp.exp):
        base, power = term.as_base_exp()
        return power * split_logarithm(base)
    return sp.log(term)


def take_logarithms(chain: Chain, optimum: Any) -> Any:
    """Pass to the logarithm of a product, and give the new optimum."""
    body = optimum.body
    is_product = isinstance(body, ProductOver | sp.exp) or (body.is_Mul and not body.has(sp.log))
    if is_product and chain.apply(extrema.take_logarithm, at=optimum, assume=False):
        optimum = optimum.with_body(sp.log(body, evaluate=False))
        if chain.apply(logarithms, split := optimum.with_body(split_logarithm(body)), at=optimum):
            return split
    return optimum


@rewrites(sp.log)
def split_log_likelihood(chain: Chain, term: Any, context: Context) -> bool:
    is_product = any(isinstance(each, ProductOver) for each in sp.Mul.make_args(term.args[0]))
    return (
        is_product
        and not open_parts(term, context)
        and chain.apply(logarithms, split_logarithm(term.args[0]), at=term)
    )


@solves(ArgOptimum)
def by_first_derivative(chain: Chain) -> bool:
    if not isinstance(chain.term.variable, sp.Symbol):
        return False
    term = take_logarithms(chain, chain.term)
    x, inside = term.variable, chain.context.inside(term, 0)
    slope = chain.lemma(Deriv(term.body, x), inside)
    if not slope.apply(differentiate):
        return False
    slope.tidy(collect)
    roots = [tidy(each, chain.context) for each in roots_of(slope.term, x, inside)]
    return any(
        chain.apply(extrema.first_derivative_test, slope, root, assume=assume)
        for assume in (False, True)
        for root in roots
    )


@solves(ArgOptimum)
def one_at_a_time(chain: Chain) -> bool:
    if not isinstance(chain.term.variable, sp.Tuple):
        return False
    term = take_logarithms(chain, chain.term)
    for position in range(len(term.variable)):
        others = chain.context.inside(extrema.over_others(term, position, term.body), 0)
        best = solved(chain, extrema.over_one(term, position), others)
        if best is not None and chain.apply(extrema.profile, position, best):
            return True
    return False


@solves(Supremum | Infimum)
def by_best_point(chain: Chain) -> bool:
    term = chain.term
    best = solved(chain, (ArgMax if term.sense > 0 else ArgMin)(*term.args))
    return best is not None and chain.apply(extrema.optimal_value, best)
