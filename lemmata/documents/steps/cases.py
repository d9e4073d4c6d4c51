"""What the policy needs of one way to take a step, whether it is evaluated formally or by the judge."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from lemmata.diagnosis.formal import Result
from lemmata.diagnosis.formal.choices import Standing
from lemmata.documents.findings import Outcome
from lemmata.documents.page import Given
from lemmata.documents.steps.step import Step
from lemmata.syntax import clauses as c
from lemmata.syntax.trees import Pair, shown


@dataclass
class Meter:
    """Work is counted and not timed, so that no verdict depends on the machine. A unit is about 5 µs."""

    deadline: float
    spent: int = 0


@dataclass(frozen=True)
class Condition:
    """Something that a case takes for granted, and the page does not state."""

    text: str
    standing: Standing


@dataclass(eq=False)
class Case(ABC):
    step: Step
    meter: Meter
    givens: tuple[Given, ...] = ()
    follows: Given | None = None  # the equation before it, if it is taken for a rearrangement of that
    result: Result = field(default=Result.NO_VALUE, init=False)  # for the step's own sides
    reason: str = field(default="", init=False)  # why it has no value

    @abstractmethod
    def glance(self, pair: Pair) -> Result:
        """How another pair, such as a repaired one, fares at a point or two."""

    @abstractmethod
    def confirms(self, pair: Pair) -> bool:
        """Whether it holds at every point tried."""

    def revised(self, given: Given, new: Given) -> Case:
        """The case with one of its givens changed."""
        return replace(self, givens=tuple(new if each is given else each for each in self.givens))

    @abstractmethod
    def counterexample(self) -> dict[str, Any] | None:
        """A point at which the step fails, if there surely is one."""

    @property
    @abstractmethod
    def letters(self) -> tuple[set[str], set[str]]:
        """What each side depends on."""

    @property
    @abstractmethod
    def notes(self) -> list[str]:
        """How it reads what the page leaves open."""

    @property
    def conditions(self) -> Sequence[Condition]:
        return ()

    @property
    def is_telling(self) -> bool:
        """Whether a failure says something of the step, and not only of how it was read."""
        return not any(
            self.step.page.is_stale(each, self.step.entry) for each in self.givens if each.kind != "condition"
        )

    @property
    def imbalance(self) -> int:
        left, right = self.letters
        return 0 if self.follows else len(left ^ right)

    def outcome(self, status: str, message: str, **details: Any) -> Outcome:
        givens = sorted(filter(None, (*self.givens, self.follows)), key=lambda each: each.entry.order)
        assumptions = list(dict.fromkeys(map(cited, givens)))
        return Outcome(status, message, assumptions=assumptions, conventions=self.notes, **details)


def cited(given: Given) -> tuple[int, int, str]:
    statement, tree = given.entry.statement, c.core(given.tree)
    text = shown(tree)
    if given.kind != "condition":
        text = f"{shown(given.subject)} {'~' if c.signs(tree) == ['~'] else '='} {shown(given.value)}"
    return statement.formula, statement.offsets[-1] if statement.offsets else 0, text
