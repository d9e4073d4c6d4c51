"""The places at which a notation takes part in reading. Each file in `notations/` registers itself here.

In the order in which they act: `restates` and the rules that it applies work on trees, before any name is
bound; `states` adds a given to the model; `reads` makes a term; `asserts` makes claims; `finishes` sees all.
A rule that does not fit returns None, and the next one is tried.
"""

from __future__ import annotations

import pkgutil
from collections import defaultdict
from collections.abc import Callable
from enum import IntEnum, auto
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from lemmata.syntax.tree import Node, Relation

if TYPE_CHECKING:
    from derivations.terms import Claim
    from lemmata.binding.draft import Draft
    from lemmata.binding.scope import Scope

N = TypeVar("N", bound=Node)
Restating = Callable[["Draft"], None]
Rule = Callable[["Draft", Node], list[Node] | None]
Stating = Callable[["Scope", Node], bool]
Asserting = Callable[["Scope", Relation], "list[Claim] | None"]
Finishing = Callable[["Scope", list[Any]], list[Any]]


class Stage(IntEnum):
    """When a pass over the whole draft runs."""

    WORDS = auto()
    SHORTHAND = auto()
    NAMES = auto()
    RELEVANCE = auto()
    PROCESSES = auto()
    ALIASES = auto()
    LAWS = auto()
    CONSEQUENCES = auto()
    STATEMENTS = auto()
    TABLES = auto()


PASSES: list[tuple[Stage, Restating]] = []
SHORTHANDS: dict[type[Node], list[Callable[[Any, Any], Node | None]]] = defaultdict(list)
GIVEN_RULES: list[Rule] = []
CLAIM_RULES: list[Rule] = []
STATERS: list[Stating] = []
READERS: dict[type[Node], list[Callable[[Scope, Any], Any]]] = defaultdict(list)
ASSERTERS: list[Asserting] = []
FINISHERS: list[Finishing] = []


def restates(stage: Stage) -> Callable[[Restating], Restating]:
    """A pass that sees all the givens and claims, and may change any."""

    def register(restating: Restating) -> Restating:
        PASSES.append((stage, restating))
        return restating

    return register


def _for_classes(table: dict[type[Node], list[Any]], kinds: tuple[type[Node], ...]) -> Callable[[Any], Any]:
    def register(rule: Any) -> Any:
        for kind in kinds:
            table[kind].append(rule)
        return rule

    return register


def shorthand(*kinds: type[Node]) -> Callable[[Any], Any]:
    """`rule(node, place)` spells out a node of these classes, wherever it stands."""
    return _for_classes(SHORTHANDS, kinds)


def restates_given(rule: Rule) -> Rule:
    """`rule(draft, given)` gives plainer givens in its place."""
    GIVEN_RULES.append(rule)
    return rule


def restates_claim(rule: Rule) -> Rule:
    CLAIM_RULES.append(rule)
    return rule


def states(rule: Stating) -> Stating:
    """`rule(scope, given)` adds a given to the scope's model, and says whether it did."""
    STATERS.append(rule)
    return rule


def reads(*kinds: type[Node]) -> Callable[[Any], Any]:
    """`rule(scope, node)` gives the term of a node of these classes."""
    return _for_classes(READERS, kinds)


def asserts(rule: Asserting) -> Asserting:
    """`rule(scope, link)` gives the claims that one link of a chain makes."""
    ASSERTERS.append(rule)
    return rule


def finishes(rule: Finishing) -> Finishing:
    """`rule(scope, terms)` sees the sides of all the claims, or the query, and gives them back."""
    FINISHERS.append(rule)
    return rule


@cache
def load() -> None:
    """Import the notations. This waits for the first reading, so that they may use the binder themselves."""
    package = import_module("lemmata.binding.notations")
    names = [each.name for each in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")]
    # Rules are tried in the order of their files' names, whichever folder a file is in.
    for name in sorted(names, key=lambda each: each.rpartition(".")[2]):
        import_module(name)
    PASSES.sort(key=lambda each: each[0])
