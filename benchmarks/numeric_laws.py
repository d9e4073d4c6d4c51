"""The laws' log densities beside SciPy's and JAX's: `python -m benchmarks.numeric_laws [--all] [NAME ...]`.

Times are processor time for 100,000 points with scalar parameters, which compares one core with one.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from statistics import geometric_mean
from typing import Any

import jax
import numpy as np
from jax import numpy as jnp
from jax.scipy import stats as js
from scipy import stats

import numeric
from numeric.laws import offered
from tests.derivations.law_oracles import ORACLES

POINTS = 100_000
IN_JAX: dict[str, Callable[..., Any]] = {
    "bernoulli_logpmf": js.bernoulli.logpmf,
    "beta_binomial_logpmf": js.betabinom.logpmf,
    "cauchy_logpdf": js.cauchy.logpdf,
    "chi_square_logpdf": js.chi2.logpdf,
    "exponential_logpdf": lambda x, rate: js.expon.logpdf(x, 0, 1 / rate),
    "gamma_logpdf": lambda x, shape, rate: js.gamma.logpdf(x, shape, 0, 1 / rate),
    "geometric_logpmf": js.geom.logpmf,
    "gumbel_logpdf": js.gumbel_r.logpdf,
    "laplace_logpdf": js.laplace.logpdf,
    "logistic_logpdf": js.logistic.logpdf,
    "negative_binomial_logpmf": js.nbinom.logpmf,
    "pareto_logpdf": lambda x, minimum, shape: js.pareto.logpdf(x, shape, 0, minimum),
    "poisson_logpmf": js.poisson.logpmf,
    "student_logpdf": js.t.logpdf,
    "truncated_normal_logpdf": lambda x, m, v, a, b: js.truncnorm.logpdf(
        x, (a - m) / jnp.sqrt(v), (b - m) / jnp.sqrt(v), m, jnp.sqrt(v)
    ),
    "uniform_logpdf": lambda x, a, b: js.uniform.logpdf(x, a, b - a),
    "von_mises_logpdf": lambda x, mean, kappa: js.vonmises.logpdf(x - mean, kappa),
}
# Only SciPy has these. Ours call its special functions for the last three.
OTHERS = (
    "lognormal_logpdf",
    "weibull_logpdf",
    "rice_logpdf",
    "noncentral_chi_square_logpdf",
    "skellam_logpmf",
)


def seconds(call: Callable[[], Any]) -> float:
    rounds = []
    for _ in range(4):
        start, count = time.process_time(), 0
        while (spent := time.process_time() - start) < 0.01:
            call()
            count += 1
        rounds.append(spent / count)
    return min(rounds)


def measure(name: str) -> dict[str, float]:
    family, kind = offered()[name]
    oracle, parameters, *_ = ORACLES[family.__name__]
    x = family.sample(np.random.default_rng(0), POINTS, *parameters).astype(float)
    ours, theirs = getattr(numeric, name), getattr(oracle(*parameters), kind)
    calls = {"numeric": lambda: ours(x, *parameters), "SciPy": lambda: theirs(x)}
    if name in IN_JAX:
        jitted, placed = jax.jit(IN_JAX[name]), [jax.device_put(1.0 * each) for each in (x, *parameters)]
        calls["JAX"] = lambda: jitted(*placed).block_until_ready()
    first, *others = (call() for call in calls.values())
    assert all(np.allclose(first, other, rtol=1e-6, atol=1e-6) for other in others), name
    return {who: seconds(call) for who, call in calls.items()}


def _is_in_scipy(name: str) -> bool:
    family, kind = offered()[name]
    oracle, parameters, *_ = ORACLES[family.__name__]
    own = getattr(getattr(oracle(*parameters), "dist", None), "name", "")
    # normal_logpdf takes a standard deviation, and has its own case in numeric_cases.py.
    return kind.startswith("log") and hasattr(stats, own) and name not in numeric.__all__


def main(names: list[str]) -> None:
    jax.config.update("jax_enable_x64", True)
    numeric.set_num_threads(1)
    names = list(filter(_is_in_scipy, offered())) if names == ["--all"] else names or [*IN_JAX, *OTHERS]
    print("| Function | numeric, µs | SciPy | JAX | Times the faster peer |\n|---|--:|--:|--:|--:|")
    ratios = []
    for name in names:
        found = measure(name)
        ratios.append(min(time for who, time in found.items() if who != "numeric") / found["numeric"])
        cells = (f"{found[who] * 1e6:,.0f}" if who in found else "" for who in ("numeric", "SciPy", "JAX"))
        print(f"| `{name}` | {' | '.join(cells)} | {ratios[-1]:.1f} |", flush=True)
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}, least {min(ratios):.1f}")


if __name__ == "__main__":
    main(sys.argv[1:])
