"""Cases for the binder and the judge, which know laws, integrals, series and limits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from derivations import terms as t
from derivations.laws import Law
from derivations.tactics import prove
from derivations.typeset import lines, plain
from lemmata.binding.notes import Cause
from lemmata.diagnosis.conditions import assess
from lemmata.diagnosis.formal import Result
from lemmata.diagnosis.formal.choices import Standing
from lemmata.documents.clock import OutOfTime, time_limit
from lemmata.documents.findings import Outcome
from lemmata.documents.page import Given
from lemmata.documents.steps import questions
from lemmata.documents.steps.cases import Case, Condition, Meter
from lemmata.documents.steps.questions import Question, Variant
from lemmata.documents.steps.rewriting import applicable, differentiated, written_in
from lemmata.documents.steps.step import Step
from lemmata.reading import ReadingError, ShapeMismatch
from lemmata.syntax import clauses as c
from lemmata.syntax import tree as n
from lemmata.syntax import trees
from lemmata.syntax.trees import Pair
from numeric.evidence import Effort, Evidence, QuickLook, judge, quick_look

_MOST_EFFORT = 150_000  # for the cases of one step
_MOST_GIVENS = 14  # of each kind
_STEPS_A_NODE = 30  # what reading costs
_LARGEST_PROVED = 60  # nodes
_PROOF_ATTEMPTS = 150  # rules; few proofs of one step take more
_PROOF_SECONDS = 1.5  # of processor time, for the rare rule that is slow


@dataclass(eq=False)
class ExactCase(Case):
    """Equations among the `givens` are written into the sides, and the binder gets the rest."""

    variant: Variant | None = None  # another convention, or a condition that is left unsaid

    def __post_init__(self) -> None:
        self.question: Question | None = None
        self.reader: questions.Reader | None = None
        self.is_unreadable = False
        try:
            self.question = self.read(self.step.pair)
        except ReadingError as error:
            self.reason, self.is_unreadable = error.reason, True
            self.result = Result.CLASH if isinstance(error, ShapeMismatch) else Result.NO_VALUE
        else:
            self.result = self._looked(self.question)

    def read(self, pair: Pair) -> Question:
        pair = written_in(differentiated(pair), [each for each in self.givens if each.kind == "equation"])
        stated = [each for each in self.givens if each.kind != "equation"]
        self.meter.spent += _STEPS_A_NODE * sum(map(trees.size, (*pair, *(each.tree for each in stated))))
        self.reader = self.reader or questions.Reader(self.step, pair, stated)
        found = self.reader.read(pair)
        return self.variant.change(found) if self.variant else found

    def _looked(self, question: Question) -> Result:
        if Cause.UNSTATED_DEPENDENCE in question.doubts:  # as read it would hold or fail by accident
            return Result.NO_VALUE
        found = _look(question.claim, question.model)
        self.meter.spent += found.steps
        self.reason = self.reason or found.obstacle
        if found.fails or found.holds:
            return Result.FAILS if found.fails else Result.HOLDS
        return Result.EMPTY if found.zeros else Result.NO_VALUE

    @property
    def holds(self) -> bool:
        return (
            self.result is Result.HOLDS
            or self.result is Result.EMPTY
            and (not self.conditions or n.ZERO in self.step.pair)
        )

    def glance(self, pair: Pair) -> Result:
        try:
            question = self.read(pair)
        except ReadingError:
            return Result.NO_VALUE
        is_less_read = self.question and len(question.reading.holes) > len(self.question.reading.holes)
        return Result.NO_VALUE if is_less_read else self._looked(question)

    def confirms(self, pair: Pair) -> bool:
        question = self.read(pair)
        return any(
            self.judged(each).status == "supported" for each in (question, questions.positive(question))
        )

    def judged(self, question: Question) -> Evidence:
        """An inequality may fail in a small region only, so it is judged closely."""
        effort = Effort.QUICK if question.claim.relation in ("=", "propto") else Effort.FULL
        return judge(question.claim, question.model, effort=effort, deadline=self.meter.deadline)

    def confirmation(self) -> Outcome | None:
        """The judge's word on a case that held at a few points."""
        assert self.question
        narrower = questions.positive(self.question)
        evidence = self.judged(self.question)
        if (evidence.status == "refuted" or evidence.gaps) and narrower is not self.question:
            self.question, evidence = narrower, self.judged(narrower)
        found = assess(self.question.claim, self.question.model, evidence, self.meter.deadline)
        if found.status == "conditional":
            return self.outcome("conditional", found.sentence)
        if found.status == "supported":
            return self.proved() or self.outcome("supported", evidence.reason)
        self.result, self.reason = (
            Result.MIXED if found.status == "refuted" else Result.NO_VALUE,
            evidence.reason,
        )
        return None

    def proved(self) -> Outcome | None:
        question = self.question
        if (
            not question
            or question.reading.holes
            or self.conditions
            or sum(map(trees.size, self.step.pair)) > _LARGEST_PROVED
        ):
            return None
        steps = _proof(question.claim, question.model)
        return (
            None
            if steps is None
            else self.outcome("proved", "a chain of checked rules joins its sides", steps=list(steps))
        )

    def holds_in_part(self) -> bool:
        """Whether it holds at more points than chance explains, as when two letters are drawn equal."""
        assert self.question
        found = quick_look(
            self.question.claim, self.question.model, thorough=True, deadline=self.meter.deadline
        )
        return 3 * found.holds > found.fails

    def counterexample(self) -> dict[str, Any] | None:
        found = self.question and not self.holds_in_part() and self.judged(self.question).counterexample
        if not found:
            return None
        lhs, rhs = (None if each is None else plain(each) for each in (found.lhs, found.rhs))
        values = {plain(name): plain(value) for name, value in found.point.items()}
        return {"values": values, "left": lhs, "right": rhs, "note": found.note}

    @cached_property
    def letters(self) -> tuple[set[str], set[str]]:
        """Through its definitions and the laws of its variables, and without what is averaged out."""
        if not self.question:
            return trees.keys(self.step.pair[0]), trees.keys(self.step.pair[1])
        model, found = self.question.model, []
        for side in self.question.sides:
            names = set(side.free_symbols)
            if t.contains(side, t.Conditional):
                for _ in model.draws:
                    names = names.union(
                        *(model.unfold(x.law).free_symbols for x in model.draws if x.names & names)
                    )
                names -= {name for draw in model.draws for name in draw.names}
            # The length of a sum belongs to a side that has the vector, too.
            names -= {
                each.args[-1] for each in t.subterms(side) if isinstance(each, t.SumOver | t.ProductOver)
            }
            functions = {each.name for each in t.subterms(side) if isinstance(each, t.Call)}
            found.append({each.name for each in names} | functions)
        return found[0], found[1]

    @property
    def is_telling(self) -> bool:
        question = self.question
        if not question or question.doubts - {Cause.NOT_UNDERSTOOD, Cause.HOLE}:
            return False
        # Var(p) of a number is a function of the page's own.
        averages = [each for each in question.parts if isinstance(each, t.Conditional)]
        if any(not question.model.is_random(each.args[0]) for each in averages):
            return False
        # Books give a rare law's parameters in more ways than we know.
        if averages and not all(each.law.is_usual for each in question.model.draws):
            return False
        kinds = (
            ("definition", "equation", "law")
            if averages or isinstance(question.claim.rhs, Law)
            else ("definition", "equation")
        )
        page, entry = self.step.page, self.step.entry
        return not any(page.is_stale(each, entry) for each in self.givens if each.kind in kinds)

    @property
    def answers_a_law(self) -> bool:
        """Whether it offers a formula for a density or a moment in the letters of the stated law."""
        question = self.question
        if not question or question.doubts or question.model.arbitrary:
            return False
        model, (lhs, rhs) = question.model, question.sides
        if not isinstance(lhs, t.Conditional | t.DensityOf) or t.contains(rhs, t.Conditional, t.Call):
            return False
        averaged = {each for each in t.subterms(lhs) if each in model.random and each.is_Symbol}
        if len(averaged) > 1 and not self.step.entry.cues.independence:
            return False  # Marginal laws say nothing of the joint one.
        if isinstance(lhs, t.Density) and not {each.variable for each in model.draws}.issuperset(
            lhs.variables
        ):
            return False
        left, right = self.letters
        held = (
            {each.name for each in model.random}
            if isinstance(lhs, t.Density | t.DensityOf) or lhs.given
            else set()
        )
        is_plain = not any(each.kind == "definition" for each in self.givens) and bool(right)
        return not any(map(t.is_matrix, question.parts)) and (
            right - held == left - held or is_plain and right - held <= left
        )

    @property
    def conditions(self) -> Sequence[Condition]:
        variant = self.variant
        return (
            [Condition(variant.text, variant.standing)]
            if variant and variant.standing is not Standing.CUSTOM
            else []
        )

    @property
    def notes(self) -> list[str]:
        said = [*self.question.reading.guesses, *self.question.notes] if self.question else []
        return list(
            dict.fromkeys(
                [*said, *[self.variant.text] * bool(self.variant and not self.conditions)]
                if self.variant
                else said
            )
        )


