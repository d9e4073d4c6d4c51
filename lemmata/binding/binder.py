"""Binding givens once, and reading claims and queries against them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count
from typing import Any, TypeVar

from sympy.matrices.exceptions import MatrixError

from derivations import terms as t
from lemmata.binding import claims
from lemmata.binding.draft import Draft
from lemmata.binding.expressions.dispatch import expression
from lemmata.binding.finishing import finished
from lemmata.binding.givens import statements
from lemmata.binding.notes import Cause, Choice, Convention, doubt
from lemmata.binding.reading import Reading
from lemmata.binding.scope import Scope
from lemmata.binding.shapes import Shapes, is_unknown
from lemmata.binding.symbols import SymbolTable
from lemmata.syntax import clauses as c
from lemmata.syntax.errors import MAX_DEPTH, ReadingError, ShapeMismatch, Unreadable
from lemmata.syntax.parser import parse
from lemmata.syntax.tree import EMPTY, Big, Node, Number, Relation, is_a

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
T = TypeVar("T")


def read_claim(claim: Formula, givens: Iterable[Formula] = (), matrices: Sequence[Node] = ()) -> Reading:
    """The links of a claim. Conditions written with it, after "where" or before an arrow, join the givens.

    `matrices` are known from elsewhere to be vectors or matrices, of shapes that are left to be guessed.
    """
    return _read(_tree(claim), _statements(givens), matrices, is_query=False)


def read_query(query: Formula, givens: Iterable[Formula] = ()) -> Reading:
    """An expression to be derived, as the reading's `term`."""
    return _read(_tree(query), _statements(givens), (), is_query=True)


def read_givens(givens: Iterable[Formula]) -> Reading:
    return Binding(_statements(givens), []).reading()


def bind(
    givens: Iterable[Formula],
    formulas: Iterable[Formula],
    matrices: Sequence[Node] = (),
    lenient: bool = False,
) -> Binding:
    """The givens, bound once for all these formulas, for their parts and for small edits of them.

    If `lenient`, a given that cannot be bound becomes a doubt, and a part that cannot be read a hole.
    """
    asked = [c.core(each) for formula in formulas for each in c.statements(_tree(formula))]
    return Binding(_statements(givens), asked, matrices, lenient)


def _tree(formula: Formula) -> Node:
    return parse(formula) if isinstance(formula, str) else formula


def _statements(givens: Iterable[Formula]) -> list[Node]:
    found: list[Node] = []
    for given in [givens] if isinstance(givens, str) else givens:
        for sign, statement in c.introduced(_tree(given)):
            if sign in ("implies", "iff"):
                raise statement.unreadable("a given with no implication in it")
            if len(found) == MAX_GIVENS:
                raise statement.unreadable(f"at most {MAX_GIVENS} givens")
            found += c.simple_givens(statement)
    return list(dict.fromkeys(found))


def _read(
    tree: Node, givens: list[Node], matrices: Sequence[Node], is_query: bool, lenient: bool = False
) -> Reading:
    asked, premises = claims.split_premises(tree, givens)
    if is_query and len(asked) > 1:
        raise asked[1].unreadable("one expression")
    for statement in asked:
        claims.require_form(statement, is_query)
    return Binding([*givens, *premises], asked, matrices, lenient).reading()


@dataclass
class _Pass:
    """One reading of everything. An error may go away in the next, when more shapes are known."""

    bound: Scope  # as it was after the givens
    scope: Scope
    results: list[Any]
    errors: list[ReadingError]


