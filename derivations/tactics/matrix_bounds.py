"""Inequalities between matrices, and those that compare a log determinant with a trace."""

from __future__ import annotations

from itertools import combinations
from typing import Any

import sympy as sp

from derivations.algebra.matrix_terms import inverted
from derivations.rules import matrix_calculus as rules
from derivations.rules.algebraic import COMPARISONS
from derivations.tactics.chain import Chain
from derivations.terms import is_matrix


def by_definiteness(chain: Chain, relation: str, goal: Any) -> bool:
    if is_matrix(goal):
        return relation in rules.MATRIX_ORDERS and chain.apply(rules.MATRIX_ORDERS[relation], goal)
    if relation not in rules.LOG_DETERMINANT_BOUNDS:
        return False
    matrices = sorted({each.arg for each in sp.Tuple(chain.term, goal).atoms(sp.Determinant)}, key=str)
    choices = [[each] for each in matrices] + [[inverted(each)] for each in matrices]
    for first, second in combinations(matrices, 2):
        choices += [[inverted(first), second], [first, inverted(second)], [first, second]]

    def bounded(weight: sp.Expr, factors: list[Any]) -> bool:
        bound = rules.LOG_DETERMINANT_BOUNDS[relation]
        return chain.apply(bound, weight, factors) and chain.apply(COMPARISONS[relation], goal)

    return any(chain.attempt(bounded, weight, each) for each in choices for weight in (sp.S.One, sp.S.Half))
