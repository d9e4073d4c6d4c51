"""Named distributions, such as p and q, that are known only by how they factorise.

In p(z_t = j | x), z_t and x name `Slot`s of the distribution, and j and x are ordinary terms that give them
values. So nothing here is random, and a slot is untouched when a value is substituted or bound. Each `Mass`
carries the factors of its distribution, and so varies with whatever their formulas mention.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from sympy import Basic, Symbol, Tuple
from sympy.core.sympify import _sympify as strict_sympify

from derivations.terms.binders import Binder, Each, is_infinite
from derivations.terms.operator import Operator, Shape, argument

_A_SLOT = Symbol("#slot")  # stands among the free symbols of a formula, which is no constant if it has a slot


class _Part(Basic):
    """A piece of a term that has no value of its own."""

    def __new__(cls, *arguments: Any) -> Any:
        return Basic.__new__(cls, *map(strict_sympify, arguments))


class Space(_Part):
    """The values of a slot. A density is one with respect to the natural measure on them."""

    lower = argument(0)
    upper = argument(1)

    @property
    def is_listable(self) -> bool:
        """Whether it has finitely many values."""
        return isinstance(self, Span | Listed) and not any(map(is_infinite, self.args))


class Span(Space):
    """The whole numbers between two bounds."""


class Line(Space):
    """The real numbers between two bounds, in each component."""


class Listed(Space):
    """Its arguments, in rising order."""

    upper = argument(-1)


class Unlisted(Space):
    """Any set between two bounds, with any measure, or with the counting measure if it is discrete."""

    name = argument(2)
    is_discrete = argument(3)


class Slot(Operator):
    """A variable of a distribution. In the formula of a factor it stands for the value that it is given."""

    label = argument(0)
    space = argument(1)

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        return tuple(args[2]) or None

    @property
    def indices(self) -> tuple[Basic, ...]:
        return self.args[3:]

    @property
    def free_symbols(self) -> set[Basic]:
        return Tuple(*self.args).free_symbols | {_A_SLOT}


class Scalar(Operator):
    """A number, whatever its arguments are."""

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        return None


class _OfSlots(Scalar):
    @property
    def free_symbols(self) -> set[Basic]:
        return Tuple(*self.args).free_symbols - {_A_SLOT}


class Takes(_OfSlots):
    slot = argument(0)
    value = argument(1)


class Unstated(_Part):
    """In place of a formula: any positive density. Two are the same if their label and indices are."""

    label = argument(0)

    @property
    def indices(self) -> tuple[Basic, ...]:
        return self.args[1:]


class Factor(_OfSlots):
    """The density of some slots given their parents. Each is a `Slot` or an `Each` of them."""

    subjects = argument(0)
    parents = argument(1)
    formula = argument(2)
    is_proportional = argument(3)  # whether the formula is yet to be divided by its total


class Mass(_OfSlots):
    """A mass or density, as q(z | x) is. Every argument but the label and the factors lists `Takes`.

    The parameters are conditions that are written as a subscript, and the implied ones are not written.
    A factor may stand in an `Each`. Of those that fit a slot, the first is its own.
    """

    label = argument(0)
    subjects = argument(1)
    conditions = argument(2)
    parameters = argument(3)
    implied = argument(4)
    factors = argument(5)

    @property
    def given(self) -> tuple[Basic, ...]:
        return (*self.conditions, *self.parameters, *self.implied)

    @property
    def is_a_factor(self) -> bool:
        """Whether it has the form of one that has no formula, so that no more can be said of it."""
        unstated = (x for x in map(member, self.factors) if isinstance(x.formula, Unstated))
        subjects, written = _pattern(self.subjects, (*self.conditions, *self.parameters))
        every = _pattern(self.subjects, self.given)[1]
        patterns = (_pattern(each.subjects, each.parents) for each in unstated)
        return any(own == subjects and written <= parents <= every for own, parents in patterns)

    @property
    def values(self) -> Tuple:
        def value(listed: Any) -> Basic:
            return listed.with_body(value(listed.body)) if isinstance(listed, Each) else listed.value

        return Tuple(*map(value, (*self.subjects, *self.given)))


class OverValues(Binder):
    """The variable runs over all the values of a slot.

    `places` is that `Slot`, or a `Tuple` of `Takes` whose values are members or components of the variable.
    Then only those run, and the others keep the values that they have outside.
    """

    places = argument(2)

    @property
    def is_finite_sum(self) -> bool:
        slots = [self.places] if isinstance(self.places, Slot) else [member(x).slot for x in self.places]
        return all(each.space.is_listable for each in slots)

    @property
    def free_symbols(self) -> set[Basic]:
        own = {_A_SLOT} - self.body.free_symbols
        return super().free_symbols - own


class Total(OverValues):
    """The sum, or the integral."""


class Largest(OverValues):
    pass


class Smallest(OverValues):
    pass


class Discounted(Scalar, Binder):
    """The mean of the sum of discount^k reward(S_k) over k >= 0, along a Markov chain from S_0 = `state`.

    It binds a state and the next one. The body holds the reward at the first, and the density of the step.
    """

    state = argument(2)
    discount = argument(3)
    slot = argument(4)

    @property
    def free_symbols(self) -> set[Basic]:
        return super().free_symbols - ({_A_SLOT} - self.body.free_symbols - self.state.free_symbols)


def _pattern(subjects: Any, given: Any) -> list[set[Any]]:
    """The slots on each side of the bar, with their indices counted from that of the first."""
    sides = [[x.slot if isinstance(x, Takes) else x for x in each] for each in (subjects, given)]
    start = (*member(sides[0][0]).args[3:], 0)[0]
    return [
        {(x.label, *(i - start for i in x.indices)) if isinstance(x, Slot) else x for x in each}
        for each in sides
    ]


def member(listed: Basic) -> Any:
    """What an `Each` lists, however deeply it is nested."""
    return member(listed.body) if isinstance(listed, Each) else listed


def runs_of(listed: Basic) -> Iterator[Each]:
    while isinstance(listed, Each):
        yield listed
        listed = listed.body
