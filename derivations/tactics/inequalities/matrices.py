"""Inequalities between matrices, and those that compare a log determinant with a trace."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import sympy as sp

from derivations.kernel.algebraic import comparison
from derivations.rules import matrix_order as rules
from derivations.rules.theorems.matrices import inner_product_bound, log_determinant_bound
from derivations.tactics.chain import Chain
from derivations.tactics.matrices.gradients import quadratic_parts
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.reasons import complete_the_square
from derivations.terms import Norm, PositiveDefinite, contains, is_matrix
from derivations.terms.matrices import factors_of, inverted, plus, times, transposed


def by_definiteness(chain: Chain, relation: str, goal: Any) -> bool:
    if is_matrix(goal) or is_matrix(chain.term):
        return relation in rules.matrix_order and chain.apply(rules.matrix_order[relation], goal)
    both = chain.context.model.unfold(sp.Tuple(chain.term, goal))
    if relation not in ("<=", ">=") or not contains(both, sp.Trace, sp.Determinant, Norm):
        return False
    if chain.attempt(_by_squares, chain, relation, goal):
        return True

    def bounded(bounds: Any, *witness: Any) -> bool:
        return chain.apply(bounds[relation], *witness) and chain.apply(comparison[relation], goal)

    tries: list[Any] = [
        (log_determinant_bound, c, each) for each in _products(both) for c in (sp.S.One, sp.S.Half)
    ]
    tries += [(inner_product_bound, *each) for each in _pairs(both)]
    return any(chain.attempt(bounded, *each) for each in tries)


def _by_squares(chain: Chain, relation: str, goal: sp.Expr) -> bool:
    """Complete the square of the difference in one vector after another."""
    context, side = chain.context, 1 if relation == ">=" else -1
    rest, squares = context.normal(side * (chain.term - goal)), []
    for x in sorted((each for each in rest.atoms(sp.MatrixSymbol) if each.cols == 1), key=str):
        if rest.has(x):
            slope, curvature = quadratic_parts(rest, x, context)
            if not context.holds(PositiveDefinite(curvature)):
                continue
            gap = tidy(plus(x, times(inverted(curvature), slope)), context)
            squares.append(times(sp.Transpose(gap), curvature, gap) / 2)
            rest = context.normal(rest - squares[-1])
    completed = goal + side * sp.Add(*squares, tidy(rest, context))
    return chain.apply(complete_the_square, completed) and chain.apply(comparison[relation], goal)


def _products(term: sp.Basic) -> list[list[Any]]:
    """The matrices under determinants, their inverses, and products of two."""
    matrices = sorted({each.arg for each in term.atoms(sp.Determinant)}, key=str)
    choices = [[each] for each in matrices] + [[inverted(each)] for each in matrices]
    for first, second in combinations(matrices, 2):
        if first.shape == second.shape:
            choices += [[inverted(first), second], [first, inverted(second)], [first, second]]
    return choices


def _pairs(term: sp.Basic) -> Iterator[list[Any]]:
    """Each way to read a trace as an inner product of two different things, with a matrix between them."""
    squares = sorted((each for each in term.atoms(sp.MatrixSymbol) if each.rows == each.cols), key=str)
    for trace in sorted(term.atoms(sp.Trace), key=str):
        factors = factors_of(trace.arg)[1]
        if len(factors) > 1 and (u := transposed(factors[0])) != (v := factors[-1]) and u.shape == v.shape:
            yield [u, v, times(sp.Identity(u.rows), *factors[1:-1])]
            yield from ([u, times(inverted(each), v), each] for each in squares if each.rows == u.rows)
            yield from ([times(inverted(each), u), v, each] for each in squares if each.rows == u.rows)
