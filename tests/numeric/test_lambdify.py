"""`lambdify` on scalar expressions and sums, with each trap of SymPy's own."""

import inspect
import math
import pickle
import runpy

import mpmath
import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose, assert_array_equal

from derivations import terms
from numeric import CompileError, lambdify
from numeric.runtime.arithmetic import precise
from numeric.runtime.loops import early

pytestmark = pytest.mark.usefixtures("both_ways")

x, y, z, mu = sp.symbols("x y z mu", real=True)
a, b, p = sp.symbols("a b p", positive=True)
i, j, k = sp.symbols("i j k", integer=True)
N = sp.Symbol("N", integer=True, positive=True)
X, Y = sp.IndexedBase("X", real=True), sp.IndexedBase("Y", real=True)


def total(body):
    return sp.Sum(body, (i, 1, N))


def exactly(expr, point):
    return float(
        expr.subs({symbol: sp.Rational(value) for symbol, value in point.items()}).evalf(40, maxn=2000)
    )


def test_subscripts_count_from_one_if_asked():
    f = lambdify((X, N), total(X[i]), origin=1)
    assert (f(np.array([1.0, 2, 3]), 2), f([1, 2, 3], 3)) == (3, 6)
    with pytest.raises(IndexError, match="subscript of X"):
        f([1, 2, 3], 4)
    with pytest.raises(ValueError, match="whole numbers"):
        f([1, 2, 3], 1.5)


def test_subscripts_count_from_zero():
    f = lambdify((X, N), sp.Sum(X[i] ** 2 + sp.sin(X[i] ** 2), (i, 0, N - 1)), cse=True)
    assert f([1.0, 2, 3], 3) == pytest.approx(14 + math.sin(1) + math.sin(4) + math.sin(9), rel=1e-14)
    assert lambdify(X, total((X[i] - X[i - 1]) ** 2))([1, 2, 4, 8]) == 21


def test_a_size_that_is_not_passed_is_the_length():
    assert lambdify(X, sp.Sum(X[i], (i, 1, N - 1)) / N, origin=1)([1, 2, 9]) == 1


def test_a_branch_may_keep_a_subscript_in_range():
    f = lambdify(X, total(sp.Piecewise((X[i] * X[i - 1], i > 1), (0, True))), origin=1)
    assert f([2, 3, 5]) == 21


def test_lengths_are_read_and_checked_and_leading_axes_are_a_batch():
    f = lambdify((X, Y, mu), total(X[i] * Y[i]) / N - mu, origin=1)
    data = np.random.default_rng(0).normal(size=(20, 3))
    assert_allclose(f(data, [1, 2, 3], data[:, 0]), data @ [1, 2, 3] / 3 - data[:, 0], rtol=1e-12)
    with pytest.raises(ValueError, match="Y has length 2 where X has length 3"):
        f([1, 2, 3], [1, 2], 0)


def test_nested_sums_and_limits_that_vary():
    assert lambdify(X, sp.Sum(X[i] * X[j], (j, 1, i - 1), (i, 1, N)), origin=1)([1, 2, 3, 4]) == 35
    assert_array_equal(lambdify(N, sp.Sum(i**2, (i, 3, N)))(np.array([0, 3, 20])), [0, 9, 2865])


def test_likelihoods_do_not_underflow():
    data = np.random.default_rng(1).normal(size=5000)
    likelihood = sp.Product(sp.exp(-((X[i] - mu) ** 2) / (2 * y**2)) / (sp.sqrt(2 * sp.pi) * y), (i, 1, N))
    expected = np.sum(-(data**2) / 8 - math.log(2 * math.sqrt(2 * math.pi)))
    assert lambdify((X, mu, y), sp.log(likelihood), origin=1)(data, 0, 2) == pytest.approx(
        expected, rel=1e-13
    )
    assert lambdify(X, sp.Product(X[i], (i, 1, N)), origin=1)(
        [1e-200, 1e-200, 1e300, -1e100]
    ) == pytest.approx(-1)


@pytest.mark.parametrize(
    "variance",
    [(total(X[i] ** 2) - total(X[i]) ** 2 / N) / N, total((X[i] - sp.Sum(X[j], (j, 1, N)) / N) ** 2) / N],
)
def test_a_variance_is_computed_centred(variance):
    data = np.random.default_rng(2).normal(size=1000) + 1e14
    f = lambdify(X, variance, origin=1)
    assert "pivot" in f.source
    assert f(data) == pytest.approx(np.var(data - 1e14), rel=1e-12)


