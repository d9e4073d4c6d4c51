"""Latent-variable models, chains, decisions and processes. The pairs are model-written.

`derivations/claims/models.jsonl` holds those that are proved too, which `tests/derivations` sees to.
"""

import json
from pathlib import Path

import pytest
import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.rules import take_step
from derivations.rules.distributions import by_factors
from derivations.rules.theorems.distributions import by_derivatives_of_factors
from derivations.tactics import find_proof
from derivations.terms import contains
from derivations.terms.distributions import Mass
from derivations.typeset import latex
from lemmata.reading import ReadingError, read_claim
from numeric.evidence import Effort, judge

HERE = Path(__file__).parent
FILES = (HERE / "judged.jsonl", HERE.parent / "derivations/claims/models.jsonl")
PAIRS = [json.loads(line) for path in FILES for line in path.read_text("utf-8").splitlines()]
HMM = [
    r"p(x_{1:T}, z_{1:T}) = p(z_1) \prod_{t=2}^T p(z_t \mid z_{t-1}) \prod_{t=1}^T p(x_t \mid z_t)",
    r"z_t \in \{1, \dots, K\}",
    r"2 \le t \le T - 1",
]
FORK = [r"p(a, b, c) = p(c) p(a \mid c) p(b \mid c)"]


def status(claim, givens, effort=Effort.QUICK):
    reading = read_claim(claim, givens)
    return judge(reading.claims[0], reading.model, effort=effort).status


def is_proved(claim, givens):
    reading = read_claim(claim, givens)
    return find_proof(reading.claims[0], reading.model) is not None


@pytest.mark.parametrize("pair", PAIRS, ids=range(len(PAIRS)))
def test_the_judge_tells_a_claim_from_its_twin(pair):
    true, false = (status(pair[each], pair["given"]) for each in ("true", "false"))
    if true == "undecided" and not pair.get("proved"):
        true = status(pair["true"], pair["given"], Effort.FULL)
    assert true == "supported" or true == "undecided" and pair.get("proved")
    assert false == "refuted" or status(pair["false"], pair["given"], Effort.FULL) == "refuted"


@pytest.mark.parametrize(
    ("givens", "claim", "holds"),
    [
        (HMM, r"p(z_{t+1} \mid z_t, x_{1:t}) = p(z_{t+1} \mid z_t)", True),
        (HMM, r"p(x_{t+1} \mid x_{1:t}) = p(x_{t+1} \mid x_t)", False),
        (HMM, r"p(z_t \mid z_{t-1}, z_{t+1}) = p(z_t \mid z_{t-1})", False),
        (HMM, r"p(x_{t+1:T} \mid z_t, x_{1:t}) = p(x_{t+1:T} \mid z_t)", True),
        (HMM, r"p(x_{t:T} \mid z_t, x_{1:t-1}) = p(x_{t+1:T} \mid z_t)", False),
        (HMM, r"p(z_t \mid x_{1:T}) = p(z_t \mid x_{1:t})", False),
        (HMM, r"p(z_t = 1) = p(z_{t-1} = 1)", False),
        (FORK, r"p(a \mid b, c) = p(a \mid c)", True),
        (FORK, r"p(a \mid b) = p(a)", False),
        (FORK, r"\sum_c p(a \mid c) = 1", False),
        (FORK, r"\sum_a p(a \mid c)^2 = 1", False),
        (FORK, r"\sum_a \sum_b p(a \mid c) p(b \mid a) = 1", True),
        ([], r"\int \nabla_\theta p_\theta(x) \, dx = 0", True),
        ([], r"\int x \, \nabla_\theta p_\theta(x) \, dx = 0", False),
    ],
)
def test_the_prover_and_the_judge_see_the_same_independences(givens, claim, holds):
    assert status(claim, givens, Effort.QUICK if holds else Effort.FULL) == (
        "supported" if holds else "refuted"
    )
    assert is_proved(claim, givens) == holds


def test_a_density_may_be_above_one():
    assert status(r"q(z \mid x) \le 1", [r"\int q(z \mid x) \, dz = 1"], Effort.FULL) == "refuted"


