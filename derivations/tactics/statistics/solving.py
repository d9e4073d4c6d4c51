"""Solving equations one unknown at a time, and ranks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import Context, NoForm, Unmet
from derivations.kernel.algebraic import simplify
from derivations.kernel.rule import Misfit
from derivations.rules import Derivation
from derivations.rules import solving as rules
from derivations.tactics.calculus.equations import roots_of
from derivations.tactics.chain import Chain
from derivations.tactics.engine import open_parts, rewrites, solved, solves
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.statistics.pivots import through_a_pivot
from derivations.terms import Entry, Probability, substitute
from derivations.terms.estimates import Rank, Solution


def _worked_out(chain: Chain, side: sp.Expr, context: Context) -> Derivation | None:
    """A chance is best left as a distribution function, which has an inverse."""
    lemma = chain.lemma(side, context)
    if isinstance(side, Probability) and lemma.attempt(through_a_pivot, lemma, side, context):
        return lemma.derivation()
    return solved(chain, side, context)


def _worked_sides(chain: Chain, equations: list[Any], context: Context) -> list[Derivation] | None:
    sides = (side for each in equations for side in each.args if open_parts(side, context))
    lemmas = [_worked_out(chain, each, context) for each in sides]
    return None if None in lemmas else [each for each in lemmas if each]


def _roots(gap: sp.Expr, unknown: sp.Expr, context: Context) -> list[sp.Expr]:
    x = unknown if unknown.is_Symbol else context.fresh("x", gap)
    return roots_of(context.normal(rules.inverted(gap, unknown, context)).xreplace({unknown: x}), x, context)


def _steps(gaps: list[sp.Expr], unknowns: list[sp.Expr], context: Context) -> list[Any]:
    """Steps that need no hypothesis come first, and among those the simplest."""
    steps: list[Any] = []
    left = list(unknowns)

    def fitting() -> Iterator[tuple[bool, Any]]:
        for position, gap in sorted(enumerate(gaps), key=lambda each: sp.count_ops(each[1])):
            for x, root in ((y, each) for y in left if gap.has(y) for each in _roots(gap, y, context)):
                try:
                    with context.deferring(), context.recording():
                        rules.require_only_root(gap, x, root, unknowns, context)
                    yield True, (position, x, root)
                except Unmet as unmet:
                    if not context.holds(unmet.fact.negated):
                        yield False, (position, x, root)
                except (Misfit, NoForm):
                    continue

    while left:
        step = None
        for is_sure, found in fitting():
            step = found if is_sure or step is None else step
            if is_sure:
                break
        if step is None:
            break
        steps.append(step)
        left.remove(step[1])
        gaps = [context.normal(substitute(each, {step[1]: step[2]})) for each in gaps]
    return steps


def _stem(unknown: sp.Basic) -> str:
    name = unknown if unknown.is_Symbol else unknown.args[0]
    return re.split("[_^]", str(getattr(name, "name", name)))[0]


def _unknowns_in(term: Any) -> list[Any]:
    is_unknown = term.is_Symbol or isinstance(term, Entry | MatrixElement) and not term.is_Matrix
    return [term] if is_unknown else [x for each in term.args for x in _unknowns_in(each)]


def by_given_equations(chain: Chain) -> bool:
    """An unknown, or a vector of them, is solved for together with the others of its letter."""
    term, context = chain.term, chain.context
    equations = [each for each in context.facts if isinstance(each, sp.Eq)]
    if not equations or not isinstance(
        term, sp.Symbol | sp.MatrixSymbol | sp.MatrixBase | Entry | MatrixElement
    ):
        return False
    mentions = context.model.mentions
    letters = {_stem(each) for each in mentions(term)}
    own = tuple(each for each in equations if mentions(each) & mentions(term))
    wider = tuple(x for x in equations if any(_stem(y) in letters for y in mentions(x)))
    return bool(own) and any(_solved(chain, list(each), letters) for each in dict.fromkeys([own, wider]))


def _solved(chain: Chain, equations: list[Any], letters: set[str]) -> bool:
    context = chain.context
    free = rules.without(equations, context)
    with suppress(Misfit, NoForm, Unmet), context.deferring():
        if (lemmas := _worked_sides(chain, equations, free)) is not None:
            gaps = rules.gaps_of(equations, lemmas, free.assuming(*(x for y in lemmas for x in y.hypotheses)))
            unknowns = dict.fromkeys(x for gap in gaps for x in _unknowns_in(gap) if _stem(x) in letters)
            steps = _steps(gaps, list(unknowns), free)
            if len(steps) == len(unknowns) > 0 and chain.apply(
                rules.by_elimination, equations, steps, *lemmas
            ):
                chain.apply(simplify, tidy(chain.term, free))  # the equations would undo the solving
                chain.keep_spelling()
                return True
    return False


@solves(Solution)
def by_elimination(chain: Chain) -> bool:
    term, inside = chain.term, chain.context.inside(chain.term, 0)
    with suppress(Misfit), inside.deferring():
        if (lemmas := _worked_sides(chain, term.equations, inside)) is not None:
            steps = _steps(rules.gaps_of(term.equations, lemmas, inside), list(term.bound), inside)
            return chain.apply(rules.only_solution, steps, *lemmas)
    return False


def _generalised_inverses(A: Any) -> Iterator[Any]:
    T = sp.Transpose(A)
    if isinstance(A, sp.MatrixBase) and not A.free_symbols:
        yield sp.ImmutableMatrix(A.pinv())
    if A.rows == A.cols:
        yield from (sp.Identity(A.rows), sp.Inverse(A))
    yield from (sp.MatMul(sp.Inverse(sp.MatMul(T, A)), T), sp.MatMul(T, sp.Inverse(sp.MatMul(A, T))))


@rewrites(Rank)
def by_trace(chain: Chain, term: Any, context: Context) -> bool:
    inverses = _generalised_inverses(context.model.unfold(term.matrix))
    return any(chain.apply(rules.rank_by_trace, each, at=term, assume=False) for each in inverses)
