"""Time `lemmata check`, cold and cached: on made-up chapters of two lengths, or on the paths given."""

from __future__ import annotations

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SECTION = r"""
## Section {k}

Let $X \sim N(m, s^2)$ and $Y = {k} X + c$. Then
$$\mathrm{{Var}}(Y) = E[Y^2] - E[Y]^2 = {k}^2 s^2.$$
For a sample,
$$Q = \sum_{{i=1}}^n (x_i - {k} m)^2
= \sum_{{i=1}}^n x_i^2 - 2 \cdot {k} m \sum_{{i=1}}^n x_i + n ({k} m)^2.$$
"""


def timed(label: str, paths: list[str]) -> None:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "lemmata", "check", "--format", "concise", *paths]
        seconds = []
        for _ in range(2):
            start = time.perf_counter()
            run = subprocess.run(
                command, capture_output=True, text=True, env=os.environ | {"LEMMATA_CACHE_DIR": cache}
            )
            seconds.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(
        f"{label}: {seconds[0]:.1f} s cold, {seconds[1]:.2f} s cached, {peak:.0f} MB in the largest process"
    )
    print("   ", (run.stdout or run.stderr).splitlines()[-1])


def main() -> None:
    if sys.argv[1:]:
        return timed("the paths given", sys.argv[1:])
    for sections in (30, 300):
        with tempfile.TemporaryDirectory() as folder:
            chapter = Path(folder, "chapter.md")
            chapter.write_text("".join(SECTION.format(k=k + 2) for k in range(sections)), "utf-8")
            timed(f"{sections} sections", [str(chapter)])
    return None


if __name__ == "__main__":
    main()
