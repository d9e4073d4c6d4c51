"""Resolving parsed formulas against their givens, into claims and a model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import Any

from sympy import Basic
from sympy.matrices.exceptions import MatrixError

from derivations.terms import Claim, Model, symbol
from lemmata.binding import claims
from lemmata.binding.claims import Link
from lemmata.binding.expressions.dispatch import expression
from lemmata.binding.expressions.imaginary import is_complex
from lemmata.binding.givens import assumptions
from lemmata.binding.givens import statements as givens
from lemmata.binding.givens.coupling import is_asked_of_coupled
from lemmata.binding.givens.doubts import doubts, possible_matrices
from lemmata.binding.notations.aliases import unaliased
from lemmata.binding.notations.gaussian_processes import with_joint_laws
from lemmata.binding.notations.processes import with_values_named
from lemmata.binding.notations.restating import restated
from lemmata.binding.notations.shorthand import spelled_out
from lemmata.binding.notations.tables import as_tables
from lemmata.binding.scope import Scope, Shapes, is_unknown
from lemmata.binding.symbols import Survey
from lemmata.syntax import clauses as c
from lemmata.syntax.double_signs import with_each_sign
from lemmata.syntax.errors import MAX_DEPTH, ReadingError, ShapeMismatch, Unreadable
from lemmata.syntax.parser import parse
from lemmata.syntax.tree import Empty, Node

__all__ = ["Link", "Reading", "read_claim", "read_givens", "read_query"]

MAX_GIVENS = 200
_MOST_PASSES = 20
# What SymPy raises when it is handed something that makes no term, such as an event to add.
_REFUSALS = (
    TypeError,
    ValueError,
    AttributeError,
    LookupError,
    ArithmeticError,
    NotImplementedError,
    MatrixError,
)

Formula = str | Node
_Pass = tuple[Scope, list[Any], list[ReadingError]]


@dataclass(frozen=True)
class Reading:
    """How a claim or query was understood.

    `conventions` are customs that the notation follows. `guesses` fill in what the text left unsaid.
    Each of `ambiguities` could be read another way, which `rivals` does.
    Each of `doubts` is a reason why a counterexample would not settle the claim.
    """

    model: Model
    links: tuple[Link, ...] = ()
    term: Basic | None = None
    conventions: tuple[str, ...] = ()
    guesses: tuple[str, ...] = ()
    ambiguities: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    reread: Callable[[frozenset[str]], Reading] | None = field(default=None, repr=False, compare=False)

    @property
    def claims(self) -> tuple[Claim, ...]:
        return tuple(link.claim for link in self.links)

    def rivals(self) -> Iterator[Reading]:
        """The other readings that make sense: each ambiguity taken the other way, and then all of them."""
        flips = [frozenset([each]) for each in self.ambiguities] + [frozenset(self.ambiguities)]
        for flipped in dict.fromkeys(filter(None, flips)):
            try:
                if self.reread:
                    yield self.reread(flipped)
            except ReadingError:
                continue


def read_claim(claim: Formula, givens: Iterable[Formula] = (), matrices: Sequence[Node] = ()) -> Reading:
    """The links of a claim. Conditions written with it, after "where" or before an arrow, join the givens.

    `matrices` are known from elsewhere to be vectors or matrices, of shapes that are left to be guessed.
    """
    return _Task(claim, givens, is_query=False, matrices=matrices).read()


def read_query(query: Formula, givens: Iterable[Formula] = ()) -> Reading:
    """An expression to be derived, as the reading's `term`."""
    return _Task(query, givens, is_query=True).read()


def read_givens(givens: Iterable[Formula]) -> Reading:
    return _Task(None, givens, is_query=False).read()


def _tree(formula: Formula) -> Node:
    return parse(formula) if isinstance(formula, str) else formula


def _statements(trees: Iterable[Node]) -> list[Node]:
    found: list[Node] = []
    for tree in trees:
        for sign, statement in c.introduced(tree):
            if sign in ("implies", "iff"):
                raise statement.unreadable("a given with no implication in it")
            if len(found) == MAX_GIVENS:
                raise statement.unreadable(f"at most {MAX_GIVENS} givens")
            found += c.simple_givens(statement)
    return list(dict.fromkeys(found))


