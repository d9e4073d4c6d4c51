"""Whether a step that fails is a mistake, or only rests on something that the page does not say.

It is a mistake if nothing in it is left open, if one small edit makes it true, or if the chain holds
without it: a hidden relation between its letters would not be undone so.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from derivations import terms as t
from lemmata.diagnosis import repairs
from lemmata.diagnosis.repairs import Edit
from lemmata.documents import readings
from lemmata.documents.cases import Step
from lemmata.documents.examining import Examiner, Look, counterexample, described
from lemmata.documents.findings import Outcome
from lemmata.documents.mending import mended
from lemmata.documents.page import Given
from lemmata.documents.readings import Question
from lemmata.documents.suspicion import answers_a_law, is_closed, is_even, is_telling, nearest, suspects
from lemmata.reading import Node
from lemmata.syntax import trees
from lemmata.syntax.double_signs import has_double_sign, signed
from lemmata.syntax.naming import is_transposition
from lemmata.syntax.tree import (
    Derivative,
    Listing,
    Name,
    Number,
    Postfix,
    Root,
    Sub,
    Sup,
    Word,
    is_a,
    joined,
    walk,
)
from lemmata.syntax.trees import Pair, shown
from numeric.evidence import Evidence

_MOST_EFFORT = 500_000
_LIKELY_MISCOPIES, _MOST_MISCOPIES = 3, 12  # the first are tried in every case, and the rest in two
_OPPOSITE: dict[str, t.Relation] = {"<": ">=", "<=": ">=", ">": "<=", ">=": "<="}
_ROUNDING = 0.05  # the relative gap that rounded decimals may build up


def refutation(
    examiner: Examiner, looks: list[Look], editable: tuple[int, ...], is_copy: bool = False
) -> Outcome | None:
    """A refuted outcome, one that says what saves the step, or None. Slips are sought in `editable` sides.

    If one side `is_copy` of the other, as a theorem is of its proof's end, the slip may be all that differs.
    """
    found = suspects(looks, may_repair=bool(editable))
    for look in found:
        if excuse := _excuse(examiner, look):
            return excuse
    for look in found:
        if _decimals(look) and (rounded := _rounded(look, examiner.judged(look.question))):
            return rounded
        is_likely = look is found[0] and (is_even(look) or is_closed(look))
        repair = _repair(examiner, look, editable, _MOST_EFFORT // (1 if is_likely else 4), is_copy)
        if (repair or is_closed(look)) and (outcome := _refuted(examiner, look)):
            if isinstance(repair, Edit):
                return _repaired(outcome, _advice(repair), _as_text(repair, look.case.step))
            return replace(outcome, repair=repair)
    return None


def miscopy(examiner: Examiner, step: Step, looks: list[Look], is_copy: bool = False) -> Outcome | None:
    """A part that differs a little from the same part nearby, if the step holds once that is copied in."""
    edits = [
        each
        for each in (*_siblings(step), *step.miscopies, *_strays(step))
        if not _may_be_meant(each, step.page.prose.topics) and not _may_be_equal(each, step)
        if is_copy or not trees.are_same(*each.mended)
    ]
    for number, edit in enumerate(edits[:_MOST_MISCOPIES]):
        attempts = (
            examiner.attempts(replace(step, pair=edit.mended))
            if number < _LIKELY_MISCOPIES
            else (examiner.look(each.case, edit.mended) for each in nearest(looks))
        )
        if outcome := _unless_mended(examiner, step, attempts, edit.control):
            return _repaired(outcome, _advice(edit), _as_text(edit, step))
    return None


def _siblings(step: Step) -> Iterator[Edit]:
    """A name with another subscript, whose definition would bring back letters that the step has lost."""
    lhs, rhs = step.pair
    defined = {
        trees.key(each.subject): each for each in step.of_kind("definition") if isinstance(each.subject, Sub)
    }
    kept = trees.keys(rhs, *(defined[each].value for each in trees.keys(rhs) & defined.keys()))
    shared = set(walk(lhs))
    for given in (each for each in defined.values() if trees.keys(each.value) & trees.keys(lhs) - kept):
        for path, part, _ in repairs.places(rhs):
            is_sibling = (
                isinstance(part, Sub) and part.base == given.subject.args[0] and part != given.subject
            )
            if is_sibling and trees.bare(repairs.at_path(rhs, path[:-1])) not in shared - {part}:
                yield Edit(step.pair, 1, path, given.subject, f"write {shown(given.subject)} for it")


def _strays(step: Step) -> Iterator[Edit]:
    """A letter that stands nowhere else on the page, replaced by one that the step has lost."""
    lhs, rhs = step.pair
    lost = [each for each in trees.variables(lhs) if trees.key(each) not in trees.keys(rhs)]
    for path, part, _ in repairs.places(rhs) if len(lost) == 1 and trees.size(rhs) > 4 else ():
        if part in trees.variables(rhs) and step.page.mentions[trees.key(part)] == 1:
            yield Edit(step.pair, 1, path, lost[0], f"write {shown(lost[0])} for it")


def _may_be_equal(edit: Edit, step: Step) -> bool:
    """Whether the step may be using that a letter equals the edit's, for a reason that is not stated."""
    gained = trees.keys(edit.part) - trees.keys(edit.new, step.pair[0])
    after = trees.keys(step.following) if step.following else None
    is_undone = after is not None and not gained & after and trees.keys(edit.new) <= after
    return not is_undone and any(step.page.mentions[each] > 1 for each in gained)


