"""Derivatives and limits."""

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import Context
from derivations.kernel.rule import need, rule
from derivations.terms import At, Deriv, LimitOf, contains, instance, is_infinite, is_matrix
from derivations.terms.matrices import like
from derivations.theories.derivatives import derivative, is_derivative
from derivations.theories.limits import limit


@rule("differentiate", r"(f g)' = f' g + f g', \quad f(g(x))' = f'(g(x))\, g'(x)")
def differentiate(term: Deriv, context: Context) -> sp.Expr:
    need(not is_matrix(term.variable))
    need((result := like(derivative(term.body, term.variable, context), term)) != term)
    return result


@rule("differentiate", r"\partial f / \partial X_{ij} = (\nabla_X f)_{ij}", defines=True)
def entry_of_gradient(term: Deriv, context: Context) -> sp.Expr:
    need(isinstance(x := term.variable, MatrixElement) and not is_matrix(term))
    return MatrixElement(Deriv(term.body, x.parent), x.i, x.j)


@rule("read the gradient off the differential", r"df = \operatorname{tr}(G^\top dX) \implies \nabla_X f = G")
def gradient(term: Deriv, context: Context, rate: sp.Expr) -> sp.Expr:
    need(is_matrix(term.variable) and is_derivative(rate, term.body, term.variable, context))
    return rate


@rule("substitute", r"f(x)\big|_{x = a} = f(a)", minor=True, defines=True)
def evaluate_at(term: At, context: Context) -> sp.Expr:
    need(not contains(term.body, Deriv))
    need(not (result := instance(term, term.value)).has(sp.nan, sp.zoo))
    return result


@rule("compare rates of growth", r"\lim_{x \to \infty} x^a e^{-x} = 0")
def take_limit(term: LimitOf, context: Context, value: sp.Expr) -> sp.Expr:
    need(not is_matrix(term))
    for side in [int(term.side)] if term.side or is_infinite(term.point) else [1, -1]:
        need(context.equal(limit(term.body, term.variable, term.point, side, context), value))
    return value
