"""No verdict rests on a guess: each reading that is still live is judged, and they must agree."""

from __future__ import annotations

from collections.abc import Sequence

from derivations.terms import Claim, Model
from lemmata.binding.notes import Choice, Consequence, Doubt
from lemmata.reading import Reading
from numeric.evidence import judge


def rival_doubt(reading: Reading, number: int, deadline: float) -> str:
    """Why a counterexample to one relation of the claim does not settle it, or nothing if it does."""
    if reading.doubts:
        return reading.doubts[0]
    for given in reading.noted(Consequence):
        if _status([given.claim], reading.model, deadline) != "supported":
            return _more_than_a_consequence(given)
    for choices, rival in reading.alternatives():
        if (status := _status(_same_link(reading, rival, number), rival.model, deadline)) != "refuted":
            return f"{'holds' if status == 'supported' else 'may hold'} {_otherwise(choices)}"
    return ""


def acceptance_doubt(reading: Reading, number: int, deadline: float) -> str:
    """Why it does not settle the claim that one relation holds as it was read, or nothing if it does."""
    if doubt := _about_the_model(reading, deadline):
        return doubt
    for choices, rival in reading.alternatives(open_only=True):
        if (status := _status(_same_link(reading, rival, number), rival.model, deadline)) != "supported":
            return f"{'fails' if status == 'refuted' else 'may fail'} {_otherwise(choices)}"
    return ""


def answer_doubt(reading: Reading, answer: Claim, deadline: float) -> str:
    """Why an answer to the query as it was read may not be the answer that is wanted."""
    if doubt := _about_the_model(reading, deadline):
        return doubt
    shown = {each.name for each in reading.model.unfold(answer.rhs).free_symbols}
    for choices, rival in reading.alternatives(open_only=True):
        if all(each.written in shown for each in choices):
            continue  # a formula in a letter shows that it was taken for a constant
        same = Claim(rival.term if answer.lhs == reading.term else answer.lhs, "=", answer.rhs)
        if _status([same], rival.model, deadline) != "supported":
            return f"the answer may differ {_otherwise(choices)}"
    return ""


def _about_the_model(reading: Reading, deadline: float) -> str:
    if doubts := [each for each in reading.noted(Doubt) if each.bars_acceptance]:
        return doubts[0].text
    for given in reading.noted(Consequence):
        if _status([given.claim], reading.model, deadline) == "refuted":
            return _more_than_a_consequence(given)
    return ""


def _more_than_a_consequence(given: Consequence) -> str:
    return f"{given.written} was not shown to follow from the other givens, and is no new variable"


def _same_link(reading: Reading, rival: Reading, number: int) -> Sequence[Claim]:
    return rival.claims[number : number + 1] if len(rival.links) == len(reading.links) else rival.claims


def _status(claims: Sequence[Claim], model: Model, deadline: float) -> str:
    statuses = {judge(claim, model, deadline=deadline).status for claim in claims}
    return "refuted" if "refuted" in statuses else "supported" if statuses == {"supported"} else "undecided"


def _otherwise(choices: Sequence[Choice]) -> str:
    readings = " and ".join(f"{each.written} is read as {each.other}" for each in choices)
    settling = [each.settled_by for each in choices if each.is_open]
    return f"if {readings}" + f". To settle it, give that {'; '.join(settling)}" * bool(settling)
