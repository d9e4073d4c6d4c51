"""Whether a step that fails is a mistake, or only rests on something that the page does not say.

It is a mistake if nothing in it is left open, or if one small edit makes it true: a hidden relation between its
letters would not be undone by that.
"""

from __future__ import annotations

from dataclasses import replace

import sympy as sp

from derivations import terms as t
from derivations.laws import Law
from lemmata.documents import readings, repairs, trees
from lemmata.documents.cases import Step
from lemmata.documents.examining import Examiner, Look, counterexample, described, shown
from lemmata.documents.findings import Outcome
from lemmata.documents.prose import law_named
from lemmata.documents.readings import Question
from lemmata.documents.repairs import Edit
from lemmata.documents.rewriting import Pair
from numeric.evidence.census import census

_MOST_EDITS = 90
_OPEN_GUESSES = (
    "arbitrary function",
    "neither a law",
    "belongs to",
    "likelihood",
    "first of its",
    "density of",
)


def refutation(
    examiner: Examiner, step: Step, looks: list[Look], editable: tuple[int, ...]
) -> Outcome | None:
    """A refuted outcome, an undecided one that names the condition which would save the step, or None."""
    failing = [each for each in looks if each.result in ("fails", "undefined") and each.questions]
    suspects = sorted((each for each in failing if _is_suspect(each, editable)), key=_distance)[:2]
    for look in suspects:
        if excuse := _excuse(examiner, look):
            return excuse
    for look in suspects:
        mended = _repair(examiner, look, editable)
        if not mended and not _is_closed(look, step):
            continue
        evidence = examiner.judged(look.question)
        if look.result == "undefined" and mended:
            outcome = Outcome("refuted", f"a side has no value at any point tried: {look.reason}")
        elif evidence.status == "refuted":
            outcome = Outcome(
                "refuted", _message(look), counterexample=counterexample(look.question, evidence)
            )
        else:
            continue
        outcome.repair = mended
        return described(outcome, look.case, [look.question])
    return None


def _message(look: Look) -> str:
    if look.case.follows:
        return "this does not follow from the equation before it"
    if look.case.form in ("parts", "pointwise"):
        return "the two sides have one form, and what they hold differs"
    return "the two sides differ" if look.case.step.sign.text in ("=", ":=") else "the relation does not hold"


def _letters(question: Question) -> tuple[set[str], set[str]]:
    """What each side depends on, through its definitions and the laws of its variables."""
    model, found = question.model, []
    for side in question.sides:
        names = set(side.free_symbols)
        if t.contains(side, t.Conditional):
            for _ in model.draws:
                laws = (model.unfold(draw.law) for draw in model.draws if draw.names & names)
                names = names.union(*(law.free_symbols for law in laws))
        found.append({each.name for each in names})
    return found[0], found[1]


def _distance(look: Look) -> tuple[int, ...]:
    left, right = _letters(look.question)
    return len(left ^ right), len(look.question.dropped), look.case.form == "masked", len(look.question.parts)


def _is_suspect(look: Look, editable: tuple[int, ...]) -> bool:
    """Whether its sides speak of the same things. If each has a letter of its own, a relation is unstated."""
    question, step = look.question, look.case.step
    left, right = _letters(question)
    if not all(each.is_near(step.entry) for each in (*look.case.givens, *look.case.equations)):
        return False
    if look.case.follows:
        earlier = look.case.follows
        is_beside = earlier.entry.statement.formula == step.entry.statement.formula
        return (
            is_beside
            and trees.keys(earlier.tree) == trees.keys(*step.pair)
            and len(trees.keys(*step.pair)) > 1
        )
    if any(each.kind == "equation" and each.entry is step.entry.previous for each in look.case.givens):
        return False
    if not editable:
        return _is_closed(look, step)
    if _is_closed(look, step) or left == right:
        return True
    # Letters may cancel, but a side with almost none is the value in a condition.
    return (left < right or right < left) and min(len(left), len(right)) * 2 >= max(len(left), len(right))


