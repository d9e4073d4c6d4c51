"""Joint and conditional entropies, mutual information, and the divergence of a variable from a law."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.dependence import is_drawn
from derivations.rules import information as rules
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites, solves, work_out
from derivations.terms import CrossEntropy, Divergence, Entropy, ExpectUnder, MutualInformation


@rewrites(ExpectUnder)
def skip_impossible_values(chain: Chain, term: Any, context: Context) -> bool:
    return chain.apply(rules.over_possible_values, at=term)


@solves(Entropy)
def as_mean_over_variables(chain: Chain) -> bool:
    term = chain.term
    is_joint = len(term.body) > 1 or any(isinstance(each, sp.Expr) for each in term.given)
    return is_joint and is_drawn(term, chain.context.model) and chain.apply(rules.entropy_as_mean)


@solves(MutualInformation)
def as_entropies(chain: Chain) -> bool:
    def through(position: int) -> bool:
        return chain.apply(rules.information_as_entropies, position) and work_out(chain)

    return is_drawn(chain.term, chain.context.model) and any(chain.attempt(through, each) for each in (1, 0))


@solves(Divergence | CrossEntropy)
def as_mean_over_variable(chain: Chain) -> bool:
    return chain.apply(rules.divergence_of_variable)