def test_a_slope_is_centred_and_a_raw_moment_is_not():
    slope = (N * total(X[i] * Y[i]) - total(X[i]) * total(Y[i])) / (N * total(X[i] ** 2) - total(X[i]) ** 2)
    t = np.arange(50.0)
    assert lambdify((X, Y), slope, origin=1)(t + 1e15, 3 * t - 1e15) == pytest.approx(3, rel=1e-13)
    assert lambdify(X, total(X[i] ** 2) - total(X[i]) ** 2, origin=1)([1, 2, 3]) == -22


HARD_POINTS = [
    (
        sp.gamma(a + b) / sp.gamma(a) / sp.gamma(b) * p ** (a - 1) * (1 - p) ** (b - 1),
        {p: 0.5, a: 100, b: 100},
    ),
    (sp.binomial(N, k) * p**k * (1 - p) ** (N - k), {N: 2000, k: 1000, p: 0.5}),
    (sp.log(sp.exp(-(x**2) / 2) / sp.sqrt(2 * sp.pi)), {x: 40}),
    ((1 - sp.erf(x / sp.sqrt(2))) / 2, {x: 9}),
    (sp.log(sp.erfc(x)), {x: 100}),
    (sp.log(sp.exp(x) + sp.exp(y)), {x: 1000, y: 1001}),
    (sp.exp(x) - 1 - x, {x: 1e-9}),
    ((1 - sp.cos(x)) / x**2, {x: 1e-170}),
    (x - sp.sin(x), {x: 1e-6}),
    (sp.sqrt(x + 1) - sp.sqrt(x), {x: 1e17}),
    (sp.sqrt(x**2 + y**2), {x: 3e200, y: 4e200}),
    (x / (y * z), {x: 1e300, y: 1e200, z: 1e200}),
    (sp.erfc(x) - sp.erfc(y), {x: 3, y: 3 + 1e-10}),
    (2 - sp.erfc(x), {x: -26.5}),
    (sp.log(1 - 1 / (1 + sp.exp(-x))), {x: 800}),
    (sp.exp(y * sp.cos(x)) / sp.besseli(0, y), {x: 0.01, y: 1000}),
    (sp.log(sp.besselk(y, x) * sp.besseli(y, x)), {x: 2000, y: 2.5}),
    (sp.erfinv(2 * x - 1), {x: 1e-30}),
    (sp.LambertW(sp.exp(x)), {x: 1000}),
]


@pytest.mark.parametrize(("expr", "point"), HARD_POINTS, ids=str)
def test_overflow_and_cancellation(expr, point):
    assert lambdify(list(point), expr)(*point.values()) == pytest.approx(
        exactly(expr, point), rel=1e-12, abs=0
    )


BEYOND_27_DIGITS = [
    (sp.sqrt(y**2 + 4 * x) - y, {x: 1e-200, y: 0.03}),
    ((sp.coth(x) - 1 / x) / x, {x: 1e-200}),
    (sp.log(sp.exp(x + y) - sp.exp(x)), {x: 1e9, y: 1e-200}),
    (sp.exp(x**2) / sp.exp(y**2 + 1) ** z, {x: 1e10, y: 1e10, z: 1}),
    (sp.Sum((1 + x) ** k - 1 - k * x, (k, 0, N)), {x: 1e-40, N: 3}),
    (sp.besseli(y, x) / sp.besseli(y - 1, x), {x: 0.03, y: 400}),
    (sp.log(sp.uppergamma(y, x)), {x: 2500, y: 0.5}),
]


@pytest.mark.parametrize(("expr", "point"), BEYOND_27_DIGITS, ids=str)
def test_what_pairs_of_doubles_cannot_settle(expr, point):
    with mpmath.workdps(700):
        args = [value if symbol is N else mpmath.mpf(value) for symbol, value in point.items()]
        expected = float(sp.lambdify(list(point), expr, "mpmath")(*args))
    assert lambdify(list(point), expr)(*point.values()) == pytest.approx(expected, rel=1e-12, abs=0)


def test_only_points_that_need_it_go_to_mpmath(monkeypatch):
    asked, settled = [], precise.settled
    monkeypatch.setattr(precise, "settled", lambda f, *point: asked.append(point) or settled(f, *point))
    identity = sp.log(3 * x) - sp.log(x) - sp.log(3)
    f = lambdify((x, y), (identity, 1 / (1 + sp.exp(y)), sp.sqrt(2 + 1 / x) - sp.sqrt(2)))
    points = np.append(np.linspace(0.1, 9, 40), 1e300)
    large = 1e30 + early.CALLS * 1e20  # answers are remembered, so each way has a point of its own
    residue, logistic, root = f(points, large)
    assert asked == [(2, (1e300, large))]
    assert_allclose([residue, logistic], 0, atol=1e-24)
    assert_allclose(root, np.expm1(np.log1p(0.5 / points) / 2) * math.sqrt(2), rtol=1e-12)


