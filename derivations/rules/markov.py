"""Markov chains: paths, single steps, induction on time, and the powers of a matrix."""

from __future__ import annotations

from itertools import permutations
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import Context, NoForm
from derivations.algebra.dependence import as_condition, observed, span, unknowns, with_observed
from derivations.rules.algebraic import by_algebra
from derivations.rules.derivation import Derivation
from derivations.rules.lemmas import conclusion
from derivations.rules.rule import rule
from derivations.terms import (
    Density,
    Domain,
    Each,
    Entry,
    Expect,
    Formula,
    LimitOf,
    ProductOver,
    SumOver,
    children,
    instance,
    integers,
    is_matrix,
    substitute,
    with_children,
)

LARGEST_SQUARINGS = 10
_POLYNOMIAL = sp.Add | sp.Mul | sp.Transpose | MatrixElement | sp.MatrixBase

matrix_product = by_algebra("matrix_product", "a product of matrices", r"\sum_i M_{ij} v_i = (M^\top v)_j")
by_eigenvalues = by_algebra("by_eigenvalues", "split by eigenvalues", r"M = \sum_k \lambda_k E_k")


@rule("condition on the past", r"p(x_0, \dots, x_n) = p(x_0) \prod_{t=1}^n p(x_t \mid x_0, \dots, x_{t-1})")
def one_after_another(term: Any, context: Context, t: sp.Symbol) -> Any:
    if not isinstance(term, Density) or len(term.variables) != 1 or term.has(t) or t in context.variables:
        return None
    (states,), (values,) = term.variables, term.values
    if not (isinstance(states, Each) and isinstance(values, Each) and states.outer == values.outer):
        return None
    first, last = states.outer
    context.require(sp.Le(first, last, evaluate=False))
    past = as_condition(*(Each(*each.args[:3], t - 1) for each in (states, values)))
    start = Density(instance(states, first), instance(values, first), term.given)
    step = Density(instance(states, t), instance(values, t), (past, *term.given))
    return start * ProductOver(step, t, first + 1, last)


def previous_state(state: Any, context: Context) -> Entry | None:
    """X_{t-1}, if that is the one random variable in the law of X_t."""
    draw = context.model.draw_of(state) if isinstance(state, Entry) else None
    if draw is None or not draw.ranges or len(state.indices) != 1 or not isinstance(draw.variable, Entry):
        return None
    before = state.family[state.indices[0] - 1]
    return before if unknowns(draw.law_at(state), (), context) == [before] else None


@rule("the Markov property", r"p(x_t \mid x_0, \dots, x_{t-1}) = p(x_t \mid x_{t-1})")
def markov_property(term: Any, context: Context) -> Any:
    if not isinstance(term, Density) or len(term.variables) != 1 or len(term.given) != 1:
        return None
    (state,), (value,), known = term.variables, term.values, observed(term.given[0], context.model)
    if (
        (before := previous_state(state, context)) is None
        or known is None
        or (times := span(known[0])) is None
    ):
        return None
    if not known[0].has(state.family) or not context.equal(times[1], before.indices[0]):
        return None
    draw: Any = context.model.draw_of(state)
    law = with_observed(draw.law_at(state), term.given, context)
    context.require(
        sp.Le(*times, evaluate=False), *integers(*draw.ranges[0][1:]).conditions(state.indices[0])
    )
    context.require(*law.support.conditions(value))
    return law.density(value)


@rule("total probability", r"p(x) = \sum_{y} p(x \mid y)\, p(y)")
def over_states(term: Any, context: Context, state: sp.Basic, k: sp.Symbol, ends: sp.Tuple) -> Any:
    if not isinstance(term, Density) or sp.Tuple(term, state, ends).has(k) or k in context.variables:
        return None
    if context.model.is_random(ends) or state in term.variables:
        return None
    context.inside(Expect(state), 0).require(*integers(*ends).conditions(state))
    there = Density(term.variables, term.values, (sp.Eq(state, k, evaluate=False), *term.given))
    return SumOver(there * Density(state, k, term.given), k, *ends)


