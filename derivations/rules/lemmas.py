"""Rules that use one derivation inside another."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.rules.derivation import Derivation, follow
from derivations.rules.rule import rule
from derivations.terms import Conditional, ExpectUnder, IntegralOver, SumOver, is_infinite, subterms


def may_diverge(term: sp.Basic) -> bool:
    is_series = isinstance(term, SumOver) and any(map(is_infinite, term.outer))
    return is_series or isinstance(term, IntegralOver | ExpectUnder | Conditional)


def conclusion(lemma: Derivation, start: sp.Basic, context: Context, relation: str = "=") -> Any:
    """What a lemma shows about `start`, checked where it is used. None if it shows something else."""
    if lemma.start != start or lemma.relation not in ("=", relation):
        return None
    context.require(*lemma.hypotheses)
    with context.recording():  # its own steps list their conditions
        return follow(lemma, context)


def _is_safe_inside(lemma: Derivation) -> bool:
    """Two divergent integrals can be made to look alike by moving their variables, and then cancel."""
    return not any(step.rule.alone for step in lemma.steps) or not any(
        map(may_diverge, subterms(lemma.result))
    )


@rule("as shown above", r"a = b \implies f(a) = f(b)")
def by_lemma(term: sp.Basic, context: Context, lemma: Derivation) -> Any:
    return conclusion(lemma, term, context) if _is_safe_inside(lemma) else None


@rule("read backwards", r"b = a \implies a = b")
def backwards(term: sp.Basic, context: Context, lemma: Derivation) -> Any:
    return lemma.start if _is_safe_inside(lemma) and conclusion(lemma, lemma.start, context) == term else None


@rule("solve the equation", r"c\,(x - r) = 0,\ c \neq 0 \implies x = r")
def solve_equation(term: sp.Basic, context: Context, equation: sp.Eq, side: Derivation, root: sp.Expr) -> Any:
    """`side` works out the left side of a given equation, which then has only this root."""
    context.require(equation)
    if (left := conclusion(side, equation.lhs, context)) is None:
        return None
    slope = context.form(left - equation.rhs) / context.form(term - root)
    return None if 0 in context.signs.of_form(slope) else root
