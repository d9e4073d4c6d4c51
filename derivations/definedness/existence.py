"""Means and integrals that plainly exist, and those that a proof may take to exist if it says so."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import laws
from derivations.algebra import Context, ancestry
from derivations.definedness.needs import core, is_existence
from derivations.terms import (
    Call,
    Covariance,
    Density,
    Entry,
    Expect,
    ExpectUnder,
    IntegralOver,
    Norm,
    NormalCdf,
    OrderStatistic,
    OverIndex,
    Probability,
    Variance,
    children,
    contains,
    instance,
    is_infinite,
    is_matrix,
    ordered,
)
from derivations.terms.distributions import Mass, OverValues
from derivations.theories.dependence import is_drawn
from derivations.theories.derivatives import is_smooth

# Laws with moments of every order, and the positions of the parameters in which those grow no faster than a
# polynomial. A law on a bounded range need not be listed, and for any other a mean is worked out instead.
_LIGHT_TAILED: dict[type, tuple[int, ...]] = {
    laws.Normal: (0, 1),
    laws.MultivariateNormal: (0, 1),
    laws.Poisson: (0,),
    laws.Laplace: (0, 1),
    laws.Gamma: (0,),
    laws.ChiSquare: (0,),
    laws.Exponential: (),
    laws.Geometric: (),
}
_BOUNDED = (sp.sin, sp.cos, sp.atan, sp.tanh, sp.sign, sp.erf, sp.KroneckerDelta, NormalCdf, Probability)
_POLYNOMIALLY_BOUNDED = (
    *(sp.Add, sp.Mul, sp.Abs, sp.Max, sp.Min, sp.floor, sp.ceiling, Norm, OrderStatistic),
    *(sp.Trace, sp.Determinant, sp.Transpose, MatrixElement, sp.MatrixBase, sp.BlockMatrix),
)


def is_presumed(fact: sp.Basic, context: Context) -> bool:
    """Whether a book takes the fact for granted, there being no way to show it. A theorem lists it.

    The means of arbitrary variables and the integrals of arbitrary functions exist, and what is conditioned
    on can happen.
    """
    inner, model = core(fact), context.model
    if is_existence(inner):
        return contains(inner.subject, Call, Mass) or not is_drawn(inner.subject, model)
    if not (isinstance(inner, sp.Ne | sp.Gt) and inner.rhs == 0):
        return False
    chances = [each.base if each.is_Pow else each for each in sp.Mul.make_args(inner.lhs)]
    return all(
        isinstance(each, Probability)
        or isinstance(each, Density)
        and not is_drawn(each, model)
        or _is_of_masses(each)
        for each in chances
    )


def _is_of_masses(term: Any) -> bool:
    """Whether it is a mass of a named distribution, or a sum of products of masses and entries."""
    if isinstance(term, OverIndex | OverValues):
        return _is_of_masses(term.body)
    if term.is_Mul:
        others = [each for each in term.args if not isinstance(each, Entry) and not each.is_positive]
        return bool(others) and all(_is_of_masses(each.base if each.is_Pow else each) for each in others)
    return all(map(_is_of_masses, term.args)) if term.is_Add else isinstance(term, Mass)


def plainly_exists(term: Any, context: Context) -> bool:
    """A mean of polynomial growth under light tails, or a smooth integral over a closed interval."""
    if isinstance(term, Expect | Variance | Covariance):
        return is_drawn(term, context.model) and _has_all_moments(term, context)
    if isinstance(term, ExpectUnder):
        x, factors = term.variable, sp.Mul.make_args(term.body) if not is_matrix(term) else [term.body]
        is_light = isinstance(term.law, laws.Law) and _is_light(term.law, set(), context)
        if isinstance(term.law, laws.Poisson):  # its generating function is finite everywhere
            factors = [
                each for each in factors if not (each.is_Pow and each.exp == x and not each.base.has(x))
            ]
        return not context.conceals(term) and all(
            _is_tame(each, {x}, context, not is_light) for each in factors
        )
    if not isinstance(term, IntegralOver) or is_matrix(term.variable) or any(map(is_infinite, term.outer)):
        return False
    x, ends = context.fresh("x", term), (term.outer, term.outer[::-1])
    between = ([ordered(a, x), ordered(x, b)] for a, b in ends if context.holds(ordered(a, b)))
    return not context.conceals(term) and is_smooth(
        instance(term, x), x, context.assuming(*next(between, []))
    )


def _has_all_moments(term: Any, context: Context) -> bool:
    model, subjects = context.model, term.args[:-1]
    fixed = {each.lhs if isinstance(each, sp.Eq) else each for each in term.given}
    moving = set(model.random - fixed)
    if model.later_members(term) or not all(_is_tame(each, moving, context) for each in subjects):
        return False
    if all(_is_tame(each, moving, context, bounded=True) for each in subjects):
        return True
    draws = (each for each in ancestry(sp.Tuple(*subjects), model) if each.variable not in fixed)
    return all(_is_light(model.unfold(each.law), moving, context) for each in draws)


def _is_light(law: Any, moving: set[sp.Basic], context: Context) -> bool:
    support = law.support
    ends = [sp.S(support.lower), sp.S(support.upper if support.total is None else support.total)]
    if support.rank < 2 and not any(map(is_infinite, ends)):
        return all(_is_tame(each, moving, context) for each in ends)
    return type(law) in _LIGHT_TAILED and all(
        _is_tame(each, moving, context)
        if at in _LIGHT_TAILED[type(law)]
        else moving.isdisjoint(each.free_symbols)
        for at, each in enumerate(law.args)
    )


def _is_tame(term: Any, moving: set[sp.Basic], context: Context, bounded: bool = False) -> bool:
    """Whether a term is at most a polynomial in the moving variables, or if `bounded` a constant."""
    if moving.isdisjoint(term.free_symbols) or isinstance(term, _BOUNDED):
        return True
    if not children(term) or isinstance(term, Entry):
        return not bounded and all(moving.isdisjoint(x.free_symbols) for x in getattr(term, "indices", ()))
    if isinstance(term, sp.Piecewise):
        parts = [value for value, _ in term.args]
    elif isinstance(term, sp.Pow | sp.MatPow) and term.exp.is_Rational and term.exp > 0:
        parts = [term.base]
    elif isinstance(term, Expect | Variance | Covariance):
        parts = list(term.args[:-1])
    elif isinstance(term, OverIndex) and context.has_fixed_range(term, *moving):
        parts = [term.body]
    elif isinstance(term, _POLYNOMIALLY_BOUNDED):
        parts = list(children(term))
    else:
        return False
    return all(_is_tame(each, moving, context, bounded) for each in parts)
