"""From a claim to its verdict, by the judge and the prover. This runs in a worker."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from derivations.algebra import Context
from derivations.rules import Derivation
from derivations.tactics import prove
from derivations.tactics.engine import open_parts
from derivations.terms import Claim, Model
from derivations.typeset import latex
from derivations.typeset.passage import givens as phrases
from lemmata.diagnosis.rivals import rival_doubt
from lemmata.reading import Link, Reading, ReadingError, ShapeMismatch
from lemmata.stating import Unsuitable, read
from lemmata.verdict import Counterexample, Explanation, Status, Verdict
from numeric.evidence import Evidence, judge

_WORST_FIRST = (Status.REFUTED, Status.UNDECIDED, Status.SUPPORTED, Status.PROVED)
_SECOND_OPINION_SHARE = 0.25  # of the time limit, for trying to prove what the judge has refuted
_EXACT_METHODS = {"Gaussian algebra"}  # besides arithmetic; every other method estimates its error
_JUDGE_SHARE = 0.6  # of the time that is left, so that a slow evaluation does not starve the prover


@dataclass
class Case:
    """One relation of a claim, and what is known of it so far."""

    claim: Claim
    position: int
    evidence: Evidence = Evidence("undecided", "")
    doubt: str = "the other readings were not tried"  # why a counterexample does not settle it
    proof: Derivation | None = None
    faults: tuple[str, ...] = ()

    @property
    def is_for_the_prover(self) -> bool:
        """A counterexample in exact arithmetic is a disproof. Any other gets the prover's second opinion."""
        if self.evidence.status == "refuted":
            return not set(self.evidence.methods) <= _EXACT_METHODS
        return not self.evidence.vetoes_proof

    def verdict(self) -> Verdict:
        evidence, faults = self.evidence, self.faults
        status, reason, example = Status(evidence.status), evidence.reason, None
        if self.proof and status == Status.REFUTED:
            status, reason = Status.UNDECIDED, "internal error: the prover and the judge disagree"
            faults += (reason,)
        elif self.proof and not evidence.vetoes_proof:
            check = (
                f"as a check, {reason}"
                if status == Status.SUPPORTED
                else f"not confirmed by numbers: {reason}"
            )
            status, reason = Status.PROVED, f"every step follows by a rule; {check}"
        elif status == Status.REFUTED and self.doubt:
            status, reason = Status.UNDECIDED, f"it fails as read, but {self.doubt}"
        elif status == Status.REFUTED and (found := evidence.counterexample):
            sides = [None if side is None else latex(side) for side in (found.lhs, found.rhs)]
            point = {latex(name): latex(value) for name, value in found.point.items()}
            example = Counterexample(point, sides[0], sides[1], found.note)
            reason = example.sentence
        tried = {
            name: getattr(evidence, name) for name in ("points", "sizes", "digits", "resolution", "methods")
        }
        return Verdict(
            status,
            reason,
            latex(self.claim, written=True),
            counterexample=example,
            evidence=tried,
            position=self.position,
            faults=faults,
        )


