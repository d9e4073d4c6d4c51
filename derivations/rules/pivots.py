"""The chance of an event that only says where one variable, the pivot, lies."""

from functools import reduce
from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.guard import of_operations, require_defined
from derivations.kernel.lemmas import law_of, rewritten
from derivations.kernel.rule import need, rule
from derivations.laws import Law
from derivations.terms import Conditional, LawOf, LimitOf, Order, Probability, compared, contains
from derivations.terms.asymptotics import LimitInProbability, LimitLaw
from derivations.terms.quantiles import Cdf
from derivations.theories.dependence import unknowns


def without_bars(event: Any) -> Any:
    """The same event, with |u| < c as two inequalities."""
    if isinstance(event, sp.And | sp.Or | sp.Not):
        return event.func(*map(without_bars, event.args))
    for side, join in ((event.lts, sp.And), (event.gts, sp.Or)) if isinstance(event, Order) else ():
        bars = [each for each in sp.Mul.make_args(side) if isinstance(each, sp.Abs)]
        if len(bars) == 1:
            cases = (event.func(*(_signed(x, side, bars[0], sign) for x in event.args)) for sign in (1, -1))
            return join(*cases)
    return event


def _signed(part: sp.Expr, side: sp.Expr, bars: sp.Abs, sign: int) -> sp.Expr:
    return sign * side / bars * bars.args[0] if part == side else part


def comparisons(event: sp.Basic) -> list[Any]:
    """The inequalities that an event is made of, in a fixed order. Empty if it has other parts."""
    parts = [comparisons(x) for x in event.args] if isinstance(event, sp.And | sp.Or | sp.Not) else []
    found = [each for part in parts for each in part] if all(parts) else []
    return [event] if isinstance(event, Order) else list(dict.fromkeys(found))


def _indicator(event: Any, parts: dict[Any, sp.Expr]) -> sp.Expr:
    if isinstance(event, sp.And):
        return sp.Mul(*(_indicator(each, parts) for each in event.args))
    if isinstance(event, sp.Or):
        return 1 - sp.Mul(*(1 - _indicator(each, parts) for each in event.args))
    return 1 - _indicator(event.args[0], parts) if isinstance(event, sp.Not) else parts[event]


@rule(
    "the event says where the pivot lies",
    r"T \sim F \implies P(a < T \le b) = F(b) - F(a)",
    checks_witnesses=True,
)
def through_pivot(
    term: Probability, context: Context, cuts: sp.Tuple, scales: sp.Tuple, *lemmas: Derivation
) -> sp.Expr:
    """The last lemma finds the law of the pivot. The gap in each inequality is scale (pivot - cut).

    The other lemmas show that variables lie in their supports, so that one may divide by them.
    """
    inside = context.inside(term, 0)
    for lemma in need(lemmas):
        need(isinstance(lemma.start, LawOf))
        require_defined(pivot := lemma.start.body, inside)
        law = law_of(pivot, term.given, lemma, context)
        need(not law.support.integer and not law.shape)
        inside = inside.assuming(*law.support.interior.conditions(pivot))
    return _chance(term, pivot, law, cuts, scales, context, inside)


@rule(
    "the event says where the pivot lies, whose law converges",
    r"T_n \xrightarrow{d} F \text{ continuous} \implies P(a < T_n \le b) \to F(b) - F(a)",
    cites=True,
    unfolds=True,
)
def through_limit_law(
    term: LimitOf, context: Context, cuts: sp.Tuple, scales: sp.Tuple, lemma: Derivation
) -> sp.Expr:
    """The pivot has a value with a chance that tends to 1, so the rest of the outcomes do not count."""
    chance, n, outer = term.body, term.variable, context.inside(term, 0)
    need(isinstance(chance, Probability) and not chance.given and term.point is sp.oo)
    need(isinstance(lemma.start, LimitLaw) and not context.depends(cuts, n))
    pivot, inside = lemma.start.body, outer.inside(chance, 0)
    law = rewritten(lemma, LimitLaw(pivot, n), outer)
    need(isinstance(law, Law) and not law.support.integer and not law.shape)
    inside = inside.assuming(*(each for each in of_operations(pivot, inside) if each.is_Relational))
    return _chance(chance, pivot, law, cuts, scales, outer, inside)


@rule(
    "the inequality comes to hold, or to fail",
    r"G_n \xrightarrow{P} c > 0 \implies P(G_n > 0) \to 1",
    cites=True,
    unfolds=True,
)
def settled_in_the_limit(term: LimitOf, context: Context, *lemmas: Derivation) -> sp.Expr:
    """The lemmas find the limit of the gap in each inequality."""
    chance, n, outer = term.body, term.variable, context.inside(term, 0)
    need(isinstance(chance, Probability) and not chance.given and term.point is sp.oo)
    tests = need(comparisons(event := context.model.unfold(chance.body)))
    need(len(tests) == len(lemmas))
    parts = {}
    for test, lemma in zip(tests, lemmas, strict=True):
        gap = rewritten(lemma, LimitInProbability(test.gts - test.lts, n), outer)
        need(not contains(gap, Conditional) and (signs := outer.sign(gap)) in ({1}, {-1}))
        parts[test] = sp.S(int(signs == {1}))
    return _indicator(event, parts)


def _chance(
    term: Probability,
    pivot: sp.Expr,
    law: Law,
    cuts: sp.Tuple,
    scales: sp.Tuple,
    context: Context,
    inside: Context,
) -> sp.Expr:
    written = context.model.unfold(term.body)
    for side in (x for each in comparisons(written) for x in each.args if isinstance(x, sp.Mul)):
        for bars in (each for each in side.args if isinstance(each, sp.Abs)):
            inside.require(compared(side / bars, ">=", 0))
    tests = need(comparisons(event := without_bars(written)))
    need(len(tests) == len(cuts) == len(scales) and not unknowns(cuts, term.given, context))
    require_defined(cuts, context)
    require_defined(scales, inside)
    below, parts = {sp.Dummy(): cut for cut in cuts}, {}
    for test, scale, (mark, cut) in zip(tests, scales, below.items(), strict=True):
        need(inside.equal(test.gts - test.lts, scale * (pivot - cut)))
        need((signs := inside.sign(scale)) in ({1}, {-1}))
        parts[test] = mark if signs == {-1} else 1 - mark
    total = sp.S.Zero
    for powers, count in sp.Poly(_indicator(event, parts), *below).terms():
        met = [cut for cut, power in zip(cuts, powers, strict=True) if power]
        chances = [Cdf(law, x) for x in met if not any(context.holds(compared(y, "<", x)) for y in met)]
        total += count * (reduce(_least, dict.fromkeys(chances)) if met else 1)
    return total


def _least(first: sp.Expr, second: sp.Expr) -> sp.Expr:
    return sp.Min(first, second, evaluate=False)
