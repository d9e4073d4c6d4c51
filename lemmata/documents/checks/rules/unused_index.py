r"""A sum, product, integral or arg max whose variable is not in its body, while a stray one is.

Wrong: $$L = \prod_{i=1}^N p(x_j \mid \theta)$$
Right: $$L = \prod_{i=1}^N p(x_i \mid \theta)$$
"""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.diagnosis import scope
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome


def findings(site: Site) -> Iterator[Outcome]:
    for side, others in site.open_sides():
        yield from map(site.refuting, scope.unused_variables(side, others))
