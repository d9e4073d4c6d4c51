"""Estimates from draws, as balls that miss the true value with probability `RISK` or less.

No bound rests on the central limit theorem: each holds at any sample size, under the condition it names.
Arithmetic on balls gives balls, so a function of several estimates needs no theory of its own.
"""

from __future__ import annotations

from math import log, sqrt
from typing import Any

import numpy as np
from flint import arb
from scipy.special import betaincinv, chdtri, stdtrit

FALSE_ALARM = 1e-10  # of a whole experiment, and so of each comparison in it
MOST_BOUNDS = 100
RISK = FALSE_ALARM / MOST_BOUNDS
REACH = 9  # a normal variable has a mass of 2e-19 beyond this many deviations, which no mean here can feel
_FEWEST_DRAWS = 100


class Unsuitable(ValueError):
    """The setting is degenerate, or what is conditioned on is too rare to simulate."""


def _around(value: float, low: float, high: float) -> arb:
    return arb(float(value), float(max(value - low, high - value)))


class Estimator:
    """Gives the bounds of one experiment, and counts them to keep their total risk within `FALSE_ALARM`."""

    def __init__(self, risk: float = RISK) -> None:
        self.risk = risk
        self.bounds = 0
        self.sample_size = 0  # behind the latest estimate

    def _spend(self, size: int, bounds: int = 1) -> None:
        if size < _FEWEST_DRAWS:
            raise Unsuitable(f"only {size} draws are left")
        self.bounds += bounds
        self.sample_size = int(size)
        if self.bounds > MOST_BOUNDS:
            raise RuntimeError(f"an experiment may take {MOST_BOUNDS} bounds at most")

    def share(self, hits: int, size: int) -> arb:
        """The probability behind a binomial count, by Clopper and Pearson's interval."""
        self._spend(size)
        low = betaincinv(hits, size - hits + 1, self.risk / 2) if hits else 0.0
        high = 1 - betaincinv(size - hits, hits + 1, self.risk / 2) if hits < size else 1.0
        return _around(hits / size, low, high)

    def chance(self, happened: Any) -> arb:
        return self.share(int(np.count_nonzero(happened)), len(happened))

    def mean(self, values: Any, low: float, high: float) -> arb:
        """The mean of values clipped to [low, high], by Maurer and Pontil's empirical Bernstein bound."""
        self._spend(size := len(values))
        values, level = np.clip(values, low, high), log(4 / self.risk)
        radius = sqrt(2 * values.var(ddof=1) * level / size) + 7 * (high - low) * level / (3 * (size - 1))
        return arb(float(values.mean()), float(radius + 1e-12 * (1 + abs(high))))

    def bounded_covariance(self, x: Any, y: Any, widths: float) -> arb:
        """From the differences within pairs of draws. `widths` is the product of the two ranges."""
        half = len(x) // 2
        products = (x[:half] - x[-half:]) * (y[:half] - y[-half:]) / 2
        ball = self.mean(products, 0 if x is y else -widths / 2, widths / 2)
        self.sample_size = len(x)
        return ball

    def mean_square(self, values: Any) -> arb:
        """The mean of a sum of squares of centred, jointly normal variables (Laurent and Massart)."""
        self._spend(size := len(values))
        value, level = values.mean(), log(2 / self.risk) / size
        return _around(
            value, value / (1 + 2 * sqrt(level) + 2 * level), value / (1 - min(2 * sqrt(level), 0.999))
        )

    def normal(self, y: Any, given: Any = None, at: Any = ()) -> tuple[arb, arb]:
        """The mean and the variance of `y` where the columns `given` equal `at`, if all are jointly normal.

        Least squares makes Student's and the chi-square intervals exact.
        """
        self._spend(size := len(y), bounds=2)
        given = np.empty((size, 0)) if given is None else np.reshape(given, (size, -1))
        centre, level = given.mean(axis=0), y.mean()
        x, gap, freedom = given - centre, np.ravel(at) - centre, size - 1 - given.shape[1]
        scatter = x.T @ x
        slopes = np.linalg.solve(scatter, x.T @ (y - level))
        squares = float(np.square(y - level - x @ slopes).sum())
        error = sqrt(squares / freedom * (1 / size + gap @ np.linalg.solve(scatter, gap)))
        low, high = (squares / chdtri(freedom, tail) for tail in (self.risk / 2, 1 - self.risk / 2))
        mean = arb(float(level + gap @ slopes), float(-stdtrit(freedom, self.risk / 2) * error))
        return mean, _around(squares / freedom, low, high)

    def variance(self, x: Any) -> arb:
        """Of a normal variable."""
        return self.normal(x)[1]

    def covariance(self, x: Any, y: Any) -> arb:
        """Of two jointly normal variables."""
        return (self.variance(x + y) - self.variance(x - y)) / 4

    def computed(self, value: float, error: float, size: int = 0) -> arb:
        """What a search or a quadrature found, perhaps on `size` simulated data. Its error is not random."""
        self.sample_size = size
        return arb(float(value), float(error))
