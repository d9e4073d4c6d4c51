"""Conditions that a book leaves unsaid, and without which its formula fails."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.typeset import latex

Hypothesis = tuple[str, list[Any]]

_MOST_TRIED = 24


def strengthened(claim: t.Claim, model: t.Model) -> Iterator[tuple[str, t.Model]]:
    """The model with one more hypothesis, the weakest first, and that hypothesis in words."""
    whole = sp.Tuple(model.unfold(claim.lhs), model.unfold(claim.rhs))
    names = sorted(whole.free_symbols - model.random, key=str)
    found = [*_on_numbers(names, model), *_on_matrices(names), *_on_weights(whole, names), *_on_laws(model)]
    for text, facts in found[:_MOST_TRIED]:
        if not set(facts) <= set(model.facts):
            yield text, replace(model, facts=(*model.facts, *facts))


def _listed(names: list[Any]) -> str:
    return ", ".join(map(latex, names))


def _on_numbers(names: list[Any], model: t.Model) -> Iterator[Hypothesis]:
    numbers = [x for x in names if isinstance(x, sp.Symbol) and t.Whole(x) not in model.facts]
    for chosen in [[each] for each in numbers] + [numbers] * (len(numbers) > 1):
        yield f"${_listed(chosen)} > 0$", [sp.Gt(each, 0) for each in chosen]
    for x in numbers:
        yield rf"${latex(x)} = 0, 1, 2, \dots$", t.COUNTS.conditions(x)
        yield f"$0 < {latex(x)} < 1$", t.OPEN_UNIT.conditions(x)


def _on_matrices(names: list[Any]) -> Iterator[Hypothesis]:
    squares = [x for x in names if isinstance(x, sp.MatrixSymbol) and x.rows == x.cols]
    for chosen in [[each] for each in squares] + [squares] * (len(squares) > 1):
        subject = f"${_listed(chosen)}$ {'are' if chosen[1:] else 'is'}"
        yield f"{subject} symmetric", [sp.Eq(each, each.T, evaluate=False) for each in chosen]
        yield f"{subject} positive definite", list(map(t.PositiveDefinite, chosen))


def _on_weights(whole: Any, names: list[Any]) -> Iterator[Hypothesis]:
    totals = {
        member.family: total.with_body(member)
        for total in t.subterms(whole)
        if isinstance(total, t.SumOver)
        for member in t.subterms(total.body)
        if isinstance(member, t.Entry) and member.indices == (total.variable,) and not t.is_matrix(member)
    }
    sums = [totals[each] for each in names if each in totals]
    for chosen in [[each] for each in sums] + [sums] * (len(sums) > 1):
        subject = f"the ${_listed([each.body for each in chosen])}$ are positive"
        positive = [t.Every(sp.Gt(each.body, 0), each.variable) for each in chosen]
        yield subject, positive
        yield f"{subject} and sum to 1", [*positive, *(sp.Eq(each, 1, evaluate=False) for each in chosen)]


def _on_laws(model: t.Model) -> Iterator[Hypothesis]:
    for x, y in combinations((each for each in model.arbitrary if isinstance(each, sp.Symbol)), 2):
        apart = t.Independent(sp.Tuple(x), sp.Tuple(y), sp.Tuple())
        yield f"${latex(x)}$ and ${latex(y)}$ are independent", [apart]
