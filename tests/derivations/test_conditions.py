"""A theorem lists all that it needs beyond the givens, and names the theorems that it cites."""

import pytest
import sympy as sp

from derivations.rules import Need
from derivations.tactics import find_proof, solve
from derivations.terms import Defined, Expect, symbols, to_sympy
from lemmata.reading import read_claim
from lemmata.stating import read

BOTH, ONE = False, True


def proof(claim, *given, **options):
    reading = read_claim(claim, list(given))
    return find_proof(reading.claims[0], reading.model, **options)


def answer(query, *givens):
    reading = read(query, givens, is_query=True)
    return solve(reading.term, reading.model)


def listed(theorem):
    return {(str(each.fact), each.kind, each.one_sided) for each in theorem.conditions}


@pytest.mark.parametrize(
    ("claim", "given", "conditions"),
    [
        (r"\log(x^2) = 2\log x", [], {("x > 0", Need.DOMAIN, ONE)}),
        (r"\log(x^2) = 2\log x", ["x > 0"], set()),
        (r"\log(2x) = \log 2 + \log x", [], {("x > 0", Need.DOMAIN, BOTH)}),
        (r"\frac{x^2 - 1}{x - 1} = x + 1", [], {("Ne(x - 1, 0)", Need.DENOMINATOR, ONE)}),
        (r"\frac{2}{2x} = \frac{1}{x}", [], {("Ne(x, 0)", Need.DENOMINATOR, BOTH)}),
        (r"\frac{d}{dx} |x| = 1", [r"x \ge 0"], {("Ne(x, 0)", Need.DOMAIN, ONE)}),
        (r"\int_{-\infty}^\infty e^{-ax^2} dx = \sqrt{\pi/a}", [], {("pi/a >= 0", Need.DOMAIN, ONE)}),
        (
            r"\sum_{i=1}^n \log(x_i^2) = 2\sum_{i=1}^n \log x_i",
            [],
            {("Every(x[i] > 0, i)", Need.DOMAIN, ONE)},
        ),
        (r"H(X) = -p\log p - (1-p)\log(1-p)", [r"X \sim \mathrm{Bernoulli}(p)"], set()),
        (r"E[X] = 1/a", [r"X \sim N(1/a, 1)"], set()),
        (r"E[X^2] = np(1-p) + n^2p^2", [r"X \sim \mathrm{Bin}(n, p)"], set()),
        (r"\lim_{n\to\infty}\frac{\log\log n}{\log n} = 0", [], set()),
    ],
)
def test_a_proof_lists_what_the_claim_needs_to_be_defined(claim, given, conditions):
    found = listed(proof(claim, *given))
    assert conditions <= found and all(kind is Need.DENOMINATOR for _, kind, _ in found - conditions)
    assert conditions or not found


def test_a_hypothesis_is_added_only_on_request():
    claim = r"\mathrm{Var}(X) = \frac{\nu}{\nu - 2}", r"X \sim t_\nu", r"\nu > 1"
    assert proof(*claim) is None
    assert listed(proof(*claim, may_assume=True)) == {("nu > 2", Need.ADDED, ONE)}


def test_the_claim_itself_is_never_assumed():
    square = r"A \in \mathbb{R}^{n \times n}"
    assert proof(r"\mathrm{tr}(A)^2 \le 50 \mathrm{tr}(A^T A)", square, may_assume=True) is None


def test_the_means_of_arbitrary_variables_are_listed():
    X, Y = symbols("X Y")
    conditions = proof(r"E[X + Y] - E[Y] = E[X]").conditions
    assert {each.kind for each in conditions} == {Need.EXISTENCE}
    assert {Defined(Expect(X)), Defined(Expect(Y))} <= {each.fact for each in conditions}


def test_what_is_conditioned_on_must_be_possible():
    assert listed(proof(r"P(A \mid B) P(B) = P(A \cap B)")) == {
        ("Ne(Probability(B, ()), 0)", Need.DENOMINATOR, BOTH)
    }


@pytest.mark.parametrize(
    ("query", "given", "point", "value"),
    [
        (r"E[e^{tX}]", [r"X \sim U(1, 3)"], {"t": 0}, 1),
        (r"\int_0^1 e^{ax} dx", [], {"a": 0}, 1),
        (r"\sum_{k=0}^n r^k", [], {"r": 1, "n": 4}, 5),
    ],
)
def test_a_removable_case_gets_its_value(query, given, point, value):
    theorem = answer(query, *given)
    result = to_sympy(theorem.result)
    assert theorem.conditions == ()
    assert result.subs({each: point[each.name] for each in result.free_symbols}, simultaneous=True) == value


def test_an_answer_lists_where_it_has_no_value():
    assert listed(answer(r"\int_0^1 x^a dx")) == {("a + 1 > 0", Need.ADDED, ONE)}
    assert listed(answer(r"\frac{d}{dx} \log x")) == {("x > 0", Need.DOMAIN, ONE)}
    assert not answer(r"E[e^{tX}]", r"X \sim \mathrm{Bin}(n, p)").result.has(sp.Piecewise)


@pytest.mark.parametrize(
    ("claim", "given", "name"),
    [
        (r"\sum_{k=0}^n \binom{n}{k} x^k y^{n-k} = (x+y)^n", [], "the binomial theorem"),
        (
            r"\sum_{k=0}^r \binom{m}{k}\binom{n}{r-k} = \binom{m+n}{r}",
            ["m > 0", "n > 0"],
            "Vandermonde's identity",
        ),
        (r"P(\bigcup_{i=1}^n A_i) \le \sum_{i=1}^n P(A_i)", [], "the union bound"),
        (r"\int_{-\infty}^\infty e^{-x^2} dx = \sqrt{\pi}", [], "the total mass of the normal law"),
    ],
)
def test_a_proof_that_only_cites_a_theorem_says_so(claim, given, name):
    theorem = proof(claim, *given)
    assert theorem.theorems == (name,) and theorem.known_result == name


def test_a_proof_that_works_is_no_known_result():
    theorem = proof(r"\int_0^2 x e^x dx = e^2 + 1")
    assert theorem.theorems == ("the fundamental theorem of calculus",) and theorem.known_result == ""
    assert proof(r"E[X] = \lambda", r"X \sim \mathrm{Poisson}(\lambda)").known_result == ""