def _is_closed(look: Look, step: Step) -> bool:
    """Whether it gives a law's density, moment or name in terms of nothing but that law's own letters."""
    question = look.question
    model, (lhs, rhs) = question.model, question.sides
    if look.result != "fails" or look.case.form != "whole" or look.case.equations or look.case.follows:
        return False
    if question.dropped or question.masks.names or model.arbitrary or step.sign.text not in ("=", ":=", "~"):
        return False
    if any(word in guess for guess in question.reading.guesses for word in _OPEN_GUESSES):
        return False
    left, right = _letters(question)
    is_formula = isinstance(rhs, Law) or not t.contains(rhs, t.Conditional, t.Call)
    if isinstance(lhs, t.DensityOf):
        return is_formula and left == right
    if (
        not isinstance(lhs, t.Conditional)
        or not is_formula
        or step.entry.assumed
        or step.entry.statement.qualifiers
    ):
        return False
    drawn = {each.variable for each in model.draws}
    if isinstance(lhs, t.Density) and not drawn.issuperset(lhs.variables) or _names_another_law(step, model):
        return False
    fixed = sp.Tuple(*lhs.given, *(lhs.values if isinstance(lhs, t.Density) else ())).free_symbols
    is_observed = rhs.free_symbols & model.random <= fixed
    return right <= left and is_observed and bool(right or not left - {each.name for each in model.random})


def _names_another_law(step: Step, model: t.Model) -> bool:
    """Authors quote the density or the mean of another law with the letters of the one at hand."""
    named = law_named(step.entry.cues.lead)
    return bool(named) and not any(named and named[0].lower() in each.law.spellings for each in model.draws)


def _excuse(examiner: Examiner, look: Look) -> Outcome | None:
    question = look.question
    found = census(question.claim, question.model, thorough=True, deadline=examiner.deadline)
    if found.holds * 5 > found.fails:  # Fewer are coincidences, such as two letters drawn equal.
        return Outcome(
            "undecided", "it holds for some values and not for others", hint="state the range that is meant"
        )
    names = {each.name for each in question.free}
    settings = [each for each in look.case.step.special_cases if trees.key(each.subject) in names]
    for chosen in dict.fromkeys([*((each,) for each in settings[:4]), tuple(settings[:4])]) if settings else ():
        if examiner.look(replace(look.case, givens=(*look.case.plain().givens, *chosen))).result == "holds":
            said = ", ".join(f"{shown(each.subject)} = {shown(each.value)}" for each in chosen)
            return Outcome("undecided", "it holds only in a special case", hint=f"it holds with {said}")
    for other in readings.unstated_conditions(question):
        if examiner.result(other)[0] == "holds" and not _is_ruled_out(other, look):
            message = "it holds only under a condition that the page does not state"
            return Outcome("undecided", message, hint=f"it holds with {other.notes[-1]}")
    return None


def _is_ruled_out(other: Question, look: Look) -> bool:
    """A matrix that its author bothers to transpose in other statements is not silently symmetric."""
    step, model = look.case.step, look.question.model
    needed = [each for each in other.model.facts if each not in (*model.facts, *model.implied_facts)]
    if step.may_be_symmetric or not all(isinstance(each, t.PositiveDefinite) for each in needed):
        return False
    transposed = {trees.key(each) for each in step.matrices if trees.is_name(each)}
    return all(each.subject.name in transposed and each.subject.name[0] in "ABMW" for each in needed)


def _repair(examiner: Examiner, look: Look, editable: tuple[int, ...]) -> str | None:
    case, pair = look.case, look.case.step.pair
    statement = case.step.entry.statement
    if any(statement.sides[at] is pair[1] for at in statement.dangling):
        return "a term is missing after the last sign on the right"
    if case.follows:
        others = [case.follows.tree] * 2
    else:
        others = [case.step.pair[1], case.step.pair[0]]
        if trees.is_name(pair[0]) or case.equations:
            others[1] = next(
                (g.value for g in (*case.equations, *case.givens) if g.subject == pair[0]), pair[0]
            )
    found = [(at, repairs.edits(pair[at], others[at])) for at in editable or (1,)]
    tried = sorted(
        ((k, at, edit) for at, edits in found for k, edit in enumerate(edits)), key=lambda each: each[0]
    )
    for _, at, edit in tried[:_MOST_EDITS]:
        mended: Pair = (edit.side, pair[1]) if at == 0 else (pair[0], edit.side)
        if _is_empty_repair(look, mended, edit):
            continue
        attempt = examiner.look(case, mended)
        if attempt.result == "holds" and examiner.confirmation(attempt, proving=False).status == "supported":
            return f"{edit.advice}: {shown(edit.part)}, on the {('left', 'right')[at]}"
    return None


def _is_empty_repair(look: Look, mended: Pair, edit: Edit) -> bool:
    """An edit that only turns a short side into the other one shows nothing: A = A^T is a condition."""
    sides = set(map(trees.bare, mended))
    if look.case.follows:
        return sides == set(map(trees.bare, look.case.follows.sides))
    return len(sides) == 1 and (
        look.case.step.pair[0] is look.case.step.entry.statement.sides[0] or trees.size(edit.side) < 8
    )
