"""Statistics that are independent although they come from the same normal draws."""

from __future__ import annotations

from itertools import combinations
from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.laws import MultivariateNormal, Normal
from derivations.terms import Each, Entry, SumOver, substitute
from derivations.terms.matrices import times, transposed
from derivations.theories.dependence import (
    are_independent,
    are_independent_across,
    has_known_range,
    stated_law,
    unknowns,
)
from derivations.theories.derivatives import is_derivative, is_polynomial


def common_law(sample: Each, given: sp.Tuple, context: Context) -> Any:
    """The one law of a list of independent draws, or None."""
    if not isinstance(sample.body, Entry) or not has_known_range(sample, given, context):
        return None
    law = stated_law(sample.body, given, context.inside(sample, 0))
    is_common = law and are_independent_across(sample, given, context)
    return law if is_common and not context.depends(law, sample.variable) else None


def scatter_of(sample: Each) -> sp.Expr:
    """The sum of the squared deviations from the sample mean."""
    total = SumOver(*sample.args)
    return total.with_body(sample.body**2) - total**2 / (sample.upper - sample.lower + 1)


def summarised(terms: sp.Tuple, given: sp.Tuple, context: Context) -> tuple[Any, dict[Each, tuple[Any, Any]]]:
    """The terms with a new letter for the total of each normal sample, and one for its scatter."""
    terms, letters = context.normal(terms), {}
    for sample in (each for each in unknowns(terms, given, context) if isinstance(each, Each)):
        if isinstance(common_law(sample, given, context), Normal):
            total, scatter = letters[sample] = sp.Dummy(real=True), sp.Dummy(real=True)
            first = SumOver(*sample.args)
            squares = scatter + total**2 / (sample.upper - sample.lower + 1)
            sums = context.normal(first), context.normal(first.with_body(sample.body**2))
            terms = terms.xreplace(dict(zip(sums, (total, squares), strict=True)))
    return context.normal(terms), letters


def are_separate(first: sp.Expr, second: sp.Expr, given: sp.Tuple, context: Context) -> bool:
    """Independence, knowing that the total and the scatter of a normal sample are independent."""
    if are_independent(first, second, given, context):
        return True
    (first, second), letters = summarised(sp.Tuple(first, second), given, context)
    sources = [*letters, sp.Tuple(first, second)]
    return (
        not any(first.has(each) and second.has(each) for pair in letters.values() for each in pair)
        and all(are_independent(*pair, given, context) for pair in combinations(sources, 2))
        and are_independent(first, second, given, context)
    )


def move_apart(terms: Any, gradients: Any, given: sp.Tuple, context: Context) -> bool:
    """Whether two polynomials in one normal vector have gradients that are uncorrelated everywhere.

    Each then depends on the vector through its own subspace, and the two projections are independent.
    """
    x, *others = unknowns(sp.Tuple(*terms), given, context)
    if others or not isinstance(x, sp.MatrixSymbol) or len(gradients) != 2:
        return False
    law, y = stated_law(x, given, context), context.fresh(x, *terms, gradients)
    return (
        isinstance(law, MultivariateNormal)
        and all(is_polynomial(context.model.unfold(each), x, context) for each in terms)
        and all(
            is_derivative(rate, context.model.unfold(each), x, context)
            for rate, each in zip(gradients, terms, strict=True)
        )
        and context.equal(
            times(
                transposed(gradients[0]), law.args[1], substitute(context.model.unfold(gradients[1]), {x: y})
            ),
            sp.S.Zero,
        )
    )
