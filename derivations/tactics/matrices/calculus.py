"""Derivatives by vectors and matrices, and the extrema that they lead to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import Context, Unmet
from derivations.kernel.algebraic import simplify
from derivations.rules import matrix_order as rules
from derivations.rules.calculus import differentiate, entry_of_gradient, gradient
from derivations.rules.theorems.matrices import covariance_optimum
from derivations.tactics.calculus.optimise import split_logarithm, take_logarithms
from derivations.tactics.chain import Chain
from derivations.tactics.engine import open_parts, rewrites, solves
from derivations.tactics.matrices.gradients import has_matrices, rate_of
from derivations.tactics.presentation.pretty import cost
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.reasons import collect, logarithms
from derivations.terms import (
    ArgOptimum,
    DensityOf,
    Deriv,
    Norm,
    Optimum,
    PositiveDefinite,
    bottom_up,
    contains,
    is_matrix,
    substitute,
)
from derivations.terms.matrices import as_matrix, factors_of, inverted, plus, summands, times
from derivations.theories.derivatives import derivative


@rewrites(Deriv)
def by_differentials(chain: Chain, term: Any, context: Context) -> bool:
    if not has_matrices(term, context) or not all(
        isinstance(each, DensityOf) for each in open_parts(term.body, context)
    ):
        return False
    if not is_matrix(term.variable):
        if not isinstance(term.variable, MatrixElement):
            return chain.apply(differentiate, at=term)
        is_plain = all(each.parent == term.variable.parent for each in term.atoms(MatrixElement))
        is_entrywise = is_plain and not contains(term, sp.Trace, sp.Determinant, Norm)
        return not is_entrywise and chain.apply(entry_of_gradient, at=term)
    while True:
        try:
            return chain.apply(gradient, tidy(rate_of(term.body, term.variable, context), context), at=term)
        except Unmet as unmet:
            if context is not chain.context or not chain.assume(unmet.fact):
                return False
            context = chain.context


@rewrites(Optimum)
def scalars_to_the_front(chain: Chain, term: Any, context: Context) -> bool:
    """Take a scalar variable out of the traces and determinants, to where one-variable calculus sees it."""
    scalars, inside = [x for x in term.bound if x.is_Symbol], context.inside(term, 0)
    held = (each for each in term.body.atoms(sp.Trace, sp.Determinant) if each.has(*scalars))
    plainer = {each: inside.normal(each) for each in held}
    plainer = {each: value for each, value in plainer.items() if value != each}
    return bool(plainer) and chain.apply(simplify, term.with_body(substitute(term.body, plainer)), at=term)


def _linear_systems(slope: Any, x: Any, context: Context) -> Iterator[tuple[Any, Any]]:
    """Pairs (H, r) for which the slope may be H (x - r), or (x - r) H."""
    algebra = context.matrices
    offset = tidy(times(sp.S.NegativeOne, substitute(slope, {x: sp.ZeroMatrix(*x.shape)})), context)
    if x.cols == 1:
        sides = [(rate_of(slope, x, context), True)]
    else:
        moving = summands(context.normal(plus(slope, offset)))
        is_left = all(factors_of(each)[1][-1] == x for each in moving)
        identity = sp.Identity(x.rows if is_left else x.cols)
        cut = [
            [identity if each == x else each for each in (c, *matrices)]
            for c, matrices in map(factors_of, moving)
        ]
        fits = is_left or all(factors_of(each)[1][0] == x for each in moving)
        sides = [(plus(*(times(*each) for each in cut)), is_left)] if fits else []
    for curvature, is_left in sides:
        curvature = tidy(curvature, context)
        # A book divides the normal equations by the factor that the data term carries.
        scales = [algebra.words(each) for each in (offset, curvature)]
        for scale in dict.fromkeys(each.terms[each.words[-1]].expr for each in scales if each):
            scale = scale if context.sign(scale) == {1} else -scale
            if context.sign(scale) == {1}:
                inverse, rest = (
                    inverted(tidy(times(1 / scale, curvature), context)),
                    tidy(times(1 / scale, offset), context),
                )
                yield curvature, times(inverse, rest) if is_left else times(rest, inverse)
        yield curvature, times(inverted(curvature), offset) if is_left else times(offset, inverted(curvature))


@solves(ArgOptimum)
def by_normal_equations(chain: Chain) -> bool:
    if (
        not is_matrix(x := chain.term.variable)
        or chain.term.lower != -sp.oo
        or open_parts(chain.term.body, chain.context)
    ):
        return False
    term = _as_sum(chain)
    inside = chain.context.inside(term, 0)
    slope = chain.lemma(Deriv(term.body, x), inside)
    if not slope.apply(gradient, tidy(rate_of(term.body, x, inside), inside)):
        return False
    rising = slope.term if term.sense < 0 else times(sp.S.NegativeOne, slope.term)
    found = [(h, tidy(as_matrix(root), chain.context)) for h, root in _linear_systems(rising, x, inside)]
    if not found:
        return False
    curvature, root = min(found, key=lambda each: cost(each[1]))
    c, factors = factors_of(curvature)
    if chain.context.sign(c) == {1} and not chain.context.holds(PositiveDefinite(curvature)):
        chain.assume(PositiveDefinite(times(*factors)))
    if chain.search.preferred and x.cols == 1:  # a reader is shown the normal equations
        at_zero = tidy(substitute(slope.term, {x: sp.ZeroMatrix(*x.shape)}), inside)
        slope.apply(collect, plus(times(tidy(rate_of(slope.term, x, inside), inside), x), at_zero))
    return chain.apply(rules.quadratic_optimum, slope, curvature, root)


def split_logarithms(term: sp.Expr) -> sp.Expr:
    return bottom_up(term, lambda each: split_logarithm(each.args[0]) if isinstance(each, sp.log) else each)


def _as_sum(chain: Chain) -> Any:
    """The optimum, with its objective as a sum of logarithms if it is a likelihood."""
    term = take_logarithms(chain, chain.term)
    if any(
        isinstance(each.args[0], sp.Mul | sp.exp) and each.has(term.variable)
        for each in term.body.atoms(sp.log)
    ):
        chain.apply(logarithms, term.with_body(split_logarithms(term.body)))
    return chain.term


@solves(ArgOptimum)
def by_scatter_matrix(chain: Chain) -> bool:
    """Write the objective as a multiple of log det Σ + tr(Σ⁻¹ S), and read off S."""
    if not is_matrix(x := chain.term.variable) or chain.term.lower != 0 or x.rows != x.cols:
        return False
    term = _as_sum(chain)
    inside = chain.context.inside(term, 0)
    level, precision = inside.fresh("t", term), inside.fresh(sp.MatrixSymbol("P", *x.shape), term)
    side = 1 if term.body.has(sp.Inverse(x)) else -1
    names = {sp.Determinant(x): sp.exp(side * level), (sp.Inverse(x) if side > 0 else x): precision}
    loss = substitute(term.body, names) * -term.sense
    weight = tidy(derivative(inside.normal(loss), level, inside), inside)
    if weight == 0 or inside.depends(loss, x):
        return False
    slope = rate_of(loss, precision, inside)
    scatter = tidy(times(1 / weight, slope), chain.context)
    covariance = x if side > 0 else sp.Inverse(x)
    shape = sp.log(sp.Determinant(x)) * side + sp.Trace(sp.MatMul(inverted(covariance), scatter))
    rest = tidy(inside.normal(term.body + term.sense * weight * shape), inside)
    chain.apply(collect, term.with_body(rest - term.sense * weight * shape))
    return chain.apply(covariance_optimum, weight, scatter)
