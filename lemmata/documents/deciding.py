"""A verdict for each relation of a passage. This is the task that workers run."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace

from lemmata.documents import readings
from lemmata.documents.cases import Step
from lemmata.documents.clock import OutOfTime, time_limit
from lemmata.documents.examining import Examiner, Look
from lemmata.documents.findings import CONFIRMED, Outcome
from lemmata.documents.named import as_named_law
from lemmata.documents.page import EQUAL, Entry, Given, Page
from lemmata.documents.passages import Passage
from lemmata.documents.refuting import miscopy, misstated, odd_one_out, refutation, reversal
from lemmata.documents.roles import editable_sides, is_claimed_bound, is_plain_condition, role_of
from lemmata.documents.statements import CHECKED
from lemmata.documents.suspicion import answers_a_law
from lemmata.syntax import clauses as c
from lemmata.syntax import trees

SECONDS_A_RELATION = 10.0  # of processor time
_PATIENCE = 6  # how much longer the wall clock allows, on a busy machine
_CONDITIONS = ("in", "notin", "subset", "perp", "succ", "succeq", "prec", "preceq")


def decide(passage: Passage) -> Iterator[tuple[int, Outcome]]:
    """Each relation's number and outcome, as it is reached. A later one for a number replaces it."""
    return _Decider(passage).outcomes()