def misstated(
    examiner: Examiner, looks: list[Look], is_open: Callable[[Given], bool]
) -> tuple[Given, Outcome] | None:
    """An earlier formula with one edit of which a step would hold."""
    allowed = examiner.effort + _MOST_EFFORT // 2
    for look in suspects(looks, may_repair=True)[:1]:
        if not is_even(look) or look.case.follows:
            return None
        case, rhs = look.case, look.case.step.pair[1]
        said = [each for each in (*case.equations, *case.givens) if each.kind in ("definition", "equation")]
        for given in (each for each in said if is_open(each) and trees.size(each.value) > 4):
            for edit in repairs.edits((given.value, rhs), {0: rhs}):
                if examiner.effort > allowed:
                    return None
                if _may_be_meant(edit, case.step.page.prose.topics):
                    continue
                attempt = examiner.look(case.revised(given, edit.mended[0]))
                if _mends(examiner, look, attempt, None) and (outcome := _refuted(examiner, look)):
                    if examiner.look(case.revised(given, edit.control[0])).result == "holds":
                        continue
                    outcome = replace(outcome, message="a later step needs it to read otherwise")
                    return given, replace(outcome, repair=f"{edit.advice}: {shown(edit.part)}")
    return None


def odd_one_out(examiner: Examiner, step: Step) -> Outcome | None:
    """A side that agrees with neither neighbour, while they agree with each other."""
    (before, side), after = step.pair, step.following
    if not after or step.sign.text != "=" or trees.are_same(before, after):
        return None
    said = [each.value for each in step.context if each.kind != "condition" and each.subject == before]
    if not _vocabulary(side) <= set().union(*map(_vocabulary, (before, after, *said))):
        return None
    outcome = _unless_mended(examiner, step, examiner.attempts(replace(step, pair=(before, after))))
    if outcome and outcome.status == "refuted":
        return replace(outcome, message="the sides before and after this one agree, and it differs")
    return outcome


def _vocabulary(side: Node) -> set[str]:
    return trees.keys(side) | {each.text for each in walk(side) if isinstance(each, Name | Word)}


def reversal(examiner: Examiner, looks: list[Look]) -> Outcome | None:
    """An inequality whose opposite always holds. It is of no use as a condition, so it is a slip."""
    for look in (each for each in looks if each.result == "fails" and is_telling(each) and is_even(each)):
        question = look.question
        opposite = replace(
            question, claim=replace(question.claim, relation=_OPPOSITE[question.claim.relation])
        )
        if not question.dropped and examiner.result(opposite)[0] == "holds":
            is_slip = examiner.judged(opposite).status == "supported"
            outcome = (_excuse(examiner, look) or _refuted(examiner, look)) if is_slip else None
            return _repaired(outcome, "reverse the inequality")
    return None


def _repaired(outcome: Outcome | None, repair: str, text: str | None = None) -> Outcome | None:
    return (
        replace(outcome, repair=repair, mended=text) if outcome and outcome.status == "refuted" else outcome
    )


def _as_text(edit: Edit, step: Step) -> str | None:
    statement = step.entry.statement
    return mended(step.page.passage.formulas[statement.formula].text, statement, edit)


