"""Densities as slopes of distribution functions, and quantiles."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.lemmas import conclusion, law_of
from derivations.kernel.rule import need, rule
from derivations.terms import Density, Deriv, Formula, Infimum, Order, Probability, instance, substitute
from derivations.theories.dependence import continuous_law, unknowns
from derivations.theories.derivatives import derivative, direction


def _has_density(variable: sp.Basic, context: Context) -> bool:
    """Whether `variable` is a continuous draw, or a smooth monotone function of one."""
    need(len(sources := unknowns(variable, (), context)) == 1)
    support, x = need(continuous_law(sources[0], (), context)).support, context.fresh("x", variable)
    function = Formula(substitute(context.model.unfold(variable), {sources[0]: x}), x)
    return direction(function, support.lower, support.upper, context) is not None


@rule("a density is the slope of the distribution function", r"p_X(x) = \frac{d}{dx} P(X \le x)")
def density_as_slope(term: Density, context: Context) -> sp.Expr:
    variable, x = need(term.single)
    need(not term.given and x.is_Symbol and not context.model.is_random(x))
    need(not context.depends(Probability(variable <= 0), x) and _has_density(variable, context))
    return Deriv(Probability(variable <= x), x)


@rule("a monotone map keeps or reverses the order", r"g' > 0 \implies P(X \le x) = P\big(g(X) \le g(x)\big)")
def monotone_event(term: Probability, context: Context, g: Formula) -> sp.Expr:
    need(isinstance(term.body, sp.Le))
    kind = sp.Le if need(direction(g, -sp.oo, sp.oo, context.inside(term, 0))) > 0 else sp.Ge
    return Probability(kind(*(instance(g, each) for each in term.body.args)), term.given)


@rule("chain rule", r"\frac{d}{dx} P\big(Y \le u(x)\big) = p_Y\big(u(x)\big)\, u'(x)")
def slope_as_density(term: Deriv, context: Context) -> sp.Expr:
    chance, x = term.args
    need(isinstance(chance, Probability) and not chance.given and isinstance(chance.body, Order))
    variable, bound = chance.body.args
    need(not context.model.is_random(bound) and not context.depends(variable, x))
    need(_has_density(variable, context))
    sense = 1 if isinstance(chance.body, sp.Le | sp.Lt) else -1
    return sense * Density(variable, bound) * derivative(bound, x, context)


@rule("the distribution function rises through this level", r"F(r) = q,\ f > 0 \implies F^{-1}(q) = r")
def quantile(term: Infimum, context: Context, root: sp.Expr, law: Derivation, chance: Derivation) -> sp.Expr:
    X, given, level = need(quantile_of(term))
    support = (found := law_of(X, given, law, context)).support
    need(not support.integer and not support.rank and not context.model.is_random(root))
    x = context.fresh("x", term, found)
    need(context.assuming(*support.interior.conditions(x)).sign(found.density(x)) == {1})
    context.require(*support.interior.conditions(root))
    need(context.equal(conclusion(chance, Probability(root >= X, given), context), level))
    return root


def quantile_of(term: sp.Basic) -> tuple[sp.Expr, sp.Tuple, sp.Expr] | None:
    """The X, the conditions and the q of inf {x : P(X ≤ x) ≥ q}."""
    if not (isinstance(term, Infimum) and isinstance(term.body, sp.Piecewise) and len(term.body.args) == 1):
        return None
    (value, test), x = term.body.args[0], term.variable
    if value != x or term.outer != (-sp.oo, sp.oo) or not isinstance(test, sp.Ge):
        return None
    if not (
        isinstance(test.lhs, Probability) and isinstance(event := test.lhs.body, sp.Le) and event.rhs == x
    ):
        return None
    found = event.lhs, test.lhs.given, test.rhs
    return None if x in sp.Tuple(*found).free_symbols else found
