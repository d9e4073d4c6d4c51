"""Extrema under an equation, by a Lagrange multiplier, and over a vector a component at a time."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import Context, NoForm
from derivations.rules import constraints as rules
from derivations.rules.densities import density_by_law
from derivations.tactics.calculus.equations import roots_of
from derivations.tactics.chain import Chain
from derivations.tactics.engine import open_parts, solved, solved_assuming, solves, work_out
from derivations.tactics.matrices.calculus import split_logarithms
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.reasons import collect, logarithms
from derivations.terms import (
    ArgOptimum,
    Density,
    Entry,
    Every,
    LawOf,
    MinOver,
    SumOver,
    bottom_up,
    compared,
    component,
    contains,
    indicator,
    instance,
    is_matrix,
    substitute,
    subterms,
)


@solves(ArgOptimum)
def by_multiplier(chain: Chain) -> bool:
    term, context = chain.term, chain.context
    draw = context.model.draw_of(density.variables[0]) if isinstance(density := term.body, Density) else None
    if draw and draw.law.support.total is not None:  # the mode of a posterior on the simplex
        law = solved(chain, LawOf(density.variables[0], density.given), context.inside(term, 0))
        if law is None or not chain.apply(density_by_law, law, at=density):
            return False
    objective, facts = rules.constrained(term := chain.term)
    equations = [each for each in dict.fromkeys(facts) if isinstance(each, sp.Eq)]
    if len(equations) != 1 or is_matrix(equations[0].lhs):
        return False
    feasible = context.inside(term, 0).assuming(*(each for each in facts if each not in equations))
    is_product = objective.is_Mul and feasible.holds(compared(objective, ">", 0))
    takes_logarithm = is_product or (objective == term.body and not isinstance(objective, sp.log))
    start = sp.log(objective, evaluate=False) if takes_logarithm else objective
    side = chain.lemma(start, feasible.assuming(*equations))
    if not work_out(side):
        return False
    side.apply(logarithms, split_logarithms(side.term))
    side.apply(collect, bottom_up(side.term, lambda each: _by_counts(each, term.variable, context)))
    gap, multiplier = equations[0].lhs - equations[0].rhs, context.fresh("lambda", term, spare="nu eta")
    free = term.with_body(side.term - multiplier * gap)
    if (general := solved_assuming(chain, free, chain.context, {multiplier})) is None:
        return False
    places = general.result if len(term.bound) > 1 else [general.result]
    at_best = substitute(gap, dict(zip(term.bound, places, strict=True)))
    for value in roots_of(at_best, multiplier, context.assuming(*general.hypotheses)):
        best = solved(chain, term.with_body(side.term - tidy(value, context) * gap))
        if best is not None and chain.apply(rules.lagrange, side, best):
            return True
    return False


def _by_counts(term: Any, x: Any, context: Context) -> Any:
    """A sum over draws that each pick a component of x, as a sum over the components."""
    picked = (
        [each for each in term.atoms(MatrixElement) if each.parent == x] if isinstance(term, SumOver) else []
    )
    if len(picked) != 1 or not context.model.is_random(picked[0].i):
        return term
    k = context.fresh("k", term, spare="j l")
    count = term.with_body(indicator(sp.Eq(picked[0].i + 1, k)))
    return SumOver(count * substitute(term.body, {picked[0]: component(x, k)}), k, 1, x.rows)


def _of_component(term: sp.Expr, x: Any, k: sp.Symbol) -> sp.Expr:
    """The term at k of a sum over the components of x, without what does not depend on x."""
    if not term.has(x):
        return sp.S.Zero
    if term.is_Add:
        return sp.Add(*(_of_component(each, x, k) for each in term.args))
    scale, moving = term.as_independent(x, as_Add=False)
    if isinstance(moving, SumOver) and moving.outer == (1, x.rows):
        return scale * instance(moving, k)
    if not moving.is_Add:
        raise NoForm("not a sum over the components")
    return scale * _of_component(moving, x, k)


def _for_every(fact: Any, binder: SumOver) -> sp.Basic:
    """A fact at each index of a range. If no entry carries the index, a least value names the range."""
    entries = (each for each in subterms(fact) if isinstance(each, Entry | MatrixElement))
    if not isinstance(fact, sp.Gt | sp.Lt) or any(each.has(binder.variable) for each in entries):
        return Every(fact, binder.variable)
    return compared(MinOver(fact.gts - fact.lts, *binder.args[1:]), ">", 0)


@solves(ArgOptimum)
def by_components(chain: Chain) -> bool:
    term, context, x = chain.term, chain.context, chain.term.variable
    if not is_matrix(x) or not contains(term.body, MatrixElement) or open_parts(term.body, context):
        return False
    k = context.fresh("k", *term.free_symbols, spare="j l")
    u = context.fresh("u", term, spare="v w")
    single = term.func(substitute(_of_component(term.body, x, k), {component(x, k): u}), u, *term.outer)
    if single.has(x):
        return False
    each_one = SumOver(0, k, 1, x.rows)
    if (best := solved_assuming(chain, single, context.inside(each_one, 0), {k})) is None:
        return False
    for fact in best.hypotheses:
        chain.assume(_for_every(fact, each_one) if k in fact.free_symbols else fact)
    return chain.apply(rules.componentwise, k, best)
