"""`assert_computes`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import sympy as sp

from derivations import terms as t
from derivations.typeset import plain
from lemmata.stating import read
from lemmata.testing.conventions import Meaning, other_results
from lemmata.testing.inputs import Inputs, Values, point
from lemmata.testing.search import Code, Raised, Search
from numeric.evidence import Unevaluable, evaluate

_LEAST_BITS = 7  # a value that was simulated more roughly than this tests nothing


def assert_computes(
    function: Callable[..., Any],
    formula: Any,
    given: str | Iterable[Any] = (),
    *,
    rtol: float = 1e-7,
    atol: float = 1e-10,
    largest: float = 50,
    examples: int = 100,
    seed: int = 0,
) -> None:
    """Assert that `function(**values)` equals a formula, in LaTeX or SymPy, wherever the givens hold.

    Numbers are drawn within `largest` of 0, or of their bound, and include the edges that the givens allow.
    Raises `AssertionError` with the smallest example found, or `Untestable` if nothing could be compared.
    """
    __tracebackhide__ = True
    reading = read(formula, (given,) if isinstance(given, str) else tuple(given), is_query=True)
    code, term = Code(function), t.bottom_up(reading.model.unfold(reading.term), _with_its_limit)
    inputs = Inputs(term, reading.model, largest, lambda x: code.keyword(x) in code.needs)
    search = Search(code, inputs, function, partial(_fault, rtol, atol), examples, seed)
    search.further = other_results(search.stated, inputs.sizes)
    if failure := search.failure(plain(reading.term), (*reading.guesses, *reading.ambiguities)):
        raise failure


def _with_its_limit(term: Any) -> Any:
    """0 log 0 is 0, as it is in every entropy. Code often forgets that edge."""
    logs = [each for each in term.args if isinstance(each, sp.log)] if isinstance(term, sp.Mul) else []
    if len(logs) != 1 or t.is_matrix(term) or (weight := term / logs[0]).is_number:
        return term
    return sp.Piecewise((0, sp.Eq(weight, 0) & sp.Eq(logs[0].args[0], 0)), (term, True))


def _fault(rtol: float, atol: float, output: Any, meaning: Meaning, values: Values) -> str | None:
    value = evaluate(meaning.term, point(values), meaning.model)
    bits = min((each._prec for each in value.atoms(sp.Float)), default=53)
    if bits < _LEAST_BITS:
        raise Unevaluable("its value is known too roughly")
    expected = np.array(value.tolist() if value.is_Matrix else value, dtype=float).squeeze()
    wanted = f"and the formula gives {expected.tolist()}"
    if isinstance(output, Raised):
        return f"raised {output.error!r}, {wanted}"
    found = np.asarray(output)
    if found.dtype.kind == "O" and all(hasattr(each, "__float__") for each in found.flat):
        found = found.astype(float)
    if found.dtype.kind not in "biuf" or found.squeeze().shape != expected.shape:
        return f"returned {output!r}, {wanted}"
    if np.allclose(found.squeeze(), expected, rtol=rtol + 2.0 ** (4 - bits) * (bits < 53), atol=atol):
        return None
    return f"returned {found.tolist()}, {wanted}"
