"""How entropy changes under stretching, and the bounds that follow from Gibbs' inequality."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.rule import need, rule
from derivations.laws import Law
from derivations.terms import Divergence, Entropy, MutualInformation, compared, integers, is_matrix
from derivations.theories.dependence import continuous_law, is_counted


@rule("stretching spreads the density", r"H(aX + c) = H(X) + \log |a|", theorem="the substitution rule")
def affine_entropy(term: Entropy, context: Context, x: sp.Expr, a: sp.Expr) -> sp.Expr:
    """Only of a variable that is known to have a density: a discrete entropy would not change."""
    need(not is_matrix(image := need(term.single)) and not term.given and continuous_law(x, (), context))
    need(not context.model.is_random(sp.Tuple(a, context.inside(term, 0).normal(image - a * x))))
    context.require(compared(a, "!=", 0))
    return Entropy(x) + sp.log(abs(a))


@rule("Gibbs' inequality", r"I(X; Y \mid Z) \ge 0", relation=">=", theorem="Gibbs' inequality")
def never_negative(term: Entropy | MutualInformation | Divergence, context: Context) -> sp.Expr:
    """A divergence, a mutual information, or the entropy of variables whose values can be counted."""
    if isinstance(term, Entropy):
        need(all(isinstance(x, sp.Expr) and is_counted(x, context) for x in term.body))
    context.require(*(fact for each in term.args if isinstance(each, Law) for fact in each.conditions()))
    return sp.S.Zero


@rule("the uniform law has most entropy", r"H(X) \le \log K", relation="<=", theorem="Gibbs' inequality")
def most_entropy(term: Entropy, context: Context, lower: sp.Expr, upper: sp.Expr) -> sp.Expr:
    need(not context.model.is_random(sp.Tuple(lower, upper)))
    context.inside(term, 0).require(*integers(lower, upper).conditions(need(term.single)))
    return sp.log(upper - lower + 1)