@rule("induction", r"v_0 = u_0,\ (v_k = u_k \implies v_{k+1} = u_{k+1}) \implies v_n = u_n")
def induction(
    term: Any, context: Context, own: Formula, closed: Formula, n: sp.Expr, base: Derivation, step: Derivation
) -> Any:
    """`base` works out own(0), and `step` gives own(k + 1) in terms of own(k)."""
    k = own.variable
    if instance(own, n) != term or k in context.variables or sp.Tuple(term, instance(closed, n)).has(k):
        return None
    context.require(*integers(0).conditions(n))
    inside = context.assuming(*integers(0, n - 1).conditions(k))
    first, following = (
        conclusion(base, instance(own, 0), context),
        conclusion(step, instance(own, k + 1), inside),
    )
    if first is None or following is None or not context.equal(first, instance(closed, 0)):
        return None
    supposed = substitute(following, {own.body: instance(closed, k)})
    return instance(closed, n) if inside.equal(supposed, instance(closed, k + 1)) else None


@rule(
    "the cross terms vanish",
    r"E_j E_k = \delta_{jk} E_k \implies \Big(\sum_k \lambda_k E_k\Big)^n = \sum_k \lambda_k^n E_k",
)
def powers_apart(term: Any, context: Context, parts: sp.Tuple) -> Any:
    """The base is a sum of parts λE whose products are zero. A part that is no projection keeps its power."""
    if not isinstance(term, sp.MatPow) or not context.equal(term.base, sp.MatAdd(*(c * E for c, E in parts))):
        return None
    n, nothing = term.exp, sp.ImmutableMatrix.zeros(*term.shape)
    if not all(context.equal(first * second, nothing) for (_, first), (_, second) in permutations(parts, 2)):
        return None
    projects = [context.equal(E * E, E) for _, E in parts]
    is_complete = all(projects) and context.equal(
        sum((E for _, E in parts), nothing), nothing + sp.eye(term.rows)
    )
    context.require(*integers(0 if is_complete else 1).conditions(n))
    powers = []
    for (c, E), is_projection in zip(parts, projects, strict=True):
        scale = c**n if c != 0 else 0 if context.holds(n > 0) else sp.KroneckerDelta(n, 0)
        power = E if is_projection else sp.MatPow(E, n)
        powers += (
            [power if scale == 1 else sp.MatMul(scale, *sp.MatMul.make_args(power))] if scale != 0 else []
        )
    return sp.MatAdd(*powers) if len(powers) > 1 else [*powers, nothing][0]


@rule("induction", r"F_0 = I,\ M F_k = F_{k+1} \implies M^n = F_n")
def power_by_induction(term: Any, context: Context, closed: Formula) -> Any:
    if not isinstance(term, sp.MatPow):
        return None
    context.require(*integers(0).conditions(term.exp))
    k = context.fresh("k", term, closed)
    inside = context.assuming(*integers(0).conditions(k))
    follows = inside.equal(sp.MatMul(term.base, instance(closed, k)), instance(closed, k + 1))
    starts = context.equal(instance(closed, 0), sp.ImmutableMatrix.eye(term.rows))
    return instance(closed, term.exp) if starts and follows else None


def _shrinks(matrix: Any) -> bool:
    """Whether some power of a matrix of rational numbers has a norm below 1."""
    if not isinstance(matrix, sp.MatrixBase) or not all(each.is_Rational for each in matrix):
        return False
    for _ in range(LARGEST_SQUARINGS):
        if matrix.norm(sp.oo) < 1:
            return True
        matrix = matrix * matrix
    return False


@rule("the powers tend to zero", r"|\lambda| < 1 \implies \lim_{n \to \infty} \lambda^n = 0")
def vanishing_powers(term: Any, context: Context) -> Any:
    if not isinstance(term, LimitOf) or term.point is not sp.oo:
        return None
    n = term.variable

    def at_limit(part: Any) -> Any:
        if not context.depends(part, n):
            return part
        if isinstance(part, _POLYNOMIAL):
            parts = list(map(at_limit, children(part)))
            if isinstance(part, sp.MatMul) and 0 in parts:
                return sp.ZeroMatrix(*part.shape)
            if (
                isinstance(part, sp.MatAdd)
                and len(kept := [x for x in parts if not isinstance(x, sp.ZeroMatrix)]) == 1
            ):
                return kept[0]
            return with_children(part, parts)
        if isinstance(part, sp.Pow | sp.MatPow) and not context.depends(part.base, n):
            rate = part.exp.coeff(n)
            if rate.is_Integer and rate and not context.depends(part.exp - rate * n, n):
                if not is_matrix(part):
                    context.require(*Domain(-1, 1).conditions(part.base**rate))
                    return sp.S.Zero
                if rate > 0 and _shrinks(context.normal(part.base)):
                    return sp.ZeroMatrix(*part.shape)
        raise NoForm("a limit that is not of powers alone")

    return at_limit(term.body)
