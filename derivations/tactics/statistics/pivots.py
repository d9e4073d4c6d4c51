"""Coverage, size and power: the event is solved for its quantile, which leaves a variable of known law."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations import laws
from derivations.algebra import Context
from derivations.kernel.guard import of_operations
from derivations.rules import Derivation
from derivations.rules.pivots import (
    comparisons,
    settled_in_the_limit,
    through_limit_law,
    through_pivot,
    without_bars,
)
from derivations.tactics.calculus.equations import roots_of
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites, solved
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.statistics.sampling_laws import ratio_in
from derivations.terms import LawOf, LimitOf, Probability, is_matrix, subterms
from derivations.terms.asymptotics import LimitInProbability, LimitLaw
from derivations.terms.quantiles import Quantile
from derivations.theories.dependence import is_drawn, unknowns

_TABLED = (
    laws.Normal,
    laws.ChiSquare,
    laws.Gamma,
    laws.Exponential,
    laws.StudentT,
    laws.FisherF,
    laws.NoncentralChiSquare,
    laws.NoncentralT,
    laws.NoncentralF,
)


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


def _laws_behind(chain: Chain, subject: sp.Expr, term: Any, context: Context) -> list[Derivation]:
    """The law of a multiple of the subject, after that of its denominator."""
    if found := ratio_in(chain, LawOf(subject, term.given), context):
        side = chain.lemma(LawOf(found.scale * found.bare, term.given), context)
        return [found.below, side.derivation()] if found.show(side, found.scale) else []
    lemma = solved(chain, LawOf(subject, term.given), context)
    return (
        [lemma]
        if lemma and (isinstance(lemma.result, _TABLED) or context.model.unfold(term).has(Quantile))
        else []
    )


def _borders(chance: Any, inside: Context) -> dict[Any, tuple[sp.Expr, sp.Expr]]:
    """Each inequality of the event, solved. Empty unless they all are."""
    event = inside.model.unfold(chance.body)
    tests = comparisons(event) and comparisons(without_bars(event))
    if any(is_matrix(each.lhs) for each in tests):
        return {}
    found = {each: border for each in tests if (border := _solved_for_mark(each, chance.given, inside))}
    is_solved = len(found) == len(tests) and all(unknowns(x, chance.given, inside) for x, _ in found.values())
    return found if is_solved else {}


def _witnesses(pivot: sp.Expr, borders: dict[Any, Any], given: sp.Tuple, inside: Context) -> Any:
    """The cuts and the scales."""
    cuts = [_cut(pivot, subject, mark, given, inside) for subject, mark in borders.values()]
    if None in cuts:
        return None
    scales = [
        _scale(test, borders[test], cut, pivot, inside) for test, cut in zip(borders, cuts, strict=True)
    ]
    return [tidy(each, inside) for each in cuts], scales


@rewrites(Probability)
def with_a_quantile(chain: Chain, term: Any, context: Context) -> bool:
    asked = sp.Tuple(term) if chain.goal is None else sp.Tuple(term, chain.goal)
    return context.model.unfold(asked).has(Quantile) and through_a_pivot(chain, term, context)


def through_a_pivot(chain: Chain, term: Any, context: Context) -> bool:
    inside = context.inside(term, 0)
    if not is_drawn(term, context.model) or not (borders := _borders(term, inside)):
        return False
    if not (lemmas := _laws_behind(chain, next(iter(borders.values()))[0], term, context)):
        return False
    inside = inside.assuming(
        *(x for each in lemmas[:-1] for x in each.result.support.conditions(each.start.body))
    )
    found = _witnesses(lemmas[-1].start.body, borders, term.given, inside)
    return found is not None and chain.apply(through_pivot, *found, *lemmas, at=term)


def by_limit_law(chain: Chain, term: Any, context: Context) -> bool:
    """The limit of a probability."""
    chance, n, outer = term.body, term.variable, context.inside(term, 0)
    inside = outer.inside(chance, 0)
    if not (borders := _borders(chance, inside)):
        return False
    pivot, mark = next(iter(borders.values()))
    if context.depends(mark, n):  # as in P(S ≤ nμ + x √n), where what stays fixed is a factor of one term
        parts = [x.as_independent(n, as_Add=False)[1] for x in sp.Add.make_args(mark)]
        smallest = min(
            parts, key=lambda each: each.xreplace({n: sp.S(10**6)}).n() if each.free_symbols == {n} else 0
        )
        rest = sp.Add(*(x for x, part in zip(sp.Add.make_args(mark), parts, strict=True) if part != smallest))
        pivot = (pivot - rest) / smallest
        borders = {test: ((x - rest) / smallest, (y - rest) / smallest) for test, (x, y) in borders.items()}
    lemma = solved(chain, LimitLaw(pivot, n), outer)
    if lemma is None or not isinstance(
        lemma.result, laws.Normal | laws.ChiSquare
    ):  # others have closed forms
        return False
    inside = inside.assuming(*(each for each in of_operations(pivot, inside) if each.is_Relational))
    found = _witnesses(pivot, borders, chance.given, inside)
    return found is not None and chain.apply(through_limit_law, *found, lemma, at=term)


def by_limits_of_gaps(chain: Chain, term: Any, context: Context) -> bool:
    tests, outer = comparisons(context.model.unfold(term.body.body)), context.inside(term, 0)
    lemmas = [solved(chain, LimitInProbability(x.gts - x.lts, term.variable), outer) for x in tests]
    return all(lemmas) and chain.apply(settled_in_the_limit, *lemmas, at=term)


@rewrites(LimitOf)
def of_a_chance(chain: Chain, term: Any, context: Context) -> bool:
    is_of_chance = isinstance(term.body, Probability) and not term.body.given and term.point is sp.oo
    return is_of_chance and any(
        chain.attempt(x, chain, term, context) for x in (by_limits_of_gaps, by_limit_law)
    )
