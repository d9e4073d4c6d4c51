"""The judge's values against SciPy, mpmath and plain simulation."""

import math
import random

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import stats
from sympy import Rational as R
from sympy import oo

from derivations import laws
from derivations import terms as t
from derivations.tactics import iid
from numeric.evidence import Undefined, Unevaluable, evaluate

x, y, k, n, X, Y = t.symbols("x y k n X Y")

ORACLES = [
    (laws.Normal(1, 4), stats.norm(1, 2)),
    (laws.LogNormal(R(1, 2), R(1, 4)), stats.lognorm(0.5, scale=np.exp(0.5))),
    (laws.Beta(R(2, 5), R(7, 2)), stats.beta(0.4, 3.5)),
    (laws.Gamma(R(1, 3), 2), stats.gamma(1 / 3, scale=0.5)),
    (laws.InverseGamma(R(7, 2), 3), stats.invgamma(3.5, scale=3)),
    (laws.Exponential(3), stats.expon(scale=1 / 3)),
    (laws.ChiSquare(5), stats.chi2(5)),
    (laws.StudentT(R(5, 2)), stats.t(2.5)),
    (laws.FisherF(3, 7), stats.f(3, 7)),
    (laws.Laplace(-1, 2), stats.laplace(-1, 2)),
    (laws.Uniform(-1, 3), stats.uniform(-1, 4)),
    (laws.Pareto(2, 3), stats.pareto(3, scale=2)),
    (laws.Weibull(R(3, 2), 2), stats.weibull_min(1.5, scale=2)),
    (laws.Binomial(70, R(1, 3)), stats.binom(70, 1 / 3)),
    (laws.Geometric(R(1, 500)), stats.geom(1 / 500)),
    (laws.NegativeBinomial(R(5, 2), R(1, 4)), stats.nbinom(2.5, 0.25)),
    (laws.Poisson(300), stats.poisson(300)),
]


@pytest.mark.parametrize(("law", "oracle"), ORACLES, ids=[type(law).__name__ for law, _ in ORACLES])
def test_moments_and_tails_of_a_law(law, oracle):
    model, mark = t.Model.of(t.Draw(X, law)), oracle.ppf(0.7)
    terms = [t.Expect(X), t.Variance(X), t.Probability(sp.Le(X, y))]
    found = [float(evaluate(term, {y: mark}, model)) for term in terms]
    assert found == pytest.approx([oracle.mean(), oracle.var(), oracle.cdf(mark)], rel=1e-9, abs=1e-12)


@pytest.mark.parametrize(
    ("term", "value"),
    [
        (t.IntegralOver(1 / (1 + (10**6 * (x - 100)) ** 2), x, -oo, oo), sp.pi / 10**6),
        (t.IntegralOver(sp.exp(-((x - 100) ** 4)), x, 0, oo), 2 * sp.gamma(R(5, 4))),
        (
            t.IntegralOver(sp.exp(-(x**2)) + sp.exp(-(10**8) * (x - 50) ** 2), x, -oo, oo),
            sp.sqrt(sp.pi) * R(10001, 10000),
        ),
        (t.IntegralOver(sp.log(x) * sp.log(1 - x), x, 0, 1), 2 - sp.pi**2 / 6),
        (t.IntegralOver(1 / sp.sqrt(abs(x - R(1, 3))), x, 0, 1), 2 * (1 + sp.sqrt(2)) / sp.sqrt(3)),
        (t.IntegralOver((1 + x) ** R(-21, 20), x, 0, oo), 20),
        (t.IntegralOver(x**2, x, 2, -1), -3),
        (t.IntegralOver(sp.floor(x) * sp.exp(-x), x, 0, oo), 1 / (sp.E - 1)),
        (t.SumOver(1 / (2 * k + 1) ** 2, k, 0, oo), sp.pi**2 / 8),
        (t.SumOver(t.indicator(k > 200) / 2**k, k, 0, oo), R(1, 2**200)),
        (t.SumOver(sp.exp(-abs(k)), k, -oo, oo), (sp.E + 1) / (sp.E - 1)),
        (t.ProductOver(1 - 1 / k**2, k, 2, oo), R(1, 2)),
        (t.LimitOf((1 - sp.cos(x)) / x**2, x, 0, 0), R(1, 2)),
        (t.LimitOf(x**x, x, 0, 1), 1),
        (t.Supremum(sp.exp(-(x**2)) + 2 * sp.exp(-((x - 30) ** 2)), x, -oo, oo), 2),
        (t.Supremum(x / (1 + x), x, 0, oo), 1),
        (t.ArgMin(abs(x - 1) + abs(x - 2) + abs(x - 7), x, -oo, oo), 2),
        (
            t.Select(
                t.ArgMax(-sp.log(y) - ((x - 1) ** 2 + (x - 5) ** 2) / (2 * y), (x, y), (-oo, 0), (oo, oo)), 1
            ),
            4,
        ),
    ],
    ids=str,
)
def test_hard_analysis(term, value):
    assert abs(evaluate(term, {}) / value - 1).evalf(40) < 1e-18