def test_generic_densities_are_shown_as_such():
    reading = read_claim(r"\log p(x) \ge E_{q_\phi(z \mid x)}[\log p(x, z) - \log q_\phi(z \mid x)]")
    assert r"\int q_{\phi}(z \mid x)" in latex(reading.claims[0], written=True)


def test_a_density_that_may_be_short_for_another_is_doubted():
    assert read_claim(r"E_{q(z \mid x)}[\log q(z)] = E_{q(z \mid x)}[\log q(z \mid x)]").doubts


def test_one_plain_distribution_keeps_its_plain_reading():
    assert not contains(read_claim(r"p(x, y) = p(x \mid y) p(y)").claims[0].lhs, Mass)


@pytest.mark.parametrize(
    ("givens", "claim"),
    [
        ([r"X_n \text{ is a Markov chain with transition matrix } P"], "P(X_2 = 1) = P_{11}"),
        ([r"B_t \text{ is a Brownian motion}"], r"E[B_t \mid \mathcal{F}_s] = B_s"),
        ([r"L = \sum_{n=1}^N \log \sum_{k=1}^K w_k e^{m_k x_n}"], r"\arg\max_{m_k} L = 0"),
    ],
)
def test_what_the_givens_leave_open_is_refused(givens, claim):
    with pytest.raises(ReadingError):
        read_claim(claim, givens)


def test_no_step_exchanges_signed_integrals_or_moves_a_jump():
    reading = read_claim(r"p(a \mid b, c) = p(a \mid c)", FORK)
    mass, context, (u, v, w) = reading.claims[0].lhs, Context.of(reading.model), t.symbols("u v w")

    def takes(rule, term, other):
        return take_step(rule, term, term, (other,), context, ()) is not None

    def twice(body, inner, outer):
        return t.IntegralOver(t.IntegralOver(mass * body, inner, 0, 1), outer, 0, 1)

    assert takes(by_factors, twice(sp.exp(u * v), u, v), twice(sp.exp(u * v), v, u))
    signed = (u - v) / (u + v) ** 3
    assert not takes(by_factors, twice(signed, u, v), twice(signed, v, u))
    step = t.indicator(u < w)
    slope = t.Deriv(t.IntegralOver(mass * step, u, 0, 1), w)
    assert not takes(by_derivatives_of_factors, slope, t.IntegralOver(mass * t.Deriv(step, w), u, 0, 1))


@pytest.mark.parametrize(
    "claim",
    [
        r"p(x_{1:T}) = p(x_1) p(x_2 \mid x_1) p(x_3 \mid x_{1:2}) \prod_{t=4}^T p(x_t \mid x_{t-3:t-1})",
        r"p(x_6 \mid x_{1:5}) = p(x_6 \mid x_{2:5})",
    ],
)
def test_an_arbitrary_sequence_is_markov_of_no_order(claim):
    assert status(claim, [], Effort.FULL) == "refuted"


def test_the_letter_in_the_subscript_of_a_mean_is_averaged_over():
    claim = r"\max_a E_{p(s)}[Q(s, a)] = E_{p(s)}[\max_a Q(s, a)]"
    assert status(claim, []) != "supported" and not is_proved(claim, [])


def test_a_marginal_density_may_be_above_one():
    assert status(r"\log p(x) \le 0", [r"p(x) = \int p(x \mid z) p(z) \, dz"], Effort.FULL) == "refuted"


def test_that_a_factor_is_positive_is_no_theorem():
    assert not is_proved(r"p(a \mid c) > 0", FORK)
    assert not is_proved(r"p(c = 3) \ge 0", [*FORK, r"c \in \{1, 2\}"])


def test_a_given_that_ties_densities_at_every_value_is_doubted():
    claim = r"E_{q(z \mid x)}[z] = E_{q(z \mid x)}[p(y \mid z)]"
    assert read_claim(claim, [r"p(y \mid x) = \int p(y \mid z) p(z \mid x) \, dz"]).doubts
    assert not read_claim(claim, [r"p(y) = \int p(y \mid z) p(z) \, dz"]).doubts
