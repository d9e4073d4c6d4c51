"""The search for the smallest failing example, and the message that reports it."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from random import Random
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis.errors import NoSuchExample, Unsatisfiable

from derivations import terms as t
from lemmata.testing.conventions import Meaning, other_meanings
from lemmata.testing.inputs import Inputs, Values
from numeric.codegen.names import python_name
from numeric.evidence import Undefined, Unevaluable

_WITNESSES = 8  # failing points at which another convention is tried
_LEAST_MENDED = 3  # of them, that must fail as stated and pass under it


class Untestable(ValueError):
    """No value met the givens, or the formula could be evaluated at too few. Nothing was shown."""


@dataclass(frozen=True)
class Raised:
    error: Exception


class Code:
    """A user's function, called with the keywords that it takes."""

    def __init__(self, function: Callable[..., Any], leading: int = 0) -> None:
        self.function, self.name = function, getattr(function, "__name__", "").strip("<>") or "the function"
        parameters = list(inspect.signature(function).parameters.values())[leading:]
        self.takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
        named = [each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
        self.takes = {each.name for each in named}
        self.needs = {each.name for each in named if each.default is each.empty}

    def keyword(self, variable: Any) -> str | None:
        """The name in the signature that means this variable, as for the functions of `derive`."""
        name = python_name(variable)
        plain = re.sub("(?<=.)(bold|vec)", "", name)
        spellings = (
            name,
            plain,
            plain.replace("_", "") or plain,
            re.sub("^lambda_?$|^lambda(?=_)", "lam", plain),
        )
        return next((each for each in spellings if each in self.takes), None)

    def keywords(self, inputs: Inputs) -> dict[Any, str]:
        found = {x: self.keyword(x) or python_name(x) * self.takes_any for x in inputs.variables}
        if missing := self.needs - set(found.values()):
            known = ", ".join(map(python_name, inputs.variables)) or "none"
            raise TypeError(f"{self.name} needs {', '.join(sorted(missing))}, but the variables are: {known}")
        return {x: keyword for x, keyword in found.items() if keyword}


@dataclass
class Search:
    """`run` calls the code with keywords. `fault` compares what it gave with a meaning, and may find none."""

    code: Code
    inputs: Inputs
    run: Callable[..., Any]
    fault: Callable[[Any, Meaning, Values], str | None]
    examples: int
    seed: int
    further: Iterable[Meaning] = ()  # beyond those that any formula has

    def __post_init__(self) -> None:
        if self.examples < 1:
            raise ValueError("examples must be at least 1")
        self.stated = Meaning("", self.inputs.term, self.inputs.model)
        self._keywords = self.code.keywords(self.inputs)
        self._faults: dict[str, str | None] = {}
        self._skipped: dict[str, Exception] = {}

    def failure(self, subject: str, notes: Iterable[str]) -> AssertionError | None:
        smallest = self._first(self._fails, self.examples)
        if smallest is None:
            gaps = [each for each in self._skipped.values() if isinstance(each, Unevaluable)]
            if len(self._faults) <= len(gaps):
                why = next(iter(gaps or self._skipped.values()), "no values were found that meet the givens")
                raise Untestable(f"{subject} was evaluated at {len(self._faults)} points only: {why}")
            return None
        # Shrinking changes one choice at a time, and so cannot always reach a shorter array or another grid.
        simpler = (self._first(self._fails, self.examples, simple) for simple in (1, 2))
        smallest = min(smallest, next(filter(None, simpler), smallest), key=_bulk)
        shown = (
            f"{keyword}={np.asarray(self._argument(x, smallest)).tolist()}"
            for x, keyword in self._keywords.items()
        )
        lines = [
            f"{self.code.name}({', '.join(shown)}) {self._faults[_key(smallest)]}",
            f"  tested against: {subject}",
        ]
        hidden = [x for x in smallest if x not in self._keywords and x not in self.inputs.sizes]
        lines += [
            f"  with {python_name(x)}={np.asarray(smallest[x]).tolist()}, which it does not take"
            for x in hidden
        ]
        lines += [f"  this would explain it: {each}" for each in self._explanations()]
        failure = AssertionError("\n".join([*lines, *(f"  note: {each}" for each in notes)]))
        if isinstance(output := self._output(smallest), Raised):
            failure.__cause__ = output.error
        return failure

    def _first(self, condition: Callable[[Values], bool], examples: int, simple: int = 0) -> Values | None:
        options = settings(
            max_examples=examples,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[Phase.generate, Phase.shrink],
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        with suppress(NoSuchExample, Unsatisfiable):
            return find(self.inputs.strategy(simple), condition, settings=options, random=Random(self.seed))
        return None

    def _argument(self, name: Any, values: Values) -> Any:
        """A vector is passed flat. An array is a copy, which the code may change."""
        value = values[name]
        if not np.ndim(value):
            return value
        shape = name.member_shape if isinstance(name, t.Family) else name.shape
        return value.squeeze(tuple(axis for axis, n in enumerate(shape or (), -2) if n == 1)).copy()

    def _output(self, values: Values) -> Any:
        try:
            with np.errstate(all="ignore"):
                return self.run(
                    **{keyword: self._argument(x, values) for x, keyword in self._keywords.items()}
                )
        except Exception as error:  # whatever it raises where the formula has a value is a finding
            return Raised(error)

    def _fails(self, values: Values) -> bool:
        key = _key(values)
        # The false-alarm rate is shared among `examples` tests. Shrinking starts only after an alarm.
        is_spent = len(self._faults) >= self.examples and not any(self._faults.values())
        if key not in self._faults and key not in self._skipped and not is_spent:
            try:
                self._faults[key] = self.fault(self._output(values), self.stated, values)
            except (Undefined, Unevaluable) as error:
                self._skipped[key] = error
        return bool(self._faults.get(key))

    def _explanations(self) -> list[str]:
        """The first other meaning under which the code passes at fresh points, where now it fails."""
        failing: list[tuple[Values, Any]] = []
        passing: list[tuple[Values, Any]] = []
        points: set[str] = set()

        def note(values: Values) -> bool:
            if _key(values) not in points and len(failing) < _WITNESSES:
                points.add(_key(values))
                output = self._output(values)
                if (passes := self._passes(output, self.stated, values)) is not None:
                    (passing if passes else failing).append((values, output))
            return False

        self._first(note, 10 * _WITNESSES)
        for meaning in chain(other_meanings(self.stated, self._keywords), self.further) if failing else ():
            mended = 0
            for values, output in (*failing, *passing[:_WITNESSES]):
                passes = self._passes(output, meaning, values)
                mended += bool(passes) and any(values is each for each, _ in failing)
                if passes is False:
                    break
            else:
                if mended >= min(_LEAST_MENDED, len(points)):
                    return [meaning.says]
        return []

    def _passes(self, output: Any, meaning: Meaning, values: Values) -> bool | None:
        """None where either side has no value: an edge at which the code breaks tells no convention."""
        with suppress(Undefined, Unevaluable, ArithmeticError, TypeError, ValueError):
            if not isinstance(output, Raised) and np.isfinite(np.asarray(output, dtype=float)).all():
                return not self.fault(output, meaning, meaning.values(values))
        return None


def _key(values: Values) -> str:
    return repr([np.asarray(value).tolist() for value in values.values()])


def _bulk(values: Values) -> tuple[int, int, float]:
    numbers = [number for value in values.values() for number in np.ravel(value)]
    return len(numbers), sum(number % 0.5 != 0 for number in numbers), sum(map(abs, numbers))
