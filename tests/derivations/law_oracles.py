"""For each law, some parameters, and the distribution that scipy.stats has for them."""

from math import exp, inf, sqrt
from typing import Any

import numpy as np
from scipy import special, stats

from derivations import laws

COV, SHARES = [[2.0, 0.5], [0.5, 1.0]], [0.25, 0.125, 0.625]


def on_counts(masses):
    return stats.rv_discrete(values=(np.arange(len(masses)), masses))


def zero_inflated_negative_binomial(zero, r, p):
    counts = np.arange(300)
    return on_counts(zero * (counts == 0) + (1 - zero) * stats.nbinom.pmf(counts, r, p))


def zero_inflated_poisson(p, rate):
    counts = np.arange(80)
    return on_counts(p * (counts == 0) + (1 - p) * stats.poisson.pmf(counts, rate))


def zero_truncated_poisson(rate):
    counts = np.arange(1, 80)
    return stats.rv_discrete(values=(counts, stats.poisson.pmf(counts, rate) / stats.poisson.sf(0, rate)))


class HalfT(stats.rv_continuous):
    def _pdf(self, x, nu):
        return 2 * stats.t.pdf(x, nu)

    def _cdf(self, x, nu):
        return stats.f.cdf(x * x, 1, nu)

    def _ppf(self, q, nu):
        return stats.t.ppf((1 + q) / 2, nu)


class Kumaraswamy(stats.rv_continuous):
    """The a-th power of a draw is Beta(1, b)."""

    def _pdf(self, x, a, b):
        return stats.beta.pdf(x**a, 1, b) * a * x ** (a - 1)

    def _cdf(self, x, a, b):
        return special.betainc(1, b, x**a)

    def _ppf(self, q, a, b):
        return special.betaincinv(1, b, q) ** (1 / a)


class DirichletMultinomial:
    """SciPy's has no sampler, so this one draws from its masses."""

    def __init__(self, n, alpha):
        self.pmf = stats.dirichlet_multinomial(alpha, n).pmf
        self.points = np.array([each for each in np.ndindex(*[n + 1] * len(alpha)) if sum(each) == n])

    def rvs(self, size, random_state):
        return np.random.default_rng(random_state).choice(self.points, size, p=self.pmf(self.points))


def truncated_normal(mean, variance, lower, upper):
    sd = sqrt(variance)
    return stats.truncnorm((lower - mean) / sd, (upper - mean) / sd, mean, sd)