@pytest.mark.parametrize(
    "term",
    [
        t.IntegralOver(1 / (x - R(1, 2)) ** 2, x, 0, 1),
        t.IntegralOver(1 / x, x, -1, 1),
        t.IntegralOver(x / (1 + x**2), x, -oo, oo),
        t.IntegralOver(sp.log(x), x, -1, 1),
        t.SumOver(1 / k, k, 1, oo),
        t.SumOver((-1) ** k, k, 1, oo),
        t.LimitOf(abs(x) / x, x, 0, 0),
        t.At(t.Deriv(abs(x), x), x, 0),
        t.At(t.Deriv(sp.Max(x, 0), x), x, 0),
        t.At(t.Deriv(sp.log(x), x), x, -1),
    ],
    ids=str,
)
def test_what_has_no_value(term):
    with pytest.raises(Undefined):
        evaluate(term, {})


@pytest.mark.parametrize(
    "term",
    [
        t.LimitOf(1 / sp.log(n), n, oo, 0),
        t.LimitOf((-1) ** n, n, oo, 0),
        t.LimitOf(sp.sin(1 / x), x, 0, 1),
        t.IntegralOver(sp.sin(x), x, 0, oo),
        t.ArgMin((x**2 - 1) ** 2, x, -oo, oo),
        t.SumOver(sp.sin(k), k, 1, 10**12),
    ],
    ids=str,
)
def test_what_is_not_guessed_at(term):
    with pytest.raises((Undefined, Unevaluable)):
        evaluate(term, {})


UNARY = [sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc, sp.asin, sp.acos, sp.atan, sp.sinh, sp.cosh, sp.tanh]
UNARY += [sp.coth, sp.sech, sp.asinh, sp.atanh, sp.gamma, sp.loggamma, sp.erf, sp.erfc, sp.erfinv, sp.zeta]


@pytest.mark.parametrize(
    "formula",
    [f(x) for f in UNARY]
    + [sp.acosh(1 + x), x**x, sp.polygamma(1, x), sp.lowergamma(x, x), sp.binomial(5, x)],
    ids=str,
)
def test_a_function_and_its_derivative(formula):
    function = sp.lambdify(x, formula, "mpmath")
    with mpmath.workdps(30):
        expected = [float(mpmath.diff(function, mpmath.mpf(3) / 7, order)) for order in (0, 1)]
    found = [float(evaluate(term, {x: R(3, 7)})) for term in (formula, t.Deriv(formula, x))]
    assert found == pytest.approx(expected, rel=1e-12)


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice([X, Y])
    a, b, c = (
        random_formula(rng, depth - 1),
        random_formula(rng, rng.randrange(depth)),
        R(rng.randint(1, 7), 3),
    )
    return rng.choice([a + b, a - c * b, a * b, sp.Max(a, b), sp.Min(a, c), abs(a - c), a**2, sp.floor(a)])


