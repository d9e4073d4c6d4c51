"""The chapters on the normal law, Markov chains, information and slips, against answers worked out apart."""

import pytest
import sympy as sp

from derivations.algebra import Context
from derivations.laws import Normal
from derivations.results import CATALOGUE, TOPICS, NumericPart, Slip
from derivations.rules import replay
from derivations.terms import Claim, Entropy, Family, NormalCdf, ProductOver, SumOver, symbols
from numeric.evidence import Effort, judge

X, Y, a, b, i, j, k, m, n, p, t, x, z, K = symbols("X Y a b i j k m n p t x z K")
beta, mu, sigma, mu_1, mu_2, sigma_1, sigma_2 = symbols("beta mu sigma mu_1 mu_2 sigma_1 sigma_2")
P, Q, C, states, means, scales, w, centres, spreads = map(
    Family, ["p", "q", "C", "X", "mu", "sigma", "w", "m", "s"]
)
M, v, Matrix, half = sp.MatrixSymbol("M", K, K), sp.MatrixSymbol("v", K, 1), sp.ImmutableMatrix, sp.S.Half
rate, mixed = (1 - a - b) ** n, SumOver(w[k] * centres[k], k, 1, K)

ANSWERS = {
    ("normal-density", "right half"): half,
    ("normal-density", "left half"): half,
    ("normal-density", "precision"): sp.sqrt(beta / (2 * sp.pi)) * sp.exp(-beta * (x - mu) ** 2 / 2),
    ("normal-density", "cdf"): NormalCdf((t - mu) / sigma),
    ("normal-shape", "symmetry"): sp.S.Zero,
    ("normal-shape", "mode"): mu,
    ("normal-shape", "right inflection"): mu + sigma,
    ("normal-shape", "left inflection"): mu - sigma,
    ("normal-moments", "mean"): mu,
    ("normal-moments", "variance"): sigma**2,
    ("normal-standardise", "law"): Normal(0, 1),
    ("normal-linear-combination", "law"): Normal(
        SumOver(C[i] * means[i], i, 1, n), SumOver(C[i] ** 2 * scales[i] ** 2, i, 1, n)
    ),
    ("markov-n-step", "path"): v[states[0] - 1, 0]
    * ProductOver(M[states[t - 1] - 1, states[t] - 1], t, 1, n),
    ("markov-n-step", "law"): sp.MatPow(M.T, n) * v,
    ("markov-stationary", "share"): a / (a + b),
    ("markov-stationary", "law"): Matrix([b, a]) / (a + b),
    ("markov-convergence", "power"): Matrix([[b + a * rate, a - a * rate], [b - b * rate, a + b * rate]])
    / (a + b),
    ("markov-convergence", "limit"): Matrix([[b, a]]) / (a + b),
    ("markov-convergence", "reducible"): Matrix([[1, 0, 0], [half, 0, half], [0, 0, 1]]),
    ("random-walk", "count covariance"): m * p * (1 - p),
    ("random-walk", "walk mean"): n * (2 * p - 1),
    ("random-walk", "walk covariance"): 4 * m * p * (1 - p),
    ("self-information", "entropy"): -SumOver(P[k] * sp.log(P[k]), k, 1, K),
    ("self-information", "bit"): sp.S.One,
    ("entropy-bounds", "certain"): sp.S.Zero,
    ("entropy-bounds", "uniform"): sp.log(K),
    ("conditional-entropy", "double sum"): Entropy(Y, given=X),
    ("conditional-entropy", "double integral"): Entropy(Y, given=X),
    ("conditional-entropy", "table"): SumOver(
        SumOver(P[i, j] * sp.log(SumOver(P[i, k], k, 1, n) / P[i, j]), j, 1, n), i, 1, m
    ),
    ("kl-nonnegative", "divergence"): SumOver(P[k] * sp.log(P[k] / Q[k]), k, 1, K),
    ("kl-normal", "entropy"): sp.log(2 * sp.pi * sp.E * sigma**2) / 2,
    ("kl-normal", "divergence"): sp.log(sigma_2 / sigma_1)
    + (sigma_1**2 + (mu_1 - mu_2) ** 2) / (2 * sigma_2**2)
    - half,
    ("cross-entropy", "cross-entropy"): -SumOver(P[k] * sp.log(Q[k]), k, 1, K),
    ("kl-forward-fit", "mean"): mixed,
    ("kl-forward-fit", "variance"): SumOver(w[k] * (spreads[k] ** 2 + (centres[k] - mixed) ** 2), k, 1, K),
    ("kl-reverse-fit", "one mode"): sp.Tuple(mu_2, sigma_2),
    ("slip-known-mean-bias", "right"): sigma**2,
    ("slip-sigma-hat", "right"): sigma**2,
    ("slip-dirichlet-constant", "integral"): sp.Rational(1, 3360),
    ("slip-kl-direction", "variance"): sp.S(17),
}
SLIPS = [result.id for result in TOPICS[-1].results]


@pytest.mark.parametrize(("id", "part"), ANSWERS)
def test_the_engine_finds_the_textbook_answer(id, part):
    derivation, answer = CATALOGUE[id][part], ANSWERS[id, part]
    replay(derivation)
    assert derivation.relation == "=" and not derivation.hypotheses
    assert Context.of(derivation.model).equal(derivation.result, answer)


def test_the_chain_rule_comes_from_the_product_rule():
    derivation = CATALOGUE["entropy-chain-rule"]["chain"]
    assert derivation.result == Entropy(X) + Entropy(Y, given=X)
    assert "product_rule" in {step.rule.name for step in derivation.steps}


def test_the_bounds_name_their_theorem():
    for id, part, relation in [("entropy-bounds", "upper", "<="), ("kl-nonnegative", "bound", ">=")]:
        derivation = CATALOGUE[id][part]
        assert (derivation.relation, derivation.theorems) == (relation, ("Jensen's inequality",))


def test_the_reverse_fit_says_which_part_is_numeric():
    assert [part.name for part in CATALOGUE["kl-reverse-fit"].parts if isinstance(part, NumericPart)] == [
        "mixture"
    ]


def test_the_last_chapter_is_the_seven_slips():
    assert [id for id in CATALOGUE if id.startswith("slip-")] == SLIPS and len(SLIPS) == 7


@pytest.mark.parametrize("id", SLIPS)
def test_a_slip_is_refuted_and_its_correction_is_not(id):
    slip, right = CATALOGUE[id].parts[0], CATALOGUE[id]["right"]
    assert isinstance(slip, Slip)
    assert judge(slip.claim, slip.model).status == "refuted"
    corrected = Claim(right.start, "=", right.result)
    assert judge(corrected, right.model, effort=Effort.QUICK).status != "refuted"
