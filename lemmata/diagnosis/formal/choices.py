"""The ways in which a formula may be meant, other than the plainest."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto


class Standing(Enum):
    CUSTOM = auto()  # as good a reading as the plainest: a step that holds under it is confirmed
    SILENT = auto()  # a condition that authors leave unsaid: a step that needs it is no slip
    WEAK = auto()  # so lenient that a slip may survive it: repairs are looked for first


class Kind(Enum):
    SHORT_LOG = "a logarithm takes only the factor after it", Standing.CUSTOM
    LONG_LOG = "a logarithm takes the whole term after it", Standing.CUSTOM
    SHORT_OPERATOR = "a derivative or a mean takes only the factor after it", Standing.CUSTOM
    SHORT_PRODUCT = "a product ends with the last factor that uses its index", Standing.CUSTOM
    LONG_SUM = "a sum or a derivative takes all the terms after it", Standing.CUSTOM
    SHORT_SLASH = "a slash divides by only the factor after it", Standing.CUSTOM
    POWER_INSIDE = "a power after a bracket is inside the function", Standing.CUSTOM
    PRODUCT = "{} before a bracket is a factor", Standing.CUSTOM
    CALL = "{} before a bracket is a function", Standing.CUSTOM
    PRIME_TRANSPOSES = "a prime transposes", Standing.CUSTOM
    RAISED_INDEX = "the superscript {} is an index", Standing.CUSTOM
    LOGISTIC = "σ is the logistic function", Standing.CUSTOM
    DENSITY = "{} is a density", Standing.CUSTOM
    SAMPLE_MEAN = "a bar marks the mean of a sample", Standing.CUSTOM
    ONE_SIZE = "every index runs over the same range", Standing.CUSTOM
    DIMENSION = "{} is the length of its vectors", Standing.CUSTOM
    ONE_RANGE = "bound variables of different names have one range", Standing.CUSTOM
    COLUMNS = "indexed vectors are the columns of their matrix", Standing.CUSTOM
    VALUES = "indexed letters are the values of one variable", Standing.CUSTOM
    PARAMETERS_IMPLIED = "parameters that a density leaves out are implied", Standing.CUSTOM
    ONLY_CAPITALS_RANDOM = "lower-case letters are constants", Standing.CUSTOM
    CONSTANT_BODY = "what does not mention a variable is constant in it", Standing.CUSTOM
    LOG_BASE = "logarithms are to base {}", Standing.CUSTOM
    RIVAL_LAW = "a law's parameters are read by {}", Standing.CUSTOM
    INDEPENDENT = "its variables are independent", Standing.SILENT
    SYMMETRIC = "its matrices are symmetric", Standing.SILENT
    EQUAL_LIMITS = "the limits of its sums are equal", Standing.SILENT
    WEIGHTS = "the {} sum to 1", Standing.SILENT
    NOT_RANDOM = "what stands outside a mean is not random", Standing.SILENT
    BINARY = "{} is 0 or 1", Standing.SILENT
    SAME_OPTIMUM = "its sides are taken as problems with one solution, and not as values", Standing.SILENT
    NOT_NEGATIVE = "the objective that is squared is never negative", Standing.SILENT
    LIMITS_COMMUTE = "its limits may be taken in either order", Standing.SILENT
    NUMBERS = "its letters are read as numbers, which leaves order and transposition unchecked", Standing.WEAK
    CHAIN = "each quantity depends on the next through the one between alone", Standing.WEAK

    __hash__ = object.__hash__  # an enum's own is slow

    def __init__(self, wording: str, standing: Standing) -> None:
        self.wording, self.standing = wording, standing


AMBIGUITIES = (Kind.SHORT_SLASH, Kind.SHORT_LOG, Kind.LONG_LOG, Kind.POWER_INSIDE)  # of typography alone


@dataclass(frozen=True)
class Choice:
    kind: Kind
    name: str = ""  # what it is about, if not the whole formula

    def __str__(self) -> str:
        return self.kind.wording.format(self.name)


class Choices:
    """The choices that are made, and a record of the others that would have mattered."""

    def __init__(self, made: frozenset[Choice]) -> None:
        self.made = {(each.kind, each.name) for each in made}
        self.asked: dict[tuple[Kind, str], None] = {}
        self.has_made_up = False  # a function, a law or a range

    def take(self, kind: Kind, name: str = "") -> bool:
        if (kind, name) in self.made:
            return True
        self.asked[kind, name] = None
        return False

    @property
    def open(self) -> list[Choice]:
        return [Choice(*each) for each in self.asked]
