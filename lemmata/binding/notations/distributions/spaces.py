"""What the statements show of the values of each variable, and of the members of each family."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from lemmata.binding.notations.distributions import calls, nodes
from lemmata.binding.notations.distributions.calls import Call, letter_of
from lemmata.binding.notations.distributions.factors import Factor
from lemmata.binding.notations.distributions.indices import Unfit, letters_of_indices, offset, shifted
from lemmata.binding.notations.distributions.signatures import Ends, Place, Slots
from lemmata.binding.probability.laws import has_point
from lemmata.syntax import clauses as c
from lemmata.syntax.naming import spelling
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import (
    EMPTY,
    ONE,
    Apply,
    Big,
    Derivative,
    Group,
    Integral,
    Listing,
    Name,
    Node,
    Number,
    Sup,
    gathered,
    is_a,
    items,
    joined,
    stem,
    walk,
)

_KNOWN = ("Gamma", "B", "Phi", "sigma", "delta", "I", "Ibb")


def memberships(givens: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    stating = (each for each in map(c.core, givens) if c.is_link(each, "in"))
    return ((x, each.right) for each in stating for x in items(each.left) if c.is_variable(x))


def finite_vectors(givens: Sequence[Node]) -> dict[str, Ends]:
    """The vectors in a set such as {0, 1}^D, whose components are variables in their own right."""
    return {
        letter_of(variable): (ONE, values.script)
        for variable, values in memberships(givens)
        if isinstance(variable, Name) and isinstance(values, Sup) and is_a(values.base, Group, "{}")
    }


def bounds(node: Node) -> tuple[Node, Ends] | None:
    """The index and the ends of a sum or a product that states them."""
    if isinstance(node, Big) and node.above and c.is_link(node.below, "="):
        return node.below.left, (node.below.right, node.above)
    return None


def family_ranges(statements: Sequence[Node], stated: Sequence[Call]) -> dict[str, Ends]:
    """The widest run in a density that a given is about, or else that of a sum or product over the family."""
    found: dict[str, Ends] = {}
    for node in (each for tree in statements for each in walk(tree)):
        if ranged := bounds(node):
            for variable in c.variables(node.args[2]):
                letter, steps = offset([*spelling(variable).indices, EMPTY][0])
                if letter == ranged[0]:
                    _widen(
                        found,
                        letter_of(variable),
                        (shifted(ranged[1][0], steps), shifted(ranged[1][1], steps)),
                    )
    for argument in (x for call in stated for x in call.arguments if x.run and calls.OPEN not in x.run):
        _widen(found, letter_of(argument.variable), argument.run)  # type: ignore[arg-type]
    return found


def _widen(ranges: dict[str, Ends], letter: str, ends: Ends) -> None:
    def wider(old: Node, new: Node, sense: int) -> Node:
        (first, here), (second, there) = offset(old), offset(new)
        return new if first == second and sense * there > sense * here else old

    lower, upper = ranges.get(letter, ends)
    ranges[letter] = wider(lower, ends[0], -1), wider(upper, ends[1], 1)


class Spaces:
    def __init__(self, statements: Sequence[Node], givens: Sequence[Node], slots: Slots) -> None:
        self.slots, self.nodes = slots, [each for tree in statements for each in walk(tree)]
        self.sets = {
            letter_of(x) if letters_of_indices(x) else slots.letter(x): values
            for x, values in memberships(givens)
        }
        self.sets |= {slots.folded[x]: values for x, values in self.sets.items() if x in slots.folded}
        self.places: list[Place] = []
        self.formulas: list[Factor] = []
        self.totalled: set[str] = set()
        self.defined = {stem(side.head) for side in map(c.defined_side, givens) if isinstance(side, Apply)}
        self._known: dict[str, nodes.Space] = {}

    def of(self, letter: str) -> nodes.Space:
        if letter not in self._known:
            kind, stated = self._found(letter)
            self._known[letter] = joined(nodes.Space, [stated], kind)
        return self._known[letter]

    def ends(self, letter: str) -> Ends | None:
        """The first and the last value, if they are a run of whole numbers."""
        space = self.of(letter)
        listed = (
            c.leaves(space.args[0].args[0])
            if space.text == "set" and isinstance(space.args[0], Group)
            else []
        )
        return (listed[0], listed[-1]) if any(each.text == "dots" for each in listed) else None

    def _found(self, letter: str) -> tuple[str, Node]:
        values = {each.value for each in self.places if each.letter == letter}
        stated = self.sets.get(letter) or self.sets.get(letter.partition("_")[0], EMPTY)
        if is_a(finite := stated.base if isinstance(stated, Sup) else stated, Group, "{}"):
            return "set", finite
        laws = (x for x in self.nodes if calls.is_law(x) and has_point(x))
        laws_of = [
            x for x in (*laws, *(each.formula for each in self.formulas)) if self._is_law_of(x, letter)
        ]
        if laws_of:
            return "law", laws_of[0]
        if ends := self._summed_between(letter, values):
            return "set", filled(r"\{a, \dots, b\}", ends[1], a=ends[0], b=ends[1])
        if len(numbers := [each for each in values if isinstance(each, Number)]) > 1:
            return "set", joined(Group, [gathered(Listing, sorted(numbers, key=repr), ",")], "{}")
        if numbers or values & set().union(*(letters_of_indices(each.formula) for each in self.formulas)):
            raise Unfit(f"a given that says which values {letter} takes")
        return self._kind(letter, values, stem(stated).text in ("Zbb", "Nbb")), Name(letter)

    def _is_law_of(self, node: Node, letter: str) -> bool:
        point = c.parameters_of(node)[0] if calls.is_law(node) and has_point(node) else EMPTY
        return c.is_variable(point) and self.slots.letter(point) == letter

    def _summed_between(self, letter: str, values: set[Node]) -> Ends | None:
        """The bounds of a sum over one of its values, or over a family that its value picks a member of."""
        picked = {
            (stem(each), at)
            for factor in self.formulas
            for each in c.variables(factor.formula)
            for at, index in enumerate(spelling(each).indices)
            if index in values
        }
        for node in self.nodes:
            if (ranged := bounds(node)) and node.text == "sum":
                index, used = ranged[0], c.variables(node.args[2])
                places = {
                    (stem(x), at)
                    for x in used
                    for at, each in enumerate(spelling(x).indices)
                    if each == index
                }
                if index in values and not self._only_counts(index) or places & picked:
                    return ranged[1]
        return None

    def _only_counts(self, index: Node) -> bool:
        """Whether the letter is an index of some slot, whatever else it is elsewhere."""
        return any(offset(x)[0] == index for each in self.places for x in each.indices)

    def _kind(self, letter: str, values: set[Node], is_whole: bool) -> str:
        def has(variables: Sequence[Node]) -> bool:
            return any(x in values or c.is_variable(x) and self.slots.letter(x) == letter for x in variables)

        bigs = [x for x in self.nodes if isinstance(x, Big)]
        is_summed = any(has(summed_variables(x)) for x in bigs if x.text in ("sum", "max", "min"))
        own = [x for x in self.formulas if any(each.letter == letter for each in x.signature.subjects)]
        is_concrete = any(self._is_concrete(x.formula, letter) for x in own)
        if is_whole or is_summed:
            if is_concrete and not all(each.is_proportional for each in own):
                raise Unfit(f"a given that says which values {letter} takes")
            return "discrete"
        slopes = [x.variables for x in self.nodes if isinstance(x, Derivative)]
        slopes += [(x.below,) for x in bigs if x.text == "nabla"]
        integrals = [x for x in self.nodes if isinstance(x, Integral) and has(x.variables)]
        is_moved = any(map(has, slopes)) and (letter in self.totalled or bool(integrals))
        return "line" if is_concrete or is_moved or any(x.below for x in integrals) else "any"

    def _is_concrete(self, formula: Node, letter: str) -> bool:
        """Whether it has the variable outside the arguments of arbitrary functions."""
        if c.is_variable(formula):
            return self.slots.letter(formula) == letter
        parts = [formula.args[2]] if isinstance(formula, Big | Integral) else formula.args
        return not self.is_arbitrary(formula) and any(self._is_concrete(each, letter) for each in parts)

    def is_arbitrary(self, node: Node, but: Container[str] = ()) -> bool:
        """Whether it is a call of a function that nothing defines."""
        if not isinstance(node, Apply) or calls.is_law(node) or not isinstance(name := stem(node.head), Name):
            return False
        is_known = name in self.defined or name.text in _KNOWN and not node.head.args or name.text in but
        return not is_known and all(map(c.is_variable, c.parameters_of(node))) and node.argument.text == "()"


def summed_variables(node: Big) -> list[Node]:
    """What a sum or an extremum with no bounds runs over."""
    listed = [
        x.left if c.is_link(x, "in") and stem(x.right).text.endswith("cal") else x
        for x in c.conditions(node.below)
    ]
    found = [each for part in listed for each in items(part)]
    is_plain = all(c.is_variable(each) or each.text == "dots" for each in found)
    return found if is_plain and not node.above else []
