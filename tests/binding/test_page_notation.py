"""Notation that pages use more than single claims do."""

import pytest

from lemmata.reading import parse, read_claim
from numeric.evidence import judge


@pytest.mark.parametrize(
    "claim, givens, wrong",
    [
        (r"C_n^k = \frac{n!}{k! (n #k)!}", [r"k \in \{0, \dots, n\}", r"n \in \mathbb{N}"], "+"),
        (r"\sum_{i=1}^n (y_i - m)^2 = y^T y # 2 n \bar{y} m + n m^2", [], "+"),
        (r"\vec{v}^T \vec{v} # \sum_{k=1}^K v_k^2 = 0", [], "+"),
        (r"p(p) = 6 p^{1} (1 #p)", [r"p(p) = \mathrm{Beta}(p; 2, 2)", "0 < p < 1"], "+"),
        (r"Bin(1 \mid p, N) = N p (1-p)^{N #1}", [], "+"),
    ],
)
def test_true_and_false_twins(claim, givens, wrong):
    readings = [read_claim(claim.replace("#", sign), givens) for sign in ("-", wrong)]
    true, false = (judge(each.claims[0], each.model).status for each in readings)
    assert (true, false != "supported") == ("supported", True)


def test_letters_known_to_be_matrices_do_not_commute():
    reading = read_claim("A B = B A", matrices=[parse("A"), parse("B")])
    assert reading.claims[0].lhs.is_Matrix
