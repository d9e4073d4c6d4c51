"""Time every command and its Python call, on a small and a large input: `python -m benchmarks [WORD ...]`.

Cold is a new process with empty caches, warm a new process with the caches that the cold run left, and
again a repeated call in a live process, with a new input. The catalogue keeps what it has derived.
"""

import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

LEMMATA = str(Path(sys.executable).with_name("lemmata"))
SAMPLE = r"x_1,\dots,x_N \overset{iid}{\sim} N(\mu,\sigma^2)"
KALMAN = [r"z \sim N(m,P)", r"y \mid z \sim N(Hz,R)", r"m \in \mathbb{R}^n", r"H \in \mathbb{R}^{k\times n}"]
_CACHES = ("XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "LEMMATA_CACHE_DIR")
_AGAIN = """
import statistics, time
def call(k): {code}
times = []
for k in range(3, 3 + {repeats}):
    start = time.perf_counter(); call(k); times.append(time.perf_counter() - start)
print(statistics.median(times[1:]))
"""


@dataclass(frozen=True)
class Case:
    name: str
    command: list[str] | None
    setup: str = ""
    code: str = ""  # may use k, a whole number that differs from call to call
    repeats: int = 4


def chapter(sections: int, seed: int) -> str:
    """Notes with five relations a section (two of them givens), no two sections alike."""
    rng, parts = random.Random(seed), []
    for number in range(sections):
        a, b = rng.randint(2, 40), rng.randint(2, 40)
        parts += [
            f"## Section {number}",
            rf"Let $X \sim \mathrm{{Gamma}}(\alpha, \beta)$ with a rate $\beta$, and let $Y = {a}X + {b}$.",
            rf"$$E[Y] = {a}E[X] + {b} = \frac{{{a}\alpha}}{{\beta}} + {b}$$",
            rf"$$\sum_{{i=1}}^n ({a}x_i - {b})^2 = {a * a}\sum_{{i=1}}^n x_i^2"
            rf" - {2 * a * b}\sum_{{i=1}}^n x_i + {b * b}n$$",
        ]
    return "\n\n".join(parts)


def asked(command: str, name: str, formula: str, given: list[str]) -> Case:
    """`#` in the formula stands for a number."""
    words = [command, formula.replace("#", "2"), *(word for each in given for word in ("-g", each))]
    code = f"lemmata.{command}({formula!r}.replace('#', str(k)), {given!r})"
    return Case(f"{command}: {name}", words, "import lemmata", code)


def cases(folder: Path) -> Iterator[Case]:
    catalogue = "import reports; from derivations.results import CATALOGUE as C"
    yield Case("import sympy, for scale", None, "import sympy")
    yield Case("--help", ["--help"])
    yield Case("list", ["list"], catalogue, "[each.title for each in C.values()]")
    for id in ("bivariate-determinant", "mvn-mle"):
        yield Case(f"show {id}", ["show", id], catalogue, f"reports.render(C[{id!r}])")
    for name, ids in (("one entry", ["beta-posterior"]), ("all entries", [])):
        code = f"reports.write_report([C[id] for id in {ids!r} or C], 'out', pdf=False)"
        yield Case(f"report: {name}, no TeX", ["report", *ids, "--no-pdf"], catalogue, code, repeats=2)
    yield asked("verify", "algebra", "(a + #b)^2 = a^2 + 2 \\cdot #ab + #^2 b^2", [])
    yield asked(
        "verify", "a fourth moment", r"E[#(\sum_{i=1}^N (x_i - \mu))^4] = 3 \cdot #N^2\sigma^4", [SAMPLE]
    )
    claims = ({"claim": f"(x + {n})^2 = x^2 + {2 * n}x + {n * n + n % 2}"} for n in range(1000))
    (folder / "claims.jsonl").write_text("\n".join(map(json.dumps, claims)))
    yield Case("verify: a batch of 1,000", ["verify", "--batch", "claims.jsonl"])
    yield asked("derive", "a moment", "E[X^#]", [r"X \sim \mathrm{Gamma}(a, b)"])
    yield asked("derive", "a Kalman update", r"E[#z \mid y]", KALMAN)
    for sections in (2, 20, 200):
        for k in range(2, 7):
            (folder / f"notes-{sections}-{k}.md").write_text(chapter(sections, seed=sections + k))
        code = f"lemmata.check(f'notes-{sections}-{{k}}.md')"
        yield Case(
            f"check: {5 * sections} relations", ["check", f"notes-{sections}-2.md"], "import lemmata", code, 2
        )
    for size in (1, 10**6):
        setup = f"import numeric, numpy; x = numpy.linspace(0.1, 0.9, {size})"
        yield Case(
            f"numeric.beta_logpdf: {size:,} point{'s' * (size > 1)}",
            None,
            setup,
            "numeric.beta_logpdf(x, 2.5, k)",
            50,
        )
    setup = "import numeric, numpy; x = numpy.linspace(0, 9, 1000); y = numpy.sin(x)"
    yield Case("numeric.gp_predict: 1,000 points", None, setup, "numeric.gp_predict(x, y, x, k, 0.1)", 15)


def run(command: list[str], folder: Path, cache: str) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, env=os.environ | dict.fromkeys(_CACHES, cache), capture_output=True, text=True
    )
    if done.returncode > 1 or "Traceback" in done.stderr:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return time.perf_counter() - start, done.stdout


def cold_and_warm(command: list[str], folder: Path) -> list[float | None]:
    with TemporaryDirectory() as cache:
        cold, _ = run(command, folder, cache)
        return [cold, median(run(command, folder, cache)[0] for _ in range(5 if cold < 2 else 1))]


def shown(seconds: float | None) -> str:
    if seconds is None:
        return ""
    scale, unit = (1, "s") if seconds >= 0.1 else (1e3, "ms") if seconds >= 1e-4 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def main() -> None:
    print("| Task | Command, cold | Command, warm | Python, cold | Python, warm | Python, again |")
    print("|---|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as name:
        folder = Path(name)
        for case in cases(folder):
            if not any(word in case.name for word in sys.argv[1:] or [""]):
                continue
            times = cold_and_warm([LEMMATA, *case.command], folder) if case.command else [None, None]
            once = [sys.executable, "-c", f"{case.setup}\nk = 2\n{case.code}"]
            times += cold_and_warm(once, folder) if case.setup else [None, None]
            with TemporaryDirectory() as cache:
                again = [
                    sys.executable,
                    "-c",
                    case.setup + _AGAIN.format(code=case.code, repeats=case.repeats),
                ]
                times.append(float(run(again, folder, cache)[1]) if case.code else None)
            print(f"| {case.name} | {' | '.join(map(shown, times))} |", flush=True)


if __name__ == "__main__":
    main()