# These keep their answers, so that after an edit to a page only what changed is judged again.
@lru_cache(maxsize=4096)
def _look(claim: t.Claim, model: t.Model) -> QuickLook:
    return quick_look(claim, model)


@lru_cache(maxsize=1024)
def _proof(claim: t.Claim, model: t.Model) -> tuple[tuple[str, str], ...] | None:
    try:
        with time_limit(_PROOF_SECONDS):
            derivation = prove(claim, model, None, _PROOF_ATTEMPTS)
        shown = lines(derivation) if derivation else None
    except (Exception, OutOfTime):  # The judge's verdict stands whatever befalls the search for a proof.
        return None
    return (
        None
        if shown is None
        else tuple((f"{x.left} {x.relation} {x.right}".strip(), x.reason) for x in shown)
    )


def exact_cases(step: Step, meter: Meter, hints: Sequence[Sequence[Given]]) -> Iterator[ExactCase]:
    """From the fewest givens to the most. `hints` are sets of givens that balance the sides."""
    allowed, seen, failed = meter.spent + _MOST_EFFORT, set(), []
    for chosen in (*hints, *_unfoldings(step)):
        givens = with_setting(step, chosen)
        if frozenset(givens) not in seen and meter.spent < allowed:
            seen.add(frozenset(givens))
            yield (case := ExactCase(step, meter, givens))
            failed += [case] * (case.result is Result.FAILS)
    for case in sorted(failed, key=lambda each: each.imbalance)[:1]:
        assert case.question
        for variant in questions.variants(case.question, step) if case.imbalance <= 2 else ():
            yield replace(case, variant=variant)


