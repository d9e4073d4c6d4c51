"""Means in an exponential family, which need no integral."""

from __future__ import annotations

from typing import Any

from derivations.algebra import Context
from derivations.laws import Written
from derivations.rules import Derivation
from derivations.rules.theorems.exponential_families import natural_moments, total_mass_of
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites, solved, solves
from derivations.terms import Call, ExpectUnder, contains


def _by_some_parameter(chain: Chain, term: Any, context: Context, *mass: Derivation) -> bool:
    parameters = sorted(context.model.unfold(term.law).free_symbols, key=str)
    return any(chain.apply(natural_moments, each, *mass, at=term, assume=False) for each in parameters)


@rewrites(ExpectUnder)
def with_arbitrary_functions(chain: Chain, term: Any, context: Context) -> bool:
    is_generic = isinstance(term.law, Written) and contains(context.model.unfold(term.law), Call)
    return is_generic and _by_some_parameter(chain, term, context)


@solves(ExpectUnder)
def where_integration_fails(chain: Chain) -> bool:
    term = chain.term
    mass = (
        solved(chain, total_mass_of(term))
        if isinstance(term.law, Written) and term.law.free_symbols
        else None
    )
    return mass is not None and _by_some_parameter(chain, term, chain.context, mass)
