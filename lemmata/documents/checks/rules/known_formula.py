r"""A formula that the prose introduces by its name, and that is one edit from every usual form of it.

Wrong: The sample variance is $$s^2 = \frac{1}{n - 1} \sum_{i=1}^n (x_i + \bar{x})^2$$
Right: The sample variance is $$s^2 = \frac{1}{n - 1} \sum_{i=1}^n (x_i - \bar{x})^2$$
"""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.diagnosis import repairs
from lemmata.diagnosis.formal import Bench, Choice, Kind, Result
from lemmata.diagnosis.formal.choices import AMBIGUITIES
from lemmata.diagnosis.repairs import Slip
from lemmata.documents.checks.naming import introduces
from lemmata.documents.checks.notions import NOTIONS
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome
from lemmata.syntax import customs, trees
from lemmata.syntax import tree as t

_SLIPS = (Slip.SIGN, Slip.POWER, Slip.NUMBER, Slip.FUNCTION)


def findings(site: Site) -> Iterator[Outcome]:
    entry = site.entry
    if not site.is_equation or site.statuses[0] != "assumed" or entry.cues.rough:
        return
    for notion in (
        each for each in NOTIONS if each.is_named_by(entry.cues.lead) or each.is_subject(site.sides[0])
    ):
        for value in (each for each in site.values[:2] if 3 < trees.size(each) < 80):
            benches = [Bench((form, value), choices=_CHOICES) for form in notion.forms_in(value)]
            benches = [
                each for each in benches if each.glance() in (Result.HOLDS, Result.FAILS, Result.CLASH)
            ]
            if any(each.compare() is Result.HOLDS for each in benches):
                yield Outcome("supported", f"it is a usual form of {notion.title}")
                return
            is_called = introduces(entry.cues.lead, notion.names) or notion.is_subject(site.sides[0])
            if not is_called or any(x.kind in AMBIGUITIES for each in benches for x in each.choices.open):
                continue
            for edit in repairs.edits((t.EMPTY, value), {1: t.EMPTY}) if benches else ():
                if edit.slip not in _SLIPS or _recounts_freedom(edit):
                    continue
                pairs = ((each, (each.pair[0], edit.mended[1])) for each in benches)
                if any(bench.glance(pair) is Result.HOLDS is bench.compare(pair) for bench, pair in pairs):
                    yield site.repairing(edit, f"it is no usual form of {notion.title}")
                    return


def _recounts_freedom(edit: repairs.Edit) -> bool:
    """Whether it changes the 2 of n - 2, which depends on how much was fitted."""
    around = repairs.at_path(edit.pair[1], edit.path[:-2])
    return edit.slip is Slip.NUMBER and isinstance(around, t.Sum) and around.terms[0].text in customs.SIZE


_CHOICES = frozenset(
    [
        Choice(Kind.ONE_SIZE),
        Choice(Kind.EQUAL_LIMITS),
        Choice(Kind.SAMPLE_MEAN),
        Choice(Kind.PRIME_TRANSPOSES),
        *(Choice(Kind.DIMENSION, x) for x in "ndDkp"),
    ]
)
