"""The public functions: which law or derived result each one is, and under which names."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.laws import Beta, Binomial, Dirichlet, Law, Multinomial, MultivariateNormal, Normal
from derivations.results import CATALOGUE
from derivations.terms import (
    CORRELATION,
    COUNTS,
    NONNEGATIVE,
    POSITIVE,
    REALS,
    SIZES,
    Column,
    Domain,
    Family,
    Formula,
    component,
    substitute,
    symbol,
    symbols,
    total_of,
    vector,
)
from numeric.codegen.contracts import public, support
from numeric.codegen.module import Function
from numeric.codegen.stable import log_of
from numeric.codegen.terms import Requirement

x, y, mu, mu1, mu2, rho, k, n, p, K, N, d = symbols("x y mu mu1 mu2 rho k n p K N d")
sigma, sigma1, sigma2, variance, a, b, length = sp.symbols(
    "sigma sigma1 sigma2 variance a b length", positive=True
)


def _by_name(term: sp.Basic, names: str) -> list[Any]:
    variables = {variable.name: variable for variable in term.free_symbols}
    return [variables[name] for name in names.split()]


def derived(entry: str, part: str, **values: Any) -> Any:
    """A result of the catalogue, with values for its variables by name. A vector may replace a family."""
    derivation = CATALOGUE[entry][part]
    result, place = derivation.model.unfold(derivation.result), symbol("place")
    variables = dict(zip(values, _by_name(result, " ".join(values)), strict=True))
    replacements = {}
    for name, value in values.items():
        as_family = isinstance(variables[name], Family) and isinstance(value, sp.MatrixExpr)
        replacements[variables[name]] = Formula(component(value, place), place) if as_family else value
    return substitute(result, replacements)


def _density(
    name: str, title: str, law: Law, point: Any, parameters: dict[Any, Domain] | None = None
) -> Function:
    """The law's density, or its logarithm if the name says so. Parameters default to the law's own."""
    logarithmic = "_log" in name
    value = log_of(law.density(point), positive=True) if logarithmic else law.density(point)
    where = support({point: law.support}, -sp.oo if logarithmic else sp.S.Zero)
    kind = "probability" if law.support.integer else "density"
    summary = f"The {'log ' * logarithmic}{kind} of {title} at {point.name}"
    summary += f", and {'-inf' if logarithmic else 0} outside its support." if where else "."
    arguments = {point: None, **(parameters or _parameters(law))}
    return public(name, summary, value, arguments, support=where, floor=int(logarithmic))


def _parameters(law: Law) -> dict[Any, Any]:
    return dict(zip(law.args, law.parameters.values(), strict=True))


def _has_observations(sample: Any) -> list[Requirement]:
    return [Requirement(sp.Tuple(*SIZES.conditions(N)), f"{sample.name} must hold at least one observation")]


def normal() -> Iterator[Function]:
    """The normal law in one and two dimensions."""
    law, parameters = Normal(mu, sigma**2), {mu: REALS, sigma: POSITIVE}
    yield _density("normal_pdf", "N(mu, sigma²)", law, x, parameters)
    yield _density("normal_logpdf", "N(mu, sigma²)", law, x, parameters)
    sample = Family("x")
    yield public(
        "normal_mle",
        "The maximum-likelihood mean and variance of a normal sample, which lies along the last axis.",
        (derived("normal-mle-mean", "mean"), derived("normal-mle-variance", "variance")),
        {sample: None},
        further=_has_observations(sample),
    )
    yield public(
        "normal_variance_bias",
        "The mean of the maximum-likelihood variance of n normal draws, less their true variance.",
        sp.factor(derived("normal-variance-bias", "variance", N=n, sigma=sp.sqrt(variance)) - variance),
        {n: SIZES, variance: POSITIVE},
    )
    yield public(
        "bivariate_normal_pdf",
        "The density at (x, y) of two normals with standard deviations sigma1, sigma2 and correlation rho.",
        derived("bivariate-density", "density", mu_1=mu1, mu_2=mu2, sigma_1=sigma1, sigma_2=sigma2),
        {x: None, y: None, mu1: REALS, mu2: REALS, sigma1: POSITIVE, sigma2: POSITIVE, rho: CORRELATION},
        support=support({x: REALS, y: REALS}, sp.S.Zero),
    )


def bayes() -> Iterator[Function]:
    """Counts, their conjugate priors and their posteriors."""
    prior, count = Beta(a, b), Binomial(n, p)
    yield _density("beta_logpdf", "Beta(a, b)", prior, x)
    yield _density("binomial_logpmf", "Bin(n, p)", count, k)
    yield public(
        "beta_posterior",
        "The parameters of the Beta posterior after k successes in n trials, from a Beta(a, b) prior.",
        derived("beta-posterior", "law", alpha=a, beta=b, N=n).args,
        {**_parameters(prior), k: count.support, n: COUNTS},
        data=[k],
    )
    alpha, m, shares = vector("alpha", K), vector("m", K), vector("p", K)
    prior, count = Dirichlet(alpha), Multinomial(total_of(m), shares)
    yield _density("dirichlet_logpdf", "Dir(alpha)", prior, vector("x", K))
    yield _density("multinomial_logpmf", "Mult(sum(m), p)", count, m, {shares: count.parameters["p"]})
    yield public(
        "dirichlet_posterior",
        "The parameter of the Dirichlet posterior after the counts m, from a Dir(alpha) prior.",
        derived("dirichlet-posterior", "law", alpha=alpha, m=m).args[0],
        {**_parameters(prior), m: replace(count.support, total=None)},
        data=[m],
    )


def multivariate() -> Iterator[Function]:
    """The normal law in any dimension."""
    law = MultivariateNormal(vector("mu", d), sp.MatrixSymbol("cov", d, d))
    yield _density("mvn_logpdf", "N(mu, cov)", law, vector("x", d))
    sample = Family("x", (symbol("p"), 1))
    yield public(
        "mvn_mle",
        "The maximum-likelihood mean and covariance of a normal sample, with one observation to a row.",
        (derived("mvn-mle", "mean"), derived("mvn-mle", "covariance")),
        {sample: None},
        further=_has_observations(sample),
    )
    law = derived("gaussian-conditioning", "law")
    blocks = _by_name(law, "x_2 mu_1 mu_2 Sigma_11 Sigma_12 Sigma_22")
    yield public(
        "conditional_normal",
        "The mean and covariance of the first block of a joint normal, given that the second is x_2.",
        law.args,
        dict.fromkeys(blocks),
        covariances={blocks[-1]: "cov"},
    )


def processes() -> Iterator[Function]:
    """Gaussian processes."""
    i, j, m = symbols("i j m")
    x1, x2 = sp.MatrixSymbol("x1", n, d), sp.MatrixSymbol("x2", m, d)
    first, second = (Column(MatrixElement(points, row, k - 1), k, 1, d) for points, row in ((x1, i), (x2, j)))
    kernel = derived("gp-kernel", "kernel", x=first, xprime=second, ell=length)
    yield public(
        "gram",
        "The squared-exponential kernel between each row of x1 and each row of x2.",
        sp.FunctionMatrix(n, m, sp.Lambda((i, j), kernel)),
        {x1: None, x2: None, length: POSITIVE},
    )
    noise_var = symbol("noise_var")
    mean = derived("gp-zero-mean", "mean", sigma=sp.sqrt(noise_var))
    of_f, of_y = (
        derived("gp-posterior", part, sigma=sp.sqrt(noise_var)).args[1]
        for part in ("function", "observation")
    )
    (inverse,) = mean.atoms(sp.Inverse)
    yield public(
        "gp_moments",
        "A zero-mean process at a new point: its posterior mean and variance, and that of an observation.",
        (mean, of_f, of_y),
        {**dict.fromkeys(_by_name(mean + of_f, "K k_* y k_**")), noise_var: NONNEGATIVE},
        covariances={inverse.arg: "the kernel matrix of x_train plus noise_var"},
    )


TOPICS = (normal, bayes, multivariate, processes)
