"""The ways an evaluation can fail, and the budget and settings of the one in progress."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flint import ctx

BITS = 256
MAX_LENGTH = 40_000  # of a sum or list that is written out
RIGOROUS = {
    "densities",
    "Gaussian algebra",
    "made-up laws",
    "made-up functions",
}  # methods that estimate nothing


class NoValue(Exception):
    """A term has no value here, or none that the judge can find."""


class Undefined(NoValue):
    """The term has no value at this point."""


class OutsideDomain(Undefined):
    """A function, a derivative or a law is taken where it has no meaning. Division by zero is not this."""


class Divergent(Undefined):
    """A sum, integral or limit runs off: to `sign` times infinity, or in no one direction if that is 0."""

    def __init__(self, message: str, sign: int = 0) -> None:
        super().__init__(message)
        self.sign = sign


class Unevaluable(NoValue):
    """The term may well have a value, but the judge cannot find it."""


class Unsettled(Unevaluable):
    """A search for an optimum, or an integral, came to no end. There may be nothing to find."""


class NeedsNumber(Unevaluable):
    """A size, an index or a search depends on a variable that has no value yet."""


class ShapeClash(Exception):
    """Matrices are added, multiplied or compared although their shapes do not fit."""


class OutOfWork(Exception):
    """The allowance is used up."""


class Work:
    """Steps are counted, not timed, so that a verdict never depends on the machine. One is about 1 µs."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.spent = 0
        self.limit = 0
        self.deadline: float | None = None
        self.next_look_at_clock = 0
        self.careful = False  # a second opinion: more bits, other grids, other seeds
        self.exact_steps = 0  # what one expectation may cost before simulation takes over
        self.may_simulate = False  # floats are not trusted at extreme parameters
        self.nesting = 0  # how many quadratures or series enclose the current evaluation
        self.methods: set[str] = set()
        self.guesses: list[Any] = []  # values that a search for an optimum must also try
        self.lengths: dict[Any, int] = {}  # the most terms that each sum has had
        self.sample_size = 0  # if not 0, a tail of the draws written out stands for that of this many
        self.known: dict[Any, Any] = {}
        self.second_methods = 0
        self.serial = 0
        self.variables = 0

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self.limit:
            raise OutOfWork
        if self.spent > self.next_look_at_clock:
            if self.late:
                raise OutOfWork
            self.next_look_at_clock = self.spent + 5000

    @property
    def late(self) -> bool:
        return self.deadline is not None and time.monotonic() > self.deadline

    @contextmanager
    def session(self, steps: int, deadline: float | None = None) -> Iterator[None]:
        """FLINT's precision belongs to the whole process, so one thread judges at a time."""
        with self.lock, ctx.workprec(BITS):
            self.spent, self.limit, self.deadline, self.next_look_at_clock = 0, steps, deadline, 0
            self.start_afresh()
            try:
                yield
            finally:
                self.start_afresh()

    @contextmanager
    def allowance(self, steps: int) -> Iterator[None]:
        outer = self.limit
        self.limit = min(outer, self.spent + steps)
        try:
            yield
        finally:
            self.limit = outer

    @contextmanager
    def second_opinion(self, guesses: list[Any]) -> Iterator[None]:
        self.careful, self.guesses = True, guesses
        try:
            with ctx.workprec(2 * BITS):
                yield
        finally:
            self.careful, self.guesses = False, []

    def wants_second_method(self) -> bool:
        """A second opinion redoes by quadrature the first few integrals that have a closed form."""
        wanted = self.careful and self.nesting == 1 and self.second_methods < 6
        self.second_methods += wanted
        return wanted

    def start_afresh(self) -> None:
        """Forget every graph built so far. None of them may be used again."""
        self.known, self.methods, self.lengths = {}, set(), {}
        self.serial = self.variables = self.nesting = self.second_methods = 0


work = Work()
