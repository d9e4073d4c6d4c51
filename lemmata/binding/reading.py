"""How a claim or a query was understood."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from sympy import Basic

from derivations.terms import Claim, Model
from lemmata.binding.notes import Choice, Consequence, Convention, Doubt, Guess, Note, Unused
from lemmata.syntax.errors import ReadingError
from lemmata.syntax.tree import Node

T = TypeVar("T")


@dataclass(frozen=True)
class Link:
    """One relation of a chain, and where its sign stands in the text."""

    claim: Claim
    position: int


@dataclass(frozen=True)
class Reading:
    """A model, with the `links` of a claim or the `term` of a query, and `notes` on how it was read."""

    model: Model
    links: tuple[Link, ...] = ()
    term: Basic | None = None
    notes: tuple[Note, ...] = ()
    holes: tuple[Node, ...] = ()  # parts that could not be read, each taken for an unknown quantity
    reread: Callable[[frozenset[Choice]], Reading] | None = field(default=None, repr=False, compare=False)

    @property
    def claims(self) -> tuple[Claim, ...]:
        return tuple(link.claim for link in self.links)

    def noted(self, kind: type[T]) -> list[T]:
        return [each for each in self.notes if isinstance(each, kind)]

    @property
    def conventions(self) -> tuple[str, ...]:
        """The customs that the notation follows, and what became of givens that are not in the model."""
        return tuple(x.text for x in self.notes if isinstance(x, Convention | Consequence | Unused))

    @property
    def guesses(self) -> tuple[str, ...]:
        return tuple(each.text for each in self.noted(Guess))

    @property
    def ambiguities(self) -> tuple[str, ...]:
        return tuple(each.text for each in self.noted(Choice))

    @property
    def doubts(self) -> tuple[str, ...]:
        return tuple(each.text for each in self.noted(Doubt))

    def rivals(self) -> Iterator[Reading]:
        return (rival for _, rival in self.alternatives())

    def alternatives(self, open_only: bool = False) -> Iterator[tuple[tuple[Choice, ...], Reading]]:
        """The other readings that make sense: each choice made the other way, and then all of them."""
        choices = tuple(each for each in self.noted(Choice) if each.is_open or not open_only)
        for flipped in dict.fromkeys(filter(None, [*((each,) for each in choices), choices])):
            try:
                if self.reread:
                    yield flipped, self.reread(frozenset(flipped))
            except ReadingError:
                continue