@pytest.mark.parametrize("seed", range(16))
def test_a_random_event_against_plain_simulation(seed):
    """Hoeffding's bound makes a false alarm rarer than 1e-10 a case."""
    rng, numpy_rng, draws = random.Random(seed), np.random.default_rng(seed), 200_000
    roots = [laws.Normal(1, 2), laws.Gamma(2, 1), laws.Uniform(-1, 2), laws.Poisson(2), laws.Laplace(0, 1)]
    first = rng.choice(roots)
    second = rng.choice([*roots, laws.Normal(X, 1), laws.Uniform(X, X + 2), laws.Bernoulli(1 / (2 + X**2))])
    event = sp.Le(random_formula(rng, 2), R(rng.randint(0, 20), 7) + R(1, 101), evaluate=False)
    xs = first.sample(numpy_rng, draws, *map(float, first.args))
    ys = second.sample(numpy_rng, draws, *(sp.lambdify(X, arg)(xs) for arg in second.args))
    share = np.mean(sp.lambdify((X, Y), event.lhs - event.rhs)(xs, ys) <= 0)
    chance = evaluate(t.Probability(event), {}, t.Model.of(t.Draw(X, first), t.Draw(Y, second)))
    assert abs(chance - share) < 2 * np.sqrt(np.log(2e10) / (2 * draws))


def irwin_hall_cdf(total, count):
    terms = ((-1) ** j * math.comb(count, j) * (total - j) ** count for j in range(total))
    return sum(terms) / math.factorial(count)


@pytest.mark.parametrize(
    ("law", "power", "event", "expected"),
    [
        (laws.Exponential(1), 1, lambda total: total >= 400, stats.gamma.sf(400, 200)),
        (laws.Exponential(1), 1, lambda total: total < 100, stats.gamma.cdf(100, 200)),
        (laws.Exponential(1), 1, lambda total: total > 170, stats.gamma.sf(170, 200)),
        (laws.Poisson(1), 1, lambda total: total > 300, stats.poisson.sf(300, 200)),
        (laws.Poisson(1), 1, lambda total: total <= 100, stats.poisson.cdf(100, 200)),
        (laws.Geometric(R(1, 2)), 1, lambda total: total >= 600, stats.nbinom.sf(399, 200, 0.5)),
        (laws.Normal(0, 1), 2, lambda total: total >= 300, stats.chi2.sf(300, 200)),
        (laws.Normal(-1, 1), 1, lambda total: total >= 0, stats.norm.sf(200**0.5)),
        (laws.Uniform(0, 1), 1, lambda total: abs(total - 100) >= 30, 2 * irwin_hall_cdf(70, 200)),
    ],
)
def test_the_tail_of_a_long_sum(law, power, event, expected):
    sample = t.Family("X")
    model = t.Model.of(iid(sample, law, n))
    chance = evaluate(t.Probability(event(t.SumOver(sample[k] ** power, k, 1, n))), {n: 200}, model)
    assert float(chance) == pytest.approx(expected, rel=0.02, abs=0)


def test_where_two_jumps_of_an_inner_integral_meet():
    model = t.Model.of(t.Draw(X, laws.Uniform(-1, 2)), t.Draw(Y, laws.Cauchy(0, 1)))
    chance = evaluate(t.Probability(sp.Max(X**2, Y) <= 2), {}, model)
    assert float(chance) == pytest.approx((1 + 2**0.5) / 3 * stats.cauchy.cdf(2), rel=1e-8)


def test_values_of_families_and_matrices():
    data, A = t.Family("x"), sp.MatrixSymbol("A", n, n)
    assert evaluate(t.SumOver(data[k] ** 2, k, 1, n), {data: np.array([1, 2, 0.5]), n: 3}) == R(21, 4)
    assert evaluate(sp.Inverse(A), {A: [[2, 1], [1, 1]], n: 2}) == sp.ImmutableMatrix([[1, -1], [-1, 2]])
    with pytest.raises(Undefined, match="no value .* given for x"):
        evaluate(x + y, {y: 1})


def test_a_density_is_zero_outside_its_support():
    assert evaluate(t.Density(X, 2), {}, t.Model.of(t.Draw(X, laws.Beta(3, R(3, 2))))) == 0
