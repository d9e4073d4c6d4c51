"""Quantiles, limit laws and expansions: notations, the judge by itself, and what is not accepted."""

import json
from pathlib import Path

import pytest
import sympy as sp
from scipy import stats

import lemmata
from derivations import laws
from derivations.tactics import prove
from derivations.terms.quantiles import Cdf, Quantile
from lemmata.reading import ReadingError, read_claim, read_query
from numeric.evidence import Effort, evaluate, judge

CLAIMS = Path(__file__).parents[1] / "derivations/claims"
LIMITS = [json.loads(line) for line in (CLAIMS / "limits.jsonl").read_text("utf-8").splitlines()]
ARROWS = [each for each in LIMITS if "rightarrow" in each["true"] or "squig" in each["true"]]
SAMPLE = r"X_1,\dots,X_n \overset{iid}{\sim} "


@pytest.mark.parametrize(
    ("law", "oracle"),
    [
        (laws.Normal(1, 4), stats.norm(1, 2)),
        (laws.StudentT(3), stats.t(3)),
        (laws.ChiSquare(7), stats.chi2(7)),
        (laws.FisherF(3, 9), stats.f(3, 9)),
        (laws.Beta(2, 5), stats.beta(2, 5)),
        (laws.Poisson(3), stats.poisson(3)),
    ],
)
@pytest.mark.parametrize("level", [sp.Rational(1, 1000), sp.Rational(2, 5), sp.Rational(39, 40)])
def test_quantiles_agree_with_scipy(law, oracle, level):
    assert float(evaluate(Quantile(law, level), {})) == pytest.approx(oracle.ppf(float(level)), rel=1e-9)
    assert float(evaluate(Cdf(law, level), {})) == pytest.approx(oracle.cdf(float(level)), rel=1e-9)


@pytest.mark.parametrize(
    ("written", "given", "expected"),
    [
        ("z_{0.025}", [], stats.norm.isf(0.025)),
        ("z_{0.975}", [], stats.norm.isf(0.025)),
        ("t_{9,0.05}", [], stats.t.isf(0.05, 9)),
        ("t_{0.05}(9)", [], stats.t.isf(0.05, 9)),
        ("t_{0.95;9}", [], stats.t.isf(0.05, 9)),
        (r"\chi^2_{0.1}(4)", [], stats.chi2.isf(0.1, 4)),
        ("F_{3,8,0.1}", [], stats.f.isf(0.1, 3, 8)),
        ("F_{0.1}(3,8)", [], stats.f.isf(0.1, 3, 8)),
        ("u_{0.1}", [r"u_p \text{ is the } p \text{ quantile of } N(0,1)"], stats.norm.ppf(0.1)),
        ("z_{0.1}", [r"\Phi(z_\alpha) = \alpha"], stats.norm.ppf(0.1)),
        ("t_{4,0.9}", [r"t_{k,p} \text{ is the upper } 100p\% \text{ point of } t_k"], stats.t.isf(0.9, 4)),
    ],
)
def test_notations_for_quantiles(written, given, expected):
    assert float(evaluate(read_query(written, given).term, {})) == pytest.approx(expected)


def test_an_index_is_no_level():
    assert not read_query(r"\sum_{\alpha=1}^3 z_\alpha", []).term.has(Quantile)


def test_a_claim_that_holds_for_one_tail_is_refuted_only_once_the_tail_is_given():
    claim, law = r"P(T > t_{n,\alpha}) = 1 - \alpha", r"T \sim t_n"
    assert lemmata.verify(claim, [law]).status == "undecided"
    upper = r"t_{n,\alpha} \text{ is the upper } \alpha \text{ quantile of } t_n"
    assert lemmata.verify(claim, [law, upper]).status == "refuted"


def test_a_sample_size_is_derived_and_compiled():
    given = [
        r"D \sim N(\delta, \sigma^2/n)",
        r"\delta > 0, \quad n > 0, \quad 0 < \alpha < 1/2, \quad 0 < \beta < 1/2",
        r"z_\gamma \text{ is the upper } \gamma \text{ quantile of } N(0,1)",
        r"P(D > z_\alpha \sigma / \sqrt{n}) = 1 - \beta",
    ]
    size = lemmata.derive("n", given).function()(sigma=10, delta=4, alpha=0.05, beta=0.2)
    assert size == pytest.approx((10 * (stats.norm.isf(0.05) + stats.norm.isf(0.2)) / 4) ** 2)


