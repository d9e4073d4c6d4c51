import pytest
import sympy as sp

from lemmata.deciding import examine

x = sp.Symbol("x")
A, B = sp.MatrixSymbol("A", 2, 2), sp.MatrixSymbol("B", 2, 2)
SHAPES = (r"A \in \mathbb{R}^{m \times n}", r"x \in \mathbb{R}^n")


@pytest.mark.parametrize(
    "claim, givens, edit",
    [
        (r"\|Ax\|^2 = x^T A A x", SHAPES, "transpose it"),
        (r"(x+1)^2 = x^2 + 2x + 1 = x(x + 2) - 1", (), "change the sign"),
        (r"e^x \le 1 + x", (), "reverse the inequality"),
        (r"\sin(x) = x^5 + 17 y", (), None),
        (sp.Eq((x + 1) ** 2, x**2 - 2 * x + 1), (), "change the sign"),
        (sp.Eq(sp.Transpose(A * B), A.T * B.T, evaluate=False), (), "exchange factors 1 and 2"),
    ],
    ids=range(6),
)
def test_one_edit(claim, givens, edit):
    *_, verdict = examine(claim, givens, 60, explain=True)
    assert verdict.status == "refuted"
    assert (verdict.repair and verdict.repair.edit) == edit


@pytest.mark.parametrize(
    "claim, givens, hypothesis",
    [
        (r"P(X > k) = (1-p)^k", [r"X \sim \mathrm{Geom}(p)"], r"$k = 0, 1, 2, \dots$"),
        (r"\sqrt{x^2} = x", [], "$x > 0$"),
        (r"-\sum_{i=1}^n p_i \log p_i \le \log n", [], "the $p_i$ are positive and sum to 1"),
        (r"E[XY] = E[X] E[Y]", [], "$X$ and $Y$ are independent"),
        (r"\nabla_x x^T A x = 2 A x", [r"A \in \mathbb{R}^{n \times n}"], "$A$ is symmetric"),
        (r"(a + b)^2 = a^2 + b^2", [], None),
    ],
    ids=range(6),
)
def test_an_unstated_hypothesis(claim, givens, hypothesis):
    *_, verdict = examine(claim, givens, 60, explain=True)
    assert verdict.status == "refuted"
    assert verdict.conventions == ((hypothesis,) if hypothesis else ())
