"""Questions, model-written, whose answers once came with too much or too little attached."""

import pytest
import sympy as sp

from derivations.rules import replay
from derivations.tactics import solve
from derivations.terms import symbols, to_sympy
from lemmata.functions import Function
from lemmata.stating import read

SAMPLE = r"x_1,\dots,x_n \mid \theta \overset{iid}{\sim} U(0, \theta)"


def answer(query, *givens):
    reading = read(query, givens, is_query=True)
    replay(derivation := solve(reading.term, reading.model))
    return derivation


def test_no_accident_is_assumed_to_make_a_series_fit():
    derivation = answer(r"D_{KL}(\mathrm{Geom}(p) \| \mathrm{Geom}(q))")
    p, q = symbols("p q")
    value = to_sympy(derivation.result).subs({p: sp.S.Half, q: sp.Rational(1, 4)})
    assert set(derivation.hypotheses) <= {p < 1, q < 1}
    assert float(value) == pytest.approx(float(sp.log(sp.Rational(4, 3))))


def test_a_second_moment_is_not_conditional_on_its_own_sign():
    noise = r"e_t \overset{iid}{\sim} N(0, \sigma^2)"
    derivation = answer("E[X_t^2]", "X_0 = 0", r"X_t = \phi X_{t-1} + e_t", noise)
    assert all(isinstance(each, sp.Ne) for each in derivation.hypotheses)


def test_a_hypothesis_does_not_meet_a_variable_of_a_lemma():
    derivation = answer(
        r"P(\sum_{i=1}^n X_i = t)", r"X_1,\dots,X_n \overset{iid}{\sim} \mathrm{Bernoulli}(p)"
    )
    assert Function(derivation.result, derivation)(n=3, p=0.5, t=1) == pytest.approx(3 / 8)


def test_a_posterior_is_zero_where_the_sample_is_impossible():
    derivation = answer(r"p(\theta \mid x_1,\dots,x_n)", r"\theta \sim \mathrm{Pareto}(m, a)", SAMPLE)
    f = Function(derivation.result, derivation)
    assert f(theta=2, m=1, a=1, x=[3, 4]) == 0
    assert f(theta=5, m=1, a=1, x=[3, 4]) == pytest.approx(3 * 4**3 / 5**4)
