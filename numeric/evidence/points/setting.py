"""What the judge works out about a model once, before any point is chosen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import product
from typing import Any

from sympy import (
    Abs,
    And,
    Basic,
    BlockMatrix,
    Eq,
    Identity,
    Inverse,
    Le,
    Lt,
    MatAdd,
    MatMul,
    MatrixSymbol,
    Not,
    Or,
    Pow,
    Rational,
    S,
    Symbol,
    Transpose,
)
from sympy import OneMatrix as Ones
from sympy import ZeroMatrix as Zeros
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from derivations.laws import Written
from derivations.terms import Call, Entry, Every, Family, Model, subterms
from derivations.terms.distributions import Span, Unstated


@lru_cache(maxsize=4096)
def free_in(term: Basic) -> frozenset[Basic]:
    return frozenset(term.free_symbols)


def name_of(term: Basic) -> Any:
    """The symbol, family or function name under which a variable's values are kept."""
    if isinstance(term, MatrixElement):
        return name_of(term.parent)
    return term.args[0] if isinstance(term, Entry | Call) else term


def _is_variable(term: Basic) -> bool:
    return isinstance(name_of(term), Symbol | MatrixSymbol | Family)


@dataclass(frozen=True)
class Bound:
    """A fact that bounds one variable by others that are chosen before it."""

    subject: Basic
    indices: tuple[Basic, ...]  # those that run
    limit: Basic
    above: bool  # whether the variable lies above the limit
    strict: bool


@dataclass
class Traits:
    """What is plain from the facts about the values of one name."""

    bounds: list[Bound] = field(default_factory=list)
    whole: bool = False
    size: bool = False  # it gives the length of a sum, a sample or a vector
    symmetric: bool = False
    definite: bool = False
    semidefinite: bool = False
    in_definite: bool = False  # it is added on the diagonal of a definite matrix, so may well be one itself


