"""Print the speed and accuracy tables of `numeric` in Markdown.

python -m benchmarks.numeric_tables [--quick] [--summary] [--only speed|accuracy] [FUNCTION ...]
"""

from __future__ import annotations

import argparse
import platform
from importlib.metadata import version

import llvmlite.binding

import numeric
from benchmarks.numeric_accuracy import print_accuracy
from benchmarks.numeric_cases import NAMES
from benchmarks.numeric_speed import print_cases, print_functions, print_start_up, print_totals, timings
from numeric.runtime.loops import early

_HEADLINES = ("normal_pdf", "normal_logpdf", "beta_logpdf")


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Print the speed and accuracy tables of numeric in Markdown."
    )
    parser.add_argument("functions", nargs="*", help="run the functions whose names contain one of these")
    parser.add_argument("--quick", action="store_true", help="fewer sizes and fewer points")
    parser.add_argument("--summary", action="store_true", help="the tables of docs/numeric-performance.md")
    parser.add_argument("--only", choices=["speed", "accuracy"])
    options = parser.parse_args()
    early.CALLS = 0  # these tables are of the compiled code
    names = [name for name in NAMES if any(part in name for part in options.functions or [""])]
    if not names:
        parser.error(f"no function matches; choose from {', '.join(NAMES)}")

    packages = ", ".join(
        f"{name} {version(name)}" for name in ("numba", "numpy", "scipy", "sympy", "jax", "scikit-learn")
    )
    processor = f"{platform.machine()} ({llvmlite.binding.get_host_cpu_name()})"
    print(
        f"{processor}, {numeric.get_num_threads()} threads; Python {platform.python_version()}, {packages}."
    )
    if options.only != "accuracy":
        print("\n### Speed\n")
        if options.summary:
            rows = list(timings(names, options.quick))
            print_cases(row for row in rows if row.function in _HEADLINES and row.label == "1e6")
        else:
            rows = print_cases(timings(names, options.quick))
        print()
        print_functions(rows)
        print()
        print_totals(rows)
        if not options.functions:
            print_start_up()
    if options.only != "speed":
        print("\n### Accuracy\n")
        print_accuracy(names, options.quick, options.summary)


if __name__ == "__main__":
    main()
