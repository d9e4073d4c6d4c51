"""Looking for the one small edit that would make a failing step true.

A step that rests on something unsaid fails too, but no small edit undoes a hidden relation.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from lemmata.diagnosis import repairs
from lemmata.diagnosis.formal import Choice, Kind, Result
from lemmata.diagnosis.formal.choices import Standing
from lemmata.diagnosis.formal.survey import is_average, is_density
from lemmata.diagnosis.repairs import Edit, Slip
from lemmata.documents.page import Given, is_law
from lemmata.documents.steps.cases import Case
from lemmata.documents.steps.formal import FormalCase
from lemmata.documents.steps.meant import (
    has_loose_words,
    is_all_it_does,
    is_earnest,
    is_mirrored,
    may_be_equal,
    only_drops,
)
from lemmata.documents.steps.miscopies import miscopies
from lemmata.documents.steps.step import Step
from lemmata.syntax import clauses as c
from lemmata.syntax import tree as t
from lemmata.syntax import trees
from lemmata.syntax.trees import Pair

_EFFORT = {True: 30_000, False: 100_000}  # for the formal cases of a step, and for the judge's
_OF_NAMES = (Slip.LETTER, Slip.INDEX, Slip.COPY, Slip.RANGE)
_TOO_LENIENT = (Kind.CHAIN, Kind.WEIGHTS, Kind.BINARY, Kind.CONSTANT_BODY)  # for a repair to mean anything
_MOST_CASES = 4
_MOST_IMBALANCE = 3


@dataclass(frozen=True)
class Repair:
    case: Case  # in which the step fails, and holds once it is edited
    edit: Edit


def suspects(cases: Sequence[Case]) -> list[Case]:
    """The failures that leave least unexplained. Of those that differ only in leniency, the most lenient."""
    failing = [
        x
        for x in cases
        if not is_mirrored(x.step.pair)
        and x.result in (Result.FAILS, Result.CLASH, Result.UNDEFINED)
        and x.imbalance <= _MOST_IMBALANCE - x.step.is_first
        and x.is_telling
    ]
    formal: dict[object, Case] = {}
    for case in failing:
        if isinstance(case, FormalCase) and not any(each.kind in _TOO_LENIENT for each in case.choices):
            # As numbers, a matrix and its determinant are one thing.
            is_flattened = Choice(Kind.NUMBERS) in case.choices and any(
                x.text == "det" for x in case.bench.survey.parts
            )
            if not is_flattened and len(case.ambiguous) < 2:
                formal[case.reading] = case
    exact = sorted(
        (
            x
            for x in failing
            if not isinstance(x, FormalCase) and x.result is Result.FAILS and not x.conditions
        ),
        key=lambda x: x.imbalance,
    )
    return [*list(formal.values())[:_MOST_CASES], *(each for each in exact[:1] if each.imbalance <= 1)]


def repair(step: Step, cases: Sequence[Case], sides: Sequence[int], is_copy: bool = False) -> Repair | None:
    """If one side `is_copy` of the other, as a theorem is of its proof's end, a slip may be all there is."""
    is_silent = (
        only_drops(step.pair)
        or len(_bare_sides(step.pair)) + sum(isinstance(x, t.Number) for x in step.pair) == 2
        or has_loose_words(step.pair)
    )
    chosen = [] if is_silent and not is_copy else suspects(cases)
    # A bare name or call says nothing to compare with, unless the page has given it a value.
    if is_bare := _bare_sides(step.pair):
        chosen = [each for each in chosen if each.givens or each.follows or not isinstance(each, FormalCase)]
        sides = [
            at for at in sides if at or step.pair[1] not in is_bare or all(each.follows for each in chosen)
        ]
    for is_formal in (True, False):
        group = [each for each in chosen if isinstance(each, FormalCase) == is_formal]
        if not group or not sides:
            continue
        meter = group[0].meter
        # A first sign more often defines than claims, and unexplained letters more often mean a lost given.
        allowed = meter.spent + _EFFORT[is_formal] // (1 + step.is_first) // (1 + (group[0].imbalance > 1))
        allowed += 3 * _EFFORT[False] * (not is_formal and not group[0].imbalance and is_law(step.pair[0]))
        edits = list(_edits(step, group[0], sides, is_formal))
        if not is_copy and any(is_all_it_does(each, group) for each in edits):
            return None
        edits = [x for x in edits if x.slip not in _OF_NAMES or not may_be_equal(x, step)]
        if not is_formal:  # The judge has time for few edits, and there are few of these.
            edits.sort(key=lambda each: not isinstance(each.part, t.Big) or each.slip is not Slip.BRACKETS)
        for number, case in enumerate(group, 1):
            # Each case may take half of what is left, since the first are the likeliest.
            share = allowed if number == len(group) else (meter.spent + allowed) // 2
            for edit in takewhile(lambda _, share=share, meter=meter: meter.spent < share, edits):  # type: ignore[misc]
                if case.glance(edit.mended) is Result.HOLDS and is_earnest(edit, case):
                    return Repair(case, edit)
    return _sibling(step, cases, sides)


