"""Givens that tie together variables whose separate laws are read as independent.

Beside X ~ N(0, 1) and Y ~ N(0, 1), Cov(X, Y) = c would silently say that c is 0.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import sympy as sp

from derivations import terms as t


def is_asked_of_coupled(model: t.Model, terms: Sequence[Any]) -> bool:
    """Whether the terms speak of the joint law of variables that the givens couple and leave without one."""
    alone = {name for draw in model.draws if stands_alone(draw, model) for name in draw.names}
    ties = list(_ties(model, alone)) if alone else []
    asked = (each for term in terms if ties for each in t.subterms(model.unfold(term)))
    return any(
        len(tie & each.free_symbols) >= min(2, len(tie))
        for each in asked
        if isinstance(each, t.Conditional)
        for tie in ties
    )


def stands_alone(draw: t.Draw, model: t.Model) -> bool:
    """Whether a draw is of one variable and has no parents, and so is independent of the others."""
    is_single = isinstance(draw.variable, sp.Symbol | t.Entry) and not t.is_matrix(draw.variable)
    return is_single and not model.is_random(draw.law)


def _ties(model: t.Model, alone: set[Any]) -> Iterator[set[Any]]:
    """The names that each given couples. One name stands for the members of its family."""
    for fact in (each.subject if isinstance(each, t.Every) else each for each in model.facts):
        averages = [each for each in t.subterms(fact) if isinstance(each, t.Conditional)]
        for part in averages or [fact] * isinstance(fact, sp.Eq):
            if len(names := part.free_symbols & alone) > 1:
                yield names
        is_white_noise = fact.has(sp.KroneckerDelta, sp.Piecewise) or any(
            0 in x.args for x in fact.atoms(sp.Eq)
        )
        yield from () if is_white_noise else _correlated(fact, alone)
    for definition in model.definitions:
        yield from _correlated(definition.value, alone)


def _correlated(term: Any, alone: set[Any]) -> Iterator[set[Any]]:
    """The names in each covariance of two bare variables."""
    for pair in (set(each.args[:2]) for each in t.subterms(term) if isinstance(each, t.Covariance)):
        names = {each.family if isinstance(each, t.Entry) else each for each in pair}
        if len(pair) == 2 and names <= alone:
            yield names
