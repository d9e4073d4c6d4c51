"""Markov chains: the law of a path and of a later state, and the powers of a small matrix."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.polys.matrices import DomainMatrix

from derivations.algebra import Context
from derivations.kernel.algebraic import simplify
from derivations.rules import Derivation
from derivations.rules import markov as rules
from derivations.tactics import reasons
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites, solves, work_out
from derivations.tactics.questions import NoClosedForm
from derivations.tactics.reasons import multiply_out
from derivations.terms import (
    Column,
    Density,
    Each,
    Entry,
    Formula,
    LimitOf,
    Model,
    instance,
    integers,
    is_matrix,
    substitute,
    subterms,
)

LARGEST_SIZE = 5


@rewrites(Density)
def along_the_chain(chain: Chain, term: Any, context: Context) -> bool:
    states = term.variables[0]
    if isinstance(states, Each) and rules.previous_state(states.body, context.inside(states, 0)):
        return chain.apply(rules.one_after_another, context.fresh("t", term, spare="s k"), at=term)
    return rules.previous_state(states, context) is not None and chain.apply(rules.markov_property, at=term)


@rewrites(Entry)
def from_the_start(chain: Chain, term: Any, context: Context) -> bool:
    return bool(context.model.later_members(term)) and chain.apply(rules.unroll, at=term)


def law_after_steps(law: Column, model: Model) -> Derivation:
    """For the column of the masses p(X_n = j) of a chain whose steps are the rows of a matrix."""
    chain = Chain.begin(law, model)
    context, (state,) = chain.context, law.body.variables
    (n,), draw = state.indices, model.draw_of(state)
    k = context.fresh("t", law, spare="k s")
    i = context.fresh("i", law, k, spare="l m")
    own = Formula(substitute(law, {n: k}), k)
    base = chain.lemma(instance(own, 0))
    step = chain.lemma(instance(own, k + 1), context.assuming(*integers(0, n - 1).conditions(k)))
    if draw and step.apply(rules.over_states, state.family[k], i, law.outer, at=step.term.body):
        likelihood = next(each for each in subterms(step.term) if isinstance(each, Density) and each.given)
        matrix = next(each.parent for each in subterms(draw.law) if isinstance(each, MatrixElement))
        step.apply(rules.markov_property, at=likelihood)
        step.apply(reasons.matrix_product, matrix.T * own.body)
        work_out(base)
        for each in (each for each in subterms(base.term) if isinstance(each, MatrixElement)):
            base.apply(simplify, each.parent)
        if chain.apply(rules.induction, own, Formula(sp.MatPow(matrix.T, k) * base.term, k), n, base, step):
            return chain.derivation()
    raise NoClosedForm(chain.derivation(), [law])


def _written(power: Any, context: Context) -> Any:
    """The entries of the base, if the exponent is no number and the matrix is small."""
    if power.exp.is_number or not sp.S(power.rows).is_Integer or power.rows > LARGEST_SIZE:
        return None
    matrix = context.normal(power.base)
    return (
        matrix
        if isinstance(matrix, sp.MatrixBase) and all(each.is_rational_function() for each in matrix)
        else None
    )


def _over_one_denominator(matrix: Any) -> Any:
    below = sp.lcm([sp.denom(each) for each in matrix])
    return matrix if below == 1 else sp.MatMul(1 / below, (matrix * below).applyfunc(sp.cancel))


def _split(chain: Chain, power: Any, parts: list[tuple[sp.Expr, Any]]) -> bool:
    parts = [(value, _over_one_denominator(each)) for value, each in parts]
    pieces = (each if c == 1 else sp.MatMul(c, *sp.MatMul.make_args(each)) for c, each in parts if c != 0)
    apart = sp.MatPow(sp.MatAdd(*pieces), power.exp)
    return chain.apply(reasons.by_eigenvalues, apart, at=power) and chain.apply(
        rules.powers_apart, parts, at=apart
    )


@solves(sp.MatPow)
def by_projections(chain: Chain) -> bool:
    """Sylvester's formula gives the projection that belongs to each eigenvalue."""
    if (matrix := _written(chain.term, chain.context)) is None:
        return False
    x = (characteristic := matrix.charpoly(sp.Dummy())).gen
    factors = sp.factor_list(sp.together(characteristic.as_expr()).as_numer_denom()[0])[1]
    polynomials = [sp.Poly(each, x) for each, _ in factors if each.has(x)]
    if any(each.degree() != 1 for each in polynomials):
        return False
    values = sorted(
        (-each.nth(0) / each.nth(1) for each in polynomials), key=lambda each: (each != 1, each.sort_key())
    )
    one, parts = sp.ImmutableMatrix.eye(matrix.rows), []
    for value in values:
        projection = sp.prod(
            ((matrix - each * one) / (value - each) for each in values if each != value), one
        )
        parts.append((value, projection.applyfunc(sp.factor)))
    gaps = (sp.Ne(a, b, evaluate=False) for at, a in enumerate(values) for b in values[:at])
    is_distinct = all(chain.context.holds(each) or chain.assume(each) for each in gaps)
    if not is_distinct:
        return False
    if len(values) == matrix.rows or all(chain.context.equal(matrix * E, value * E) for value, E in parts):
        return _split(chain, chain.term, parts)
    return 0 not in values and _by_induction(chain, matrix)


def _by_induction(chain: Chain, matrix: Any) -> bool:
    """SymPy proposes the power of a matrix that has too few eigenvectors."""
    term, k = chain.term, chain.context.fresh("k", chain.term, matrix)
    own = Formula(sp.MatPow(term.base, k), k)
    step = chain.lemma(instance(own, k + 1), chain.context.assuming(*integers(0).conditions(k)))
    step.apply(simplify, sp.MatMul(term.base, own.body))
    closed = Formula(sp.ImmutableMatrix(matrix**k), k)
    return chain.apply(rules.induction, own, closed, term.exp, chain.lemma(instance(own, 0)), step)


def _limit_projection(matrix: Any) -> Any:
    """The projection on the eigenvalue 1, from its left and right eigenvectors."""
    gap = matrix - sp.eye(matrix.rows)
    right, left = (DomainMatrix.from_Matrix(each).to_field().nullspace().to_Matrix() for each in (gap, gap.T))
    overlap = left * right.T
    if not right.rows or not overlap.det():
        return sp.ImmutableMatrix.zeros(*matrix.shape)
    return sp.ImmutableMatrix(right.T * overlap.inv() * left)


@solves(LimitOf)
def by_vanishing_powers(chain: Chain) -> bool:
    term = chain.term
    inside = chain.context.inside(term, 0)
    for power in dict.fromkeys(each for each in subterms(term) if isinstance(each, sp.MatPow)):
        if (matrix := _written(power, inside)) is not None and not matrix.free_symbols:
            lasting = _limit_projection(matrix)
            _split(chain, power, [(sp.S.One, lasting), (sp.S.One, matrix - lasting)])
    if not chain.apply(rules.vanishing_powers):
        return False
    return not is_matrix(chain.term) or chain.apply(multiply_out, chain.context.normal(chain.term))
