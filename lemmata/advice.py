"""What a refuted claim should have said."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.laws import Law
from derivations.tactics.engine import open_parts
from derivations.typeset import latex
from derivations.typeset.passage import formulas
from lemmata.deriving import checked_answer
from lemmata.verdict import Explanation, Repair, Status
from numeric.evidence import Effort, judge

_MOST_EDITS = 80
_REVERSED: dict[str, t.Relation] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def advise(claim: t.Claim, model: t.Model, deadline: float) -> Iterator[Explanation]:
    others = (text for text, other, givens in _conventions(claim, model) if _holds(other, givens, deadline))
    yield (advice := Explanation(conventions=tuple(others)))
    yield (advice := replace(advice, correction=_correction(claim, model, deadline)))
    if not advice.correction:
        for edit, edited in islice(_edited_claims(claim), _MOST_EDITS):
            if _holds(edited, model, deadline):
                yield replace(advice, repair=Repair(latex(edited, written=True), edit, Status.SUPPORTED))
                return


def _holds(claim: t.Claim, model: t.Model, deadline: float) -> bool:
    quick = judge(claim, model, effort=Effort.QUICK, deadline=deadline)
    return quick.status != "refuted" and judge(claim, model, deadline=deadline).status == "supported"


def _conventions(claim: t.Claim, model: t.Model) -> Iterator[tuple[str, t.Claim, t.Model]]:
    terms = [claim.lhs, claim.rhs, *(d.law for d in model.draws), *(d.value for d in model.definitions)]
    swaps: dict[str, dict[Any, Any]] = {}
    for law in (each for term in terms for each in t.subterms(term) if isinstance(each, Law)):
        for text, other in law.conventions().items():
            swaps.setdefault(f"{text} ({law.title} law)", {})[law] = other
    for text, swap in swaps.items():
        draws = tuple(replace(draw, law=t.rename(draw.law, swap)) for draw in model.draws)
        names = tuple(replace(each, value=t.rename(each.value, swap)) for each in model.definitions)
        swapped = replace(claim, lhs=t.rename(claim.lhs, swap), rhs=t.rename(claim.rhs, swap))
        yield text, swapped, replace(model, draws=draws, definitions=names)


def _correction(claim: t.Claim, model: t.Model, deadline: float) -> str:
    for name, side in (("left", claim.lhs), ("right", claim.rhs)):
        if claim.relation == "=" and open_parts(side, Context.of(model)):
            found = checked_answer(side, model, deadline)
            if found.status != Status.PROVED or not found.derivation:
                return ""
            conditions = " and ".join(formulas(found.derivation.hypotheses))
            verb = "has the law" if isinstance(side, t.LawOf) else "equals"
            finding = f"the {name} side {verb} ${latex(found.derivation.result)}$"
            return f"{finding} if {conditions}" if conditions else finding
    return ""


def _edited_claims(claim: t.Claim) -> Iterator[tuple[str, t.Claim]]:
    if claim.relation in _REVERSED:
        yield "reverse the inequality", replace(claim, relation=_REVERSED[claim.relation])
    sizes = sorted({each.upper for each in t.subterms(claim.lhs) if isinstance(each, t.SumOver)}, key=str)
    for edit, rhs in _edits(claim.rhs, sizes, is_term=True):
        yield edit, replace(claim, rhs=rhs)
    for edit, lhs in _edits(claim.lhs, [], is_term=True):
        yield edit, replace(claim, lhs=lhs)


def _edits(term: Any, sizes: list[Any], is_term: bool) -> Iterator[tuple[str, Any]]:
    """Every term one edit away, outermost edits first. An edit that makes shapes clash is none."""
    with suppress(ValueError, TypeError):
        yield from _edits_here(term, sizes, is_term)
    parts = list(t.children(term))
    for at, part in enumerate(parts[:1] if isinstance(term, t.Operator) else parts):
        for edit, new in _edits(part, sizes, not isinstance(term, sp.Mul | sp.Pow | t.Entry)):
            with suppress(ValueError, TypeError):
                yield edit, t.with_children(term, [*parts[:at], new, *parts[at + 1 :]], evaluate=False)


def _edits_here(term: Any, sizes: list[Any], is_term: bool) -> Iterator[tuple[str, Any]]:
    if isinstance(term, Law) and len(term.args) == 2:
        yield "swap the parameters", term.func(*term.args[::-1])
    if not isinstance(term, sp.Expr):
        return
    if is_term:
        yield "change a sign", -term
        for factor in (2, *sizes):
            yield "multiply by a factor", term * factor
            yield "divide by a factor", term / factor
    if isinstance(term, sp.Transpose | sp.Inverse):
        yield f"drop {'a transpose' if isinstance(term, sp.Transpose) else 'an inverse'}", term.args[0]
    elif isinstance(term, sp.MatMul):
        yield "reverse a product", sp.MatMul(*term.args[::-1])
    elif isinstance(term, sp.MatrixSymbol):
        yield "add a transpose", sp.Transpose(term)
        yield "add an inverse", sp.Inverse(term)
    elif term.is_Pow and term.exp != -1:
        yield "drop a power", term.base
    elif not term.is_number and not t.is_matrix(term):
        yield "add a square", term**2
        yield "take a reciprocal", 1 / term
    if (term.is_Symbol or term.is_Integer) and not t.is_matrix(term):
        yield "add one", term + 1
        yield "subtract one", term - 1
