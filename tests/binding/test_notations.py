"""Each line of notations.txt is read so that its true claim holds and its false twin fails."""

from pathlib import Path

import pytest

import lemmata
from lemmata.reading import read_claim
from numeric.evidence import Effort, judge

LINES = Path(__file__).with_name("notations.txt").read_text(encoding="utf-8").splitlines()
PAIRS = {number: line for number, line in enumerate(LINES, 1) if line and not line.startswith("#")}
# True claims that the judge cannot settle at its quickest effort
LEFT_OPEN = {
    r"\sum_{i=1}^n X_i^2 \sim \sigma^2\chi^2_n",
    r"\|A\|_2 \le \|A\|_F",
    r"\mathrm{Cov}(\hat\beta) = \sigma^2(X^TX)^{-1}",
    r"E\left[\sum_{i=1}^n X_iY_i\right] = n\rho",
    r"\max_{k \in \{1, \dots, n\}} k = n",
    r"E[x] = \sum_{k=1}^K \pi_k \mu_k",
    r"E[\min_i x_i] = \frac{n a x_m}{na - 1}",
    r"E[X] = \sum_{k=1}^K \pi_k\mu_k",
    r"\mathrm{Var}(\hat\beta) = \sigma^2(X^TX)^{-1}",
    r"E[X \log q + (1-X)\log(1-q)] = p \log q + (1-p)\log(1-q)",
}


def statuses(claim, givens):
    reading = read_claim(claim, givens)
    return {judge(each, reading.model, effort=Effort.QUICK).status for each in reading.claims}


@pytest.mark.parametrize("number", PAIRS, ids="line {}".format)
def test_notation(number):
    listed, true, false = f" {PAIRS[number]}".split(" || ")
    givens = [each for each in listed.split(" @ ") if each.strip()]
    assert "refuted" in statuses(false, givens)
    assert statuses(true, givens) <= ({"supported", "undecided"} if true in LEFT_OPEN else {"supported"})


@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        (r"\prod_{i=1}^n x_i \cdot b = b \prod_{i=1}^n x_i", []),
        (r"2\frac{1}{2} = \frac{5}{2}", []),
        ("(AB)^t = B^t A^t", [r"A, B \in \mathbb{R}^{n \times n}"]),
        (r"P^2_{11} = \sum_{k=1}^n P_{1k} P_{k1}", [r"P \in \mathbb{R}^{n \times n}"]),
        (r"\nabla_x^2 \|x\|^2 = 2n", [r"x \in \mathbb{R}^n"]),
        ("E[(X - X')^2] = 2", [r"X \sim N(0, 1)"]),
        (r"p(x_i \mid x_{-i}) = p(x_i)", [r"x_1, \dots, x_n \sim N(0, 1)"]),
        (r"p(\tilde y \mid y) = N(\tilde y; y/2, 3/2)", [r"m \sim N(0, 1)", r"y \mid m \sim N(m, 1)"]),
        (r"x \times y = -y \times x", [r"x, y \in \mathbb{R}^3"]),
        (r"\frac{d}{dx} \log y = y'/y", []),
        ("E[X] = 3/2", [r"P(X > x) = x^{-3}, \quad x \ge 1"]),
        ("E[X^3] = 0", [r"X \overset{d}{=} -X"]),
        ("[A, B] = -[B, A]", [r"A, B \in \mathbb{R}^{n \times n}"]),
        (r"1 + 2 + 4 + \dots + 2^n = 2^{n+1} - 1", []),
        ("E[XY] = E[X]^2", [r"X \sim F", r"Y \sim F"]),
        ("|S| = 2", [r"S = \{x_1, x_2\}"]),
        ("E[y] = X b", [r"y - X b \sim N(0, 1)"]),
        (r"E[R] = \sqrt{2/\pi}", [r"X \sim N(0, 1)", "R^2 = X^2"]),
        ("(fg)(x) = f(x) g(x)", []),
        (r"x_1 - \dots + x_n = \sum_{i=1}^n x_i", []),
        (r"dy = 2x\,dx", ["y = x^2"]),
        ("A - A = O", [r"A \in \mathbb{R}^{n \times n}"]),
        (r"H(X) \le \log |\mathcal{X}|", []),
        ("E[X_{1:n}] = 1/(n + 1)", [r"X_1, \dots, X_n \sim U(0, 1)"]),
        (r"2x \text{ apples} = x + x", []),
        (r"Z \sim N(0, 1)", [r"X \sim N(m, v)"]),
        (r"E[z^2] = m^2 + v", [r"q(z) = N(z \mid m, v)"]),
        (r"\phi_X(t) = e^{t^2/2}", [r"X \sim N(0, 1)"]),
    ],
)
def test_a_claim_that_holds_as_its_author_means_it_is_not_refuted(claim, givens):
    assert lemmata.verify(claim, givens).status in ("undecided", "unreadable")
