"""Putting questions to the judge and the prover, and writing down their answers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.tactics import prove
from derivations.typeset import lines, plain
from lemmata.documents import readings
from lemmata.documents.cases import Case, Step, cases
from lemmata.documents.clock import OutOfTime, time_limit
from lemmata.documents.findings import CONFIRMED, Outcome
from lemmata.documents.page import Given
from lemmata.documents.readings import Question
from lemmata.reading import ReadingError, ShapeMismatch
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.tree import Number, is_a
from lemmata.syntax.trees import Pair, shown
from numeric.evidence import Effort, Evidence, QuickLook, judge, quick_look

_ANALYTIC = (sp.Add, sp.Mul, sp.exp, sp.log, t.Entry, t.SumOver, t.Deriv, t.At)
_MOST_EFFORT = 600_000  # for the cases of one step
_LARGEST_PROVED = 90  # subterms; a larger claim is left to the judge alone
_STEPS_A_NODE = 40  # what reading costs
_CHEAP = 2_000  # steps for a look at two points
_PROOF_ATTEMPTS = 150  # rules; few proofs of one step take more
_PROOF_SECONDS = 1.5  # of processor time, for the rare rule that is slow


@dataclass(frozen=True, eq=False)
class Look:
    """Whether a case "holds", "fails", or is "undefined", "unevaluable", "unreadable" or "unfinished"."""

    result: str
    case: Case
    questions: tuple[Question, ...] = ()  # all of them if it holds, and else the one that stopped it
    reason: str = ""
    clash: str = ""  # why its shapes do not fit

    @property
    def question(self) -> Question:
        return self.questions[-1]


@dataclass
class Examiner:
    conventions: Mapping[str, str]
    deadline: float = 0.0
    effort: int = 0  # in the judge's steps: counted and not timed, so that no verdict depends on the machine
    counted: dict[tuple[t.Claim, t.Model], QuickLook] = field(default_factory=dict)

    def result(self, question: Question) -> tuple[str, str]:
        key = question.claim, question.model
        if key not in self.counted:
            self.counted[key] = quick_look(*key, deadline=self.deadline)
            self.effort += self.counted[key].steps
        found = self.counted[key]
        if found.fails or found.holds or found.zeros:
            return "fails" if found.fails else "holds", ""
        return "undefined" if found.undefined > 8 else "unevaluable", found.obstacle

    def look(self, case: Case, pair: Pair | None = None) -> Look:
        questions = []
        for part in case.pairs(pair or case.step.pair):
            self.effort += _STEPS_A_NODE * sum(map(trees.size, (*part, *(each.tree for each in case.givens))))
            try:
                questions.append(readings.question(case, part, self.conventions))
            except ReadingError as error:
                return Look(
                    "unreadable", case, (), error.reason, error.reason * isinstance(error, ShapeMismatch)
                )
            result, reason = self.result(questions[-1])
            if result != "holds":
                return Look(result, case, (questions[-1],), reason, questions[-1].clash)
        return Look("holds", case, tuple(questions))

    def looks(self, step: Step, is_defining: bool = False) -> tuple[list[Look] | Outcome, Outcome | None]:
        """The confirmation of a step, or else how each case fared and any doubt that one raised."""
        looks: list[Look] = []
        doubt = None
        for look in self.attempts(step, is_defining):
            if look.result == "holds":
                outcome = self.confirmation(look)
                if outcome.status in CONFIRMED:
                    return outcome, None
                if outcome.counterexample and look.question.claim.relation == "=" and self._by_chance(look):
                    look = replace(look, result="fails")
                else:
                    doubt = doubt or outcome
            looks.append(look)
        return looks, doubt

    def _by_chance(self, look: Look) -> bool:
        return len(look.questions) == 1 and not self.holds_in_part(look)

    def holds_in_part(self, look: Look) -> bool:
        """Whether it holds at more points than chance explains, as when two letters are drawn equal.

        An analytic identity cannot hold on part of its range, unless that part is the values 0 and 1.
        """
        question = look.question
        found = quick_look(question.claim, question.model, thorough=True, deadline=self.deadline)
        is_analytic = all(
            each.is_Atom or isinstance(each, _ANALYTIC) or each.is_Pow and each.exp.is_Integer
            for each in question.parts
        )
        is_rigid = is_analytic and "zero or one" not in look.case.step.page.prose.topics
        return found.holds * (1 if is_rigid else 5) > found.fails

    def attempts(self, step: Step, is_defining: bool = False) -> Iterator[Look]:
        """The step in each of its cases, and then in the other customary readings of two that failed."""
        failed = []
        for look in self._by_case(step, is_defining):
            yield look
            failed += [look] * (look.result == "fails" and len(look.case.pairs(step.pair)) == 1)
        for look in dict.fromkeys(failed[:1] + failed[-1:]):
            for other in readings.other_readings(look.question, self.conventions, step.entry):
                yield Look(self.result(other)[0], look.case, (other,))

    def _by_case(self, step: Step, is_defining: bool) -> Iterator[Look]:
        tried, allowed = set(), self.effort + _MOST_EFFORT
        for case in cases(step):
            if self.effort > allowed:
                yield Look("unfinished", case, reason="it takes too long to evaluate")
                return
            if is_defining and not any(_says_what(each, step) for each in case.givens):
                continue
            yield (look := self.look(case))
            # A stale law or shape may be what makes it senseless.
            is_senseless = (
                look.result not in ("holds", "fails")
                or look.result == "fails"
                and case.form != "masked"
                and (look.question.masks.names or look.question.reading.doubts)
            )
            # With numbers for its letters, a step that has lost a transposition would hold.
            is_senseless = is_senseless and not (look.clash and _has_lost_transposition(step))
            plain = case.plain()
            identity = plain.givens, plain.equations, plain.form, plain.short_products
            if is_senseless and (plain.givens != case.givens or step.matrices) and identity not in tried:
                tried.add(identity)
                yield self.look(plain)

    def is_empty(self, look: Look) -> bool:
        """Whether it held only by both sides being zero, although neither is written so."""
        if any(is_a(each, Number, "0") for each in look.case.step.pair):
            return False
        return bool(look.questions) and not any(
            self.counted[each.claim, each.model].holds for each in look.questions
        )

    def judged(self, question: Question, closely: bool = False) -> Evidence:
        """An inequality may fail in a small region only, so it is always judged closely."""
        is_full = closely or question.claim.relation not in ("=", "propto")
        effort = Effort.FULL if is_full else Effort.QUICK
        return judge(question.claim, question.model, effort=effort, deadline=self.deadline)

    def confirmation(self, look: Look, proving: bool = True) -> Outcome:
        """The judge's word on a case that held at a few points. If it is no, the outcome is undecided."""
        outcome, questions = Outcome("supported", "its sides are the same"), []
        for question in look.questions:
            outcome = self._settled(question, proving and len(look.questions) == 1)
            if outcome.counterexample and (narrower := readings.positive(question)):
                self.result(narrower)
                second = self._settled(narrower, proving and len(look.questions) == 1)
                question, outcome = narrower, outcome if second.status == "undecided" else second
            if outcome.status == "undecided":
                return outcome
            questions.append(question)
        return described(outcome, look.case, questions)

    def _settled(self, question: Question, proving: bool) -> Outcome:
        evidence = self.judged(question)
        if (
            evidence.status == "supported"
            and proving
            and (steps := _proof(question, self.deadline)) is not None
        ):
            return Outcome("proved", "a chain of checked rules joins its sides", steps=steps)
        if evidence.status != "refuted" and question.claim.relation in ("=", "propto"):
            evidence = self.judged(question, closely=True) if self._needs_a_close_look(question) else evidence
        if evidence.status == "refuted":
            message, hint = "it holds for some values and not for others", "state the range that is meant"
            return Outcome("undecided", message, counterexample=counterexample(question, evidence), hint=hint)
        return Outcome(evidence.status, evidence.reason)

    def _needs_a_close_look(self, question: Question) -> bool:
        """Whether that is cheap, or the few points tried may all be one odd solution of its equations."""
        is_constrained = any(each.kind == "equation" for each in question.givens)
        return is_constrained or self.counted[question.claim, question.model].steps <= _CHEAP


