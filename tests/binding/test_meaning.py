"""The second stage: what a formula means, given what is said with it."""

import pytest
import sympy as sp

from derivations import terms as t
from derivations.laws import Beta, Binomial, ChiSquare, Gamma, MultivariateNormal, Normal, Poisson, Written
from lemmata.reading import ShapeMismatch, Unreadable, parse, read_claim, read_givens, read_query

a, b, i, j, k, m, n, p, s, x, y, X, Y, Z, mu, sigma, theta = t.symbols(
    "a b i j k m n p s x y X Y Z mu sigma theta"
)
xs = t.Family("x")
A, v = sp.MatrixSymbol("A", n, n), t.vector("v", n)
MATRICES = [r"A \in \mathbb{R}^{n \times n}", r"v \in \mathbb{R}^n"]
SAMPLE = [r"x_1, \dots, x_n \overset{\text{iid}}{\sim} N(\mu, \sigma^2)"]
COIN = [r"\theta \sim \mathrm{Beta}(a, b)", r"k \mid \theta \sim \mathrm{Bin}(n, \theta)"]


def term(text, givens=()):
    return t.evaluated(read_query(text, givens).term)


@pytest.mark.parametrize(
    ("text", "givens", "meaning"),
    [
        ("p(1-p)^2", [], p * (1 - p) ** 2),
        ("n p_1(1-p_2)", [], n * t.symbol("p_1") * (1 - t.symbol("p_2"))),
        ("p_1(x) - p_2(x)", [], t.Call("p_1", x) - t.Call("p_2", x)),
        (r"E[\log X] + \gamma", [r"X \sim Exp(1)"], t.Expect(sp.log(X)) + sp.EulerGamma),
        (r"P(x_1 > a, \dots, x_n > a)", SAMPLE, t.Probability(sp.Gt(t.MinOver(xs[i], i, 1, n), a))),
        ("x_{(2)}", [r"x_1, x_2, x_3 \sim U(0, 1)"], t.OrderStatistic(t.Each(xs[i], i, 1, 3), 2)),
        (r"\arg\min_x x^2 + a|x| + b", [], t.ArgMin(x**2 + a * abs(x) + b, x, -sp.oo, sp.oo)),
        (r"\max_x ax - x^2 + b", [], t.Supremum(a * x - x**2, x, -sp.oo, sp.oo) + b),
        (r"\max_i x_i - \min_i x_i", SAMPLE, t.MaxOver(xs[i], i, 1, n) - t.MinOver(xs[i], i, 1, n)),
        (r"\min_x x^2 + \sum_{i=1}^n ix", [], t.Infimum(x**2 + t.SumOver(i * x, i, 1, n), x, -sp.oo, sp.oo)),
        (r"\lim_{x \to 0} 1 + x", [], t.LimitOf(1 + x, x, 0, 0)),
        ("p(x)", [], t.Density(x, x)),
        (r"\pi e^x", [], sp.pi * sp.exp(x)),
        ("0.25 x", [], x / 4),
        (r"x^2/2\sigma^2", [], x**2 / (2 * sigma**2)),
        (r"1/2 \log x", [], sp.log(x) / 2),
        (r"\ln 2\pi x", [], sp.log(2 * sp.pi * x)),
        (r"\log x \log y", [], sp.log(x) * sp.log(y)),
        (r"\log_2 x", [], sp.log(x) / sp.log(2)),
        (r"\tanh^2 x", [], sp.tanh(x) ** 2),
        ("(2n-1)!!", [], sp.factorial2(2 * n - 1)),
        (r"\psi'(a)", [], sp.polygamma(1, a)),
        ("|x||y|", [], abs(x) * abs(y)),
        ("(x-a)^+", [], sp.Max(x - a, 0)),
        ("|A|", MATRICES, sp.Determinant(A)),
        ("v'Av", MATRICES, sp.Trace(v.T * A * v)),
        ("I + A", MATRICES, sp.MatAdd(sp.Identity(n), A)),
        ("A_{12}", MATRICES, A[0, 1]),
        (r"\nabla_v^2 \|v\|", MATRICES, t.Deriv(t.Deriv(t.Norm(v, 2), v), v)),
        (r"\gamma^T + T", [], t.symbol("gamma") ** t.symbol("T") + t.symbol("T")),
        ("x_1 + x_2", [], t.symbol("x_1") + t.symbol("x_2")),
        ("x_1 + x_2", SAMPLE, xs[1] + xs[2]),
        (r"\sum_{i=1}^n x_i - b", [], t.SumOver(xs[i], i, 1, n) - b),
        (r"\sum_i x^{(i)}", SAMPLE, t.SumOver(xs[i], i, 1, n)),
        (r"\sum_{i<j} x_i x_j", SAMPLE, t.SumOver(t.SumOver(xs[i] * xs[j], j, i + 1, n), i, 1, n)),
        (
            r"\sum_{i,j} B_{ij}",
            [r"B \in \mathbb{R}^{m \times n}"],
            t.SumOver(t.SumOver(sp.MatrixSymbol("B", m, n)[i - 1, j - 1], j, 1, n), i, 1, m),
        ),
        (r"x_1 + x_2 + \cdots + x_n", [], t.SumOver(xs[i], i, 1, n)),
        (r"1 + 3 + \dots + (2n-1)", [], t.SumOver(2 * i + 1, i, 0, n - 1)),
        (r"1 + x + x^2 + \cdots", [], t.SumOver(x**i, i, 0, sp.oo)),
        (r"n(n-1)\cdots(n-k+1)", [], t.ProductOver(n - i, i, 0, k - 1)),
        ("x_{(k)}", SAMPLE, t.OrderStatistic(t.Each(xs[i], i, 1, n), k)),
        (r"\int_0^1 \frac{dx}{1+x}", [], t.IntegralOver(1 / (1 + x), x, 0, 1)),
        (r"\int_0^1 x + 1 \,dx", [], t.IntegralOver(x + 1, x, 0, 1)),
        (r"\int_0^1\int_0^x y\,dy\,dx", [], t.IntegralOver(t.IntegralOver(y, y, 0, x), x, 0, 1)),
        (r"\lim_{x \to 0^+} x", [], t.LimitOf(x, x, 0, 1)),
        (r"\left.\frac{d}{dx} x^3\right|_{x=0}", [], t.At(t.Deriv(x**3, x), x, 0)),
        ("f'(0)", ["f(y) = y^2"], t.At(t.Deriv(t.Call("f", x), x), x, 0)),
        (r"\arg\max_{p \in (0,1)} p", [], t.ArgMax(p, p, 0, 1)),
        ("E(X)^2", [], t.Expect(X) ** 2),
        ("E(X-m)^2", [], t.Expect((X - m) ** 2)),
        ("E X^2", [], t.Expect(X**2)),
        ("E[a|X| | Y]", [], t.Expect(a * abs(X), given=Y)),
        ("P(X > 1 | |Y| < 2)", [], t.Probability(X > 1, given=abs(Y) < 2)),
        (r"I(X; Y \mid Z)", [], t.MutualInformation(X, Y, given=Z)),
        ("F_X(x)", [], t.Probability(sp.Le(X, x))),
        ("M_X(s)", [], t.Expect(sp.exp(s * X))),
        ("f_{X|Y}(x|y)", [], t.Density(X, x, given=sp.Eq(Y, y))),
        (r"\mathbb{1}\{x > 0\}", [], t.indicator(x > 0)),
        ("N(x; m, s)", [], t.DensityOf(Normal(m, s), x)),
        (r"p(\theta \mid k)", COIN, t.Density(theta, theta, given=k)),
        (r"\theta \mid k", COIN, t.LawOf(theta, given=k)),
        (r"p(X \mid \mu)", [r"X \sim N(\mu, 1)"], t.Density(X, X)),
        (r"KL(q \| p)", ["q(x) = N(x; m, s)", "p(x) = N(x; 0, 1)"], t.Divergence(Normal(m, s), Normal(0, 1))),
    ],
)
def test_meaning(text, givens, meaning):
    assert term(text, givens) == t.evaluated(meaning)


