"""Affine changes of variable in any number of dimensions, and integrals that go a coordinate at a time."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.dependence import stated_law, unknowns
from derivations.algebra.matrix_terms import inverted, invertible, minus, plus, times
from derivations.rules.rule import rule
from derivations.terms import REALS, Density, Formula, IntegralOver, instance, is_matrix, product_of


def _is_over_space(term: Any) -> bool:
    is_integral = isinstance(term, IntegralOver) and not is_matrix(term) and term.outer == (-sp.oo, sp.oo)
    return is_integral and is_matrix(term.variable) and term.variable.cols == 1


@rule(
    "change of variables",
    r"y = Ax + b \implies p_Y(y) = p_X\big(A^{-1}(y - b)\big) \,/\, |\det A|",
    theorem="the substitution rule in several variables",
)
def affine_change(term: Any, context: Context, x: Any, matrix: Any, shift: Any) -> Any:
    if (
        not isinstance(term, Density)
        or len(term.variables) != 1
        or unknowns(sp.Tuple(matrix, shift), (), context)
    ):
        return None
    law = stated_law(x, term.given, context)
    if law is None or law.support != REALS.vectors() or matrix.rows != matrix.cols:
        return None
    if not context.inside(term, 0).equal(term.variables[0], plus(times(matrix, x), shift)):
        return None
    context.require(invertible(matrix))
    source = times(inverted(matrix), minus(term.values[0], shift))
    return Density([x], [source], term.given) / sp.Abs(sp.Determinant(matrix), evaluate=False)


@rule(
    "substitute",
    r"\int f(x)\,dx = \int f(Az + b)\, |\det A|\,dz",
    theorem="the substitution rule in several variables",
    alone=True,
)
def affine_substitution(term: Any, context: Context, z: Any, matrix: Any, shift: Any) -> Any:
    if not _is_over_space(term) or not isinstance(z, sp.MatrixSymbol) or z.shape != term.variable.shape:
        return None
    if context.depends(sp.Tuple(term, matrix, shift), z) or context.depends(
        sp.Tuple(matrix, shift), term.variable
    ):
        return None
    context.require(invertible(matrix))
    stretch = sp.Abs(sp.Determinant(matrix), evaluate=False)
    return IntegralOver(instance(term, plus(times(matrix, z), shift)) * stretch, z, *term.outer)


@rule(
    "one coordinate at a time",
    r"\int \prod_{k=1}^n f(z_k)\,dz = \Big(\int f(u)\,du\Big)^n",
    theorem="Fubini's theorem",
)
def by_coordinates(term: Any, context: Context, factor: Formula) -> Any:
    if not _is_over_space(term) or context.depends(factor, z := term.variable):
        return None
    if not context.inside(term, 0).equal(term.body, product_of(lambda each: instance(factor, each), z)):
        return None
    return IntegralOver(factor.body, factor.variable, *term.outer) ** z.rows
