"""For each public function, its value at 60 digits and hard points at which to compare with that.

The tests and the accuracy table share these. A regime draws one tuple of arguments from a `random.Random`.
"""

import math
from typing import NamedTuple

import numpy as np
from mpmath import mp, mpf

from tests.numeric import exact

TOLERANCE = 1e-11
TINY = 2.0**-1022  # below it, doubles have too few digits for a relative error


class Oracle(NamedTuple):
    exact: object
    floor: float  # the error is taken relative to max(floor, |value|)
    regimes: dict


def _precise(value):
    return [_precise(part) for part in value] if np.ndim(value) else mpf(np.asarray(value).item())


def error(oracle, args, result):
    """The largest error among the numbers in `result`."""

    def flat(value):
        value = value.tolist() if isinstance(value, np.ndarray) else value
        return [x for part in value for x in flat(part)] if isinstance(value, tuple | list) else [value]

    worst = 0.0
    with mp.workdps(60):
        for got, wanted in zip(flat(result), flat(oracle.exact(*map(_precise, args))), strict=True):
            if got != float(wanted):
                gap = abs(mpf(float(got)) - wanted) / max(oracle.floor, abs(wanted))
                worst = max(worst, float(gap) if mp.isfinite(gap) else math.inf)
    return worst


def _magnitude(r, low, high):
    return 10 ** r.uniform(low, high)


def _generator(r):
    return np.random.default_rng(r.randrange(2**32))


def _normal_point(reach, powers, offset=0):
    def draw(r):
        sigma = _magnitude(r, *powers)
        mu = offset + sigma * r.uniform(-3, 3)
        return mu + sigma * r.uniform(-reach, reach), mu, sigma

    return draw


NORMAL = {
    "ordinary": _normal_point(5, (-2, 2)),
    "far tails": _normal_point(45, (-5, 2)),
    "scales 1e±200": _normal_point(45, (-200, 200)),
    "offset 1e9": _normal_point(10, (-3, 1), 1e9),
    "subnormal": _normal_point(12, (-320, -305)),
}


def _bivariate_point(draw, closeness):
    def point(r):
        (x, mu1, sigma1), (y, mu2, sigma2) = draw(r), draw(r)
        rho = r.choice([-1, 1]) * (1 - _magnitude(r, -closeness, 0))
        return (
            x,
            mu2 + rho * sigma2 * ((x - mu1) / sigma1) + (y - mu2) * math.sqrt(1 - rho**2),
            mu1,
            mu2,
            sigma1,
            sigma2,
            rho,
        )

    return point


def _beta_point(*powers):
    def draw(r):
        a, b = _magnitude(r, *powers), _magnitude(r, *powers)
        return min(max(_generator(r).beta(a, b), 5e-324), 1 - 2**-53), a, b

    return draw


def _binomial_point(*powers):
    def draw(r):
        n, p = int(_magnitude(r, *powers)), r.choice([r.uniform(0, 1), _magnitude(r, -9, 0)])
        return int(_generator(r).binomial(n, p)), n, p

    return draw


def _simplex(r, size, spread=1, zeros=False):
    values = np.array(
        [_magnitude(r, -spread, 0) * (not zeros or j == 0 or r.random() < 0.6) for j in range(size)]
    )
    return values / values.sum()


def _dirichlet_point(*powers):
    def draw(r):
        alpha = np.array([_magnitude(r, *powers) for _ in range(r.randint(2, 20))])
        return np.maximum(_generator(r).dirichlet(alpha), 1e-300), alpha

    return draw


def _multinomial_point(*powers, zeros=False):
    def draw(r):
        p = _simplex(r, r.randint(2, 20), 3, zeros)
        return _generator(r).multinomial(int(_magnitude(r, *powers)), p[::-1])[::-1].copy(), p

    return draw


def _laws(count):
    def draw(spread, zeros=False):
        return lambda r: (lambda size: [_simplex(r, size, spread, zeros) for _ in range(count)])(
            r.randint(1, 30)
        )

    return {"ordinary": draw(2), "zeros": draw(2, zeros=True), "down to subnormal": draw(320)}