@pytest.mark.parametrize("pair", ARROWS, ids=lambda pair: pair["true"])
def test_the_judge_tells_a_limit_from_its_twin(pair):
    readings = (read_claim(pair[truth], pair["given"]) for truth in ("true", "false"))
    found = [judge(each.claims[0], each.model, effort=Effort.QUICK).status for each in readings]
    assert found[0] != "refuted" and found[1] == "refuted"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\bar X_n \xrightarrow{P} 0", [SAMPLE + r"\mathrm{Cauchy}(0,1)"]),
        (r"\sqrt n \bar X_n \xrightarrow{d} N(0,1)", [SAMPLE + "t_2"]),
        (r"\frac1n\sum_{i=1}^n i X_i \xrightarrow{P} 0", [SAMPLE + "N(0,1)"]),
        (r"\bar X_n \xrightarrow{P} 0", [SAMPLE + "N(0,n)"]),
        (
            r"\bar X_n \xrightarrow{P} m",
            [r"X_1,\dots,X_n \mid Y \overset{iid}{\sim} N(Y,1)", r"Y \sim N(m,1)"],
        ),
        (r"\bar X_n \xrightarrow{P} \mu", [r"X_1,\dots,X_n \text{ are independent}", r"E[X_i] = \mu"]),
        (r"\bar X_n \xrightarrow{P} 0", [SAMPLE + "N(0,1)", "n < 10"]),
        (r"\sqrt n(|\bar X_n| - 0) \xrightarrow{d} N(0,1)", [SAMPLE + "N(0,1)"]),
        (r"\log n\,(\bar X_n - \mu)\sqrt n \xrightarrow{P} 0", [SAMPLE + r"N(\mu,1)"]),
        (r"X_n \to 0", [r"X_n \sim \mathrm{Bernoulli}(1/n)"]),
        (r"E[1/\bar X_n] = 1 + O(1/n)", [SAMPLE + "N(1,1)"]),
        (r"\frac{\log n}{n} = O(1/n)", []),
        (r"\frac{1}{\log n} = o(1/\log n)", []),
        (r"e^x \approx \frac{1}{1+x} \text{ for small } x", []),
        (r"|x| = x + o(x)", []),
        (r"E[X^4] = 0", [r"f_X(x) = \frac{1}{Z} e^{-\beta x^4}", r"\beta > 0"]),
        (r"E[X] = 0", [r"f_X(x) = c\, h(x) e^{\theta x}", "c > 0"]),
        (r"P(U \le z_\alpha^2) = 1 - 2\alpha", [r"U \sim \chi^2_1", r"\Phi(z_\alpha) = 1 - \alpha"]),
        (r"\exp(\log \bar X) \xrightarrow{p} -1", [SAMPLE + "N(-1,1)"]),
        (r"\lim_{n\to\infty} P(\bar X > 0) = 0", [SAMPLE + "N(0,1)"]),
        (r"\lim_{n\to\infty} E[e^{\bar X_n^4}] = 1", [SAMPLE + "N(0,1)"]),
        (r"\sqrt{n}(|\bar X_n| - |\mu|) \xrightarrow{d} N(0,1)", [SAMPLE + r"N(\mu,1)"]),
        (r"E[\theta] = 1", [r"X \mid \theta \sim N(\theta,1)", r"p(\theta) \propto 1"]),
    ],
)
def test_what_lacks_a_condition_is_not_accepted(claim, given):
    try:
        reading = read_claim(claim, given)
    except ReadingError:
        return
    assert prove(reading.claims[0], reading.model) is None
    assert judge(reading.claims[0], reading.model, effort=Effort.QUICK).status != "supported"


def test_a_limit_that_is_a_law_only_for_some_parameters_is_conditional():
    claim = r"\sqrt{n}\bar X_n \xrightarrow{d} N(0,\nu/(\nu-2))"
    assert lemmata.verify(claim, [SAMPLE + r"t_\nu", r"\nu > 1"], timeout=60).status == "conditional"


def test_a_chance_that_is_zero_in_small_samples_is_not_taken_to_stay_so():
    given = [r"X_1,\dots,X_n \text{ iid with } F(x)=1-x^{-2},\ x>1", r"M_n=\max(X_1,\dots,X_n)"]
    reading = read_claim(r"P(M_n/\sqrt{n} \le 1/40) \to \exp(-1600)", given)
    assert judge(reading.claims[0], reading.model, effort=Effort.QUICK).status != "refuted"


def test_an_equation_that_the_algebra_absorbs_is_still_solved():
    answer = lemmata.derive("n", [r"2 \sigma / \sqrt{n} = w", r"w > 0, \quad \sigma > 0, \quad n > 0"])
    assert answer.function()(sigma=3, w=2) == pytest.approx(9)


def test_groups_may_have_unequal_sizes():
    law = r"Y_{ij} \overset{ind}{\sim} N(0, 1), \quad i = 1, \dots, k, \quad j = 1, \dots, n_i"
    true, false = (
        read_claim(rf"E[\sum_{{i=1}}^k \sum_{{j=1}}^{{n_i}} Y_{{ij}}^2] = {each}", [law])
        for each in (r"\sum_{i=1}^k n_i", "k n_1")
    )
    assert judge(true.claims[0], true.model).status == "supported"
    assert judge(false.claims[0], false.model).status == "refuted"
