"""Gradients, and extrema over vectors and matrices. Each extremum is a global one."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import Context
from derivations.algebra.matrices import where_defined
from derivations.algebra.matrix_derivatives import differential, is_polynomial
from derivations.algebra.matrix_terms import (
    as_value,
    extent,
    inverted,
    like,
    minus,
    times,
    traced,
    transposed,
    zero,
)
from derivations.rules.derivation import Derivation
from derivations.rules.lemmas import conclusion
from derivations.rules.rule import Rule, rule
from derivations.terms import ArgOptimum, Deriv, PositiveDefinite, PositiveSemidefinite, Relation, is_matrix


def step_in(x: Any, context: Context, *avoid: sp.Basic) -> Any:
    """A new variable for a small change in x."""
    return context.fresh(sp.MatrixSymbol("dx", *x.shape), x, *avoid)


def is_derivative(rate: Any, body: Any, x: Any, context: Context) -> bool:
    """Whether `rate` is the gradient of a scalar, or the Jacobian of a vector, in a vector or matrix x."""
    dx = step_in(x, context, body, rate)
    if extent(rate) != extent(Deriv(body, x)) or (is_matrix(body) and (body.cols, x.cols) != (1, 1)):
        return False
    change = times(rate, dx) if is_matrix(body) else traced(times(transposed(rate), dx))
    return context.equal(as_value(differential(body, x, dx, context)), change)


@rule(
    "read the gradient off the differential",
    r"df = \operatorname{tr}(G^\top dX)"
    r" \implies \nabla_X f = G, \quad d\log\det X = \operatorname{tr}(X^{-1} dX)",
)
def gradient(term: Any, context: Context, rate: Any) -> Any:
    fits = isinstance(term, Deriv) and is_matrix(term.variable)
    return rate if fits and is_derivative(rate, term.body, term.variable, context) else None


@rule("differentiate", r"(AB)' = A'B + AB', \quad (A^{-1})' = -A^{-1} A' A^{-1}")
def differentiate_matrices(term: Any, context: Context) -> Any:
    if not isinstance(term, Deriv) or is_matrix(x := term.variable):
        return None
    if isinstance(x, MatrixElement):
        return None if is_matrix(term) else MatrixElement(Deriv(term.body, x.parent), x.i, x.j)
    return like(differential(term.body, x, sp.S.One, context), term)


@rule(
    "the gradient vanishes, and the curvature is definite",
    r"\nabla f(x) = H(x - r),\ H \succ 0 \implies f(x) = f(r) + \tfrac12 (x - r)^\top H (x - r)",
)
def quadratic_optimum(term: Any, context: Context, slope: Derivation, curvature: Any, root: Any) -> Any:
    if not isinstance(term, ArgOptimum) or not is_matrix(x := term.variable) or term.outer != (-sp.oo, sp.oo):
        return None
    inside = context.inside(term, 0)
    if context.depends(sp.Tuple(curvature, root), x) or not is_polynomial(term.body, x, inside):
        return None
    if (rate := conclusion(slope, Deriv(term.body, x), inside)) is None:
        return None
    gap = minus(root, x) if term.sense > 0 else minus(x, root)
    products = [times(curvature, gap)] * (curvature.cols == x.rows)
    products += [times(gap, curvature)] if x.cols == curvature.rows else []
    if not any(inside.equal(rate, like(each, rate)) for each in products):
        return None
    context.require(PositiveDefinite(curvature), *where_defined(root))
    return root


@rule(
    r"$\log\det A \le \operatorname{tr} A - d$, with equality only at $A = I$",
    r"S \succ 0 \implies \arg\min_{\Sigma \succ 0} \big(\log\det\Sigma +"
    r" \operatorname{tr}(\Sigma^{-1} S)\big) = S",
    theorem="the spectral theorem",
)
def covariance_optimum(term: Any, context: Context, weight: sp.Expr, scatter: Any) -> Any:
    """Over definite matrices, which a lower bound of 0 stands for. The variable may also be the inverse."""
    if not isinstance(term, ArgOptimum) or not is_matrix(x := term.variable) or term.outer != (0, sp.oo):
        return None
    if x.rows != x.cols or context.depends(sp.Tuple(weight, scatter), x):
        return None
    inside = context.inside(term, 0)
    for covariance, best in ((x, scatter), (inverted(x), inverted(scatter))):
        loss = sp.log(sp.Determinant(covariance)) + sp.Trace(sp.MatMul(inverted(covariance), scatter))
        if not inside.depends(inside.form(term.sense * term.body + weight * loss).expr, x):
            context.require(sp.Gt(weight, 0, evaluate=False), PositiveDefinite(scatter))
            return best
    return None


def _log_determinant_gap(context: Context, *factors: Any) -> Any:
    """A product of two definite matrices has positive eigenvalues."""
    if len(factors) not in (1, 2):
        return None
    context.require(*map(PositiveDefinite, factors))
    matrix = times(*factors)
    return sp.Trace(matrix) - matrix.rows - sp.log(sp.Determinant(matrix))


def _gram_gap(context: Context, u: Any, v: Any, metric: Any) -> Any:
    if u.shape != v.shape or metric.shape != (u.rows, u.rows):
        return None
    context.require(PositiveSemidefinite(metric), *where_defined(sp.Tuple(u, v)))
    inner = [traced(times(transposed(a), metric, b)) for a, b in ((u, u), (v, v), (u, v))]
    return inner[0] * inner[1] - inner[2] ** 2


def _bounds(gap: Any, names: tuple[str, str], reason: str, identity: str, theorem: str) -> dict[str, Rule]:
    """Two rules, which raise and lower a term by a multiple of a gap that is never negative."""

    def bound(name: str, relation: Relation) -> Rule:
        def check(term: Any, context: Context, weight: sp.Expr, parts: sp.Tuple) -> Any:
            if is_matrix(term) or (room := gap(context, *parts)) is None:
                return None
            context.require(sp.Ge(weight, 0, evaluate=False))
            return term + weight * room if relation == "<=" else term - weight * room

        check.__name__ = name
        return rule(reason, identity, relation=relation, theorem=theorem)(check)

    return {"<=": bound(names[0], "<="), ">=": bound(names[1], ">=")}


LOG_DETERMINANT_BOUNDS = _bounds(
    _log_determinant_gap,
    ("up_to_trace", "down_to_log_determinant"),
    r"$\log\lambda \le \lambda - 1$ for each eigenvalue",
    r"A \succ 0,\ B \succ 0 \implies \log\det(AB) \le \operatorname{tr}(AB) - d",
    "the spectral theorem",
)
INNER_PRODUCT_BOUNDS = _bounds(
    _gram_gap,
    ("up_to_norms", "down_to_inner_product"),
    "the Cauchy–Schwarz inequality",
    r"M \succeq 0 \implies (u^\top M v)^2 \le (u^\top M u)(v^\top M v)",
    "the Cauchy–Schwarz inequality",
)


def _order(name: str, relation: Relation, fact: Any) -> Rule:
    def check(term: Any, context: Context, other: Any) -> Any:
        left, right = (zero(*extent(b)) if a == 0 else a for a, b in ((term, other), (other, term)))
        if not (is_matrix(left) and extent(right) == left.shape == left.shape[::-1]):
            return None
        context.require(fact(minus(left, right) if ">" in relation else minus(right, left)))
        return other

    check.__name__ = name
    return rule(
        "the difference is definite", r"B^\top C B \succeq 0 \text{ if } C \succeq 0", relation=relation
    )(check)


MATRIX_ORDERS = {
    "<": _order("precedes", "<", PositiveDefinite),
    "<=": _order("precedes_or_equals", "<=", PositiveSemidefinite),
    ">": _order("succeeds", ">", PositiveDefinite),
    ">=": _order("succeeds_or_equals", ">=", PositiveSemidefinite),
}
