"""A verdict for each relation of a passage, and what the checks find in it. Workers run this."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from lemmata.documents.checks import site as checks
from lemmata.documents.clock import OutOfTime, time_limit
from lemmata.documents.findings import CONFIRMED, Outcome
from lemmata.documents.mending import mended, place
from lemmata.documents.page import EQUAL, Entry, Given, Page
from lemmata.documents.passages import Passage
from lemmata.documents.statements import CHECKED
from lemmata.documents.steps import slips
from lemmata.documents.steps.cases import Meter, cited
from lemmata.documents.steps.examining import Examination, examined
from lemmata.documents.steps.policy import refutation, refuted, unsettled
from lemmata.documents.steps.roles import Role, editable_sides, is_plain_condition, role_of
from lemmata.documents.steps.signs import Sign
from lemmata.documents.steps.step import Step

SECONDS_A_RELATION = 10.0  # of processor time
_PATIENCE = 6  # how much longer the wall clock allows, on a busy machine
_CONDITIONS = ("in", "notin", "subset", "perp", "succ", "succeq", "prec", "preceq", "gets", "down", "up")
Link = tuple[Entry, int]


def decide(passage: Passage, lost: Mapping[int, str]) -> Iterator[tuple[int, Outcome | None]]:
    """Each relation's number and outcome, as it is reached. A later one for a number replaces it.

    None says that a relation is begun. Those in `lost` are not tried, for the reason given.
    """
    return _Decider(passage).outcomes(lost)


class _Decider:
    def __init__(self, passage: Passage) -> None:
        self.passage, self.page = passage, Page(passage)
        self.meter = Meter(0.0)
        self.blamed: dict[Entry, Outcome] = {}
        self.decided: dict[Link, Outcome] = {}

    def outcomes(self, lost: Mapping[int, str]) -> Iterator[tuple[int, Outcome | None]]:
        own = range(self.passage.first, self.passage.last)
        entries = [
            each for each in self.page.entries if each.statement.formula in own and each.kind != "prose"
        ]
        links = [
            (each, at)
            for each in entries
            for at, sign in enumerate(each.statement.relations)
            if sign in (*CHECKED, *_CONDITIONS, "approx", "to", "=d")
        ]
        # What a theorem claims is compared with its proof, so it comes last.
        for number, (entry, at) in sorted(enumerate(links), key=lambda each: each[1][0].is_conclusion):
            if number in lost:
                outcome = Outcome("undecided", f"its worker failed: {lost[number]}", lasting=False)
            else:
                yield number, None
                outcome = self.guarded(partial(self.link, entry, at))
            self.decided[entry, at] = self.placed(outcome, entry, at)
            yield number, self.decided[entry, at]
        before = dict(self.decided)
        self.accuse()
        extra = list(self.checked(own))
        yield from (
            (k, self.decided[link]) for k, link in enumerate(links) if self.decided[link] is not before[link]
        )
        yield from enumerate(extra, len(links))

    def placed(self, outcome: Outcome, entry: Entry, at: int) -> Outcome:
        formula = entry.statement.formula
        if outcome.code in self.passage.formulas[formula].ignored:
            outcome = Outcome("ignored", f"a comment or a setting silences {outcome.code}")
        return replace(outcome, formula=formula, offset=entry.statement.offsets[at])

    def guarded(self, work: Callable[[], Outcome]) -> Outcome:
        self.meter.deadline = time.monotonic() + _PATIENCE * SECONDS_A_RELATION
        try:
            with time_limit(SECONDS_A_RELATION):
                outcome = work()
        except OutOfTime:
            outcome = Outcome("undecided", f"it takes more than the limit of {SECONDS_A_RELATION:.0f} s")
        except Exception as error:  # One formula never stops the rest.
            outcome = Outcome("undecided", f"internal error: {type(error).__name__}: {error}"[:200])
        outcome.lasting = time.monotonic() < self.meter.deadline
        return outcome

    def link(self, entry: Entry, at: int) -> Outcome:
        statement = entry.statement
        sign, (lhs, rhs) = statement.signs[at], statement.sides[at : at + 2]
        if self.passage.formulas[statement.formula].silenced:
            return Outcome("ignored", "a comment silences it")
        if lhs is None or rhs is None or not rhs and sign.text != "perp":
            return Outcome("unreadable", statement.fault or "a side is missing")
        if sign.text == "approx":
            return Outcome("undecided", "an approximation claims nothing exact")
        if sign.text == "!=" and not is_plain_condition(entry, (lhs, rhs), sign) and not entry.assumed:
            return Outcome("undecided", "it says only that the sides may differ")
        if entry.kind == "given":
            return Outcome("assumed", "a comment gives it")
        is_mapping = sign.text == "to" and not sign.args
        if (
            sign.text in (*_CONDITIONS, "!=")
            or is_mapping
            or at == 0
            and is_plain_condition(entry, (lhs, rhs), sign)
            or sign.text not in EQUAL
            and is_plain_condition(entry, (lhs, rhs), sign)
        ):
            return Outcome("assumed", "a condition")
        if sign.text == "~" and at and statement.relations[at - 1] == "~":
            sign = sign.with_text("=")
        step = Step.at(self.page, entry, (lhs, rhs), sign)
        outcome = self.judged(step, at)
        if outcome.status == "refuted" and (
            self.rests_on_a_slip(outcome, step) or self.is_set_right(step, at, outcome)
        ):
            return Outcome("undecided", "it fails by way of a slip that is reported above")
        is_open = step.is_first and entry.is_conclusion and outcome.status not in (*CONFIRMED, "refuted")
        return is_open and self.by_its_proof(step) or outcome

    def judged(self, step: Step, at: int) -> Outcome:
        role = role_of(step)
        found = examined(step, self.meter, role)
        if found.confirmation:
            return found.confirmation
        if not step.restated or self.has_slip(step.restated.entry):
            sides = editable_sides(step, role)
            before = self.decided.get((step.entry, at - 1))
            sides = tuple(each for each in sides if each or not before or before.status not in CONFIRMED)
            if outcome := refutation(found, role, sides):
                return outcome
            if role is Role.CLAIM and sides:
                self.blame(found)
        if step.restated:
            first = step.restated.entry.statement
            said = [(first.formula, first.offsets[0] if first.offsets else 0, "the same relation")]
            return Outcome("assumed", "it repeats what the page has said", assumptions=said)
        return (
            unsettled(found)
            if role is Role.CLAIM or found.conditional and not step.is_first
            else Outcome("assumed", role.value)
        )

    def has_slip(self, entry: Entry) -> bool:
        outcomes = (self.decided.get((entry, at)) for at in range(len(entry.statement.signs)))
        return any(each and each.status == "refuted" for each in outcomes)

    def rests_on_a_slip(self, outcome: Outcome, step: Step) -> bool:
        used = {(formula, offset) for formula, offset, _ in outcome.assumptions}
        # A slip in a law's density leaves standing that the variable has the law.
        naming = {
            cited(x)[:2] for x in step.of_kind("law") if not x.sides and cited(x) in outcome.assumptions
        }
        earlier = (each for each in self.page.entries[: step.entry.order] if each.statement.offsets)
        return any(
            (x.statement.formula, x.statement.offsets[-1]) in used - naming and self.has_slip(x)
            for x in earlier
        )

    def is_set_right(self, step: Step, at: int, outcome: Outcome) -> bool:
        """Whether it only undoes the slip of the step before, which is then reported once."""
        before = self.decided.get((step.entry, at - 1))
        if not before or before.status != "refuted" or not (start := step.entry.statement.sides[at - 1]):
            return False
        if outcome.span and outcome.span == before.span:
            return True
        skipping = examined(step.between(start, step.pair[1]), self.meter, proving=False)
        return bool(skipping.confirmation or skipping.conditional)

    def blame(self, found: Examination) -> None:
        """Note a slip in an earlier formula that the step writes in, and that nothing has confirmed."""

        def is_open(given: Given) -> bool:
            entry = given.entry
            outcome = self.decided.get((entry, len(entry.statement.signs) - 1))
            is_apart = entry.cues.cased or entry.cues.denied or entry.cues.rough or entry.statement.qualifiers
            is_unchecked = outcome is not None and outcome.status in ("assumed", "undecided")
            return (
                is_unchecked
                and not is_apart
                and entry.kind != "given"
                and given.value is entry.statement.sides[-1]
            )

        cues = found.step.entry.cues
        if (
            not found.conditional
            and not cues.denied
            and not cues.rough
            and (blamed := slips.misstated(found.cases, is_open))
        ):
            given, repair = blamed
            if outcome := refuted(Sign.NEEDED_OTHERWISE, repair.case, None):
                statement, edit = given.entry.statement, repair.edit
                outcome.repair, outcome.span = (edit.wording, place(statement, edit.part))
                outcome.mended = mended(self.passage.formulas[statement.formula].text, statement, edit)
                self.blamed.setdefault(
                    given.entry, _citing(outcome, found.step.entry, "the step that needs it")
                )

    def accuse(self) -> None:
        """Refute each formula that is blamed, unless a confirmed step has used it."""
        confirmed = (each for each in self.decided.values() if each.status in CONFIRMED)
        used = {(formula, offset) for each in confirmed for formula, offset, _ in each.assumptions}
        for entry, outcome in self.blamed.items():
            formula, offsets = entry.statement.formula, entry.statement.offsets
            if (formula, offsets[-1]) not in used and not self.has_slip(entry):
                self.decided[entry, len(offsets) - 1] = self.placed(outcome, entry, len(offsets) - 1)

    def checked(self, own: range) -> Iterator[Outcome]:
        """What the checks find. A fault in a relation takes the place of that relation's verdict."""
        for entry in (each for each in self.page.readable if each.statement.formula in own):
            if not any(side and side.args for side in entry.statement.sides):
                continue
            if (
                self.passage.formulas[entry.statement.formula].silenced
                or entry.cues.denied
                or self.has_slip(entry)
            ):
                continue
            statuses = [
                self.decided[entry, at].status if (entry, at) in self.decided else ""
                for at in range(len(entry.statement.signs))
            ]
            site = checks.Site(self.page, entry, statuses, self.meter)
            outcome = self.guarded(partial(checks.first_finding, site))
            if outcome.status not in ("refuted", "supported"):
                continue
            offsets = entry.statement.offsets
            if not offsets:
                yield from [replace(outcome, formula=entry.statement.formula)] * (outcome.status == "refuted")
                continue
            at = max((k for k, each in enumerate(offsets) if each <= outcome.offset), default=0)
            if outcome.status == "refuted" or statuses[at] in ("assumed", "undecided"):
                self.decided[entry, at] = self.placed(outcome, entry, at)

    def by_its_proof(self, step: Step) -> Outcome | None:
        """Compare what a theorem claims for an expression with what its proof arrives at."""
        subject, claimed = step.pair
        chains = [
            each
            for each in self.page.proof(step.entry)
            if subject in (each.statement.sides[0], each.continued)
        ]
        chains = [each for each in chains if set(each.statement.relations) <= {*EQUAL} and not each.local]
        if step.sign.text not in EQUAL or not chains:
            return None
        last: Examination | None = None
        exact = [each for each in chains if each.statement.sides[-1] == claimed]
        for chain in exact[-1:] or chains[:-3:-1]:
            if (reached := chain.statement.sides[-1]) is None:
                return None
            found = examined(
                Step.at(self.page, chain, (reached, claimed), step.sign, also=step.entry),
                self.meter,
                proving=False,
            )
            if found.confirmation or reached == claimed:
                return self.if_derived(
                    chains[: chains.index(chain) + 1], reached == claimed, found.confirmation
                )
            last = last or found
        is_apart = any(
            each.cues.cased or each.cues.denied or each.statement.qualifiers
            for each in (step.entry, chains[-1])
        )
        reached = chains[-1].statement.sides[-1]
        is_another_part = any(
            each.is_conclusion and reached in each.statement.sides for each in self.page.entries
        )
        if (
            not last
            or is_apart
            or is_another_part
            or not (repair := slips.repair(last.step, last.cases, (1,), is_copy=True))
        ):
            return None
        outcome = None if last.conditional else refuted(Sign.PROOF_DIFFERS, repair.case, repair.edit)
        if outcome:
            statement = step.entry.statement
            outcome.span = place(statement, repair.edit.part)
            outcome.mended = mended(self.passage.formulas[statement.formula].text, statement, repair.edit)
        return outcome and _citing(outcome, chains[-1])

    def if_derived(self, chains: list[Entry], is_same: bool, outcome: Outcome | None) -> Outcome | None:
        """Confirmed, if every step from the definition to the claim is, and there is such a step."""
        links = [self.decided.get((each, at)) for each in chains for at in range(len(each.statement.signs))]
        statuses = [each.status if each else "" for each in links]
        is_sound = statuses[0] in (*CONFIRMED, "assumed") and all(each in CONFIRMED for each in statuses[1:])
        if not is_sound or is_same and statuses == ["assumed"] or outcome and outcome.status == "conditional":
            return None
        message = "every step of its proof, from the first formula for this side, is confirmed"
        return _citing(
            replace(outcome or Outcome("", ""), status="supported", message=message, steps=[]), chains[0]
        )


def _citing(outcome: Outcome, entry: Entry, text: str = "the proof") -> Outcome:
    where = entry.statement.formula, entry.statement.offsets[-1], text
    return replace(outcome, assumptions=[*outcome.assumptions, where])
