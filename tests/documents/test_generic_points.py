"""What holds only at the special points that are easiest to evaluate is not confirmed."""

import pytest

TWINS = [
    (r"\|x + y\| = \|x\| + \|y\|", r"\|x + y\|^2 = \|x\|^2 + 2 \langle x, y \rangle + \|y\|^2"),
    (r"\|x\|_1 = \|x\|_2", r"\|x\|_2^2 = \langle x, x \rangle"),
    (r"\sum_{i=1}^n x_i = \sum_{i=1}^m x_i", r"\sum_{i=1}^n x_i = \sum_{j=1}^n x_j"),
    (r"\sum_{k=0}^\infty a_k = \sum_{k=0}^4 a_k", r"\sum_{k=5}^\infty a_k = a_5 + \sum_{k=6}^\infty a_k"),
    (r"\sum_{x \in A} f(x) = \sum_{y \in B} f(y)", r"\sum_{x \in A} f(x) = \sum_{y \in A} f(y)"),
    (r"\max_{x \in A} f(x) = \max_{x \in B} f(x)", r"\max_{x \in A} 2 f(x) = 2 \max_{x \in A} f(x)"),
]


@pytest.mark.parametrize(("wrong", "right"), TWINS)
def test_only_the_true_twin_is_confirmed(run, wrong, right):
    statuses = [each.status for text in (wrong, right) for each in run(text=f"$${text}$$", name="a.md")]
    assert [each in ("proved", "supported") for each in statuses] == [False, True]
