"""From a claim to its verdict, by the judge and the prover. This runs in a worker."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.rules import Theorem
from derivations.tactics import prove
from derivations.tactics.engine import open_parts
from derivations.terms import Binder, Call, Claim, Conditional, Entry, Model, contains
from derivations.typeset import Detail, latex
from derivations.typeset.passage import formulas
from derivations.typeset.passage import givens as phrases
from lemmata.diagnosis.assumptions import beyond_the_proof, provisos
from lemmata.diagnosis.candidates import as_in_a_book
from lemmata.diagnosis.conditions import Assessment, assess
from lemmata.diagnosis.rivals import acceptance_doubt, rival_doubt
from lemmata.diagnosis.rounding import as_rounded
from lemmata.reading import Link, Reading, ReadingError, ShapeMismatch
from lemmata.stating import Unsuitable, read
from lemmata.verdict import Counterexample, Explanation, Status, Verdict
from numeric.evidence import Counterexample as Failure
from numeric.evidence import Evidence, judge

_WORST_FIRST = (Status.REFUTED, Status.UNDECIDED, Status.CONDITIONAL, Status.SUPPORTED, Status.PROVED)
_UNTRIED = "the other readings were not tried"
_NOT_TRIED = Evidence("undecided", "")
_SECOND_OPINION_SHARE = 0.25  # of the time limit, for trying to prove what the judge has refuted
_EXACT_METHODS = {"Gaussian algebra", "densities"}  # besides arithmetic; any other estimates or makes up
_HIDDEN_SHARE = 1e-5  # of a value, which is shown to six digits
_JUDGE_SHARE = 0.6  # of the time that is left, so that a slow evaluation does not starve the prover


@dataclass
class Case:
    """One relation of a claim, and what is known of it so far."""

    link: Link
    found: Assessment
    doubt: str = _UNTRIED  # why a counterexample does not settle it
    reservation: str = ""  # why support or a proof does not settle it
    proof: Theorem | None = None
    provisos: Sequence[Any] = ()  # what is taken for granted, and does not make the claim conditional
    is_rounded: bool = False  # whether it fails exactly, and the evidence is for the digits shown
    faults: tuple[str, ...] = ()

    @property
    def evidence(self) -> Evidence:
        return self.found.evidence

    @property
    def is_for_the_prover(self) -> bool:
        """A counterexample in exact arithmetic is a disproof. Any other gets the prover's second opinion."""
        if self.evidence.status == "refuted":
            return not set(self.evidence.methods) <= _EXACT_METHODS
        return not (self.evidence.vetoes_proof or self.is_rounded or self.reservation)

    @contextmanager
    def guarded(self, part: str) -> Iterator[None]:
        """A fault in the judge or the prover costs only what that part would have found."""
        try:
            yield
        except MemoryError:
            raise
        except Exception as error:
            _note_fault(self, part, error)

    def verdict(self) -> Verdict:
        evidence = self.evidence
        names = ("points", "sizes", "digits", "resolution", "methods")
        verdict = Verdict(
            Status(evidence.status),
            evidence.reason or "; ".join(self.faults),
            latex(self.link.claim, written=True),
            evidence={name: getattr(evidence, name) for name in names},
            position=self.link.position,
            faults=self.faults,
        )
        if verdict.status == Status.REFUTED:
            return self._refuted(verdict)
        if self.proof and not evidence.vetoes_proof:
            check = "as a check," if verdict else "not confirmed by numbers:"
            known = self.proof.known_result
            grounds = (
                f"it follows directly from a known result ({known})"
                if known
                else "every step follows by a rule"
            )
            reason = f"{grounds}; {check} {verdict.reason}"
            verdict = replace(verdict, status=Status.PROVED, reason=reason, theorems=self.proof.theorems)
        if verdict and self.reservation:
            return replace(
                verdict, status=Status.UNDECIDED, reason=f"it holds as read, but {self.reservation}"
            )
        return self._accepted(verdict) if verdict else verdict

    def _refuted(self, verdict: Verdict) -> Verdict:
        if self.proof:
            reason = "internal error: the prover and the judge disagree"
            return replace(verdict, status=Status.UNDECIDED, reason=reason, faults=(*self.faults, reason))
        if self.doubt:
            return replace(verdict, status=Status.UNDECIDED, reason=f"it fails as read, but {self.doubt}")
        if not (found := self.evidence.counterexample):
            return verdict
        sides = [None if side is None else latex(side) for side in (found.lhs, found.rhs)]
        point = {latex(name): latex(value) for name, value in (found.point | found.formulas).items()}
        example = Counterexample(point, sides[0], sides[1], _with_difference(found))
        return replace(verdict, reason=example.sentence, counterexample=example)

    def _accepted(self, verdict: Verdict) -> Verdict:
        found = self.found
        unnamed = found.conditions if found.is_unnamed else ()
        conditions = (*unnamed, *formulas([*found.facts, *map(as_in_a_book, self.provisos)]))
        verdict = replace(verdict, basis=verdict.status, conditions=conditions)
        if not found.is_conditional:
            return verdict
        reason = f"{found.sentence}. With that condition it is {verdict.status}: {verdict.reason}"
        return replace(verdict, status=Status.CONDITIONAL, reason=reason)


