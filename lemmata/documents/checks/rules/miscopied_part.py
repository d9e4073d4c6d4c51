r"""A long part that a step carries over with one sign, number or power changed, where the step cannot be
decided as a whole.

Wrong: $$J = U(A) + c (\sum_{i=1}^n w_i - 1) = V(B) + W(C) + c (\sum_{i=1}^n w_i - 2)$$
Right: $$J = U(A) + c (\sum_{i=1}^n w_i - 1) = V(B) + W(C) + c (\sum_{i=1}^n w_i - 1)$$
"""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.diagnosis import repairs
from lemmata.diagnosis.repairs import Slip
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome
from lemmata.syntax import tree as t
from lemmata.syntax import trees
from lemmata.syntax.tree import Node

_LEAST = 8  # nodes that the two copies share
_SLIPS = (Slip.SIGN, Slip.NUMBER, Slip.POWER)


def findings(site: Site) -> Iterator[Outcome]:
    statement, cues = site.entry.statement, site.entry.cues
    for at, status in enumerate(site.statuses):
        left, right = statement.sides[at : at + 2]
        is_step = at or site.entry.continued
        if (
            (
                left
                and right
                and is_step
                and status == "undecided"
                and statement.relations[at] == "="
                and not cues.rough
            )
            and _transformations(left) == _transformations(right)
            and not trees.are_same(left, right)
        ):
            yield from _miscopies(site, left, right)


def _transformations(side: Node) -> set[object]:
    """A step that takes a derivative, an integral or a new range changes parts by just such edits."""
    kinds = t.Derivative | t.Integral | t.Evaluated | t.Dots | t.Binom
    found: set[object] = {type(each) for each in t.walk(side) if isinstance(each, kinds)}
    found |= {(each.below, each.above) for each in t.walk(side) if isinstance(each, t.Big | t.Integral)}
    return found | {each.text for each in t.walk(side) if each.text in ("Gamma", "!", "'")}


def _miscopies(site: Site, left: Node, right: Node) -> Iterator[Outcome]:
    before, after = set(t.walk(left)), set(t.walk(right))
    lost = {each for each in before - after if trees.size(each) >= _LEAST}
    for edit in repairs.edits((left, right), {1: left}, in_copies=False) if lost else ():
        if edit.slip not in _SLIPS or trees.are_same(*edit.mended):
            continue
        # The edit must lie inside the part: a term changes its sign, or a factor its power, as it moves.
        for depth in range(len(edit.path) - 1):
            whole = repairs.at_path(edit.mended[1], edit.path[:depth])
            if (
                whole in lost
                and repairs.at_path(right, edit.path[:depth]) not in before
                and not isinstance(whole, t.Sum | t.Unary)
            ):
                yield site.repairing(edit, "a part differs by one edit from its copy in the side before")
                return
