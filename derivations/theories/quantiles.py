"""Normal forms of quantiles and distribution functions: each is moved to a standard law and one tail."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy as sp

from derivations.algebra.forms import ZERO, Form
from derivations.algebra.functions import is_negated, normal_cdf
from derivations.algebra.signs import ANY, POSITIVE
from derivations.laws import ChiSquare, Exponential, FisherF, Gamma, Law, Normal, StudentT, Written
from derivations.terms import NormalCdf, compared
from derivations.terms.quantiles import Cdf, OfLaw, Quantile

if TYPE_CHECKING:
    from derivations.algebra.context import Context

STANDARD_NORMAL = Normal(0, 1)


def form_of(term: OfLaw | NormalCdf, context: Context) -> Form:
    if isinstance(term, NormalCdf):
        return _chance(STANDARD_NORMAL, context.form(term.args[0]), context)
    law, argument = context.normal(term.law), context.form(term.args[1])
    if not isinstance(law, Law) or isinstance(law, Written) or law.support.integer or law.shape:
        return context.atom(term.func(law, argument.expr))
    law, shift, scale = _standardised(law)
    if isinstance(term, Quantile):
        return context.form(shift) + context.form(scale) * _quantile(context.normal(law), argument, context)
    return _chance(context.normal(law), (argument - context.form(shift)) / context.form(scale), context)


def level_of(point: Form, law: Law, context: Context) -> Form | None:
    """The p for which `point` is the quantile at p of a standard law with a density."""
    for each in sorted(point.expr.atoms(Quantile), key=sp.default_sort_key):
        for level in (each.level, 1 - each.level, 2 * each.level - 1):
            is_level = level != 2 * each.level - 1 or context.holds(compared(level, ">", 0))
            if is_level and not context.form(Quantile(law, level)) - point:
                return context.form(level)
    return None


def _standardised(law: Any) -> tuple[Law, sp.Expr, sp.Expr]:
    """A law, a shift and a positive scale that together give this one."""
    zero, one = sp.S.Zero, sp.S.One
    match law:
        case Normal():
            return STANDARD_NORMAL, law.args[0], sp.sqrt(law.args[1])
        case Gamma():
            return ChiSquare(2 * law.args[0]), zero, 1 / (2 * law.args[1])
        case Exponential():
            return ChiSquare(2), zero, 1 / (2 * law.args[0])
    return law, zero, one


def _is_symmetric(law: Law) -> bool:
    return law == STANDARD_NORMAL or isinstance(law, StudentT)


def _quantile(law: Any, level: Form, context: Context) -> Form:
    excess = level - Fraction(1, 2)
    is_low = excess.number < 0 if excess.number is not None else not is_negated(excess)  # α, and not 1 - α
    if _is_symmetric(law) and (is_low or not excess):
        return -_quantile(law, 1 - level, context) if excess else ZERO
    if law == STANDARD_NORMAL and isinstance(chance := (1 - level).expr, NormalCdf):
        return -context.form(chance.args[0])
    if law == ChiSquare(2):
        return context.form(-2 * sp.log(1 - level.expr))
    if isinstance(law, ChiSquare | FisherF) and law.args[0] == 1:
        root = StudentT(law.args[1]) if law.args[1:] else STANDARD_NORMAL
        return _quantile(root, (level + 1) / 2, context) ** 2
    if isinstance(law, FisherF) and (law.args[1] == 1 or is_low and law.args[0] != 1):
        return _quantile(FisherF(*law.args[::-1]), 1 - level, context) ** -1
    _learn_signs(term := Quantile(law, level.expr), context)
    return context.atom(term)


def _learn_signs(term: Quantile, context: Context) -> None:
    """A quantile lies inside the support, and rises with its level."""
    if not _is_defined(term, context):
        return
    own, known = context.atom(term), context.shared.setdefault((Quantile, term.law), {})
    known[term] = None
    comparisons = [(own - context.atom(x), term.level - x.level) for x in known if _is_defined(x, context)]
    comparisons += [(own, term.level - sp.S.Half)] * _is_symmetric(term.law)
    for gap, rise in comparisons:
        if gap and (signs := context.sign(rise)) not in (ANY, {0}):
            context.signs.add(gap, signs)
    for fact in term.law.support.interior.conditions(term):
        ends = [own if each == term else context.form(each) for each in (fact.gts, fact.lts)]
        context.signs.add(ends[0] - ends[1], POSITIVE)


def _is_defined(term: Quantile, context: Context) -> bool:
    facts = [compared(term.level, ">", 0), compared(term.level, "<", 1), *term.law.conditions()]
    return all(map(context.holds, facts))


def _chance(law: Law, point: Form, context: Context) -> Form:
    if (level := level_of(point, law, context)) is not None:
        return level
    if law == STANDARD_NORMAL:
        return normal_cdf(point, context)
    if _is_symmetric(law) and (is_negated(point) or not point):
        return 1 - _chance(law, -point, context) if point else context.form(sp.S.Half)
    return context.atom(Cdf(law, point.expr))
