"""A result that was made on the spot is compared from its model alone."""

import pytest
import sympy as sp

from derivations.results import Part, Result
from derivations.tactics import solve
from lemmata.reading import read_query
from numeric.evidence.experiments import compare
from tests.simulations.harness import assert_agreement, falsified

SAMPLE = [r"x_1, \dots, x_N \sim N(\mu, \sigma^2)", r"\bar{x} = \frac{1}{N} \sum_{i=1}^N x_i"]
COUNT = [r"\lambda \sim \mathrm{Gamma}(a, b)", r"k \sim \mathrm{Poisson}(\lambda)"]
VECTOR = [r"X \sim N(\mu, \Sigma)", r"A \in \mathbb{R}^{m \times n}", r"\mu \in \mathbb{R}^n"]
QUERIES = [
    (r"E[X^2]", [r"X \sim \mathrm{Gamma}(a, b)"], True),
    (r"\mathrm{Var}(\bar{x})", SAMPLE, True),
    (r"\lambda | k", COUNT, None),
    (r"P(X > t)", [r"X \sim \mathrm{Exp}(\lambda)", "t > 0"], True),
    (r"\mathrm{Var}(AX)", VECTOR, True),
    (r"\arg\max_\lambda p(x_1, \dots, x_N)", [r"x_1, \dots, x_N \sim \mathrm{Poisson}(\lambda)"], False),
    (r"\int_0^1 x^2 dx", [], False),
]


def derived(query, givens):
    reading = read_query(query, givens)
    part = Part("answer", "", solve(reading.term, reading.model))
    return Result("derived", "", "", "", lambda: iter([part]))


def doubled(term):
    if isinstance(term, sp.Expr):
        return 2 * term
    return term.func(2 * term.args[0], *term.args[1:])


@pytest.mark.parametrize("query, givens, simulated", QUERIES, ids=[each[0] for each in QUERIES])
def test_the_answer_agrees_and_its_twin_does_not(query, givens, simulated):
    result = derived(query, givens)
    rows = compare(result)
    assert_agreement(rows)
    assert simulated is None or any(row.draws for row in rows) == simulated
    assert not all(row.agrees for row in compare(falsified(result, "answer", doubled)))


def test_a_heavy_tail_is_integrated_and_not_averaged():
    rows = compare(derived("E[X]", [r"X \sim \mathrm{Pareto}(m, 1.5)"]))
    assert_agreement(rows)
    assert not any(row.draws for row in rows)
