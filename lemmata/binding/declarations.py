"""What one statement says that a name is. This needs no other statement, and no SymPy."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto

from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.errors import ReadingError
from lemmata.syntax.naming import key_of
from lemmata.syntax.parser import parse
from lemmata.syntax.tree import (
    EMPTY,
    ONE,
    Apply,
    Binary,
    Label,
    Listing,
    Node,
    Relation,
    Sub,
    Sup,
    Word,
    is_a,
    stem,
    walk,
)


class Kind(Enum):
    CONSTANT = auto()
    INDEX = auto()
    SIZE = auto()
    RANDOM = auto()
    DEFINED = auto()
    FUNCTION = auto()
    DENSITY = auto()
    LAW = auto()
    PROCESS = auto()
    QUANTILE = auto()
    OPERATOR = auto()


@dataclass(frozen=True)
class Symbol:
    """A name, and what is said of it. The parts are trees, so each has the place where it is said."""

    name: Node
    kind: Kind
    statement: Node = EMPTY  # that gives it its kind
    law: Node = EMPTY
    value: Node = EMPTY
    domain: Node = EMPTY

    @property
    def key(self) -> str:
        return key_of(self.name)

    @property
    def shape(self) -> tuple[Node, Node] | None:
        """The rows and columns that its domain states."""
        space = self.domain
        while isinstance(space, Sub):
            space = space.base
        if not isinstance(space, Sup) or isinstance(size := space.script, Label):
            return None
        if is_a(size, Binary, "times"):
            return size.left, size.right
        return size, size if stem(space).text in ("S", "Sbb") else ONE

    def merged(self, other: Symbol) -> Symbol:
        """All that two statements say. A law outranks a definition, and either outranks a domain."""
        first, second = sorted((self, other), key=lambda each: _RANK.get(each.kind, 0))
        law, value = first.law or second.law, first.value or second.value
        return replace(first, law=law, value=value, domain=first.domain or second.domain)


_RANK = {Kind.PROCESS: -2, Kind.QUANTILE: -2, Kind.RANDOM: -1, Kind.CONSTANT: 1}


def declared_by(statement: Node) -> list[Symbol]:
    """The names to which a statement gives a law, a meaning or a domain."""
    names, value = c.introduced_variables(statement), c.value_of(statement)
    match c.classify(statement):
        case "law" if isinstance(chain := c.core(statement), Relation):
            kind = Kind.PROCESS if isinstance(c.subject_of(chain), Apply) else Kind.RANDOM
            kind = Kind.DENSITY if kind is Kind.PROCESS and names[0].text in customs.DENSITY else kind
            return [Symbol(each, kind, statement, law=chain.last) for each in names]
        case "domain":
            return [Symbol(each, Kind.CONSTANT, statement, domain=value) for each in names]
        case "definition" if isinstance(call := c.subject_of(statement), Apply):
            return [Symbol(call.head, _kind_of_function(call), statement, value=value)]
        case "definition":
            return [Symbol(each, Kind.DEFINED, statement, value=value) for each in names]
    return []


def _kind_of_function(call: Apply) -> Kind:
    has_parameters = is_a(call.inner, Listing, "|", ";")
    if isinstance(stem(call.head), Word):
        return Kind.LAW if has_parameters else Kind.FUNCTION
    is_density = has_parameters or stem(call.head).text in customs.DENSITY
    return Kind.DENSITY if is_density else Kind.FUNCTION


def laws_used(known: Sequence[str], formulas: Sequence[str]) -> list[str]:
    """Those of the known givens that define a law by its density, where the formulas use it and do not."""
    used = {
        each.text for statement in _statements(formulas) for each in walk(statement) if isinstance(each, Word)
    }
    used -= _laws_defined(formulas)
    return [each for each in known if _laws_defined([each]) & used]


def _laws_defined(texts: Sequence[str]) -> set[str]:
    return {x.key for each in _statements(texts) for x in declared_by(each) if x.kind is Kind.LAW}


def _statements(texts: Sequence[str]) -> Iterator[Node]:
    for text in texts:
        with suppress(ReadingError):  # it is reported when the text is read in earnest
            yield from c.statements(parse(text))
