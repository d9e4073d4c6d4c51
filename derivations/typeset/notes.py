"""The reader's notes quote formulas as typed and variables by name. Here those become mathematics."""

from __future__ import annotations

import re

from derivations.typeset.names import GREEK, parse_name
from derivations.typeset.vetting import is_known_math

_TYPED = r"[^\s$]*[\\^{][^\s$]*"
_SIGNS = r"(?:\s+(?:[^\sA-Za-z$]+|[A-Za-z](?:_\w+)?))*"  # what may stand between two parts of one formula
_FORMULA = rf"{_TYPED}(?:{_SIGNS}\s+{_TYPED})*(?:\s+[-+=<>]\s+\w\b|(?<=\\[a-z]{{3}})\s+\w\b)?"
_NAME = (
    rf"(?<![\w-])(?:(?:{'|'.join(GREEK)})(?:bold|hat|bar)*|[A-Za-z]bold|[A-Za-z](?=_))(?:_\w+)?\b(?!-| law)"
)
_QUOTED = re.compile(rf"\$[^$]*\$|({_FORMULA})|({_NAME})")


def with_math(note: str) -> str:
    """A note as prose with `$math$`, so that it prints σ and not sigma, as every formula does."""
    return _QUOTED.sub(_marked, note)


def _marked(found: re.Match[str]) -> str:
    typed, name = found.groups()
    if name:
        return f"${parse_name(name).latex()}$"
    formula = (typed or "").rstrip(",.;:")
    return f"${formula}${typed[len(formula) :]}" if formula and is_known_math(formula) else found.group()
