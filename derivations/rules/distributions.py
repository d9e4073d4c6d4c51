"""Masses of named distributions: whatever follows from how they factorise."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.rule import need, rule
from derivations.terms import contains
from derivations.terms.distributions import Mass, Total
from derivations.theories.distributions import Expansion


@rule(
    "the sum and product rules",
    r"p(a \mid b) = \frac{\sum_c p(a, b, c)}{\sum_{a, c} p(a, b, c)}",
    unfolds=True,
)
def by_factors(term: sp.Basic, context: Context, other: sp.Basic) -> sp.Basic:
    """Both are the same once each mass is written in the factors, and each total of a factor is 1."""
    need(contains(context.model.unfold(sp.Tuple(term, other)), Mass, Total))
    expansion = Expansion([term, other], context)
    need(expansion.are_equal(term, other) and not expansion.has_derivatives)
    return other


@rule("the other factors are constant", r"p(a \mid b) \propto p(a, b)", relation="propto", unfolds=True)
def by_varying_factors(term: sp.Expr, context: Context, kernel: sp.Expr, variables: sp.Tuple) -> sp.Expr:
    need(contains(context.model.unfold(term), Mass))
    expansion = Expansion([term, kernel], context)
    ratio = (context.form(expansion.of(term)) / context.form(expansion.of(kernel))).expr
    need(ratio != 0 and not context.depends(ratio, *variables.free_symbols) and not expansion.has_derivatives)
    return kernel
