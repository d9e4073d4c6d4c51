"""The answers live here and nowhere in the catalogue."""

import pytest
import sympy as sp
from sympy import exp, gamma, log, pi, sqrt

from derivations.algebra import Context
from derivations.laws import Beta, Dirichlet, Gamma, Normal, Poisson
from derivations.results import CATALOGUE
from derivations.rules import replay
from derivations.tactics import iid, mle, posterior, sample_mean, solve
from derivations.terms import (
    POSITIVE,
    Call,
    Column,
    Density,
    Deriv,
    Draw,
    Family,
    Model,
    ProductOver,
    SumOver,
    Variance,
    symbols,
)

mu, sigma, N, K, i, j, k, alpha, beta, rho, rate = symbols("mu sigma N K i j k alpha beta rho lambda")
s1, s2, m1, m2, k1, k2, N1, N2 = symbols("sigma_1 sigma_2 mu_1 mu_2 k_1 k_2 N_1 N_2")
x, y, r, X, Y = symbols("x y r X Y")
xs, a, m, share = Family("x"), Family("alpha"), Family("m"), Family("mu")
mean = SumOver(xs[j], j, 1, N) / N
a0 = SumOver(a[k], k, 1, K)
z1, z2 = (x - m1) / s1, (y - m2) / s2
twice = Beta(alpha + k1 + k2, beta + N1 + N2 - k1 - k2)
slope = Density(Y, Call("g", x)) * abs(Deriv(Call("g", x), x))

ANSWERS = {
    ("normal-loglik", "loglik"): -N * log(2 * pi * sigma**2) / 2
    - SumOver((xs[i] - mu) ** 2, i, 1, N) / (2 * sigma**2),
    ("normal-mle-mean", "mean"): mean,
    ("normal-mle-variance", "variance"): SumOver((xs[i] - mean) ** 2, i, 1, N) / N,
    ("normal-variance-bias", "mean"): mu,
    ("normal-variance-bias", "variance"): (N - 1) / N * sigma**2,
    ("normal-variance-unbiased", "divisor"): N - 1,
    ("bivariate-determinant", "determinant"): s1**2 * s2**2 * (1 - rho**2),
    ("bivariate-inverse", "inverse"): sp.ImmutableMatrix(
        [[1 / s1**2, -rho / s1 / s2], [-rho / s1 / s2, 1 / s2**2]]
    )
    / (1 - rho**2),
    ("bivariate-density", "density"): exp(-(z1**2 - 2 * rho * z1 * z2 + z2**2) / (2 * (1 - rho**2)))
    / (2 * pi * s1 * s2 * sqrt(1 - rho**2)),
    ("beta-posterior", "law"): Beta(alpha + k, beta + N - k),
    ("beta-posterior", "evidence"): sp.binomial(N, k)
    * sp.beta(alpha + k, beta + N - k)
    / sp.beta(alpha, beta),
    ("beta-posterior-mean", "prior"): alpha / (alpha + beta),
    ("beta-posterior-mean", "posterior"): (alpha + k) / (alpha + beta + N),
    ("beta-posterior-mean", "weight"): (alpha + beta) / (alpha + beta + N),
    ("beta-sequential", "at once"): twice,
    ("beta-sequential", "in turn"): twice,
    ("beta-sequential", "first"): Beta(58, 52),
    ("beta-sequential", "mean"): sp.Rational(58, 110),
    ("beta-sequential", "second"): Beta(67, 53),
    ("dirichlet-posterior", "law"): Dirichlet(Column(a[k] + m[k], k, 1, K)),
    ("dirichlet-posterior", "density"): gamma(N + a0)
    * ProductOver(share[k] ** (a[k] + m[k] - 1) / gamma(a[k] + m[k]), k, 1, K),
    ("dirichlet-posterior-mean", "prior"): a[j] / a0,
    ("dirichlet-posterior-mean", "posterior"): (a[j] + m[j]) / (N + a0),
    ("change-of-variables", "rising"): slope,
    ("change-of-variables", "falling"): slope,
    ("change-of-variables", "inverse"): Density(X, Call("h", y)) * abs(Deriv(Call("h", y), y)),
    ("change-of-variables", "lognormal"): exp(-((log(y) - mu) ** 2) / (2 * sigma**2))
    / (y * sigma * sqrt(2 * pi)),
    ("change-of-variables", "exponential"): rate * exp(-rate * y),
    ("change-of-variables", "mass"): exp(mu + sigma**2 / 2),
    ("change-of-variables-nd", "polar"): r * exp(-(r**2) / 2) / (2 * pi),
}


def assert_gives(derivation, answer):
    replay(derivation)
    context = Context.of(derivation.model).assuming(*derivation.hypotheses)
    assert context.equal(derivation.result, answer)
    twin = (
        answer.func(2 * answer.args[0], *answer.args[1:]) if not isinstance(answer, sp.Expr) else 2 * answer
    )
    assert not context.equal(derivation.result, twin)


@pytest.mark.parametrize(("id", "part"), ANSWERS)
def test_the_engine_finds_the_textbook_answer(id, part):
    assert_gives(CATALOGUE[id][part], ANSWERS[id, part])


def test_the_poisson_mle_needs_no_new_rule():
    sample = iid(xs, Poisson(rate), N)
    assert_gives(solve(mle(sample, {rate: POSITIVE})[rate], Model.of(sample)), mean)


def test_the_gamma_poisson_posterior_needs_no_new_rule():
    prior, sample = Draw(rate, Gamma(alpha, beta)), iid(xs, Poisson(rate), N)
    assert_gives(solve(posterior(prior, sample), Model.of(prior, sample)), Gamma(alpha + N * mean, beta + N))


def test_the_variance_of_the_mean_needs_no_new_rule():
    sample = iid(xs, Normal(mu, sigma**2), N)
    assert_gives(solve(Variance(sample_mean(sample)), Model.of(sample)), sigma**2 / N)
