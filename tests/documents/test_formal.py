"""Formal evaluation: each identity holds, and its false twin fails."""

import pytest

from lemmata.diagnosis import scope
from lemmata.diagnosis.formal import Bench, Choice, Kind, Result
from lemmata.syntax.parser import parse


def result(text, *choices):
    return Bench(parse(text).sides, choices=frozenset(map(Choice, choices))).compare()


TWINS = [
    (r"\sum_{i=1}^n (a_i + c) = \sum_{j=1}^n a_j + # c", "n", "m"),
    (r"x_1 + x_2 + \dots + x_n = \sum_{i=#}^n x_i", "1", "2"),
    (r"\int (a f(x) + g(x)) dx = \int g(x) dx + # \int f(x) dx", "a", "a^2"),
    (r"\frac{d}{dx} f(g(x)) = f'(#) g'(x)", "g(x)", "x"),
    (r"\sum_z p(x, z \mid c) = p(#)", r"x \mid c", "x"),
    (r"P(A \cup B) = P(A) + P(# \cap B)", "A^c", "A"),
    (r"E[E[X \mid Y]] = E[#]", "X", "Y"),
    (r"Var(X + Y) = Var(X) + Var(Y) + # Cov(X, Y)", "2", "1"),
    (r"H(X, Y) = H(X) + H(#)", r"Y \mid X", r"X \mid Y"),
    (r"KL(p(x) \| q(x)) = \sum_x # \log \frac{p(x)}{q(x)}", "p(x)", "q(x)"),
    (
        r"(\mathbf{A} \mathbf{B})^\top = #",
        r"\mathbf{B}^\top \mathbf{A}^\top",
        r"\mathbf{A}^\top \mathbf{B}^\top",
    ),
    (r"\mathbf{u}^\top \mathbf{A} \mathbf{v} = \sum_i \sum_j u_i a_{#} v_j", "ij", "ji"),
    (
        r"\nabla_{\mathbf{x}} \mathbf{x}^\top \mathbf{A} \mathbf{x} = (\mathbf{A} + #) \mathbf{x}",
        r"\mathbf{A}^\top",
        r"\mathbf{A}",
    ),
    (r"\mathrm{Poisson}(k; r) = r^k e^{#} / k!", "-r", "r"),
    (r"\arg\max_t e^{-f(t)} = \arg\#_t f(t)", "min", "max"),
]


@pytest.mark.parametrize("text, right, wrong", TWINS)
def test_an_identity_holds_and_its_twin_fails(text, right, wrong):
    assert result(text.replace("#", right)) is Result.HOLDS
    assert result(text.replace("#", wrong)) in (Result.FAILS, Result.MIXED)


@pytest.mark.parametrize(
    "text, kind",
    [
        (r"E[X Y] = E[X] E[Y]", Kind.INDEPENDENT),
        (r"p(x, y) = p(x) p(y)", Kind.INDEPENDENT),
        (r"\mathbf{x}^\top \mathbf{S} \mathbf{y} = \mathbf{y}^\top \mathbf{S} \mathbf{x}", Kind.SYMMETRIC),
        (r"E[A X] = A E[X]", Kind.NOT_RANDOM),
        (r"\int f(x) dx = \int f(y) dy", Kind.ONE_RANGE),
        (r"\sum_{i=1}^n a_i = \sum_{i=1}^m a_i", Kind.EQUAL_LIMITS),
    ],
)
def test_nothing_is_taken_for_granted_unless_it_is_chosen(text, kind):
    assert result(text) in (Result.FAILS, Result.MIXED)
    assert result(text, kind) is Result.HOLDS


@pytest.mark.parametrize(
    "text, is_faulty",
    [
        (r"F(x) = \int_0^x f(t) dy", True),
        (r"H = \sum_x p(y) \log p(y)", True),
        (r"\hat w = \arg\min_t L(w)", True),
        (r"G = \sum_{t'=t}^T r_t", True),
        (r"B = \sum_{i=1}^k \sum_{j=1}^n m_i", False),
        (r"V = \sum_{i=1}^n s^2", False),
        (r"L = \sum_{x \in D} l_t", False),
    ],
)
def test_the_sum_of_a_constant_is_no_fault(text, is_faulty):
    left, right = parse(text).sides
    assert any(scope.unused_variables(right, [left])) == is_faulty
