"""Means and covariances of random vectors and matrices."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import Context
from derivations.algebra.dependence import are_independent, unknowns, with_observed
from derivations.algebra.matrix_linear import is_finite_sum, linear_image
from derivations.algebra.matrix_terms import (
    as_matrix,
    as_value,
    cells,
    extent,
    factors_of,
    from_cells,
    like,
    plus,
    times,
    traced,
    transposed,
    zero,
)
from derivations.rules.rule import rule
from derivations.terms import Covariance, Expect, Variance, is_matrix


def covariance(first: Any, second: Any, given: Any) -> Any:
    first, second = as_value(first), as_value(second)
    return Variance(first, given) if first == second else Covariance(first, second, given)


def pair_in(term: Any) -> tuple[Any, Any] | None:
    """The two vectors or scalars that a variance or covariance is of."""
    if not isinstance(term, Variance | Covariance) or any(extent(each)[1] != 1 for each in term.args[:-1]):
        return None
    return term.args[0], term.args[-2]


def _mean(body: Any, given: Any, context: Context) -> Any:
    def mean(part: Any) -> Any:
        return _mean(part, given, context)

    if not unknowns(body, given, context):
        return body
    if (rows := cells(body)) is not None:
        return from_cells([list(map(mean, row)) for row in rows])
    if is_finite_sum(body, given, context) and body.variable not in given.free_symbols:
        return body.with_body(_mean(body.body, given, context.inside(body, 0)))
    match body:
        case sp.Add():
            return plus(*map(mean, body.args))
        case Expect() if set(given) < set(body.given) and all(
            isinstance(each, sp.Expr) for each in set(body.given) - set(given)
        ):
            return mean(body.body)
        case sp.Transpose():
            return transposed(mean(body.arg))
        case MatrixElement() if not unknowns(sp.Tuple(body.i, body.j), given, context):
            return MatrixElement(as_matrix(mean(body.parent)), body.i, body.j)
        case sp.Trace() if isinstance(body.arg, sp.MatMul | sp.MatAdd) or body.arg.rows != 1:
            return traced(mean(body.arg))
        case sp.Mul():
            c, matrices = factors_of(body)
            moving = [each for each in sp.Mul.make_args(c) if unknowns(each, given, context)]
            places = [at for at, each in enumerate(matrices) if unknowns(each, given, context)]
            start, end = (places[0], places[-1] + 1) if places else (0, 0)
            middle = times(*moving, *matrices[start:end])
            inner = (
                mean(middle)
                if len(moving) + end - start == 1 and (moving or is_matrix(middle))
                else Expect(middle, given)
            )
            fixed = (each for each in sp.Mul.make_args(c) if each not in moving)
            return times(*fixed, *matrices[:start], inner, *matrices[end:])
    return Expect(as_value(body), given)


@rule("linearity of expectation", r"\mathbb{E}[AXB + C] = A\,\mathbb{E}[X]\,B + C")
def matrix_linearity(term: Any, context: Context) -> Any:
    if not isinstance(term, Expect):
        return None
    result = like(_mean(term.body, term.given, context.inside(term, 0)), term)
    return None if result == term else result


@rule("covariance is bilinear", r"\operatorname{Cov}(Ax + b, Cy + d) = A \operatorname{Cov}(x, y)\, C^\top")
def bilinearity(term: Any, context: Context) -> Any:
    if (pair := pair_in(term)) is None:
        return None
    given, inside = term.given, context.inside(term, 0)
    first, second = (with_observed(each, given, inside) for each in pair)

    def against_second(u: Any, here: Context) -> Any:
        return transposed(
            linear_image(second, lambda v, _: covariance(v, u, given), extent(u)[0], given, here, u)
        )

    result = like(linear_image(first, against_second, extent(second)[0], given, inside, second), term)
    return None if result == term else result


@rule("independence", r"x \perp y \implies \operatorname{Cov}(x, y) = 0")
def uncorrelated(term: Any, context: Context) -> Any:
    if (pair := pair_in(term)) is None or not are_independent(*pair, term.given, context.inside(term, 0)):
        return None
    return like(zero(*extent(term)), term)


@rule(
    "the mean of a product",
    r"\mathbb{E}[u v^\top] = \operatorname{Cov}(u, v) + \mathbb{E}[u]\,\mathbb{E}[v]^\top, \quad"
    r" \mathbb{E}[u^\top v] = \operatorname{tr}\,\mathbb{E}[v u^\top]",
)
def product_mean(term: Any, context: Context, u: Any, v: Any) -> Any:
    if not isinstance(term, Expect) or (extent(u)[1], extent(v)[1]) != (1, 1):
        return None
    given, inside = term.given, context.inside(term, 0)
    if is_matrix(term):
        product, spread = (lambda a, b: times(a, transposed(b))), covariance(u, v, given)
    else:
        product, spread = (lambda a, b: times(transposed(a), b)), traced(covariance(v, u, given))
    if not inside.equal(term.body, like(product(u, v), term)):
        return None
    return like(plus(spread, product(Expect(u, given), Expect(v, given))), term)
