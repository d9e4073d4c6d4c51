"""Givens and notation that are easy to read as something else."""

from pathlib import Path

import pytest
import sympy as sp

import lemmata

LINES = Path(__file__).with_name("misreadings.txt").read_text(encoding="utf-8").splitlines()
CASES = {number: line for number, line in enumerate(LINES, 1) if not line.startswith("#")}
ACCEPTED, OPEN = {"proved", "supported", "conditional"}, {"undecided", "unreadable"}
ALLOWED = {"true": ACCEPTED, "false": {"refuted"}, "true?": ACCEPTED | OPEN, "false?": {"refuted", *OPEN}}


@pytest.mark.parametrize("number", CASES, ids="line {}".format)
def test_verdict(number):
    outcome, claim, givens = f"{CASES[number]} ".split(" || ")
    verdict = lemmata.verify(claim, [each for each in givens.split(" @ ") if each.strip()])
    assert verdict.status in ALLOWED[outcome] and not verdict.faults, verdict.reason


def test_a_verdict_says_which_reading_holds_and_which_given_would_settle_it():
    claim, model = r"\mathrm{Var}(Y) = b^2 \mathrm{Var}(X)", r"Y = a + bX + \varepsilon"
    verdict = lemmata.verify(claim, [model])
    assert verdict.status == "undecided"
    assert "fails if epsilon is read as a random variable" in verdict.reason
    assert "epsilon is constant" in verdict.reason
    assert lemmata.verify(claim, [model, r"\varepsilon \text{ is constant}"]).status == "proved"
    assert lemmata.verify(claim, [model, r"\varepsilon \text{ is random}"]).status == "refuted"


def test_a_law_that_does_not_follow_from_the_others_settles_nothing():
    givens = [r"X_1, \dots, X_n \sim N(\mu, 1)", r"\bar X \sim N(0, 1/n)"]
    assert [lemmata.verify(f"E[X_1] = {each}", givens).status for each in ("0", r"\mu")] == ["undecided"] * 2


@pytest.mark.parametrize(
    ("query", "givens", "result"),
    [
        (
            r"E[\theta]",
            [r"\theta \sim U(0, 1)", r"k \mid \theta \sim \mathrm{Bin}(10, \theta)", "k = 9"],
            "5/6",
        ),
        (r"\mathrm{Var}(N(1))", [r"N(t) \sim \mathrm{Poisson}(\lambda t)"], "lambda"),
        ("E[X + K]", [r"X \sim N(0, 1)"], "K"),
        (
            "E[X]",
            [r"X \sim \mathrm{Pow}(a, b)", r"\mathrm{Pow}(x \mid a, b) = a x^{a-1}/b^a, 0 < x < b"],
            "a*b/(a + 1)",
        ),
    ],
)
def test_answer(query, givens, result):
    assert str(sp.factor(lemmata.derive(query, givens).result)) == result


def test_the_class_of_a_mixture_depends_on_what_was_drawn_from_it():
    givens = [r"z \sim \mathrm{Cat}(\pi_1, \dots, \pi_K)", r"x \mid z = k \sim N(\mu_k, 1)"]
    f = lemmata.derive(r"P(z = k \mid x)", givens).function()
    assert f(pi=[0.5, 0.5], mu=[0, 2], x=2, k=2) == pytest.approx(1 / (1 + sp.exp(-2).evalf()))


@pytest.mark.parametrize(
    ("query", "givens"),
    [("E[X]", []), ("x + y", []), (r"\mathrm{Var}(X + \varepsilon)", [r"X \sim N(0, 1)"])],
)
def test_derive_returns_neither_its_question_nor_a_guess(query, givens):
    assert lemmata.derive(query, givens).status == "undecided"
