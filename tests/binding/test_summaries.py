"""Odds, CV and IQR hold in their usual sense, and leave other uses of those names alone."""

import pytest

from lemmata.reading import Unreadable, read_claim
from numeric.evidence import Effort, judge

EXPONENTIAL = r"X \sim \mathrm{Exp}(r)"


def status(claim, givens):
    reading = read_claim(claim, givens)
    return judge(reading.claims[0], reading.model, effort=Effort.QUICK).status


@pytest.mark.parametrize(
    ("left", "true", "false", "givens"),
    [
        (r"\mathrm{CV}(X)", "1", "1/r", [EXPONENTIAL]),
        (r"\mathrm{CV}(X + 1/r)^2", "1/4", "1/2", [EXPONENTIAL]),
        (r"2 \mathrm{IQR}(X)", r"\log(9)/r", r"\log(4)/r", [EXPONENTIAL]),
        (r"\mathrm{odds}(X < 1)", "e^r - 1", "e^r", [EXPONENTIAL]),
        (
            r"\mathrm{odds}(A \mid B)",
            r"\frac{P(B \mid A)}{P(B \mid A^c)} \mathrm{odds}(A)",
            r"\frac{P(B \mid A^c)}{P(B \mid A)} \mathrm{odds}(A)",
            [],
        ),
        (r"\mathrm{CV}(X)", "1/r", "1", [EXPONENTIAL, r"\mathrm{CV}(X) = \mathrm{Var}(X)/E[X]"]),
        (r"\mathrm{odds}(1/4)", "3", "1/3", [r"\mathrm{odds}(p) = (1 - p)/p"]),
    ],
)
def test_a_summary_and_its_twin(left, true, false, givens):
    assert status(f"{left} = {true}", givens) == "supported"
    assert status(f"{left} = {false}", givens) == "refuted"


@pytest.mark.parametrize("claim", [r"\mathrm{CV}(\lambda) = 1", r"\mathrm{odds}(p) = 1"])
def test_a_summary_of_a_number_is_not_guessed(claim):
    with pytest.raises(Unreadable):
        read_claim(claim, [])
