"""Each result has false twins: mistakes that people make, which the report's own check must reject."""

import pytest
import sympy as sp

from derivations.results import CATALOGUE, Slip
from derivations.terms import (
    Deriv,
    Entropy,
    Entry,
    Family,
    ProductOver,
    SumOver,
    bottom_up,
    substitute,
    symbols,
)
from numeric.evidence.experiments import compare
from tests.simulations.harness import falsified, reported

N, K, X, Y, a, b, k, m, n, r, y, mu, rho, sigma = symbols("N K X Y a b k m n r y mu rho sigma")
alpha, beta, sigma_1, sigma_2, mu_2, j = symbols("alpha beta sigma_1 sigma_2 mu_2 j")
p, q = Family("p"), Family("q")


def putting(values):
    return lambda term: substitute(term, values)


def parameter(position, change):
    return lambda law: law.func(*(change(x) if at == position else x for at, x in enumerate(law.args)))


def each(kind, change):
    return lambda term: bottom_up(term, lambda part: change(part) if isinstance(part, kind) else part)


def without(name):
    return each(Entry, lambda x: sp.S.Zero if x.family.name == name else x)


def as_printed(id):
    return lambda _: next(part for part in CATALOGUE[id].parts if isinstance(part, Slip)).claim.rhs


sum_for_product = each(ProductOver, lambda x: SumOver(*x.args) if x.body.has(sp.gamma) else x)
transposed = each(sp.MatrixSymbol, lambda x: sp.Transpose(x) if x.name == "M" else x)
uninverted = each(sp.Inverse, lambda x: x.arg)
no_half = each(sp.exp, lambda x: sp.exp(2 * x.args[0]))
unsquared_weights = each(sp.Pow, lambda x: abs(x.base) if x.has(Family("C")) else x)
scales_exchanged = putting({sigma_1: sigma_2, sigma_2: sigma_1})
conditioned = putting({sigma_1: sigma_1 * sp.sqrt(1 - rho**2)})
doubled_form = each(sp.Trace, lambda x: 2 * x if len(x.arg.args) == 3 else x)
unshrunk = parameter(1, lambda _: sp.MatrixSymbol("Sigma_11", n, n))
unnormalised = each(SumOver, lambda x: sp.S.One if x.variable == j else x)
within_only = each(SumOver, lambda x: x if x.has(Family("s")) else sp.S.Zero)
no_noise = putting({sigma: 0})

