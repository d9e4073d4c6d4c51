"""What the letters of a comparison are: sizes, indices, vectors, matrices, constants."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise

from lemmata.diagnosis.formal.explicit import MEANS, SPREADS
from lemmata.diagnosis.scope import bound_variables, free_letters, primed
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax import tree as t
from lemmata.syntax.naming import is_transposition, spelling
from lemmata.syntax.tree import Node, is_a, stem, walk

Family = tuple[str, int]  # a name, and how many indices it has
Shape = tuple[bool, bool]  # whether it has several rows, and several columns
SCALAR, COLUMN, MATRIX = (False, False), (True, False), (True, True)
OF_MATRICES = ("tr", "Tr", "trace", "det")
_OF_ARRAYS = ("top", "T", "‖‖", "⟨⟩", *OF_MATRICES)


@dataclass(frozen=True)
class Facts:
    """What is known from outside the two sides."""

    ranks: Mapping[Family, int] = field(default_factory=dict)  # 0 for a number, 1 a vector, 2 a matrix
    general: frozenset[str] = frozenset()  # matrices that are not silently symmetric
    symmetric: frozenset[str] = frozenset()
    random: frozenset[str] = frozenset()
    functions: frozenset[Node] = frozenset()
    values: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # of letters that have only a few
    conventions: Mapping[str, str] = field(default_factory=dict)
    varying: frozenset[str] = frozenset()  # the letters in which a constant is constant


@lru_cache(maxsize=8192)
def family(variable: Node) -> Family:
    spelled = spelling(variable)
    return spelled.family, len(spelled.indices)


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    return name.replace("bold", "").replace("vec", "")


def is_gap(node: Node) -> bool:
    """Whether it is dots, or a row of them."""
    return type(node) is t.Dots or type(node) is t.Row and all(not x or type(x) is t.Dots for x in node.args)


def is_capital(name: str) -> bool:
    return name[0].isupper()


@lru_cache(maxsize=1 << 14)
def is_density(node: Node) -> bool:
    """Whether it is written as only a density or a probability is."""
    if not isinstance(node, t.Apply) or stem(node.head).text in MEANS | SPREADS:
        return False
    name = stem(node.head)
    is_conditional = is_a(node.inner, t.Listing, "|") and isinstance(name, t.Name) and name.text != "H"
    return is_conditional or name.text in customs.DENSITY | {"q", "phat", "Phat"}


def is_average(node: Node) -> bool:
    return isinstance(node, t.Apply) and stem(node.head).text in MEANS | SPREADS


@lru_cache(maxsize=4096)
def split_at_bar(inner: Node) -> tuple[list[Node], list[Node], list[Node]]:
    """What stands before the bar, after it, and after a semicolon."""
    before, *after = t.items(inner, "|") or (inner,)
    groups = [t.items(each, ";") or (each,) for each in (before, *after)]
    given = [leaf for each in groups[1:] for leaf in c.leaves(each[0])]
    return c.leaves(groups[0][0]), given, [x for each in groups for part in each[1:] for x in c.leaves(part)]


@lru_cache(maxsize=1 << 15)
def variables(node: Node) -> tuple[Node, ...]:
    """Each variable that has a value, bound or free, and not those in its scripts."""
    if c.is_variable(node):
        return (node,)
    is_transposed = isinstance(node, t.Sup) and is_transposition(node.script)
    parts = node.args[:1] if is_transposed else node.args[isinstance(node, t.Apply) :]
    return tuple(dict.fromkeys(each for part in parts for each in variables(part)))


class Survey:
    def __init__(self, sides: Sequence[Node], facts: Facts) -> None:
        self.sides, self.facts = sides, facts
        self.parts = [part for side in sides for part in walk(side)]
        self.variables = list(dict.fromkeys(each for side in sides for each in variables(side)))
        self.has_slope = any(isinstance(each, t.Derivative) or each.text == "nabla" for each in self.parts)
        self.indexed_sizes: set[Family] = set()  # as the n_i of groups are
        # Beside matrices, an e that is raised to no power is an error term.
        is_raised = any(
            isinstance(x, t.Sup) and x.base.text == "e" and not is_transposition(x.script) for x in self.parts
        )
        has_transposition = any(isinstance(x, t.Sup) and is_transposition(x.script) for x in self.parts)
        self.constants = {"pi": math.pi} | ({"e": math.e} if is_raised or not has_transposition else {})
        self.sizes = sorted(self._sizes())
        subscripted = {stem(each).text for each in self.variables if spelling(each).indices}
        scripted = (
            x
            for x in self.parts
            if (isinstance(x, t.Sub) or c.is_variable(x)) and stem(x).text not in MEANS | SPREADS
        )
        scripts = (x for each in scripted for x in _scripts(each))
        self.in_scripts = {name for script in scripts for name in free_letters(script)}
        # In S_xx and mu_X the subscript is a label, and in x_k it counts.
        self.indices = sorted(
            each
            for each in self.in_scripts - subscripted - set(self.sizes)
            if each.islower() and len(each.rstrip("'")) == 1 or each == "ell"
        )

    def _sizes(self) -> set[str]:
        found = set[str]()
        for part in self.parts:
            if is_a(part, t.Big, "sum", "prod"):
                ends = part.below.args[::4] if len(c.signs(part.below)) == 2 else ()
                named = [each for end in (part.above, *ends) for each in variables(end)]
                found |= {primed(each) for each in named if not spelling(each).indices}
                self.indexed_sizes |= {family(each) for each in named if spelling(each).indices}
            elif gaps := [k for k, each in enumerate(part.args[:-1]) if is_gap(each)]:
                found |= (
                    free_letters(part.args[gaps[0] + 1])
                    - free_letters(part.args[0])
                    - free_letters(part.args[gaps[0] - 1])
                )
            elif isinstance(part, t.Sup) and part.base == t.Unary("-", (t.ONE,)):
                found |= free_letters(part.script)
        return found - {"infty"}

    @cached_property
    def densities(self) -> list[t.Apply]:
        return [each for each in self.parts if isinstance(each, t.Apply) and is_density(each)]

    @cached_property
    def conditions_only(self) -> list[Node]:
        """The variables that never stand before a bar or under a binder, and so may be parameters."""
        split = [split_at_bar(each.inner) for each in self.densities]
        drawn = {
            plain(stem(x).text).lower() for before, _, _ in split for each in before for x in variables(each)
        }
        after = (x for _, given, fixed in split for x in (*given, *fixed) if c.is_variable(c.unsquared(x)))
        return [each for each in dict.fromkeys(after) if plain(stem(each).text).lower() not in drawn]

    @cached_property
    def outside_means(self) -> set[str]:
        def outside(node: Node) -> set[str]:
            if c.is_variable(node):
                return {family(node)[0]}
            if is_average(node) or isinstance(node, t.Relation) or is_a(node, t.Listing, "||"):
                return set()
            found = set[str]().union(*map(outside, node.args[isinstance(node, t.Apply) :]))
            return found - {family(c.unsquared(each))[0] for each in bound_variables(node)}

        return {name for side in self.sides for name in outside(side)} | {*self.sizes, *self.indices}

    @cached_property
    def needs_joint_law(self) -> bool:
        return bool(self.densities) or any(
            is_average(x) and is_a(x.args[1].args[0], t.Listing, "|") for x in self.parts
        )

    @cached_property
    def ranges(self) -> dict[str, set[object]]:
        """The different ranges that are written for each bound letter."""
        found: dict[str, set[object]] = defaultdict(set)
        for part in self.parts:
            if isinstance(part, t.Integral) and part.below:
                for each in part.variables:
                    found[primed(each)].add((part.below, part.above))
            elif isinstance(part, t.Big):
                for each in c.conditions(part.below):
                    if c.is_link(each, "in"):
                        for name in free_letters(each.left):
                            found[name].add(each.right)
        if self.renames:  # one letter may stand for the other
            renamed = [primed(each) for each in self._bound[0] ^ self._bound[1]]
            found |= dict.fromkeys(renamed, set[object]().union(*(found[each] for each in renamed)))
        return found

    @cached_property
    def last_limit(self) -> int:
        """The largest number that is written as a limit of a sum or a product."""
        limits = (x for each in self.parts if is_a(each, t.Big, "sum", "prod") for x in each.args[:2])
        return max((int(x.text) for each in limits for x in walk(each) if x.text.isdecimal()), default=0)

    @cached_property
    def changes_size(self) -> bool:
        """Whether each side has a size that the other lacks."""
        left, right = (free_letters(side).intersection(self.sizes) for side in self.sides[:2])
        return bool(left - right and right - left)

    @cached_property
    def _bound(self) -> list[set[Node]]:
        return [{x for part in walk(side) for x in bound_variables(part)} for side in self.sides[:2]]

    @cached_property
    def dependents(self) -> dict[Node, set[Node]]:
        """For each variable of differentiation, the bare names that are differentiated in it."""
        found: dict[Node, set[Node]] = defaultdict(set)
        for part in self.parts:
            if isinstance(part, t.Derivative | t.Big) and c.is_variable(part.body):
                by = (
                    part.variables
                    if isinstance(part, t.Derivative)
                    else [part.below] * (part.text == "nabla")
                )
                for each in by:
                    found[each] |= {part.body} if stem(each) != stem(part.body) else set()
        return found

    @cached_property
    def summed(self) -> dict[Family, tuple[int, t.Big]]:
        """For each indexed name in a sum or a product, the place of its index among the name's, and it."""
        found: dict[Family, tuple[int, t.Big]] = {}
        for part in self.parts:
            if is_a(part, t.Big, "sum", "prod") and len(names := bound_variables(part)) == 1:
                for each in variables(part.body):
                    if names[0] in (indices := spelling(each).indices):
                        found.setdefault(family(each), (indices.index(names[0]), part))
        return found

    @cached_property
    def ranks(self) -> dict[Family, int]:
        """Of the vectors and matrices alone."""
        is_flat = not any(
            self.facts.ranks.get(family(x)) or plain(family(x)[0]) != family(x)[0] for x in self.variables
        )
        if is_flat and not any(x.text in _OF_ARRAYS or "bold" in x.text for x in self.parts):
            return {}
        used = {family(each) for each in self.parts if c.is_variable(each)}
        used |= {(name, 0) for name, _ in used}
        return {name: rank for name, rank in _Ranks(self).ranks.items() if rank and name in used}

    @cached_property
    def matrices(self) -> dict[str, str]:
        """Their names, by the name of their entries."""
        return {plain(name).lower(): name for (name, _), rank in self.ranks.items() if rank == 2}

    @cached_property
    def sources(self) -> set[str]:
        """The letters that a mean draws from, as the D of x ~ D."""
        drawn = (each for each in self.parts if c.is_link(each, "~"))
        return {stem(x.right.head if isinstance(x.right, t.Apply) else x.right).text for x in drawn}

    @cached_property
    def has_projection(self) -> bool:
        """Whether it has a form such as X (X'X)^-1, which a square X would make trivial."""
        for part in (each for each in self.parts if isinstance(each, t.Product) and self.ranks):
            for before, each in pairwise(part.factors):
                is_inverse = isinstance(each, t.Sup) and each.script == t.Unary("-", (t.ONE,))
                if (
                    is_inverse
                    and c.is_variable(before)
                    and self.ranks.get(family(before)) == 2
                    and before in t.factors(each.args[0])[1:]
                ):
                    return True
        return False

    @cached_property
    def shared(self) -> set[Node]:
        left, right = (set(walk(side)) for side in self.sides[:2])
        return {each for each in left & right if each.args and not c.is_variable(each)}

    @cached_property
    def renames(self) -> bool:
        """Whether each side binds a variable that the other does not."""
        left, right = self._bound
        return bool(left - right and right - left)

    @cached_property
    def has_mean(self) -> bool:
        return any(map(is_average, self.parts))


