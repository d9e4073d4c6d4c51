"""A finding as text for a terminal."""

from __future__ import annotations

import unicodedata

from lemmata.documents.findings import Finding
from lemmata.documents.output.wording import details, headline, label, printable

_CONTEXT = 50  # characters of a long line shown on each side of the caret


def concise(finding: Finding) -> str:
    return printable(f"{finding.place}: {finding.status}: {headline(finding)}{label(finding)}")


def full(finding: Finding) -> str:
    at, line = finding.column - 1, printable(finding.source_line[: finding.column + _CONTEXT + 1])
    before = "…" * (at > _CONTEXT) + line[max(0, at - _CONTEXT) : at]
    after = line[at : at + _CONTEXT] + "…" * (len(line) > at + _CONTEXT)
    width = sum(
        2 if unicodedata.east_asian_width(each) in "WF" else not unicodedata.combining(each)
        for each in before
    )
    margin = " " * len(str(finding.line))
    rows = [
        f"{finding.place}: {finding.status}: {finding.message}{label(finding)}",
        f" {finding.line} | {before}{after}",
        f" {margin} | {' ' * width}^",
        *(f" {margin} = {name}: {text}" for name, text in details(finding)),
    ]
    return "\n".join(map(printable, rows)) + "\n"
