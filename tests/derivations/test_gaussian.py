"""The answers of the Gaussian entries, and of exercises that no entry holds, spelled as a book has them."""

import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.results import CATALOGUE
from derivations.rules import replay
from derivations.tactics import NoClosedForm, find_proof, solve
from derivations.terms import Model
from derivations.typeset import plain
from lemmata.reading import read_claim, read_query
from numeric.evidence import Effort, judge

ENTRIES = {
    ("bivariate-marginals", "density"): "(1/(√(2π) σ₁)) exp(-(x - μ₁)²/(2σ₁²))",
    ("bivariate-marginals", "other density"): "(1/(√(2π) σ₂)) exp(-(y - μ₂)²/(2σ₂²))",
    ("bivariate-marginals", "first"): "N(μ₁, σ₁²)",
    ("bivariate-marginals", "second"): "N(μ₂, σ₂²)",
    ("bivariate-covariance", "inner"): "(ρσ₂ u/(√(2π) σ₁²)) exp(-u²/(2σ₁²))",
    ("bivariate-covariance", "covariance"): "ρσ₁σ₂",
    ("bivariate-covariance", "correlation"): "ρ",
    ("bivariate-contours", "axes"): "ρσ₁σ₂(2 cos² θ - 1) - (σ₁² - σ₂²) sin(θ) cos θ",
    ("bivariate-contours", "cross term"): "ρσ₁σ₂(2 cos² θ - 1) - (σ₁² - σ₂²) sin(θ) cos θ",
    ("bivariate-contours", "ellipse"): "u²/(σ²(ρ + 1)) + v²/(σ²(1 - ρ))",
    ("mvn-density", "mass"): "1",
    ("mvn-density", "generating function"): "exp((1/2) tᵀΣ t + μᵀt)",
    ("mvn-density", "mean"): "μ",
    ("mvn-density", "covariance"): "Σ",
    ("mvn-linear-map", "law"): "N(Aμ + b, AΣ Aᵀ)",
    ("mvn-projection", "combination"): "N(aᵀμ, aᵀΣ a)",
    ("mvn-projection", "converse"): "exp((1/2) tᵀΣ t + μᵀt)",
    ("mvn-marginals", "component"): "N(μₖ, Σₖₖ)",
    ("mvn-marginals", "block"): "N(μ₁, Σ₁₁)",
    ("mvn-marginals", "joint"): "N([μ₁; μ₂], [Σ₁₁, 0; 0, Σ₂₂])",
    ("mvn-independence", "covariance"): "Σ₁₂",
    ("mvn-independence", "ratio"): "1",
    ("gaussian-conditioning", "law"): "N(μ₁ + Σ₁₂Σ₂₂⁻¹(x₂ - μ₂), Σ₁₁ - Σ₁₂Σ₂₂⁻¹Σ₁₂ᵀ)",
    ("mvn-mle", "mean"): "x̄",
    ("mvn-mle", "covariance"): "(1/N) Σᵢ₌₁ᴺ (xᵢ - x̄)(xᵢ - x̄)ᵀ",
    ("mvn-mle", "bias"): "(1 - 1/N)Σ",
    ("gp-kernel", "kernel"): "exp(-(1/(2ℓ²)) ‖x - x′‖²)",
    ("gp-kernel", "symmetric"): "0",
    ("gp-kernel", "slope"): "-(r/ℓ²) exp(-r²/(2ℓ²))",
    ("gp-kernel", "overlap"): "exp(-(1/(2ℓ²)) ‖x - x′‖²)",
    ("gp-kernel", "quadratic form"): "Σᵢ₌₁ᴺ Σⱼ₌₁ᴺ cᵢ cⱼ exp(-(1/(2ℓ²)) ‖xⱼ - xᵢ‖²)",
    ("gp-posterior", "function"): "N(m* + k*ᵀ(K + σ² I)⁻¹(y - m), k** - k*ᵀ(K + σ² I)⁻¹k*)",
    ("gp-posterior", "observation"): "N(m* + k*ᵀ(K + σ² I)⁻¹(y - m), σ² + k** - k*ᵀ(K + σ² I)⁻¹k*)",
    ("gp-zero-mean", "mean"): "k*ᵀ(K + σ² I)⁻¹y",
    ("change-of-variables-nd", "affine"): "(1/((2π)^(n/2)|det A|)) exp(-(1/2) ‖A⁻¹(y - b)‖²)",
}
EXERCISES = [
    tuple(json.loads(line).values())
    for line in Path(__file__).with_name("gaussian_exercises.jsonl").read_text("utf-8").splitlines()
]
SQUARE, VECTOR = r"\in \mathbb{R}^{n\times n}", r"\in \mathbb{R}^n"


def is_spelled(term, text):
    """The same letters and signs, in whatever order the terms of a sum are set."""

    def ink(written):
        return sorted(each for each in written if each not in " ·()[]+")

    return ink(plain(term)) == ink(text)


