"""Derivatives, limits, and entropies and divergences of named laws."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context, Unmet
from derivations.algebra.forms import ONE
from derivations.algebra.normal import event
from derivations.kernel.algebraic import simplify
from derivations.laws import Categorical
from derivations.rules import calculus, extrema, information
from derivations.tactics.chain import Chain
from derivations.tactics.engine import open_parts, rewrites, solved, solves
from derivations.tactics.presentation.tidy import tidy
from derivations.terms import (
    At,
    CrossEntropy,
    Deriv,
    Divergence,
    Entropy,
    LawOf,
    LimitOf,
    Select,
    is_matrix,
    symbol,
    value_of,
)
from derivations.theories.limits import limit


@rewrites(Deriv)
def take_derivative(chain: Chain, term: Any, context: Context) -> bool:
    return not open_parts(term.body, context) and chain.apply(calculus.differentiate, at=term)


@solves(Deriv)
def take_derivative_anyway(chain: Chain) -> bool:
    return chain.apply(calculus.differentiate)


@rewrites(sp.Abs | sp.Piecewise)
def settle_cases(chain: Chain, term: Any, context: Context) -> bool:
    if isinstance(term, sp.Abs):
        signs = context.sign(term.args[0]) - {0}
        return len(signs) == 1 and chain.apply(simplify, min(signs) * term.args[0], at=term)
    for value, condition in term.args:
        if chance := event(condition, context):
            return chance == ONE and chain.apply(simplify, value, at=term)
    return False


@rewrites(At)
def put_in_value(chain: Chain, term: Any, context: Context) -> bool:
    return chain.apply(calculus.evaluate_at, at=term)


@rewrites(Select)
def pick_value(chain: Chain, term: Any, context: Context) -> bool:
    return chain.apply(extrema.select, at=term)


@solves(LimitOf)
def by_growth(chain: Chain) -> bool:
    term = chain.term
    while not is_matrix(term):
        try:
            value = limit(term.body, term.variable, term.point, int(term.side) or 1, chain.context)
        except Unmet as unmet:
            if chain.assume(unmet.fact):
                continue
            break
        return chain.apply(calculus.take_limit, tidy(value, chain.context))
    return False


@solves(Entropy)
def entropy_of_variable(chain: Chain) -> bool:
    term = chain.term
    if len(term.body) != 1 or not isinstance(term.body[0], sp.Expr):
        return False
    law = solved(chain, LawOf(term.body[0], term.given))
    return law is not None and chain.apply(information.entropy_by_law, law)


@solves(Entropy | Divergence | CrossEntropy)
def as_mean_of_logarithm(chain: Chain) -> bool:
    term = chain.term
    shape = getattr(term.body[0] if isinstance(term, Entropy) else term.p, "shape", None)
    taken = {each.name.rstrip("@") for each in term.free_symbols}
    name = next((each for each in ("kjm" if term.has(Categorical) else "xzu") if each not in taken), "v")
    x = chain.context.fresh(
        value_of(sp.MatrixSymbol(name, *shape) if shape else symbol(name)), term, spare="u@ v@"
    )
    return chain.apply(information.information_as_mean, x)
