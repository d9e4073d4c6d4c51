"""A report as one HTML page, with no script and nothing to fetch."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from lemmata.documents.findings import Finding, Report
from lemmata.documents.output import details
from lemmata.documents.statements import LAYOUT
from lemmata.reading import MAX_LENGTH
from lemmata.syntax.vocabulary import ALIGNMENTS
from reports.mathml import mathml

_GRAVITY = ("refuted", "unreadable", "undecided", "supported", "proved", "assumed", "ignored")
_LAYOUT = re.compile(
    rf"\\(?:begin|end)\{{(?:{'|'.join(sorted(ALIGNMENTS))})\*?\}}|{LAYOUT}"
    r"|\\(?:nonumber|notag|displaystyle|limits)\b|(?<=\\begin\{array\})\s*\{[^{}]*\}"
)
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # full-width punctuation
_CHOOSE = re.compile(r"\{([^{}]*)\\choose([^{}]*)\}")
_REFERENCE = re.compile(r"\\(?:eq)?ref\{[^{}]*\}")
_SYNONYMS = {r"\bm": r"\boldsymbol", r"\lbrace": r"\{", r"\rbrace": r"\}", r"\vert": "|", r"\cr": "\\\\"}
_SYNONYMS |= {r"\lvert": "|", r"\rvert": "|", r"\middle": "", r"\dfrac": r"\frac", r"\textrm": r"\text"}


def webpage(report: Report) -> str:
    files = [
        (
            path,
            [
                _formula(list(same))
                for _, same in groupby(findings, lambda each: (each.cell, each.formula_start))
            ],
        )
        for path, findings in groupby(report, lambda each: each.path)
    ]
    environment = Environment(loader=PackageLoader("lemmata.documents"), autoescape=True, trim_blocks=True)
    template = environment.get_template("check.html")
    return template.render(report=report, files=files, statuses=_GRAVITY, details=details, math=_math)


def _formula(findings: Sequence[Finding]) -> dict[str, Any]:
    status = min((each.status for each in findings), key=_GRAVITY.index)
    return {"status": status, "tex": findings[0].formula, "findings": findings}


def _math(tex: str) -> Markup:
    """MathML, or the TeX itself if it uses a command that cannot be set."""
    plain = _REFERENCE.sub("*", _LAYOUT.sub(" ", tex[:MAX_LENGTH].translate(_NARROW)))
    plain = _CHOOSE.sub(r"\\binom{\1}{\2}", plain)
    plain = re.sub(r"\\[A-Za-z]+|\\.", lambda each: _SYNONYMS.get(each[0], each[0]), plain)
    if "&" in plain or "\\\\" in plain:
        plain = rf"\begin{{aligned}}{plain}\end{{aligned}}"
    try:
        markup = mathml(plain, display=True)
    except (LookupError, ValueError, RecursionError):
        markup = "\\"
    return Markup("<code>{}</code>").format(tex[:MAX_LENGTH]) if "\\" in markup else Markup(markup)
