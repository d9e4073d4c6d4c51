"""The public functions: which law or derived result each one is, and under which names."""

from __future__ import annotations

import math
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
    SumOver,
    component,
    substitute,
    symbol,
    symbols,
    total_of,
    vector,
)
from numeric.codegen.contracts import public, requirements, support
from numeric.codegen.module import Function
from numeric.codegen.stable import log_of
from numeric.codegen.terms import Requirement

SIMPLEX = Multinomial.parameters["p"]
x, y, mu, mu1, mu2, rho, p = symbols("x y mu mu1 mu2 rho p")
i, j, k, m, n, d, K, N = symbols("i j k m n d K N")
sigma, sigma1, sigma2, variance, a, b, length = sp.symbols(
    "sigma sigma1 sigma2 variance a b length", positive=True
)


def _by_name(term: sp.Basic, names: str) -> list[Any]:
    variables = {variable.name: variable for variable in term.free_symbols}
    return [variables[name] for name in names.split()]


def derived(entry: str, part: str, **values: Any) -> Any:
    """A result of the catalogue, with values for its variables by name. An array may replace a family."""
    derivation = CATALOGUE[entry][part]
    result = derivation.model.unfold(derivation.result)
    pairs = zip(_by_name(result, " ".join(values)), values.values(), strict=True)
    return substitute(result, {old: _entries(new) if isinstance(old, Family) else new for old, new in pairs})


def _entries(array: Any) -> Formula:
    row, column = symbols("row column")
    if array.shape[1] == 1:
        return Formula(component(array, row), row)
    return Formula(MatrixElement(array, row - 1, column - 1), sp.Tuple(row, column))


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
    yield public(
        "normal_cdf",
        "The probability that a draw from N(mu, sigma²) is at most x.",
        derived("normal-density", "cdf", t=x, sigma=sigma),
        {x: None, **parameters},
    )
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
    yield _density("multinomial_logpmf", "Mult(sum(m), p)", count, m, {shares: SIMPLEX})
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
    sample = Family("x", (p, 1))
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


def chains() -> Iterator[Function]:
    """Markov chains."""
    transition, initial = sp.MatrixSymbol("transition", K, K), vector("initial", K)
    rows = requirements(transition, SIMPLEX, each_row=True)
    law = derived("markov-n-step", "law", M=transition, v=initial)
    entry, total = MatrixElement(law, k - 1, 0), SumOver(MatrixElement(law, j - 1, 0), j, 1, K)
    yield public(
        "n_step_distribution",
        "The law of a chain's state after n steps, where transition[i, j] is the probability of a step from"
        " i to j. It is rescaled to sum to 1, since a shortfall in the rows compounds with every step.",
        Column(entry / total, k, 1, K),
        {initial: SIMPLEX, transition: None, n: COUNTS},
        further=rows,
    )
    yield public(
        "check_transition",
        "Zero, if this is a transition matrix.",
        sp.S.Zero,
        {transition: None},
        further=rows,
    )


def _in_any_base(name: str, summary: str, nats: sp.Expr, *laws: Any) -> Function:
    base = symbol("base")
    return public(
        name,
        f"{summary}, in nats unless the logarithm has another base. 0 log 0 is 0.",
        nats / sp.log(base),
        {**dict.fromkeys(laws, SIMPLEX), base: POSITIVE},
        data=laws,
        further=[Requirement(sp.Ne(base, 1), "base must not be 1")],
        defaults={base: math.e},
        floor=1,
    )


def information() -> Iterator[Function]:
    """Entropies, divergences, and the normal law nearest to a mixture."""
    first, second = vector("p", K), vector("q", K)
    yield _in_any_base("entropy", "The entropy of p", derived("self-information", "entropy", p=first), first)
    for name, summary, entry, part in (
        ("cross_entropy", "The cross-entropy H(p, q)", "cross-entropy", "cross-entropy"),
        ("kl_divergence", "The divergence KL(p ‖ q)", "kl-nonnegative", "divergence"),
    ):
        yield _in_any_base(name, summary, derived(entry, part, p=first, q=second), first, second)
    joint = sp.MatrixSymbol("joint", m, n)
    summary = "H(Y | X) where joint[i, j] = P(X = i, Y = j)"
    yield _in_any_base(
        "conditional_entropy", summary, derived("conditional-entropy", "table", p=joint, m=m, n=n), joint
    )
    yield public(
        "normal_entropy",
        "The differential entropy, in nats, of a normal law with standard deviation sigma.",
        derived("kl-normal", "entropy", sigma=sigma),
        {sigma: POSITIVE},
        floor=1,
    )
    yield public(
        "normal_kl",
        "KL(N(mu1, sigma1²) ‖ N(mu2, sigma2²)), in nats.",
        derived("kl-normal", "divergence", mu_1=mu1, mu_2=mu2, sigma_1=sigma1, sigma_2=sigma2),
        {mu1: REALS, sigma1: POSITIVE, mu2: REALS, sigma2: POSITIVE},
        floor=1,
    )
    weights, means, sigmas = (vector(name, K) for name in ("weights", "means", "sigmas"))
    mixture = {weights: SIMPLEX, means: REALS.vectors(), sigmas: POSITIVE.vectors()}
    mass = SumOver(component(weights, j), j, 1, K)
    shares = Column(component(weights, k) / mass, k, 1, K)
    yield public(
        "forward_kl_fit",
        "The mean and variance of the normal Q that minimises KL(P ‖ Q), for a mixture P of normal laws."
        " The weights are rescaled to sum to exactly 1, or an offset in the means would magnify a shortfall.",
        (
            derived("kl-forward-fit", "mean", w=weights, m=means) / mass,
            derived("kl-forward-fit", "variance", w=shares, m=means, s=sigmas),
        ),
        mixture,
    )
    density = Normal(component(means, k), component(sigmas, k) ** 2).density(x)
    yield public(
        "mixture_logpdf",
        "The log density at x of a mixture of normal laws.",
        sp.log(SumOver(component(weights, k) * density, k, 1, K)),
        {x: None, **mixture},
        floor=1,
    )


TOPICS = (normal, bayes, multivariate, processes, chains, information)
