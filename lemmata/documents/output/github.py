"""A finding as an annotation for GitHub Actions."""

from __future__ import annotations

import os

from lemmata.documents.findings import Finding
from lemmata.documents.output.wording import details, label, level, printable


def annotation(finding: Finding) -> str:
    # A notebook's lines are counted within a cell, and GitHub would take them for the file's.
    where = f"cell {finding.cell}, line {finding.line}: " if finding.cell else ""
    place = {} if finding.cell else {"line": finding.line, "col": finding.column}
    fields = {"file": finding.path.replace(os.sep, "/"), **place, "title": f"lemmata: {finding.status}"}
    listed = ",".join(
        f"{k}={_escaped(str(v)).replace(':', '%3A').replace(',', '%2C')}" for k, v in fields.items()
    )
    rows = [where + finding.message + label(finding), *(f"{name}: {text}" for name, text in details(finding))]
    return f"::{level(finding)} {listed}::" + "%0A".join(map(_escaped, rows))


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
