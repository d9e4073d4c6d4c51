"""Domains, supports and missing data, and the functions that are algorithms."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats
from scipy.spatial.distance import cdist

import numeric

pytestmark = pytest.mark.usefixtures("both_ways")

nan, inf = math.nan, math.inf
rng = np.random.default_rng(0)
HALVES, MIXING = [0.5, 0.5], [[0.9, 0.1], [0.5, 0.5]]


def simplex(*shape):
    return rng.dirichlet(np.ones(shape[-1]), shape[:-1])


def covariance(size):
    root = rng.normal(size=(size, 2 * size))
    return root @ root.T / size


@pytest.mark.parametrize(
    ("name", "args", "message"),
    [
        ("normal_pdf", (0, 0, 0), "sigma must be finite and greater than 0"),
        ("normal_pdf", (0, nan, 1), "mu must be finite"),
        ("normal_pdf", (np.empty(0), 0, -1), "sigma"),
        ("normal_pdf", (np.zeros(20), np.zeros(20), np.arange(19.0, -1, -1)), "sigma"),
        ("normal_pdf", (np.zeros(2), np.zeros(3), 1), r"do not broadcast together: x \(2,\), mu \(3,\)"),
        ("normal_mle", ([],), "at least one observation"),
        ("normal_mle", (1.0,), "x must be an array"),
        ("normal_variance_bias", (0, 1), "n must be a whole number and at least 1"),
        ("bivariate_normal_pdf", (0, 0, 0, 0, 1, 1, 1), r"rho must be in \(-1, 1\)"),
        ("beta_logpdf", (0.5, 1, inf), "b must be finite"),
        ("binomial_logpmf", (1, 2.5, 0.5), "n must be a whole number"),
        ("binomial_logpmf", (1, 2, 1.5), r"p must be in \[0, 1\]"),
        ("beta_posterior", (1, 1, 3, 2), r"k must be a whole number in \[0, n\]"),
        ("dirichlet_logpdf", (HALVES, [1.0, 0.0]), "every entry of alpha"),
        ("dirichlet_logpdf", (HALVES, [1.0, 1.0, 1.0]), "alpha has length 3 where x has length 2"),
        ("dirichlet_posterior", (HALVES, [1, -1]), "every entry of m"),
        ("multinomial_logpmf", ([1, 1], [0.5, 0.6]), "p must sum to 1"),
        ("entropy", ([1.5, -0.5],), "every entry of p must be at least 0"),
        ("entropy", (HALVES, 1), "base"),
        ("kl_divergence", (HALVES, [0.5, 0.4]), "q must sum to 1"),
        ("mvn_logpdf", (HALVES, HALVES, [[1, 2], [2, 1]]), "cov must be .* positive definite"),
        ("mvn_logpdf", (HALVES, HALVES, [[0.1, 0.3], [0.3, 0.9]]), "singular"),
        ("mvn_logpdf", (HALVES, HALVES, [[1, 0.5], [-0.5, 1]]), "not symmetric"),
        ("mvn_logpdf", (np.zeros(60), np.zeros(60), np.ones((60, 60))), "singular"),
        ("mvn_logpdf", (HALVES, HALVES, np.eye(3)), "cov must have shape"),
        ("mvn_mle", (np.empty((0, 2)),), "at least one observation"),
        ("gaussian_condition", (HALVES, [[1, 2], [2, 1]], [0], [1]), "positive definite"),
        ("gaussian_condition", (HALVES, np.eye(2), [0, 0], [1, 1]), "distinct positions"),
        ("gp_predict", ([0, 0], [1, 2], [1], 1, 0), "noise_var must be symmetric and positive definite"),
        ("gp_predict", ([0, 1], [1, 2], [1], 1, -5), "noise_var must be finite and at least 0"),
        ("gp_predict", ([0, 1], [1, 2], [1], 0, 1), "length"),
        ("gp_predict", ([0, 1], [1, 2, 3], [1], 1, 1), "y_train"),
        ("stationary_distribution", ([[0.5, 0.5], [1.0, 1.0]],), "each row of transition must sum to 1"),
        ("stationary_distribution", (np.eye(2),), "no unique stationary law"),
        ("stationary_distribution", ([[1, 0, 0], [0.5, 0, 0.5], [0, 0, 1]],), "no unique stationary law"),
        ("n_step_distribution", (HALVES, MIXING, -1), "n must be a whole number"),
        ("n_step_distribution", (HALVES, MIXING, nan), "n must be a whole number"),
        ("reverse_kl_fit", (HALVES, [0, 1], [1, 0]), "sigmas"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_parameter_is_named(name, args, message):
    with pytest.raises(ValueError, match=message):
        getattr(numeric, name)(*args)


@pytest.mark.parametrize(
    ("name", "args", "expected"),
    [
        ("normal_pdf", ([-inf, inf, nan, 1e300], 0, 1), [0, 0, nan, 0]),
        ("normal_logpdf", (inf, 0, 1), -inf),
        ("normal_cdf", (-inf, 0, 1), 0),
        ("normal_cdf", (inf, 0, 1), 1),
        ("normal_cdf", (nan, 0, 1), nan),
        ("normal_mle", ([1.0, nan],), (nan, nan)),
        ("normal_mle", ([0.1] * 50,), (0.1, 0)),
        ("bivariate_normal_pdf", (inf, inf, 0, 0, 1, 1, 0.5), 0),
        ("bivariate_normal_pdf", (0, nan, 0, 0, 1, 1, 0.5), nan),
        ("beta_logpdf", ([-0.1, 0, 1, 1.1, inf, nan], 0.5, 2), [-inf, inf, -inf, -inf, -inf, nan]),
        ("beta_logpdf", (0, 1, 1), 0),
        ("binomial_logpmf", ([-1, 0, 0.5, 3, 4, inf, nan], 3, 1), [-inf, -inf, -inf, 0, -inf, -inf, nan]),
        ("beta_posterior", (1, 1, nan, 2), (nan, nan)),
        (
            "dirichlet_logpdf",
            ([[0.5, 0.6], [-0.5, 1.5], [0, 1], [nan, 1]], [2.0, 1.0]),
            [-inf, -inf, -inf, nan],
        ),
        ("multinomial_logpmf", ([2, 0], [1.0, 0.0]), 0),
        ("multinomial_logpmf", ([2, 1], [1.0, 0.0]), -inf),
        ("multinomial_logpmf", ([2, -1], HALVES), -inf),
        ("entropy", ([0.5, 0.5, 0, 0], 2), 1),
        ("entropy", ([0.5, nan],), nan),
        ("kl_divergence", (HALVES, [1.0, 0.0]), inf),
        ("kl_divergence", ([1.0, 0.0], [1.0, nan]), nan),
        ("mvn_logpdf", ([inf, inf], HALVES, [[2, 1], [1, 2]]), -inf),
        ("mvn_logpdf", ([[inf, inf], [nan, 0]], HALVES, [[2, 1], [1, 2]]), [-inf, nan]),
        ("stationary_distribution", ([[0.0, 1.0], [1.0, 0.0]],), HALVES),
        ("stationary_distribution", ([[0.5, 0.5, 0], [0, 1, 0], [1, 0, 0]],), [0, 1, 0]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_edges(name, args, expected):
    assert_array_equal(getattr(numeric, name)(*args), expected)


def test_zeros_are_exact_and_unsigned():
    p = simplex(50, 7)
    zeros = [
        numeric.entropy([1.0, 0.0]),
        *numeric.kl_divergence(p, p),
        numeric.conditional_entropy(np.diag(p[0])),
    ]
    assert set(map(str, zeros)) == {"0.0"} == {str(numeric.normal_kl(1, 49, 1, 49))}


@pytest.mark.parametrize("width", [3, 40])
def test_batches_of_vectors(width):
    x, alpha = simplex(21, width), rng.uniform(0.5, 5, width)
    assert_allclose(numeric.dirichlet_logpdf(x, alpha), stats.dirichlet.logpdf(x.T, alpha), rtol=1e-11)
    assert_allclose(numeric.entropy(x.reshape(3, 7, width)), stats.entropy(x, axis=1).reshape(3, 7))
    counts = rng.integers(0, 9, (21, width))
    assert_array_equal(numeric.dirichlet_posterior(alpha, counts), alpha + counts)


@pytest.mark.parametrize(("count", "size"), [(300, 7), (300, 50), (3000, 150)])
def test_the_multivariate_normal_at_each_scale(count, size):
    x, mu, cov = rng.normal(size=(count, size)), rng.normal(size=size), covariance(size)
    assert_allclose(numeric.mvn_logpdf(x, mu, cov), stats.multivariate_normal.logpdf(x, mu, cov), rtol=1e-11)
    mean, scatter = numeric.mvn_mle(x)
    assert_allclose(mean, x.mean(axis=0), atol=1e-13)
    assert_allclose(scatter, np.cov(x.T, bias=True), atol=1e-13)
    rest = size // 3
    mean, spread = numeric.gaussian_condition(mu, cov, np.arange(size) >= rest, x[:, rest:])
    conditional = stats.multivariate_normal.logpdf(x[:, :rest] - mean, cov=spread)
    marginal = numeric.mvn_logpdf(x[:, rest:], mu[rest:], cov[rest:, rest:])
    assert_allclose(conditional + marginal, numeric.mvn_logpdf(x, mu, cov), rtol=1e-11)


def test_a_batch_of_covariances():
    covs, x = np.array([covariance(3), covariance(3)]), rng.normal(size=3)
    expected = [stats.multivariate_normal.logpdf(x, cov=cov) for cov in covs]
    assert_allclose(numeric.mvn_logpdf(x, np.zeros(3), covs), expected)


def test_gp_with_features_in_blocks():
    x, y, test = rng.normal(size=(150, 2)), rng.normal(size=150), rng.normal(size=(15_000, 2))
    among, cross = (np.exp(-cdist(points, x, "sqeuclidean") / 2) for points in (x, test))
    gain = np.linalg.solve(among + 0.1 * np.eye(150), cross.T).T
    mean, variance = numeric.gp_predict(x, y, test, 1, 0.1)
    assert_allclose(mean, gain @ y, atol=1e-10)
    assert_allclose(variance, 1 - np.vecdot(gain, cross), atol=1e-10)
    assert numeric.gp_predict(x, y, test[0], 1, 0.1, noisy=True) == pytest.approx(
        (mean[0], variance[0] + 0.1)
    )


def test_gp_without_noise_or_data():
    mean, variance = numeric.gp_predict([0, 1, 3], [5, 6, 7], [0, 1, 3], 1, 0)
    assert_allclose(mean, [5, 6, 7])
    assert ((variance >= 0) & (variance < 1e-14)).all()
    assert numeric.gp_predict([], [], 0.0, 1, 0.1) == (0, 1)
    assert numeric.squared_exponential_kernel(0, 2, 2) == pytest.approx(math.exp(-0.5))


@pytest.mark.parametrize("ratio", [0.9, 0.2, 1e-8])
def test_a_long_birth_death_chain_keeps_its_smallest_probabilities(ratio):
    steps = np.eye(300, k=1) * ratio / 2 + np.eye(300, k=-1) / 2
    chain = (steps + np.diag(1 - steps.sum(axis=1)))[::-1, ::-1]
    expected = ratio ** np.arange(300.0)[::-1]
    assert_allclose(
        numeric.stationary_distribution(chain), expected / expected.sum(), rtol=1e-11, atol=1e-300
    )


@pytest.mark.parametrize("shape", [(4, 5, 5), (150, 150), (400, 400)])
def test_many_steps_reach_the_stationary_law(shape):
    chain = 0.5 / shape[-1] + simplex(*shape) / 2
    law = numeric.stationary_distribution(chain)
    assert_allclose(numeric.n_step_distribution(simplex(shape[-1]), chain, 200), law, rtol=1e-11)


def test_the_number_of_steps_broadcasts():
    assert_allclose(
        numeric.n_step_distribution([1, 0], MIXING, [0, 1, 2]), [[1, 0], [0.9, 0.1], [0.86, 0.14]]
    )


def test_the_reverse_fit_picks_a_mode_only_if_they_are_apart():
    mean, variance = numeric.reverse_kl_fit([0.4, 0.6], [1e9 - 4, 1e9 + 4], [1, 1])
    assert (mean - 1e9, variance) == pytest.approx((4, 1), abs=0.01)
    assert numeric.reverse_kl_fit(HALVES, [-1, 1], [1, 1])[0] == pytest.approx(0, abs=1e-8)
    assert numeric.reverse_kl_fit([1], [3], [2]) == pytest.approx((3, 4))


def test_the_reverse_fit_is_a_minimum():
    weights, means, sigmas = [0.2, 0.5, 0.3], [-2, 0.5, 2], [0.3, 1.5, 0.6]

    def divergence(mean, variance):
        def integrand(z):
            mixture = (
                np.exp(-(((mean + variance**0.5 * z - np.array(means)) / sigmas) ** 2) / 2) / sigmas @ weights
            )
            return -math.exp(-z * z / 2) * math.log(mixture) / math.sqrt(2 * math.pi)

        return (
            integrate.quad(integrand, -9, 9, epsabs=1e-12, epsrel=1e-12, limit=200)[0]
            - math.log(variance) / 2
        )

    best = np.array(numeric.reverse_kl_fit(weights, means, sigmas))
    assert all(
        divergence(*(best + step)) > divergence(*best) for step in 1e-4 * np.vstack([np.eye(2), -np.eye(2)])
    )
