"""Scalar models on NumPy arrays: draws by the laws' own samplers, and formulas at many places."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from itertools import islice, product
from typing import Any

import numpy as np
import sympy as sp
from scipy import special

from derivations import terms as t

Values = dict[sp.Basic, Any]  # of symbols, and of entries with whole indices
_LONGEST_SUM = 200
_MOST_SETTINGS = 3000
_LARGEST_SHARE = 0.01  # of a mean, that one draw may make up
_COUNTS = (8, 3, 2, 1, 12)
_NUMBERS = (2.0, 3.0, 1.5, 0.6, 0.3, 1.0, 5.0, 0.1, -1.0)
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("exp", "log", "sin", "cos", "tanh", "floor", "sign")},
    **{name: getattr(special, name) for name in ("gamma", "beta", "erf", "polygamma")},
    "Abs": np.abs,
    "Pow": lambda base, power: np.power(np.asarray(base, dtype=float), power),
    "factorial": lambda n: special.gamma(n + 1),
    "binomial": special.binom,
    "NormalCdf": special.ndtr,
    "Not": np.logical_not,
    "Whole": lambda x: x == np.rint(x),
}
_FOLDS: dict[str, Callable[[Any, Any], Any]] = {
    **dict.fromkeys(("Add", "SumOver"), np.add),
    **dict.fromkeys(("Mul", "ProductOver"), np.multiply),
    **dict.fromkeys(("Max", "MaxOver"), np.maximum),
    **dict.fromkeys(("Min", "MinOver"), np.minimum),
    "And": np.logical_and,
    "Or": np.logical_or,
}
_RELATIONS: dict[str, Callable[..., Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": np.isclose,
}


class NoFigure(Exception):
    """The model or the question is not one that a figure can show."""


class Unsteady(NoFigure):
    """A mean rests on a few large draws, so its simulated value would say little."""


def value(term: Any, values: Values) -> Any:
    """A mean is taken over the draws in `values`. Defined names must have been written out."""
    if isinstance(term, t.Entry):
        term = term.family[tuple(int(value(each, values)) for each in term.indices)]
    if term in values:
        return values[term]
    if term in (sp.true, sp.false) or term.is_Atom and term.is_number:
        return bool(term) if term.is_Boolean else float(term)
    kind = getattr(term, "head", type(term)).__name__
    if isinstance(term, t.Conditional) and not term.given:
        return _moment(term, values)
    if isinstance(term, t.OrderStatistic) and isinstance(term.sample, t.Each):
        return np.sort(_members(term.sample, values), axis=0)[int(value(term.rank, values)) - 1]
    if isinstance(term, sp.Piecewise):
        tests, cases = zip(*((value(c, values), value(x, values)) for x, c in term.args), strict=True)
        return np.select([np.asarray(each, dtype=bool) for each in tests], cases, np.nan)
    if kind in _FOLDS:
        is_ranged = isinstance(term, t.OverIndex)
        return reduce(
            _FOLDS[kind], _members(term, values) if is_ranged else (value(x, values) for x in term.args)
        )
    if function := _RELATIONS.get(term.rel_op) if term.is_Relational else _FUNCTIONS.get(kind):
        return function(*(value(each, values) for each in term.args))
    raise NoFigure


def _moment(term: Any, values: Values) -> float:
    if isinstance(term, t.Probability):
        return float(np.mean(value(term.body, values)))
    if isinstance(term, t.Expect):
        return _steady_mean(value(term.body, values))
    if isinstance(term, t.Variance | t.Covariance):
        first, second = (value(each, values) for each in (term.args[0], term.args[-2]))
        return _steady_mean((first - np.mean(first)) * (second - np.mean(second)))
    if isinstance(term, t.Skewness):
        sample = value(term.body, values)
        return _steady_mean((sample - np.mean(sample)) ** 3) / float(np.std(sample)) ** 3
    raise NoFigure


def _steady_mean(draws: Any) -> float:
    sizes = np.abs(draws)
    if np.ndim(draws) and np.max(sizes) > _LARGEST_SHARE * np.sum(sizes):
        raise Unsteady
    return float(np.mean(draws))


def _places(lower: sp.Basic, upper: sp.Basic, values: Values) -> range:
    first, last = value(lower, values), value(upper, values)
    if np.ndim(first) or np.ndim(last) or not 0 <= last - first < _LONGEST_SUM:
        raise NoFigure
    return range(int(first), int(last) + 1)


def _members(term: Any, values: Values) -> list[Any]:
    return [value(term.body, values | {term.variable: k}) for k in _places(term.lower, term.upper, values)]


def drawn(model: t.Model, setting: Values, size: int, rng: np.random.Generator) -> Values:
    """The setting with `size` draws of each random variable, parents first."""
    values, pending = dict(setting), list(model.draws)
    while pending:
        later = {name for draw in pending for name in draw.names}
        draw = next((each for each in pending if later.isdisjoint(model.mentions(each.law))), None)
        if draw is None or not draw.law.title or draw.law.shape:
            raise NoFigure
        pending.remove(draw)
        indices = [index for index, _, _ in draw.ranges]
        for place in product(*(_places(low, high, values) for _, low, high in draw.ranges)):
            at = dict(zip(indices, place, strict=True))
            numbers = [value(model.unfold(each), values | at) for each in draw.law.args]
            pairs = zip(numbers, draw.law.parameters.values(), strict=True)
            parameters = [np.rint(x).astype(int) if domain.integer else x for x, domain in pairs]
            values[t.substitute(draw.variable, at)] = draw.law.sample(rng, size, *parameters).astype(float)
    return values


def allows(facts: list[sp.Basic], setting: Values) -> bool:
    """Whether the facts that speak of the setting alone hold there."""
    return all(value(each, setting) for each in facts if each.free_symbols <= setting.keys())


def setting_for(letters: list[sp.Basic], facts: list[sp.Basic]) -> Values:
    """Plain numbers that meet the facts, and differ from one another where they can."""
    if not all(each.is_Symbol for each in letters):
        raise NoFigure
    choices = []
    for at, letter in enumerate(letters):
        is_whole = t.Whole(letter) in facts
        turn = sum((t.Whole(each) in facts) == is_whole for each in letters[:at]) % 5
        numbers = _COUNTS if is_whole else _NUMBERS
        choices.append([x for x in (*numbers[turn:], *numbers[:turn]) if allows(facts, {letter: x})])
    for numbers in islice(product(*choices), _MOST_SETTINGS):
        if allows(facts, setting := dict(zip(letters, numbers, strict=True))):
            return setting
    raise NoFigure
