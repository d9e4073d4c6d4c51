"""A report as one HTML page, with no script and nothing to fetch."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from jinja2 import Environment, PackageLoader

from lemmata.documents.findings import STATUSES, Finding, Report
from lemmata.documents.output.typesetting import typeset
from lemmata.documents.output.wording import details, headline, label, sign_span

_MILD = ("supported", "proved", "assumed", "ignored")
_GRAVITY = (
    *dict.fromkeys(["refuted", "unreadable", *(each for each in STATUSES if each not in _MILD)]),
    *_MILD,
)


@dataclass(frozen=True)
class _Formula:
    findings: list[Finding]

    @property
    def gravest(self) -> Finding:
        return min(self.findings, key=lambda each: _GRAVITY.index(each.status))

    @property
    def slips(self) -> list[Finding]:
        return [each for each in self.findings if each.status == "refuted"]

    @property
    def wrong(self) -> list[tuple[int, int]]:
        return list({sign_span(each) for each in self.slips})


def webpage(report: Report) -> str:
    together = groupby(report, lambda each: (each.path, each.cell, each.formula_start, each.formula))
    formulas = [_Formula(list(findings)) for _, findings in together]
    refuted = _by_file(each for each in formulas if each.slips)
    rest = _by_file(each for each in formulas if not each.slips)
    parts = [("Refuted", refuted), ("The other formulas" if refuted else "Formulas", rest)]
    template = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True).get_template(
        "check.html"
    )
    return template.render(
        report=report,
        parts=parts,
        statuses=_GRAVITY,
        details=details,
        headline=headline,
        label=label,
        math=typeset,
    )


def _by_file(formulas: Iterable[_Formula]) -> list[tuple[str, list[_Formula]]]:
    return [(path, list(same)) for path, same in groupby(formulas, lambda each: each.findings[0].path)]
