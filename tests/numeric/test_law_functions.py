"""Every law's functions against SciPy, against mpmath at hard points, and against the law's own sampler."""

import math
import pickle
import warnings

import numpy as np
import pytest
import sympy as sp
from mpmath import mp

import numeric
from derivations import laws
from derivations.terms import OPEN_UNIT, POSITIVE, to_sympy
from numeric.laws import function, offered
from numeric.runtime.loops import early
from tests.derivations.law_oracles import CASES, case_name, oracle_of

FALSE_ALARM, DRAWS = 1e-10, 4000  # for each law
SCALAR = [(family, parameters) for family, parameters in CASES if not family.general().shape]


@pytest.fixture(autouse=True)
def uncompiled(monkeypatch):
    """Compiling them all takes minutes. The same graph is evaluated either way."""
    monkeypatch.setattr(early, "CALLS", 10**9)


def kinds(family):
    return ("pmf", "logpmf") if family.general().support.integer else ("pdf", "logpdf")


def draws(family, parameters, size):
    return family.sample(np.random.default_rng(0), size, *parameters)


@pytest.mark.parametrize(("family", "parameters"), CASES, ids=case_name)
def test_a_density_agrees_with_scipy(family, parameters):
    oracle, (plain, logarithm), x = oracle_of(family, parameters), kinds(family), draws(family, parameters, 4)
    if x.ndim == 1:
        x = np.r_[x, -7, 0, 0.5, 1, 2, 4, math.nan]
    with warnings.catch_warnings(action="ignore"):
        expected = np.array([getattr(oracle, plain)(point) for point in x])
    assert function(family, plain)(x, *parameters) == pytest.approx(expected, 1e-9, 1e-300, nan_ok=True)
    found = function(family, logarithm)(x, *parameters)
    assert np.exp(found) == pytest.approx(expected, 1e-9, 1e-300, nan_ok=True)


@pytest.mark.parametrize(("family", "parameters"), SCALAR, ids=case_name)
def test_a_distribution_function_agrees_with_scipy_and_with_draws(family, parameters):
    sample = np.sort(draws(family, parameters, DRAWS))
    x = np.r_[sample[DRAWS // 8 :: DRAWS // 4], -7, 0, 0.5, 1, 2, 40]
    *found, low, high, missing = function(family, "cdf")(np.r_[x, -math.inf, math.inf, math.nan], *parameters)
    expected = oracle_of(family, parameters).cdf(np.floor(x) if family.general().support.integer else x)
    assert found == pytest.approx(expected, 1e-8, 1e-15)
    assert (low, high) == (0, 1) and math.isnan(missing)
    shares = np.searchsorted(sample, x, side="right") / DRAWS
    assert max(abs(shares - found)) < math.sqrt(math.log(2 / FALSE_ALARM) / (2 * DRAWS))  # by the DKW bound


@pytest.mark.parametrize(("family", "parameters"), SCALAR, ids=case_name)
def test_a_log_density_agrees_with_mpmath_far_from_usual_values(family, parameters):
    """With every scalar parameter that may be 40 times as large, and in the tails of both members."""
    sizes = [d.upper is sp.oo and not d.rank for d in family.parameters.values()]
    large = [each * 40 if is_size else each for each, is_size in zip(parameters, sizes, strict=True)]
    x = np.sort([*draws(family, parameters, 2), *draws(family, large, 2)]).astype(float)
    law = family(*(sp.ImmutableMatrix(each) if np.ndim(each) else exact(each) for each in large))
    inside = [each for each in x if law.support.lower < each < law.support.upper]
    formula = to_sympy(law.density(point := sp.Symbol("x")))
    densities = [formula.subs(point, exact(each)).doit().evalf(30) for each in inside]
    expected = [float(sp.log(each)) if each else -math.inf for each in densities]
    assert function(family, kinds(family)[1])(inside, *large) == pytest.approx(expected, 1e-10, 1e-10)


def exact(number):
    return sp.Integer(number) if number % 1 == 0 else sp.Float(float(number), 120)


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("gamma_cdf", (1e-30, 2.5, 1), lambda: mp.gammainc(2.5, 0, 1e-30, regularized=True)),
        ("gamma_cdf", (990, 1000, 1), lambda: mp.gammainc(1000, 0, 990, regularized=True)),
        ("poisson_cdf", (300.5, 900), lambda: mp.gammainc(301, 900, regularized=True)),
        ("student_cdf", (-1e30, 3), lambda: mp.betainc(1.5, 0.5, 0, 3e-60, regularized=True) / 2),
        ("cauchy_cdf", (-1e30, 0, 1), lambda: 1e-30 / mp.pi),
        ("weibull_cdf", (1e-20, 2, 1), lambda: 1e-40),
        ("geometric_cdf", (3, 1e-30), lambda: 3e-30),
        ("inverse_gaussian_cdf", (1, 1, 1e4), lambda: 0.5 + mp.exp(2e4) * mp.ncdf(-200)),
        ("truncated_normal_cdf", (50.01, 0, 1, 50, math.inf), lambda: 1 - mp.ncdf(-50.01) / mp.ncdf(-50)),
        ("zero_truncated_poisson_cdf", (1, 200), lambda: 200 / mp.expm1(200)),
        (
            "log_series_cdf",
            (3000, 0.999),
            lambda: mp.fsum(mp.mpf(0.999) ** k / k for k in range(1, 3001)) / -mp.log1p(-0.999),
        ),
        (
            "von_mises_cdf",
            (-0.5, 0, 200),
            lambda: (
                mp.quad(lambda x: mp.exp(200 * mp.cos(x)), mp.linspace(-1.1, -0.5, 30))
                / (2 * mp.pi * mp.besseli(0, 200))
            ),
        ),
    ],
)
def test_a_distribution_function_keeps_its_digits_in_a_tail(name, arguments, expected):
    assert getattr(numeric, name)(*arguments) == pytest.approx(float(expected()), rel=1e-10, abs=0)


