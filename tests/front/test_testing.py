"""`lemmata.testing` passes right code, and says what is wrong with its false twins."""

import math

import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

from derivations import laws
from derivations.terms import symbol
from lemmata.testing import Untestable, assert_computes, assert_samples

GAMMA = r"X \sim \mathrm{Gamma}(a, b)"
VARIANCE = r"\frac{1}{n} \sum_{i=1}^n (x_i - \frac{1}{n} \sum_{j=1}^n x_j)^2"
ENTROPY = r"-\sum_{k=1}^K p_k \log p_k", [r"p_k \ge 0", r"\sum_{k=1}^K p_k = 1"]
QUADRATIC = r"x^T S^{-1} x", [r"x \in \mathbb{R}^d", r"S \in \mathbb{R}^{d \times d}", r"S \succ 0"]
NORMAL_VECTOR = r"N(m, S)", [r"m \in \mathbb{R}^2", r"S \in \mathbb{R}^{2 \times 2}"]


@pytest.mark.parametrize(
    ("formula", "given", "right", "wrong", "said"),
    [
        (
            "E[X]",
            GAMMA,
            lambda a, b: a / b,
            lambda a, b: a * b,
            r"\(a=1.0, b=2.0\) returned 2.0, .* 0.5[\s\S]*your b is a scale, not a rate",
        ),
        (
            "p(x)",
            r"x \sim N(\mu, \sigma^2)",
            lambda x, mu, sigma: stats.norm.pdf(x, mu, sigma),
            lambda x, mu, sigma: stats.norm.pdf(x, mu, sigma**0.5),
            "your sigma is a variance",
        ),
        (
            "P(X = k)",
            [r"X \sim \mathrm{Geom}(p)", r"k \in \mathbb{N}_0"],
            lambda k, p: stats.geom.pmf(k, p),
            lambda k, p: stats.nbinom.pmf(k, 1, p),
            "counts failures",
        ),
        (VARIANCE, ["n > 1"], lambda x: np.var(x), lambda x: np.var(x, ddof=1), r"times n/\(n - 1\)"),
        (
            *ENTROPY,
            lambda p: special.entr(p).sum(),
            lambda p: -np.sum(p * np.log(p)),
            r"p=\[0.0, 1.0\]\) returned nan",
        ),
        (*QUADRATIC, lambda x, S: x @ np.linalg.solve(S, x), lambda x, S: x @ S @ x, "returned"),
        (
            r"\lambda e^{-\lambda t}",
            [r"\lambda > 0", r"t \ge 0"],
            lambda lam, t: lam * math.exp(-lam * t),
            lambda lam, t: math.exp(-t / lam) / lam,
            "1/lam where",
        ),
        (
            r"\sqrt{b - a}",
            [r"0 < a \le b"],
            lambda a, b: math.sqrt(b - a),
            lambda a, b: math.exp(math.log(b - a) / 2),
            r"a=1.0, b=1.0\) raised ValueError",
        ),
        (
            sp.Symbol("n", integer=True, positive=True) / 2,
            [],
            lambda **values: values["n"] / 2,
            lambda n: n // 2,
            r"n=1\) returned 0",
        ),
    ],
)
def test_right_code_passes_and_its_twin_is_explained(formula, given, right, wrong, said):
    assert_computes(right, formula, given, examples=25)
    with pytest.raises(AssertionError, match=said):
        assert_computes(wrong, formula, given)


def test_a_slip_that_no_convention_explains_is_given_none():
    with pytest.raises(AssertionError) as failure:
        assert_computes(lambda a, b: a / b**3, r"\mathrm{Var}(X)", GAMMA)
    assert "explain" not in str(failure.value)