def test_incomplete_functions_keep_their_tails():
    tails = 1 - sp.lowergamma(y, 1 / x) / sp.gamma(y), 1 - sp.betainc_regularized(y, 2, 0, 1 - x**9)
    with mpmath.workdps(80):
        gap = mpmath.mpf(0.01)
        expected = mpmath.gammainc(2.5, 1 / gap, regularized=True), mpmath.betainc(2, 2.5, 0, gap**9, True)
    assert lambdify((x, y), tails)(0.01, 2.5) == pytest.approx(tuple(map(float, expected)), rel=1e-12, abs=0)


def test_pairs_of_terms_that_cancel_are_joined():
    pairs = [1 + sp.tanh(x), y - y * sp.tanh(x) ** 2, 1 - sp.exp(x) / (1 + sp.exp(x)), sp.log(sp.cosh(x))]
    pairs += [sp.atan(x**21) / sp.pi - sp.S.Half, sp.erf(x / 4) - sp.erf(y), sp.erf(x / 4) + sp.erf(y)]
    pairs += [sp.erfc(x / 4) - sp.erfc(y), sp.erfc(x / 4) + sp.erfc(y) - 2, 1 / y - 1 / (y + x**4)]
    points = [(-80, -21), (-80, 21), (1e-30, 3e-30), (1e-30, 2), (0.7, -0.2), (80, 21), (80, -21)]
    with mpmath.workdps(300):
        expected = [sp.lambdify((x, y), pairs, "mpmath")(*map(mpmath.mpf, point)) for point in points]
    found = lambdify((x, y), pairs)(*np.transpose(points))
    assert_allclose(np.transpose(found), np.array(expected, float), rtol=1e-11)


def test_powers_of_zero_and_of_negative_numbers():
    bases, exponents = np.array([[-2, 0, 1e-300, 3, np.nan]]).T, [-3, -0.5, 0, 0.5, 2, 3, np.inf]
    with np.errstate(all="ignore"):
        expected = bases**exponents
    expected[0, -1] = expected[-1, 2] = np.nan  # (-2)**inf has no sign, and missing data stay missing
    assert_allclose(lambdify((x, y), x**y)(bases, exponents), expected, rtol=1e-12)


def test_lambert_w():
    points = np.concatenate([-np.geomspace(1e-300, 1, 40) / np.e + 1e-16, np.geomspace(1e-320, 1e308, 99)])
    points = np.concatenate([points, np.linspace(-0.367, 9, 200), [0, np.inf]])
    f = lambdify(x, sp.LambertW(x))
    assert_allclose(f(points), [float(mpmath.lambertw(point)) for point in points], rtol=1e-11)
    assert math.isnan(f(-1))


@pytest.mark.parametrize(  # in groups, since compiling takes longer than in proportion to the length
    "functions",
    [
        [f(x) for f in (sp.sin, sp.tan, sp.tanh, sp.sinh, sp.atan, sp.erf, sp.ceiling, sp.sign)],
        [sp.besselj(1, x), sp.lowergamma(sp.Rational(7, 3), abs(x)), sp.airyai(x), sp.Max(x, 1, x**2)],
        [sp.gamma(x), sp.binomial(x, 3), sp.Mod(x, 2)],
        [sp.digamma(x)],
        [sp.polygamma(2, x)],
    ],
    ids=lambda functions: str(functions[0]),
)
def test_special_functions(functions):
    points = [-7.25, -0.4, 0.01, 1.5, 30.3]
    expected = [[exactly(function, {x: point}) for point in points] for function in functions]
    assert_allclose(lambdify(x, functions)(points), expected, rtol=1e-12)


def test_inverse_trigonometric_functions():
    points = np.array(
        [0, 1e-320, 1e-200, 1e-9, 0.41, 0.42, 0.9, 1 - 1e-16, 1, 1 + 1e-15, 2.4, 2.5, 1e200, np.inf]
    )
    points = np.concatenate([points, -points[1:], [np.nan]])
    functions = lambdify(x, [f(x) for f in (sp.atan, sp.asin, sp.acos, sp.asinh, sp.acosh)])
    with np.errstate(invalid="ignore"):
        expected = [f(points) for f in (np.arctan, np.arcsin, np.arccos, np.arcsinh, np.arccosh)]
    assert_allclose(functions(points), expected, rtol=1e-14)
    angles = lambdify((y, x), sp.atan2(y, x))(points[:, None], points)
    assert_allclose(angles, np.arctan2(points[:, None], points), rtol=1e-14)