def _unless_mended(
    examiner: Examiner, step: Step, attempts: Iterator[Look], control: Pair | None = None
) -> Outcome | None:
    """The failure of a step in the first case in which its mended form holds."""
    attempt = next((each for each in attempts if each.result == "holds"), None)
    if not attempt or not attempt.questions:
        return None
    look = examiner.look(replace(attempt.case, step=step))
    if look.clash and not any(each.clash for each in attempt.questions):
        outcome = Outcome("refuted", f"the shapes cannot match: {look.clash}")
        is_sound = is_telling(attempt) and examiner.confirmation(attempt, proving=False).status == "supported"
        return described(outcome, attempt.case, list(attempt.questions)) if is_sound else None
    if look.result != "fails" or not is_telling(look) or _decimals(look):
        return None
    is_mended = _mends(examiner, look, attempt, control)
    return (_excuse(examiner, look) or _refuted(examiner, look)) if is_mended else None


def _refuted(examiner: Examiner, look: Look) -> Outcome | None:
    evidence = examiner.judged(look.question)
    if look.result == "undefined":
        outcome = Outcome("refuted", f"a side has no value at any point tried: {look.reason}")
    elif evidence.status == "refuted":
        outcome = Outcome("refuted", _message(look), counterexample=counterexample(look.question, evidence))
    else:
        return None
    return described(outcome, look.case, [look.question])


def _advice(edit: Edit) -> str:
    return f"{edit.advice}: {shown(edit.part)}, on the {('left', 'right')[edit.at]}"


def _message(look: Look) -> str:
    if look.case.follows:
        return "this does not follow from the equation before it"
    if look.case.form in ("parts", "pointwise"):
        return "the two sides have one form, and what they hold differs"
    if look.case.form == "slope":
        return "the derivative of the right side is not the integrand"
    return "the two sides differ" if look.case.step.sign.text in ("=", ":=") else "the relation does not hold"


def _decimals(look: Look) -> list[str]:
    said = (*look.case.step.pair, *(each.tree for each in (*look.case.givens, *look.case.equations)))
    parts = [each for tree in said for each in walk(tree)]
    return [
        each.text
        for each in parts
        if is_a(each, Postfix, "%") or isinstance(each, Number) and "." in each.text
    ]


def _rounded(look: Look, evidence: Evidence) -> Outcome | None:
    """Authors write = before a rounded number, and go on to compute with it."""
    example, stated = evidence.counterexample, look.case.step.pair[1]
    if not example or not all(getattr(each, "is_number", False) for each in (example.lhs, example.rhs)):
        return Outcome("undecided", "it has decimals, which may be rounded")
    gap, digits = abs(example.lhs - example.rhs), len(stated.text.partition(".")[2])
    if isinstance(stated, Number) and digits and gap * 10**digits < 1 and not example.point:
        return described(Outcome("supported", "it holds to the digits shown"), look.case, [look.question])
    if gap <= _ROUNDING * max(abs(example.lhs), abs(example.rhs), 0 if isinstance(stated, Number) else 1e-3):
        return Outcome("undecided", "its sides are close, and its decimals may be rounded")
    return None


def _excuse(examiner: Examiner, look: Look) -> Outcome | None:
    question, case = look.question, look.case
    if examiner.holds_in_part(look):
        return Outcome(
            "undecided", "it holds for some values and not for others", hint="state the range that is meant"
        )
    pair = case.step.pair
    if all(map(has_double_sign, pair)) and (
        examiner.look(case, (pair[0], signed(pair[1], "-", "pm"))).result == "holds"
    ):
        return Outcome("undecided", "its sides have the same two values, with their double signs reversed")
    names = {each.name for each in question.free}
    fixed = (
        each for each in case.step.page.special_cases(case.step.entry) if trees.key(each.subject) in names
    )
    # Nobody goes on writing a letter that they know to be 0.
    settings = tuple(
        each for each in fixed if each.value.text != "0" or each.subject not in walk(case.step.pair[1])
    )[:4]
    for chosen in dict.fromkeys([*((each,) for each in settings), settings]):
        if chosen and examiner.look(replace(case, givens=(*case.plain().givens, *chosen))).result == "holds":
            said = ", ".join(f"{shown(each.subject)} = {shown(each.value)}" for each in chosen)
            return Outcome("undecided", "it holds only in a special case", hint=f"it holds with {said}")
    for other in readings.unstated_conditions(question, case.step):
        if examiner.result(other)[0] == "holds" and not _is_ruled_out(other, look):
            message = "it holds only under a condition that the page does not state"
            return Outcome("undecided", message, hint=f"it holds with {other.notes[-1]}")
    return None


