"""The density of a function of random variables."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.dependence import stated_law, unknowns, with_observed
from derivations.algebra.derivatives import derivative, is_smooth
from derivations.algebra.limits import limit
from derivations.rules.algebraic import by_algebra
from derivations.rules.densities import is_discrete, zero_unless
from derivations.rules.integrals import ordered
from derivations.rules.rule import rule
from derivations.terms import (
    Call,
    Density,
    Deriv,
    Domain,
    Every,
    Formula,
    IntegralOver,
    Probability,
    contains,
    instance,
    is_matrix,
    substitute,
)


def direction(function: Formula, lower: sp.Expr, upper: sp.Expr, context: Context) -> int | None:
    """1 if a function rises smoothly between the bounds, -1 if it falls."""
    x = function.variable
    inside = context.inside(IntegralOver(function.body, x, lower, upper), 0)
    rate = derivative(function.body, x, inside)
    if not is_smooth(function.body, x, inside):
        return None
    if contains(rate, Call):
        stated = [
            sense for sense in (1, -1) if Every((sp.Gt if sense > 0 else sp.Lt)(rate, 0), x) in context.facts
        ]
        return next(iter(stated), None)
    signs = inside.sign(rate)
    return min(signs) if signs in ({1}, {-1}) else None


def image(function: Formula, lower: sp.Expr, upper: sp.Expr, context: Context) -> Domain | None:
    """The interval onto which a monotone function maps another."""
    if (sense := direction(function, lower, upper, context)) is None:
        return None
    ends = [
        limit(function.body, function.variable, end, side, context) for end, side in ((lower, 1), (upper, -1))
    ]
    return Domain(*ends[::sense])


@rule(
    "change of variables",
    r"p_Y(y) = \sum_k p_X\big(h_k(y)\big)\, \big|h_k'(y)\big|",
    theorem="the substitution rule",
)
def change_of_variable(
    term: Any, context: Context, variable: sp.Basic, function: Formula, cuts: sp.Tuple, inverses: sp.Tuple
) -> Any:
    """The subject is `function(variable)`, which is monotone between the cuts, with these inverses."""
    if not isinstance(term, Density) or len(term.variables) != 1 or len(inverses) != len(cuts) + 1:
        return None
    law, given, y = stated_law(variable, term.given, context), term.given, term.values[0]
    if law is None or law.support.integer or law.support.rank or unknowns(function, given, context):
        return None
    subject = with_observed(term.variables[0], given, context)
    if not context.inside(term, 0).equal(subject, instance(function, variable)):
        return None
    ends, branches = [law.support.lower, *cuts, law.support.upper], []
    for lower, upper, inverse in zip(ends, ends[1:], inverses, strict=False):
        context.require(ordered(lower, upper))
        if (reach := image(function, lower, upper, context)) is None:
            return None
        # A left inverse of a monotone map is its inverse on the whole image.
        piece = context.inside(IntegralOver(0, function.variable, lower, upper), 0)
        if function.variable in inverse.free_symbols or not piece.equal(
            instance(inverse, function.body), function.variable
        ):
            return None
        rate = substitute(derivative(inverse.body, inverse.variable, context), {inverse.variable: y})
        value = law.density(instance(inverse, y)) * sp.Abs(rate, evaluate=False)
        branches.append(zero_unless(value, [each for each in reach.conditions(y) if not context.holds(each)]))
    return sp.Add(*branches)


@rule(
    "change of variables",
    r"p_Y(y) = p_X\big(h(y)\big)\, \Big|\det \frac{\partial h}{\partial y}\Big|",
    theorem="the substitution rule in several variables",
)
def change_of_variables(term: Any, context: Context, variables: sp.Tuple, inverse: sp.Tuple) -> Any:
    """`inverse` gives each of the variables in terms of the density's own arguments, which are symbols."""
    if (
        not isinstance(term, Density)
        or term.given
        or not len(term.variables) == len(variables) == len(inverse)
    ):
        return None
    outputs, point = context.model.unfold(term.variables), term.values
    if set(unknowns(outputs, (), context)) != set(variables) or len(set(variables)) < len(variables):
        return None
    if context.model.is_random(inverse) or len({each for each in point if each.is_Symbol}) < len(point):
        return None
    if any(is_matrix(each) or is_discrete(each, context) for each in variables) or context.depends(
        outputs, *point
    ):
        return None
    # The map is one-to-one on the support, and this point is the image of `inverse`.
    undone = substitute(inverse, dict(zip(point, outputs, strict=True)))
    done = substitute(outputs, dict(zip(variables, inverse, strict=True)))
    unconstrained = context.inside(term, 0).inside(Formula(0, point), 0)
    if not (unconstrained.equal(undone, variables) and context.equal(done, point)):
        return None
    jacobian = sp.ImmutableMatrix([[derivative(each, y, context) for y in point] for each in inverse])
    return Density(variables, inverse) * sp.Abs(sp.Determinant(jacobian), evaluate=False)


def _has_density(variable: sp.Basic, context: Context) -> bool:
    """Whether `variable` is a continuous draw, or a smooth monotone function of one."""
    sources = unknowns(variable, (), context)
    law = stated_law(sources[0], (), context) if len(sources) == 1 else None
    if law is None or law.support.integer or law.support.rank:
        return False
    stated = [fact.indices[0] for fact in context.facts if isinstance(fact, Every) and fact.has(Call)]
    x = next(iter(stated), context.fresh("x"))
    function = Formula(substitute(context.model.unfold(variable), {sources[0]: x}), x)
    return direction(function, law.support.lower, law.support.upper, context) is not None


@rule("a density is the slope of the distribution function", r"p_X(x) = \frac{d}{dx} P(X \le x)")
def density_as_slope(term: Any, context: Context) -> Any:
    if not isinstance(term, Density) or term.given or len(term.variables) != 1:
        return None
    (variable,), (x,) = term.variables, term.values
    if not x.is_Symbol or context.model.is_random(x) or context.depends(Probability(variable <= 0), x):
        return None
    return Deriv(Probability(variable <= x), x) if _has_density(variable, context) else None


@rule("a monotone map keeps or reverses the order", r"g' > 0 \implies P(X \le x) = P\big(g(X) \le g(x)\big)")
def monotone_event(term: Any, context: Context, function: Formula) -> Any:
    if not isinstance(term, Probability) or not isinstance(term.body, sp.Le):
        return None
    if (sense := direction(function, -sp.oo, sp.oo, context)) is None:
        return None
    return Probability(
        (sp.Le if sense > 0 else sp.Ge)(*(instance(function, each) for each in term.body.args)), term.given
    )


@rule("chain rule", r"\frac{d}{dx} P\big(Y \le u(x)\big) = p_Y\big(u(x)\big)\, u'(x)")
def slope_as_density(term: Any, context: Context) -> Any:
    if not isinstance(term, Deriv) or not isinstance(chance := term.body, Probability) or chance.given:
        return None
    if not isinstance(chance.body, sp.Le | sp.Ge | sp.Lt | sp.Gt):
        return None
    variable, bound = chance.body.args
    if (
        context.model.is_random(bound)
        or context.depends(variable, term.variable)
        or not _has_density(variable, context)
    ):
        return None
    sense = 1 if isinstance(chance.body, sp.Le | sp.Lt) else -1
    return sense * Density(variable, bound) * derivative(bound, term.variable, context)


as_magnitude = by_algebra("as_magnitude", "the sign of the slope is known", r"a > 0 \implies |a| = a")
