"""A verdict made and set in the worker, so that the command itself need not load SymPy."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from derivations.typeset import Detail
from lemmata.deciding import examine
from lemmata.showing import shown
from lemmata.verdict import Verdict


def printed(
    claim: str, givens: Any, seconds: float, explain: bool | Detail, format: str, width: int
) -> Iterator[tuple[Verdict, Any]]:
    for verdict in examine(claim, givens, seconds, explain):
        yield verdict, None
    yield verdict, shown(verdict, format, width)
