r"""An inequality that rearranges the one before it, and points the wrong way.

Wrong: $$1 - d \ge 1 - h e^{-m} \Rightarrow h e^{-m} \le d$$
Right: $$1 - d \le 1 - h e^{-m} \Rightarrow h e^{-m} \le d$$
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from lemmata.diagnosis.formal import Bench, Result
from lemmata.diagnosis.scope import Fault
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome
from lemmata.documents.page import Entry
from lemmata.syntax import tree as t
from lemmata.syntax import trees
from lemmata.syntax.trees import Pair

_ORDERS = ("<", "<=", ">", ">=")


def _ordered(entry: Entry) -> Pair | None:
    """The smaller side and the larger, of an inequality with one sign."""
    left, right, *more = *entry.statement.sides, None
    if more != [None] or not left or not right or (sign := entry.statement.relations[0]) not in _ORDERS:
        return None
    return (left, right) if "<" in sign else (right, left)


def findings(site: Site) -> Iterator[Outcome]:
    entry, before = site.entry, site.entry.previous
    if entry.statement.joiner in ("implies", "iff") and entry.order:
        before = site.page.entries[entry.order - 1]
    elif not entry.cues.inferred or entry.cues.cased or entry.kind != "display":
        return
    old, new = before and _ordered(before), _ordered(entry)
    if not isinstance(old, tuple) or not new:
        return
    if trees.keys(*old) != trees.keys(*new) or len(trees.keys(*new)) < 2 or set(old) == set(new):
        return
    if Bench(new, premises=[old]).compare() is not Result.HOLDS:  # their boundaries must be one
        return
    bench = Bench(new, premises=[])
    rows = [
        row
        for row in zip(*(bench.values(side) for side in (*old, *new)), strict=True)
        if all(isinstance(x, float) for x in row)
    ]
    agrees = {(a < b) == (x < y) for a, b, x, y in rows}
    # Between 0 and 1 a logarithm, or a difference from 1, has a sign that the page's may not have.
    is_plain = not any(x.text in ("log", "ln") for side in (*old, *new) for x in t.walk(side))
    divisors = [
        {x.below for side in pair for x in t.walk(side) if isinstance(x, t.Frac)} for pair in (old, new)
    ]
    if (
        len(rows) < 3
        or not is_plain
        or any(isinstance(x, t.Sum) for each in divisors[0] ^ divisors[1] for x in t.walk(each))
    ):
        return
    sign = entry.statement.signs[0]
    if agrees == {True}:
        yield Outcome(
            "supported", "it rearranges the inequality before it", conventions=["its letters are positive"]
        )
    elif agrees == {False} and not any(
        each.statement.relations == ["<"] and t.ZERO in each.statement.sides for each in site.neighbours(4)
    ):
        yield replace(
            site.refuting(Fault(sign, "it rearranges the inequality before it, and points the other way")),
            repair="reverse one of the two",
        )
