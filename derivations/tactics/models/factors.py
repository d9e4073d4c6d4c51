"""Claims about named distributions, and masses whose factors all have formulas."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context, NoForm
from derivations.kernel.lemmas import backwards
from derivations.rules.distributions import by_factors, by_varying_factors
from derivations.rules.theorems.distributions import by_derivatives_of_factors, by_divergence
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites
from derivations.terms.distributions import Mass, Total
from derivations.theories.distributions import Expansion
from derivations.theories.distributions.totals import Kernel, opened

_MOST_PAIRS = 8
_MARGINAL = by_factors.saying("the sum rule")


def by_factorisation(left: Chain, right: Chain, claim: t.Claim) -> bool:
    """Join the sides of a claim as they stand."""
    whole = left.context.model.unfold(sp.Tuple(left.term, right.term))
    if not t.contains(whole, Mass):
        return False
    for side in (left, right):
        _take_marginals(side)
    if claim.relation == "=":
        is_joined = left.apply(
            by_derivatives_of_factors if t.contains(whole, t.Deriv) else by_factors, right.term
        )
    elif claim.relation == "propto":
        is_joined = left.apply(by_varying_factors, right.term, claim.variables)
    else:
        rule = by_divergence.get(claim.relation)
        pairs = list(dict.fromkeys(_divergences(whole)))[:_MOST_PAIRS] if rule else []
        is_joined = any(left.apply(rule, right.term, *each) for each in pairs)
    return is_joined and (not right.steps or left.apply(backwards, right)) and left.settle()


def _take_marginals(chain: Chain) -> None:
    """A mass that is summed over a subject loses it, and perhaps an index that could not be ordered."""
    for total in [each for each in t.subterms(chain.term) if opened(each)]:
        if isinstance(mass := chain.context.model.unfold(total.body), Mass):
            others = [each for each in mass.subjects if not each.has(total.variable)]
            if others and len(others) == len(mass.subjects) - 1:
                chain.apply(_MARGINAL, Mass(mass.label, sp.Tuple(*others), *mass.args[2:]), at=total)


def _divergences(term: Any) -> Iterator[tuple[Any, Any]]:
    """Totals of a weight, and of a product of other masses that the means under it have."""
    totals = [x for x in t.subterms(term) if opened(x) and x.free_symbols <= term.free_symbols]
    for total in totals:
        inside = (x for each in totals if each.args[1:] == total.args[1:] for x in t.subterms(each.body))
        masses = [x for x in dict.fromkeys(inside) if isinstance(x, Mass) and x.values.has(total.variable)]
        for weight in (each for each in sp.Mul.make_args(total.body) if each in masses):
            others = [each for each in masses if each != weight]
            products = (sp.Mul(*each) for count in (1, 2, 3) for each in combinations(others, count))
            yield from ((total.with_body(weight), total.with_body(each)) for each in products)


def in_formulas(term: Any, context: Context) -> Any:
    """The term in the formulas of its factors, or None if it needs one that has none."""
    try:
        found = Expansion([term], context).of(term)
    except NoForm:
        return None
    if t.contains(found, Kernel, Mass, Total):
        return None
    for each in sorted(found.atoms(sp.Symbol, sp.MatrixSymbol), key=str):
        if each.name.startswith("#"):
            like = sp.MatrixSymbol("u", *each.shape) if t.is_matrix(each) else "j"
            found = t.rename(found, {each: context.fresh(like, found, spare="k l m u v w")})
    return found


@rewrites(Mass | t.SumOver | Total)
def write_out(chain: Chain, term: Any, context: Context) -> bool:
    is_mean = not isinstance(term, Mass) and any(isinstance(x, Mass) for x in sp.Mul.make_args(term.body))
    if not (isinstance(term, Mass) or is_mean) or t.is_matrix(term):
        return False
    found = in_formulas(term, context)
    return found is not None and chain.apply(by_factors, found, at=term)