def _scripts(node: Node) -> Sequence[Node]:
    return spelling(node).indices if c.is_variable(node) else node.args[1:]


class _Ranks:
    """Fonts and givens say what is a vector or a matrix. Where they are silent, use does."""

    def __init__(self, survey: Survey) -> None:
        self.ranks, self.fixed = dict(survey.facts.ranks), set(survey.facts.ranks)
        self.fixed |= {
            (each.replace("'", "prime"), 0) for each in (*survey.sizes, *survey.indices, *survey.constants)
        }
        heads = [each.head for each in survey.parts if isinstance(each, t.Apply) and c.is_variable(each.head)]
        for each in (*survey.variables, *heads):
            name, count = own = family(each)
            if plain(name) != name and own not in self.fixed:
                self.ranks[own] = (0 if count == 2 else 2) if is_capital(name) else 1
        self.is_bold = any(
            self.ranks.get(family(each)) for each in survey.variables if "bold" in family(each)[0]
        )
        for _ in range(4):
            before = dict(self.ranks)
            self.alike(survey.sides)
            if before == self.ranks:
                break

    def shape(self, node: Node) -> Shape:
        if c.is_variable(node):
            return (SCALAR, COLUMN, MATRIX)[self.ranks.get(family(node), 0)]
        match node:
            case t.Sup() if is_transposition(node.script):
                self.expect_array(node.base)
                return self.shape(node.base)[::-1]
            case t.Sum():
                return self.alike(node.terms)
            case t.Product() | t.Binary(text="cdot"):
                return self.product(node.args, node.text == "cdot")
            case t.Apply():
                if stem(node.head).text in OF_MATRICES:
                    self.expect_matrices(node.inner)
                inner = self.shape(node.inner)
                if stem(node.head).text in SPREADS:
                    return MATRIX if inner == COLUMN else SCALAR
                return inner if is_average(node) else self.shape(node.head)
            case t.Unary() | t.Sup() | t.Frac():
                return [self.shape(each) for each in node.args][0]
            case t.Big() | t.Integral():
                return self.shape(node.body)
            case t.Group() if (node.text, len(t.items(node.body))) in (("‖‖", 1), ("⟨⟩", 2)):
                for each in t.items(node.body):
                    self.expect_array(each, is_sure=False)
        for each in node.args:
            self.shape(each)
        return SCALAR

    def product(self, factors: Sequence[Node], is_dotted: bool) -> Shape:
        whole = SCALAR
        for at, factor in enumerate(factors):
            shape = self.shape(factor)
            if whole[1] and shape == SCALAR and (at == len(factors) - 1 or _is_capital(factor)):
                self.expect_array(factor, is_sure=not whole[0])
                shape = self.shape(factor)
            if shape[0] and at and _is_capital(factors[at - 1]) and not self.is_bold:
                self.expect_matrices(factors[at - 1])
                whole = whole if whole != SCALAR else self.shape(factors[at - 1])
            if is_dotted and whole == shape == COLUMN:
                whole = SCALAR
            elif shape != SCALAR:
                whole = shape if whole == SCALAR else (whole[0], shape[1])
        return whole

    def alike(self, terms: Sequence[Node]) -> Shape:
        shapes = [self.shape(each) for each in terms]
        widest = COLUMN if COLUMN in shapes else max(shapes)
        for term, shape in zip(terms, shapes, strict=True):
            while isinstance(term, t.Unary):
                term = term.operand
            if shape == SCALAR != widest:
                self.expect_array(term, is_sure=False)
            if widest == COLUMN and self.shape(term) == MATRIX and c.is_variable(last := t.factors(term)[-1]):
                self.ranks |= {} if family(last) in self.fixed else {family(last): 1}
                self.fixed.add(family(last))
        return widest

    def expect_array(self, node: Node, is_sure: bool = True) -> None:
        if self.shape(node) != SCALAR or self.is_bold and not is_sure:
            return
        name = node.head if isinstance(node, t.Apply) and not is_average(node) else node
        if c.is_variable(name):
            if family(name) not in self.fixed:
                self.ranks[family(name)] = 2 if _is_capital(name) else 1
        elif isinstance(node, t.Sum):
            for each in node.terms:
                self.expect_array(each, is_sure)
        elif isinstance(node, t.Product | t.Big | t.Apply | t.Group | t.Binary):
            self.expect_array(node.args[-1], is_sure)
        elif isinstance(node, t.Unary | t.Sup | t.Frac):
            self.expect_array(node.args[0], is_sure)

    def expect_matrices(self, node: Node) -> None:
        for each in variables(node):
            if _is_capital(each) and family(each) not in self.fixed and not self.ranks.get(family(each)):
                self.ranks[family(each)] = 2


def _is_capital(node: Node) -> bool:
    name = stem(node)
    return isinstance(name, t.Name) and is_capital(name.text) and len(spelling(node).indices) < 2