def _sample(columns, powers, offset):
    def draw(r):
        noise = _generator(r).normal(size=(r.randint(5, 80), *columns))
        return (offset + _magnitude(r, *powers) * noise,)

    return draw


def _covariance(r, size):
    root = _generator(r).normal(size=(size, 2 * size + 2))
    return root @ root.T / size


def _mvn_point(powers, offset=0):
    def draw(r):
        size, scale, normal = r.randint(1, 6), _magnitude(r, *powers), _generator(r).normal
        mu = offset + scale * normal(size=size)
        return mu + scale * normal(size=size) * r.uniform(0, 30), mu, _covariance(r, size) * scale**2

    return draw


def _gp_point(offset):
    def draw(r):
        normal = _generator(r).normal
        return (
            offset + normal(size=8),
            normal(size=8),
            offset + normal(size=3),
            r.uniform(0.2, 3),
            _magnitude(r, -2, 0),
        )

    return draw


def _chain(r, spread):
    size = r.randint(1, 7)
    return np.array(
        [np.roll([1, *(_magnitude(r, -spread, 0) for _ in range(size - 1))], j) for j in range(size)]
    )


def _stochastic(r, spread):
    weights = _chain(r, spread)
    return weights / weights.sum(axis=1, keepdims=True)


def _mixture(offset):
    def draw(r):
        size, generator = r.randint(1, 6), _generator(r)
        return _simplex(r, size), offset + 5 * generator.normal(size=size), generator.uniform(0.1, 3, size)

    return draw


def _two_normals(draw):
    return lambda r: (*draw(r)[1:], *draw(r)[1:])


