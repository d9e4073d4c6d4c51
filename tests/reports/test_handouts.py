"""A solution takes the route that a book takes, and what is printed of it is true."""

import re
from collections import Counter
from functools import cache

import pytest

from derivations.tactics import exposition, prove, solve
from derivations.tactics.exposition.writer import move, restate
from derivations.terms import Expect
from derivations.typeset import derivation_text, lines, plain
from derivations.typeset.effort import cost_of_reading
from derivations.typeset.vetting import is_known_math
from lemmata import verify
from lemmata.reading import read_claim, read_query
from tests.reports.reading_back import EXERCISES, printed_claims, solution, status_of

SAMPLE = EXERCISES[::16]
NORMAL, UNIFORM, EXPONENTIAL = (
    rf"X_1,\dots,X_n \overset{{iid}}{{\sim}} {law}"
    for law in (r"N(\mu,\sigma^2)", r"U(0,\theta)", r"\mathrm{Exp}(\lambda)")
)
POISSON = r"X \sim \mathrm{Poisson}(\lambda)"
solved = cache(solution)


def text_of(query, *given):
    return derivation_text(solved(query, given), 400)


@pytest.mark.parametrize(
    ("query", "given", "seen", "unseen"),
    [
        (r"I(\lambda)", [POISSON], ["X log λ", "the variance of the Poisson law"], ["Σ"]),
        ("E[X]", [POISSON], ["put j = x - 1"], ["the mean of the Poisson law"]),
        ("E[X_{(n)}]", [UNIFORM], ["for 0 < x < θ", "P(X₁ ≤ x)ⁿ"], ["∞", "E[0]", "C(n, n)"]),
        (r"E[(c\bar X - \mu)^2]", [NORMAL], ["Var(X̄)", "a sample mean"], ["∫"]),
        (r"P(\bar X > c)", [NORMAL], ["X̄ ~ N(μ, σ²/n)"], ["1{", "∫"]),
        ("E[S]", [NORMAL, r"S^2 = \frac{1}{n-1}\sum_{i=1}^n (X_i - \bar X)^2"], ["χ²(n - 1)    Cochran"], []),
        (r"\arg\max_\mu p(X_1,\dots,X_n)", [NORMAL], ["Write X̄", "ℓ′(μ)", "= X̄"], ["sigma"]),
        (
            r"\frac{\partial L}{\partial a}",
            [r"y = \sigma(a)", r"L = -t\log y - (1-t)\log(1-y)"],
            ["y(1 - y)", "= y - t"],
            [],
        ),
        (
            r"E[\theta \mid k]",
            [r"\theta \sim \mathrm{Beta}(a,b)", r"k \mid \theta \sim \mathrm{Bin}(n,\theta)", "n > 0"],
            ["weighted average", "k/n"],
            ["∫"],
        ),
        (
            r"\mathrm{Var}(X)",
            [r"X \mid a \sim \mathrm{Poisson}(a)", r"a \sim \mathrm{Exp}(b)"],
            ["total variance"],
            ["∫"],
        ),
        (r"P(\bar X > c + z\sigma/\sqrt{n})", [NORMAL], ["standardise"], ["1{", "∫"]),
        (r"\mathrm{Cov}(X_1 - \bar X, \bar X)", [NORMAL], ["Var(X̄)"], ["Var(Σ"]),
        (r"\mathrm{Var}(n X_{(1)})", [EXPONENTIAL], ["X₍₁₎ ~ Exp(nλ)"], ["∫"]),
        ("E[X_{(1)}]", [EXPONENTIAL], ["∫"], []),
        (
            r"E[(W - \sigma^2)^2]",
            [NORMAL, r"W = \sum_{i=1}^n (X_i - \bar X)^2", "n > 1"],
            ["Cochran"],
            ["E[Xᵢ²]"],
        ),
        ("f_Y(y)", [r"X \sim \mathrm{Beta}(a, 1)", r"Y = -\log X"], ["with X = e^(-y)"], ["|-"]),
        ("h(X)", [r"X \sim \mathrm{Laplace}(m, b)"], ["mean absolute deviation"], ["∫"]),
        ("E[|X|]", [r"X \sim N(0, 1)"], ["∫"], ["mean absolute deviation"]),
        ("I(X; Y)", [r"X \sim N(0, 1)", r"Y \mid X \sim N(X, v)"], ["entropy of the normal"], ["E[XY]"]),
        ("I(X; Y)", [r"X \sim N(0, 1)", r"Z \sim N(0, v)", "Y = X + Z"], ["entropy of the normal"], ["Cov"]),
        (r"\log p(X_1,\dots,X_n)", [NORMAL], ["n log σ"], ["(-log"]),
        (r"\mathrm{median}(X)", [r"X \sim \mathrm{Exp}(a)"], ["F_X⁻¹(1/2)"], ["inf"]),
        (
            r"\arg\max_b p(y_1,\dots,y_n)",
            [r"y_i \sim \mathrm{Poisson}(b x_i), \quad i = 1,\dots,n", "x_i > 0", "b > 0"],
            ["y\u0304/x\u0304"],
            [],
        ),
        (
            r"\arg\max_{\theta} p(\theta \mid k)",
            [r"\theta \sim \mathrm{Beta}(2, 2)", r"k \mid \theta \sim \mathrm{Bin}(n, \theta)"],
            ["the mode of the Beta law"],
            ["log"],
        ),
        (
            r"p(w \mid y_1,\dots,y_N)",
            [r"w \sim N(0, 1)", r"y_n \mid w \sim N(w x_n, 1/\beta), \quad n = 1,\dots,N"],
            ["√β"],
            ["yᵢ"],
        ),
        (
            r"P(X = k \mid X + Y = m)",
            [POISSON, r"Y \sim \mathrm{Poisson}(\mu)"],
            ["if k ≤ m; conditional probability", "m ≥ 0 is an integer"],
            ["if k ≤ m; a sum"],
        ),
        (
            r"E[Y \mid X = x]",
            [r"f_{X,Y}(x,y) = x + y, \quad 0 < x < 1, 0 < y < 1"],
            ["p_Y(y | X) ="],
            ["p_Y(y) =", " di"],
        ),
        (
            r"P(z = 1 \mid x)",
            [r"z \sim \mathrm{Bernoulli}(\pi)", r"x \mid z \sim N(z, 1)", r"0 < \pi < 1"],
            ["π is the number", "0 < π < 1"],
            [],
        ),
        ("p(y)", [r"x \sim N(0, 1)", r"y \mid x \sim N(0, 1 - a)", "a < 1"], ["exp(-y²/(2 - 2a))"], []),
    ],
)
def test_the_idea_is_shown_and_the_routine_is_not(query, given, seen, unseen):
    text = text_of(query, *given)
    assert [each for each in seen if each not in text] == [], text
    assert [each for each in unseen if each in text] == [], text


