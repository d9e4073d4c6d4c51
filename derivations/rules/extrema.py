"""Where a function is largest or smallest. Each rule shows a global extremum, not a stationary point."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.derivatives import is_smooth
from derivations.laws import Law
from derivations.rules.derivation import Derivation
from derivations.rules.integrals import ordered
from derivations.rules.lemmas import conclusion
from derivations.rules.rule import rule
from derivations.rules.transforms import direction
from derivations.terms import (
    ArgMax,
    ArgMin,
    ArgOptimum,
    DensityOf,
    Deriv,
    Domain,
    Formula,
    MaxOver,
    MinOver,
    Optimum,
    ProductOver,
    Select,
    SumOver,
    indicator,
    instance,
    is_infinite,
    is_matrix,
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
def first_derivative_test(
    term: Any, context: Context, slope: Derivation, root: sp.Expr, scale: Formula
) -> Any:
    """The derivative may be linear in a monotone function of the variable, its `scale`: the square, say."""
    if (found := _slope(term, slope, context)) is None or context.depends(root, term.variable):
        return None
    rate, inside = found
    if (sense := direction(scale, term.lower, term.upper, context)) is None or context.depends(
        scale, term.variable
    ):
        return None
    gap = inside.form(instance(scale, root) - instance(scale, term.variable))
    factor = term.sense * sense * inside.form(rate) / gap
    if any(each.expr.has(term.variable) and 0 in inside.signs.of_base(each) for each in factor.below):
        return None
    inside.require(sp.Gt(factor.expr, 0, evaluate=False))
    context.require(*Domain(term.lower, term.upper).conditions(root))
    return root


def _slope(term: Any, lemma: Derivation, context: Context) -> tuple[sp.Expr, Context] | None:
    """The derivative of a smooth objective, and the context of its interval."""
    if not isinstance(term, ArgOptimum) or not isinstance(x := term.variable, sp.Symbol):
        return None
    inside = context.inside(term, 0)
    rate = conclusion(lemma, Deriv(term.body, x), inside)
    return (rate, inside) if rate is not None and is_smooth(term.body, x, inside) else None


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


@rule(
    "the function is monotone",
    r"f' < 0 \text{ on } [a, b) \implies \arg\max_x f(x) = a",
    theorem="the mean value theorem",
)
def at_the_edge(term: Any, context: Context, slope: Derivation) -> Any:
    if (found := _slope(term, slope, context)) is None or (signs := found[1].sign(found[0])) not in (
        {1},
        {-1},
    ):
        return None
    edge = term.upper if min(signs) == term.sense else term.lower
    if is_infinite(edge):
        return None
    there = context.fresh(term.variable, term)
    is_reached = is_smooth(instance(term, there), there, context.assuming(sp.Eq(there, edge, evaluate=False)))
    return edge if is_reached else None


def limits_of(objective: Any) -> list[sp.Basic]:
    """Inequalities without which the objective is undefined, or is a product with a zero factor."""
    return _needed(objective) + _masks(objective)


def _needed(term: Any) -> list[sp.Basic]:
    own = [sp.Gt(term.args[0], 0, evaluate=False)] if isinstance(term, sp.log) else []
    if isinstance(term, DensityOf) and isinstance(term.law, Law):
        own = [fact for fact in term.law.conditions() if isinstance(fact, sp.Gt | sp.Ge | sp.Lt | sp.Le)]
    if isinstance(term, SumOver | ProductOver) and term.lower == 1:
        return _needed(instance(term, term.lower))
    is_strict = isinstance(term, sp.Add | sp.Mul | sp.Pow | sp.log | sp.exp)
    return own + [fact for part in term.args if is_strict for fact in _needed(part)]


def _masks(term: Any) -> list[sp.Basic]:
    found = []
    for factor in sp.Mul.make_args(term):
        if isinstance(factor, sp.Piecewise) and len(factor.args) == 2 and factor.args[1].expr == 0:
            found += [each for each in sp.And.make_args(factor.args[0].cond) if each.is_Relational]
    return found


@rule(
    "only this range is possible", r"\arg\max_x f(x)\,\mathbf{1}\{x > a\} = \arg\max_{x > a} f(x)", minor=True
)
def narrow(term: Any, context: Context, position: sp.Integer, lower: sp.Expr, upper: sp.Expr) -> Any:
    if not isinstance(term, ArgOptimum):
        return None
    is_joint = isinstance(term.variable, sp.Tuple)
    single = over_one(term, position) if is_joint else term
    x, outside = single.variable, context.inside(Formula(0, term.variable), 0)
    if context.depends(sp.Tuple(lower, upper), *term.bound) or is_matrix(x):
        return None
    ends = (
        [
            [new if at == position else old for at, old in enumerate(olds)]
            for new, olds in zip((lower, upper), term.outer, strict=True)
        ]
        if is_joint
        else [lower, upper]
    )
    narrowed = term.func(term.body, term.variable, *(sp.Tuple(*each) if is_joint else each for each in ends))
    context.require(ordered(single.lower, lower), ordered(upper, single.upper))
    cut = [gap for gap in ((single.lower, lower), (upper, single.upper)) if gap[0] != gap[1]]
    limits = _needed(term.body)
    if term.sense > 0 and -1 not in context.inside(term, 0).sign(term.body):
        limits += _masks(
            term.body
        )  # a zero is not the largest value of a function that is positive elsewhere
    is_excluded = (
        any(outside.assuming(*Domain(*gap).conditions(x)).holds(fact.negated) for fact in limits)
        for gap in cut
    )
    return narrowed if all(is_excluded) else None


@rule("all must hold at once", r"\prod_i \mathbf{1}\{x_i \le \theta\} = \mathbf{1}\{\max_i x_i \le \theta\}")
def all_at_once(term: Any, context: Context) -> Any:
    if (
        not isinstance(term, ProductOver)
        or not (tests := _masks(term.body))
        or not isinstance(term.body, sp.Piecewise)
    ):
        return None
    if len(tests) != len(sp.And.make_args(term.body.args[0].cond)) or any(
        isinstance(each, sp.Eq | sp.Ne) for each in tests
    ):
        return None
    context.require(ordered(term.lower, term.upper))
    inside, joint = context.inside(term, 0), []
    for test in (each for each in tests if not inside.holds(each)):
        small, large = (
            kind(side, *term.args[1:]) if side.has(term.variable) else side
            for kind, side in ((MaxOver, test.lts), (MinOver, test.gts))
        )
        if test.lts.has(term.variable) and test.gts.has(term.variable):
            return None
        joint.append((sp.Le if "=" in test.rel_op else sp.Lt)(small, large))
    return indicator(sp.And(*joint)) * term.with_body(term.body.args[0].expr)