def test_nothing_passes_untested():
    with pytest.raises(Untestable):
        assert_computes(lambda a: a, "a", ["a > 1", "a < 0"])
    with pytest.raises(Untestable):
        assert_computes(lambda a: a, "E[X]", r"X \sim \mathrm{Cauchy}(a, 1)", examples=3)
    with pytest.raises(TypeError, match="needs rate, but the variables are: a, b"):
        assert_computes(lambda a, rate: a / rate, "E[X]", GAMMA)
    with pytest.raises(AssertionError, match="returned None"):
        assert_computes(lambda a: None, "a")


@pytest.mark.parametrize(
    ("law", "given", "right", "wrong", "said"),
    [
        (
            r"\mathrm{Gamma}(a, b)",
            [],
            lambda rng, size, a, b: rng.gamma(a, 1 / b, size),
            lambda rng, size, a, b: rng.gamma(a, b, size),
            "your b is a scale, not a rate",
        ),
        (
            r"X \sim \mathrm{Geom}(p)",
            [],
            lambda rng, size, p: rng.geometric(p, size),
            lambda rng, size, p: rng.geometric(p, size) - 1,
            "counts failures",
        ),
        (
            laws.Normal(0.0, symbol("v")),
            [],
            lambda rng, size, v: rng.normal(0, v**0.5, size).astype(np.float32),
            lambda rng, size, v: rng.normal(0, v, size),
            "your v is a standard deviation, not a variance",
        ),
        (
            "N(0, 1)",
            [],
            lambda rng, size: rng.normal(size=size),
            lambda rng, size: rng.normal(size=size).clip(-3, 3),
            "at or",
        ),
        (
            "U(0, 1)",
            [],
            lambda rng, size: rng.random(size),
            lambda rng, size: np.sort(rng.random(size)),
            "neighbours",
        ),
        (
            r"\mathrm{Poisson}(3)",
            [],
            lambda rng, size: rng.poisson(3, size),
            lambda rng, size: rng.poisson(3),
            "shape",
        ),
        (
            r"0.3 N(0, 1) + 0.7 N(m, 1)",
            [],
            lambda rng, size, m: rng.normal(m * (rng.random(size) < 0.7)),
            lambda rng, size, m: rng.normal(m * (rng.random(size) < 0.3)),
            "drew",
        ),
        (
            r"\mathrm{Mult}(n, p)",
            [r"p \in \mathbb{R}^3"],
            lambda rng, size, n, p: rng.multinomial(n, p, size),
            lambda rng, size, n, p: rng.multinomial(n, p[::-1], size),
            "entry 0",
        ),
        (
            *NORMAL_VECTOR,
            lambda rng, size, m, S: m + rng.normal(size=(size, 2)) @ np.linalg.cholesky(S).T,
            lambda rng, size, m, S: m + rng.normal(size=(size, 2)) * np.sqrt(np.diag(S)),
            "entry 0 [+-] entry 1",
        ),
    ],
)
def test_a_right_sampler_passes_and_its_twin_is_explained(law, given, right, wrong, said):
    """Each right sampler fails with probability 1e-6 at most."""
    assert_samples(right, law, given, examples=8, size=20_000)
    with pytest.raises(AssertionError, match=said):
        assert_samples(wrong, law, given, size=20_000)


def test_false_alarms_are_no_more_frequent_than_stated():
    """At a rate of 0.2, 25 or more alarms in 40 have a chance below 1e-8."""
    alarms = 0
    for seed in range(40):
        try:
            assert_samples(
                lambda rng, size: rng.random(size),
                laws.Uniform(0, 1),
                false_alarm=0.2,
                size=100,
                examples=1,
                seed=seed,
            )
        except AssertionError:
            alarms += 1
    assert alarms < 25


def test_the_example_is_the_simplest_that_fails():
    with pytest.raises(AssertionError, match=r"x=-1\.0\)"):
        assert_computes(lambda x: x, "|x|")
    with pytest.raises(AssertionError, match=r"A=\[\[[^]]*\], \[[^]]*\]\]\)"):  # two rows
        assert_computes(lambda A: np.linalg.inv(A).T, "A^{-1}", given=[r"A \in \mathbb{R}^{n \times n}"])
