r"""A long term that is added to a copy of itself, or a whole side divided by itself,
in a step that does not hold as it stands.

Wrong: $$H = \sum_x g(x) = p(0) \log p(0) + p(0) \log p(0)$$
Right: $$H = \sum_x g(x) = p(0) \log p(0) + p(1) \log p(1)$$
"""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.diagnosis.scope import Fault
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome
from lemmata.syntax import tree as t
from lemmata.syntax import trees

_LEAST = 8  # nodes


def findings(site: Site) -> Iterator[Outcome]:
    if not site.entry.statement.signs:  # a lone expression may be a factor of 1 that the prose points to
        return
    for side, _ in site.open_sides():
        if isinstance(side, t.Frac) and side.above == side.below and trees.size(side.below) > 4:
            yield site.refuting(Fault(side.below, "this denominator is a copy of its numerator"))
        for total in (each for each in t.walk(side) if isinstance(each, t.Sum)):
            for before, term in zip(total.terms, total.terms[1:], strict=False):
                if (
                    before == term
                    and trees.size(term) >= _LEAST
                    and any(isinstance(each, t.Name) for each in t.walk(term))
                    and t.Dots("dots") not in t.walk(total)
                ):
                    yield site.refuting(Fault(term, "this term is a copy of the one before it"))
