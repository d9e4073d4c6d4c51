"""Skewness keeps its name in a derivation, and has no value without a spread and a third moment."""

import pytest

import lemmata


def test_a_derivation_starts_from_the_name():
    answer = lemmata.derive(r"\mathrm{Skew}(X)", given=[r"X \sim \mathrm{Poisson}(r)"])
    assert "Skew(X) = E[(X - E[X])³]/Var(X)^(3/2)" in str(answer)


@pytest.mark.parametrize(
    ("left", "true", "false", "given"),
    [
        (r"\mathrm{Skew}(X)", "2", "r", [r"X \sim \mathrm{Exp}(r)"]),
        (r"\mathrm{Skew}(1 - 2X)", r"-\mathrm{Skew}(X)", r"\mathrm{Skew}(X)", []),
        (r"\mathrm{Skew}(X \mid Y)", "2", "2 Y", [r"Y \sim U(1, 2)", r"X \mid Y \sim \mathrm{Exp}(Y)"]),
    ],
)
def test_a_skewness_and_its_twin(left, true, false, given):
    assert lemmata.verify(f"{left} = {true}", given=given).status == "proved"
    assert lemmata.verify(f"{left} = {false}", given=given).status == "refuted"


@pytest.mark.parametrize("law", ["t_3", r"\mathrm{Bern}(1)"])
@pytest.mark.parametrize("right", ["0", r"\mathrm{Skew}(X)"])
def test_a_skewness_with_no_value_is_not_confirmed(law, right):
    verdict = lemmata.verify(rf"\mathrm{{Skew}}(X) = {right}", given=[rf"X \sim {law}"])
    assert verdict.status not in ("proved", "supported")