@pytest.mark.parametrize(
    ("given", "law"),
    [
        (r"X \sim \chi^2_k", ChiSquare(k)),
        (r"X \sim \chi^2(k)", ChiSquare(k)),
        (r"X \sim \Gamma(a, b)", Gamma(a, b)),
        (r"X \sim \mathrm{Gamma}(a, \text{scale} = b)", Gamma(a, 1 / b)),
        (r"X \sim Po(a)", Poisson(a)),
        (r"X \sim B(n, p)", Binomial(n, p)),
        (r"X \sim N_n(m, S)", MultivariateNormal(t.vector("m", n), sp.MatrixSymbol("S", n, n))),
        (r"f_X(x) = 2x, \quad 0 < x < 1", Written(t.Formula(2 * x, x), 0, 1)),
        (r"P(X = k) = 2^{-k}, k = 1, 2, \dots", Written(t.Formula(2**-k, k), 1, sp.oo, True)),
    ],
)
def test_laws(given, law):
    (draw,) = read_givens([given]).model.draws
    assert t.evaluated(draw.law) == law


def test_a_claim_is_kept_as_written():
    (claim,) = read_claim("x/x + 9^{9^{9^9}} = E[X] - E[X]").claims
    assert claim.lhs.has(x) and claim.rhs.has(X)