class _Task:
    def __init__(
        self,
        formula: Formula | None,
        givens: Iterable[Formula],
        is_query: bool,
        matrices: Sequence[Node] = (),
    ) -> None:
        head = [] if formula is None else [_tree(formula)]
        trees = [*head, *map(_tree, [givens] if isinstance(givens, str) else givens)]
        self.first, self.is_query = [*trees, Empty()][0], is_query
        self.guarded(self.first, lambda: self.prepare(trees, len(head), matrices))

    def prepare(self, trees: list[Node], asked_count: int, matrices: Sequence[Node]) -> None:
        """All that is done on the trees alone."""
        trees = spelled_out(trees)
        asked, premises = claims.split_premises(trees[0]) if asked_count else ([], [])
        asked = [each for statement in asked for each in with_each_sign(statement)]
        if self.is_query and len(asked) > 1:
            raise asked[1].unreadable("one expression")
        stated = [*_statements(trees[asked_count:]), *premises]
        for restate in (with_joint_laws, with_values_named, unaliased, restated):
            stated, asked = restate(stated, asked)
        stated, self.asked, self.guesses = as_tables(stated, asked)
        self.survey = Survey(stated, self.asked, matrices)
        self.givens = _in_order_of_use(self.survey, stated)

    def read(self, flipped: frozenset[str] = frozenset()) -> Reading:
        scope, results, errors = self.attempt(Shapes(), flipped)
        if errors and scope.has_lists and not (rows := self.settle(Shapes(lists_are_rows=True), flipped))[2]:
            scope, results, errors = rows
            scope.conventions.append("a vector written (a, b) is a row")
        if errors and scope.shapes.of and not (led := self.attempt(Shapes(scalars_lead=True), flipped))[2]:
            scope, results, errors = led
        if errors and isinstance(clash := errors[0], ShapeMismatch) and not flipped:
            for ambiguity in dict.fromkeys(scope.ambiguities):
                if not self.settle(Shapes(), frozenset([ambiguity]))[2]:
                    raise Unreadable(clash.text, clash.position, f"shapes that fit when {ambiguity}")
        if errors:
            raise errors[0]
        return self.guarded(self.first, lambda: self.finish(scope, results))

    def attempt(self, shapes: Shapes, flipped: frozenset[str]) -> _Pass:
        """A length may have been fixed while a vector was taken for a scalar, so a failure is retried."""
        first = self.settle(shapes, flipped)
        if not first[2] or not shapes.guessed:
            return first
        afresh = self.settle(shapes.with_lengths_forgotten(), flipped)
        return first if afresh[2] else afresh

    def settle(self, shapes: Shapes, flipped: frozenset[str]) -> _Pass:
        """Read again and again until the shapes stay as they are."""
        for _ in range(_MOST_PASSES):
            shapes.changed = shapes.stale = False
            scope = Scope(self.survey, shapes, flipped, expression)
            results, errors = self.one_pass(scope)
            if not shapes.changed and not errors:
                self.name_unknown_lengths(shapes)
            if not shapes.changed:
                break
        else:
            errors.append(self.first.unreadable("shapes that can be worked out"))
        return scope, results, errors

    def one_pass(self, scope: Scope) -> tuple[list[Any], list[ReadingError]]:
        """Read everything. An error may go away in the next pass, when more shapes are known."""
        results: list[Any] = []
        errors: list[ReadingError] = []
        for given in self.givens:
            self.collect(errors, given, lambda given=given: givens.declare_shapes(scope, given))
        scope.shapes.changed = False
        for given in self.givens:
            self.collect(errors, given, lambda given=given: givens.add_given(scope, given))
        # A given that makes no sense says nothing about the claim.
        errors = [
            Empty(start=each.position, source=each.text).unreadable(f"shapes that fit: {each.reason}")
            if isinstance(each, ShapeMismatch)
            else each
            for each in errors
        ]
        read = claims.query if self.is_query else claims.links
        for asked in self.asked:
            self.collect(errors, asked, lambda asked=asked: results.extend(read(scope, asked)))
        return results, errors

    def collect(self, errors: list[ReadingError], node: Node, action: Callable[..., Any]) -> None:
        try:
            self.guarded(node, action)
        except ReadingError as error:
            errors.append(error)

    def guarded(self, node: Node, action: Callable[[], Any]) -> Any:
        try:
            return action()
        except ReadingError as error:
            if error.text:
                raise
            raise node.unreadable(error.reason.removeprefix("expected ")) from None
        except RecursionError:
            raise node.unreadable(f"a formula nested at most {MAX_DEPTH} deep") from None
        except _REFUSALS as error:
            raise node.unreadable("parts that fit together as numbers, matrices, events or laws") from error

    def name_unknown_lengths(self, shapes: Shapes) -> None:
        """A length that nothing fixes is arbitrary, under a letter that is free."""
        taken = self.survey.mentioned | self.survey.indices
        taken |= {each.name for length in shapes.lengths.values() for each in length.free_symbols}
        spare = (each for each in chain("nmpqdr", (f"n_{k}" for k in count(1))) if each not in taken)
        for unknown in list(shapes.unknowns.values()):
            if is_unknown(length := shapes.known(unknown)):
                shapes.solve(length, symbol(next(spare)))

    def keep_real(self, scope: Scope, terms: Sequence[Any]) -> None:
        """The prover and the judge know only real numbers. Complex names are written out by now."""
        model = scope.model
        stated = [*terms, *model.facts, *(each.law for each in model.draws)]
        if any(is_complex(assumptions.unfolded(model, each)) for each in stated):
            raise self.first.unreadable("real quantities: only the sides of a claim may be complex")
        scope.definitions = [x for x in scope.definitions if not is_complex(model.unfold(x.value))]

    def finish(self, scope: Scope, results: list[Any]) -> Reading:
        terms = (
            results
            if self.is_query
            else [side for link in results for side in (link.claim.lhs, link.claim.rhs)]
        )
        if scope.is_complex:
            self.keep_real(scope, terms)
        scope.facts += assumptions.whole_numbers(scope, terms) + assumptions.law_domains(scope, terms)
        model = replace(scope.model, arbitrary=assumptions.arbitrary(scope, terms))
        if "independence" not in map(c.classify, self.givens) and is_asked_of_coupled(model, terms):
            raise self.first.unreadable(
                r"a joint law such as (X, Y) \sim N(m, S), since a given couples variables "
                "whose separate laws are read as independent"
            )
        for key in sorted(scope.shapes.guessed):
            if shape := scope.shapes.get(key):
                scope.guesses.append(f"{key.removesuffix('[]')} is taken to be {shape[0]} × {shape[1]}")
        scope.guesses += self.guesses + possible_matrices(scope, terms)
        notes = scope.conventions, scope.guesses, scope.ambiguities, doubts(scope, model, self.asked, terms)
        conventions, guesses, ambiguities, reasons = (tuple(dict.fromkeys(each)) for each in notes)
        links, term = ((), results[0]) if self.is_query else (tuple(results), None)
        return Reading(model, links, term, conventions, guesses, ambiguities, reasons, self.read)


def _in_order_of_use(survey: Survey, statements: Sequence[Node]) -> list[Node]:
    """Plain constraints first, then each law or definition after those that it uses."""
    introduces = {
        each: {survey.key(name) for name in c.introduced_variables(each)}
        | {*survey.described_variables(each)}
        for each in statements
        if c.classify(each) in ("law", "definition") or survey.described_variables(each)
    }
    ordered: dict[Node, None] = {}
    seen: set[Node] = set()

    def place(statement: Node) -> None:
        if statement not in seen:
            seen.add(statement)
            used = {survey.key(each) for each in c.variables(statement)} - introduces.get(statement, set())
            for other, names in introduces.items():
                if names & used:
                    place(other)
            ordered[statement] = None

    for statement in sorted(
        statements,
        key=lambda each: (c.classify(each) == "independence", each in introduces or bool(c.qualifiers(each))),
    ):
        place(statement)
    return list(ordered)
