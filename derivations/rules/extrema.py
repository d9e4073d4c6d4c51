"""Rearranging the search for an optimum of a function of scalars."""

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.scope import may_jump, without_masks
from derivations.definedness.needs import Throughout, needs, put
from derivations.kernel.derivation import Derivation
from derivations.kernel.lemmas import rewritten
from derivations.kernel.rule import need, rule
from derivations.terms import (
    ArgMax,
    ArgMin,
    ArgOptimum,
    Domain,
    Formula,
    Infimum,
    MaxOver,
    MinOver,
    Model,
    Order,
    ProductOver,
    Select,
    SumOver,
    Supremum,
    compared,
    indicator,
    instance,
    is_matrix,
    ordered,
    substitute,
)


@rule("the logarithm is increasing", r"\arg\max_x f(x) = \arg\max_x \log f(x)")
def take_logarithm(term: ArgOptimum, context: Context) -> sp.Expr:
    context.inside(term, 0).require(compared(term.body, ">", 0))
    return term.with_body(sp.log(term.body, evaluate=False))


@rule("one variable at a time", r"\max_{x, y} f(x, y) = \max_y f\big(\hat{x}(y), y\big)")
def profile(term: ArgOptimum, context: Context, position: sp.Integer, best: Derivation) -> sp.Basic:
    """`best` finds the best value of one variable, whatever the others are."""
    need(isinstance(term.variable, sp.Tuple) and position in range(len(term.bound)))
    others = term.without(position)
    value = rewritten(best, term.only(position), context.inside(others, 0))
    rest = others.with_body(substitute(term.body, {term.variable[position]: value}))
    places = [Select(rest, at) for at in range(len(rest.bound))] if len(rest.bound) > 1 else [rest]
    places.insert(position, substitute(value, dict(zip(rest.bound, places, strict=True))))
    return sp.Tuple(*places)


@rule("pick the component", r"(a, b)_1 = a", minor=True, defines=True)
def select(term: Select, context: Context) -> sp.Expr:
    need(isinstance(term.optimum, sp.Tuple))
    return term.optimum[term.position]


@rule("the value at the best point", r"\max_x f(x) = f\big(\arg\max_x f(x)\big)", defines=True)
def optimal_value(term: Supremum | Infimum, context: Context, best: Derivation) -> sp.Expr:
    """At a jump the best value may be only approached, so no mask may be zero at the best point."""
    unmasked = term.with_body(without_masks(term.body)) if may_jump(term.body, term.bound, context) else term
    need(not isinstance(term.variable, sp.Tuple) and not may_jump(unmasked.body, term.bound, context))
    place = rewritten(best, (ArgMax if term.sense > 0 else ArgMin)(*term.args), context)
    need(not place.has(ArgOptimum))
    need(
        unmasked == term or term.sense > 0 and context.equal(instance(term, place), instance(unmasked, place))
    )
    return instance(term, place)


def needed(term: sp.Basic) -> list[sp.Basic]:
    """Inequalities without which a term is undefined. Of a sum, those that its first term needs."""

    def plain(fact: Any) -> sp.Basic:
        if isinstance(fact, Throughout) and isinstance(place := fact.place, SumOver) and place.lower == 1:
            return plain(put(fact.subject, place.variable, place.lower))
        is_weighted = isinstance(fact, Throughout) and isinstance(fact.place, sp.Tuple)
        return plain(fact.subject) if is_weighted else fact

    return [fact for fact in map(plain, needs(term, Context.of(Model()))) if isinstance(fact, Order)]


def masks(term: sp.Expr) -> list[sp.Basic]:
    """Relations without which a product has a zero factor."""
    found = []
    for factor in sp.Mul.make_args(term):
        if isinstance(factor, sp.Piecewise) and len(factor.args) == 2 and factor.args[1].expr == 0:
            found += [each for each in sp.And.make_args(factor.args[0].cond) if each.is_Relational]
    return found


@rule(
    "only this range is possible", r"\arg\max_x f(x)\,\mathbf{1}\{x > a\} = \arg\max_{x > a} f(x)", minor=True
)
def narrow(
    term: ArgOptimum, context: Context, position: sp.Integer, lower: sp.Expr, upper: sp.Expr
) -> sp.Expr:
    single, outside = term.only(position), context.inside(Formula(0, term.variable), 0)
    need(not is_matrix(single.variable) and not context.depends(sp.Tuple(lower, upper), *term.bound))
    context.require(ordered(single.lower, lower), ordered(upper, single.upper))
    limits = needed(term.body)
    if term.sense > 0 and -1 not in context.inside(term, 0).sign(term.body):
        limits += masks(term.body)  # a zero is not the largest value of a function that is positive elsewhere
    for start, end in ((single.lower, lower), (upper, single.upper)):
        cut_off = outside.assuming(*Domain(start, end).conditions(single.variable))
        need(start == end or any(cut_off.holds(fact.negated) for fact in limits))
    ranges = term.ranges
    ranges[position] = (single.variable, lower, upper)
    return term.over(ranges)


@rule("all must hold at once", r"\prod_i \mathbf{1}\{x_i \le \theta\} = \mathbf{1}\{\max_i x_i \le \theta\}")
def all_at_once(term: ProductOver, context: Context) -> sp.Expr:
    need(isinstance(term.body, sp.Piecewise) and masks(term.body))
    value, condition = term.body.args[0]
    need(all(isinstance(each, Order) for each in sp.And.make_args(condition)))
    context.require(ordered(term.lower, term.upper))
    inside, joint = context.inside(term, 0), []
    for test in (each for each in sp.And.make_args(condition) if not inside.holds(each)):
        need(not (test.lts.has(term.variable) and test.gts.has(term.variable)))
        small, large = (
            kind(side, *term.args[1:]) if side.has(term.variable) else side
            for kind, side in ((MaxOver, test.lts), (MinOver, test.gts))
        )
        joint.append((sp.Le if "=" in test.rel_op else sp.Lt)(small, large))
    return indicator(sp.And(*joint)) * term.with_body(value)
