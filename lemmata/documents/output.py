"""A report as text for people, for programs and for GitHub."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Iterator, Sequence

from lemmata.documents.findings import Assumption, Finding, Report
from lemmata.terminal import paint

FORMATS = ("full", "concise", "json", "github", "html")
_CONTEXT = 50  # characters of a long line shown on each side of the caret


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
        from lemmata.documents.webpage import webpage

        return webpage(report)
    write = {"full": _full, "concise": _concise, "github": _annotation}[style]

    def written(finding: Finding) -> str:
        status = paint(finding.status, finding.status) if coloured and style != "github" else finding.status
        return write(finding).replace(f": {finding.status}: ", f": {status}: ", 1)

    return "\n".join([*(written(each) for each in report if each.status in shown), report.summary()])


def printable(text: str) -> str:
    """A document's control characters must not reach a terminal, or start a line of their own."""
    return "".join(each if each.isprintable() else " " for each in text)


def details(finding: Finding) -> Iterator[tuple[str, str]]:
    if example := finding.counterexample:
        values = ", ".join(f"{name} = {value}" for name, value in example["values"].items())
        yield from [("at", values)] * bool(values)
        yield from ((side, example[side]) for side in ("left", "right", "note") if example[side])
    for each in finding.assumptions:
        yield "given", f"{each.text}  ({_origin(each, finding)})"
    yield from (("reading", each) for each in finding.conventions)
    yield from ((name, text) for name, text in (("repair", finding.repair), ("hint", finding.hint)) if text)


def _origin(given: Assumption, finding: Finding) -> str:
    if given.path is None:
        return "settings"
    file = f"{given.path}, " * (given.path != finding.path)
    return f"{file}{f'cell {given.cell}, ' if given.cell else ''}line {given.line}"


def _concise(finding: Finding) -> str:
    advice = finding.repair or finding.hint
    return printable(f"{finding.place}: {finding.status}: {finding.message}" + f" ({advice})" * bool(advice))


def _full(finding: Finding) -> str:
    at, line = finding.column - 1, printable(finding.source_line[: finding.column + _CONTEXT + 1])
    before = "…" * (at > _CONTEXT) + line[max(0, at - _CONTEXT) : at]
    after = line[at : at + _CONTEXT] + "…" * (len(line) > at + _CONTEXT)
    width = sum(
        2 if unicodedata.east_asian_width(each) in "WF" else not unicodedata.combining(each)
        for each in before
    )
    margin = " " * len(str(finding.line))
    rows = [
        f"{finding.place}: {finding.status}: {finding.message}",
        f" {finding.line} | {before}{after}",
        f" {margin} | {' ' * width}^",
        *(f" {margin} = {name}: {text}" for name, text in details(finding)),
    ]
    return "\n".join(map(printable, rows)) + "\n"


def _annotation(finding: Finding) -> str:
    level = "error" if finding.status == "refuted" else "warning" if finding.hint else "notice"
    # A notebook's lines are counted within a cell, and GitHub would take them for the file's.
    where = f"cell {finding.cell}, line {finding.line}: " if finding.cell else ""
    place = {} if finding.cell else {"line": finding.line, "col": finding.column}
    fields = {"file": finding.path, **place, "title": f"lemmata: {finding.status}"}
    listed = ",".join(
        f"{k}={_escaped(str(v)).replace(':', '%3A').replace(',', '%2C')}" for k, v in fields.items()
    )
    rows = [where + finding.message, *(f"{name}: {text}" for name, text in details(finding))]
    return f"::{level} {listed}::" + "%0A".join(map(_escaped, rows))


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
