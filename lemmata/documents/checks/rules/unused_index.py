r"""A sum, product, integral or arg max whose variable is not in its body, while a stray one is.

Wrong: $$L = \prod_{i=1}^N p(x_j \mid \theta)$$
Right: $$L = \prod_{i=1}^N p(x_i \mid \theta)$$
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from lemmata.diagnosis import scope
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome

# "For any j" accounts for a letter.
_FIXED = re.compile(r"(?i)(?:\b(?:any|each|every|all|fixed)|任意|固定)的?\s*⟦(\d+)⟧")


def findings(site: Site) -> Iterator[Outcome]:
    for side, others in site.open_sides():
        for fault in scope.unused_variables(side, others):
            fixed = _FIXED.findall(site.entry.cues.lead)
            letters = [x.statement.sides[0] for x in site.neighbours(0) if str(x.statement.formula) in fixed]
            if fault in scope.unused_variables(side, [*others, *filter(None, letters)]):
                yield site.refuting(fault)
