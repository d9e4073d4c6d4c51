"""Which variable of a distribution each argument names.

Marks on a letter only say which value is meant, as in p(x') and pi(a_t | s_t), unless they are needed to
tell the variables of one distribution apart, as in p(z_t | z_{t-1}) and q(x' | x).
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from lemmata.binding.notations.distributions.calls import OPEN, RUNNING, Argument, Call, letter_of
from lemmata.binding.notations.distributions.indices import Unfit, matched, offset, substituted
from lemmata.syntax import clauses as c
from lemmata.syntax.naming import key_of
from lemmata.syntax.tree import Name, Node, Number, Postfix, Sub, Sup, joined, stem

Ends = tuple[Node, Node]


@dataclass(frozen=True)
class Place:
    """A slot and its value."""

    name: str
    letter: str  # shared by slots that have the same values
    indices: tuple[Node, ...]
    value: Node
    run: Ends | None = None

    def with_letters(self, values: Mapping[Node, Node]) -> Place:
        indices = tuple(substituted(Sub("", (RUNNING, x)), values).args[1] for x in self.indices)
        return replace(self, indices=indices, value=substituted(self.value, values, in_script=True))


@dataclass(frozen=True)
class Signature:
    name: str
    subjects: tuple[Place, ...]
    conditions: tuple[Place, ...]
    parameters: tuple[Place, ...] = ()

    @property
    def given(self) -> tuple[Place, ...]:
        return self.conditions + self.parameters

    @property
    def places(self) -> tuple[Place, ...]:
        return self.subjects + self.given

    def with_letters(self, values: Mapping[Node, Node]) -> Signature:
        groups = (self.subjects, self.conditions, self.parameters)
        return Signature(self.name, *(tuple(x.with_letters(values) for x in each) for each in groups))

    def paired(
        self, use: Signature, idle: Iterable[str] = ()
    ) -> tuple[dict[Node, Node], dict[Node, Node]] | None:
        """What must be put for the index letters and for the values of this, to make it the use.

        A slot that is `idle` may be left out of either.
        """
        shared = {x.name for x in self.given} & {x.name for x in use.given}
        idle = set(idle) - shared
        letters: dict[Node, Node] = {}
        values: dict[Node, Node] = {}
        for mine, theirs in ((self.subjects, use.subjects), (self.given, use.given)):
            first, second = (
                sorted((x for x in each if x.name not in idle), key=_order) for each in (mine, theirs)
            )
            if len(first) != len(second):
                return None
            for x, y in zip(first, second, strict=True):
                is_alike = (x.name, len(x.indices), x.run) == (y.name, len(y.indices), y.run)
                if not is_alike or not all(
                    matched(*each, letters) for each in zip(x.indices, y.indices, strict=True)
                ):
                    return None
                values[x.value] = y.value
        letters = {old: new for old, new in letters.items() if old != new}
        changed = {old: new for old, new in values.items() if substituted(old, letters, True) != new}
        return (letters, changed) if self.name == use.name else None


def _order(place: Place) -> tuple[object, ...]:
    return place.name, [(not letter, steps) for letter, steps in map(offset, place.indices)]


class Slots:
    """Worked out from all the calls. `ranges` are those of families, by letter, as far as they are stated."""

    def __init__(
        self, calls: Sequence[Call], ranges: Mapping[str, Ends], forced: set[tuple[str, str]]
    ) -> None:
        """`forced` are the distributions and letters whose members are known to be different slots."""
        arguments = [x for each in calls for x in each.arguments]
        lettered = (
            x for x in arguments if not x.indices or not all(isinstance(y, Number) for y in x.indices)
        )
        # Where they are only ever x_1, x_2 and x_3, each is a variable of its own.
        self.numbered = {letter_of(x.variable) for x in arguments} - {letter_of(x.variable) for x in lettered}
        self.exchanged = _exchanged(calls)
        self.folded = _folded(calls) | self.exchanged
        self.ranges = {self.folded.get(letter, letter): ends for letter, ends in ranges.items()}
        self.members = {self.letter(x.variable): x for x in reversed(arguments) if len(x.indices) == 1}
        self.labelled = _labelled(calls)
        self.indexed = {(name, self.folded.get(letter, letter)) for name, letter in forced}
        self.marked: set[tuple[str, str]] = set()
        spellings: dict[tuple[str, str], dict[tuple[Node, ...], Node]] = defaultdict(dict)
        for call in calls:
            counts = Counter(self.letter(x.variable) for x in call.arguments)
            for each in call.arguments:
                key = self.name(call), self.letter(each.variable)
                spellings[key][each.indices] = stem(each.variable)
                if each.run or counts[key[1]] > 1:
                    (self.indexed if each.indices else self.marked).add(key)
        for key, found in spellings.items():
            # Beside x_n, a capital or a bold X is the whole family, and a plain x any one value.
            is_whole = len(set(found.values())) > 1 and key[1] in self.ranges
            if len(found) > 1 and (() not in found or is_whole):
                self.indexed.add(key)

    def letter(self, variable: Node) -> str:
        if (letter := letter_of(c.unsquared(variable))) in self.numbered:
            return re.sub("bold|vec", "", key_of(variable))
        return self.folded.get(letter, letter)

    def name(self, call: Call) -> str:
        """Where p_a(x) and p_b(x) both occur, they are two distributions."""
        return call.name + f"#{_parameter_letters(call)}" * (call.name in self.labelled)

    def signature(self, call: Call, name: str = "") -> Signature:
        name, groups = name or self.name(call), (call.subjects, call.conditions, call.parameters)
        return Signature(
            name, *(tuple(y for x in each for y in self._places(name, call, x)) for each in groups)
        )

    def _places(self, name: str, call: Call, argument: Argument) -> list[Place]:
        key = name, (letter := self.letter(argument.variable))
        if letter_of(argument.variable) in self.numbered:
            return [Place(letter, letter, (), argument.value)]
        if key in self.indexed or (call.name, letter) in self.indexed:
            return self.spread(argument)
        if key not in self.marked:
            return [Place(letter, letter, (), argument.value)]
        kin = [x for x in call.arguments if self.letter(x.variable) == letter]
        is_step = len(kin) == 2 and (kin[0] in call.subjects) != (kin[1] in call.subjects)
        is_moved = any(
            isinstance(x.variable, Postfix | Sup) or stem(x.variable).text in self.exchanged for x in kin
        )
        if is_step and is_moved:  # q(x | x') is q(x' | x) reversed
            return [Place(letter + "prime" * (argument in call.subjects), letter, (), argument.value)]
        return [Place(re.sub("bold|vec", "", key_of(argument.variable)), letter, (), argument.value)]

    def spread(self, argument: Argument) -> list[Place]:
        """The members of a family that an argument names. Its bare letter names them all."""
        letter = self.letter(argument.variable)
        if argument.indices and not argument.run:
            return [Place(letter, letter, argument.indices, argument.value)]
        run, value = argument.run or (OPEN, OPEN), argument.value
        if OPEN in run and letter not in self.ranges or not argument.run and not isinstance(value, Name):
            raise Unfit(f"a given that says which members {letter} has")
        if not argument.run:
            value = self._member(letter, value)
        lower, upper = (self.ranges[letter][at] if end == OPEN else end for at, end in enumerate(run))
        return [Place(letter, letter, (RUNNING,), value, (lower, upper))]

    def _member(self, letter: str, whole: Node) -> Node:
        if known := self.members.get(letter):
            return substituted(known.variable, {known.indices[0]: RUNNING})
        return joined(Sub, [whole.with_text(letter), RUNNING])

    def is_family(self, letter: str) -> bool:
        return any(letter == each for _, each in self.indexed)


def _folded(calls: Sequence[Call]) -> dict[str, str]:
    """X beside x, and x with a hat beside x, name the same variable unless one call has them both."""
    together = [{letter_of(c.unsquared(x.variable)) for x in each.arguments} for each in calls]
    values = {letter_of(x.value) for each in calls for x in each.arguments if c.is_variable(x.value)}
    letters = values.union(*together)
    plain = {x: x.lower() if len(x) == 1 else re.sub("(hat|tilde)$", "", x) for x in letters}
    return {
        old: new
        for old, new in plain.items()
        if old != new and new in letters and not any({old, new} <= each for each in together)
    }


def _exchanged(calls: Sequence[Call]) -> dict[str, str]:
    """Where a q is only ever q(x | y) and q(y | x), these are two values of one variable."""
    shapes: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for call in calls:
        sides = (call.subjects, call.conditions)
        shapes[call.name].add(tuple(" ".join(letter_of(x.variable) for x in each) for each in sides))
    pairs = (sorted(found) for name, found in shapes.items() if name != "p" and len(found) == 2)
    return {one[1]: one[0] for one, other in pairs if one == other[::-1] and " " not in "".join(one)}


def _parameter_letters(call: Call) -> str:
    return ",".join(sorted(letter_of(x.variable) for x in call.parameters))


def _labelled(calls: Sequence[Call]) -> set[str]:
    found: dict[tuple[object, ...], set[str]] = defaultdict(set)
    for call in calls:
        shape = (frozenset(letter_of(x.variable) for x in each) for each in (call.subjects, call.conditions))
        found[call.name, *shape].add(_parameter_letters(call))
    return {str(key[0]) for key, kinds in found.items() if len(kinds) > 1}


def mentions(tree: Node, letter: str) -> list[Node]:
    """The variables in a tree that have this letter."""
    return [each for each in c.variables(tree) if letter_of(each) == letter]
