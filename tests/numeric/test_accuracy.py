"""Every public function, and the inlined exp and log, against mpmath at 60 digits."""

import math
import random

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from mpmath import mp, mpf
from scipy import stats

import numeric
from tests.numeric.oracles import ORACLES, TOLERANCE, error

pytestmark = pytest.mark.usefixtures("both_ways")

REGIMES = [(name, regime) for name, oracle in ORACLES.items() for regime in oracle.regimes]
x = sp.Symbol("x", real=True)


@pytest.mark.parametrize(("name", "regime"), REGIMES)
@given(source=st.randoms(use_true_random=False))
def test_against_mpmath(name, regime, source):
    oracle = ORACLES[name]
    args = oracle.regimes[regime](source)
    assert error(oracle, args, getattr(numeric, name)(*args)) <= TOLERANCE


@pytest.mark.parametrize("name", ["normal_pdf", "normal_cdf", "beta_logpdf", "binomial_logpmf"])
def test_easy_and_hard_points_side_by_side_in_an_array(name):
    oracle, source = ORACLES[name], random.Random(0)
    points = [draw(source) for _ in range(15) for draw in oracle.regimes.values()]
    results = getattr(numeric, name)(*np.array(points, dtype=float).T.copy())
    assert (
        max(error(oracle, point, result) for point, result in zip(points, results, strict=True)) <= TOLERANCE
    )


def test_the_comparison_can_fail():
    point, oracle = (0.50001, 1e9, 1e9), ORACLES["beta_logpdf"]
    assert error(oracle, point, stats.beta.logpdf(*point)) > 1e-8
    assert error(oracle, point, math.nan) == math.inf


def test_every_public_function_has_an_oracle():
    others = {"CompileError", "lambdify", "get_num_threads", "set_num_threads", "reverse_kl_fit"}
    assert set(ORACLES) == set(numeric.__all__) - others


ELEMENTARY = {
    "exp": (sp.exp(x), mp.exp, st.floats(-750, 712) | st.floats()),
    "log": (sp.log(x), mp.log, st.floats(0) | st.floats(0.5, 2)),
    "expm1": (sp.exp(x) - 1, mp.expm1, st.floats(-40, 712) | st.floats(-1, 1)),
    "log1p": (sp.log(1 + x), mp.log1p, st.floats(-1) | st.floats(-1, 1)),
}


def _ulps(name, points):
    expr, exact, _ = ELEMENTARY[name]
    results = numeric.lambdify(x, expr)(np.array(points))
    with mp.workdps(60):
        wanted = [exact(mpf(min(max(p, -1e4), 1e4) if "exp" in name else p)) for p in points]
        gaps = [
            0
            if got == float(value) or (math.isnan(got) and mp.isnan(value))
            else abs(mpf(got) - value) / math.ulp(value)
            for got, value in zip(results.tolist(), wanted, strict=True)
        ]
    return np.array(gaps, dtype=float)


@pytest.mark.parametrize("name", ELEMENTARY)
@given(data=st.data())
def test_elementary_functions_to_two_ulp(name, data):
    assert (_ulps(name, data.draw(st.lists(ELEMENTARY[name][2], min_size=1, max_size=40))) <= 2).all()


@pytest.mark.parametrize("name", ELEMENTARY)
def test_elementary_functions_in_every_binade(name):
    rng = np.random.default_rng(0)
    points = np.ldexp(rng.uniform(1, 2, 2098), np.arange(-1074, 1024))
    dense = rng.uniform(-746, 710, 3000) if "exp" in name else rng.uniform(0, 3, 3000)
    negative = [] if name == "log" else -points[points < (1 if name == "log1p" else np.inf)]
    assert (_ulps(name, [*points.tolist(), *dense.tolist(), *map(float, negative), 0.0, math.inf]) <= 2).all()


@given(point=st.floats(allow_infinity=False, allow_nan=False) | st.floats(-200, 200))
def test_special_functions_over_all_doubles(point):
    functions = numeric.lambdify(x, (sp.sin(x), sp.erf(x), sp.erfc(x), sp.loggamma(abs(x))))
    with mp.workdps(60):
        moderate = mpf(min(max(point, -40), 40))
        wanted = (
            mp.sin(point),
            mp.erf(moderate),
            mp.erfc(moderate),
            mp.loggamma(abs(point)) if point else mp.inf,
        )
    assert functions(point) == pytest.approx(tuple(map(float, wanted)), rel=TOLERANCE, abs=1e-320)
