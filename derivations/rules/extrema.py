"""Where a function is largest or smallest. Each rule shows a global extremum, not a stationary point."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.derivatives import is_smooth
from derivations.rules.derivation import Derivation
from derivations.rules.lemmas import conclusion
from derivations.rules.rule import rule
from derivations.terms import (
    ArgMax,
    ArgMin,
    ArgOptimum,
    Deriv,
    Domain,
    Optimum,
    Select,
    instance,
    substitute,
)


@rule("the logarithm is increasing", r"\arg\max_x f(x) = \arg\max_x \log f(x)")
def take_logarithm(term: Any, context: Context) -> Any:
    if not isinstance(term, ArgOptimum):
        return None
    context.inside(term, 0).require(sp.Gt(term.body, 0, evaluate=False))
    return term.with_body(sp.log(term.body, evaluate=False))


@rule(
    "the derivative changes sign only there",
    r"f'(x) = c(x)\,(r - x),\ c > 0 \implies \arg\max_x f(x) = r",
    theorem="the mean value theorem",
)
def first_derivative_test(term: Any, context: Context, slope: Derivation, root: sp.Expr) -> Any:
    if (
        not isinstance(term, ArgOptimum)
        or not isinstance(x := term.variable, sp.Symbol)
        or context.depends(root, x)
    ):
        return None
    inside = context.inside(term, 0)
    rate = conclusion(slope, Deriv(term.body, x), inside)
    if rate is None or not is_smooth(term.body, x, inside):
        return None
    context.require(*Domain(term.lower, term.upper).conditions(root))
    # In place of x itself, an increasing function of it may be what the derivative is linear in.
    for scale in (lambda u: u, lambda u: u**2, sp.exp, sp.log):
        if scale(x) in (x**2, sp.log(x)) and not context.holds(sp.Ge(term.lower, 0)):
            continue
        factor = term.sense * inside.form(rate) / inside.form(scale(root) - scale(x))
        if not any(each.expr.has(x) and 0 in inside.signs.of_base(each) for each in factor.below):
            inside.require(sp.Gt(factor.expr, 0, evaluate=False))
            return root
    return None


def over_one(optimum: Any, position: int) -> Any:
    """The same search over one of the variables, with the others held."""
    return optimum.func(optimum.body, *(each[position] for each in optimum.args[1:]))


def over_others(optimum: Any, position: int, body: sp.Expr) -> Any:
    rest = [[each for at, each in enumerate(listed) if at != position] for listed in optimum.args[1:]]
    return optimum.func(body, *(each[0] if len(each) == 1 else sp.Tuple(*each) for each in rest))


@rule("one variable at a time", r"\max_{x, y} f(x, y) = \max_y f\big(\hat{x}(y), y\big)")
def profile(term: Any, context: Context, position: sp.Integer, best: Derivation) -> Any:
    """`best` finds the best value of one variable, whatever the others are."""
    if not isinstance(term, ArgOptimum) or not isinstance(term.variable, sp.Tuple):
        return None
    others = over_others(term, position, term.body)
    value = conclusion(best, over_one(term, position), context.inside(others, 0))
    if value is None:
        return None
    rest = others.with_body(substitute(term.body, {term.variable[position]: value}))
    places = [Select(rest, at) for at in range(len(rest.bound))] if len(rest.bound) > 1 else [rest]
    places.insert(position, substitute(value, dict(zip(rest.bound, places, strict=True))))
    return sp.Tuple(*places)


@rule("pick the component", r"(a, b)_1 = a", minor=True)
def select(term: Any, context: Context) -> Any:
    return (
        term.optimum[term.position]
        if isinstance(term, Select) and isinstance(term.optimum, sp.Tuple)
        else None
    )


@rule("the value at the best point", r"\max_x f(x) = f\big(\arg\max_x f(x)\big)")
def optimal_value(term: Any, context: Context, best: Derivation) -> Any:
    if not isinstance(term, Optimum) or isinstance(term, ArgOptimum) or isinstance(term.variable, sp.Tuple):
        return None
    place = conclusion(best, (ArgMax if term.sense > 0 else ArgMin)(*term.args), context)
    return None if place is None or place.has(ArgOptimum) else instance(term, place)
