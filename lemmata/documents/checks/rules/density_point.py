r"""A density of one variable set equal to a law at another, or to a law whose parameters use its point.

Wrong: $$p(x \mid z) = \mathcal{N}(z; m(z), 1)$$
Right: $$p(x \mid z) = \mathcal{N}(x; m(z), 1)$$
"""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.diagnosis.formal.survey import is_density, split_at_bar, variables
from lemmata.diagnosis.scope import Fault
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome
from lemmata.documents.page import is_law
from lemmata.syntax import clauses as c
from lemmata.syntax import tree as t
from lemmata.syntax.trees import shown


def findings(site: Site) -> Iterator[Outcome]:
    if not site.is_equation or not is_density(subject := site.sides[0]) or not is_law(law := site.sides[1]):
        return
    assert isinstance(subject, t.Apply) and isinstance(law, t.Apply)
    (own, given, _), (points, *after) = split_at_bar(subject.inner), split_at_bar(law.inner)
    parameters = after[0] + after[1]
    if len(own) != 1 or len(points) != 1 or not parameters or not c.is_variable(own[0]) or is_law(subject):
        return
    if points[0] in given and not any(own[0] in t.walk(each) for each in parameters):
        point = next(each for each in t.walk(law.inner) if each == points[0])
        yield site.refuting(
            Fault(
                point, f"this is a density of {shown(own[0])}, and the law is taken at {shown(point)}", own[0]
            )
        )
    elif points == own:
        for part in (x for each in parameters for x in variables(each) if x == own[0]):
            part = [each for each in t.walk(law.inner) if each == part][-1]
            new = given[0] if len(given) == 1 else None
            yield site.refuting(
                Fault(part, f"the law of {shown(part)} has {shown(part)} itself in a parameter", new)
            )
