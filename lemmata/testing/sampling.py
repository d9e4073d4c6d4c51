"""`assert_samples`. Every test here is exact or conservative at any sample size, also for discrete laws."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import sympy as sp
from scipy import special, stats

from derivations import terms as t
from derivations.laws import Law
from derivations.typeset import plain
from lemmata.stating import read
from lemmata.testing.conventions import Meaning
from lemmata.testing.inputs import Inputs, Values, exact, point
from lemmata.testing.search import Code, Raised, Search
from numeric.evidence import Undefined, Unevaluable, evaluate, truths

_LEVELS = (0, 0.001, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 0.999, 1)
_ROUNDING = 16  # units in the last place that a draw may be off by
_THRESHOLD = t.symbol("#threshold")


def assert_samples(
    sampler: Callable[..., Any],
    law: str | Law,
    given: str | Iterable[Any] = (),
    *,
    false_alarm: float = 1e-6,
    size: int = 50_000,
    largest: float = 20,
    examples: int = 25,
    seed: int = 0,
) -> None:
    """Assert that `sampler(rng, size, **parameters)` gives independent draws from a law.

    A right sampler fails with probability at most `false_alarm`, over all the parameters that are tried.
    Raises `AssertionError` with the smallest example found, or `Untestable` if nothing could be compared.
    """
    __tracebackhide__ = True
    if not 0 < false_alarm < 1 or size < 100:
        raise ValueError("false_alarm must lie between 0 and 1, and size be at least 100")
    givens = (given,) if isinstance(given, str) else tuple(given)
    if isinstance(law, Law):
        term = sp.MatrixSymbol("Xi", *law.shape) if law.shape else t.symbol("Xi")
        reading = read(sp.S.One, (t.Draw(term, t.from_sympy(law)), *givens), is_query=True)
    else:
        if r"\sim" not in law:
            spare = next((x for x in "XYZWV" if x not in f"{law}{givens}"), r"\Xi")
            law = rf"{spare} \sim {law}"
        reading = read(law.partition(r"\sim")[0], (law, *givens), is_query=True)
        term = reading.term
    code, model = Code(sampler, leading=2), reading.model
    inputs = Inputs(t.Expect(term), model, largest, lambda x: False)

    def run(**parameters: Any) -> Any:
        return sampler(np.random.default_rng(seed), size, **parameters)

    search = Search(code, inputs, run, partial(_fault, size, false_alarm / max(examples, 1)), examples, seed)
    notes = (
        *reading.guesses,
        *reading.ambiguities,
        f"a right sampler fails with probability {false_alarm:g} at most",
    )
    draw = model.draw_of(term)
    if failure := search.failure(plain(draw.law) if draw else str(law), notes):
        raise failure


def _fault(size: int, risk: float, output: Any, meaning: Meaning, values: Values) -> str | None:
    variable, model, place = meaning.term.body, meaning.model, point(values)
    draw = model.draw_of(variable)
    law = model.unfold(draw.law) if draw and draw.variable == variable else None
    law = None if law is None or model.is_random(law) else law
    if law is not None and [False] in truths(law.conditions(), [place], model):
        raise Undefined("these parameters give no law")
    if isinstance(output, Raised):
        return f"raised {output.error!r}"
    draws = np.asarray(output)
    shape = [int(evaluate(sp.S(n), place)) for n in t.shape_of(variable) or ()]
    wanted = (size, *shape[: 1 if shape and variable.shape[1] == 1 else 2])
    if draws.dtype.kind not in "biuf" or draws.squeeze().shape != np.empty(wanted).squeeze().shape:
        return f"returned {draws.dtype} of shape {draws.shape}, and not numbers of shape {wanted}"
    if np.isnan(draws).any():
        return "drew NaN"
    if law is not None and law.support.integer and (odd := draws[np.floor(1.0 * draws) != draws]).size:
        return f"drew {odd[0]}, which is not a whole number"
    if not shape:
        draws = draws.reshape(size)
        below = partial(_chance_below, variable, law, model, place)
        return _misfit(draws, below, risk / 2) or _dependence(draws, risk / 2)
    if law is None:
        raise Unevaluable("a vector can be tested only against a named law")
    draws = draws.reshape(size, -1)
    theirs = _own_draws(law, place, size).reshape(size, -1)
    return _unlike(draws, theirs, risk / 2) or _dependence(draws[:, 0], risk / 2)


def _chance_below(
    variable: Any, law: Law | None, model: t.Model, place: Values, x: float
) -> tuple[float, float]:
    """Bounds on P(X ≤ x), by the law's own formula if it has one."""
    if math.isinf(x):
        return float(x > 0), float(x > 0)
    term = t.Probability(sp.Le(variable, _THRESHOLD))
    if law is not None:
        x = math.floor(x) if law.support.integer else x
        lower, upper = (
            float(end if t.is_infinite(end) else evaluate(end, place))
            for end in (law.support.lower, law.support.upper)
        )
        if x >= upper or x < lower or x == lower and not law.support.integer:
            return float(x >= upper), float(x >= upper)
        if (formula := law.cdf(_THRESHOLD)) is not None:
            term = formula
    value = evaluate(term, {**place, _THRESHOLD: exact(x)}, model, digits=15)
    error = 2.0 ** (4 - value._prec) * abs(float(value)) if value.is_Float else 0
    return float(value) - error - 1e-14, float(value) + error + 1e-14


