"""What a refuted claim should have said."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from time import monotonic
from typing import Any

from derivations import terms as t
from derivations.algebra import Context
from derivations.laws import Law
from derivations.tactics.engine import open_parts
from derivations.typeset import latex
from derivations.typeset.passage import formulas
from lemmata.deriving import checked_answer
from lemmata.diagnosis import repairs
from lemmata.diagnosis.hypotheses import strengthened
from lemmata.reading import Link, Node, ReadingError, parse
from lemmata.stating import read
from lemmata.syntax.templates import replaced
from lemmata.syntax.tree import Relation, walk
from lemmata.verdict import Explanation, Repair, Status
from numeric.evidence import judge, quick_look

_MOST_EDITS = 250
_MOST_JUDGED = 4  # edits that pass the first look, and get the judge's full attention
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "succ": "prec", "succeq": "preceq"}


def advise(
    formula: Any, givens: tuple[Any, ...], link: Link, model: t.Model, deadline: float
) -> Iterator[Explanation]:
    """Ever more advice on the `link` of a formula that is refuted."""
    others = _conventions(link.claim, model)
    holding = (
        text
        for text, other, laws in others
        if _may_hold(other, laws, deadline) and _holds(other, laws, deadline)
    )
    yield (advice := Explanation(conventions=tuple(holding)))
    yield (advice := replace(advice, correction=_correction(link.claim, model, deadline)))
    for text, narrower in () if advice.conventions else strengthened(link.claim, model):
        if _may_hold(link.claim, narrower, deadline) and _holds(link.claim, narrower, deadline):
            yield replace(advice, conventions=(text,))
            return
    if not advice.correction:
        yield replace(advice, repair=repair(formula, givens, deadline, link))


def repair(formula: Any, givens: tuple[Any, ...], deadline: float, link: Link | None = None) -> Repair | None:
    """One edit after which the `link` holds, or else the whole formula, as when its shapes clash."""
    hopeful = (
        (advice, claims, model)
        for advice, claims, model in _edited(formula, givens, link, deadline)
        if all(_may_hold(each, model, deadline) for each in claims)
    )
    for advice, claims, model in islice(hopeful, _MOST_JUDGED):
        if all(_holds(each, model, deadline) for each in claims):
            return Repair(
                r", \quad ".join(latex(each, written=True) for each in claims), advice, Status.SUPPORTED
            )
    return None


def _edited(
    formula: Any, givens: tuple[Any, ...], link: Link | None, deadline: float
) -> Iterator[tuple[str, list[t.Claim], t.Model]]:
    """What each edit of a formula claims."""
    with suppress(ReadingError):
        if link and not isinstance(formula, str):
            formula, givens = _as_text(link.claim, read(formula, givens).model)
            link = None
        for advice, tree in islice(_edited_trees(parse(formula), link), _MOST_EDITS):
            if monotonic() > deadline:
                return
            with suppress(ReadingError):
                reading = read(tree, givens)
                links = [each for each in reading.links if not link or each.position == link.position]
                yield from [(advice, [each.claim for each in links], reading.model)] * bool(links)


def _as_text(claim: t.Claim, model: t.Model) -> tuple[str, tuple[Any, ...]]:
    """A claim that was made in code, as it would be typed, with givens that say what its text leaves out."""
    matrices = sorted(
        (each for each in claim.lhs.free_symbols | claim.rhs.free_symbols if t.is_matrix(each)), key=str
    )
    shapes = [
        rf"{latex(each)} \in \mathbb{{R}}^{{{latex(each.rows)} \times {latex(each.cols)}}}"
        for each in matrices
    ]
    return latex(claim, written=True), (*shapes, *model.draws, *model.definitions, *model.facts)


def _edited_trees(tree: Node, link: Link | None) -> Iterator[tuple[str, Node]]:
    """The formula with an edit beside the link's sign, or with none, beside any sign of its first chain."""
    for chain in (each for each in walk(tree) if isinstance(each, Relation)):
        signs = [k for k in range(1, len(chain.args), 2) if not link or chain.args[k].start == link.position]
        for at in signs:
            for advice, *parts in _edited_links(*chain.args[at - 1 : at + 2]):
                new = chain.with_args(*chain.args[: at - 1], *parts, *chain.args[at + 2 :])
                yield advice, replaced(tree, {chain: new})
        if signs:
            return


def _edited_links(lhs: Node, sign: Node, rhs: Node) -> Iterator[tuple[str, Node, Node, Node]]:
    """The left side is the question, and the right side the answer, so that one is mended first."""
    if sign.text in _REVERSED:
        yield "reverse the inequality", lhs, sign.with_text(_REVERSED[sign.text]), rhs
    for models in ({1: lhs}, {0: rhs}):
        for edit in repairs.edits((lhs, rhs), models, unlikely=True):
            left, right = edit.mended
            if left != right:
                yield edit.advice, left, sign, right


def _may_hold(claim: t.Claim, model: t.Model, deadline: float) -> bool:
    first = quick_look(claim, model, deadline=deadline)
    return not first.fails and first.undefined <= 8


def _holds(claim: t.Claim, model: t.Model, deadline: float) -> bool:
    return judge(claim, model, deadline=deadline).status == "supported"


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
