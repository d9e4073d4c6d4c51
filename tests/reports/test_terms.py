"""Terms are set as people write them."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
import sympy as sp
from sympy import Add, Eq, MatrixSymbol, Mul, Pow, Rational, Tuple, exp, log, oo, pi, sqrt

from derivations import laws
from derivations import terms as t
from derivations.typeset import latex, plain, plain_prose
from derivations.typeset.breaking import broken, width
from derivations.typeset.styles import Latex
from derivations.typeset.vetting import is_known_math
from reports.mathml import mathml

a, b, x, y, i, j, k, n, N = t.symbols("a b x y i j k n N")
mu, sigma, rho, alpha, beta, theta, variance = t.symbols("mu sigma rho alpha beta theta sigma^2")
X, Y = t.symbols("X Y")
xs = t.Family("x")
A, Sigma = MatrixSymbol("A", n, n), MatrixSymbol("Sigma", n, n)
u, m = t.vector("u", n), t.vector("mu", n)
total = t.SumOver(xs[i], i, 1, N)
sample = t.Each(xs[i], i, 1, N)
SUM = r"\sum_{i=1}^{N}"

BOOK = [
    ((xs[i] - mu) ** 2, r"(x_i - \mu)^2"),
    ((N - 1) / N * sigma**2, r"\frac{N - 1}{N}\sigma^2"),
    (sigma**2 / N, r"\frac{\sigma^2}{N}"),
    (1 - rho**2, r"1 - \rho^2"),
    (total / N, rf"\frac{{1}}{{N}}{SUM} x_i"),
    (sqrt(2 * pi), r"\sqrt{2\pi}"),
    (
        laws.Normal(mu, variance).density(x),
        r"\frac{1}{\sqrt{2\pi\sigma^2}}\exp\left(-\frac{(x - \mu)^2}{2\sigma^2}\right)",
    ),
    (laws.Beta(k + alpha, N - k + beta), r"\mathrm{Beta}(\alpha + k,\; \beta + N - k)"),
    (sp.expand((x + y) ** 2), "x^2 + 2xy + y^2"),
    ((n + 1) / 2, r"\frac{n + 1}{2}"),
    (1 / (1 + exp(-x)), r"\frac{1}{1 + e^{-x}}"),
    (variance**2, r"\sigma^4"),
    (k * log(theta) + (N - k) * log(1 - theta), r"k\log\theta + (N - k)\log(1 - \theta)"),
    (t.Expect(X**2) - t.Expect(X) ** 2, r"\mathbb{E}[X^2] - \mathbb{E}[X]^2"),
    # An operator's reach is never in doubt.
    (t.SumOver(xs[i] - mu, i, 1, N), rf"{SUM} (x_i - \mu)"),
    (total - mu, rf"{SUM} x_i - \mu"),
    (total**2, rf"\left({SUM} x_i\right)^2"),
    (total * t.SumOver(xs[i] ** 2, i, 1, N), rf"\left({SUM} x_i^2\right){SUM} x_i"),
    (log(x) * log(y), r"\log(x)\log y"),
    (log(x) ** 2, r"(\log x)^2"),
    (log(x * y), r"\log(xy)"),
    (t.Deriv(x * y, x), r"\frac{\partial}{\partial x} [xy]"),
    (t.Deriv(t.Deriv(exp(x), x), x), r"\frac{d^2}{dx^2} e^x"),
    (Pow(-2, x), "(-2)^x"),
    (Pow(Rational(1, 2), x), r"\left(\frac{1}{2}\right)^x"),
    (x ** (1 / (a * b)), "x^{1/(ab)}"),
    (2 * 3**x, r"2 \cdot 3^x"),
    # Matrices
    (sp.Trace(sp.MatMul(sp.Transpose(u - m), Sigma.I, u - m)), r"(u - \mu)^{\top}\Sigma^{-1}(u - \mu)"),
    (sp.Trace(A), r"\operatorname{tr}(A)"),
    (sp.Trace(u.T * u) ** 2, r"(u^{\top}u)^2"),
    (log(sp.Determinant(Sigma)), r"\log\det\Sigma"),
    (A[i - 1, j - 1], "A_{ij}"),
    (t.component(u, 2), "u_2"),
    (sp.ImmutableMatrix([[1, rho], [rho, 1]]), r"\begin{pmatrix} 1 & \rho \\ \rho & 1 \end{pmatrix}"),
    (t.Norm(A, 2), r"\|A\|_F"),
    # Binders and probability
    (t.IntegralOver(x + 1, x, 0, oo), r"\int_{0}^{\infty} (x + 1) \, dx"),
    (t.LimitOf(1 / x, x, 0, 1), r"\lim_{x \to 0^+} \frac{1}{x}"),
    (
        t.ArgMax(t.Density(sample, sample), theta, 0, 1),
        r"\operatorname*{arg\,max}_{0 < \theta < 1} p(x_1, \dots, x_N)",
    ),
    (t.OrderStatistic(sample, k), "x_{(k)}"),
    (t.Density(Y, x), "p_Y(x)"),
    (t.Density(x, x, given=Eq(theta, t.value_of(theta))), r"p(x \mid \theta)"),
    (t.Probability(sp.And(X > 0, X <= 1)), r"P(0 < X \leq 1)"),
    (t.indicator(x > 0), r"\mathbf{1}\{x > 0\}"),
    (t.Entropy(Y, given=X), r"H(Y \mid X)"),
    (t.MutualInformation(X, Y), "I(X; Y)"),
    (t.DensityOf(laws.Normal(0, 1), x), r"\mathcal{N}(x \mid 0, 1)"),
    (t.At(t.Deriv(y, x), x, 0), r"\left.\frac{\partial y}{\partial x}\right|_{x = 0}"),
    # Statements
    (t.Claim(t.LawOf(X, given=Y), "=", laws.Poisson(Y)), r"X \mid Y \sim \mathrm{Poisson}(Y)"),
    (
        t.Draw(xs[i], laws.Normal(0, 1), ((i, 1, N),)),
        r"x_1, \dots, x_N \overset{\mathrm{iid}}{\sim} \mathcal{N}(0, 1)",
    ),
    (t.Draw(X, laws.Written(t.Formula(2 * x, x), 0, 1)), r"p_X(x) = 2x, \quad 0 < x < 1"),
    (t.Definition(t.symbol("xbar"), total / N), rf"\bar{{x}} := \frac{{1}}{{N}}{SUM} x_i"),
    (t.Every(xs[i] > 0, i), r"x_i > 0 \text{ for all } i"),
    (t.Independent(Tuple(X), Tuple(Y), Tuple(theta)), r"X \perp Y \mid \theta"),
]
ODD_NAMES = [
    r"\input{x}",
    "a%b",
    "x_{",
    "x^}",
    "a b$",
    "x_\\end",
    "<b>&",
    "变量",
    "x_1_2^a^b",
    "",
    "^^5c",
    "#",
]
LONG = [
    sp.expand((a + b + x + y) ** 4),
    exp(sp.expand((a + b + x + 1 / y) ** 3)),
    sp.expand((a + b + x) ** 4) / sp.expand((a + y + x) ** 4),
    sqrt(sp.expand((a + b + x) ** 5)) * t.Expect(X),
    Mul(*(laws.Normal(mu, variance).density(xs[each]) for each in range(1, 4)), evaluate=False),
]


@pytest.mark.parametrize(("term", "expected"), BOOK, ids=range(len(BOOK)))
def test_set_as_in_a_book(term, expected):
    assert latex(term) == expected
    assert is_known_math(expected)
    assert "\\" not in plain(term) + "".join(ElementTree.fromstring(mathml(expected)).itertext())


def test_a_written_term_keeps_its_order():
    assert latex(Add(x, -x, evaluate=False)) == "x - x"
    assert latex(Add(1, x, evaluate=False), written=True) == "1 + x"
    assert latex(Mul(x, Pow(x, -1, evaluate=False), evaluate=False), written=True) == r"\frac{x}{x}"
    assert latex(Mul(x, 2, evaluate=False)) == r"x \cdot 2"
    assert latex(Add(a, Mul(-1, x + 1, evaluate=False), evaluate=False)) == "a - (x + 1)"
    assert latex(Rational(196, 100), written=True) == "1.96"


def test_a_tower_is_not_computed():
    tower = sp.Integer(9)
    for _ in range(4):
        tower = Pow(9, tower, evaluate=False)
    assert latex(Add(tower, 1, evaluate=False)) == "9^{9^{9^{9^9}}} + 1"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("thetahat_MLE", r"\hat{\theta}_{\mathrm{MLE}}"),
        ("mubold_0", r"\boldsymbol{\mu}_0"),
        ("xprime", "x'"),
        ("f_*", "f_*"),
        ("sigma_x^2", r"\sigma_x^2"),
        ("theta@", r"\theta"),
        ("rate", r"\mathrm{rate}"),
    ],
)
def test_names(name, expected):
    assert latex(t.symbol(name)) == expected


@pytest.mark.parametrize("name", ODD_NAMES)
def test_any_name_stays_text(name):
    tex = latex(t.symbol(name) ** 2)
    assert is_known_math(tex)
    assert not list(ElementTree.fromstring(mathml(tex)).iter("b"))


@pytest.mark.parametrize(
    "prose", [r"$\input{x}$", r"\input{x}", "$^^5cinput$", "$x}$ {", r"$\begin{document}$"]
)
def test_prose_cannot_carry_commands(prose):
    tex = Latex().prose(prose)
    assert set(re.findall(r"\\[a-z]+", tex)) <= {r"\backslash"} and "^^" not in tex


def test_plain_text():
    assert plain(t.SumOver((xs[i] - mu) ** 2, i, 1, N) / N) == "(1/N) Σᵢ₌₁ᴺ (xᵢ - μ)²"
    assert plain(sigma**2 / (2 * N)) == "σ²/(2N)"
    assert plain(log(b / sp.gamma(a))) == "log(b/Γ(a))"
    assert plain(x / (a * b)) == "x/(ab)"
    assert plain((a + b) / sqrt(2 * pi)) == "(a + b)/√(2π)"
    assert plain_prose(r"if $|\rho| \le 1$ then") == "if |ρ| ≤ 1 then"


@pytest.mark.parametrize("term", LONG, ids=range(len(LONG)))
def test_long_formulas_break_into_balanced_pieces(term):
    pieces = broken(latex(term), 28)
    assert len(pieces) > 1
    assert all(width(piece) <= 31 and piece.count(r"\left") == piece.count(r"\right") for piece in pieces)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_tex_accepts_everything_and_is_no_wider_than_estimated(tmp_path):
    formulas = [tex for _, tex in BOOK] + [latex(t.symbol(name)) for name in ODD_NAMES]
    formulas += [piece for term in LONG for piece in broken(latex(term), 28)]
    boxes = (rf"\setbox0\hbox{{$\displaystyle {tex}$}}\typeout{{width \the\wd0}}" for tex in formulas)
    head = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "all.tex").write_text("\n".join([head, *boxes, r"\end{document}"]))
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout[-500:]
    ems = [float(points) / 10 for points in re.findall(r"width ([\d.]+)pt", run.stdout)]
    assert [(tex, em) for tex, em in zip(formulas, ems, strict=True) if em > width(tex) * 1.03 + 0.7] == []


def test_an_outer_product_needs_no_dot():
    root = sp.MatrixSymbol("L", 2, 2)
    assert latex(sp.MatMul(root, root.T)) == r"LL^{\top}"


def test_no_break_splits_the_sign_of_a_definition():
    pieces = broken(r"k(x, y, z) := \exp\left(a + b + c\right)", 8, flowing=True)
    assert len(pieces) > 1 and any(":=" in piece for piece in pieces)
