"""What the givens say of each distribution: formulas for its densities, and how it factorises."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lemmata.binding.notations.distributions import calls
from lemmata.binding.notations.distributions.indices import Unfit, letters_of_indices, offset, substituted
from lemmata.binding.notations.distributions.signatures import Place, Signature
from lemmata.binding.probability.laws import has_point
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.naming import bound_names
from lemmata.syntax.tree import EMPTY, ONE, Big, Name, Node, is_a, ungrouped, walk

Runs = tuple[tuple[Node, Node, Node], ...]  # each letter with its ends, which are EMPTY if it has none


@dataclass(frozen=True)
class Factor:
    signature: Signature
    formula: Node = EMPTY
    is_proportional: bool = False
    runs: Runs = ()

    @property
    def subjects(self) -> set[str]:
        return {each.name for each in self.signature.subjects}

    @property
    def parents(self) -> set[str]:
        return {each.name for each in self.signature.given}

    def running(self) -> Factor:
        """A formula for the member at any n is one for every n."""
        indices = (offset(x)[0] for each in self.signature.subjects if not each.run for x in each.indices)
        letters = dict.fromkeys(each for each in indices if isinstance(each, Name))
        return replace(self, runs=tuple((each, EMPTY, EMPTY) for each in letters))


def leaves(product: Node, runs: Runs = ()) -> Iterator[tuple[Node, Runs]]:
    """The factors of a product, each with the runs of the indices that it has."""
    for factor in trees.factors(ungrouped(product)):
        if is_a(factor := ungrouped(factor), Big, "prod") and len(letters := bound_names(factor.below)) == 1:
            lower = factor.below.right if c.is_link(factor.below, "=") else ONE if factor.above else EMPTY
            if not isinstance(factor.below, Name) and not (c.is_link(factor.below, "=") and factor.above):
                raise Unfit("a product over a run of whole numbers")
            outer = tuple(each for each in runs if each[0] != letters[0])
            yield from leaves(factor.body, (*outer, (letters[0], lower, factor.above)))
        elif len(trees.factors(factor)) > 1:
            yield from leaves(factor, runs)
        else:
            yield factor, tuple(each for each in runs if each[0] in walk(factor))


def is_factorisation(left: Node, right: Node, names: set[str]) -> bool:
    """Whether the right side is a product of densities, and has the subjects of the left as its own."""
    try:
        parts = list(leaves(right))
        if not all(calls.is_call(x, names) or calls.is_law(x) and has_point(x) for x, _ in parts):
            return False
        wanted = {calls.letter_of(x.variable).lower() for x in calls.parsed(left).subjects}  # type: ignore[arg-type]
        found = [(x, runs) for each, runs in parts for x in calls.arguments(calls.sides(each)[0])]  # type: ignore[arg-type]
    except Unfit:
        return False
    is_each_once = len(set(found)) == len(found) and (len(parts) > 1 or bool(parts[0][1]))
    return is_each_once and {calls.letter_of(x.variable).lower() for x, _ in found} == wanted


class Distribution:
    def __init__(self, name: str) -> None:
        self.name = name
        self.formulas: list[Factor] = []
        self.products: list[tuple[Factor, list[Factor]]] = []  # a joint density, and its factors
        self.uses: list[Signature] = []
        self.foreign: set[str] = set()  # slots of other distributions
        self.fixed: set[str] = set()  # slots that are written as parameters

    @property
    def roots(self) -> set[str]:
        """The slots that are only ever given, and have one value all through, so may be left out."""
        stated = [*self.formulas, *(x for joint, parts in self.products for x in (joint, *parts))]
        signatures = [*self.uses, *(each.signature for each in stated)]
        given = {x.name for each in signatures for x in each.given if not x.indices}
        always = {name for name in given if all(name in {x.name for x in each.given} for each in signatures)}
        governed = {name for each in stated for name in each.parents}
        return (given & (always | governed | self.fixed)) - {
            x.name for each in signatures for x in each.subjects
        }

    def formula(self, use: Signature) -> Factor | None:
        """The density that a given states, at the values of this use."""
        stated = [
            *self.formulas,
            *(joint for joint, parts in self.products if all(map(self._is_stated, parts))),
        ]
        for factor in stated:
            if (pairing := factor.signature.paired(self._renamed(use), self.roots)) and _can_replace(
                factor.formula, pairing[1]
            ):
                try:
                    formula = substituted(factor.formula, pairing[0] | pairing[1])
                except Unfit:
                    continue
                return replace(factor, signature=use, formula=formula)
        return None

    def _renamed(self, use: Signature) -> Signature:
        """A q with one formula, in q(z | x), is a function, which q(z | y) calls with another letter."""
        if self.name == "p" or self.products or len(self.formulas) != 1:
            return use
        own = self.formulas[0].signature
        if not own.conditions or (len(own.subjects), len(own.conditions)) != (
            len(use.subjects),
            len(use.conditions),
        ):
            return use
        pairs = list(zip(own.subjects + own.conditions, use.subjects + use.conditions, strict=True))
        changed = {y: replace(x, value=y.value) for x, y in pairs if x.name != y.name}
        if len(changed) != 1 or any(
            x.indices or x.name in self.foreign | {y.name for y in own.places} for x in changed
        ):
            return use
        subjects, conditions = (
            tuple(changed.get(x, x) for x in each) for each in (use.subjects, use.conditions)
        )
        return replace(use, subjects=subjects, conditions=conditions)

    def _is_stated(self, factor: Factor) -> bool:
        inner = (
            joint
            for joint, parts in self.products
            if factor not in parts and len(parts) == 1 and self._has_formula(parts[0])
        )
        return self._has_formula(factor) or any(
            each.signature.paired(factor.signature, self.roots) for each in inner
        )

    def _has_formula(self, factor: Factor) -> bool:
        stated = (each.signature for each in self.formulas if not each.is_proportional)
        return bool(factor.formula) or any(each.paired(factor.signature, self.roots) for each in stated)

    def factors(self) -> list[Factor]:
        """Those that are stated, and then as general ones as the uses allow."""
        found = [self._with_formula(x) for _, parts in self.products for x in parts if not self._is_joint(x)]
        found = list(dict.fromkeys(found))
        if any(_overlap(x, y) for at, x in enumerate(found) for y in found[:at]):
            raise Unfit("one factorisation of each distribution")
        is_overstated = False
        for factor in sorted(self.formulas, key=_usefulness):
            if not any(factor.signature.paired(each.signature, self.roots) for each in found):
                if any(_overlap(factor, each) for each in found) or _closes_circle(factor, found):
                    is_overstated = True
                else:
                    found.append(factor.running())
        found = sorted(found, key=lambda each: bool(each.runs))
        unstated = self._unstated(found)
        if is_overstated and unstated:
            raise Unfit("densities that make up one joint distribution")
        return found + unstated

    def _is_joint(self, factor: Factor) -> bool:
        joints = (joint.signature for joint, parts in self.products if factor not in parts)
        return not factor.formula and any(each.paired(factor.signature, self.roots) for each in joints)

    def _with_formula(self, factor: Factor) -> Factor:
        for stated in self.formulas * (not factor.formula):
            if pairing := stated.signature.paired(factor.signature, self.roots):
                signature, formula = (
                    stated.signature.with_letters(pairing[0]),
                    substituted(stated.formula, pairing[0]),
                )
                return replace(stated, signature=signature, formula=formula, runs=factor.runs)
        return factor

    def _unstated(self, stated: Sequence[Factor]) -> list[Factor]:
        owned = {name for each in stated for name in each.subjects}
        uses: list[Factor] = []
        for use in self.uses:
            is_start = not use.conditions and all(map(_is_literal, use.subjects)) and len(use.subjects) == 1
            is_new = not any(each.signature.paired(use) for each in (*stated, *uses))
            is_start = is_start and offset(use.subjects[0].indices[0])[1] == 0
            if is_new and (is_start or not {x.name for x in use.subjects} <= owned):
                uses.append(Factor(use).running())
        found = list(stated)
        for new in uses:
            if any(_overlap(new, x) for x in found) or _closes_circle(new, found) or _is_wide(new, found):
                return self._dense(stated, owned)
            found.append(new)
        is_whole = not stated or all(
            x.name in owned | self.roots or x.indices for x in self._conditions(found)
        )
        return uses if is_whole else self._dense(stated, owned)

    def _conditions(self, factors: Sequence[Factor]) -> list[Place]:
        owned = {name for each in factors for name in each.subjects}
        return [x for each in self.uses for x in each.conditions if x.name not in owned]

    def _dense(self, stated: Sequence[Factor], owned: set[str]) -> list[Factor]:
        """The chain rule. What stated factors depend on comes first, and so does what has no parameter."""
        places = {x.name: x for each in (*self.uses, *(y.signature for y in stated)) for x in each.places}
        roots = self.roots
        left = [name for name in places if name not in owned | roots]
        if any(places[name].indices for name in left):
            raise Unfit("a given that says how this distribution factorises")
        plain = {x.name for each in self.uses if not each.given for x in each.subjects}
        plain &= set(left) if any(not each.parameters for each in self.uses) else set()
        first = plain | {name for each in stated for name in each.parents}
        found: list[Factor] = []
        earlier: list[str] = []
        for name in sorted(left, key=lambda each: each not in first):
            parents = [
                *earlier,
                *(sorted(roots) * (name not in plain)),
                *(sorted(owned) * (name not in first)),
            ]
            if any(places[each].indices for each in parents):
                raise Unfit("a given that says how this distribution factorises")
            found.append(
                Factor(Signature(self.name, (places[name],), tuple(places[each] for each in parents)))
            )
            earlier.append(name)
        return found


def _usefulness(factor: Factor) -> tuple[int, bool]:
    """A step of a chain says more than a law given its start, and a conditional more than a marginal."""
    return -len(factor.signature.conditions), any(map(_is_literal, factor.signature.conditions))


def _is_literal(place: Place) -> bool:
    return bool(place.indices) and not place.run and not any(offset(each)[0] for each in place.indices)


def _overlap(one: Factor, other: Factor) -> bool:
    """Whether both are densities of one slot. A first member may have its own, beside a run."""

    def clash(x: Place, y: Place) -> bool:
        if _is_literal(x) != _is_literal(y):
            return bool(x.run or y.run)
        return x.indices == y.indices or not _is_literal(x)

    return any(
        x.name == y.name and clash(x, y) for x in one.signature.subjects for y in other.signature.subjects
    )


def _closes_circle(factor: Factor, others: Sequence[Factor]) -> bool:
    def slots(places: Sequence[Place]) -> set[tuple[object, ...]]:
        return {(each.name, *map(offset, each.indices)) for each in places}

    reached = slots(factor.signature.given)
    for _ in others:
        reached = reached.union(
            *(slots(x.signature.given) for x in others if slots(x.signature.subjects) & reached)
        )
    return bool(reached & slots(factor.signature.subjects))


def _is_wide(use: Factor, others: Sequence[Factor]) -> bool:
    """Whether, as a factor, it would leave out a variable that a stated one could tie it to."""
    stated = {name for each in others if each.formula for name in each.subjects}
    is_parent = any(use.subjects & each.parents for each in others)
    return bool(stated - use.parents) and not is_parent and not any(x.indices for x in use.signature.places)


def _can_replace(formula: Node, values: dict[Node, Node]) -> bool:
    """Not if a value would become an index, or if the formula has other members or parts of a variable."""
    indices = letters_of_indices(formula)
    for old, new in values.items():
        kin = [x for x in c.variables(formula) if calls.letter_of(x) == calls.letter_of(old)]
        if old in indices and not isinstance(offset(new)[0] or Name(), Name) or calls.RUNNING in walk(old):
            return False
        if not old.args and any(x not in values for x in kin):
            return False
    return True
