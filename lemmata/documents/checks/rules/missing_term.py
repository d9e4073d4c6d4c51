r"""A line that ends in a sign with nothing after it, where the step to it does not hold as it stands.

Wrong: $$M = E[X^2] = V + \\ = m^2 + s^2$$
Right: $$M = E[X^2] = V + m^2 \\ = m^2 + s^2$$
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from lemmata.diagnosis.scope import Fault
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome


def findings(site: Site) -> Iterator[Outcome]:
    statement = site.entry.statement
    for side, _ in site.open_sides():
        if any(statement.sides[at] is side for at in statement.dangling):
            yield replace(
                site.refuting(Fault(side, "a term is missing after the last sign")), repair="write the term"
            )