@pytest.mark.parametrize(("query", "given"), SAMPLE)
def test_every_printed_line_reads_back_as_true(query, given):
    derivation = solved(query, given)
    claims = list(printed_claims(derivation))
    statuses = Counter(status_of(claim, (*given, *added)) for claim, added in claims)
    assert not statuses["refuted"] and statuses["supported"]
    for line in lines(derivation):
        assert (
            is_known_math(line.left) and is_known_math(line.right) and (line.reason or line.relation == ":=")
        )
        assert not re.search(r"@|~|\0|bold\}|_\{,|\{,\d|Matrix", line.left + line.right + line.reason)


def test_reading_back_catches_a_false_line():
    derivation = solved(r"I(\lambda)", (POISSON,))
    claim, _ = list(printed_claims(derivation))[-1]
    assert [status_of(each, [POISSON]) for each in (claim, claim + " + 1")] == ["supported", "refuted"]


def test_a_datum_and_a_variable_of_integration_print_differently():
    given = (r"\mu \sim N(0, 1)", r"x \mid \mu \sim N(\mu, 1)")
    reading = read_query(r"\mathrm{KL}(N(m, 1) \| N(x, 2))", given)
    for claim, added in printed_claims(solve(reading.term, reading.model)):
        assert status_of(claim, (*given, *added)) != "refuted", claim


def test_the_written_proof_costs_less_than_the_first_one():
    reading = read_query(r"I(\lambda)", [POISSON])
    first = solve(reading.term, reading.model)
    assert cost_of_reading(solved(r"I(\lambda)", (POISSON,))) < cost_of_reading(first) / 2


def test_a_move_that_proposes_a_false_line_does_no_harm(monkeypatch):
    wrong = move(Expect)(lambda chain, term, context: restate(chain, term, context, term.body * 0 + 7, "so"))
    monkeypatch.setattr(exposition, "_MOVES", (wrong,))
    assert plain(solution("E[X]", [POISSON]).result) == "λ"


def test_a_verdict_never_runs_a_move(monkeypatch):
    monkeypatch.setattr(exposition.Writer, "__call__", lambda *_: pytest.fail("a move was tried"))
    reading = read_claim(r"E[X] = \lambda", [POISSON])
    assert prove(reading.claims[0], reading.model)


def test_each_level_of_detail_shows_more():
    derivation = solved(r"I(\lambda)", (POISSON,))
    brief, normal, full = (lines(derivation, detail) for detail in ("brief", "normal", "full"))
    assert len(brief) < len(normal) < len(full)
    assert brief[-1].right == normal[-1].right == full[-1].right
    assert any(r"\sum" in line.right for line in full)  # the variance that is otherwise quoted


def test_verify_shows_the_written_proof_only_when_asked():
    claim = r"E\left[\left(\frac{\partial}{\partial\lambda}\log p(X)\right)^2\right] = 1/\lambda"
    first, written = (verify(claim, [POISSON], timeout=300, detail=each) for each in (None, "normal"))
    assert first.status == written.status == "proved"
    assert ["the variance of the Poisson law" in str(each) for each in (first, written)] == [False, True]