@pytest.mark.parametrize(("id", "part"), ENTRIES)
def test_an_entry_finds_the_textbook_answer(id, part):
    derivation = CATALOGUE[id][part]
    replay(derivation)
    assert is_spelled(derivation.result, ENTRIES[id, part]), plain(derivation.result)


@pytest.mark.parametrize(("stated", "query", "answer"), EXERCISES, ids=range(len(EXERCISES)))
def test_an_exercise_is_solved(stated, query, answer):
    reading = read_query(query, stated.split(";"))
    derivation = solve(reading.term, reading.model)
    replay(derivation)
    assert is_spelled(derivation.result, answer), plain(derivation.result)
    model = reading.model + Model.of(*derivation.hypotheses)
    allowed = {"supported", "undecided"} if derivation.hypotheses else {"supported"}
    assert judge(derivation.claim, model, effort=Effort.QUICK).status in allowed


@pytest.mark.parametrize(
    ("id", "part", "text"),
    [("mvn-linear-map", "law", "AΣAᵀ ≻ 0"), ("change-of-variables-nd", "affine", "det A ≠ 0")],
)
def test_what_must_be_assumed_is_listed(id, part, text):
    (hypothesis,) = CATALOGUE[id][part].hypotheses
    assert is_spelled(hypothesis, text)


@pytest.mark.parametrize(
    ("stated", "query"),
    [
        (rf"A {SQUARE}; A \succ 0; b {VECTOR}", rf"\arg\max_{{x {VECTOR}}} (x^TAx + b^Tx)"),
        (rf"A {SQUARE}; A \succ 0", r"\int_{\mathbb{R}^n} \exp(x^TAx)\,dx"),
        (rf"a {VECTOR}; x \sim N(0, I_n); C \sim \mathrm{{Cauchy}}(0, 1)", r"\operatorname{Cov}(a^Tx, C)"),
    ],
)
def test_what_does_not_exist_is_not_found(stated, query):
    reading = read_query(query, stated.split(";"))
    with pytest.raises(NoClosedForm):
        solve(reading.term, reading.model)


@pytest.mark.parametrize(
    ("stated", "claim"),
    [
        # A stationary point need not be a minimum, nor a combination have a density.
        (rf"A {SQUARE}; A = A^T; b {VECTOR}", rf"\arg\min_{{x {VECTOR}}} (x^TAx - 2b^Tx) = A^{{-1}}b"),
        (rf"a {VECTOR}; x \sim N(0, I_n)", r"P(a^Tx > 0) = \frac12"),
        # A product of normal variables is not normal, and a normal pair with a random scale is not either.
        (r"x \sim N(0, I_n); y \sim N(0, I_n)", r"x^Ty \sim N(0, n)"),
        (r"s \sim \mathrm{Exp}(1); x \mid s \sim N(0, s I_n)", r"x \sim N(0, I_n)"),
        # Observing a child makes its parents dependent.
        (r"x \sim N(0, I_n); y \sim N(0, I_n); z = x + y", r"\operatorname{Cov}(x, y \mid z) = 0"),
        # The entries of a symmetric matrix move independently under a gradient.
        (rf"S {SQUARE}; S \succ 0; a, b {VECTOR}", r"\nabla_S a^TSb = \nabla_S b^TSa"),
        (rf"A, B {SQUARE}", r"\det(A + B) = \det A + \det B"),
        # A fact at one point says nothing of its neighbours.
        (rf"x {VECTOR}; x^Tx = 1", r"\nabla_x x^Tx = 0"),
    ],
)
def test_a_near_miss_is_not_proved(stated, claim):
    reading = read_claim(claim, stated.split(";"))
    assert find_proof(reading.claims[0], reading.model) is None


@settings(max_examples=12)
@given(st.integers(0, 2**32).map(random.Random))
def test_any_linear_model_is_conditioned_as_the_judge_conditions_it(rng):
    names, givens = "xyzw", [rf"A, B, P, R {SQUARE}", rf"b {VECTOR}", "s > 0"]
    for at, name in enumerate(names):
        parents = rng.sample(names[:at], rng.randint(min(at, 1), min(at, 2)))
        mean = " + ".join(rng.choice(["A", "B", "2", ""]) + each for each in parents) or "b"
        condition = rf"\mid {', '.join(parents)}" if parents else ""
        givens.append(rf"{name} {condition} \sim N({mean}, {rng.choice(['P', 'R', 's I_n'])})")
    first, second, seen = rng.sample(names, 3)
    query = rng.choice([rf"E[{first} \mid {seen}]", rf"\operatorname{{Cov}}({first}, {second} \mid {seen})"])
    reading = read_query(query, givens)
    derivation = solve(reading.term, reading.model)
    assert judge(derivation.claim, reading.model, effort=Effort.QUICK).status == "supported", (givens, query)
