import pytest
import sympy as sp
from sympy import Abs, Eq, Rational, binomial, exp, factorial, gamma, log, pi, sqrt

from derivations.algebra import Context
from derivations.terms import (
    Deriv,
    Every,
    Family,
    IntegralOver,
    Model,
    NormalCdf,
    ProductOver,
    SumOver,
    Whole,
    indicator,
    symbols,
)

a, b, x, y, t, p, rho, n, m, k, i, j = symbols("a b x y t p rho n m k i j")
u, w, q = Family("u"), Family("w"), Family("q")
FACTS = [
    a > 0,
    b > 0,
    p > 0,
    p < 1,
    Abs(rho) < 1,
    t < -log(1 - p),
    Whole(n),
    n >= 1,
    Whole(k),
    k >= 0,
    k <= n,
]
FACTS += [Whole(m), m >= 1, m <= n, Every(w[i] > 0, i), Eq(SumOver(w[i], i, 1, n), 1)]
CONTEXT = Context.of(Model.of(*FACTS))
half = Rational(1, 2)


def total(body, index=i, upper=n):
    return SumOver(body, index, 1, upper)


mean = total(u[i]) / n
rows, columns = total(q[i, j], j, m), total(q[i, j], i)

# Each row is a term, an equal one, and a false twin.
IDENTITIES = [
    ((x + y) ** 2, x**2 + 2 * x * y + y**2, x**2 + y**2),
    (1 / (1 + exp(-x)), exp(x) / (1 + exp(x)), 1 / (1 + exp(x))),
    (sqrt(x**2 * a**2), a * Abs(x), a * x),
    (sqrt(a**2 * (1 - rho**2)), a * sqrt(1 - rho) * sqrt(1 + rho), a * (1 - rho)),
    (log(a * b**x / sqrt(2 * pi)), log(a) + x * log(b) - log(2 * pi) / 2, log(a) + x * log(b)),
    (log(x**2), 2 * log(Abs(x)), 2 * log(x)),
    (exp(x / (a + b)) * exp(x / a), exp(x * (2 * a + b) / (a * (a + b))), exp(x / (2 * a + b))),
    (p**k * (1 - p) ** (n - k) * (1 - p), (p / (1 - p)) ** k * (1 - p) ** (n + 1), (p / (1 - p)) ** k),
    (gamma(a + 2) / gamma(a), a * (a + 1), a * (a + 2)),
    (k * binomial(n, k), n * binomial(n - 1, k - 1), n * binomial(n - 1, k)),
    (factorial(n) / gamma(n), n, n + 1),
    (sp.polygamma(0, a + 1), sp.polygamma(0, a) + 1 / a, sp.polygamma(0, a)),
    (NormalCdf(-x), 1 - NormalCdf(x), NormalCdf(x)),
    ((-1) ** (2 * k + 1), sp.S(-1), sp.S(1)),
    ((x**2) ** (a / 2), Abs(x) ** a, x**a),
    (sp.sin(x) ** 2 + sp.cos(x) ** 2, sp.S(1), sp.S(0)),
    (
        total((u[i] - x) ** 2),
        total((u[j] - mean) ** 2, j) + n * (mean - x) ** 2,
        total((u[j] - mean) ** 2, j),
    ),
    (total(u[i], upper=n - 1), total(u[i]) - u[n], total(u[i])),
    (SumOver(u[i], i, 0, n), u[0] + total(u[i]), total(u[i])),
    (SumOver(u[i], i, 2, n), total(u[i]) - u[1], total(u[i]) - u[2]),
    (total(i**2), n * (n + 1) * (2 * n + 1) / 6, n**3 / 3),
    (total(w[i] * x), x, n * x),
    (total(u[i] * sp.KroneckerDelta(i, m)), u[m], u[n]),
    (
        total(total(q[i, j] * log(total(q[k, j], k)), j, m)),
        total(columns * log(columns), j, m),
        total(rows * log(rows)),
    ),
    (ProductOver(a * exp(-a * u[i]), i, 1, n), a**n * exp(-a * total(u[i])), a * exp(-a * total(u[i]))),
    (log(ProductOver(w[i] ** a, i, 1, n)), a * total(log(w[i])), total(log(a * w[i]))),
    (ProductOver(x * u[i], i, 1, n), x**n * ProductOver(u[j], j, 1, n), x * ProductOver(u[j], j, 1, n)),
    (IntegralOver(x * (x + 1), x, 0, a), IntegralOver(y**2 + y, y, 0, a), IntegralOver(y**2 + x, y, 0, a)),
    (indicator(x > 0) + indicator(x <= 0), sp.S(1), indicator(x > 0)),
]


@pytest.mark.parametrize(("term", "same", "twin"), IDENTITIES, ids=str)
def test_equal_terms_share_a_form_and_false_twins_do_not(term, same, twin):
    assert CONTEXT.equal(term, same)
    assert not CONTEXT.equal(term, twin)
    assert CONTEXT.equal(term, CONTEXT.normal(term))


@pytest.mark.parametrize(
    ("term", "signs"),
    [
        (1 - rho**2, {1}),
        (b + n - k, {1}),
        (n - k, {0, 1}),
        (n - 1, {0, 1}),
        (2 * n - 1, {1}),
        (p**2 - p, {-1}),
        (1 - (1 - p) * exp(t), {1}),
        (log(p), {-1}),
        (1 - exp(-a), {1}),
        (1 - p**n, {1}),
        (x**2 - 2 * x * y + 2 * y**2 + a, {1}),
        (total((u[i] - mean) ** 2) + b, {1}),
        (total(w[i] ** 2), {1}),
        (SumOver(w[i], i, 1, k), {0, 1}),
        (pi - 3, {1}),
        (a - b, {-1, 0, 1}),
        (n - 2, {-1, 0, 1}),
        (rho, {-1, 0, 1}),
        (x * a, {-1, 0, 1}),
    ],
    ids=str,
)
def test_signs(term, signs):
    assert CONTEXT.sign(term) == signs


def test_a_sum_that_may_be_empty_is_not_counted():
    assert not CONTEXT.equal(SumOver(1, i, 3, n), n - 2)
    assert CONTEXT.equal(SumOver(1, i, 2, n), n - 1)


def test_a_fact_does_not_reach_a_bound_variable_of_the_same_name():
    assert not CONTEXT.equal(IntegralOver(Abs(a), a, -1, 1), IntegralOver(a, a, -1, 1))


def test_an_equation_is_not_used_under_a_derivative():
    context = Context.of(Model.of(Eq(x, y**2)))
    assert context.equal(x, y**2)
    assert not context.equal(Deriv(x, y), Deriv(y**2, y))
