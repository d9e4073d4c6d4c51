"""The law of a function of continuous variables."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.lemmas import law_of
from derivations.kernel.rule import need, rule
from derivations.laws import Law, Uniform
from derivations.terms import (
    REALS,
    Density,
    Domain,
    Formula,
    IntegralOver,
    LawOf,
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
    method=True,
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
    method=True,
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
    method=True,
)
def affine_change(term: Density, context: Context, x: sp.Expr, A: sp.MatrixExpr, b: sp.Expr) -> sp.Expr:
    subject, y = need(term.single)
    need(A.rows == A.cols and not unknowns(sp.Tuple(A, b), (), context))
    need(need(stated_law(x, term.given, context)).support == REALS.vectors())
    need(context.inside(term, 0).equal(subject, plus(times(A, x), b)))
    context.require(invertible(A))
    source = times(inverted(A), minus(y, b))
    return Density([x], [source], term.given) / sp.Abs(sp.Determinant(A), evaluate=False)


@rule(
    "the probability integral transform",
    r"F_X(X) \sim \mathrm{U}(0, 1)",
    theorem="the probability integral transform",
)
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
