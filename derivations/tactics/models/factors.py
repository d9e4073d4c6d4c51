"""Claims about named distributions, and masses whose factors all have formulas."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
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
from derivations.terms.distributions import Mass, Takes, Total
from derivations.theories.distributions import Expansion
from derivations.theories.distributions.totals import Entrywise, Kernel, opened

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


class _Shown(Expansion):
    """Each unstated factor carries along the mass that it is, to be shown in its place."""

    masses: tuple[Any, ...] = ()

    def _mass(self, mass: Any, context: Context) -> Any:
        outer, self.masses = self.masses, (*self.masses, mass)
        try:
            return super()._mass(mass, context)
        finally:
            self.masses = outer

    def _stated(self, factor: Any, values: Sequence[Any], context: Context) -> Any:
        if not isinstance(found := super()._stated(factor, values, context), Kernel) or len(found.args) > 4:
            return found
        mass, count = self.masses[-1], len(factor.subjects)
        settings = list(map(Takes, (*factor.subjects, *factor.parents), values))
        raised = {each.slot.label for each in mass.parameters}
        parameters, conditions = sp.sift(
            settings[count:], lambda each: each.slot.label in raised, binary=True
        )
        groups = (sp.Tuple(*each) for each in (settings[:count], conditions, parameters, ()))
        return Kernel(*found.args, Mass(mass.label, *groups, mass.factors))


def in_factors(term: Any, context: Context) -> Any:
    """The term in the factors of its distributions, unless a stretch of time is summed over."""
    try:
        found = _Shown([term], context).of(term)
    except NoForm:
        return None
    if any(isinstance(each, Kernel) and len(each.args) == 4 for each in t.subterms(found)):
        return None
    found = t.bottom_up(found, lambda each: each.args[-1] if isinstance(each, Kernel) else each)
    for each in sorted(found.atoms(sp.Symbol, sp.MatrixSymbol), key=str):
        if each.name.startswith("#"):
            settings = (x for x in t.subterms(found) if isinstance(x, Takes) and x.value == each)
            name = next(
                (x.slot.label.name + "prime" * found.has(t.symbol(x.slot.label.name)) for x in settings), "j"
            )
            like = sp.MatrixSymbol(name, *each.shape) if t.is_matrix(each) else name
            found = t.rename(
                found, {each: context.fresh(like, *found.free_symbols, *_bound(found), spare="k l m u v w")}
            )
    return found


def _bound(term: Any) -> list[Any]:
    return [x for each in t.subterms(term) if isinstance(each, t.Binder) for x in each.bound]


@rewrites(Mass | Total)
def write_out(chain: Chain, term: Any, context: Context) -> bool:
    """A mass that is no factor, and a total that an indicator settles."""
    is_open = (
        not term.is_a_factor
        if isinstance(term, Mass)
        else term.body.has(sp.Piecewise) and not t.is_matrix(term)
    )
    found = in_factors(term, context) if is_open else None
    return (
        found is not None
        and (isinstance(term, Mass) or not isinstance(found, Total))
        and chain.apply(by_factors, found, at=term)
    )


@rewrites(t.Deriv)
def differentiate_factors(chain: Chain, term: Any, context: Context) -> bool:
    found = in_factors(term, context) if t.contains(term, t.ProductOver) and term.has(Mass) else None
    is_plainer = found is not None and not t.contains(found, t.ProductOver, Entrywise)
    return is_plainer and chain.apply(by_derivatives_of_factors, found, at=term)
