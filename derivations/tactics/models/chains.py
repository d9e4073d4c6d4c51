"""Chains of normal steps, as in a diffusion model: from an earlier member to a later one, and back."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.rules.distributions import by_factors
from derivations.rules.theorems.distributions import along_normal_chain
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites
from derivations.terms.distributions import Mass, Takes
from derivations.theories.distributions.normal_chains import NormalChain, normal_chain, steps_of

_BAYES = by_factors.saying("Bayes' rule, and the Markov property")


@rewrites(Mass)
def compose_steps(chain: Chain, term: Any, context: Context) -> bool:
    if found := normal_chain(term):
        time = context.fresh("u", term, spare="v w r")
        proposals = ([t.Formula(x, time) for x in each] for each in _proposals(found, time, context))
        return any(chain.apply(along_normal_chain, *each, at=term) for each in proposals)
    settings = [*term.subjects, *term.given]
    if not steps_of(term) or len(term.subjects) != 1 or len(settings) != 3:
        return False
    if not all(isinstance(each, Takes) for each in settings):
        return False

    def given(subject: Any, condition: Any) -> Any:
        return Mass(term.label, sp.Tuple(subject), sp.Tuple(condition), sp.Tuple(), sp.Tuple(), term.factors)

    middle, *ends = settings
    orders = (
        given(last, middle) * given(middle, first) / given(last, first) for first, last in (ends[::-1], ends)
    )
    return any(chain.apply(_BAYES, each, at=term) for each in orders)


def _proposals(steps: NormalChain, time: Any, context: Context) -> Iterator[tuple[Any, Any]]:
    """The factor and the variance: for steps that keep a unit variance, that only add, or that are alike."""
    i = context.fresh("s", steps.slope, steps.variance, time, spare="i j k")
    slope, noise = t.instance(steps.slope, i), t.instance(steps.variance, i)
    squares = _by_name(t.ProductOver(slope**2, i, steps.start + 1, time), time, context)
    yield sp.sqrt(squares), 1 - squares
    yield sp.S.One, t.SumOver(noise, i, steps.start + 1, time)
    if not slope.has(i) and not noise.has(i):
        count = time - steps.start
        yield slope**count, noise * (1 - slope ** (2 * count)) / (1 - slope**2)


def _by_name(product: Any, time: Any, context: Context) -> Any:
    """The member of a defined family that the product is, or else itself."""
    names = (each.name for each in context.model.definitions if isinstance(each.name, t.Entry))
    members = (each.family[time] for each in names if len(each.indices) == 1 and not t.is_matrix(each))
    later = context.assuming(*t.integers(1, sp.oo).conditions(time))
    return next((each for each in members if later.equal(each, product)), product)