ORACLES = {
    "normal_pdf": Oracle(lambda *args: mp.exp(exact.normal(*args)), TINY, NORMAL),
    "normal_logpdf": Oracle(exact.normal, 1, {**NORMAL, "tails to 1e150": _normal_point(1e150, (-2, 2))}),
    "normal_cdf": Oracle(mp.ncdf, TINY, NORMAL),
    "bivariate_normal_pdf": Oracle(
        exact.bivariate,
        TINY,
        {
            "ordinary": _bivariate_point(NORMAL["ordinary"], 1),
            "far tails, rho to 1 - 1e-12": _bivariate_point(_normal_point(25, (-1, 1)), 12),
            "scales 1e±200": _bivariate_point(NORMAL["scales 1e±200"], 1),
            "offset 1e9": _bivariate_point(NORMAL["offset 1e9"], 1),
        },
    ),
    "beta_logpdf": Oracle(
        lambda x, a, b: exact.dirichlet([x, mp.fsub(1, x, exact=True)], [a, b]),
        1,
        {
            "ordinary": _beta_point(-1, 2),
            "shapes 1e2 to 1e9": _beta_point(2, 9),
            "shapes 1e-9 to 1e9": _beta_point(-9, 9),
            "edges": lambda r: (
                r.choice([0, 5e-324, 1e-300, 1 - 2**-53, 1]),
                r.choice([0.5, 1, 3]),
                r.choice([0.5, 1, 1e9]),
            ),
        },
    ),
    "binomial_logpmf": Oracle(
        lambda k, n, p: exact.multinomial([k, n - k], [p, mp.fsub(1, p, exact=True)]),
        1,
        {
            "ordinary": _binomial_point(0, 3),
            "counts to 1e9": _binomial_point(3, 9),
            "edges": lambda r: (lambda n: (r.choice([0, n]), n, r.choice([0, 5e-324, 0.5, 1 - 2**-53, 1])))(
                r.choice([0, 1, 10**9])
            ),
        },
    ),
    "dirichlet_logpdf": Oracle(
        exact.dirichlet, 1, {"ordinary": _dirichlet_point(-1, 2), "shapes to 1e9": _dirichlet_point(4, 9)}
    ),
    "multinomial_logpmf": Oracle(
        exact.multinomial,
        1,
        {
            "ordinary": _multinomial_point(0, 3),
            "counts to 1e9": _multinomial_point(3, 9),
            "zeros": _multinomial_point(0, 3, zeros=True),
        },
    ),
    "beta_posterior": Oracle(
        lambda a, b, k, n: (a + k, b + n - k),
        TINY,
        {
            "counts to 1e9": lambda r: (
                _magnitude(r, -9, 9),
                _magnitude(r, -9, 9),
                *_binomial_point(0, 9)(r)[:2],
            )
        },
    ),
    "dirichlet_posterior": Oracle(
        lambda alpha, m: [a + c for a, c in zip(alpha, m, strict=True)],
        TINY,
        {"counts to 1e9": lambda r: _multinomial_point(0, 9)(r)[::-1]},
    ),
    "normal_mle": Oracle(
        exact.moments,
        TINY,
        {
            "ordinary": _sample((), (-2, 2), 0),
            "offset 1e9": _sample((), (-4, 1), 1e9),
            "scales 1e±200": _sample((), (-200, 200), 0),
        },
    ),
    "normal_variance_bias": Oracle(
        lambda n, v: (n - 1) / n * v - v,
        TINY,
        {"counts to 1e9": lambda r: (int(_magnitude(r, 0, 9)), _magnitude(r, -200, 200))},
    ),
    "normal_entropy": Oracle(
        lambda s: mp.log(2 * mp.pi * mp.e * s**2) / 2,
        1,
        {"scales 1e±300": lambda r: (_magnitude(r, -300, 300),)},
    ),
    "normal_kl": Oracle(
        lambda m1, s1, m2, s2: mp.log(s2 / s1) + (s1**2 + (m1 - m2) ** 2) / (2 * s2**2) - 0.5,
        1,
        {name: _two_normals(NORMAL[name]) for name in ("ordinary", "scales 1e±200", "offset 1e9")},
    ),
    "entropy": Oracle(exact.entropy, 1, _laws(1)),
    "cross_entropy": Oracle(exact.cross_entropy, 1, _laws(2)),
    "kl_divergence": Oracle(lambda p, q: exact.cross_entropy(p, q) - exact.entropy(p), 1, _laws(2)),
    "conditional_entropy": Oracle(
        lambda joint: exact.entropy([p for row in joint for p in row]) - exact.entropy(list(map(sum, joint))),
        1,
        {
            "zeros": lambda r: (_simplex(r, 12, 2, zeros=True).reshape(6, 2),),
            "down to subnormal": lambda r: (_simplex(r, 30, 320).reshape(3, 10),),
        },
    ),
    "mvn_logpdf": Oracle(
        exact.mvn,
        1,
        {
            "ordinary": _mvn_point((-1, 1)),
            "covariances 1e±300": _mvn_point((-150, 150)),
            "offset 1e9": _mvn_point((-2, 1), 1e9),
        },
    ),
    "mvn_mle": Oracle(
        exact.mvn_mle, TINY, {"ordinary": _sample((3,), (0, 0), 0), "offset 1e9": _sample((3,), (-3, 0), 1e9)}
    ),
    "gaussian_condition": Oracle(
        exact.condition,
        1,
        {
            "ordinary": lambda r: (
                _generator(r).normal(size=5),
                _covariance(r, 5),
                r.sample(range(5), 2),
                _generator(r).normal(size=2),
            )
        },
    ),
    "squared_exponential_kernel": Oracle(
        exact.gram,
        TINY,
        {
            "scales 1e±200": lambda r: (
                lambda s: (s * _generator(r).normal(size=3), 10 * s * _generator(r).normal(size=9), s)
            )(_magnitude(r, -200, 200))
        },
    ),
    "gp_predict": Oracle(exact.gp, 1, {"ordinary": _gp_point(0), "offset 1e9": _gp_point(1e9)}),
    "stationary_distribution": Oracle(
        exact.stationary,
        TINY,
        {"ordinary": lambda r: (_stochastic(r, 1),), "nearly reducible": lambda r: (_stochastic(r, 25),)},
    ),
    "n_step_distribution": Oracle(
        exact.n_steps,
        TINY,
        {
            "steps to 1e9": lambda r: (lambda m: (_simplex(r, len(m)), m, int(_magnitude(r, -1, 9))))(
                _stochastic(r, 2)
            )
        },
    ),
    "forward_kl_fit": Oracle(
        exact.mixture_moments, TINY, {"ordinary": _mixture(0), "offset 1e9": _mixture(1e9)}
    ),
}
