"""Quadratic extrema over vectors and matrices, the order of definiteness, and the trace."""

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.lemmas import conclusion
from derivations.kernel.rule import need, rule, rules
from derivations.terms import (
    SENSES,
    ArgOptimum,
    Deriv,
    PositiveDefinite,
    PositiveSemidefinite,
    SumOver,
    is_matrix,
)
from derivations.terms.matrices import extent, like, minus, times, zero
from derivations.theories.derivatives import is_polynomial


@rule(
    "the gradient vanishes, and the curvature is definite",
    r"\nabla f(x) = H(x - r),\ H \succ 0 \implies f(x) = f(r) + \tfrac12 (x - r)^\top H (x - r)",
)
def quadratic_optimum(
    term: ArgOptimum, context: Context, slope: Derivation, H: sp.Expr, root: sp.Expr
) -> sp.Expr:
    x, inside = term.variable, context.inside(term, 0)
    need(is_matrix(x) and term.outer == (-sp.oo, sp.oo))
    need(not context.depends(sp.Tuple(H, root), x) and is_polynomial(term.body, x, inside))
    rate = conclusion(slope, Deriv(term.body, x), inside)
    gap = minus(root, x) if term.sense > 0 else minus(x, root)
    products = (times(a, b) for a, b in ((H, gap), (gap, H)) if extent(a)[1] == extent(b)[0])
    need(any(inside.equal(rate, like(each, rate)) for each in products))
    context.require(PositiveDefinite(H))
    return root


@rules(SENSES, "the difference is definite", r"A - B @ 0 \implies A @ B", defines=True)
def matrix_order(relation: str, term: sp.Expr, context: Context, other: sp.Expr) -> sp.Expr:
    left, right = (zero(*extent(b)) if a == 0 else a for a, b in ((term, other), (other, term)))
    need(is_matrix(left) and extent(right) == left.shape == left.shape[::-1])
    gap = minus(left, right) if ">" in relation else minus(right, left)
    context.require((PositiveSemidefinite if "=" in relation else PositiveDefinite)(gap))
    return other


@rule("the trace is the sum of the diagonal", r"\sum_i A_{ii} = \operatorname{tr} A", defines=True)
def diagonal_sum(term: SumOver, context: Context) -> sp.Expr:
    need(isinstance(entry := term.body, MatrixElement) and not context.depends(entry.parent, term.variable))
    need(entry.i == entry.j == term.variable - 1 and term.lower == 1)
    need(entry.parent.shape == (term.upper, term.upper))
    return sp.Trace(entry.parent)