def test_givens_may_come_in_any_order_and_as_trees():
    givens = ["y = Av", r"u \sim N(y, A)", *MATRICES]
    forward = read_claim("E[u] = y", givens)
    backward = read_claim(parse("E[u] = y"), [parse(each) for each in reversed(givens)])
    assert forward.claims == backward.claims
    assert forward.model.draws == backward.model.draws
    assert forward.claims[0].lhs.shape == (n, 1)


def test_conditions_written_with_a_claim_are_givens():
    reading = read_claim(r"x > 0 \Rightarrow y = x \le 2x \quad \text{where } y = |x|")
    assert [link.claim.relation for link in reading.links] == ["=", "<="]
    assert reading.model.definitions[0].name == y
    assert (x > 0) in reading.model.facts


def test_a_bound_variable_is_never_random():
    value = t.value_of(theta)
    joint = t.Density(k, k, given=sp.Eq(theta, value)) * t.Density(theta, value)
    assert term(r"\int p(k|\theta) p(\theta) d\theta", COIN) == t.IntegralOver(joint, value, 0, 1)


def test_a_square_may_be_the_variable():
    variance = t.symbol("sigma^2")
    assert term(r"\frac{\partial}{\partial \sigma^2} \sigma^4") == t.Deriv(variance**2, variance)
    assert term(r"\frac{\partial^2}{\partial \sigma^2} \sigma^4") == t.Deriv(t.Deriv(sigma**4, sigma), sigma)


def test_a_posterior_claim_and_its_model():
    reading = read_claim(r"\theta \mid k \sim \mathrm{Beta}(a, b)", COIN)
    assert reading.claims == (t.Claim(t.LawOf(theta, given=k), "=", Beta(a, b)),)
    assert reading.model.draws == (t.Draw(theta, Beta(a, b)), t.Draw(k, Binomial(n, theta)))
    assert read_claim(r"p(\theta|k) \propto \theta^k", COIN).claims[0].variables == (theta,)


@pytest.mark.parametrize(
    ("claim", "givens", "random"),
    [
        ("Var(aX + b) = a^2 Var(X)", [], {"X"}),
        ("Cov(X, c) = 0", [], {"X"}),
        (r"P(X \ge a) \le E[X]/a", [], {"X"}),
        (r"P(A \cup B) = 1", [], {"A", "B"}),
        ("Cov(AX) = A Cov(X) A^T", [r"X \in \mathbb{R}^n", MATRICES[0]], {"X"}),
        (r"E[\mu + x_1] = 2\mu", SAMPLE, set()),
    ],
)
def test_which_names_are_arbitrary_random_variables(claim, givens, random):
    assert {each.name for each in read_claim(claim, givens).model.arbitrary} == random


def test_what_the_notation_implies_is_a_fact_and_is_reported():
    reading = read_claim("E[x_k] = 0", SAMPLE)
    assert {sigma > 0, t.Whole(n), t.Whole(k), k <= n} <= set(reading.model.facts)
    assert "sigma > 0" in reading.conventions
    assert t.Every(xs[i] > 0, i) in read_claim(r"\sum_{j=1}^n x_j > 0", ["x_i > 0"]).model.facts


def test_an_ambiguity_has_a_rival_reading():
    reading = read_query("a/bx")
    assert len(reading.ambiguities) == 1
    assert [t.evaluated(each.term) for each in (reading, *reading.rivals())] == [a / (b * x), a * x / b]
    assert not list(read_query(r"\frac{a}{bx}").rivals())


def test_only_stated_shapes_can_mismatch():
    with pytest.raises(ShapeMismatch) as caught:
        read_claim("vA = Av", MATRICES)
    assert caught.value.shapes == ((n, 1), (n, n))
    with pytest.raises(Unreadable, match="shapes"):
        read_claim(r"\mathbf{x}^\top = \mathbf{x} + (1, 2)")
    with pytest.raises(Unreadable, match="shapes"):
        read_claim("y = y", ["y = vA", *MATRICES])


def test_undeclared_matrices_are_guessed_and_do_not_commute():
    reading = read_claim("(AB)^T = B^T A^T")
    assert reading.claims[0].rhs.is_Matrix and len(reading.guesses) == 2