def _is_ruled_out(other: Question, look: Look) -> bool:
    """Nobody brings in a covariance that they know to be 0."""
    needed = (each for each in other.model.facts if each not in look.question.model.facts)
    return any(isinstance(each, t.Independent) for each in needed) and t.contains(
        other.claim.rhs, t.Covariance
    )


def _repair(
    examiner: Examiner, look: Look, editable: tuple[int, ...], effort: int, is_copy: bool
) -> Edit | str | None:
    case, pair = look.case, look.case.step.pair
    statement = case.step.entry.statement
    if any(statement.sides[at] is pair[1] for at in statement.dangling):
        return "a term is missing after the last sign on the right"
    allowed = examiner.effort + effort
    for edit in _edits(look, editable or (1,)):
        if examiner.effort > allowed:
            break
        # If the edit is all that the step does, its author meant it, as in P^2 = P.
        if (
            not is_copy
            and trees.are_same(*edit.mended)
            or case.follows
            and _restates(edit.mended, case.follows)
        ):
            continue
        if _mends(examiner, look, examiner.look(case, edit.mended), edit.control):
            return edit
    return None


def _restates(pair: Pair, equation: Given) -> bool:
    return any(all(map(trees.are_same, pair, each)) for each in (equation.sides, equation.sides[::-1]))


def _mends(examiner: Examiner, look: Look, attempt: Look, control: Pair | None) -> bool:
    """Whether an edit makes a step true in earnest, and not by emptying it."""
    if attempt.result != "holds":
        return False
    if examiner.is_empty(attempt):
        return False
    before = look.question
    for after in attempt.questions:
        is_less_read = len(after.dropped) > len(before.dropped) or len(after.masks.names) > len(
            before.masks.names
        )
        ranks = _ranks(after)
        if is_less_read or any(ranks.get(name, rank) < rank for name, rank in _ranks(before).items()):
            return False
    if control and examiner.look(look.case, control).result == "holds":
        return False
    return examiner.confirmation(attempt, proving=False).status == "supported"


def _ranks(question: Question) -> dict[str, int]:
    """0 for a number, 1 for a vector and 2 for a matrix."""
    return {each.name: sum(length != 1 for length in getattr(each, "shape", ())) for each in question.free}


def _edits(look: Look, sides: tuple[int, ...]) -> Iterator[Edit]:
    case, pair = look.case, look.case.step.pair
    earlier = next(
        (each.value for each in (*case.equations, *case.givens) if each.subject == pair[0]), pair[0]
    )
    models = [case.follows.tree] * 2 if case.follows else [pair[1], earlier]
    if answers_a_law(look):  # Nothing is left unsaid, so any edit will do, and the law has the letters.
        laws = (each.value for each in case.givens if each.kind == "law")
        models[1] = joined(Listing, [models[1], *laws], ",")
    found = repairs.edits(pair, {at: models[at] for at in sides}, unlikely=answers_a_law(look))
    return (each for each in found if not _may_be_meant(each, case.step.page.prose.topics))


def _may_be_meant(edit: Edit, topics: set[str]) -> bool:
    """Whether the author may have had a reason to write what the edit changes."""
    averaged = (each for part in walk(edit.pair[edit.at]) if trees.is_operator(part) for each in walk(part))
    if trees.is_name(edit.new) and trees.is_name(edit.part) and any(each is edit.part for each in averaged):
        return trees.letter(edit.new) == trees.letter(edit.part)  # members of a sequence may have one law
    powers = {each.script.written.strip("{}") for each in (edit.part, edit.new) if isinstance(each, Sup)}
    if "-1" in powers and len(powers) == 2 and "orthogonality" in topics:
        return True
    if "transpos" in edit.advice:  # Books lay derivatives out both ways.
        return any(
            isinstance(each, Derivative) or each.text == "nabla" for side in edit.pair for each in walk(side)
        )
    if edit.advice in ("square it", "drop the power"):
        return "zero or one" in topics and trees.size(edit.part) < 6
    if "sign" in edit.advice:  # a skew matrix, or the other root
        is_skew = "skew" in topics and any(
            is_transposition(each) for side in edit.pair for each in walk(side)
        )
        return (
            is_skew or trees.is_name(edit.pair[0]) and any(isinstance(each, Root) for each in walk(edit.part))
        )
    return edit.advice.startswith("exchange") and "commuting" in topics
