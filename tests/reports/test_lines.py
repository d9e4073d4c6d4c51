"""Derivations are shown in a few meaningful lines."""

import re
from dataclasses import replace

import pytest
import sympy as sp

from derivations.laws import Beta, Binomial, Normal
from derivations.rules import RULES, Derivation, Rule, Step
from derivations.tactics import iid, sample_mean, solve
from derivations.terms import (
    Definition,
    DensityOf,
    Deriv,
    Draw,
    Expect,
    Family,
    IntegralOver,
    LawOf,
    Model,
    SumOver,
    symbols,
)
from derivations.typeset import derivation_latex, derivation_markdown, derivation_text, latex, lines
from derivations.typeset.lines import Page

a, b, c, d, e, f, i, k, N, mu, sigma, theta, xbar = symbols("a b c d e f i k N mu sigma theta xbar")
x = Family("x")


def chain(start, *steps, model=None):
    """Steps are (reason, after) or (reason, after, traits). Showing a derivation does not check it."""
    made, before = [], start
    for reason, after, *traits in steps:
        made.append(Step(Rule(reason, reason, "", None, **dict(*traits)), before, after, before))
        before = after
    return Derivation(model or Model(), start, tuple(made))


def citing(rule, before, target, after, lemma):
    return Derivation(Model(), before, (Step(RULES[rule], before, after, target, (lemma,)),))


def shown(derivation):
    return [(line.left, line.relation, line.right, line.reason) for line in lines(derivation)]


def test_minor_steps_and_repeats_get_no_line():
    minor = {"minor": True}
    derivation = chain(
        a, ("tidy", b, minor), ("one", c), ("nothing", c), ("two", d), ("tidy", e, minor), ("three", f)
    )
    assert shown(derivation) == [("a", "=", "c", "one"), ("", "=", "e", "two"), ("", "=", "f", "three")]


def test_merging_keeps_the_strongest_relation():
    derivation = chain(
        a, ("bound", b, {"relation": "<="}), ("bound", c, {"relation": "<"}), ("bound", d), ("end", e)
    )
    assert shown(derivation) == [("a", "<", "d", "bound"), ("", "=", "e", "end")]


def test_absolute_values_are_seen_before_they_go():
    derivation = chain(a, ("one", abs(b)), ("tidy", b, {"minor": True}), ("two", c))
    assert shown(derivation) == [("a", "=", "|b|", "one"), ("", "=", "c", "two")]


def test_a_long_chain_is_thinned_and_keeps_its_end():
    result = lines(chain(a, *((f"reason {n}", a + n) for n in range(1, 40))))
    assert len(result) == 12 and result[-1].right == "a + 39"


def test_a_lemma_read_backwards_is_reversed_in_place():
    lemma = chain(a, ("one", b), ("two", c))
    assert shown(citing("backwards", c, c, a, lemma)) == [("c", "=", "b", "two"), ("", "=", "a", "one")]


def test_a_lemma_inside_a_long_formula_is_set_before_it_and_only_once():
    lemma = chain(a, ("one", b), ("two", c))
    rest = sp.expand((d + e + f) ** 2)
    derivation, page = citing("by_lemma", a + rest, a, c + rest, lemma), Page("2.")
    first = page.lines(derivation)
    assert [(line.reason, line.label) for line in first] == [
        ("one", ""),
        ("two", "(2.1)"),
        ("by (2.1)", "(2.2)"),
    ]
    assert [line.reason for line in page.lines(derivation)] == ["by (2.1)"]


def test_a_lemma_is_not_cited_where_a_name_means_something_else():
    page = Page()
    page.lines(chain(a, ("one", c), model=Model.of(Definition(a, d))))
    assert page.citation(chain(a, ("one", c), model=Model.of(Definition(a, d)))) == "(a)"
    assert page.citation(chain(a, ("one", c), model=Model.of(Definition(a, e)))) is None


@pytest.fixture(scope="module")
def bias():
    sample = iid(x, Normal(mu, sigma**2), N)
    model = Model.of(sample, sigma > 0, Definition(xbar, sample_mean(sample)))
    return solve(Expect(SumOver((x[i] - xbar) ** 2, i, 1, N) / N), model)


def test_a_real_derivation_reads_like_a_book(bias):
    result = lines(bias)
    assert 4 <= len(result) <= 15
    assert result[-1].right == latex(bias.result) == r"\frac{N - 1}{N}\sigma^2"
    assert all(line.reason for line in result)
    assert r"|\sigma|" not in derivation_latex(bias)


def test_a_law_is_concluded_with_a_tilde():
    model = Model.of(Draw(theta, Beta(a, b)), Draw(k, Binomial(N, theta)))
    last = lines(solve(LawOf(theta, given=k), model))[-1]
    assert (last.left, last.relation) == (r"\theta \mid k", r"\sim")


def test_hypotheses_and_theorems_are_stated():
    derivation = replace(chain(a, ("one", b, {"theorem": "Jensen's inequality"})), hypotheses=(a > 0, a < 1))
    for text in (derivation_latex(derivation), derivation_markdown(derivation), derivation_text(derivation)):
        assert "0 < a < 1" in text and "Jensen's inequality" in text


@pytest.mark.parametrize("columns", [40, 60, 100])
def test_the_terminal_form_fits(bias, columns):
    rows = re.sub("[\u0300-\u036f]", "", derivation_text(bias, columns)).splitlines()
    assert max(map(len, rows)) <= columns


@pytest.mark.parametrize("variance", [1, sigma**2])
def test_terms_that_cancel_are_seen_to_be_equal(variance):
    law = Normal(0, variance)
    first, last = lines(solve(DensityOf(law, a) - DensityOf(law, -a), Model.of(sigma > 0)))
    left, right = first.right.split(" - ")
    assert left == right and last.right == "0"


def test_a_derivative_is_shown_with_its_numbers_cancelled():
    bell = sp.exp(-((a - mu) ** 2) / 2)
    shown_lines = lines(solve(Deriv(Deriv(bell, a), a), Model()))
    assert not any("2a" in line.right for line in shown_lines)


def test_a_recognised_density_is_named():
    integral = IntegralOver(a ** (b - 1) * sp.exp(-a), a, 0, sp.oo)
    assert "the Gamma(b, 1) density integrates to 1" in derivation_text(solve(integral, Model.of(b > 0)))


def test_the_integrals_of_a_sum_are_worked_out_on_one_line():
    one, two, three = (IntegralOver(a**power, a, 0, b) for power in (1, 2, 3))
    derivation = chain(c, ("apart", one + two + three), ("p", d + two + three), ("q", e + three), ("r", f))
    assert [line.right for line in lines(derivation)] == [latex(one + two + three), "f"]