TWINS = [
    ("normal-density", "precision", "the half is lost from the exponent", no_half),
    ("normal-density", "cdf", "the variance for the deviation", putting({sigma: sigma**2})),
    ("normal-shape", "right inflection", "at the half-height", putting({sigma: sigma * sp.sqrt(sp.log(4))})),
    ("normal-shape", "mode", "the mode at zero", putting({mu: 0})),
    ("normal-moments", "variance", "the deviation for the variance", lambda _: sigma),
    ("normal-standardise", "law", "the scale is kept", parameter(1, lambda _: sigma)),
    ("normal-linear-combination", "law", "weights are not squared", unsquared_weights),
    ("normal-loglik", "loglik", "one constant for N", lambda x: x + (N - 1) * sp.log(2 * sp.pi) / 2),
    ("normal-mle-mean", "mean", "N - 1 for N", lambda x: x * N / (N - 1)),
    ("normal-mle-variance", "variance", "N - 1 for N", lambda x: x * N / (N - 1)),
    ("normal-variance-bias", "variance", "no bias", lambda _: sigma**2),
    ("normal-variance-bias", "variance", "N / (N + 1)", putting({N: N + 1})),
    ("normal-variance-unbiased", "divisor", "N for N - 1", lambda _: N),
    ("bivariate-determinant", "determinant", "rho is not squared", putting({rho**2: rho})),
    ("bivariate-inverse", "inverse", "the signs are kept", putting({rho: -rho})),
    ("bivariate-inverse", "inverse", "the diagonal is not exchanged", scales_exchanged),
    ("bivariate-density", "density", "the cross term's sign", putting({rho: -rho})),
    ("bivariate-density", "density", "the root is lost", lambda x: x * sp.sqrt(1 - rho**2)),
    ("bivariate-marginals", "density", "the conditional variance", conditioned),
    ("bivariate-covariance", "covariance", "the correlation for the covariance", lambda _: rho),
    ("bivariate-contours", "ellipse", "the axes are exchanged", putting({rho: -rho})),
    ("mvn-density", "generating function", "the half is lost", doubled_form),
    ("mvn-density", "covariance", "the precision for the covariance", sp.Inverse),
    ("mvn-linear-map", "law", "the shift is lost", parameter(0, lambda x: x - sp.MatrixSymbol("b", m, 1))),
    ("mvn-projection", "combination", "the deviation for the variance", parameter(1, sp.sqrt)),
    ("mvn-marginals", "component", "the neighbouring component", putting({k: k - 1})),
    ("mvn-independence", "covariance", "blocks are always uncorrelated", lambda x: sp.ZeroMatrix(*x.shape)),
    ("gaussian-conditioning", "law", "the inverse is lost", uninverted),
    ("gaussian-conditioning", "law", "the variance does not shrink", unshrunk),
    ("mvn-mle", "covariance", "N - 1 for N", lambda x: sp.MatMul(N / (N - 1), x)),
    ("mvn-mle", "bias", "no bias", lambda x: sp.MatMul(N / (N - 1), x)),
    ("change-of-variables", "lognormal", "a lost Jacobian", lambda x: x * y),
    ("change-of-variables", "inverse", "the slope is inverted", each(Deriv, lambda x: 1 / x)),
    ("change-of-variables", "falling", "no absolute value", each(sp.Abs, lambda x: x.args[0])),
    ("change-of-variables-nd", "polar", "a lost Jacobian", lambda x: x / r),
    ("change-of-variables-nd", "affine", "a lost Jacobian", each(sp.Determinant, lambda _: sp.S.One)),
    ("beta-posterior", "law", "N for N - k", parameter(1, lambda x: x + k)),
    ("beta-posterior", "law", "an exponent for a parameter", parameter(0, lambda x: x - 1)),
    ("beta-posterior", "evidence", "no binomial coefficient", each(sp.binomial, lambda _: sp.S.One)),
    ("beta-posterior-mean", "posterior", "the mode", putting({alpha: alpha - 1, beta: beta - 1})),
    ("beta-posterior-mean", "weight", "beta is left out", putting({beta: 0})),
    ("beta-sequential", "in turn", "the prior counts twice", putting({alpha: 2 * alpha, beta: 2 * beta})),
    ("beta-sequential", "mean", "the prior mean", lambda _: sp.S.Half),
    ("dirichlet-posterior", "density", "a sum for a product", sum_for_product),
    ("dirichlet-posterior", "law", "the counts are left out", without("m")),
    ("dirichlet-posterior-mean", "posterior", "N is left out", putting({N: 0})),
    ("markov-n-step", "law", "the matrix on the wrong side", transposed),
    ("markov-n-step", "law", "one step short", putting({n: n - 1})),
    ("markov-stationary", "share", "the rates are exchanged", putting({a: b, b: a})),
    ("markov-convergence", "power", "one step too many", putting({n: n + 1})),
    ("random-walk", "count covariance", "the later time for the earlier", putting({m: n})),
    ("random-walk", "walk covariance", "the step is not squared", lambda x: x / 2),
    ("gp-kernel", "kernel", "the half is lost from the exponent", no_half),
    ("gp-posterior", "function", "noise is left out of the inverse", no_noise),
    ("gp-posterior", "observation", "the variance of f for that of y", parameter(1, lambda x: x - sigma**2)),
    ("gp-zero-mean", "mean", "the inverse is lost", uninverted),
    ("self-information", "entropy", "bits for nats", lambda x: x / sp.log(2)),
    ("self-information", "additive", "a product for a sum", lambda x: sp.Mul(*x.args)),
    ("entropy-bounds", "upper", "K - 1 for K", putting({K: K - 1})),
    ("conditional-entropy", "sum", "the other conditional", lambda _: Entropy(X, given=Y)),
    ("conditional-entropy", "table", "rows are not normalised", unnormalised),
    ("entropy-chain-rule", "chain", "as if independent", lambda _: Entropy(X) + Entropy(Y)),
    ("kl-nonnegative", "divergence", "the laws are exchanged", putting({p: q, q: p})),
    ("kl-normal", "divergence", "the laws are exchanged", scales_exchanged),
    ("kl-normal", "entropy", "the half is lost", lambda x: x - sp.S.Half),
    ("cross-entropy", "cross-entropy", "the laws are exchanged", putting({p: q, q: p})),
    ("kl-forward-fit", "variance", "no spread between the modes", within_only),
    ("kl-reverse-fit", "one mode", "it sits between the modes", putting({mu_2: 0})),
    ("slip-score-sign", "right", "as printed", as_printed("slip-score-sign")),
    ("slip-known-mean-bias", "right", "as printed", as_printed("slip-known-mean-bias")),
    ("slip-sigma-hat", "right", "as printed", as_printed("slip-sigma-hat")),
    ("slip-dirichlet-constant", "right", "as printed", sum_for_product),
    ("slip-markov-orientation", "right", "as printed", lambda x: sp.MatMul(sp.MatrixSymbol("M", 2, 2), x)),
    ("slip-gp-noise", "right", "as printed", as_printed("slip-gp-noise")),
    ("slip-kl-direction", "right", "as printed", as_printed("slip-kl-direction")),
]  # fmt: skip


def test_every_entry_has_a_twin():
    assert {twin[0] for twin in TWINS} == set(CATALOGUE)


@pytest.mark.parametrize(
    "id, part, change", [pytest.param(*t[:2], t[3], id=f"{t[0]}: {t[2]}") for t in TWINS]
)
def test_the_twin_is_rejected_by_the_same_simulation(id, part, change):
    rows = compare(falsified(CATALOGUE[id], part, change))
    assert not all(row.agrees for row in rows)
    assert [row.simulated for row in rows] == [row.simulated for row in reported(id)]
