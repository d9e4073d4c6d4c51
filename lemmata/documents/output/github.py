"""A finding, or a problem with a file, as an annotation for GitHub Actions."""

from __future__ import annotations

import os
from collections.abc import Mapping

from lemmata.documents.findings import Finding, Problem
from lemmata.documents.output.wording import details, label, level, printable


def annotation(finding: Finding) -> str:
    # A notebook's lines are counted within a cell, and GitHub would take them for the file's.
    where = f"cell {finding.cell}, line {finding.line}: " if finding.cell else ""
    place = {} if finding.cell else {"line": finding.line, "col": finding.column}
    rows = [where + finding.message + label(finding), *(f"{name}: {text}" for name, text in details(finding))]
    return _command(level(finding), finding.path, {**place, "title": f"lemmata: {finding.status}"}, rows)


def problem_annotation(problem: Problem) -> str:
    fields = {**({"line": problem.line} if problem.line else {}), "title": "lemmata"}
    return _command("error" if problem.fatal else "warning", problem.path, fields, [problem.message])


def _command(name: str, path: str, fields: Mapping[str, object], rows: list[str]) -> str:
    listed = ",".join(
        f"{k}={_escaped(str(v)).replace(':', '%3A').replace(',', '%2C')}"
        for k, v in {"file": path.replace(os.sep, "/"), **fields}.items()
    )
    return f"::{name} {listed}::" + "%0A".join(map(_escaped, rows))


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
