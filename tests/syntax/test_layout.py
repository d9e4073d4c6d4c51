"""What only arranges a formula changes nothing, and what cannot be parsed costs only its own term."""

import pytest

from lemmata import verify
from lemmata.reading import Unreadable, parse
from lemmata.syntax.holes import parse_with_holes
from lemmata.syntax.tree import Hole, walk


@pytest.mark.parametrize(
    ("text", "same"),
    [
        (r"a \kern-2pt + \mkern 3mu b \hskip 1em \negthinspace \mathstrut", "a + b"),
        (r"\color<2>[rgb]{1,0,0} a \rule[1pt]{0pt}{2ex} + \tiny b", "a + b"),
        (r"\begin{aligned}[t] a &= b \\[\jot] &= c \end{aligned}", "a = b = c"),
        (r"\begin{array}{rcl} a & = & b \\ & = & c \\ d & \le & e \end{array}", r"a = b = c \quad d \le e"),
        (r"\begin{align} a &= b & c &= d \end{align}", r"a = b \quad c = d"),
        (r"\begin{eqnarray} a &=& b \\ & & + c \\ & & (d + e) \end{eqnarray}", r"a = b + c (d + e)"),
        (r"a = b. \\ = c, \\ \le d", r"a = b = c \le d"),
        (r"a \propto \\ \propto b", r"a \propto b"),
        (r"a = b \text{ (by the rule above)} \\ &= c", "a = b = c"),
        (r"\begin{array}{ll} {1,} & {x > 0} \end{array} a", r"\begin{array}{ll} 1 & x > 0 \end{array} a"),
        (r"\Big{(} a + b \Big{)}^{\,}", "(a + b)"),
        (r"P(A, \text{ and } B)", r"P(A \cap B)"),
        (r"x_1 \cdot\cdot\cdot x_n + \ldots\ldots", r"x_1 \cdots x_n + \dots"),
        (r"\overset{n}{\underset{i=1}{\sum}} x_i", r"\sum_{i=1}^{n} x_i"),
        (r"\underset{i=1}{\overset{n}{\prod}} x_i", r"\prod_{i=1}^{n} x_i"),
        (r"\underset{x \sim p}{{\mathrm E}}[x]", r"E_{x \sim p}[x]"),
        (r"\sum_{\begin{subarray}{c} i > 0 \\ j > i \end{subarray}} x", r"\sum_{i > 0, j > i} x"),
        (r"\underset{n \times p}{X} \overset{\wedge}{b} + \underset{\text{noise}}{e}", r"X \hat{b} + e"),
        (r"a = b \overset{(1)}{\Rightarrow} c = d", r"a = b \Rightarrow c = d"),
        (r"X \dot\sim N(0, 1)", r"X \overset{a}{\sim} N(0, 1)"),
        (r"X \overset{\cdot}{\sim} N(0, 1)", r"X \overset{a}{\sim} N(0, 1)"),
        (r"X \leadsto Y", r"X \overset{d}{\to} Y"),
        (r"X \to_d Y", r"X \overset{d}{\to} Y"),
        (r"X \overset{d}{\Longrightarrow} Y", r"X \overset{d}{\to} Y"),
        (r"P(\mid x \mid > 1 \mid y) = \mid z \mid", r"P(|x| > 1 \mid y) = |z|"),
        (
            r"f = \left\{ \begin{aligned} 1 &, x > 0 \\ 0 &, x < 0 \end{aligned} \right. \\ g = 1",
            r"f = \begin{cases} 1 & x > 0 \\ 0 & x < 0 \end{cases} \quad g = 1",
        ),
        (r"\left\{ \begin{array}{l} a = b \\ c = d \end{array} \right.", r"a = b \quad c = d"),
        (r"\begin{cases} a &= b \\ c &= d \end{cases}", r"a = b \quad c = d"),
        (
            r"a = b \;\;\; c = d ~~~~ e = f \hspace{1cm} g = h \;\; i",
            r"a = b \quad c = d \quad e = f \quad g = h i",
        ),
        (r"a = b \qquad (*) \\ \vdots \\ = c \quad \blacksquare", "a = b = c"),
        (r"\mathrm{I\!P}(A) + {\rm I\!E}[X]", r"\mathbb{P}(A) + \mathbb{E}[X]"),
        (r"x^{*\prime} y \xlongequal{\text{def}} \$5", r"{x^*}' y \overset{def}{=} 5"),
        (r"X \mathrel{\rlap{$\perp$}\mkern2mu{\perp}} Y", r"X \perp Y"),
        (r"x = {}_nC_k \, {}^{m}\mathrm{C}_{j}", r"x = \binom{n}{k} \binom{m}{j}"),
        (r"{}_nP_k", r"(\binom{n}{k} (k)!)"),
        (r"a = b \quad \text{(since } x > 0 \text{)}", r"a = b \text{ where } x > 0"),
        (r"a &= b && \text{because } x > 0 \\ &= c \\ d &= e", r"a = b = c \text{ where } x > 0 \\ d = e"),
        (r"\int_x p(x)", r"\int p(x) dx"),
        (r"\int{p(x) dx}", r"\int p(x) dx"),
        (r"\left(\begin{array}{c} n \\ k \end{array}\right) p^k", r"\binom{n}{k} p^k"),
        (r"\underbrace{a + \dots + a}_{3 \text{ times}}", "(3 (a))"),
        (r"\overbrace{A \cdot A \cdots A}^{\text{$n$ times}}", "((A)^n)"),
    ],
)
def test_spellings_of_one_formula(text, same):
    assert parse(text) == parse(same)


