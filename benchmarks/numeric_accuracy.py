"""The largest error of each function against mpmath, beside SciPy's on the same points."""

from __future__ import annotations

import math
import random
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import stats

import numeric
from tests.numeric.oracles import ORACLES, TOLERANCE, Oracle, error

SCIPY: dict[str, Callable[..., Any]] = {
    "normal_pdf": stats.norm.pdf,
    "normal_logpdf": stats.norm.logpdf,
    "normal_cdf": stats.norm.cdf,
    "normal_mle": lambda x: (lambda mean, deviation: (mean, deviation**2))(*stats.norm.fit(x)),
    "normal_entropy": lambda sigma: stats.norm.entropy(0, sigma),
    "beta_logpdf": stats.beta.logpdf,
    "binomial_logpmf": stats.binom.logpmf,
    "dirichlet_logpdf": stats.dirichlet.logpdf,
    "multinomial_logpmf": lambda m, p: stats.multinomial.logpmf(m, m.sum(), p),
    "entropy": stats.entropy,
    "kl_divergence": stats.entropy,
    "mvn_logpdf": stats.multivariate_normal.logpdf,
}


def _worst(function: Callable[..., Any], oracle: Oracle, points: Sequence[Any]) -> float:
    try:
        with warnings.catch_warnings(action="ignore"):
            return max(error(oracle, args, function(*args)) for args in points)
    except (ValueError, np.linalg.LinAlgError):
        return math.inf


def print_accuracy(names: Sequence[str], quick: bool, summary: bool) -> None:
    count = 20 if quick else 200
    print(f"The largest error over {count} seeded points in each regime, against mpmath at 60 digits.")
    print("It is relative to the value, or to max(1, |value|) where marked †.")
    print("Infinite means a refusal, or a wrong infinity or NaN.\n")
    print("| Function | numeric | SciPy |\n|---|--:|--:|")
    misses = []
    for name in filter(ORACLES.__contains__, names):
        oracle, rows = ORACLES[name], {}
        functions = [getattr(numeric, name), *([SCIPY[name]] if name in SCIPY else [])]
        for regime, draw in oracle.regimes.items():
            source = random.Random(0)
            points = [draw(source) for _ in range(count)]
            rows[f", {regime}"] = errors = [_worst(function, oracle, points) for function in functions]
            misses += [f"{name} ({regime})"] * (errors[0] > TOLERANCE)
        if summary:
            rows = {"": list(map(max, zip(*rows.values(), strict=True)))}
        for label, errors in rows.items():
            ours, theirs, *_ = [f"{error:.0e}" for error in errors] + [""]
            print(f"| `{name}`{' †' * (oracle.floor == 1)}{label} | {ours} | {theirs} |", flush=True)
    print(f"\n- Above {TOLERANCE:.0e}: {'; '.join(misses) or 'no case'}.")
