"""What a reading assumed, left open or could not use. Each note makes its own message, from its fields."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derivations.terms import Claim


@dataclass(frozen=True)
class Convention:
    """A custom that the notation follows."""

    text: str


@dataclass(frozen=True)
class Guess:
    """Something that the text left unsaid."""

    text: str


@dataclass(frozen=True)
class Choice:
    """One of two readings of what is `written`.

    Most are about typography, as a/2b is, and a claim that holds as usually read is taken to be meant so.
    One about the model is open: both readings must agree, unless a given such as `settled_by` decides.
    """

    written: str
    usual: str
    other: str
    settled_by: str = ""

    @property
    def is_open(self) -> bool:
        return bool(self.settled_by)

    @property
    def text(self) -> str:
        return f"{self.written} is read as {self.usual}, not {self.other}"


class Cause(Enum):
    """Why a name may mean more than the givens say. Each value is its message."""

    COPY = "{} has no stated law, and may be a copy or a function of a variable that has one"
    ROOT = "only {} is given, and {} may be meant as its positive root"
    STRANGER = "no given mentions {}, which may be meant as a function of a variable that has a law"
    UNUSED_DENSITY = "{} has no stated law, and {} may be meant to give it one"
    HIDDEN_FUNCTION = "{} may be meant to depend on {}"
    UNSTATED_DEPENDENCE = "no given says how {} depends on {}"
    EVERY_VALUE = "a given may be meant for every value of {}"
    SET_OF_VALUES = "{} may be the set of the values of {}"
    SPECIAL_MATRIX = "{} may be a particular matrix, such as that of ones"
    PART_OF_MATRIX = "{} may be a row or a column of {}"
    CALL = "{} before {} may be a function, not a factor"
    OPERATOR = "{} before {} may be an operator, not a factor"
    UNDEFINED = "no given defines {}, and something particular may be meant"
    SEVERAL_LETTERS = "{} may be one name, not a product"
    ONE_FUNCTION = "the densities that are called {} may be meant as one function"
    HOLE = "{} could not be read, and is taken as it stands"
    REMARK = "the words {} were not understood, and may state a condition"
    NOT_UNDERSTOOD = "the given {} was not understood"
    JOINT_LAW = "{} and {} are read as independent, and may be tied: state their joint law"
    OUT_OF_RANGE = "{} lies outside the range for which its law is given"
    ONE_CASE = "the law of {} is given only in the case {}"
    OBSERVATION = "the condition {} on a random variable could not be taken into account"


# More givens cannot make a true claim false, but these may change what the claim says.
_CHANGING_THE_MODEL = (
    Cause.NOT_UNDERSTOOD,
    Cause.UNSTATED_DEPENDENCE,
    Cause.JOINT_LAW,
    Cause.OUT_OF_RANGE,
    Cause.ONE_CASE,
    Cause.OBSERVATION,
)


@dataclass(frozen=True)
class Doubt:
    """A reason why a counterexample would not settle the claim."""

    cause: Cause
    about: tuple[str, ...]

    @property
    def bars_acceptance(self) -> bool:
        """Whether a proof would not settle it either."""
        return self.cause in _CHANGING_THE_MODEL

    @property
    def text(self) -> str:
        return self.cause.value.format(*self.about)


def doubt(cause: Cause, *about: object) -> Doubt:
    return Doubt(cause, tuple(" ".join(str(each).split()) for each in about))


@dataclass(frozen=True)
class Consequence:
    """A law given for a function of other variables. It is no new draw, and should follow from theirs."""

    written: str
    claim: Claim

    @property
    def text(self) -> str:
        return f"{self.written} is read as a consequence of the other givens"


class Idle(Enum):
    """Why a given is left out of the model. Each value is its message."""

    UNRELATED = "{} is about other letters, and is not needed"
    ASSUMED = "{} is assumed anyway"
    NAMING = "{} only says what a name is called"


@dataclass(frozen=True)
class Unused:
    written: str
    why: Idle

    @property
    def text(self) -> str:
        return self.why.value.format(" ".join(self.written.split()))


Note = Convention | Guess | Choice | Doubt | Consequence | Unused