def examine(
    claim: Any, givens: tuple[Any, ...], seconds: float, explain: bool | Detail = False
) -> Iterator[Verdict]:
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
    cases = [Case(link, Assessment(link.claim, model, _NOT_TRIED)) for link in reading.links]
    notes = (*reading.conventions, *reading.ambiguities, *reading.doubts)
    context = {"givens": tuple(phrases(model)), "notes": notes, "guesses": reading.guesses}
    for number, case in enumerate(cases):
        now = time.monotonic()
        with case.guarded("judge"):
            _ask_the_judge(case, model, claim, now + _JUDGE_SHARE * (deadline - now))
        _try_other_readings(case, reading, number, deadline)
        yield (verdict := _together(cases, context))
    for number, case in enumerate(cases):
        was_refuted, soon = (
            case.evidence.status == "refuted",
            time.monotonic() + _SECOND_OPINION_SHARE * seconds,
        )
        if case.is_for_the_prover:
            with case.guarded("prover"):
                _ask_the_prover(case, reading, min(soon, deadline) if was_refuted else deadline)
        if case.evidence.status == "refuted" and not was_refuted:
            _try_other_readings(case, reading, number, deadline)
        elif case.proof or case.evidence.status == "supported":
            with case.guarded("prover"):
                case.provisos = provisos(case.found, case.proof)
        yield (verdict := _together(cases, context))
    if time.monotonic() > deadline and verdict.status == Status.UNDECIDED:
        reason = f"the time limit of {seconds:g} s was reached; {verdict.reason}"
        yield replace(verdict, reason=reason, limit="time")
    if explain:
        yield from _explained(verdict, claim, givens, cases, model, deadline, explain)


def misread(error: ReadingError | Unsuitable) -> Verdict:
    if isinstance(error, Unsuitable):
        return Verdict(Status.UNREADABLE, str(error))
    verdict = Verdict(Status.UNREADABLE, error.reason, position=error.position, caret=error.caret())
    if not isinstance(error, ShapeMismatch):
        return verdict
    example = Counterexample({}, None, None, error.reason)
    return replace(verdict, status=Status.REFUTED, reason=example.sentence, counterexample=example)


def _with_difference(found: Failure) -> str:
    """A counterexample's note, with how far apart the sides are if the digits shown would hide that."""
    sides = (found.lhs, found.rhs)
    if not all(isinstance(side, sp.Rational | sp.Float) for side in sides):
        return found.note
    gap = abs(sp.Rational(found.lhs) - sp.Rational(found.rhs))
    if all(side.is_Rational for side in sides) or not 0 < gap < abs(found.lhs) * _HIDDEN_SHARE:
        return found.note
    return "; ".join(filter(None, [found.note, f"they differ by about ${latex(sp.Float(gap, 2))}$"]))


def _note_fault(case: Case, part: str, error: Exception) -> None:
    case.faults += (f"internal error in the {part} ({type(error).__name__})",)


def _ask_the_judge(case: Case, model: Model, written: Any, deadline: float) -> None:
    claim = case.link.claim
    case.found = assess(claim, model, judge(claim, model, deadline=deadline), deadline)
    if isinstance(written, str) and (
        rounded := as_rounded(case.found, written, case.link.position, deadline)
    ):
        case.found, case.is_rounded = rounded, True


