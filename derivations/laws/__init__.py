"""The named distributions, one file each. `LAWS` lists them."""

from derivations.laws.bernoulli import Bernoulli
from derivations.laws.beta import Beta
from derivations.laws.binomial import Binomial
from derivations.laws.categorical import Categorical
from derivations.laws.cauchy import Cauchy
from derivations.laws.chi_square import ChiSquare
from derivations.laws.dirichlet import Dirichlet
from derivations.laws.exponential import Exponential
from derivations.laws.fisher import FisherF
from derivations.laws.gamma import Gamma
from derivations.laws.geometric import Geometric
from derivations.laws.inverse_gamma import InverseGamma
from derivations.laws.laplace import Laplace
from derivations.laws.law import LAWS, Law, Weights
from derivations.laws.lognormal import LogNormal
from derivations.laws.multinomial import Multinomial
from derivations.laws.multivariate_normal import MultivariateNormal
from derivations.laws.negative_binomial import NegativeBinomial
from derivations.laws.normal import Normal
from derivations.laws.pareto import Pareto
from derivations.laws.poisson import Poisson
from derivations.laws.student import StudentT
from derivations.laws.uniform import Uniform
from derivations.laws.weibull import Weibull
from derivations.laws.written import Written

__all__ = [
    "Bernoulli",
    "Beta",
    "Binomial",
    "Categorical",
    "Cauchy",
    "ChiSquare",
    "Dirichlet",
    "Exponential",
    "FisherF",
    "Gamma",
    "Geometric",
    "InverseGamma",
    "LAWS",
    "Laplace",
    "Law",
    "LogNormal",
    "Multinomial",
    "MultivariateNormal",
    "NegativeBinomial",
    "Normal",
    "Pareto",
    "Poisson",
    "StudentT",
    "Uniform",
    "Weibull",
    "Weights",
    "Written",
]