def examine(claim: Any, givens: tuple[Any, ...], seconds: float, explain: bool = False) -> Iterator[Verdict]:
    """Ever better verdicts. Each is sound by itself, in case the worker is killed before the next."""
    deadline = time.monotonic() + 0.9 * seconds
    try:
        reading = read(claim, givens)
    except (ReadingError, Unsuitable) as error:
        yield (verdict := misread(error))
        if explain and verdict.status == Status.REFUTED:
            from lemmata.advice import repair

            yield replace(verdict, explained=Explanation(repair=repair(claim, givens, deadline)))
        return
    model = reading.model
    cases = [Case(link.claim, link.position) for link in reading.links]
    context = {"givens": tuple(phrases(model)), "notes": reading.conventions, "guesses": reading.guesses}
    for number, case in enumerate(cases):
        now = time.monotonic()
        try:
            case.evidence = judge(case.claim, model, deadline=now + _JUDGE_SHARE * (deadline - now))
        except Exception as error:
            _note_fault(case, "judge", error)
            case.evidence = Evidence("undecided", case.faults[-1])
        if case.evidence.status == "refuted":
            case.doubt = rival_doubt(reading, number, deadline)
        yield (verdict := _together(cases, context))
    for case in cases:
        if case.is_for_the_prover:
            try:
                is_refuted = case.evidence.status == "refuted"
                soon = time.monotonic() + _SECOND_OPINION_SHARE * seconds
                case.proof = prove(case.claim, model, min(soon, deadline) if is_refuted else deadline)
            except Exception as error:
                _note_fault(case, "prover", error)
            if case.evidence.obstacle == "unevaluable" and not case.proof and not case.faults:
                _refute_by_closed_form(case, reading, deadline)
            if case.proof or case.faults or case.evidence.status == "refuted":
                yield (verdict := _together(cases, context))
    if time.monotonic() > deadline and verdict.status == Status.UNDECIDED:
        reason = f"the time limit of {seconds:g} s was reached; {verdict.reason}"
        yield replace(verdict, reason=reason, limit="time")
    if explain:
        yield from _explained(verdict, claim, givens, cases, model, deadline)


def misread(error: ReadingError | Unsuitable) -> Verdict:
    if isinstance(error, Unsuitable):
        return Verdict(Status.UNREADABLE, str(error))
    verdict = Verdict(Status.UNREADABLE, error.reason, position=error.position, caret=error.caret())
    if not isinstance(error, ShapeMismatch):
        return verdict
    example = Counterexample({}, None, None, error.reason)
    return replace(verdict, status=Status.REFUTED, reason=example.sentence, counterexample=example)


def _note_fault(case: Case, part: str, error: Exception) -> None:
    if isinstance(error, MemoryError):
        raise error
    case.faults += (f"internal error in the {part} ({type(error).__name__})",)


def _refute_by_closed_form(case: Case, reading: Reading, deadline: float) -> None:
    """A side that the judge cannot evaluate may yet be derived, and the result compared with the other."""
    from lemmata.deriving import checked_answer

    if not open_parts(case.claim.lhs, Context.of(reading.model)) or any(reading.rivals()) or reading.doubts:
        return
    answer = checked_answer(case.claim.lhs, reading.model, deadline)
    if answer and (derived := answer.derivation):
        model = reading.model + Model.of(*derived.hypotheses)
        evidence = judge(replace(case.claim, lhs=derived.result), model, deadline=deadline)
        if evidence.status == "refuted" and (found := evidence.counterexample) and found.lhs is not None:
            note = "; ".join(filter(None, [found.note, "the left side is derived by rules"]))
            case.evidence, case.doubt = replace(evidence, counterexample=replace(found, note=note)), ""


def _together(cases: list[Case], context: dict[str, Any]) -> Verdict:
    links = tuple(case.verdict() for case in cases)
    worst = min(links, key=lambda link: _WORST_FIRST.index(link.status))
    if len(links) == 1:
        return replace(worst, **context)
    return replace(
        worst,
        reason=worst.reason if worst else f"for ${worst.reading}$, {worst.reason}",
        reading=r", \quad ".join(link.reading for link in links),
        links=links,
        faults=tuple(fault for link in links for fault in link.faults),
        **context,
    )


def _explained(
    verdict: Verdict, claim: Any, givens: tuple[Any, ...], cases: list[Case], model: Model, deadline: float
) -> Iterator[Verdict]:
    if verdict.status == Status.PROVED:
        from lemmata.showing import proof_of

        yield replace(verdict, explained=proof_of([case.proof for case in cases if case.proof]))
    elif verdict.status == Status.REFUTED:
        from lemmata.advice import advise

        broken = next(
            case for case in cases if case.evidence.status == "refuted" and not (case.doubt or case.proof)
        )
        for explanation in advise(claim, givens, Link(broken.claim, broken.position), model, deadline):
            yield replace(verdict, explained=explanation)