def _try_other_readings(case: Case, reading: Reading, number: int, deadline: float) -> None:
    with case.guarded("judge"):
        if case.evidence.status == "refuted":
            case.doubt = rival_doubt(reading, number, deadline)
        else:
            case.reservation = _UNTRIED
            case.reservation = acceptance_doubt(reading, number, deadline)


def _ask_the_prover(case: Case, reading: Reading, deadline: float) -> None:
    claim, found = case.link.claim, case.found
    proof = prove(claim, found.model, deadline)
    if case.evidence.status == "refuted":
        # A proof that excludes some values may exclude the counterexample.
        is_whole = proof and not any(each.one_sided for each in proof.conditions)
        case.proof = proof if is_whole else None
        return
    if not proof and claim.relation == "=" and _has_limits(claim, found.model):
        proof = prove(claim, found.model, deadline, may_assume=True)
    if proof:
        case.found, case.proof = beyond_the_proof(found, proof, deadline)
    if case.evidence.obstacle == "unevaluable" and not case.proof and not found.gap:
        _refute_by_closed_form(case, reading, deadline)


def _has_limits(claim: Claim, model: Model) -> bool:
    """Only in working out a sum, an integral or a mean would a proof need a hypothesis of its own."""
    return any(contains(model.unfold(side), Binder, Conditional) for side in (claim.lhs, claim.rhs))


def _refute_by_closed_form(case: Case, reading: Reading, deadline: float) -> None:
    """A side that the judge cannot evaluate may yet be derived, and the result compared with the other."""
    from lemmata.deriving import checked_answer

    claim = case.link.claim
    if not open_parts(claim.lhs, Context.of(reading.model)) or any(reading.alternatives()):
        return
    patterns = (
        x for each in reading.model.definitions if isinstance(each.name, Call) for x in each.name.arguments
    )
    if any(isinstance(each, Entry) for each in patterns):
        return  # the prover would take a formula for q(x_t, x_{t-1}) to hold at any two arguments
    answer = checked_answer(claim.lhs, reading.model, deadline)
    if answer and (derived := answer.derivation):
        model = reading.model + Model.of(*derived.hypotheses)
        evidence = judge(replace(claim, lhs=derived.result), model, deadline=deadline)
        if evidence.status == "refuted" and (found := evidence.counterexample) and found.lhs is not None:
            note = "; ".join(filter(None, [found.note, "the left side is derived by rules"]))
            evidence = replace(evidence, counterexample=replace(found, note=note))
            case.found = replace(case.found, evidence=evidence)


def _together(cases: list[Case], context: dict[str, Any]) -> Verdict:
    links = tuple(case.verdict() for case in cases)
    worst = min(links, key=lambda link: _WORST_FIRST.index(link.status))
    if len(links) == 1:
        return replace(worst, **context)
    if worst.basis:
        worst = replace(
            worst,
            basis=Status.PROVED if all(link.is_proved for link in links) else Status.SUPPORTED,
            conditions=tuple(dict.fromkeys(each for link in links for each in link.conditions)),
            theorems=tuple(dict.fromkeys(each for link in links for each in link.theorems)),
        )
    return replace(
        worst,
        reason=worst.reason if worst else f"for ${worst.reading}$, {worst.reason}",
        reading=r", \quad ".join(link.reading for link in links),
        links=links,
        faults=tuple(fault for link in links for fault in link.faults),
        **context,
    )


def _explained(
    verdict: Verdict,
    claim: Any,
    givens: tuple[Any, ...],
    cases: list[Case],
    model: Model,
    deadline: float,
    explain: bool | Detail,
) -> Iterator[Verdict]:
    if verdict.is_proved:
        from lemmata.showing import proof_of

        proofs = [case.proof for case in cases if case.proof]
        yield replace(verdict, explained=proof_of(proofs))
        if isinstance(explain, str):
            from lemmata.explaining import rewritten

            proofs = [rewritten(each, deadline) for each in proofs]
            theorems = (*verdict.theorems, *(name for each in proofs for name in each.theorems))
            yield replace(
                verdict, explained=proof_of(proofs, explain), theorems=tuple(dict.fromkeys(theorems))
            )
    elif verdict.status == Status.REFUTED:
        from lemmata.advice import advise

        broken = next(
            case for case in cases if case.evidence.status == "refuted" and not (case.doubt or case.proof)
        )
        for explanation in advise(claim, givens, broken.link, model, deadline):
            yield replace(verdict, explained=explanation)
