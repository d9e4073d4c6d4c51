r"""A product, sum, inverse or equation whose shapes cannot fit those that the page states.

Wrong: Let $X \in \mathbb{R}^{n \times p}$ and $y \in \mathbb{R}^n$. Then $$b = (X^\top X)^{-1} X y$$
Right: Let $X \in \mathbb{R}^{n \times p}$ and $y \in \mathbb{R}^n$. Then $$b = (X^\top X)^{-1} X^\top y$$
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from lemmata.diagnosis import repairs
from lemmata.diagnosis.repairs import Slip
from lemmata.diagnosis.scope import Fault
from lemmata.diagnosis.shapes import Mismatch, Shape, Shapes, stated_shape
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome
from lemmata.documents.page import Given
from lemmata.documents.steps.cases import cited
from lemmata.syntax import clauses as c
from lemmata.syntax import tree as t
from lemmata.syntax.tree import Node


def findings(site: Site) -> Iterator[Outcome]:
    sides = [side for side, _ in site.open_sides()]
    if not any(isinstance(each, t.Product | t.Sup | t.Sum) for side in sides for each in t.walk(side)):
        return
    givens = _stated(site)
    if not givens:
        return
    shapes = Shapes({name: shape for name, (shape, _) in givens.items()})
    for side in sides:
        try:
            shapes.of(side)
        except Mismatch as error:
            used = [cited(given) for name, (_, given) in givens.items() if name in t.walk(error.part)]
            edits = (
                x for x in repairs.edits((t.EMPTY, side), {1: t.EMPTY}, unlikely=True) if x.slip is Slip.ORDER
            )
            edit = next((each for each in edits if shapes.fit(each.mended[1])), None)
            outcome = (
                site.repairing(edit, str(error)) if edit else site.refuting(Fault(error.part, str(error)))
            )
            yield replace(outcome, assumptions=used)


def _stated(site: Site) -> dict[Node, tuple[Shape, Given]]:
    found: dict[Node, tuple[Shape, Given]] = {}
    for given in site.page.in_force(site.entry):
        tree = c.core(given.tree)
        if given.kind == "condition" and c.is_link(tree, "in") and not site.page.is_stale(given, site.entry):
            for name in filter(c.is_variable, t.items(tree.left)):
                if shape := stated_shape(tree.right):
                    found.setdefault(name, (shape, given))
    return found
