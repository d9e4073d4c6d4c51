"""The gambler's ruin, and how long it takes."""

from __future__ import annotations

from typing import Any

from derivations import terms as t
from derivations.algebra import Context
from derivations.rules.theorems.walks import first_step
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites
from derivations.terms.walks import Stopped


@rewrites(Stopped)
def by_first_step(chain: Chain, term: Any, context: Context) -> bool:
    """One solution of the equations, and the multiple of a harmonic function that fits the barriers."""
    k = context.fresh("k", term, spare="j l m")

    def solutions(place: Any) -> tuple[Any, Any]:
        steps = place - term.lower
        if context.equal(term.up, term.down):
            return -term.wage * steps**2 / (2 * term.up), steps
        return term.wage * steps / (term.down - term.up), 1 - (term.down / term.up) ** steps

    (own, harmonic), (last_own, last_harmonic) = solutions(k), solutions(term.upper)
    value = (
        term.lower_prize + own + (term.upper_prize - term.lower_prize - last_own) * harmonic / last_harmonic
    )
    return chain.apply(first_step, t.Formula(value, k), at=term)
