"""A rule: one named fact of mathematics, as a pure function on terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from itertools import chain, repeat
from typing import Any

from sympy import Basic, Expr

from derivations.terms import Relation

RULES: dict[str, Rule] = {}


class Kind(Enum):
    DEFINITION = "definition"  # what a notation means
    INFERENCE = "inference"  # what follows from the definitions in a line or two
    THEOREM = "theorem"  # a classical result, taken on trust and named in every proof that cites it


class Misfit(Exception):
    """A term or a witness is not of the form that a rule speaks of."""


def need(condition: Any) -> Any:
    """Give up on the rule unless `condition` is true, and hand it back."""
    if not condition:
        raise Misfit
    return condition


@dataclass(frozen=True, eq=False)
class Rule:
    """`apply(term, context, *witness)` gives what `term` may be rewritten to.

    A witness is a proposal from a tactic (a root, a law, a lemma) and is never believed. Its kind, like the
    term's, is checked against the function's annotations; the function checks the rest, by `need` for the
    form and by `context.require` for a side condition that a reader should be told of.
    """

    name: str
    reason: str  # a few words for the margin of a derivation
    identity: str  # in LaTeX
    apply: Callable[..., Any]
    kinds: tuple[Any, ...] = ()  # of the arguments of `apply`; the last stands for any further ones
    relation: Relation = "="
    theorem: str = ""  # the classical theorem that it takes on trust, if any
    minor: bool = False  # a book would not give it a line of its own
    defines: bool = False  # it only says what a notation means
    method: bool = False  # its theorem is a way of working, so the result is more than the theorem restated
    keeps_defined: bool = False  # by its own mathematics, its result has a value wherever the term has
    checks_witnesses: bool = False  # it says itself where its witnesses must have values
    cites: bool = False  # its result is a lemma's, whose own steps have been guarded
    settles: bool = False  # it shows that the limits in its result exist
    unfolds: bool = False  # it sees through names and laws, so may act on a binder that conceals its variable

    @property
    def kind(self) -> Kind:
        return Kind.THEOREM if self.theorem else Kind.DEFINITION if self.defines else Kind.INFERENCE

    def is_about(self, term: Any) -> bool:
        """Whether the rule is for this kind of term, and not for terms of any kind."""
        return isinstance(term, self.kinds[0]) and self.kinds[0] not in (Basic, Expr)

    def works_out(self, term: Any) -> bool:
        """A rule for evaluating an integral, a mean or an optimum shows that it exists if the result does."""
        return self.relation == "=" and self.is_about(term)

    def fits(self, *arguments: Any) -> bool:
        return all(map(isinstance, arguments, chain(self.kinds, repeat(self.kinds[-1]))))

    def saying(self, reason: str, minor: bool = False) -> Rule:
        """The same rule, with another reason for the reader."""
        return replace(self, reason=reason, minor=minor)

    def __reduce__(self) -> Any:
        return _named, (self.name, self.reason, self.minor)

    def __repr__(self) -> str:
        return self.name


def _named(name: str, reason: str, minor: bool) -> Rule:
    known = RULES[name]
    return known if (reason, minor) == (known.reason, known.minor) else known.saying(reason, minor)


def _add(made: Rule) -> Rule:
    if RULES.setdefault(made.name, made) is not made:
        raise ValueError(f"there is already a rule named {made.name}")
    return made


def _kinds(function: Any) -> tuple[Any, ...]:
    return tuple(kind for name, kind in function.__annotations__.items() if name != "return")


def rule(reason: str, identity: str, **traits: Any) -> Callable[[Any], Rule]:
    """Add a function to the trusted rules."""
    return lambda check: _add(Rule(check.__name__, reason, identity, check, _kinds(check), **traits))


def rules(relations: Iterable[Any], reason: str, identity: str, **traits: Any) -> Callable[[Any], Any]:
    """Add a table of rules by relation. The function takes the relation first, and @ stands for it."""

    def one(check: Any, relation: Relation) -> Rule:
        name, apply = f"{check.__name__}[{relation}]", partial(check, relation)
        return _add(Rule(name, reason, identity, apply, _kinds(check)[1:], relation, **traits))

    return lambda check: {relation: one(check, relation) for relation in relations}