@pytest.mark.usefixtures("both_ways")
def test_an_argument_that_no_double_holds_does_not_reach_scipy():
    # Near 0, the regularised lower incomplete Γ function is x**a / Γ(1 + a).
    expected = 0.29 / 2 / math.gamma(1 + 1 / 700)
    assert numeric.generalized_normal_cdf(0.29, 0, 1, 700) - 0.5 == pytest.approx(expected, rel=1e-10)
    assert numeric.chi_cdf(1e-200, 0.01) == pytest.approx(0.01 / 2**0.005 / math.gamma(1.005), rel=1e-10)


def test_the_noncentral_laws_have_values_at_their_edges():
    assert numeric.noncentral_chi_square_pdf(0, [1, 2, 3], 2) == pytest.approx([math.inf, 0.5 / math.e, 0])
    assert numeric.noncentral_student_cdf([-3, -2.9], [10, 1], [9, 60]) == pytest.approx([0, 0], abs=1e-15)


def test_names_follow_the_files_and_parameters_the_laws():
    assert numeric.gamma_logpdf(x=2, shape=1, rate=3) == pytest.approx(math.log(3) - 6)
    assert numeric.hypergeometric_cdf([0, 1], population=4, marked=2, draws=[[2], [1]]) == pytest.approx(
        np.array([[1 / 6, 5 / 6], [1 / 2, 1]])
    )
    assert numeric.normal_pdf(0, 0, 2) == pytest.approx(1 / (2 * math.sqrt(2 * math.pi)))  # it takes sigma
    assert {"student_logpdf", "weibull_cdf", "wishart_pdf", "skellam_pmf"} <= set(dir(numeric))
    assert {family for family, _ in offered().values()} == {family for family, _ in CASES}
    for name in ("poisson_pdf", "dirichlet_cdf", "no_such_pdf"):
        assert not hasattr(numeric, name)


@pytest.mark.parametrize(
    ("name", "arguments", "named"),
    [
        ("gamma_pdf", (1, 2, [1, -1]), "rate"),
        ("uniform_cdf", (1, 2, 2), "a < b"),
        ("hypergeometric_cdf", (1, 4, 5, 2), "marked <= population"),
        ("rice_cdf", (1, 1, 0), "scale"),
        ("pascal_pmf", (3, 1.5, 0.5), "whole"),
        ("wishart_logpdf", (np.eye(2), 0.5, np.eye(2)), "nu"),
        ("wishart_logpdf", (np.eye(2), 3, -np.eye(2)), "scale"),
        ("beta_negative_binomial_cdf", (1e30, 1, 0.1, 1), "too large"),
    ],
)
def test_a_bad_parameter_is_named(name, arguments, named, monkeypatch):
    monkeypatch.setattr("numeric.laws.algorithms.MOST_TERMS", 100)
    with pytest.raises(ValueError, match=named):
        getattr(numeric, name)(*arguments)


def test_outside_the_support_a_density_is_zero():
    assert list(numeric.gamma_pdf([-1, math.inf], 2, 1)) == [0, 0]
    assert list(numeric.wishart_pdf([[[1, 2], [2, 1]], [[1, 0], [0.5, 1]]], 3, np.eye(2))) == [0, 0]
    assert numeric.multivariate_hypergeometric_pmf([3, 0], 3, [2, 2]) == 0


@pytest.mark.parametrize("name", ["lomax_cdf", "rice_cdf"])
def test_a_function_pickles(name):
    assert pickle.loads(pickle.dumps(getattr(numeric, name)))(1, 2, 3) == getattr(numeric, name)(1, 2, 3)


def test_compiled_code_gives_the_same(monkeypatch):
    monkeypatch.setattr(early, "CALLS", 0)
    x = np.linspace(-1, 3, 50)
    assert numeric.weibull_cdf(x, 1.5, 2) == pytest.approx(-np.expm1(-((x.clip(0) / 2) ** 1.5)), rel=1e-11)


def test_a_program_s_own_law_has_functions():
    class Power(laws.Law):
        parameters = {"shape": POSITIVE}
        support = OPEN_UNIT

        def density(self, x):
            return self.args[0] * x ** (self.args[0] - 1)

    assert list(function(Power, "pdf")([0.5, 2], 2)) == [1, 0]
