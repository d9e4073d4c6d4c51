r"""A line copied from the one above, with a letter changed everywhere but in a mean, or in one of three
or more subscripts.

Wrong: $$V_x = \sum_i (x_i - \bar{x})^2 \\ V_y = \sum_i (y_i - \bar{x})^2$$
Right: $$V_x = \sum_i (x_i - \bar{x})^2 \\ V_y = \sum_i (y_i - \bar{y})^2$$
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from lemmata.diagnosis.scope import Fault
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome
from lemmata.syntax import tree as t
from lemmata.syntax.tree import Node, stem
from lemmata.syntax.trees import shown

_ACCENTS = re.compile("bar|hat|tilde")


def findings(site: Site) -> Iterator[Outcome]:
    entry, before = site.entry, site.entry.previous
    if not before or not site.is_equation or before.statement.relations[:1] != entry.statement.relations[:1]:
        return
    if not all(before.statement.sides[:2]) or site.statuses[0] not in ("assumed", "undecided"):
        return
    left, right = (_leaves(a, b) for a, b in zip(before.statement.sides[:2], site.sides[:2], strict=True))  # type: ignore[arg-type]
    if left is None or right is None:
        return
    changes = Counter((_letter(a), _letter(b)) for a, b in left + right)
    for old, new in {(_letter(a), _letter(b)) for a, b in left if _letter(a) != _letter(b)}:
        kept = [b for a, b in right if _letter(a) == _letter(b) == old]
        # A line that swaps two letters, or that already has the new one, is about both.
        is_new = all(a != new for a, _ in changes) and all(b in (old, new) for a, b in changes if a == old)
        changed = [b for a, b in right if (_letter(a), _letter(b)) == (old, new)]
        if is_new and len(kept) == 1 == changes[old, old] and _belongs_with(kept[0], changed, site.sides[1]):
            model = next(b for a, b in left + right if _letter(b) == new)
            accents = "".join(_ACCENTS.findall(stem(kept[0]).text))
            mended = model if not accents else t.Name(new + accents)
            message = f"the line above has {old} wherever this one has {new}, except here"
            advice = f"write {new} for {old}" + f" in {shown(kept[0])}" * bool(accents)
            yield site.refuting(Fault(kept[0], message, mended), advice)


def _belongs_with(kept: Node, changed: list[Node], side: Node) -> bool:
    """Two lines may well share a part. They seldom share a mean, or one of three like subscripts."""
    if any(_ACCENTS.findall(t.label(each)) != _ACCENTS.findall(t.label(kept)) for each in changed):
        return True
    scripts = [each.script for each in t.walk(side) if isinstance(each, t.Sub)]
    return len(changed) > 1 and all(any(leaf is x for x in scripts) for leaf in (kept, *changed))


def _letter(leaf: Node) -> str:
    return _ACCENTS.sub("", t.label(leaf))


def _leaves(one: Node, other: Node) -> list[tuple[Node, Node]] | None:
    """The names that stand in the same places of two trees, if the trees differ in nothing else."""
    if isinstance(one, t.Name) and isinstance(other, t.Name):
        return [(one, other)]
    if all(isinstance(each, t.Sub) and isinstance(each.script, t.Number) for each in (one, other)):
        return [(one, other)]
    if (type(one), one.text, len(one.args)) != (type(other), other.text, len(other.args)):
        return None
    found = [_leaves(*pair) for pair in zip(one.args, other.args, strict=True)]
    return None if None in found else [pair for each in found for pair in each or ()]
