"""Models, which say what is given, and claims, which say what is to be shown."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from sympy import Basic, Eq, MatrixSymbol, Piecewise, S, Symbol, Tuple
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import BooleanFunction

from derivations.terms.binders import Each
from derivations.terms.domains import SIZES, integers
from derivations.terms.facts import Every
from derivations.terms.probability import Conditional, Probability
from derivations.terms.symbols import Call, Entry, Family
from derivations.terms.traversal import children, contains, substitute, subterms, with_children

if TYPE_CHECKING:
    from derivations.laws.law import Law

Relation = Literal["=", "!=", "<", "<=", ">", ">=", "propto"]


@dataclass(frozen=True)
class Claim:
    """`lhs relation rhs`, for all allowed values at which both sides are defined.

    "propto" is in `variables`: the sides differ by a nonzero factor that does not depend on them.
    Between square matrices, an inequality is in the positive semidefinite order.
    """

    lhs: Basic
    relation: Relation
    rhs: Basic
    variables: tuple[Basic, ...] = ()


@dataclass(frozen=True)
class Draw:
    """`variable ~ law`, independently of all else given the random variables that the law mentions.

    The variable is a symbol, a matrix symbol, an entry, a `Column` of entries, or a written-out or block
    column of these. `ranges` holds `(index, lower, upper)` for each index of an entry that runs.
    """

    variable: Basic
    law: Law
    ranges: tuple[tuple[Symbol, Any, Any], ...] = ()

    @property
    def whole(self) -> Basic:
        """All that is drawn, as a condition would list it: x, or x_1, ..., x_N."""
        listed = self.variable
        for index, lower, upper in reversed(self.ranges):
            listed = Each(listed, index, lower, upper)
        return listed

    @cached_property
    def names(self) -> frozenset[Basic]:
        """The symbols and families that this draw makes random."""
        return frozenset(_names(self.variable))

    def conditions_at(self, member: Basic) -> list[Basic]:
        """The facts which say that an entry is one of those that an indexed draw runs over."""
        places = dict(zip(self.variable.indices, member.indices, strict=True))
        facts = (fact for index, *ends in self.ranges for fact in integers(*ends).conditions(index))
        return [substitute(fact, places, evaluate=False) for fact in facts]

    def law_at(self, member: Basic) -> Law:
        """The law of one member of an indexed draw."""
        if not self.ranges:
            return self.law
        return substitute(self.law, dict(zip(self.variable.indices, member.indices, strict=True)))


def _names(variable: Basic) -> list[Basic]:
    if isinstance(variable, Symbol | MatrixSymbol):
        return [variable]
    if isinstance(variable, Entry):
        return [variable.family]
    parts = [variable.body] if hasattr(variable, "body") else children(variable)
    return [name for part in parts for name in _names(part)]


@dataclass(frozen=True)
class Definition:
    """`name` stands for `value`. It is a symbol or matrix symbol, or `a[i]` or `f(x)` with parameters.

    A name is read as its text: under a derivative or a binder it varies with whatever its value mentions.
    """

    name: Basic
    value: Basic

    def value_at(self, term: Basic) -> Basic | None:
        """What `term` stands for, if it is a use of this name."""
        name = self.name
        if isinstance(name, Entry | Call) and isinstance(term, name.head):
            if term.args[0] != name.args[0] or len(term.args) != len(name.args):
                return None
            pairs = list(zip(name.args[1:], term.args[1:], strict=True))
            if any(mine != theirs for mine, theirs in pairs if not mine.free_symbols):
                return None
            return substitute(self.value, {mine: theirs for mine, theirs in pairs if mine.free_symbols})
        return self.value if term == name else None


@dataclass(frozen=True)
class Model:
    """The givens. Definitions may use one another, but never in a circle."""

    draws: tuple[Draw, ...] = ()
    definitions: tuple[Definition, ...] = ()
    facts: tuple[Basic, ...] = ()
    arbitrary: tuple[Basic, ...] = ()  # random variables, families of them, and events, with no stated law
    events: tuple[Basic, ...] = ()  # those of them that are events, if `with_events` has told them apart

    @classmethod
    def of(cls, *givens: Draw | Definition | Basic | Model) -> Model:
        """A model from draws, definitions, facts and other models, in any order."""
        model = cls()
        for given in givens:
            match given:
                case Model():
                    model += given
                case Draw():
                    model += cls(draws=(given,))
                case Definition():
                    model += cls(definitions=(given,))
                case _:
                    model += cls(facts=(given,))
        return model

    def __add__(self, other: Model) -> Model:
        parts = (getattr(self, field.name) + getattr(other, field.name) for field in fields(self))
        return Model(*(tuple(dict.fromkeys(part)) for part in parts))

    def with_events(self, *terms: Basic) -> Model:
        """With the arbitrary symbols marked as events that these terms, or the facts, use only as such."""
        parts = [part for term in (*terms, *self.facts) for part in subterms(self.unfold(term))]
        places = [part.body for part in parts if isinstance(part, Probability)]
        places += [each for part in parts if isinstance(part, BooleanFunction) for each in part.args]
        places += [part.cond for part in parts if isinstance(part, ExprCondPair)]
        if any(each in self.arbitrary for each in places):
            valued = (
                part for part in parts if isinstance(part, Conditional) and not isinstance(part, Probability)
            )
            tested = (
                side
                for part in parts
                if part.is_Relational
                for side in part.args
                if not contains(side, Conditional)
            )
            numbers = set().union(*(each.free_symbols for each in (*valued, *tested)))
            places += [
                each
                for part in parts
                if isinstance(part, Probability)
                for each in part.given
                if each not in numbers
            ]
        return self + Model(events=tuple(each for each in self.arbitrary if each in places))

    @cached_property
    def random(self) -> frozenset[Basic]:
        return frozenset(self.arbitrary).union(*(draw.names for draw in self.draws))

    @cached_property
    def implied_facts(self) -> tuple[Basic, ...]:
        """What the draws imply: parameters lie in their domains and values in their supports."""
        facts = []
        for draw in self.draws:
            indices = [index for index, _, _ in draw.ranges]
            law, support = draw.law, draw.law.support
            domains = [*zip(law.parameters.values(), law.args, strict=True), (support, draw.variable)]
            further = [fact for domain, value in domains for fact in domain.consequences(value)]
            # A fact about every index would reach a member that has a law of its own.
            kin = (each.law.support for each in self.draws if indices and each.names & draw.names)
            values = support.conditions(draw.variable) if all(each == support for each in kin) else []
            for fact in law.conditions() + values + further:
                running = [index for index in indices if index in fact.free_symbols]
                facts.append(Every(fact, *running) if running else fact)
            for _, _, upper in draw.ranges:
                sizes = (
                    each for each in S(upper).free_symbols if each not in indices and each not in self.random
                )
                plain = (
                    each for each in sizes if not isinstance(each, Family)
                )  # n_i is a size, and n is not
                facts += [fact for size in plain for fact in SIZES.conditions(size)]
        return tuple(dict.fromkeys(facts))

    @cached_property
    def recurrences(self) -> dict[Family, Eq]:
        """The facts that give each member of a family from earlier ones, as x_t = a x_{t-1} + b does."""
        steps = (x.subject for x in self.facts if isinstance(x, Every) and isinstance(x.subject, Eq))
        own = (x for x in steps if isinstance(x.lhs, Entry) and x.lhs.family in families(self.unfold(x.rhs)))
        return {each.lhs.family: each for each in own if each.lhs.family not in self.arbitrary}

    def first_member(self, family: Family) -> Entry | None:
        """The earliest member that has a value or a law of its own."""
        names = (*(each.name for each in self.definitions), *(each.variable for each in self.draws))
        own = (x for x in names if isinstance(x, Entry) and x.family == family and x.indices[0].is_Integer)
        return min(own, key=lambda each: each.indices[0], default=None)

    def later_members(self, term: Basic) -> list[Entry]:
        """The entries in `term` whose values follow from a recurrence."""
        entries = (each for each in subterms(term) if isinstance(each, Entry)) if self.recurrences else ()
        return [x for x in entries if x.family in self.recurrences and x != self.first_member(x.family)]

    def mentions(self, term: Basic) -> set[Basic]:
        """The variables that `term` is made from, through defined names and recurrences."""
        if term not in self._mentioned:
            whole = self.unfold(term)
            self._mentioned[term] = frozenset(whole.free_symbols | self.behind_recurrences(whole))
        return set(self._mentioned[term])

    @cached_property
    def _mentioned(self) -> dict[Basic, frozenset[Basic]]:
        return {}

    def behind_recurrences(self, term: Basic) -> set[Basic]:
        """The variables in the steps and the starting values of each recurrence that `term` rests on."""
        found: set[Basic] = set()
        pending = [each.family for each in self.later_members(term)]
        for family in pending:
            step = self.recurrences[family]
            starts = (x.value for x in self.definitions if family in families(x.name))
            sources = self.unfold(step.rhs).free_symbols - Tuple(*step.lhs.indices).free_symbols
            sources |= self.unfold(Tuple(*starts)).free_symbols
            found |= sources
            pending += [each for each in sources if each in self.recurrences and each not in pending]
        return found

    def draw_of(self, variable: Basic) -> Draw | None:
        """The draw that gives `variable` its law. An entry's index is not checked against the range."""
        exact = next((draw for draw in self.draws if draw.variable == variable and not draw.ranges), None)
        name = variable.family if isinstance(variable, Entry) else variable
        owners = (
            draw
            for draw in self.draws
            if name in draw.names and (draw.ranges or not isinstance(draw.variable, Entry))
        )
        return exact or next(owners, None)

    def meaning(self, term: Basic) -> Basic | None:
        """What a defined name stands for."""
        values = (definition.value_at(term) for definition in self.definitions)
        value = next((value for value in values if value is not None), None)
        if value is None or not isinstance(term, Entry) or term.is_Matrix or len(term.indices) != 1:
            return value
        # Beside a_0 = 5, a_i = i does not hold at every i.
        own = [
            (each.value, Eq(term.indices[0], each.name.indices[0]))
            for each in self.definitions
            if isinstance(each.name, Entry) and each.name == term.family[each.name.indices[0]]
            if each.name.indices[0].is_Integer and not term.indices[0].is_Integer
        ]
        return Piecewise(*own, (value, True)) if own else value

    def unfold(self, term: Basic, evaluate: bool = True) -> Any:
        """`term` with every defined name written out. Unless `evaluate` is set, y/y does not become 1."""
        if not self.definitions:
            return term
        if (term, evaluate) not in self._unfolded:
            self._unfolded[term, evaluate] = self._unfold(term, evaluate)
        return self._unfolded[term, evaluate]

    @cached_property
    def _unfolded(self) -> dict[tuple[Basic, bool], Basic]:
        return {}

    def _unfold(self, term: Basic, evaluate: bool) -> Basic:
        parts = children(term)
        changed = [self.unfold(part, evaluate) for part in parts]
        if changed != list(parts):
            term = with_children(term, changed, evaluate)
        meaning = self.meaning(term)
        return term if meaning is None else self.unfold(meaning, evaluate)

    def is_random(self, term: Basic) -> bool:
        """Whether `term` mentions a random variable, even through a name or inside an expectation."""
        return not self.random.isdisjoint(self.mentions(term))


def families(term: Basic) -> set[Family]:
    return {each.family for each in subterms(term) if isinstance(each, Entry)}
