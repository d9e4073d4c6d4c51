"""Shorthand for stating models and questions in code."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.laws import Law
from derivations.terms import ArgMax, Density, Domain, Draw, Family, LawOf, Select, SumOver, symbol


def iid(family: Family, law: Law, size: Any) -> Draw:
    """`size` independent draws from one law."""
    i = symbol("i")
    return Draw(family[i], law, ((i, sp.S.One, sp.S(size)),))


def sample_mean(sample: Draw) -> sp.Expr:
    ((index, lower, upper),) = sample.ranges
    return SumOver(sample.variable, index, lower, upper) / (upper - lower + 1)


def likelihood(*data: Draw) -> Density:
    """The joint density of some draws at their own values."""
    observed = [draw.whole for draw in data]
    return Density(observed, observed)


def mle(data: Draw, over: dict[sp.Basic, Domain]) -> dict[sp.Basic, sp.Expr]:
    """For each parameter, the term for its value where the likelihood is largest."""
    lowers = [0 if each.rank == 2 else each.lower for each in over.values()]  # above 0 in the definite order
    columns = [list(over), lowers, [each.upper for each in over.values()]]
    if len(over) == 1:
        return {columns[0][0]: ArgMax(likelihood(data), *(column[0] for column in columns))}
    best = ArgMax(likelihood(data), *(sp.Tuple(*column) for column in columns))
    return {parameter: Select(best, position) for position, parameter in enumerate(over)}


def posterior(prior: Draw, *data: Draw) -> LawOf:
    return LawOf(prior.variable, given=[draw.whole for draw in data])
