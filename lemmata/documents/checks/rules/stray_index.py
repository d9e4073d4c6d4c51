r"""An index that nothing binds and no other side has, on a letter that elsewhere carries the sum's own.

Wrong: $$Q = \sum_{i=1}^n w_i x_j + \sum_{i=1}^n x_i$$
Right: $$Q = \sum_{i=1}^n w_i x_i + \sum_{i=1}^n x_i$$
"""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.diagnosis import scope
from lemmata.diagnosis.scope import free_letters, primed
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome


def findings(site: Site) -> Iterator[Outcome]:
    for side, others in site.open_sides() if len(site.sides) > 1 else ():
        for fault in scope.stray_indices(side, others):
            # "For each j" may stand in the prose.
            if not any(
                primed(fault.part) in free_letters(x)
                for each in site.neighbours(1)
                for x in each.statement.sides
                if x
            ):
                yield site.refuting(fault)