class Setting:
    def __init__(
        self,
        model: Model,
        subjects: Sequence[Basic],
        extra_facts: Sequence[Basic] = (),
        waived: Collection[Basic] = (),
    ) -> None:
        """`waived` are facts that the laws imply, and that need not hold."""
        self.model, self.subjects = model, subjects
        self.smooth = False  # whether every arbitrary variable that may be continuous is made so
        self.heavy = False  # whether those that are unbounded then have a power-law tail
        self.is_bound = False  # whether the claim is an inequality
        self.definitions: dict[Any, list[t.Definition]] = defaultdict(list)
        for definition in model.definitions:
            self.definitions[name_of(definition.name)].append(definition)
        self.draws: dict[Any, list[t.Draw]] = defaultdict(list)
        for draw in sorted(model.draws, key=lambda draw: bool(draw.ranges)):
            for name in draw.names:
                self.draws[name].append(draw)
        self.arbitrary = {name_of(each) for each in model.arbitrary} - set(self.draws) - set(self.definitions)
        self.random = self.arbitrary | set(self.draws)
        stated = [part for fact in (*model.facts, *extra_facts) for part in clauses(fact)]
        stated = [self._as_equation(fact) for fact in stated]
        self.independences = [fact for fact in stated if t.contains(fact, t.Independent)]
        copies = [
            fact for fact in stated if all(isinstance(x, t.LawOf) for x in core_of(fact).args or [None])
        ]
        self.originals: dict[Any, Basic] = {}  # whose law a name shares
        for original, copy in ([side.body for side in core_of(fact).args] for fact in copies):
            first, second = (self.originals.setdefault(name_of(each), each) for each in (original, copy))
            self.originals |= {name: first for name, each in self.originals.items() if each == second}
        stated = [fact for fact in stated if fact not in self.independences + copies]
        self._define_recurrences(stated)
        # A sign of f(x) or f'(x) is most likely meant for every x. An equation may or may not be.
        general = {fact: places for fact in stated if (places := self._places_of_functions(fact))}
        stated += [Every(fact, *places) for fact, places in general.items() if not isinstance(fact, Eq)]
        self.has_functional_equation = any(
            isinstance(fact, Eq) and not self._is_only_rearranged(fact, stated) for fact in general
        ) or any(map(self._is_about_any_value, stated))
        implied = [
            fact for fact in (*model.implied_facts, *self._total_masses()) if fact not in (*stated, *waived)
        ]
        self.facts = [*stated, *implied]
        self.facts += [symmetry for fact in self.facts for symmetry in _symmetries(fact)]
        self.traits: dict[Any, Traits] = defaultdict(Traits)
        self._mentions: dict[Basic, frozenset[Basic]] = {}
        self.patterns: dict[Basic, list[Any]] = {}  # the indexed terms in each `Every`, once looked for
        self._find_sizes()
        for node in self.nodes if self.arbitrary else ():
            for subject, value in valued(node, exactly=True):
                if not self.summed.isdisjoint(
                    free_in(value) - {i for e in subterms(value) if isinstance(e, Entry) for i in e.indices}
                ):
                    for name in self.mentions(subject) & self.arbitrary:
                        self.traits[name].whole = True  # a sum over its values must meet them all
        for fact in self.facts:
            self._note_kind(core_of(fact))
        for fact in self.facts:
            self._note_bound(fact, implied=fact not in stated)
        self._leave_room()

    def _as_equation(self, fact: Basic) -> Basic:
        """Events that are independent given C need not be so given its complement, as variables would be."""
        if not isinstance(fact, t.Independent) or len(fact.args[0]) + len(fact.args[1]) != 2:
            return fact
        (first,), (second,), given = fact.args
        events = set(self.model.with_events(*self.subjects).events) & self.arbitrary
        parts = (first, second, *given)
        if not all(free_in(part) <= events for part in parts) or {first, second} <= events and not given:
            return fact
        both, *each = (t.Probability(event, given=given) for event in (And(first, second), first, second))
        return Eq(both, each[0] * each[1], evaluate=False)

    def _define_recurrences(self, facts: list[Basic]) -> None:
        """Take out each fact like x_{t+1} = a x_t + b, by which members are computed and not drawn."""
        self.recurrences: dict[
            Any, tuple[Basic, Basic, int]
        ] = {}  # the index, the value, how far it looks back
        for fact in list(facts):
            core = core_of(fact)
            if not isinstance(core, Eq) or not isinstance(core.lhs, Entry) or len(core.lhs.indices) != 1:
                continue
            family, (place,) = core.lhs.family, core.lhs.indices
            shift, index = place.as_coeff_Add()
            members = (x for x in subterms(core.rhs) if isinstance(x, Entry) and x.family == family)
            lags = [(place - each.indices[0]).expand() for each in members]
            is_recurrence = index.is_Symbol and lags and all(lag.is_Integer and lag > 0 for lag in lags)
            if is_recurrence and family not in self.recurrences and family not in self.arbitrary:
                value = t.substitute(core.rhs, {index: index - shift}, evaluate=False)
                self.recurrences[family] = index, value, int(max(lags))
                facts.remove(fact)

    def _places_of_functions(self, fact: Basic) -> list[Symbol]:
        """The free symbols at which a fact takes an arbitrary function."""
        calls = [n for n in subterms(fact) if isinstance(n, Call) and n.args[0] not in self.definitions]
        arguments = [x for call in calls for x in call.arguments]
        arguments += [node.value for node in subterms(fact) if calls and isinstance(node, t.At)]
        places = {x for x in arguments if isinstance(x, Symbol)}
        return sorted((places & free_in(fact)) - self.random - set(self.definitions), key=str)

    def _is_only_rearranged(self, equation: Basic, facts: list[Basic]) -> bool:
        """Whether the claim uses just the values of a function that one equation, and no other, relates.

        It then makes no difference whether the equation holds at other places too.
        """
        values, used = _function_values(equation), set().union(*map(_function_values, self.subjects))
        calls = (node for node in subterms(equation) if isinstance(node, Call))
        is_plain = all(isinstance(argument, Symbol) for call in calls for argument in call.arguments)
        return is_plain and values == used and sum(t.contains(fact, Call) for fact in facts) == 1

    def _is_about_any_value(self, fact: Basic) -> bool:
        """Whether it is like E[Y | X = x] = 0, for an arbitrary X and a free x."""
        for node in subterms(fact):
            if isinstance(node, t.Conditional) and not self.arbitrary.isdisjoint(free_in(node)):
                events = [*node.given, node.body] if isinstance(node, t.Probability) else node.given
                values = [event.rhs for event in events if isinstance(event, Eq)]
                values += node.values if isinstance(node, t.Density) else ()
                if any((free_in(value) & free_in(fact)) - self.random for value in values):
                    return True
        return False

    def _total_masses(self) -> Iterator[Basic]:
        for draw in self.model.draws:
            if type(draw.law) is Written:  # and not improper
                formula, lower, upper, whole = draw.law.args
                total = (t.SumOver if whole else t.IntegralOver)(formula.body, formula.variable, lower, upper)
                if not any(index in total.free_symbols for index, _, _ in draw.ranges):
                    yield Eq(total, 1, evaluate=False)

    @cached_property
    def nodes(self) -> list[Any]:
        """Every subterm of the claim and of the model."""
        model = self.model
        roots = [*self.subjects, *self.facts, *(definition.value for definition in model.definitions)]
        roots += [value for _, value, _ in self.recurrences.values()]
        roots += [part for draw in model.draws for part in (draw.whole, draw.law)]
        return list(dict.fromkeys(node for root in roots for node in subterms(root)))

    def mentions(self, term: Basic) -> frozenset[Basic]:
        """The names on which a term's value may depend, through definitions and laws."""
        if term not in self._mentions:
            self._mentions[term] = frozenset()  # a law may mention its own family
            calls = {node.args[0] for node in subterms(term) if isinstance(node, Call)} if self.calls else ()
            names = set(free_in(term)).union(calls)
            for name in list(names):
                parts = [definition.value for definition in self.definitions.get(name, ())]
                parts += [part for draw in self.draws.get(name, ()) for part in (draw.law, draw.whole)]
                parts += [*_shape_of(name), *self.recurrences.get(name, ())[1:2]]
                names.update(*map(self.mentions, parts))
            self._mentions[term] = frozenset(names)
        return self._mentions[term]

    @cached_property
    def constrained(self) -> set[Basic]:
        """The families about whose members there is a fact for every index."""
        names = (name for fact in self.facts if t.contains(fact, Every) for name in self.mentions(fact))
        return {name for name in names if isinstance(name, Family)}

    @cached_property
    def calls(self) -> set[Any]:
        return {node.args[0] for node in self.nodes if isinstance(node, Call)}

    @cached_property
    def random_sizes(self) -> set[Basic]:
        return {name for name in self.random if self.traits[name].size}

    @cached_property
    def summed(self) -> set[Basic]:
        return {node.variable for node in self.nodes if isinstance(node, t.OverIndex)}

    @cached_property
    def has_limits(self) -> bool:
        """Whether a term may fail to converge."""
        endless = t.IntegralOver | t.LimitOf | t.Optimum | t.ExpectUnder
        means = (t.Moment,) if self.draws else ()
        return any(isinstance(node, (endless, *means)) or node is S.Infinity for node in self.nodes)

    @cached_property
    def is_generic(self) -> bool:
        """Whether laws or functions are made up, so that what fails for them may hold for others."""
        has_factors = any(isinstance(node, Unstated) for node in self.nodes)
        return bool(self.arbitrary or self.calls - set(self.definitions)) or has_factors

    @cached_property
    def sampled_facts(self) -> set[Basic]:
        """What is given about a function at every real number, and can only be checked at some."""
        return {fact.subject for fact in self.facts if isinstance(fact, Every) and t.contains(fact, Call)}

    @cached_property
    def observes_in_a_given(self) -> bool:
        """Whether a fact like E[Y | X] = 0 is about a continuous X, whose values cannot be listed."""
        nodes = (node for fact in self.model.facts for node in subterms(fact))
        return any(value in self.continuous for node in nodes for _, value in valued(node))

    @cached_property
    def shares_a_stated_law(self) -> bool:
        """Only made-up laws can be made equal."""
        return not self.originals.keys() <= self.arbitrary

    @cached_property
    def transformed(self) -> set[type]:
        """Which of densities and entropies are taken of a function of an arbitrary variable.

        These differ, by a Jacobian, between discrete and continuous variables.
        """
        return {
            node.head
            for node in self.nodes
            if isinstance(node, t.Density | t.Entropy)
            for subject in node.args[0]
            if not isinstance(subject, t.Each) and name_of(subject) not in self.random
            if any(not self.traits[name].whole for name in self.mentions(subject) & self.arbitrary)
        }

    @cached_property
    def has_masses(self) -> bool:
        """Whether the claim asks for the mass or density of an arbitrary variable that is not an event."""
        nodes = (
            x for each in self.subjects for x in subterms(each) if isinstance(x, t.Density | t.Probability)
        )
        subjects = (subject for node in nodes for subject, _ in valued(node, exactly=True))
        return any(self.mentions(each) & (self.arbitrary - self.events) for each in subjects)

    @cached_property
    def has_entropies(self) -> bool:
        return any(isinstance(node, t.Entropy | t.MutualInformation) for node in self.nodes)

    @cached_property
    def has_only_entropies(self) -> bool:
        """Whether nothing else is asked or given of the random variables, which are all arbitrary."""

        def is_so(term: Basic) -> bool:
            if isinstance(term, t.Entropy | t.MutualInformation):
                return all(
                    name_of(each) in self.arbitrary - self.events for group in term.args for each in group
                )
            return name_of(term) not in self.random and all(map(is_so, t.children(term)))

        roots = [*self.subjects, *self.facts, *(each.value for each in self.model.definitions)]
        return bool(self.arbitrary) and all(map(is_so, roots))

    @cached_property
    def stated_values(self) -> dict[Any, list[Rational]]:
        """The numbers that a given such as P(X = 1) = 1/2 names as values of a variable."""
        masses = (x for fact in self.facts for x in subterms(fact) if isinstance(x, t.Probability))
        found = defaultdict(set)
        for event in (each.body for each in masses):
            if isinstance(event, Eq) and event.rhs.is_Rational:
                found[name_of(event.lhs)].add(event.rhs)
        return {name: sorted(values) for name, values in found.items()}

    @cached_property
    def literals(self) -> list[Rational]:
        """The unusual numbers that are written down, near which a claim may change its behaviour."""
        numbers = {abs(node) for node in self.nodes if isinstance(node, Rational)}
        powers = (node.args for node in self.nodes if isinstance(node, Pow) and node.base in (2, 10))
        numbers |= {base**count for base, count in powers if count.is_Integer and abs(count) < 400}
        return sorted(x for x in numbers if max(x.p, x.q) > 4 and max(x.p, x.q).bit_length() < 400)

    @cached_property
    def events(self) -> set[Any]:
        if not self.arbitrary:
            return set()
        places = [node.body for node in self.nodes if isinstance(node, t.Probability)]
        places += [arg for node in self.nodes if isinstance(node, And | Or | Not) for arg in node.args]
        families = {each.family for each in places if isinstance(each, Entry)}
        return (families | set(self.model.with_events(*self.subjects).events)) & self.arbitrary

    @cached_property
    def continuous(self) -> set[Any]:
        """The arbitrary variables whose densities are integrated or differentiated, so cannot be masses."""
        if self.smooth:
            return {name for name in self.arbitrary - self.events if not self.traits[name].whole}
        moving = {node.variable for node in self.nodes if isinstance(node, t.IntegralOver | t.Deriv)}
        pairs = [pair for node in self.nodes for pair in valued(node)]
        found = [self.mentions(subject) for subject, value in pairs if not moving.isdisjoint(free_in(value))]
        return (self.arbitrary & set().union(*found)) - self.events

    def _find_sizes(self) -> None:
        lengths: list[Basic] = []
        for node in self.nodes:
            if isinstance(node, t.OverIndex | Span):
                lengths += [node.lower, node.upper]
            elif isinstance(node, Identity | Zeros | Ones):
                lengths += node.shape
            lengths += _shape_of(node)
        for name in {name for length in lengths for name in free_in(length)}:
            if isinstance(name, Symbol):
                self.traits[name].size = True
                self.traits[name].whole |= name in lengths

    def _note_kind(self, fact: Basic) -> None:
        subject = fact.args[0] if fact.args else fact
        if isinstance(fact, Eq):
            for one, other in (fact.args, fact.args[::-1]):
                if isinstance(other, Transpose) and other.arg == one and _is_variable(one):
                    self.traits[name_of(one)].symmetric = True
        elif isinstance(fact, t.Fact) and _is_variable(subject):
            traits = self.traits[name_of(subject)]
            traits.whole |= isinstance(fact, t.Whole)
            traits.definite |= isinstance(fact, t.PositiveDefinite)
            traits.semidefinite |= isinstance(fact, t.PositiveSemidefinite)
            traits.symmetric |= traits.definite or traits.semidefinite
        elif isinstance(fact, t.PositiveDefinite | t.PositiveSemidefinite) or (
            isinstance(fact, Relational) and fact.rel_op != "!=" and all(map(t.is_matrix, fact.args))
        ):
            parts = [part for arg in fact.args for part in _summands(arg)]
            for part in parts:
                if _is_variable(part) and Transpose(part) not in parts and part.shape[0] == part.shape[1]:
                    self.traits[name_of(part)].symmetric = self.traits[name_of(part)].in_definite = True

    def rank(self, name: Any) -> tuple[Any, ...]:
        """The order in which names are given values."""
        traits = self.traits[name]
        return name in self.random, not isinstance(name, Symbol), not traits.size, not traits.whole, name.name

    def _leave_room(self) -> None:
        """From a < b < 1 it follows that a, which is chosen first, must be below 1."""
        scalars = [name for name, traits in self.traits.items() if isinstance(name, Symbol) and traits.bounds]
        for name in sorted(scalars, key=self.rank, reverse=True):
            bounds = self.traits[name].bounds[:8]
            for low, high in product(bounds, bounds):
                if low.above and not high.above and not low.indices + high.indices:
                    relation = Lt if low.strict or high.strict else Le
                    self._note_bound(relation(low.limit, high.limit, evaluate=False), implied=False)

    def _note_bound(self, fact: Basic, implied: bool) -> None:
        core = core_of(fact)
        if (
            not isinstance(core, Relational)
            or core.rel_op in ("==", "!=")
            or any(map(t.is_matrix, core.args))
        ):
            return
        indices = fact.indices if isinstance(fact, Every) else ()
        sides = [(core.gts, core.lts, True), (core.lts, core.gts, False)]
        if isinstance(core.lts, Abs) and not t.is_matrix(inner := core.lts.args[0]):
            sides += [(inner, core.gts, False), (inner, -core.gts, True)]
        for subject, limit, above in sides:
            name = name_of(subject)
            if not _is_variable(subject) or name in self.definitions:
                continue
            others = self.mentions(limit) - set(indices)
            if all(self.rank(other) < self.rank(name) and other not in self.arbitrary for other in others):
                # Nobody means a formula for a binomial law to be tried at n = 0 or at p = 1.
                degenerate = implied and not (self.traits[name].whole and name in self.random)
                degenerate &= not (self.traits[name].whole and limit != 0)
                strict = "=" not in core.rel_op or degenerate
                self.traits[name].bounds.append(Bound(subject, indices, limit, above, strict))


