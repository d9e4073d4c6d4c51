import pytest

from lemmata.diagnosis import repairs
from lemmata.documents.mending import mended
from lemmata.documents.statements import statements_of


@pytest.mark.parametrize(
    "wrong, right",
    [
        (r"(a+b)^2 = a^2 - 2ab + b^2", r"(a+b)^2 = a^2 + 2ab + b^2"),
        (r"(a-b)^2 &= a^2 + 2ab + b^2 \label{x}", r"(a-b)^2 &= a^2 - 2ab + b^2 \label{x}"),
        (r"(a+b)^2 = a^2 + 3ab + b^2", r"(a+b)^2 = a^2 + 2ab + b^2"),
        (r"(\alpha+b)^2 = \alpha + 2\alpha b + b^2", r"(\alpha+b)^2 = \alpha^2 + 2\alpha b + b^2"),
        (r"\frac{2a}{2b} + c = c + \frac{b}{a}", r"\frac{2a}{2b} + c = c + \frac{a}{b}"),
    ],
)
def test_a_repair_changes_only_what_is_wrong(run, wrong, right):
    (slip,) = run(text=f"$${wrong}$$").refuted
    assert slip.mended == right
    assert not run(text=f"$${right}$$").refuted


def texts(formula):
    (statement,) = statements_of(0, formula)
    pair = tuple(statement.sides)
    return [
        (each.advice, mended(formula, statement, each)) for each in repairs.edits(pair, {1: pair[0]}, True)
    ]


@pytest.mark.parametrize(
    "formula, advice, expected",
    [
        (r"y = e^x", "change the sign", r"y = e^{-x}"),
        (r"y = 2 n", "add 1", r"y = 2 (n + 1)"),
        (r"y = \frac{1}{n}", "subtract 1", r"y = \frac{1}{(n - 1)}"),
        (r"y = \mathbf{A} \mathbf{x}", "transpose it", r"y = \mathbf{A}^{\top} \mathbf{x}"),
        (r"y = \frac{1}{2\pi}", "take its root", r"y = \frac{1}{\sqrt{2\pi}}"),
        (r"y = \sum_{i=1}^{n} x_i", "start at 0", r"y = \sum_{i=0}^{n} x_i"),
    ],
)
def test_brackets_and_braces_are_added_where_they_are_needed(formula, advice, expected):
    assert expected in [text for said, text in texts(formula) if said == advice]
