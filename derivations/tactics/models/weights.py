"""The best weights on a simplex, as in the M step for a mixture's proportions or a chain's transitions."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import NoForm
from derivations.rules.theorems.distributions import best_weights
from derivations.tactics.chain import Chain
from derivations.tactics.engine import solves


@solves(t.ArgMax)
def by_gibbs(chain: Chain) -> bool:
    term = chain.term
    if not t.is_matrix(term.variable) or not isinstance(term.body, sp.Piecewise):
        return False
    k = chain.context.fresh("k", term, spare="j l m")
    weight = _weight(chain.context.model.unfold(term.body.args[0].expr), term.variable, k)
    return chain.apply(best_weights, t.Formula(weight, k))


def _weight(term: Any, x: Any, k: Any) -> Any:
    """What multiplies log x_k."""
    if not term.has(x):
        return sp.S.Zero
    if term.is_Add:
        return sp.Add(*(_weight(each, x, k) for each in term.args))
    if term == sp.log(t.component(x, k)):
        return sp.S.One
    if isinstance(term, t.SumOver):
        is_over_components = term.body.has(t.component(x, term.variable))
        return (
            _weight(t.instance(term, k), x, k)
            if is_over_components
            else term.with_body(_weight(term.body, x, k))
        )
    scale, moving = term.as_independent(x, as_Add=False)
    if moving == term:
        raise NoForm("the objective is not linear in the logarithms")
    return scale * _weight(moving, x, k)
