"""The search for givens and readings under which a step holds formally."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import count
from typing import Any

import numpy as np

from lemmata.diagnosis.formal import Bench, Choice, Kind, Result
from lemmata.diagnosis.formal.choices import Standing
from lemmata.diagnosis.formal.survey import family, plain, variables
from lemmata.diagnosis.scope import bound_variables
from lemmata.documents.page import Given, is_law
from lemmata.documents.steps.cases import Case, Condition, Meter
from lemmata.documents.steps.rewriting import applicable, differentiated, written_in
from lemmata.documents.steps.step import Step
from lemmata.syntax import clauses as c
from lemmata.syntax import tree as t
from lemmata.syntax import trees
from lemmata.syntax.trees import Pair, shown

_MOST_READINGS = 20
_MOST_EFFORT = 20_000
_MOST_WRITTEN = 8
_FURTHEST = 7  # unexplained letters, givens and choices together
# Under these nothing that holds comes to fail, so they are all made at once, and then taken back one by one.
_WIDENING = {
    Kind.ONE_SIZE,
    Kind.EQUAL_LIMITS,
    Kind.DIMENSION,
    Kind.SAMPLE_MEAN,
    Kind.LOGISTIC,
    Kind.PARAMETERS_IMPLIED,
    Kind.ONLY_CAPITALS_RANDOM,
    Kind.DENSITY,
    Kind.INDEPENDENT,
    Kind.SYMMETRIC,
    Kind.NOT_RANDOM,
}


@dataclass(eq=False)
class FormalCase(Case):
    """`givens` are written into the sides in order, except `constraints`, which the points satisfy."""

    choices: frozenset[Choice] = frozenset()
    constraints: tuple[Given, ...] = ()

    def __post_init__(self) -> None:
        self.written = [each for each in self.givens if each not in self.constraints]
        self.pair = self.prepared(self.step.pair)
        said = (*self.constraints, *[self.follows] * bool(self.follows))
        premises = [written_in((each.subject, each.value), self.written) for each in said if each]
        sign = {":=": "=", "=:": "=", "~": "="}.get(self.step.sign.text, self.step.sign.text)
        self.bench = Bench(self.pair, sign, self.step.facts, self.choices, premises)
        self.meter.spent += 3 * len(self.bench.survey.parts)
        self.result = self._compared(self.pair, 1)
        if self.result in (Result.HOLDS, Result.EMPTY):
            self.result = self._thoroughly(self.pair)
        self.reason = self.bench.reason

    def prepared(self, pair: Pair) -> Pair:
        return written_in(differentiated(pair), self.written)

    def _compared(self, pair: Pair, *options: Any) -> Result:
        before = self.bench.effort
        result = self.bench.compare(pair, *options)
        self.meter.spent += 25 + self.bench.effort - before
        return result

    def _thoroughly(self, pair: Pair) -> Result:
        """Values between 0 and 1 hide a kink, so a formula that may have one is tried on the whole line."""
        is_kinked = any(map(_may_have_kink, self.bench.survey.parts))
        result = self._compared(pair, 8 if is_kinked or self.has_branch else 4)
        if (
            result is Result.HOLDS
            and is_kinked
            and self._compared(pair, 8, True) in (Result.FAILS, Result.MIXED)
        ):
            return Result.MIXED
        return result

    def glance(self, pair: Pair) -> Result:
        return self._compared(self.prepared(pair), 1)

    def confirms(self, pair: Pair) -> bool:
        return self._thoroughly(self.prepared(pair)) is Result.HOLDS

    @property
    def holds(self) -> bool:
        """That both sides vanish counts only if one is written as zero, or nothing is made up."""
        is_meant = (
            t.ZERO in self.step.pair
            or not self.has_slope
            and (self.is_exact and not self.conditions or not self.choices and not self.givens)
        )
        return (
            self.result is Result.HOLDS or self.result is Result.EMPTY and is_meant and self.bench.sign == "="
        )

    def choosing(self, *choices: Choice) -> FormalCase:
        return replace(self, choices=self.choices | set(choices))

    def widened(self) -> Iterator[FormalCase]:
        """The case itself, with the choices that can only help, and then with numbers for its arrays."""
        yield (case := self)
        for _ in range(2):
            if more := [each for each in case.bench.choices.open if each.kind in _WIDENING]:
                wider = case.choosing(*more)
                if wider.result in (Result.NO_VALUE, Result.UNDEFINED, Result.EMPTY) and not wider.holds:
                    wider = case.choosing(*(each for each in more if each.kind.standing is Standing.CUSTOM))
                yield (case := wider)
        if Choice(Kind.NUMBERS) in case.bench.choices.open:
            yield case.choosing(Choice(Kind.NUMBERS))

    def least(self) -> FormalCase:
        """A case that holds, without each choice and given that it can do without."""
        case = self
        for choice in sorted(
            self.choices, key=lambda each: (-each.kind.standing.value, each.kind.name, each.name)
        ):
            case = fewer if (fewer := replace(case, choices=case.choices - {choice})).holds else case
        for given in self.givens[::-1] if len(self.givens) > 1 else ():
            rest = tuple(each for each in case.givens if each is not given)
            fewer = replace(case, givens=rest, constraints=tuple(x for x in case.constraints if x in rest))
            case = fewer if fewer.holds else case
        return case

    def least_for(self, mended: Pair) -> FormalCase:
        """The case without what a repair of the step does not need."""
        least = replace(self, step=self.step.between(*mended))
        least = replace(least.least(), step=self.step) if least.holds else self
        return least if least.result is self.result else self

    @property
    def ambiguous(self) -> list[Choice]:
        return [each for each in self.choices if each.kind not in _WIDENING and each.kind is not Kind.NUMBERS]

    @property
    def reading(self) -> object:
        """What it has in common with the cases that differ from it only in leniency."""
        return self.givens, self.follows, frozenset(self.ambiguous), Choice(Kind.NUMBERS) in self.choices

    @property
    def has_slope(self) -> bool:
        return self.bench.survey.has_slope

    @property
    def has_branch(self) -> bool:
        """Whether it takes a root or an inverse function, which undoes another on part of the line only."""
        return any(isinstance(x, t.Root) or x.text.startswith("arc") for x in self.bench.survey.parts)

    @property
    def is_exact(self) -> bool:
        """Whether nothing in it had to be made up but the values of its letters."""
        return not self.bench.choices.has_made_up

    @cached_property
    def letters(self) -> tuple[set[str], set[str]]:
        left, right = (_letters(self.bench.explicit(side)) for side in self.pair)
        return left, right

    @property
    def conditions(self) -> Sequence[Condition]:
        is_stated = self.step.entry.cues.independence or any(x.states_independence for x in self.step.context)
        square = [Condition("its matrices are square", Standing.WEAK)] * self.bench.survey.has_projection
        return square + [
            Condition(str(each), each.kind.standing)
            for each in sorted(self.choices, key=str)
            if each.kind.standing is not Standing.CUSTOM and not (each.kind is Kind.INDEPENDENT and is_stated)
        ]

    @property
    def notes(self) -> list[str]:
        conditions = {each.text for each in self.conditions}
        notes = sorted(str(each) for each in self.choices if str(each) not in conditions)
        is_partial = (
            self.holds
            and self.has_branch
            and self._compared(self.pair, 8, True) in (Result.FAILS, Result.MIXED)
        )
        return notes + ["its letters are positive"] * is_partial

    def counterexample(self) -> dict[str, Any] | None:
        if self.result is Result.UNDEFINED:
            is_nowhere = (self.is_exact or t.Dots("dots") in self.bench.survey.parts) and self._compared(
                self.pair, 8, True
            ) is Result.UNDEFINED
            return {"values": {}, "left": None, "right": None, "note": self.reason} if is_nowhere else None
        if self.result is not Result.FAILS or self._compared(self.pair, 4) is not Result.FAILS:
            return None
        found = self.bench.witness()
        values = {shown(name) or t.label(name): _shown(value) for name, value in found.values.items()}
        note = "" if self.is_exact else "with made-up functions, laws and ranges"
        return {"values": values, "left": _shown(found.left), "right": _shown(found.right), "note": note}


def _shown(value: Any) -> str | None:
    if isinstance(value, np.ndarray):
        return str(np.round(value.squeeze(), 4).tolist())
    return None if value is None else f"{value:.6g}"


def _may_have_kink(node: t.Node) -> bool:
    return t.is_a(node, t.Group, "||", "‖‖") or node.text in ("max", "min", "sign", "sgn", "abs", "cases")


@lru_cache(maxsize=4096)
def _letters(side: t.Node) -> set[str]:
    """Its free variables and unknown functions. An entry, a vector and their matrix count as one."""
    bound = {family(each) for part in t.walk(side) for each in bound_variables(part)}
    bound |= {family(x) for part in t.walk(side) if c.is_link(part, "~") for x in variables(part)}
    names = {family(each)[0].replace("bar", "") for each in variables(side) if family(each) not in bound}
    heads = (
        t.stem(x.head).text
        for x in t.walk(side)
        if isinstance(x, t.Apply) and trees.is_operator(x) and not is_law(x)
    )
    names |= {each for each in heads if each not in ("E", "Ebb", "Var", "Cov", "KL", "H", "p", "P", "Pr")}
    return {plain(each).lower() for each in names} - {"e", "pi", "i", "0", "1", "const"}


def formal_cases(step: Step, meter: Meter, needs_a_given: bool = False) -> list[FormalCase]:
    """The cases tried, the best balanced first. If one holds, it comes first, and has nothing to spare."""
    said = [each for each in step.of_kind("definition", "equation") if not isinstance(each.subject, t.Number)]
    ticket, allowed = count(), meter.spent + _MOST_EFFORT
    start = FormalCase(step, meter)
    waiting: list[tuple[float, int, dict[str, Any]]] = [(-1, next(ticket), {})]
    seen: set[object] = set()
    tried: list[FormalCase] = []
    conditional: FormalCase | None = None
    while waiting and len(seen) < _MOST_READINGS and meter.spent < allowed:
        cost, _, options = heapq.heappop(waiting)
        if cost > _FURTHEST:
            break
        pair = written_in(
            step.pair, [x for x in options.get("givens", ()) if x not in options.get("constraints", ())]
        )
        identity = (
            pair,
            options.get("choices") or None,
            options.get("follows"),
            options.get("constraints") or None,
        )
        if identity in seen:
            continue
        seen.add(identity)
        case = replace(start, **options) if options else start
        is_allowed = case.givens or case.follows or not needs_a_given
        for wide in case.widened() if is_allowed else ():
            if wide.holds:
                least = wide.least()
                if not least.conditions:
                    return [least]
                conditional = min(conditional or least, least, key=_leniency)
                break
            tried.append(wide)
        asked = [each for wide in (case, *tried[-1:]) for each in wide.bench.choices.open]
        for cost, change in _next_cases(case, pair, said, asked):
            heapq.heappush(waiting, (cost, next(ticket), options | change))
    tried.sort(key=lambda each: (each.imbalance, len(each.givens) + len(each.ambiguous)))
    return [*[conditional] * bool(conditional), *tried] or [start]  # type: ignore[list-item]


def _leniency(case: FormalCase) -> tuple[int, int]:
    return max(each.standing.value for each in case.conditions), len(case.conditions)


def _imbalance(pair: Pair) -> int:
    return len(_letters(pair[0]) ^ _letters(pair[1]))


def _next_cases(
    case: FormalCase, pair: Pair, said: list[Given], asked: list[Choice]
) -> Iterator[tuple[float, dict[str, Any]]]:
    """Each case that differs in one thing, with how far down the list it goes."""
    step, depth = case.step, 0.4 * len(case.givens) + 1.0 * len(case.choices)
    found = (
        list(applicable(pair, [x for x in said if x not in case.givens]))
        if len(case.givens) < _MOST_WRITTEN
        else []
    )
    groups = [[given] for given, _ in found[:10]] + [[given for given, is_alone in found if is_alone]]
    for group in filter(None, groups):
        far = sum(not each.is_near(step.entry) for each in group)
        yield _imbalance(written_in(pair, group)) + depth + 0.4 + far, {"givens": (*case.givens, *group)}
    for given, _ in found[:4]:  # a chain offers several values for its subject
        for value in (
            each for each in given.sides[1:-1][:2] if each != given.subject and each != given.value
        ):
            other = given.with_value(value)
            if not any(each.entry is given.entry for each in case.givens):
                yield _imbalance(written_in(pair, [other])) + depth + 0.8, {"givens": (*case.givens, other)}
    own = _imbalance(pair)
    for choice in dict.fromkeys(asked):
        if choice.kind not in _WIDENING and choice.kind is not Kind.NUMBERS:
            is_silent = choice.kind.standing is not Standing.CUSTOM
            yield 1.5 * own + depth + 1 + is_silent, {"choices": case.choices | {choice}}
    if step.entry.cues.binary and not case.choices:
        for name in dict.fromkeys(family(each)[0] for side in pair for each in variables(side)):
            yield own + depth + 2, {"choices": frozenset([Choice(Kind.BINARY, name)])}
    if not case.follows and not case.constraints:
        if step.equation_before and len(case.givens) < 2 and not case.choices:
            yield depth, {"follows": step.equation_before}
        known = trees.letters(*pair)
        near = (x for x in step.of_kind("equation") if x.is_near(step.entry) and x not in case.givens)
        for given in [
            x
            for x in near
            if x.letters and x.letters <= known and trees.size(x.tree) < 40 and not trees.is_call(x.subject)
        ][: 2 * (not case.choices and not own)]:
            yield own + depth + 1, {"givens": (*case.givens, given), "constraints": (given,)}