def valued(node: Basic, exactly: bool = False) -> list[tuple[Basic, Basic]]:
    """The random quantities that a probability or a density gives values to, with those values.

    Unless `exactly`, a bound on a quantity counts as a value.
    """
    if not isinstance(node, t.Conditional):
        return []
    pairs = list(zip(node.variables, node.values, strict=False)) if isinstance(node, t.Density) else []
    events = [*node.given, node.body] if isinstance(node, t.Probability) else node.given
    for event in (part for each in events for part in clauses(each)):
        if exactly and isinstance(event, t.Order):
            continue
        pairs += [event.args, event.args[::-1]] if isinstance(event, Relational) else [(event, event)]
    return pairs


def _function_values(term: Basic) -> set[Basic]:
    """The largest parts that take a function, or a derivative or an integral of one, at some place."""
    if isinstance(term, Call | t.Deriv | t.Binder | t.At) and t.contains(term, Call):
        return {term}
    return set().union(*map(_function_values, t.children(term)))


def _symmetries(fact: Basic) -> list[Basic]:
    """That a matrix made of several is definite says that it is symmetric, which takes solving for."""
    if not isinstance(fact, t.PositiveDefinite | t.PositiveSemidefinite):
        return []
    whole = fact.subject
    if isinstance(whole, MatrixSymbol | MatMul) or not any(
        isinstance(x, MatrixSymbol) for x in free_in(whole)
    ):
        return []
    return [Eq(whole, Transpose(whole), evaluate=False)]


def _summands(matrix: Basic) -> list[Basic]:
    """The matrices that are added up on the diagonal of a matrix."""
    if isinstance(matrix, BlockMatrix):
        return [each for k in range(min(matrix.blockshape)) for each in _summands(matrix.blocks[k, k])]
    factors = [arg for arg in matrix.args if t.is_matrix(arg)]
    if isinstance(matrix, MatAdd | Inverse) or (isinstance(matrix, MatMul) and len(factors) == 1):
        return [each for arg in factors for each in _summands(arg)]
    return [matrix]


def _shape_of(name: Basic) -> tuple[Basic, ...]:
    if isinstance(name, Family):
        return name.member_shape or ()
    return tuple(name.shape) if isinstance(name, MatrixSymbol) else ()


def core_of(fact: Basic) -> Any:
    return core_of(fact.subject) if isinstance(fact, Every) else fact


def clauses(fact: Boolean) -> list[Basic]:
    if isinstance(fact, And):
        return [clause for part in fact.args for clause in clauses(part)]
    if isinstance(fact, Every):
        return [
            Every(core_of(clause), *fact.indices, *(clause.indices if isinstance(clause, Every) else ()))
            for clause in clauses(fact.subject)
        ]
    return [fact]