class Binding:
    def __init__(
        self, givens: list[Node], asked: list[Node], matrices: Sequence[Node] = (), lenient: bool = False
    ) -> None:
        self.stated, self.matrices, self.lenient = givens, matrices, lenient
        self.first = [*asked, *givens, EMPTY][0]
        self.draft = _guarded(self.first, lambda: Draft(givens, asked))
        self.asked = self.draft.claims
        formulas = [*self.draft.consequences, *self.asked]
        self.symbols = _guarded(
            self.first, lambda: SymbolTable(self.draft.givens, formulas, matrices, self.draft.symbols)
        )
        self.givens = _in_order_of_use(self.symbols, self.draft.givens)
        self._passes: dict[frozenset[Choice], _Pass] = {}

    def reading(self, flipped: frozenset[Choice] = frozenset()) -> Reading:
        """Of all that was asked, with these choices made the other way."""
        found = self._best(flipped)
        if found.errors:
            raise found.errors[0]
        return self._finished(found.scope.copy(), found.results, self.asked, self.reading)

    def claim(self, formula: Formula, flipped: frozenset[Choice] = frozenset()) -> Reading:
        return self._further(_tree(formula), False, flipped)

    def query(self, formula: Formula, flipped: frozenset[Choice] = frozenset()) -> Reading:
        return self._further(_tree(formula), True, flipped)

    def _further(self, tree: Node, is_query: bool, flipped: frozenset[Choice]) -> Reading:
        """One more formula. It is bound afresh only if it says something new about a name."""
        asked, premises = claims.split_premises(tree, self.stated)
        if len(asked) == 1 and not premises:
            claims.require_form(asked[0], is_query)
            asked = _guarded(tree, lambda: self.draft.restated(asked[0]))
            if all(map(self.symbols.covers, asked)) and (bound := self._best(flipped).bound).is_complete:
                scope = bound.copy()
                errors: list[ReadingError] = []
                results = self._read_asked(scope, asked, errors)
                if not scope.shapes.changed and not errors and not scope.shapes.has_unknowns:
                    return self._finished(scope, results, asked, partial(self._further, tree, is_query))
        afresh = _read(tree, self.stated, self.matrices, is_query, self.lenient)
        return afresh.reread(flipped) if flipped and afresh.reread else afresh

    def _best(self, flipped: frozenset[Choice]) -> _Pass:
        if flipped not in self._passes:
            self._passes[flipped] = self._with_shapes_that_fit(flipped)
        return self._passes[flipped]

    def _with_shapes_that_fit(self, flipped: frozenset[Choice]) -> _Pass:
        first = self._retried(Shapes(), flipped)
        if not first.errors:
            return first
        if first.scope.has_lists and not (rows := self._settled(Shapes(lists_are_rows=True), flipped)).errors:
            rows.scope.notes.append(Convention("a vector written (a, b) is a row"))
            return rows
        if first.scope.shapes.of and not (led := self._retried(Shapes(scalars_lead=True), flipped)).errors:
            return led
        if isinstance(clash := first.errors[0], ShapeMismatch) and not flipped:
            for choice in dict.fromkeys(each for each in first.scope.notes if isinstance(each, Choice)):
                if not self._settled(Shapes(), frozenset([choice])).errors:
                    first.errors[0] = Unreadable(
                        clash.text, clash.position, f"shapes that fit when {choice.text}"
                    )
                    break
        return first

    def _retried(self, shapes: Shapes, flipped: frozenset[Choice]) -> _Pass:
        """A length may have been fixed while a vector was taken for a scalar, so a failure is retried."""
        first = self._settled(shapes, flipped)
        if not first.errors or not shapes.guessed:
            return first
        afresh = self._settled(shapes.with_lengths_forgotten(), flipped)
        return first if afresh.errors else afresh

    def _settled(self, shapes: Shapes, flipped: frozenset[Choice]) -> _Pass:
        """Read again and again until the shapes stay as they are."""
        for _ in range(_MOST_PASSES):
            shapes.changed = shapes.stale = False
            found = self._one_pass(Scope(self.symbols, shapes, flipped, expression, self.lenient))
            if not shapes.changed and not found.errors:
                self._name_unknown_lengths(shapes)
            if not shapes.changed:
                return found
        found.errors.append(self.first.unreadable("shapes that can be worked out"))
        return found

    def _one_pass(self, scope: Scope) -> _Pass:
        errors: list[ReadingError] = []
        for given in self.givens:
            self._add(scope, given, statements.declare_shapes, errors)
        scope.shapes.changed = False
        for given in self.givens:
            self._add(scope, given, statements.add_given, errors)
        for given in self.draft.consequences:
            self._add(scope, given, statements.add_consequence, errors)
        scope.is_complete = not errors
        bound = scope.copy()
        return _Pass(bound, scope, self._read_asked(scope, self.asked, errors), errors)

    def _add(
        self, scope: Scope, given: Node, action: Callable[..., None], errors: list[ReadingError]
    ) -> None:
        try:
            with scope.without_holes():
                _guarded(given, partial(action, scope, given))
        except ReadingError as error:
            if self.lenient:
                scope.notes.append(doubt(Cause.NOT_UNDERSTOOD, given.written))
            elif isinstance(error, ShapeMismatch):  # a given that makes no sense says nothing about the claim
                errors.append(Unreadable(error.text, error.position, f"shapes that fit: {error.reason}"))
            else:
                errors.append(error)

    def _read_asked(self, scope: Scope, asked: list[Node], errors: list[ReadingError]) -> list[Any]:
        results: list[Any] = []
        for statement in asked:
            try:
                results += _guarded(statement, partial(claims.read, scope, statement))
            except ReadingError as error:
                errors.append(error)
        return results

    def _name_unknown_lengths(self, shapes: Shapes) -> None:
        """A length that nothing fixes is arbitrary, under a letter that is free."""
        taken = self.symbols.mentioned | self.symbols.indices
        taken |= {each.name for length in shapes.lengths.values() for each in length.free_symbols}
        spare = (each for each in chain("nmpqdr", (f"n_{k}" for k in count(1))) if each not in taken)
        for unknown in list(shapes.unknowns.values()):
            if is_unknown(length := shapes.known(unknown)):
                shapes.solve(length, t.symbol(next(spare)))

    def _finished(self, scope: Scope, results: list[Any], asked: list[Node], reread: Any) -> Reading:
        scope.notes[:0] = self.draft.notes
        scope.statement = [*asked, self.first][0]
        return replace(_guarded(scope.statement, lambda: finished(scope, results, asked)), reread=reread)


