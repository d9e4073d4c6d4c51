"""Claims that once drew a wrong verdict or a crash. The prover is asked alone, as the judge would mask it."""

import pytest

from derivations.tactics import find_proof
from lemmata.reading import Unreadable, read_claim
from numeric.evidence import judge

COUNTS = r"n, k \in \mathbb{N}"
NORMALS = [r"X \sim N(0, 1)", r"Y \sim N(0, 1)"]
ODD_ONE = [r"x_1, \dots, x_n \overset{iid}{\sim} N(0, 1)", r"x_{n+1} \sim N(5, 1)"]


def is_proved(claim, givens):
    reading = read_claim(claim, givens)
    return all(find_proof(each, reading.model) for each in reading.claims)


@pytest.mark.parametrize(
    ("claim", "enough", "too_little"),
    [
        (r"\prod_{i=1}^n x_i > 0", ["x_i > 0"], [r"x_i \ge 0"]),
        (r"\prod_{i=1}^n |x_i| \ne 0", [r"x_i \ne 0"], []),
        (r"\left(\prod_{i=1}^n x_i\right)^{1/n} > 0", ["x_i > 0"], [r"x_i \ge 0"]),
        (r"\binom{n}{k}^2 + (2 - |c|)^2 > 0", [COUNTS, r"k \le n"], [COUNTS]),
        (r"\frac{\binom{n}{k}^2}{1 + \binom{n}{k}^2} > 0", [COUNTS, r"k \le n"], [COUNTS]),
        (r"\binom{n}{k} \ne 0", [COUNTS, r"k \le n"], [COUNTS]),
        (r"\mathbb{1}\{\binom{n}{k} = 0\} = 0", [COUNTS, r"k \le n"], [COUNTS]),
        (r"\int_0^\infty a e^{-a x} dx = 1", ["a > 0"], [r"a \ge 0"]),
        (r"\int_0^\infty a^2 x e^{-a x} dx = 1", ["a > 0"], [r"a \ge 0"]),
        (r"\int_{-\infty}^\infty |a| e^{-a^2 x^2} dx = \sqrt{\pi}", [r"a \ne 0"], []),
        (r"\int_0^\infty \frac{a}{a^2 + x^2} dx = \pi/2", ["a > 0"], [r"a \ge 0"]),
        (r"\int_0^\infty \frac{a}{(1 + a x)^2} dx = 1", ["a > 0"], [r"a \ge 0"]),
        (
            r"\sum_{i=1}^n x_i > 0",
            [r"x_i > 0, \quad i = 1, \dots, n", "k < n"],
            [r"x_i > 0, \quad i = 1, \dots, k", "k < n"],
        ),
    ],
)
def test_a_side_condition_is_needed(claim, enough, too_little):
    assert is_proved(claim, enough)
    assert not is_proved(claim, too_little)


@pytest.mark.parametrize(
    ("givens", "true", "false"),
    [
        (["a_0 = 5", "a_i = i"], r"\sum_{i=1}^n a_i = n(n+1)/2", r"\sum_{i=0}^n a_i = n(n+1)/2"),
        (ODD_ONE, r"E[\sum_{i=1}^n x_i] = 0", r"E[\sum_{i=1}^{n+1} x_i] = 0"),
        ([r"X \sim \mathrm{Bin}(n, p)", r"n \ge 2"], r"P(X = 2) \ge 0", "P(X = 2) > 0"),
        ([], r"\int_{-\infty}^\infty e^{-a^2 x^2} dx = \sqrt{\pi}/|a|", r"\prod_{i=1}^n (i - 2)^2 > 0"),
    ],
)
def test_only_the_true_twin_is_proved(givens, true, false):
    assert is_proved(true, givens)
    assert not is_proved(false, givens)


def test_a_mass_at_a_number_that_may_be_out_of_range():
    assert not is_proved("P(X = 2) > 0", [r"X \sim \mathrm{Bin}(n, p)"])
    assert not is_proved(r"P(X/2 = 1) = \lambda e^{-\lambda}", [r"X \sim \mathrm{Poisson}(\lambda)"])


@pytest.mark.parametrize(
    "coupling",
    [
        r"\mathrm{Cov}(X, Y) = \rho",
        r"\rho = \mathrm{Corr}(X, Y)",
        r"\mathrm{Cov}(X, Y) = 0",
        "E[XY] > 0",
        r"E[X \mid Y] = \rho Y",
        r"\mathrm{Var}(X + Y) = v",
        "X + Y = 0",
        "P(X > 0, Y > 0) = r",
    ],
)
def test_coupled_variables_are_not_taken_for_independent(coupling):
    with pytest.raises(Unreadable, match="a joint law"):
        read_claim(r"X + Y \sim N(0, 2)", [*NORMALS, coupling])
    assert is_proved("E[X] = 0", [*NORMALS, coupling])


def test_uncorrelated_noise_is_still_read():
    noise = [r"e_i \sim N(0, 1)", r"\mathrm{Cov}(e_i, e_j) = 0, \quad i \ne j"]
    assert is_proved(r"\mathrm{Var}(\sum_{i=1}^n e_i) = n", noise)


@pytest.mark.parametrize(
    "bound", ["99999999!", r"\binom{99999999}{9999999}", "(((((9^{64})^{64})^{64})^{64})^{64})^{64}"]
)
def test_a_huge_bound_is_read_without_being_computed(bound):
    (claim,) = read_claim(rf"\sum_{{i=1}}^{{{bound}}} x_i = 1").claims
    assert not claim.lhs.upper.is_Integer


@pytest.mark.parametrize(
    ("claim", "givens", "status"),
    [
        (r"1 < \binom{n}{k}^2 + 1 + c^8", [COUNTS], "refuted"),
        (r"\mathrm{Var}(E[X \mid Y]) < \mathrm{Var}(X)", [], "refuted"),
        (r"\sum_{k=0}^n (-1)^k \binom{n}{k} = 0", [r"n \in \mathbb{N}_0"], "refuted"),
        (r"\sum_{k=0}^n (-1)^k \binom{n}{k} = 0", [], "supported"),
        (r"h(X) \ge 0", [], "refuted"),
        (r"h(X) \le \frac12 \log(2 \pi e \mathrm{Var}(X))", [], "supported"),
    ],
)
def test_the_judge_tries_the_edges_and_the_right_kind_of_law(claim, givens, status):
    reading = read_claim(claim, givens)
    assert judge(reading.claims[0], reading.model).status == status
