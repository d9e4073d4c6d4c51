"""The one record behind every output format."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

STATUSES = ("proved", "supported", "conditional", "refuted", "assumed", "undecided", "unreadable", "ignored")
CONFIRMED = ("proved", "supported")
UNCHECKED = ("undecided", "unreadable")


@dataclass
class Outcome:
    """The verdict on one relation, placed by its formula's number in a passage and an offset in that."""

    status: str
    message: str
    formula: int = 0
    offset: int = 0
    assumptions: list[tuple[int, int, str]] = field(default_factory=list)  # formula, offset, text
    conventions: list[str] = field(default_factory=list)
    counterexample: dict[str, Any] | None = None
    repair: str | None = None
    span: tuple[int, int] | None = None  # of the part that is wrong, in its formula
    mended: str | None = None  # the whole formula with the repair made
    hint: str | None = None
    steps: list[tuple[str, str]] = field(default_factory=list)  # TeX, reason
    code: str = ""  # the kind of fault, for a refuted or a doubtful relation
    lasting: bool = True  # False if the clock decided it, so that it may not be cached


@dataclass(frozen=True)
class Assumption:
    """A given that a verdict used. One from the settings has no place."""

    text: str
    path: str | None = None
    line: int | None = None
    cell: int | None = None


@dataclass(frozen=True)
class Finding:
    """One relation. Lines and columns count from 1, and in a notebook from the top of the `cell`."""

    path: str
    line: int
    column: int
    status: str
    message: str
    cell: int | None = None
    assumptions: tuple[Assumption, ...] = ()
    conventions: tuple[str, ...] = ()
    counterexample: dict[str, Any] | None = None
    repair: str | None = None
    hint: str | None = None
    steps: tuple[tuple[str, str], ...] = ()
    code: str = ""  # the kind of fault, by which it can be silenced
    source_line: str = field(default="", repr=False)
    formula: str = field(default="", repr=False)  # the whole of it, with macros expanded
    formula_start: int = field(default=0, repr=False)
    sign: int = field(default=0, repr=False)  # where in `formula` the relation's sign stands
    span: tuple[int, int] | None = field(default=None, repr=False)  # of the part of `formula` that is wrong
    mended: str | None = field(default=None, repr=False)  # `formula` with the repair made

    @property
    def is_doubtful(self) -> bool:
        """Whether it fails under all that the page says, and yet is not surely a slip."""
        return self.status == "undecided" and bool(self.code)

    @property
    def place(self) -> str:
        return f"{self.path}{f':cell {self.cell}' if self.cell else ''}:{self.line}:{self.column}"

    def as_json(self) -> dict[str, Any]:
        names = (
            "path",
            "cell",
            "line",
            "column",
            "status",
            "code",
            "message",
            "counterexample",
            "repair",
            "hint",
        )
        listed = {"assumptions": list(map(asdict, self.assumptions)), "conventions": list(self.conventions)}
        return {name: getattr(self, name) for name in names} | listed


@dataclass(frozen=True)
class Problem:
    """A file that could not be read, which is `fatal`, or a fault within one that is no formula's."""

    path: str
    message: str
    line: int | None = None
    fatal: bool = True

    def __str__(self) -> str:
        return f"{self.path}{f':{self.line}' if self.line else ''}: {self.message}"


@dataclass(frozen=True, repr=False)
class Report:
    """All that was found. Iterating gives the findings, in the order of the documents."""

    findings: Sequence[Finding]
    problems: Sequence[Problem] = ()
    files: int = 0

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    def __repr__(self) -> str:
        """What the command prints."""
        from lemmata.documents.output import printable, render

        return "\n".join([*(printable(str(each)) for each in self.problems), render(self)])

    @property
    def counts(self) -> Counter[str]:
        return Counter(each.status for each in self.findings)

    @property
    def refuted(self) -> list[Finding]:
        return [each for each in self.findings if each.status == "refuted"]

    @property
    def unchecked(self) -> list[Finding]:
        return [each for each in self.findings if each.status in UNCHECKED]

    @property
    def doubtful(self) -> list[Finding]:
        return [each for each in self.findings if each.is_doubtful]

    def summary(self) -> str:
        counts, failed = self.counts, sum(each.fatal for each in self.problems)
        doubtful = f" of which {len(self.doubtful)} doubtful" * bool(self.doubtful)
        parts = [
            f"{counts['refuted']} refuted",
            f"{counts['proved'] + counts['supported']} confirmed ({counts['proved']} proved)",
            *[f"{counts['conditional']} conditional"] * bool(counts["conditional"]),
            f"{counts['assumed']} assumed",
            *[f"{counts['ignored']} ignored"] * bool(counts["ignored"]),
            f"{len(self.unchecked)} not checked ({counts['undecided']}"
            f" undecided{doubtful}, {counts['unreadable']} unreadable)",
        ]
        total = f"{_counted(len(self), 'relation')} in {_counted(self.files, 'file')}"
        return f"{total}: {', '.join(parts)}." + f" {_counted(failed, 'file')} could not be read." * bool(
            failed
        )


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