# By class name: the oracle, and then each set of parameters that is tried.
ORACLES: dict[str, Any] = {
    "Arcsine": (lambda a, b: stats.arcsine(a, b - a), (0.5, 2)),
    "AsymmetricLaplace": (lambda m, s, k: stats.laplace_asymmetric(k, m, s), (0.5, 2, 1.5)),
    "Bernoulli": (stats.bernoulli, (0.25,)),
    "Beta": (stats.beta, (2.5, 1.5)),
    "BetaBinomial": (stats.betabinom, (7, 2.5, 1.5)),
    "BetaNegativeBinomial": (stats.betanbinom, (3, 4.5, 2.5)),
    "BetaPrime": (stats.betaprime, (2.5, 4.5)),
    "Binomial": (stats.binom, (7, 0.25)),
    "Burr": (stats.burr12, (2.5, 1.5)),
    "Categorical": (lambda p: stats.rv_discrete(values=([1, 2, 3], p)), (SHARES,)),
    "Cauchy": (stats.cauchy, (0.5, 2)),
    "Chi": (stats.chi, (3.5,)),
    "ChiSquare": (stats.chi2, (3,)),
    "CompoundGamma": (lambda a, b, s: stats.betaprime(a, b, scale=s), (2.5, 4.5, 3)),
    "Dirichlet": (stats.dirichlet, ([2.5, 1, 4],)),
    "DirichletMultinomial": (DirichletMultinomial, (7, [2.5, 1, 4])),
    "DiscreteUniform": (lambda a, b: stats.randint(a, b + 1), (-2, 5)),
    "ExGaussian": (lambda m, v, r: stats.exponnorm(1 / (sqrt(v) * r), m, sqrt(v)), (0.5, 2.25, 0.75)),
    "Exponential": (lambda rate: stats.expon(scale=1 / rate), (4,)),
    "FisherF": (stats.f, (3, 7)),
    "FoldedNormal": (lambda m, v: stats.foldnorm(abs(m) / sqrt(v), scale=sqrt(v)), (-2, 2.25)),
    "Frechet": (lambda a, s: stats.invweibull(a, scale=s), (4.5, 2)),
    "Gamma": (lambda a, rate: stats.gamma(a, scale=1 / rate), (2.5, 4)),
    "GeneralizedExtremeValue": (
        lambda m, s, shape: stats.genextreme(-shape, m, s),
        *((0.5, 2, shape) for shape in (0.25, 0, -0.25)),
    ),
    "GeneralizedGamma": (lambda a, c, s: stats.gengamma(a, c, scale=s), (2.5, 1.5, 2)),
    "GeneralizedNormal": (lambda m, s, b: stats.gennorm(b, m, s), (0.5, 2, 1.5)),
    "GeneralizedPareto": (
        lambda m, s, shape: stats.genpareto(shape, m, s),
        *((0.5, 2, shape) for shape in (0.25, 0, -0.25)),
    ),
    "Geometric": (stats.geom, (0.25,)),
    "Gompertz": (lambda a, rate: stats.gompertz(a, scale=1 / rate), (0.5, 2)),
    "Gumbel": (stats.gumbel_r, (0.5, 2)),
    "HalfCauchy": (lambda s: stats.halfcauchy(scale=s), (1.5,)),
    "HalfNormal": (lambda s: stats.halfnorm(scale=s), (1.5,)),
    "HalfT": (lambda nu, s: HalfT(a=0)(nu, scale=s), (3.5, 1.5)),
    "HyperbolicSecant": (stats.hypsecant, (0.5, 2)),
    "Hypergeometric": (stats.hypergeom, (12, 5, 4)),
    "InverseChiSquare": (lambda nu: stats.invgamma(nu / 2, scale=0.5), (7,)),
    "InverseGamma": (lambda a, s: stats.invgamma(a, scale=s), (2.5, 4)),
    "InverseGaussian": (lambda m, shape: stats.invgauss(m / shape, scale=shape), (1.5, 4)),
    "InverseWishart": (stats.invwishart, (6.5, COV)),
    "Kumaraswamy": (Kumaraswamy(a=0, b=1), (2.5, 1.5)),
    "Laplace": (stats.laplace, (0.5, 2)),
    "Levy": (stats.levy, (0.5, 2)),
    "LogLogistic": (lambda s, c: stats.fisk(c, scale=s), (2, 4.5)),
    "LogNormal": (lambda m, v: stats.lognorm(sqrt(v), scale=exp(m)), (0.5, 2.25)),
    "LogSeries": (stats.logser, (0.75,)),
    "LogUniform": (stats.loguniform, (0.5, 4)),
    "Logistic": (stats.logistic, (0.5, 2)),
    "LogitNormal": (lambda m, v: stats.johnsonsb(-m / sqrt(v), 1 / sqrt(v)), (0.5, 2.25)),
    "Lomax": (lambda a, s: stats.lomax(a, scale=s), (4.5, 2)),
    "Maxwell": (lambda s: stats.maxwell(scale=s), (1.5,)),
    "Multinomial": (stats.multinomial, (7, SHARES)),
    "MultivariateHypergeometric": (lambda n, counts: stats.multivariate_hypergeom(counts, n), (4, [5, 3, 6])),
    "MultivariateNormal": (stats.multivariate_normal, ([0.5, -1], COV)),
    "MultivariateT": (lambda nu, m, s: stats.multivariate_t(m, s, nu), (4.5, [0.5, -1], COV)),
    "Nakagami": (lambda m, spread: stats.nakagami(m, scale=sqrt(spread)), (2.5, 3)),
    "NegativeBinomial": (stats.nbinom, (2.5, 0.25)),
    "NegativeHypergeometric": (stats.nhypergeom, (12, 5, 3)),
    "NoncentralChiSquare": (stats.ncx2, (3, 2.5), (3, 0)),
    "NoncentralF": (stats.ncf, (3, 7, 2.5)),
    "NoncentralT": (stats.nct, (4.5, 1.5)),
    "Normal": (lambda m, v: stats.norm(m, sqrt(v)), (0.5, 2.25)),
    "Pareto": (lambda m, a: stats.pareto(a, scale=m), (2, 3)),
    "Pascal": (lambda r, p: stats.nbinom(r, p, loc=r), (3, 0.25)),
    "Poisson": (stats.poisson, (2.5,)),
    "Rayleigh": (lambda s: stats.rayleigh(scale=s), (1.5,)),
    "Rice": (lambda d, s: stats.rice(d / s, scale=s), (2.5, 1.5)),
    "ScaledInverseChiSquare": (lambda nu, v: stats.invgamma(nu / 2, scale=nu * v / 2), (7, 1.5)),
    "ScaledT": (stats.t, (4.5, 0.5, 2)),
    "Semicircle": (lambda r: stats.semicircular(scale=r), (1.5,)),
    "ShiftedExponential": (lambda m, rate: stats.expon(m, 1 / rate), (0.5, 4)),
    "Skellam": (stats.skellam, (2.5, 1.5)),
    "SkewNormal": (lambda m, s, a: stats.skewnorm(a, m, s), (0.5, 2, -1.5)),
    "StudentT": (stats.t, (3,)),
    "Triangular": (lambda a, b, c: stats.triang((c - a) / (b - a), a, b - a), (0.5, 4, 1.5), (0.5, 4, 4)),
    "TruncatedExponential": (lambda rate, b: stats.truncexpon(b * rate, scale=1 / rate), (0.75, 2)),
    "TruncatedNormal": (truncated_normal, (0.5, 2.25, -1, 3), (0.5, 2.25, 1, inf)),
    "Uniform": (lambda a, b: stats.uniform(a, b - a), (0.5, 2)),
    "VonMises": (lambda m, kappa: stats.vonmises_line(kappa, m), (0.5, 2.5)),
    "Weibull": (lambda k, s: stats.weibull_min(k, scale=s), (1.5, 2)),
    "Wishart": (stats.wishart, (4.5, COV)),
    "YuleSimon": (stats.yulesimon, (2.5,)),
    "ZeroInflatedNegativeBinomial": (zero_inflated_negative_binomial, (0.25, 2.5, 0.375)),
    "ZeroInflatedPoisson": (zero_inflated_poisson, (0.25, 2.5)),
    "ZeroTruncatedPoisson": (zero_truncated_poisson, (1.5,)),
    "Zipf": (stats.zipf, (3.5,)),
}


CASES = [(getattr(laws, name), parameters) for name, (_, *tried) in ORACLES.items() for parameters in tried]


def oracle_of(family, parameters):
    return ORACLES[family.__name__][0](*parameters)


def case_name(value):
    return getattr(value, "__name__", "")
