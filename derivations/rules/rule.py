"""A rule: one named fact of mathematics, as a pure function on terms."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from derivations.terms import Relation

RULES: dict[str, Rule] = {}


@dataclass(frozen=True, eq=False)
class Rule:
    """`apply(term, context, *witness)` gives what `term` may be rewritten to, or None if it does not fit.

    A witness is a proposal from a tactic (a root, a law, a lemma) and is never believed: the rule checks it.
    Side conditions go through `context.require`.
    """

    name: str
    reason: str  # a few words for the margin of a derivation
    identity: str  # in LaTeX
    apply: Callable[..., Any]
    relation: Relation = "="
    theorem: str = ""  # the classical theorem that it takes on trust, if any
    minor: bool = False  # a book would not give it a line of its own
    alone: bool = False  # it moves the variable of an integral or series, so must not act on one of several

    def __reduce__(self) -> Any:
        return _named, (self.name,)

    def __repr__(self) -> str:
        return self.name


def _named(name: str) -> Rule:
    return RULES[name]


def rule(reason: str, identity: str, **traits: Any) -> Callable[[Callable[..., Any]], Rule]:
    """Add a function to the trusted rules."""

    def register(function: Callable[..., Any]) -> Rule:
        name = function.__name__
        if name in RULES:
            raise ValueError(f"there is already a rule named {name}")
        RULES[name] = Rule(name, reason, identity, function, **traits)
        return RULES[name]

    return register
