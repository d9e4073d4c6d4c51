"""A vector with a single 1 among zeros, read as the place of that 1."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lemmata.binding.notations.distributions import calls
from lemmata.binding.notations.distributions.calls import letter_of
from lemmata.binding.notations.distributions.indices import Unfit
from lemmata.binding.notations.distributions.spaces import summed_variables
from lemmata.binding.notes import Convention
from lemmata.binding.phrases import Said, phrase
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.naming import spelling
from lemmata.syntax.templates import filled, replaced, rewritten
from lemmata.syntax.tree import (
    EMPTY,
    ONE,
    Apply,
    Big,
    Listing,
    Name,
    Node,
    Sub,
    Sup,
    gathered,
    is_a,
    joined,
    label,
    ungrouped,
)


@phrase("(one ?hot|(1|one) of k)( (vectors?|coded|encoded|coding|encoding|indicators?|variables?))*")
def _one_hot(said: Said) -> list[Node] | None:
    values = c.value_of(said.statement)
    count = values.script if isinstance(values, Sup) else Name("K").at(said.subject)
    found: list[Node] = []
    for vector in said.members:
        index = Name("k").at(vector)
        entry = _member(vector, [*spelling(vector).indices, index])
        found += said.state(r"x \in \{0, 1\}^n", x=vector, n=count) * (not said.statement)
        found += said.state(r"\sum_{k=1}^{n} x = 1", x=entry, n=count)
    return found


def _member(like: Node, indices: Sequence[Node]) -> Node:
    letter = Name(letter_of(like)).at(like)
    return joined(Sub, [letter, gathered(Listing, indices, ",")]) if indices else letter


@dataclass(frozen=True)
class Coding:
    entry: Node  # such as z_{nk}
    count: Node
    names: frozenset[str]

    @property
    def note(self) -> Convention:
        letter = letter_of(self.entry)
        return Convention(
            f"the one-hot {letter} is written as the place of its 1, from 1 to {label(self.count)}"
        )

    def _split(self, node: Node) -> tuple[Node, Node] | None:
        """The variable that a vector or a component belongs to, and the place of the component or EMPTY."""
        if not c.is_variable(node) or letter_of(node) != letter_of(self.entry):
            return None
        indices, rank = spelling(node).indices, len(spelling(self.entry).indices)
        if len(indices) == rank:
            return _member(node, indices[:-1]), indices[-1]
        return (_member(node, indices), EMPTY) if len(indices) == rank - 1 else None

    def givens(self, givens: Sequence[Node], claims: Sequence[Node]) -> list[Node]:
        kept = [
            x for x in givens if self.entry not in (_sum_to_one(x) or ()) and not _is_binary(x, self.entry)
        ]
        places = (self._split(x) for tree in claims for x in c.variables(tree))
        letters = dict.fromkeys(each[1] for each in places if each and isinstance(each[1], Name))
        return [
            *map(self._by_place, kept),
            self._domain,
            *(self._domain.with_args(x, *self._domain.args[1:]) for x in letters),
        ]

    @property
    def _domain(self) -> Node:
        variable = _member(self.entry, spelling(self.entry).indices[:-1])
        return filled(r"x \in \{1, \dots, n\}", self.entry, x=variable, n=self.count)

    def _by_place(self, given: Node) -> Node:
        """p(x | z) = prod_k f_k^{z_k} says that p(x | z = k) = f_k."""
        link = c.core(given)
        if not c.is_link(link, "=") or not calls.is_call(link.left, set(self.names)):
            return given
        power = ungrouped(link.right.body) if is_a(link.right, Big, "prod") else EMPTY
        split = self._split(ungrouped(power.script)) if isinstance(power, Sup) else None
        if not split or [split[1]] != trees.bound_by(link.right):
            return given
        vectors = {x: c.relation(x, "=", split[1]) for x in c.parameters_of(link.left) if self._split(x)}
        if [self._split(each) for each in vectors] != [(split[0], EMPTY)]:
            return given
        return c.qualified(
            c.relation(replaced(link.left, vectors), "=", ungrouped(power.args[0])), c.qualifiers(given)
        )

    def restated(self, tree: Node) -> Node:
        return tree if tree == self._domain else rewritten(tree, self._change)

    def _change(self, node: Node) -> Node | None:
        if isinstance(node, Apply) and calls.is_call(node, set(self.names)):
            return node.with_args(node.head, rewritten(node.argument, self._argument))
        if is_a(node, Listing, "|"):
            return node.with_args(
                self.restated(node.args[0]), *(rewritten(x, self._argument) for x in node.args[1:])
            )
        if isinstance(node, Big) and any(map(self._split, summed_variables(node))):
            return node.with_args(rewritten(node.below, self._argument), node.above, self.restated(node.body))
        if isinstance(node, Sub) and node.base.text in ("E", "Ebb"):
            return rewritten(node, self._argument)
        if not (split := self._split(node)):
            return None
        if not split[1]:
            raise Unfit("a one-hot vector that is used only in densities, or by its components")
        return filled(r"\mathbb{I}(x = k)", node, x=split[0], k=split[1])

    def _argument(self, node: Node) -> Node | None:
        if c.is_link(node, "=") and (split := self._split(node.left)) and split[1] and node.right == ONE:
            return c.relation(split[0], "=", split[1])
        if (split := self._split(node)) and split[1]:
            raise Unfit("a component that is given to be 1")
        return split[0] if split else None


def _sum_to_one(given: Node) -> tuple[Node, Node] | None:
    """The entry and the count, in sum_k z_k = 1."""
    link = c.core(given)
    if not c.is_link(link, "=") or link.right != ONE or not is_a(total := link.left, Big, "sum"):
        return None
    if not c.is_variable(total.body) or list(spelling(total.body).indices[-1:]) != trees.bound_by(total):
        return None
    return total.body, total.above


def _is_binary(given: Node, entry: Node) -> bool:
    link = c.core(given)
    if not c.is_link(link, "in") or not c.is_variable(link.left) or letter_of(link.left) != letter_of(entry):
        return False
    return label(link.right.base if isinstance(link.right, Sup) else link.right) == "{0,1}"


def codings(givens: Sequence[Node], claims: Sequence[Node], names: set[str]) -> Iterator[Coding]:
    densities = [x for tree in (*givens, *claims) for x in calls.calls_in(tree, names)]
    subjects = {name.replace("bold", "").lower() for each in densities for name in c.names(each.argument)}
    for entry, count in filter(None, map(_sum_to_one, givens)):
        binary = [each for each in givens if _is_binary(each, entry)]
        if binary and letter_of(entry) in subjects:
            values = c.value_of(binary[0])
            if count or isinstance(values, Sup):
                yield Coding(entry, count or values.args[1], frozenset(names))