def _sibling(step: Step, cases: Sequence[Case], sides: Sequence[int]) -> Repair | None:
    """A name with another subscript, whose definition would bring back letters that the step has lost."""
    bases = [
        each
        for each in cases
        if isinstance(each, FormalCase)
        and each.result is Result.FAILS
        and each.imbalance + bool(each.follows)
    ]
    known = trees.keys(*step.pair, *(each.follows.tree for each in bases if each.follows))
    for given in step.of_kind("definition") if bases and 1 in sides else ():
        if (
            not isinstance(given.subject, t.Sub)
            or trees.key(given.subject) in known
            or step.page.is_stale(given, step.entry)
        ):
            continue
        for path, part, _ in repairs.places(step.pair[1]):
            if (
                c.is_variable(part)
                and t.stem(part) == t.stem(given.subject)
                and len(t.label(part)) < len(t.label(given.subject))
            ):
                edit = Edit(
                    step.pair,
                    1,
                    path,
                    given.subject,
                    f"write {trees.shown(given.subject)} for it",
                    Slip.INDEX,
                )
                for base in bases[:2]:
                    case = replace(base, givens=(*base.givens, given))
                    if (
                        case.result is Result.FAILS
                        and case.glance(edit.mended) is Result.HOLDS
                        and case.confirms(edit.mended)
                    ):
                        return Repair(case, edit)
    return None


def _bare_sides(pair: Pair) -> list[t.Node]:
    """Two calls of one function are compared by their arguments."""
    left, right = map(trees.bare, pair)
    is_one_function = isinstance(left, t.Apply) and isinstance(right, t.Apply) and left.head == right.head
    return [
        each for each in (left, right) if _is_bare(each) and not (is_one_function and trees.size(each) > 8)
    ]


def _is_bare(side: t.Node) -> bool:
    is_unknown = trees.is_operator(side) and not (is_average(side) or is_density(side) or is_law(side))
    return (
        c.is_variable(side)
        or is_unknown
        and isinstance(side, t.Apply)
        and not t.is_a(side.inner, t.Listing, "||")
    )


def _edits(step: Step, case: Case, sides: Sequence[int], is_cheap: bool) -> Iterator[Edit]:
    pair, parts = step.pair, set(t.walk(step.pair[0]))
    known = [each.value for each in step.of_kind("definition", "equation") if each.subject in parts]
    if 1 in sides:
        yield from miscopies(pair, [pair[0], *known], [step.following] if step.following else [])[:12]
    said = [
        each.tree if each is case.follows else each.value
        for each in (*case.givens, case.follows)
        if each and each.kind != "condition"
    ]
    models = {at: t.gathered(t.Listing, [pair[1 - at], *said], ",") for at in sides}
    yield from repairs.edits(
        pair,
        models,
        unlikely=is_cheap
        and (not step.is_first or bool(case.follows) or is_law(pair[0]))
        or getattr(case, "answers_a_law", False),
        in_copies=sum(map(trees.size, pair)) < 30,
    )


def is_erased(found: Repair, lenient: Case) -> bool:
    """Whether a condition saves a step only by erasing the slip, as independence does a covariance."""
    is_weak = any(each.standing is Standing.WEAK for each in lenient.conditions)
    return is_weak or lenient.glance(found.edit.control) is Result.HOLDS


def misstated(cases: Sequence[Case], is_open: Callable[[Given], bool]) -> tuple[Given, Repair] | None:
    """An earlier formula with one edit of which a step would hold."""
    for case in [
        x
        for x in suspects(cases)
        if x.givens and not x.imbalance and not x.follows and x.result is Result.FAILS
    ][:1]:
        allowed, rhs = case.meter.spent + _EFFORT[True], case.step.pair[1]
        for given in (
            x
            for x in case.givens
            if x.kind in ("definition", "equation") and is_open(x) and trees.size(x.value) > 4
        ):
            for edit in repairs.edits((given.value, rhs), {0: rhs}, in_copies=False):
                if case.meter.spent > allowed:
                    return None
                if edit.slip in (Slip.LETTER, Slip.INDEX, Slip.RANGE):
                    continue
                mended = case.revised(given, given.with_value(edit.mended[0]))
                if mended.result is not Result.HOLDS or not mended.confirms(case.step.pair):
                    continue
                if case.revised(given, given.with_value(edit.control[0])).result is not Result.HOLDS:
                    return given, Repair(case, edit)
    return None
