"""A claim that needs a condition which its givens lack is `conditional`, and the condition is named."""

import json

import pytest

import lemmata
from lemmata.cli import main
from lemmata.deciding import examine

LIMIT = r"\lim_{n\to\infty} r^n = 0"
EXPONENTIAL = r"X \sim \mathrm{Exp}(\lambda)"


def verdict_of(claim, *givens):
    *_, verdict = examine(claim, givens, 120)
    assert not verdict.faults
    return verdict


@pytest.mark.parametrize(
    "claim, givens, conditions",
    [
        (LIMIT, [], ["|r| < 1"]),
        (LIMIT, ["r < 1"], ["|r| < 1"]),
        (r"\sum_{k=0}^\infty (x/3)^k = \frac{3}{3-x}", [], ["|x| < 3"]),
        (r"\mathrm{Var}(X) = \frac{\nu}{\nu-2}", [r"X \sim t_\nu", r"\nu > 1.9"], ["ν > 2"]),
        (r"\min_x (ax^2+bx) = -b^2/(4a)", [], ["a > 0"]),
        (r"\int_{-\infty}^\infty e^{-ax^2} dx = \sqrt{\pi/a}", [], ["a > 0"]),
        (r"\log(x^2) = 2\log x", [], ["x > 0"]),
        (r"e^{\log(x + 5000)} = x + 5000", [], ["x > -5000"]),
        (r"\int_0^\infty e^{-ax}\cos x\, dx = \frac{a}{a^2+1}", [], ["a > 0"]),
        (r"\log(xy) = \log x + \log y", [], ["x > 0", "y > 0"]),
        (r"f_X(x) = \lambda e^{-\lambda x}", [EXPONENTIAL], ["x ≥ 0"]),
        (r"\binom{n}{k} = \frac{n!}{k!(n-k)!}", [r"n, k \in \mathbb{N}"], ["n ≥ k"]),
        (r"aX \sim \mathrm{Exp}(\lambda/a)", [EXPONENTIAL], ["a > 0"]),
        (r"p(x) = 1/\theta", [r"x \sim U(0, \theta)"], ["x ≤ θ"]),
    ],
)
def test_the_missing_condition_is_named(claim, givens, conditions):
    record = verdict_of(claim, *givens).record()
    assert (record["status"], record["conditions"]) == ("conditional", conditions)


@pytest.mark.parametrize(
    "claim, givens, status",
    [
        (LIMIT, ["|r| < 1"], "proved"),
        (LIMIT, [r"0 \le r \le 1"], "refuted"),
        (r"\sum_{k=0}^\infty x^k = \frac{1}{1+x}", [], "refuted"),
        (r"f_X(x) = e^{-\lambda x}", [EXPONENTIAL], "refuted"),
        (r"P(X \le x) = 1 - e^{-\lambda x}", [EXPONENTIAL], "refuted"),
        (r"\arg\min_{x \ge 0} (x-a)^2 = a", [], "refuted"),
        (r"\log(2x) = \log 2 + \log x", [], "proved"),
        (r"\frac{x^2-1}{x-1} = x+1", [], "proved"),
    ],
)
def test_what_is_not_conditional(claim, givens, status):
    assert verdict_of(claim, *givens).status == status


def test_every_format_names_the_condition(capsys):
    verdict = lemmata.verify(LIMIT, timeout=120)
    assert not verdict and verdict.basis == "proved" and verdict.steps
    assert verdict.reason.startswith("it holds if $|r| < 1$; at $r = 2$ the left side diverges")
    for text in (verdict.text(), verdict.markdown(), verdict.latex()):
        assert text.startswith("conditional") and "< 1" in text
    assert main(["verify", LIMIT, "--format", "json", "--timeout", "120"]) == 0
    assert json.loads(capsys.readouterr().out)["conditions"] == ["|r| < 1"]


def test_a_chain_gathers_the_conditions_of_its_links():
    verdict = verdict_of(r"\log(x^2) = 2\log x = \log x + \log x")
    assert (verdict.status, verdict.conditions) == ("conditional", ("$x > 0$",))


@pytest.mark.parametrize(
    "claim, status",
    [
        (r"\Phi(1.96) = 0.975", "supported"),
        (r"0.975 = \Phi(1.96)", "supported"),
        (r"\Phi(1.96) = 97.5\%", "supported"),
        (r"\Phi(-3) = 1.35 \times 10^{-3}", "supported"),
        (r"\Phi(1.96) = 0.976", "refuted"),
        (r"\Phi(1.96) = 0.975000", "refuted"),
        (r"\Phi(0.5 - 0.45) = 1/2", "refuted"),
        (r"\Phi(1.96) \le 0.975", "refuted"),
        (r"x/3 = 0.3 x", "refuted"),
        (r"0.5^2 = 0.25", "proved"),
    ],
)
def test_a_decimal_answer_is_rounded_to_the_digits_shown(claim, status):
    assert verdict_of(claim).status == status


def test_a_counterexample_has_round_numbers():
    assert verdict_of(r"\frac{|x-40|}{40-x} = 1").counterexample.point == {"x": "50"}


def test_a_counterexample_says_how_far_apart_sides_are_that_print_alike():
    assert r"differ by about $2.7 \times 10^{-7}$" in verdict_of(r"\pi = \frac{355}{113}").reason


def test_a_counterexample_shows_what_the_givens_need():
    assert verdict_of("b = c", "ab = ac").counterexample.point["a"] == "0"


def test_a_counterexample_lies_in_the_support_if_one_does():
    example = verdict_of(r"P(X \le x) = 1 - e^{-x/\lambda}", EXPONENTIAL).counterexample
    assert not example.point["x"].startswith("-")


@pytest.mark.parametrize(
    "claim, conditions",
    [(r"\frac{x^2-1}{x-1} = x+1", ["x ≠ 1"]), (r"\log(2x) = \log 2 + \log x", ["x > 0"]), ("x + x = 2x", [])],
)
def test_a_proved_claim_lists_what_it_takes_for_granted(claim, conditions):
    record = verdict_of(claim).record()
    assert (record["status"], record["conditions"]) == ("proved", conditions)


def test_a_proof_that_only_cites_a_theorem_says_so():
    verdict = verdict_of(r"\sum_{k=0}^n \binom{n}{k} x^k y^{n-k} = (x+y)^n")
    assert "a known result" in verdict.reason and verdict.record()["theorems"] == ["the binomial theorem"]
    assert all("Taken on trust" in text for text in (verdict.text(), verdict.markdown(), verdict.latex()))
