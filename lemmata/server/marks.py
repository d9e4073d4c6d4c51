"""The findings of an open file, kept with their formulas while the text around them is edited."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher

from lemmata.documents import Finding
from lemmata.server.engine import Draft


class Marks:
    """A formula that was itself edited loses its findings. It is `edited` until it has been looked at."""

    def __init__(self, draft: Draft, earlier: Marks | None = None) -> None:
        self.draft = draft
        self.findings: dict[int, dict[int, Finding]] = {}  # by formula, and by the place of the sign
        self.edited: list[int] = []
        if earlier:
            same = dict(_matches(draft.wordings(), earlier.draft.wordings()))
            self.findings = {
                k: dict(earlier.findings[old]) for k, old in same.items() if old in earlier.findings
            }
            self.edited = [k for k in draft.numbers if k not in same]
            waiting = set(earlier.edited)
            self.edited += [k for k in draft.numbers if same.get(k) in waiting]

    def __iter__(self) -> Iterator[tuple[int, Finding]]:
        return ((k, each) for k in sorted(self.findings) for _, each in sorted(self.findings[k].items()))

    def add(self, number: int, finding: Finding) -> None:
        self.findings.setdefault(number, {})[finding.sign] = finding

    def may_rest_on_a_slip(self, number: int, finding: Finding) -> bool:
        """A formula that is checked alone cannot know that a given of its own has been refuted."""
        slips = (k for k, each in self if each.status == "refuted" and k != number)
        return finding.status == "refuted" and any(self.draft.cites(finding, k) for k in slips)

    def at(self, offset: int) -> tuple[int, Finding] | None:
        """The relation whose sign is the last before this place in its formula, or else the first."""
        for number, findings in self.findings.items():
            start, end = self.draft.extent(number)
            if start <= offset <= end:
                ordered = [each for _, each in sorted(findings.items())]
                before = [each for each in ordered if self.draft.sign(number, each)[0] <= offset]
                return number, before[-1] if before else ordered[0]
        return None


def _matches(new: Sequence[Hashable], old: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """Pairs of places that hold the same. The ends are set aside first, since matching is quadratic."""
    head = _shared_start(new, old)
    tail = _shared_start(new[head:][::-1], old[head:][::-1])
    middle = SequenceMatcher(None, new[head : len(new) - tail], old[head : len(old) - tail])
    blocks = [(head + a, head + b, size) for a, b, size in middle.get_matching_blocks()]
    for a, b, size in [(0, 0, head), *blocks, (len(new) - tail, len(old) - tail, tail)]:
        yield from zip(range(a, a + size), range(b, b + size), strict=True)


def _shared_start(one: Sequence[Hashable], other: Sequence[Hashable]) -> int:
    differing = (k for k, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
