"""The first stage: trees, statements, positions and limits."""

from __future__ import annotations

import subprocess
import sys

import pytest

from lemmata.reading import (
    MAX_DEPTH,
    MAX_LENGTH,
    Unreadable,
    classify,
    links,
    names,
    parse,
    statements,
    subjects,
)
from lemmata.syntax.tree import Group, Sum


def test_parsing_imports_no_sympy():
    code = "import sys, lemmata.reading as r; r.classify(r.parse('x = 1')); sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("X ∼ 𝒩(μ, σ²)", r"X \sim \mathcal{N}(\mu, \sigma^2)"),
        ("X ~ N(mu, sigma^2)", r"X \sim N(\mu, \sigma^2)"),
        ("x̄ ≤ Σ₁⁻¹", r"\bar{x} \le \Sigma_1^{-1}"),
        ("ŷ＝f（x，𝐰）", r"\hat y = f(x, \mathbf{w})"),
        (r"$$ a = b \; . $$", "a = b"),
        (
            r"\begin{aligned} a &= b \label{eq:a-(1)} \\ &\quad + c \\[2pt] &= d \end{aligned}",
            "a = b + c = d",
        ),
        (r"\Big( \tfrac12 \Big) \left[ x \right]", r"(\frac{1}{2})[x]"),
        (r"{n \choose k} {a \over b}", r"\binom nk \frac ab"),
        ("x^2_i", "x_i^2"),
        (r"\hat{\boldsymbol\beta}_1", r"\bm{\hat{\beta_1}}"),
        (r"A^{\mathrm{T}}", r"A^\intercal"),
        ("||x||", r"\left\lVert x \right\rVert"),
        (r"p\left(x \middle| y\right)", r"p\left(\left. x \right| y\right)"),
        (r"\underset{w}{\operatorname{arg\,max}} w", r"\arg\max_w w"),
    ],
)
def test_spellings_of_one_formula_give_one_tree(text, same):
    assert parse(text) == parse(same)


@pytest.mark.parametrize(
    ("text", "position", "expected"),
    [
        ("x ( x + 1", 9, "closing )"),
        ("a + = b", 4, "a number"),
        ("a = b)", 5, "end of the formula"),
        (r"a = \foo b", 4, r"\foo"),
        (r"\int_0^1 x = 1", 11, "differential"),
        (r"\frac{d^2 f}{dx} = 1", 0, "same order"),
        ("2 3 = 6", 2, "operator"),
        ("", 0, "a number"),
    ],
)
def test_an_error_says_where_and_what(text, position, expected):
    with pytest.raises(Unreadable) as caught:
        parse(text)
    assert caught.value.position == position
    assert expected in caught.value.expected
    assert str(caught.value).endswith("\n" + " " * position + "^")


@pytest.mark.parametrize(
    "text", ["(" * 5000, "|" * 5000, "-" * 5000 + "x", "x" + "!" * 5000, "x/" * 4000 + "x"]
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(Unreadable, match=f"{MAX_DEPTH} deep"):
        parse(text)


def test_the_limits_are_as_stated():
    assert isinstance(parse("(" * (MAX_DEPTH - 1) + "x" + ")" * (MAX_DEPTH - 1)), Group)
    assert isinstance(parse("x" + "+x" * (MAX_LENGTH // 2 - 1)), Sum)
    with pytest.raises(Unreadable, match="characters"):
        parse("x" * (MAX_LENGTH + 1))


def test_a_chain_gives_each_sign_its_position():
    (chain,) = statements(parse(r"a = b \le c"))
    assert [(link.args[1].text, link.args[1].start) for link in links(chain)] == [("=", 2), ("<=", 6)]


@pytest.mark.parametrize(
    ("text", "kinds", "introduced"),
    [
        (r"x_1, \dots, x_n \mid \mu, v \overset{iid}{\sim} N(\mu, v)", ["law"], {"x"}),
        (r"y_i = a + b x_i, \quad i = 1, \dots, n", ["definition"], {"y"}),
        (r"f(x) = x^2, \; a, b \in \mathbb{R}", ["definition"], {"f"}),
        (r"a = 1, \quad X \perp Y \mid Z", ["definition", "independence"], {"a"}),
        (r"A = A^T \quad \text{and} \quad A \succ 0", ["constraint", "constraint"], set()),
        (r"u, v \in \mathbb{R}^n", ["domain"], {"u", "v"}),
        ("E[X] = 0", ["constraint"], set()),
        ("x + y", ["expression"], set()),
    ],
)
def test_statements_are_split_and_classified(text, kinds, introduced):
    found = statements(parse(text))
    assert [classify(each) for each in found] == kinds
    assert set().union(*map(subjects, found)) == introduced


def test_names_keep_fonts_and_accents():
    assert names(parse(r"\hat\mu_k + \mathbf{x}^\top x")) == {"muhat", "k", "xbold", "x"}