@pytest.mark.parametrize(
    ("claim", "givens", "expected"),
    [
        (r"x \approx 1", [], "judged"),
        ("P_0(X > 0) = P_1(X > 0)", [], "which law"),
        (r"E_{x \sim P}[x] = E_{x \sim R}[x]", [], "law"),
        (r"\log^+ x = \log x", [], "known function"),
        (r"X \le_{st} Y", [], "plain relation"),
        (r"\prod_{k=n}^1 a_k = 1", [], "upwards"),
        ("e^{it} < 2", [], "complex"),
        ("E[X] = 0", [r"X \sim N(z, 1)", "z = e^{it}"], "real quantities"),
        ("(1 + ix)" * 40 + "= 1", [], "fewer"),
        ("a/b(" * 20 + "c" + ")" * 20 + r"= \frac{dy}{dx}", [], "depends"),
        (r"X \overset{a}{\sim} N(0, 1)", [], "a statistic of a sample"),
        (r"\int x\,dx = x^2/2", [], "limits"),
        (r"2 + \dots + 2n = y", [], "pattern"),
        (r"\frac{dy}{dx} = 1", [], "depends"),
        (r"\mathrm{foo}(x) = 1", [], "known function"),
        (r"P(X \text{ is prime}) = 1", [r"X \sim Po(1)"], "event"),
        ("E[X] = 1", [r"X \sim \mathrm{Unheard}(1, 2)"], "known law"),
        ("E[X] = 1", [r"X \sim N(1)"], "parameters"),
        ("E[X] = 1", [r"X \sim N(0, 1)", r"X \sim N(1, 1)"], "one law"),
        ("E[X] = 1", ["f_{X,Y}(x, y) = x + y"], "region"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(claim, givens, expected):
    with pytest.raises(Unreadable, match=expected):
        read_claim(claim, givens)


def test_a_list_is_a_row_where_only_a_row_fits():
    (claim,) = read_claim(r"\pi A = \pi", [r"\pi = (a, b)", r"A \in \mathbb{R}^{2 \times 2}"]).claims
    assert claim.lhs.shape == claim.rhs.shape == (1, 2)


@pytest.mark.parametrize("givens", [[r"X_i \perp X_j"], ["Cov(X_i, X_j) = 0", r"i \ne j"]])
def test_a_given_about_pairs_leaves_out_equal_indices(givens):
    facts = read_claim(r"E[\sum_{i=1}^n X_i] = 0", givens).model.facts
    (general,) = [each for each in facts if isinstance(each, t.Every)]
    assert sp.Eq(i, j) in general.subject.args


def test_a_derivative_by_a_defined_name_lets_it_vary():
    z = t.symbol("z")
    free = t.value_of(z)
    assert term(r"\frac{dy}{dz}", ["y = z^2", "z = ax"]) == t.At(t.Deriv(free**2, free), free, z)


def test_blocks_take_their_sizes_from_the_vector():
    joint = r"\begin{pmatrix} u \\ v \end{pmatrix}"
    law = r"N(0, \begin{pmatrix} P & Q \\ Q^T & R \end{pmatrix})"
    assert term("Q", [r"u \in \mathbb{R}^m", MATRICES[1], rf"{joint} \sim {law}"]).shape == (m, n)


@pytest.mark.parametrize("text", [r"x = a \pm b", r"a \pm b = x", r"P(X = \pm a) = 1/2"])
def test_a_double_sign_that_may_offer_a_choice_is_refused(text):
    with pytest.raises(Unreadable):
        read_claim(text)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"E[\int_0^1 f(x) dx] = 0", "a > 0"),
        ("E[f(x)^2] = k(x, x)", r"x \sim N(0, 1)"),
        ("y_1 = y_2", "y_i = f(x_i)"),
        ("g(a) = g(b)", "g(x) = 2f(x)"),
        ("f(a) = f(b)", "a = b"),
    ],
)
def test_a_gaussian_process_is_refused_where_its_points_are_not_fixed(claim, given):
    with pytest.raises(Unreadable, match="fixed points"):
        read_claim(claim, [r"f \sim \mathcal{GP}(0, k)", given])


def test_a_condition_that_has_probability_one_conditions_nothing():
    sample = [r"X_1, \dots, X_n \sim \mathrm{Beta}(a, b)", "0 < X_i < 1"]
    assert term("E[X]", [r"X \sim U(0, 1)", "0 < X < 1", r"X \ne 1/2"]) == t.Expect(X)
    assert term("E[X]", [r"X \sim \mathrm{Pareto}(m, a)", "X > m"]) == t.Expect(X)
    assert not term("E[X_1]", sample).given


def test_a_given_with_no_letters_is_kept():
    assert read_claim("x = x", ["1 > 2"]).model.facts


def test_a_run_of_letters_that_each_have_a_life_apart_stays_a_product():
    assert read_claim("c = 1/ab", ["abc = 1"]).model.definitions == ()