@pytest.mark.parametrize(
    ("text", "other"),
    [
        (r"\begin{pmatrix} a \\ b \end{pmatrix} e^t", r"\binom{a}{b} e^t"),
        (r"\begin{array}{rcll} a & = & b & (1) \end{array}", "a = b (1)"),
        (r"a = 5 \text{ km} \\ = b", "a = 5 = b"),
        (r"y_{\cdot\cdot\cdot}", r"y_{\dots}"),
        (r"\underbrace{a + \dots + b}_{n}", "(n (a))"),
        (r"a = {}_2F_1", "a = F_1"),
        (r"\int_A p(x)", r"\int p(x) dA"),
    ],
)
def test_what_looks_alike_and_is_not(text, other):
    assert parse_with_holes(text) != parse(other)


@pytest.mark.parametrize(
    ("text", "holes"),
    [
        (r"a + b \own c - d = e", [r"b \own c"]),
        (r"\frac{a + \own}{2} = p(\cdot \mid s, ?)", [r"\own", "?"]),
        (r"\int q \log q + c = `r mean(x) + 1`", [r"\int q \log q", "`r mean(x) + 1`"]),
        (r"a = b =", [""]),
        (r"a = b + c", []),
    ],
)
def test_a_hole_covers_one_term(text, holes):
    assert [each.written for each in walk(parse_with_holes(text)) if isinstance(each, Hole)] == holes


def test_holes_are_equal_only_if_they_are_spelled_alike():
    first, same, other = parse_with_holes(r"\own x = \own  x = \own y").sides
    assert first == same != other


def test_brackets_that_do_not_pair_up_leave_no_hole():
    with pytest.raises(Unreadable):
        parse_with_holes("(a + b = c")


MATRIX = r"""\begin{bmatrix} u_1 v_1 & \cdots & u_1 v_n \\ \vdots & \ddots & \vdots \\
    u_i v_1 & \cdots & u_i v_n \\ \vdots & \ddots & \vdots \\ u_m v_1 & \cdots & u_m v_n \end{bmatrix}"""


@pytest.mark.parametrize(
    ("true", "false", "givens"),
    [
        (f"{MATRIX} = u v^T", f"{MATRIX} = 2 u v^T", [r"u \in \mathbb{R}^m", r"v \in \mathbb{R}^n"]),
        (
            r"x_1 + \dots + x_i + \dots + x_n = \sum_{k=1}^n x_k",
            r"x_1 + \dots + x_i + \dots + x_n = \sum_{k=2}^n x_k",
            [],
        ),
        (r"(a; b)^T (c; d) = ac + bd", r"(a; b)^T (c; d) = ad + bc", []),
        (
            r"\begin{bmatrix} 1, t \end{bmatrix} (a; b) = a + tb",
            r"\begin{bmatrix} 1, t \end{bmatrix} (a; b) = at + b",
            [],
        ),
    ],
)
def test_arrays_and_runs(true, false, givens):
    assert verify(true, given=givens) and verify(false, given=givens).status == "refuted"
