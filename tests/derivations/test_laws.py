"""Every law against its own sampler, which needs no row here, and the listed ones against SciPy."""

from itertools import permutations

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, stats

from derivations import laws
from derivations.algebra import Context
from derivations.terms import Model, symbol, to_sympy

COV = [[2.0, 0.5], [0.5, 1.0]]
ORACLES = {
    "Normal": ((0.5, 2.25), stats.norm(0.5, 1.5)),
    "LogNormal": ((0.5, 2.25), stats.lognorm(1.5, scale=np.exp(0.5))),
    "Beta": ((2.5, 1.5), stats.beta(2.5, 1.5)),
    "Gamma": ((2.5, 4), stats.gamma(2.5, scale=0.25)),
    "InverseGamma": ((2.5, 4), stats.invgamma(2.5, scale=4)),
    "Exponential": ((4,), stats.expon(scale=0.25)),
    "ChiSquare": ((3,), stats.chi2(3)),
    "StudentT": ((3,), stats.t(3)),
    "FisherF": ((3, 7), stats.f(3, 7)),
    "Cauchy": ((0.5, 2), stats.cauchy(0.5, 2)),
    "Laplace": ((0.5, 2), stats.laplace(0.5, 2)),
    "Uniform": ((0.5, 2), stats.uniform(0.5, 1.5)),
    "Pareto": ((2, 3), stats.pareto(3, scale=2)),
    "Weibull": ((1.5, 2), stats.weibull_min(1.5, scale=2)),
    "Rayleigh": ((1.5,), stats.rayleigh(scale=1.5)),
    "Gumbel": ((0.5, 2), stats.gumbel_r(0.5, 2)),
    "Logistic": ((0.5, 2), stats.logistic(0.5, 2)),
    "Hypergeometric": ((12, 5, 4), stats.hypergeom(12, 5, 4)),
    "Bernoulli": ((0.25,), stats.bernoulli(0.25)),
    "Binomial": ((7, 0.25), stats.binom(7, 0.25)),
    "Geometric": ((0.25,), stats.geom(0.25)),
    "NegativeBinomial": ((2.5, 0.25), stats.nbinom(2.5, 0.25)),
    "Poisson": ((2.5,), stats.poisson(2.5)),
    "Categorical": (([0.25, 0.125, 0.625],), stats.rv_discrete(values=([1, 2, 3], [0.25, 0.125, 0.625]))),
    "Multinomial": ((7, [0.25, 0.125, 0.625]), stats.multinomial(7, [0.25, 0.125, 0.625])),
    "Dirichlet": (([2.5, 1, 4],), stats.dirichlet([2.5, 1, 4])),
    "MultivariateNormal": (([0.5, -1], COV), stats.multivariate_normal([0.5, -1], COV)),
}
FALSE_ALARM = 1e-10  # for each comparison of two samples


def term(value):
    return (
        sp.ImmutableMatrix(np.asarray(value).tolist()) if np.ndim(value) else sp.S(np.asarray(value).item())
    )


@pytest.mark.parametrize("name", ORACLES)
def test_density_and_sampler_agree_with_scipy(name):
    family, (parameters, oracle) = getattr(laws, name), ORACLES[name]
    law = family(*map(term, parameters))
    theirs = oracle.rvs(size=20_000, random_state=1)
    for point in theirs[:3]:
        expected = oracle.pmf(point) if law.support.integer else oracle.pdf(point)
        assert float(to_sympy(law.density(term(point))).doit()) == pytest.approx(expected, rel=1e-9)

    ours = family.sample(np.random.default_rng(2), 20_000, *parameters)
    ours, theirs = (np.reshape(each, (20_000, -1))[:, -1] for each in (ours, theirs))
    assert stats.ks_2samp(ours, theirs, method="asymp").pvalue > FALSE_ALARM
    assert stats.ks_2samp(ours * 1.5 + 0.2, theirs, method="asymp").pvalue < FALSE_ALARM
    if not law.shape:
        assert (float(law.support.lower), float(law.support.upper)) == oracle.support()


SCALAR_LAWS = [each for each in laws.LAWS if not any(domain.rank for domain in each.parameters.values())]


def member(family):
    """The first member with unlike parameters that the family's own conditions allow."""
    values, context = (sp.Rational(3, 2), sp.Rational(1, 4), 7, 3, 2), Context.of(Model())
    choices = (family(*each) for each in permutations(values, len(family.parameters)))
    return next(law for law in choices if all(map(context.holds, law.conditions())))


def fits_its_sampler(law, density):
    """Total mass 1, and the sampler's mass below each of its quartiles, within Hoeffding's bound."""
    x, lower, upper, size = symbol("x"), float(law.support.lower), float(law.support.upper), 20_000
    f = sp.lambdify(x, density(x), "mpmath")

    def mass(end):
        if law.support.integer:
            return sum(f(k) for k in range(int(lower), int(min(end, 400)) + 1))
        return integrate.quad(f, lower, end, limit=200)[0]

    parameters = [int(each) if each.is_Integer else float(each) for each in law.args]
    first, second = (law.sample(np.random.default_rng(seed), size, *parameters) for seed in (1, 2))
    gaps = [
        abs(mass(end) - np.mean(second <= end))
        for end in np.quantile(first, [0.25, 0.5, 0.75], method="lower")
    ]
    return abs(mass(upper) - 1) < 1e-6 and max(gaps) < np.sqrt(np.log(2 / FALSE_ALARM) / (2 * size))


@pytest.mark.parametrize("family", SCALAR_LAWS, ids=lambda family: family.__name__)
def test_a_density_has_mass_one_and_fits_its_sampler(family):
    law = member(family)
    assert fits_its_sampler(law, law.density)


def test_a_wrong_density_is_caught():
    law = laws.Gamma(3, 2)
    assert not fits_its_sampler(law, laws.Gamma(2, 3).density)
    assert not fits_its_sampler(law, lambda x: law.density(x) * 1.001)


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
        ("it isn't abnormal, an ex-Gaussian or normalised", []),
    ],
)
def test_prose_names_the_law_with_the_longest_name(prose, found):
    assert [family.__name__ for family, _, _ in laws.mentions(prose)] == found
