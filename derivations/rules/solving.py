"""Equations with one solution, and the rank of a matrix."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import Context
from derivations.algebra.forms import base_expr
from derivations.kernel.derivation import Derivation
from derivations.kernel.guard import require_defined, require_defined_at
from derivations.kernel.lemmas import conclusion
from derivations.kernel.rule import need, rule
from derivations.laws import ChiSquare, FisherF, Normal, StudentT
from derivations.terms import (
    OPEN_UNIT,
    Conditional,
    Domain,
    Formula,
    NormalCdf,
    Order,
    compared,
    contains,
    is_matrix,
    substitute,
)
from derivations.terms.estimates import Rank, Solution
from derivations.terms.quantiles import Cdf, Quantile
from derivations.theories.derivatives import direction


def entries(term: Any, context: Context) -> list[sp.Expr]:
    term = context.model.unfold(term)
    small = (x for x in term.atoms(sp.MatrixSymbol, sp.OneMatrix) if all(sp.S(n).is_Integer for n in x.shape))
    term = term.xreplace({each: each.as_explicit() for each in small})
    if not is_matrix(term):
        return [context.normal(term)]
    need(all(sp.S(each).is_Integer for each in term.shape))
    return [context.normal(MatrixElement(term, *at)) for at in product(*map(range, term.shape))]


def gaps_of(equations: Sequence[Any], lemmas: Sequence[Derivation], context: Context) -> list[sp.Expr]:
    """What the equations say is zero. A lemma works out one side of one of them."""
    found = []
    for equation in equations:
        need(isinstance(equation, sp.Eq))
        known = {x.start: conclusion(x, x.start, context) for x in lemmas if x.start in equation.args}
        left, right = (entries(known.get(each, each), context) for each in equation.args)
        need(len(left) == len(right))
        found += [a - b for a, b in zip(left, right, strict=True)]
    return found


def without(equations: Sequence[Any], context: Context) -> Context:
    """The context in which an unknown is not yet bound by its equations."""
    return context.with_facts(tuple(each for each in context.facts if each not in equations))


def inverted(gap: sp.Expr, x: sp.Expr, context: Context) -> sp.Expr:
    """For F(u) = p, the gap between u and the quantile. These laws have a density all over their support."""
    chances = [each for each in context.normal(gap).atoms(Cdf, NormalCdf) if each.has(x)]
    if len(chances) != 1:
        return gap
    law, point = chances[0].args if isinstance(chances[0], Cdf) else (Normal(0, 1), chances[0].args[0])
    low, high = (context.normal(gap).xreplace({chances[0]: sp.S(each)}) for each in (0, 1))
    level = (context.form(low) / context.form(low - high)).expr
    is_linear = context.equal(gap, low + (high - low) * chances[0]) and not sp.Tuple(low, high, law).has(x)
    if not is_linear or not isinstance(law, Normal | StudentT | ChiSquare | FisherF):
        return gap
    context.require(compared(high - low, "!=", 0), *OPEN_UNIT.conditions(level))
    return point - Quantile(law, level)


def require_only_root(gap: sp.Expr, x: sp.Expr, root: sp.Expr, unknowns: Any, context: Context) -> None:
    """The gap is a nonzero multiple of x - root, or is monotone in x and zero at the root."""
    need(not root.has(x) and not contains(gap, Conditional))
    require_defined(root, context)
    gap = inverted(gap, x, context)
    ratio = context.form(gap) / context.form(x - root)
    if 0 not in context.signs.of_form(ratio):
        return
    unsure = [base_expr(each) for each in need(ratio).factored()[1] if 0 in context.signs.of_base(each)]
    if not any(each.has(*unknowns) for each in unsure):
        context.require(*(compared(each, "!=", 0) for each in unsure))
        return
    need(x.is_Symbol)
    bounds = [each for each in context.facts if isinstance(each, Order) and x in each.args]
    lower = next(
        (b.lts for b in bounds if b.gts == x and context.holds(x > b.lts) and not b.lts.has(x)), -sp.oo
    )
    upper = next(
        (b.gts for b in bounds if b.lts == x and context.holds(x < b.gts) and not b.gts.has(x)), sp.oo
    )
    need(direction(Formula(gap, x), lower, upper, context))
    context.require(*Domain(lower, upper).conditions(root))
    need(not context.form(substitute(gap, {x: root})))


def eliminated(gaps: list[sp.Expr], steps: sp.Tuple, context: Context) -> dict[sp.Expr, sp.Expr]:
    """Each step names a gap, an unknown and its root, which then takes its place in all that follows."""
    need(all(isinstance(each, sp.Tuple) and len(each) == 3 and each[0] in range(len(gaps)) for each in steps))
    values: dict[sp.Expr, sp.Expr] = {}
    for position, x, root in steps:
        require_only_root(substitute(gaps[position], values), x, root, [each[1] for each in steps], context)
        values = {old: substitute(new, {x: root}) for old, new in values.items()} | {x: root}
    return values


@rule(
    "solve the equations",
    r"a\,(x - r) = 0,\ a \neq 0 \implies x = r",
    checks_witnesses=True,
    keeps_defined=True,
    unfolds=True,
)
def by_elimination(
    term: sp.Basic, context: Context, equations: sp.Tuple, steps: sp.Tuple, *lemmas: Derivation
) -> Any:
    need(steps and all(each in context.facts for each in equations) and not context.model.is_random(term))
    free = without(equations, context)
    values = eliminated(gaps_of(equations, lemmas, free), steps, free)
    require_defined_at(
        sp.Tuple(*(x for each in equations for x in each.args if not is_matrix(x))), values, free
    )
    need(all(each in values for each in entries(term, free)))
    found = [free.normal(values[each]) for each in entries(term, free)]
    return sp.ImmutableMatrix(*term.shape, found) if is_matrix(term) else found[0]


@rule("solve the equations", r"a\,(x - r) = 0,\ a \neq 0 \implies x = r", cites=True)
def only_solution(term: Solution, context: Context, steps: sp.Tuple, *lemmas: Derivation) -> sp.Expr:
    inside = context.inside(term, 0)
    gaps = gaps_of(term.equations, lemmas, inside)
    values = eliminated(gaps, steps, inside)
    need(set(values) == set(term.bound) and not sp.Tuple(*values.values()).has(*term.bound))
    values = {x: context.normal(value) for x, value in values.items()}
    for x, *ends in term.ranges:
        require_defined(values[x], context)
        context.require(*Domain(*ends).conditions(values[x]))
    require_defined_at(sp.Tuple(*(x for each in term.equations for x in each.args)), values, context)
    need(not any(context.form(substitute(each, values)) for each in gaps))
    return values[term.wanted]


@rule(
    "the rank of a projection is its trace", r"AGA = A \implies \operatorname{rank} A = \operatorname{tr}(GA)"
)
def rank_by_trace(term: Rank, context: Context, G: sp.MatrixExpr) -> sp.Expr:
    A = term.matrix
    need(G.shape == A.shape[::-1] and context.equal(sp.MatMul(A, G, A), A))
    return context.normal(sp.Trace(sp.MatMul(G, A)))
