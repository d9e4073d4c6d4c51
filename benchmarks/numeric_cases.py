"""The speed cases: each public function and some user expressions, and how people compute them now."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import jax.scipy as jsp
import numpy as np
import scipy.linalg
import scipy.optimize
import scipy.special
import sympy as sp
from scipy import stats
from sklearn.covariance import empirical_covariance
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

import numeric

jax.config.update("jax_enable_x64", True)
rng = np.random.default_rng(0)


class Case(NamedTuple):
    function: str
    label: str
    pointwise: bool
    ours: Callable[..., Any]
    args: tuple[Any, ...]
    peers: dict[str, Callable[..., Any]]


def _library(array: Any, special: Any, linalg: Any) -> SimpleNamespace:
    return SimpleNamespace(
        **{**vars(array), **vars(special), **vars(linalg), "solve": array.linalg.solve, "array": array}
    )


# A peer's formula is written once, over a library `m`, as a practised user would write it for speed.
# It checks no argument and guards against no overflow, cancellation or 0·log 0.
NUMPY, JAX = _library(np, scipy.special, scipy.linalg), _library(jnp, jsp.special, jsp.linalg)
NUMPY.log1p, NUMPY.expm1 = np.log1p, np.expm1
SYMPY = SimpleNamespace(**vars(sp), gammaln=sp.loggamma, log1p=lambda x: sp.log(1 + x))
SYMPY.ndtr = lambda z: sp.erfc(-z / sp.sqrt(2)) / 2
ROOT_TWO_PI = math.sqrt(2 * math.pi)


def _written(formula: Callable[..., Any], **others: Callable[..., Any]) -> dict[str, Callable[..., Any]]:
    return {"NumPy": partial(formula, NUMPY), "JAX": jax.jit(partial(formula, JAX)), **others}


def _bivariate(m: Any, x: Any, y: Any, mu1: Any, mu2: Any, sigma1: Any, sigma2: Any, rho: Any) -> Any:
    u, v, rest = (x - mu1) / sigma1, (y - mu2) / sigma2, 1 - rho * rho
    return m.exp((u * u - 2 * rho * u * v + v * v) * (-0.5 / rest)) / (
        2 * math.pi * sigma1 * sigma2 * m.sqrt(rest)
    )


def _log_beta(m: Any, a: Any, b: Any) -> Any:
    return m.gammaln(a) + m.gammaln(b) - m.gammaln(a + b)


def _real(n: int) -> Any:
    return rng.normal(size=n)


def _positive(n: int) -> Any:
    return rng.uniform(0.1, 5, size=n)


def _count(n: int) -> Any:
    return rng.integers(2, 30, size=n)


class Pointwise(NamedTuple):
    formula: Callable[..., Any]
    data: tuple[Callable[[int], Any], ...]
    parameters: tuple[float, ...]
    scipy: Callable[..., Any] | None = None
    integers: bool = False  # whether to run it on integer data too


POINTWISE = {
    "normal_pdf": Pointwise(
        lambda m, x, mu, s: m.exp(-0.5 * ((x - mu) / s) ** 2) / (ROOT_TWO_PI * s),
        (_real,),
        (0.3, 1.7),
        stats.norm.pdf,
        True,
    ),
    "normal_logpdf": Pointwise(
        lambda m, x, mu, s: -0.5 * ((x - mu) / s) ** 2 - m.log(ROOT_TWO_PI * s),
        (_real,),
        (0.3, 1.7),
        stats.norm.logpdf,
        True,
    ),
    "normal_cdf": Pointwise(lambda m, x, mu, s: m.ndtr((x - mu) / s), (_real,), (0.3, 1.7), stats.norm.cdf),
    "bivariate_normal_pdf": Pointwise(_bivariate, (_real, _real), (0.1, -0.2, 1.2, 0.8, 0.5)),
    "beta_logpdf": Pointwise(
        lambda m, x, a, b: (a - 1) * m.log(x) + (b - 1) * m.log1p(-x) - _log_beta(m, a, b),
        (rng.random,),
        (2.5, 7.0),
        stats.beta.logpdf,
    ),
    "binomial_logpmf": Pointwise(
        lambda m, k, n, p: (
            m.gammaln(n + 1) - m.gammaln(k + 1) - m.gammaln(n - k + 1) + k * m.log(p) + (n - k) * m.log1p(-p)
        ),
        (lambda n: rng.binomial(100, 0.3, size=n).astype(float),),
        (100, 0.3),
        stats.binom.logpmf,
        True,
    ),
    "beta_posterior": Pointwise(lambda m, a, b, k, n: (a + k, b + n - k), (_positive, _positive), (8, 10)),
    "normal_variance_bias": Pointwise(lambda m, n, variance: -variance / n, (_count,), (2.0,)),
    "normal_entropy": Pointwise(
        lambda m, s: m.log(s) + math.log(ROOT_TWO_PI) + 0.5, (_positive,), (), partial(stats.norm.entropy, 0)
    ),
    "normal_kl": Pointwise(
        lambda m, mu1, s1, mu2, s2: m.log(s2 / s1) + (s1**2 + (mu1 - mu2) ** 2) / (2 * s2**2) - 0.5,
        (_real, _positive),
        (0.3, 1.7),
    ),
    "lambdify: logistic": Pointwise(lambda m, x, a, b: 1 / (1 + m.exp(-a * (x - b))), (_real,), (1.5, 0.2)),
    "lambdify: Gamma log density": Pointwise(
        lambda m, x, a, b: a * m.log(b) - m.gammaln(a) + (a - 1) * m.log(x) - b * x, (_positive,), (2.5, 1.5)
    ),
    "lambdify: Student density": Pointwise(
        lambda m, x, v: (
            m.gamma((v + 1) / 2) / (m.sqrt(v * m.pi) * m.gamma(v / 2)) * (1 + x**2 / v) ** (-(v + 1) / 2)
        ),
        (_real,),
        (4.5,),
    ),
    "lambdify: damped wave": Pointwise(
        lambda m, t, a, w: m.exp(-a * t) * m.cos(w * t), (_positive,), (0.4, 3.0)
    ),
}


def _varied(parameter: float, size: int) -> Any:
    if isinstance(parameter, int):
        return parameter + rng.integers(0, 3, size)
    return parameter * rng.uniform(0.9, 1.1, size)


def _pointwise(name: str, quick: bool) -> Iterator[Case]:
    entry = POINTWISE[name]
    symbols = sp.symbols(f"x:{len(entry.data) + len(entry.parameters)}", real=True)
    expr = entry.formula(SYMPY, *symbols)
    ours = numeric.lambdify(symbols, expr) if name.startswith("lambdify") else getattr(numeric, name)
    peers = _written(entry.formula, SymPy=sp.lambdify(symbols, expr, ["scipy", "numpy"], cse=True))
    if entry.scipy:
        peers["SciPy"] = entry.scipy

    def case(label: str, *args: Any) -> Case:
        return Case(name, label, True, ours, args, peers)

    yield case("scalar", *(draw(1).item() for draw in entry.data), *entry.parameters)
    for power in (3, 6) if quick else (3, 6, 7):
        data = [draw(10**power) for draw in entry.data]
        yield case(f"1e{power}", *data, *entry.parameters)
        if quick or power == 7:
            continue
        if entry.parameters:
            varied = [_varied(parameter, 10**power) for parameter in entry.parameters]
            yield case(f"1e{power}, array parameters", *data, *varied)
        if entry.integers:
            yield case(f"1e{power}, integers", *(column.astype(int) for column in data), *entry.parameters)
    if name == "beta_logpdf" and not quick:
        yield case("1e6, a = b = 1e9", rng.beta(1e9, 1e9, 10**6), 1e9, 1e9)
    if name == "binomial_logpmf" and not quick:
        yield case("1e6, n = 1e9", rng.binomial(10**9, 0.3, 10**6), 10**9, 0.3)


def _simplex(*shape: int) -> Any:
    values = rng.random(shape) + 0.01
    return values / values.sum(axis=-1, keepdims=True)


def _covariance(d: int) -> Any:
    root = rng.normal(size=(d, 2 * d))
    return root @ root.T / d


def _mvn(m: Any, x: Any, mu: Any, cov: Any) -> Any:
    lower = m.array.linalg.cholesky(cov)
    z = m.solve_triangular(lower, (x - mu).T, lower=True, check_finite=False)
    return -0.5 * (z * z).sum(axis=0) - m.log(m.diag(lower)).sum() - len(mu) * math.log(ROOT_TWO_PI)


def _mvn_mle(m: Any, x: Any) -> Any:
    centred = x - (mean := x.mean(axis=0))
    return mean, centred.T @ centred / len(x)


def _condition(m: Any, mu: Any, cov: Any, observed: Any, values: Any) -> Any:
    rest = (
        (m.arange(len(mu))[:, None] == observed).any(axis=1).argsort(stable=True)[: len(mu) - len(observed)]
    )
    cross = cov[observed][:, rest]
    gain = m.solve(cov[observed][:, observed], cross).T
    return mu[rest] + gain @ (values - mu[observed]), cov[rest][:, rest] - gain @ cross


def _gram(m: Any, x1: Any, x2: Any, length: float) -> Any:
    return m.exp((x1[:, None] - x2) ** 2 * (-0.5 / length**2))


def _gp(m: Any, x: Any, y: Any, test: Any, length: float, noise: float) -> Any:
    lower = m.array.linalg.cholesky(_gram(m, x, x, length) + noise * m.eye(len(x)))
    v = m.solve_triangular(lower, _gram(m, x, test, length), lower=True, check_finite=False)
    return v.T @ m.solve_triangular(lower, y, lower=True, check_finite=False), 1 - (v * v).sum(axis=0)


def _sklearn_gp(x: Any, y: Any, test: Any, length: float, noise: float) -> Any:
    model = GaussianProcessRegressor(RBF(length), alpha=noise, optimizer=None).fit(x[:, None], y)
    mean, deviation = model.predict(test[:, None], return_std=True)
    return mean, deviation**2


def _stationary(m: Any, transition: Any) -> Any:
    return m.solve(m.eye(len(transition)) - transition.T + 1, m.ones(len(transition)))


def _mixture_moments(m: Any, weights: Any, means: Any, sigmas: Any) -> Any:
    mean = weights @ means
    return mean, weights @ (sigmas**2 + (means - mean) ** 2)


HERMITE = np.polynomial.hermite_e.hermegauss(80)


def _scipy_reverse_fit(weights: Any, means: Any, sigmas: Any) -> Any:
    def divergence(point: Any) -> Any:
        z = (point[0] + math.exp(point[1]) * HERMITE[0][:, None] - means) / sigmas
        return -point[1] - HERMITE[1] @ np.log(np.exp(-0.5 * z * z) @ (weights / sigmas)) / ROOT_TWO_PI

    fits = [scipy.optimize.minimize(divergence, start) for start in zip(means, np.log(sigmas), strict=True)]
    best = min(fits, key=lambda fit: fit.fun).x
    return best[0], math.exp(2 * best[1])


def _rows(count: int, width: int) -> tuple[int, ...]:
    return (width,) if count == 1 else (count, width)


BATCHES = [(1, 5), (1000, 5), (200_000, 5), (10_000, 100), (100_000, 100)]
VECTORS = [(10,), (1000,), (10**6,), (10**7,), (100_000, 10)]

# name: (peers, the arguments for a size, sizes). The quick run takes the first and third size.
ARRAYS: dict[str, tuple[dict[str, Any], Callable[..., tuple[Any, ...]], list[tuple[int, ...]]]] = {
    "normal_mle": (
        _written(lambda m, x: (x.mean(axis=-1), x.var(axis=-1))),
        lambda *shape: (rng.normal(3, 2, shape),),
        VECTORS,
    ),
    "entropy": (
        _written(lambda m, p: -m.vecdot(p, m.log(p)), SciPy=partial(stats.entropy, axis=-1)),
        lambda *shape: (_simplex(*shape),),
        VECTORS,
    ),
    "cross_entropy": (
        _written(
            lambda m, p, q: -m.vecdot(p, m.log(q)), SciPy=lambda p, q: -scipy.special.xlogy(p, q).sum(axis=-1)
        ),
        lambda *shape: (_simplex(*shape), _simplex(*shape)),
        VECTORS,
    ),
    "kl_divergence": (
        _written(lambda m, p, q: m.vecdot(p, m.log(p / q)), SciPy=partial(stats.entropy, axis=-1)),
        lambda *shape: (_simplex(*shape), _simplex(*shape)),
        VECTORS,
    ),
    "conditional_entropy": (
        _written(lambda m, p: -(p * m.log(p / p.sum(axis=1, keepdims=True))).sum()),
        lambda rows, columns: (_simplex(rows * columns).reshape(rows, columns),),
        [(3, 4), (30, 30), (1000, 1000)],
    ),
    "dirichlet_logpdf": (
        _written(
            lambda m, x, alpha: m.log(x) @ (alpha - 1) + (m.gammaln(alpha.sum()) - m.gammaln(alpha).sum()),
            SciPy=lambda x, alpha: stats.dirichlet.logpdf(x.T, alpha),
        ),
        lambda count, k: (_simplex(*_rows(count, k)), _positive(k)),
        BATCHES,
    ),
    "multinomial_logpmf": (
        _written(
            lambda m, counts, p: (
                m.gammaln(counts.sum(axis=-1) + 1) - m.gammaln(counts + 1).sum(axis=-1) + counts @ m.log(p)
            ),
            SciPy=lambda counts, p: stats.multinomial.logpmf(counts, 200, p),
        ),
        lambda count, k: (rng.multinomial(200, p := _simplex(k), size=None if count == 1 else count), p),
        BATCHES,
    ),
    "dirichlet_posterior": (
        _written(lambda m, alpha, counts: alpha + counts),
        lambda count, k: (_positive(k), rng.integers(0, 50, _rows(count, k))),
        BATCHES[:4],
    ),
    "mvn_logpdf": (
        _written(_mvn, SciPy=stats.multivariate_normal.logpdf),
        lambda count, d: (rng.normal(size=_rows(count, d)), _real(d), _covariance(d)),
        [(1, 3), (1000, 3), (300_000, 3), (100_000, 10), (10**6, 10), (20_000, 50), (2000, 500)],
    ),
    "mvn_mle": (
        _written(_mvn_mle, sklearn=lambda x: (x.mean(axis=0), empirical_covariance(x))),
        lambda *shape: (rng.normal(3, 2, shape),),
        [(20, 3), (1000, 3), (300_000, 3), (100_000, 10), (10_000, 100)],
    ),
    "gaussian_condition": (
        _written(_condition),
        lambda d: (_real(d), _covariance(d), np.arange(d // 2, d), _real(d - d // 2)),
        [(4,), (30,), (1000,)],
    ),
    "squared_exponential_kernel": (
        _written(_gram, sklearn=lambda x1, x2, length: RBF(length)(x1[:, None], x2[:, None])),
        lambda n, m: (_real(n), _real(m), 0.7),
        [(5, 5), (30, 30), (1000, 1000), (3000, 3000)],
    ),
    "gp_predict": (
        _written(_gp, sklearn=_sklearn_gp),
        lambda n, m: (_real(n), _real(n), _real(m), 0.7, 0.1),
        [(10, 5), (100, 100), (1000, 1000), (50, 20_000)],
    ),
    "stationary_distribution": (_written(_stationary), lambda n: (_simplex(n, n),), [(3,), (30,), (1000,)]),
    "n_step_distribution": (
        {"NumPy": lambda start, transition, n: start @ np.linalg.matrix_power(transition, n)},
        lambda n: (_simplex(n), _simplex(n, n), 50),
        [(3,), (30,), (1000,)],
    ),
    "forward_kl_fit": (
        _written(_mixture_moments),
        lambda k: (_simplex(k), _real(k), _positive(k)),
        [(2,), (1000,), (10**6,)],
    ),
    "reverse_kl_fit": (
        {"SciPy": _scipy_reverse_fit},
        lambda k: (_simplex(k), 8.0 * np.arange(k), rng.uniform(0.8, 1.2, k)),
        [(2,), (10,)],
    ),
}

NAMES = [*POINTWISE, *ARRAYS]


def cases(name: str, quick: bool) -> Iterator[Case]:
    if name in POINTWISE:
        yield from _pointwise(name, quick)
        return
    peers, arguments, sizes = ARRAYS[name]
    for size in sizes[:3:2] if quick else sizes:
        yield Case(
            name, " × ".join(f"{n:,}" for n in size), False, getattr(numeric, name), arguments(*size), peers
        )
