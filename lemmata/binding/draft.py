"""The givens and the claims as trees, while the notations restate them in the few forms that are bound."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from lemmata.binding import notation
from lemmata.binding.declarations import Symbol
from lemmata.binding.notes import Note
from lemmata.syntax import clauses as c
from lemmata.syntax.tree import Node


class Draft:
    def __init__(self, givens: Sequence[Node], asked: Sequence[Node]) -> None:
        self.givens = list(givens)
        self.asked = [[each] for each in asked]  # what has become of each statement that is asked about
        self.consequences: list[Node] = []  # laws that are given for functions of other variables
        self.notes: list[Note] = []
        self.symbols: list[Symbol] = []  # names whose kind only a notation knows
        self.renamed: dict[Node, Node] = {}  # names that a sentence says are other ones
        self._steps: list[Callable[[Node], list[Node]]] = []
        notation.load()
        for _, restate in notation.PASSES:
            restate(self)

    @property
    def claims(self) -> list[Node]:
        return [each for group in self.asked for each in group]

    @property
    def statements(self) -> list[Node]:
        return [*self.givens, *self.consequences, *self.claims]

    @property
    def laws(self) -> list[Node]:
        return [each for each in self.givens if c.classify(each) == "law"]

    @property
    def known(self) -> set[Node]:
        """The variables that have a law or a definition."""
        stating = (each for each in self.givens if c.classify(each) != "domain")
        return {name for each in stating for name in c.introduced_variables(each)}

    @cached_property
    def taken(self) -> set[str]:
        """The letters in use. `spare_letter` adds each one that it hands out."""
        return set().union(*map(c.names, self.statements))

    def change_givens(self, rule: Callable[[Node], list[Node] | None]) -> None:
        """Put what the rule gives in the place of each given that it fits."""
        self.givens = [part for each in self.givens for part in _or_same(rule, each)]

    def change_claims(self, rule: Callable[[Node], list[Node] | None]) -> None:
        self._steps.append(step := partial(_or_same, rule))
        self.asked = [[part for each in group for part in step(each)] for group in self.asked]

    def change_all(self, change: Callable[[Node], Node]) -> None:
        self.givens = list(map(change, self.givens))
        self.consequences = list(map(change, self.consequences))
        self.change_claims(lambda each: [change(each)])

    def restated(self, statement: Node) -> list[Node]:
        """A further statement, after all that was done to those that were asked about."""
        found = [statement]
        for step in self._steps:
            found = [part for each in found for part in step(each)]
        return found


def _or_same(rule: Callable[[Node], list[Node] | None], statement: Node) -> list[Node]:
    return [statement] if (changed := rule(statement)) is None else changed


def _first_fit(rules: Sequence[notation.Rule], draft: Draft, statement: Node) -> list[Node] | None:
    return next((found for rule in rules if (found := rule(draft, statement)) is not None), None)


@notation.restates(notation.Stage.STATEMENTS)
def _restate_each(draft: Draft) -> None:
    draft.change_claims(partial(_first_fit, notation.CLAIM_RULES, draft))
    draft.change_givens(partial(_first_fit, notation.GIVEN_RULES, draft))