def _misfit(draws: Any, below: Callable[[float], tuple[float, float]], risk: float) -> str | None:
    """The law's distribution function at the k-th least of n draws is Beta(k, n + 1 - k)."""
    ordered, n = np.sort(draws if draws.dtype.kind == "f" else draws.astype(float)), len(draws)
    limits, share = np.finfo(ordered.dtype), risk / (2 * len(_LEVELS))
    for level in sorted(_LEVELS, key=lambda level: abs(level - 0.5)):
        k = round(1 + level * (n - 1))
        x = float(np.clip(ordered[k - 1], limits.min, limits.max))
        slack = _ROUNDING * float(limits.eps) * abs(x) + float(limits.tiny)
        most, least = below(x + slack)[1], below(x - slack)[0]
        if special.betainc(k, n + 1 - k, min(most, 1)) < share:
            return _shares(f"values at or below {x:.6g}", np.mean(ordered <= x), most)
        if special.betaincc(k, n + 1 - k, max(least, 0)) < share:
            return _shares(f"values at or above {x:.6g}", np.mean(ordered >= x), 1 - least)
    return None


def _dependence(draws: Any, risk: float) -> str | None:
    """Fisher's exact test, on whether neighbours lie on the same side of the median of other draws."""
    others, first, second = (draws[k : len(draws) // 3 * 3 : 3] for k in range(3))
    first, second = (each > np.median(others.astype(float)) for each in (first, second))
    counts = stats.hypergeom(len(first), first.sum(), second.sum())
    both = np.sum(first & second)
    if min(counts.cdf(both), counts.sf(both - 1)) < risk / 2:
        return "drew values that depend on their neighbours"
    return None


def _own_draws(law: Law, place: Values, size: int) -> Any:
    parameters = []
    for value, domain in zip(law.args, law.parameters.values(), strict=True):
        found = evaluate(value, place)
        number = np.array(found.tolist() if domain.rank else found, dtype=int if domain.integer else float)
        parameters.append(number.ravel() if domain.rank == 1 else number[()])
    return law.sample(np.random.default_rng(np.random.SeedSequence(0, spawn_key=[1])), size, *parameters)


def _unlike(draws: Any, theirs: Any, risk: float) -> str | None:
    """Two samples of vectors, by each entry and the sum and difference of each pair, within the DKW bound."""
    n, width = draws.shape
    unit, pairs = np.eye(width), [(i, j) for j in range(min(width, 8)) for i in range(j)]
    weights = {f"entry {i}": unit[i] for i in range(width)}
    weights |= {
        f"entry {i} {sign} entry {j}": unit[i] + k * unit[j]
        for i, j in pairs
        for sign, k in (("+", 1), ("-", -1))
    }
    allowed = 2 * math.sqrt(math.log(4 * len(weights) / risk) / (2 * n))
    noise = 1e-6 * np.median(abs(theirs).max(axis=1))  # an entry that the law fixes differs only by rounding
    for name, weight in weights.items():
        samples = np.sort(draws @ weight), np.sort(theirs @ weight)
        for first, second in (samples, samples[::-1]):
            marks = first[:: n // 100]
            gaps = np.searchsorted(first, marks, "right") - np.searchsorted(second, marks + noise, "right")
            if gaps.max() > allowed * n:
                x = marks[gaps.argmax()]
                ours, wanted = (np.mean(each <= x + noise) for each in samples)
                return _shares(f"{name} at or below {x:.6g}", ours, wanted)
    return None


def _shares(event: str, found: Any, wanted: float) -> str:
    return f"drew {event} in {found:.4g} of its draws, and the law does in {abs(round(wanted, 12)):.4g}"
