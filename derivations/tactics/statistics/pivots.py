"""Coverage, size and power: the event is solved for its quantile, which leaves a variable of known law."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.rules import Derivation
from derivations.rules.pivots import comparisons, through_pivot, without_bars
from derivations.tactics.calculus.equations import roots_of
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites, solved
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.statistics.sampling_laws import ratio_in
from derivations.terms import LawOf, Probability, is_matrix, subterms
from derivations.terms.quantiles import Quantile
from derivations.theories.dependence import is_drawn, unknowns


def _solved_for_mark(test: Any, given: sp.Tuple, context: Context) -> tuple[sp.Expr, sp.Expr] | None:
    """A random term and a fixed one, which are equal on the border of the inequality."""
    for subject, mark in (test.args, test.args[::-1]):
        if not unknowns(mark, given, context) and not subject.has(Quantile):
            return subject, mark
    mark = next((each for each in subterms(test) if isinstance(each, Quantile)), None)
    if mark is None:
        return None
    x = context.fresh("q", test)
    roots = roots_of((test.lhs - test.rhs).xreplace({mark: x}), x, context)
    if len(roots) != 1:
        return None
    side = next((each for each in test.args if each.has(mark)), mark)
    other = test.lhs + test.rhs - side
    fixed, scaled = side.as_independent(mark, as_Add=True)
    written = (other - fixed) / (scaled / mark)  # which keeps the sums of squares as they are written
    return (written if not written.has(mark) else roots[0]), mark


def _cut(pivot: sp.Expr, subject: sp.Expr, mark: sp.Expr, given: sp.Tuple, context: Context) -> Any:
    """The pivot's value where the subject, a multiple, shift or reciprocal of it, equals the mark."""
    mine, theirs = context.form(pivot), context.form(subject)
    mark_form = context.form(mark)
    for cut in (mine / theirs * mark_form, mine - theirs + mark_form, mine + theirs - mark_form):
        if not unknowns(cut.expr, given, context):
            return cut.expr
    return None if unknowns(cut := (mine * theirs / mark_form).expr, given, context) else cut


def _scale(test: Any, border: tuple[Any, Any], cut: sp.Expr, pivot: sp.Expr, context: Context) -> sp.Expr:
    """The gap in an inequality over that between the pivot and the cut. Roots may defeat a division."""
    gap, mark, x = test.gts - test.lts, border[1], sp.Dummy(real=True)
    slope = context.form(cut) / context.form(mark) if isinstance(mark, Quantile) else None
    _, moving = gap.xreplace({mark: x}).as_independent(x, as_Add=True)
    if slope is None or slope.expr.has(Quantile) or (moving / x).has(x):
        return (context.form(gap) / context.form(pivot - cut)).expr
    return -moving / x / slope.expr


def _laws_behind(
    chain: Chain, subject: sp.Expr, term: Any, context: Context, is_tabled: bool
) -> list[Derivation]:
    """The law of a multiple of the subject, after that of its denominator."""
    if found := ratio_in(chain, LawOf(subject, term.given), context):
        side = chain.lemma(LawOf(found.scale * found.bare, term.given), context)
        return [found.below, side.derivation()] if found.show(side, found.scale) else []
    lemma = solved(chain, LawOf(subject, term.given), context) if is_tabled else None
    return [lemma] if lemma else []


@rewrites(Probability)
def by_pivot(chain: Chain, term: Any, context: Context) -> bool:
    event, inside = context.model.unfold(term.body), context.inside(term, 0)
    if not comparisons(event) or not is_drawn(term, context.model):
        return False
    tests = comparisons(without_bars(event))
    if not tests or any(is_matrix(each.lhs) for each in tests):
        return False
    is_tabled = event.has(Quantile) or chain.goal is not None and chain.goal.has(Quantile)
    borders = [found for each in tests if (found := _solved_for_mark(each, term.given, inside))]
    if len(borders) < len(tests) or not all(unknowns(subject, term.given, inside) for subject, _ in borders):
        return False
    if not (lemmas := _laws_behind(chain, borders[0][0], term, context, is_tabled)):
        return False
    inside = inside.assuming(
        *(x for each in lemmas[:-1] for x in each.result.support.conditions(each.start.body))
    )
    cuts = [_cut(lemmas[-1].start.body, *each, term.given, inside) for each in borders]
    if None in cuts:
        return False
    scales = [_scale(*each, lemmas[-1].start.body, inside) for each in zip(tests, borders, cuts, strict=True)]
    return chain.apply(through_pivot, [tidy(each, context) for each in cuts], scales, *lemmas, at=term)
