"""Every law against scipy.stats, and the ways of finding a law by name."""

from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

from derivations import laws
from derivations.terms import Draw, Expect, Model, from_sympy, symbol, to_sympy
from numeric.evidence import evaluate
from tests.derivations.law_oracles import CASES, ORACLES, case_name, oracle_of

FALSE_ALARM = 1e-10  # for each comparison of two samples
DRAWS = 20_000
BUILT_IN = [family for family in laws.LAWS if family.__module__.startswith("derivations.")]


def term(value):
    if np.ndim(value):
        return sp.ImmutableMatrix([list(map(term, np.ravel(row))) for row in value])
    number = np.asarray(value).item()
    return sp.Integer(number) if number % 1 == 0 else sp.S(number)


def value(expression):
    return float(to_sympy(expression).doit())


def differ(first, second):
    return stats.ks_2samp(first, second, method="asymp").pvalue < FALSE_ALARM


def test_every_law_has_an_oracle():
    assert sorted(ORACLES) == sorted(family.__name__ for family in BUILT_IN)


@pytest.mark.parametrize(("family", "parameters"), CASES, ids=case_name)
def test_a_law_agrees_with_scipy(family, parameters):
    law, oracle = family(*map(term, parameters)), oracle_of(family, parameters)
    ours = family.sample(np.random.default_rng(2), DRAWS, *parameters)
    for point in ours[:3]:
        expected = oracle.pmf(point) if law.support.integer else oracle.pdf(point)
        assert value(law.density(term(point))) == pytest.approx(expected, rel=1e-9)
        if (below := law.cdf(term(point))) is not None:
            assert value(below) == pytest.approx(oracle.cdf(point), rel=1e-9)
    if not law.shape:
        # A support may be wider than SciPy's, if the density is zero in the rest of it.
        for side, end, theirs in zip(
            (-1, 1), (law.support.lower, law.support.upper), oracle.support(), strict=True
        ):
            if float(end) != pytest.approx(theirs):
                assert side * float(end) > side * theirs
                assert value(law.density(term(theirs + side))) < 1e-50

    theirs = oracle.rvs(size=DRAWS, random_state=1)
    ours, theirs = (np.reshape(each, (DRAWS, -1))[:, -1] for each in (ours, theirs))
    assert not differ(ours, theirs)
    assert differ(ours * 1.5 + 0.2, theirs)


@pytest.mark.parametrize(("family", "parameters"), CASES, ids=case_name)
def test_a_sampler_takes_parameters_that_vary_by_draw(family, parameters):
    """As the judge calls it in a hierarchy."""
    if not any(domain.rank for domain in family.parameters.values()):
        columns = [np.full(5, each) for each in parameters]
        assert family.sample(np.random.default_rng(0), 5, *columns).shape == (5,)


@pytest.mark.parametrize(("family", "parameters"), CASES, ids=case_name)
def test_a_rival_takes_as_many_parameters_and_an_unlabelled_one_is_another_law(family, parameters):
    law = family(*map(term, parameters))
    assert len({rival.key for rival in family.rivals}) == len(family.rivals)
    letters = [each if each.is_Matrix else symbol(f"p{k}") for k, each in enumerate(law.args)]
    others = [rival.law(*letters) for rival in family.rivals]
    assert all(isinstance(other, laws.Law) for other in others)
    assert family(*letters) not in family(*letters).conventions().values()


@pytest.mark.parametrize(("family", "parameters"), CASES, ids=case_name)
def test_the_judge_finds_a_mean_under_every_law(family, parameters):
    """Of a bounded function, since some laws have no moments. A vector is judged by its first entry."""
    if family.general().support.rank == 2:
        pytest.skip("the judge takes no mean over a law of matrices")
    if any(np.any(np.isinf(each)) for each in parameters):
        pytest.skip("the judge takes no infinite parameter")
    law = from_sympy(family(*map(term, parameters)))
    variable = sp.MatrixSymbol("X", *law.shape) if law.shape else symbol("X")
    draws = np.reshape(oracle_of(family, parameters).rvs(size=DRAWS, random_state=1), (DRAWS, -1))[:, 0]
    entry = variable[0, 0] if law.shape else variable
    found = float(evaluate(Expect(1 / (1 + entry**2)), {}, Model.of(Draw(variable, law))))
    # By Hoeffding's bound, with room for a judge that simulates.
    assert abs(found - np.mean(1 / (1 + draws**2.0))) < np.sqrt(np.log(2 / FALSE_ALARM) / (2 * DRAWS)) + 0.005


def test_only_the_usual_laws_have_a_spelling_that_could_be_a_function_s():
    functions = {name.lower() for module in (np, sp, special) for name in dir(module)}
    unusual = [each for family in BUILT_IN if not family.is_usual for each in family.spellings]
    assert [each for each in unusual if len(each) < 4 or each in functions] == []
    assert laws.spelled("zeta") == [] and laws.spelled("zeta", after_tilde=True) == [laws.Zipf]


def test_no_two_laws_share_a_name():
    assert all(family.names for family in BUILT_IN)
    for family in BUILT_IN:
        assert {found for name in family.names for found, _, _ in laws.mentions(name)} == {family}
        if family not in (laws.Normal, laws.MultivariateNormal):
            for spelling in family.spellings + family.abbreviations:
                assert laws.spelled(spelling, after_tilde=True) == [family]


def test_labels_choose_a_parametrisation():
    a, b = symbol("a"), symbol("b")
    assert laws.Gamma.labelled([None, None])(a, b) == laws.Gamma(a, b)
    assert laws.Gamma.labelled([None, "scale"])(a, b) == laws.Gamma(a, 1 / b)
    assert laws.Gamma.labelled(["rate", "shape"])(a, b) == laws.Gamma(b, a)
    assert laws.Gamma.labelled(["shape", "mean"])(a, b) == laws.Gamma(a, a / b)
    assert laws.Normal.labelled(["sd", None])(2, a) == laws.Normal(a, 4)
    for labels in (["rate", "scale"], ["rate", "rate"], [None], [None, "width"]):
        assert laws.Gamma.labelled(labels) is None


@pytest.mark.parametrize(
    ("prose", "found"),
    [
        ("a Negative-Binomial law, not a binomial one", ["NegativeBinomial", "Binomial"]),
        ("log-normally distributed", ["LogNormal"]),
        ("Student’s t distribution", ["StudentT"]),
        ("服从超几何分布", ["Hypergeometric"]),
        ("it isn't abnormal, sub-Gaussian or normalised", []),
    ],
)
def test_prose_names_the_law_with_the_longest_name(prose, found):
    assert [family.__name__ for family, _, _ in laws.mentions(prose)] == found


def test_the_manual_lists_every_law_with_its_parameters():
    page = (Path(__file__).parents[2] / "docs/laws.md").read_text("utf-8")
    rows = {
        cells[1].strip(" `"): cells[3].strip()
        for line in page.splitlines()
        if len(cells := line.split("|")) == 6
    }
    for family in BUILT_IN:
        assert rows[family.__module__.rpartition(".")[2]] == ", ".join(family.parameters)