def _guarded(node: Node, action: Callable[[], T]) -> T:
    """Whatever goes wrong in reading a statement is an error at some place in it."""
    try:
        return action()
    except Unreadable as error:
        if error.text:
            raise
        raise node.unreadable(error.expected) from None
    except ReadingError as error:
        if error.text:
            raise
        raise node.unreadable(f"shapes that fit: {error.reason}") from None
    except RecursionError:
        raise node.unreadable(f"a formula nested at most {MAX_DEPTH} deep") from None
    except _REFUSALS as error:
        raise node.unreadable("parts that fit together as numbers, matrices, events or laws") from error


def _in_order_of_use(symbols: SymbolTable, givens: Sequence[Node]) -> list[Node]:
    """Plain constraints first, then each law or definition after those that it uses."""
    introduces = {
        each: {symbols.key(name) for name in c.introduced_variables(each)}
        | {*symbols.described.get(each, ())}
        for each in givens
        if c.classify(each) in ("law", "definition") or each in symbols.described
    }
    ordered: dict[Node, None] = {}
    seen: set[Node] = set()

    def place(given: Node) -> None:
        if given not in seen:
            seen.add(given)
            used = {symbols.key(each) for each in c.variables(given)} - introduces.get(given, set())
            for other, names in introduces.items():
                is_law = c.classify(other) == "law" or other in symbols.described
                if names & used and not (is_law and _is_bound(given)):
                    place(other)
            ordered[given] = None

    def rank(given: Node) -> tuple[bool, ...]:
        is_optimum = is_a(c.value_of(given), Big, "argmax", "argmin")  # a likelihood needs all the laws
        return (
            c.classify(given) == "independence",
            is_optimum,
            given in introduces or bool(c.qualifiers(given)),
        )

    for given in sorted(givens, key=rank):
        place(given)
    return list(ordered)


def _is_bound(given: Node) -> bool:
    """Whether it only bounds names or lists their values, which may fix the support of a law."""
    if not isinstance(given, Relation) or not set(c.signs(given)) <= {*c.ORDERS, "in"}:
        return False
    return c.classify(given) == "domain" or all(
        isinstance(x, Number) or c.is_variable(x) for x in given.sides
    )
