"""Where a smooth function of one variable is largest or smallest, by the sign of its derivative."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.lemmas import rewritten
from derivations.kernel.rule import need, rule
from derivations.terms import ArgOptimum, Deriv, Domain, Formula, compared, instance, is_infinite
from derivations.theories.derivatives import direction, is_smooth


def _slope(term: ArgOptimum, lemma: Derivation, inside: Context) -> sp.Expr:
    """The derivative of a smooth objective."""
    need(isinstance(x := term.variable, sp.Symbol) and is_smooth(term.body, x, inside))
    return rewritten(lemma, Deriv(term.body, x), inside)


@rule(
    "the derivative changes sign only there",
    r"f'(x) = c(x)\,(r - x),\ c > 0 \implies \arg\max_x f(x) = r",
    theorem="the mean value theorem",
    method=True,
)
def first_derivative_test(
    term: ArgOptimum, context: Context, slope: Derivation, root: sp.Expr, scale: Formula
) -> sp.Expr:
    """The derivative may be linear in a monotone function of the variable, its `scale`: the square, say."""
    x, inside = term.variable, context.inside(term, 0)
    rate = _slope(term, slope, inside)
    need(not context.depends(sp.Tuple(root, scale), x))
    sense = term.sense * need(direction(scale, term.lower, term.upper, context))
    factor = sense * inside.form(rate) / inside.form(instance(scale, root) - instance(scale, x))
    need(not any(each.expr.has(x) and 0 in inside.signs.of_base(each) for each in factor.below))
    inside.require(compared(factor.expr, ">", 0))
    context.require(*Domain(term.lower, term.upper).conditions(root))
    return root


@rule(
    "the function is monotone",
    r"f' < 0 \text{ on } [a, b) \implies \arg\max_x f(x) = a",
    theorem="the mean value theorem",
    method=True,
)
def at_the_edge(term: ArgOptimum, context: Context, slope: Derivation) -> sp.Expr:
    inside = context.inside(term, 0)
    need((signs := inside.sign(_slope(term, slope, inside))) in ({1}, {-1}))
    need(not is_infinite(edge := term.upper if signs == {term.sense} else term.lower))
    there = context.fresh(term.variable, term)
    need(is_smooth(instance(term, there), there, context.assuming(compared(there, "=", edge))))
    return edge
