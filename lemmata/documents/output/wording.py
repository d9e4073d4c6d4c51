"""What every format, and the editor, says of a finding."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from lemmata.documents.findings import Assumption, Finding

_SIGN = re.compile(r"\\[A-Za-z]+|[:=<>!]=|=:|.?", re.DOTALL)


def printable(text: str) -> str:
    """A document's control characters must not reach a terminal, or start a line of their own."""
    return "".join(each if each.isprintable() else " " for each in text)


def code(finding: Finding) -> str:
    """The kind of fault, which a refuted or a doubtful relation has."""
    return getattr(finding, "code", "")


def label(finding: Finding) -> str:
    return f" [{code(finding)}]" * bool(code(finding))


def level(finding: Finding) -> Literal["error", "warning", "notice"]:
    return (
        "error" if finding.status == "refuted" else "warning" if code(finding) or finding.hint else "notice"
    )


def headline(finding: Finding) -> str:
    advice = finding.repair or finding.hint
    return finding.message + f" ({advice})" * bool(advice)


def sign_span(finding: Finding) -> tuple[int, int]:
    """Where in its formula the relation's sign stands."""
    found = _SIGN.match(finding.formula, finding.sign)
    return found.span() if found else (0, 0)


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
