"""The names that generated formulas use. Each works in whichever arithmetic is being traced."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce, wraps
from typing import Any, TypeAlias

from numeric.runtime import graph
from numeric.runtime.arithmetic import special
from numeric.runtime.arithmetic.number import Condition, Number
from numeric.runtime.graph import TRUE, ZERO, Loop, Node

Real: TypeAlias = Any  # a `Number`, or a Python constant
inf, nan = math.inf, math.nan
_MOST_TERMS = 2.0**40
_PIVOT_SAMPLE = 32


@dataclass
class Trace:
    """The state of one run of a formula."""

    arithmetic: type[Number]
    depth: int  # of the loops around the code being traced
    short: set[Node] = field(default_factory=set)  # lengths known to be at most `fast.SHORT_SUM`
    spans: set[tuple[Node, Node]] = field(default_factory=set)  # each index of the results, and its length
    checks: list[Node] = field(default_factory=list)  # each is true where its condition is in doubt


_trace: ContextVar[Trace] = ContextVar("trace")


@contextmanager
def tracing(trace: Trace) -> Iterator[None]:
    token = _trace.set(trace)
    try:
        yield
    finally:
        _trace.reset(token)


def number(value: Any) -> Any:
    return _trace.get().arithmetic.of(value)


def _exact(node: Node) -> Any:
    return _trace.get().arithmetic.exact(node)


def _on_numbers(function: Callable[..., Any]) -> Callable[..., Any]:
    return wraps(function)(lambda *args: function(*map(number, args)))


def ratio(numerator: int, denominator: int) -> Any:
    return number(Fraction(numerator, denominator))


def pi() -> Any:
    return number(special.PI)


sqrt = _on_numbers(lambda x: x.sqrt())
exp = _on_numbers(lambda x: x.exp())
expm1 = _on_numbers(lambda x: x.expm1())
log = _on_numbers(lambda x: x.log())
log1p = _on_numbers(lambda x: x.log1p())
floor = _on_numbers(lambda x: x.floor())
sin = _on_numbers(lambda x: x.outlined(special.sin))
cos = _on_numbers(lambda x: x.outlined(special.cos))
tanh = _on_numbers(lambda x: x.outlined(special.tanh))
atan = _on_numbers(lambda x: x.outlined(special.atan))
atan2 = _on_numbers(special.atan2)
asinh = _on_numbers(lambda x: x.outlined(special.asinh))
erf = _on_numbers(lambda x: x.outlined(special.erf))
erfc = _on_numbers(lambda x: x.outlined(special.erfc))
gamma = _on_numbers(special.gamma)
loggamma = _on_numbers(special.loggamma)
binomial = _on_numbers(special.binomial)
lambertw = _on_numbers(special.lambertw)
erf_difference = _on_numbers(special.erf_difference)
power = _on_numbers(special.power)
weighted = _on_numbers(lambda weight, logarithm, *inputs: weight.weighted(logarithm, inputs))
modulo = _on_numbers(special.modulo)
denoised = _on_numbers(lambda x: x.denoised())
equal = _on_numbers(lambda a, b: a.equals(b))


def polygamma(order: int, x: Any) -> Any:
    return special.polygamma(order, number(x))


@_on_numbers
def whole(x: Number) -> Condition:
    holds = graph.is_whole(x.double)
    return Condition(
        holds, ~holds & ~graph.is_nan(x.double), x.floor().equals(x).doubt, x.double.equals(x.double)
    )


@_on_numbers
def counted(value: Number, *args: Number) -> Number:
    """A value known to be whole if `args` are, such as 5!, cleared of its rounding error."""
    mask = reduce(Node.__and__, (graph.is_whole(arg.double) for arg in args), abs(value.double) < 1e11)
    return value.rounded(mask)


def where(*cases: Any) -> Any:
    """where(condition, value, condition, value, ..., otherwise): the first value whose condition holds.

    It is NaN if a condition on the way compares a NaN. A value not taken has no effect.
    """
    result = number(cases[-1])
    for condition, value in zip(cases[-3::-2], cases[-2::-2], strict=True):
        result = result.branch(condition, number(value), result)
    return result


def maximum(a: Any, b: Any) -> Any:
    return where(number(a) > b, a, b)


def minimum(a: Any, b: Any) -> Any:
    return -maximum(-a, -b)


def require(condition: Condition, message: str) -> None:
    """Raise ValueError unless the condition holds."""
    fault = ~condition.holds & ~condition.doubt
    _trace.get().checks.append(graph.checked(condition.doubt, fault, ValueError, message))


def finite(x: Any) -> Condition:
    return abs(number(x)) < inf


def unless_missing(condition: Condition) -> Condition:
    """The condition, taken to hold where it compares a NaN."""
    return condition._replace(holds=~condition.fails)


def _limit(value: Any) -> Node:
    node = number(value).double
    if node.op in ("length", "index"):
        return node
    sound = graph.is_whole(node) & (abs(node) <= _MOST_TERMS) if node.known is None else TRUE
    return graph.checked(
        node, ~sound, ValueError, "the limits of a sum or product must be whole numbers up to 2**40"
    )


def _loop(start: Any, stop: Any, body: Callable[[Any], Any], role: Any = None) -> tuple[Node, Any]:
    trace = _trace.get()
    start, stop = _limit(start), _limit(stop)
    role = role or ("short" if start is ZERO and stop in trace.short else "plain")
    counter = graph.index(start, stop, Loop(trace.depth, role))
    trace.depth += 1
    term = body(_exact(counter))
    trace.depth -= 1
    return counter, term


def total(start: Any, stop: Any, term: Callable[[Any], Any]) -> Any:
    """The sum of term(i) for start <= i < stop."""
    counter, value = _loop(start, stop, term)
    return number(value).total(counter)


def rough_total(start: Any, stop: Any, term: Callable[[Any], Any]) -> Any:
    """A plain sum of doubles, for a check with a tolerance."""
    counter, value = _loop(start, stop, term)
    return _exact(graph.fold(counter, [number(value).double], graph.SUM)[0])


def product(start: Any, stop: Any, factor: Callable[[Any], Any]) -> Any:
    counter, value = _loop(start, stop, factor)
    return number(value).product(counter)


def every(start: Any, stop: Any, condition: Callable[[Any], Condition]) -> Condition:
    counter, term = _loop(start, stop, condition)
    # Apart, so that a part which nothing reads is not computed.
    parts = term.holds, ~term.fails, ~term.doubt, term.ordered
    holds, never_fails, sure, ordered = (graph.fold(counter, [part], graph.ALL)[0] for part in parts)
    return Condition(holds, ~never_fails, ~sure, ordered)


def pivot(start: Any, stop: Any, term: Callable[[Any], Any]) -> Any:
    """A double amid the first few terms, about which sums of powers can be centred in one pass."""
    first, last = number(start).double, number(stop).double
    count = 1 if last in _trace.get().short else _PIVOT_SAMPLE  # no term of a short sum is far from the rest
    last = graph.select(last < first + count, last, first + count)
    counter, value = _loop(start, _exact(last), term, "sample")
    mean = number(value).total(counter).double / (last - first)
    return _exact(graph.select(graph.is_finite(mean), mean, 0))


@dataclass(frozen=True)
class Array:
    """One item of a batch of arrays, with subscripts from 0."""

    name: str
    position: int
    batch: tuple[Node, ...]
    lengths: tuple[Node, ...]
    integers: bool

    def size(self, axis: int = 0) -> Any:
        return _exact(self.lengths[axis])

    def __getitem__(self, subscripts: Any) -> Any:
        value, inside = self._load(subscripts if isinstance(subscripts, tuple) else (subscripts,))
        return _exact(
            graph.checked(value, ~inside, IndexError, f"a subscript of {self.name} is out of range")
        )

    def get(self, *subscripts: Any) -> Any:
        """NaN if a subscript is out of range, for use in a branch that may not be taken."""
        value, inside = self._load(subscripts)
        return _exact(graph.select(inside, value, nan))

    def _load(self, subscripts: tuple[Any, ...]) -> tuple[Node, Node]:
        inside, places = TRUE, []
        for subscript, length in zip(subscripts, self.lengths, strict=True):
            place = number(subscript).double
            if not (
                place.op == "index" and place.args == (ZERO, length) or (place, length) in _trace.get().spans
            ):
                inside &= (place >= 0) & (place < length) & graph.is_whole(place)
            places.append(place)
        value = Node("load", inside, *self.batch, *places, tag=self.position)
        return Node("integer", value) if self.integers else value, inside
