"""Time `numeric` beside its peers, in one process and on the same arguments."""

from __future__ import annotations

import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter
from statistics import geometric_mean
from typing import Any, NamedTuple

import jax
import numpy as np

from benchmarks.numeric_cases import Case, cases

PEERS = ("SciPy", "SymPy", "JAX", "NumPy", "sklearn")
_ROUNDS = 3  # the contenders take turns, so that a busy moment does not fall on one alone
_BLAS_SPIN = 0.12  # seconds for which BLAS threads keep a core busy after their last job
_USES_BLAS = (
    "mvn",
    "gp",
    "gaussian",
    "stationary",
    "n_step",
    "entropy",
    "kl_",
    "dirichlet_logpdf",
    "multinomial",
)


def _timer(function: Callable[..., Any], args: Sequence[Any], on_device: bool = False) -> timeit.Timer:
    """JAX gets its arguments on the device beforehand, and is waited for."""
    names = {f"a{n}": jax.device_put(arg) if on_device else arg for n, arg in enumerate(args)}
    call = f"f({', '.join(names)})"
    if on_device:
        call += f"{'[-1]' * isinstance(function(*names.values()), tuple)}.block_until_ready()"
    return timeit.Timer(call, globals={"f": function, **names})


def _best(timer: timeit.Timer, budget: float) -> float:
    once = timer.timeit(1)
    if once > budget:
        return once
    once = timer.timeit(1)
    number = max(1, int(budget / 20 / once))
    return min(timer.repeat(max(2, min(20, int(budget / once))), number)) / number


def _check_agreement(case: Case) -> None:
    """Loosely, since the peers are not all accurate: only that everyone computes the same thing."""
    ours = case.ours(*case.args)
    for name, peer in case.peers.items():
        theirs = peer(*case.args)
        for mine, other in zip(*(r if isinstance(r, tuple) else (r,) for r in (ours, theirs)), strict=True):
            if not np.allclose(np.ravel(mine)[:1000], np.ravel(other)[:1000], rtol=1e-3, atol=1e-4):
                raise AssertionError(f"{name} disagrees on {case.function}, {case.label}")


def _measure(case: Case, budget: float) -> dict[str, float]:
    _check_agreement(case)
    timers = {"numeric": _timer(case.ours, case.args)}
    timers |= {name: _timer(peer, case.args, name == "JAX") for name, peer in case.peers.items()}
    largest = max(case.args, key=np.size)
    if large := np.size(largest) >= 500_000:
        timers["copy"] = _timer(np.copy, [largest])
    # Small arguments can make large matrices too, as a Gaussian process's do.
    threaded = any(word in case.function for word in _USES_BLAS) and (
        large or timers["numeric"].timeit(1) > 1e-3
    )
    best: dict[str, float] = {}
    for _ in range(_ROUNDS):
        for name, timer in timers.items():
            hopeless = name in case.peers and best.get(name, 0) > max(
                0.02, 3 * min(best.get(p, 0) for p in case.peers)
            )
            if not hopeless:
                if name in ("numeric", "JAX") and threaded:
                    time.sleep(_BLAS_SPIN)
                best[name] = min(best.get(name, np.inf), _best(timer, budget))
    return best


def _microseconds(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1e6:,.0f}" if seconds >= 1e-4 else f"{seconds * 1e6:.3g}"


class Timing(NamedTuple):
    function: str
    label: str
    pointwise: bool
    seconds: dict[str, float]

    @property
    def ratio(self) -> float:
        return min(self.seconds[peer] for peer in PEERS if peer in self.seconds) / self.seconds["numeric"]


def timings(names: Sequence[str], quick: bool) -> Iterator[Timing]:
    for name in names:
        for case in cases(name, quick):
            yield Timing(name, case.label, case.pointwise, _measure(case, 0.005 if quick else 0.01))


def title(name: str) -> str:
    function, colon, expression = name.partition(":")
    return f"`{function}`{colon}{expression}"


def print_cases(rows: Iterable[Timing]) -> list[Timing]:
    print("Microseconds for one call, the best of several.\n")
    print(f"| Function | Case | numeric | {' | '.join(PEERS)} | Array copy | Fastest peer ÷ numeric |")
    print("|---|---|" + "--:|" * (len(PEERS) + 3))
    printed = []
    for row in rows:
        cells = " | ".join(_microseconds(row.seconds.get(column)) for column in ("numeric", *PEERS, "copy"))
        print(f"| {title(row.function)} | {row.label} | {cells} | {row.ratio:.1f} |", flush=True)
        printed.append(row)
    return printed


def print_functions(rows: Sequence[Timing]) -> None:
    print("| Function | Cases | Mean ratio | Worst ratio |\n|---|--:|--:|---|")
    for name, group in groupby(rows, attrgetter("function")):
        own = list(group)
        mean, worst = geometric_mean(row.ratio for row in own), min(own, key=attrgetter("ratio"))
        print(f"| {title(name)} | {len(own)} | {mean:.1f} | {worst.ratio:.1f} ({worst.label}) |")


def print_totals(rows: Sequence[Timing]) -> None:
    for pointwise, kind in ((True, "Pointwise"), (False, "Array")):
        if found := [row.ratio for row in rows if row.pointwise == pointwise]:
            mean, below = geometric_mean(found), sum(ratio < 2 for ratio in found)
            print(
                f"- {kind} functions: geometric mean {mean:.1f}× over {len(found)} cases, {below} below 2×."
            )
    slower = [f"{title(row.function)} ({row.label}) {row.ratio:.2f}" for row in rows if row.ratio < 1]
    print(f"- Slower than a peer: {'; '.join(slower) or 'no case'}.")


def print_start_up() -> None:
    programs = {
        "numeric": "import numeric; numeric.normal_pdf(1.0, 0.0, 1.0)",
        "scipy.stats": "import scipy.stats; scipy.stats.norm.pdf(1.0, 0.0, 1.0)",
    }
    for name, program in programs.items():
        run = partial(subprocess.run, [sys.executable, "-c", program], check=True)
        seconds = min(timeit.repeat(run, number=1, repeat=4))
        print(f"- A fresh process that imports {name} and makes one call: {seconds:.2f} s.")
