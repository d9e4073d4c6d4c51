"""Time gradients, Jacobians and Hessians beside SymPy's `lambdify` and SymEngine's `Lambdify`.

python -m benchmarks.numeric_wide [PART OF A CASE'S NAME ...]
"""

from __future__ import annotations

import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import combinations, pairwise
from statistics import geometric_mean
from typing import Any

import numba
import numpy as np
import symengine
import sympy as sp
from sympy.core.cache import clear_cache

import numeric
from numeric.runtime.loops import early

_POINTS, _ONE_BY_ONE, _ROUNDS = 10_000, 100, 7
_COLD = ("beta_logpdf(0.3, 2, 5)", "gamma_logpdf(1, 2, 3)", "gamma_cdf(1, 2, 3)", "skellam_cdf(1, 2, 3)")
Variables = Sequence[sp.Symbol]


def _jacobian(functions: Sequence[Any], x: Variables) -> sp.Matrix:
    return sp.Matrix([[f.diff(v) if f.has(v) else 0 for v in x] for f in functions])


def _hessian(f: Any, x: Variables) -> sp.Matrix:
    slopes = [f.diff(v) for v in x]
    upper = {(i, j): slopes[i].diff(x[j]) for i in range(len(x)) for j in range(i, len(x))}
    return sp.Matrix(len(x), len(x), lambda i, j: upper[min(i, j), max(i, j)])


def _log_sum_exp(x: Variables) -> Any:
    return sp.log(sum(sp.exp(a * b) for a, b in pairwise(x)))


def _rosenbrock(x: Variables) -> Any:
    return sum(100 * (b - a**2) ** 2 + (1 - a) ** 2 for a, b in pairwise(x))


def _softmax(x: Variables) -> list[Any]:
    return [sp.exp(v) / sum(map(sp.exp, x)) for v in x]


def _two_peaks(x: Variables) -> list[Any]:
    peaks = x[:3], x[3:]
    return [
        sum(a * sp.exp(-((t - m) ** 2) * sp.exp(-s)) for a, m, s in peaks) for t in np.linspace(-2, 2, 25)
    ]


def _arm(x: Variables) -> list[Any]:
    return [sum(f(sum(x[: n + 1])) / (n + 1) for n in range(len(x))) for f in (sp.cos, sp.sin)]


def _gravity(x: Variables) -> Any:
    pairs = combinations([x[n : n + 3] for n in range(0, len(x), 3)], 2)
    return sum(1 / sp.sqrt(sum((u - v) ** 2 for u, v in zip(a, b, strict=True))) for a, b in pairs)


def _logistic_loss(x: Variables) -> Any:
    data = np.random.default_rng(1).normal(size=(12, len(x))).round(2)
    return sum(sp.log(1 + sp.exp(-sum(a * v for a, v in zip(row, x, strict=True)))) for row in data)


def _network_loss(x: Variables) -> Any:
    units = [x[n : n + 3] for n in range(0, len(x), 3)]
    return sum((sum(c * sp.tanh(w * t + b) for w, b, c in units) - t**2) ** 2 for t in (-1.5, -0.5, 0.5, 2))


def _trigonometric(x: Variables) -> list[Any]:
    return [len(x) - sum(map(sp.cos, x)) + n * (1 - sp.cos(v)) - sp.sin(v) for n, v in enumerate(x, 1)]


def _kinetics(x: Variables) -> list[Any]:
    rates = [a * b**2 / (1 + a**2 + b**2) for a, b in pairwise(x)]
    return [before - after for before, after in pairwise([1, *rates, x[-1]])]


CASES: dict[str, tuple[int, Callable[[Variables], sp.Matrix]]] = {
    "Rosenbrock gradient": (10, lambda x: _jacobian([_rosenbrock(x)], x)),
    "Robot arm Jacobian": (7, lambda x: _jacobian(_arm(x), x)),
    "Log-sum-exp Hessian, 4": (4, lambda x: _hessian(_log_sum_exp(x), x)),
    "Log-sum-exp Hessian, 12": (12, lambda x: _hessian(_log_sum_exp(x), x)),
    "Peak fit Jacobian": (6, lambda x: _jacobian(_two_peaks(x), x)),
    "Five-body Hessian": (15, lambda x: _hessian(_gravity(x), x)),
    "Softmax Jacobian": (30, lambda x: _jacobian(_softmax(x), x)),
    "Rosenbrock Hessian": (50, lambda x: _hessian(_rosenbrock(x), x)),
    "Log-sum-exp Hessian, 50": (50, lambda x: _hessian(_log_sum_exp(x), x)),
    "Network gradient": (18, lambda x: _jacobian([_network_loss(x)], x)),
    "Logistic regression Hessian": (6, lambda x: _hessian(_logistic_loss(x), x)),
    "Kinetics Jacobian": (20, lambda x: _jacobian(_kinetics(x), x)),
    "Trigonometric Jacobian": (40, lambda x: _jacobian(_trigonometric(x), x)),
}