def _unfoldings(step: Step) -> Iterator[list[Given]]:
    """No given, those that change one side only, and all."""
    section = step.entry.cues.section
    said = [
        x
        for x in step.of_kind("definition", "equation")
        if x.is_near(step.entry) or x.entry.cues.section == section
    ]
    yield []
    for is_thorough in (False, True):
        pair, chosen = step.pair, list[Given]()
        for _ in range(3):
            found = applicable(pair, [each for each in said if each not in chosen])
            more = [given for given, is_alone in found if is_alone or is_thorough][:_MOST_GIVENS]
            pair, chosen = written_in(pair, more), chosen + more
        yield chosen[:_MOST_GIVENS]


def with_setting(step: Step, chosen: Sequence[Given]) -> tuple[Given, ...]:
    """These givens, with the laws and conditions that bear on them and on the step."""
    said = [*step.pair, *(each.tree for each in chosen)]
    defined = {trees.key(each.subject) for each in chosen if each.kind == "definition"}
    laws = _laws(step, said, defined)
    parameters = trees.keys(*(each.value for each in laws))
    # A law's parameter is not defined by the moment that it is.
    kept = [
        x
        for x in chosen
        if not (x.kind == "definition" and trees.key(x.subject) in parameters and trees.is_operator(x.value))
    ]
    known = trees.letters(*said, *(each.tree for each in laws))
    conditions = [each for each in step.of_kind("condition") if _bears_on(each, known)]
    return (*kept, *laws, *conditions[:_MOST_GIVENS])


def _bears_on(condition: Given, known: set[str]) -> bool:
    tree = c.core(condition.tree)
    if c.is_link(tree, "in"):
        return bool(trees.letters(tree.left) & known)
    return bool(condition.letters) and condition.letters <= known


def _laws(step: Step, said: Sequence[n.Node], defined: set[str]) -> list[Given]:
    """The laws of what is averaged over, and those that give a matrix its shape or its symmetry."""
    is_random = step.sign.text in ("~", "to") or any(
        trees.is_operator(x) and not x.args[0].text.endswith("cal") for part in said for x in n.walk(part)
    )
    known, parameters = trees.letters(*said), trees.keys(*said)
    derived = {trees.key(each.subject) for each in step.of_kind("definition")}
    chosen: list[Given] = []
    for _ in range(3):
        for law in step.of_kind("law"):
            is_near, own = law.is_near(step.entry), set(map(trees.key, law.introduced))
            taken = {trees.key(name) for each in chosen for name in each.introduced} | defined
            if (
                not own
                or own & taken
                or not law.draws_names
                or not is_random
                and (not is_near or own & derived)
            ):
                continue
            names = set(map(trees.letter, law.introduced))
            values = {name.lower() for name in names if len(name) == 1} if is_random else set()
            if (names | values) & known or not chosen and is_near and trees.keys(law.value) & parameters:
                chosen.append(law)
                known |= law.letters if is_random else set()
    return chosen[:5]
