"""A mean from NumPy's samplers, as a ball that misses the true value with probability 1e-10 or less.

For an indicator the radius is Chernoff's bound. For anything else it is eight standard errors, and is
offered only if no few draws carry the variance, for otherwise the normal approximation cannot be trusted.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
from flint import arb

from numeric.evidence.evaluation.distributions import Site
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value
from numeric.evidence.values.matrices import Matrix
from numeric.evidence.values.work import Unevaluable, work

DRAWS = 200_000
BATCH = 50_000
RISK = 1e-10


def _one_by_one(function: Callable[[float], float]) -> Callable[[Any], Any]:
    return np.vectorize(function, otypes=[float])


_ON_ARRAYS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("exp", "log", "abs", "sign", "floor", "sin", "cos", "tan")},
    **{
        name: getattr(np, name) for name in ("sinh", "cosh", "tanh", "asin", "acos", "atan", "atan2", "atanh")
    },
    "add": lambda *terms: reduce(np.add, terms),
    "mul": lambda *factors: reduce(np.multiply, factors),
    "product": lambda *factors: np.where(
        reduce(np.logical_or, [x == 0 for x in factors]), 0, math.prod(factors)
    ),
    "pow": np.power,
    "erf": _one_by_one(math.erf),
    "erfc": _one_by_one(math.erfc),
    "gamma": _one_by_one(lambda x: math.gamma(x) if 0 < x < 170 else math.nan),
    "order": lambda k, *values: np.sort(np.broadcast_arrays(*values), axis=0)[int(k) - 1],
    "select": lambda k, *values: np.select([k == n for n in range(len(values))], values, math.nan),
    # A whole number that is reached through fractions, as a sample mean is, may be off by a rounding.
    "negative": lambda x: x < -1e-12,
    "nonpositive": lambda x: x <= 1e-12,
    "zero": lambda x: abs(x) <= 1e-12,
    "not": np.logical_not,
    "and": lambda *tests: reduce(np.logical_and, tests),
    "choose": np.where,
    "require": lambda test: np.where(test, 1.0, math.nan),
}


def _evaluated(value: Value, arrays: dict[Node, Any]) -> Any:
    def array(arg: Value) -> Any:
        return arrays[arg] if g.mask_of(arg) else math.nan if type(arg) is Node else float(arg)

    for node in g.walk([value]):
        if node not in arrays:
            if node.op not in _ON_ARRAYS:
                raise Unevaluable("a function in an expectation cannot be simulated")
            work.spend(BATCH // (1000 if node.op in ("add", "mul") else 200))
            args = [array(arg) for arg in node.args]
            if node.op in g.CONDITIONS and np.isnan(args[0]).any():
                raise Unevaluable("a simulated event has no value for some draws")
            if node.op in g.CONDITIONS:  # ties are judged against the typical size
                args = [args[0] / (np.median(abs(args[0][:501])) or 1.0)]
            arrays[node] = _ON_ARRAYS[node.op](*args)
    return array(value)


def _batch(body: Value, sites: Sequence[Site], known: Mapping[Node, Value], rng: Any) -> Any:
    arrays: dict[Node, Any] = {x: np.full(BATCH, float(g.number(value))) for x, value in known.items()}
    for site in sites:
        assert site.source
        parameters = []
        for value, domain in zip(site.source.parameters, site.source.kind.parameters.values(), strict=False):
            if type(value) is Matrix:
                entries = np.array([float(g.number(x)) for x in value.entries])
                parameters.append(entries.reshape(value.shape) if domain.rank == 2 else entries)
            else:
                numbers = _evaluated(value, arrays)
                parameters.append(np.rint(numbers).astype(int) if domain.integer else numbers)
        work.spend(len(site.axes) * BATCH // 50)
        try:
            draws = np.asarray(site.source.kind.sample(rng, BATCH, *parameters), dtype=float)
        except (ValueError, NotImplementedError, OverflowError):
            raise Unevaluable("a law cannot be sampled at these parameters") from None
        arrays.update(zip((axis.variable for axis in site.axes), site.source.axis_values(draws), strict=True))
    return np.broadcast_to(_evaluated(body, arrays), BATCH)


def _chernoff_radius(share: float, count: int) -> float:
    """How far a chance may be from a share of at most a half. It is farthest on the side towards a half."""
    low, high = share, 1.0
    for _ in range(40):
        chance = (low + high) / 2
        pairs = ((share, chance), (1 - share, 1 - chance))
        divergence = sum(p * math.log(p / q) for p, q in pairs if p)
        low, high = (chance, high) if count * divergence < math.log(2 / RISK) else (low, chance)
    return 1.01 * (high - share)  # near a half, the other side is farther by a hair


def simulated_mean(body: Value, sites: Sequence[Site], known: Mapping[Node, Value]) -> Value:
    rng = np.random.default_rng([work.serial, work.careful])
    count = DRAWS * (2 if work.careful else 1)
    try:
        with np.errstate(all="ignore"):
            values = np.concatenate([_batch(body, sites, known, rng) for _ in range(count // BATCH)])
    except Unevaluable as error:
        return g.failure(error)
    work.methods.add("simulation")
    mean = float(values.mean()) if np.isfinite(values).all() else math.nan
    if g.is_op(body, "choose") and np.isin(values, (0, 1)).all():
        return arb(mean, _chernoff_radius(min(mean, 1 - mean), count))
    squares = (values - mean) ** 2
    if not squares.max() < 0.01 * squares.sum():
        return g.failure(Unevaluable("a simulated quantity has tails too heavy to average"))
    return arb(mean, 8 * math.sqrt(squares.mean() / count) + 1e-12 * abs(mean))
