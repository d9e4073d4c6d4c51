"""What is known while trees are resolved into terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from sympy import And, Basic, Ge, Gt, Le, Lt, Pow, S, Symbol, binomial, factorial, factorial2, gamma

from derivations.terms import Definition, Draw, Entry, Every, Model, Shape, evaluated, subterms, symbol
from lemmata.binding.symbols import Survey
from lemmata.syntax.clauses import variables
from lemmata.syntax.errors import ReadingError, ShapeMismatch
from lemmata.syntax.tree import EMPTY, Big, Integral, Node

_GROWING = (Pow, binomial, factorial, factorial2, gamma)
_MOST_READS = 40_000  # some parts are read twice, which nesting would compound


@dataclass
class Shapes:
    """The shapes found so far. A formula is read again until a pass adds nothing to them.

    A length that is not known yet is a symbol whose name starts with a question mark.
    """

    of: dict[str, Shape | None] = field(default_factory=dict)
    lengths: dict[Symbol, Any] = field(default_factory=dict)
    unknowns: dict[Any, Symbol] = field(default_factory=dict)
    guessed: set[str] = field(default_factory=set)
    lists_are_rows: bool = False
    scalars_lead: bool = False  # whether an undeclared letter after any matrix is a vector
    changed: bool = False
    stale: bool = False  # whether this pass has read as a scalar a name that turned out to be none

    def unknown(self, *owner: Any) -> Any:
        return self.known(self.unknowns.setdefault(owner, symbol(f"?{len(self.unknowns)}")))

    def known(self, length: Any) -> Any:
        length = S(length)
        while found := length.free_symbols & self.lengths.keys():
            length = length.xreplace({each: self.lengths[each] for each in found})
        return length

    def get(self, key: str) -> Shape | None:
        shape = self.of.get(key)
        shape = shape and (self.known(shape[0]), self.known(shape[1]))
        return None if shape == (1, 1) else shape

    def set(self, key: str, shape: Shape | None) -> None:
        self.changed |= self.get(key) != (shape and (self.known(shape[0]), self.known(shape[1])))
        self.of[key] = shape

    def with_lengths_forgotten(self) -> Shapes:
        known = {key: self.get(key) for key in self.of}
        return replace(self, of=known, lengths={}, unknowns=dict(self.unknowns), guessed=set(self.guessed))

    def solve(self, first: Any, second: Any) -> bool:
        """Make two lengths equal by fixing an unknown, if one of them allows it."""
        gap = (self.known(first) - self.known(second)).expand()
        for each in sorted(filter(is_unknown, gap.free_symbols), key=str, reverse=True):
            if (slope := gap.coeff(each)) in (1, -1):
                if not (self.stale and each - gap * slope == 1):
                    self.lengths[each] = each - gap * slope
                self.changed = True
                return True
        return gap == 0


def is_unknown(length: Basic) -> bool:
    return isinstance(length, Symbol) and length.name.startswith("?")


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
        self, survey: Survey, shapes: Shapes, flipped: frozenset[str], reader: Callable[[Scope, Node], Any]
    ) -> None:
        self.survey, self.shapes, self.flipped, self.reader = survey, shapes, flipped, reader
        self.bound: dict[str, Any] = {}
        self.draws: list[Draw] = []
        self.definitions: list[Definition] = []
        self.facts: list[Basic] = []
        self.random: list[Basic] = []
        self.named_laws: dict[str, tuple[Any, Any]] = {}  # q(z; m) = N(z; m, 1) gives q arguments and a law
        self.conventions: list[str] = []
        self.guesses: list[str] = []
        self.ambiguities: list[str] = []
        self.reminders: set[frozenset[str]] = set()
        self.statement = EMPTY
        self.reads = 0
        self.has_lists = False  # whether a vector is written (a, b), which could be a row or a column
        self.is_complex = False  # whether the imaginary unit has been read
        self.averaging = 0  # how many expectations and probabilities enclose the place being read

    def read(self, node: Node) -> Any:
        self.reads += 1
        if self.reads > _MOST_READS:
            raise node.unreadable("a formula with fewer parts that could be read in two ways")
        return self.reader(self, node)

    @property
    def model(self) -> Model:
        return Model(tuple(self.draws), tuple(self.definitions), tuple(dict.fromkeys(self.facts)))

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
        """Whether to take the usual one of two readings. Either way the ambiguity is recorded."""
        ambiguity = f"{node.written} is read as {usual}, not {other}"
        self.ambiguities.append(ambiguity)
        return ambiguity not in self.flipped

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
        self.conventions.append(convention)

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

    def mismatch(self, node: Node, action: str, *shapes: Shape | None) -> ReadingError:
        sizes = " and ".join(f"{each[0]} × {each[1]}" if each else "a scalar" for each in shapes)
        if self.shapes.guessed or "?" in sizes:
            return node.unreadable("shapes that fit: state them, as in A \\in \\mathbb{R}^{m \\times n}")
        return ShapeMismatch(node.source, node.start, f"cannot {action} {sizes}", shapes)
