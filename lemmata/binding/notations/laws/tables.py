"""Distributions that no given describes, as in KL(p || q), restated as tables of probabilities."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.binding.notes import Guess
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.templates import filled, rewritten, spare_letter
from lemmata.syntax.tree import (
    Apply,
    Big,
    Derivative,
    Integral,
    Listing,
    Name,
    Node,
    Product,
    Sub,
    gathered,
    is_a,
    items,
    joined,
    stem,
    walk,
)

_DIVERGENCES = ("KL", "D", "Dcal", "DKL")
_ENTROPIES = ("H", "Hbb")
_MEANS = ("E", "Ebb")


class _NoTable(ValueError):
    """A distribution is used in a way that a table would misread."""


def would_apply(draft: Draft) -> bool:
    return _tables_for(draft) is not None


def _tables_for(draft: Draft) -> _Tables | None:
    nodes = [each for tree in draft.statements for each in walk(tree)]
    if not any(map(_needs_tables, nodes)) or any(c.classify(each) in _DESCRIBING for each in draft.givens):
        return None
    try:
        tables = _Tables(nodes)
        for each in draft.statements:
            tables.restated(each)
    except _NoTable:
        return None
    return tables


@restates(Stage.TABLES)
def as_tables(draft: Draft) -> None:
    if (tables := _tables_for(draft)) is None:
        return
    draft.change_all(tables.restated)
    draft.givens += tables.conditions()
    draft.notes.append(Guess(f"{', '.join(tables.variables)}: any positive masses on finitely many points"))


_DESCRIBING = ("law", "definition", "independence")


def _is_distribution(node: Node) -> bool:
    return is_a(c.head_of(node), Name, *customs.MASS)


def _operands(node: Node) -> Sequence[Node]:
    """The distributions of a divergence, an entropy or the subscript of a mean."""
    if not isinstance(node, Apply):
        return ()
    head, inner = node.head, node.inner
    if stem(head).text in _MEANS and isinstance(head, Sub):
        script = head.script
        found: Sequence[Node] = [script.right if c.is_link(script, "~") else script]
        return (
            found
            if is_a(c.head_of(found[0]), Name, "q", "Q") or c.signs(script) or _is_distribution(found[0])
            else ()
        )
    is_divergence = stem(head).text in _DIVERGENCES and is_a(inner, Listing, "||")
    found = inner.args if is_divergence else items(inner) if head.text in _ENTROPIES else ()
    return found if all(_is_distribution(part) for each in found for part in _factors(each)) else ()


def _factors(node: Node) -> Sequence[Node]:
    return node.args if isinstance(node, Product) else (node,)


def _needs_tables(node: Node) -> bool:
    if is_a(node, Big, "sum") and not node.above:
        return any(isinstance(each, Apply) and is_a(each.head, Name, "q", "Q") for each in walk(node))
    operands = _operands(node)
    is_mean = bool(operands) and stem(c.head_of(node)).text in _MEANS
    if is_mean or len(operands) == 1:
        return is_a(c.head_of(operands[0]), Name, "q", "Q") if is_mean else is_a(operands[0], Name, "p", "q")
    return bool(operands) and len({c.head_of(part) for each in operands for part in _factors(each)}) > 1


class _Tables:
    """Each letter has one table, over all the variables that it is ever applied to."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.at = nodes[0]
        self.taken = {each.text for each in nodes if isinstance(each, Name)}
        bare = [x for each in nodes for x in _operands(each) if isinstance(x, Name)]
        calls = [each for each in nodes if isinstance(each, Apply) and _is_distribution(each)]
        self.variables: dict[str, list[Node]] = {each.text: [] for each in bare}
        for call in calls:
            known = self.variables.setdefault(call.head.text, [])
            known += [each for each in dict.fromkeys(c.parameters_of(call)) if each not in known]
        names = list(dict.fromkeys(each for known in self.variables.values() for each in known))
        names = names or [spare_letter(self.at, self.taken, "x z y")]
        if len(names) > 3 or not all(c.is_variable(each) and stem(each).text[0].islower() for each in names):
            raise _NoTable
        for known in self.variables.values():
            if not known and len(names) > 1:
                raise _NoTable
            known += names * (not known)
        self.indices = {each: spare_letter(self.at, self.taken, "i j k l r s t") for each in names}
        self.sizes = {each: spare_letter(self.at, self.taken, "K L M N J") for each in names}

    def conditions(self) -> list[Node]:
        found = []
        for letter, names in self.variables.items():
            found += [
                filled("a > 0", self.at, a=self.entry(letter)),
                c.relation(self.summed(self.entry(letter), names), "=", filled("1", self.at)),
            ]
        return found

    def entry(self, letter: str) -> Node:
        indices = gathered(Product, [self.indices[each] for each in self.variables[letter]])
        return joined(Sub, [Name(letter, (), self.at.start, self.at.end, self.at.source), indices])

    def summed(self, body: Node, names: Sequence[Node]) -> Node:
        for name in reversed(names):
            body = filled(r"\sum_{i=1}^{n} a", self.at, i=self.indices[name], n=self.sizes[name], a=body)
        return body

    def marginal(self, letter: str, names: Sequence[Node]) -> Node:
        others = [each for each in self.variables[letter] if each not in names]
        return (
            filled("(a)", self.at, a=self.summed(self.entry(letter), others))
            if others
            else self.entry(letter)
        )

    def sides(self, node: Node) -> tuple[list[Node], list[Node]]:
        """The variables before the bar of a distribution, and after it."""
        if not isinstance(node, Apply):
            return self.variables[node.text], []
        subject, *condition = items(node.inner, "|")
        if is_a(subject, Listing, ";") or any(is_a(each, Listing, ";") for each in condition):
            raise _NoTable
        return list(items(subject)), [each for part in condition for each in items(part)]

    def mass(self, node: Node) -> Node:
        if isinstance(node, Product):
            return node.with_args(*map(self.mass, node.args))
        (subjects, held), letter = self.sides(node), c.head_of(node).text
        joint = self.marginal(letter, subjects + held)
        return filled(r"\frac{a}{b}", node, a=joint, b=self.marginal(letter, held)) if held else joint

    def averaged(self, body: Node, weight: Node) -> Node:
        names = [each for part in _factors(weight) for each in self.sides(part)[0]]
        whole = self.summed(filled(r"a \cdot (b)", weight, a=self.mass(weight), b=body), names)
        return filled("(a)", weight, a=whole)

    def restated(self, tree: Node) -> Node:
        return rewritten(tree, self.change)

    def change(self, node: Node) -> Node | None:
        if operands := _operands(node):
            return self.operator(node, operands)
        if isinstance(node, Apply) and _is_distribution(node):
            return self.mass(node)
        if is_a(node, Big, "sum") and not node.above and set(items(node.below)) <= self.indices.keys():
            return self.summed(self.restated(node.body), items(node.below))
        if (
            isinstance(node, Apply)
            and is_a(node.head, Name, "f", "g")
            and set(c.parameters_of(node)) <= self.indices.keys()
        ):
            return joined(
                Sub, [node.head, gathered(Product, [self.indices[x] for x in c.parameters_of(node)])]
            )
        is_value = node in self.indices or isinstance(node, Name) and node.text in self.variables
        if (
            is_value
            or isinstance(node, Integral | Derivative)
            or is_a(node, Name, *"XYZ", *_MEANS, *_ENTROPIES)
        ):
            raise _NoTable
        return None

    def operator(self, node: Node, operands: Sequence[Node]) -> Node:
        first, last = operands[0], operands[-1]
        if (
            not all(_is_distribution(part) for each in operands for part in _factors(each))
            or len(operands) > 2
        ):
            raise _NoTable
        if stem(c.head_of(node)).text in _MEANS:
            return self.averaged(self.restated(gathered(Listing, c.parameters_of(node), ",")), first)
        template = r"-\log(b)" if c.head_of(node).text in _ENTROPIES else r"\log(\frac{a}{b})"
        return self.averaged(filled(template, node, a=self.mass(first), b=self.mass(last)), first)
