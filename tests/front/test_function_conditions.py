"""A derived function gives 0 outside a support and refuses what its derivation does not cover."""

import math
from functools import cache

import numpy as np
import pytest
from scipy import stats

from derivations.tactics import solve
from derivations.terms import LawOf
from lemmata.functions import Function
from lemmata.stating import read

IID = r"x_1,\dots,x_N \overset{iid}{\sim} "
MLE = r"\arg\max_{%s} p(x_1,\dots,x_N)"
POISSON = r"X \sim \mathrm{Poisson}(a)"
T_VARIANCE = r"\mathrm{Var}(X)", r"X \sim t_\nu"
GEOMETRIC = MLE % "p", IID + r"\mathrm{Geom}(p)"
LEAST_SQUARES = r"\arg\min_w \|y - X w\|^2", r"X \in \mathbb{R}^{n \times d}", r"y \in \mathbb{R}^n"
LEAST_SQUARES += (r"w \in \mathbb{R}^d",)
SHARES = r"\arg\max_{\pi} p(m)", r"\pi \in \mathbb{R}^K", r"m \sim \mathrm{Mult}(n, \pi)"
VECTOR = r"x \sim N(\mu, S)", r"x \in \mathbb{R}^d"
T = np.linspace(0.1, 7, 30)
LINE = np.column_stack([np.ones(30), T * 1e9])


@cache
def derived(query, *givens):
    reading = read(query, givens, is_query=True)
    derivation = solve(reading.term, reading.model)
    return Function(derivation.model.unfold(derivation.result), derivation)


def live_and_saved(question):
    exec(derived(*question).source, module := {})
    return derived(*question), module["f"]


@pytest.mark.parametrize(
    ("question", "good", "value", "bad", "named"),
    [
        (T_VARIANCE, {"nu": [3, 4]}, [3, 2], {"nu": [3, 1.5]}, "ν > 2"),
        (T_VARIANCE, {"nu": 3}, 3, {"nu": 2}, "ν > 2"),
        ((r"\frac{d}{dx} \log x",), {"x": 2}, 0.5, {"x": -2}, "x > 0"),
        (GEOMETRIC, {"x": [1, 3]}, 0.5, {"x": [0, 0, 1]}, "≥ 1"),
        (GEOMETRIC, {"x": [[1, 3], [4, 4]]}, [0.5, 0.25], {"x": [[1, 3], [4, 4.5]]}, "x"),
        ((MLE % r"\mu \ge 0", IID + r"N(\mu, 1)"), {"x": [-1, 2]}, 0.5, {"x": [-1, -2]}, "> 0"),
        (
            LEAST_SQUARES,
            {"X": LINE, "y": 1 + 2 * T},
            [1, 2e-9],
            {"X": np.column_stack([np.ones(30), T, 0.3 * T + 0.7]), "y": T},
            "singular",
        ),
        (SHARES, {"m": [1, 3], "n": 4}, [0.25, 0.75], {"m": [1, 3], "n": 5}, "= n"),
        (("P(X = k)", POISSON), {"k": 0, "a": 1}, 1 / math.e, {"k": 1.5, "a": -1}, "a > 0"),
        (
            ("p(x)", *VECTOR),
            {"x": [0, 0], "mu": [0, 0], "S": np.eye(2)},
            0.5 / math.pi,
            {"x": [0, 0], "mu": [0, 0], "S": -np.eye(2)},
            "positive definite",
        ),
        (
            (r"\mathrm{Var}(x)", *VECTOR),
            {"S": np.eye(2)},
            np.eye(2),
            {"S": [[1, 2], [2, 1]]},
            "positive definite",
        ),
    ],
)
def test_outside_a_hypothesis_is_an_error_that_names_it(question, good, value, bad, named):
    for f in live_and_saved(question):
        assert f(**good) == pytest.approx(np.array(value))
        with pytest.raises(ValueError, match=named):
            f(**bad)


POINTS = np.array([-1, 0, 1.5, 2, 4, np.nan])


@pytest.mark.parametrize(
    ("question", "arguments", "expected"),
    [
        (("P(X = k)", POISSON), {"k": POINTS, "a": 2}, stats.poisson.pmf(POINTS, 2)),
        (
            ("P(X + Y = k)", POISSON, r"Y \sim \mathrm{Poisson}(b)"),
            {"k": POINTS, "a": 2, "b": 1},
            stats.poisson.pmf(POINTS, 3),
        ),
        (
            (r"P(\sum_{i=1}^N x_i = k)", IID + r"\mathrm{Bernoulli}(p)"),
            {"k": POINTS, "N": 3, "p": 0.25},
            stats.binom.pmf(POINTS, 3, 0.25),
        ),
        (
            (r"\log p(x)", r"x \sim \mathrm{Gamma}(a, b)"),
            {"x": POINTS, "a": 2, "b": 1},
            stats.gamma.logpdf(POINTS, 2),
        ),
        (("p(x)", r"x \sim U(0, b)"), {"x": [-1, 1, 3], "b": 2}, [0, 0.5, 0]),
        (
            (r"p(x_1,\dots,x_N)", IID + r"\mathrm{Exp}(a)"),
            {"x": [[1, 2], [1, -2]], "a": 1},
            [math.exp(-3), 0],
        ),
    ],
)
def test_outside_a_support_is_zero(question, arguments, expected):
    for f in live_and_saved(question):
        np.testing.assert_allclose(f(**arguments), expected, rtol=1e-12)


def test_a_law_gives_its_mass_on_its_support_only():
    reading = read("X + Y", (POISSON, r"Y \sim \mathrm{Poisson}(b)", "Z = X + Y"), is_query=True)
    derivation = solve(LawOf(reading.model.definitions[0].name), reading.model)
    f = Function(derivation.result, derivation)
    np.testing.assert_allclose(f(Z=POINTS, a=1, b=2), stats.poisson.pmf(POINTS, 3), rtol=1e-12)


def test_a_variable_that_the_formula_lacks_is_checked_if_it_is_passed():
    f = derived("E[X]", T_VARIANCE[1])
    assert f() == f(nu=2) == 0 and "ν > 1" in f.source
    with pytest.raises(ValueError, match="ν > 1"):
        f(nu=1)


def test_missing_data_stay_missing():
    assert math.isnan(derived(*GEOMETRIC)(x=[1, math.nan]))


def test_a_joint_mass_is_zero_where_one_point_puts_the_other_out_of_reach():
    for f in live_and_saved(("P(X = j, Y = k)", POISSON, r"Y \sim \mathrm{Bin}(X, p)")):
        assert f(j=[1, 1, 1.5], k=[0, 2, 0], a=1, p=0.5) == pytest.approx([0.5 / math.e, 0, 0])


def test_a_density_has_its_limit_at_an_end_of_its_support():
    for f in live_and_saved(("p(x)", r"x \sim \mathrm{Beta}(a, b)")):
        assert f(x=[-1e-9, 0, 1], a=1, b=2) == pytest.approx([0, 2, 0])
    assert derived("p(x)", r"x \sim \mathrm{LogNormal}(m, v)")(x=0, m=0, v=1) == 0
    posterior = derived("p(q | k)", r"q \sim \mathrm{Beta}(1, 1)", r"k \sim \mathrm{Bin}(n, q)")
    assert posterior(q=[0, 1], k=3, n=3) == pytest.approx([0, 4])
