"""Which letters are distributions, and what each given says of them."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from contextlib import suppress

from lemmata.binding.notations.distributions import calls, factors, spaces
from lemmata.binding.notations.distributions.calls import Call, is_call, letter_of, name_of
from lemmata.binding.notations.distributions.factors import Distribution, Factor
from lemmata.binding.notations.distributions.indices import Unfit, letters_of_indices
from lemmata.binding.notations.distributions.operators import MEANS, Divergence, Mean, sources
from lemmata.binding.notations.distributions.signatures import Signature, Slots
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import spelling
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Integral,
    Listing,
    Name,
    Node,
    Postfix,
    Sum,
    Sup,
    Word,
    gathered,
    is_a,
    stem,
    walk,
)

BY_CUSTOM = {"p", "q", "pi"}


def distribution_letters(statements: Sequence[Node]) -> set[str]:
    """p, q and pi, and any small letter that has a bar in its bracket or stands where a distribution must."""
    applied = [x for tree in statements for x in walk(tree) if isinstance(x, Apply)]
    applied = [x for x in applied if isinstance(stem(x.head), Name) or name_of(x.head) == "p"]
    barred = {name_of(x.head) for x in applied if is_a(x.inner, Listing, "|") and not calls.is_law(x)}
    placed = {name_of(c.head_of(x)) for tree in statements for x in sources(tree) if not calls.is_law(x)}
    found = {name_of(x.head) for x in applied if not isinstance(x.inner, Sum)} & BY_CUSTOM  # no pi (1 - pi)
    found |= {each for each in barred | placed if each.islower() and each != "ell" or each == "Q" in placed}
    defining = [(c.defined_side(each), c.value_of(each)) for each in statements]
    for side, value in ((x, y) for x, y in defining if x):
        is_mean = isinstance(value, Apply) and stem(value.head).text in MEANS
        if (
            is_mean
            and name_of(c.head_of(side)) != "p"
            or isinstance(side, Name)
            and side.text not in BY_CUSTOM
        ):
            found.discard(name_of(c.head_of(side)))  # as the value function q(s, a) is
    return found


def without_constant(side: Node) -> Node:
    """A sum less its term "const", or EMPTY if it has none."""
    terms = side.terms if isinstance(side, Sum) else ()
    kept = [
        x
        for x in terms
        if not (isinstance(x, Word | Name) and x.text.lower() in ("const", "constant", "cst"))
    ]
    return gathered(Sum, kept) if 0 < len(kept) < len(terms) else EMPTY


def stated_density(given: Node, names: set[str]) -> tuple[Apply, Node, bool] | None:
    """The call that a given is about, what it is said to be, and whether that is only up to a factor."""
    link = c.core(given)
    if not c.is_link(link, "=", ":=", "propto"):
        return None
    left, right, is_proportional = link.left, link.right, link.sign.text == "propto"
    if is_call(calls.logged(left), names):
        rest = without_constant(right)
        left, right, is_proportional = calls.logged(left), filled("e^{a}", right, a=rest or right), bool(rest)
    return (left, right, is_proportional) if is_call(left, names) else None  # type: ignore[return-value]


class Survey:
    """`givens` and `claims` have had their means and divergences restated."""

    def __init__(self, givens: Sequence[Node], claims: Sequence[Node], names: set[str]) -> None:
        self.names, self.givens, statements = names, givens, [*givens, *claims]
        self.calls: dict[Node, Call] = {}
        for node in (each for tree in statements for each in calls.calls_in(tree, names)):
            with suppress(Unfit):
                self.calls[node] = calls.parsed(node)
        self.stating = {x: found for x in givens if (found := self._stated(x))}
        self.products = {
            x for x, (left, right, _) in self.stating.items() if factors.is_factorisation(left, right, names)
        }
        vectors = spaces.finite_vectors(givens)
        ranges = (
            spaces.family_ranges(statements, [self.calls[x] for x, _, _ in self.stating.values()]) | vectors
        )
        self.slots = Slots(list(self.calls.values()), ranges, self._forced(vectors))
        self.spaces = spaces.Spaces(statements, givens, self.slots)
        self.distributions: dict[str, Distribution] = {}
        self.stating |= {x: found for x in givens if (found := self._stated_backwards(x))}
        for given, (left, right, is_proportional) in list(self.stating.items()):
            if not self._enter(given, left, right, is_proportional):
                del self.stating[given]
        self._note_uses([*(x for x in givens if x not in self.stating), *claims])
        for own in self.distributions.values():
            others = (
                x for each in self.calls.values() if self.slots.name(each) != own.name for x in each.arguments
            )
            own.foreign = {self.slots.letter(each.variable) for each in others}

    def _stated(self, given: Node) -> tuple[Apply, Node, bool] | None:
        found = stated_density(given, self.names)
        return found if found and found[0] in self.calls else None

    def _stated_backwards(self, given: Node) -> tuple[Apply, Node, bool] | None:
        """A_{ij} = p(z_t = j | z_{t-1} = i) names the entries of a table that is the same at every t."""
        link = c.core(given)
        if not c.is_link(link, "=", ":=") or link.right not in self.calls or not c.is_variable(link.left):
            return None
        indices, call = set(spelling(link.left).indices), self.calls[link.right]
        is_table = {x.value for x in call.arguments} == indices and letters_of_indices(link.right) - indices
        return (link.right, link.left, False) if is_table else None  # type: ignore[return-value]

    def _forced(self, vectors: Container[str]) -> set[tuple[str, str]]:
        """The families of a product, of a formula for any member, and the components of finite vectors."""
        found = {(x.name, letter_of(y.variable)) for x in self.calls.values() for y in x.arguments}
        found = {(name, letter) for name, letter in found if letter in vectors}
        for given, (left, right, _) in self.stating.items():
            call = self.calls[left]
            parts = [x for x, runs in factors.leaves(right) if runs] if given in self.products else [left]
            members = (y for x in parts for y in calls.arguments(calls.sides(x)[0]) if y.indices)  # type: ignore[arg-type]
            for letter in (letter_of(each.variable) for each in members):
                own = (y for x in self.calls.values() if x.name == call.name for y in x.arguments)
                if given in self.products or all(y.indices for y in own if letter_of(y.variable) == letter):
                    found.add((call.name, letter))
        return found

    def signature(self, node: Node) -> Signature:
        return self.slots.signature(self.calls.get(node) or calls.parsed(node))  # type: ignore[arg-type]

    def distribution(self, name: str) -> Distribution:
        return self.distributions.setdefault(name, Distribution(name))

    def _enter(self, given: Node, left: Apply, right: Node, is_proportional: bool) -> bool:
        """Whether the given describes its distribution. One such as Bayes' rule only says what follows."""
        signature = self.signature(left)
        own = self.distribution(signature.name)
        self.spaces.places += signature.places
        if given in self.products:
            parts = [self._factor(signature, *each) for each in factors.leaves(right)]
            own.products.append((Factor(signature, right), parts))
            return True
        is_circular = any(self.signature(x).name == signature.name for x in calls.calls_in(right, self.names))
        if is_circular or not all(c.is_variable(c.unsquared(each.value)) for each in signature.places):
            return False
        if calls.is_law(right) and len(signature.subjects) == 1:
            right = calls.with_point(right, signature.subjects[0].value)
        own.formulas.append(Factor(signature, right, is_proportional))
        self.spaces.formulas.append(own.formulas[-1])
        return True

    def _factor(self, joint: Signature, node: Node, runs: factors.Runs) -> Factor:
        """One of another distribution, or of a named law, is a formula in the slots of this one."""
        if is_call(node, self.names) and (signature := self.signature(node)).name == joint.name:
            self.spaces.places += signature.places
            return Factor(signature, runs=runs)
        subjects = calls.arguments(calls.sides(node)[0])  # type: ignore[arg-type]
        letters = {each.letter for each in joint.places}
        used = [
            x
            for x in dict.fromkeys(c.variables(node))
            if self.slots.letter(x) in letters and x != c.head_of(node)
        ]
        parents = [
            x for x in calls.arguments(used) if x not in subjects and x.variable != stem(c.head_of(node))
        ]
        call = Call(joint.name.partition("#")[0], (), tuple(subjects), tuple(parents), ())
        return Factor(self.slots.signature(call, joint.name), node, runs=runs)

    def _note_uses(self, statements: Sequence[Node]) -> None:
        formulas = [x.formula for each in self.distributions.values() for x in each.formulas]
        formulas += [
            x.formula for each in self.distributions.values() for _, parts in each.products for x in parts
        ]
        for node in (each for tree in (*statements, *formulas) for each in walk(tree)):
            if isinstance(node, Mean | Divergence) and node.args[0] in self.calls:
                self.spaces.totalled |= {
                    self.slots.letter(x.variable) for x in self.calls[node.args[0]].subjects
                }
            with suppress(Unfit):
                if call := self.calls.get(node):
                    signature = self.slots.signature(call)
                    own = self.distribution(signature.name)
                    own.uses.append(signature)
                    own.fixed |= {self.slots.letter(x.variable) for x in (*call.parameters, *call.fixed)}
                    self.spaces.places += signature.places

    @property
    def is_needed(self) -> bool:
        """Whether the plainer notations, with one measure and one function for each letter, would misread."""
        labelled = [each for name, each in self.distributions.items() if name.partition("#")[2]]
        if {bool(each.formulas) for each in labelled} == {True, False}:
            return False  # p_a(x) = ... is a function of a, which p_b(x) calls
        return any(map(self._needs, self.distributions.values()))

    def _needs(self, own: Distribution) -> bool:
        stated = [x.signature for x in (*own.formulas, *(joint for joint, _ in own.products))]
        is_chain = any(len(x.places) > len({each.name for each in x.places}) for x in stated)
        has_parameters = any(x.parameters for x in (*own.uses, *stated))
        if own.name != "p":
            return is_chain or self._is_more_than_a_function(own, stated)
        if own.products:
            is_large = any(len(x.subjects) > 2 or any(each.run for each in x.subjects) for x in stated)
            return is_large or has_parameters or bool(own.formulas)
        if not stated:
            return has_parameters or self._has_two_values(own) or self._has_own_measure(own)
        subjects = [x for each in stated for x in each.subjects]
        is_of_vector = any(x.run and x.letter in self.spaces.sets for x in subjects)
        is_mixture = len(stated) > 1 and any(
            x.value.text != x.letter and x.letter in self.spaces.sets for x in subjects
        )
        has_any_prior = any(each.conditions for each in stated) and any(
            not each.conditions and not {x.name for x in each.subjects} & {x.name for x in subjects}
            for each in own.uses
        )
        is_written_out = any(
            "bold" in x.signature.subjects[0].value.text and not calls.is_law(x.formula) for x in own.formulas
        )
        return is_chain or is_of_vector or is_mixture or has_any_prior or is_written_out

    def _has_own_measure(self, own: Distribution) -> bool:
        """Whether a mean is over a letter that is not random by custom, or a given is a marginal."""
        averaged = {x.letter for each in own.uses for x in each.subjects} & self.spaces.totalled
        marginals = (x for x in self.givens if self._stated(x) and isinstance(c.value_of(x), Integral))
        return any(each.islower() for each in averaged - customs.OBSERVED) or any(marginals)

    def _has_two_values(self, own: Distribution) -> bool:
        """Whether one condition has a value with a mark and one without, as in p(x | a) and p(x | a')."""
        values = {(x.name, x.value) for each in own.uses for x in each.conditions if not x.indices}
        marked = {
            name for name, value in values if isinstance(value, Sup | Postfix) and letter_of(value) == name
        }
        return any(name in marked and isinstance(value, Name) for name, value in values)

    def _is_more_than_a_function(self, own: Distribution, stated: Sequence[Signature]) -> bool:
        if stated:
            return len(stated) > 1 or bool(own.products) or not all(map(own.formula, own.uses))
        letter = re.split("[_^#]", own.name)[0]
        is_totalled = any(x.letter in self.spaces.totalled for each in own.uses for x in each.subjects)
        is_beside_p = letter == "q" and "p" in self.distributions
        is_labelled_p = letter == "p" and not own.name[-1].isdigit()
        return is_labelled_p or is_beside_p or is_totalled or any(each.conditions for each in own.uses)