def _has_lost_transposition(step: Step) -> bool:
    """Whether it writes the same product with a transposition on its page and without one here."""
    return any("transpos" in each.advice for each in step.miscopies)


def _says_what(given: Given, step: Step) -> bool:
    """A name's value can only follow from an earlier value for it, or from the equation before it."""
    if given.kind == "definition":
        return trees.key(given.subject) == trees.key(step.pair[0]) if trees.is_name(step.pair[0]) else False
    return given.kind == "equation" and given.entry is step.entry.previous


def _proof(question: Question, deadline: float) -> list[tuple[str, str]] | None:
    if question.masks.names or len(question.parts) > _LARGEST_PROVED:
        return None
    try:
        with time_limit(_PROOF_SECONDS):
            derivation = prove(question.claim, question.model, deadline, _PROOF_ATTEMPTS)
        shown_lines = lines(derivation) if derivation else None
    except (Exception, OutOfTime):  # The judge's verdict stands whatever befalls the search for a proof.
        return None
    if shown_lines is None:
        return None
    return [(f"{each.left} {each.relation} {each.right}".strip(), each.reason) for each in shown_lines]


def described(outcome: Outcome, case: Case, questions: list[Question]) -> Outcome:
    """The outcome with the givens and conventions that it rests on."""
    givens = [*case.equations, *(given for each in questions for given in each.givens)]
    notes = [note for each in questions for note in (*each.reading.guesses, *each.notes)]
    notes = [each for each in notes if "is read as one variable" not in each]
    masks = {name: node for each in questions for node, name in each.masks.names.items()}
    notes = [each for each in notes if not any(name in each for name in masks)]
    notes += [f"{shown(node)} is taken as it stands" for node in masks.values()]
    notes += ["the page's laws and shapes are left out, so a letter may be read as a number"] * case.is_plain
    assumptions = list(dict.fromkeys(map(_cited, sorted(givens, key=lambda each: each.entry.order))))
    return replace(outcome, assumptions=assumptions, conventions=list(dict.fromkeys(notes)))


def _cited(given: Given) -> tuple[int, int, str]:
    statement, tree = given.entry.statement, c.core(given.tree)
    text = shown(tree)
    if given.kind != "condition":
        text = f"{shown(given.subject)} {'~' if c.signs(tree) == ['~'] else '='} {shown(given.value)}"
    return statement.formula, statement.offsets[-1] if statement.offsets else 0, text


def counterexample(question: Question, evidence: Evidence) -> dict[str, Any] | None:
    found = evidence.counterexample
    if not found:
        return None
    masks = {name: shown(node) for node, name in question.masks.names.items()}
    values = {masks.get(getattr(name, "name", ""), plain(name)): plain(x) for name, x in found.point.items()}
    lhs, rhs = (None if each is None else plain(each) for each in (found.lhs, found.rhs))
    return {"values": values, "left": lhs, "right": rhs, "note": found.note}
