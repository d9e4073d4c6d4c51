"""Extrema and inequalities that rest on the eigenvalues of a definite matrix, or on an inner product."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.guard import require_defined_at
from derivations.kernel.rule import Misfit, need, rule, rules
from derivations.terms import SENSES, ArgOptimum, PositiveDefinite, PositiveSemidefinite, compared, is_matrix
from derivations.terms.matrices import inverted, times, traced, transposed


@rule(
    r"$\log\det A \le \operatorname{tr} A - d$, with equality only at $A = I$",
    r"S \succ 0 \implies \arg\min_{C \succ 0} \big(\log\det C + \operatorname{tr}(C^{-1} S)\big) = S",
    theorem="the spectral theorem",
)
def covariance_optimum(term: ArgOptimum, context: Context, weight: sp.Expr, scatter: sp.Expr) -> sp.Expr:
    """Over definite matrices, which a lower bound of 0 stands for. The variable may also be the inverse."""
    x, inside = term.variable, context.inside(term, 0)
    need(is_matrix(x) and x.rows == x.cols and term.outer == (0, sp.oo))
    need(not context.depends(sp.Tuple(weight, scatter), x))
    for covariance, best in ((x, scatter), (inverted(x), inverted(scatter))):
        loss = sp.log(sp.Determinant(covariance)) + sp.Trace(sp.MatMul(inverted(covariance), scatter))
        if not inside.depends(inside.form(term.sense * term.body + weight * loss).expr, x):
            context.require(compared(weight, ">", 0), PositiveDefinite(scatter))
            require_defined_at(term.body, {x: best}, context)
            return best
    raise Misfit


@rules(
    ("<=", ">="),
    r"$\log\lambda \le \lambda - 1$ for each eigenvalue",
    r"A \succ 0,\ B \succ 0 \implies \log\det(AB) \le \operatorname{tr}(AB) - d",
    theorem="the spectral theorem",
)
def log_determinant_bound(
    relation: str, term: sp.Expr, context: Context, weight: sp.Expr, factors: sp.Tuple
) -> sp.Expr:
    """Move a term by a multiple of the gap. A product of two definite matrices has positive eigenvalues."""
    need(not is_matrix(term) and len(factors) in (1, 2))
    context.require(*map(PositiveDefinite, factors), compared(weight, ">=", 0))
    matrix = times(*factors)
    return term - SENSES[relation] * weight * (
        sp.Trace(matrix) - matrix.rows - sp.log(sp.Determinant(matrix))
    )


@rules(
    ("<=", ">="),
    "the Cauchy–Schwarz inequality",
    r"M \succeq 0 \implies (u^\top M v)^2 \le (u^\top M u)(v^\top M v)",
    theorem="the Cauchy–Schwarz inequality",
)
def inner_product_bound(
    relation: str, term: sp.Expr, context: Context, u: sp.MatrixExpr, v: sp.MatrixExpr, M: sp.MatrixExpr
) -> sp.Expr:
    """Move a term by the gap."""
    need(not is_matrix(term) and u.shape == v.shape and M.shape == (u.rows, u.rows))
    context.require(PositiveSemidefinite(M))
    first, second, across = (traced(times(transposed(a), M, b)) for a, b in ((u, u), (v, v), (u, v)))
    return term - SENSES[relation] * (first * second - across**2)