def test_counts_are_whole():
    f = lambdify((x, y), (sp.factorial(y), sp.binomial(x, y)))
    assert [f(5, 2), f(5, 7), f(-3, 3), f(0, 0)] == [(2, 10), (5040, 0), (6, -10), (1, 1)]


def test_zero_times_log_zero():
    f = lambdify((x, y), -x * sp.log(x / y))
    assert_array_equal(f([0.5, 0, 0, 1, 0], [1, 1, 0, 0, np.nan]), [math.log(2) / 2, 0, 0, -np.inf, np.nan])


def test_piecewise_takes_one_branch_and_passes_nan_on():
    f = lambdify(x, sp.Piecewise((1 / x, x > 0), (0, x > -1)))
    assert f(0) == 0
    assert_array_equal(f([2, -0.5, -3, np.nan]), [0.5, 0, np.nan, np.nan])


def test_a_formula_that_is_in_doubt_everywhere_is_still_computed():
    f = lambdify(x, sp.Piecewise((1, x > 3 * 2**1022), (x + 1, True)))
    assert_array_equal(f(np.array([1.5, 7, 1.7e308])), [2.5, 8, 1])


def test_a_step_is_not_moved_by_rounding():
    assert_array_equal(lambdify((x, y), sp.floor(x / y))(np.arange(1, 20) * 49, 49), np.arange(1, 20))
    assert_array_equal(lambdify(x, x > sp.Rational(1, 10))([0.1, 0.2]), [False, True])


def test_integers_do_not_overflow_and_constants_broadcast():
    assert lambdify(N, N**4)(np.array([10**5]))[0] == 1e20
    assert_array_equal(lambdify(x, sp.S.One)(np.zeros(3)), np.ones(3), strict=True)
    assert lambdify((), sp.pi)() == math.pi


def test_results_and_arguments_keep_their_structure():
    f = lambdify([(x, y), z], {"sum": x + y, "both": [x * z, (y,)]})
    assert f((1, 2), 3) == {"sum": 3, "both": [3, (2,)]}


@pytest.mark.parametrize(
    ("expr", "named"),
    [
        (x * y, "y must be among"),
        (sp.Function("g")(x) + 1, r"g\(x\)"),
        (sp.Sum(x**k, (k, 0, sp.oo)), "infinitely many"),
        (sp.mathieuc(1, 2, x), "mathieuc"),
        ("x + 1", "not a SymPy expression"),
    ],
    ids=str,
)
def test_what_cannot_be_compiled_is_named(expr, named):
    with pytest.raises(CompileError, match=named):
        lambdify(x, expr)


def test_names_stay_text():
    names = ["len('abc')", '"""\nraise SystemExit', r"\lambda", "exp", "type", "x^*", "2\\"]
    symbols = [sp.Symbol(name) for name in names]
    f = lambdify(symbols, sp.exp(symbols[3]) + sum(symbols))
    assert f(1, 2, 3, 0, 4, 5, 6) == 22
    assert list(inspect.signature(f).parameters)[2:] == ["lambda_", "exp", "type_", "x_star", "v2"]
    with pytest.raises(CompileError, match="must be among"):
        lambdify(x, symbols[0])


def test_the_source_is_a_module_and_the_function_pickles(tmp_path):
    f = lambdify((x, a), sp.log(1 + x) * a, name="log1p", doc="Scaled.")
    (tmp_path / "scaled.py").write_text(f.source)
    loaded = runpy.run_path(str(tmp_path / "scaled.py"))[f.__name__]
    assert loaded(x=1e-20, a=2) == pickle.loads(pickle.dumps(f))(1e-20, 2) == 2e-20
    assert loaded.__doc__ == "Scaled."
    assert "sympy" not in f.source


def test_our_own_terms():
    sample, n, index = terms.Family("x"), terms.symbol("N"), terms.symbol("i")
    largest = terms.MaxOver(sample[index], index, 1, n)
    second = terms.OrderStatistic(terms.Each(sample[index] ** 2, index, 1, n), 2)
    mean = terms.SumOver(sample[index], index, 1, n) / n
    results = lambdify([sample], (largest, second, terms.NormalCdf(mean)))([3, -1, -8])
    assert results == pytest.approx((3, 9, float(mpmath.ncdf(-2))), rel=1e-13)
