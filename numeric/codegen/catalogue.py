"""The public functions: which law or derived result each one is, and under which names."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy as sp

from derivations.laws import Beta, Binomial, Dirichlet, Law, Multinomial, MultivariateNormal, Normal
from derivations.terms import POSITIVE, REALS, Domain, symbols, total_of, vector
from numeric.codegen.contracts import public, support
from numeric.codegen.module import Function
from numeric.codegen.stable import log_of

x, y, mu, k, n, p, K, d = symbols("x y mu k n p K d")
sigma, a, b = sp.symbols("sigma a b", positive=True)


def _density(
    name: str, title: str, law: Law, point: Any, parameters: dict[Any, Domain] | None = None
) -> Function:
    """The law's density, or its logarithm if the name says so. Parameters default to the law's own."""
    logarithmic = "_log" in name
    parameters = parameters or _parameters(law)
    value = log_of(law.density(point), positive=True) if logarithmic else law.density(point)
    where = support({point: law.support}, -sp.oo if logarithmic else sp.S.Zero)
    kind = "probability" if law.support.integer else "density"
    summary = f"The {'log ' * logarithmic}{kind} of {title} at {point.name}"
    summary += f", and {'-inf' if logarithmic else 0} outside its support." if where else "."
    return public(name, summary, value, {point: None, **parameters}, support=where, floor=int(logarithmic))


def _parameters(law: Law) -> dict[Any, Domain]:
    return dict(zip(law.args, law.parameters.values(), strict=True))


def normal() -> Iterator[Function]:
    """The normal law in one and two dimensions."""
    law, parameters = Normal(mu, sigma**2), {mu: REALS, sigma: POSITIVE}
    yield _density("normal_pdf", "N(mu, sigma²)", law, x, parameters)
    yield _density("normal_logpdf", "N(mu, sigma²)", law, x, parameters)


def bayes() -> Iterator[Function]:
    """Counts, their conjugate priors and their posteriors."""
    yield _density("beta_logpdf", "Beta(a, b)", Beta(a, b), x)
    yield _density("binomial_logpmf", "Bin(n, p)", Binomial(n, p), k)
    alpha, m, shares = vector("alpha", K), vector("m", K), vector("p", K)
    yield _density("dirichlet_logpdf", "Dir(alpha)", Dirichlet(alpha), vector("x", K))
    law = Multinomial(total_of(m), shares)
    yield _density("multinomial_logpmf", "Mult(sum(m), p)", law, m, {shares: law.parameters["p"]})


def multivariate() -> Iterator[Function]:
    """The normal law in any dimension."""
    law = MultivariateNormal(vector("mu", d), sp.MatrixSymbol("cov", d, d))
    yield _density("mvn_logpdf", "N(mu, cov)", law, vector("x", d))


TOPICS = (normal, bayes, multivariate)
