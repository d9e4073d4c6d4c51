"""How a result is entered in the catalogue: as a model and a question, never as an answer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from inspect import cleandoc
from typing import Any

from derivations.rules import Derivation
from derivations.terms import Claim, Model
from derivations.typeset import Detail


@dataclass(frozen=True)
class Part:
    """One derivation of a result. `text` leads into it, in prose with `$math$`."""

    name: str
    text: str
    derivation: Derivation
    argument: str = ""  # a further step that is made in words, and which no rule checks
    theorem: str = ""  # the classical theorem that the argument rests on
    detail: Detail = "normal"


@dataclass(frozen=True)
class Slip:
    """A formula that is often written and is wrong. The judge must find the counterexample."""

    name: str
    text: str
    model: Model
    claim: Claim


@dataclass(frozen=True)
class NumericPart:
    """A statement with no closed form behind it, which rests on the result's simulation alone."""

    name: str
    text: str


@dataclass(frozen=True)
class Result:
    id: str
    title: str
    topic: str
    statement: str  # prose with `$math$`
    work: Callable[[], Iterator[Part | Slip | NumericPart]]
    headline: tuple[str, ...] = ()  # the parts that state the result, if not simply the opening ones

    @cached_property
    def parts(self) -> tuple[Part | Slip | NumericPart, ...]:
        """Runs the derivations, the first time it is asked."""
        return tuple(self.work())

    def __getitem__(self, name: str) -> Derivation:
        return {part.name: part.derivation for part in self.parts if isinstance(part, Part)}[name]


class Topic:
    """A chapter of the catalogue. Its `result` decorator takes the statement from the docstring."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.results: list[Result] = []

    def result(self, id: str, title: str, headline: tuple[str, ...] = ()) -> Callable[[Any], Result]:
        def enter(work: Any) -> Result:
            statement = " ".join(cleandoc(work.__doc__ or "").split("\n"))
            self.results.append(Result(id, title, self.title, statement, work, headline))
            return self.results[-1]

        return enter
