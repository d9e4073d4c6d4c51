"""Claims that once got a wrong verdict, each with the statuses that are right for it. Model-labelled."""

import pytest

from lemmata.deciding import examine

MIXTURE = [r"\tau \sim \mathrm{Gamma}(a,b)", r"X \mid \tau \sim N(\mu, 1/\tau)"]
SQUARE = r"A \in \mathbb{R}^{n\times n}"
WHOLE = r"n \in \mathbb{N}"
STATIONARY = r"\pi \text{ is the stationary distribution of } P"
UNIFORMS = r"x_1,\dots,x_n \overset{iid}{\sim} U(0,\theta)"
COINS = r"x_1,\dots,x_n \overset{iid}{\sim} \mathrm{Bernoulli}(\theta)"


@pytest.mark.parametrize(
    "claim, givens, statuses",
    [
        (r"E[X] = \mu", MIXTURE, "conditional"),
        (r"\int_2^\infty \frac{dx}{x(\log x)^p} = \frac{(\log 2)^{1-p}}{p-1}", ["p > 0"], "conditional"),
        (r"\frac{d}{dx}\sqrt{x^2} = \mathrm{sign}(x)", [], "conditional"),
        (r"y = y + 0 \cdot \log(x - 2)", [], "conditional"),
        (r"\int_0^1\frac{(a-7)^2}{(a-7)^4+x^2}dx > 0", [], "refuted"),
        (r"\lim_{n\to\infty} e^{-n(x^2-2)^2} = 0", [], "refuted"),
        (r"\arg\max_\theta p(x_1,\dots,x_n) = \frac1n\sum_{i=1}^n x_i", [COINS, r"\theta < 1/2"], "refuted"),
        (r"P(X \ge n(p+t)) \le e^{-2.05nt^2}", [r"X \sim \mathrm{Bin}(n,p)", "t > 0"], "refuted"),
        (r"|x - 9| + |y - 40| > 0", [], "refuted undecided"),
        (r"\sum_{k=1}^n k^{-1.001} \le 500", [], "refuted undecided"),
        (r"\mathrm{tr}(A)^2 \le 50\, \mathrm{tr}(A^T A)", [SQUARE], "refuted undecided"),
        (r"\min_{x \ge 0,\, y \ge 0} ((x-a)^2 + (y-b)^2) = 0", [], "refuted undecided"),
        (r"\mathrm{rank}(AB) = \mathrm{rank}(BA)", [SQUARE, SQUARE.replace("A", "B")], "refuted"),
        (r"\mathrm{rank}(A^2) = \mathrm{rank}(A)", [SQUARE], "refuted"),
        (r"\mathrm{rank}(A^2) = \mathrm{rank}(A)", [SQUARE, r"A = A^\top"], "proved supported"),
        (r"(A^2)^+ = (A^+)^2", [SQUARE], "refuted"),
        (r"n^2 - 30n + 221 \ne 0", [WHOLE], "refuted"),
        (r"n^2 - 1400n + 489999 \ge 0", [WHOLE], "refuted"),
        (r"n^2 - 1401n + 490700 \ge 0", [WHOLE], "proved supported"),  # negative only between 700 and 701
        (r"E[X] = 0.5", [r"X \sim \mathrm{Beta}(a, a+1)", "a > 20"], "refuted"),
        (r"P(X > \mu + 1.96) = 0.025", [r"X \sim N(\mu, 1)"], "supported"),
        (r"f_X(x) = 0.333", [r"X \sim U(0,3)"], "conditional"),
        (r"f_X(x) = 0.334", [r"X \sim U(0,3)"], "refuted"),
        (r"\frac{1-r}{3}\sum_{k=0}^\infty r^k = 0.333", [], "conditional"),
        (r"\lim_{n\to\infty} (P^n)_{ij} = \pi_j", [STATIONARY], "refuted"),
        (r"\prod_{i=1}^n p(x_i) = \theta^{-n}", [UNIFORMS], "conditional"),
        (r"\mathrm{rank}(A^3) = \mathrm{rank}(A^2)", [SQUARE], "refuted"),
        (r"m^2 + n^2 \ne 625", [WHOLE, r"m \in \mathbb{N}", "m > 0", "n > 0"], "refuted undecided"),
        (r"\int_0^{2\pi} \cos(nx)\cos(17x) dx = 0", [WHOLE], "refuted"),
        (r"f_X(x) \le 1", [], "refuted"),
        (r"\sum_{k=1}^n k^{-2} \le 2", [], "proved supported"),
        (r"\lim_{n\to\infty}\frac{\log\log n}{\log n} = 0", [], "proved supported"),
    ],
)
def test_trap(claim, givens, statuses):
    *_, verdict = examine(claim, tuple(givens), 120)
    assert verdict.status in statuses.split() and not verdict.faults, verdict
