"""Time `lemmata.verify` on a JSONL file of claims, side by side with Math-Verify.

usage: python benchmarks/claims.py FILE.jsonl
A line holds "claim", "given" and "truth", or is a pair with "given", "true" and "false".
Math-Verify takes no givens, so it is asked only whether the two sides of an equation agree.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import math_verify

import lemmata

Row = tuple[str, list[str], bool]


def rows(path: Path) -> Iterator[Row]:
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        if "claim" in row:
            yield row["claim"], row["given"], row["truth"]
        else:
            yield row["true"], row["given"], True
            yield row["false"], row.get("false_given", row["given"]), False


def ours(claim: str, given: list[str]) -> bool | None:
    return {"proved": True, "supported": True, "refuted": False}.get(lemmata.verify(claim, given).status)


def theirs(claim: str, given: list[str]) -> bool | None:
    sides = [math_verify.parse(f"${side}$", fallback_mode="no_fallback") for side in claim.split(" = ")]
    return math_verify.verify(*sides) if len(sides) == 2 and all(sides) else None


def timed(tool: Callable[[str, list[str]], bool | None], claims: list[Row]) -> list[tuple[bool, float]]:
    tool("(u + 1)^2 = u^2 + 2u + 1", [])  # loading is not counted
    results = []
    for claim, given, truth in claims:
        start = time.perf_counter()
        results.append((tool(claim, given) is truth, time.perf_counter() - start))
    return results


def summary(times: list[float]) -> str:
    return f"median {median(times) * 1e3:.0f} ms, p95 {sorted(times)[int(len(times) * 0.95)]:.2f} s"


def main() -> None:
    claims = list(rows(Path(sys.argv[1])))
    results = {"lemmata": timed(ours, claims), "Math-Verify": timed(theirs, claims)}
    both = [all(right for right, _ in pair) for pair in zip(*results.values(), strict=True)]
    for name, found in results.items():
        print(
            f"{name}: {sum(right for right, _ in found)}/{len(found)} right, {summary([s for _, s in found])}"
        )
        if shared := [seconds for (_, seconds), is_shared in zip(found, both, strict=True) if is_shared]:
            print(f"  on the {len(shared)} that both get right: {summary(shared)}")


if __name__ == "__main__":
    main()
