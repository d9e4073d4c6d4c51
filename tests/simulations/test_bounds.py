"""At a risk large enough to observe, each bound misses no more often than it says."""

import numpy as np
import pytest
from scipy.stats import binom

from numeric.evidence.experiments import FALSE_ALARM, Comparison
from numeric.evidence.experiments.bounds import MOST_BOUNDS, RISK, Estimator, Unsuitable
from numeric.evidence.experiments.lab import averaged

SIZE, REPEATS, LARGE_RISK = 200, 1500, 0.1


def regression(estimator, rng):
    x = rng.normal(size=(SIZE, 2))
    return estimator.normal(1 + x @ [2, -1] + 3 * rng.normal(size=SIZE), x, [4, 1])


def uniform_variance(estimator, rng):
    x = rng.uniform(size=SIZE)
    return estimator.bounded_covariance(x, x, 1)


BOUNDS = {  # the estimate, the true value, and whether the bound is exact
    "even chance": (lambda e, rng: e.chance(rng.random(SIZE) < 0.5), 0.5, True),
    "rare event": (lambda e, rng: e.chance(rng.random(SIZE) < 0.002), 0.002, False),
    "mean that rare draws carry": (
        lambda e, rng: e.mean(1000.0 * (rng.random(SIZE) < 0.002), 0, 1000),
        2,
        False,
    ),
    "bounded variance": (uniform_variance, 1 / 12, False),
    "mean square": (lambda e, rng: e.mean_square(rng.normal(0, 2, SIZE) ** 2), 4, False),
    "conditional mean": (lambda e, rng: regression(e, rng)[0], 8, True),
    "conditional variance": (lambda e, rng: regression(e, rng)[1], 9, True),
}


@pytest.mark.parametrize("name", BOUNDS)
def test_coverage(name):
    estimate, truth, is_exact = BOUNDS[name]
    rng = np.random.default_rng(0)
    misses = sum(not estimate(Estimator(LARGE_RISK), rng).contains(truth) for _ in range(REPEATS))
    assert misses <= binom.isf(FALSE_ALARM, REPEATS, LARGE_RISK)
    assert misses > 0 or not is_exact


def test_an_experiment_cannot_overspend_its_risk():
    estimator = Estimator()
    for _ in range(MOST_BOUNDS):
        estimator.share(500, 1000)
    assert estimator.bounds * RISK <= FALSE_ALARM * (1 + 1e-12)
    with pytest.raises(RuntimeError):
        estimator.share(500, 1000)


def test_too_few_draws_are_refused():
    with pytest.raises(Unsuitable):
        Estimator().mean(np.zeros(5), 0, 1)


@pytest.mark.parametrize("formula, tolerance", [(np.nan, 1), (0, np.nan), (0, np.inf), (1.01, 1)])
def test_nothing_agrees_by_default(formula, tolerance):
    assert not Comparison("", "", formula, 0, tolerance, 0).agrees


def test_a_cell_averages_a_density():
    assert averaged(lambda x: np.exp(x.sum()), np.zeros(2), 0.5) == pytest.approx((2 * np.sinh(0.5)) ** 2)