def _first(make: Callable[[], Any], point: Any) -> tuple[Any, float]:
    """The function, and the processor time from the expression to its first result."""
    clear_cache()
    gc.collect()
    gc.freeze()
    start = time.process_time()
    (function := make())(point)
    return function, time.process_time() - start


def _least(runs: dict[str, Callable[[], Any]], rounds: int) -> dict[str, float]:
    """The contenders take turns, and one that is far behind stops."""
    best = dict.fromkeys(runs, np.inf)
    for turn in range(rounds):
        for name, run in runs.items():
            if turn < 2 or name == "numeric" or best[name] < 3 * min(best.values()) + 0.001:
                start = time.perf_counter()
                run()
                best[name] = min(best[name], time.perf_counter() - start)
    return best


def _row(name: str) -> tuple[list[str], list[float]]:
    count, build = CASES[name]
    x = sp.symbols(f"x:{count}")
    matrix = build(x)
    rows = np.random.default_rng(0).normal(size=(_POINTS, count))
    columns, singles = np.ascontiguousarray(rows.T), list(rows[:_ONE_BY_ONE])
    ours, our_first = _first(lambda: numeric.lambdify([x], matrix, batch="last"), rows[0])
    theirs, their_first = _first(lambda: sp.lambdify([x], matrix, cse=True), rows[0])
    engine, engine_first = _first(lambda: symengine.Lambdify(x, matrix, backend="llvm", cse=True), rows[0])
    start = time.process_time()
    for _ in range(early.CALLS):
        ours(rows[0])
    compiling = time.process_time() - start

    def each(function: Any) -> Callable[[], None]:
        def run() -> None:
            for point in singles:
                function(point)

        return run

    runs = {"numeric": each(ours), "SymPy": each(theirs), "SymEngine": each(engine)}
    one = {who: seconds / _ONE_BY_ONE for who, seconds in _least(runs, 10 * _ROUNDS).items()}
    runs = {"numeric": lambda: ours(columns), "SymEngine": lambda: engine(rows)}
    if all(entry.free_symbols for entry in matrix):  # SymPy cannot put a constant beside arrays
        runs["SymPy"] = lambda: theirs(columns)
    many = _least(runs, _ROUNDS)
    np.testing.assert_allclose(np.moveaxis(ours(columns)[..., :99], -1, 0), engine(rows[:99]), 1e-6, 1e-9)

    ratios = [our_first / their_first]
    ratios += [
        min(t for who, t in times.items() if who != "numeric") / times["numeric"] for times in (one, many)
    ]
    cells = [name, f"{len(matrix):,}"]
    cells += [
        " / ".join(f"{t * 1e3:,.0f}" for t in (our_first, their_first, engine_first)),
        f"{compiling:.1f}",
    ]
    for times, unit, ratio in zip((one, many), (1e6, 1e3), ratios[1:], strict=True):
        shown = (
            f"{times[who] * unit:.3g}" if who in times else "fails"
            for who in ("numeric", "SymPy", "SymEngine")
        )
        cells += [" / ".join(shown), f"{ratio:.1f}"]
    return cells, ratios


def _cold_start(call: str) -> float:
    with tempfile.TemporaryDirectory() as empty:
        command, start = [sys.executable, "-c", f"import numeric; numeric.{call}"], time.perf_counter()
        subprocess.run(command, check=True, env=os.environ | {"NUMBA_CACHE_DIR": empty})
        return time.perf_counter() - start


def main() -> None:
    names = [name for name in CASES if any(part in name for part in sys.argv[1:] or [""])]
    numeric.normal_pdf(np.zeros(10**6), 0, 1)  # what a process does only once is left out, for everyone
    for make in (numeric.lambdify, sp.lambdify, symengine.Lambdify):
        make([x := sp.Symbol("x")], [sp.exp(x)])(1.0)
    print(f"Each cell is numeric / SymPy / SymEngine. numeric has {numeric.get_num_threads()} threads.\n")
    print("| Case | Entries | First, ms | Compiling, s | One point, µs | Ratio | 10⁴ points, ms | Ratio |")
    print("|---|" + "--:|" * 7)
    found = []
    with tempfile.TemporaryDirectory() as numba.config.CACHE_DIR:
        for name in names:
            cells, ratios = _row(name)
            found.append(ratios)
            print(f"| {' | '.join(cells)} |", flush=True)
    first, *later = zip(*found, strict=True)
    print(f"\n- First result, numeric ÷ SymPy: {geometric_mean(first):.1f}, and at most {max(first):.1f}.")
    for label, each in zip(("one point", "10⁴ points"), later, strict=True):
        print(
            f"- Fastest peer ÷ numeric at {label}: {geometric_mean(each):.1f}, and at least {min(each):.1f}."
        )
    for call in _COLD if not sys.argv[1:] else ():
        seconds = min(_cold_start(call) for _ in range(3))
        print(f"- A new process with an empty cache has `{call}` after {seconds:.2f} s.")


if __name__ == "__main__":
    main()
