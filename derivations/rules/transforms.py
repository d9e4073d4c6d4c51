"""The law of a function of random variables, and the inverse of a distribution function."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.lemmas import conclusion, law_of
from derivations.kernel.rule import need, rule
from derivations.laws import Law, Uniform
from derivations.terms import (
    REALS,
    Density,
    Deriv,
    Domain,
    Formula,
    Infimum,
    IntegralOver,
    LawOf,
    Order,
    Probability,
    instance,
    is_matrix,
    ordered,
    substitute,
    zero_unless,
)
from derivations.terms.matrices import inverted, invertible, minus, plus, times
from derivations.theories.dependence import continuous_law, is_discrete, stated_law, unknowns, with_observed
from derivations.theories.derivatives import derivative, direction
from derivations.theories.limits import at_ends


@rule(
    "change of variables",
    r"p_Y(y) = \sum_k p_X\big(h_k(y)\big)\, \big|h_k'(y)\big|",
    theorem="the substitution rule",
)
def change_of_variable(
    term: Density,
    context: Context,
    X: sp.Expr,
    g: Formula,
    cuts: sp.Tuple,
    inverses: sp.Tuple,
    *found: Derivation,
) -> sp.Expr:
    """The subject is g(X), which is monotone between the cuts, with these inverses.

    The model states the law of X, or a lemma has `found` it.
    """
    (subject, y), given, x = need(term.single), term.given, g.variable
    law = law_of(X, given, found[0], context) if found else need(stated_law(X, given, context))
    need(not law.support.integer and not law.support.rank)
    need(len(inverses) == len(cuts) + 1 and not unknowns(sp.Tuple(g, cuts, inverses), given, context))
    need(context.inside(term, 0).equal(with_observed(subject, given, context), instance(g, X)))
    ends, branches = [law.support.lower, *cuts, law.support.upper], []
    for lower, upper, inverse in zip(ends, ends[1:], inverses, strict=False):
        context.require(ordered(lower, upper))
        sense = need(direction(g, lower, upper, context))
        reach = Domain(*at_ends(g.body, x, lower, upper, context)[::sense])
        # A left inverse of a monotone map is its inverse on the whole image.
        piece = context.inside(IntegralOver(0, x, lower, upper), 0)
        need(x not in inverse.free_symbols and piece.equal(instance(inverse, g.body), x))
        rate = substitute(derivative(inverse.body, inverse.variable, context), {inverse.variable: y})
        value = law.density(instance(inverse, y)) * sp.Abs(rate, evaluate=False)
        branches.append(zero_unless(value, [each for each in reach.conditions(y) if not context.holds(each)]))
    return sp.Add(*branches)


@rule(
    "change of variables",
    r"p_Y(y) = p_X\big(h(y)\big)\, \Big|\det \frac{\partial h}{\partial y}\Big|",
    theorem="the substitution rule in several variables",
)
def change_of_variables(term: Density, context: Context, variables: sp.Tuple, inverse: sp.Tuple) -> sp.Expr:
    """`inverse` gives each of the variables in terms of the density's own arguments, which are symbols."""
    outputs, point = context.model.unfold(term.variables), term.values
    need(not term.given and not context.model.is_random(inverse) and not context.depends(outputs, *point))
    need(len(outputs) == len(variables) == len(inverse) == len({each for each in point if each.is_Symbol}))
    need(set(unknowns(outputs, (), context)) == set(variables) and len(set(variables)) == len(variables))
    need(not any(is_matrix(each) or is_discrete(each, context) for each in variables))
    # The map is one-to-one on the support, and this point is the image of `inverse`.
    undone = substitute(inverse, dict(zip(point, outputs, strict=True)))
    done = substitute(outputs, dict(zip(variables, inverse, strict=True)))
    unconstrained = context.inside(term, 0).inside(Formula(0, point), 0)
    need(unconstrained.equal(undone, variables) and context.equal(done, point))
    jacobian = sp.ImmutableMatrix([[derivative(each, y, context) for y in point] for each in inverse])
    return Density(variables, inverse) * sp.Abs(sp.Determinant(jacobian), evaluate=False)


@rule(
    "change of variables",
    r"y = Ax + b \implies p_Y(y) = p_X\big(A^{-1}(y - b)\big) \,/\, |\det A|",
    theorem="the substitution rule in several variables",
)
def affine_change(term: Density, context: Context, x: sp.Expr, A: sp.MatrixExpr, b: sp.Expr) -> sp.Expr:
    subject, y = need(term.single)
    need(A.rows == A.cols and not unknowns(sp.Tuple(A, b), (), context))
    need(need(stated_law(x, term.given, context)).support == REALS.vectors())
    need(context.inside(term, 0).equal(subject, plus(times(A, x), b)))
    context.require(invertible(A))
    source = times(inverted(A), minus(y, b))
    return Density([x], [source], term.given) / sp.Abs(sp.Determinant(A), evaluate=False)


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


@rule("the probability integral transform", r"F_X(X) \sim \mathrm{U}(0, 1)")
def integral_transform(term: LawOf, context: Context, X: sp.Expr, F: Formula) -> Law:
    """F runs from 0 to 1, or back, with the density of X for the size of its slope."""
    law, x = need(continuous_law(X, term.given, context)), F.variable
    need(not unknowns(F, term.given, context) and context.is_new(x, term, law))
    need(context.inside(term, 0).equal(term.body, instance(F, X)))
    ends = law.support.lower, law.support.upper
    sense, inside = need(direction(F, *ends, context)), context.inside(IntegralOver(0, x, *ends), 0)
    need(inside.equal(sense * derivative(F.body, x, inside), law.density(x)))
    need(context.equal(at_ends(F.body, x, *ends, context)[::sense][0], sp.S.Zero))
    return Uniform(0, 1)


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
