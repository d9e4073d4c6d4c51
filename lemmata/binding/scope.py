"""What is known while trees are resolved into terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from typing import Any

from sympy import And, Basic, Ge, Gt, Le, Lt, Pow, S, Symbol, binomial, factorial, factorial2, gamma

from derivations.terms import Definition, Draw, Entry, Every, Model, Shape, evaluated, subterms, symbol
from lemmata.binding.notes import Choice, Convention, Note
from lemmata.binding.shapes import Shapes
from lemmata.binding.symbols import SymbolTable
from lemmata.syntax import clauses as c
from lemmata.syntax.clauses import variables
from lemmata.syntax.errors import ReadingError, ShapeMismatch
from lemmata.syntax.tree import EMPTY, Big, Integral, Node

_GROWING = (Pow, binomial, factorial, factorial2, gamma)
_MOST_READS = 40_000  # some parts are read twice, which nesting would compound


def tidy(term: Any) -> Any:
    """An index or bound with its arithmetic done, unless that may mean a huge number."""
    return term if any(map(_may_be_huge, subterms(term))) else evaluated(term)


def _may_be_huge(term: Any) -> bool:
    if not isinstance(term, _GROWING):
        return False
    if isinstance(term, Pow) and term.exp != -1 and term.base.is_number and term.base.has(*_GROWING):
        return True
    counts = (each for each in term.args[isinstance(term, Pow) :] if not each.free_symbols)
    return any(not each.is_Rational or abs(each) > 64 for each in counts)


class Scope:
    """The state of one pass over the givens and the claim."""

    def __init__(
        self,
        symbols: SymbolTable,
        shapes: Shapes,
        flipped: frozenset[Choice],
        reader: Callable[[Scope, Node], Any],
        allows_holes: bool,
    ) -> None:
        self.symbols, self.shapes, self.flipped, self.reader = symbols, shapes, flipped, reader
        self.bound: dict[str, Any] = {}
        self.draws: list[Draw] = []
        self.definitions: list[Definition] = []
        self.facts: list[Basic] = []
        self.random: list[Basic] = []
        self.named_laws: dict[str, tuple[Any, Any]] = {}  # q(z; m) = N(z; m, 1) gives q arguments and a law
        self.conditioners: list[Basic] = []  # names with no law that stand after the bar of a law
        self.notes: list[Note] = []
        self.allows_holes = allows_holes
        self.holes: list[Node] = []
        self.is_complete = False  # whether every given has been added
        self.reminders: set[frozenset[str]] = set()
        self.subscripts: dict[Basic, bool] = {}  # names under an E, and whether a law stands with them
        self.statement = EMPTY
        self._parts: tuple[tuple[Any, ...], ...] = ((), (), ())
        self._model = Model()
        self.reads = 0
        self.has_lists = False  # whether a vector is written (a, b), which could be a row or a column
        self.is_complex = False  # whether the imaginary unit has been read
        self.averaging = 0  # how many expectations and probabilities enclose the place being read

    def read(self, node: Node) -> Any:
        self.reads += 1
        if self.reads > _MOST_READS:
            raise node.unreadable("a formula with fewer parts that could be read in two ways")
        return self.reader(self, node)

    def copy(self) -> Scope:
        """A scope that knows the same, and can go on by itself."""
        other = copy(self)
        vars(other).update(
            {k: v.copy() for k, v in vars(self).items() if isinstance(v, list | dict | set | Shapes)}
        )
        other.reads = 0
        return other

    @contextmanager
    def without_holes(self) -> Iterator[None]:
        allowed, self.allows_holes = self.allows_holes, False
        try:
            yield
        finally:
            self.allows_holes = allowed

    @property
    def is_entrywise(self) -> bool:
        """Whether the statement that is being read says that it is meant entry by entry."""
        return c.is_marked(self.statement, "entrywise")

    @property
    def model(self) -> Model:
        """It is kept while nothing is added, and with it all that a model works out and remembers."""
        parts = tuple(self.draws), tuple(self.definitions), tuple(self.facts)
        if parts != self._parts:
            self._parts, self._model = parts, Model(*parts[:2], tuple(dict.fromkeys(self.facts)))
        return self._model

    @contextmanager
    def binding(self, variables: Mapping[str, Any]) -> Iterator[None]:
        """Read with these names bound. None frees a name."""
        outer = self.bound
        self.bound = {key: value for key, value in {**outer, **variables}.items() if value is not None}
        try:
            yield
        finally:
            self.bound = outer

    def prefers(self, node: Node, usual: str, other: str) -> bool:
        """Whether to take the usual one of two readings. Either way the choice is recorded."""
        return self.chooses(Choice(node.written, usual, other))

    def chooses(self, choice: Choice) -> bool:
        self.notes.append(choice)
        return choice not in self.flipped

    def takes(self, node: Node, reading: str, other: str, is_usual: bool) -> bool:
        """Whether to take `reading`, which is the usual one of the two or the rival."""
        return self.prefers(node, reading, other) if is_usual else not self.prefers(node, other, reading)

    def assume(self, fact: Any, convention: str) -> None:
        """Add a fact that the notation implies. About a family's member, it holds for them all."""
        if any(
            str(each) in self.bound or str(each).endswith("@")
            for each in fact.atoms(Symbol)
            if each == fact.lhs
        ):
            return
        indices = [each for each in fact.lhs.indices if each.is_Symbol] if isinstance(fact.lhs, Entry) else []
        self.facts.append(Every(fact, *indices) if indices else fact)
        self.notes.append(Convention(convention))

    def imaginary_unit(self) -> Any:
        self.is_complex = True
        return S.ImaginaryUnit

    def declare(self, key: str, shape: Shape | None) -> None:
        self.shapes.set(key, shape)
        self.shapes.guessed.discard(key)

    def is_free_in_statement(self, name: Node, binder: Node) -> bool:
        """Whether the statement uses a name outside this binder, and outside any other that binds it."""
        stack = [self.statement]
        while stack:
            node = stack.pop()
            if node == name:
                return True
            head = (
                node.variables
                if isinstance(node, Integral)
                else node.args[:1]
                if isinstance(node, Big)
                else ()
            )
            if node != binder and not any(name in variables(each) for each in head):
                stack += node.args
        return False

    def stated_bounds(self, variable: Any) -> tuple[Any, Any]:
        """The interval to which the givens confine a variable."""
        if not isinstance(variable, Symbol):
            return S.NegativeInfinity, S.Infinity
        own = symbol(variable.name.rstrip("@"))
        return self.bounds_in([*self.facts, *self.model.implied_facts], own)

    def bounds_in(self, facts: Iterable[Any], variable: Any, whole: bool = False) -> tuple[Any, Any]:
        ends: dict[bool, Any] = {}
        for fact in (each for whole_fact in facts for each in And.make_args(whole_fact)):
            if isinstance(fact, Lt | Le | Gt | Ge) and variable in fact.args:
                is_upper = fact.lts == variable
                end = fact.gts if is_upper else fact.lts
                shift = (whole and isinstance(fact, Lt | Gt)) * (-1 if is_upper else 1)
                if variable not in end.free_symbols:
                    ends.setdefault(is_upper, tidy(end) + shift)
        return ends.get(False, S.NegativeInfinity), ends.get(True, S.Infinity)

    def agree(self, first: Any, second: Any) -> bool:
        if first == second or self.shapes.solve(first, second):
            return True
        return tidy(self.model.unfold(self.shapes.known(first - second))) == 0

    def same_shape(self, first: Shape | None, second: Shape | None) -> bool:
        (rows, columns), (other_rows, other_columns) = first or (S.One, S.One), second or (S.One, S.One)
        return self.agree(rows, other_rows) and self.agree(columns, other_columns)

    def _rests_on_a_guess(self, node: Node) -> bool:
        """Whether the shape of some name in a part was guessed, or may follow from one that was."""
        if not self.shapes.guessed:
            return False
        keys = {
            self.symbols.key(x).removesuffix("prime") for x in variables(node) or variables(self.statement)
        }
        is_stated = (key in self.symbols.declared and key not in self.shapes.guessed for key in keys - {"T"})
        return not all(is_stated)

    def mismatch(self, node: Node, action: str, *shapes: Shape | None) -> ReadingError:
        sizes = " and ".join(f"{each[0]} × {each[1]}" if each else "a scalar" for each in shapes)
        if self._rests_on_a_guess(node) or "?" in sizes:
            return node.unreadable("shapes that fit: state them, as in A \\in \\mathbb{R}^{m \\times n}")
        return ShapeMismatch(node.source, node.start, f"cannot {action} {sizes}", shapes)
