"""Other ways to read a claim, under which its verdict might differ."""

from __future__ import annotations

from lemmata.reading import Reading
from numeric.evidence import judge


def rival_doubt(reading: Reading, number: int, deadline: float) -> str:
    """Why a counterexample to one relation of the claim does not settle it, or nothing if it does."""
    if reading.doubts:
        return reading.doubts[0]
    for rival in reading.rivals():
        claims = rival.claims[number : number + 1] if len(rival.links) == len(reading.links) else rival.claims
        statuses = {judge(claim, rival.model, deadline=deadline).status for claim in claims}
        if "refuted" not in statuses:
            outcome = "holds" if statuses == {"supported"} else "may hold"
            return f"{outcome} if this is read the other way: {'; '.join(reading.ambiguities)}"
    return ""
