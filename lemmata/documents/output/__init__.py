"""A report as text for people, for programs, for GitHub and for a browser."""

from __future__ import annotations

import json
from collections.abc import Sequence

from lemmata.documents.findings import Finding, Report
from lemmata.documents.output.github import annotation, problem_annotation
from lemmata.documents.output.text import concise, full
from lemmata.documents.output.wording import printable
from lemmata.terminal import paint

__all__ = ["FORMATS", "printable", "render"]

FORMATS = ("full", "concise", "json", "github", "html")


def render(
    report: Report, style: str = "full", shown: Sequence[str] = ("refuted",), coloured: bool = False
) -> str:
    """JSON and HTML hold every finding, and the other formats those whose status is `shown`.

    Text that is `coloured` is meant for standard output, and has colour if that wants it.
    """
    if style not in FORMATS:
        raise ValueError(f"unknown format {style!r}; there are {', '.join(FORMATS)}")
    if style == "json":
        return "[" + ",".join("\n" + json.dumps(each.as_json()) for each in report) + "\n]"
    if style == "html":
        from lemmata.documents.output.webpage import webpage

        return webpage(report)
    write = {"full": full, "concise": concise, "github": annotation}[style]

    def written(finding: Finding) -> str:
        status = paint(finding.status, finding.status) if coloured and style != "github" else finding.status
        return write(finding).replace(f": {finding.status}: ", f": {status}: ", 1)

    problems = map(problem_annotation, report.problems if style == "github" else ())
    return "\n".join(
        [*problems, *(written(each) for each in report if each.status in shown), report.summary()]
    )
