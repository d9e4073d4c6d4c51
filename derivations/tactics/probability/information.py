"""Joint and conditional entropies, mutual information, and the divergence of a variable from a law."""

from __future__ import annotations

import sympy as sp

from derivations.laws import Categorical
from derivations.rules import information as rules
from derivations.rules.theorems.information import affine_entropy
from derivations.tactics.calculus.derivatives import as_mean_of_logarithm
from derivations.tactics.chain import Chain
from derivations.tactics.engine import solves, work_out
from derivations.terms import (
    CrossEntropy,
    Divergence,
    Entropy,
    ExpectUnder,
    MutualInformation,
    is_matrix,
    subterms,
)
from derivations.theories.dependence import is_drawn, unknowns


@solves(Entropy | Divergence | CrossEntropy)
def without_impossible_values(chain: Chain) -> bool:
    """Leave out the values of mass 0 before their logarithms are written."""
    if not chain.term.has(Categorical) or not as_mean_of_logarithm(chain):
        return False
    mean = next(each for each in subterms(chain.term) if isinstance(each, ExpectUnder))
    return chain.apply(rules.over_possible_values, at=mean)


@solves(Entropy)
def by_stretching(chain: Chain) -> bool:
    context, subject = chain.context, chain.term.body[0]
    variables = (
        unknowns(subject, (), context) if isinstance(subject, sp.Expr) and not is_matrix(subject) else []
    )
    if len(variables) != 1 or (x := variables[0]) == subject:
        return False
    return chain.apply(affine_entropy, x, sp.expand(context.model.unfold(subject)).coeff(x))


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
