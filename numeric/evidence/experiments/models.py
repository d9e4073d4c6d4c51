"""Simulators and numerical fits. They know the models' definitions, and nothing that is derived from them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.random import Generator

FIT_ERROR = 1e-4  # relative to the scale of the problem; the optimiser comes some hundred times closer


def least(objective: Callable[[Any], float], *starts: Any) -> Any:
    """The best place that a descent from any of the starts reaches."""
    from scipy.optimize import minimize  # slow to import, and few experiments need it

    found = [minimize(objective, start, jac="3-point", options={"gtol": 1e-8}) for start in starts]
    return min(found, key=lambda each: each.fun).x


def log_bell(x: Any, mean: Any, deviation: Any) -> Any:
    return -(((x - mean) / deviation) ** 2) / 2 - np.log(deviation * np.sqrt(2 * np.pi))


def most_likely(data: Any) -> tuple[Any, Any]:
    """The mean and the covariance matrix that make the rows of `data` most likely, by numerical search."""
    size, scale = data.shape[1], np.ptp(data, axis=0)
    scaled, lower = (data - data[0]) / scale, np.tril_indices(size, -1)

    def whitener(guess: Any) -> Any:
        matrix = np.diag(np.exp(guess[size : 2 * size]))
        matrix[lower] = guess[2 * size :]
        return matrix

    def surprise(guess: Any) -> float:
        white = (scaled - guess[:size]) @ whitener(guess).T
        return float(np.square(white).sum() / (2 * len(data)) - guess[size : 2 * size].sum())

    best = least(surprise, np.zeros(2 * size + len(lower[0])))
    root = scale[:, None] * np.linalg.inv(whitener(best))
    return data[0] + scale * best[:size], root @ root.T


def occupancy(rng: Generator, counts: Any, transition: Any, steps: int) -> Any:
    """How many independent walkers are in each state, a row for each time from 0 to `steps`."""
    history = [np.asarray(counts)]
    for _ in range(steps):
        history.append(rng.multinomial(history[-1], transition).sum(axis=0))
    return np.array(history)


def two_states(a: float, b: float) -> Any:
    return np.array([[1 - a, a], [b, 1 - b]])


class Mixture:
    """Of normal laws, with weights `w`, means `m` and standard deviations `s`."""

    def __init__(self, w: Any, m: Any, s: Any) -> None:
        self.w, self.m, self.s = (np.asarray(each, dtype=float) for each in (w, m, s))
        self._nodes, weights = hermegauss(120)
        self._weights = weights / weights.sum()

    @classmethod
    def even(cls, mode: float) -> Mixture:
        return cls([0.5, 0.5], [-mode, mode], [1, 1])

    def sample(self, rng: Generator, size: int) -> Any:
        chosen = rng.choice(len(self.w), size, p=self.w)
        return rng.normal(self.m[chosen], self.s[chosen])

    def span(self, reach: float) -> tuple[float, float]:
        return min(self.m - reach * self.s), max(self.m + reach * self.s)

    def log_density(self, x: Any) -> Any:
        return np.logaddexp.reduce(np.log(self.w)[:, None] + log_bell(x, self.m[:, None], self.s[:, None]))

    def forward_fit(self) -> tuple[float, float]:
        """The mean and the standard deviation of the Q that minimises KL(P || Q), by quadrature."""
        places = self.m[:, None] + self.s[:, None] * self._nodes
        return self._fit(lambda mean, deviation: -self.w @ log_bell(places, mean, deviation) @ self._weights)

    def reverse_fit(self) -> tuple[float, float]:
        """The same for KL(Q || P)."""

        def divergence(mean: float, deviation: float) -> float:
            x = mean + deviation * self._nodes
            return float(self._weights @ (log_bell(x, mean, deviation) - self.log_density(x)))

        return self._fit(divergence)

    def _fit(self, objective: Callable[[float, float], float]) -> tuple[float, float]:
        low, high = self.span(1)
        starts = [(m + s / 2, np.log(2 * s)) for m, s in zip(self.m, self.s, strict=True)]
        wide = ((low + high) / 2, np.log((high - low) / 2))
        mean, logarithm = least(lambda guess: objective(guess[0], np.exp(guess[1])), wide, *starts)
        return float(mean), float(np.exp(logarithm))
