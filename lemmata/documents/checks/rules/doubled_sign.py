r"""Two minus signs in a row before something that is no number.

Wrong: $$r = y - -\frac{1}{2} x^2$$
Right: $$r = y - \frac{1}{2} x^2$$
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from lemmata.diagnosis.scope import Fault
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome
from lemmata.syntax import clauses as c
from lemmata.syntax import tree as t


def findings(site: Site) -> Iterator[Outcome]:
    for side, _ in site.open_sides():
        for term in (each for part in t.walk(side) if isinstance(part, t.Sum) for each in part.terms[1:]):
            if isinstance(term, t.Unary) and re.match(r"-\s*-", term.written) and c.names(term):
                yield site.refuting(Fault(term, "a minus sign is doubled", term.operand), "drop one sign")
