"""Each sentence means what its formulas would, and nothing else is taken for one."""

import pytest

from lemmata.binding.notes import Cause, Doubt, Idle, Unused
from lemmata.reading import Unreadable, parse, read_claim, read_givens, read_query
from lemmata.syntax.tree import Prose, walk

SQUARE = r"A \in \mathbb{R}^{n \times n}"
SAME = [
    (r"a, b \text{ are positive}", ["a > 0", "b > 0"]),
    (r"x \text{ is a nonnegative integer}", [r"x \ge 0", r"x \in \mathbb{Z}"]),
    (r"x \text{ takes values in } [0, 1]", [r"x \in [0, 1]"]),
    (r"n \text{ even}", [r"\frac{n}{2} \in \mathbb{Z}"]),
    (r"A \text{ is an } m \times n \text{ matrix}", [r"A \in \mathbb{R}^{m \times n}"]),
    (r"v \text{ is a vector of length } n", [r"v \in \mathbb{R}^n"]),
    (SQUARE + r" \text{ is symmetric and invertible}", [SQUARE, "A = A^T", r"\det(A) \ne 0"]),
    (SQUARE + r", \quad A is positive definite", [SQUARE, r"A \succ 0"]),
    (SQUARE + r" \text{ has rank } n", [SQUARE, r"\det(A) \ne 0"]),
    (r"X \text{ and } Y \text{ are independent}", [r"X \perp Y"]),
    (r"X \text{ is independent of } Y \text{ given } Z", [r"X \perp Y \mid Z"]),
    (r"X \perp Y \text{ given } Z", [r"X \perp Y \mid Z"]),
    (r"X, Y \text{ are conditionally independent given } Z", [r"X \perp Y \mid Z"]),
    (r"X, Y, Z \text{ are pairwise independent}", [r"X \perp Y", r"X \perp Z", r"Y \perp Z"]),
    (r"X, Y \text{ are uncorrelated}", [r"\mathrm{Cov}(X, Y) = 0"]),
    (r"X, Y \text{ are identically distributed}", [r"X \overset{d}{=} Y"]),
    (r"X \text{ has mean 0 and variance $v$}", ["E[X] = 0", r"\mathrm{Var}(X) = v"]),
    (r"X \text{ is standard normal}", [r"X \sim N(0, 1)"]),
    (r"X \text{ is normal with mean } m \text{ and variance } v", [r"X \sim N(m, v)"]),
    (r"X \text{ is exponential with mean } m", [r"X \sim \mathrm{Exp}(\text{mean} = m)"]),
    (r"X \text{ follows } \mathrm{Beta}(a, b)", [r"X \sim \mathrm{Beta}(a, b)"]),
    (r"X_1, \dots, X_n \text{ is a random sample from } N(m, v)", [r"X_1, \dots, X_n \sim N(m, v)"]),
    (r"X \sim \mathrm{Gamma}(a, b) \text{ with scale } b", [r"X \sim \mathrm{Gamma}(a, \text{scale} = b)"]),
    (r"X \sim N(m, s); s \text{ is the standard deviation}", [r"X \sim N(m, \text{sd} = s)"]),
    (r"X \sim \mathrm{IG}(m, s) \text{ (inverse Gaussian)}", [r"X \sim \mathrm{InvGaussian}(m, s)"]),
    (r"X \sim N(0, 1) \text{ truncated to } (0, 1)", [r"X \sim N(0, 1)", r"X \in (0, 1)"]),
    (
        r"X \sim \mathrm{Geom}(p) \text{ on } \{0, 1, \dots\}",
        [r"X \sim \mathrm{Geom}(p)", r"X \in \mathbb{N}_0"],
    ),
    (r"X \sim N(0, 1); m \text{ is the median of } X", [r"X \sim N(0, 1)", r"m = \mathrm{median}(X)"]),
    (r"\hat\theta \text{ is an unbiased estimator of } \theta", [r"E[\hat\theta] = \theta"]),
    (r"X \sim N(0, 1); g \text{ is the density of } X; c = g(1)", [r"X \sim N(0, 1)", "c = p_X(1)"]),
]


def parts(givens):
    model = read_givens(givens).model
    shapes = {getattr(read_query(each, givens).term, "shape", None) for each in "Av"}
    return set(model.draws), set(model.definitions), set(model.facts), shapes


@pytest.mark.parametrize(("sentence", "formulas"), SAME)
def test_a_sentence_means_its_formulas(sentence, formulas):
    assert not read_givens([sentence]).doubts
    assert parts([sentence]) == parts(formulas) != parts([])


@pytest.mark.parametrize(
    "text",
    [
        r"\text{Var}(X)",
        r"2\,\text{SSE}",
        r"x_{\text{new data}}",
        r"\text{Neg Bin}(r, p)",
        r"n \cdot \text{precision}",
    ],
)
def test_a_name_of_several_letters_is_no_prose(text):
    assert not any(isinstance(each, Prose) for each in walk(parse(text)))


def test_words_are_never_factors():
    reading = read_claim("V = V", [r"V = 1 - \Phi(Z) \text{ is the one-sided p-value}"])
    assert {each.name for each in reading.model.definitions[0].value.free_symbols} == {"Z"}
    assert [each.why for each in reading.noted(Unused)] == [Idle.NAMING] and not reading.doubts


@pytest.mark.parametrize(
    ("claim", "given", "cause"),
    [
        ("y > 0", r"y = ab \text{ is a happy number}", Cause.REMARK),
        (r"a = b \text{ by symmetry}", "a > 0", Cause.REMARK),
        ("E[X] = 0", r"X \sim N(0, 1) \text{ (folded)}", Cause.NOT_UNDERSTOOD),
        ("E[X] = b", r"X \sim \mathrm{Exp}(b); b \text{ is the expected wait}", Cause.NOT_UNDERSTOOD),
        ("AB = BA", r"A, B \text{ are rotations}", Cause.NOT_UNDERSTOOD),
    ],
)
def test_words_that_are_not_understood_bar_what_they_may_change(claim, given, cause):
    (doubt,) = read_claim(claim, [given]).noted(Doubt)
    assert (doubt.cause, doubt.bars_acceptance) == (cause, cause is Cause.NOT_UNDERSTOOD)


def test_a_sentence_may_be_a_claim_or_an_event_but_no_query():
    assert read_claim(r"x^2 + 1 \text{ is positive}").claims == read_claim("x^2 + 1 > 0").claims
    even = read_query(r"P(X + 1 \text{ is even})").term
    assert even == read_query(r"P(\frac{X + 1}{2} \in \mathbb{Z})").term
    with pytest.raises(Unreadable):
        read_query(r"x \text{ is positive}")


def test_elementwise_is_said_of_the_whole_statement():
    plain, by_entry = (parts([SQUARE, r"A \ge 0" + each])[2] for each in ("", r" \text{ elementwise}"))
    assert [type(each).__name__ for each in by_entry - plain] == ["Every"]
    assert read_query("y", [r"y = x^2 \text{ elementwise}", r"x \in \mathbb{R}^n"]).term.shape[1] == 1