class _Decider:
    def __init__(self, passage: Passage) -> None:
        self.passage, self.page = passage, Page(passage)
        self.examiner = Examiner(dict(passage.conventions))
        self.blamed: dict[Entry, Outcome] = {}
        self.decided: dict[tuple[Entry, int], Outcome] = {}

    def outcomes(self) -> Iterator[tuple[int, Outcome]]:
        first, last = self.passage.first, self.passage.last
        entries = [each for each in self.page.entries if first <= each.statement.formula < last]
        links = [
            (each, at) for each in entries if each.kind != "prose" for at in range(len(each.statement.signs))
        ]
        links = [
            (entry, at)
            for entry, at in links
            if entry.statement.relations[at] in (*CHECKED, *_CONDITIONS, "approx")
        ]
        # What a theorem claims is compared with its proof, so it comes last.
        for number, (entry, at) in sorted(enumerate(links), key=lambda each: each[1][0].is_conclusion):
            outcome = self.guarded(entry, at)
            outcome.formula, outcome.offset = entry.statement.formula, entry.statement.offsets[at]
            self.decided[entry, at] = outcome
            yield number, outcome
        before = dict(self.decided)
        self.accuse()
        yield from (
            (k, self.decided[link]) for k, link in enumerate(links) if self.decided[link] is not before[link]
        )

    def guarded(self, entry: Entry, at: int) -> Outcome:
        self.examiner.deadline = time.monotonic() + _PATIENCE * SECONDS_A_RELATION
        self.examiner.counted.clear()
        try:
            with time_limit(SECONDS_A_RELATION):
                outcome = self.link(entry, at)
        except OutOfTime:
            outcome = Outcome("undecided", f"it takes more than the limit of {SECONDS_A_RELATION:.0f} s")
        except Exception as error:  # One formula never stops the rest.
            outcome = Outcome("undecided", f"internal error: {type(error).__name__}: {error}"[:200])
        outcome.lasting = time.monotonic() < self.examiner.deadline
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
        if sign.text in (*_CONDITIONS, "!=") or is_plain_condition(entry, (lhs, rhs), sign):
            return Outcome("assumed", "a condition")
        if sign.text == "~" and at and statement.relations[at - 1] == "~":
            sign = sign.with_text("=")
        step = Step.at(self.page, entry, (lhs, rhs), sign)
        is_first = at == 0 and not entry.continued
        outcome = self.judged(step, is_first, at)
        if outcome.status == "refuted" and (
            self.rests_on_a_slip(outcome, entry) or self.is_set_right(step, at)
        ):
            return Outcome("undecided", "it fails by way of a slip that is reported above")
        if not is_first or outcome.status in (*CONFIRMED, "refuted"):
            return outcome
        return self.by_its_law(step) or entry.is_conclusion and self.by_its_proof(step) or outcome

    def rests_on_a_slip(self, outcome: Outcome, entry: Entry) -> bool:
        cited = {(formula, offset) for formula, offset, _ in outcome.assumptions}
        earlier = (each for each in self.page.entries[: entry.order] if each.statement.offsets)
        return any(
            (each.statement.formula, each.statement.offsets[-1]) in cited and self.has_slip(each)
            for each in earlier
        )

    def is_set_right(self, step: Step, at: int) -> bool:
        """Whether it only undoes the slip of the step before, which is then reported once."""
        before = self.decided.get((step.entry, at - 1))
        if not before or before.status != "refuted" or not (start := step.entry.statement.sides[at - 1]):
            return False
        skipping = replace(step, pair=(start, step.pair[1]))
        return any(each.result == "holds" for each in self.examiner.attempts(skipping))

    def blame(self, step: Step, looks: list[Look]) -> None:
        """Note a slip in an earlier formula that the step writes in, and that nothing has confirmed."""

        def is_open(given: Given) -> bool:
            entry = given.entry
            outcome = self.decided.get((entry, len(entry.statement.signs) - 1))
            is_apart = (
                entry.cues.cased or entry.cues.doubted or entry.statement.qualifiers or entry.kind == "given"
            )
            is_unchecked = outcome is not None and outcome.status in ("assumed", "undecided")
            return is_unchecked and not is_apart and given.value is entry.statement.sides[-1]

        if found := misstated(self.examiner, looks, is_open):
            given, outcome = found
            self.blamed.setdefault(given.entry, _citing(outcome, step.entry, "the step that needs it"))

    def accuse(self) -> None:
        """Refute each formula that is blamed, unless a confirmed step has used it."""
        confirmed = (each for each in self.decided.values() if each.status in CONFIRMED)
        used = {(formula, offset) for each in confirmed for formula, offset, _ in each.assumptions}
        for entry, outcome in self.blamed.items():
            formula, offsets = entry.statement.formula, entry.statement.offsets
            if (formula, offsets[-1]) not in used and not self.has_slip(entry):
                self.decided[entry, len(offsets) - 1] = replace(outcome, formula=formula, offset=offsets[-1])

    def by_its_law(self, step: Step) -> Outcome | None:
        failed = []
        for named in as_named_law(step):
            looks, doubt = self.examiner.looks(named)
            if isinstance(looks, Outcome):
                return replace(
                    looks,
                    conventions=[*looks.conventions, "it is checked against the law that the prose names"],
                )
            if doubt:
                return None
            failed.append(looks)
        for looks in failed if not step.entry.cues.doubted else ():
            outcome = refutation(self.examiner, looks, (1,))
            if outcome and outcome.status == "refuted" and outcome.repair:
                return replace(outcome, message="it is not true of the law that the prose names")
        return None

    def judged(self, step: Step, is_first: bool, at: int) -> Outcome:
        entry = step.entry
        role = role_of(step, is_first, at)
        is_granted = step.restated is not None and not self.has_slip(step.restated.entry)
        is_defining = is_first and trees.is_name(step.pair[0]) and step.sign.text in EQUAL
        looks, doubt = self.examiner.looks(
            step, is_defining or role == "a definition" and not trees.is_call(step.pair[0])
        )
        if isinstance(looks, Outcome):
            return looks
        if not doubt and not entry.cues.doubted and not entry.statement.captioned and not is_granted:
            doubt = self.slip(step, looks, is_first, role)
        if doubt and (doubt.status != "undecided" or not role):
            return doubt
        if step.restated:
            cited = step.restated.entry.statement
            said = [(cited.formula, cited.offsets[0] if cited.offsets else 0, "the same relation")]
            return Outcome("assumed", "it repeats what the page has said", assumptions=said)
        return Outcome("assumed", role) if role else _undecided(looks)

    def slip(self, step: Step, looks: list[Look], is_first: bool, role: str) -> Outcome | None:
        """The refutation of a step that is not confirmed, or what saves it."""
        if any(each.result == "unfinished" for each in looks):
            return None
        if step.sign.text in c.ORDERS:
            return reversal(self.examiner, looks) if is_claimed_bound(step, role) else None
        editable = editable_sides(step, is_first, role)
        if found := refutation(self.examiner, looks, editable):
            return found
        if editable:
            found = miscopy(self.examiner, step, looks) or odd_one_out(self.examiner, step)
            if not found and not role:
                self.blame(step, looks)
            return found
        is_free = role not in ("", "a new definition") or step.entry.cues.cased
        answers = [each for each in looks if not is_free and answers_a_law(each)]
        # An equation that is being solved claims nothing, but each line must follow from the last.
        rearranged = [each for each in looks if each.case.follows]
        found = refutation(self.examiner, answers, (1,)) or refutation(self.examiner, rearranged, (1, 0))
        return found or (None if role or is_free else odd_one_out(self.examiner, step))

    def has_slip(self, entry: Entry) -> bool:
        outcomes = (self.decided.get((entry, at)) for at in range(len(entry.statement.signs)))
        return any(each and each.status == "refuted" for each in outcomes)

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
        looks: list[Look] | Outcome = []
        exact = [each for each in chains if each.statement.sides[-1] == claimed]
        for chain in exact[-1:] or chains[:-3:-1]:
            if (reached := chain.statement.sides[-1]) is None:
                return None
            other = Step.at(self.page, chain, (reached, claimed), step.sign, also=step.entry)
            found, doubt = (
                (Outcome("supported", ""), None) if reached == claimed else self.examiner.looks(other)
            )
            if isinstance(found, Outcome):
                return self.if_derived(chains[: chains.index(chain) + 1], reached == claimed, found)
            if doubt:
                return None
            if chain is chains[-1]:
                looks = found
        is_apart = any(
            each.cues.cased or each.cues.doubted or each.statement.qualifiers
            for each in (step.entry, chains[-1])
        )
        reached = chains[-1].statement.sides[-1]
        is_another_part = any(
            each.is_conclusion and reached in each.statement.sides for each in self.page.entries
        )
        if isinstance(looks, Outcome) or not looks or is_apart or is_another_part:
            return None
        outcome = refutation(self.examiner, looks, (1,), is_copy=True)
        outcome = outcome or miscopy(self.examiner, looks[0].case.step, looks, is_copy=True)
        if outcome and outcome.status == "refuted":
            return _citing(
                replace(outcome, message="its proof arrives at something else", mended=None), chains[-1]
            )
        return None

    def if_derived(self, chains: list[Entry], is_same: bool, outcome: Outcome) -> Outcome | None:
        """Confirmed, if every step from the definition to the claim is, and there is such a step."""
        links = [self.decided.get((each, at)) for each in chains for at in range(len(each.statement.signs))]
        statuses = [each.status if each else "" for each in links]
        is_sound = statuses[0] in (*CONFIRMED, "assumed") and all(each in CONFIRMED for each in statuses[1:])
        if not is_sound or is_same and statuses == ["assumed"]:
            return None
        message = "every step of its proof, from the first formula for this side, is confirmed"
        return _citing(replace(outcome, status="supported", message=message, steps=[]), chains[0])


def _citing(outcome: Outcome, entry: Entry, text: str = "the proof") -> Outcome:
    cited = entry.statement.formula, entry.statement.offsets[-1], text
    return replace(outcome, assumptions=[*outcome.assumptions, cited])


def _undecided(looks: list[Look]) -> Outcome:
    failed = [each for each in looks if each.result == "fails"]
    if failed:
        question = failed[-1].question
        left, right = (side.free_symbols for side in question.sides)
        names = sorted(each.name for each in left ^ right if each.name not in question.masks.names.values())
        hint = (
            f"say how {readings.spelled(names)} relate{'s' * (len(names) == 1)} to the rest"
            if names
            else None
        )
        message = "it does not follow from what the page states, which may not be all that is meant"
        return Outcome("undecided", message, hint=hint or "state the condition that it needs")
    read = [each for each in looks if each.result != "unreadable"]
    return Outcome("undecided", read[0].reason) if read else Outcome("unreadable", looks[0].reason)
