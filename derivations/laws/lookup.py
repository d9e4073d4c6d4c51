"""Finding a law by its spelling in a formula, or by its name in prose."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from derivations.laws.law import LAWS, Law

_GAP = r"[\s\-‐–]+"


def spelled(spelling: str, after_tilde: bool = False) -> list[type[Law]]:
    """The laws that a formula may mean by a spelling. Abbreviations count only where a law must stand."""
    return _by_spelling(len(LAWS), after_tilde).get(spelling, [])


def mentions(prose: str) -> Iterator[tuple[type[Law], int, int]]:
    """Each law that the prose names, with the span of its name. "Negative binomial" names no binomial law.

    Many names are also plain words, so the caller looks for "distribution" or the like after the span.
    """
    pattern, families = _by_name(len(LAWS))
    for found in pattern.finditer(prose):
        yield families[(found.lastindex or 1) - 1], found.start(), found.end()


# The tables are keyed by the number of laws, because a program may define one at any time.
@cache
def _by_spelling(count: int, after_tilde: bool) -> dict[str, list[type[Law]]]:
    table: dict[str, list[type[Law]]] = {}
    for family in LAWS[:count]:
        for spelling in family.spellings + (family.abbreviations if after_tilde else ()):
            table.setdefault(spelling, []).append(family)
    return table


@cache
def _by_name(count: int) -> tuple[re.Pattern[str], list[type[Law]]]:
    named = [(name, family) for family in LAWS[:count] for name in family.names]
    named.sort(key=lambda each: -len(each[0]))
    groups = "|".join(f"({_pattern(name)})" for name, _ in named)
    return re.compile(groups, re.IGNORECASE), [family for _, family in named]


def _pattern(name: str) -> str:
    """Chinese has no spaces, so only a name in Latin letters needs to be a whole word."""
    words = _GAP.join(map(re.escape, name.split())).replace("'", "['’]")
    return rf"(?<![a-z'’\-]){words}(?:ly)?(?![a-z])" if name[0].isascii() else words
