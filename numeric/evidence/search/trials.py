"""A claim tried at one point."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq

from numeric.evidence.points.drawing import Cell
from numeric.evidence.points.point import Point
from numeric.evidence.search.comparison import Comparison
from numeric.evidence.search.questions import OneSided, Question
from numeric.evidence.search.satisfying import holds, settle
from numeric.evidence.values.scalars import whole
from numeric.evidence.values.work import Divergent, NoValue, OutOfWork, ShapeClash, Undefined, work


@dataclass(frozen=True)
class Plan:
    """How hard to look. Costs are in steps of work."""

    least_points: int  # go on until this many hold, while the budget lasts
    most_points: int
    cheap: int  # the scale of what one of the further searches may cost
    patient: int  # below this cost, go on to the least points
    budget: int
    per_point: int
    simulates: bool


@dataclass(eq=False)
class Trial:
    point: Point
    cells: list[Cell] = field(default_factory=list)  # those that the claim read
    comparison: Comparison | None = None
    problem: Exception | None = None
    methods: frozenset[str] = frozenset()
    cost: int = 0
    lengths: dict[Any, int] = field(default_factory=dict)  # the most terms that each sum had
    crosses: bool = False  # whether the sides meet between the point and one a hair away

    @property
    def fails(self) -> bool:
        return self.comparison is not None and self.comparison.finding == "fails"

    @property
    def ties(self) -> bool:
        return self.comparison is not None and self.comparison.finding == "tie"

    @property
    def gap(self) -> OneSided | None:
        """A made-up chance of zero makes none, since the logarithm of that is never meant to be taken."""
        if not isinstance(self.problem, OneSided):
            return None
        weights = (self.point.cells.get(cell) for cell in self.cells if cell.part[:1] == ("weight",))
        return None if any(each == 0 for each in weights) else self.problem

    @property
    def diverges(self) -> bool:
        return isinstance(self.gap.error if self.gap else self.problem, Divergent)

    @property
    def is_typical(self) -> bool:
        return self.point.style.numbers == "tame" and min(self.sizes.values(), default=2) > 1

    @property
    def numbers(self) -> dict[Cell, fmpq]:
        """The exact scalars that the claim read, but for those of made-up laws and functions."""
        return {x: value for x in self.cells if not x.part and type(value := self.point.cells.get(x)) is fmpq}

    @property
    def sizes(self) -> dict[str, int]:
        traits, values = self.point.setting.traits, self.point.cells
        sizes = {
            c.name.name: whole(values.get(c))
            for c in self.cells
            if traits[c.name].size and traits[c.name].whole and not c.part
        }
        return {name: size for name, size in sizes.items() if size is not None}


class Unsatisfied(Exception):
    pass


class Bench:
    """Runs trials of one question, each within its allowance."""

    def __init__(self, question: Question, plan: Plan) -> None:
        self.question, self.setting, self.plan = question, question.setting, plan
        self.smallest_simulated = math.inf

    def run(self, point: Point, repair: bool = True) -> Trial:
        trial, tame = Trial(point), point.style.is_ordinary
        essential = tame and max(point.style.sizes) <= 4
        allowance = self.plan.per_point if essential or work.careful else self.plan.per_point // 4
        work.start_afresh()
        before, work.spent = work.spent, work.spent + 50
        work.may_simulate = tame and self.plan.simulates
        work.exact_steps = allowance * (4 if work.careful else 1) // (3 if work.may_simulate else 1)
        if self._needed_simulation(point):
            work.exact_steps //= 10
        try:
            with work.allowance(allowance * (4 if work.careful else 1)):
                self._evaluate(trial, repair)
        except (NoValue, ShapeClash, OutOfWork, Unsatisfied) as problem:
            trial.comparison, trial.problem = None, problem
        trial.methods, trial.cost = frozenset(work.methods), work.spent - before
        trial.lengths = work.lengths
        if "simulation" in trial.methods:
            self.smallest_simulated = min(self.smallest_simulated, max(point.style.sizes))
        return trial

    def _needed_simulation(self, point: Point) -> bool:
        """Whether an exact value was out of reach at sizes that were no larger."""
        return not work.careful and self.smallest_simulated <= max(point.style.sizes)

    def _evaluate(self, trial: Trial, repair: bool) -> None:
        point = trial.point
        for _ in range(4):
            if not (settle(point) if repair else holds(point)):
                raise Unsatisfied
            known, point.read = point.member_count, {}
            problem = None
            try:
                trial.comparison = self.question.ask(point)
            except (Undefined, ShapeClash) as error:
                problem = error
            finally:
                trial.cells = list(point.read)
            # The claim may have used members of a family that the givens had not yet been applied to.
            if known == point.member_count or holds(point):
                if problem:
                    raise problem
                return
        raise Unsatisfied
