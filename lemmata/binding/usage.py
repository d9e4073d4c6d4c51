"""How each name is used, gathered in one walk over the trees of the claim and the givens."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import Spelling, bound_names, is_transposition, key_of, spelling
from lemmata.syntax.tree import (
    EMPTY,
    ONE,
    Apply,
    Big,
    Binary,
    Derivative,
    Dots,
    Group,
    Integral,
    Listing,
    Name,
    Node,
    Number,
    Postfix,
    Prefix,
    Product,
    Relation,
    Row,
    Sub,
    Sum,
    Sup,
    Table,
    Unary,
    Word,
    is_a,
    items,
    label,
    stem,
    ungrouped,
    walk,
)
from lemmata.syntax.vocabulary import words

_OPERATOR_LETTERS = words("E Ebb Var Vbb Cov log F M")
_MOMENT_LETTERS = words("E Ebb Var var Vbb Cov cov H Hbb sd mode median")
_OVER_INDEX = ("sum", "prod", "max", "min", "bigcup", "bigcap", "argmax", "argmin")


class Usage:
    def __init__(self, givens: Sequence[Node], formulas: Sequence[Node]) -> None:
        self.in_givens = {key for given in givens for each in c.variables(given) for key in _both_keys(each)}
        self.counts = Counter(
            x.text for each in (*givens, *formulas) for x in walk(each) if isinstance(x, Word)
        )
        self.mentioned: set[str] = set()
        self.bare: set[str] = set()  # used as a value somewhere, and not only before a bracket
        self.families: set[str] = set()
        self.ranges: dict[tuple[str, int], list[tuple[Node, Node]]] = defaultdict(list)
        self.letter_ranges: dict[str, tuple[Node, Node]] = {}
        self.indices: set[str] = set()  # letters that a big operator binds somewhere
        self.from_zero: set[str] = set()
        self.sizes: set[str] = set()
        self.squares: set[str] = set()  # names whose square is the variable, as sigma^2 often is
        self.matrix_like: set[str] = set()
        self.subscripts: dict[str, set[tuple[Node, ...]]] = defaultdict(set)
        self.indexed: list[list[Spelling]] = []  # the variables with an index in each statement
        self.densities: list[Apply] = []
        self.averaged: set[str] = set()  # names inside a mean, a variance or an entropy
        self.raised_to_t: list[Node] = []
        self.unsquared: set[str] = set()
        self.varying: set[str] = set()  # used as variables, even if the letter is usually a constant
        self.wholes: set[str] = set()  # variables of extrema and gradients
        self.arguments: dict[str, list[Node]] = defaultdict(list)
        self.calls: dict[Node, list[Node]] = defaultdict(list)  # what each name is applied to
        for statement in (*givens, *formulas):
            self.indexed.append([])
            self._visit(statement, self._ranges_in(c.qualifiers(statement)))

    def _visit(self, node: Node, bound: dict[str, tuple[Node, Node] | None]) -> None:
        if c.is_variable(node):
            self._variable(node, bound, called=False)
            self.unsquared.add(key_of(node))
            return
        parts = node.args
        match node:
            case Apply():
                parts = self._call(node, bound)
            case Prefix() if parts[0].text in ("det", "tr", "Tr", "trace"):
                self.note_matrices([parts[1]])
            case Sup() if is_transposition(parts[1]):
                self.raised_to_t.append(parts[0])
                self.note_matrices([] if parts[1].text == "T" else [parts[0]])
                parts = parts[:1]
            case Sup() if c.is_variable(parts[0]) and is_a(parts[1], Number, "2", "4"):
                self._variable(parts[0], bound, called=False)
                return
            case Group() if node.text == "‖‖":
                self.note_matrices(parts)
            case Big():
                bound = bound | self._big(node)
            case Derivative() | Integral():
                self.wholes |= {
                    each.text for each in parts[1::2] if isinstance(node, Derivative) and not each.args
                }
                self.note_variables(parts[1::2] if isinstance(node, Derivative) else parts[3:])
            case Sum() if label(node) == "1-pi":
                self.varying.add("pi")
            case Listing() | Sum() | Product() | Table() | Row() | Binary() | Relation():
                self._ellipsis(node)
        for part in parts:
            self._visit(part, bound)

    def _variable(self, node: Node, bound: dict[str, tuple[Node, Node] | None], called: bool) -> None:
        spelled = spelling(node)
        self.mentioned.add(spelled.plain)
        if not called:
            self.bare.add(spelled.plain)
        if isinstance(node, Sub) and (is_a(node.script, Group, "()") or is_a(node.script, Listing, ":")):
            self.families.add(spelling(node.base).plain)
        if spelled.indices:
            self.subscripts[spelled.family].add(spelled.indices)
            self.indexed[-1].append(spelled)
        for position, index in enumerate(spelled.indices):
            if c.names(index) & bound.keys() or isinstance(index, Sum) and c.names(index):
                self.families.add(spelled.family)
            if span := bound.get(index.text) if isinstance(index, Name) else None:
                self.add_range(spelled.family, position, span)
            if isinstance(index, Sum) and is_a(index.terms[1], Unary, "-") and c.names(index) - self.sizes:
                self.from_zero.add(spelled.family)
            if isinstance(index, Sub):
                self._variable(index, bound, called=False)

    def add_range(self, family: str, position: int, span: tuple[Node, Node], first: bool = False) -> None:
        spans = self.ranges[family, position]
        spans.insert(0 if first else len(spans), span)
        if is_a(span[0], Number, "0"):
            self.from_zero.add(family)

    def _call(self, node: Apply, bound: dict[str, tuple[Node, Node] | None]) -> tuple[Node, ...]:
        head, group = node.head, node.argument
        if stem(head).text in ("det", "tr", "Tr", "trace"):
            self.note_matrices([group])
        if head.text in customs.DENSITY or head.text in ("f", "pi") and is_a(group.body, Listing, "|"):
            self.densities.append(node)
        if stem(head).text in ("I", "Ical", "L", "ell"):
            self.note_variables([each for each in c.leaves(group.body) if stem(each).text in customs.SPREAD])
        if head.text in _MOMENT_LETTERS and not isinstance(head, Sub):
            self.averaged |= {key_of(each) for each in c.variables(group)}
        self.calls[_without_primes(head)].append(group.body)
        self.arguments[head.text] += c.variables(group)
        if not c.is_variable(head):
            if head.args and c.is_variable(head.args[0]):
                self._variable(head.args[0], bound, called=not is_transposition(head.args[-1]))
                if isinstance(head, Sup) and is_transposition(head.script):
                    return node.args
                return (*head.args[1:], group)
            return node.args
        if isinstance(head, Sub) and stem(head).text in _OPERATOR_LETTERS:
            return head.script, group
        self._variable(head, bound, called=True)
        return (group,)

    def _big(self, node: Big) -> dict[str, tuple[Node, Node] | None]:
        below, above = node.below, node.above
        variables = bound_names(below)
        if node.text not in ("sum", "prod"):
            self.note_variables(variables)
            self.wholes |= {key_of(each) for each in variables}
        if node.text not in _OVER_INDEX:
            return {}
        self.sizes |= _sizes_in(above)
        found: dict[str, tuple[Node, Node] | None] = {each.text: None for each in variables}
        for condition in c.conditions(below):
            if c.is_link(condition, "=") and above:
                found[condition.left.text] = condition.right, above
        if above and isinstance(below, Name):
            found[below.text] = ONE, above
        found |= {name: span for name, span in self._ranges_in(c.conditions(below)).items() if span}
        self.indices |= found.keys()
        for name, span in found.items():
            if span:
                self.letter_ranges.setdefault(name, span)
        return found

    def _ranges_in(self, conditions: Sequence[Node]) -> dict[str, tuple[Node, Node] | None]:
        found: dict[str, tuple[Node, Node] | None] = {}
        for condition in conditions:
            signs = c.signs(condition)
            span: tuple[Node, Node] | None = None
            if signs == ["<=", "<="] and isinstance(c.left_of(condition), Number):
                subject, span = c.value_of(condition), (c.left_of(condition), condition.args[4])
            elif signs in (["="], ["in"]):
                subject, listed = c.left_of(condition), c.leaves(ungrouped(c.value_of(condition)))
                dotted = any(isinstance(each, Dots) for each in listed[:-1]) or is_a(
                    c.value_of(condition), Listing, ":"
                )
                span = (listed[0], listed[-1]) if dotted else None
            else:
                subject = EMPTY if signs else condition
            found |= {each.text: span for each in items(subject) if isinstance(each, Name)}
        return found

    def _ellipsis(self, node: Node) -> None:
        if is_a(node, Listing, ":") or not any(isinstance(each, Dots) for each in _run(node)):
            return
        seen: dict[tuple[str, int], list[Node]] = defaultdict(list)
        for variable in c.variables(node):
            spelled = spelling(variable)
            for position, index in enumerate(spelled.indices):
                seen[spelled.family, position].append(index)
        for (family, position), indices in seen.items():
            if indices[0] != indices[-1]:
                self.families.add(family)
                self.sizes |= _sizes_in(indices[-1])
                if isinstance(indices[0], Number) and not isinstance(_run(node)[-1], Dots):
                    self.add_range(family, position, (indices[0], indices[-1]), first=True)

    def note_matrices(self, nodes: Sequence[Node]) -> None:
        """Note that these are matrices: each term of a sum, and the last factor of a product."""
        for node in map(ungrouped, nodes):
            if c.is_variable(node):
                self.matrix_like |= set(_both_keys(node)[: 1 + bool(spelling(node).indices)])
            elif isinstance(node, Sum):
                self.note_matrices(node.args)
            elif isinstance(node, Product | Unary):
                self.note_matrices(node.args[-1:])
            elif isinstance(node, Sup):
                self.note_matrices(node.args[1:] if is_a(node.base, Name, "e") else node.args[:1])

    def note_variables(self, nodes: Sequence[Node]) -> None:
        for node in map(ungrouped, nodes):
            self.varying.add(node.text)
            if node != c.unsquared(node) and c.is_variable(node.args[0]):
                self.squares.add(key_of(node))


def _sizes_in(bound: Node) -> set[str]:
    """The letters of a bound, without those of subscripts: the i of n_i is no size."""
    if isinstance(bound, Sub):
        return _sizes_in(bound.base) | {key_of(bound)}
    return set().union(*map(_sizes_in, bound.args)) if bound.args else c.names(bound)


def _without_primes(head: Node) -> Node:
    return _without_primes(head.base) if is_a(head, Postfix, "'") else head


def _both_keys(node: Node) -> tuple[str, str]:
    spelled = spelling(node)
    return spelled.plain, spelled.family + "[]"


def _run(node: Node) -> Sequence[Node]:
    """The members of a list, sum, product or one-line table, in which an ellipsis may stand."""
    if isinstance(node, Table):
        return [cell for row in node.args for cell in row.args]
    if isinstance(node, Relation):
        return node.sides
    if isinstance(node, Binary):
        return [*_run(node.left), node.right] if isinstance(node.left, Binary) else node.args
    return [each.operand if isinstance(each, Unary) else each for each in node.args]
