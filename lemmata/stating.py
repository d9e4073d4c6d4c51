"""From what a caller hands in, LaTeX or SymPy, to a reading."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.typeset import latex
from lemmata.reading import Link, Node, Reading, read_claim, read_givens, read_query
from lemmata.syntax.errors import Unreadable
from lemmata.syntax.tokens import tokenize

_ESCAPED = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v"}
_CONTROL = re.compile(f"([{''.join(_ESCAPED)}])([A-Za-z]+)")


class Unsuitable(Exception):
    """A SymPy object that states no claim or question."""


def read(formula: Any, givens: tuple[Any, ...], is_query: bool = False) -> Reading:
    for text in (each for each in (formula, *givens) if isinstance(each, str)):
        _refuse_lost_backslash(text)
    texts = [each for each in givens if isinstance(each, str | Node)]
    objects = [each for each in givens if not isinstance(each, str | Node)]
    stated = t.Model.of(*(part for each in objects for part in _given(each)))
    if isinstance(formula, str | Node):
        texts += [latex(each) for each in (*stated.draws, *stated.definitions)]
        reading = (read_query if is_query else read_claim)(formula, texts)
        return replace(reading, model=reading.model + t.Model(facts=stated.facts))
    reading = read_givens(texts)
    model = reading.model + stated
    if isinstance(formula, t.Claim):
        return Reading(model, (Link(formula, 0),))
    if formula is sp.true or formula is sp.false:
        raise Unsuitable(f"SymPy has already reduced this to {formula}: build it with evaluate=False")
    if not isinstance(formula, sp.Expr if is_query else sp.Rel):
        raise Unsuitable(f"expected {'an expression' if is_query else 'a relation'}")
    model += t.Model.of(*_assumed(formula))
    if is_query:
        return Reading(model, term=t.from_sympy(formula))
    relation: Any = "=" if formula.rel_op == "==" else formula.rel_op
    return Reading(model, (Link(t.Claim(t.from_sympy(formula.lhs), relation, t.from_sympy(formula.rhs)), 0),))


def _refuse_lost_backslash(text: str) -> None:
    """In JSON, and in a Python string that is not raw, a single backslash makes a tab of the t of times."""
    for found in _CONTROL.finditer(text):
        command = "\\" + _ESCAPED[found[1]] + found[2]
        if found[1] not in "\n\t" or _is_command(command):
            advice = "double each backslash, or use a raw string"
            raise Unreadable(
                text, found.start(), f"{command}, not the control character that it became: {advice}"
            )


def _is_command(command: str) -> bool:
    try:
        return bool(tokenize(command + "{x}" if command != r"\right" else command + ")"))
    except Unreadable:
        return False


def _given(given: Any) -> list[Any]:
    if given is sp.true:
        return []
    return [t.from_sympy(given), *_assumed(given)] if isinstance(given, sp.Basic) else [given]


def _assumed(expr: sp.Basic) -> list[sp.Basic]:
    """What the symbols' assumptions say, and that a bare bound of a sum is a count."""
    if any(type(each).__module__.startswith("sympy.stats") for each in sp.preorder_traversal(expr)):
        raise Unsuitable("sympy.stats is not understood: state the laws as givens")
    names = [each.name for each in expr.free_symbols if isinstance(each, sp.Symbol) and not each.is_Dummy]
    if len(set(names)) < len(names):
        raise Unsuitable("two different symbols have the same name")
    uppers = {limit[2] for each in expr.atoms(sp.Sum, sp.Product) for limit in each.limits}
    bounds = {each for upper in uppers for each in upper.free_symbols} & expr.free_symbols
    counts = [fact for each in sorted(bounds, key=str) for fact in t.SIZES.conditions(t.from_sympy(each))]
    return t.assumed_facts(expr) + counts
