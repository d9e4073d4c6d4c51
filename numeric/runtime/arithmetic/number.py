"""What the two arithmetics share: Python's operators, conditions and constants."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import ClassVar, NamedTuple, Self, TypeAlias

from numeric.runtime import graph
from numeric.runtime.graph import FALSE, TRUE, Node, Nodes

Constant: TypeAlias = int | float | Fraction


class Condition(NamedTuple):
    """A truth value that neither holds nor fails where it compares a NaN."""

    holds: Node
    fails: Node
    doubt: Node = FALSE  # rounding may have decided it
    ordered: Node = TRUE  # it compares no NaN, so it surely holds or fails

    def __and__(self, other: Condition) -> Condition:
        holds, fails = self.holds & other.holds, self.fails | other.fails
        return Condition(holds, fails, self.doubt | other.doubt, self.ordered & other.ordered)

    def __or__(self, other: Condition) -> Condition:
        return ~(~self & ~other)

    def __invert__(self) -> Condition:
        return self._replace(holds=self.fails, fails=self.holds)


class Number(ABC):
    """A traced real number."""

    DIGITS: ClassVar[int]  # series are cut where their terms fall below 10**-DIGITS

    @classmethod
    @abstractmethod
    def exact(cls, node: Node) -> Self: ...

    @classmethod
    @abstractmethod
    def fraction(cls, value: Fraction) -> Self:
        """A constant that no double holds."""

    @classmethod
    def of(cls, value: Self | Constant) -> Self:
        if not isinstance(value, Constant):
            return value
        if isinstance(value, float) or (-(2**1023) < value < 2**1023 and float(value) == value):
            return cls.exact(graph.real(float(value)))
        return cls.fraction(Fraction(value))

    @property
    @abstractmethod
    def double(self) -> Node: ...

    @property
    @abstractmethod
    def is_double(self) -> bool:
        """Whether `double` is known to be all of it, as it is of an argument."""

    @abstractmethod
    def untrusted(self, floor: float) -> Node:
        """Where the error may exceed the tolerance of max(floor, |value|)."""

    @abstractmethod
    def plus(self, other: Self) -> Self: ...

    @abstractmethod
    def times(self, other: Self) -> Self: ...

    @abstractmethod
    def over(self, other: Self) -> Self: ...

    @abstractmethod
    def __neg__(self) -> Self: ...

    @abstractmethod
    def magnitude(self) -> Self: ...

    @abstractmethod
    def sqrt(self) -> Self: ...

    @abstractmethod
    def exp(self) -> Self: ...

    @abstractmethod
    def expm1(self) -> Self: ...

    @abstractmethod
    def log(self) -> Self: ...

    @abstractmethod
    def log1p(self) -> Self: ...

    @abstractmethod
    def erfcx(self) -> Self:
        """exp(x²) erfc(x), for x >= 0."""

    @abstractmethod
    def floor(self) -> Self: ...

    @abstractmethod
    def quarter_turns(self) -> tuple[Node, Self]:
        """The whole k and the r within ±π/4 for which this is kπ/2 + r."""

    @abstractmethod
    def series(self, coefficients: Sequence[Fraction], reach: float) -> Self:
        """A polynomial whose terms do not cancel, and whose logarithm has a slope below 4, up to ±reach."""

    @abstractmethod
    def conditioned(self, function: Callable[[Self], Self], error: float, condition: float) -> Self:
        """`function(self)`, whose own relative error and condition number are known to be at most these."""

    @abstractmethod
    def unless(self, mask: Node, exceptional: Callable[[], Self]) -> Self:
        """This number, or the exceptional one under the mask, which is left to the wide arithmetic."""

    @classmethod
    @abstractmethod
    def through(cls, function: Callable[..., Node], args: Sequence[Self]) -> Self:
        """A function known only in double precision."""

    @abstractmethod
    def comparable(self, other: Self) -> tuple[Node, Node, Node]:
        """Two doubles in the same order as these numbers, and where that order is in doubt."""

    @classmethod
    @abstractmethod
    def select(cls, mask: Node, yes: Self, no: Self, *, lazily: bool = False) -> Self: ...

    @abstractmethod
    def doubted(self, mask: Node) -> Self:
        """This number, not to be trusted under the mask."""

    @abstractmethod
    def total(self, counter: Node) -> Self: ...

    @abstractmethod
    def product(self, counter: Node) -> Self: ...

    @abstractmethod
    def outlined(self, function: Callable[[Self], Self]) -> Self:
        """`function(self)`, for a long function that a formula may use several times."""

    def unknown(self, mask: Node) -> Self:
        """This number, left to the last resort under the mask."""
        return self.doubted(mask)

    def denoised(self) -> Self:
        """0 where nothing but rounding error is left of it, so that its sign means something."""
        return self

    def rounded(self, mask: Node) -> Self:
        """Cleared of its rounding error under the mask, where it is known to be whole."""
        return self.select(
            mask, self + (self.exact(Node("rint", self.double)) - self.exact(self.double)), self
        )

    def weighted(self, logarithm: Self, inputs: Sequence[Self]) -> Self:
        """This times the logarithm, taken to be 0 where this is 0, unless one of `inputs` is NaN."""
        return self.select(self.vanishing(inputs).holds, self.of(0), self * logarithm)

    def vanishing(self, inputs: Sequence[Self]) -> Condition:
        zero = self.equals(0)
        return zero._replace(
            holds=reduce(Node.__and__, (~graph.is_nan(x.double) for x in inputs), zero.holds)
        )

    @classmethod
    def branch(cls, condition: Condition, yes: Self, no: Self) -> Self:
        """NaN where the condition neither holds nor fails."""
        undecided = ~(condition.holds | condition.fails)
        return cls.select(condition.holds, yes, cls.select(undecided, cls.of(math.nan), no))

    def __abs__(self) -> Self:
        return self.magnitude()

    def __add__(self, other: Self | Constant) -> Self:
        return self.plus(self.of(other))

    def __radd__(self, other: Constant) -> Self:
        return self + other

    def __rmul__(self, other: Constant) -> Self:
        return self * other

    def __sub__(self, other: Self | Constant) -> Self:
        return self.plus(-self.of(other))

    def __rsub__(self, other: Constant) -> Self:
        return self.of(other).plus(-self)

    def __mul__(self, other: Self | Constant) -> Self:
        return self.times(self.of(other))

    def __truediv__(self, other: Self | Constant) -> Self:
        return self.over(self.of(other))

    def __rtruediv__(self, other: Constant) -> Self:
        return self.of(other).over(self)

    def __pow__(self, exponent: int) -> Self:
        if exponent == 1:
            return self
        root = self ** (exponent // 2)
        return root * root * self if exponent % 2 else root * root

    def __lt__(self, other: Self | Constant) -> Condition:
        a, b, doubt = self.comparable(self.of(other))
        return Condition(a < b, a >= b, doubt, a.equals(a) & b.equals(b))

    def __gt__(self, other: Self | Constant) -> Condition:
        return self.of(other) < self

    def __le__(self, other: Self | Constant) -> Condition:
        return ~(self > other)

    def __ge__(self, other: Self | Constant) -> Condition:
        return ~(self < other)

    def equals(self, other: Self | Constant) -> Condition:
        a, b, doubt = self.comparable(self.of(other))
        return Condition(a.equals(b), (a < b) | (a > b), doubt, a.equals(a) & b.equals(b))


def significant(coefficients: Sequence[Fraction], reach: float, digits: int) -> int:
    """How many terms of a series matter to so many digits, for arguments up to ±reach."""
    least = abs(coefficients[0]) * 10.0**-digits
    return 1 + max(n for n, coefficient in enumerate(coefficients) if abs(coefficient) * reach**n > least)


def select_parts(mask: Node, yes: Sequence[Node], no: Sequence[Node], lazily: bool) -> Nodes:
    if lazily:
        return graph.select_lazily(mask, yes, no)
    return tuple(graph.select(mask, a, b) for a, b in zip(yes, no, strict=True))
